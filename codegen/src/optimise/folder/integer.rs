//! Rules for integer and `Bool` arithmetic. A constant operand of a commutative operation comes second.

use weftcl_ir::BinaryOp::{self, *};
use weftcl_ir::{Conversion, Op, Predicate, Scalar, UnaryOp, Value};

use super::Folder;
use crate::optimise::range::Range;

impl Folder<'_> {
    pub(super) fn simplify_unary(&mut self, op: UnaryOp, x: Value) -> Option<Value> {
        match (op, self.op(x)) {
            (UnaryOp::Not | UnaryOp::Neg, Op::Unary(inner)) if inner == op => Some(self.function.args(x)[0]),
            (UnaryOp::Abs, _) if self.range(x).low >= 0 => Some(x),
            (UnaryOp::Not, Op::Compare(predicate)) if self.may_rewrite() => self.invert_compare(predicate, x),
            _ => None,
        }
    }

    pub(super) fn simplify_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        if let Some(same) = self.identity(op, x, y) {
            return Some(same);
        }
        if matches!(op, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax)
            && self.is_constant(y)
            && let Some((inner, constant)) = self.operands_of(op, x)
            && self.is_constant(constant)
        {
            let merged = self.binary(op, constant, y);
            return Some(self.binary(op, inner, merged));
        }
        if !self.may_rewrite() {
            return None;
        }
        // The vectors of a gang count on from one another, so they can share a splat.
        if op == Add
            && self.is_constant(y)
            && let Some(scalar) = self.operand_of(Op::Splat, x)
            && let Some((base, bits)) = self.operand_and_bits(Add, scalar)
        {
            let (shared, lanes) = (self.make(Op::Splat, self.ty(x), &[base]), self.binary_with(Add, y, bits));
            return Some(self.binary(Add, shared, lanes));
        }
        match self.bits(y) {
            Some(bits) => self.rewrite_with_constant(op, x, bits),
            None => self.rewrite_binary(op, x, y),
        }
    }

    /// Cases that give an operand or a constant.
    fn identity(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let (kind, ones) = (ty.scalar, ty.scalar.ones());
        let holds = |predicate, x, y| Range::compare(predicate, kind, self.range(x), self.range(y)) == Some(true);
        Some(match (op, self.bits(y)) {
            (Add | Sub | Or | Xor, Some(0)) | (Mul | SDiv | UDiv, Some(1)) => x,
            (Shl | LShr | AShr | RotateLeft, Some(count)) if count % u64::from(kind.bits()) == 0 => x,
            (And, Some(mask)) if mask | self.range(x).zeros == u64::MAX => x,
            (Mul | And | SMulHigh | UMulHigh | SMulWide | UMulWide, Some(0)) => y,
            (Or, Some(bits)) if bits == ones => y,
            (And | Or | SMin | SMax | UMin | UMax, _) if x == y => x,
            (Sub | Xor, _) if x == y => self.constant(ty, 0),
            (SMin | SMax | UMin | UMax, _) => {
                let at_most = if matches!(op, SMin | SMax) { Predicate::SLe } else { Predicate::ULe };
                let ordered = [[x, y], [y, x]].into_iter().find(|&[low, high]| holds(at_most, low, high))?;
                ordered[usize::from(matches!(op, SMax | UMax))]
            }
            (URem | SRem, _) if self.range(y).low > 0 && holds(Predicate::ULt, x, y) => x,
            (And | Or | Xor, None) => {
                return self.absorb(op, x, y).or_else(|| self.absorb(op, y, x));
            }
            _ => return None,
        })
    }

    /// Bitwise operations where `whole` is made from `part`.
    fn absorb(&mut self, op: BinaryOp, part: Value, whole: Value) -> Option<Value> {
        match (self.op(whole), self.function.args(whole)) {
            (Op::Unary(UnaryOp::Not), &[x]) if x == part => {
                Some(self.constant(self.ty(part), if op == And { 0 } else { u64::MAX }))
            }
            (Op::Binary(inner), &[x, y]) if x == part || y == part => match (op, inner) {
                (And, And) | (Or, Or) => Some(whole),
                (And, Or) | (Or, And) => Some(part),
                (Xor, Xor) => Some(if x == part { y } else { x }),
                _ => None,
            },
            _ => None,
        }
    }

    fn rewrite_with_constant(&mut self, op: BinaryOp, x: Value, bits: u64) -> Option<Value> {
        let kind = self.ty(x).scalar;
        let width = u64::from(kind.bits());
        let power = bits.is_power_of_two().then(|| u64::from(bits.trailing_zeros()));
        let is_natural = self.range(x).low >= 0;
        Some(match (op, power) {
            (Sub, _) => self.binary_with(Add, x, bits.wrapping_neg()),
            (Xor, _) if bits == kind.ones() => self.unary(UnaryOp::Not, x),
            (Mul, _) if bits == kind.ones() => self.unary(UnaryOp::Neg, x),
            (Mul, Some(power)) => self.binary_with(Shl, x, power),
            (Mul, _) => {
                let (inner, count) = self.operand_and_bits(Shl, x)?;
                self.binary_with(Mul, inner, bits << count)
            }
            (UDiv, Some(power)) => self.binary_with(LShr, x, power),
            (URem, Some(_)) => self.binary_with(And, x, bits - 1),
            (SDiv, Some(power)) if is_natural => self.binary_with(LShr, x, power),
            (SRem, Some(_)) if is_natural => self.binary_with(And, x, bits - 1),
            (Shl | LShr | AShr | RotateLeft, _) if bits >= width => self.binary_with(op, x, bits % width),
            (AShr, _) if is_natural => self.binary_with(LShr, x, bits),
            (Shl | LShr | AShr | RotateLeft, _) => return self.merge_shifts(op, x, bits),
            (And, _) => {
                let kept = self.visible_part(x, bits)?;
                self.binary_with(And, kept, bits)
            }
            _ => return None,
        })
    }

    /// One operand of an `Or` or `Xor`, if the other has none of these bits.
    pub(super) fn visible_part(&self, value: Value, bits: u64) -> Option<Value> {
        let (x, y) = self.operands_of(Or, value).or(self.operands_of(Xor, value))?;
        [(x, y), (y, x)].into_iter().find(|&(_, other)| !self.range(other).zeros & bits == 0).map(|(kept, _)| kept)
    }

    fn merge_shifts(&mut self, op: BinaryOp, x: Value, count: u64) -> Option<Value> {
        let ty = self.ty(x);
        let (width, ones) = (u64::from(ty.scalar.bits()), ty.scalar.ones());
        if op == LShr
            && let Some(kept) = self.visible_part(x, ones << count)
        {
            return Some(self.binary_with(LShr, kept, count));
        }
        let Op::Binary(first) = self.op(x) else { return None };
        let (inner, earlier) = self.operand_and_bits(first, x)?;
        Some(match (first, op) {
            (Mul, Shl) => self.binary_with(Mul, inner, earlier << count),
            (Shl, Shl) | (LShr, LShr) if earlier + count >= width => self.constant(ty, 0),
            (AShr, AShr) => self.binary_with(AShr, inner, (earlier + count).min(width - 1)),
            _ if first == op => self.binary_with(op, inner, earlier + count),
            (Shl, LShr) if earlier == count => self.binary_with(And, inner, ones >> count),
            (LShr | AShr, Shl) if earlier == count => self.binary_with(And, inner, ones << count),
            _ => return None,
        })
    }

    fn rewrite_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let kind = self.ty(x).scalar;
        match op {
            Sub => self.cancel_difference(x, y),
            Shl | LShr | AShr | RotateLeft => {
                let last = u64::from(kind.bits() - 1);
                let (count, _) = self.operand_and_bits(And, y).filter(|&(_, mask)| mask & last == last)?;
                Some(self.binary(op, x, count))
            }
            Add | Mul | And | Or | Xor => self.rewrite_pair(op, x, y).or_else(|| self.rewrite_pair(op, y, x)),
            _ => None,
        }
    }

    fn cancel_difference(&mut self, x: Value, y: Value) -> Option<Value> {
        if self.bits(x) == Some(0) {
            return Some(self.unary(UnaryOp::Neg, y));
        }
        let sum = |value| self.operands_of(Add, value).or(self.operands_of(PtrAdd, value));
        match (sum(x), sum(y)) {
            (Some((a, b)), _) if a == y => Some(b),
            (Some((a, b)), _) if b == y && self.op(x) == Op::Binary(Add) => Some(a),
            (Some((a, b)), Some((c, d))) if a == c => Some(self.binary(Sub, b, d)),
            _ => None,
        }
    }

    /// Rules for a commutative operation, which is tried both ways round.
    fn rewrite_pair(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let (Op::Binary(_) | Op::Unary(_) | Op::Convert(_)) = self.op(x) else { return None };
        let first = self.function.args(x)[0];
        match (op, self.op(x)) {
            (Add, Op::Unary(UnaryOp::Neg)) => Some(self.binary(Sub, y, first)),
            (Add, Op::Binary(Sub)) if self.function.args(x)[1] == y => Some(first),
            (Add, Op::Binary(SRem | URem)) => self.dividend(x, y),
            (Or | Xor | Add, Op::Binary(Shl)) => self.rotation(op, x, y).or_else(|| self.rejoin(x, y)),
            (Or | Add, Op::Binary(And)) => {
                let ((a, mask), (b, other)) = (self.operand_and_bits(And, x)?, self.operand_and_bits(And, y)?);
                (a == b && mask & other == 0).then(|| self.binary_with(And, a, mask | other))
            }
            (_, Op::Convert(extension)) if self.ty(first).scalar == Scalar::Bool => {
                if let (And | Or | Xor, Some(other)) = (op, self.operand_of(self.op(x), y))
                    && self.ty(other) == self.ty(first)
                {
                    let both = self.binary(op, first, other);
                    return Some(self.convert(extension, ty.scalar, both));
                }
                matches!((op, extension), (And, Conversion::SignExtend) | (Mul, Conversion::ZeroExtend)).then(|| {
                    let zero = self.constant(ty, 0);
                    self.select(first, y, zero)
                })
            }
            _ => None,
        }
    }

    /// `x % n + x / n * n`, as splitting an index into a column and a row leaves it. It is not `x` if `n` is zero.
    fn dividend(&self, remainder: Value, product: Value) -> Option<Value> {
        let (division, &[x, divisor]) =
            (if self.op(remainder) == Op::Binary(SRem) { SDiv } else { UDiv }, self.function.args(remainder))
        else {
            return None;
        };
        let (a, b) = self.operands_of(Mul, product).or_else(|| {
            let (quotient, count) = self.operand_and_bits(Shl, product)?;
            (self.bits(divisor) == Some(1 << count)).then_some((quotient, divisor))
        })?;
        let fits = |quotient, factor| factor == divisor && self.operands_of(division, quotient) == Some((x, divisor));
        (self.range(divisor).low > 0 && (fits(a, b) || fits(b, a))).then_some(x)
    }

    fn rotation(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let ((x, up), (same, down)) = (self.operands_of(Shl, left)?, self.operands_of(LShr, right)?);
        let width = u64::from(self.ty(x).scalar.bits());
        let negates = |count, other| match self.operands_of(Sub, count) {
            Some((total, taken)) => taken == other && self.bits(total).is_some_and(|total| total % width == 0),
            None => self.operand_of(Op::Unary(UnaryOp::Neg), count) == Some(other),
        };
        let fits = match (self.bits(up), self.bits(down)) {
            (Some(up), Some(down)) => up + down == width,
            // A count of zero gives `x` twice, which only `Or` turns into `x`.
            _ => op == Or && (negates(up, down) || negates(down, up)),
        };
        (x == same && fits).then(|| self.binary(RotateLeft, x, up))
    }

    /// `zext(trunc(x >> n)) << n` beside the lower bits of `x`, as storing and loading in pieces leaves it.
    fn rejoin(&mut self, upper: Value, lower: Value) -> Option<Value> {
        let (field, count) = self.operand_and_bits(Shl, upper)?;
        let (shifted, upper_mask) = self.masked(field);
        let (x, lower_mask) = self.masked(lower);
        (self.operand_and_bits(LShr, shifted) == Some((x, count)) && lower_mask >> count == 0)
            .then(|| self.binary_with(And, x, upper_mask << count | lower_mask))
    }

    /// The value as another of its type with only some bits kept.
    fn masked(&self, value: Value) -> (Value, u64) {
        self.operand_and_bits(And, value).unwrap_or((value, self.ty(value).scalar.ones()))
    }
}
