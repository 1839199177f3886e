//! What instructions do. Operands are listed in brackets.
//!
//! Arithmetic works lane by lane and never traps, so any of it may run speculatively. Floats follow IEEE 754 with
//! round-to-nearest-even and subnormals; the sign and payload of a NaN that arithmetic makes are unspecified.

use serde::{Deserialize, Serialize};

use crate::{Func, Global, LaneList, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    // Leaves belong to no block's instruction list. All but `Param` are interned and usable anywhere.
    /// A block parameter.
    Param,
    /// These bits, zero-extended, in every lane.
    Const(u64),
    /// A vector constant whose lanes are not all equal.
    ConstLanes(LaneList),
    /// Any value. The interpreter takes zero.
    Undef,
    SlotAddress(Slot),
    GlobalAddress(Global),

    /// `[x]`
    Unary(UnaryOp),
    /// `[x, y]`, both of the result's type, except for [`BinaryOp::PtrOffset`].
    Binary(BinaryOp),
    /// `[x, y]` to `Bool` lanes.
    Compare(Predicate),
    /// `[x]`
    Convert(Conversion),
    /// `[x, y, z]`: `x * y + z`, rounded once.
    Fma,
    /// `[x, y, z]`: [`Op::Fma`] on a machine with that instruction, else a multiplication and an addition.
    MulAdd,
    /// `[condition, if_true, if_false]`. The condition is one `Bool`, or one for each lane.
    Select,

    /// `[scalar]` in every lane.
    Splat,
    /// `[lane 0, lane 1, ...]`
    Build,
    /// `[vector]`
    Extract(u8),
    /// `[vector, scalar]`
    Insert(u8),
    /// `[x, y]` of one vector type. The list gives each result lane as an index into `x` followed by `y`.
    Shuffle(LaneList),

    /// `[address]`
    Load(Access),
    /// `[address, value]`
    Store(Access),
    /// `[target, source, bytes: I64]`. The ranges are disjoint or identical.
    Copy {
        target: Access,
        source: Access,
    },
    /// `[target, bytes: I64]`: sets the bytes to zero.
    Clear(Access),
    /// `[address, operand]`, giving the old value, or in gang IR nothing if that is not wanted. Sequentially
    /// consistent; on `I32` and `I64` only.
    Atomic(AtomicOp, Access),
    /// `[address, expected, replacement]`, giving the old value. As for [`Op::Atomic`].
    CompareSwap(Access),
    /// Orders this work-item's memory accesses as other work-groups see them.
    Fence,
    /// Waits for the work-group's unfinished work-items, and orders all their memory accesses.
    Barrier,

    /// An `I64` fact about this work-item in dimension 0, 1 or 2.
    WorkItem(Query, u8),
    /// `[address]`: the `I32` number of the [`Space`] (private, global or local) that an address lies in.
    SpaceOf,
    /// `[format, arguments]`, both addresses, giving an `I32`. See [`crate::abi::PrintArgument`].
    Printf,
    /// `[arguments...]`. It is void; [`Op::CallResult`] reads what it returned.
    Call(Func),
    /// `[call]`, in the call's block.
    CallResult(u8),
    /// Marks its block, and those it dominates, as rarely run: kept out of line and never run speculatively.
    Unlikely,

    // The rest appear only in and after vectorisation. A mask has a `Bool` for each lane; memory that only lanes
    // outside the mask would touch is not touched, and those lanes of the result are unspecified.
    /// `[address, mask]`: consecutive elements.
    MaskedLoad(Access),
    /// `[address, value, mask]`: consecutive elements.
    MaskedStore(Access),
    /// `[base, indices, mask]`: each lane is at `base + index * scale`. Indices are signed `I32` or `I64` lanes, and
    /// the scale is 1, 2, 4 or 8.
    Gather {
        access: Access,
        scale: u8,
    },
    /// `[base, indices, value, mask]`, as for [`Op::Gather`]. Of lanes with one address, the highest wins.
    Scatter {
        access: Access,
        scale: u8,
    },
    /// `[mask]` to one `Bool`.
    Any,
    /// `[mask]` to one `Bool`.
    All,
    /// `[mask]` to an `I32` whose bit `n` is lane `n`.
    MaskBits,
    /// `[table, indices]`, of equally many lanes: lane `n` is `table[indices[n] % lanes]`. Indices are integers as
    /// wide as the table's lanes.
    Permute,
    /// `[vector]`: its lower (0) or upper (1) half.
    Half(u8),
    /// `[lower, upper]`
    Concat,
    /// `[code address, arguments...]`: a C call with at most six `I64` arguments, giving an `I64` or nothing.
    CallAddress,
}

impl Op {
    /// Whether the bits can be written down before the program runs. Any will do for `Undef`.
    pub const fn is_constant_or_undef(self) -> bool {
        matches!(self, Self::Const(_) | Self::ConstLanes(_) | Self::Undef)
    }

    pub const fn is_leaf(self) -> bool {
        matches!(
            self,
            Self::Param
                | Self::Const(_)
                | Self::ConstLanes(_)
                | Self::Undef
                | Self::SlotAddress(_)
                | Self::GlobalAddress(_)
        )
    }

    /// Whether the result depends on the operands and the work-item alone, so that the instruction may be moved,
    /// merged with its equals, run speculatively or dropped.
    pub const fn is_pure(self) -> bool {
        !(self.has_effect()
            || matches!(
                self,
                Self::Param | Self::Load(_) | Self::MaskedLoad(_) | Self::Gather { .. } | Self::CallResult(_)
            ))
    }

    /// Whether the instruction must stay even if nothing uses its result.
    pub const fn has_effect(self) -> bool {
        match self {
            Self::Load(access) | Self::MaskedLoad(access) | Self::Gather { access, .. } => access.volatile,
            Self::Store(_)
            | Self::Copy { .. }
            | Self::Clear(_)
            | Self::Atomic(..)
            | Self::CompareSwap(_)
            | Self::Fence
            | Self::Barrier
            | Self::Printf
            | Self::Call(_)
            | Self::Unlikely
            | Self::MaskedStore(_)
            | Self::Scatter { .. }
            | Self::CallAddress => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    /// On integers and `Bool`.
    Not,
    Neg,
    /// Of a signed integer; the minimum stays as it is.
    Abs,
    /// The width, for zero.
    LeadingZeros,
    /// The width, for zero.
    TrailingZeros,
    PopCount,
    /// Flips the sign bit, of a NaN too.
    FNeg,
    /// Clears the sign bit, of a NaN too.
    FAbs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties to even.
    Rint,
    /// `1 / sqrt(x)` within 2 ulp, exact at zero and infinity. Its bits depend on the back end: never folded.
    Rsqrt,
    /// `1 / sqrt(x)` to at least 11 bits; subnormals may count as zero. Never folded.
    RsqrtEstimate,
    /// `1 / x` to at least 11 bits; subnormals may count as zero. Never folded.
    RecipEstimate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    /// Integer arithmetic wraps.
    Add,
    Sub,
    Mul,
    SMulHigh,
    UMulHigh,
    /// On `I64` vectors, made by legalisation: the whole product of the operands' lower 32 bits, as signed numbers.
    SMulWide,
    /// As `SMulWide`, for unsigned numbers.
    UMulWide,
    /// In all four divisions a zero divisor counts as one. The minimum over -1 wraps, with remainder zero.
    SDiv,
    UDiv,
    SRem,
    URem,
    SMin,
    SMax,
    UMin,
    UMax,
    /// `And`, `Or` and `Xor` work on `Bool` too.
    And,
    Or,
    Xor,
    /// Shifts and the rotation take their count modulo the width.
    Shl,
    LShr,
    AShr,
    RotateLeft,
    /// `[address, bytes: I64]`: an addition whose result points into the same allocation as `address`.
    PtrAdd,
    /// `[address, bytes: I32]`: `PtrAdd` of the sign-extended offset, made only where every allocation is at most
    /// [`crate::abi::SMALL_ALLOCATION`] bytes. That lets a constant of under a quarter of that size move from the
    /// offset into a `PtrAdd` outside it: the address stays the same whenever it is accessed.
    PtrOffset,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// `x` if `y` is NaN or `x < y`, else `y`.
    FMin,
    /// `x` if `y` is NaN or `x > y`, else `y`.
    FMax,
}

impl BinaryOp {
    pub const fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | SMulHigh | UMulHigh | SMin | SMax | UMin | UMax | And | Or | Xor | FAdd | FMul)
    }
}

/// A comparison. The other orders swap the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Predicate {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    /// `FEq`, `FLt` and `FLe` are false if either operand is NaN.
    FEq,
    FLt,
    FLe,
    /// True if either operand is NaN.
    FNe,
}

/// A change of type. Only `Bitcast` may change the number of lanes, and not in gang IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Conversion {
    /// The same bytes, little-endian. Not to or from `Bool`.
    Bitcast,
    /// To a narrower integer, but not to `Bool`: compare with zero for that.
    Truncate,
    /// From a narrower integer or `Bool`.
    ZeroExtend,
    /// From a narrower integer or `Bool`, where true gives all ones.
    SignExtend,
    /// To another float width, rounded once.
    FloatResize,
    /// Towards zero. NaN and values out of range give a value that depends on the back end: never folded.
    FloatToSigned,
    /// As for `FloatToSigned`.
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Add,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    Exchange,
}

impl AtomicOp {
    /// What combines the old value with the operand. An exchange has none.
    pub const fn operator(self) -> Option<BinaryOp> {
        Some(match self {
            Self::Add => BinaryOp::Add,
            Self::And => BinaryOp::And,
            Self::Or => BinaryOp::Or,
            Self::Xor => BinaryOp::Xor,
            Self::SMin => BinaryOp::SMin,
            Self::SMax => BinaryOp::SMax,
            Self::UMin => BinaryOp::UMin,
            Self::UMax => BinaryOp::UMax,
            Self::Exchange => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Query {
    /// `GlobalOffset` included.
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    GlobalOffset,
    /// Of this work-group, which is smaller than `EnqueuedLocalSize` at the edge of a non-uniform range.
    LocalSize,
    EnqueuedLocalSize,
    GroupCount,
    /// The same in every dimension.
    Dimensions,
}

/// Where memory lies. All spaces share one flat 64-bit address range, in which null is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Private = 0,
    Global = 1,
    Local = 2,
    /// Does not change during a launch.
    Constant = 3,
    /// Any of the others.
    Generic = 4,
}

/// How memory is accessed. Plain accesses need no alignment; volatile scalars and atomics need their size's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub space: Space,
    /// The access is made exactly as often as written, and stays in order with other volatile accesses and atomics.
    pub volatile: bool,
    /// Set by legalisation, which holds 8- and 16-bit elements in `I32` lanes. Stores drop the upper bits.
    pub extension: Option<Extension>,
}

impl Access {
    pub const fn new(space: Space) -> Self {
        Self { space, volatile: false, extension: None }
    }
}

/// The element in memory behind an `I32` lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extension {
    U8,
    S8,
    U16,
    S16,
}

impl Extension {
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
        }
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16)
    }
}
