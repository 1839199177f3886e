//! Loads `libweftcl.so` the way an ICD loader does, so that the example needs no OpenCL installation.

use std::error::Error;
use std::ffi::{c_char, c_void};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{cl_int, cl_platform_id, cl_uint};

type GetAddress = unsafe extern "C" fn(*const c_char) -> Option<GetPlatforms>;
type GetPlatforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;

/// Returns the platform, and the table of every OpenCL function.
pub fn load() -> Result<(cl_platform_id, &'static cl_icd_dispatch), Box<dyn Error>> {
    // Cargo leaves a dependency's library in `deps`.
    let program = std::env::current_exe()?;
    let places = ["deps/libweftcl.so", "libweftcl.so"].map(|name| program.with_file_name(name));
    let path = places.iter().find(|path| path.exists()).ok_or("libweftcl.so is not beside this program")?;
    let mut platform = std::ptr::null_mut::<c_void>();
    // SAFETY: `cl_khr_icd` fixes these two signatures, and that a handle starts with a pointer to the table.
    // The library is never unloaded, so the table lasts.
    unsafe {
        let library = std::mem::ManuallyDrop::new(libloading::Library::new(path)?);
        let get_address = library.get::<GetAddress>(b"clGetExtensionFunctionAddress")?;
        let get_platforms = get_address(c"clIcdGetPlatformIDsKHR".as_ptr()).ok_or("the library is not a driver")?;
        check("clIcdGetPlatformIDsKHR", get_platforms(1, &mut platform, std::ptr::null_mut()))?;
        Ok((platform, *platform.cast::<&cl_icd_dispatch>()))
    }
}

pub fn check(function: &str, status: cl_int) -> Result<(), String> {
    match status {
        opencl_sys::CL_SUCCESS => Ok(()),
        _ => Err(format!("{function} failed with {status}; WEFTCL_LOG=errors shows why")),
    }
}
