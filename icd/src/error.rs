//! OpenCL's error codes, each with its cause in words.

use opencl_sys::*;
use runtime::ErrorKind;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Error {
    pub code: cl_int,
    pub message: String,
}

impl Error {
    #[cold]
    pub fn new(code: cl_int, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// Returns an error with a code and a formatted message.
macro_rules! fail {
    ($code:expr, $($message:tt)+) => {
        return Err($crate::error::Error::new($code, format!($($message)+)))
    };
}

/// Fails unless the condition holds.
macro_rules! require {
    ($condition:expr, $($failure:tt)+) => {
        if !$condition {
            $crate::error::fail!($($failure)+);
        }
    };
}

pub(crate) use {fail, require};

/// The value of a pointer parameter that may not be null.
pub fn needed<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::new(CL_INVALID_VALUE, format!("{name} is null")))
}

impl From<runtime::Error> for Error {
    fn from(runtime::Error { kind, message }: runtime::Error) -> Self {
        let code = match kind {
            ErrorKind::Setting => CL_DEVICE_NOT_FOUND,
            ErrorKind::Value => CL_INVALID_VALUE,
            ErrorKind::ImageSize => CL_INVALID_IMAGE_SIZE,
            ErrorKind::ImageLayout => CL_INVALID_IMAGE_DESCRIPTOR,
            ErrorKind::Options => CL_INVALID_BUILD_OPTIONS,
            ErrorKind::Build => CL_BUILD_PROGRAM_FAILURE,
            ErrorKind::Binary => CL_INVALID_BINARY,
            ErrorKind::KernelName => CL_INVALID_KERNEL_NAME,
            ErrorKind::Argument => CL_INVALID_ARG_VALUE,
            ErrorKind::ArgumentSize => CL_INVALID_ARG_SIZE,
            ErrorKind::Dimensions => CL_INVALID_WORK_DIMENSION,
            ErrorKind::GlobalSize => CL_INVALID_GLOBAL_WORK_SIZE,
            ErrorKind::GlobalOffset => CL_INVALID_GLOBAL_OFFSET,
            ErrorKind::ItemSize => CL_INVALID_WORK_ITEM_SIZE,
            ErrorKind::GroupSize => CL_INVALID_WORK_GROUP_SIZE,
            ErrorKind::OutOfMemory => CL_OUT_OF_HOST_MEMORY,
            ErrorKind::OutOfResources | ErrorKind::Internal => CL_OUT_OF_RESOURCES,
            ErrorKind::Cancelled(code) => code,
            ErrorKind::Prerequisite => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        };
        Self { code, message }
    }
}

/// The error of making a buffer or an image.
pub fn allocation_error(error: runtime::Error) -> Error {
    match error.kind {
        ErrorKind::OutOfMemory => Error::new(CL_MEM_OBJECT_ALLOCATION_FAILURE, error.message),
        _ => error.into(),
    }
}
