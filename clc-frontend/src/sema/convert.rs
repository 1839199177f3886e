//! Conversions: between arithmetic types, as if by assignment, and by a cast.

use ir::{Conversion, Value};

use super::number::{Element, Number};
use super::operand::Operand;
use super::spelling::space_name;
use super::types::{Qualified, Ty, encloses};
use super::{Checked, Sema};
use crate::ast::Location;

impl Sema<'_> {
    /// Converts each lane as C converts a scalar.
    pub fn convert_lanes(&mut self, value: Value, from: Element, to: Element) -> Value {
        let conversion = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if to == Element::Bool => return self.code.is_nonzero(value),
            (true, true) => Conversion::FloatResize,
            (true, false) if to.is_signed() => Conversion::FloatToSigned,
            (true, false) => Conversion::FloatToUnsigned,
            (false, true) if from == Element::Bool => {
                let integer = self.convert_lanes(value, from, Element::Int);
                return self.convert_lanes(integer, Element::Int, to);
            }
            (false, true) if from.is_signed() => Conversion::SignedToFloat,
            (false, true) => Conversion::UnsignedToFloat,
            (false, false) if to < from => Conversion::Truncate,
            (false, false) if from.is_signed() => Conversion::SignExtend,
            (false, false) => Conversion::ZeroExtend,
        };
        self.code.convert(conversion, to.scalar(), value)
    }

    /// Converts lane by lane, and widens a scalar to a vector.
    pub fn convert_number(&mut self, value: Value, from: Number, to: Number) -> Value {
        let converted = self.convert_lanes(value, from.element, to.element);
        if from.lanes == to.lanes { converted } else { self.code.splat(converted, to.lanes) }
    }

    /// The conversion of a scalar by assignment or cast, in which `true` sets every bit of a vector.
    fn convert_scalar(&mut self, value: Value, from: Number, to: Number) -> Value {
        if from.element == Element::Bool && to.is_vector() {
            let all_ones = self.code.convert(Conversion::SignExtend, ir::Scalar::I32, value);
            return self.convert_number(all_ones, Number::scalar(Element::Int), to);
        }
        self.convert_number(value, from, to)
    }

    /// Converts a value as an assignment, an argument or a `return` does.
    pub fn convert_implicitly(&mut self, operand: Operand, to: Ty) -> Checked<Operand> {
        let Operand { ty: from, value, location, .. } = operand;
        if from == to {
            return Ok(operand);
        }
        self.code.location = location;
        let value = match (from, to) {
            (Ty::Number(from), Ty::Number(to)) if !from.is_vector() => self.convert_scalar(value, from, to),
            (_, Ty::Pointer(_) | Ty::Event) if self.is_null_constant(operand) => self.code.constant(to.ir(), 0),
            (Ty::Pointer(_), Ty::BOOL) => self.code.is_nonzero(value),
            (Ty::Pointer(_), Ty::Pointer(_)) => {
                self.check_pointer_conversion(from, to, location)?;
                value
            }
            (Ty::INT | Ty::UINT, Ty::Sampler) => value,
            _ => return self.error(location, format!("cannot convert {}", self.spell_change(from, to))),
        };
        Ok(Operand::new(to, value, location))
    }

    fn spell_change(&self, from: Ty, to: Ty) -> String {
        format!("'{}' to '{}'", self.types.spell(from), self.types.spell(to))
    }

    /// What two pointer types point to.
    pub fn pointees(&self, first: Ty, second: Ty) -> Option<(Qualified, Qualified)> {
        self.types.pointee(first).zip(self.types.pointee(second))
    }

    fn check_pointer_conversion(&mut self, from: Ty, to: Ty, location: Location) -> Checked<()> {
        let Some((source, target)) = self.pointees(from, to) else { return Ok(()) };
        let inner = self.pointees(source.ty, target.ty);
        let changes_inner = inner.is_some_and(|(source, target)| source.qualifiers.space != target.qualifiers.space);
        let fits = encloses(target.qualifiers.space, source.qualifiers.space)
            || (self.options.library_mode && target.accepts_in_library(source));
        if !fits || changes_inner {
            return self
                .error(location, format!("converting {} changes the address space", self.spell_change(from, to)));
        }
        if source.ty != Ty::Void && target.ty != Ty::Void && !self.types.are_compatible(source.ty, target.ty) {
            self.diagnostics
                .warning(location, format!("converting incompatible pointers, {}", self.spell_change(from, to)));
        } else if !target.qualifiers.includes(source.qualifiers) {
            self.diagnostics
                .warning(location, format!("converting {} discards qualifiers", self.spell_change(from, to)));
        }
        Ok(())
    }

    /// Reports pointers that cannot point to the same object.
    pub fn expect_overlapping_spaces(&mut self, first: Ty, second: Ty, location: Location) -> Checked<()> {
        let Some((first, second)) = self.pointees(first, second) else { return Ok(()) };
        match (first.qualifiers.space, second.qualifiers.space) {
            (first, second) if encloses(first, second) || encloses(second, first) => Ok(()),
            (Some(first), Some(second)) if !self.options.library_mode => {
                let (first, second) = (space_name(first), space_name(second));
                self.error(location, format!("the {first} and {second} address spaces do not overlap"))
            }
            _ => Ok(()),
        }
    }

    pub fn cast(&mut self, operand: Operand, to: Ty, location: Location) -> Checked<Operand> {
        let Operand { ty: from, value, .. } = operand;
        self.code.location = location;
        // The library sees handles as the integers that they are.
        let as_integer = |ty: Ty| match ty {
            Ty::Pointer(_) => Some(Element::ULong),
            Ty::Image(..) | Ty::Event if self.options.library_mode => Some(Element::ULong),
            Ty::Sampler if self.options.library_mode => Some(Element::UInt),
            _ => ty.integer(),
        };
        let value = match (from, to, as_integer(from).zip(as_integer(to))) {
            (_, Ty::Void, _) => return Ok(Operand::void(location)),
            _ if from == to && to.is_aggregate() => return Ok(operand),
            _ if from == to => value,
            (_, Ty::Record(id), _) if self.types.records[id].is_union_of(from) => {
                let union = self.temporary(to, location);
                self.write(Operand { ty: from, ..union }, operand);
                return self.read(union);
            }
            (Ty::Number(from), Ty::Number(to), _) if !from.is_vector() => self.convert_scalar(value, from, to),
            (_, Ty::Pointer(_) | Ty::Event, _) if self.is_null_constant(operand) => self.code.constant(to.ir(), 0),
            (Ty::INT | Ty::UINT, Ty::Sampler, _) => value,
            (_, _, Some((source, target))) => {
                self.expect_overlapping_spaces(from, to, location)?;
                self.convert_lanes(value, source, target)
            }
            (Ty::Number(_), Ty::Number(_), _) => {
                let change = self.spell_change(from, to);
                return self
                    .error(location, format!("cannot cast {change}: vectors need 'convert_' or 'as_' functions"));
            }
            _ => return self.error(location, format!("cannot cast {}", self.spell_change(from, to))),
        };
        Ok(Operand::new(to, value, location))
    }

    /// The type that the usual arithmetic conversions give to two operands; `None` if they have none.
    pub fn common_type(&mut self, left: Operand, right: Operand, location: Location) -> Checked<Option<Number>> {
        let (Ty::Number(first), Ty::Number(second)) = (left.ty, right.ty) else { return Ok(None) };
        let (vector, scalar, operand) = match (first.is_vector(), second.is_vector()) {
            (false, false) => return Ok(Some(Number::scalar(first.element.max(second.element).promoted()))),
            (true, true) => return Ok((first == second).then_some(first)),
            (true, false) => (first, second, right),
            (false, true) => (second, first, left),
        };
        // The library's macros serve every element type with one spelling of a constant.
        let is_excused = self.options.library_mode
            && self.code.is_constant(operand.value)
            && (vector.element.is_float() || !scalar.element.is_float());
        if scalar.element > vector.element && !is_excused {
            return self.error(
                location,
                format!("the scalar type '{scalar}' has a greater rank than the elements of '{vector}'"),
            );
        }
        Ok(Some(vector))
    }

    /// An arithmetic operand converted to the common type.
    pub fn converted(&mut self, operand: Operand, to: Number) -> Value {
        self.convert_number(operand.value, operand.ty.number().unwrap_or(to), to)
    }

    /// An integer operand as an `I64`, for address arithmetic.
    pub fn as_index(&mut self, operand: Operand) -> Value {
        self.converted(operand, Number::scalar(Element::Long))
    }
}
