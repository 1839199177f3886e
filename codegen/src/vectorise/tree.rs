//! A function's control flow as nested regions, read off its dominator tree.
//!
//! A block with one predecessor is emitted where its edge is. Any other is a *label*: it follows the region of the
//! block that dominates it, and is reached only by forward edges from inside that region. A loop's exit is a label
//! that follows the loop, and the returning block is one that follows everything. This is the nesting of Ramsey's
//! "Beyond Relooper". It needs the form that `prepare::loops` gives.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use weftcl_ir::flow::{Flow, Loops};
use weftcl_ir::{Block, Function, Op};

/// The weight of a region that must not be entered with an empty mask, or that would be slow to.
const HEAVY: u32 = 1 << 16;

pub(super) struct Tree {
    pub flow: Flow,
    pub loops: Loops,
    /// The returning block.
    pub last: Block,
    exits: FxHashMap<Block, Block>,
    is_label: EntitySet<Block>,
    labels: SecondaryMap<Block, Vec<Block>>,
    weights: SecondaryMap<Block, u32>,
}

/// What following an edge means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// The target's region is emitted here.
    Enter,
    /// Forward, out of some regions.
    ToLabel,
    /// To the header of the innermost loop.
    Repeat,
}

impl Tree {
    /// `exits` maps loop headers to exit blocks.
    pub fn new(function: &Function, flow: Flow, loops: Loops, exits: FxHashMap<Block, Block>, last: Block) -> Self {
        let mut is_label = EntitySet::new();
        let mut labels = SecondaryMap::<Block, Vec<Block>>::new();
        for &block in exits.values().chain([&last]) {
            is_label.insert(block);
        }
        for &block in &flow.order {
            let merges = flow.predecessors(block).len() > 1 && loops.headed_by(block).is_none();
            if let Some(dominator) = flow.dominator(block)
                && merges
                && is_label.insert(block)
            {
                labels[dominator].push(block);
            }
        }
        let mut weights = SecondaryMap::<Block, u32>::new();
        for &block in flow.order.iter().rev() {
            let own = function.blocks[block].insts.iter().map(|&inst| weight(function.op(inst)));
            let inner = flow.children(block).iter().map(|&child| weights[child]);
            let start = if loops.headed_by(block).is_some() { HEAVY } else { 0 };
            weights[block] = own.chain(inner).fold(start, u32::saturating_add);
        }
        Self { flow, loops, last, exits, is_label, labels, weights }
    }

    pub fn step(&self, from: Block, to: Block) -> Step {
        if self.is_label.contains(to) {
            Step::ToLabel
        } else if self.flow.position(to) <= self.flow.position(from) {
            Step::Repeat
        } else {
            Step::Enter
        }
    }

    /// The labels that follow a block's branch, innermost first.
    pub fn labels(&self, block: Block) -> &[Block] {
        &self.labels[block]
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.loops.headed_by(block).is_some()
    }

    /// `None` for a block that heads no loop, or an endless one.
    pub fn exit(&self, header: Block) -> Option<Block> {
        self.exits.get(&header).copied()
    }

    /// Roughly what running a block's region costs one vector, in simple instructions.
    pub fn weight(&self, block: Block) -> u32 {
        self.weights[block]
    }
}

fn weight(op: Op) -> u32 {
    use weftcl_ir::BinaryOp::{FDiv, SDiv, SRem, UDiv, URem};
    match op {
        Op::Barrier
        | Op::Unlikely
        | Op::Fence
        | Op::Call(_)
        | Op::CallAddress
        | Op::Atomic(..)
        | Op::CompareSwap(_) => HEAVY,
        Op::Binary(FDiv | SDiv | SRem | UDiv | URem) | Op::Unary(weftcl_ir::UnaryOp::Sqrt) => 10,
        Op::Store(_) => 6,
        Op::Load(_) => 4,
        _ => 1,
    }
}
