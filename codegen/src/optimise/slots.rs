//! Finds how a function uses its slots: the addresses made from each, the accesses through those, and escapes.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Block, Function, Op, Slot, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub slot: Slot,
    /// `None` if it is not constant.
    pub offset: Option<i32>,
}

#[derive(Clone, Copy)]
pub struct SlotAccess {
    pub inst: Value,
    pub block: Block,
    pub place: Place,
    pub is_write: bool,
    /// Void for `Copy` and `Clear`.
    pub ty: Type,
}

pub struct SlotUses {
    places: SecondaryMap<Value, Option<Place>>,
    /// In the order of the flow.
    pub accesses: Vec<SlotAccess>,
    /// Whether an address is used in any other way. A volatile access is none: nothing else can see the slot.
    pub escapes: SecondaryMap<Slot, bool>,
}

impl SlotUses {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let mut uses = Self { places: SecondaryMap::new(), accesses: Vec::new(), escapes: SecondaryMap::new() };
        uses.places.resize(function.values.len());
        for (value, inst) in &function.values {
            if let Op::SlotAddress(slot) = inst.op {
                uses.places[value] = Some(Place { slot, offset: Some(0) });
            }
        }
        for &block in &flow.order {
            let data = &function.blocks[block];
            for &value in &data.insts {
                for (position, &operand) in function.args(value).iter().enumerate() {
                    if let Some(place) = uses.places[operand] {
                        uses.record(function, block, value, position, place);
                    }
                }
            }
            for place in data.terminator.operands().filter_map(|operand| uses.places[operand]) {
                uses.escapes[place.slot] = true;
            }
        }
        uses
    }

    pub fn place(&self, address: Value) -> Option<Place> {
        self.places[address]
    }

    fn record(&mut self, function: &Function, block: Block, inst: Value, position: usize, place: Place) {
        let args = function.args(inst);
        let (is_write, ty) = match (function.op(inst), position) {
            (Op::Binary(BinaryOp::PtrAdd), 0) => {
                let step = function.as_constant(args[1]).and_then(|bits| i32::try_from(bits as i64).ok());
                let offset = place.offset.zip(step).and_then(|(offset, step)| offset.checked_add(step));
                return self.places[inst] = Some(Place { offset, ..place });
            }
            (Op::Load(_), 0) => (false, function.ty(inst)),
            (Op::Store(_), 0) => (true, function.ty(args[1])),
            (Op::Copy { .. } | Op::Clear(_), 0) => (true, Type::VOID),
            (Op::Copy { .. }, 1) => (false, Type::VOID),
            _ => return self.escapes[place.slot] = true,
        };
        self.accesses.push(SlotAccess { inst, block, place, is_write, ty });
    }
}
