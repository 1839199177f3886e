//! The unary operators.

use ir::UnaryOp;

use super::number::{Element, Number};
use super::operand::{Kind, Operand};
use super::types::{Qualified, Ty};
use super::{Checked, Sema};
use crate::ast::{BinaryOperator, Expr, Location, UnaryOperator};

impl Sema<'_> {
    pub fn unary(&mut self, operator: UnaryOperator, operand: &Expr<'_>, location: Location) -> Checked<Operand> {
        match operator {
            UnaryOperator::AddressOf => self.address_of(operand, location),
            UnaryOperator::Dereference => self.rvalue(operand).and_then(|pointer| self.dereference(pointer, location)),
            UnaryOperator::PreIncrement => Ok(self.step(BinaryOperator::Add, operand, location)?.1),
            UnaryOperator::PreDecrement => Ok(self.step(BinaryOperator::Subtract, operand, location)?.1),
            UnaryOperator::PostIncrement => Ok(self.step(BinaryOperator::Add, operand, location)?.0),
            UnaryOperator::PostDecrement => Ok(self.step(BinaryOperator::Subtract, operand, location)?.0),
            UnaryOperator::Not => {
                let operand = self.rvalue(operand)?;
                self.code.location = location;
                let truth = if operand.ty.vector().is_some() {
                    self.code.is_nonzero(operand.value)
                } else {
                    self.truth(operand)?
                };
                let falsity = self.code.unary(UnaryOp::Not, truth);
                Ok(self.truth_value(falsity, operand.ty, location))
            }
            UnaryOperator::Plus | UnaryOperator::Negate | UnaryOperator::Complement => {
                let operand = self.rvalue(operand)?;
                self.sign_or_complement(operator, operand, location)
            }
        }
    }

    fn sign_or_complement(
        &mut self,
        operator: UnaryOperator,
        operand: Operand,
        location: Location,
    ) -> Checked<Operand> {
        let is_valid = |number: &Number| operator != UnaryOperator::Complement || !number.element.is_float();
        let Some(number) = operand.ty.number().filter(is_valid) else { return self.invalid_operand(operand, location) };
        let number = number.promoted();
        self.code.location = location;
        let value = self.converted(operand, number);
        let op = match operator {
            UnaryOperator::Complement => UnaryOp::Not,
            UnaryOperator::Negate if number.element.is_float() => UnaryOp::FNeg,
            UnaryOperator::Negate => UnaryOp::Neg,
            _ => return Ok(Operand::new(Ty::Number(number), value, location)),
        };
        Ok(Operand::new(Ty::Number(number), self.code.unary(op, value), location))
    }

    fn invalid_operand<T>(&mut self, operand: Operand, location: Location) -> Checked<T> {
        self.error(location, format!("invalid operand to a unary operator ('{}')", self.types.spell(operand.ty)))
    }

    fn address_of(&mut self, operand: &Expr<'_>, location: Location) -> Checked<Operand> {
        let Operand { ty, qualifiers, kind, value, .. } = self.expression(operand)?;
        match kind {
            Kind::Object | Kind::Known(_) => {
                self.forbid_handle(ty, location, "cannot take the address of")?;
                Ok(Operand::new(self.types.pointer_to(Qualified { ty, qualifiers }), value, location))
            }
            Kind::Element | Kind::Lanes(_) => self.error(location, "cannot take the address of a vector's component"),
            _ => self.error(location, "cannot take the address of a value that is not an object"),
        }
    }

    /// Adds or subtracts one, and gives the old and the new value.
    fn step(&mut self, operator: BinaryOperator, target: &Expr<'_>, location: Location) -> Checked<(Operand, Operand)> {
        let place = self.modifiable(target, location)?;
        let old = self.read(place)?;
        let element = match old.ty {
            Ty::Number(number) if !(number.is_vector() && number.element.is_float()) => Element::Bool,
            Ty::Pointer(_) => Element::Long,
            _ => return self.invalid_operand(old, location),
        };
        // `true` is a one of the lowest rank, so it takes the type of the other operand.
        let one = self.integer(Ty::scalar(element), 1, location);
        let sum = self.binary(operator, false, old, one, location)?;
        let new = self.convert_implicitly(sum, place.ty)?;
        self.write(place, new);
        Ok((old, new))
    }
}
