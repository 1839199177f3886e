//! weftcl's optimiser, work-item vectoriser and back ends.

mod target;

pub use target::{Backend, BackendError};
