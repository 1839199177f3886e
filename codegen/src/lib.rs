//! weftcl's optimiser, work-item vectoriser and back ends.
//!
//! An [`Executable`] is a linked program. Each of its [`Kernel`]s prepares a [`Launch`], whose units any threads
//! may run; machine code is made when they first do.

pub mod backend;
mod dump;
mod environment;
mod executable;
mod kernel;
mod launch;
mod legalise;
mod optimise;
mod target;
mod usage;
mod vectorise;

pub use environment::on_compiler_stack;
pub use executable::{BuildError, Executable, MAX_LOCAL_BYTES, MAX_PRIVATE_BYTES, MAX_VARIABLE_BYTES, Tiering};
pub use kernel::Kernel;
pub use launch::{Argument, Launch, LaunchError, lock};
pub use target::{Backend, BackendError};
