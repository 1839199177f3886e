//! Finishes allocation: finds the copies on each edge, decides where values are stored, and shares out the frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::super::isa::Isa;
use super::super::machine::{Machine, Move, Place, View};
use super::liveness::Liveness;
use super::parallel::{Location, Resolver, Transfer};
use super::registers::{Held, Register};
use super::{Var, frequency};

/// Something that the walk did before an instruction.
#[derive(Clone, Copy)]
pub enum Event {
    Copy {
        var: u32,
        from: Register,
        to: Register,
    },
    Load {
        var: u32,
        register: Register,
    },
    /// The instruction takes this operand from memory.
    Read {
        var: u32,
        operand: u8,
    },
    /// A place to store the value: just after its definition.
    Define {
        var: u32,
        register: Register,
    },
    /// Another: where a register gives it up.
    Evict {
        var: u32,
        register: Register,
    },
}

#[derive(Clone, Copy, Default)]
struct Spill {
    is_fetched: bool,
    /// Zero for a parameter that arrives in memory.
    cost_at_definition: f32,
    cost_at_evictions: f32,
}

impl Spill {
    fn is_stored_at_definition(self) -> bool {
        self.is_fetched && self.cost_at_definition <= self.cost_at_evictions
    }

    fn is_stored_at_evictions(self) -> bool {
        self.is_fetched && !self.is_stored_at_definition()
    }
}

/// On an edge, `to` receives the value of `from`. Each is in the given register, or else in memory.
struct Passage {
    from: (Var, Option<Register>),
    to: (Var, Option<Register>),
    is_eviction: bool,
}

pub fn finish(
    machine: &mut Machine,
    isa: Isa,
    liveness: &Liveness,
    events: &[(u32, Event)],
    entries: &[Held],
    exits: &[Held],
) {
    let edges: Vec<Vec<Passage>> =
        (0..machine.blocks.len()).map(|block| passages(machine, liveness, block, entries, &exits[block])).collect();
    let spills = weigh(machine, events, &edges);
    let offsets = assign_slots(machine, liveness, &spills, &edges);
    let mut resolver = Resolver::new(isa);
    let mut events = events.iter().peekable();
    for (index, edge) in edges.iter().enumerate() {
        let last = machine.blocks[index].insts.end as u32 - 1;
        let memory = |machine: &Machine, var: Var| match machine.regs[var].constant {
            Some(constant) => Place::Constant(constant),
            None => Place::Frame(offsets[var]),
        };
        while let Some(&(before, event)) = events.next_if(|(before, _)| *before <= last) {
            let store = |var: u32, register: Register| (var, register.place(), memory(machine, var as Var));
            let (var, from, to) = match event {
                Event::Copy { var, from, to } => (var, from.place(), to.place()),
                Event::Load { var, register } => (var, memory(machine, var as Var), register.place()),
                Event::Define { var, register } if spills[var as Var].is_stored_at_definition() => store(var, register),
                Event::Evict { var, register } if spills[var as Var].is_stored_at_evictions() => store(var, register),
                Event::Define { .. } | Event::Evict { .. } => continue,
                Event::Read { var, operand } => {
                    machine.insts[before as usize].operands[usize::from(operand)].place = memory(machine, var as Var);
                    continue;
                }
            };
            machine.moves.push(Move { before, view: machine.regs[var as Var].view, from, to });
        }
        let locate = |(var, register): (Var, Option<Register>)| {
            register.map_or_else(|| Location::Memory(memory(machine, var)), Location::Register)
        };
        let is_needed = |passage: &&Passage| match passage.to {
            (_, Some(_)) => true,
            (var, None) if passage.is_eviction => spills[var].is_stored_at_evictions(),
            (var, None) => spills[var].is_fetched,
        };
        let transfer = |passage: &Passage| Transfer {
            view: machine.regs[passage.to.0].view,
            from: locate(passage.from),
            to: locate(passage.to),
        };
        let transfers: Vec<Transfer> =
            edge.iter().filter(is_needed).map(transfer).filter(|transfer| transfer.from != transfer.to).collect();
        if !transfers.is_empty() {
            let occupied = entries[machine.blocks[index].successors[0]].occupied;
            resolver.resolve(machine, last, transfers, occupied);
        }
    }
}

/// What must happen at the end of a block. One that branches passes its registers on as they are.
fn passages(machine: &Machine, liveness: &Liveness, block: usize, entries: &[Held], exit: &Held) -> Vec<Passage> {
    let [next] = machine.blocks[block].successors[..] else { return Vec::new() };
    let entry = &entries[next];
    let mut passages = Vec::new();
    for (argument, param) in machine.blocks[block].arguments.iter().zip(&machine.blocks[next].params) {
        let (argument, param) = (argument.index(), param.index());
        if liveness.is_used(param) {
            passages.push(Passage {
                from: (argument, exit.find(argument)),
                to: (param, entry.find(param)),
                is_eviction: false,
            });
        }
    }
    for register in entry.occupied {
        let var = entry.var(register);
        if liveness.is_defined_before(var, next) && !exit.holds(register, var) {
            passages.push(Passage { from: (var, exit.find(var)), to: (var, Some(register)), is_eviction: false });
        }
    }
    for register in exit.dirty {
        let var = exit.var(register);
        let kept = if entry.holds(register, var) { Some(register) } else { entry.find(var) };
        if liveness.is_live_in(var, next) && !kept.is_some_and(|kept| entry.dirty.contains(kept)) {
            passages.push(Passage { from: (var, Some(register)), to: (var, None), is_eviction: true });
        }
    }
    passages
}

fn weigh(machine: &Machine, events: &[(u32, Event)], edges: &[Vec<Passage>]) -> Vec<Spill> {
    let mut spills = vec![Spill::default(); machine.regs.len()];
    let mut events = events.iter().peekable();
    for (block, edge) in machine.blocks.iter().zip(edges) {
        let cost = frequency(block);
        while let Some(&(_, event)) = events.next_if(|(before, _)| (*before as usize) < block.insts.end) {
            match event {
                Event::Copy { .. } => {}
                Event::Load { var, .. } | Event::Read { var, .. } => spills[var as Var].is_fetched = true,
                Event::Define { var, .. } => spills[var as Var].cost_at_definition = cost,
                Event::Evict { var, .. } => spills[var as Var].cost_at_evictions += cost,
            }
        }
        for &Passage { from: (var, register), is_eviction, .. } in edge {
            spills[var].is_fetched |= register.is_none();
            spills[var].cost_at_evictions += if is_eviction { cost } else { 0.0 };
        }
    }
    spills
}

/// The bytes that a spilled register takes.
fn slot_bytes(view: View) -> u32 {
    match view {
        View::Zmm => 64,
        View::Ymm => 32,
        View::Xmm => 16,
        _ => 8,
    }
}

/// Gives each value that is ever in the frame its offset. Groups whose lives are apart may share one.
fn assign_slots(machine: &mut Machine, liveness: &Liveness, spills: &[Spill], edges: &[Vec<Passage>]) -> Vec<u32> {
    let groups = group(machine, liveness, spills, edges);
    let hull = |members: &Members| {
        let ranges = members.iter().map(|&var| liveness.range(var).into_inner());
        ranges.fold((u32::MAX, 0), |(start, end), (own_start, own_end)| (start.min(own_start), end.max(own_end)))
    };
    let mut groups: Vec<_> =
        groups.iter().filter(|members| !members.is_empty()).map(|members| (hull(members), members)).collect();
    groups.sort_by_key(|&((start, _), _)| start);
    let mut offsets = vec![0; spills.len()];
    // By size, the slots with the position at which each is last needed.
    let mut slots: [BinaryHeap<Reverse<(u32, u32)>>; 4] = Default::default();
    for ((start, end), members) in groups {
        let bytes = slot_bytes(machine.regs[members[0]].view);
        let slots = &mut slots[bytes.ilog2() as usize - 3];
        let offset = match slots.peek() {
            Some(&Reverse((busy_until, offset))) if busy_until < start => {
                slots.pop();
                offset
            }
            _ => machine.reserve(bytes, bytes),
        };
        slots.push(Reverse((end, offset)));
        members.iter().for_each(|&var| offsets[var] = offset);
    }
    offsets
}

type Members = SmallVec<[Var; 2]>;

/// The values that are ever in the frame, grouped so that an argument is with its parameter unless two of the group
/// would be live at once. Then nothing need be copied from memory to memory. Some groups are empty.
fn group(machine: &Machine, liveness: &Liveness, spills: &[Spill], edges: &[Vec<Passage>]) -> Vec<Members> {
    /// Bounds the pairs to be compared when two groups are joined.
    const MAX_PAIRS: usize = 64;
    let spilled = (0..spills.len()).filter(|&var| spills[var].is_fetched && machine.regs[var].constant.is_none());
    let mut groups: Vec<Members> = spilled.map(|var| smallvec![var]).collect();
    let mut numbers: FxHashMap<Var, usize> = groups.iter().map(|members| members[0]).zip(0..).collect();
    let mut blocks: Vec<usize> = (0..if groups.is_empty() { 0 } else { edges.len() }).collect();
    blocks.sort_by_key(|&block| Reverse(frequency(&machine.blocks[block]).to_bits()));
    for &Passage { from: (argument, _), to: (param, _), .. } in blocks.iter().flat_map(|&block| &edges[block]) {
        let (Some(&first), Some(&second)) = (numbers.get(&argument), numbers.get(&param)) else { continue };
        let meets_second = |&var: &Var| groups[second].iter().any(|&other| liveness.interfere(machine, var, other));
        if first != second
            && slot_bytes(machine.regs[argument].view) == slot_bytes(machine.regs[param].view)
            && groups[first].len() * groups[second].len() <= MAX_PAIRS
            && !groups[first].iter().any(meets_second)
        {
            let [small, large] =
                if groups[first].len() < groups[second].len() { [first, second] } else { [second, first] };
            for var in std::mem::take(&mut groups[small]) {
                numbers.insert(var, large);
                groups[large].push(var);
            }
        }
    }
    groups
}
