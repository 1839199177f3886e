//! Unrolls loops in which each work-item walks along its own row of memory.
//!
//! One trip of such a loop gathers an element from every lane's row. Enough trips together read a vector from each
//! row, which `emit::groups` turns into plain loads and a transposition. The unrolled copy runs while that many trips
//! are surely left, and the original loop does the rest.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use weftcl_ir::flow::LoopData;
use weftcl_ir::{BinaryOp, Block, Builder, Edge, Function, Op, Operands, Predicate, Terminator, Value};

use super::Routine;
use crate::vectorise::divergence::Divergence;
use crate::vectorise::shape::{Patterns, Spread};

/// The most instructions in an unrolled loop.
const MAX_SIZE: usize = 1200;

/// The routine's function with such loops unrolled, if it has any.
pub(super) fn unroll(routine: &Routine, divergence: &Divergence, patterns: &Patterns) -> Option<Function> {
    let tree = &routine.tree;
    let mut unrolled = None;
    for data in tree.loops.all.values() {
        let is_uniform = tree.exit(data.header).is_some_and(|exit| !divergence.masked.contains(exit));
        if let Some(found) = CountedLoop::of(&routine.function, data).filter(|_| is_uniform)
            && let Some(trips) = found.trips_to_fill_a_vector(divergence, patterns)
            && let Some(preheader) = tree.flow.dominator(data.header)
        {
            found.copy_in_front(unrolled.get_or_insert_with(|| routine.function.clone()), preheader, trips);
        }
    }
    unrolled
}

/// A loop with one path round it, which goes on while `counter + bias` is before `bound`.
struct CountedLoop<'a> {
    function: &'a Function,
    header: Block,
    /// The path, from the header on.
    edges: Vec<(Block, &'a Edge)>,
    defined: FxHashSet<Value>,
    /// What each trip adds to the values that it changes by a constant.
    steps: FxHashMap<Value, i64>,
    test: (Predicate, Value, Value),
}

impl<'a> CountedLoop<'a> {
    fn of(function: &'a Function, data: &LoopData) -> Option<Self> {
        let (mut edges, mut exit_test) = (Vec::new(), None);
        for &block in &data.blocks {
            let terminator = &function.blocks[block].terminator;
            let mut staying =
                terminator.edges().iter().enumerate().filter(|(_, edge)| data.blocks.contains(&edge.block));
            let (side, edge) = staying.next().filter(|_| staying.next().is_none())?;
            if let Terminator::Branch(condition, _) = *terminator
                && exit_test.replace((condition, side == 0)).is_some()
            {
                return None;
            }
            edges.push((block, edge));
        }
        let (condition, stays_if) = exit_test?;
        let (Op::Compare(predicate), &[x, y]) = (function.op(condition), function.args(condition)) else { return None };
        let test = match (predicate, stays_if) {
            (Predicate::SLt | Predicate::SLe | Predicate::ULt | Predicate::ULe | Predicate::Ne, true) => {
                (predicate, x, y)
            }
            (Predicate::SLe, false) => (Predicate::SLt, y, x),
            (Predicate::SLt, false) => (Predicate::SLe, y, x),
            (Predicate::ULe, false) => (Predicate::ULt, y, x),
            (Predicate::ULt, false) => (Predicate::ULe, y, x),
            (Predicate::Eq, false) => (Predicate::Ne, x, y),
            _ => return None,
        };
        let blocks = data.blocks.iter().map(|&block| &function.blocks[block]);
        let defined = blocks.flat_map(|data| data.params.iter().chain(&data.insts)).copied().collect();
        let mut found = Self { function, header: data.header, edges, defined, steps: FxHashMap::default(), test };
        found.find_steps();
        let (counter, _) = found.as_param_plus_constant(test.1)?;
        (found.steps.get(&counter).is_some_and(|step| (1..1 << 16).contains(step)) && !found.defined.contains(&test.2))
            .then_some(found)
    }

    /// The value that a block parameter inside the loop is given.
    fn passed_on(&self, mut value: Value) -> Value {
        for (_, edge) in self.edges.iter().rev().skip(1) {
            let position = self.function.blocks[edge.block].params.iter().position(|&param| param == value);
            value = position.map_or(value, |position| edge.args[position]);
        }
        value
    }

    fn as_param_plus_constant(&self, value: Value) -> Option<(Value, i64)> {
        let (function, value) = (self.function, self.passed_on(value));
        let (param, constant) = match (function.op(value), function.args(value)) {
            (Op::Binary(BinaryOp::Add), &[x, y]) => (x, function.ty(y).scalar.signed(function.as_constant(y)?)),
            _ => (value, 0),
        };
        function.blocks[self.header].params.contains(&param).then_some((param, constant))
    }

    fn find_steps(&mut self) {
        use BinaryOp::*;
        let function = self.function;
        let back_edge = self.edges[self.edges.len() - 1].1;
        for (&param, &next) in function.blocks[self.header].params.iter().zip(&back_edge.args) {
            if let Some((_, step)) = self.as_param_plus_constant(next).filter(|&(from, _)| from == param) {
                self.steps.insert(param, step);
            }
        }
        for inst in self.insts().collect::<Vec<_>>() {
            let args = function.args(inst);
            let step = |operand: usize| {
                if self.defined.contains(&args[operand]) { self.steps.get(&args[operand]).copied() } else { Some(0) }
            };
            let found = || match function.op(inst) {
                Op::Binary(Add | PtrAdd | PtrOffset) => Some(step(0)?.wrapping_add(step(1)?)),
                Op::Binary(Sub) => Some(step(0)?.wrapping_sub(step(1)?)),
                Op::Binary(Mul) => {
                    Some(step(0)?.wrapping_mul(function.ty(inst).scalar.signed(function.as_constant(args[1])?)))
                }
                Op::Binary(Shl) => Some(step(0)?.wrapping_shl(function.as_constant(args[1])? as u32)),
                Op::Convert(weftcl_ir::Conversion::Truncate) => step(0),
                _ => None,
            };
            if let Some(found) = found() {
                self.steps.insert(inst, found);
            }
        }
    }

    fn insts(&self) -> impl Iterator<Item = Value> + '_ {
        self.edges.iter().flat_map(|&(block, _)| &self.function.blocks[block].insts).copied()
    }

    fn trips_to_fill_a_vector(&self, divergence: &Divergence, patterns: &Patterns) -> Option<u64> {
        let (function, lanes) = (self.function, u64::from(patterns.lanes()));
        let wanted = |inst: Value| {
            let data = match function.op(inst) {
                Op::Load(access) if !access.volatile => inst,
                Op::Store(access) if !access.volatile => function.args(inst)[1],
                _ => return None,
            };
            let address = function.args(inst)[0];
            let Spread::Exact(pattern) = divergence.shape(address).spread else { return None };
            let (step, bytes) = (self.steps.get(&address)?.unsigned_abs(), u64::from(function.ty(data).bytes()));
            let trips = (lanes * bytes.min(4)).checked_div(step)?;
            (trips > 1 && patterns.get(pattern)[1].unsigned_abs() >= trips * step).then_some(trips)
        };
        let is_plain =
            |inst: Value| matches!(function.op(inst), Op::Load(_) | Op::Store(_)) || function.op(inst).is_pure();
        let trips = self.insts().filter_map(wanted).max().filter(|_| self.insts().all(is_plain))?;
        Some(trips.min((MAX_SIZE / self.insts().count()) as u64)).filter(|&trips| trips > 1)
    }

    fn copy_in_front(&self, function: &mut Function, preheader: Block, trips: u64) {
        let [head, body] = [function.add_block(), function.add_block()];
        function.blocks[preheader].terminator.edges_mut()[0].block = head;
        let mut copies = SecondaryMap::<Value, Option<Value>>::new();
        let params = &self.function.blocks[self.header].params;
        let entering: Operands =
            params.iter().map(|&param| *copies[param].insert(function.add_param(head, function.ty(param)))).collect();

        let mut out = Builder::at(function, head);
        let (predicate, tested, bound) = self.test;
        let Some((counter, bias)) = self.as_param_plus_constant(tested) else { return };
        let first = out.binary_with(BinaryOp::Add, copies[counter].unwrap_or(counter), bias as u64);
        let (room, needed) = (out.binary(BinaryOp::Sub, bound, first), trips * self.steps[&counter] as u64);
        let needed = out.constant(out.ty(room), needed.min(out.ty(room).scalar.ones()));
        let (starts, lasts) = (out.compare(predicate, first, bound), out.compare(Predicate::ULe, needed, room));
        let fits = out.binary(BinaryOp::And, starts, lasts);
        out.branch(fits, body, Edge::new(self.header, &entering));

        out.block = body;
        for &(block, edge) in self.edges.iter().cycle().take(self.edges.len() * trips as usize) {
            for &inst in &self.function.blocks[block].insts {
                let args: Operands = self.function.args(inst).iter().map(|&arg| copies[arg].unwrap_or(arg)).collect();
                out.span = self.function.values[inst].span;
                copies[inst] = Some(out.push(self.function.op(inst), self.function.ty(inst), &args));
            }
            let args: Operands = edge.args.iter().map(|&arg| copies[arg].unwrap_or(arg)).collect();
            self.function.blocks[edge.block]
                .params
                .iter()
                .zip(args)
                .for_each(|(&param, arg)| copies[param] = Some(arg));
        }
        let next: Operands = params.iter().filter_map(|&param| copies[param]).collect();
        out.jump(Edge::new(head, &next));
    }
}
