//! Lets the gangs of a group take turns at barriers, without copying any code.
//!
//! At a barrier a gang notes where it stopped, and the next gang runs. When its turn comes again it jumps back there.
//! A value that is live across a barrier is stored once, where it is defined, and loaded where a barrier may have
//! come between; one that is cheap to compute from the gang's number is computed again instead.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Block, Builder, Edge, Function, Op, Operands, Predicate, Scalar, Type, Value};

use super::layout::ARENA;
use super::{load_held, store_held};

/// The most instructions that computing a value again may take.
const MAX_RECOMPUTED: u32 = 12;

/// The loop over a group's gangs.
pub(super) struct Turns {
    /// Every turn begins here. It and the blocks made before it dominate the gang's code, and define values that
    /// need no saving.
    pub head: Block,
    /// Where a gang starts the kernel; made right after `head`.
    pub start: Block,
    /// Where a gang has finished the kernel; still open.
    pub finish: Block,
    /// Passes the turn on. Its parameter says whether any gang so far in this round is unfinished.
    pub latch: Block,
    /// In `head`: the `I32` number of the gang, and what `latch` was last told.
    pub gang: Value,
    pub any_unfinished: Value,
    /// Whether this is the group's first round.
    pub is_first_round: Value,
    pub gang_count: u64,
    pub arena: Value,
}

/// `stops` end at a barrier. Saved values go in the arena from `offset`; returns where they end.
pub(super) fn split(function: &mut Function, turns: &Turns, stops: &[Block], offset: u64) -> u64 {
    let resumes: Vec<Block> = stops.iter().flat_map(|&stop| function.blocks[stop].terminator.successors()).collect();
    let flow = Flow::of(function);
    remove_unused(function, &flow, turns.start);
    let mut saver = Saver {
        turns,
        homes: SecondaryMap::new(),
        recipes: FxHashMap::default(),
        places: FxHashMap::default(),
        end: offset,
    };
    let stale = saver.stale_uses(function, &flow, &resumes);
    let state = saver.reserve(Type::I32);
    saver.rewrite(function, &flow, &stale);

    let mut out = Builder::at(function, turns.head);
    let state = saver.address(&mut out, state, Type::I32);
    let dispatch = out.function.add_block();
    out.branch(turns.is_first_round, turns.start, dispatch);
    out.block = dispatch;
    let stopped_at = out.load(Type::I32, ARENA, state);
    let mut targets: Vec<Edge> = resumes.into_iter().map(Edge::from).collect();
    targets.push(Edge::new(turns.latch, &[turns.any_unfinished]));
    jump_by_number(&mut out, stopped_at, 0, &targets);

    let unfinished = out.constant(Type::BOOL, 1);
    for (number, &block) in stops.iter().chain([&turns.finish]).enumerate() {
        out.block = block;
        let number = out.constant(Type::I32, number as u64);
        out.store(ARENA, state, number);
        out.jump(Edge::new(turns.latch, &[if block == turns.finish { turns.any_unfinished } else { unfinished }]));
    }
    saver.end
}

/// The vectoriser leaves instructions that nothing needs, which must not make their operands worth saving.
fn remove_unused(function: &mut Function, flow: &Flow, start: Block) {
    let mut used = EntitySet::new();
    for &block in flow.order.iter().rev().filter(|block| block.index() >= start.index()) {
        used.extend(function.blocks[block].terminator.operands());
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.reverse();
        insts.retain(|&inst| {
            let is_needed = used.contains(inst) || function.op(inst).has_effect();
            used.extend(function.args(inst).iter().copied().filter(|_| is_needed));
            is_needed
        });
        insts.reverse();
        function.blocks[block].insts = insts;
    }
}

/// A binary search for `targets[number - first]`.
fn jump_by_number(out: &mut Builder<'_>, number: Value, first: usize, targets: &[Edge]) {
    if let [only] = targets {
        return out.jump(only.clone());
    }
    let (lower, upper) = targets.split_at(targets.len() / 2);
    let is_lower = out.compare_with(Predicate::ULt, number, (first + lower.len()) as u64);
    let blocks = [out.function.add_block(), out.function.add_block()];
    out.branch(is_lower, blocks[0], blocks[1]);
    out.block = blocks[0];
    jump_by_number(out, number, first, lower);
    out.block = blocks[1];
    jump_by_number(out, number, first + lower.len(), upper);
}

struct Saver<'a> {
    turns: &'a Turns,
    /// The block that defines each value of the gang's own code.
    homes: SecondaryMap<Value, Option<Block>>,
    /// For those that can be computed again: how many instructions that takes, and the original operands.
    recipes: FxHashMap<Value, (u32, Operands)>,
    /// The offset of each saved value's copies, one for each gang.
    places: FxHashMap<Value, u64>,
    end: u64,
}

impl Saver<'_> {
    /// The values that each block may reach after a barrier, and not through their definition.
    fn stale_uses(&mut self, function: &Function, flow: &Flow, resumes: &[Block]) -> FxHashSet<(Value, Block)> {
        let mut users = SecondaryMap::<Value, Vec<Block>>::new();
        for &block in flow.order.iter().filter(|block| block.index() >= self.turns.start.index()) {
            let data = &function.blocks[block];
            data.params.iter().chain(&data.insts).for_each(|&value| self.homes[value] = Some(block));
            for &inst in &data.insts {
                if let Some(cost) = self.cost(function, inst) {
                    self.recipes.insert(inst, (cost, function.args(inst).into()));
                }
            }
            let operands = data.insts.iter().flat_map(|&inst| function.args(inst)).copied();
            for operand in operands.chain(data.terminator.operands()) {
                if self.homes[operand].is_some_and(|home| home != block) && users[operand].last() != Some(&block) {
                    users[operand].push(block);
                }
            }
        }
        let resumes: FxHashSet<Block> = resumes.iter().copied().collect();
        // Each holds the last value that was live into, or stale in, a block.
        let mut live = SecondaryMap::<Block, Option<Value>>::new();
        let mut stale_in = SecondaryMap::<Block, Option<Value>>::new();
        let mut stale = FxHashSet::default();
        for (value, blocks) in users.iter().filter(|(_, blocks)| !blocks.is_empty()) {
            let (mut work, mut crossed) = (blocks.clone(), Vec::new());
            while let Some(block) = work.pop() {
                if Some(block) != self.homes[value] && live[block].replace(value) != Some(value) {
                    crossed.extend(resumes.get(&block).copied());
                    work.extend(flow.predecessors(block));
                }
            }
            if !crossed.is_empty() && !self.recipes.contains_key(&value) {
                let place = self.reserve(function.ty(value));
                self.places.insert(value, place);
            }
            while let Some(block) = crossed.pop() {
                if live[block] == Some(value) && stale_in[block].replace(value) != Some(value) {
                    crossed.extend(function.blocks[block].terminator.successors());
                }
            }
            stale.extend(blocks.iter().filter(|&&block| stale_in[block] == Some(value)).map(|&block| (value, block)));
        }
        stale
    }

    fn cost(&self, function: &Function, inst: Value) -> Option<u32> {
        let is_slow = matches!(function.op(inst), Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem)
            if function.as_constant(function.args(inst)[1]).is_none());
        let operands = function.args(inst).iter().filter(|&&arg| self.homes[arg].is_some());
        let cost = 1 + operands.map(|arg| Some(self.recipes.get(arg)?.0)).sum::<Option<u32>>()?;
        (function.op(inst).is_pure() && !is_slow && cost <= MAX_RECOMPUTED).then_some(cost)
    }

    fn reserve(&mut self, ty: Type) -> u64 {
        let bytes = saved_bytes(ty);
        let place = self.end.next_multiple_of(bytes);
        self.end = place + bytes * self.turns.gang_count;
        place
    }

    fn address(&self, out: &mut Builder<'_>, place: u64, ty: Type) -> Value {
        let offset = out.binary_with(BinaryOp::Mul, self.turns.gang, saved_bytes(ty));
        let own = out.binary(BinaryOp::PtrOffset, self.turns.arena, offset);
        out.offset(own, place as i64)
    }

    fn rewrite(&self, function: &mut Function, flow: &Flow, stale: &FxHashSet<(Value, Block)>) {
        for &block in flow.order.iter().filter(|block| block.index() >= self.turns.start.index()) {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            let mut out = Builder::at(function, block);
            let fresh = |out: &mut Builder<'_>, value: Value| {
                if stale.contains(&(value, block)) { self.restore(out, value) } else { value }
            };
            for param in out.function.blocks[block].params.clone() {
                self.save(&mut out, param);
            }
            for inst in insts {
                let args: Operands =
                    out.function.values[inst].args.clone().into_iter().map(|arg| fresh(&mut out, arg)).collect();
                out.function.values[inst].args = args;
                out.function.blocks[block].insts.push(inst);
                self.save(&mut out, inst);
            }
            let mut terminator = std::mem::take(&mut out.function.blocks[block].terminator);
            terminator.map_operands(|operand| fresh(&mut out, operand));
            out.terminate(terminator);
        }
    }

    fn save(&self, out: &mut Builder<'_>, value: Value) {
        if let Some(&place) = self.places.get(&value) {
            let address = self.address(out, place, out.ty(value));
            store_held(out, address, value);
        }
    }

    fn restore(&self, out: &mut Builder<'_>, value: Value) -> Value {
        let (op, ty) = (out.function.op(value), out.ty(value));
        if let Some(&place) = self.places.get(&value) {
            let address = self.address(out, place, ty);
            return load_held(out, ty, address);
        }
        let Some((_, recipe)) = self.recipes.get(&value) else { return value };
        let args: Operands = recipe.iter().map(|&arg| self.restore(out, arg)).collect();
        out.push(op, ty, &args)
    }
}

fn saved_bytes(ty: Type) -> u64 {
    if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::I32) } else { ty }.bytes().into()
}
