//! Finds loops in which a work-item may wait for another. In lockstep that other may be masked off, for ever.

use cranelift_entity::{EntitySet, PrimaryMap};
use rustc_hash::FxHashSet;
use weftcl_ir::flow::{Flow, Loops};
use weftcl_ir::{Func, Function, Op, Space, Terminator, Value};

/// Whether some loop branches on an atomic or volatile read, other than to retry a compare-and-swap.
pub(crate) fn may_spin(functions: &PrimaryMap<Func, Function>) -> bool {
    let watches_itself = |function: &Function| function.insts().any(|inst| watches_memory(function.op(inst)));
    // A call counts as such a read if any callee makes one.
    let calls_watch = functions.values().skip(1).any(watches_itself);
    functions.values().any(|function| (calls_watch || watches_itself(function)) && spins(function, calls_watch))
}

fn watches_memory(op: Op) -> bool {
    match op {
        Op::Load(access) => access.volatile && access.space != Space::Private,
        Op::Atomic(..) | Op::CompareSwap(_) => true,
        _ => false,
    }
}

fn spins(function: &Function, calls_watch: bool) -> bool {
    let flow = Flow::of(function);
    let loops = Loops::of(&flow);
    let mut watched = EntitySet::<Value>::new();
    for (current, data) in &loops.all {
        let blocks = || data.blocks.iter().map(|&block| &function.blocks[block]);
        let defined: FxHashSet<Value> =
            blocks().flat_map(|data| data.params.iter().chain(&data.insts)).copied().collect();
        let own_blocks = data.blocks.iter().filter(|&&block| loops.innermost(block) == Some(current));
        let own = || own_blocks.clone().flat_map(|&block| &function.blocks[block].insts).copied();
        // A retry expects what it last saw, so one lane always succeeds. A lock expects a constant.
        let retries =
            |inst: Value| matches!(function.op(inst), Op::CompareSwap(_)) && defined.contains(&function.args(inst)[1]);
        if !own().any(retries) {
            watched.extend(own().filter(|&inst| {
                watches_memory(function.op(inst)) || calls_watch && matches!(function.op(inst), Op::Call(_))
            }));
        }
    }
    let mut changed = !watched.is_empty();
    while std::mem::take(&mut changed) {
        for data in flow.order.iter().map(|&block| &function.blocks[block]) {
            for &inst in &data.insts {
                if function.args(inst).iter().any(|&arg| watched.contains(arg)) {
                    watched.insert(inst);
                }
            }
            for edge in data.terminator.edges() {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    changed |= watched.contains(arg) && watched.insert(param);
                }
            }
        }
    }
    let branches_on_watched = |&block: &weftcl_ir::Block| matches!(function.blocks[block].terminator, Terminator::Branch(condition, _) if watched.contains(condition));
    flow.order.iter().filter(|&&block| loops.depth(block) > 0).any(branches_on_watched)
}
