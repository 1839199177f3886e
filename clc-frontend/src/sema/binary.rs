//! The binary operators that evaluate both operands, and assignment.

use ir::{BinaryOp, Conversion, Op, Predicate, Scalar, UnaryOp, Value};

use super::number::{Element, Number};
use super::operand::{Kind, Operand};
use super::types::Ty;
use super::{Checked, Sema};
use crate::ast::{BinaryOperator, Expr, Location};

/// The instruction for an arithmetic or bitwise operator, if the type has it.
fn instruction(operator: BinaryOperator, element: Element) -> Option<BinaryOp> {
    use BinaryOp::*;
    let (signed, unsigned, float) = match operator {
        BinaryOperator::Add => (Add, Add, Some(FAdd)),
        BinaryOperator::Subtract => (Sub, Sub, Some(FSub)),
        BinaryOperator::Multiply => (Mul, Mul, Some(FMul)),
        BinaryOperator::Divide => (SDiv, UDiv, Some(FDiv)),
        BinaryOperator::Remainder => (SRem, URem, None),
        BinaryOperator::BitAnd => (And, And, None),
        BinaryOperator::BitOr => (Or, Or, None),
        BinaryOperator::BitXor => (Xor, Xor, None),
        BinaryOperator::ShiftLeft => (Shl, Shl, None),
        BinaryOperator::ShiftRight => (AShr, LShr, None),
        _ => return None,
    };
    element.choose(Some(signed), Some(unsigned), float)
}

/// The predicate for a comparison, and whether it takes the operands swapped.
fn predicate(operator: BinaryOperator, element: Element) -> Option<(Predicate, bool)> {
    use Predicate::*;
    let predicate = match operator {
        BinaryOperator::Equal => element.choose(Eq, Eq, FEq),
        BinaryOperator::NotEqual => element.choose(Ne, Ne, FNe),
        BinaryOperator::Less | BinaryOperator::Greater => element.choose(SLt, ULt, FLt),
        BinaryOperator::LessEqual | BinaryOperator::GreaterEqual => element.choose(SLe, ULe, FLe),
        _ => return None,
    };
    Some((predicate, matches!(operator, BinaryOperator::Greater | BinaryOperator::GreaterEqual)))
}

impl Sema<'_> {
    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        may_contract: bool,
        left: Operand,
        right: Operand,
        location: Location,
    ) -> Checked<Operand> {
        self.code.location = location;
        let result = match operator {
            _ if left.ty.is_pointer() || right.ty.is_pointer() => {
                self.pointer_operation(operator, left, right, location)?
            }
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => self.shift(operator, left, right, location),
            _ => self
                .common_type(left, right, location)?
                .and_then(|common| self.arithmetic(operator, may_contract, common, left, right)),
        };
        result.map_or_else(|| self.invalid_operands(left, right, location), Ok)
    }

    pub fn invalid_operands<T>(&mut self, left: Operand, right: Operand, location: Location) -> Checked<T> {
        let (left, right) = (self.types.spell(left.ty), self.types.spell(right.ty));
        self.error(location, format!("invalid operands to a binary operator ('{left}' and '{right}')"))
    }

    fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        may_contract: bool,
        common: Number,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        let (ty, location) = (Ty::Number(common), self.code.location);
        let (x, y) = (self.converted(left, common), self.converted(right, common));
        let Some(op) = instruction(operator, common.element) else {
            return self.comparison(operator, common, x, y);
        };
        let (op, y) = self.relaxed_reciprocal(op, x, y).map_or((op, y), |reciprocal| (BinaryOp::FMul, reciprocal));
        let is_division = matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem);
        if is_division && self.code.must_fold && self.code.as_constant(y) == Some(0) {
            // Not a constant: this matters only if the operand is evaluated.
            self.code.effects += 1;
        }
        if may_contract && matches!(op, BinaryOp::FAdd | BinaryOp::FSub) {
            let is_product = |operand: Operand| operand.kind == Kind::Product && operand.ty == ty;
            if is_product(left) || is_product(right) {
                return Some(Operand::new(ty, self.contract(op == BinaryOp::FSub, is_product(left), x, y), location));
            }
        }
        let value = self.code.binary(op, x, y);
        let is_product = may_contract && op == BinaryOp::FMul && !self.code.is_constant(value);
        Some(Operand {
            kind: if is_product { Kind::Product } else { Kind::Value },
            ..Operand::new(ty, value, location)
        })
    }

    /// The factor that replaces a division by a constant under relaxed math, within 1.5 ulp of the quotient.
    fn relaxed_reciprocal(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        if op != BinaryOp::FDiv || !self.options.unsafe_math || self.code.is_constant(x) {
            return None;
        }
        let ty = self.code.ty(y);
        let reciprocal = ty.scalar.float_value(self.code.as_constant(y)?).recip();
        (ty.scalar != Scalar::F16 && (reciprocal as f32).is_normal())
            .then(|| self.code.unplaced().float(ty, reciprocal))
    }

    /// `x + y` or `x - y`, fused with the multiplication that gave one of them.
    fn contract(&mut self, subtracts: bool, left_is_product: bool, x: Value, y: Value) -> Value {
        let (product, addend) = if left_is_product { (x, y) } else { (y, x) };
        let factors = self.code.function.args(product);
        let mut operands = [factors[0], factors[1], addend];
        if subtracts {
            let negated = if left_is_product { 2 } else { 0 };
            operands[negated] = self.code.unary(UnaryOp::FNeg, operands[negated]);
        }
        self.code.push(Op::MulAdd, self.code.ty(x), &operands)
    }

    fn comparison(&mut self, operator: BinaryOperator, common: Number, x: Value, y: Value) -> Option<Operand> {
        let (predicate, is_swapped) = predicate(operator, common.element)?;
        let (x, y) = if is_swapped { (y, x) } else { (x, y) };
        let truth = self.code.compare(predicate, x, y);
        Some(self.truth_value(truth, Ty::Number(common), self.code.location))
    }

    /// `Bool` lanes as the result of testing operands of type `tested`: 1 for a scalar, and -1 in a vector.
    pub fn truth_value(&mut self, truth: Value, tested: Ty, location: Location) -> Operand {
        let (conversion, result) = match tested.vector() {
            Some(vector) => (Conversion::SignExtend, vector.with_element(vector.element.signed_of_same_size())),
            None => (Conversion::ZeroExtend, Number::scalar(Element::Int)),
        };
        Operand::new(Ty::Number(result), self.code.convert(conversion, result.element.scalar(), truth), location)
    }

    fn shift(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        location: Location,
    ) -> Option<Operand> {
        let (shifted, count) = (left.ty.number()?.promoted(), right.ty.number()?);
        let op = instruction(operator, shifted.element)?;
        if count.element.is_float() || (count.is_vector() && count.lanes != shifted.lanes) {
            return None;
        }
        let (x, y) = (self.converted(left, shifted), self.converted(right, shifted));
        Some(Operand::new(Ty::Number(shifted), self.code.binary(op, x, y), location))
    }

    fn pointer_operation(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        location: Location,
    ) -> Checked<Option<Operand>> {
        let (pointer, other) = if left.ty.is_pointer() { (left, right) } else { (right, left) };
        if !other.ty.is_pointer() && other.ty.integer().is_none() {
            return Ok(None);
        }
        let has_null = self.is_null_constant(left) || self.is_null_constant(right);
        if !has_null {
            self.expect_overlapping_spaces(left.ty, right.ty, location)?;
        }
        let pointees = self.pointees(left.ty, right.ty).map(|(first, second)| (first.ty, second.ty));
        let are_compatible = pointees.is_some_and(|(first, second)| self.types.are_compatible(first, second));
        Ok(match (operator, left.ty.is_pointer(), right.ty.is_pointer()) {
            (BinaryOperator::Add, true, false)
            | (BinaryOperator::Add, false, true)
            | (BinaryOperator::Subtract, true, false) => {
                let stride = self.stride(pointer, location)?;
                let stride = if operator == BinaryOperator::Add { stride } else { stride.wrapping_neg() };
                let index = self.as_index(other);
                Some(Operand::new(pointer.ty, self.code.advance(pointer.value, index, stride), location))
            }
            (BinaryOperator::Subtract, ..) if are_compatible => Some(self.pointer_difference(left, right, location)?),
            _ => {
                let address = Number::scalar(Element::ULong);
                let (x, y) = (self.converted(left, address), self.converted(right, address));
                let result = self.comparison(operator, address, x, y);
                let has_void = pointees.is_some_and(|(first, second)| first == Ty::Void || second == Ty::Void);
                if result.is_some() && !(has_null || are_compatible || has_void) {
                    let (left, right) = (self.types.spell(left.ty), self.types.spell(right.ty));
                    self.diagnostics.warning(location, format!("comparing distinct types ('{left}' and '{right}')"));
                }
                result
            }
        })
    }

    /// The size of a pointer's elements; as in GNU C, one for `void`.
    fn stride(&mut self, pointer: Operand, location: Location) -> Checked<u64> {
        match self.expect_pointer(pointer)?.ty {
            Ty::Void => Ok(1),
            element => Ok(self.complete_layout(element, location, "the pointer's element")?.size),
        }
    }

    fn pointer_difference(&mut self, left: Operand, right: Operand, location: Location) -> Checked<Operand> {
        let stride = self.stride(left, location)?.max(1);
        let bytes = match self.address_constant(left.value).zip(self.address_constant(right.value)) {
            Some(((first, to), (second, from))) if first == second => {
                self.code.constant(ir::Type::I64, to.wrapping_sub(from))
            }
            _ => self.code.binary(BinaryOp::Sub, left.value, right.value),
        };
        let count = match stride {
            1 => bytes,
            _ if stride.is_power_of_two() => self.code.binary_with(BinaryOp::AShr, bytes, stride.ilog2().into()),
            _ => self.code.binary_with(BinaryOp::SDiv, bytes, stride),
        };
        Ok(Operand::new(Ty::LONG, count, location))
    }

    pub fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        may_contract: bool,
        target: &Expr<'_>,
        value: &Expr<'_>,
        location: Location,
    ) -> Checked<Operand> {
        // The order is unspecified; programs have been tested with clang's.
        let mut value = self.rvalue(value)?;
        let place = self.modifiable(target, location)?;
        if let Some(operator) = operator {
            let old = self.read(place)?;
            value = self.binary(operator, may_contract, old, value, location)?;
        }
        let value = self.convert_implicitly(value, place.ty)?;
        self.code.location = place.location;
        self.write(place, value);
        Ok(Operand { kind: Kind::Value, location, ..value })
    }
}
