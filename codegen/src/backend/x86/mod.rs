//! The wide emitter: from legal IR to AVX-512 or AVX2 machine code for the System V ABI.
//!
//! Blocks are laid out, instructions selected over virtual registers and reordered, registers allocated, instructions
//! encoded, and the blocks joined by the shortest branches that reach.

mod allocate;
mod assemble;
mod encode;
mod isa;
mod layout;
mod machine;
mod opcodes;
mod schedule;
mod select;
#[cfg(test)]
mod tests;

use weftcl_ir::{Function, Op, Type, Value};

use self::isa::Isa;
use super::CompileError;
use crate::Backend;

/// Whether [`emit`] takes this instruction, which is beyond the baseline of legal IR.
pub fn supports(function: &Function, op: Op, ty: Type, args: &[Value], backend: Backend) -> bool {
    select::supports(function, op, ty, args, Isa::of(backend))
}

/// Position-independent code with its entry at byte 0, to be mapped at a multiple of 64.
pub fn emit(function: &Function, backend: Backend) -> Result<Vec<u8>, CompileError> {
    let isa = Isa::of(backend);
    let mut machine = select::select(function, isa)?;
    schedule::schedule(&mut machine, isa);
    allocate::allocate(&mut machine, isa);
    let encoded = encode::encode(&machine, isa)?;
    Ok(assemble::assemble(&machine, &encoded))
}
