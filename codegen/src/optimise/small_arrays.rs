//! Frees slots that promotion alone cannot. An array of a few elements is indexed by comparing and selecting, which
//! costs far less than a gather or a scatter, and stores to a slot that nothing reads are dropped.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Builder, Conversion, Function, Op, Predicate, Scalar, Slot, Type, Value};

use super::edit::PRIVATE;
use super::slots::{SlotAccess, SlotUses};

const MAX_ELEMENTS: u64 = 4;

#[derive(Clone, Copy, Default, PartialEq)]
enum Fate {
    #[default]
    Kept,
    Dropped,
    Selected(Slot, Type),
}

/// Gives whether anything changed. Promotion does the rest.
pub fn free_small_arrays(function: &mut Function, flow: &Flow) -> bool {
    let SlotUses { mut accesses, escapes, .. } = SlotUses::of(function, flow);
    accesses.sort_by_key(|access| access.place.slot);
    let mut fates = SecondaryMap::<Value, Fate>::new();
    for accesses in accesses.chunk_by(|a, b| a.place.slot == b.place.slot) {
        let slot = accesses[0].place.slot;
        let is_element = |access: &&SlotAccess| {
            let bytes = u64::from(access.ty.bytes());
            function.slots[slot].size <= MAX_ELEMENTS * bytes
                && offsets(function, function.args(access.inst)[0])
                    .all(|offset| 1 << zero_bits(function, offset, 6) >= bytes)
        };
        let indexed = || accesses.iter().filter(|access| access.place.offset.is_none());
        if escapes[slot] {
            continue;
        } else if accesses.iter().all(|access| access.is_write) {
            accesses.iter().for_each(|access| fates[access.inst] = Fate::Dropped);
        } else if indexed().all(|access| is_element(&access)) {
            indexed().for_each(|access| fates[access.inst] = Fate::Selected(slot, access.ty));
        }
    }
    if fates.is_empty() {
        return false;
    }
    for &block in &flow.order {
        for value in std::mem::take(&mut function.blocks[block].insts) {
            match fates[value] {
                Fate::Kept => function.blocks[block].insts.push(value),
                Fate::Dropped => {}
                Fate::Selected(slot, ty) => {
                    let span = function.values[value].span;
                    select_element(&mut Builder { function, block, span }, value, slot, ty);
                }
            }
        }
    }
    true
}

/// What is added to a slot's address to make this one.
fn offsets(function: &Function, address: Value) -> impl Iterator<Item = Value> {
    let chain = std::iter::successors(Some(address), |&address| function.args(address).first().copied());
    chain.filter_map(|address| function.args(address).get(1).copied())
}

/// How many of the lowest bits, up to three, are surely zero.
fn zero_bits(function: &Function, value: Value, depth: u32) -> u32 {
    let operand = |index: usize| zero_bits(function, function.args(value)[index], depth - 1);
    let bits = match function.op(value) {
        Op::Const(bits) => bits.trailing_zeros(),
        _ if depth == 0 => 0,
        Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend) => operand(0),
        Op::Binary(BinaryOp::Shl) => operand(0) + function.as_constant(function.args(value)[1]).unwrap_or(0) as u32,
        Op::Binary(BinaryOp::Mul) => operand(0) + operand(1),
        Op::Binary(BinaryOp::And) => operand(0).max(operand(1)),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub) => operand(0).min(operand(1)),
        _ => 0,
    };
    bits.min(3)
}

fn select_element(builder: &mut Builder<'_>, access: Value, slot: Slot, ty: Type) {
    let args = builder.function.values[access].args.clone();
    let mut offset = builder.constant(Type::I32, 0);
    for step in offsets(builder.function, args[0]).collect::<Vec<_>>() {
        let step = builder.convert(Conversion::Truncate, Scalar::I32, step);
        offset = builder.binary(BinaryOp::Add, offset, step);
    }
    let start = builder.function.leaf(Op::SlotAddress(slot), Type::ADDRESS);
    let mut chosen = builder.undef(ty);
    for place in
        (0..builder.function.slots[slot].size / u64::from(ty.bytes())).map(|index| index * u64::from(ty.bytes()))
    {
        let (address, is_here) =
            (builder.offset(start, place as i64), builder.compare_with(Predicate::Eq, offset, place));
        let old = builder.load(ty, PRIVATE, address);
        match args.get(1) {
            Some(&stored) => {
                let new = builder.select(is_here, stored, old);
                builder.store(PRIVATE, address, new);
            }
            None => chosen = builder.select(is_here, old, chosen),
        }
    }
    if args.len() == 1 {
        let inst = &mut builder.function.values[access];
        (inst.op, inst.args[0]) = (Op::Convert(Conversion::Bitcast), chosen);
        builder.function.blocks[builder.block].insts.push(access);
    }
}
