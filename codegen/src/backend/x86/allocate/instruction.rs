//! Places the operands of one instruction.

use super::super::machine::{Operand, Place, Role, Symmetry};
use super::registers::{Register, Registers};
use super::spill::Event;
use super::{Var, Walk};

/// How many instructions ahead further uses make it worth loading what could stay a memory operand.
const REUSE_WINDOW: u32 = 128;

impl Walk<'_> {
    pub(super) fn instruction(&mut self, index: usize) {
        self.arrange_sources(index);
        let count = self.machine.insts[index].operands.len();
        let operand = |this: &Self, position: usize| this.machine.insts[index].operands[position];
        let fixed = self.clear_fixed_registers(index);
        let mut locked = fixed;
        for operand in &self.machine.insts[index].operands {
            if let Some(register) = self.vars[operand.reg.index()].register {
                locked.insert(register);
                self.has_next_use.remove(register);
            }
        }

        let mut tied = None;
        for position in 0..count {
            let source = operand(self, position);
            let var = source.reg.index();
            let register = match (source.role, self.vars[var].register) {
                (Role::Tied, _) => {
                    tied = Some(position);
                    continue;
                }
                (Role::FixedUse(number), _) => self.copy_into(var, Register::general(number)),
                (role, _) if !role.is_source() => continue,
                (_, Some(register)) => register,
                (Role::UseAnywhere, None) if !self.is_worth_loading(var) => {
                    self.record(Event::Read { var: var as u32, operand: position as u8 });
                    continue;
                }
                (_, None) => {
                    let register = self.take(var, locked);
                    self.copy_into(var, register);
                    self.occupy(register, var, false);
                    locked.insert(register);
                    register
                }
            };
            self.set_place(index, position, register.place());
        }
        let overwritten = tied.map(|position| {
            let register = self.overwritable(operand(self, position), operand(self, 0).reg.index(), locked);
            self.set_place(index, position, register.place());
            register
        });

        let mut results = Registers::NONE;
        for position in 0..count {
            if let Operand { role: Role::EarlyDef | Role::Scratch, reg, .. } = operand(self, position) {
                let register = self.take(reg.index(), locked | results);
                results.insert(register);
                self.define(index, position, register);
            }
        }
        for position in 0..count {
            let Operand { reg, role, is_last, .. } = operand(self, position);
            if let Some(register) = self.vars[reg.index()].register.filter(|_| is_last && role.is_source()) {
                self.release(register);
            }
        }
        for position in 0..count {
            let Operand { reg, role, .. } = operand(self, position);
            let register = match role {
                Role::Def => overwritten.unwrap_or_else(|| self.take(reg.index(), fixed)),
                Role::FixedDef(number) => Register::general(number),
                _ => continue,
            };
            results.insert(register);
            self.define(index, position, register);
        }
        for register in results {
            let var = self.held.var(register);
            if self.liveness.is_used(var) {
                self.events.push((self.position + 1, Event::Define { var: var as u32, register }));
            } else {
                self.release(register);
            }
        }
    }

    fn set_place(&mut self, index: usize, position: usize, place: Place) {
        self.machine.insts[index].operands[position].place = place;
    }

    fn define(&mut self, index: usize, position: usize, register: Register) {
        let var = self.machine.insts[index].operands[position].reg.index();
        self.set_place(index, position, register.place());
        self.occupy(register, var, true);
        self.vars[var].home = Some(register);
    }

    /// Puts a value in a register, without making that its own.
    fn copy_into(&mut self, var: Var, to: Register) -> Register {
        match self.vars[var].register {
            Some(from) if from == to => {}
            Some(from) => self.record(Event::Copy { var: var as u32, from, to }),
            None => self.record(Event::Load { var: var as u32, register: to }),
        }
        to
    }

    /// A register with the value of a tied source, which the instruction may overwrite with `result`.
    fn overwritable(&mut self, source: Operand, result: Var, mut locked: Registers) -> Register {
        let var = source.reg.index();
        if let Some(register) = self.vars[var].register {
            if source.is_last {
                return register;
            }
            // If the source is the best value to evict, no copy is needed.
            locked.remove(register);
            self.next_uses[register.index()] = self.liveness.next_use(self.machine, var, self.block, self.position + 1);
            self.has_next_use.insert(register);
        }
        let register = self.choose(result, locked);
        let is_own = self.vars[var].register == Some(register);
        if self.held.occupied.contains(register) {
            self.evict(register);
        }
        if is_own { register } else { self.copy_into(var, register) }
    }

    /// Empties the registers that an instruction names, but for sources that end there, and gives them.
    fn clear_fixed_registers(&mut self, index: usize) -> Registers {
        let mut fixed = Registers::NONE;
        for operand in &self.machine.insts[index].operands {
            if let Role::FixedUse(number) | Role::FixedDef(number) = operand.role {
                fixed.insert(Register::general(number));
            }
        }
        for register in fixed - (fixed - self.held.occupied) {
            let var = self.held.var(register);
            let ends_here = |operand: &Operand| {
                matches!(operand.role, Role::FixedUse(number) if Register::general(number) == register)
                    && operand.reg.index() == var
                    && operand.is_last
            };
            if self.machine.insts[index].operands.iter().any(ends_here) {
                continue;
            }
            if let Some(refuge) = (self.free_registers(self.class(var)) - fixed).best() {
                let is_dirty = self.held.dirty.contains(register);
                self.copy_into(var, refuge);
                self.release(register);
                self.occupy(refuge, var, is_dirty);
            } else {
                self.evict(register);
            }
        }
        fixed
    }

    /// A memory operand is free once, but several in a row compete for the load ports.
    fn is_worth_loading(&self, var: Var) -> bool {
        let block = &self.machine.blocks[self.block];
        let horizon = (self.position + REUSE_WINDOW).min(block.insts.end as u32);
        (self.free_registers(self.class(var)) - self.reserved).size() > 1
            && self.liveness.uses_from(var, self.position, block.is_cold).get(2).is_some_and(|&third| third < horizon)
    }

    /// Uses an instruction's symmetry to overwrite a value that ends here, and to leave in memory one that is there.
    fn arrange_sources(&mut self, index: usize) {
        let inst = &self.machine.insts[index];
        if inst.symmetry == Symmetry::None {
            return;
        }
        let movable = inst.symmetric_sources();
        let last = movable.end - 1;
        let register = |operand: &Operand| self.vars[operand.reg.index()].register;
        let mut first = movable.start;
        if inst.operands[first].role == Role::Tied {
            let preferred = self.preference(inst.operands[0].reg.index());
            let in_memory = inst.operands[movable.clone()].iter().filter(|source| register(source).is_none()).count();
            let may_stay_in_memory = usize::from(inst.operands[last].role == Role::UseAnywhere);
            let gain = |&position: &usize| {
                let source = &inst.operands[position];
                match register(source) {
                    Some(own) if source.is_last && Some(own) == preferred => 5,
                    Some(own) if source.is_last && !self.reserved.contains(own) => 4,
                    Some(_) if source.is_last => 3,
                    // It has to be loaded anyway, and loading makes the copy.
                    None if in_memory > may_stay_in_memory => 2,
                    Some(_) => 1,
                    None => 0,
                }
            };
            let best = movable.clone().rev().max_by_key(gain).unwrap_or(first);
            self.machine.insts[index].swap_sources(first, best);
            first += 1;
        }
        let operands = &self.machine.insts[index].operands;
        let is_in_memory = |position: usize| self.vars[operands[position].reg.index()].register.is_none();
        if first < last && operands[last].role == Role::UseAnywhere && is_in_memory(first) && !is_in_memory(last) {
            self.machine.insts[index].swap_sources(first, last);
        }
    }
}
