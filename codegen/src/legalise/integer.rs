//! Integer expansions: shifts, multiplications, extremes and bit counts.

use weftcl_ir::BinaryOp::{self, *};
use weftcl_ir::{Conversion, Op, Predicate, Scalar, Type, UnaryOp, Value};

use super::expander::Expander;

impl Expander<'_> {
    /// `x` modulo a power of two. A constant or a splat stays one, which back ends have better shifts for.
    pub fn modulo(&mut self, x: Value, modulus: u32) -> Value {
        if let Some(constant) = self.as_constant(x) {
            return self.constant_like(x, constant % u64::from(modulus));
        }
        if self.width(x).unsigned <= modulus.ilog2() {
            return x;
        }
        let source = self.unsplat(x);
        let reduced = self.binary_with(And, source, (modulus - 1).into());
        self.splat(reduced, self.ty(x).lanes)
    }

    /// A shift or rotation of a vector.
    pub fn shift(&mut self, op: BinaryOp, x: Value, count: Value) -> Value {
        let ty = self.ty(x);
        let count = self.modulo(count, ty.scalar.bits());
        let (constant, args) = (self.as_constant(count), [x, count]);
        match (op, ty.scalar) {
            _ if constant == Some(0) => x,
            (Shl | LShr, _) | (AShr, Scalar::I32) if constant.is_some() => self.baseline(Op::Binary(op), ty, &args),
            _ if let Some(result) = self.native(Op::Binary(op), ty, &args) => result,
            (RotateLeft, _) => self.rotate_by_shifts(x, count, ty.scalar.bits()),
            (AShr, Scalar::I64) if constant.is_some() || self.is_native(Op::Binary(LShr), ty, &args) => {
                let sign = self.constant_like(x, 1 << 63);
                let [shifted, moved_sign] = [x, sign].map(|bits| self.binary(LShr, bits, count));
                self.negate_bits(shifted, moved_sign)
            }
            (Shl, Scalar::I32) => {
                // Builds the float -2^count, which unlike 2^31 is always in range.
                let exponent = self.binary_with(Shl, count, 23);
                let bits = self.binary_with(Add, exponent, (-1f32).to_bits().into());
                let float = self.as_float(bits);
                let negated = self.convert(Conversion::FloatToSigned, Scalar::I32, float);
                let power = self.unary(UnaryOp::Neg, negated);
                self.binary(Mul, x, power)
            }
            _ => self.lane_by_lane(Op::Binary(op), ty, &args),
        }
    }

    /// `(x ^ bits) - bits`. All ones negate `x`, and a single bit is taken as its sign and extended.
    pub fn negate_bits(&mut self, x: Value, bits: Value) -> Value {
        let flipped = self.binary(Xor, x, bits);
        self.binary(Sub, flipped, bits)
    }

    /// Rotates the lowest `bits` of `x`, which has none above them.
    pub fn rotate_by_shifts(&mut self, x: Value, count: Value, bits: u32) -> Value {
        let source = self.unsplat(count);
        let negated = match self.as_constant(source) {
            Some(constant) => self.constant_like(source, constant.wrapping_neg()),
            None => self.unary(UnaryOp::Neg, source),
        };
        let negated = self.splat(negated, self.ty(x).lanes);
        let [left, right] = [(Shl, count), (LShr, negated)].map(|(op, count)| {
            let count = self.modulo(count, bits);
            self.binary(op, x, count)
        });
        self.binary(Or, left, right)
    }

    /// The product of `I64` vectors.
    pub fn multiply_long(&mut self, x: Value, y: Value) -> Value {
        let widths = [x, y].map(|side| self.width(side));
        if widths.iter().all(|width| width.unsigned <= 32) {
            return self.binary(UMulWide, x, y);
        }
        if widths.iter().all(|width| width.signed <= 32) {
            return self.binary(SMulWide, x, y);
        }
        if let Some(product) = self.native(Op::Binary(Mul), self.ty(x), &[x, y]) {
            return product;
        }
        let mut middle = None;
        for ((long, other), width) in [(x, y), (y, x)].into_iter().zip(widths) {
            if width.unsigned > 32 {
                let upper = self.binary_with(LShr, long, 32);
                let cross = self.binary(UMulWide, upper, other);
                middle = Some(middle.map_or(cross, |sum| self.binary(Add, sum, cross)));
            }
        }
        let lowest = self.binary(UMulWide, x, y);
        middle.map_or(lowest, |middle| {
            let raised = self.binary_with(Shl, middle, 32);
            self.binary(Add, lowest, raised)
        })
    }

    /// `SMulHigh` or `UMulHigh` of vectors.
    pub fn multiply_high(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let ty = self.ty(x);
        if let Some(high) = self.native(Op::Binary(op), ty, &[x, y]) {
            return high;
        }
        if ty.scalar == Scalar::I32 {
            return self.multiply_high_in_pairs(if op == SMulHigh { SMulWide } else { UMulWide }, x, y);
        }
        // Two lanes to a register do not repay four partial products.
        if self.lanes <= 4 {
            return self.lane_by_lane(Op::Binary(op), ty, &[x, y]);
        }
        let mut high = self.multiply_high_by_parts(x, y);
        if op == SMulHigh {
            // A negative operand was taken as 2^64 too large.
            for (side, other) in [(x, y), (y, x)] {
                let is_negative = self.compare_with(Predicate::SLt, side, 0);
                let corrected = self.binary(Sub, high, other);
                high = self.select(is_negative, corrected, high);
            }
        }
        high
    }

    /// Takes two `I32` lanes as one `I64`, and multiplies the even lanes and then the odd ones.
    fn multiply_high_in_pairs(&mut self, multiply: BinaryOp, x: Value, y: Value) -> Value {
        let (ty, bitcast) = (self.ty(x), Op::Convert(Conversion::Bitcast));
        let pairs = Type::new(Scalar::I64, ty.lanes / 2);
        let [(x_even, x_odd), (y_even, y_odd)] = [x, y].map(|side| {
            let even = match self.as_constant(side) {
                Some(constant) => self.out.constant(pairs, constant),
                None => self.out.push(bitcast, pairs, &[side]),
            };
            (even, if self.unsplat(side) == side { self.binary_with(LShr, even, 32) } else { even })
        });
        let even = self.binary(multiply, x_even, y_even);
        let even = self.binary_with(LShr, even, 32);
        let odd = self.binary(multiply, x_odd, y_odd);
        let [even, odd] = [even, odd].map(|products| self.out.push(bitcast, ty, &[products]));
        let lanes = u64::from(ty.lanes);
        let blend: Vec<u64> = (0..lanes).map(|lane| lane + lane % 2 * lanes).collect();
        self.shuffle(even, odd, &blend)
    }

    /// Long multiplication of unsigned `I64` lanes in two digits. None of the sums overflows.
    fn multiply_high_by_parts(&mut self, x: Value, y: Value) -> Value {
        let [x_upper, y_upper] = [x, y].map(|side| self.binary_with(LShr, side, 32));
        let [lowest, first, second, highest] =
            [(x, y), (x_upper, y), (x, y_upper), (x_upper, y_upper)].map(|(x, y)| self.binary(UMulWide, x, y));
        let first = self.add_carry(first, lowest);
        let digit = self.binary_with(And, first, u32::MAX.into());
        let second = self.binary(Add, second, digit);
        let highest = self.add_carry(highest, first);
        self.add_carry(highest, second)
    }

    fn add_carry(&mut self, sum: Value, below: Value) -> Value {
        let carry = self.binary_with(LShr, below, 32);
        self.binary(Add, sum, carry)
    }

    pub fn integer_extreme(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.native(Op::Binary(op), self.ty(x), &[x, y]).unwrap_or_else(|| {
            let is_less = self.compare(if matches!(op, SMin | SMax) { Predicate::SLt } else { Predicate::ULt }, x, y);
            if matches!(op, SMin | UMin) { self.select(is_less, x, y) } else { self.select(is_less, y, x) }
        })
    }

    pub fn absolute(&mut self, x: Value) -> Value {
        let sign = self.sign_mask(x);
        self.negate_bits(x, sign)
    }

    /// All ones where `x` is negative.
    pub fn sign_mask(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        if self.is_wide(ty) {
            let is_negative = self.compare_with(Predicate::SLt, x, 0);
            return self.convert(Conversion::SignExtend, Scalar::I64, is_negative);
        }
        self.binary_with(AShr, x, (ty.scalar.bits() - 1).into())
    }

    pub fn leading_zeros(&mut self, x: Value) -> Value {
        if self.bits(x) == 64 {
            let upper = self.binary_with(LShr, x, 32);
            let [lower, upper] = [x, upper].map(|word| self.convert(Conversion::Truncate, Scalar::I32, word));
            let [in_lower, in_upper] = [lower, upper].map(|word| self.unary(UnaryOp::LeadingZeros, word));
            let in_both = self.binary_with(Add, in_lower, 32);
            let is_short = self.compare_with(Predicate::Eq, upper, 0);
            let count = self.select(is_short, in_both, in_upper);
            return self.convert(Conversion::ZeroExtend, Scalar::I64, count);
        }
        // Reads the exponent of x as a float. With the second highest bit cleared, rounding cannot raise it.
        let below = self.binary_with(LShr, x, 1);
        let keep = self.unary(UnaryOp::Not, below);
        let sparse = self.binary(And, x, keep);
        let float = self.convert(Conversion::SignedToFloat, Scalar::F32, sparse);
        let bits = self.as_integer(float);
        let sign_and_exponent = self.binary_with(LShr, bits, 23);
        let top_exponent = self.constant_like(x, 127 + 31);
        let count = self.binary(Sub, top_exponent, sign_and_exponent);
        let count = self.binary_with(SMax, count, 0);
        self.binary_with(SMin, count, 32)
    }

    pub fn trailing_zeros(&mut self, x: Value) -> Value {
        let less = self.binary_with(Sub, x, 1);
        let inverse = self.unary(UnaryOp::Not, x);
        let trailing = self.binary(And, less, inverse);
        self.native(Op::Unary(UnaryOp::PopCount), self.ty(x), &[trailing]).unwrap_or_else(|| {
            let others = self.unary(UnaryOp::LeadingZeros, trailing);
            let bits = self.constant_like(x, self.bits(x).into());
            self.binary(Sub, bits, others)
        })
    }

    /// Of a vector. Sums neighbouring fields of 1, 2 and 4 bits, and then the bytes.
    pub fn count_ones(&mut self, x: Value) -> Value {
        let odd = self.binary_with(LShr, x, 1);
        let odd = self.binary_with(And, odd, 0x5555_5555_5555_5555);
        let pairs = self.binary(Sub, x, odd);
        let upper = self.binary_with(LShr, pairs, 2);
        let [lower, upper] = [pairs, upper].map(|pairs| self.binary_with(And, pairs, 0x3333_3333_3333_3333));
        let nibbles = self.binary(Add, lower, upper);
        let upper = self.binary_with(LShr, nibbles, 4);
        let bytes = self.binary(Add, nibbles, upper);
        let bytes = self.binary_with(And, bytes, 0x0f0f_0f0f_0f0f_0f0f);
        // The multiplication gathers the sum of four bytes in the fourth.
        let (word, multiply) = if self.bits(x) == 32 { (bytes, Mul) } else { (self.add_carry(bytes, bytes), UMulWide) };
        let sums = self.binary_with(multiply, word, 0x0101_0101);
        let total = self.binary_with(LShr, sums, 24);
        if self.bits(x) == 32 { total } else { self.binary_with(And, total, 0xff) }
    }
}
