//! From gang IR to machine code in executable memory.

mod code;
mod x86;

pub use code::Code;

/// A fault of the compiler or a lack of memory, never of the kernel's source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CompileError(pub String);
