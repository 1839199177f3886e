//! OpenCL C to weftcl's IR.

extern crate weftcl_ir as ir;

pub mod ast;
mod builtin_types;
pub mod diagnostics;
pub mod limits;
pub mod names;
mod options;
pub mod sema;
pub mod source;

pub use options::{MacroOption, OptionError, Options, Standard};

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
    /// Plain text with line markers and pragmas, for `compile_preprocessed`.
    pub preprocessed: Vec<u8>,
}
