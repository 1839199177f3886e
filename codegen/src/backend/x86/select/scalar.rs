//! Arithmetic in general registers.

use iced_x86::Code::{self, *};
use iced_x86::OpKind;
use weftcl_ir::{BinaryOp, Op, Type, UnaryOp, Value};

use super::super::machine::general::{RAX, RDX};
use super::super::machine::{Address, Condition, Inst, Reg, Role, Symmetry, View};
use super::Selector;

/// An instruction for 32 bits and for 64.
pub(super) type Sizes = [Code; 2];

/// The instruction that fits a register.
pub(super) fn sized(codes: Sizes, size: impl std::convert::Into<View>) -> Inst {
    Inst::new(codes[usize::from(size.into() == View::Qword)])
}

/// The forms of an operation whose last operand may be an immediate.
pub(super) struct Forms {
    pub plain: Sizes,
    short: Sizes,
    long: Sizes,
}

const fn forms(plain: Sizes, short: Sizes, long: Sizes) -> Forms {
    Forms { plain, short, long }
}

impl Forms {
    /// The form with this immediate, still without its other operands.
    pub fn with_immediate(&self, size: impl std::convert::Into<View>, number: i32) -> Inst {
        let view = size.into();
        match (i8::try_from(number).is_ok(), view == View::Qword) {
            (true, false) => sized(self.short, view).immediate(OpKind::Immediate8to32, number),
            (true, true) => sized(self.short, view).immediate(OpKind::Immediate8to64, number),
            (false, false) => sized(self.long, view).immediate(OpKind::Immediate32, number),
            (false, true) => sized(self.long, view).immediate(OpKind::Immediate32to64, number),
        }
    }
}

pub(super) const ADD: Forms =
    forms([Add_r32_rm32, Add_r64_rm64], [Add_rm32_imm8, Add_rm64_imm8], [Add_rm32_imm32, Add_rm64_imm32]);
const SUB: Forms =
    forms([Sub_r32_rm32, Sub_r64_rm64], [Sub_rm32_imm8, Sub_rm64_imm8], [Sub_rm32_imm32, Sub_rm64_imm32]);
pub(super) const AND: Forms =
    forms([And_r32_rm32, And_r64_rm64], [And_rm32_imm8, And_rm64_imm8], [And_rm32_imm32, And_rm64_imm32]);
const OR: Forms = forms([Or_r32_rm32, Or_r64_rm64], [Or_rm32_imm8, Or_rm64_imm8], [Or_rm32_imm32, Or_rm64_imm32]);
const XOR: Forms =
    forms([Xor_r32_rm32, Xor_r64_rm64], [Xor_rm32_imm8, Xor_rm64_imm8], [Xor_rm32_imm32, Xor_rm64_imm32]);
pub(super) const COMPARE: Forms =
    forms([Cmp_r32_rm32, Cmp_r64_rm64], [Cmp_rm32_imm8, Cmp_rm64_imm8], [Cmp_rm32_imm32, Cmp_rm64_imm32]);
const MUL: Forms = forms(
    [Imul_r32_rm32, Imul_r64_rm64],
    [Imul_r32_rm32_imm8, Imul_r64_rm64_imm8],
    [Imul_r32_rm32_imm32, Imul_r64_rm64_imm32],
);

pub(super) const NEG: Sizes = [Neg_rm32, Neg_rm64];
const LEA: Sizes = [Lea_r32_m, Lea_r64_m];
const SHL: Sizes = [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64];
const LSHR: Sizes = [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64];
const ASHR: Sizes = [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64];
const SHL_BY: Sizes = [Shl_rm32_imm8, Shl_rm64_imm8];
pub(super) const LSHR_BY: Sizes = [Shr_rm32_imm8, Shr_rm64_imm8];
const ASHR_BY: Sizes = [Sar_rm32_imm8, Sar_rm64_imm8];

/// `cmov`, still without operands.
pub(super) fn move_if(condition: Condition, result: Reg) -> Inst {
    let codes = match condition {
        Condition::Below => [Cmovb_r32_rm32, Cmovb_r64_rm64],
        Condition::AboveOrEqual => [Cmovae_r32_rm32, Cmovae_r64_rm64],
        Condition::Equal => [Cmove_r32_rm32, Cmove_r64_rm64],
        Condition::NotEqual => [Cmovne_r32_rm32, Cmovne_r64_rm64],
        Condition::BelowOrEqual => [Cmovbe_r32_rm32, Cmovbe_r64_rm64],
        Condition::Above => [Cmova_r32_rm32, Cmova_r64_rm64],
        Condition::Less => [Cmovl_r32_rm32, Cmovl_r64_rm64],
        Condition::GreaterOrEqual => [Cmovge_r32_rm32, Cmovge_r64_rm64],
        Condition::LessOrEqual => [Cmovle_r32_rm32, Cmovle_r64_rm64],
        Condition::Greater => [Cmovg_r32_rm32, Cmovg_r64_rm64],
    };
    sized(codes, result).reading_flags()
}

impl Selector<'_> {
    pub(super) fn scalar_unary(&mut self, result: Reg, op: UnaryOp, x: Value) -> Option<Inst> {
        let count = match op {
            UnaryOp::Not if self.ty(x) == Type::BOOL => {
                return Some(XOR.with_immediate(result, 1).update(result, self.reg(x)));
            }
            UnaryOp::Not => return Some(sized([Not_rm32, Not_rm64], result).update(result, self.reg(x))),
            UnaryOp::Neg => return Some(sized(NEG, result).update(result, self.reg(x))),
            UnaryOp::Abs => {
                let x = self.reg(x);
                let negated = sized(NEG, x).update(self.temporary(x.view), x).result(self);
                return Some(move_if(Condition::Less, result).update(result, negated).read_anywhere(x));
            }
            UnaryOp::LeadingZeros => [Lzcnt_r32_rm32, Lzcnt_r64_rm64],
            UnaryOp::TrailingZeros => [Tzcnt_r32_rm32, Tzcnt_r64_rm64],
            UnaryOp::PopCount => [Popcnt_r32_rm32, Popcnt_r64_rm64],
            _ => return None,
        };
        Some(sized(count, result).def(result).source(self.source(x)))
    }

    pub(super) fn scalar_binary(&mut self, result: Reg, op: BinaryOp, value: Value) -> Option<Inst> {
        let mut args = self.args(value);
        if op.is_commutative() {
            args = self.commuted(args);
        }
        Some(match op {
            BinaryOp::Add | BinaryOp::PtrAdd | BinaryOp::PtrOffset => self.add(result, value, args),
            BinaryOp::Sub => self.two_address(result, &SUB, args),
            BinaryOp::Mul => self.multiply(result, args),
            BinaryOp::And => self.and(result, args),
            BinaryOp::Or => self.two_address(result, &OR, args),
            BinaryOp::Xor => self.two_address(result, &XOR, args),
            BinaryOp::Shl => self.shift(result, SHL, SHL_BY, args),
            BinaryOp::LShr => self.shift(result, LSHR, LSHR_BY, args),
            BinaryOp::AShr => self.shift(result, ASHR, ASHR_BY, args),
            BinaryOp::RotateLeft => self.rotate(result, args),
            BinaryOp::SMin => self.replace_if(result, Condition::Greater, args),
            BinaryOp::SMax => self.replace_if(result, Condition::Less, args),
            BinaryOp::UMin => self.replace_if(result, Condition::Above, args),
            BinaryOp::UMax => self.replace_if(result, Condition::Below, args),
            BinaryOp::SMulHigh | BinaryOp::UMulHigh => self.multiply_high(result, op == BinaryOp::SMulHigh, args),
            BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem => self.divide(result, op, args),
            _ => return None,
        })
    }

    fn two_address(&mut self, result: Reg, forms: &Forms, [x, y]: [Value; 2]) -> Inst {
        match self.immediate(y) {
            Some(number) => forms.with_immediate(result, number).update(result, self.reg(x)),
            None => {
                let symmetry = if forms.plain == SUB.plain { Symmetry::None } else { Symmetry::Commutative };
                sized(forms.plain, result).update(result, self.reg(x)).source(self.source(y)).symmetric(symmetry)
            }
        }
    }

    fn add(&mut self, result: Reg, value: Value, [x, y]: [Value; 2]) -> Inst {
        if self.is_foldable_load(y) && self.ty(y) == self.ty(x) {
            return self.two_address(result, &ADD, [x, y]);
        }
        let address = match self.immediate(y) {
            Some(number) if self.op(x) == Op::Binary(BinaryOp::Add) && self.is_foldable(x) => self.sum(x, number),
            Some(number) => Address::at(self.reg(x), number),
            None => self.sum(value, 0),
        };
        sized(LEA, result).def(result).address(address)
    }

    fn multiply(&mut self, result: Reg, [x, y]: [Value; 2]) -> Inst {
        match self.immediate(y) {
            Some(factor @ (2 | 3 | 5 | 9)) => {
                let x = self.reg(x);
                let address = Address { index: Some(x), scale: factor as u8 - 1, ..Address::at(x, 0) };
                sized(LEA, result).def(result).address(address)
            }
            Some(factor) => MUL.with_immediate(result, factor).def(result).source(self.source(x)),
            None => self.two_address(result, &MUL, [x, y]),
        }
    }

    fn and(&mut self, result: Reg, [x, y]: [Value; 2]) -> Inst {
        for (derived, other) in [(x, y), (y, x)] {
            if let (inverted, true) = self.strip(derived, UnaryOp::Not) {
                let and_not = sized([VEX_Andn_r32_r32_rm32, VEX_Andn_r64_r64_rm64], result);
                return and_not.def(result).read(self.reg(inverted)).source(self.source(other));
            }
            if self.folded(derived, BinaryOp::Add).is_some_and(|[x, y]| x == other && self.immediate(y) == Some(-1)) {
                return sized([VEX_Blsr_r32_rm32, VEX_Blsr_r64_rm64], result)
                    .def(result)
                    .read_anywhere(self.reg(other));
            }
        }
        let (code, view) = match self.function.as_constant(y) {
            Some(0xff) => (Movzx_r32_rm8, View::Byte),
            Some(0xffff) => (Movzx_r32_rm16, View::Word),
            Some(0xffff_ffff) => (Mov_r32_rm32, View::Dword),
            _ => return self.two_address(result, &AND, [x, y]),
        };
        Inst::new(code).def(result.viewed(View::Dword)).read_anywhere(self.reg(x).viewed(view))
    }

    /// A constant shift count, modulo the width.
    pub(super) fn count(&self, count: Value) -> Option<u8> {
        self.function.as_constant(count).map(|bits| (bits % u64::from(self.ty(count).scalar.bits())) as u8)
    }

    /// Drops an `And` that only takes a count modulo the width.
    pub(super) fn unreduced(&self, count: Value) -> Value {
        let needed = u64::from(self.ty(count).scalar.bits() - 1);
        match self.folded(count, BinaryOp::And) {
            Some([x, y]) if self.function.as_constant(y).is_some_and(|bits| bits & needed == needed) => x,
            _ => count,
        }
    }

    fn shift(&mut self, result: Reg, variable: Sizes, constant: Sizes, [x, count]: [Value; 2]) -> Inst {
        match self.count(count) {
            Some(count) => sized(constant, result).update(result, self.reg(x)).byte(count),
            None => sized(variable, result).def(result).source(self.source(x)).read(self.reg(self.unreduced(count))),
        }
    }

    fn rotate(&mut self, result: Reg, [x, count]: [Value; 2]) -> Inst {
        if let Some(count) = self.count(count) {
            let rightwards = count.wrapping_neg() % self.ty(x).scalar.bits() as u8;
            let rotate = sized([VEX_Rorx_r32_rm32_imm8, VEX_Rorx_r64_rm64_imm8], result);
            return rotate.def(result).source(self.source(x)).byte(rightwards);
        }
        let (x, count) = (self.reg(x), self.reg(self.unreduced(count)));
        let rest = sized(NEG, x).update(self.temporary(x.view), count).result(self);
        let upper = sized(SHL, x).def(self.temporary(x.view)).read(x).read(count).result(self);
        let lower = sized(LSHR, x).def(self.temporary(x.view)).read(x).read(rest).result(self);
        sized(OR.plain, result).update(result, upper).read(lower)
    }

    /// `y` if `x` compares to it in this way, else `x`.
    fn replace_if(&mut self, result: Reg, condition: Condition, [x, y]: [Value; 2]) -> Inst {
        let (x, y) = (self.reg(x), self.reg(y));
        sized(COMPARE.plain, x).read(x).read_anywhere(y).emit(self);
        move_if(condition, result).update(result, x).read_anywhere(y)
    }

    fn multiply_high(&mut self, result: Reg, is_signed: bool, [x, y]: [Value; 2]) -> Inst {
        if result.view == View::Qword {
            return Inst::new(if is_signed { Imul_rm64 } else { Mul_rm64 })
                .source(self.source(y))
                .with(Role::FixedUse(RAX), self.reg(x))
                .with(Role::FixedDef(RAX), self.temporary(View::Qword))
                .with(Role::FixedDef(RDX), result);
        }
        let [x, y] = [x, y].map(|factor| match self.function.as_constant(factor) {
            Some(bits) => self.constant(Type::I64, if is_signed { bits as i32 as u64 } else { bits }),
            None => {
                let wide = self.temporary(View::Qword);
                self.extend_dword(wide, factor, is_signed).emit(self);
                wide
            }
        });
        let product = Inst::new(Imul_r64_rm64).update(self.temporary(View::Qword), x).read_anywhere(y).result(self);
        Inst::new(Shr_rm64_imm8).update(result.viewed(View::Qword), product).byte(32)
    }

    pub(super) fn extend_dword(&mut self, result: Reg, x: Value, is_signed: bool) -> Inst {
        // The CPU does a plain move by renaming, which takes a cycle off a chain of table look-ups.
        let is_signed = is_signed && self.upper_bound(x) > i32::MAX as u64;
        let (code, view) = if is_signed { (Movsxd_r64_rm32, View::Qword) } else { (Mov_r32_rm32, View::Dword) };
        Inst::new(code).def(result.viewed(view)).source(self.source(x))
    }

    fn divide(&mut self, result: Reg, op: BinaryOp, [x, y]: [Value; 2]) -> Inst {
        let (ty, lower) = (self.ty(x), self.reg(x));
        let (codes, upper) = if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
            let signs = sized(ASHR_BY, result).update(self.temporary(result.view), lower);
            ([Idiv_rm32, Idiv_rm64], signs.byte(ty.scalar.bits() as u8 - 1).result(self))
        } else {
            ([Div_rm32, Div_rm64], self.constant(ty, 0))
        };
        let [wanted, unwanted] = if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv) { [RAX, RDX] } else { [RDX, RAX] };
        sized(codes, result)
            .source(self.source(y))
            .with(Role::FixedUse(RAX), lower)
            .with(Role::FixedUse(RDX), upper)
            .with(Role::FixedDef(wanted), result)
            .with(Role::FixedDef(unwanted), self.temporary(result.view))
    }

    pub(super) fn scalar_select(&mut self, result: Reg, [condition, mut taken, mut kept]: [Value; 3]) -> Inst {
        let swaps = self.dies_here(taken) && !self.dies_here(kept);
        if swaps {
            (taken, kept) = (kept, taken);
        }
        let (taken, kept) = (self.reg(taken), self.reg(kept));
        move_if(self.condition(condition).inverted_if(swaps), result).update(result, kept).read_anywhere(taken)
    }
}
