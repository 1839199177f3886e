//! Arithmetic on masks, folded as it is written so that code under a full mask never mentions one.

use weftcl_ir::{BinaryOp, Block, Op, Type, UnaryOp, Value};

use super::{Emitter, Parts};
use crate::vectorise::shape::Across;

impl Emitter<'_, '_> {
    pub(super) fn constant_mask(&mut self, on: bool) -> Value {
        self.out.constant(Type::BOOL.with_lanes(self.lanes), on.into())
    }

    pub(super) fn is_full(&self, mask: Value) -> bool {
        self.out.function.as_constant(mask) == Some(1)
    }

    pub(super) fn both(&mut self, a: Value, b: Value) -> Value {
        self.combine(BinaryOp::And, 1, a, b)
    }

    pub(super) fn either(&mut self, a: Value, b: Value) -> Value {
        self.combine(BinaryOp::Or, 0, a, b)
    }

    fn combine(&mut self, op: BinaryOp, identity: u64, a: Value, b: Value) -> Value {
        match (self.out.function.as_constant(a), self.out.function.as_constant(b)) {
            _ if a == b => a,
            (Some(bits), _) => {
                if bits == identity {
                    b
                } else {
                    a
                }
            }
            (_, Some(bits)) => {
                if bits == identity {
                    a
                } else {
                    b
                }
            }
            _ => self.out.binary(op, a, b),
        }
    }

    pub(super) fn blend(&mut self, mask: Value, new: Value, old: Value) -> Value {
        if self.is_full(mask) || self.out.function.op(old) == Op::Undef { new } else { self.out.select(mask, new, old) }
    }

    /// Whether any lane of any of the masks is on.
    pub(super) fn any(&mut self, masks: &[Value]) -> Value {
        self.reduce(masks, Op::Any, Self::either)
    }

    pub(super) fn all(&mut self, masks: &[Value]) -> Value {
        self.reduce(masks, Op::All, Self::both)
    }

    fn reduce(&mut self, masks: &[Value], op: Op, merge: fn(&mut Self, Value, Value) -> Value) -> Value {
        let merged = self.merge_all(masks, merge);
        match self.out.function.as_constant(merged) {
            Some(bits) => self.out.constant(Type::BOOL, bits),
            None if self.out.ty(merged).is_vector() => self.out.push(op, Type::BOOL, &[merged]),
            None => merged,
        }
    }

    /// As a balanced tree, since a loop's exit test waits for it.
    fn merge_all(&mut self, masks: &[Value], merge: fn(&mut Self, Value, Value) -> Value) -> Value {
        if let [only] = masks {
            return *only;
        }
        let (left, right) = masks.split_at(masks.len() / 2);
        let halves = [self.merge_all(left, merge), self.merge_all(right, merge)];
        merge(self, halves[0], halves[1])
    }

    /// The lanes for which `part` acts, on behalf of all the parts that it represents.
    pub(super) fn acting_mask(&mut self, part: usize, across: Across) -> Value {
        let represented = |other: &usize| self.gang.representative(*other, across) == part;
        let masks: Parts = (0..self.gang.part_count()).filter(represented).map(|other| self.mask[other]).collect();
        self.merge_all(&masks, Self::either)
    }

    /// Whether any lane of an acting mask is on.
    pub(super) fn is_acting(&mut self, mask: Value, across: Across) -> Value {
        if across == Across::default() && !self.may_be_empty {
            self.out.constant(Type::BOOL, 1)
        } else {
            self.any(&[mask])
        }
    }

    pub(super) fn inverse(&mut self, mask: Value) -> Value {
        match self.out.function.as_constant(mask) {
            Some(bits) => self.out.constant(self.out.ty(mask), !bits),
            None => self.out.unary(UnaryOp::Not, mask),
        }
    }

    /// Writes both ways of getting some values, and the choice between them by a scalar condition.
    pub(super) fn choose(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Parts,
        if_false: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        match self.out.function.as_constant(condition) {
            Some(0) => return if_false(self),
            Some(_) => return if_true(self),
            None => {}
        }
        let [first, second, join]: [Block; 3] = std::array::from_fn(|_| self.out.function.add_block());
        self.out.branch(condition, first, second);
        self.out.block = first;
        let values = if_true(self);
        self.out.jump(weftcl_ir::Edge::new(join, &values));
        self.out.block = second;
        let values = if_false(self);
        self.out.jump(weftcl_ir::Edge::new(join, &values));
        self.out.block = join;
        values.iter().map(|&value| self.out.function.add_param(join, self.out.function.ty(value))).collect()
    }
}
