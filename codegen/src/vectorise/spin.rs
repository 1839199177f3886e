//! Finds loops in which a work-item may wait for another. In lockstep that other may be masked off, for ever.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashSet;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{Block, Func, Function, Op, Space, Terminator, Value};

/// Whether some loop's exit depends on an atomic or volatile read in it, other than to retry a compare-and-swap.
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
    let mut reads = FxHashSet::default();
    // Inner loops come first, so their reads are known to the loops around them.
    loops.all.iter().any(|(current, data)| {
        let blocks = data.blocks.iter().map(|&block| &function.blocks[block]);
        let defined: FxHashSet<Value> =
            blocks.flat_map(|data| data.params.iter().chain(&data.insts)).copied().collect();
        let own_blocks = data.blocks.iter().filter(|&&block| loops.innermost(block) == Some(current));
        let own = own_blocks.flat_map(|&block| &function.blocks[block].insts).copied();
        // A retry expects what it last saw, so one lane always succeeds. A lock expects a constant.
        let retries =
            |inst| matches!(function.op(inst), Op::CompareSwap(_)) && defined.contains(&function.args(inst)[1]);
        if !own.clone().any(retries) {
            let is_call = |inst| matches!(function.op(inst), Op::Call(_));
            reads.extend(own.filter(|&inst| watches_memory(function.op(inst)) || calls_watch && is_call(inst)));
        }
        let watched: FxHashSet<Value> = reads.intersection(&defined).copied().collect();
        !watched.is_empty() && exit_depends_on(function, &flow, &loops, current, watched)
    })
}

/// Through operands, and through the choices that branches make.
fn exit_depends_on(
    function: &Function,
    flow: &Flow,
    loops: &Loops,
    current: Loop,
    mut watched: FxHashSet<Value>,
) -> bool {
    // The blocks that are reached, or left one way or another, as a watched value decides.
    let (mut reached, mut steered) = (FxHashSet::<Block>::default(), FxHashSet::<Block>::default());
    let mut known = 0;
    while std::mem::replace(&mut known, watched.len() + steered.len()) != known {
        for &block in &loops.all[current].blocks {
            let (data, from) = (&function.blocks[block], flow.predecessors(block));
            let is_arm = matches!(from, [only] if steered.contains(only));
            if is_arm || flow.dominator(block).is_some_and(|above| reached.contains(&above)) {
                reached.insert(block);
            }
            if from.iter().any(|from| steered.contains(from)) {
                watched.extend(
                    data.params
                        .iter()
                        .enumerate()
                        .filter(|&(index, _)| is_chosen(function, from, block, index))
                        .map(|(_, &param)| param),
                );
            }
            for &inst in &data.insts {
                if function.args(inst).iter().any(|arg| watched.contains(arg)) {
                    watched.insert(inst);
                }
            }
            if reached.contains(&block)
                || matches!(data.terminator, Terminator::Branch(condition, _) if watched.contains(&condition))
            {
                steered.insert(block);
            }
            for edge in data.terminator.edges() {
                if steered.contains(&block) && !loops.contains(current, edge.block) {
                    return true;
                }
                for (&param, arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    if watched.contains(arg) {
                        watched.insert(param);
                    }
                }
            }
        }
    }
    false
}

/// Whether a parameter's value depends on which edge leads to it.
fn is_chosen(function: &Function, from: &[Block], block: Block, index: usize) -> bool {
    let edges = from.iter().flat_map(|&from| function.blocks[from].terminator.edges());
    let mut args = edges.filter(|edge| edge.block == block).map(|edge| edge.args[index]);
    args.next().is_some_and(|first| args.any(|other| other != first))
}
