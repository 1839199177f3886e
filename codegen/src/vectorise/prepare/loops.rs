//! Gives a reducible function the form that [`Tree`] needs.
//!
//! It gets one returning block. Each loop gets one edge in, one back edge from a block that does nothing else, and
//! at most one exit block. Every value that leaves the loop is a parameter of that block, because lanes that leave
//! in different iterations see different values. A loop that led to several places picks among them after its exit.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{Block, Builder, Edge, Function, Op, Operands, Predicate, Terminator, Type, Value};

use crate::vectorise::tree::Tree;

pub(super) fn canonicalise(function: &mut Function) -> Tree {
    let last = merge_returns(function);
    let mut flow = Flow::of(function);
    let mut loops = Loops::of(&flow);
    for data in loops.all.values() {
        let (back, forward): (Vec<Block>, Vec<Block>) =
            flow.predecessors(data.header).iter().partition(|&&from| flow.dominates(data.header, from));
        interpose(function, &forward, data.header);
        interpose(function, &back, data.header);
    }
    let mut exits = FxHashMap::default();
    let deepest = loops.all.values().map(|data| data.depth).max().unwrap_or(0);
    for depth in (0..=deepest).rev() {
        if deepest > 0 {
            flow = Flow::of(function);
            loops = Loops::of(&flow);
        }
        if depth > 0 {
            merge_exits(function, &flow, &loops, depth, &mut exits);
        }
    }
    Tree::new(function, flow, loops, exits, last)
}

fn merge_returns(function: &mut Function) -> Block {
    let last = function.add_block();
    for data in function.blocks.values_mut() {
        if let Terminator::Return(values) = &data.terminator {
            data.terminator = Terminator::Jump(Edge::new(last, values));
        }
    }
    let results = function.results.clone().into_iter().map(|ty| function.add_param(last, ty)).collect();
    function.blocks[last].terminator = Terminator::Return(results);
    last
}

/// A new block that takes the same parameters as `target` and passes them on.
fn forwarder(function: &mut Function, target: Block) -> Block {
    let block = function.add_block();
    let params = function.blocks[target].params.clone();
    let args = params.into_iter().map(|param| function.add_param(block, function.ty(param))).collect();
    function.blocks[block].terminator = Terminator::Jump(Edge { block: target, args });
    block
}

fn interpose(function: &mut Function, sources: &[Block], target: Block) {
    let between = forwarder(function, target);
    for &source in sources {
        let edges = function.blocks[source].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.block == target).for_each(|edge| edge.block = between);
    }
}

/// A loop's exit block, while it is being made.
struct Exit {
    block: Block,
    /// Its first parameters: the values of the loop that they stand for.
    live_out: Vec<Value>,
    stand_ins: FxHashMap<Value, Value>,
}

/// Does the loops at one depth, which do not overlap. Records each one's exit under its header.
fn merge_exits(function: &mut Function, flow: &Flow, loops: &Loops, depth: u32, done: &mut FxHashMap<Block, Block>) {
    let mut loop_of = SecondaryMap::<Block, Option<Loop>>::new();
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    let mut exits = FxHashMap::<Loop, Exit>::default();
    for (current, data) in loops.all.iter().filter(|(_, data)| data.depth == depth) {
        exits.insert(
            current,
            Exit { block: function.add_block(), live_out: Vec::new(), stand_ins: FxHashMap::default() },
        );
        for &block in &data.blocks {
            loop_of[block] = Some(current);
            let data = &function.blocks[block];
            data.params.iter().chain(&data.insts).for_each(|&value| homes[value] = Some(block));
        }
    }

    for &block in &flow.order {
        let mut seen_from_here = |function: &mut Function, value: Value| {
            let left = homes[value].and_then(|home| loop_of[home]).filter(|&home| Some(home) != loop_of[block]);
            let Some(exit) = left.and_then(|left| exits.get_mut(&left)) else { return value };
            *exit.stand_ins.entry(value).or_insert_with(|| {
                exit.live_out.push(value);
                function.add_param(exit.block, function.ty(value))
            })
        };
        for index in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[index];
            for position in 0..function.args(inst).len() {
                function.values[inst].args[position] = seen_from_here(function, function.args(inst)[position]);
            }
        }
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        terminator.map_operands(|value| seen_from_here(function, value));
        function.blocks[block].terminator = terminator;
    }

    for (current, data) in loops.all.iter().filter(|(_, data)| data.depth == depth) {
        let mut leaving = Vec::new();
        for &block in &data.blocks {
            let targets = function.blocks[block].terminator.successors().enumerate();
            leaving
                .extend(targets.filter(|&(_, target)| loop_of[target] != Some(current)).map(|(side, _)| (block, side)));
        }
        if !leaving.is_empty() {
            let exit = &exits[&current];
            let reaches = |value: Value, block: Block| homes[value].is_some_and(|home| flow.dominates(home, block));
            redirect(function, exit, &leaving, reaches);
            done.insert(data.header, exit.block);
        }
    }
}

/// Sends the `leaving` edges through the exit block, which then goes where each of them went.
fn redirect(function: &mut Function, exit: &Exit, leaving: &[(Block, usize)], reaches: impl Fn(Value, Block) -> bool) {
    // For each target: its number, and where its arguments start among the exit's parameters.
    let mut targets = FxHashMap::<Block, (u64, usize)>::default();
    let mut onward = Vec::new();
    for &(block, side) in leaving {
        let target = function.blocks[block].terminator.edges()[side].block;
        targets.entry(target).or_insert_with(|| {
            let first = function.blocks[exit.block].params.len();
            let params = function.blocks[target].params.clone();
            let args = params.into_iter().map(|param| function.add_param(exit.block, function.ty(param))).collect();
            onward.push(Edge { block: target, args });
            (onward.len() as u64 - 1, first)
        });
    }
    let selector = function.add_param(exit.block, Type::I32);
    let params = function.blocks[exit.block].params.clone();
    let unused: Operands = params.iter().map(|&param| function.leaf(Op::Undef, function.ty(param))).collect();
    for &(block, side) in leaving {
        let old = function.blocks[block].terminator.edges()[side].clone();
        let (number, first) = targets[&old.block];
        let mut args = unused.clone();
        for (arg, &value) in args.iter_mut().zip(&exit.live_out).filter(|(_, value)| reaches(**value, block)) {
            *arg = value;
        }
        args[first..][..old.args.len()].copy_from_slice(&old.args);
        if onward.len() > 1 {
            args[params.len() - 1] = function.constant(Type::I32, number);
        }
        function.blocks[block].terminator.edges_mut()[side] = Edge { block: exit.block, args };
    }

    let mut out = Builder::at(function, exit.block);
    let last = onward.len() - 1;
    for (number, edge) in onward.into_iter().enumerate() {
        if number == last {
            out.jump(edge);
        } else {
            let (chosen, rest) = (out.compare_with(Predicate::Eq, selector, number as u64), out.function.add_block());
            out.branch(chosen, edge, rest);
            out.block = rest;
        }
    }
}
