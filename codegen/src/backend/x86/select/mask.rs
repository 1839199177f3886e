//! Masks: comparing lanes, combining the results, and selecting by them.
//!
//! AVX-512 keeps a mask in a mask register, whose bits beyond the lanes are unspecified. AVX2 keeps it in a vector.

use iced_x86::Code::{self, *};
use weftcl_ir::{BinaryOp, Op, Predicate, Type, UnaryOp, Value};

use super::super::machine::{Inst, Reg, Role, Source, View};
use super::super::opcodes::{self, Family};
use super::Selector;
use super::scalar::{NEG, sized};

/// A bitwise operation on mask registers of 16 and of 8 lanes, and on vectors.
struct Logic([Code; 2], &'static Family);

const AND: Logic = Logic([VEX_Kandw_kr_kr_kr, VEX_Kandb_kr_kr_kr], &opcodes::AND);
const AND_NOT: Logic = Logic([VEX_Kandnw_kr_kr_kr, VEX_Kandnb_kr_kr_kr], &opcodes::AND_NOT);
const OR: Logic = Logic([VEX_Korw_kr_kr_kr, VEX_Korb_kr_kr_kr], &opcodes::OR);
const XOR: Logic = Logic([VEX_Kxorw_kr_kr_kr, VEX_Kxorb_kr_kr_kr], &opcodes::XOR);

/// The immediate of `vcmpps` or `vpcmpd` for a predicate, or for the one with its operands swapped.
fn predicate_code(predicate: Predicate, is_swapped: bool) -> u8 {
    let [plain, swapped] = match predicate {
        Predicate::Eq | Predicate::FEq => [0, 0],
        Predicate::Ne | Predicate::FNe => [4, 4],
        Predicate::SLt | Predicate::ULt => [1, 6],
        Predicate::SLe | Predicate::ULe => [2, 5],
        Predicate::FLt => [1, 14],
        Predicate::FLe => [2, 13],
    };
    if is_swapped { swapped } else { plain }
}

/// Flipping this bit of a predicate's immediate inverts the result, for NaNs too.
const INVERTED: u8 = 4;

const fn is_float(predicate: Predicate) -> bool {
    matches!(predicate, Predicate::FEq | Predicate::FNe | Predicate::FLt | Predicate::FLe)
}

impl Selector<'_> {
    fn logic(&mut self, logic: &Logic, result: Reg, ty: Type, x: Reg, y: Reg) -> Inst {
        if self.isa.is_avx512() {
            Inst::new(logic.0[usize::from(self.isa.is_wide(ty))]).def(result).read(x).read(y)
        } else {
            self.member(logic.1, ty).def(result).read(x).read_anywhere(y)
        }
    }

    fn invert(&mut self, result: Reg, ty: Type, mask: Reg) -> Inst {
        if self.isa.is_avx512() {
            return Inst::new(VEX_Knotw_kr_kr).def(result).read(mask);
        }
        let ones = self.constant(ty, 1);
        self.logic(&XOR, result, ty, mask, ones)
    }

    /// Whether `value` is a comparison of which AVX2 has only the inverse.
    pub(super) fn is_complemented(&self, value: Value) -> bool {
        let Op::Compare(predicate) = self.op(value) else { return false };
        let ty = self.ty(self.arg(value, 0));
        let lacks = match predicate {
            Predicate::Ne | Predicate::SLe => true,
            Predicate::ULt => !self.isa.is_wide(ty),
            Predicate::ULe => self.isa.is_wide(ty),
            _ => false,
        };
        lacks && ty.is_vector() && !self.isa.is_avx512() && self.stepped_bound(predicate, self.args(value)).is_none()
    }

    /// For a predicate that AVX2 lacks and a constant operand: that constant, moved by one so that the predicate can
    /// be made strict (signed) or not (unsigned).
    fn stepped_bound(&self, predicate: Predicate, [x, y]: [Value; 2]) -> Option<u64> {
        let kind = self.ty(x).scalar;
        let (lower, upper) = (self.function.as_constant(x), self.function.as_constant(y));
        let (bound, is_upper) = (upper.or(lower)?, upper.is_some());
        let (step, lowest) = match predicate {
            Predicate::SLe => (if is_upper { 1 } else { -1 }, 1 << (kind.bits() - 1)),
            Predicate::ULt if kind.bits() == 32 => (if is_upper { -1 } else { 1 }, 0),
            _ => return None,
        };
        let stepped = bound.wrapping_add_signed(step) & kind.ones();
        (if step > 0 { stepped } else { bound } != lowest).then_some(stepped)
    }

    /// Whether [`Self::polarised`] would give the inverse of a mask.
    pub(super) fn is_inverse(&self, mask: Value) -> bool {
        let (mask, is_inverted) = self.strip(mask, UnaryOp::Not);
        is_inverted != self.is_complemented(mask)
    }

    /// Whichever of a mask and its inverse is cheaper, and whether that is the inverse.
    pub(super) fn polarised(&mut self, mask: Value) -> (Reg, bool) {
        let (mask, is_inverted) = self.strip(mask, UnaryOp::Not);
        if self.is_complemented(mask) { (self.complement(mask), !is_inverted) } else { (self.reg(mask), is_inverted) }
    }

    fn complement(&mut self, compare: Value) -> Reg {
        *self.facts[compare].companion.get_or_insert_with(|| self.machine.add_reg(View::Ymm))
    }

    pub(super) fn complemented_compare(&mut self, value: Value) {
        let complement = self.complement(value);
        self.compare_lanes(complement, value, true).emit(self);
        if let Some(result) = self.facts[value].reg {
            self.invert(result, self.ty(value), complement).emit(self);
        }
    }

    /// Compares into a mask, or into its inverse. For integers, AVX2 can do only what [`Self::is_complemented`] says.
    pub(super) fn compare_lanes(&mut self, result: Reg, value: Value, inverts: bool) -> Inst {
        let Op::Compare(predicate) = self.op(value) else { unreachable!("only comparisons are compared") };
        let [x, y] = self.args(value);
        let ty = self.ty(x);
        let family = match predicate {
            _ if is_float(predicate) => &opcodes::FCOMPARE,
            _ if !self.isa.is_avx512() => return self.compare_integers_on_avx2(result, predicate, [x, y]),
            Predicate::Eq | Predicate::Ne if self.is_zero(y) => {
                let [x, y] = self.folded(x, BinaryOp::And).map_or([x; 2], |args| self.commuted(args));
                let family =
                    if (predicate == Predicate::Ne) != inverts { &opcodes::TEST_ANY } else { &opcodes::TEST_NONE };
                let test = self.member(family, ty).def(result).read(self.reg(x));
                return if x == y { test.read(self.reg(x)) } else { test.source(self.source(y)) };
            }
            Predicate::ULt | Predicate::ULe => &opcodes::COMPARE_UNSIGNED,
            _ => &opcodes::COMPARE_SIGNED,
        };
        let [left, right] = self.commuted([x, y]);
        let code = predicate_code(predicate, left != x) ^ if inverts { INVERTED } else { 0 };
        self.member(family, ty).def(result).read(self.reg(left)).source(self.source(right)).byte(code)
    }

    fn compare_integers_on_avx2(&mut self, result: Reg, predicate: Predicate, [x, y]: [Value; 2]) -> Inst {
        let ty = self.ty(x);
        if let Some(bound) = self.stepped_bound(predicate, [x, y]) {
            let is_upper = self.function.as_constant(y).is_some();
            let (bound, other) = (self.constant(ty, bound), self.reg(if is_upper { x } else { y }));
            if predicate == Predicate::ULt {
                return self.is_within(result, ty, other, Source::Anywhere(bound), is_upper);
            }
            let [greater, lesser] = if is_upper { [bound, other] } else { [other, bound] };
            return self.member(&opcodes::GREATER, ty).def(result).read(greater).read_anywhere(lesser);
        }
        let (family, [left, right]) = match predicate {
            Predicate::Eq | Predicate::Ne => (&opcodes::EQUAL, self.commuted([x, y])),
            Predicate::SLt => (&opcodes::GREATER, [y, x]),
            Predicate::SLe => (&opcodes::GREATER, [x, y]),
            _ if self.isa.is_wide(ty) => {
                let sign = self.constant(ty, 1 << 63);
                let [x, y] = [x, y].map(|operand| match self.function.as_constant(operand) {
                    Some(bits) => self.constant(ty, bits ^ 1 << 63),
                    None => {
                        let flip = self.member(&opcodes::XOR, ty).def(self.vector());
                        flip.read(self.reg(operand)).read_anywhere(sign).result(self)
                    }
                });
                let [left, right] = if predicate == Predicate::ULt { [y, x] } else { [x, y] };
                return self.member(&opcodes::GREATER, ty).def(result).read(left).read_anywhere(right);
            }
            _ => {
                let [lesser, greater] = if predicate == Predicate::ULe { [x, y] } else { [y, x] };
                let is_upper = !self.is_constant(lesser);
                let [tested, bound] = if is_upper { [lesser, greater] } else { [greater, lesser] };
                let (tested, bound) = (self.reg(tested), self.source(bound));
                return self.is_within(result, ty, tested, bound, is_upper);
            }
        };
        self.member(family, ty).def(result).read(self.reg(left)).source(self.source(right))
    }

    /// Whether unsigned lanes are at most an upper bound, or at least a lower one: then clamping changes nothing.
    fn is_within(&mut self, result: Reg, ty: Type, x: Reg, bound: Source, is_upper: bool) -> Inst {
        let clamp = self.member(if is_upper { &opcodes::UMIN } else { &opcodes::UMAX }, ty);
        let clamped = clamp.def(self.vector()).read(x).source(bound).result(self);
        self.member(&opcodes::EQUAL, ty).def(result).read(clamped).read(x)
    }

    /// Compares two scalar floats into the lowest lane of a mask.
    pub(super) fn compare_floats(&mut self, value: Value) -> Reg {
        let mask = self.temporary(if self.isa.is_avx512() { View::Mask } else { View::Xmm });
        self.compare_lanes(mask, value, false).result(self)
    }

    /// `mask` as a comparison that can be made where it is used, and whether it is that comparison's inverse.
    fn foldable_compare(&self, mask: Value) -> Option<(Value, bool)> {
        let (compare, is_inverted) = self.strip(mask, UnaryOp::Not);
        let Op::Compare(predicate) = self.op(compare) else { return None };
        let is_flexible = self.isa.is_avx512() || is_float(predicate);
        (is_flexible && self.is_foldable(compare)).then_some((compare, is_inverted))
    }

    pub(super) fn mask_not(&mut self, result: Reg, x: Value) -> Inst {
        if let Some((compare, is_inverted)) = self.foldable_compare(x) {
            return self.compare_lanes(result, compare, !is_inverted);
        }
        let mask = self.reg(x);
        self.invert(result, self.ty(x), mask)
    }

    pub(super) fn mask_binary(&mut self, result: Reg, op: BinaryOp, [x, y]: [Value; 2]) -> Option<Inst> {
        let ty = self.ty(x);
        let logic = match op {
            BinaryOp::And => {
                for (mask, other) in [(x, y), (y, x)] {
                    if let Some((compare, is_inverted)) = self.foldable_compare(other)
                        && self.isa.is_avx512()
                        && self.is_foldable(other)
                        && (!self.is_inverse(mask) || self.foldable_compare(mask).is_some())
                    {
                        return Some(self.compare_lanes(result, compare, is_inverted).masked(self.reg(mask)));
                    }
                }
                let [x, y] = if self.is_inverse(y) { [y, x] } else { [x, y] };
                let ((x, is_inverted), y) = (self.polarised(x), self.reg(y));
                return Some(self.logic(if is_inverted { &AND_NOT } else { &AND }, result, ty, x, y));
            }
            BinaryOp::Or => &OR,
            BinaryOp::Xor => &XOR,
            _ => return None,
        };
        let (x, y) = (self.reg(x), self.reg(y));
        Some(self.logic(logic, result, ty, x, y))
    }

    /// A scalar `Bool` in every lane of a mask.
    pub(super) fn splat_bool(&mut self, result: Reg, x: Value) -> Inst {
        let bits = self.temporary(View::Dword);
        sized(NEG, bits).update(bits, self.reg(x)).emit(self);
        if self.isa.is_avx512() {
            return Inst::new(VEX_Kmovw_kr_r32).def(result).read(bits);
        }
        let lane = self.inst(opcodes::FROM_DWORD).def(self.temporary(View::Xmm)).read(bits).result(self);
        self.member(&opcodes::BROADCAST, self.isa.dwords()).def(result).read(lane)
    }

    /// A mask for selecting values of `ty` by a scalar or vector condition, and whether it is the inverse.
    fn selection_mask(&mut self, condition: Value, ty: Type) -> (Reg, bool) {
        if self.ty(condition).is_vector() {
            return self.polarised(condition);
        }
        let (condition, is_inverted) = self.strip(condition, UnaryOp::Not);
        if matches!(self.op(condition), Op::Compare(predicate) if is_float(predicate))
            && !ty.is_vector()
            && self.is_near(condition)
            && (self.isa.is_avx512() || self.ty(self.arg(condition, 0)) == ty)
        {
            return (self.compare_floats(condition), is_inverted);
        }
        let mask = self.temporary(self.isa.view(self.isa.dwords().mask()));
        (self.splat_bool(mask, condition).result(self), is_inverted)
    }

    pub(super) fn mask_select(&mut self, result: Reg, [condition, if_true, if_false]: [Value; 3]) -> Inst {
        let ty = self.ty(if_true);
        let (mask, is_inverted) = self.selection_mask(condition, ty);
        let [taken, kept] =
            if is_inverted { [if_false, if_true] } else { [if_true, if_false] }.map(|arm| self.reg(arm));
        let [inside, outside] = [(&AND, taken), (&AND_NOT, kept)].map(|(logic, arm)| {
            let part = self.temporary(result.view);
            self.logic(logic, part, ty, mask, arm).result(self)
        });
        self.logic(&OR, result, ty, inside, outside)
    }

    /// Selects between floats or vectors.
    pub(super) fn vector_select(&mut self, result: Reg, value: Value) -> Option<Inst> {
        let [condition, mut taken, mut kept] = self.args(value);
        let ty = self.ty(value);
        if let Some(family) = self.extremum(condition, taken, kept) {
            return Some(self.member(family, ty).def(result).read(self.reg(taken)).source(self.source(kept)));
        }
        if let Op::MaskedLoad(access) = self.op(taken)
            && self.arg(taken, 1) == condition
            && !access.volatile
            && !self.is_constant(condition)
            && self.has_only_use_here(taken)
            && (self.is_zero(kept) || self.isa.is_avx512())
        {
            let mut load = self.load(result, taken, access, Some(condition));
            load.is_zeroing &= self.is_zero(kept);
            return Some(if self.is_zero(kept) { load } else { load.with(Role::Tied, self.reg(kept)) });
        }
        let (mask, is_inverted) = match self.foldable_compare(condition) {
            // AVX2 blends by sign bits.
            _ if !self.isa.is_avx512()
                && self.op(condition) == Op::Compare(Predicate::SLt)
                && self.is_zero(self.arg(condition, 1))
                && self.is_foldable(condition)
                && self.ty(condition).is_vector()
                && !self.is_zero(taken)
                && !self.is_zero(kept) =>
            {
                (self.reg(self.arg(condition, 0)), false)
            }
            // Only the arm under the mask can be masked or kept from zeroing, and a comparison inverts for free.
            Some((compare, is_inverted)) if ty.is_vector() && self.ty(compare).is_vector() => {
                let swaps = self.is_zero(taken) || (self.is_maskable(kept) && !self.is_maskable(taken));
                let mask = self.temporary(self.isa.view(ty.mask()));
                (self.compare_lanes(mask, compare, is_inverted != swaps).result(self), swaps)
            }
            _ => self.selection_mask(condition, ty),
        };
        if is_inverted {
            (taken, kept) = (kept, taken);
        }
        if self.isa.is_avx512() && ty.is_vector() {
            let condition = (self.facts[condition].reg == Some(mask)).then_some(condition);
            return self.select_by_masking(result, mask, condition, [taken, kept]);
        }
        let mask = if self.isa.is_avx512() { mask } else { mask.viewed(result.view) };
        // The scalar forms would read 16 bytes from memory.
        let source =
            |this: &mut Self, arm| if ty.is_vector() { this.source(arm) } else { Source::Register(this.reg(arm)) };
        Some(if !self.isa.is_avx512() && self.is_zero(kept) {
            self.member(&opcodes::AND, ty).def(result).read(mask).source(source(self, taken))
        } else if !self.isa.is_avx512() && self.is_zero(taken) {
            self.member(&opcodes::AND_NOT, ty).def(result).read(mask).source(source(self, kept))
        } else {
            let (kept, taken) = (self.reg(kept), source(self, taken));
            self.blend(result, ty, mask, taken, kept)
        })
    }

    fn blend(&mut self, result: Reg, ty: Type, mask: Reg, taken: Source, kept: Reg) -> Inst {
        let blend = self.member(&opcodes::BLEND, ty).def(result).read(kept).source(taken);
        if self.isa.is_avx512() { blend.masked(mask) } else { blend.read(mask) }
    }

    /// `vminps` or `vmaxps`, if the selection is exactly that.
    fn extremum(&self, condition: Value, taken: Value, kept: Value) -> Option<&'static Family> {
        if self.op(condition) != Op::Compare(Predicate::FLt) {
            return None;
        }
        match self.args(condition) {
            args if args == [taken, kept] => Some(&opcodes::FMIN),
            args if args == [kept, taken] => Some(&opcodes::FMAX),
            _ => None,
        }
    }

    /// Whether the last instruction that computes a full vector can take the mask of the selection that uses it.
    fn is_maskable(&self, value: Value) -> bool {
        self.isa.is_avx512()
            && self.is_foldable(value)
            && matches!(self.op(value), Op::Unary(_) | Op::Binary(_) | Op::Fma)
    }

    /// The mask of a load that `value` could make itself. Outside that mask its result is as unspecified as the load's.
    pub(super) fn mask_of_loads(&self, value: Value) -> Option<Value> {
        let sources = match self.op(value) {
            Op::Fma => 0..3,
            Op::Binary(BinaryOp::Add | BinaryOp::FAdd | BinaryOp::FMul) => 0..2,
            Op::Binary(BinaryOp::Sub | BinaryOp::FSub) => 1..2,
            _ => return None,
        };
        sources.rev().find_map(|index| self.mask_of_foldable_load(self.arg(value, index)))
    }

    /// As [`Self::compute_over`], for an instruction that the caller must put under `mask`.
    pub(super) fn compute_under(
        &mut self,
        mask: Value,
        result: Reg,
        value: Value,
        kept: Option<Value>,
    ) -> Option<Inst> {
        self.mask = Some(mask);
        let inst = self.compute_over(result, value, kept);
        self.mask = None;
        inst
    }

    /// As [`Self::compute`], but if a source must be overwritten, tries to make that `kept`.
    fn compute_over(&mut self, result: Reg, value: Value, kept: Option<Value>) -> Option<Inst> {
        if self.op(value) == Op::Fma { Some(self.fma(result, value, kept)) } else { self.compute(result, value) }
    }

    /// `condition` is the value that `mask` holds, if there is one.
    fn select_by_masking(
        &mut self,
        result: Reg,
        mask: Reg,
        condition: Option<Value>,
        [taken, kept]: [Value; 2],
    ) -> Option<Inst> {
        let ty = self.ty(taken);
        if !self.is_maskable(taken) {
            if self.is_zero(kept) {
                let copy = self.member(&opcodes::LOAD, ty).def(result).source(self.whole_source(taken));
                return Some(copy.zero_masked(mask));
            }
            let (kept, taken) = (self.reg(kept), self.source(taken));
            return Some(self.blend(result, ty, mask, taken, kept));
        }
        let mut inst = match condition.filter(|&condition| self.mask_of_loads(taken) == Some(condition)) {
            Some(condition) => self.compute_under(condition, result, taken, Some(kept))?,
            None => self.compute_over(result, taken, Some(kept))?,
        };
        if self.is_zero(kept) {
            return Some(inst.zero_masked(mask));
        }
        let kept = self.reg(kept);
        Some(match inst.operand(Role::Tied) {
            None => inst.merged(mask, kept),
            Some(tied) if tied.reg == kept => inst.masked(mask),
            Some(_) => {
                inst.operands[0].reg = self.vector();
                let taken = inst.zero_masked(mask).result(self);
                self.blend(result, ty, mask, Source::Register(taken), kept)
            }
        })
    }

    pub(super) fn mask_bits(&mut self, result: Reg, mask: Value) -> Inst {
        let code = match (self.isa.is_avx512(), self.isa.is_wide(self.ty(mask))) {
            (true, true) => VEX_Kmovb_r32_kr,
            (true, false) => VEX_Kmovw_r32_kr,
            (false, true) => VEX_Vmovmskpd_r32_ymm,
            (false, false) => VEX_Vmovmskps_r32_ymm,
        };
        Inst::new(code).def(result).read(self.reg(mask))
    }
}
