//! Register allocation: one walk over the blocks that evicts the value whose next use is furthest away.
//!
//! The method follows Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs", but assigns
//! registers during the same walk. Each block starts from the registers that one predecessor ends with, and a loop
//! from the values that it uses most; the other edges then get the copies that make them agree.
//!
//! Evicting only forgets a register. Afterwards, a value that was ever fetched back is stored either where it is
//! defined or wherever it was evicted, whichever runs less often. Constants are never stored, but made again.

#[cfg(debug_assertions)]
mod check;
mod entry;
mod instruction;
mod liveness;
mod parallel;
mod registers;
mod spill;

use self::liveness::Liveness;
use self::registers::{Held, Register, Registers};
use self::spill::Event;
use super::isa::Isa;
use super::machine::{Block, Class, Kind, Machine};

/// A virtual register, as an index.
type Var = usize;

/// A guess at how often a block runs.
fn frequency(block: &Block) -> f32 {
    let rounds = (1_u32 << (3 * block.depth.min(8))) as f32;
    if block.is_cold { rounds / 256.0 } else { rounds }
}

/// Gives every operand its place, and adds the moves and the frame space that this takes.
pub fn allocate(machine: &mut Machine, isa: Isa) {
    let liveness = Liveness::of(machine);
    let mut walk = Walk {
        isa,
        liveness: &liveness,
        block: 0,
        position: 0,
        held: Held::default(),
        next_uses: [0; 64],
        has_next_use: Registers::NONE,
        reserved: Registers::NONE,
        vars: vec![VarState::default(); machine.regs.len()],
        entries: vec![None; machine.blocks.len()],
        exits: Vec::with_capacity(machine.blocks.len()),
        events: Vec::with_capacity(2 * machine.insts.len()),
        machine,
    };
    for block in 0..walk.machine.blocks.len() {
        walk.walk_block(block);
    }
    let Walk { entries, exits, events, .. } = walk;
    let entries: Vec<Held> = entries.into_iter().flatten().collect();
    spill::finish(machine, isa, &liveness, &events, &entries, &exits);
    #[cfg(debug_assertions)]
    check::check(machine);
}

#[derive(Clone, Copy, Default)]
struct VarState {
    /// Where it is now.
    register: Option<Register>,
    /// Where it was defined, or was as a loop began. It is best brought back there.
    home: Option<Register>,
}

struct Walk<'a> {
    machine: &'a mut Machine,
    isa: Isa,
    liveness: &'a Liveness,
    block: usize,
    /// The index of the current instruction.
    position: u32,
    held: Held,
    /// By register, when its value is next needed. Valid for those in `has_next_use`.
    next_uses: [u32; 64],
    has_next_use: Registers,
    /// What the current loop began with. Other values keep clear of these if they can.
    reserved: Registers,
    vars: Vec<VarState>,
    /// What each block starts with. A parameter that is not there is in memory.
    entries: Vec<Option<Held>>,
    exits: Vec<Held>,
    events: Vec<(u32, Event)>,
}

impl Walk<'_> {
    fn walk_block(&mut self, block: usize) {
        let insts = self.machine.blocks[block].insts.clone();
        (self.block, self.position) = (block, insts.start as u32);
        self.enter(block);
        for index in insts {
            self.position = index as u32;
            self.instruction(index);
        }
        self.exits.push(self.held.clone());
        self.leave(block);
    }

    fn class(&self, var: Var) -> Class {
        self.machine.regs[var].view.class()
    }

    fn is_constant(&self, var: Var) -> bool {
        self.machine.regs[var].constant.is_some()
    }

    fn record(&mut self, event: Event) {
        self.events.push((self.position, event));
    }

    fn occupy(&mut self, register: Register, var: Var, is_dirty: bool) {
        self.held.insert(register, var, is_dirty);
        self.vars[var].register = Some(register);
        self.has_next_use.remove(register);
    }

    fn release(&mut self, register: Register) {
        self.vars[self.held.var(register)].register = None;
        self.held.remove(register);
    }

    /// Frees a register whose value is still needed.
    fn evict(&mut self, register: Register) {
        if self.held.dirty.contains(register) {
            self.record(Event::Evict { var: self.held.var(register) as u32, register });
        }
        self.release(register);
    }

    /// The register in which a value would need no copy on its way to a block parameter, or back around a loop.
    fn preference(&self, mut var: Var) -> Option<Register> {
        /// Parameters that pass a value on to each other may do so in a cycle.
        const MAX_STEPS: usize = 8;
        for _ in 0..MAX_STEPS {
            match self.vars[var].home {
                Some(home) => return Some(home),
                None => var = self.liveness.destination(var)?,
            }
        }
        None
    }

    /// Whether a register holds a passing copy of something that the current loop leaves in memory.
    fn holds_visitor(&self, register: Register) -> bool {
        let var = self.held.var(register);
        let is_resident = self.reserved.contains(register) && self.vars[var].home == Some(register);
        !self.held.dirty.contains(register) && !is_resident && self.liveness.is_invariant(var, self.block)
    }

    fn free_registers(&self, class: Class) -> Registers {
        Registers::of(class, self.isa) - self.held.occupied
    }

    fn forbidden(&self, var: Var) -> Registers {
        if self.liveness.masks_an_instruction(var) { Registers::K0 } else { Registers::NONE }
    }

    /// Finds a register for `var` outside `locked`. The caller must evict what it still holds.
    fn choose(&mut self, var: Var, locked: Registers) -> Register {
        let (class, locked) = (self.class(var), locked | self.forbidden(var));
        let free = self.free_registers(class) - locked;
        if let Some(preferred) = self.preference(var)
            && !locked.contains(preferred)
            && (free.contains(preferred) || (self.holds_visitor(preferred) && !self.is_constant(var)))
        {
            return preferred;
        }
        if let Some(register) = (free - self.reserved).best().or(free.best()) {
            return register;
        }
        let candidates = Registers::of(class, self.isa) - locked;
        candidates.max_by_key(|&register| self.eviction_gain(register)).expect("no instruction locks a whole class")
    }

    /// As [`Self::choose`], and frees the register.
    fn take(&mut self, var: Var, locked: Registers) -> Register {
        let register = self.choose(var, locked);
        if self.held.occupied.contains(register) {
            self.evict(register);
        }
        register
    }

    /// The distance to the next use, counted for more if evicting needs no store.
    fn eviction_gain(&mut self, register: Register) -> u64 {
        let distance = u64::from(self.distance(register)) + 1;
        if self.is_bound_for_memory(register) {
            u64::MAX
        } else if self.held.dirty.contains(register) {
            distance
        } else if self.holds_visitor(register) {
            distance * 32
        } else {
            distance * 2
        }
    }

    /// Whether all that is left for a value is to be stored as a loop's parameter. Its next use must be known.
    fn is_bound_for_memory(&self, register: Register) -> bool {
        let is_in_memory =
            |param: Var| self.vars[param].home.is_none() && *self.liveness.range(param).start() <= self.position;
        self.liveness.destination(self.held.var(register)).is_some_and(is_in_memory)
            && self
                .machine
                .insts
                .get(self.next_uses[register.index()] as usize)
                .is_some_and(|inst| inst.kind == Kind::Jump)
    }

    fn distance(&mut self, register: Register) -> u32 {
        if !self.has_next_use.contains(register) {
            self.has_next_use.insert(register);
            self.next_uses[register.index()] =
                self.liveness.next_use(self.machine, self.held.var(register), self.block, self.position);
        }
        self.next_uses[register.index()].saturating_sub(self.position)
    }
}
