//! From specifiers and declarators to types.

use ir::{ImageAccess, Space};

use super::attributes::Attributes;
use super::scope::Binding;
use super::types::{Layout, Qualified, Qualifiers, Ty};
use super::{Checked, Reported, Sema};
use crate::ast::{
    self, AddressSpace, Declarator, Derivation, Expr, ExprKind, Location, Name, Specifiers, TypeName, TypeSpecifier,
};

const NO_FUNCTION_TYPES: &str = "OpenCL C has no pointers to functions, and no other use for function types";

/// A type, with what a declaration can say about it beyond its identity.
#[derive(Clone, Copy)]
pub struct Declared {
    pub ty: Ty,
    pub qualifiers: Qualifiers,
    /// From a typedef's `aligned` attribute, which replaces the natural alignment.
    pub align: Option<u32>,
    /// Whether the address space came from the operand of `typeof`, and so holds only for pointees.
    pub has_borrowed_space: bool,
}

impl Declared {
    /// The type of an object declared with this.
    pub fn object(self) -> Qualified {
        let space = self.qualifiers.space.filter(|_| !self.has_borrowed_space);
        Qualified { ty: self.ty, qualifiers: Qualifiers { space, ..self.qualifiers } }
    }
}

impl From<Ty> for Declared {
    fn from(ty: Ty) -> Self {
        Self { ty, qualifiers: Qualifiers::default(), align: None, has_borrowed_space: false }
    }
}

/// The name that a declarator declares.
pub fn name_of(declarator: &Declarator<'_>) -> Option<Name> {
    declarator.name.map(|symbol| Name { symbol, location: declarator.location })
}

fn space_of(space: AddressSpace) -> Space {
    match space {
        AddressSpace::Private => Space::Private,
        AddressSpace::Global => Space::Global,
        AddressSpace::Constant => Space::Constant,
        AddressSpace::Local => Space::Local,
        AddressSpace::Generic => Space::Generic,
    }
}

impl Sema<'_> {
    pub fn specified_type(&mut self, specifiers: &Specifiers<'_>) -> Checked<Declared> {
        let base = match specifiers.ty {
            TypeSpecifier::Void => Ty::Void.into(),
            TypeSpecifier::Bool => Ty::BOOL.into(),
            TypeSpecifier::Arithmetic(element) => Ty::scalar(element).into(),
            TypeSpecifier::LongLong { is_unsigned } => if is_unsigned { Ty::ULONG } else { Ty::LONG }.into(),
            TypeSpecifier::Name(name) => match self.look_up(name.symbol) {
                Some(Binding::Type(declared)) => declared,
                Some(Binding::Poisoned) => return Err(Reported),
                Some(Binding::FunctionType) => return self.error(name.location, NO_FUNCTION_TYPES),
                _ => return self.error(name.location, format!("unknown type name '{}'", self.text(name.symbol))),
            },
            TypeSpecifier::Record(record) => self.record_type(record)?.into(),
            TypeSpecifier::Enum(enumeration) => self.enum_type(enumeration)?.into(),
            TypeSpecifier::Typeof(operand) => self.type_of(operand)?,
            TypeSpecifier::Inferred => {
                return self.error(specifiers.location, "'__auto_type' needs a plain variable with an initializer");
            }
        };
        self.qualify(base, specifiers.qualifiers, specifiers.location)
    }

    /// The type that the operand of `typeof` or `sizeof` is or has.
    pub fn type_of(&mut self, operand: &Expr<'_>) -> Checked<Declared> {
        if let ExprKind::Type(name) = operand.kind {
            return self.type_name(name);
        }
        let operand = self.unevaluated(|sema| sema.expression(operand))?;
        let qualifiers = if operand.is_lvalue() { operand.qualifiers } else { Qualifiers::default() };
        Ok(Declared { ty: operand.ty, qualifiers, align: None, has_borrowed_space: true })
    }

    pub fn qualify(&mut self, mut base: Declared, added: ast::Qualifiers, location: Location) -> Checked<Declared> {
        if added == ast::Qualifiers::default() {
            return Ok(base);
        }
        let space = added.space.map(space_of);
        if space == Some(Space::Generic) && !self.is_modern() {
            return self.error(location, "the generic address space needs OpenCL C 2.0 or newer");
        }
        if space.is_some() {
            if base.object().qualifiers.space.is_some_and(|earlier| Some(earlier) != space) {
                return self.error(location, "a type cannot have two address spaces");
            }
            base.has_borrowed_space = false;
        }
        if added.is_restrict && !base.ty.is_pointer() && self.types.array(base.ty).is_none() {
            return self.error(location, format!("'restrict' needs a pointer, not '{}'", self.types.spell(base.ty)));
        }
        match (added.access, base.ty) {
            (None, _) => {}
            (Some(ImageAccess::ReadWrite), Ty::Image(..)) if !self.is_modern() => {
                return self.error(location, "'read_write' images need OpenCL C 2.0 or newer");
            }
            (Some(access), Ty::Image(kind, _)) => base.ty = Ty::Image(kind, access),
            (Some(_), _) => return self.error(location, "only an image can have an access qualifier"),
        }
        let ast::Qualifiers { is_const, is_volatile, is_restrict, .. } = added;
        base.qualifiers = Qualifiers { is_const, is_volatile, is_restrict, space }.union(base.qualifiers);
        Ok(base)
    }

    pub fn type_name(&mut self, name: &TypeName<'_>) -> Checked<Declared> {
        self.forbid_storage(name.specifiers, "a type name")?;
        let base = self.specified_type(name.specifiers)?;
        self.declared_type(base, name.specifiers, name.declarator)
    }

    pub fn forbid_storage(&mut self, specifiers: &Specifiers<'_>, subject: &str) -> Checked<()> {
        if specifiers.storage.is_some() || specifiers.is_inline || specifiers.is_kernel {
            return self
                .error(specifiers.location, format!("{subject} cannot have a storage class or function specifier"));
        }
        Ok(())
    }

    pub fn declared_type(
        &mut self,
        mut base: Declared,
        specifiers: &Specifiers<'_>,
        declarator: &Declarator<'_>,
    ) -> Checked<Declared> {
        base.ty = self.with_vector_attribute(base.ty, Attributes::of(specifiers, declarator))?;
        self.derive(base, declarator.derivations, declarator.location)
    }

    pub fn derive(&mut self, base: Declared, derivations: &[Derivation<'_>], location: Location) -> Checked<Declared> {
        derivations.iter().try_fold(base, |inner, derivation| match *derivation {
            Derivation::Pointer(qualifiers) => {
                let pointer = self.pointer_type(inner, location)?;
                self.qualify(pointer.into(), qualifiers, location)
            }
            Derivation::Array { location, length, .. } => {
                let length = length.map(|length| self.array_length(length)).transpose()?;
                Ok(Declared { ty: self.array_type(inner.ty, length, location)?, ..inner })
            }
            Derivation::Function { location, .. } => self.error(location, NO_FUNCTION_TYPES),
        })
    }

    pub fn pointer_type(&mut self, pointee: Declared, location: Location) -> Checked<Ty> {
        self.forbid_handle(pointee.ty, location, "a pointer cannot point to")?;
        let qualifiers = pointee.qualifiers.union(Qualifiers::in_space(self.default_pointee_space()));
        Ok(self.types.pointer_to(Qualified { ty: pointee.ty, qualifiers }))
    }

    /// Reports an image or sampler; `problem` is completed by the type.
    pub fn forbid_handle(&mut self, ty: Ty, location: Location, problem: &str) -> Checked<()> {
        match ty {
            Ty::Image(..) | Ty::Sampler => self.error(location, format!("{problem} '{}'", self.types.spell(ty))),
            _ => Ok(()),
        }
    }

    fn array_length(&mut self, length: &Expr<'_>) -> Checked<u64> {
        let problem = "an array's length must be a constant: OpenCL C has no variable length arrays";
        let number = self.integer_constant_or(length, problem)?.1;
        u64::try_from(number).or_else(|_| self.error(length.location, "an array's length cannot be negative"))
    }

    pub fn array_type(&mut self, element: Ty, length: Option<u64>, location: Location) -> Checked<Ty> {
        self.forbid_handle(element, location, "an array cannot hold")?;
        self.complete_layout(element, location, "an array's element")?;
        self.types.array_of(element, length).map_or_else(|| self.error(location, "the array is too large"), Ok)
    }

    /// The layout of a type that `subject` needs to be complete.
    pub fn complete_layout(&mut self, ty: Ty, location: Location, subject: &str) -> Checked<Layout> {
        match self.types.layout(ty) {
            Some(layout) => Ok(layout),
            None => self.error(location, format!("{subject} has incomplete type '{}'", self.types.spell(ty))),
        }
    }
}
