//! Buffers, shared virtual memory, and the copies and fills between them. Device memory is host memory.

mod allocation;
mod buffer;
mod shared;
mod transfer;

pub use allocation::BUFFER_ALIGNMENT;
pub(crate) use allocation::capacity;
pub(crate) use buffer::bytes_of;
pub use buffer::{Buffer, Plain};
pub use shared::SharedMemory;
pub(crate) use transfer::Transfer;
pub use transfer::{Extent, Place};
