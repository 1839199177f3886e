//! Where each value is live, and when it is next used.
//!
//! A position is the index of an instruction. Every value gets one range of positions that covers its life. If that
//! spans few blocks, which of them it is live into is worked out exactly; if not, it counts as live throughout. That
//! keeps the time linear, and loses little, since only short lives gain from their gaps.

use std::ops::RangeInclusive;

use super::super::machine::{Machine, Role};
use super::Var;

/// Added to the distance of a use for each loop that must end before it.
const LOOP_EXIT: u32 = 1 << 20;

/// The distance of a use that is not expected to happen.
const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Life {
    /// A constant is defined before the entry block, which is -1.
    defining_block: i32,
    start: u32,
    is_param: bool,
    /// The last position at which it is live.
    end: u32,
    /// Unless it is live throughout, bit `n` says that it is live into the block `n + 1` after the defining one.
    live_in: Option<u64>,
    /// The block parameter that it ends up as.
    destination: Option<u32>,
    masks_an_instruction: bool,
}

pub struct Liveness {
    lives: Vec<Life>,
    /// The positions of uses, grouped by value and then into those in warm blocks and those in cold ones.
    uses: Vec<u32>,
    /// Where each group begins.
    groups: Vec<u32>,
    /// By block, its first position.
    starts: Vec<u32>,
    /// By block, the header of the innermost loop around it, which for a header is itself.
    headers: Vec<Option<u32>>,
    /// By header, that of the loop around its own.
    parents: Vec<Option<u32>>,
}

/// Calls `visit` with the block, position and value of every use, in order.
fn for_each_use(machine: &Machine, mut visit: impl FnMut(usize, u32, Var)) {
    for (index, block) in machine.blocks.iter().enumerate() {
        for position in block.insts.clone() {
            let sources = machine.insts[position].operands.iter().filter(|operand| operand.role.is_source());
            sources.for_each(|operand| visit(index, position as u32, operand.reg.index()));
        }
        block.arguments.iter().for_each(|argument| visit(index, block.insts.end as u32 - 1, argument.index()));
    }
}

impl Liveness {
    /// Also marks the operands that are the last use of their value.
    pub fn of(machine: &mut Machine) -> Self {
        let mut liveness = Self {
            lives: vec![Life { defining_block: -1, ..Life::default() }; machine.regs.len()],
            uses: Vec::new(),
            groups: vec![0; 2 * machine.regs.len() + 2],
            starts: machine.blocks.iter().map(|block| block.insts.start as u32).collect(),
            headers: Vec::with_capacity(machine.blocks.len()),
            parents: Vec::with_capacity(machine.blocks.len()),
        };
        liveness.nest_loops(machine);
        liveness.find_definitions(machine);
        liveness.find_uses(machine);
        liveness.find_gaps(machine);
        liveness.mark_last_uses(machine);
        liveness
    }

    fn nest_loops(&mut self, machine: &Machine) {
        let mut current: Option<u32> = None;
        for (index, block) in machine.blocks.iter().enumerate() {
            while let Some(header) = current.filter(|&header| machine.blocks[header as usize].loop_end <= Some(index)) {
                current = self.parents[header as usize];
            }
            self.parents.push(current);
            if block.loop_end.is_some() {
                current = Some(index as u32);
            }
            self.headers.push(current);
        }
    }

    /// The headers of the loops around a block, innermost first.
    pub fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.headers[block], |&header| self.parents[header as usize])
            .map(|header| header as usize)
    }

    fn find_definitions(&mut self, machine: &Machine) {
        for (index, block) in machine.blocks.iter().enumerate() {
            let mut define = |var: Var, position: usize, is_param: bool| {
                let (start, defining_block) = (position as u32, index as i32);
                self.lives[var] =
                    Life { defining_block, start, is_param, end: start, live_in: Some(0), ..Life::default() };
            };
            block.params.iter().for_each(|param| define(param.index(), block.insts.start, true));
            for position in block.insts.clone() {
                let results = machine.insts[position].operands.iter().filter(|operand| !operand.role.is_source());
                results.for_each(|operand| define(operand.reg.index(), position, false));
            }
        }
    }

    fn find_uses(&mut self, machine: &Machine) {
        let group = |block: usize, var: Var| 2 * var + usize::from(machine.blocks[block].is_cold);
        // Each count sits two places on, and each cursor one, so that filling leaves the beginnings in place.
        for_each_use(machine, |block, _, var| self.groups[group(block, var) + 2] += 1);
        for index in 1..self.groups.len() {
            self.groups[index] += self.groups[index - 1];
        }
        self.uses = vec![0; self.groups[self.groups.len() - 1] as usize];
        for_each_use(machine, |block, position, var| {
            let cursor = &mut self.groups[group(block, var) + 1];
            self.uses[*cursor as usize] = position;
            *cursor += 1;
            let Life { defining_block, end, .. } = self.lives[var];
            if position >= end {
                let outermost = self.loops_around(block).take_while(|&header| header as i32 > defining_block).last();
                self.lives[var].end =
                    outermost.map_or(position, |header| machine.loop_positions(header).end as u32 - 1);
            }
        });
    }

    /// Walks back from each use to the definition.
    fn find_gaps(&mut self, machine: &Machine) {
        let mut work = Vec::new();
        for_each_use(machine, |block, _, var| {
            let life = &mut self.lives[var];
            let first = (life.defining_block + 1) as usize;
            if block < first {
                return;
            }
            if self.starts.get(first + 64).is_some_and(|&beyond| life.end >= beyond) {
                life.live_in = None;
            }
            let Some(live_in) = &mut life.live_in else { return };
            work.push(block);
            while let Some(block) = work.pop() {
                if block >= first && *live_in >> (block - first) & 1 == 0 {
                    *live_in |= 1 << (block - first);
                    work.extend(&machine.blocks[block].predecessors);
                }
            }
        });
    }

    /// Going backwards, also passes each parameter on to the values that could be computed in its register.
    fn mark_last_uses(&mut self, machine: &mut Machine) {
        let mut seen_in = vec![u32::MAX; machine.regs.len()];
        for (index, block) in machine.blocks.iter().enumerate().rev() {
            for (position, argument) in block.arguments.iter().enumerate() {
                let (var, param) = (argument.index(), machine.blocks[block.successors[0]].params[position]);
                seen_in[var] = index as u32;
                let life = &mut self.lives[var];
                // Going round a loop matters more than leaving it.
                let is_back_edge = block.successors[0] <= index;
                if life.defining_block >= 0 && var != param.index() && (life.destination.is_none() || is_back_edge) {
                    life.destination = Some(param.number);
                }
            }
            for inst in machine.insts[block.insts.clone()].iter_mut().rev() {
                for operand in &mut inst.operands {
                    let var = operand.reg.index();
                    operand.is_last = seen_in[var] != index as u32
                        && !block.successors.iter().any(|&successor| self.is_live_in(var, successor));
                }
                let destination = inst.operands.first().and_then(|result| self.lives[result.reg.index()].destination);
                for operand in &inst.operands {
                    seen_in[operand.reg.index()] = index as u32;
                    let life = &mut self.lives[operand.reg.index()];
                    life.masks_an_instruction |= matches!(operand.role, Role::Mask | Role::Scratch);
                    if operand.role == Role::Tied && operand.is_last && life.defining_block >= 0 {
                        life.destination = life.destination.or(destination);
                    }
                }
            }
        }
    }

    /// A block's own parameters are not live into it.
    pub fn is_live_in(&self, var: Var, block: usize) -> bool {
        let life = &self.lives[var];
        let steps = block as i32 - life.defining_block - 1;
        steps >= 0 && self.starts[block] <= life.end && life.live_in.is_none_or(|live_in| live_in >> steps & 1 == 1)
    }

    pub fn range(&self, var: Var) -> RangeInclusive<u32> {
        self.lives[var].start..=self.lives[var].end
    }

    /// The positions at which a value that a loop defines is taken to fill a register. A parameter that outlives the
    /// loop does so only until its last use in it, since the loop is mostly left before that or not at all.
    pub fn range_in_loop(&self, machine: &Machine, var: Var, header: usize) -> (usize, usize) {
        let (life, limit) = (&self.lives[var], machine.loop_positions(header).end as u32);
        let uses = self.uses_from(var, 0, false);
        let last_use = uses[..uses.partition_point(|&used| used < limit)].last().copied();
        let end = match last_use {
            _ if life.end < limit => life.end,
            Some(last_use) if life.defining_block == header as i32 && life.is_param => last_use,
            _ => limit,
        };
        (life.start as usize, end.max(life.start + 1) as usize)
    }

    /// Whether two values are ever live at once. In SSA form, one of them is then live where the other is defined.
    pub fn interfere(&self, machine: &Machine, first: Var, second: Var) -> bool {
        let order = |var: Var| (self.lives[var].start, !self.lives[var].is_param);
        let [earlier, later] = if order(first) <= order(second) { [first, second] } else { [second, first] };
        let Life { defining_block, start, is_param, .. } = self.lives[later];
        let (index, block) = (defining_block as usize, &machine.blocks[defining_block as usize]);
        let has_begun = self.lives[earlier].defining_block == defining_block || self.is_live_in(earlier, index);
        let is_used_later = |&used: &u32| (used as usize) < block.insts.end;
        has_begun
            && (is_param
                || self.uses_from(earlier, start + 1, block.is_cold).first().is_some_and(is_used_later)
                || block.successors.iter().any(|&next| self.is_live_in(earlier, next)))
    }

    pub fn is_used(&self, var: Var) -> bool {
        self.groups[2 * var] != self.groups[2 * var + 2]
    }

    pub fn destination(&self, var: Var) -> Option<Var> {
        self.lives[var].destination.map(|param| param as Var)
    }

    /// Whether it, or the parameter that it becomes, must be in a register that can be an instruction's mask.
    pub fn masks_an_instruction(&self, var: Var) -> bool {
        let masks = |var: Var| self.lives[var].masks_an_instruction;
        masks(var) || self.destination(var).is_some_and(masks)
    }

    pub fn is_defined_before(&self, var: Var, block: usize) -> bool {
        self.lives[var].defining_block < block as i32
    }

    /// Whether a value is a constant, or comes from outside the innermost loop around a block.
    pub fn is_invariant(&self, var: Var, block: usize) -> bool {
        self.is_defined_before(var, self.headers[block].unwrap_or(0) as usize)
    }

    /// The positions, from `position` on, of a value's uses in warm blocks or in cold ones.
    pub fn uses_from(&self, var: Var, position: u32, is_cold: bool) -> &[u32] {
        let group = 2 * var + usize::from(is_cold);
        let uses = &self.uses[self.groups[group] as usize..self.groups[group + 1] as usize];
        &uses[uses.partition_point(|&used| used < position)..]
    }

    /// When a value is next needed, counting on from `position` as if loops were unrolled.
    pub fn next_use(&self, machine: &Machine, var: Var, block: usize, position: u32) -> u32 {
        /// How many of the loops around the block are looked at.
        const MAX_LOOPS: usize = 4;
        let is_cold = machine.blocks[block].is_cold;
        let first_from = |position| {
            let cold = if is_cold { self.uses_from(var, position, true).first() } else { None };
            self.uses_from(var, position, false).first().into_iter().chain(cold).copied().min().unwrap_or(NEVER)
        };
        let next = first_from(position);
        let mut exits = 0;
        for header in self.loops_around(block).take(MAX_LOOPS) {
            let positions = machine.loop_positions(header);
            let (start, end) = (positions.start as u32, positions.end as u32);
            if next < end || !self.is_defined_before(var, header) {
                break;
            }
            let again = first_from(start);
            if again < end {
                return end + (again - start) + exits;
            }
            exits += LOOP_EXIT;
        }
        next.saturating_add(exits)
    }
}
