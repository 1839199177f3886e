//! An application's view of `libweftcl.so`, through its dispatch table and with no loader.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

#[path = "../../../examples/mandelbrot/driver.rs"]
mod driver;

pub type Handle = *mut c_void;

pub static TABLE: LazyLock<&cl_icd_dispatch> = LazyLock::new(|| driver::load().unwrap().1);

/// Calls an entry point.
macro_rules! cl {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::host::TABLE.$name.unwrap();
        // SAFETY: the tests pass valid pointers, and bad ones only where the specification names an error for them.
        #[allow(clippy::macro_metavars_in_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

/// Calls an entry point that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(cl!($($call)*), 0, stringify!($($call)*)) };
}

/// Calls an entry point whose last parameter is its status, and gives the object or the error code.
macro_rules! try_make {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = i32::MAX;
        let handle = cl!($name($($argument,)* &mut status));
        assert_eq!(handle.is_null(), status != 0, stringify!($name));
        if status == 0 { Ok(handle) } else { Err(status) }
    }};
}

macro_rules! make {
    ($($call:tt)*) => { try_make!($($call)*).expect(stringify!($($call)*)) };
}

/// Asks a query whose answer is one value of a type.
macro_rules! ask {
    ($name:ident($($argument:expr),*) -> $type:ty) => {{
        let (mut value, mut size) = (<$type>::default(), 0);
        ok!($name($($argument,)* size_of::<$type>(), (&raw mut value).cast(), &mut size));
        assert_eq!(size, size_of::<$type>());
        value
    }};
}

/// A context on the device, with an in-order queue.
pub struct Host {
    pub device: Handle,
    pub context: Handle,
    pub queue: Handle,
}

impl Host {
    pub fn new() -> Self {
        let mut device = null_mut();
        ok!(clGetDeviceIDs(null_mut(), CL_DEVICE_TYPE_DEFAULT, 1, &mut device, null_mut()));
        let context = make!(clCreateContext(null(), 1, &device, None, null_mut()));
        Self { device, context, queue: make!(clCreateCommandQueue(context, device, 0)) }
    }

    pub fn buffer(&self, values: &[i32]) -> Handle {
        make!(clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size_of_val(values), values.as_ptr() as _))
    }

    pub fn read(&self, buffer: Handle) -> Vec<i32> {
        let size = ask!(clGetMemObjectInfo(buffer, CL_MEM_SIZE) -> usize);
        let mut values = vec![0; size / 4];
        ok!(clEnqueueReadBuffer(
            self.queue,
            buffer,
            CL_TRUE,
            0,
            size,
            values.as_mut_ptr().cast(),
            0,
            null(),
            null_mut()
        ));
        values
    }

    pub fn program(&self, source: &str) -> Handle {
        make!(clCreateProgramWithSource(self.context, 1, &mut source.as_ptr().cast(), &source.len()))
    }

    /// The kernel is left as the only owner of its program.
    pub fn kernel(&self, source: &str, name: &CStr) -> Handle {
        let program = self.program(source);
        ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = make!(clCreateKernel(program, name.as_ptr()));
        ok!(clReleaseProgram(program));
        kernel
    }

    pub fn launch(&self, kernel: Handle, items: usize) -> cl_int {
        cl!(clEnqueueNDRangeKernel(self.queue, kernel, 1, null(), &items, null(), 0, null(), null_mut()))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        ok!(clReleaseCommandQueue(self.queue));
        ok!(clReleaseContext(self.context));
    }
}

pub fn set_argument<T>(kernel: Handle, index: u32, value: T) -> cl_int {
    cl!(clSetKernelArg(kernel, index, size_of::<T>(), (&raw const value).cast()))
}
