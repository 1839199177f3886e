//! The range of a loop's counter: a header parameter that steps one way while the header's test allows.

use weftcl_ir::{BinaryOp, Block, Op, Predicate, Terminator, Value};

use super::folder::Folder;
use super::range::Range;
use super::trips::next_value;
use super::walk::Walk;

/// The positions and ranges of a header's counters, given the copies of the values that the parameters start with.
pub fn ranges(
    walk: &Walk<'_>,
    out: &Folder<'_>,
    header: Block,
    latches: &[Block],
    starts: &[Value],
) -> Vec<(usize, Range)> {
    let (source, flow) = (walk.source, walk.flow);
    let Terminator::Branch(test, [stay, _]) = &source.blocks[header].terminator else { return Vec::new() };
    let guards_latches =
        flow.predecessors(stay.block).len() == 1 && latches.iter().all(|&latch| flow.dominates(stay.block, latch));
    let (Op::Compare(predicate), true) = (source.op(*test), guards_latches) else { return Vec::new() };
    let (is_signed, is_strict) = match predicate {
        Predicate::SLt | Predicate::SLe => (true, predicate == Predicate::SLt),
        Predicate::ULt | Predicate::ULe => (false, predicate == Predicate::ULt),
        _ => return Vec::new(),
    };
    let compared = source.args(*test);
    let kind = source.ty(compared[0]).scalar;
    let range = |value| match source.as_constant(value) {
        Some(bits) => Range::exactly(kind, bits),
        None => walk.copy_from_outside(value).map_or(Range::full(kind), |copy| out.range(copy)),
    };
    let counter = |side: usize| {
        let index = source.blocks[header].params.iter().position(|&param| param == compared[side])?;
        let next = next_value(source, latches, header, index)?;
        let step = match (source.op(next), source.args(next)) {
            (Op::Binary(BinaryOp::Add), &[x, y]) if x == compared[side] => range(y),
            (Op::Binary(BinaryOp::Add), &[x, y]) if y == compared[side] => range(x),
            _ => return None,
        };
        let (start, bound, slack) = (out.range(starts[index]), range(compared[1 - side]), i128::from(is_strict));
        let ((start_low, start_high), (step_low, step_high)) = (start.ends(), step.ends());
        let (low, high) = match side {
            0 if step_low >= 0 => (start_low, start_high.max(bound.ends().1 - slack + step_high)),
            1 if step_high <= 0 => (start_low.min(bound.ends().0 + slack + step_low), start_high),
            _ => return None,
        };
        (is_signed || low >= 0 && bound.low >= 0).then(|| (index, Range::between(kind, low, high)))
    };
    (0..2).filter_map(counter).collect()
}
