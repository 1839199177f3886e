//! What an expression gives, a value or a place, and how places are read and written.

use cranelift_entity::packed_option::ReservedValue;
use ir::{Space, Value};

use super::types::{Layout, Qualified, Qualifiers, Ty};
use super::vector::Swizzle;
use super::{Checked, Sema};
use crate::ast::{Expr, Location};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The value itself; for an aggregate, the address of its bytes.
    Value,
    /// A value that a floating-point `*` gave, which an addition may fuse with.
    Product,
    /// A value that `__builtin_expect` says is usually true, or usually false.
    Expected(bool),
    /// The address of an object.
    Object,
    /// The address of a `const` object that holds this constant.
    Known(Value),
    /// The address of one element of a vector, which the program may not take.
    Element,
    /// The address of a vector, of which these lanes are meant.
    Lanes(Swizzle),
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: Ty,
    /// Of the memory that `value` addresses, if it does.
    pub qualifiers: Qualifiers,
    pub kind: Kind,
    pub value: Value,
    pub location: Location,
}

impl Operand {
    pub fn new(ty: Ty, value: Value, location: Location) -> Self {
        Self { ty, qualifiers: Qualifiers::default(), kind: Kind::Value, value, location }
    }

    pub fn void(location: Location) -> Self {
        Self::new(Ty::Void, Value::reserved_value(), location)
    }

    pub fn object(Qualified { ty, qualifiers }: Qualified, address: Value, location: Location) -> Self {
        Self { ty, qualifiers, kind: Kind::Object, value: address, location }
    }

    pub fn is_lvalue(self) -> bool {
        !matches!(self.kind, Kind::Value | Kind::Product | Kind::Expected(_))
    }
}

impl Sema<'_> {
    pub fn integer(&mut self, ty: Ty, bits: u64, location: Location) -> Operand {
        Operand::new(ty, self.code.constant(ty.ir(), bits), location)
    }

    /// A new private object.
    pub fn temporary(&mut self, ty: Ty, location: Location) -> Operand {
        let Layout { size, align } = self.types.layout(ty).unwrap_or(Layout { size: 0, align: 1 });
        let address = self.code.unplaced().slot(size, align);
        Operand::object(Qualified { ty, qualifiers: Qualifiers::in_space(Space::Private) }, address, location)
    }

    /// Evaluates an expression to a value. An array gives a pointer to its first element.
    pub fn rvalue(&mut self, expr: &Expr<'_>) -> Checked<Operand> {
        let operand = self.expression(expr)?;
        self.read(operand)
    }

    pub fn read(&mut self, operand: Operand) -> Checked<Operand> {
        let Operand { ty, qualifiers, value: address, location, .. } = operand;
        if let Some(array) = self.types.array(ty) {
            let pointer = self.types.pointer_to(Qualified { ty: array.element, qualifiers });
            return Ok(Operand::new(pointer, address, location));
        }
        self.code.location = location;
        let value = match (operand.kind, ty) {
            (Kind::Value | Kind::Product | Kind::Expected(_), _) => return Ok(operand),
            (_, Ty::Void) => return Ok(Operand::void(location)),
            (_, Ty::Record(_)) => {
                self.complete_layout(ty, location, "the object")?;
                return Ok(Operand { kind: Kind::Value, ..operand });
            }
            (Kind::Known(constant), _) => constant,
            (Kind::Lanes(swizzle), _) => self.load_lanes(operand, swizzle),
            _ => self.load(ty, qualifiers, address),
        };
        Ok(Operand::new(ty, value, location))
    }

    pub fn load(&mut self, ty: Ty, qualifiers: Qualifiers, address: Value) -> Value {
        self.read_constant(ty, qualifiers, address)
            .unwrap_or_else(|| self.code.load(ty.ir(), qualifiers.access(), address))
    }

    /// Stores a value of the place's type.
    pub fn write(&mut self, place: Operand, value: Operand) {
        let access = place.qualifiers.access();
        match place.kind {
            Kind::Lanes(swizzle) => self.store_lanes(place, swizzle, value.value),
            _ if place.ty.is_aggregate() => {
                let bytes = self.types.size(place.ty);
                self.code.copy((access, place.value), (value.qualifiers.access(), value.value), bytes);
            }
            _ => self.code.store(access, place.value, value.value),
        }
    }

    /// Evaluates an expression to a place that may be assigned to.
    pub fn modifiable(&mut self, expr: &Expr<'_>, location: Location) -> Checked<Operand> {
        let place = self.expression(expr)?;
        let problem = match (place.kind, place.ty) {
            _ if !place.is_lvalue() => "the expression is not assignable".into(),
            (Kind::Lanes(swizzle), _) if swizzle.repeats() => {
                "a swizzle that repeats a component is not assignable".into()
            }
            _ if place.qualifiers.is_const => "cannot assign to a 'const' object".into(),
            _ if place.qualifiers.is_read_only() => "cannot assign to an object in the constant address space".into(),
            (_, Ty::Record(id)) if self.types.records[id].has_const_member => {
                format!("cannot assign to '{}', which has a 'const' member", self.types.spell(place.ty))
            }
            (_, Ty::Void | Ty::Array(_) | Ty::Image(..) | Ty::Sampler | Ty::Atomic(_)) => {
                format!("an object of type '{}' is not assignable", self.types.spell(place.ty))
            }
            _ => return Ok(place),
        };
        self.error(location, problem)
    }
}
