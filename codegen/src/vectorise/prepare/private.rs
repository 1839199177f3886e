//! Lays out the private variables that the optimiser left in memory, for a whole vector of work-items.
//!
//! A variable whose address goes nowhere but to its own aligned accesses is interleaved: element `i` of all lanes
//! lies together, so an index that is the same in all lanes is one vector access. Any other variable lies whole,
//! one lane after another.

use cranelift_entity::{EntitySet, SecondaryMap};
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Builder, Conversion, Function, Op, Scalar, Slot, Type, Value};

use super::roots::Roots;

/// The alignment of each frame: that of the widest vector type.
const FRAME_ALIGN: u64 = 128;

/// What a function's variables are placed from.
pub(super) struct Frame {
    /// The start of this vector's private memory.
    pub base: Value,
    /// The `I32` number of the lane.
    pub lane: Value,
    pub lanes: u64,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// From the start of the frame.
    offset: u64,
    /// The size of the pieces that are interleaved, or 0 if the variable lies whole.
    granule: u64,
    /// From one lane's whole variable to the next.
    stride: u64,
}

/// The slots whose addresses are put to any use but loads, stores and comparison with each other.
pub(super) fn escaping_slots(function: &Function, flow: &Flow, roots: &Roots) -> EntitySet<Slot> {
    let mut escaping = EntitySet::new();
    let mut escape = |values: &[Value]| {
        for &value in values {
            if let Op::SlotAddress(slot) = function.op(roots.root(value)) {
                escaping.insert(slot);
            }
        }
    };
    for data in flow.order.iter().map(|&block| &function.blocks[block]) {
        for &value in data.params.iter().chain(&data.insts) {
            let args = function.args(value);
            if roots.root(value) == value {
                escape(roots.sources(function, value));
            }
            match function.op(value) {
                Op::Select => {}
                Op::Load(_) | Op::Store(_) | Op::Binary(BinaryOp::PtrAdd) => escape(&args[1..]),
                Op::Compare(_) | Op::Binary(BinaryOp::Sub) if roots.root(args[0]) == roots.root(args[1]) => {}
                _ => escape(args),
            }
        }
        if let weftcl_ir::Terminator::Return(values) = &data.terminator {
            escape(values);
        }
    }
    escaping
}

/// Replaces the slots of a function whose addresses have been narrowed. Returns the size of the frame.
pub(super) fn lay_out(function: &mut Function, flow: &Flow, frame: &Frame, mut whole: EntitySet<Slot>) -> u64 {
    if function.slots.is_empty() {
        return 0;
    }
    let zeros = trailing_zeros(function, flow);
    let mut places = SecondaryMap::<Slot, Place>::new();
    for inst in flow.order.iter().flat_map(|&block| &function.blocks[block].insts) {
        if let Some((slot, offset, bytes)) = slot_access(function, *inst) {
            places[slot].granule = places[slot].granule.max(bytes);
            if frame.lanes == 1 || zeros[offset] < bytes.ilog2() {
                whole.insert(slot);
            }
        }
    }
    let mut end = 0u64;
    for (slot, data) in &function.slots {
        let granule = if whole.contains(slot) { 0 } else { places[slot].granule };
        let align = u64::from(data.align).max(granule).max(1);
        let room_to_align = if align > FRAME_ALIGN { align } else { 0 };
        let stride = data.size.next_multiple_of(align);
        let offset = end.next_multiple_of((align * frame.lanes).min(FRAME_ALIGN));
        places[slot] = Place { offset, granule, stride };
        end = offset + stride * frame.lanes + room_to_align;
    }
    interleave_accesses(function, flow, frame, &places);
    place_whole_variables(function, frame, &places);
    end.next_multiple_of(FRAME_ALIGN)
}

/// The slot, offset and size of a load or store of a private variable.
fn slot_access(function: &Function, inst: Value) -> Option<(Slot, Value, u64)> {
    let data = match function.op(inst) {
        Op::Load(_) => inst,
        Op::Store(_) => function.args(inst)[1],
        _ => return None,
    };
    let address = &function.values[function.args(inst)[0]];
    match (address.op, address.args.as_slice()) {
        (Op::Binary(BinaryOp::PtrOffset), &[root, offset]) => match function.op(root) {
            Op::SlotAddress(slot) => Some((slot, offset, function.ty(data).bytes().into())),
            _ => None,
        },
        _ => None,
    }
}

/// How many low bits of each integer are surely zero, up to the three that the widest access needs.
fn trailing_zeros(function: &Function, flow: &Flow) -> SecondaryMap<Value, u32> {
    use BinaryOp::*;
    const ENOUGH: u32 = 3;
    let mut zeros = SecondaryMap::with_default(ENOUGH);
    for (value, inst) in &function.values {
        match inst.op {
            Op::Const(bits) => zeros[value] = bits.trailing_zeros().min(ENOUGH),
            Op::Undef | Op::SlotAddress(_) | Op::GlobalAddress(_) => zeros[value] = 0,
            _ => {}
        }
    }
    function.blocks[Function::ENTRY].params.iter().for_each(|&param| zeros[param] = 0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for data in flow.order.iter().map(|&block| &function.blocks[block]) {
            for &inst in &data.insts {
                let args = function.args(inst);
                let found = match function.op(inst) {
                    Op::Binary(Add | Sub | Or | Xor) => zeros[args[0]].min(zeros[args[1]]),
                    Op::Binary(And) => zeros[args[0]].max(zeros[args[1]]),
                    Op::Binary(Mul) => zeros[args[0]] + zeros[args[1]],
                    Op::Binary(Shl) => {
                        zeros[args[0]]
                            + function
                                .as_constant(args[1])
                                .map_or(0, |count| count as u32 % function.ty(inst).scalar.bits())
                    }
                    Op::Select => zeros[args[1]].min(zeros[args[2]]),
                    _ => 0,
                };
                zeros[inst] = found.min(ENOUGH);
            }
            for edge in data.terminator.edges() {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    changed |= zeros[arg] < zeros[param];
                    zeros[param] = zeros[param].min(zeros[arg]);
                }
            }
        }
    }
    zeros
}

fn interleave_accesses(function: &mut Function, flow: &Flow, frame: &Frame, places: &SecondaryMap<Slot, Place>) {
    use BinaryOp::*;
    for &block in &flow.order {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut out = Builder::at(function, block);
        for inst in insts {
            if let Some((slot, mut offset, bytes)) = slot_access(out.function, inst)
                && let place @ Place { granule: granule @ 1.., .. } = places[slot]
            {
                let mut within_row = out.binary_with(Mul, frame.lane, granule);
                if bytes < granule {
                    let within_granule = out.binary_with(And, offset, granule - 1);
                    within_row = out.binary(Add, within_row, within_granule);
                    offset = out.binary_with(And, offset, granule.wrapping_neg());
                }
                let row = out.binary_with(Mul, offset, frame.lanes);
                let offset = out.binary(Add, row, within_row);
                let start = out.offset(frame.base, place.offset as i64);
                out.function.values[inst].args[0] = out.binary(PtrOffset, start, offset);
            }
            out.function.blocks[block].insts.push(inst);
        }
    }
}

/// An interleaved variable gets such an address too, which is only ever compared.
fn place_whole_variables(function: &mut Function, frame: &Frame, places: &SecondaryMap<Slot, Place>) {
    let body = std::mem::take(&mut function.blocks[Function::ENTRY].insts);
    let slots = std::mem::take(&mut function.slots);
    let mut out = Builder::at(function, Function::ENTRY);
    let lane = out.convert(Conversion::ZeroExtend, Scalar::I64, frame.lane);
    let mut addresses = SecondaryMap::new();
    for (slot, data) in &slots {
        let mut start = out.offset(frame.base, places[slot].offset as i64);
        if u64::from(data.align) > FRAME_ALIGN {
            start = out.binary_with(BinaryOp::Add, start, u64::from(data.align) - 1);
            start = out.binary_with(BinaryOp::And, start, u64::from(data.align).wrapping_neg());
        }
        let distance = out.binary_with(BinaryOp::Mul, lane, places[slot].stride);
        let address = out.binary(BinaryOp::PtrAdd, start, distance);
        addresses[out.function.leaf(Op::SlotAddress(slot), Type::ADDRESS)] = Some(address);
    }
    function.blocks[Function::ENTRY].insts.extend(body);
    crate::vectorise::substitute(function, |value| addresses[value]);
}
