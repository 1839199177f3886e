//! OpenCL C to weftcl's IR: preprocess, parse, then check and lower.
//!
//! The front end knows no CPU and keeps no state between calls. Bad input gives a log, never a panic. Recursion is
//! bounded by [`limits`], for a caller that provides 256 MB of stack.

extern crate weftcl_ir as ir;

pub mod ast;
mod builtin_types;
pub mod diagnostics;
pub mod limits;
mod literal;
pub mod names;
mod options;
mod parse;
mod preprocess;
mod sema;
mod session;
pub mod source;
mod token;

use bumpalo::Bump;

pub use options::{MacroOption, OptionError, Options, Standard};
use preprocess::Input;
use session::{Session, Stop};

/// The extensions that change the language. Each is defined as a macro.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_fp64",
    "cl_khr_fp16",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_ext_float_atomics",
];

/// The optional features of OpenCL C 3.0. Each is defined as a macro from OpenCL C 2.0 on.
pub const FEATURES: &[&str] = &[
    "__opencl_c_int64",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_read_write_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_min_max",
];

/// The built-in functions that a program may call.
pub trait Library {
    /// The symbols that start with `name(`.
    fn overloads(&self, name: &str) -> Vec<&str>;
}

/// A header given to `clCompileProgram`. These are searched before any directory.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
}

pub struct Output {
    /// `None` if there were errors.
    pub module: Option<ir::Module>,
    pub log: String,
    /// Plain text with line markers and pragmas, for [`compile_preprocessed`]. Empty if preprocessing stopped.
    pub preprocessed: Vec<u8>,
}

/// Compiles one translation unit. `name` is its file name in the log.
pub fn compile(name: &str, source: &[u8], headers: &[Header], options: &Options, library: &dyn Library) -> Output {
    run(Input::Source { name, text: source, headers }, options, library)
}

/// Compiles what an earlier [`Output::preprocessed`] held. No macro is expanded and no header is needed.
pub fn compile_preprocessed(text: &[u8], options: &Options, library: &dyn Library) -> Output {
    run(Input::Preprocessed(text), options, library)
}

fn run(input: Input, options: &Options, library: &dyn Library) -> Output {
    let arena = Bump::with_capacity(FIRST_ARENA_BYTES);
    let mut session = Session::new(&arena, options);
    let mut preprocessed = Vec::new();
    let module = translate(&mut session, input, library, &mut preprocessed);
    let module = module.ok().filter(|_| !session.diagnostics.has_errors());
    Output { module, log: session.diagnostics.render(&session.sources, &session.names), preprocessed }
}

/// Enough for a small kernel.
const FIRST_ARENA_BYTES: usize = 32 << 10;

fn translate<'a>(
    session: &mut Session<'a>,
    input: Input<'a>,
    library: &dyn Library,
    preprocessed: &mut Vec<u8>,
) -> Result<ir::Module, Stop> {
    let tokens = preprocess::preprocess(session, input)?;
    *preprocessed = match input {
        Input::Source { .. } => preprocess::print(session, &tokens)?,
        Input::Preprocessed(text) => text.to_vec(),
    };
    let prepared = parse::prepare(session, tokens)?;
    let Session { names, options, sources, diagnostics, .. } = session;
    let parser = parse::Parser::new(parse::Context { names, sources, options }, prepared, diagnostics);
    let module = sema::lower(parser, names, options, library, sources, diagnostics);
    Ok(ir::Module { files: sources.file_names(), ..module })
}
