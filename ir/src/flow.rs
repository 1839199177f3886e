//! Control-flow analyses: block order, predecessors, dominators and natural loops.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::{Block, Function};

/// The reachable blocks of a function, and which of them dominate which.
///
/// Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
pub struct Flow {
    /// Reverse postorder, in which a branch's first successor tends to come before its second.
    pub order: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
}

#[derive(Clone, Default)]
struct Node {
    position: Option<u32>,
    predecessors: SmallVec<[Block; 2]>,
    dominator: Option<Block>,
    children: SmallVec<[Block; 2]>,
    /// The preorder numbers that this block's subtree of the dominator tree takes.
    subtree: std::ops::Range<u32>,
}

impl Flow {
    pub fn of(function: &Function) -> Self {
        let mut flow = Self { order: postorder(function), nodes: SecondaryMap::new() };
        flow.order.reverse();
        flow.nodes.resize(function.blocks.len());
        for (position, &block) in flow.order.iter().enumerate() {
            flow.nodes[block].position = Some(position as u32);
            for successor in function.blocks[block].terminator.successors() {
                flow.nodes[successor].predecessors.push(block);
            }
        }
        flow.find_dominators();
        flow.number_subtrees();
        flow
    }

    fn find_dominators(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let visited = |&&from: &&Block| from == Function::ENTRY || self.nodes[from].dominator.is_some();
                // Latest first, so that a long chain of predecessors is climbed once.
                let from = self.predecessors(block).iter().rev().filter(visited).copied();
                let dominator = from.reduce(|a, b| self.common_dominator(a, b));
                changed |= std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            }
        }
    }

    fn number_subtrees(&mut self) {
        let mut sizes = SecondaryMap::<Block, u32>::with_default(1);
        for &block in self.order.iter().rev() {
            if let Some(parent) = self.dominator(block) {
                sizes[parent] += sizes[block];
            }
        }
        self.nodes[Function::ENTRY].subtree = 0..sizes[Function::ENTRY];
        for &block in &self.order {
            let Some(parent) = self.dominator(block) else { continue };
            let start = match self.children(parent).last() {
                Some(&sibling) => self.nodes[sibling].subtree.end,
                None => self.nodes[parent].subtree.start + 1,
            };
            self.nodes[block].subtree = start..start + sizes[block];
            self.nodes[parent].children.push(block);
        }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].position.is_some()
    }

    /// The index of a reachable block in `order`.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block].position.unwrap_or(u32::MAX)
    }

    /// One entry for each edge from a reachable block, in `order`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.nodes[block].predecessors
    }

    /// The immediate dominator, which the entry lacks.
    #[inline]
    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block].dominator
    }

    /// The blocks that this one immediately dominates, in `order`.
    #[inline]
    pub fn children(&self, block: Block) -> &[Block] {
        &self.nodes[block].children
    }

    /// Of reachable blocks. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.nodes[above].subtree.contains(&self.nodes[below].subtree.start)
    }

    /// The last block that dominates both.
    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.position(a) > self.position(b) { &mut a } else { &mut b };
            *later = self.dominator(*later).unwrap_or(Function::ENTRY);
        }
        a
    }

    /// Whether every cycle has a single entry.
    pub fn is_reducible(&self) -> bool {
        self.order.iter().all(|&block| {
            let enters_at_header =
                |&from: &Block| self.position(from) < self.position(block) || self.dominates(block, from);
            self.predecessors(block).iter().all(enters_at_header)
        })
    }
}

fn postorder(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut seen = SecondaryMap::<Block, bool>::new();
    let successors = |block: Block| function.blocks[block].terminator.successors();
    let mut stack = vec![(Function::ENTRY, successors(Function::ENTRY))];
    seen[Function::ENTRY] = true;
    while let Some((block, rest)) = stack.last_mut() {
        match rest.next_back() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => stack.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// With those of inner loops, in [`Flow::order`], so the header is first.
    pub blocks: Vec<Block>,
}

/// The natural loops of a function. Cycles with several entries are not among them.
pub struct Loops {
    /// An inner loop comes before the loops around it.
    pub all: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Option<Loop>>,
}

impl Loops {
    pub fn of(flow: &Flow) -> Self {
        let mut loops = Self { all: PrimaryMap::new(), innermost: SecondaryMap::new() };
        for &header in flow.order.iter().rev() {
            let latches = flow.predecessors(header).iter().filter(|&&from| flow.dominates(header, from));
            let latches: Vec<Block> = latches.copied().collect();
            if !latches.is_empty() {
                loops.discover(flow, header, latches);
            }
        }
        for inner in loops.all.keys().rev() {
            loops.all[inner].depth = loops.all[inner].parent.map_or(1, |parent| loops.all[parent].depth + 1);
        }
        for &block in &flow.order {
            let mut around = loops.innermost[block];
            while let Some(current) = around {
                loops.all[current].blocks.push(block);
                around = loops.all[current].parent;
            }
        }
        loops
    }

    /// Walks back from the latches to the header, stepping over loops that were found before.
    fn discover(&mut self, flow: &Flow, header: Block, mut work: Vec<Block>) {
        let new = self.all.push(LoopData { header, parent: None, depth: 0, blocks: Vec::new() });
        self.innermost[header] = Some(new);
        while let Some(block) = work.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(new);
                    work.extend(flow.predecessors(block));
                }
                Some(inner) if inner != new => {
                    self.all[inner].parent = Some(new);
                    work.extend(flow.predecessors(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loops that hold a block, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> + '_ {
        std::iter::successors(self.innermost[block], |&inner| self.all[inner].parent)
    }

    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.around(block).any(|found| found == outer)
    }

    /// The loop whose header this block is.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&found| self.all[found].header == block)
    }

    /// 0 outside all loops.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |found| self.all[found].depth)
    }
}
