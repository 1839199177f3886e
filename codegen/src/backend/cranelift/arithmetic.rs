//! Arithmetic, comparisons, selection and conversions in Cranelift's IR.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, InstructionData, types};
use weftcl_ir::{BinaryOp, Conversion, Op, Predicate, Scalar, Type, UnaryOp, Value};

use super::IS_X86;
use super::translate::{Translator, clif_type};

impl Translator<'_> {
    pub fn unary(&mut self, op: UnaryOp, ty: Type, x: Value) -> Option<clif::Value> {
        use UnaryOp::*;
        let x = self.value(x);
        Some(match op {
            Not if ty == Type::BOOL => self.ins().bxor_imm_u(x, 1),
            Not => self.ins().bnot(x),
            Neg => self.ins().ineg(x),
            Abs => self.ins().iabs(x),
            LeadingZeros => self.ins().clz(x),
            TrailingZeros => self.ins().ctz(x),
            PopCount if ty.is_vector() => {
                let bytes = self.bitcast(types::I8X16, x);
                let counts = self.ins().popcnt(bytes);
                let counts = self.bitcast(types::I32X4, counts);
                let each_byte = self.vector_constant(types::I32X4, |_| 0x0101_0101);
                let sums = self.ins().imul(counts, each_byte);
                self.ins().ushr_imm_u(sums, 24)
            }
            PopCount => self.ins().popcnt(x),
            FNeg => self.ins().fneg(x),
            FAbs => self.ins().fabs(x),
            Sqrt => self.ins().sqrt(x),
            Floor => self.ins().floor(x),
            Ceil => self.ins().ceil(x),
            Trunc => self.ins().trunc(x),
            Rint => self.ins().nearest(x),
            Rsqrt | RsqrtEstimate | RecipEstimate => return None,
        })
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, x: Value, y: Value) -> Option<clif::Value> {
        use BinaryOp::*;
        if matches!(op, SMulWide | UMulWide) {
            let [x, y] = [x, y].map(|side| self.lower_words(side, op == SMulWide));
            return Some(self.ins().imul(x, y));
        }
        let x = self.value(x);
        let y = if ty.is_vector() && matches!(op, Shl | LShr | AShr) { self.shift_count(y)? } else { self.value(y) };
        Some(match op {
            Add | PtrAdd => self.ins().iadd(x, y),
            PtrOffset => {
                let bytes = self.ins().sextend(types::I64, y);
                self.ins().iadd(x, bytes)
            }
            Sub => self.ins().isub(x, y),
            Mul => self.ins().imul(x, y),
            SMulHigh | UMulHigh if ty.is_vector() => {
                let [lower, upper] = [0, 1].map(|half| {
                    let [x, y] = [x, y].map(|side| self.widen(side, half, op == SMulHigh));
                    self.ins().imul(x, y)
                });
                self.shuffle_words(types::I32X4, lower, upper, [1, 3, 5, 7])
            }
            SMulHigh => self.ins().smulhi(x, y),
            UMulHigh => self.ins().umulhi(x, y),
            SDiv => self.ins().sdiv(x, y),
            UDiv => self.ins().udiv(x, y),
            SRem => self.ins().srem(x, y),
            URem => self.ins().urem(x, y),
            SMin => self.ins().smin(x, y),
            SMax => self.ins().smax(x, y),
            UMin => self.ins().umin(x, y),
            UMax => self.ins().umax(x, y),
            And => self.ins().band(x, y),
            Or => self.ins().bor(x, y),
            Xor => self.ins().bxor(x, y),
            Shl => self.ins().ishl(x, y),
            LShr => self.ins().ushr(x, y),
            AShr => self.ins().sshr(x, y),
            RotateLeft => self.ins().rotl(x, y),
            FAdd => self.ins().fadd(x, y),
            FSub => self.ins().fsub(x, y),
            FMul => self.ins().fmul(x, y),
            FDiv => self.ins().fdiv(x, y),
            FMin | FMax | SMulWide | UMulWide => return None,
        })
    }

    /// Cranelift shifts all lanes by one scalar.
    fn shift_count(&mut self, count: Value) -> Option<clif::Value> {
        match self.source.op(count) {
            Op::Const(bits) => Some(self.ins().iconst(types::I64, bits as i64)),
            Op::Undef => Some(self.ins().iconst(types::I64, 0)),
            Op::Splat => Some(self.value(self.source.args(count)[0])),
            _ => None,
        }
    }

    /// The lower words of `I64` lanes, extended in the form that selects a widening multiplication.
    fn lower_words(&mut self, long: Value, signed: bool) -> clif::Value {
        let (words, half) = match (self.source.op(long), self.source.args(long)) {
            (Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend), &[short])
                if self.source.ty(short).scalar == Scalar::I32 =>
            {
                self.register_and_half(short)
            }
            (Op::Const(bits), _) => (self.vector_constant(types::I32X4, |_| bits), 0),
            _ => {
                let long = self.value(long);
                (self.shuffle_words(types::I32X4, long, long, [0, 2, 4, 6]), 0)
            }
        };
        self.widen(words, half, signed)
    }

    pub fn widen(&mut self, vector: clif::Value, half: u8, signed: bool) -> clif::Value {
        match (half, signed) {
            (0, true) => self.ins().swiden_low(vector),
            (0, false) => self.ins().uwiden_low(vector),
            (_, true) => self.ins().swiden_high(vector),
            (_, false) => self.ins().uwiden_high(vector),
        }
    }

    /// Where the two lanes of a 32-bit vector can be found without moving them.
    fn register_and_half(&mut self, short: Value) -> (clif::Value, u8) {
        match self.source.op(short) {
            Op::Half(half) => (self.value(self.source.args(short)[0]), half),
            _ => (self.value(short), 0),
        }
    }

    pub fn compare(&mut self, predicate: Predicate, x: Value, y: Value) -> clif::Value {
        let [x, y] = [x, y].map(|side| self.value(side));
        let ins = self.ins();
        match predicate {
            Predicate::Eq => ins.icmp(IntCC::Equal, x, y),
            Predicate::Ne => ins.icmp(IntCC::NotEqual, x, y),
            Predicate::SLt => ins.icmp(IntCC::SignedLessThan, x, y),
            Predicate::SLe => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            Predicate::ULt => ins.icmp(IntCC::UnsignedLessThan, x, y),
            Predicate::ULe => ins.icmp(IntCC::UnsignedLessThanOrEqual, x, y),
            Predicate::FEq => ins.fcmp(FloatCC::Equal, x, y),
            Predicate::FLt => ins.fcmp(FloatCC::LessThan, x, y),
            Predicate::FLe => ins.fcmp(FloatCC::LessThanOrEqual, x, y),
            Predicate::FNe => ins.fcmp(FloatCC::NotEqual, x, y),
        }
    }

    /// The opposite of a scalar condition, as a comparison that a branch can absorb.
    pub fn negate(&mut self, condition: clif::Value) -> clif::Value {
        let graph = &self.cursor.func.dfg;
        match graph.value_def(condition).inst().map(|inst| graph.insts[inst]) {
            Some(InstructionData::IntCompare { cond, args: [x, y], .. }) => self.ins().icmp(cond.complement(), x, y),
            Some(InstructionData::FloatCompare { cond, args: [x, y], .. }) => self.ins().fcmp(cond.complement(), x, y),
            _ => self.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> clif::Value {
        let source = self.source;
        // Cranelift finds the minimum and maximum instructions only if the same values are compared and selected.
        let is_extreme = IS_X86
            && source.op(condition) == Op::Compare(Predicate::FLt)
            && [[if_true, if_false], [if_false, if_true]].iter().any(|sides| sides == source.args(condition));
        let [x, y] = [if_true, if_false].map(|arm| self.value(arm));
        let chooser = match is_extreme {
            true if source.args(condition)[0] == if_true => self.ins().fcmp(FloatCC::LessThan, x, y),
            true => self.ins().fcmp(FloatCC::LessThan, y, x),
            false => self.value(condition),
        };
        if !source.ty(condition).is_vector() {
            return self.ins().select(chooser, x, y);
        }
        let (ty, mask_type) = (self.type_of(x), self.type_of(chooser));
        if is_extreme || !(IS_X86 && self.cpu.has_rounding) {
            let chooser = self.bitcast(ty, chooser);
            return self.ins().bitselect(chooser, x, y);
        }
        let [x, y] = [x, y].map(|arm| self.bitcast(mask_type, arm));
        let blended = if source.as_constant(if_false) == Some(0) {
            self.ins().band(chooser, x)
        } else if source.as_constant(if_true) == Some(0) {
            self.ins().band_not(y, chooser)
        } else {
            self.ins().blendv(chooser, x, y)
        };
        self.bitcast(ty, blended)
    }

    pub fn convert(&mut self, conversion: Conversion, ty: Type, source: Value) -> clif::Value {
        use Conversion::*;
        let (from, to, x) = (self.source.ty(source).scalar, clif_type(ty), self.value(source));
        match conversion {
            Bitcast => self.bitcast(to, x),
            Truncate if ty.is_vector() => self.shuffle_words(to, x, x, [0, 2, 4, 6]),
            Truncate => self.ins().ireduce(to, x),
            SignExtend if from == Scalar::Bool && ty.is_vector() => x,
            SignExtend if from == Scalar::Bool => self.spread_bool(to, x),
            ZeroExtend if from == Scalar::Bool && ty.is_vector() => self.ins().ineg(x),
            SignExtend | ZeroExtend if ty.is_vector() => {
                let (register, half) = self.register_and_half(source);
                self.widen(register, half, conversion == SignExtend)
            }
            SignExtend => self.ins().sextend(to, x),
            ZeroExtend => self.ins().uextend(to, x),
            FloatResize => match to {
                types::F32 => self.ins().fdemote(to, x),
                types::F64 => self.ins().fpromote(to, x),
                types::F32X4 => self.ins().fvdemote(x),
                _ => self.ins().fvpromote_low(x),
            },
            SignedToFloat if from == Scalar::I32 && to == types::F64X2 => {
                let long = self.ins().swiden_low(x);
                self.ins().fcvt_from_sint(to, long)
            }
            SignedToFloat => self.ins().fcvt_from_sint(to, x),
            UnsignedToFloat => self.ins().fcvt_from_uint(to, x),
            FloatToSigned => self.float_to_signed(to, x),
            FloatToUnsigned => self.ins().fcvt_to_uint_sat(to, x),
        }
    }

    /// All ones for true.
    pub fn spread_bool(&mut self, to: clif::Type, x: clif::Value) -> clif::Value {
        let one = self.ins().uextend(to, x);
        self.ins().ineg(one)
    }

    /// Out of range, this gives what the CPU's own instruction does: the minimum on x86, and saturation on AArch64.
    fn float_to_signed(&mut self, to: clif::Type, x: clif::Value) -> clif::Value {
        let from = self.type_of(x);
        match (from, to) {
            (types::F64X2, types::I32X4) => {
                let long = match IS_X86 {
                    true => self.ins().x86_cvtt2dq(types::I64X2, x),
                    false => self.ins().fcvt_to_sint_sat(types::I64X2, x),
                };
                let zero = self.vector_constant(types::I64X2, |_| 0);
                self.ins().snarrow(long, zero)
            }
            _ if !IS_X86 => self.ins().fcvt_to_sint_sat(to, x),
            (_, types::I32X4) => self.ins().x86_cvtt2dq(to, x),
            (_, types::I32) => {
                let vector = self.ins().splat(if from == types::F32 { types::F32X4 } else { types::F64X2 }, x);
                let integers = self.float_to_signed(types::I32X4, vector);
                self.ins().extractlane(integers, 0)
            }
            _ => {
                let saturated = self.ins().fcvt_to_sint_sat(to, x);
                let limit = match from {
                    types::F32 => self.ins().f32const(2f32.powi(63)),
                    _ => self.ins().f64const(2f64.powi(63)),
                };
                let is_below = self.ins().fcmp(FloatCC::LessThan, x, limit);
                let minimum = self.ins().iconst(to, i64::MIN);
                self.ins().select(is_below, saturated, minimum)
            }
        }
    }
}
