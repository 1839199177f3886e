//! Moves pure instructions to the preheader of the outermost loop in which their operands do not change.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::{Flow, Loops};
use weftcl_ir::{BinaryOp, Function, Op, Value};

use super::Stage;
use super::edit::{cold_blocks, homes, preheader, split_address};

/// Gives whether anything moved.
pub fn hoist(function: &mut Function, flow: &Flow, loops: &Loops, stage: Stage) -> bool {
    if loops.all.is_empty() {
        return false;
    }
    let (mut homes, cold) = (homes(function, flow), cold_blocks(function, flow));
    let in_loops = || flow.order.iter().copied().filter(|&block| loops.innermost(block).is_some());
    let mut feeds_arithmetic = SecondaryMap::<Value, bool>::new();
    for &value in
        in_loops().flat_map(|block| &function.blocks[block].insts).filter(|&&value| function.op(value).is_pure())
    {
        function.args(value).iter().for_each(|&operand| feeds_arithmetic[operand] = true);
    }
    let mut has_moved = false;
    for block in in_loops() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&value| {
            // A displacement is free where it is, and would take a register outside.
            let is_displacement = split_address(function, value).0 != value && !feeds_arithmetic[value];

            if !function.op(value).is_pure() || is_displacement || stage == Stage::Legal && may_trap(function, value) {
                return true;
            }
            // An operand lies outside a loop around its use just if it comes before the header.
            let latest = function.args(value).iter().map(|&operand| flow.position(homes[operand])).max();
            let headers = loops.around(block).map(|around| loops.all[around].header);
            let left =
                headers.take_while(|&header| Some(flow.position(header)) > latest && cold[header] == cold[block]);
            let Some(target) = left.filter_map(|header| preheader(function, flow, header)).last() else { return true };
            function.blocks[target].insts.push(value);
            (homes[value], has_moved) = (target, true);
            false
        });
        function.blocks[block].insts = insts;
    }
    has_moved
}

/// Once legal, a division traps unless its divisor was made safe, and that may have been folded into a branch.
fn may_trap(function: &Function, value: Value) -> bool {
    match (function.op(value), function.args(value)) {
        (Op::Binary(BinaryOp::UDiv | BinaryOp::URem), &[_, divisor]) => {
            function.op(divisor) != Op::Binary(BinaryOp::UMax)
                || function.as_constant(function.args(divisor)[1]).is_none_or(|least| least == 0)
        }
        (op, _) => matches!(op, Op::Binary(BinaryOp::SDiv | BinaryOp::SRem)),
    }
}
