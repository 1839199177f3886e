//! Integer division, which never traps.
//!
//! Constant divisors follow Granlund and Montgomery, "Division by Invariant Integers using Multiplication". Vectors
//! have no division, so they go through floats or, if all lanes share a divisor, through its reciprocal.

use weftcl_ir::BinaryOp::{self, *};
use weftcl_ir::{Conversion, Op, Predicate, Scalar, Type, UnaryOp, Value};

use super::convert::TWO_TO_THE_52;
use super::expander::Expander;
use super::memory::{SCRATCH, WIDE_BYTES};

impl Expander<'_> {
    pub fn divide(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let (ty, is_remainder) = (self.ty(x), matches!(op, SRem | URem));
        let signed = matches!(op, SDiv | SRem) && !(self.is_non_negative(x) && self.is_non_negative(y));
        let op = [[UDiv, URem], [SDiv, SRem]][usize::from(signed)][usize::from(is_remainder)];
        // Whatever depends on a shared divisor alone is scalar, and can leave the loop.
        let y = self.unsplat(y);
        let constant = self.as_constant(y);

        let is_short = |side| if signed { self.width(side).signed < 32 } else { self.width(side).unsigned <= 32 };
        if ty.scalar == Scalar::I64 && is_short(x) && is_short(y) {
            let [x, y] = [x, y].map(|side| self.convert(Conversion::Truncate, Scalar::I32, side));
            let result = self.divide(op, x, y);
            let extension = if signed { Conversion::SignExtend } else { Conversion::ZeroExtend };
            return self.convert(extension, Scalar::I64, result);
        }
        let (quotient, y) = match constant {
            Some(0 | 1) => return if is_remainder { self.constant_like(x, 0) } else { x },
            Some(divisor) if op == URem && divisor.is_power_of_two() => return self.binary_with(And, x, divisor - 1),
            Some(divisor) if signed => (self.signed_quotient_by(x, ty.scalar.signed(divisor)), y),
            Some(divisor) => (self.unsigned_quotient_by(x, divisor), y),
            None if !ty.is_vector() => return self.divide_scalar(op, x, y),
            None => {
                let y = self.one_for_zero(y);
                let fits_float = if signed { self.width(x).signed } else { self.width(x).unsigned } <= 24;
                match ty.scalar {
                    Scalar::I32 if fits_float => (self.quotient_in(Scalar::F32, signed, x, y), y),
                    Scalar::I32 if self.ty(y).is_vector() => (self.quotient_in_doubles(signed, x, y), y),
                    _ if signed => return self.divide_magnitudes(is_remainder, x, y),
                    _ => return self.divide_unsigned_vector(is_remainder, x, y),
                }
            }
        };
        if is_remainder { self.remainder(x, y, quotient) } else { quotient }
    }

    fn remainder(&mut self, x: Value, y: Value, quotient: Value) -> Value {
        let y = self.splat(y, self.ty(x).lanes);
        let multiple = match self.as_constant(y) {
            Some(divisor) if divisor.is_power_of_two() => self.binary_with(Shl, quotient, divisor.ilog2().into()),
            _ => self.binary(Mul, quotient, y),
        };
        self.binary(Sub, x, multiple)
    }

    fn one_for_zero(&mut self, y: Value) -> Value {
        let is_zero = self.compare_with(Predicate::Eq, y, 0);
        let one = self.constant_like(y, 1);
        self.select(is_zero, one, y)
    }

    fn divide_scalar(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        if matches!(op, UDiv | URem) || self.is_non_negative(y) {
            let y = self.one_for_zero(y);
            return self.out.binary(op, x, y);
        }
        let successor = self.binary_with(Add, y, 1);
        let is_zero_or_minus_one = self.compare_with(Predicate::ULe, successor, 1);
        let one = self.constant_like(y, 1);
        let safe = self.select(is_zero_or_minus_one, one, y);
        let result = self.out.binary(op, x, safe);
        if op == SRem { result } else { self.negation_for_minus_one(x, y, result) }
    }

    fn negation_for_minus_one(&mut self, x: Value, y: Value, quotient: Value) -> Value {
        let is_minus_one = self.compare_with(Predicate::Eq, y, u64::MAX);
        let negated = self.unary(UnaryOp::Neg, x);
        self.select(is_minus_one, negated, quotient)
    }

    fn unsigned_quotient_by(&mut self, x: Value, divisor: u64) -> Value {
        let (bits, used) = (self.bits(x), self.width(x).unsigned);
        if divisor.is_power_of_two() {
            return self.binary_with(LShr, x, divisor.ilog2().into());
        }
        if divisor.ilog2() >= used {
            return self.constant_like(x, 0);
        }
        if divisor.ilog2() == bits - 1 {
            let divisor = self.constant_like(x, divisor);
            let goes_once = self.compare(Predicate::ULe, divisor, x);
            return self.convert(Conversion::ZeroExtend, self.ty(x).scalar, goes_once);
        }
        let (multiplier, shift) = reciprocal(divisor, used, used);
        if multiplier.ilog2() + used < bits {
            let product = self.binary_with(Mul, x, multiplier as u64);
            return self.binary_with(LShr, product, shift.into());
        }
        let (multiplier, shift) = reciprocal(divisor, used, bits);
        let high = self.binary_with(UMulHigh, x, multiplier as u64);
        if multiplier >> bits == 0 {
            return self.binary_with(LShr, high, (shift - bits).into());
        }
        // The multiplier has one bit too many: add x for it, halving first so that the sum cannot overflow.
        let difference = self.binary(Sub, x, high);
        let half = self.binary_with(LShr, difference, 1);
        let mean = self.binary(Add, high, half);
        self.binary_with(LShr, mean, (shift - bits - 1).into())
    }

    fn signed_quotient_by(&mut self, x: Value, divisor: i64) -> Value {
        let (bits, magnitude) = (self.bits(x), divisor.unsigned_abs());
        let quotient = if magnitude == 1 {
            x
        } else if magnitude.is_power_of_two() {
            let sign = self.sign_mask(x);
            let bias = self.binary_with(And, sign, magnitude - 1);
            let biased = self.binary(Add, x, bias);
            self.binary_with(AShr, biased, magnitude.ilog2().into())
        } else if self.is_wide(self.ty(x)) {
            // Such vectors have only unsigned products and shifts.
            let (multiplier, shift) = reciprocal(magnitude, bits - 1, bits);
            let sign = self.sign_mask(x);
            let absolute = self.negate_bits(x, sign);
            let high = self.binary_with(UMulHigh, absolute, multiplier as u64);
            let unsigned = self.binary_with(LShr, high, (shift - bits).into());
            self.negate_bits(unsigned, sign)
        } else {
            let (multiplier, shift) = reciprocal(magnitude, bits - 1, bits);
            let mut high = self.binary_with(SMulHigh, x, multiplier as u64);
            if multiplier >> (bits - 1) != 0 {
                high = self.binary(Add, high, x);
            }
            let floor = self.binary_with(AShr, high, (shift - bits).into());
            let is_negative = self.binary_with(LShr, x, (bits - 1).into());
            self.binary(Add, floor, is_negative)
        };
        if divisor < 0 { self.unary(UnaryOp::Neg, quotient) } else { quotient }
    }

    /// Exact if `float` holds `x`: the quotient's rounding error is then under `1 / y`, which is the least distance
    /// from a fractional quotient to an integer. The result must be in the range of a signed `I32`.
    fn quotient_in(&mut self, float: Scalar, signed: bool, x: Value, y: Value) -> Value {
        let conversion = if signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
        let [dividend, divisor] = [x, y].map(|side| self.convert(conversion, float, side));
        let divisor = self.splat(divisor, self.lanes);
        let quotient = self.binary(FDiv, dividend, divisor);
        self.convert(Conversion::FloatToSigned, Scalar::I32, quotient)
    }

    fn quotient_in_doubles(&mut self, signed: bool, x: Value, y: Value) -> Value {
        let quotient = self.quotient_in(Scalar::F64, signed, x, y);
        // Only a divisor of magnitude one can give a quotient out of range.
        if self.is_non_negative(x) {
            quotient
        } else if signed {
            self.negation_for_minus_one(x, y, quotient)
        } else {
            let is_one = self.compare_with(Predicate::Eq, y, 1);
            self.select(is_one, x, quotient)
        }
    }

    fn divide_magnitudes(&mut self, is_remainder: bool, x: Value, y: Value) -> Value {
        let [x_magnitude, y_magnitude] = [x, y].map(|side| self.unary(UnaryOp::Abs, side));
        let magnitude = self.divide_unsigned_vector(is_remainder, x_magnitude, y_magnitude);
        let mut sign = self.sign_mask(x);
        if !is_remainder {
            let y_sign = self.sign_mask(y);
            let y_sign = self.splat(y_sign, self.lanes);
            sign = self.binary(Xor, sign, y_sign);
        }
        self.negate_bits(magnitude, sign)
    }

    /// `y` is not zero, and is a scalar unless the lanes are `I64`.
    fn divide_unsigned_vector(&mut self, is_remainder: bool, x: Value, y: Value) -> Value {
        if self.ty(y).is_vector() {
            let quotient = self.long_quotient(x, y);
            return if is_remainder { self.remainder(x, y, quotient) } else { quotient };
        }
        // The reciprocal is short of 2^bits / y by at most one, so the estimate is short by at most one.
        let largest = self.constant_like(y, u64::MAX);
        // A division may leave a loop only if its divisor is plainly safe.
        let safe = self.binary_with(UMax, y, 1);
        let reciprocal = self.out.binary(UDiv, largest, safe);
        let [reciprocal, y] = [reciprocal, y].map(|scalar| self.splat(scalar, self.lanes));
        let estimate = self.binary(UMulHigh, x, reciprocal);
        let rest = self.remainder(x, y, estimate);
        if is_remainder {
            let reduced = self.binary(Sub, rest, y);
            return self.binary(UMin, rest, reduced);
        }
        let is_exact = self.compare(Predicate::ULt, rest, y);
        let next = self.binary_with(Add, estimate, 1);
        self.select(is_exact, estimate, next)
    }

    /// Of unsigned `I64` vectors: in doubles if they hold every lane, else one lane at a time.
    fn long_quotient(&mut self, x: Value, y: Value) -> Value {
        let ty = self.ty(x);
        let both = self.binary(Or, x, y);
        let excess = self.binary_with(LShr, both, 52);
        let fits = self.compare_with(Predicate::Eq, excess, 0);
        let all_fit = self.reduce_mask(Op::All, fits);
        let in_doubles = |expander: &mut Self| {
            let [x, y] = [x, y].map(|side| expander.mantissa_to_double(side));
            let quotient = expander.binary(FDiv, x, y);
            let whole = expander.unary(UnaryOp::Trunc, quotient);
            let biased = expander.binary_with(FAdd, whole, TWO_TO_THE_52);
            let bits = expander.as_integer(biased);
            expander.binary_with(Xor, bits, TWO_TO_THE_52)
        };
        let in_a_loop = |expander: &mut Self| {
            expander.out.push(Op::Unlikely, Type::VOID, &[]);
            let dividends = expander.spill(x, 0);
            expander.spill(y, WIDE_BYTES);
            let start = expander.out.constant(Type::I64, 0);
            expander.repeat(start, |Self { out, .. }, offset| {
                let place = out.binary(PtrAdd, dividends, offset);
                let divisor_place = out.offset(place, WIDE_BYTES);
                let [x, y] = [place, divisor_place].map(|address| out.load(Type::I64, SCRATCH, address));
                let quotient = out.binary(UDiv, x, y);
                out.store(SCRATCH, place, quotient);
                let next = out.binary_with(Add, offset, 8);
                (next, out.compare_with(Predicate::ULt, next, ty.bytes().into()))
            });
            expander.baseline(Op::Load(SCRATCH), ty, &[dividends])
        };
        self.choose(all_fit, ty, in_doubles, in_a_loop)
    }
}

/// The multiplier `m` and the smallest `shift >= least_shift` with `x / divisor == x * m >> shift` for every `x` up to
/// `2^used`. The divisor is below 2^63 and is no power of two.
fn reciprocal(divisor: u64, used: u32, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut shift = least_shift;
    loop {
        let multiplier = (1 << shift) / divisor + 1;
        let excess = multiplier * divisor - (1 << shift);
        if excess << used < 1 << shift {
            return (multiplier, shift);
        }
        shift += 1;
    }
}
