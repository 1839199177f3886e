//! From legal IR to Cranelift's: blocks, leaves, and the choice of a translation for each instruction.
//!
//! A `Bool` is an `i8` of 0 or 1, and a mask has integer lanes of all ones or zero. A 32-bit vector of two lanes
//! lies in the lower half of a full register.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{Block, Edge, Function, Op, Scalar, Slot, Terminator, Type, UnaryOp, Value};

use super::{Cpu, failure};
use crate::Backend;
use crate::backend::CompileError;

/// Cranelift aligns slots no further than the stack is aligned.
const STACK_ALIGN: u32 = 16;

/// How many constants an innermost loop keeps in vector registers. Others are loaded where they are used, as the
/// register allocator would spill them rather than make them again.
const LOOP_CONSTANTS: u32 = Backend::Cranelift.vector_registers() * 3 / 8;

pub fn translate(source: &Function, cpu: &Cpu) -> Result<clif::Function, CompileError> {
    let signature = signature(cpu, source.params.len(), source.results.len());
    let mut function = clif::Function::with_name_signature(clif::UserFuncName::default(), signature);
    for slot in source.slots.values() {
        let size = u32::try_from(slot.size + u64::from(slot.align.saturating_sub(STACK_ALIGN))).map_err(failure)?;
        let kind = clif::StackSlotKind::ExplicitSlot;
        function.create_sized_stack_slot(clif::StackSlotData::new(kind, size, STACK_ALIGN.ilog2() as u8));
    }
    let flow = Flow::of(source);
    let loops = Loops::of(&flow);
    let mut translator = Translator {
        source,
        cpu,
        flow: &flow,
        loops: &loops,
        cursor: FuncCursor::new(&mut function),
        values: SecondaryMap::with_capacity(source.values.len()),
        blocks: SecondaryMap::with_capacity(source.blocks.len()),
        before_loop: None,
        loop_constants: FxHashMap::default(),
        constant_counts: SecondaryMap::new(),
    };
    for &block in &flow.order {
        translator.declare(block, flow.dominator(block));
    }
    let mut has_inner = SecondaryMap::<Loop, bool>::new();
    loops.all.values().filter_map(|inner| inner.parent).for_each(|outer| has_inner[outer] = true);
    for &block in &flow.order {
        let is_cold = translator.cursor.func.layout.is_cold(translator.block(block));
        let innermost = loops.innermost(block).filter(|&found| !has_inner[found] && !is_cold);
        translator.before_loop = innermost.and_then(|found| Some((found, flow.dominator(loops.all[found].header)?)));
        translator.fill(block)?;
    }
    Ok(function)
}

pub fn signature(cpu: &Cpu, params: usize, results: usize) -> clif::Signature {
    let words = |count| vec![clif::AbiParam::new(types::I64); count];
    clif::Signature { params: words(params), returns: words(results), call_conv: cpu.isa.default_call_conv() }
}

pub fn clif_type(ty: Type) -> clif::Type {
    let lane = match ty.scalar {
        Scalar::Bool if ty.lanes == 2 => types::I64,
        Scalar::Bool if ty.lanes == 1 => types::I8,
        Scalar::I64 => types::I64,
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        _ => types::I32,
    };
    if ty.is_vector() { lane.by(128 / lane.bits()).unwrap_or(lane) } else { lane }
}

pub struct Translator<'a> {
    pub source: &'a Function,
    pub cpu: &'a Cpu,
    flow: &'a Flow,
    loops: &'a Loops,
    pub cursor: FuncCursor<'a>,
    values: SecondaryMap<Value, PackedOption<clif::Value>>,
    blocks: SecondaryMap<Block, PackedOption<clif::Block>>,
    /// The innermost loop being translated, and the block that its constants go in.
    before_loop: Option<(Loop, Block)>,
    loop_constants: FxHashMap<(Loop, Value), clif::Value>,
    constant_counts: SecondaryMap<Loop, u32>,
}

impl<'a> Translator<'a> {
    pub fn ins(&mut self) -> clif::InsertBuilder<'_, &mut FuncCursor<'a>> {
        self.cursor.ins()
    }

    pub fn type_of(&self, value: clif::Value) -> clif::Type {
        self.cursor.func.dfg.value_type(value)
    }

    fn block(&self, block: Block) -> clif::Block {
        self.blocks[block].expect("every reachable block is declared")
    }

    fn declare(&mut self, block: Block, dominator: Option<Block>) {
        let data = &self.source.blocks[block];
        let dominator = dominator.map(|above| self.block(above));
        let function = &mut *self.cursor.func;
        let new = function.dfg.make_block();
        function.layout.append_block(new);
        let is_unlikely = || data.insts.iter().any(|&value| self.source.op(value) == Op::Unlikely);
        if dominator.is_some_and(|above| function.layout.is_cold(above) || is_unlikely()) {
            function.layout.set_cold(new);
        }
        for &param in &data.params {
            self.values[param] = function.dfg.append_block_param(new, clif_type(self.source.ty(param))).into();
        }
        self.blocks[block] = new.into();
    }

    fn fill(&mut self, block: Block) -> Result<(), CompileError> {
        let data = &self.source.blocks[block];
        self.cursor.goto_bottom(self.block(block));
        for &value in &data.insts {
            self.values[value] = self.instruction(value)?.into();
        }
        match &data.terminator {
            Terminator::Jump(edge) => {
                let (target, args) = self.edge(edge);
                self.ins().jump(target, &args);
            }
            Terminator::Branch(condition, edges) => self.branch(block, *condition, edges),
            Terminator::Return(values) => {
                let values: Vec<_> = values.iter().map(|&value| self.value(value)).collect();
                self.ins().return_(&values);
            }
            Terminator::Open => return Err(failure(format_args!("{block} has no terminator"))),
        }
        Ok(())
    }

    /// Cranelift lays out a branch's second target first, and the other after all that follows from that one. So the
    /// edge that stays in the loop goes second, or else the one that is first in the IR.
    fn branch(&mut self, block: Block, condition: Value, edges: &[Edge; 2]) {
        let [first, second] = edges.each_ref().map(|edge| {
            let is_cold = self.cursor.func.layout.is_cold(self.block(edge.block));
            let stays = self.loops.innermost(block).is_none_or(|around| self.loops.contains(around, edge.block));
            (self.flow.position(edge.block) > self.flow.position(block), !is_cold, stays)
        });
        let swaps = first >= second;
        let (condition, is_negated) = match self.source.op(condition) {
            Op::Unary(UnaryOp::Not) => (self.source.args(condition)[0], true),
            _ => (condition, false),
        };
        let condition = self.value(condition);
        let condition = if swaps == is_negated { condition } else { self.negate(condition) };
        let [(if_true, true_args), (if_false, false_args)] =
            [swaps, !swaps].map(|index| self.edge(&edges[usize::from(index)]));
        self.ins().brif(condition, if_true, &true_args, if_false, &false_args);
    }

    fn edge(&mut self, edge: &Edge) -> (clif::Block, SmallVec<[clif::BlockArg; 8]>) {
        (self.block(edge.block), edge.args.iter().map(|&arg| self.value(arg).into()).collect())
    }

    fn instruction(&mut self, value: Value) -> Result<Option<clif::Value>, CompileError> {
        let source = self.source;
        let (op, ty, args) = (source.op(value), source.ty(value), source.args(value));
        let result = match op {
            Op::Unary(unary) => self.unary(unary, ty, args[0]),
            Op::Binary(binary) => self.binary(binary, ty, args[0], args[1]),
            Op::Compare(predicate) => Some(self.compare(predicate, args[0], args[1])),
            Op::Convert(conversion) => Some(self.convert(conversion, ty, args[0])),
            Op::Fma => {
                let [x, y, z] = [0, 1, 2].map(|index| self.value(args[index]));
                Some(self.ins().fma(x, y, z))
            }
            Op::Select => Some(self.select(args[0], args[1], args[2])),
            Op::Load(access) => Some(self.load(access, ty, args[0])),
            Op::Atomic(atomic, _) => Some(self.atomic(atomic, args[0], args[1])),
            Op::CompareSwap(_) => Some(self.compare_swap(args[0], args[1], args[2])),
            Op::CallAddress => return Ok(self.call(ty, args)),
            Op::Store(access) => {
                self.store(access, args[0], args[1]);
                return Ok(None);
            }
            Op::Fence => {
                self.ins().fence();
                return Ok(None);
            }
            Op::Unlikely => return Ok(None),
            _ => self.move_lanes(op, ty, args),
        };
        result.map(Some).ok_or_else(|| failure(format_args!("{op:?} on {ty:?} is not legal")))
    }

    /// The translation of an operand. Leaves are made at each use, which keeps them out of registers.
    pub fn value(&mut self, value: Value) -> clif::Value {
        if let Some(known) = self.values[value].expand() {
            return known;
        }
        let (op, ty) = (self.source.op(value), self.source.ty(value));
        if let Op::SlotAddress(slot) = op {
            return self.slot_address(slot);
        }
        let is_costly = (ty.is_vector() || ty.scalar.is_float()) && !matches!(op, Op::Const(0) | Op::Undef);
        let Some((innermost, before)) = self.before_loop.filter(|_| is_costly) else { return self.constant(value) };
        if let Some(&hoisted) = self.loop_constants.get(&(innermost, value)) {
            return hoisted;
        }
        if self.constant_counts[innermost] == LOOP_CONSTANTS {
            return self.constant(value);
        }
        let position = self.cursor.position();
        self.cursor.goto_last_inst(self.block(before));
        let hoisted = self.constant(value);
        self.cursor.set_position(position);
        self.constant_counts[innermost] += 1;
        self.loop_constants.insert((innermost, value), hoisted);
        hoisted
    }

    /// Takes zero for `Undef`.
    fn constant(&mut self, value: Value) -> clif::Value {
        let (source, ty) = (self.source, self.source.ty(value));
        let lane = |lane: usize| source.constant_lane(value, lane % usize::from(ty.lanes)).unwrap_or(0);
        match clif_type(ty) {
            types::F32 => self.ins().f32const(Ieee32::with_bits(lane(0) as u32)),
            types::F64 => self.ins().f64const(Ieee64::with_bits(lane(0))),
            vector if ty.scalar == Scalar::Bool && ty.is_vector() => {
                self.vector_constant(vector, |index| lane(index).wrapping_neg())
            }
            vector if ty.is_vector() => self.vector_constant(vector, lane),
            integer => self.ins().iconst(integer, lane(0) as i64),
        }
    }

    pub fn vector_constant(&mut self, ty: clif::Type, lane: impl Fn(usize) -> u64) -> clif::Value {
        let size = ty.lane_bits() as usize / 8;
        let bytes: [u8; 16] = std::array::from_fn(|byte| lane(byte / size).to_le_bytes()[byte % size]);
        let constant = self.cursor.func.dfg.constants.insert(bytes.as_slice().into());
        self.ins().vconst(ty, constant)
    }

    fn slot_address(&mut self, slot: Slot) -> clif::Value {
        let align = self.source.slots[slot].align;
        let padding = align.saturating_sub(STACK_ALIGN);
        let address = self.ins().stack_addr(types::I64, clif::StackSlot::new(slot.index()), padding as i32);
        if padding == 0 { address } else { self.ins().band_imm_s(address, -i64::from(align)) }
    }
}
