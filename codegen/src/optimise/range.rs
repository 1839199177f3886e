//! What is known of an integer in every lane: a signed interval, and bits that are zero.

use weftcl_ir::{BinaryOp, Conversion, Predicate, Scalar, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
    /// Includes the bits above the lane's width.
    pub zeros: u64,
}

impl Range {
    pub const fn full(kind: Scalar) -> Self {
        let high = (kind.ones() >> 1) as i64;
        Self { low: !high, high, zeros: !kind.ones() }
    }

    pub const fn exactly(kind: Scalar, bits: u64) -> Self {
        Self { low: kind.signed(bits), high: kind.signed(bits), zeros: !bits }
    }

    /// The full range if an end does not fit, as the value may then wrap.
    pub fn between(kind: Scalar, low: i128, high: i128) -> Self {
        let full = Self::full(kind);
        if low < full.low.into() || high > full.high.into() {
            return full;
        }
        let high_zeros = if low < 0 { 0 } else { !u64::MAX.unbounded_shr((high as u64).leading_zeros()) };
        Self { low: low as i64, high: high as i64, zeros: full.zeros | high_zeros }
    }

    fn with_zeros(self, kind: Scalar, zeros: u64) -> Self {
        let zeros = self.zeros | zeros;
        if kind.signed(zeros) >= 0 {
            return Self { zeros, ..self };
        }
        Self { low: self.low.max(0), high: self.high.min(!zeros as i64), zeros }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), zeros: self.zeros & other.zeros }
    }

    pub fn ends(self) -> (i128, i128) {
        (self.low.into(), self.high.into())
    }

    pub fn unsigned_ends(self, kind: Scalar) -> (i128, i128) {
        if self.low >= 0 || self.high < 0 {
            return ((self.low as u64 & kind.ones()).into(), (self.high as u64 & kind.ones()).into());
        }
        (0, (!self.zeros).into())
    }

    /// Whether cutting the value to `narrow` and extending it again gives it back.
    pub fn survives(self, extension: Conversion, narrow: Scalar) -> bool {
        match extension {
            Conversion::SignExtend => self.low >= Self::full(narrow).low && self.high <= Self::full(narrow).high,
            _ => self.zeros | narrow.ones() == u64::MAX,
        }
    }

    pub fn single(self) -> Option<u64> {
        (self.low == self.high).then_some(self.low as u64)
    }

    pub fn unary(op: UnaryOp, kind: Scalar, x: Self) -> Self {
        let (low, high) = x.ends();
        match op {
            UnaryOp::Not => Self::between(kind, !high, !low),
            UnaryOp::Neg => Self::between(kind, -high, -low),
            UnaryOp::Abs => Self::between(kind, 0, high.max(-low)),
            UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::PopCount => {
                Self::between(kind, 0, kind.bits().into())
            }
            _ => Self::full(kind),
        }
    }

    pub fn binary(op: BinaryOp, kind: Scalar, x: Self, y: Self) -> Self {
        use BinaryOp::*;
        let between = |low, high| Self::between(kind, low, high);
        let ((x_low, x_high), (y_low, y_high)) = (x.ends(), y.ends());
        let (x_trailing, y_trailing) = (x.zeros.trailing_ones(), y.zeros.trailing_ones());
        let low_bits = |count: u32| !u64::MAX.unbounded_shl(count);
        let count = y.single().map(|count| count as u32 & (kind.bits() - 1));
        match (op, count) {
            (Add, _) => between(x_low + y_low, x_high + y_high).with_zeros(kind, low_bits(x_trailing.min(y_trailing))),
            (Sub, _) => between(x_low - y_high, x_high - y_low).with_zeros(kind, low_bits(x_trailing.min(y_trailing))),
            (Mul, _) => {
                let [a, b, c, d] = [x_low * y_low, x_low * y_high, x_high * y_low, x_high * y_high];
                let range = between(a.min(b).min(c).min(d), a.max(b).max(c).max(d));
                range.with_zeros(kind, low_bits(x_trailing + y_trailing))
            }
            (And, _) => {
                let limit = [x, y].iter().filter(|range| range.low >= 0).map(|range| range.high).min();
                limit.map_or(Self::full(kind), |high| between(0, high.into())).with_zeros(kind, x.zeros | y.zeros)
            }
            (Or | Xor, _) => Self::full(kind).with_zeros(kind, x.zeros & y.zeros),
            (Shl, Some(count)) => between(x_low << count, x_high << count).with_zeros(kind, !(!x.zeros << count)),
            (LShr, Some(count)) => {
                let (low, high) = x.unsigned_ends(kind);
                between(low >> count, high >> count).with_zeros(kind, !(!x.zeros >> count))
            }
            (AShr, Some(count)) => between(x_low >> count, x_high >> count),
            (SDiv, _) if y_low > 0 => {
                between((x_low / y_low).min(x_low / y_high), (x_high / y_low).max(x_high / y_high))
            }
            (UDiv, _) if y_low > 0 => between(0, x.unsigned_ends(kind).1 / y_low),
            (SDiv, _) if y_low == 0 => between(x_low.min(0), x_high.max(0)),
            (SDiv, _) => between(x_low.min(-x_high), x_high.max(-x_low)),
            (AShr, _) => between(x_low.min(0), x_high.max(0)),
            (LShr | UDiv, _) => between(0, x.unsigned_ends(kind).1),
            (SRem, _) => {
                let largest = (y_high.max(-y_low) - 1).max(0);
                between(x_low.clamp(-largest, 0), x_high.clamp(0, largest))
            }
            (URem, _) => between(0, x.unsigned_ends(kind).1.min((y.unsigned_ends(kind).1 - 1).max(0))),
            (SMin, _) => between(x_low.min(y_low), x_high.min(y_high)),
            (SMax, _) => between(x_low.max(y_low), x_high.max(y_high)),
            (UMin, _) => between(0, x.unsigned_ends(kind).1.min(y.unsigned_ends(kind).1)),
            (UMax, _) => x.union(y),
            _ => Self::full(kind),
        }
    }

    pub fn convert(conversion: Conversion, from: Scalar, to: Scalar, x: Self) -> Self {
        let (low, high) = match conversion {
            Conversion::Truncate | Conversion::SignExtend => x.ends(),
            Conversion::ZeroExtend => x.unsigned_ends(from),
            _ => return Self::full(to),
        };
        let kept = if conversion == Conversion::SignExtend { from.ones() } else { u64::MAX };
        Self::between(to, low, high).with_zeros(to, x.zeros & kept)
    }

    /// The outcome of comparing integers, if the ranges settle it.
    pub fn compare(predicate: Predicate, kind: Scalar, x: Self, y: Self) -> Option<bool> {
        use Predicate::*;
        let ends = |range: Self| if matches!(predicate, ULt | ULe) { range.unsigned_ends(kind) } else { range.ends() };
        let ((x_low, x_high), (y_low, y_high)) = (ends(x), ends(y));
        let (always, never) = match predicate {
            Eq | Ne => {
                let has_impossible_bit = y.single().is_some_and(|bits| bits & kind.ones() & x.zeros != 0);
                return (x_high < y_low || y_high < x_low || has_impossible_bit).then_some(predicate == Ne);
            }
            SLt | ULt => (x_high < y_low, x_low >= y_high),
            SLe | ULe => (x_high <= y_low, x_low > y_high),
            _ => return None,
        };
        (always || never).then_some(always)
    }
}
