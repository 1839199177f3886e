//! Unrolls loops with a constant number of trips completely: small ones, and larger ones if that leaves a private
//! array with only constant indices, so that it can be promoted.
//!
//! A plan picks the loops from estimates. The trips are counted again during the copy, when the counters of the
//! loops around are constants, and the folder then settles each exit test.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{Block, Function, Op, Slot, Space, Value};

use super::edit::{cold_blocks, demote, homes, incoming, preheader};
use super::folder::Folder;
use super::slots::SlotUses;
use super::trips::{Counter, exits};
use super::walk::Walk;
use super::{MAX_SWEEPS, Setting};

const MAX_TRIPS: usize = 512;
/// For a loop whose trips depend on the counter of one around it: this, or half of that one's, as in a triangle.
const GUESSED_TRIPS: usize = 6;
/// Sizes are those of the result, in instructions.
const MAX_PLAIN_SIZE: usize = 640;
const MAX_FREEING_SIZE: usize = 16_000;
/// A larger array would be spilled anyway.
const MAX_FREED_BYTES: u64 = 2048;

/// `None` if no loop was unrolled. `budget` is how much the function may grow, and is reduced by that.
pub fn unroll(
    function: &mut Function,
    setting: Setting<'_>,
    full_effort: bool,
    budget: &mut usize,
) -> Option<Function> {
    if !full_effort && function.slots.is_empty() {
        return None;
    }
    let flow = Flow::of(function);
    let loops = Loops::of(&flow);
    if loops.all.is_empty() {
        return None;
    }
    let sizes = Planner::new(function, &flow, &loops).plan(full_effort, *budget);
    if sizes.values().all(Option::is_none) {
        return None;
    }
    // What leaves a loop by one of several exits may come from any trip.
    let mut is_leaky = SecondaryMap::<Loop, bool>::new();
    for current in loops.all.keys().filter(|&current| sizes[current].is_some()) {
        is_leaky[current] = exits(function, &loops, current).count() > 1;
    }
    if is_leaky.values().any(|&leaks| leaks) {
        demote(function, &flow, |home, user| {
            loops.around(home).any(|left| is_leaky[left] && !loops.contains(left, user))
        });
    }
    let (walk, out) = Walk::whole(function, &flow, setting);
    let mut unroller = Unroller { walk, out, loops: &loops, homes: homes(function, &flow), sizes, budget };
    unroller.copy(&flow.order);
    Some(unroller.walk.finish_function(unroller.out))
}

fn counters(
    function: &Function,
    flow: &Flow,
    loops: &Loops,
    homes: &SecondaryMap<Value, Block>,
    current: Loop,
) -> Vec<Counter> {
    let start = flow.position(loops.all[current].header);
    Counter::all(function, flow, loops, current, |value| flow.position(homes[value]) < start)
}

/// The loops whose trip a value depends on, as a bit for each depth.
type Depths = u32;
/// Marks a value that stays unknown however much is unrolled.
const UNKNOWN: Depths = 1;

fn depth_bit(loops: &Loops, current: Loop) -> Depths {
    1_u32.checked_shl(loops.all[current].depth).unwrap_or(UNKNOWN)
}

struct Planner<'a> {
    function: &'a Function,
    flow: &'a Flow,
    loops: &'a Loops,
    /// With inner loops.
    sizes: SecondaryMap<Loop, usize>,
    /// How many copies of the body unrolling would make.
    trips: SecondaryMap<Loop, Option<usize>>,
    /// What the number of trips depends on.
    bounds: SecondaryMap<Loop, Vec<Value>>,
}

impl<'a> Planner<'a> {
    fn new(function: &'a Function, flow: &'a Flow, loops: &'a Loops) -> Self {
        let mut planner = Self {
            function,
            flow,
            loops,
            sizes: SecondaryMap::new(),
            trips: SecondaryMap::new(),
            bounds: SecondaryMap::new(),
        };
        let (homes, cold) = (homes(function, flow), cold_blocks(function, flow));
        for (current, data) in loops.all.iter().rev() {
            let size = data.blocks.iter().map(|&block| function.blocks[block].insts.len()).sum::<usize>().max(1);
            planner.sizes[current] = size;
            let Some(preheader) = preheader(function, flow, data.header).filter(|_| !cold[data.header]) else {
                continue;
            };
            let starts = &function.blocks[preheader].terminator.edges()[0].args;
            let limit = MAX_TRIPS.min(MAX_FREEING_SIZE / size);
            for counter in counters(function, flow, loops, &homes, current) {
                let needed =
                    counter.inputs.iter().copied().chain(counter.params.iter().map(|&(_, index, _)| starts[index]));
                let bounds: Vec<Value> = needed.filter(|&value| function.as_constant(value).is_none()).collect();
                if bounds.is_empty() {
                    let start = |index: usize| function.as_constant(starts[index]);
                    if let Some(trips) = counter.trips(function, |input| function.as_constant(input), start, limit) {
                        (planner.trips[current], planner.bounds[current]) =
                            (Some(trips + usize::from(!counter.is_at_top)), bounds);
                        break;
                    }
                } else if let Some(outer) = data.parent.and_then(|parent| planner.trips[parent]) {
                    (planner.trips[current], planner.bounds[current]) = (Some(GUESSED_TRIPS.max(outer / 2)), bounds);
                }
            }
        }
        planner
    }

    fn dependences(&self) -> Option<SecondaryMap<Value, Depths>> {
        let function = self.function;
        let mut depths = SecondaryMap::<Value, Depths>::new();
        depths.resize(function.values.len());
        for _ in 0..MAX_SWEEPS {
            let mut changed = false;
            for &block in &self.flow.order {
                let data = &function.blocks[block];
                let own = match self.loops.headed_by(block).filter(|&headed| self.trips[headed].is_some()) {
                    Some(headed) => self.bounds[headed]
                        .iter()
                        .fold(depth_bit(self.loops, headed), |all, &bound| all | depths[bound]),
                    None => UNKNOWN,
                };
                for (index, &param) in data.params.iter().enumerate() {
                    let given =
                        incoming(function, self.flow.predecessors(block), block).map(|edge| depths[edge.args[index]]);
                    let all = if own == UNKNOWN { own } else { given.fold(own, |all, one| all | one) };
                    changed |= std::mem::replace(&mut depths[param], all) != all;
                }
                for &value in &data.insts {
                    let folds = match function.op(value) {
                        Op::Load(access) => access.space == Space::Constant,
                        op => op.is_pure() && !matches!(op, Op::WorkItem(..)),
                    };
                    let operands = function.args(value).iter().map(|&operand| depths[operand]);
                    depths[value] = if folds { operands.fold(0, |all, one| all | one) } else { UNKNOWN };
                }
            }
            if !changed {
                return Some(depths);
            }
        }
        None
    }

    /// For each loop to unroll, the size of one trip with its inner loops as planned.
    fn plan(&self, full_effort: bool, budget: usize) -> SecondaryMap<Loop, Option<usize>> {
        if self.trips.values().all(Option::is_none) {
            return SecondaryMap::new();
        }
        let Some(depths) = self.dependences() else { return SecondaryMap::new() };
        let hopeful = self.plan_freeing(&self.freeing_loops(&depths, |_| true), &depths, full_effort, budget);
        // An array stays in memory if any loop that indexes it stays, and then the others gain nothing.
        let frees = self.freeing_loops(&depths, |current| hopeful[current].is_some());
        self.plan_freeing(&frees, &depths, full_effort, budget)
    }

    fn plan_freeing(
        &self,
        frees: &SecondaryMap<Loop, bool>,
        depths: &SecondaryMap<Value, Depths>,
        full_effort: bool,
        budget: usize,
    ) -> SecondaryMap<Loop, Option<usize>> {
        let (function, loops) = (self.function, self.loops);
        let mut plan = SecondaryMap::new();
        let mut growth = SecondaryMap::<Loop, usize>::new();
        let mut keeps_loop = SecondaryMap::<Loop, bool>::new();
        let mut needs = SecondaryMap::<Loop, Depths>::new();
        for (current, data) in &loops.all {
            let trip_size = self.sizes[current] + growth[current];
            needs[current] = self.bounds[current].iter().fold(0, |all, &bound| all | depths[bound]);
            let limit = match self.trips[current] {
                _ if needs[current] & UNKNOWN != 0 => 0,
                Some(0 | 1) => usize::MAX,
                _ if frees[current] => MAX_FREEING_SIZE.min(budget),
                _ if !full_effort || keeps_loop[current] => 0,
                // Each early exit would nest the rest one level deeper.
                Some(5..) if exits(function, loops, current).count() > 1 => 0,
                _ => MAX_PLAIN_SIZE.min(budget),
            };
            let size =
                self.trips[current].map(|trips| trip_size.saturating_mul(trips.max(1))).filter(|&size| size <= limit);
            plan[current] = size.map(|_| trip_size);
            if let Some(parent) = data.parent {
                growth[parent] += size.unwrap_or(trip_size) - self.sizes[current];
                keeps_loop[parent] |= size.is_none() || keeps_loop[current];
            }
        }
        for (current, data) in loops.all.iter().rev() {
            let is_missing = |around: Loop| needs[current] & depth_bit(loops, around) != 0 && plan[around].is_none();
            if loops.around(data.header).skip(1).any(is_missing) {
                plan[current] = None;
            }
        }
        plan
    }

    /// The loops that index an array all of whose indices unrolling would make constant.
    fn freeing_loops(
        &self,
        depths: &SecondaryMap<Value, Depths>,
        may_unroll: impl Fn(Loop) -> bool,
    ) -> SecondaryMap<Loop, bool> {
        if self.function.slots.is_empty() {
            return SecondaryMap::new();
        }
        let uses = SlotUses::of(self.function, self.flow);
        let index_depths = |inst| depths[self.function.args(inst)[0]];
        let mut is_stuck: SecondaryMap<Slot, bool> = uses.escapes;
        for access in &uses.accesses {
            let stays =
                |around: Loop| index_depths(access.inst) & depth_bit(self.loops, around) != 0 && !may_unroll(around);
            is_stuck[access.place.slot] |= index_depths(access.inst) & UNKNOWN != 0
                || self.loops.around(access.block).any(stays)
                || self.function.slots[access.place.slot].size > MAX_FREED_BYTES;
        }
        let mut frees = SecondaryMap::new();
        for access in uses.accesses.iter().filter(|access| !is_stuck[access.place.slot]) {
            for around in self.loops.around(access.block) {
                frees[around] |= index_depths(access.inst) & depth_bit(self.loops, around) != 0;
            }
        }
        frees
    }
}

struct Unroller<'a, 's> {
    walk: Walk<'a>,
    out: Folder<'s>,
    loops: &'a Loops,
    homes: SecondaryMap<Value, Block>,
    sizes: SecondaryMap<Loop, Option<usize>>,
    budget: &'a mut usize,
}

impl Unroller<'_, '_> {
    /// Nothing leads to the blocks of a loop once it has been unrolled, so they are then skipped.
    fn copy(&mut self, blocks: &[Block]) {
        for &block in blocks {
            let Some((current, trips)) =
                self.loops.headed_by(block).and_then(|current| Some((current, self.trips(current)?)))
            else {
                self.walk.copy_block(&mut self.out, block, true);
                continue;
            };
            let (start, allowed) = (self.out.function.values.len(), *self.budget);
            for _ in 0..=trips {
                self.walk.copy_block(&mut self.out, block, false);
                self.copy(&self.loops.all[current].blocks[1..]);
            }
            *self.budget = allowed.saturating_sub(self.out.function.values.len() - start);
        }
    }

    fn trips(&mut self, current: Loop) -> Option<usize> {
        let limit = (*self.budget / self.sizes[current]?).min(MAX_TRIPS);
        let (source, out) = (self.walk.source, &mut self.out);
        let starts = self.walk.gather(out, self.loops.all[current].header)?;
        let starts: Vec<Option<u64>> = starts.iter().map(|&start| out.function.as_constant(start)).collect();
        let counters = counters(source, self.walk.flow, self.loops, &self.homes, current);
        let trips = counters.iter().filter_map(|counter| {
            let input = |value| {
                let copy = self.walk.lane(out, value, 0);
                out.function.as_constant(copy)
            };
            counter.trips(source, input, |index| starts[index], limit)
        });
        trips.min()
    }
}
