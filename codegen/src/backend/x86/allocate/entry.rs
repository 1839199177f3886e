//! Decides what the registers hold where a block begins.

use rustc_hash::FxHashMap;

use super::super::machine::{Block, Class, Role};
use super::registers::{Held, Register, Registers};
use super::spill::Event;
use super::{Var, Walk, frequency};

const CLASSES: [Class; 3] = [Class::General, Class::Vector, Class::Mask];

/// A loop is studied only if loops nest no deeper than this inside it, which bounds how often code is looked at.
const MAX_INNER_DEPTH: u32 = 2;

/// A value that only some paths bring in a register is fetched on the others, if it is needed within this distance.
const SOON: u32 = 48;

impl Walk<'_> {
    pub(super) fn enter(&mut self, block: usize) {
        let is_settled = self.entries[block].is_some();
        let predecessors = self.machine.blocks[block].predecessors.clone();
        if let Some(entry) = self.entries[block].take() {
            self.restore(&entry);
        } else if let Some(&from) = predecessors.iter().find(|&&from| from < block) {
            self.restore(&self.exits[from].clone());
            self.cross(from, block);
        }
        if is_settled && self.machine.blocks[block].loop_end.is_none() {
            self.drop_unshared(block, &predecessors);
        }
        self.entries[block] = Some(self.held.clone());
        let innermost = self.liveness.loops_around(block).next();
        self.reserved = Registers::NONE;
        if let Some(header) = innermost
            && let Some(entry) = &self.entries[header]
        {
            self.reserved = entry.occupied;
            for register in entry.occupied {
                self.vars[entry.var(register)].home = Some(register);
            }
        }
        for register in self.held.occupied {
            let var = self.held.var(register);
            if !self.liveness.is_defined_before(var, block) {
                self.record(Event::Define { var: var as u32, register });
            }
        }
    }

    /// Settles how a join begins as soon as a likely way into it is known, so that the other ways can aim for that.
    pub(super) fn leave(&mut self, block: usize) {
        let blocks = &self.machine.blocks;
        if let [next] = blocks[block].successors[..]
            && self.entries[next].is_none()
            && (blocks[next].is_cold || !blocks[block].is_cold)
        {
            (self.block, self.position) = (next, blocks[next].insts.start as u32);
            self.has_next_use = Registers::NONE;
            self.cross(block, next);
            self.entries[next] = Some(self.held.clone());
        }
    }

    fn restore(&mut self, held: &Held) {
        for register in self.held.occupied {
            self.release(register);
        }
        for register in held.occupied {
            self.occupy(register, held.var(register), held.dirty.contains(register));
        }
    }

    fn drop_unshared(&mut self, block: usize, predecessors: &[usize]) {
        let mut unshared = Registers::NONE;
        for &from in predecessors.iter().filter(|&&from| !self.machine.blocks[from].is_cold) {
            for register in self.held.occupied - unshared {
                let (var, exit) = (self.held.var(register), &self.exits[from]);
                if self.liveness.is_defined_before(var, block) && !exit.holds(register, var) && exit.find(var).is_none()
                {
                    unshared.insert(register);
                }
            }
        }
        for register in unshared {
            if self.distance(register) > SOON {
                self.release(register);
            }
        }
    }

    /// Turns what `from` ends with into what `to` begins with. Copies and stores are left to the edge.
    fn cross(&mut self, from: usize, to: usize) {
        let blocks = &self.machine.blocks;
        let sources = blocks[from].arguments.iter().map(|argument| self.vars[argument.index()].register);
        let mut arrivals: Vec<(Var, Option<Register>)> =
            blocks[to].params.iter().map(|param| param.index()).zip(sources).collect();
        arrivals.retain(|&(param, _)| self.liveness.is_used(param));
        for register in self.held.occupied {
            if !self.liveness.is_live_in(self.held.var(register), to) {
                self.release(register);
            }
        }
        if let Some(residents) = self.residents(to) {
            arrivals.retain(|(param, _)| residents.contains(param));
            for register in self.held.occupied {
                if !residents.contains(&self.held.var(register)) {
                    self.release(register);
                }
            }
            let absent = |&&var: &&Var| self.liveness.is_defined_before(var, to) && self.vars[var].register.is_none();
            arrivals.extend(residents.iter().filter(absent).map(|&var| (var, None)));
        }
        arrivals.retain(|&(var, source)| match source {
            Some(register) if !(self.held.occupied | self.forbidden(var)).contains(register) => {
                self.arrive(var, register, to);
                false
            }
            _ => true,
        });
        for (var, _) in arrivals {
            let free = self.free_registers(self.class(var)) - self.forbidden(var);
            let preferred = self.preference(var).filter(|&register| free.contains(register));
            if let Some(register) = preferred.or(free.best()).or_else(|| self.displace(var, to)) {
                self.arrive(var, register, to);
            }
        }
    }

    fn arrive(&mut self, var: Var, register: Register, block: usize) {
        self.occupy(register, var, !self.liveness.is_defined_before(var, block));
        self.vars[var].home = Some(register);
    }

    /// Frees a register for a parameter, if some other value is needed later than it.
    fn displace(&mut self, param: Var, block: usize) -> Option<Register> {
        let needed = self.liveness.next_use(self.machine, param, block, self.position).saturating_sub(self.position);
        let others = Registers::of(self.class(param), self.isa) - self.forbidden(param);
        let furthest = others.max_by_key(|&register| self.distance(register))?;
        (self.distance(furthest) > needed).then(|| {
            self.release(furthest);
            furthest
        })
    }

    /// For a loop's header, the values that should be in registers each time round: as many of its parameters and of
    /// the outside values as leave room for what the loop itself computes, the most used first.
    fn residents(&mut self, header: usize) -> Option<Vec<Var>> {
        let blocks = &self.machine.blocks;
        let body = header..blocks[header].loop_end?;
        if blocks[body.clone()].iter().any(|block| block.depth > blocks[header].depth + MAX_INNER_DEPTH) {
            return None;
        }
        let (mut gains, pressure) = (self.gains(header), self.pressure(header));
        gains.sort_by(|(first_var, first), (second_var, second)| {
            second.total_cmp(first).then(first_var.cmp(second_var))
        });
        let mut residents = Vec::new();
        for class in CLASSES {
            let of_class = |var: &Var| self.class(*var) == class;
            let wanted: Vec<Var> = gains.iter().map(|&(var, _)| var).filter(of_class).collect();
            let params = wanted.iter().filter(|&&var| !self.liveness.is_defined_before(var, header)).count();
            let temporaries = pressure[class as usize].saturating_sub(params);
            let registers = Registers::of(class, self.isa);
            let mut room = registers.size().saturating_sub(temporaries);
            if wanted.len() > room {
                // What stays in memory has to pass through a register now and then.
                room = room.saturating_sub(1);
            }
            residents.extend(wanted.iter().take(room));
            // Values that only pass through may stay in what is left.
            let mut idle: Vec<Register> = (registers - self.free_registers(class))
                .filter(|&register| !wanted.contains(&self.held.var(register)))
                .collect();
            idle.sort_by_key(|&register| !self.held.dirty.contains(register));
            residents.extend(
                idle.iter().take(room.saturating_sub(wanted.len() + 1)).map(|&register| self.held.var(register)),
            );
        }
        Some(residents)
    }

    /// The blocks of a loop that are expected to run each time round.
    fn warm_blocks(&self, header: usize) -> impl Iterator<Item = &Block> {
        let blocks = &self.machine.blocks;
        let body = &blocks[header..blocks[header].loop_end.unwrap_or(header)];
        body.iter().filter(move |block| frequency(block) >= frequency(&blocks[header]))
    }

    /// What a register would save, for each of a loop's parameters and of the outside values that it uses.
    fn gains(&self, header: usize) -> Vec<(Var, f32)> {
        let block = &self.machine.blocks[header];
        let params = block.params.iter().map(|param| param.index()).filter(|&param| self.liveness.is_used(param));
        // A parameter in memory is stored each time round, and waited for.
        let mut gains: FxHashMap<Var, f32> = params.map(|param| (param, 3.0 * frequency(block))).collect();
        for block in self.warm_blocks(header) {
            let operands = self.machine.insts[block.insts.clone()].iter().flat_map(|inst| &inst.operands);
            for operand in operands {
                let var = operand.reg.index();
                let share = match operand.role {
                    // Overwriting it takes a copy, and a load does as well as that.
                    Role::Tied if self.is_constant(var) => continue,
                    Role::Tied | Role::UseAnywhere => 0.5,
                    _ => 1.0,
                };
                if self.liveness.is_defined_before(var, header) {
                    *gains.entry(var).or_default() += share * frequency(block);
                } else if *self.liveness.range(var).start() == self.position
                    && let Some(gain) = gains.get_mut(&var)
                {
                    *gain += share * frequency(block);
                }
            }
        }
        gains.into_iter().collect()
    }

    /// By class, how many of the values that a loop defines are live at once.
    fn pressure(&self, header: usize) -> [usize; 3] {
        let positions = self.machine.loop_positions(header);
        let mut changes = vec![[0_i32; 3]; positions.len() + 1];
        let mut add = |var: Var| {
            let (start, end) = self.liveness.range_in_loop(self.machine, var, header);
            changes[start - positions.start][self.class(var) as usize] += 1;
            changes[end - positions.start][self.class(var) as usize] -= 1;
        };
        for block in self.warm_blocks(header) {
            block.params.iter().for_each(|param| add(param.index()));
            let operands = self.machine.insts[block.insts.clone()].iter().flat_map(|inst| &inst.operands);
            operands.filter(|operand| !operand.role.is_source()).for_each(|operand| add(operand.reg.index()));
        }
        let (mut live, mut most) = ([0; 3], [0; 3]);
        for change in changes {
            for class in 0..3 {
                live[class] += change[class];
                most[class] = most[class].max(live[class] as usize);
            }
        }
        most
    }
}
