//! If-conversion. A small block of pure instructions behind a branch runs unconditionally instead: diamonds and
//! triangles become selections, and the branches of `&&` and `||` become one.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Block, Builder, Edge, Function, Op, Operands, Terminator, UnaryOp, Value};

use super::edit::Substitution;

/// In simple instructions, for both arms together.
const MAX_COST: usize = 20;
const MAX_SELECTS: usize = 12;

struct Flattener<'f> {
    function: &'f mut Function,
    predecessors: SecondaryMap<Block, usize>,
    substitution: Substitution,
}

/// Gives whether anything changed.
pub fn flatten(function: &mut Function, flow: &Flow) -> bool {
    let mut predecessors = SecondaryMap::new();
    flow.order.iter().for_each(|&block| predecessors[block] = flow.predecessors(block).len());
    let mut flattener = Flattener { function, predecessors, substitution: Substitution::default() };
    let mut changed = false;
    for &head in flow.order.iter().rev() {
        while flattener.join_arms(head).or_else(|| flattener.join_tests(head)).is_some() {
            flattener.absorb_successor(head);
            changed = true;
        }
    }
    flattener.substitution.apply(function, &flow.order);
    changed
}

impl Flattener<'_> {
    /// The cost of running an edge's target, if only that edge leads there and it may run speculatively.
    fn cost(&self, edge: &Edge) -> Option<usize> {
        let insts = &self.function.blocks[edge.block].insts;
        if self.predecessors[edge.block] != 1 || insts.len() > MAX_COST {
            return None;
        }
        let cost = |&value: &Value| match self.function.op(value) {
            Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem) => Some(MAX_COST),
            Op::Binary(BinaryOp::FDiv) | Op::Unary(UnaryOp::Sqrt | UnaryOp::Rsqrt) => Some(MAX_COST / 2),
            op => op.is_pure().then_some(1),
        };
        insts.iter().map(cost).sum()
    }

    /// Moves the instructions of an edge's target to the end of `head`, and gives its terminator.
    fn absorb(&mut self, head: Block, edge: &Edge) -> Terminator {
        let data = std::mem::take(&mut self.function.blocks[edge.block]);
        data.params.iter().zip(&edge.args).for_each(|(&param, &argument)| self.substitution.set(param, argument));
        self.function.blocks[head].insts.extend(data.insts);
        data.terminator
    }

    /// Lets `head` be one arm of a larger diamond.
    fn absorb_successor(&mut self, head: Block) {
        if let Terminator::Jump(edge) = self.function.blocks[head].terminator.clone()
            && self.cost(&edge).is_some()
        {
            self.function.blocks[head].terminator = self.absorb(head, &edge);
        }
    }

    /// One edge in place of two with the same target.
    fn merge(&mut self, head: Block, condition: Value, [yes, no]: [&Edge; 2]) -> Edge {
        let mut builder = Builder::at(self.function, head);
        builder.span = builder.function.values[condition].span;
        let pairs = yes.args.iter().zip(&no.args);
        let args: Operands = pairs.map(|(&x, &y)| if x == y { x } else { builder.select(condition, x, y) }).collect();
        self.predecessors[yes.block] -= 1;
        Edge { block: yes.block, args }
    }

    fn join_arms(&mut self, head: Block) -> Option<()> {
        let Terminator::Branch(condition, edges) = self.function.blocks[head].terminator.clone() else { return None };
        let arms = edges.each_ref().map(|edge| match (self.cost(edge), &self.function.blocks[edge.block].terminator) {
            (Some(cost), Terminator::Jump(onward)) => (Some(cost), onward.clone()),
            _ => (None, edge.clone()),
        });
        let ends = [&arms[0].1, &arms[1].1];
        if !may_merge(ends) || arms.iter().filter_map(|arm| arm.0).sum::<usize>() > MAX_COST {
            return None;
        }
        for (edge, _) in edges.iter().zip(&arms).filter(|(_, arm)| arm.0.is_some()) {
            self.absorb(head, edge);
        }
        self.function.blocks[head].terminator = Terminator::Jump(self.merge(head, condition, ends));
        Some(())
    }

    fn join_tests(&mut self, head: Block) -> Option<()> {
        let Terminator::Branch(first, outer) = self.function.blocks[head].terminator.clone() else { return None };
        // Edge `side` leads to the second test, whose edge `shared` goes where the first test's other edge does.
        let (side, shared, second, inner) = (0..2).find_map(|side| {
            self.cost(&outer[side]).filter(|&cost| cost <= MAX_COST / 2)?;
            let Terminator::Branch(second, inner) = &self.function.blocks[outer[side].block].terminator else {
                return None;
            };
            let shared = (0..2).find(|&shared| may_merge([&inner[shared], &outer[1 - side]]))?;
            Some((side, shared, *second, inner.clone()))
        })?;
        self.absorb(head, &outer[side]);
        let mut ends = [&inner[shared], &outer[1 - side]];
        ends.rotate_left(side);
        let mut edges = [inner[1 - shared].clone(), self.merge(head, first, ends)];
        edges.rotate_left(side);
        let mut builder = Builder::at(self.function, head);
        let second = if side == shared { builder.unary(UnaryOp::Not, second) } else { second };
        let both = builder.binary(if side == 0 { BinaryOp::And } else { BinaryOp::Or }, first, second);
        builder.terminate(Terminator::Branch(both, edges));
        Some(())
    }
}

fn may_merge([a, b]: [&Edge; 2]) -> bool {
    a.block == b.block && a.args.iter().zip(&b.args).filter(|(x, y)| x != y).count() <= MAX_SELECTS
}
