//! The attributes that change a declaration's type or layout. Unknown attributes are ignored.

use super::number::{Element, Number};
use super::types::Ty;
use super::{Checked, Sema};
use crate::ast::{Attribute, Declarator, ExprKind, Specifiers};

/// What a bare `aligned` asks for, as in clang and in the host's C compiler.
const DEFAULT_ALIGNMENT: u32 = 16;
const MAX_ALIGNMENT: u64 = 1 << 16;

/// The attributes of one declared name.
#[derive(Clone, Copy)]
pub struct Attributes<'t>([&'t [Attribute<'t>]; 2]);

impl<'t> Attributes<'t> {
    pub fn of(specifiers: &Specifiers<'t>, declarator: &Declarator<'t>) -> Self {
        Self([specifiers.attributes, declarator.attributes])
    }

    pub fn iter(self) -> impl Iterator<Item = &'t Attribute<'t>> {
        self.0.into_iter().flatten()
    }
}

impl<'t> From<&'t [Attribute<'t>]> for Attributes<'t> {
    fn from(attributes: &'t [Attribute<'t>]) -> Self {
        Self([attributes, &[]])
    }
}

impl Sema<'_> {
    pub fn has_attribute(&self, attributes: Attributes<'_>, name: &str) -> bool {
        attributes.iter().any(|attribute| self.text(attribute.name.symbol) == name)
    }

    /// The greatest alignment that the attributes ask for.
    pub fn requested_alignment(&mut self, attributes: Attributes<'_>) -> Checked<Option<u32>> {
        let mut greatest = None;
        for attribute in attributes.iter() {
            if self.text(attribute.name.symbol) == "aligned" {
                greatest = greatest.max(Some(self.alignment_argument(attribute)?));
            }
        }
        Ok(greatest)
    }

    fn alignment_argument(&mut self, attribute: &Attribute<'_>) -> Checked<u32> {
        let bytes = match attribute.arguments {
            [] => return Ok(DEFAULT_ALIGNMENT),
            [argument] if matches!(argument.kind, ExprKind::Type(_)) => return self.alignment_of(argument),
            _ => self.positive_arguments::<1>(attribute)?[0],
        };
        if !bytes.is_power_of_two() || bytes > MAX_ALIGNMENT {
            let text = format!("an alignment must be a power of two, at most {MAX_ALIGNMENT}");
            return self.error(attribute.name.location, text);
        }
        Ok(bytes as u32)
    }

    pub fn positive_arguments<const COUNT: usize>(&mut self, attribute: &Attribute<'_>) -> Checked<[u64; COUNT]> {
        let name = self.text(attribute.name.symbol);
        self.expect_argument_count(name, attribute.name.location, attribute.arguments.len(), COUNT)?;
        let mut numbers = [0; COUNT];
        for (number, argument) in numbers.iter_mut().zip(attribute.arguments) {
            *number = match u32::try_from(self.integer_constant(argument)?) {
                Ok(positive @ 1..) => positive.into(),
                _ => return self.error(argument.location, format!("'{name}' needs a positive 32-bit integer")),
            };
        }
        Ok(numbers)
    }

    /// `ty`, or the vector of it that `ext_vector_type` or `vector_size` asks for.
    pub fn with_vector_attribute(&mut self, ty: Ty, attributes: Attributes<'_>) -> Checked<Ty> {
        let is_vector = |name| matches!(name, "ext_vector_type" | "vector_size");
        let Some(attribute) = attributes.iter().find(|attribute| is_vector(self.text(attribute.name.symbol))) else {
            return Ok(ty);
        };
        let location = attribute.name.location;
        let Some(scalar) = ty.number().filter(|number| !number.is_vector() && number.element != Element::Bool) else {
            return self.error(location, format!("a vector cannot have elements of type '{}'", self.types.spell(ty)));
        };
        let unit = if self.text(attribute.name.symbol) == "vector_size" { scalar.bytes().into() } else { 1 };
        let [count] = self.positive_arguments(attribute)?;
        if count % unit != 0 || !Number::is_vector_width(count / unit) {
            return self.error(location, "a vector must have 2, 3, 4, 8 or 16 elements");
        }
        Ok(Ty::Number(scalar.with_lanes((count / unit) as u8)))
    }
}
