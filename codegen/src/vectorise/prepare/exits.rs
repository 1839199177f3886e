//! Splits a loop's exit test into its uniform and divergent halves, as in `count < limit && x < 4`.
//!
//! The optimiser joins such tests to save a branch. In a gang the uniform half is cheaper as a branch than as a mask.

use weftcl_ir::{BinaryOp, Edge, Function, Op, Terminator};

use super::Routine;
use crate::vectorise::divergence::Divergence;

/// The routine's function with such tests split, if it has any.
pub(super) fn split(routine: &Routine, divergence: &Divergence) -> Option<Function> {
    let (source, tree) = (&routine.function, &routine.tree);
    let mut split = None;
    let exits = tree.loops.all.values().filter_map(|data| tree.exit(data.header));
    for &block in exits.flat_map(|exit| tree.flow.predecessors(exit)) {
        let Terminator::Branch(condition, edges) = &source.blocks[block].terminator else { continue };
        let (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[x, y]) =
            (source.op(*condition), source.args(*condition))
        else {
            continue;
        };
        let (uniform, divergent) = match [x, y].map(|term| divergence.shape(term).is_uniform()) {
            [true, false] => (x, y),
            [false, true] => (y, x),
            _ => continue,
        };
        let function: &mut Function = split.get_or_insert_with(|| source.clone());
        let undecided = function.add_block();
        function.blocks[undecided].terminator = Terminator::Branch(divergent, edges.clone());
        let mut first = edges.clone();
        first[usize::from(op == BinaryOp::Or)] = Edge::from(undecided);
        function.blocks[block].terminator = Terminator::Branch(uniform, first);
    }
    split
}
