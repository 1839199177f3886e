//! `libweftcl.so`: the OpenCL C API over the runtime, as an installable client driver.
//!
//! `dispatch` lists every entry point with how its C parameters become Rust values; `call` does those conversions
//! and reports failures; `object` gives handles their meaning. The functions in `api` check what is left.

// The functions have the parameters that OpenCL gives them, and match on its names.
#![allow(clippy::too_many_arguments, non_upper_case_globals)]

extern crate weftcl_runtime as runtime;

mod api;
mod call;
mod dispatch;
mod error;
mod info;
mod object;

use std::ffi::{c_char, c_void};

use opencl_sys::*;

use dispatch::TABLE;

/// Exports entry points that loaders look for by name. The table never points at these, since the dynamic linker
/// could bind their names to the loader's own.
macro_rules! export {
    ($($name:ident = $slot:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {$(
        /// # Safety
        /// As the OpenCL specification says.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
            // SAFETY: no slot is empty, and the caller keeps the slot's contract.
            unsafe { TABLE.$slot.unwrap_unchecked()($($parameter),*) }
        }
    )*};
}

export! {
    clIcdGetPlatformIDsKHR = clGetPlatformIDs(room: cl_uint, ids: *mut cl_platform_id, count: *mut cl_uint) -> cl_int;
    clGetExtensionFunctionAddress = clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void;
    clGetPlatformInfo = clGetPlatformInfo(
        platform: cl_platform_id, name: cl_platform_info, room: usize, value: *mut c_void, size: *mut usize
    ) -> cl_int;
}
