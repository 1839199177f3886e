//! The machines under test, the interpreter that judges them, and awkward inputs.

use fastrand::Rng;
use weftcl_codegen::Backend;
use weftcl_codegen::backend::{self, Code};
use weftcl_ir::abi::Printer;
use weftcl_ir::{Access, Builder, Function, Interpreter, Lanes, Module, Scalar, Space, Type};

pub const GLOBAL: Access = Access::new(Space::Global);
pub const INTEGERS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
pub const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

/// Every kind that memory can hold.
pub fn stored_kinds() -> impl Iterator<Item = Scalar> {
    INTEGERS.into_iter().chain(FLOATS)
}

#[derive(Clone, Copy, Debug)]
pub enum Machine {
    Host(Backend),
    /// Cranelift without any optional instruction.
    Oldest,
}

impl Machine {
    pub fn all() -> impl Iterator<Item = Self> {
        let compilers = Backend::available().filter(|&backend| backend != Backend::Interpreter);
        compilers.map(Self::Host).chain([Self::Oldest])
    }

    pub fn lanes(self) -> u8 {
        match self {
            Self::Host(backend) => backend.lanes(),
            Self::Oldest => Backend::Cranelift.lanes(),
        }
    }

    pub fn compile(self, function: &Function) -> Compiled {
        weftcl_ir::verify_function(function).unwrap_or_else(|error| panic!("{error}\n{function}"));
        let code = match self {
            Self::Host(backend) => backend::compile(function, backend),
            Self::Oldest => backend::compile_for_oldest_cpu(function),
        };
        Compiled(code.unwrap_or_else(|error| panic!("{self:?}: {error}\n{function}")))
    }
}

/// Every function under test takes four words and returns one.
pub type Arguments = [u64; 4];

pub fn define(body: impl FnOnce(Builder<'_>)) -> Function {
    let mut function = Function::declare("test", &[Type::I64; 4], &[Type::I64]);
    body(Builder::define(&mut function));
    function
}

pub struct Compiled(Code);

impl Compiled {
    /// # Safety
    /// The function accesses only valid memory when given these arguments.
    pub unsafe fn run(&self, [first, second, third, fourth]: Arguments) -> u64 {
        // SAFETY: `define` gave the code this signature.
        let entry: extern "C" fn(u64, u64, u64, u64) -> u64 = unsafe { std::mem::transmute(self.0.address()) };
        entry(first, second, third, fourth)
    }
}

/// # Safety
/// As for [`Compiled::run`].
pub unsafe fn interpret(function: &Function, arguments: Arguments) -> u64 {
    struct Silent;
    impl Printer for Silent {
        unsafe fn print(&self, _: *const u8, _: *const u64) -> i32 {
            -1
        }
    }
    let (module, addresses) = (&Module::default(), &Default::default());
    let interpreter = Interpreter { module, addresses, local_memory: 0..0, has_fma: true, printer: &Silent };
    // SAFETY: the caller vouches for the function.
    unsafe { interpreter.call(function, &arguments.map(|word| Lanes::from_slice(&[word])))[0][0] }
}

/// The lanes at which arithmetic on this kind changes its behaviour.
pub fn edges(kind: Scalar) -> Vec<u64> {
    let sign = 1 << (kind.bits() - 1);
    let mut lanes = Vec::new();
    if kind.is_float() {
        let infinity = kind.float_bits(f64::INFINITY);
        let smallest_normal = 1 << infinity.trailing_zeros();
        lanes.extend([0, 1, smallest_normal - 1, smallest_normal, infinity - 1, infinity, infinity + 1, sign - 1]);
        lanes.extend([0.3, 0.5, 1.0, 1.5, 2.5, 127.5, 255.9, 65504.0, 65520.0].map(|number| kind.float_bits(number)));
        for power in [-25, -1, 23, 31, 32, 52, 63, 64].map(|exponent| kind.float_bits(2f64.powi(exponent))) {
            lanes.extend([power.saturating_sub(1), power]);
        }
        lanes.extend(lanes.clone().into_iter().map(|bits| bits | sign));
    } else {
        lanes.extend([0, 2, 3, 7, 10, 31, 33, 63, 64, sign - 1, sign, sign + 1]);
        for power in [0, 8, 16, 24, 31, 32, 52, 53].map(|exponent| 1u64 << exponent) {
            lanes.extend([power - 1, power, power + 1]);
        }
        lanes.extend(lanes.clone().into_iter().map(|bits| bits.wrapping_neg()));
    }
    lanes.iter_mut().for_each(|bits| *bits &= kind.ones());
    lanes.sort_unstable();
    lanes.dedup();
    lanes
}

/// Small and large magnitudes, and the long runs of equal bits that make rounding ties.
pub fn random_lane(rng: &mut Rng, kind: Scalar) -> u64 {
    let (bits, shift) = (rng.u64(..) & kind.ones(), rng.u32(..kind.bits()));
    let lane = match rng.u8(..5) {
        0 => bits,
        1 => ((bits >> shift) << shift).wrapping_add(rng.u64(..3)).wrapping_sub(1),
        2 if kind.is_float() => kind.float_bits(f64::from(rng.i32(-4096..4096)) / 8.0),
        _ if kind.is_float() => kind.float_bits((rng.f64() - 0.5) * 2f64.powi(rng.i32(-16..20))),
        2 => (bits >> shift).wrapping_neg(),
        _ => bits >> shift,
    };
    lane & kind.ones()
}

pub fn to_bytes(kind: Scalar, lanes: &[u64]) -> Vec<u8> {
    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(kind.bytes() as usize)).collect()
}

pub fn from_bytes(kind: Scalar, bytes: &[u8]) -> Vec<u64> {
    let lane = |bytes: &[u8]| bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
    bytes.chunks(kind.bytes() as usize).map(lane).collect()
}
