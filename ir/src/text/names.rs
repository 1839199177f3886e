//! The spelling of operations and types: the name of the Rust variant, in lower case.

use std::fmt::{self, Debug, Display};

use crate::{AtomicOp, BinaryOp, Conversion, Extension, Op, Predicate, Query, Scalar, Space, Type, UnaryOp};

/// Shows a variant that has no fields.
pub struct Name<T>(pub T);

impl<T: Debug> Display for Name<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{:?}", self.0).to_lowercase())
    }
}

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            0 => formatter.write_str("void"),
            1 => write!(formatter, "{}", Name(self.scalar)),
            lanes => write!(formatter, "{}x{lanes}", Name(self.scalar)),
        }
    }
}

pub fn find<T: Copy + Debug>(all: &[T], name: &str) -> Option<T> {
    all.iter().copied().find(|variant| format!("{variant:?}").eq_ignore_ascii_case(name))
}

macro_rules! listed {
    ($list:ident: $kind:ident = $($variant:ident)*) => {
        pub const $list: &[$kind] = &[$($kind::$variant),*];
    };
}

listed!(SCALARS: Scalar = Bool I8 I16 I32 I64 F16 F32 F64);
listed!(UNARY_OPS: UnaryOp = Not Neg Abs LeadingZeros TrailingZeros PopCount FNeg FAbs Sqrt Floor Ceil Trunc Rint
    Rsqrt RsqrtEstimate RecipEstimate);
listed!(BINARY_OPS: BinaryOp = Add Sub Mul SMulHigh UMulHigh SDiv UDiv SRem URem SMin SMax UMin UMax And Or Xor Shl
    LShr AShr RotateLeft PtrAdd PtrOffset FAdd FSub FMul FDiv FMin FMax SMulWide UMulWide);
listed!(PREDICATES: Predicate = Eq Ne SLt SLe ULt ULe FEq FLt FLe FNe);
listed!(CONVERSIONS: Conversion = Bitcast Truncate ZeroExtend SignExtend FloatResize FloatToSigned FloatToUnsigned
    SignedToFloat UnsignedToFloat);
listed!(ATOMIC_OPS: AtomicOp = Add And Or Xor SMin SMax UMin UMax Exchange);
listed!(QUERIES: Query = GlobalId LocalId GroupId GlobalSize GlobalOffset LocalSize EnqueuedLocalSize GroupCount
    Dimensions);
listed!(SPACES: Space = Private Global Local Constant Generic);
listed!(EXTENSIONS: Extension = U8 S8 U16 S16);
listed!(PLAIN_OPS: Op = Fma MulAdd Select Splat Build Fence Barrier SpaceOf Printf Unlikely Any All MaskBits Permute
    Concat CallAddress);
