//! Gives each cycle with several entries one header, which dispatches on a parameter. No code is copied.
//!
//! Cycles are found as strongly connected components (Tarjan), and then again inside each without its header.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{Block, Builder, Edge, Function, Operands, Predicate, Type, Value};

use super::edit::demote;

pub fn make_reducible(function: &mut Function, flow: &Flow) {
    // Only edges to the entries of a cycle change, and the cycles inside it have other entries: `flow` serves throughout.
    let mut regions = vec![flow.order.clone()];
    let mut marks = SecondaryMap::<Block, usize>::new();
    let mut mark = 0;
    let mut dispatches = Vec::new();
    while let Some(region) = regions.pop() {
        for cycle in components(function, &region) {
            mark += 1;
            cycle.iter().for_each(|&block| marks[block] = mark);
            let is_entry = |block: &Block| flow.predecessors(*block).iter().any(|&from| marks[from] != mark);
            let (entries, inside): (Vec<Block>, Vec<Block>) = cycle.into_iter().partition(is_entry);
            if entries.len() > 1 {
                dispatches.push(entries);
            }
            regions.push(inside);
        }
    }
    dispatches.iter().for_each(|entries| add_dispatch(function, flow, entries));
    let flow = Flow::of(function);
    demote(function, &flow, |definition, user| !flow.dominates(definition, user));
}

fn add_dispatch(function: &mut Function, flow: &Flow, entries: &[Block]) {
    let header = function.add_block();
    let selector = function.add_param(header, Type::I32);
    let types: Vec<Type> =
        entries.iter().flat_map(|&entry| &function.blocks[entry].params).map(|&param| function.ty(param)).collect();
    let params: Vec<Value> = types.iter().map(|&ty| function.add_param(header, ty)).collect();
    let mut builder = Builder::at(function, header);
    let unused: Operands = types.iter().map(|&ty| builder.undef(ty)).collect();
    let mut start = 0;
    for (number, &entry) in entries.iter().enumerate() {
        let own = start..start + builder.function.blocks[entry].params.len();
        start = own.end;
        let choice = builder.constant(Type::I32, number as u64);
        for &from in flow.predecessors(entry) {
            for edge in
                builder.function.blocks[from].terminator.edges_mut().iter_mut().filter(|edge| edge.block == entry)
            {
                let mut args = unused.clone();
                args[own.clone()].copy_from_slice(&edge.args);
                args.insert(0, choice);
                *edge = Edge { block: header, args };
            }
        }
        let edge = Edge::new(entry, &params[own]);
        if number + 1 == entries.len() {
            builder.jump(edge);
        } else {
            let (is_chosen, next) = (builder.compare(Predicate::Eq, selector, choice), builder.function.add_block());
            builder.branch(is_chosen, edge, next);
            builder.block = next;
        }
    }
}

/// The strongly connected components of more than one block, among these blocks.
fn components(function: &Function, region: &[Block]) -> Vec<Vec<Block>> {
    let lowest = region.iter().map(|&block| (block, UNSEEN)).collect();
    let mut search = Search { function, lowest, stack: Vec::new(), found: Vec::new() };
    region.iter().for_each(|&block| _ = search.visit(block));
    search.found
}

const UNSEEN: usize = usize::MAX - 1;
const DONE: usize = usize::MAX;

struct Search<'f> {
    function: &'f Function,
    /// The lowest place on the stack that each block of the region is known to reach.
    lowest: FxHashMap<Block, usize>,
    stack: Vec<Block>,
    found: Vec<Vec<Block>>,
}

impl Search<'_> {
    fn visit(&mut self, block: Block) -> usize {
        match self.lowest.get(&block).copied().unwrap_or(DONE) {
            UNSEEN => {}
            known => return known,
        }
        let place = self.stack.len();
        self.stack.push(block);
        self.lowest.insert(block, place);
        let successors = self.function.blocks[block].terminator.successors();
        let lowest = successors.map(|successor| self.visit(successor)).fold(place, usize::min);
        if lowest < place {
            self.lowest.insert(block, lowest);
            return lowest;
        }
        let component = self.stack.split_off(place);
        self.lowest.extend(component.iter().map(|&member| (member, DONE)));
        if component.len() > 1 {
            self.found.push(component);
        }
        DONE
    }
}
