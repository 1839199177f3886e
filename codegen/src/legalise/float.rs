//! Float expansions: extremes, rounding, reciprocals and fused multiply-add.
//!
//! Rounding *to odd* truncates, and sets the last bit if that lost anything. A later rounding to at least two bits
//! fewer then gives what one rounding would (Boldo and Melquiond, "Emulation of a FMA and Correctly Rounded Sums").

use weftcl_ir::BinaryOp::{self, *};
use weftcl_ir::{Conversion, Op, Predicate, Scalar, Type, UnaryOp, Value};

use super::expander::Expander;
use crate::Backend;

/// The series of `(1 - e)^(-1/2)` after its constant term.
const ROOT_SERIES: [f64; 3] = [1.0 / 2.0, 3.0 / 8.0, 5.0 / 16.0];

impl Expander<'_> {
    /// `FMin` or `FMax`, around the comparison and selection that back ends have one instruction for.
    pub fn float_extreme(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let scalar = self.ty(x).scalar;
        let number = |side| self.as_constant(side).map(|bits| scalar.float_value(bits)).filter(|found| !found.is_nan());
        // Operands may change places unless they could be zeros of opposite sign.
        let (x, y) = if number(x).is_some_and(|found| found != 0.0) { (y, x) } else { (x, y) };
        let y_is_number = number(y).is_some();
        let x_wins = if op == FMin { self.compare(Predicate::FLt, x, y) } else { self.compare(Predicate::FLt, y, x) };
        let winner = self.select(x_wins, x, y);
        if y_is_number {
            return winner;
        }
        let y_is_nan = self.compare(Predicate::FNe, y, y);
        self.select(y_is_nan, x, winner)
    }

    /// `Floor`, `Ceil`, `Trunc` or `Rint`. Adding the least float without a fraction rounds the fraction away.
    pub fn round(&mut self, op: UnaryOp, x: Value) -> Value {
        let whole = self.float_like(x, 1.0 / if self.bits(x) == 32 { f32::EPSILON.into() } else { f64::EPSILON });
        let magnitude = self.unary(UnaryOp::FAbs, x);
        let raised = self.binary(FAdd, magnitude, whole);
        let nearest = self.binary(FSub, raised, whole);
        let has_fraction = self.compare(Predicate::FLt, magnitude, whole);
        let nearest = self.select(has_fraction, nearest, magnitude);
        let signed = self.with_sign_of(nearest, x);
        let (start, low, high, step) = match op {
            UnaryOp::Floor => (signed, x, signed, -1.0),
            UnaryOp::Ceil => (signed, signed, x, 1.0),
            UnaryOp::Trunc => (nearest, magnitude, nearest, -1.0),
            _ => return signed,
        };
        let overshot = self.compare(Predicate::FLt, low, high);
        let step = self.float_like(x, step);
        let stepped = self.binary(FAdd, start, step);
        let rounded = self.select(overshot, stepped, start);
        self.with_sign_of(rounded, x)
    }

    /// Sets the sign of `x` where `model` has it set.
    fn with_sign_of(&mut self, x: Value, model: Value) -> Value {
        let [bits, model] = [x, model].map(|float| self.as_integer(float));
        let sign = self.binary_with(And, model, 1 << (self.bits(x) - 1));
        let signed = self.binary(Or, bits, sign);
        self.as_float(signed)
    }

    pub fn reciprocal(&mut self, x: Value) -> Value {
        let one = self.float_like(x, 1.0);
        self.binary(FDiv, one, x)
    }

    /// An estimate of `1 / sqrt(x)` that holds for subnormals too, and how many terms of the series it needs.
    fn root_estimate(&mut self, x: Value) -> Option<(Value, usize)> {
        let (op, ty) = (Op::Unary(UnaryOp::RsqrtEstimate), self.ty(x));
        match (self.backend, ty.scalar) {
            // Good to 14 bits.
            (Backend::Avx512, _) => Some((self.native(op, ty, &[x])?, if ty.scalar == Scalar::F32 { 1 } else { 3 })),
            // Good to 11 bits, and takes subnormals as zero.
            (Backend::Avx2, Scalar::F32) => {
                let smallest_normal = self.float_like(x, f32::MIN_POSITIVE.into());
                let is_tiny = self.compare(Predicate::FLt, x, smallest_normal);
                let normal = self.scale_where(is_tiny, x, 24);
                let estimate = self.native(op, ty, &[normal])?;
                Some((self.scale_where(is_tiny, estimate, 12), 2))
            }
            _ => None,
        }
    }

    fn scale_where(&mut self, condition: Value, x: Value, exponent: i32) -> Value {
        let factor = self.float_like(x, 2f64.powi(exponent));
        let scaled = self.binary(FMul, x, factor);
        self.select(condition, scaled, x)
    }

    /// `Rsqrt`. With `e = 1 - x * y * y` for an estimate `y`, the answer is `y * (1 - e)^(-1/2)`. Rounding `x * y` and
    /// the result costs half an ulp each. The series' tail costs under 0.1 ulp in `F32`, and 0.6 in `F64`.
    pub fn reciprocal_root(&mut self, x: Value) -> Value {
        let Some((estimate, terms)) = self.root_estimate(x) else {
            let root = self.unary(UnaryOp::Sqrt, x);
            return self.reciprocal(root);
        };
        let root = self.binary(FMul, x, estimate);
        let negated = self.unary(UnaryOp::FNeg, root);
        let one = self.float_like(x, 1.0);
        let error = self.fma(negated, estimate, one);
        // At zero and infinity the estimate is exact but the error is NaN; any positive number leaves it alone.
        let error = self.binary(FMin, error, one);
        let mut series = self.float_like(x, ROOT_SERIES[terms - 1]);
        for &term in ROOT_SERIES[..terms - 1].iter().rev() {
            let term = self.float_like(x, term);
            series = self.fma(series, error, term);
        }
        let scaled = self.binary(FMul, estimate, series);
        self.fma(scaled, error, estimate)
    }

    pub fn fma(&mut self, x: Value, y: Value, z: Value) -> Value {
        let (ty, args) = (self.ty(x), [x, y, z]);
        if let Some(result) = self.native(Op::Fma, ty, &args) {
            return result;
        }
        if ty.scalar == Scalar::F32 {
            let [x, y, z] = args.map(|arg| self.convert(Conversion::FloatResize, Scalar::F64, arg));
            let sum = self.multiply_add_to_odd(x, y, z);
            return self.convert(Conversion::FloatResize, Scalar::F32, sum);
        }
        if ty.is_vector() {
            return self.lane_by_lane(Op::Fma, ty, &args);
        }
        let callee = self.out.constant(Type::ADDRESS, fma_of_bits as *const () as u64);
        let [x, y, z] = args.map(|arg| self.as_integer(arg));
        let bits = self.out.push(Op::CallAddress, Type::I64, &[callee, x, y, z]);
        self.as_float(bits)
    }

    /// `x * y + z` rounded to odd, for operands so short that the product is exact. The error is Knuth's TwoSum.
    pub fn multiply_add_to_odd(&mut self, x: Value, y: Value, z: Value) -> Value {
        let product = self.binary(FMul, x, y);
        let sum = self.binary(FAdd, product, z);
        let z_part = self.binary(FSub, sum, product);
        let product_part = self.binary(FSub, sum, z_part);
        let z_error = self.binary(FSub, z, z_part);
        let product_error = self.binary(FSub, product, product_part);
        let error = self.binary(FAdd, product_error, z_error);
        let is_inexact = self.is_non_zero_number(error);
        let [sum_bits, error_bits] = [sum, error].map(|float| self.as_integer(float));
        let signs = self.binary(Xor, sum_bits, error_bits);
        let went_outwards = self.binary_with(LShr, signs, (self.bits(x) - 1).into());
        self.nearest_to_odd(sum, is_inexact, went_outwards)
    }

    /// From `F64` to `F32`, rounded to odd.
    pub fn narrow_to_odd(&mut self, x: Value) -> Value {
        let nearest = self.convert(Conversion::FloatResize, Scalar::F32, x);
        let back = self.convert(Conversion::FloatResize, Scalar::F64, nearest);
        let is_inexact = self.compare(Predicate::FNe, x, back);
        let [magnitude, rounded] = [x, back].map(|double| self.unary(UnaryOp::FAbs, double));
        let went_outwards = self.compare(Predicate::FLt, magnitude, rounded);
        let went_outwards = self.convert(Conversion::ZeroExtend, Scalar::I32, went_outwards);
        self.nearest_to_odd(nearest, is_inexact, went_outwards)
    }

    fn is_non_zero_number(&mut self, x: Value) -> Value {
        let magnitude = self.unary(UnaryOp::FAbs, x);
        let zero = self.float_like(x, 0.0);
        self.compare(Predicate::FLt, zero, magnitude)
    }

    /// `went_outwards` is the integer 1 where `nearest` is further from zero than the exact value, and else 0.
    fn nearest_to_odd(&mut self, nearest: Value, is_inexact: Value, went_outwards: Value) -> Value {
        let bits = self.as_integer(nearest);
        let truncated = self.binary(Sub, bits, went_outwards);
        let odd = self.binary_with(Or, truncated, 1);
        let odd = self.as_float(odd);
        self.select(is_inexact, odd, nearest)
    }
}

extern "C" fn fma_of_bits(x: u64, y: u64, z: u64) -> u64 {
    f64::from_bits(x).mul_add(f64::from_bits(y), f64::from_bits(z)).to_bits()
}
