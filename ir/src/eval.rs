//! What one lane of each arithmetic operation gives: the one definition, for the interpreter and constant folding.
//!
//! Lanes are their bits, zero-extended. Narrow floats are computed as `f64` and rounded again, which equals one
//! rounding because `f64` has more than twice their precision (Figueroa, "When is double rounding innocuous?").

use crate::{AtomicOp, BinaryOp, Conversion, Op, Predicate, Scalar, UnaryOp};

/// The lane that a lane-wise operation gives on every back end, or `None` if the operation is of another kind or
/// back ends may differ. `from` is the kind of the first operand and `to` that of the result.
pub fn fold(op: Op, from: Scalar, to: Scalar, operands: &[u64]) -> Option<u64> {
    match (op, operands) {
        (Op::Unary(UnaryOp::Rsqrt | UnaryOp::RsqrtEstimate | UnaryOp::RecipEstimate), _) => None,
        (Op::Convert(conversion), &[x]) if !is_in_range(conversion, from, to, x) => None,
        _ => lane(op, from, to, operands),
    }
}

/// As [`fold`], but picks an allowed result where there are several. [`Op::MulAdd`] is left to the caller.
#[inline]
pub fn lane(op: Op, from: Scalar, to: Scalar, operands: &[u64]) -> Option<u64> {
    Some(match (op, operands) {
        (Op::Unary(op), &[x]) => unary(op, to, x),
        (Op::Binary(op), &[x, y]) => binary(op, to, x, y),
        (Op::Compare(predicate), &[x, y]) => compare(predicate, from, x, y).into(),
        (Op::Convert(conversion), &[x]) => convert(conversion, from, to, x),
        (Op::Fma, &[x, y, z]) => fma(to, x, y, z),
        (Op::Select, &[condition, x, y]) => [y, x][usize::from(condition != 0)],
        _ => return None,
    })
}

pub fn unary(op: UnaryOp, kind: Scalar, x: u64) -> u64 {
    let float = |function: fn(f64) -> f64| kind.float_bits(function(kind.float_value(x)));
    let sign = 1 << (kind.bits() - 1);
    let bits = match op {
        UnaryOp::Not => !x,
        UnaryOp::Neg => x.wrapping_neg(),
        UnaryOp::Abs => kind.signed(x).unsigned_abs(),
        UnaryOp::LeadingZeros => (x.leading_zeros() - (64 - kind.bits())).into(),
        UnaryOp::TrailingZeros => x.trailing_zeros().min(kind.bits()).into(),
        UnaryOp::PopCount => x.count_ones().into(),
        UnaryOp::FNeg => x ^ sign,
        UnaryOp::FAbs => x & !sign,
        UnaryOp::Sqrt => float(f64::sqrt),
        UnaryOp::Floor => float(f64::floor),
        UnaryOp::Ceil => float(f64::ceil),
        UnaryOp::Trunc => float(f64::trunc),
        UnaryOp::Rint => float(f64::round_ties_even),
        UnaryOp::Rsqrt | UnaryOp::RsqrtEstimate => float(|number| number.sqrt().recip()),
        UnaryOp::RecipEstimate => float(f64::recip),
    };
    bits & kind.ones()
}

#[inline]
pub fn binary(op: BinaryOp, kind: Scalar, x: u64, y: u64) -> u64 {
    let float = |function: fn(f64, f64) -> f64| kind.float_bits(function(kind.float_value(x), kind.float_value(y)));
    let (signed_x, signed_y) = (kind.signed(x), kind.signed(y));
    let count = y as u32 & (kind.bits() - 1);
    let bits = match op {
        BinaryOp::Add | BinaryOp::PtrAdd => x.wrapping_add(y),
        BinaryOp::PtrOffset => x.wrapping_add_signed(Scalar::I32.signed(y)),
        BinaryOp::Sub => x.wrapping_sub(y),
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::SMulHigh => ((i128::from(signed_x) * i128::from(signed_y)) >> kind.bits()) as u64,
        BinaryOp::UMulHigh => ((u128::from(x) * u128::from(y)) >> kind.bits()) as u64,
        BinaryOp::SMulWide => (Scalar::I32.signed(x) * Scalar::I32.signed(y)) as u64,
        BinaryOp::UMulWide => u64::from(x as u32) * u64::from(y as u32),
        BinaryOp::SDiv | BinaryOp::UDiv if y == 0 => x,
        BinaryOp::SRem | BinaryOp::URem if y == 0 => 0,
        BinaryOp::SDiv => signed_x.wrapping_div(signed_y) as u64,
        BinaryOp::UDiv => x / y,
        BinaryOp::SRem => signed_x.wrapping_rem(signed_y) as u64,
        BinaryOp::URem => x % y,
        BinaryOp::SMin => signed_x.min(signed_y) as u64,
        BinaryOp::SMax => signed_x.max(signed_y) as u64,
        BinaryOp::UMin => x.min(y),
        BinaryOp::UMax => x.max(y),
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x << count,
        BinaryOp::LShr => x >> count,
        BinaryOp::AShr => (signed_x >> count) as u64,
        BinaryOp::RotateLeft => x << count | x >> ((kind.bits() - count) & (kind.bits() - 1)),
        BinaryOp::FAdd => float(|x, y| x + y),
        BinaryOp::FSub => float(|x, y| x - y),
        BinaryOp::FMul => float(|x, y| x * y),
        BinaryOp::FDiv => float(|x, y| x / y),
        BinaryOp::FMin | BinaryOp::FMax => {
            let (low, high) = if op == BinaryOp::FMin { (x, y) } else { (y, x) };
            if kind.float_value(y).is_nan() || compare(Predicate::FLt, kind, low, high) { x } else { y }
        }
    };
    bits & kind.ones()
}

/// `kind` is that of the operands.
#[inline]
pub fn compare(predicate: Predicate, kind: Scalar, x: u64, y: u64) -> bool {
    match predicate {
        Predicate::Eq => x == y,
        Predicate::Ne => x != y,
        Predicate::SLt => kind.signed(x) < kind.signed(y),
        Predicate::SLe => kind.signed(x) <= kind.signed(y),
        Predicate::ULt => x < y,
        Predicate::ULe => x <= y,
        Predicate::FEq => kind.float_value(x) == kind.float_value(y),
        Predicate::FLt => kind.float_value(x) < kind.float_value(y),
        Predicate::FLe => kind.float_value(x) <= kind.float_value(y),
        Predicate::FNe => kind.float_value(x) != kind.float_value(y),
    }
}

/// Floats out of an integer's range saturate at 64 bits and are then cut; NaN gives zero.
pub fn convert(conversion: Conversion, from: Scalar, to: Scalar, x: u64) -> u64 {
    let bits = match conversion {
        Conversion::Bitcast | Conversion::Truncate | Conversion::ZeroExtend => x,
        Conversion::SignExtend => from.signed(x) as u64,
        Conversion::FloatResize => to.float_bits(from.float_value(x)),
        Conversion::FloatToSigned => from.float_value(x) as i64 as u64,
        Conversion::FloatToUnsigned => from.float_value(x) as u64,
        // A 64-bit integer would round twice on its way through `f64`. For `F16`, such an integer overflows anyway.
        Conversion::SignedToFloat if to == Scalar::F32 => (from.signed(x) as f32).to_bits().into(),
        Conversion::UnsignedToFloat if to == Scalar::F32 => (x as f32).to_bits().into(),
        Conversion::SignedToFloat => to.float_bits(from.signed(x) as f64),
        Conversion::UnsignedToFloat => to.float_bits(x as f64),
    };
    bits & to.ones()
}

/// Whether a conversion has one defined result for this lane.
pub fn is_in_range(conversion: Conversion, from: Scalar, to: Scalar, x: u64) -> bool {
    let half_range = (1_u64 << (to.bits() - 1)) as f64;
    match conversion {
        Conversion::FloatToSigned => (-half_range..half_range).contains(&from.float_value(x).trunc()),
        Conversion::FloatToUnsigned => (0.0..2.0 * half_range).contains(&from.float_value(x).trunc()),
        _ => true,
    }
}

pub fn fma(kind: Scalar, x: u64, y: u64, z: u64) -> u64 {
    let [x, y, z] = [x, y, z].map(|bits| kind.float_value(bits));
    match kind {
        Scalar::F32 => (x as f32).mul_add(y as f32, z as f32).to_bits().into(),
        _ => kind.float_bits(x.mul_add(y, z)),
    }
}

pub fn mul_add(kind: Scalar, has_fma: bool, x: u64, y: u64, z: u64) -> u64 {
    if has_fma { fma(kind, x, y, z) } else { binary(BinaryOp::FAdd, kind, binary(BinaryOp::FMul, kind, x, y), z) }
}

/// What an atomic operation leaves in memory.
pub fn atomic(op: AtomicOp, kind: Scalar, old: u64, operand: u64) -> u64 {
    op.operator().map_or(operand, |op| binary(op, kind, old, operand))
}

/// One lane of a bitcast between any two types of one size; `source` gives the operand's lanes.
pub fn bitcast_lane(from: Scalar, to: Scalar, lane: usize, source: impl Fn(usize) -> u64) -> u64 {
    let (from_bits, to_bits) = (from.bits() as usize, to.bits() as usize);
    let start = lane * to_bits;
    let piece = |at: usize| source((start + at) / from_bits) >> ((start + at) % from_bits) << at;
    (0..to_bits).step_by(from_bits).fold(0, |bits, at| bits | piece(at)) & to.ones()
}
