//! Reorders the instructions of each block so that fewer values are live at once.
//!
//! The vectoriser interleaves independent work on purpose, and a spill costs less than a stall, so the order is kept
//! but for three kinds of move:
//!
//! - an instruction that ends more lives than it begins rises as far as it can;
//! - one that computes a loop's next value sinks below the last use of the current one, and so can take its register;
//! - where registers run out, work whose result is not needed for a long while sinks to its first use.
//!
//! Each instruction gets a time, which is the position of the one that it moves next to. Sorting by time, and then by
//! position, gives the new order.

use std::ops::Range;

use super::isa::Isa;
use super::machine::{Class, Inst, Machine, Operand, Ordering};

/// A result is not needed for a long while if its first use is more instructions away than parts could explain.
const FAR: u32 = 48;

#[derive(Clone, Copy, Default)]
struct Var {
    /// The position of its last use, unless it lives on after that for a jump or another round of a loop.
    end: Option<u32>,
    /// The parameter that a backward jump passes it to.
    successor_of: Option<u32>,
    /// Scratch for the pass at work: the time of its definition or of its first use.
    first: u32,
    /// Likewise, the time of its latest use.
    last: u32,
}

struct Scheduler {
    isa: Isa,
    vars: Vec<Var>,
    /// By position in the function.
    times: Vec<u32>,
}

pub fn schedule(machine: &mut Machine, isa: Isa) {
    let mut scheduler = Scheduler { isa, vars: survey(machine), times: (0..machine.insts.len() as u32).collect() };
    for block in machine.blocks.iter().filter(|block| !block.is_cold && block.insts.len() > 3) {
        let (insts, positions) = (&mut machine.insts, block.insts.clone());
        let excess = scheduler.excess(insts, positions.clone());
        scheduler.sink(insts, positions.clone(), excess > 0);
        if excess > 0 && scheduler.excess(insts, positions.clone()) >= excess {
            scheduler.sink(insts, positions.clone(), false);
        }
        scheduler.reorder(insts, positions.clone());
        scheduler.raise(insts, positions.clone());
        scheduler.reorder(insts, positions);
    }
}

fn sources(inst: &Inst) -> impl Iterator<Item = &Operand> {
    inst.operands.iter().filter(|operand| operand.role.is_source())
}

fn results(inst: &Inst) -> impl Iterator<Item = &Operand> {
    inst.operands.iter().filter(|operand| !operand.role.is_source())
}

fn survey(machine: &Machine) -> Vec<Var> {
    let mut vars = vec![Var::default(); machine.regs.len()];
    let mut depths = vec![None; machine.regs.len()];
    for (index, block) in machine.blocks.iter().enumerate() {
        block.params.iter().for_each(|param| depths[param.index()] = Some(block.depth));
        for position in block.insts.clone() {
            for operand in &machine.insts[position].operands {
                let var = operand.reg.index();
                if !operand.role.is_source() {
                    depths[var] = Some(block.depth);
                }
                vars[var].end = (depths[var] >= Some(block.depth)).then_some(position as u32);
            }
        }
        for (position, argument) in block.arguments.iter().enumerate() {
            let next = block.successors[0];
            vars[argument.index()].end = None;
            if next <= index {
                vars[argument.index()].successor_of = Some(machine.blocks[next].params[position].number);
            }
        }
    }
    vars
}

impl Scheduler {
    fn ends_within(&self, var: usize, positions: &Range<usize>) -> bool {
        self.vars[var].end.is_some_and(|end| positions.contains(&(end as usize)))
    }

    /// Sums over a block by how much the values that it defines outnumber the registers, at the present times.
    fn excess(&mut self, insts: &[Inst], positions: Range<usize>) -> u64 {
        let limits = [13, i32::from(self.isa.vector_registers()) - 2, 6];
        if positions.len() <= FAR as usize {
            return 0;
        }
        let mut changes = vec![[0_i32; 3]; positions.len()];
        for position in positions.clone() {
            let time = self.times[position];
            results(&insts[position]).for_each(|result| self.vars[result.reg.index()].last = time);
            for source in sources(&insts[position]) {
                let last = &mut self.vars[source.reg.index()].last;
                *last = time.max(*last);
            }
        }
        for position in positions.clone() {
            for result in results(&insts[position]) {
                let (var, class) = (result.reg.index(), result.reg.view.class() as usize);
                changes[self.times[position] as usize - positions.start][class] += 1;
                if self.ends_within(var, &positions) {
                    changes[self.vars[var].last as usize - positions.start][class] -= 1;
                }
            }
        }
        let (mut live, mut excess) = ([0; 3], 0);
        for change in changes {
            for class in [Class::General, Class::Vector, Class::Mask].map(|class| class as usize) {
                live[class] += change[class];
                excess += (live[class] - limits[class]).max(0) as u64;
            }
        }
        excess
    }

    /// Gives each instruction the time of the one that it should come just before.
    fn sink(&mut self, insts: &[Inst], positions: Range<usize>, sinks_far: bool) {
        // Nothing may come between an instruction that reads the flags and the one before it.
        let before =
            |position: usize| (position - usize::from(insts[position].ordering == Ordering::ReadsFlags)) as u32;
        let end = before(positions.end - 1);
        for position in positions.clone() {
            results(&insts[position]).for_each(|result| self.vars[result.reg.index()].first = end);
            sources(&insts[position]).for_each(|source| self.vars[source.reg.index()].last = position as u32);
        }
        let mut next_effect = end;
        for position in positions.clone().rev() {
            let (inst, here) = (&insts[position], position as u32);
            let mut time = here;
            if is_movable(insts, position) {
                let needed = results(inst).map(|result| self.vars[result.reg.index()].first).min().unwrap_or(here);
                let latest = if inst.reads_memory() { needed.min(next_effect) } else { needed };
                let replaced = self.vars[inst.operands[0].reg.index()].successor_of;
                let last_use = replaced.map(|param| self.vars[param as usize].last);
                if sinks_far && latest > here + FAR {
                    time = latest;
                } else if let Some(last_use) = last_use.filter(|&last_use| last_use > here && last_use < latest)
                    && sources(inst).filter(|source| self.vars[source.reg.index()].end == Some(here)).count() <= 1
                {
                    time = before(last_use as usize + 1).max(here);
                }
            } else if inst.ordering == Ordering::Effect {
                next_effect = here;
            }
            self.times[position] = time;
            for source in sources(inst) {
                let first = &mut self.vars[source.reg.index()].first;
                *first = (*first).min(if time == here { before(position) } else { time });
            }
        }
    }

    /// Gives each instruction the time of the one that it should come just after.
    fn raise(&mut self, insts: &[Inst], positions: Range<usize>) {
        let after = |position: usize| {
            let sets_flags = insts.get(position + 1).is_some_and(|next| next.ordering == Ordering::ReadsFlags);
            (position + usize::from(sets_flags)) as u32
        };
        let start = after(positions.start);
        for position in positions.clone() {
            for source in sources(&insts[position]) {
                let var = &mut self.vars[source.reg.index()];
                (var.first, var.last) = (start, start);
                if var.end.is_some_and(|end| positions.contains(&(end as usize))) {
                    var.end = Some(position as u32);
                }
            }
        }
        let mut last_effect = start;
        for position in positions {
            let (inst, here) = (&insts[position], position as u32);
            let mut time = after(position);
            if is_movable(insts, position) {
                let class = inst.operands[0].reg.view.class();
                let mut earliest = if inst.reads_memory() { last_effect } else { start };
                let (mut ended, mut ends_own_class) = (0, false);
                for (index, source) in sources(inst).enumerate() {
                    let var = self.vars[source.reg.index()];
                    let ends = var.end == Some(here);
                    earliest = earliest.max(if ends { var.last } else { var.first });
                    ended += u32::from(ends && sources(inst).take(index).all(|other| other.reg != source.reg));
                    ends_own_class |= ends && source.reg.view.class() == class;
                }
                if ended > 1 && ends_own_class {
                    time = earliest.min(here);
                }
                self.times[position] = time;
            } else if inst.ordering == Ordering::Effect {
                last_effect = time;
            }
            for operand in &inst.operands {
                let var = &mut self.vars[operand.reg.index()];
                if operand.role.is_source() {
                    var.last = var.last.max(time);
                } else {
                    (var.first, var.last) = (time, time);
                }
            }
        }
    }

    /// Sorts a block by time, and makes each time a position again.
    fn reorder(&mut self, insts: &mut [Inst], positions: Range<usize>) {
        if !self.times[positions.clone()].is_sorted() {
            let mut times = self.times[positions.clone()].iter();
            insts[positions.clone()].sort_by_cached_key(|_| times.next().copied());
        }
        positions.for_each(|position| self.times[position] = position as u32);
    }
}

fn is_movable(insts: &[Inst], position: usize) -> bool {
    insts[position].ordering == Ordering::Free && insts[position + 1].ordering != Ordering::ReadsFlags
}
