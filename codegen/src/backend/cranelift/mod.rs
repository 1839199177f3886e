//! The Cranelift back end: legal IR at 128 bits, for x86-64 from SSE2 up and for AArch64.
//!
//! Cranelift's own optimiser stays off. The IR arrives optimised, so that pass would cost time for little, and its
//! alias analysis would merge volatile accesses. Instruction selection still folds patterns and drops dead values.

mod arithmetic;
mod lanes;
mod memory;
mod translate;

use std::sync::LazyLock;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use weftcl_ir::{BinaryOp, Conversion, Function, Op, Scalar, Type, UnaryOp, Value};

use super::CompileError;

const IS_X86: bool = cfg!(target_arch = "x86_64");

/// What code is made for. Where it lacks a feature, Cranelift would mostly call a library function instead.
pub struct Cpu {
    isa: OwnedTargetIsa,
    has_byte_shuffle: bool,
    /// On x86 this is SSE4.1, which also brings blends.
    has_rounding: bool,
    has_fma: bool,
    /// On x86 this is AVX: before it, an instruction's memory operand had to be aligned.
    has_unaligned_operands: bool,
}

impl Cpu {
    pub fn host() -> Result<&'static Self, CompileError> {
        static HOST: LazyLock<Result<Cpu, CompileError>> = LazyLock::new(|| Cpu::new(true));
        HOST.as_ref().map_err(Clone::clone)
    }

    /// The oldest CPU of this architecture. It is for tests, so Cranelift verifies its input.
    pub fn oldest() -> Result<Self, CompileError> {
        Self::new(false)
    }

    fn new(is_host: bool) -> Result<Self, CompileError> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", if is_host { "false" } else { "true" }),
            ("unwind_info", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(failure)?;
        }
        let builder = cranelift_native::builder_with_options(is_host).map_err(failure)?;
        let isa = builder.finish(settings::Flags::new(flags)).map_err(failure)?;
        let features = isa.isa_flags();
        let has = |name| !IS_X86 || features.iter().any(|flag| flag.name == name && flag.as_bool() == Some(true));
        Ok(Self {
            has_byte_shuffle: has("has_ssse3"),
            has_rounding: has("has_sse41"),
            has_fma: has("has_avx") && has("has_fma"),
            has_unaligned_operands: has("has_avx"),
            isa,
        })
    }

    /// Whether [`Self::emit`] takes an operation beyond the baseline.
    pub fn supports(&self, function: &Function, op: Op, ty: Type, args: &[Value]) -> bool {
        use {BinaryOp::*, UnaryOp::*};
        match op {
            Op::Unary(Abs) | Op::Binary(SMin | SMax | UMin | UMax | Mul) | Op::Atomic(..) => true,
            Op::Unary(LeadingZeros | TrailingZeros) => !ty.is_vector(),
            Op::Unary(PopCount) => !ty.is_vector() || (ty.scalar == Scalar::I32 && self.has_byte_shuffle),
            Op::Unary(Floor | Ceil | Trunc | Rint) => self.has_rounding,
            Op::Binary(Shl | LShr | AShr) => matches!(function.op(args[1]), Op::Const(_) | Op::Splat),
            Op::Binary(SMulHigh | UMulHigh) => ty.scalar == Scalar::I32,
            Op::Convert(Conversion::FloatToSigned | Conversion::SignedToFloat | Conversion::UnsignedToFloat) => {
                !IS_X86 && (!ty.is_vector() || ty.scalar.bits() == function.ty(args[0]).scalar.bits())
            }
            Op::Fma => self.has_fma,
            Op::Permute => ty.scalar.bits() == 32 && self.has_byte_shuffle,
            _ => false,
        }
    }

    /// Position-independent code whose entry is its first byte.
    pub fn emit(&self, function: &Function) -> Result<Vec<u8>, CompileError> {
        let mut context = Context::for_function(translate::translate(function, self)?);
        let compiled = context.compile(&*self.isa, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| failure(format_args!("{:?}", error.inner)))?;
        match compiled.buffer.relocs() {
            [] => Ok(compiled.code_buffer().to_vec()),
            [first, ..] => Err(failure(format_args!("the code needs a link to {:?}", first.target))),
        }
    }
}

fn failure(cause: impl std::fmt::Display) -> CompileError {
    CompileError(format!("Cranelift: {cause}"))
}
