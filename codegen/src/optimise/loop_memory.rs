//! Keeps memory that a loop accesses at one fixed address in a slot, for promotion to make a value of: it is loaded
//! before the loop and, if written, stored at the exits.
//!
//! That must not touch memory that the loop would not have. So an access has to be certain once the header's test has
//! passed, and the new ones are guarded by a copy of that test.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{Access, Block, Builder, Function, Op, Operands, Terminator, Type, UnaryOp, Value};

use super::alias::{Footprint, RegionsOfValues};
use super::edit::{PRIVATE, homes, preheader};
use super::trips::{exits, last_dominator, latches};

/// More would only be spilled.
const MAX_CELLS: usize = 16;
/// How many addresses of a loop are examined.
const MAX_CANDIDATES: usize = 32;
const MAX_GUARD_SIZE: usize = 24;

/// The accesses of one loop to one address.
struct Cell {
    place: (Value, i64, Type),
    access: Access,
    insts: Vec<Value>,
    is_load_guarded: bool,
    /// `None` if it is only read.
    is_store_guarded: Option<bool>,
}

struct Touch {
    inst: Value,
    block: Block,
    footprint: Footprint,
}

/// Gives whether anything changed. A loop around one that changed waits for another round.
pub fn cache_in_slots(function: &mut Function, flow: &Flow, loops: &Loops, regions: &RegionsOfValues) -> bool {
    let homes = homes(function, flow);
    let mut has_changed = SecondaryMap::<Loop, bool>::new();
    for (current, data) in &loops.all {
        let Some(preheader) = preheader(function, flow, data.header).filter(|_| !has_changed[current]) else {
            continue;
        };
        let nest = Nest { flow, loops, current, header: data.header };
        let cells = nest.find_cells(function, regions, &homes);
        if !cells.is_empty() {
            nest.rewrite(function, preheader, &cells);
            loops.around(data.header).for_each(|around| has_changed[around] = true);
        }
    }
    has_changed.values().any(|&changed| changed)
}

struct Nest<'a> {
    flow: &'a Flow,
    loops: &'a Loops,
    current: Loop,
    header: Block,
}

impl Nest<'_> {
    fn find_cells(
        &self,
        function: &Function,
        regions: &RegionsOfValues,
        homes: &SecondaryMap<Value, Block>,
    ) -> Vec<Cell> {
        let (flow, header) = (self.flow, self.header);
        let mut touches = Vec::new();
        for &block in &self.loops.all[self.current].blocks {
            for &inst in &function.blocks[block].insts {
                if function.op(inst) == Op::Barrier {
                    return Vec::new();
                }
                touches.extend(regions.footprint(function, inst).map(|footprint| Touch { inst, block, footprint }));
            }
        }
        // Every trip that gets past the header's test runs this block.
        let exits: Vec<_> = exits(function, self.loops, self.current).collect();
        let latches = latches(flow, header).iter().copied();
        let ends = latches.chain(exits.iter().map(|&(block, _)| block).filter(|&block| block != header));
        let certain = last_dominator(flow, ends.collect());
        let has_test = exits.iter().any(|&(block, _)| block == header);
        let insts = &function.blocks[header].insts;
        let can_guard = insts.len() <= MAX_GUARD_SIZE && !insts.iter().any(|&value| function.op(value).has_effect());

        let mut candidates: Vec<&Touch> = Vec::new();
        for touch in touches.iter().filter(|touch| flow.dominates(touch.block, certain)) {
            let is_fixed =
                touch.footprint.exact.is_some_and(|(base, ..)| flow.position(homes[base]) < flow.position(header));
            let is_new = || candidates.iter().all(|other| other.footprint.exact != touch.footprint.exact);
            if is_fixed && candidates.len() < MAX_CANDIDATES && is_new() {
                candidates.push(touch);
            }
        }
        let cells = candidates.into_iter().filter_map(|first| {
            let (Op::Load(access) | Op::Store(access)) = function.op(first.inst) else { return None };
            let is_own = |touch: &&Touch| touch.footprint.exact == first.footprint.exact;
            let stores = || touches.iter().filter(is_own).filter(|touch| touch.footprint.writes);
            let is_written = stores().next().is_some();
            let mut others = touches.iter().filter(|touch| !is_own(touch) && (is_written || touch.footprint.writes));
            if others.any(|touch| touch.footprint.overlaps(&first.footprint)) {
                return None;
            }
            let needs_guard = |touch: &Touch| has_test && touch.block != header;
            let certain_store = stores().find(|touch| flow.dominates(touch.block, certain));
            let (is_load_guarded, is_store_guarded) = (needs_guard(first), certain_store.map(needs_guard));
            if is_written != certain_store.is_some()
                || !can_guard && (is_load_guarded || is_store_guarded == Some(true))
            {
                return None;
            }
            let insts = touches.iter().filter(is_own).map(|touch| touch.inst).collect();
            Some(Cell { place: first.footprint.exact?, access, insts, is_load_guarded, is_store_guarded })
        });
        let mut cells: Vec<Cell> = cells.collect();
        cells.sort_by_key(|cell| cell.is_store_guarded.is_none());
        cells.truncate(MAX_CELLS);
        cells
    }

    /// Computes, before the loop, whether its first trip gets past the header.
    fn guard(&self, builder: &mut Builder<'_>, starts: &[Value]) -> Value {
        let header = builder.function.blocks[self.header].clone();
        let Terminator::Branch(test, [yes, _]) = header.terminator else { return builder.constant(Type::BOOL, 1) };
        let mut copies: FxHashMap<Value, Value> = header.params.iter().copied().zip(starts.iter().copied()).collect();
        for value in header.insts {
            let inst = builder.function.values[value].clone();
            let args: Operands = inst.args.iter().map(|operand| *copies.get(operand).unwrap_or(operand)).collect();
            copies.insert(value, builder.push(inst.op, inst.ty, &args));
        }
        let test = *copies.get(&test).unwrap_or(&test);
        if self.loops.contains(self.current, yes.block) { test } else { builder.unary(UnaryOp::Not, test) }
    }

    fn rewrite(&self, function: &mut Function, preheader: Block, cells: &[Cell]) {
        let exits: Vec<_> = exits(function, self.loops, self.current).collect();
        let entry = function.blocks[preheader].terminator.edges()[0].clone();
        let mut builder = Builder::at(function, preheader);
        let needs_guard = cells.iter().any(|cell| cell.is_load_guarded || cell.is_store_guarded == Some(true));
        let guard = if needs_guard { self.guard(&mut builder, &entry.args) } else { builder.constant(Type::BOOL, 1) };
        let slots: Vec<Value> = cells.iter().map(|cell| builder.slot(cell.place.2.bytes().into(), 8)).collect();
        // Those that need no guard, and then the others behind it.
        let transfer = |builder: &mut Builder<'_>, is_store: bool| {
            for is_guarded in [false, true] {
                let join = builder.function.add_block();
                let condition = if is_guarded { guard } else { builder.constant(Type::BOOL, 1) };
                let inside = builder.function.add_block();
                builder.branch(condition, inside, join);
                builder.block = inside;
                for (cell, &slot) in cells.iter().zip(&slots) {
                    if Some(is_guarded) == if is_store { cell.is_store_guarded } else { Some(cell.is_load_guarded) } {
                        let (base, offset, ty) = cell.place;
                        builder.span = builder.function.values[cell.insts[0]].span;
                        let (memory, cache) = ((cell.access, builder.offset(base, offset)), (PRIVATE, slot));
                        let (from, to) = if is_store { (cache, memory) } else { (memory, cache) };
                        let value = builder.load(ty, from.0, from.1);
                        builder.store(to.0, to.1, value);
                    }
                }
                builder.jump(join);
                builder.block = join;
            }
        };
        transfer(&mut builder, false);
        builder.jump(entry);
        for (block, index) in exits.into_iter().filter(|_| cells.iter().any(|cell| cell.is_store_guarded.is_some())) {
            builder.block = builder.function.add_block();
            let edge = &mut builder.function.blocks[block].terminator.edges_mut()[index];
            let onward = std::mem::replace(edge, builder.block.into());
            transfer(&mut builder, true);
            builder.jump(onward);
        }
        for (cell, slot) in cells.iter().zip(slots) {
            for &value in &cell.insts {
                let inst = &mut function.values[value];
                inst.op = if inst.ty.is_void() { Op::Store(PRIVATE) } else { Op::Load(PRIVATE) };
                inst.args[0] = slot;
            }
        }
    }
}
