//! Writes the code of one gang from the code of one work-item.
//!
//! Each instruction is written once for each part in which its value may differ. A value with an exact pattern is a
//! scalar; any other is a vector. Vectors are made from scalars where they are used, and `tidy` merges the repeats.

mod calls;
mod control;
mod groups;
mod masks;
mod memory;
mod scattered;
mod serial;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use weftcl_ir::{BinaryOp, Block, Builder, Conversion, Function, Op, Operands, Scalar, Type, Value};

pub(super) use self::calls::Callees;
use self::control::Label;
use self::groups::Groups;
use super::Gang;
use super::divergence::Divergence;
use super::prepare::Routine;
use super::shape::{Across, Pattern, Shape, Spread};
use super::tree::Tree;
use crate::backend::CompileError;

/// A value for each part.
pub(super) type Parts = SmallVec<[Value; 8]>;

/// The most instructions that one part runs before the next part catches up.
const MAX_SEGMENT: usize = 12;

/// What the code around a gang provides.
pub(super) struct Surroundings {
    pub gang: Gang,
    pub arena: Value,
    /// Of the work-items that exist. Not empty.
    pub mask: Parts,
    /// Where an optimistic gang goes when it declines.
    pub decline: Option<Block>,
    /// Whether other gangs of the group must run at a barrier.
    pub yields: bool,
}

pub(super) struct Emitted {
    pub results: Vec<Parts>,
    /// The blocks that end at a barrier, each with a jump to what follows it.
    pub barriers: Vec<Block>,
}

/// Leaves `out` in the block where the gang is done. `params` are as `divergence` takes their shapes to be.
pub(super) fn gang(
    out: &mut Builder<'_>,
    routine: &Routine,
    divergence: &Divergence,
    params: Vec<Parts>,
    around: Surroundings,
    callees: &mut Callees<'_>,
) -> Result<Emitted, CompileError> {
    let source = &routine.function;
    let mut emitter = Emitter {
        out: Builder::at(out.function, out.block),
        routine,
        source,
        tree: &routine.tree,
        divergence,
        callees,
        gang: around.gang,
        lanes: around.gang.lane_count(),
        arena: around.arena,
        decline: around.decline,
        barriers: around.yields.then(Vec::new),
        values: SecondaryMap::new(),
        last_uses: last_uses(source, &routine.tree),
        call_results: calls::results_by_call(source),
        used: used_values(source),
        mask: around.mask,
        may_be_empty: false,
        open: Vec::new(),
        pending: Vec::new(),
        headers: Vec::new(),
        failure: None,
    };
    for (&param, parts) in source.blocks[Function::ENTRY].params.iter().zip(params) {
        emitter.values[param] = parts;
    }
    let results = emitter.function_body();
    out.block = emitter.out.block;
    emitter.failure.map_or(Ok(Emitted { results, barriers: emitter.barriers.unwrap_or_default() }), Err)
}

/// The last instruction to use each value, unless a terminator uses it later.
fn last_uses(function: &Function, tree: &Tree) -> SecondaryMap<Value, Option<Value>> {
    let mut last = SecondaryMap::new();
    for data in tree.flow.order.iter().map(|&block| &function.blocks[block]) {
        for &inst in &data.insts {
            function.args(inst).iter().for_each(|&arg| last[arg] = Some(inst));
        }
        data.terminator.operands().for_each(|operand| last[operand] = None);
    }
    last
}

fn used_values(function: &Function) -> EntitySet<Value> {
    let mut used = EntitySet::new();
    used.extend(function.insts().flat_map(|inst| function.args(inst)).copied());
    used.extend(function.blocks.values().flat_map(|data| data.terminator.operands()));
    used
}

struct Emitter<'a, 'c> {
    out: Builder<'a>,
    routine: &'a Routine,
    source: &'a Function,
    tree: &'a Tree,
    divergence: &'a Divergence,
    callees: &'a mut Callees<'c>,
    gang: Gang,
    lanes: u8,
    arena: Value,
    decline: Option<Block>,
    barriers: Option<Vec<Block>>,
    /// What each source value has become, in the parts that represent it.
    values: SecondaryMap<Value, Parts>,
    last_uses: SecondaryMap<Value, Option<Value>>,
    call_results: FxHashMap<Value, Vec<(Value, u8)>>,
    used: EntitySet<Value>,
    /// The lanes that are running.
    mask: Parts,
    may_be_empty: bool,
    /// The labels of the regions around this point, innermost last.
    open: Vec<Label>,
    /// What those labels have been sent so far.
    pending: Vec<Value>,
    /// The headers of the loops around this point, in the new function.
    headers: Vec<Block>,
    failure: Option<CompileError>,
}

impl Emitter<'_, '_> {
    fn shape(&self, value: Value) -> Shape {
        self.divergence.shape(value)
    }

    /// The type that holds a source value in one part.
    fn held_type(&self, value: Value) -> Type {
        let ty = self.source.ty(value);
        if ty.is_void() || self.shape(value).spread.is_exact() { ty } else { ty.with_lanes(self.lanes) }
    }

    /// A source value as it is held: lane 0 of an exact pattern, or else a vector.
    fn held(&mut self, value: Value, part: usize) -> Value {
        match self.source.op(value) {
            op @ (Op::Const(_) | Op::Undef) => self.out.function.leaf(op, self.source.ty(value)),
            _ => self.values[value][self.gang.representative(part, self.shape(value).across)],
        }
    }

    fn vector(&mut self, value: Value, part: usize) -> Value {
        let held = self.held(value, part);
        match self.shape(value).spread {
            Spread::Exact(pattern) => self.spread_out(held, pattern),
            _ => held,
        }
    }

    fn spread_out(&mut self, first: Value, pattern: Pattern) -> Value {
        spread_out(&mut self.out, first, self.callees.patterns.get(pattern))
    }

    /// A source value in the form that holds values of a more general `spread`.
    fn held_as(&mut self, value: Value, spread: Spread, part: usize) -> Value {
        if spread.is_exact() { self.held(value, part) } else { self.vector(value, part) }
    }

    fn define(&mut self, value: Value, part: usize, held: Value) {
        let parts = &mut self.values[value];
        if parts.len() <= part {
            parts.resize(part + 1, held);
        }
        parts[part] = held;
    }

    fn each_part(&mut self, mut make: impl FnMut(&mut Self, usize) -> Value) -> Parts {
        (0..self.gang.part_count()).map(|part| make(self, part)).collect()
    }

    fn in_arena(&mut self, offset: u64) -> Value {
        self.out.offset(self.arena, offset as i64)
    }

    /// Parts take turns in short segments that leave few new values live. Taking turns at every instruction would
    /// multiply every temporary by the number of parts; not taking turns would outrun the CPU's window.
    fn instructions(&mut self, block: Block) {
        let insts = self.source.blocks[block].insts.as_slice();
        let groups = Groups::find(self, insts);
        let (mut start, mut growth) = (0, 0);
        for (index, &inst) in insts.iter().enumerate() {
            let op = self.source.op(inst);
            if matches!(op, Op::Barrier | Op::Fence | Op::Unlikely) {
                self.segment(&insts[start..index], &groups);
                self.whole_gang(op);
                (start, growth) = (index + 1, 0);
                continue;
            }
            let is_multiplied =
                |value: Value| !self.source.ty(value).is_void() && self.shape(value).across != Across::default();
            let ends_here = |arg: &&Value| self.last_uses[**arg] == Some(inst) && is_multiplied(**arg);
            growth += i32::from(is_multiplied(inst)) - self.source.args(inst).iter().filter(ends_here).count() as i32;
            if growth <= 0 || index + 1 - start >= MAX_SEGMENT || index + 1 == insts.len() {
                self.segment(&insts[start..=index], &groups);
                (start, growth) = (index + 1, 0);
            }
        }
    }

    fn whole_gang(&mut self, op: Op) {
        match (op, &mut self.barriers) {
            (Op::Barrier, Some(barriers)) => {
                barriers.push(self.out.block);
                let resume = self.out.function.add_block();
                self.out.jump(resume);
                self.out.block = resume;
            }
            (Op::Barrier, None) => {}
            _ => _ = self.out.push(op, Type::VOID, &[]),
        }
    }

    fn segment(&mut self, insts: &[Value], groups: &Groups) {
        for part in 0..self.gang.part_count() {
            for &inst in insts {
                let members = groups.members(inst);
                let own: [Value; 1] = [inst];
                let members = members.unwrap_or(&own);
                let across =
                    members.iter().fold(Across::default(), |across, &member| across | self.shape(member).across);
                if !members.is_empty() && self.gang.representative(part, across) == part {
                    self.out.span = self.source.values[inst].span;
                    self.instruction(inst, members, part, across);
                }
            }
        }
    }

    /// `members` are the accesses that are made at this one: itself, unless it stands for a group.
    fn instruction(&mut self, inst: Value, members: &[Value], part: usize, across: Across) {
        match self.source.op(inst) {
            Op::Load(_) => self.loads(members, part, across),
            Op::Store(_) => self.stores(members, part, across),
            Op::Atomic(..) | Op::CompareSwap(_) | Op::CallAddress => self.one_lane_at_a_time(inst, part),
            Op::Call(callee) => self.call(inst, callee, part),
            // Read with their call, before another overwrites them.
            Op::CallResult(_) => {}
            op => {
                let result = self.pure(inst, op, part);
                self.define(inst, part, result);
            }
        }
    }

    fn pure(&mut self, inst: Value, op: Op, part: usize) -> Value {
        let (ty, spread) = (self.held_type(inst), self.shape(inst).spread);
        let mut args: Operands = smallvec![];
        for (position, &arg) in self.source.args(inst).iter().enumerate() {
            let is_shared_condition = op == Op::Select && position == 0 && self.shape(arg).spread == Spread::SAME;
            args.push(if is_shared_condition { self.held(arg, part) } else { self.held_as(arg, spread, part) });
        }
        if op == Op::Binary(BinaryOp::PtrOffset) && ty.is_vector() {
            let offset = self.out.convert(Conversion::SignExtend, Scalar::I64, args[1]);
            return self.out.binary(BinaryOp::Add, args[0], offset);
        }
        self.out.push(op, ty, &args)
    }
}

/// The vector whose lanes lie at `offsets` from the scalar `first`.
pub(super) fn spread_out(out: &mut Builder<'_>, first: Value, offsets: &[i64]) -> Value {
    let copies = out.splat(first, offsets.len() as u8);
    if offsets.iter().all(|&offset| offset == 0) {
        return copies;
    }
    let offsets = out.function.constant_lanes(out.ty(copies), offsets.iter().map(|&offset| offset as u64));
    out.binary(BinaryOp::Add, copies, offsets)
}
