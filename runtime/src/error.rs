//! The one error type: a kind for programs to match, and a message for people.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What the crate's functions give.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request or a command failed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The class of the failure.
    pub kind: ErrorKind,
    /// The cause in words. For [`ErrorKind::Build`] it is the whole build log.
    pub message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An environment variable has a value that means nothing.
    Setting,
    /// A range, pitch or count is out of bounds.
    Value,
    /// An image is empty or past the limits.
    ImageSize,
    /// An image's pitches or memory do not fit its shape.
    ImageLayout,
    /// The options of a build are malformed.
    Options,
    /// The source has errors, or does not link.
    Build,
    /// A program binary is damaged or foreign.
    Binary,
    /// The program has no kernel of that name.
    KernelName,
    /// An argument is missing or of the wrong kind.
    Argument,
    /// An argument has the wrong number of bytes.
    ArgumentSize,
    /// A grid has no dimensions or more than three.
    Dimensions,
    /// The number of work-items overflows.
    GlobalSize,
    /// A global id would overflow.
    GlobalOffset,
    /// One dimension of the work-group is too large.
    ItemSize,
    /// The work-group does not suit the kernel or the grid.
    GroupSize,
    /// Memory ran out.
    OutOfMemory,
    /// A limit on local or private memory was passed, or the system refused something else.
    OutOfResources,
    /// A user event was failed with this code.
    Cancelled(i32),
    /// An event that the command waited for failed.
    Prerequisite,
    /// A bug in weftcl.
    Internal,
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}

/// Keeps a build log's lines, so that `unwrap` shows it legibly.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?}: {}", self.kind, self.message)
    }
}

impl From<codegen::LaunchError> for Error {
    fn from(error: codegen::LaunchError) -> Self {
        match error {
            codegen::LaunchError::OutOfResources(message) => ErrorKind::OutOfResources.because(message),
            codegen::LaunchError::OutOfMemory => ErrorKind::OutOfMemory.because("no memory is left to run the kernel"),
            codegen::LaunchError::Internal(message) => ErrorKind::Internal.because(message),
        }
    }
}

/// Words for a caught panic.
pub fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    format!("internal error in weftcl: {}", text.unwrap_or("unknown cause"))
}

/// Runs `work`, turning a panic into an error.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| Err(ErrorKind::Internal.because(describe_panic(&*payload))))
}
