//! Rules for floats. Each gives exactly the same number, so no result depends on how hard the optimiser tried.

use weftcl_ir::BinaryOp::{FAdd, FDiv, FMax, FMin, FMul, FSub};
use weftcl_ir::UnaryOp::{FAbs, FNeg, Sqrt};
use weftcl_ir::{Conversion, Op, Operands, Predicate, Scalar, Type, Value};

use super::Folder;

const RESIZE: Op = Op::Convert(Conversion::FloatResize);

impl Folder<'_> {
    fn is_number(&self, value: Value, number: f64) -> bool {
        self.bits(value).is_some_and(|bits| bits == self.ty(value).scalar.float_bits(number))
    }

    pub(super) fn simplify_float(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let negated = |folder: &Self, value| folder.operand_of(Op::Unary(FNeg), value);
        Some(match (op, args) {
            (Op::Unary(FNeg), &[x]) => negated(self, x)?,
            (Op::Unary(FAbs), &[x]) if self.op(x) == op => x,
            (Op::Unary(FAbs), &[x]) => self.unary(FAbs, negated(self, x)?),
            (Op::Binary(FMul | FDiv), &[x, y]) if self.is_number(y, 1.0) => x,
            (Op::Binary(FAdd), &[x, y]) if self.is_number(y, -0.0) => x,
            (Op::Binary(FSub), &[x, y]) if self.is_number(y, 0.0) => x,
            (Op::Binary(FMin | FMax), &[x, y]) if x == y => x,
            _ if !self.may_rewrite() => return None,
            (Op::Binary(FMul), &[x, y]) if self.is_number(y, -1.0) => self.unary(FNeg, x),
            (Op::Binary(FMul), &[x, y]) => {
                let x = negated(self, x)?;
                let y = if self.is_constant(y) { self.unary(FNeg, y) } else { negated(self, y)? };
                self.binary(FMul, x, y)
            }
            (Op::Binary(FAdd), &[x, y]) => match negated(self, y) {
                Some(y) => self.binary(FSub, x, y),
                None => self.binary(FSub, y, negated(self, x)?),
            },
            (Op::Binary(FSub), &[x, y]) => self.binary(FAdd, x, negated(self, y)?),
            (Op::Binary(FDiv), &[x, y]) => self.binary_with(FMul, x, exact_reciprocal(ty.scalar, self.bits(y)?)?),
            (Op::Fma, &[x, y, z]) if self.is_number(x, 1.0) => self.binary(FAdd, y, z),
            (Op::Fma, &[x, y, z]) if self.is_number(y, 1.0) => self.binary(FAdd, x, z),
            (Op::Fma, &[x, y, z]) if self.is_number(z, -0.0) => self.binary(FMul, x, y),
            _ => return None,
        })
    }

    /// The values as `narrow` floats, if each is one that was widened, or a constant that loses nothing.
    fn exactly_narrowed(&mut self, values: &[Value], narrow: Scalar) -> Option<Operands> {
        let narrowed = values.iter().map(|&value| {
            let ty = self.ty(value);
            let Some(bits) = self.bits(value) else {
                return self.operand_of(RESIZE, value).filter(|&source| self.ty(source).scalar == narrow);
            };
            let cut = narrow.float_bits(ty.scalar.float_value(bits));
            (narrow.float_value(cut) == ty.scalar.float_value(bits)).then(|| self.constant(ty.with_scalar(narrow), cut))
        });
        narrowed.collect()
    }

    pub(super) fn simplify_resize(&mut self, to: Scalar, x: Value) -> Option<Value> {
        let inst = self.function.values[x].clone();
        match inst.op {
            RESIZE if self.ty(inst.args[0]).scalar.bits() < inst.ty.scalar.bits() => {
                Some(self.convert(Conversion::FloatResize, to, inst.args[0]))
            }
            // `F64` is so much more precise that rounding twice changes nothing.
            Op::Binary(FAdd | FSub | FMul | FDiv) | Op::Unary(Sqrt | FNeg | FAbs)
                if (inst.ty.scalar, to) == (Scalar::F64, Scalar::F32) =>
            {
                let args = self.exactly_narrowed(&inst.args, to)?;
                Some(self.make(inst.op, inst.ty.with_scalar(to), &args))
            }
            _ => None,
        }
    }

    pub(super) fn narrow_float_compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Option<Value> {
        if self.ty(x).scalar != Scalar::F64 || !self.may_rewrite() {
            return None;
        }
        let args = self.exactly_narrowed(&[x, y], Scalar::F32)?;
        Some(self.compare(predicate, args[0], args[1]))
    }
}

/// Of a power of two whose reciprocal the type holds too.
fn exact_reciprocal(kind: Scalar, bits: u64) -> Option<u64> {
    let number = kind.float_value(bits);
    let reciprocal = kind.float_bits(number.recip());
    let is_power_of_two = number.is_normal() && number.to_bits() << 12 == 0;
    (is_power_of_two && kind.float_value(reciprocal) == number.recip()).then_some(reciprocal)
}
