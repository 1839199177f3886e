//! C types and their layout. A type is a small copyable value; derived types are interned, so `==` is type identity.
//!
//! Typedefs and enumerations leave no trace: an enumeration is its underlying integer type.

use cranelift_entity::{PrimaryMap, entity_impl};
use ir::{Access, ImageAccess, ImageKind, Space};
use rustc_hash::FxHashMap;

use super::number::{Element, Number};
use super::record::Record;
use crate::ast::BuiltinType;

/// The largest object. It keeps sums of sizes and offsets far from overflow.
pub const MAX_OBJECT_BYTES: u64 = 1 << 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PointerId(u32);
entity_impl!(PointerId, "pointer");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "array");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    Number(Number),
    Pointer(PointerId),
    Array(ArrayId),
    Record(RecordId),
    Atomic(Element),
    Image(ImageKind, ImageAccess),
    Sampler,
    Event,
}

impl Ty {
    pub const BOOL: Self = Self::scalar(Element::Bool);
    pub const CHAR: Self = Self::scalar(Element::Char);
    pub const INT: Self = Self::scalar(Element::Int);
    pub const UINT: Self = Self::scalar(Element::UInt);
    pub const LONG: Self = Self::scalar(Element::Long);
    pub const ULONG: Self = Self::scalar(Element::ULong);

    pub const fn scalar(element: Element) -> Self {
        Self::Number(Number::scalar(element))
    }

    pub fn number(self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn vector(self) -> Option<Number> {
        self.number().filter(|number| number.is_vector())
    }

    /// The kind of a scalar integer, `bool` included.
    pub fn integer(self) -> Option<Element> {
        match self {
            Self::Number(Number { element, lanes: 1 }) if !element.is_float() => Some(element),
            _ => None,
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    /// Whether values of this type stay in memory, and are handled by address.
    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Array(_) | Self::Record(_))
    }

    /// How the IR holds a value; an address for an aggregate.
    pub fn ir(self) -> ir::Type {
        match self {
            Self::Void => ir::Type::VOID,
            Self::Number(number) => number.ir(),
            Self::Atomic(element) => Number::scalar(element).ir(),
            Self::Sampler => ir::Type::I32,
            Self::Pointer(_) | Self::Array(_) | Self::Record(_) | Self::Image(..) | Self::Event => ir::Type::ADDRESS,
        }
    }
}

impl From<BuiltinType> for Ty {
    fn from(builtin: BuiltinType) -> Self {
        match builtin {
            BuiltinType::Scalar(element) => Self::scalar(element),
            BuiltinType::Vector(element, lanes) => Self::Number(Number { element, lanes }),
            BuiltinType::Image(kind) => Self::Image(kind, ImageAccess::ReadOnly),
            BuiltinType::Sampler => Self::Sampler,
            BuiltinType::Event => Self::Event,
            BuiltinType::Atomic(element) => Self::Atomic(element),
            BuiltinType::AtomicFlag => Self::Atomic(Element::Int),
            BuiltinType::MemoryOrder | BuiltinType::MemoryScope => Self::UINT,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// `None` until inferred. Pointees and objects always have one.
    pub space: Option<Space>,
}

impl Qualifiers {
    pub fn in_space(space: Space) -> Self {
        Self { space: Some(space), ..Self::default() }
    }

    /// Both sets of qualifiers, in the first one's address space if it has one.
    pub fn union(self, other: Self) -> Self {
        Self {
            is_const: self.is_const | other.is_const,
            is_volatile: self.is_volatile | other.is_volatile,
            is_restrict: self.is_restrict | other.is_restrict,
            space: self.space.or(other.space),
        }
    }

    pub fn is_read_only(self) -> bool {
        self.is_const || self.space == Some(Space::Constant)
    }

    /// Whether a pointer with these qualifiers keeps the `const` and `volatile` of one with `other`.
    pub fn includes(self, other: Self) -> bool {
        (self.is_read_only() || !other.is_const) && (self.is_volatile || !other.is_volatile)
    }

    pub fn access(self) -> Access {
        Access { volatile: self.is_volatile, ..Access::new(self.space.unwrap_or(Space::Private)) }
    }
}

/// Whether every address in `inner` is also one in `outer`.
pub fn encloses(outer: Option<Space>, inner: Option<Space>) -> bool {
    outer == inner || (outer == Some(Space::Generic) && inner != Some(Space::Constant))
}

/// The qualifiers of an array are those of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    pub ty: Ty,
    pub qualifiers: Qualifiers,
}

impl Qualified {
    /// Whether a library function's pointer to this accepts a pointer to `source`: a generic pointer to `const` serves
    /// the constant address space too.
    pub fn accepts_in_library(self, source: Self) -> bool {
        encloses(self.qualifiers.space, source.qualifiers.space)
            || (self.qualifiers.space == Some(Space::Generic) && self.qualifiers.is_const)
    }
}

impl From<Ty> for Qualified {
    fn from(ty: Ty) -> Self {
        Self { ty, qualifiers: Qualifiers::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Ty,
    pub length: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}

#[derive(Default)]
pub struct Types<'a> {
    pointees: PrimaryMap<PointerId, Qualified>,
    pointer_ids: FxHashMap<Qualified, PointerId>,
    /// With the layout of one element.
    arrays: PrimaryMap<ArrayId, (Array, Layout)>,
    array_ids: FxHashMap<Array, ArrayId>,
    pub records: PrimaryMap<RecordId, Record<'a>>,
}

impl Types<'_> {
    pub fn pointer_to(&mut self, pointee: Qualified) -> Ty {
        Ty::Pointer(*self.pointer_ids.entry(pointee).or_insert_with(|| self.pointees.push(pointee)))
    }

    pub fn pointee(&self, ty: Ty) -> Option<Qualified> {
        match ty {
            Ty::Pointer(id) => Some(self.pointees[id]),
            _ => None,
        }
    }

    /// `None` if the element is incomplete or the array too large.
    pub fn array_of(&mut self, element: Ty, length: Option<u64>) -> Option<Ty> {
        let layout = self.layout(element)?;
        layout.size.max(1).checked_mul(length.unwrap_or(0)).filter(|&size| size <= MAX_OBJECT_BYTES)?;
        let array = Array { element, length };
        Some(Ty::Array(*self.array_ids.entry(array).or_insert_with(|| self.arrays.push((array, layout)))))
    }

    pub fn array(&self, ty: Ty) -> Option<Array> {
        match ty {
            Ty::Array(id) => Some(self.arrays[id].0),
            _ => None,
        }
    }

    /// `None` for an incomplete type.
    pub fn layout(&self, ty: Ty) -> Option<Layout> {
        let bytes = match ty {
            Ty::Void => return None,
            Ty::Record(id) => return self.records[id].layout,
            Ty::Array(id) => {
                let (array, element) = self.arrays[id];
                return Some(Layout { size: element.size * array.length?, ..element });
            }
            Ty::Number(number) => number.bytes(),
            _ => ty.ir().bytes(),
        };
        Some(Layout { size: bytes.into(), align: bytes })
    }

    /// Zero for an incomplete type.
    pub fn size(&self, ty: Ty) -> u64 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    /// C's compatibility: identity, but an array may lack its length.
    pub fn are_compatible(&self, first: Ty, second: Ty) -> bool {
        match (self.array(first), self.array(second)) {
            (Some(first), Some(second)) => {
                first.element == second.element
                    && (first.length == second.length || first.length.is_none() || second.length.is_none())
            }
            _ => first == second,
        }
    }
}
