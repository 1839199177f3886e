//! Counts a loop's trips by running just the instructions that its exit test needs.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{Block, Function, Op, Terminator, Value, eval};

use super::edit::incoming;

const MAX_STEPS: usize = 24;

/// An exit that every trip reaches, whose test needs only header parameters and values from outside the loop.
pub struct Counter {
    /// From outside the loop, with constants.
    pub inputs: Vec<Value>,
    /// Each parameter with its position and its value for the next trip.
    pub params: Vec<(Value, usize, Value)>,
    /// Operands first.
    steps: Vec<Value>,
    test: Value,
    exits_when: bool,
    /// Whether the trip that leaves runs only the header, and the loop has more than that.
    pub is_at_top: bool,
}

/// The blocks from which a loop may be left, with the index of the edge.
pub fn exits<'a>(function: &'a Function, loops: &'a Loops, current: Loop) -> impl Iterator<Item = (Block, usize)> + 'a {
    loops.all[current].blocks.iter().flat_map(move |&block| {
        let edges = function.blocks[block].terminator.successors().enumerate();
        edges.filter(move |&(_, target)| !loops.contains(current, target)).map(move |(index, _)| (block, index))
    })
}

/// The blocks with an edge back to a header.
pub fn latches(flow: &Flow, header: Block) -> &[Block] {
    let all = flow.predecessors(header);
    &all[all.partition_point(|&from| flow.position(from) < flow.position(header))..]
}

/// The last block that dominates all of these.
pub fn last_dominator(flow: &Flow, mut blocks: Vec<Block>) -> Block {
    // Latest first, so that a long chain is climbed once.
    blocks.sort_unstable_by_key(|&block| flow.position(block));
    blocks.into_iter().rev().reduce(|a, b| flow.common_dominator(a, b)).unwrap_or(Function::ENTRY)
}

impl Counter {
    /// The first few that a loop has. `is_outside` tells whether a value is defined outside it.
    pub fn all(
        function: &Function,
        flow: &Flow,
        loops: &Loops,
        current: Loop,
        is_outside: impl Fn(Value) -> bool,
    ) -> Vec<Self> {
        let header = loops.all[current].header;
        let latches = latches(flow, header);
        let last_common = last_dominator(flow, latches.to_vec());
        let certain = exits(function, loops, current).filter(|&(block, _)| flow.dominates(block, last_common));
        let counters = certain.take(4).filter_map(|(block, index)| {
            let Terminator::Branch(test, _) = function.blocks[block].terminator else { return None };
            let mut counter = Self {
                inputs: Vec::new(),
                params: Vec::new(),
                steps: Vec::new(),
                test,
                exits_when: index == 0,
                is_at_top: block == header && last_common != header,
            };
            counter.include(function, header, latches, &is_outside, test, MAX_STEPS)?;
            let mut done = 0;
            while let Some(&(.., next)) = counter.params.get(done) {
                counter.include(function, header, latches, &is_outside, next, MAX_STEPS)?;
                done += 1;
            }
            Some(counter)
        });
        counters.collect()
    }

    fn include(
        &mut self,
        function: &Function,
        header: Block,
        latches: &[Block],
        is_outside: &impl Fn(Value) -> bool,
        value: Value,
        depth: usize,
    ) -> Option<()> {
        let known = self.inputs.iter().chain(&self.steps).chain(self.params.iter().map(|(param, ..)| param));
        if known.clone().any(|&found| found == value) {
            return Some(());
        }
        let depth = depth.checked_sub(1).filter(|_| known.count() < 2 * MAX_STEPS)?;
        match function.op(value) {
            _ if is_outside(value) => self.inputs.push(value),
            Op::Param => {
                let index = function.blocks[header].params.iter().position(|&param| param == value)?;
                self.params.push((value, index, next_value(function, latches, header, index)?));
            }
            op if op.is_pure() => {
                for &operand in function.args(value) {
                    self.include(function, header, latches, is_outside, operand, depth)?;
                }
                self.steps.push(value);
            }
            _ => return None,
        }
        Some(())
    }

    /// How often the loop goes round again, if that is at most `limit`, given the bits of inputs and of the
    /// parameters' first values.
    pub fn trips(
        &self,
        function: &Function,
        mut input: impl FnMut(Value) -> Option<u64>,
        start: impl Fn(usize) -> Option<u64>,
        limit: usize,
    ) -> Option<usize> {
        let mut bits: FxHashMap<Value, u64> =
            self.inputs.iter().map(|&value| Some((value, input(value)?))).collect::<Option<_>>()?;
        let mut carried: SmallVec<[u64; 4]> =
            self.params.iter().map(|&(_, index, _)| start(index)).collect::<Option<_>>()?;
        for trips in 0..=limit {
            bits.extend(self.params.iter().map(|&(param, ..)| param).zip(carried));
            for &step in &self.steps {
                let inst = &function.values[step];
                let operands: SmallVec<[u64; 4]> = inst.args.iter().map(|operand| bits[operand]).collect();
                bits.insert(
                    step,
                    eval::fold(inst.op, function.ty(*inst.args.first()?).scalar, inst.ty.scalar, &operands)?,
                );
            }
            if (bits[&self.test] != 0) == self.exits_when {
                return Some(trips);
            }
            carried = self.params.iter().map(|(.., next)| bits[next]).collect();
        }
        None
    }
}

/// What a header's parameter gets along the back edges, if they agree.
pub fn next_value(function: &Function, latches: &[Block], header: Block, index: usize) -> Option<Value> {
    let mut given = incoming(function, latches, header).map(|edge| edge.args[index]);
    given.next().filter(|&first| given.all(|other| other == first))
}
