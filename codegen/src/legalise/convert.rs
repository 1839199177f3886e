//! Conversions: unsigned and 64-bit ones, and those between `F32` and the bits of an `F16`.

use weftcl_ir::BinaryOp::*;
use weftcl_ir::Conversion::{self, *};
use weftcl_ir::{Op, Predicate, Scalar, Value};

use super::expander::Expander;

/// The bits of the double whose mantissa counts in ones.
pub const TWO_TO_THE_52: u64 = 0x4330_0000_0000_0000;
/// The bits of the double whose mantissa counts in steps of 2^32.
const TWO_TO_THE_84: u64 = 0x4530_0000_0000_0000;

/// The difference between the exponent biases of `F32` and `F16`, in place in an `F32`.
const HALF_BIAS: u64 = (127 - 15) << 23;
/// How many more mantissa bits an `F32` has.
const HALF_SHIFT: u64 = 13;
const HALF_INFINITY: u64 = 0x7c00;
const HALF_SMALLEST_NORMAL: u64 = 0x0400;

pub fn float_of_bits(bits: u32) -> Scalar {
    if bits == 32 { Scalar::F32 } else { Scalar::F64 }
}

impl Expander<'_> {
    /// Converts each lane; `x` itself if it already has lanes of that kind.
    pub fn convert(&mut self, conversion: Conversion, to: Scalar, x: Value) -> Value {
        let (from, ty) = (self.ty(x).scalar, self.ty(x).with_scalar(to));
        let (op, is_long) = (Op::Convert(conversion), from == Scalar::I64 || to == Scalar::I64);
        match conversion {
            _ if from == to => x,
            Bitcast | Truncate if let Some(bits) = self.as_constant(x) => self.out.constant(ty, bits),
            Bitcast | Truncate | ZeroExtend | SignExtend | FloatResize => self.baseline(op, ty, &[x]),
            // Never the back end's own, whose results out of range would differ from those of the others.
            FloatToUnsigned => self.float_to_unsigned(to, x),
            UnsignedToFloat if self.is_non_negative(x) => self.convert(SignedToFloat, to, x),
            FloatToSigned | SignedToFloat if !(is_long && ty.is_vector()) => self.baseline(op, ty, &[x]),
            _ if let Some(result) = self.native(op, ty, &[x]) => result,
            FloatToSigned => {
                let double = self.convert(FloatResize, Scalar::F64, x);
                self.native(op, ty, &[double]).unwrap_or_else(|| self.lane_by_lane(op, ty, &[x]))
            }
            _ if !is_long => self.unsigned_to_float(to, x),
            SignedToFloat if self.width(x).signed <= 32 => {
                let short = self.convert(Truncate, Scalar::I32, x);
                self.convert(SignedToFloat, to, short)
            }
            _ if to == Scalar::F32 => self.long_to_float(conversion, x),
            _ => self.long_to_double(conversion == SignedToFloat, x),
        }
    }

    pub fn as_integer(&mut self, float: Value) -> Value {
        self.convert(Bitcast, self.ty(float).scalar.as_int(), float)
    }

    pub fn as_float(&mut self, bits: Value) -> Value {
        self.convert(Bitcast, float_of_bits(self.bits(bits)), bits)
    }

    /// Negative numbers wrap, as programs written for other devices tend to expect.
    fn float_to_unsigned(&mut self, to: Scalar, x: Value) -> Value {
        let top_bit = 1 << (to.bits() - 1);
        let limit = self.float_like(x, top_bit as f64);
        let is_large = self.compare(Predicate::FLe, limit, x);
        // Exact, as both are multiples of the last place of any number in range.
        let reduced = self.binary(FSub, x, limit);
        let in_range = self.select(is_large, reduced, x);
        let signed = self.convert(FloatToSigned, to, in_range);
        let restored = self.binary_with(Xor, signed, top_bit);
        self.select(is_large, restored, signed)
    }

    /// From an unsigned `I32`.
    fn unsigned_to_float(&mut self, to: Scalar, x: Value) -> Value {
        if !self.ty(x).is_vector() {
            let long = self.convert(ZeroExtend, Scalar::I64, x);
            return self.convert(SignedToFloat, to, long);
        }
        if to == Scalar::F64 {
            let centred = self.binary_with(Xor, x, 1 << 31);
            let double = self.convert(SignedToFloat, to, centred);
            let centre = self.float_like(double, 2f64.powi(31));
            return self.binary(FAdd, double, centre);
        }
        // Both parts are exact, so only their sum rounds.
        let parts = [self.binary_with(LShr, x, 16), self.binary_with(And, x, 0xffff)];
        let [upper, lower] = parts.map(|part| self.convert(SignedToFloat, to, part));
        let scale = self.float_like(upper, 65536.0);
        let upper = self.binary(FMul, upper, scale);
        self.binary(FAdd, upper, lower)
    }

    /// From an `I64` below 2^52.
    pub fn mantissa_to_double(&mut self, x: Value) -> Value {
        let biased = self.binary_with(Or, x, TWO_TO_THE_52);
        let biased = self.as_float(biased);
        self.binary_with(FSub, biased, TWO_TO_THE_52)
    }

    /// Puts each 32-bit word in the mantissa of a double. Removing the biases is exact, so only the sum rounds.
    fn long_to_double(&mut self, signed: bool, x: Value) -> Value {
        if self.width(x).unsigned <= 52 {
            return self.mantissa_to_double(x);
        }
        let upper_bias = TWO_TO_THE_84 | u64::from(signed) << 31;
        let upper = self.binary_with(LShr, x, 32);
        let upper = self.binary_with(Xor, upper, upper_bias);
        let lower = self.binary_with(And, x, u32::MAX.into());
        let lower = self.binary_with(Or, lower, TWO_TO_THE_52);
        let [upper, lower] = [upper, lower].map(|bits| self.as_float(bits));
        let biases = self.float_like(upper, f64::from_bits(upper_bias) + f64::from_bits(TWO_TO_THE_52));
        let upper = self.binary(FSub, upper, biases);
        self.binary(FAdd, upper, lower)
    }

    /// Goes through a double, after rounding to odd any number that a double might not hold.
    fn long_to_float(&mut self, conversion: Conversion, x: Value) -> Value {
        const LOST: u64 = (1 << 11) - 1;
        let lost = self.binary_with(And, x, LOST);
        let sticky = self.binary_with(Add, lost, LOST);
        let odd = self.binary(Or, x, sticky);
        let odd = self.binary_with(And, odd, !LOST);
        let centred = if conversion == SignedToFloat { self.binary_with(Add, x, 1 << 52) } else { x };
        let excess = self.binary_with(LShr, centred, 53);
        let fits = self.compare_with(Predicate::Eq, excess, 0);
        let short = self.select(fits, x, odd);
        let double = self.convert(conversion, Scalar::F64, short);
        self.convert(FloatResize, Scalar::F32, double)
    }

    fn converts_halves(&mut self, like: Value) -> bool {
        let ty = self.ty(like);
        let float = self.out.undef(ty.with_scalar(Scalar::F32));
        self.is_native(Op::Convert(FloatResize), ty.with_scalar(Scalar::F16), &[float])
    }

    /// From the `F16` in the low bits of an `I32`.
    pub fn half_to_float(&mut self, x: Value) -> Value {
        if let Some(bits) = self.as_constant(x) {
            return self.out.float(self.ty(x).with_scalar(Scalar::F32), Scalar::F16.float_value(bits));
        }
        if self.converts_halves(x) {
            let short = self.out.convert(Truncate, Scalar::I16, x);
            let half = self.out.convert(Bitcast, Scalar::F16, short);
            return self.out.convert(FloatResize, Scalar::F32, half);
        }
        let magnitude = self.binary_with(And, x, 0x7fff);
        let is_finite = self.compare_with(Predicate::SLt, magnitude, HALF_INFINITY);
        let [bias, bias_to_infinity] = [HALF_BIAS, 2 * HALF_BIAS].map(|bias| self.constant_like(x, bias));
        let bias = self.select(is_finite, bias, bias_to_infinity);
        let aligned = self.binary_with(Shl, magnitude, HALF_SHIFT);
        let normal = self.binary(Add, aligned, bias);

        let steps = self.convert(SignedToFloat, Scalar::F32, magnitude);
        let step = self.float_like(steps, Scalar::F16.float_value(1));
        let subnormal = self.binary(FMul, steps, step);
        let subnormal = self.as_integer(subnormal);

        let is_subnormal = self.compare_with(Predicate::SLt, magnitude, HALF_SMALLEST_NORMAL);
        let unsigned = self.select(is_subnormal, subnormal, normal);
        let sign = self.binary(Xor, x, magnitude);
        let sign = self.binary_with(Shl, sign, 16);
        let bits = self.binary(Or, unsigned, sign);
        self.as_float(bits)
    }

    /// To an `F16`, zero-extended to an `I32`.
    pub fn float_to_half(&mut self, x: Value) -> Value {
        if self.converts_halves(x) {
            let half = self.out.convert(FloatResize, Scalar::F16, x);
            let short = self.out.convert(Bitcast, Scalar::I16, half);
            return self.out.convert(ZeroExtend, Scalar::I32, short);
        }
        let bits = self.as_integer(x);
        let magnitude = self.binary_with(And, bits, 0x7fff_ffff);
        let kept = self.binary_with(LShr, magnitude, HALF_SHIFT);

        // Adding just under half a step, and one more if the result would be odd, rounds ties to even.
        let parity = self.binary_with(And, kept, 1);
        let rounded = self.binary_with(Add, magnitude, ((1u64 << (HALF_SHIFT - 1)) - 1).wrapping_sub(HALF_BIAS));
        let rounded = self.binary(Add, rounded, parity);
        let normal = self.binary_with(LShr, rounded, HALF_SHIFT);
        let normal = self.binary_with(SMin, normal, HALF_INFINITY);

        // The last place of 0.5 is the smallest half, so the addition does the rounding.
        let one_half = 0.5f32.to_bits().into();
        let absolute = self.as_float(magnitude);
        let raised = self.binary_with(FAdd, absolute, one_half);
        let raised = self.as_integer(raised);
        let subnormal = self.binary_with(Sub, raised, one_half);

        let payload = self.binary_with(And, kept, HALF_SMALLEST_NORMAL - 1);
        let quiet_nan = self.binary_with(Or, payload, HALF_INFINITY | HALF_SMALLEST_NORMAL >> 1);

        let is_subnormal =
            self.compare_with(Predicate::SLt, magnitude, (HALF_SMALLEST_NORMAL << HALF_SHIFT) + HALF_BIAS);
        let number = self.select(is_subnormal, subnormal, normal);
        let is_nan = self.compare(Predicate::FNe, x, x);
        let unsigned = self.select(is_nan, quiet_nan, number);
        let sign = self.binary(Xor, bits, magnitude);
        let sign = self.binary_with(LShr, sign, 16);
        self.binary(Or, unsigned, sign)
    }
}
