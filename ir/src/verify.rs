//! Checks that IR is well formed. In the blocks that the entry reaches:
//!
//! - every index is in range, every block is terminated, and no edge leads to the entry;
//! - each value is listed once, and its definition dominates its uses;
//! - operands, results, edge arguments and calls have the types that [`Op`] describes.
//!
//! It does not check which operations a stage may leave.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::flow::Flow;
use crate::{
    Access, BinaryOp, Block, Conversion, Function, Module, Op, Predicate, Scalar, Terminator, Type, UnaryOp, Value,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid IR in {symbol}: {message}")]
pub struct VerifyError {
    pub symbol: String,
    pub message: String,
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    for global in module.globals.values() {
        let fits = global.initial.as_ref().is_none_or(|bytes| bytes.len() as u64 <= global.size)
            && global.align.is_power_of_two()
            && (global.relocations.iter())
                .all(|place| module.globals.is_valid(place.target) && place.offset.saturating_add(8) <= global.size);
        if !fits {
            let message = "bad alignment, initial bytes or relocation".into();
            return Err(VerifyError { symbol: global.name.clone(), message });
        }
    }
    module.functions.values().try_for_each(|function| verify_in(Some(module), function))
}

/// All the checks that need no module.
pub fn verify_function(function: &Function) -> Result<(), VerifyError> {
    verify_in(None, function)
}

fn verify_in(module: Option<&Module>, function: &Function) -> Result<(), VerifyError> {
    if !function.is_defined() {
        return Ok(());
    }
    let run = || {
        let mut targets = function.blocks.values().flat_map(|block| block.terminator.successors());
        ensure!(targets.all(|block| function.blocks.is_valid(block)), "an edge leads to no block");
        Verifier { module, function, flow: Flow::of(function), places: SecondaryMap::new() }.run()
    };
    run().map_err(|message| VerifyError { symbol: function.name.clone(), message })
}

struct Verifier<'a> {
    module: Option<&'a Module>,
    function: &'a Function,
    flow: Flow,
    /// The block of each listed value, and its index there, counting the parameters.
    places: SecondaryMap<Value, Option<(Block, usize)>>,
}

type Types = SmallVec<[Type; 4]>;

impl Verifier<'_> {
    fn run(mut self) -> Result<(), String> {
        let function = self.function;
        for &block in &self.flow.order {
            let data = &function.blocks[block];
            for (index, &value) in data.params.iter().chain(&data.insts).enumerate() {
                ensure!(function.values.is_valid(value), "{block} lists {value}, which does not exist");
                ensure!(self.places[value].replace((block, index)).is_none(), "{value} is listed twice");
                let (op, is_param) = (function.op(value), index < data.params.len());
                let fits = if is_param { op == Op::Param && !function.ty(value).is_void() } else { !op.is_leaf() };
                ensure!(fits, "{value} ({op:?}) is in the wrong list of {block}");
            }
        }
        ensure!(function.slots.values().all(|slot| slot.align.is_power_of_two()), "a slot has a bad alignment");
        ensure!(self.flow.predecessors(Function::ENTRY).is_empty(), "an edge leads to the entry");
        let params = self.types(&function.blocks[Function::ENTRY].params);
        ensure!(params[..] == function.params, "the entry's parameters differ from the signature");
        self.flow.order.iter().try_for_each(|&block| self.block(block))
    }

    fn types(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.function.ty(value)).collect()
    }

    fn block(&self, block: Block) -> Result<(), String> {
        let data = &self.function.blocks[block];
        for (index, &value) in data.insts.iter().enumerate() {
            let inst = &self.function.values[value];
            for &operand in &inst.args {
                self.operand(operand, block, data.params.len() + index).map_err(|fault| format!("{value}: {fault}"))?;
            }
            let types = self.types(&inst.args);
            ensure!(
                self.is_well_typed(value, block, &types),
                "{value} in {block}: {:?} cannot give {} from [{}]",
                inst.op,
                inst.ty,
                types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
            );
        }
        for operand in data.terminator.operands() {
            self.operand(operand, block, usize::MAX).map_err(|fault| format!("end of {block}: {fault}"))?;
        }
        match &data.terminator {
            Terminator::Open => return Err(format!("{block} has no terminator")),
            Terminator::Return(values) => {
                ensure!(self.types(values)[..] == self.function.results, "{block} returns the wrong types");
            }
            Terminator::Branch(condition, _) => {
                ensure!(self.function.ty(*condition) == Type::BOOL, "the condition of {block} is not one bool");
            }
            Terminator::Jump(_) => {}
        }
        for edge in data.terminator.edges() {
            let params = self.types(&self.function.blocks[edge.block].params);
            ensure!(self.types(&edge.args) == params, "{block} passes the wrong types to {}", edge.block);
        }
        Ok(())
    }

    fn operand(&self, operand: Value, block: Block, index: usize) -> Result<(), String> {
        ensure!(self.function.values.is_valid(operand), "{operand} does not exist");
        let ty = self.function.ty(operand);
        let is_good_leaf = match self.function.op(operand) {
            Op::Const(bits) => bits & !ty.scalar.ones() == 0,
            Op::ConstLanes(list) => self.function.lane_list(list).len() == ty.lanes.into(),
            Op::Undef => true,
            Op::SlotAddress(slot) => ty == Type::ADDRESS && self.function.slots.is_valid(slot),
            Op::GlobalAddress(global) => {
                ty == Type::ADDRESS && self.module.is_none_or(|module| module.globals.is_valid(global))
            }
            _ => {
                let Some((home, at)) = self.places[operand] else {
                    return Err(format!("{operand} is in no reachable block"));
                };
                let dominates = if home == block { at < index } else { self.flow.dominates(home, block) };
                ensure!(dominates, "{operand} does not dominate its use");
                return Ok(());
            }
        };
        ensure!(is_good_leaf && !ty.is_void(), "{:?} of type {ty} is malformed", self.function.op(operand));
        Ok(())
    }

    fn is_well_typed(&self, value: Value, block: Block, operands: &[Type]) -> bool {
        const ADDRESS: Type = Type::ADDRESS;
        let (op, ty) = (self.function.op(value), self.function.ty(value));
        if operands.iter().any(|operand| operand.is_void()) != matches!(op, Op::CallResult(_))
            || ty.is_void() && !op.has_effect()
        {
            return false;
        }
        let is_atomic = ty == Type::I32 || ty == Type::I64;
        match (op, operands) {
            (Op::Unary(op), &[x]) => x == ty && unary_takes(op, ty.scalar),
            (Op::Binary(BinaryOp::PtrOffset), &[x, y]) => {
                x == ty && ty.scalar == Scalar::I64 && y == ty.with_scalar(Scalar::I32)
            }
            (Op::Binary(op), &[x, y]) => x == ty && y == ty && binary_takes(op, ty.scalar),
            (Op::Compare(predicate), &[x, y]) => x == y && ty == x.mask() && comparison_takes(predicate, x.scalar),
            (Op::Convert(conversion), &[x]) => converts(conversion, x, ty),
            (Op::Fma | Op::MulAdd, _) => operands == [ty; 3] && ty.scalar.is_float(),
            (Op::Select, &[condition, x, y]) => x == ty && y == ty && [Type::BOOL, ty.mask()].contains(&condition),
            (Op::Splat, &[x]) => x == ty.lane(),
            (Op::Build, _) => operands.len() == ty.lanes.into() && operands.iter().all(|&x| x == ty.lane()),
            (Op::Extract(lane), &[x]) => lane < x.lanes && ty == x.lane(),
            (Op::Insert(lane), &[x, y]) => lane < x.lanes && ty == x && y == x.lane(),
            (Op::Shuffle(list), &[x, y]) => {
                let lanes = self.function.lane_list(list);
                let in_range = lanes.iter().all(|&lane| lane < 2 * u64::from(x.lanes));
                x == y && x.scalar == ty.scalar && lanes.len() == ty.lanes.into() && in_range
            }
            (Op::Load(access), &[ADDRESS]) => is_storable(access, ty),
            (Op::Store(access), &[ADDRESS, x]) => ty.is_void() && is_storable(access, x),
            (Op::Copy { .. }, &[ADDRESS, ADDRESS, Type::I64])
            | (Op::Clear(_), &[ADDRESS, Type::I64])
            | (Op::Fence | Op::Barrier | Op::Unlikely, []) => ty.is_void(),
            (Op::Atomic(..), &[ADDRESS, Type::I32 | Type::I64]) if ty.is_void() => true,
            (Op::Atomic(..), _) => is_atomic && operands == [ADDRESS, ty],
            (Op::CompareSwap(_), _) => is_atomic && operands == [ADDRESS, ty, ty],
            (Op::WorkItem(_, dimension), []) => dimension < 3 && (ty == Type::I64 || ty == Type::I32),
            (Op::SpaceOf, &[ADDRESS]) | (Op::Printf, &[ADDRESS, ADDRESS]) => ty == Type::I32,
            (Op::Call(callee), _) => {
                let takes =
                    |module: &Module| module.functions.get(callee).is_some_and(|found| found.params == operands);
                ty.is_void() && self.module.is_none_or(takes)
            }
            (Op::CallResult(index), [_]) => {
                let call = self.function.args(value)[0];
                let Op::Call(callee) = self.function.op(call) else { return false };
                let gives = |module: &Module| module.functions[callee].results.get(usize::from(index)) == Some(&ty);
                self.places[call].is_some_and(|(home, _)| home == block) && self.module.is_none_or(gives)
            }
            (Op::MaskedLoad(access), &[ADDRESS, mask]) => is_storable(access, ty) && mask == ty.mask(),
            (Op::MaskedStore(access), &[ADDRESS, x, mask]) => {
                ty.is_void() && is_storable(access, x) && mask == x.mask()
            }
            (Op::Gather { access, scale }, &[ADDRESS, indices, mask]) => is_indexed(access, scale, indices, ty, mask),
            (Op::Scatter { access, scale }, &[ADDRESS, indices, x, mask]) => {
                ty.is_void() && is_indexed(access, scale, indices, x, mask)
            }
            (Op::Any | Op::All, &[mask]) => mask.scalar == Scalar::Bool && ty == Type::BOOL,
            (Op::MaskBits, &[mask]) => mask.scalar == Scalar::Bool && mask.lanes <= 32 && ty == Type::I32,
            (Op::Permute, &[table, indices]) => table == ty && indices == ty.as_int(),
            (Op::Half(index), &[x]) => index < 2 && is_twice(x, ty),
            (Op::Concat, &[x, y]) => x == y && is_twice(ty, x),
            (Op::CallAddress, [_, ..]) => {
                operands.len() <= 7 && operands.iter().all(|&x| x == Type::I64) && (ty.is_void() || ty == Type::I64)
            }
            _ => false,
        }
    }
}

fn unary_takes(op: UnaryOp, kind: Scalar) -> bool {
    use UnaryOp::*;
    match op {
        Not => !kind.is_float(),
        Neg | Abs | LeadingZeros | TrailingZeros | PopCount => kind.is_int(),
        _ => kind.is_float(),
    }
}

fn binary_takes(op: BinaryOp, kind: Scalar) -> bool {
    use BinaryOp::*;
    match op {
        And | Or | Xor => !kind.is_float(),
        FAdd | FSub | FMul | FDiv | FMin | FMax => kind.is_float(),
        PtrAdd | SMulWide | UMulWide => kind == Scalar::I64,
        _ => kind.is_int(),
    }
}

fn comparison_takes(predicate: Predicate, kind: Scalar) -> bool {
    use Predicate::*;
    match predicate {
        Eq | Ne => !kind.is_float(),
        SLt | SLe | ULt | ULe => kind.is_int(),
        FEq | FLt | FLe | FNe => kind.is_float(),
    }
}

fn converts(conversion: Conversion, source: Type, result: Type) -> bool {
    use Conversion::*;
    let (from, to) = (source.scalar, result.scalar);
    match conversion {
        Bitcast => source.bytes() == result.bytes() && source.bytes() > 0,
        _ if source.lanes != result.lanes => false,
        Truncate => from.is_int() && to.is_int() && to.bits() < from.bits(),
        ZeroExtend | SignExtend => !from.is_float() && to.is_int() && to.bits() > from.bits(),
        FloatResize => from.is_float() && to.is_float() && from != to,
        FloatToSigned | FloatToUnsigned => from.is_float() && to.is_int(),
        SignedToFloat | UnsignedToFloat => from.is_int() && to.is_float(),
    }
}

fn is_storable(access: Access, ty: Type) -> bool {
    ty.bytes() > 0 && (access.extension.is_none() || ty.scalar == Scalar::I32)
}

fn is_indexed(access: Access, scale: u8, indices: Type, data: Type, mask: Type) -> bool {
    let are_indices = [Scalar::I32, Scalar::I64].map(|kind| data.with_scalar(kind)).contains(&indices);
    is_storable(access, data) && are_indices && mask == data.mask() && matches!(scale, 1 | 2 | 4 | 8)
}

fn is_twice(whole: Type, half: Type) -> bool {
    whole.scalar == half.scalar && u32::from(whole.lanes) == 2 * u32::from(half.lanes)
}
