//! The typed SSA form that weftcl's compiler stages share.
//!
//! A [`Module`] holds functions and global variables. A [`Function`] is a graph of blocks with parameters; each
//! instruction is its own result [`Value`]. The IR knows neither OpenCL C nor any CPU.

pub mod abi;
mod builder;
pub mod eval;
pub mod flow;
mod function;
mod interpreter;
mod link;
mod module;
mod op;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use function::{
    Block, BlockData, Edge, Function, Inlining, Inst, LaneList, Operands, Slot, SlotData, Span, Terminator, Value,
};
pub use interpreter::Interpreter;
pub use link::{LinkError, Renumbering, link};
pub use module::{
    ArgumentInfo, ArgumentKind, Func, Global, GlobalData, ImageAccess, ImageKind, KernelInfo, Linkage, Module,
    Relocation,
};
pub use op::{Access, AtomicOp, BinaryOp, Conversion, Extension, Op, Predicate, Query, Space, UnaryOp};
pub use text::{ParseError, parse};
pub use types::{Scalar, Type};
pub use verify::{VerifyError, verify, verify_function};

/// The bits of each lane of a value, zero-extended.
pub type Lanes = smallvec::SmallVec<[u64; 4]>;
