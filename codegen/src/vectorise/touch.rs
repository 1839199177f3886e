//! What a plain load or store touches, as far as can be told after the optimiser.

use weftcl_ir::{BinaryOp, Function, Op, Space, Value};

use super::prepare::Routine;
use super::without_displacement;

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub inst: Value,
    pub is_store: bool,
    space: Space,
    /// Of the kernel argument that it is derived from.
    class: Option<u16>,
    pub base: Value,
    pub displacement: i64,
    pub bytes: i64,
}

impl Touch {
    /// `None` for anything but a plain load or store.
    pub fn of(routine: &Routine, inst: Value) -> Option<Self> {
        let function = &routine.function;
        let (access, is_store, data) = match function.op(inst) {
            Op::Load(access) if !access.volatile => (access, false, inst),
            Op::Store(access) if !access.volatile => (access, true, function.args(inst)[1]),
            _ => return None,
        };
        let (base, displacement) = without_displacement(function, function.args(inst)[0]);
        let mut root = base;
        while let Op::Binary(BinaryOp::PtrAdd | BinaryOp::PtrOffset) = function.op(root) {
            root = function.args(root)[0];
        }
        let mut params = function.blocks[Function::ENTRY].params.iter().zip(&routine.classes);
        let class = params.find(|&(&param, _)| param == root).and_then(|(_, &class)| class);
        Some(Self {
            inst,
            is_store,
            space: access.space,
            class,
            base,
            displacement,
            bytes: function.ty(data).bytes().into(),
        })
    }

    pub fn may_share_allocation(&self, other: &Self) -> bool {
        let spaces_meet = self.space == other.space || self.space == Space::Generic || other.space == Space::Generic;
        spaces_meet && self.class.zip(other.class).is_none_or(|(a, b)| a == b)
    }

    /// For one work-item, while the base has one value.
    pub fn may_overlap(&self, other: &Self) -> bool {
        if self.base == other.base {
            (1 - self.bytes..other.bytes).contains(&self.displacement.wrapping_sub(other.displacement))
        } else {
            self.may_share_allocation(other)
        }
    }
}
