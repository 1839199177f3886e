//! What lanes must do one at a time: atomics and calls to the host.
//!
//! A loop takes the active lanes in ascending order, reading its operands from vectors stored in the arena.

use smallvec::smallvec;
use weftcl_ir::{Access, AtomicOp, BinaryOp, Conversion, Edge, Op, Operands, Predicate, Space, Type, UnaryOp, Value};

use super::{Emitter, Parts};
use crate::vectorise::layout::{ARENA, CELL_BYTES, LANE_CELLS};
use crate::vectorise::shape::Spread;

impl Emitter<'_, '_> {
    pub(super) fn one_lane_at_a_time(&mut self, inst: Value, part: usize) {
        let (op, args) = (self.source.op(inst), self.source.args(inst));
        // Without a result, x86 has one instruction for what would be a compare-and-swap loop.
        let is_bitwise = matches!(op, Op::Atomic(AtomicOp::And | AtomicOp::Or | AtomicOp::Xor, _));
        let ty = if is_bitwise && !self.used.contains(inst) { Type::VOID } else { self.source.ty(inst) };
        let mut operands: Operands = smallvec![];
        for &arg in args {
            let spread = self.shape(arg).spread;
            operands.push(self.held_as(arg, if spread == Spread::SAME { spread } else { Spread::Any }, part));
        }
        let mask = self.mask[part];
        let one_address = self.shape(args[0]).spread == Spread::SAME;
        let result = match op {
            _ if self.lanes == 1 => self.scalar_effect(op, ty, &operands),
            Op::Atomic(kind, access) if one_address && kind != AtomicOp::Exchange => {
                self.combined_atomic(kind, access, operands[0], operands[1], mask)
            }
            _ if one_address => self.each_lane(inst, mask, &operands, |this, lane| this.scalar_effect(op, ty, lane)),
            _ => {
                let at = self.scattered(args[0], part);
                operands[0] = at.indices;
                let perform = |this: &mut Self, lane: &[Value]| {
                    let mut lane = Operands::from(lane);
                    lane[0] = this.address_at(at, lane[0]);
                    this.scalar_effect(op, ty, &lane)
                };
                self.each_lane(inst, mask, &operands, perform)
            }
        };
        self.define(inst, part, result);
    }

    fn scalar_effect(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let Some(access) = needs_no_lock(op) else { return self.out.push(op, ty, args) };
        let old = self.out.load(self.out.ty(args[1]), access, args[0]);
        let new = match op {
            Op::Atomic(kind, _) => kind.operator().map_or(args[1], |op| self.out.binary(op, old, args[1])),
            _ => {
                let expected = self.out.compare(Predicate::Eq, old, args[1]);
                self.out.select(expected, args[2], old)
            }
        };
        self.out.store(access, args[0], new);
        old
    }

    /// Combines the lanes' operands, so that the vector makes one atomic access. Each lane then gets what it would
    /// have seen after the lanes before it.
    fn combined_atomic(
        &mut self,
        kind: AtomicOp,
        access: Access,
        address: Value,
        operand: Value,
        mask: Value,
    ) -> Value {
        let (ty, op) = (self.out.ty(operand).lane(), kind.operator().unwrap_or(BinaryOp::Add));
        let identity = match kind {
            AtomicOp::And | AtomicOp::UMin => ty.scalar.ones(),
            AtomicOp::SMin => ty.scalar.ones() >> 1,
            AtomicOp::SMax => !(ty.scalar.ones() >> 1),
            _ => 0,
        };
        let (identities, operands) = (self.out.constant(ty.with_lanes(self.lanes), identity), self.widened(operand));
        let mut upto = self.blend(mask, operands, identities);
        let lanes = u64::from(self.lanes);
        let shifted = |this: &mut Self, vector: Value, by: u64| {
            let indices: Vec<u64> = (0..lanes).map(|lane| lane.checked_sub(by).unwrap_or(lanes + lane)).collect();
            this.out.shuffle(vector, identities, &indices)
        };
        for step in 0..lanes.ilog2() {
            let earlier = shifted(self, upto, 1 << step);
            upto = self.out.binary(op, upto, earlier);
        }
        let (total, any) = (self.out.extract(upto, self.lanes - 1), self.any(&[mask]));
        let old = self.choose(
            any,
            |this| smallvec![this.scalar_effect(Op::Atomic(kind, access), ty, &[address, total])],
            |this| smallvec![this.out.undef(ty)],
        );
        let (old, before) = (self.widened(old[0]), shifted(self, upto, 1));
        self.out.binary(op, old, before)
    }

    fn widened(&mut self, value: Value) -> Value {
        if self.out.ty(value).is_vector() { value } else { self.out.splat(value, self.lanes) }
    }

    /// Runs `body` on each active lane of `operands`, of which scalars serve all lanes, and collects the results of
    /// `inst` if they are used.
    fn each_lane(
        &mut self,
        inst: Value,
        mask: Value,
        operands: &[Value],
        body: impl Fn(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let (ty, is_used) = (self.source.ty(inst), self.used.contains(inst));
        let cells: Parts =
            (0..=operands.len() as u64).map(|index| self.in_arena(LANE_CELLS + index * CELL_BYTES)).collect();
        for (&operand, &cell) in operands.iter().zip(&cells[1..]) {
            if self.out.ty(operand).is_vector() {
                self.out.store(ARENA, cell, operand);
            }
        }
        let one_lane = |this: &mut Self, lane: Value| {
            let mut scalars = Operands::new();
            for (&operand, &cell) in operands.iter().zip(&cells[1..]) {
                let ty = this.out.ty(operand);
                scalars.push(if ty.is_vector() { this.load_lane(ty, cell, lane) } else { operand });
            }
            let result = body(this, &scalars);
            if is_used {
                let place = this.lane_address(ty, cells[0], lane);
                this.out.store(ARENA, place, result);
            }
        };
        // Beside a real atomic or a call, the loop costs nothing.
        let is_cheap = self.callees.thorough && needs_no_lock(self.source.op(inst)).is_some();
        let unrolled = if is_cheap { self.all(&[mask]) } else { self.out.constant(Type::BOOL, 0) };
        let every_lane = |this: &mut Self| {
            for lane in 0..this.lanes {
                let lane = this.out.constant(Type::I32, lane.into());
                one_lane(this, lane);
            }
            Parts::new()
        };
        self.choose(unrolled, every_lane, |this| this.active_lanes(mask, one_lane));
        if is_used {
            self.out.load(ty.with_lanes(self.lanes), ARENA, cells[0])
        } else {
            self.out.undef(ty.with_lanes(self.lanes))
        }
    }

    fn active_lanes(&mut self, mask: Value, body: impl FnOnce(&mut Self, Value)) -> Parts {
        let [step, done] = [self.out.function.add_block(), self.out.function.add_block()];
        let active = self.out.push(Op::MaskBits, Type::I32, &[mask]);
        self.repeat_if_any(active, step, done);
        self.out.block = step;
        let left = self.out.function.add_param(step, Type::I32);
        let lane = self.out.unary(UnaryOp::TrailingZeros, left);
        body(self, lane);
        let lower = self.out.binary_with(BinaryOp::Sub, left, 1);
        let left = self.out.binary(BinaryOp::And, left, lower);
        self.repeat_if_any(left, step, done);
        self.out.block = done;
        Parts::new()
    }

    fn repeat_if_any(&mut self, lanes: Value, step: weftcl_ir::Block, done: weftcl_ir::Block) {
        let any = self.out.compare_with(Predicate::Ne, lanes, 0);
        self.out.branch(any, Edge::new(step, &[lanes]), done);
    }

    fn lane_address(&mut self, ty: Type, cell: Value, lane: Value) -> Value {
        let lane = self.out.convert(Conversion::ZeroExtend, Type::ADDRESS.scalar, lane);
        let offset = self.out.binary_with(BinaryOp::Mul, lane, ty.scalar.bytes().into());
        self.out.binary(BinaryOp::PtrAdd, cell, offset)
    }

    fn load_lane(&mut self, ty: Type, cell: Value, lane: Value) -> Value {
        let address = self.lane_address(ty, cell, lane);
        self.out.load(ty.lane(), ARENA, address)
    }

    /// The highest lane of a vector that a mask has on. The mask is not empty.
    pub(super) fn last_lane(&mut self, vector: Value, mask: Value) -> Value {
        if self.is_full(mask) {
            return self.out.extract(vector, self.lanes - 1);
        }
        let active = self.out.push(Op::MaskBits, Type::I32, &[mask]);
        let above = self.out.unary(UnaryOp::LeadingZeros, active);
        let (lane, cell) = (self.out.binary_with(BinaryOp::Xor, above, 31), self.in_arena(LANE_CELLS));
        self.out.store(ARENA, cell, vector);
        self.load_lane(self.out.ty(vector), cell, lane)
    }
}

/// The plain access that serves for an atomic which only this thread can see: a group runs on one thread.
fn needs_no_lock(op: Op) -> Option<Access> {
    let (Op::Atomic(_, access) | Op::CompareSwap(access)) = op else { return None };
    matches!(access.space, Space::Local | Space::Private).then_some(Access::new(access.space))
}
