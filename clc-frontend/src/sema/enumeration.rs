//! Enumerations. As in clang, the type is the first of `uint`, `int`, `ulong` and `long` that holds every value.

use super::number::Element;
use super::scope::{Binding, Entry, Tag};
use super::types::Ty;
use super::{Checked, Sema};
use crate::ast::{Enum, Enumerator};

const UNDERLYING: [Element; 8] = {
    use Element::*;
    [UChar, Char, UShort, Short, UInt, Int, ULong, Long]
};

impl Sema<'_> {
    pub fn enum_type(&mut self, enumeration: &Enum<'_>) -> Checked<Ty> {
        let Some(enumerators) = enumeration.enumerators else {
            return match enumeration.tag.and_then(|tag| self.scopes.tags.visible(tag.symbol)) {
                Some(Entry { meaning: Tag::Enum(element), .. }) => Ok(Ty::scalar(element)),
                Some(_) => self.error(enumeration.location, "the tag is that of a struct or union"),
                None => Ok(Ty::UINT),
            };
        };
        if let Some(tag) = enumeration.tag
            && let Some(earlier) = self.scopes.tags.in_this_scope(tag.symbol)
        {
            return self.conflict(tag.location, "redefinition of", tag.symbol, earlier.location);
        }
        let values = self.declare_enumerators(enumerators);
        let is_packed = self.has_attribute(enumeration.attributes.into(), "packed");
        let is_enough = |element: &Element| {
            (is_packed || *element >= Element::Int) && values.iter().all(|&value| element.holds(value))
        };
        let Some(element) = UNDERLYING.into_iter().find(is_enough) else {
            return self.error(enumeration.location, "no integer type holds all the enumerators");
        };
        for (enumerator, &value) in enumerators.iter().zip(&values) {
            if !Element::Int.holds(value) {
                self.scopes.ordinary.bind(enumerator.name, Binding::Enumerator(element, value as u64));
            }
        }
        if let Some(tag) = enumeration.tag {
            self.scopes.tags.bind(tag, Tag::Enum(element));
        }
        Ok(Ty::scalar(element))
    }

    fn declare_enumerators(&mut self, enumerators: &[Enumerator<'_>]) -> Vec<i128> {
        let mut next = 0;
        let declare = |enumerator: &Enumerator<'_>| {
            let value = enumerator.value.and_then(|value| self.integer_constant(value).ok()).unwrap_or(next);
            let element = [Element::Int, Element::UInt, Element::Long].into_iter().find(|element| element.holds(value));
            let _ = self.declare(enumerator.name, Binding::Enumerator(element.unwrap_or(Element::ULong), value as u64));
            next = value + 1;
            value
        };
        enumerators.iter().map(declare).collect()
    }
}
