//! The names of types that a program may use without declaring them.

use ir::ImageKind;

use crate::Standard;

/// A scalar arithmetic type, in order of conversion rank (OpenCL C, "Usual Arithmetic Conversions").
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Element {
    /// One that a vector's lanes can have.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" => Self::Char,
            "uchar" => Self::UChar,
            "short" => Self::Short,
            "ushort" => Self::UShort,
            "int" => Self::Int,
            "uint" => Self::UInt,
            "long" => Self::Long,
            "ulong" => Self::ULong,
            "half" => Self::Half,
            "float" => Self::Float,
            "double" => Self::Double,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinType {
    /// Includes `size_t`, `ptrdiff_t`, `intptr_t`, `uintptr_t` and `cl_mem_fence_flags`.
    Scalar(Element),
    Vector(Element, u8),
    Image(ImageKind),
    Sampler,
    Event,
    Atomic(Element),
    AtomicFlag,
    MemoryOrder,
    MemoryScope,
}

impl BuiltinType {
    pub fn named(name: &str, standard: Standard) -> Option<Self> {
        Some(match name {
            "size_t" | "uintptr_t" => Self::Scalar(Element::ULong),
            "ptrdiff_t" | "intptr_t" => Self::Scalar(Element::Long),
            "cl_mem_fence_flags" => Self::Scalar(Element::UInt),
            "image1d_t" => Self::Image(ImageKind::Image1d),
            "image1d_buffer_t" => Self::Image(ImageKind::Image1dBuffer),
            "image1d_array_t" => Self::Image(ImageKind::Image1dArray),
            "image2d_t" => Self::Image(ImageKind::Image2d),
            "image2d_array_t" => Self::Image(ImageKind::Image2dArray),
            "image2d_depth_t" => Self::Image(ImageKind::Image2dDepth),
            "image2d_array_depth_t" => Self::Image(ImageKind::Image2dArrayDepth),
            "image3d_t" => Self::Image(ImageKind::Image3d),
            "sampler_t" => Self::Sampler,
            "event_t" => Self::Event,
            _ => return Self::numeric(name).or_else(|| Self::for_atomics(name).filter(|_| standard >= Standard::Cl20)),
        })
    }

    fn numeric(name: &str) -> Option<Self> {
        let element = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let lanes = match &name[element.len()..] {
            "" => return Element::named(element).map(Self::Scalar),
            "2" => 2,
            "3" => 3,
            "4" => 4,
            "8" => 8,
            "16" => 16,
            _ => return None,
        };
        Some(Self::Vector(Element::named(element)?, lanes))
    }

    fn for_atomics(name: &str) -> Option<Self> {
        Some(match name {
            "atomic_int" => Self::Atomic(Element::Int),
            "atomic_uint" => Self::Atomic(Element::UInt),
            "atomic_long" | "atomic_intptr_t" | "atomic_ptrdiff_t" => Self::Atomic(Element::Long),
            "atomic_ulong" | "atomic_uintptr_t" | "atomic_size_t" => Self::Atomic(Element::ULong),
            "atomic_float" => Self::Atomic(Element::Float),
            "atomic_double" => Self::Atomic(Element::Double),
            "atomic_flag" => Self::AtomicFlag,
            "memory_order" => Self::MemoryOrder,
            "memory_scope" => Self::MemoryScope,
            _ => return None,
        })
    }
}
