//! weftcl's optimiser, work-item vectoriser and back ends.

pub mod backend;
mod target;

pub use target::{Backend, BackendError};
