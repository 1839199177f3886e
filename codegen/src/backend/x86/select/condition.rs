//! Scalar `Bool`s as states of the flags, so that a comparison fuses with the branch or selection that uses it.

use iced_x86::Code::*;
use iced_x86::OpKind;
use weftcl_ir::{BinaryOp, Op, Predicate, Type, UnaryOp, Value};

use super::super::machine::{Condition, Inst, Reg, View};
use super::super::opcodes;
use super::Selector;
use super::scalar::{COMPARE, Sizes, sized};

const TEST: Sizes = [Test_rm32_r32, Test_rm64_r64];

impl Selector<'_> {
    /// Sets the flags, and gives their state for when `value` is true.
    pub(super) fn condition(&mut self, value: Value) -> Condition {
        let (value, is_inverted) = self.strip(value, UnaryOp::Not);
        let condition = match self.op(value) {
            Op::Compare(_) | Op::Any | Op::All if self.is_near(value) => self.test(value),
            _ => self.test_bits(value),
        };
        condition.inverted_if(is_inverted)
    }

    /// Puts a scalar `Compare`, `Any` or `All` in a register.
    pub(super) fn flag(&mut self, result: Reg, value: Value) -> Inst {
        let set = match self.test(value) {
            Condition::Below => Setb_rm8,
            Condition::AboveOrEqual => Setae_rm8,
            Condition::Equal => Sete_rm8,
            Condition::NotEqual => Setne_rm8,
            Condition::BelowOrEqual => Setbe_rm8,
            Condition::Above => Seta_rm8,
            Condition::Less => Setl_rm8,
            Condition::GreaterOrEqual => Setge_rm8,
            Condition::LessOrEqual => Setle_rm8,
            Condition::Greater => Setg_rm8,
        };
        // Writing a byte merges with what the register held, so start from one that waits for nothing.
        Inst::new(set).reading_flags().update(result.viewed(View::Byte), self.constant(Type::I64, 0))
    }

    fn test(&mut self, value: Value) -> Condition {
        let Op::Compare(predicate) = self.op(value) else {
            // All lanes are set when none is clear.
            let is_all = self.op(value) == Op::All;
            return self.any(self.arg(value, 0), is_all).inverted_if(is_all);
        };
        let [x, y] = self.args(value);
        let condition = match predicate {
            Predicate::Eq => Condition::Equal,
            Predicate::Ne => Condition::NotEqual,
            Predicate::SLt => Condition::Less,
            Predicate::SLe => Condition::LessOrEqual,
            Predicate::ULt => Condition::Below,
            Predicate::ULe => Condition::BelowOrEqual,
            Predicate::FLt | Predicate::FLe => {
                // A NaN sets the flags as for "below", so ask the question the other way round.
                let opcode = if self.ty(x) == Type::F64 { opcodes::FLAGS_OF_F64 } else { opcodes::FLAGS_OF_F32 };
                self.inst(opcode).read(self.reg(y)).source(self.source(x)).emit(self);
                return if predicate == Predicate::FLt { Condition::Above } else { Condition::AboveOrEqual };
            }
            Predicate::FEq | Predicate::FNe => {
                let mask = self.compare_floats(value);
                if self.isa.is_avx512() {
                    Inst::new(VEX_Kortestb_kr_kr).read(mask).read(mask).emit(self);
                } else {
                    let bits = self.inst(opcodes::TO_DWORD).def(self.temporary(View::Dword)).read(mask).result(self);
                    sized(TEST, bits).read(bits).read(bits).emit(self);
                }
                return Condition::NotEqual;
            }
        };
        let (x, y, condition) =
            if self.memory_rank(x) > self.memory_rank(y) && self.immediate(y).is_none() || self.is_constant(x) {
                (y, x, condition.swapped())
            } else {
                (x, y, condition)
            };
        match self.immediate(y) {
            Some(0) if matches!(condition, Condition::Equal | Condition::NotEqual) => {
                self.test_bits(x);
            }
            Some(number) => {
                COMPARE.with_immediate(self.isa.view(self.ty(x)), number).source(self.source(x)).emit(self);
            }
            None => {
                let x = self.reg(x);
                sized(COMPARE.plain, x).read(x).source(self.source(y)).emit(self);
            }
        }
        condition
    }

    /// Asks whether an integer or `Bool` has any bit set.
    fn test_bits(&mut self, value: Value) -> Condition {
        let [x, y] = self.folded(value, BinaryOp::And).map_or([value; 2], |args| self.commuted(args));
        let x = self.reg(x);
        let test = match self.immediate(y) {
            Some(bits) if x.view == View::Qword => Inst::new(Test_rm64_imm32).immediate(OpKind::Immediate32to64, bits),
            Some(bits) => Inst::new(Test_rm32_imm32).immediate(OpKind::Immediate32, bits),
            None => sized(TEST, x).read(self.reg(y)),
        };
        test.read(x).emit(self);
        Condition::NotEqual
    }

    /// Asks whether any lane of a mask is set or, if `seeks_clear`, whether any is clear.
    fn any(&mut self, mask: Value, seeks_clear: bool) -> Condition {
        let (mask, is_inverted) = self.strip(mask, UnaryOp::Not);
        let seeks_clear = seeks_clear != is_inverted;
        let ty = self.ty(mask);
        let [or_test, and_test] = match (self.isa.is_avx512(), self.isa.is_wide(ty)) {
            (true, true) => [VEX_Kortestb_kr_kr, VEX_Ktestb_kr_kr],
            (true, false) => [VEX_Kortestw_kr_kr, VEX_Ktestw_kr_kr],
            (false, _) => [INVALID, VEX_Vtestps_ymm_ymmm256],
        };
        // These tests clear the zero flag if `x & y` has a lane set, and the carry flag if `!x & y` has.
        if let Some([x, y]) = self.folded(mask, BinaryOp::And)
            && !seeks_clear
        {
            let [x, y] = if self.is_inverse(y) { [y, x] } else { [x, y] };
            let (x, is_inverted) = self.polarised(x);
            Inst::new(and_test).read(x).read(self.reg(y)).emit(self);
            return if is_inverted { Condition::AboveOrEqual } else { Condition::NotEqual };
        }
        let seeks_clear = if self.isa.is_avx512() {
            let [x, y] = self.folded(mask, BinaryOp::Or).unwrap_or([mask; 2]);
            Inst::new(or_test).read(self.reg(x)).read(self.reg(y)).emit(self);
            seeks_clear
        } else {
            let (x, is_inverted) = self.polarised(mask);
            let seeks_clear = seeks_clear != is_inverted;
            let y = if seeks_clear { self.constant(ty, 1) } else { x };
            Inst::new(and_test).read(x).read_anywhere(y).emit(self);
            seeks_clear
        };
        if seeks_clear { Condition::AboveOrEqual } else { Condition::NotEqual }
    }
}
