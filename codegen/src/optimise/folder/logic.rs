//! Rules for comparisons and selections, which turn C's integer truth values back into `Bool` logic.

use smallvec::SmallVec;
use weftcl_ir::Predicate::{self, *};
use weftcl_ir::{BinaryOp, Conversion, Op, Scalar, Type, UnaryOp, Value, eval};

use super::Folder;
use crate::optimise::range::Range;

impl Folder<'_> {
    /// The condition and the results for true and false, of a value that is one of two constants.
    fn as_choice(&self, value: Value) -> Option<(Value, [u64; 2])> {
        let inst = &self.function.values[value];
        let results = match (inst.op, &inst.args[..]) {
            (Op::Convert(Conversion::ZeroExtend), _) => [1, 0],
            (Op::Convert(Conversion::SignExtend), _) => [inst.ty.scalar.ones(), 0],
            (Op::Select, &[_, x, y]) => [self.bits(x)?, self.bits(y)?],
            _ => return None,
        };
        (self.ty(inst.args[0]) == inst.ty.mask()).then(|| (inst.args[0], results))
    }

    /// An operation on constants and one choice between constants is another such choice.
    pub(super) fn fold_choice(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let varying = match *args {
            [x] => x,
            [x, y] if self.bits(y).is_some() => x,
            [x, y] if self.bits(x).is_some() => y,
            _ => return None,
        };
        let (condition, choices) = self.as_choice(varying)?;
        let from = self.ty(args[0]);
        // Narrowing would make this again, unless it becomes one extension of the condition.
        let is_widening =
            matches!(op, Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend)) && from.scalar == Scalar::I32;
        if is_widening && self.op(varying) != op && self.op(varying) != Op::Convert(Conversion::ZeroExtend) {
            return None;
        }
        let [x, y] = choices.map(|choice| {
            let operands: SmallVec<[u64; 2]> =
                args.iter().map(|&operand| self.bits(operand).unwrap_or(choice)).collect();
            eval::fold(op, from.scalar, ty.scalar, &operands).filter(|_| from.lanes == ty.lanes)
        });
        let [x, y] = [x?, y?].map(|bits| self.constant(ty, bits));
        Some(self.select(condition, x, y))
    }

    pub(super) fn invert_compare(&mut self, predicate: Predicate, compare: Value) -> Option<Value> {
        let inverse = inverse(predicate)?;
        let args = self.function.args(compare);
        Some(self.compare(inverse, args[1], args[0]))
    }

    pub(super) fn simplify_compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        if ty.scalar.is_float() {
            return self.narrow_float_compare(predicate, x, y);
        }
        if x == y {
            return Some(self.constant(ty.mask(), matches!(predicate, Eq | SLe | ULe).into()));
        }
        if let Some(truth) = Range::compare(predicate, ty.scalar, self.range(x), self.range(y)) {
            return Some(self.constant(ty.mask(), truth.into()));
        }
        if !self.may_rewrite() {
            return None;
        }
        // A branch on the opposite comparison may have settled this one. Equality keeps its operands in one order.
        let operands = if matches!(predicate, Eq | Ne) { [x, y] } else { [y, x] };
        if let Some(truth) = self.assumed(Op::Compare(inverse(predicate)?), ty.mask(), operands) {
            return Some(self.constant(ty.mask(), (!truth).into()));
        }
        match (predicate, self.bits(x), self.bits(y)) {
            (Eq | Ne, ..) if ty.scalar == Scalar::Bool => {
                let differs = self.binary(BinaryOp::Xor, x, y);
                Some(if predicate == Ne { differs } else { self.unary(UnaryOp::Not, differs) })
            }
            (ULt, Some(0), _) => Some(self.compare(Ne, x, y)),
            (ULe, _, Some(0)) => Some(self.compare(Eq, x, y)),
            (Eq | Ne, _, Some(bits)) => {
                self.simplify_equality(predicate, x, bits).or_else(|| self.narrow_compare(predicate, x, y))
            }
            (Eq | Ne, ..) => match self.common_extension(&[x, y], &[Scalar::Bool]) {
                Some((.., truths)) => Some(self.compare(predicate, truths[0], truths[1])),
                None => self.narrow_compare(predicate, x, y),
            },
            _ => self.narrow_compare(predicate, x, y),
        }
    }

    fn simplify_equality(&mut self, predicate: Predicate, x: Value, bits: u64) -> Option<Value> {
        let ty = self.ty(x);
        let (left, right) = match (self.op(x), self.function.args(x)) {
            (Op::Binary(BinaryOp::Sub | BinaryOp::Xor), &[a, b]) if bits == 0 => (a, b),
            (Op::Binary(BinaryOp::SRem), &[a, divisor]) if bits == 0 => {
                let divisor = self.bits(divisor).filter(|divisor| divisor.is_power_of_two())?;
                (self.binary_with(BinaryOp::And, a, divisor - 1), self.constant(ty, 0))
            }
            // A slot or global is never at null.
            (Op::SlotAddress(_) | Op::GlobalAddress(_), _) if bits == 0 => {
                return Some(self.constant(Type::BOOL, (predicate == Ne).into()));
            }
            _ => return None,
        };
        Some(self.compare(predicate, left, right))
    }

    pub(super) fn simplify_select(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        if let Some(truth) = self.bits(condition) {
            return Some(if truth != 0 { x } else { y });
        }
        if x == y || self.op(y) == Op::Undef {
            return Some(x);
        }
        if self.op(x) == Op::Undef {
            return Some(y);
        }
        if let Some(inverse) = self.operand_of(Op::Unary(UnaryOp::Not), condition) {
            return Some(self.select(inverse, y, x));
        }
        let arm = |value, index: usize| match self.operand_of(Op::Select, value) {
            Some(inner) if inner == condition => self.function.args(value)[index],
            _ => value,
        };
        if (arm(x, 1), arm(y, 2)) != (x, y) {
            return Some(self.select(condition, arm(x, 1), arm(y, 2)));
        }
        if !self.may_rewrite() {
            return None;
        }
        if let Some(scalar) = self.operand_of(Op::Splat, condition) {
            return Some(self.select(scalar, x, y));
        }
        let ty = self.ty(x);
        if self.ty(condition) != ty.mask() || ty.scalar.is_float() {
            return None;
        }
        self.select_as_logic(condition, x, y).or_else(|| self.select_as_extreme(condition, x, y))
    }

    fn select_as_logic(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let kind = self.ty(x).scalar;
        if kind == Scalar::Bool {
            let (op, inverts, other) = match (self.bits(x), self.bits(y)) {
                (Some(1), _) => (BinaryOp::Or, false, y),
                (_, Some(0)) => (BinaryOp::And, false, x),
                (Some(_), _) => (BinaryOp::And, true, y),
                (_, Some(_)) => (BinaryOp::Or, true, x),
                _ => return None,
            };
            let condition = if inverts { self.unary(UnaryOp::Not, condition) } else { condition };
            return Some(self.binary(op, condition, other));
        }
        let (extension, _, arms) = self.common_extension(&[x, y], &[Scalar::Bool])?;
        let truth = self.select(condition, arms[0], arms[1]);
        Some(self.convert(extension, kind, truth))
    }

    fn select_as_extreme(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (least, most) = match self.op(condition) {
            Op::Compare(SLt | SLe) => (BinaryOp::SMin, BinaryOp::SMax),
            Op::Compare(ULt | ULe) => (BinaryOp::UMin, BinaryOp::UMax),
            _ => return None,
        };
        match self.function.args(condition) {
            compared if compared == [x, y] => Some(self.binary(least, x, y)),
            compared if compared == [y, x] => Some(self.binary(most, x, y)),
            _ => None,
        }
    }
}

/// What gives the opposite result, with the operands swapped.
fn inverse(predicate: Predicate) -> Option<Predicate> {
    Some(match predicate {
        Eq => Ne,
        Ne => Eq,
        SLt => SLe,
        SLe => SLt,
        ULt => ULe,
        ULe => ULt,
        FEq => FNe,
        FNe => FEq,
        FLt | FLe => return None,
    })
}
