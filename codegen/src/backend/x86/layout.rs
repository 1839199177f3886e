//! Orders the blocks and splits the edges that copies may be needed on.
//!
//! The order is reverse postorder, changed to keep each loop together.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{self as ir, Function, Op};

use super::machine::Block;

/// What a machine block is made from.
#[derive(Clone, Copy)]
pub enum Origin {
    Block(ir::Block),
    /// The first or second edge of a block's branch.
    Edge(ir::Block, usize),
}

/// The machine blocks, still empty, and the origin of each.
pub fn lay_out(function: &Function) -> (Vec<Block>, Vec<Origin>) {
    let flow = Flow::of(function);
    let loops = Loops::of(&flow);
    let is_cold = find_cold(function, &flow);
    let mut order = Vec::with_capacity(flow.order.len());
    append_nested(&loops, None, &flow.order, &mut order);

    let (mut blocks, mut origins) = (Vec::<Block>::new(), Vec::new());
    let mut positions = SecondaryMap::<ir::Block, usize>::new();
    let is_split = |edges: &[ir::Edge], edge: &ir::Edge| {
        edges.len() > 1 && (!edge.args.is_empty() || flow.predecessors(edge.block).len() > 1)
    };
    for &block in &order {
        positions[block] = blocks.len();
        blocks.push(Block { depth: loops.depth(block), is_cold: is_cold[block], ..Block::default() });
        origins.push(Origin::Block(block));
        let edges = function.blocks[block].terminator.edges();
        for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| is_split(edges, edge)) {
            let depth = loops.around(block).filter(|&around| loops.contains(around, edge.block)).count() as u32;
            let is_cold = is_cold[block] || is_cold[edge.block];
            blocks.push(Block { depth, is_cold, is_edge: true, ..Block::default() });
            origins.push(Origin::Edge(block, index));
        }
    }

    let mut connect = |from: usize, to: usize| {
        blocks[from].successors.push(to);
        blocks[to].predecessors.push(from);
    };
    for &block in &order {
        let edges = function.blocks[block].terminator.edges();
        let mut last_split = positions[block];
        for edge in edges {
            if is_split(edges, edge) {
                last_split += 1;
                connect(positions[block], last_split);
                connect(last_split, positions[edge.block]);
            } else {
                connect(positions[block], positions[edge.block]);
            }
        }
    }
    find_loop_ends(&mut blocks);
    (blocks, origins)
}

/// Gives each target of a backward jump a range that reaches the last such jump, and that holds whole any loop that
/// begins inside it.
fn find_loop_ends(blocks: &mut [Block]) {
    // The outermost loops so far, the earliest last.
    let mut found: Vec<(usize, usize)> = Vec::new();
    for (header, block) in blocks.iter_mut().enumerate().rev() {
        let Some(mut end) = block.predecessors.iter().map(|from| from + 1).max().filter(|&end| end > header) else {
            continue;
        };
        while let Some((_, inner_end)) = found.pop_if(|(inner, _)| *inner < end) {
            end = end.max(inner_end);
        }
        block.loop_end = Some(end);
        found.push((header, end));
    }
}

/// A block is cold if it says so, or if only cold blocks lead into it.
fn find_cold(function: &Function, flow: &Flow) -> SecondaryMap<ir::Block, bool> {
    let mut is_cold = SecondaryMap::new();
    for &block in &flow.order[1..] {
        let mut entries = flow.predecessors(block).iter().filter(|&&from| !flow.dominates(block, from));
        is_cold[block] = entries.all(|&from| is_cold[from])
            || flow.dominator(block).is_some_and(|dominator| is_cold[dominator])
            || function.blocks[block].insts.iter().any(|&inst| function.op(inst) == Op::Unlikely);
    }
    is_cold
}

/// Appends the blocks of `parent`, with each inner loop whole at the place of its header.
fn append_nested(loops: &Loops, parent: Option<Loop>, blocks: &[ir::Block], order: &mut Vec<ir::Block>) {
    for &block in blocks {
        if loops.innermost(block) == parent {
            order.push(block);
        } else if let Some(inner) = loops.headed_by(block).filter(|&inner| loops.all[inner].parent == parent) {
            append_nested(loops, Some(inner), &loops.all[inner].blocks, order);
        }
    }
}
