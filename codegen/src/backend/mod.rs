//! From gang IR to machine code in executable memory: legalise, tidy, emit, map.

mod code;
mod cranelift;
mod x86;

use weftcl_ir::Function;

use crate::Backend;
use crate::legalise::{Supports, legalise};
use crate::optimise::{Stage, tidy};
pub use code::Code;
use cranelift::Cpu;

/// A fault of the compiler or a lack of memory, never of the kernel's source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CompileError(pub String);

/// Compiles gang IR whose vectors have `backend.lanes()` lanes, and whose parameters and result are `I64`.
pub fn compile(function: &Function, backend: Backend) -> Result<Code, CompileError> {
    match backend {
        Backend::Cranelift => compile_with_cranelift(function, Cpu::host()?),
        Backend::Avx2 | Backend::Avx512 => {
            let legal =
                make_legal(function, backend, &|legal, op, ty, args| x86::supports(legal, op, ty, args, backend));
            Code::map(&x86::emit(&legal, backend)?)
        }
        Backend::Interpreter => Err(CompileError("the interpreter has no machine code".to_owned())),
    }
}

/// Compiles with Cranelift for the oldest CPU of this architecture, so that tests reach what a newer one hides.
pub fn compile_for_oldest_cpu(function: &Function) -> Result<Code, CompileError> {
    compile_with_cranelift(function, &Cpu::oldest()?)
}

fn compile_with_cranelift(function: &Function, cpu: &Cpu) -> Result<Code, CompileError> {
    let legal = make_legal(function, Backend::Cranelift, &|legal, op, ty, args| cpu.supports(legal, op, ty, args));
    Code::map(&cpu.emit(&legal)?)
}

fn make_legal(function: &Function, backend: Backend, supports: Supports<'_>) -> Function {
    tidy(&legalise(function, backend, supports), Stage::Legal)
}
