//! The IR as text, for dumps and tests.
//!
//! ```text
//! global0 "table" constant internal size 8 align 4 = "0100000002000000"
//! fn0 "twice" (i32) -> (i32) internal always {
//!   slot0 size 4 align 4
//! block0(v0: i32):
//!   v1: i32 = add v0, 1:i32      ; a comment
//!   store.private slot0, v1
//!   branch 1:bool, block1(v1), block1(v0)
//! block1(v2: i32):
//!   return v2
//! }
//! ```
//!
//! Leaves are written where they are used. Whatever an operation holds follows its name, after dots. Spans are printed
//! as comments, and of a kernel's description only the word `kernel` is kept.

mod names;
mod parser;
mod printer;

pub use parser::{ParseError, parse};
