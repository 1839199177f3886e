//! Turns the code of one work-item into the code of a gang of them, and on into machine code.
//!
//! `prepare` readies the optimised scalar code, `choice` proposes gangs for it, `divergence` finds what differs
//! between a gang's lanes, `emit` writes the vector code, and `entry` and `barriers` put loops around it.

mod barriers;
mod choice;
mod divergence;
mod emit;
mod entry;
mod forward;
mod gang;
mod layout;
mod prepare;
mod routing;
mod shape;
mod spin;
mod touch;
mod tree;
mod unmask;

use weftcl_ir::{BinaryOp, Builder, Conversion, Function, Op, Predicate, Scalar, Type, Value};

pub(crate) use self::choice::Ranking;
use self::emit::Callees;
pub(crate) use self::gang::Gang;
pub(crate) use self::layout::LOCAL_REGION_BYTES;
pub(crate) use self::prepare::{Location, ParamKind, Prepared, ScalarKernel};
pub(crate) use self::spin::may_spin;
use crate::backend::{self, Code, CompileError};
use crate::dump::Topic;
use crate::optimise::{Stage, tidy};
use crate::{Backend, dump};

/// What a kernel's entry point is given to run. `alignment` is how many low bits are zero, in x and y, in the global
/// id at which vectors are counted from: that of a group, or of the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    /// Whole groups of this size.
    Groups { local: [u64; 3], alignment: [u32; 2] },
    /// Work-items, of a kernel with no barrier and no local memory. They belong to groups of size `local`, but
    /// gangs need not keep within those. `small_ids` says that all ids fit 31 bits.
    Items { local: [u64; 3], alignment: [u32; 2], small_ids: bool },
}

impl Domain {
    pub fn local(self) -> [u64; 3] {
        let (Self::Groups { local, .. } | Self::Items { local, .. }) = self;
        local
    }

    /// The work-items in z that one call of an entry point runs.
    pub fn group_depth(self) -> u64 {
        if let Self::Groups { local, .. } = self { local[2] } else { 1 }
    }

    fn has_small_ids(self) -> bool {
        matches!(self, Self::Items { small_ids: true, .. })
    }
}

/// A kernel's machine code for one gang.
pub(crate) struct Variant {
    pub gang: Gang,
    pub arena_bytes: u64,
    /// The callees', then the entry point's.
    code: Vec<Code>,
}

impl Variant {
    /// `prepared` is for as many lanes as the gang has.
    pub fn compile(
        prepared: &Prepared,
        domain: Domain,
        gang: Gang,
        backend: Backend,
        thorough: bool,
    ) -> Result<Self, CompileError> {
        let mut callees = Callees::new(prepared, backend, gang, thorough);
        let entry = entry::build(prepared, domain, gang, &mut callees)?;
        let mut code = callees.code;
        code.push(to_machine_code(&entry.function, backend)?);
        Ok(Self { gang, arena_bytes: entry.arena_bytes, code })
    }

    /// Runs `xs` of one row, and returns how far it got: see [`entry`].
    ///
    /// # Safety
    /// `words` are those of a launch that this variant was compiled for, whose kernel is safe to run, and `arena` has
    /// `arena_bytes` bytes that nothing else uses. `xs` is not empty and, unless the gang is ragged, whole gangs fit.
    pub unsafe fn run(&self, words: &[u64], arena: *mut u8, xs: std::ops::Range<u64>, y: u64, z: u64) -> u64 {
        type EntryPoint = unsafe extern "C" fn(*const u64, *mut u8, u64, u64, u64, u64) -> u64;
        let address = self.code[self.code.len() - 1].address() as *const ();
        // SAFETY: `entry::build` made the function at this address with this signature; the rest is the caller's promise.
        unsafe { std::mem::transmute::<*const (), EntryPoint>(address)(words.as_ptr(), arena, xs.start, xs.end, y, z) }
    }
}

fn to_machine_code(function: &Function, backend: Backend) -> Result<Code, CompileError> {
    if cfg!(debug_assertions) {
        weftcl_ir::verify_function(function).map_err(|error| CompileError(format!("vectoriser: {error}")))?;
    }
    let mut function = tidy(function, Stage::Gang);
    if forward::forward(&mut function) | (!backend.has_mask_registers() && unmask::unmask(&mut function)) {
        function = tidy(&function, Stage::Gang);
    }
    dump::show(Topic::Gang, || &function);
    let code = backend::compile(&function, backend)?;
    dump::show(Topic::Code, || {
        code.bytes().iter().fold(format!("{} ", function.name), |text, byte| text + &format!("{byte:02x}"))
    });
    Ok(code)
}

/// Replaces every use of the values that `replacement` knows.
fn substitute(function: &mut Function, replacement: impl Fn(Value) -> Option<Value>) {
    let replace = |value: Value| replacement(value).unwrap_or(value);
    function.values.values_mut().flat_map(|inst| &mut inst.args).for_each(|arg| *arg = replace(*arg));
    function.blocks.values_mut().for_each(|block| block.terminator.map_operands(replace));
}

/// An address without the constant that is added to it last, and that constant.
fn without_displacement(function: &Function, address: Value) -> (Value, i64) {
    match (function.op(address), function.args(address)) {
        (Op::Binary(BinaryOp::PtrAdd), &[base, offset]) if let Some(bytes) = function.as_constant(offset) => {
            (base, bytes as i64)
        }
        _ => (address, 0),
    }
}

/// Stores any value in the arena. `Bool` lanes take four bytes.
fn store_held(out: &mut Builder<'_>, address: Value, value: Value) {
    let is_mask = out.ty(value).scalar == Scalar::Bool;
    let value = if is_mask { out.convert(Conversion::SignExtend, Scalar::I32, value) } else { value };
    out.store(layout::ARENA, address, value);
}

fn load_held(out: &mut Builder<'_>, ty: Type, address: Value) -> Value {
    if ty.scalar != Scalar::Bool {
        return out.load(ty, layout::ARENA, address);
    }
    let lanes = out.load(ty.with_scalar(Scalar::I32), layout::ARENA, address);
    let zero = out.constant(out.ty(lanes), 0);
    out.compare(Predicate::SLt, lanes, zero)
}
