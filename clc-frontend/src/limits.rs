//! Bounds on a translation unit, which keep a build's time, memory and stack in check. `docs/language.md` lists them.

/// The height of the syntax tree: brackets, chains of operators, `else if` and declarators all count.
pub const NESTING: u32 = 20_000;

/// Loops within loops in one function. Several passes do work for every loop around every block.
pub const LOOP_NESTING: u32 = 256;

/// Macro calls within macro arguments, and brackets and operators within `#if`.
pub const PREPROCESSOR_NESTING: usize = 1024;

pub const INCLUDE_DEPTH: usize = 200;

/// `#include` directives obeyed.
pub const INCLUDES: usize = 50_000;

/// `#line` directives, in the source or in the text after preprocessing.
pub const LINE_DIRECTIVES: usize = 1_000_000;

/// The source and its headers, each counted as often as it is read.
pub const SOURCE_BYTES: usize = 32 << 20;

/// Tokens that macro expansion makes or copies, including those that are expanded further.
pub const EXPANDED_TOKENS: usize = 12_000_000;

/// The text that `#` and `##` make, and the text after preprocessing.
pub const EXPANDED_BYTES: usize = 32 << 20;

/// Tokens after preprocessing, together with those in macro definitions.
pub const TOKENS: usize = 8_000_000;

/// The initial bytes of all variables, each counted up to its last byte that is not zero.
pub const INITIAL_BYTES: u64 = 128 << 20;

/// Scalars and vectors that designators such as `[0 ... 9]` set, beyond the first of each range.
pub const RANGE_ELEMENTS: u64 = 1 << 20;

/// Anonymous structs and unions within each other.
pub const ANONYMOUS_NESTING: u32 = 16;

/// The levels of an aggregate that one initialiser enters by designators or without braces.
pub const UNBRACED_NESTING: u32 = 128;

/// The functions that share a name.
pub const OVERLOADS: usize = 1000;

/// Errors in one log; and as many warnings.
pub const MESSAGES: usize = 50;
