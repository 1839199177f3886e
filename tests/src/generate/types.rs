//! OpenCL C's arithmetic types.

use std::fmt::{self, Display};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    /// Of one lane.
    pub bytes: usize,
    pub lanes: usize,
}

impl Type {
    pub const INT: Self = Self::scalar(Class::Signed, 4);
    pub const UINT: Self = Self::scalar(Class::Unsigned, 4);
    pub const ULONG: Self = Self::scalar(Class::Unsigned, 8);
    pub const FLOAT: Self = Self::scalar(Class::Float, 4);

    pub const fn scalar(class: Class, bytes: usize) -> Self {
        Self { class, bytes, lanes: 1 }
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn with_class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = if self.is_float() { ["", "half", "float", "double"] } else { ["char", "short", "int", "long"] };
        write!(out, "{}{}", if self.class == Class::Unsigned { "u" } else { "" }, names[self.bytes.ilog2() as usize])?;
        if self.lanes > 1 { write!(out, "{}", self.lanes) } else { Ok(()) }
    }
}
