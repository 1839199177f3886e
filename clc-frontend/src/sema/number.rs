//! The arithmetic types: scalars and vectors of them, with their ranks and promotions.

use std::fmt;

use ir::{Scalar, Type};

pub use crate::ast::Element;

impl Element {
    pub fn name(self) -> &'static str {
        ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"]
            [self as usize]
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool => Scalar::Bool,
            Self::Char | Self::UChar => Scalar::I8,
            Self::Short | Self::UShort => Scalar::I16,
            Self::Int | Self::UInt => Scalar::I32,
            Self::Long | Self::ULong => Scalar::I64,
            Self::Half => Scalar::F16,
            Self::Float => Scalar::F32,
            Self::Double => Scalar::F64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.scalar().bytes().max(1)
    }

    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The one of three things that suits this type.
    pub fn choose<T>(self, signed: T, unsigned: T, float: T) -> T {
        match self {
            _ if self.is_float() => float,
            _ if self.is_signed() => signed,
            _ => unsigned,
        }
    }

    /// After the integer promotions.
    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The signed integer of the same size, which vector comparisons give.
    pub fn signed_of_same_size(self) -> Self {
        match self.bytes() {
            1 => Self::Char,
            2 => Self::Short,
            4 => Self::Int,
            _ => Self::Long,
        }
    }

    /// The number that the bits of an integer lane stand for.
    pub fn integer(self, bits: u64) -> i128 {
        if self.is_signed() { self.scalar().signed(bits).into() } else { bits.into() }
    }

    /// What converting `number` to this integer type gives.
    pub fn wrap(self, number: i128) -> i128 {
        self.integer(number as u64 & self.scalar().ones())
    }

    /// Whether this integer type can represent `number`.
    pub fn holds(self, number: i128) -> bool {
        self.wrap(number) == number
    }
}

/// A scalar (one lane) or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub element: Element,
    pub lanes: u8,
}

impl Number {
    pub const fn scalar(element: Element) -> Self {
        Self { element, lanes: 1 }
    }

    pub fn is_vector_width(lanes: u64) -> bool {
        matches!(lanes, 2 | 3 | 4 | 8 | 16)
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// After the integer promotions, which vectors do not have.
    pub fn promoted(self) -> Self {
        if self.is_vector() { self } else { self.with_element(self.element.promoted()) }
    }

    pub fn with_element(self, element: Element) -> Self {
        Self { element, ..self }
    }

    pub fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    /// The lanes that it takes in memory: four for a vector of three.
    pub fn padded_lanes(self) -> u8 {
        self.lanes.next_power_of_two()
    }

    /// The size, which is also the alignment.
    pub fn bytes(self) -> u32 {
        self.element.bytes() * u32::from(self.padded_lanes())
    }

    pub fn ir(self) -> Type {
        Type::new(self.element.scalar(), self.lanes)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.element.name())?;
        if self.is_vector() { write!(out, "{}", self.lanes) } else { Ok(()) }
    }
}
