//! Value types: a scalar kind and a number of lanes.

use half::f16;
use serde::{Deserialize, Serialize};

/// The kind of one lane. Integers have no sign; operations do. An address is an `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// The size in memory. `Bool` is never stored, and has none.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// True for `I8` to `I64`, but not for `Bool`.
    pub const fn is_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The integer kind of the same width.
    pub const fn as_int(self) -> Self {
        match self {
            Self::F16 => Self::I16,
            Self::F32 => Self::I32,
            Self::F64 => Self::I64,
            other => other,
        }
    }

    pub const fn int_of_bytes(bytes: u32) -> Option<Self> {
        match bytes {
            1 => Some(Self::I8),
            2 => Some(Self::I16),
            4 => Some(Self::I32),
            8 => Some(Self::I64),
            _ => None,
        }
    }

    /// The lane with every bit set.
    pub const fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The signed number that a lane's bits stand for.
    pub const fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    /// The number that the bits of a float lane stand for.
    pub fn float_value(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the float lane nearest to `number`, rounded once.
    pub fn float_bits(self, number: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
            Self::F32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }
}

/// Narrows so that a later rounding to fewer bits gives what one rounding would: `f16::from_f64` may round twice.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if f64::from(nearest) == number || number.is_nan() {
        return nearest;
    }
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > number.abs());
    f32::from_bits(towards_zero | 1)
}

/// A scalar (one lane) or a vector. Before vectorisation a vector is one work-item's short vector; after it, a
/// vector holds one lane per work-item. Lanes lie in memory without padding, so three lanes take three elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    /// The type of instructions that give no value.
    pub const VOID: Self = Self::new(Scalar::Bool, 0);
    pub const BOOL: Self = Self::new(Scalar::Bool, 1);
    pub const I8: Self = Self::new(Scalar::I8, 1);
    pub const I16: Self = Self::new(Scalar::I16, 1);
    pub const I32: Self = Self::new(Scalar::I32, 1);
    pub const I64: Self = Self::new(Scalar::I64, 1);
    pub const F16: Self = Self::new(Scalar::F16, 1);
    pub const F32: Self = Self::new(Scalar::F32, 1);
    pub const F64: Self = Self::new(Scalar::F64, 1);
    pub const ADDRESS: Self = Self::I64;

    pub const fn new(scalar: Scalar, lanes: u8) -> Self {
        Self { scalar, lanes }
    }

    pub const fn is_void(self) -> bool {
        self.lanes == 0
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// The type of one lane.
    pub const fn lane(self) -> Self {
        self.with_lanes(1)
    }

    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self::new(self.scalar, lanes)
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self::new(scalar, self.lanes)
    }

    pub const fn as_int(self) -> Self {
        self.with_scalar(self.scalar.as_int())
    }

    /// The type that comparing two values of this type gives.
    pub const fn mask(self) -> Self {
        self.with_scalar(Scalar::Bool)
    }

    /// The bytes that a load or store of this type touches.
    pub const fn bytes(self) -> u32 {
        self.scalar.bytes() * self.lanes as u32
    }
}
