//! What differs between AVX2 and AVX-512: register widths and counts, and the choice of encoding.

use iced_x86::Code;
use weftcl_ir::{Scalar, Type};

use super::machine::View;
use super::opcodes::{Family, Opcode};
use crate::Backend;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    Avx2,
    Avx512,
}

impl Isa {
    pub fn of(backend: Backend) -> Self {
        if backend == Backend::Avx512 { Self::Avx512 } else { Self::Avx2 }
    }

    pub fn is_avx512(self) -> bool {
        self == Self::Avx512
    }

    pub fn has_vector_pop_count(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return self.is_avx512() && is_x86_feature_detected!("avx512vpopcntdq");
        #[cfg(not(target_arch = "x86_64"))]
        return false;
    }

    /// Of 32 bits, in a vector register.
    pub fn lanes(self) -> u8 {
        if self.is_avx512() { 16 } else { 8 }
    }

    pub fn vector_registers(self) -> u8 {
        if self.is_avx512() { 32 } else { 16 }
    }

    pub fn full(self) -> View {
        if self.is_avx512() { View::Zmm } else { View::Ymm }
    }

    pub fn half(self) -> View {
        if self.is_avx512() { View::Ymm } else { View::Xmm }
    }

    /// The type of a full register of `I32`.
    pub fn dwords(self) -> Type {
        Type::new(Scalar::I32, self.lanes())
    }

    /// The type of a full register of `I64`.
    pub fn qwords(self) -> Type {
        Type::new(Scalar::I64, self.lanes() / 2)
    }

    /// Whether lanes have 64 bits or, for a mask, stand for such lanes.
    pub fn is_wide(self, ty: Type) -> bool {
        ty.scalar.bits() == 64 || (ty.scalar == Scalar::Bool && ty.lanes == self.lanes() / 2)
    }

    /// The type of a full register of integers as wide as the lanes of `ty`.
    pub fn integers(self, ty: Type) -> Type {
        if self.is_wide(ty) { self.qwords() } else { self.dwords() }
    }

    /// The register that holds a type. AVX2 holds a mask as lanes of all ones or all zeros. A scalar `Bool` is 0 or 1
    /// in a whole general register.
    pub fn view(self, ty: Type) -> View {
        match ty.scalar {
            Scalar::Bool if ty.is_vector() && self.is_avx512() => View::Mask,
            Scalar::Bool if ty.is_vector() => View::Ymm,
            _ if ty.bytes() == 64 => View::Zmm,
            _ if ty.bytes() == 32 => View::Ymm,
            _ if ty.is_vector() || ty.scalar.is_float() => View::Xmm,
            Scalar::I64 => View::Qword,
            _ => View::Dword,
        }
    }

    pub fn code(self, opcode: Opcode) -> Code {
        opcode[self as usize]
    }

    pub fn member(self, family: &Family, ty: Type) -> Code {
        self.code(family[usize::from(self.is_wide(ty)) + 2 * usize::from(!ty.is_vector())])
    }

    pub fn has(self, family: &Family, ty: Type) -> bool {
        self.member(family, ty) != Code::INVALID
    }
}
