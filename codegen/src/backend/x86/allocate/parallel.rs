//! Turns copies that happen all at once, on an edge, into moves that happen one after another.

use rustc_hash::FxHashMap;

use super::super::isa::Isa;
use super::super::machine::{Class, Machine, Move, Place, View};
use super::registers::{Register, Registers};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    Register(Register),
    Memory(Place),
}

impl Location {
    fn place(self) -> Place {
        match self {
            Self::Register(register) => register.place(),
            Self::Memory(place) => place,
        }
    }
}

/// No two of an edge's transfers have the same target.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub view: View,
    pub from: Location,
    pub to: Location,
}

pub struct Resolver {
    isa: Isa,
    /// Room in the frame for breaking a cycle, and for a register that has to be borrowed. Made when first needed.
    spare: [Option<u32>; 2],
    /// How many of the waiting transfers read each location.
    readers: FxHashMap<Location, u32>,
    /// The registers that already hold what the next block expects.
    settled: Registers,
    before: u32,
}

impl Resolver {
    pub fn new(isa: Isa) -> Self {
        Self { isa, spare: [None; 2], readers: FxHashMap::default(), settled: Registers::NONE, before: 0 }
    }

    /// Adds moves before an instruction. The next block expects values in the `occupied` registers.
    pub fn resolve(&mut self, machine: &mut Machine, before: u32, mut transfers: Vec<Transfer>, occupied: Registers) {
        (self.before, self.settled, self.readers) = (before, occupied, FxHashMap::default());
        // Those into memory go first, while more registers are free to pass values through.
        transfers.sort_by_key(|transfer| matches!(transfer.to, Location::Register(_)));
        let mut writers = FxHashMap::default();
        for (index, transfer) in transfers.iter().enumerate() {
            *self.readers.entry(transfer.from).or_default() += 1;
            writers.insert(transfer.to, index);
            if let Location::Register(register) = transfer.to {
                self.settled.remove(register);
            }
        }
        // A transfer may unblock the one that overwrites its source, and so on.
        let mut run_chain = |this: &mut Self, machine: &mut Machine, transfers: &[Transfer], mut target: Location| {
            while !this.is_read(target)
                && let Some(index) = writers.remove(&target)
            {
                let transfer = transfers[index];
                this.emit(machine, transfer);
                *this.readers.entry(transfer.from).or_default() -= 1;
                if let Location::Register(register) = transfer.to {
                    this.settled.insert(register);
                }
                target = transfer.from;
            }
        };
        for transfer in &transfers {
            run_chain(self, machine, &transfers, transfer.to);
        }
        // Only cycles are left, in which each location has one reader.
        for index in 0..transfers.len() {
            let Transfer { view, from, to } = transfers[index];
            if self.is_read(to) {
                let aside = match self.free_register(view.class()) {
                    Some(register) => Location::Register(register),
                    None => Location::Memory(self.spare(machine, 0)),
                };
                self.emit(machine, Transfer { view, from, to: aside });
                transfers[index].from = aside;
                self.readers.insert(from, 0);
                self.readers.insert(aside, 1);
                run_chain(self, machine, &transfers, from);
            }
        }
    }

    fn is_read(&self, location: Location) -> bool {
        self.readers.get(&location).is_some_and(|&readers| readers > 0)
    }

    fn free_register(&self, class: Class) -> Option<Register> {
        (Registers::of(class, self.isa) - self.settled).find(|&register| !self.is_read(Location::Register(register)))
    }

    fn spare(&mut self, machine: &mut Machine, index: usize) -> Place {
        Place::Frame(*self.spare[index].get_or_insert_with(|| machine.reserve(64, 64)))
    }

    fn emit(&mut self, machine: &mut Machine, Transfer { view, from, to }: Transfer) {
        let before = self.before;
        let step = |view, from, to| Move { before, view, from, to };
        let (Location::Memory(from), Location::Memory(to)) = (from, to) else {
            return machine.moves.push(step(view, from.place(), to.place()));
        };
        if let Some(through) = self.free_register(view.class()).map(Register::place) {
            return machine.moves.extend([step(view, from, through), step(view, through, to)]);
        }
        let whole = if view.class() == Class::Vector { self.isa.full() } else { view };
        let (borrowed, saved) = (Place::Register(0), self.spare(machine, 1));
        let moves = [(whole, borrowed, saved), (view, from, borrowed), (view, borrowed, to), (whole, saved, borrowed)];
        machine.moves.extend(moves.map(|(view, from, to)| step(view, from, to)));
    }
}
