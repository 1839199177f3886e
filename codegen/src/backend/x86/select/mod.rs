//! Instruction selection: covers legal IR with x86 instructions over virtual registers.
//!
//! Instructions are visited last to first, so every use of a value is seen before its definition. A user either asks
//! for an operand's register or folds the operand into itself; a pure instruction whose register nobody asked for is
//! skipped. Work is folded only within a block, so nothing sinks into a loop, and a load only where no effect lies
//! between it and its user.

mod condition;
mod convert;
mod lanes;
mod mask;
mod memory;
mod operand;
mod scalar;
mod vector;

use cranelift_entity::SecondaryMap;
use iced_x86::Code;
use rustc_hash::FxHashMap;
use weftcl_ir::{self as ir, AtomicOp, BinaryOp, Function, Op, Scalar, Slot, Terminator, Type, UnaryOp, Value};

use super::CompileError;
use super::isa::Isa;
use super::layout::{Origin, lay_out};
use super::machine::{Address, CALL_AREA, Class, Constant, Inst, Kind, Machine, Ordering, Reg, Role, general};
use super::opcodes::{self, Family, Opcode};

pub fn supports(function: &Function, op: Op, ty: Type, args: &[Value], isa: Isa) -> bool {
    let is_general = isa.view(ty).class() == Class::General;
    match op {
        Op::Fma => true,
        Op::Build => isa.view(ty) == isa.full() && ty.scalar != Scalar::Bool,
        Op::Unary(UnaryOp::Rsqrt) | Op::Binary(BinaryOp::FMin | BinaryOp::FMax) => false,
        Op::Unary(_) | Op::Binary(_) if is_general => true,
        Op::Unary(UnaryOp::PopCount) => isa.has_vector_pop_count(),
        Op::Unary(op) => vector::unary_family(op).is_some_and(|(family, _)| isa.has(family, ty)),
        Op::Binary(BinaryOp::SMulHigh | BinaryOp::UMulHigh) => ty.scalar == Scalar::I32,
        // AVX2 rotates by whole bytes with a shuffle.
        Op::Binary(BinaryOp::RotateLeft) if !isa.is_avx512() => {
            function.as_constant(args[1]).is_some_and(|count| count % 8 == 0)
        }
        Op::Binary(op) => vector::binary_family(op).is_some_and(|family| isa.has(family, ty)),
        Op::Convert(conversion) => convert::supports(conversion, function.ty(args[0]), ty, isa),
        Op::MaskedLoad(access) | Op::MaskedStore(access) => isa.is_avx512() || access.extension.is_none(),
        Op::Gather { access, .. } => access.extension.is_none(),
        Op::Scatter { access, .. } => isa.is_avx512() && access.extension.is_none(),
        Op::Atomic(AtomicOp::And | AtomicOp::Or | AtomicOp::Xor, _) => ty.is_void(),
        Op::Permute => isa.has(&opcodes::PERMUTE, ty),
        _ => false,
    }
}

pub fn select(function: &Function, isa: Isa) -> Result<Machine, CompileError> {
    let (blocks, origins) = lay_out(function);
    let mut selector = Selector {
        function,
        isa,
        machine: Machine { blocks, ..Machine::default() },
        facts: SecondaryMap::new(),
        slots: SecondaryMap::new(),
        constants: FxHashMap::default(),
        mask: None,
        sinking: 0,
        here: Position::default(),
    };
    let ends = selector.survey(&origins);
    for (index, &origin) in origins.iter().enumerate().rev() {
        selector.here = ends[index];
        selector.select_block(index, origin)?;
    }
    let mut machine = selector.machine;
    machine.insts.reverse();
    let count = machine.insts.len();
    for block in &mut machine.blocks {
        block.insts = count - block.insts.end..count - block.insts.start;
    }
    Ok(machine)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Position {
    block: u32,
    /// How many effects come before it in its block.
    effects: u32,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Those of its vector bit casts included.
    uses: u32,
    position: Position,
    /// Made when a user first asks for it.
    reg: Option<Reg>,
    /// Likewise, for a second form of it: the inverse of a comparison that AVX2 lacks, or an offset as an `I64`.
    companion: Option<Reg>,
}

struct Selector<'f> {
    function: &'f Function,
    isa: Isa,
    /// Its instructions are in reverse until the end.
    machine: Machine,
    facts: SecondaryMap<Value, Facts>,
    /// Offsets in the frame.
    slots: SecondaryMap<Slot, u32>,
    constants: FxHashMap<Constant, Reg>,
    /// The mask that the instruction being selected will run under, if that lets it read a masked load's memory.
    mask: Option<Value>,
    /// How many instructions are being sunk into a cold block, one for the next.
    sinking: u32,
    /// Of the instruction being selected.
    here: Position,
}

impl Inst {
    fn emit(self, selector: &mut Selector<'_>) {
        selector.machine.insts.push(self);
    }

    /// Emits an instruction whose first operand is its result, and gives that.
    fn result(self, selector: &mut Selector<'_>) -> Reg {
        debug_assert_eq!(self.operands[0].role, Role::Def);
        let result = self.operands[0].reg;
        self.emit(selector);
        result
    }
}

impl Selector<'_> {
    /// Counts uses, notes positions and lays out the slots. Gives the position of each block's end.
    fn survey(&mut self, origins: &[Origin]) -> Vec<Position> {
        let function = self.function;
        self.facts.resize(function.values.len());
        self.machine.insts.reserve(function.values.len());
        let mut ends = Vec::with_capacity(origins.len());
        for (index, &origin) in origins.iter().enumerate() {
            let mut position = Position { block: index as u32, effects: 0 };
            if let Origin::Block(block) = origin {
                let block = &function.blocks[block];
                for &value in block.params.iter().chain(&block.insts) {
                    self.facts[value].position = position;
                    position.effects += u32::from(function.op(value).has_effect());
                    self.machine.has_calls |= function.op(value) == Op::CallAddress;
                    if self.peel(value) == value {
                        function.args(value).iter().for_each(|&arg| self.count_use(arg));
                    }
                }
                block.terminator.operands().for_each(|operand| self.count_use(operand));
            }
            ends.push(position);
        }
        if self.machine.has_calls {
            self.machine.reserve(CALL_AREA, 1);
        }
        for (slot, data) in &function.slots {
            self.slots[slot] = self.machine.reserve(data.size as u32, data.align.max(1));
        }
        ends
    }

    fn count_use(&mut self, value: Value) {
        let value = self.peel(value);
        self.facts[value].uses += 1;
    }

    fn select_block(&mut self, index: usize, origin: Origin) -> Result<(), CompileError> {
        let function = self.function;
        let start = self.machine.insts.len();
        match origin {
            Origin::Edge(from, edge) => {
                self.reversed(|this| this.jump(index, &function.blocks[from].terminator.edges()[edge]));
            }
            Origin::Block(block) => {
                let data = &function.blocks[block];
                self.reversed(|this| this.terminator(index, &data.terminator));
                for &value in data.insts.iter().rev() {
                    let Facts { reg, companion, position, .. } = self.facts[value];
                    if reg.is_some() || companion.is_some() || function.op(value).has_effect() {
                        self.here = position;
                        self.reversed(|this| this.instruction(value))?;
                    }
                }
                let params: Vec<Reg> = data.params.iter().map(|&param| self.reg(param)).collect();
                if block == Function::ENTRY {
                    let define = |entry: Inst, (&param, register)| entry.with(Role::FixedDef(register), param);
                    params.iter().zip(general::ARGUMENTS).fold(Inst::of(Kind::Entry), define).emit(self);
                } else {
                    self.machine.blocks[index].params = params;
                }
            }
        }
        self.machine.blocks[index].insts = start..self.machine.insts.len();
        Ok(())
    }

    /// Lets `select` emit its instructions first to last.
    fn reversed<R>(&mut self, select: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.machine.insts.len();
        let result = select(self);
        self.machine.insts[start..].reverse();
        result
    }

    fn terminator(&mut self, index: usize, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => self.jump(index, edge),
            Terminator::Branch(condition, _) => Inst::of(Kind::Branch(self.condition(*condition))).emit(self),
            Terminator::Return(values) if !values.is_empty() => {
                Inst::of(Kind::Return).with(Role::FixedUse(general::RAX), self.reg(values[0])).emit(self);
            }
            Terminator::Return(_) | Terminator::Open => Inst::of(Kind::Return).emit(self),
        }
    }

    fn jump(&mut self, index: usize, edge: &ir::Edge) {
        self.machine.blocks[index].arguments = edge.args.iter().map(|&arg| self.reg(arg)).collect();
        Inst::of(Kind::Jump).emit(self);
    }

    fn instruction(&mut self, value: Value) -> Result<(), CompileError> {
        let (op, ty) = (self.function.op(value), self.ty(value));
        let unsupported = || CompileError(format!("the x86 emitter cannot select {op:?} of {ty:?}"));
        let start = self.machine.insts.len();
        match op {
            Op::Store(access) => self.store(access, self.args(value), None),
            Op::MaskedStore(access) => self.store(access, self.args(value), Some(self.arg(value, 2))),
            Op::Scatter { scale, .. } => self.scatter(scale, self.args(value)),
            Op::Atomic(op, access) => self.atomic(value, op, access).ok_or_else(unsupported)?,
            Op::CompareSwap(access) => self.compare_swap(value, access),
            Op::Fence => self.fence(),
            Op::CallAddress => self.call(value),
            Op::Unlikely => {}
            Op::Compare(_) if self.is_complemented(value) => self.complemented_compare(value),
            _ if let Some(mask) = self.mask_of_loads(value) => {
                let result = self.own_reg(value);
                self.compute_under(mask, result, value, None)
                    .ok_or_else(unsupported)?
                    .zero_masked(self.reg(mask))
                    .emit(self);
            }
            _ => {
                let result = self.own_reg(value);
                self.compute(result, value).ok_or_else(unsupported)?.emit(self);
            }
        }
        if op.has_effect() {
            let accesses = self.machine.insts[start..].iter_mut().filter(|inst| inst.reads_memory());
            accesses.for_each(|inst| inst.ordering = Ordering::Effect);
        }
        self.extend_offset(value);
        Ok(())
    }

    /// Emits all but the last instruction that computes `value` into `result`, and gives that one, so that the caller
    /// can put a mask on it. `None` if the IR is not legal.
    fn compute(&mut self, result: Reg, value: Value) -> Option<Inst> {
        let ty = self.ty(value);
        let is_general = result.view.class() == Class::General;
        let is_mask = ty.scalar == Scalar::Bool && ty.is_vector();
        Some(match self.function.op(value) {
            Op::Unary(op) if is_general => self.scalar_unary(result, op, self.arg(value, 0))?,
            Op::Binary(op) if is_general => self.scalar_binary(result, op, value)?,
            Op::Unary(UnaryOp::Not) if is_mask => self.mask_not(result, self.arg(value, 0)),
            Op::Binary(op) if is_mask => self.mask_binary(result, op, self.args(value))?,
            Op::Unary(op) => self.vector_unary(result, op, value)?,
            Op::Binary(op) => self.vector_binary(result, op, value)?,
            Op::Fma => self.fma(result, value, None),
            Op::Compare(_) if is_mask => self.compare_lanes(result, value, false),
            Op::Compare(_) | Op::Any | Op::All => self.flag(result, value),
            Op::Select if is_general => self.scalar_select(result, self.args(value)),
            Op::Select if is_mask => self.mask_select(result, self.args(value)),
            Op::Select => self.vector_select(result, value)?,
            Op::Convert(conversion) => self.convert(result, conversion, value)?,
            Op::MaskBits => self.mask_bits(result, self.arg(value, 0)),
            Op::Splat => self.splat(result, ty, self.arg(value, 0)),
            Op::Build => self.build(result, self.function.args(value)),
            Op::Extract(lane) => self.extract(result, self.arg(value, 0), lane),
            Op::Insert(lane) => self.insert(result, self.args(value), lane),
            Op::Shuffle(list) => self.shuffle(result, self.args(value), self.function.lane_list(list)),
            Op::Permute => self.permute(result, self.args(value)),
            Op::Half(half) => self.half(result, self.arg(value, 0), half),
            Op::Concat => self.concat(result, self.args(value)),
            Op::Load(access) => self.load(result, value, access, None),
            Op::MaskedLoad(access) => self.load(result, value, access, Some(self.arg(value, 1))),
            Op::Gather { scale, .. } => self.gather(result, value, scale),
            _ => return None,
        })
    }

    fn call(&mut self, value: Value) {
        for (index, &arg) in self.function.args(value).iter().enumerate() {
            Inst::new(Code::Mov_rm64_r64).address(Address::frame(8 * index as i32)).read(self.reg(arg)).emit(self);
        }
        Inst::of(Kind::Call).emit(self);
        if let Some(result) = self.facts[value].reg {
            Inst::new(Code::Mov_r64_rm64).def(result).address(Address::frame(0)).emit(self);
        }
    }

    fn inst(&self, opcode: Opcode) -> Inst {
        Inst::new(self.isa.code(opcode))
    }

    fn member(&self, family: &Family, ty: Type) -> Inst {
        Inst::new(self.isa.member(family, ty))
    }
}
