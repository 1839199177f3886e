//! Loops whose remaining trips can be told from a counter, and faster copies of them.
//!
//! A copy takes several trips at once, without testing between them. It goes in front of the loop and runs while
//! that many trips are surely left; the loop itself does the rest.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use weftcl_ir::flow::Loop;
use weftcl_ir::{BinaryOp, Block, Builder, Conversion, Edge, Function, Op, Operands, Predicate, Terminator, Value};

use super::Routine;

/// A loop with one exit, which goes on while `counter + bias` is before `bound`.
pub(super) struct CountedLoop<'a> {
    pub routine: &'a Routine,
    /// The header first and the latch last.
    pub blocks: Vec<Block>,
    pub defined: FxHashSet<Value>,
    /// What each trip adds to the values that it changes by a constant.
    pub steps: FxHashMap<Value, i64>,
    /// The block that may leave the loop, and the side of its branch that does not.
    exit_test: (Block, usize),
    counter: Value,
    bias: i64,
    predicate: Predicate,
    bound: Value,
}

impl<'a> CountedLoop<'a> {
    pub fn of(routine: &'a Routine, current: Loop) -> Option<Self> {
        use Predicate::*;
        let (function, tree) = (&routine.function, &routine.tree);
        let data = &tree.loops.all[current];
        let (exit, latch) = (tree.exit(data.header)?, *tree.flow.predecessors(data.header).last()?);
        let &[tester] = tree.flow.predecessors(exit) else { return None };
        let Terminator::Branch(condition, edges) = &function.blocks[tester].terminator else { return None };
        let (Op::Compare(predicate), &[x, y]) = (function.op(*condition), function.args(*condition)) else {
            return None;
        };
        let stays_if = edges[1].block == exit;
        let (predicate, tested, bound) = match (predicate, stays_if) {
            (SLt | SLe | ULt | ULe | Ne, true) => (predicate, x, y),
            (SLe, false) => (SLt, y, x),
            (SLt, false) => (SLe, y, x),
            (ULe, false) => (ULt, y, x),
            (ULt, false) => (ULe, y, x),
            (Eq, false) => (Ne, x, y),
            _ => return None,
        };
        let blocks: Vec<Block> = data.blocks.iter().copied().filter(|&block| block != latch).chain([latch]).collect();
        let defined = blocks
            .iter()
            .flat_map(|&block| function.blocks[block].params.iter().chain(&function.blocks[block].insts))
            .copied()
            .collect();
        let exit_test = (tester, usize::from(!stays_if));
        let mut found = Self {
            routine,
            blocks,
            defined,
            steps: FxHashMap::default(),
            exit_test,
            counter: tested,
            bias: 0,
            predicate,
            bound,
        };
        found.find_steps();
        (found.counter, found.bias) = found.as_param_plus_constant(tested)?;
        let is_tested_each_trip = tree.loops.innermost(tester) == Some(current) && tree.flow.dominates(tester, latch);
        let counts_up = found.steps.get(&found.counter).is_some_and(|step| (1..1 << 16).contains(step));
        let is_wide = function.ty(bound).scalar.bits() >= 32;
        (is_tested_each_trip && counts_up && is_wide && !found.defined.contains(&bound)).then_some(found)
    }

    pub fn params(&self) -> &'a [Value] {
        &self.routine.function.blocks[self.blocks[0]].params
    }

    /// What the parameters are for the next trip.
    pub fn next_params(&self) -> &'a [Value] {
        &self.routine.function.blocks[self.blocks[self.blocks.len() - 1]].terminator.edges()[0].args
    }

    pub fn insts(&self) -> impl Iterator<Item = Value> + Clone + '_ {
        self.blocks.iter().flat_map(|&block| &self.routine.function.blocks[block].insts).copied()
    }

    /// The edges that stay in the loop, but for its back edge.
    pub fn inner_edges(&self) -> impl Iterator<Item = &'a Edge> + '_ {
        self.blocks[..self.blocks.len() - 1].iter().flat_map(|&block| self.staying_edges(block))
    }

    fn staying_edges(&self, block: Block) -> &'a [Edge] {
        let (edges, (tester, side)) = (self.routine.function.blocks[block].terminator.edges(), self.exit_test);
        if block == tester { &edges[side..=side] } else { edges }
    }

    fn as_param_plus_constant(&self, mut value: Value) -> Option<(Value, i64)> {
        let (function, latch) = (&self.routine.function, self.blocks[self.blocks.len() - 1]);
        if let Some(position) = function.blocks[latch].params.iter().position(|&param| param == value) {
            let mut given = self.inner_edges().filter(|edge| edge.block == latch).map(|edge| edge.args[position]);
            value = given.next().filter(|&first| given.all(|other| other == first))?;
        }
        let (param, constant) = match (function.op(value), function.args(value)) {
            (Op::Binary(BinaryOp::Add), &[x, y]) => (x, function.ty(y).scalar.signed(function.as_constant(y)?)),
            _ => (value, 0),
        };
        self.params().contains(&param).then_some((param, constant))
    }

    fn find_steps(&mut self) {
        use BinaryOp::*;
        let function = &self.routine.function;
        for (&param, &next) in self.params().iter().zip(self.next_params()) {
            if let Some((_, step)) = self.as_param_plus_constant(next).filter(|&(from, _)| from == param) {
                self.steps.insert(param, step);
            }
        }
        for inst in self.insts().collect::<Vec<_>>() {
            let (args, scalar) = (function.args(inst), function.ty(inst).scalar);
            let step = |operand: usize| {
                if self.defined.contains(&args[operand]) { self.steps.get(&args[operand]).copied() } else { Some(0) }
            };
            let found = || match function.op(inst) {
                Op::Binary(Add | PtrAdd | PtrOffset) => Some(step(0)?.wrapping_add(step(1)?)),
                Op::Binary(Sub) => Some(step(0)?.wrapping_sub(step(1)?)),
                Op::Binary(Mul) => Some(step(0)?.wrapping_mul(function.as_constant(args[1])? as i64)),
                Op::Binary(Shl) => Some(step(0)? << (function.as_constant(args[1])? % u64::from(scalar.bits()))),
                Op::Convert(Conversion::Truncate) => step(0),
                _ => None,
            };
            if let Some(found) = found() {
                self.steps.insert(inst, scalar.signed(found as u64));
            }
        }
    }

    /// Makes the loop's preheader enter a new loop, which tests for `trips` more trips. Leaves `out` in its empty
    /// body, and returns its header and the empty block by which it goes on to the old loop.
    pub fn open_copy(&self, out: &mut Builder<'_>, trips: u64) -> (Block, Block) {
        let [head, body, done]: [Block; 3] = std::array::from_fn(|_| out.function.add_block());
        let preheader = self.routine.tree.flow.predecessors(self.blocks[0])[0];
        let entering = &mut out.function.blocks[preheader].terminator.edges_mut()[0];
        entering.block = head;
        let position = self.params().iter().position(|&param| param == self.counter).unwrap_or(0);
        let start = entering.args[position];

        out.block = preheader;
        let first = out.binary_with(BinaryOp::Add, start, self.bias as u64);
        let (starts, room) =
            (out.compare(self.predicate, first, self.bound), out.binary(BinaryOp::Sub, self.bound, first));
        let spare = out.binary_with(BinaryOp::URem, room, trips * self.steps[&self.counter] as u64);
        let distance = out.binary(BinaryOp::Sub, room, spare);
        let end = out.binary(BinaryOp::Add, start, distance);
        let end = out.select(starts, end, start);

        out.block = head;
        let params: Operands =
            self.params().iter().map(|&param| out.function.add_param(head, out.function.ty(param))).collect();
        let fits = out.compare(Predicate::Ne, params[position], end);
        out.branch(fits, body, done);
        out.block = body;
        (head, done)
    }

    /// Writes one trip that starts with `params` and does not leave, and returns the parameters for the next.
    pub fn copy_trip(&self, out: &mut Builder<'_>, params: &[Value]) -> Operands {
        let source: &Function = &self.routine.function;
        let mut values = SecondaryMap::<Value, Option<Value>>::new();
        let blocks: FxHashMap<Block, Block> =
            self.blocks.iter().map(|&block| (block, out.function.add_block())).collect();
        out.jump(Edge::new(blocks[&self.blocks[0]], params));
        let mut next = Operands::new();
        for &block in &self.blocks {
            let data = &source.blocks[block];
            out.block = blocks[&block];
            data.params
                .iter()
                .for_each(|&param| values[param] = Some(out.function.add_param(out.block, source.ty(param))));
            for &inst in &data.insts {
                let args: Operands = source.args(inst).iter().map(|&arg| values[arg].unwrap_or(arg)).collect();
                out.span = source.values[inst].span;
                values[inst] = Some(out.push(source.op(inst), source.ty(inst), &args));
            }
            let mut terminator = match self.staying_edges(block) {
                [only] => Terminator::Jump(only.clone()),
                _ => data.terminator.clone(),
            };
            terminator.map_operands(|operand| values[operand].unwrap_or(operand));
            next = terminator.edges()[0].args.clone();
            terminator.edges_mut().iter_mut().for_each(|edge| edge.block = blocks[&edge.block]);
            // The latch is last, and the caller ends it.
            out.terminate(terminator);
        }
        next
    }
}
