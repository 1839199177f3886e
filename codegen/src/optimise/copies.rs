//! Replaces `Copy` and `Clear` by loads and stores, in the sizes in which the slots concerned are otherwise used, so
//! that promotion finds whole fields. A slot that only ever holds a copy of constant memory is read from there instead.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{
    Access, BinaryOp, Block, Builder, Edge, Function, Inst, Op, Predicate, Scalar, Slot, Space, Type, Value,
};

use super::alias::{Regions, RegionsOfValues};
use super::edit::{Substitution, split_address};
use super::slots::{Place, SlotUses};

/// Longer runs become loops.
const MAX_STRAIGHT_BYTES: u64 = 256;
/// Unless a slot may yet be promoted.
const MAX_STRAIGHT_SLOT_BYTES: u64 = 1024;
/// How many loads are made before their stores.
const BATCH: usize = 16;

fn is_bulk(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Op::Copy { .. } | Op::Clear(_))
}

pub fn has_copies(function: &Function) -> bool {
    function.insts().any(|value| is_bulk(function, value))
}

/// Gives whether a slot was replaced.
pub fn read_constants_in_place(function: &mut Function, flow: &Flow, regions: &RegionsOfValues) -> bool {
    let uses = SlotUses::of(function, flow);
    let mut writes = SecondaryMap::<Slot, u32>::new();
    uses.accesses.iter().for_each(|access| writes[access.place.slot] += u32::from(access.is_write));
    let (mut substitution, mut addresses) = (Substitution::default(), Vec::new());
    let mut is_replaced = SecondaryMap::<Slot, bool>::new();
    // In flow order, so a copy of a copy is found after it.
    for access in uses.accesses.iter().filter(|access| access.is_write) {
        let slot = access.place.slot;
        let (Op::Copy { source: read, .. }, &[target, source, bytes]) =
            (function.op(access.inst), function.args(access.inst))
        else {
            continue;
        };
        let (base, offset) = split_address(function, source);
        let is_available = function.op(base).is_leaf() && function.op(base) != Op::Param
            || function.blocks[Function::ENTRY].params.contains(&base);
        let is_constant =
            regions.of(base) == Regions::CONSTANT || uses.place(base).is_some_and(|place| is_replaced[place.slot]);
        let is_whole = function.op(target) == Op::SlotAddress(slot)
            && function.as_constant(bytes) == Some(function.slots[slot].size);
        if is_available && is_constant && is_whole && writes[slot] == 1 && !uses.escapes[slot] && !read.volatile {
            let moved = [base, function.constant(Type::I64, offset as u64)];
            let address = function.add_inst(Op::Binary(BinaryOp::PtrAdd), Type::ADDRESS, &moved, function.span);
            substitution.set(target, address);
            is_replaced[slot] = true;
            addresses.push(address);
        }
    }
    if addresses.is_empty() {
        return false;
    }
    let mut is_dropped = SecondaryMap::<Value, bool>::new();
    for access in uses.accesses.iter().filter(|access| is_replaced[access.place.slot]) {
        match &mut function.values[access.inst].op {
            _ if access.is_write => is_dropped[access.inst] = true,
            Op::Load(read) | Op::Copy { source: read, .. } => read.space = Space::Constant,
            _ => {}
        }
    }
    function.blocks.values_mut().for_each(|block| block.insts.retain(|&value| !is_dropped[value]));
    function.blocks[Function::ENTRY].insts.splice(0..0, addresses);
    substitution.apply(function, &flow.order);
    true
}

/// The types that a slot is accessed with.
#[derive(Clone, Default)]
struct Shape {
    fields: BTreeMap<i64, Type>,
    /// At offsets that are not constant.
    element: Option<Type>,
}

struct Expander {
    uses: SlotUses,
    shapes: SecondaryMap<Slot, Shape>,
}

pub fn expand_copies(function: &mut Function, flow: &Flow) {
    let mut expander = Expander { uses: SlotUses::of(function, flow), shapes: SecondaryMap::new() };
    expander.find_shapes(function, flow);
    for &block in &flow.order {
        if !function.blocks[block].insts.iter().any(|&value| is_bulk(function, value)) {
            continue;
        }
        let data = &mut function.blocks[block];
        let (insts, terminator) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator));
        let mut builder = Builder::at(function, block);
        for value in insts {
            if is_bulk(builder.function, value) {
                let inst = builder.function.values[value].clone();
                builder.span = inst.span;
                expander.expand(&mut builder, &inst);
            } else {
                builder.function.blocks[builder.block].insts.push(value);
            }
        }
        builder.terminate(terminator);
    }
}

impl Expander {
    fn fixed_place(&self, address: Value) -> Option<(Slot, i64)> {
        let Place { slot, offset } = self.uses.place(address)?;
        Some((slot, offset?.into()))
    }

    fn find_shapes(&mut self, function: &Function, flow: &Flow) {
        for access in self.uses.accesses.iter().filter(|access| !access.ty.is_void()) {
            let shape = &mut self.shapes[access.place.slot];
            match access.place.offset {
                Some(offset) => _ = shape.fields.entry(offset.into()).or_insert(access.ty),
                None => shape.element = Some(access.ty),
            }
        }
        let insts = flow.order.iter().flat_map(|&block: &Block| &function.blocks[block].insts);
        let between_slots = insts.filter_map(|&value| match (function.op(value), function.args(value)) {
            (Op::Copy { .. }, &[target, source, bytes]) => {
                let bytes = function.as_constant(bytes).filter(|&bytes| bytes <= MAX_STRAIGHT_SLOT_BYTES)?;
                Some(([self.fixed_place(target)?, self.fixed_place(source)?], bytes as i64))
            }
            _ => None,
        });
        let copies: Vec<_> = between_slots.collect();
        // Shapes flow back from the readers to the first writer, and then forward.
        let backward = copies.iter().rev().map(|&([target, source], bytes)| (target, source, bytes));
        let forward = copies.iter().map(|&([target, source], bytes)| (source, target, bytes));
        for ((known, start), (other, other_start), bytes) in backward.chain(forward) {
            let fields: Vec<_> =
                self.shapes[known].fields.range(start..start + bytes).map(|(&at, &ty)| (at, ty)).collect();
            for (offset, ty) in fields {
                self.shapes[other].fields.entry(offset - start + other_start).or_insert(ty);
            }
        }
    }

    /// The type in which to move the bytes at `offset` from these addresses, of which `left` remain.
    fn chunk(&self, addresses: &[Value], offset: i64, mut left: u64) -> Type {
        let mut widest = 4;
        for (slot, start) in addresses.iter().filter_map(|&address| self.fixed_place(address)) {
            let shape = &self.shapes[slot];
            match shape.fields.range(start + offset..).next() {
                Some((&at, &ty)) if at == start + offset && u64::from(ty.bytes()) <= left => return ty,
                Some((&at, _)) if at > start + offset => left = left.min((at - start - offset) as u64),
                _ => {}
            }
            widest = widest.max(shape.element.map_or(0, Type::bytes));
        }
        let alignment = 1 << offset.trailing_zeros().min(3);
        integer(u64::from(widest).min(1 << left.ilog2()).min(alignment))
    }

    fn expand(&self, builder: &mut Builder<'_>, inst: &Inst) {
        let (addresses, count) = (&inst.args[..inst.args.len() - 1], inst.args[inst.args.len() - 1]);
        let Some(bytes) = builder.function.as_constant(count) else {
            return move_in_loop(builder, inst, Type::I8, count);
        };
        let is_promotable = |&address: &Value| {
            self.fixed_place(address)
                .is_some_and(|(slot, _)| !self.uses.escapes[slot] && self.shapes[slot].element.is_none())
        };
        let mut done = 0;
        if bytes > if addresses.iter().any(is_promotable) { MAX_STRAIGHT_SLOT_BYTES } else { MAX_STRAIGHT_BYTES } {
            let ty = integer(self.chunk(addresses, 0, bytes).bytes().max(4).into());
            done = bytes - bytes % u64::from(ty.bytes());
            let count = builder.constant(Type::I64, done);
            move_in_loop(builder, inst, ty, count);
        }
        let mut chunks = Vec::new();
        while done < bytes {
            let ty = self.chunk(addresses, done as i64, bytes - done);
            chunks.push((builder.constant(Type::I64, done), ty));
            done += u64::from(ty.bytes());
        }
        chunks.chunks(BATCH).for_each(|batch| move_chunks(builder, inst, batch));
    }
}

fn integer(bytes: u64) -> Type {
    Type::new(Scalar::int_of_bytes(bytes as u32).unwrap_or(Scalar::I8), 1)
}

/// Copies or clears a value of each type at its offset.
fn move_chunks(builder: &mut Builder<'_>, inst: &Inst, chunks: &[(Value, Type)]) {
    let (target, source): (Access, Option<Access>) = match inst.op {
        Op::Copy { target, source } => (target, Some(source)),
        Op::Clear(target) => (target, None),
        _ => return,
    };
    let values = chunks.iter().map(|&(offset, ty)| match source {
        Some(access) => {
            let address = builder.binary(BinaryOp::PtrAdd, inst.args[1], offset);
            builder.load(ty, access, address)
        }
        None => builder.constant(ty, 0),
    });
    for (value, &(offset, _)) in values.collect::<Vec<_>>().into_iter().zip(chunks) {
        let address = builder.binary(BinaryOp::PtrAdd, inst.args[0], offset);
        builder.store(target, address, value);
    }
}

/// `bytes` is a multiple of the size of `ty`.
fn move_in_loop(builder: &mut Builder<'_>, inst: &Inst, ty: Type, bytes: Value) {
    let [header, body, exit] = std::array::from_fn(|_| builder.function.add_block());
    let (zero, offset) = (builder.constant(Type::I64, 0), builder.function.add_param(header, Type::I64));
    builder.jump(Edge::new(header, &[zero]));
    builder.block = header;
    let goes_on = builder.compare(Predicate::ULt, offset, bytes);
    builder.branch(goes_on, body, exit);
    builder.block = body;
    move_chunks(builder, inst, &[(offset, ty)]);
    let next = builder.binary_with(BinaryOp::Add, offset, ty.bytes().into());
    builder.jump(Edge::new(header, &[next]));
    builder.block = exit;
}
