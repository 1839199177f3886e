//! Shared virtual memory: allocations that are known by address. Kernels can use any host address, so the table only
//! serves to free them, to keep them alive under commands, and to tell the compiler their extent.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::{Buffer, Result, lock};

/// A set of allocations that the host and kernels both reach through pointers.
#[derive(Default)]
pub struct SharedMemory(Mutex<BTreeMap<usize, Buffer>>);

impl SharedMemory {
    /// Allocates bytes that last until [`Self::free`], or until the set is dropped. `alignment` is a power of two.
    pub fn allocate(&self, size: usize, alignment: usize) -> Result<*mut u8> {
        let buffer = Buffer::allocate(size, alignment, false)?;
        let address = buffer.address();
        lock(&self.0).insert(address as usize, buffer);
        Ok(address)
    }

    /// Frees the allocation that starts at `address`, and tells whether there was one.
    pub fn free(&self, address: *const u8) -> bool {
        let buffer = lock(&self.0).remove(&(address as usize));
        buffer.is_some()
    }

    /// The allocation that `address` lies in, and the offset there.
    pub fn find(&self, address: *const u8) -> Option<(Buffer, usize)> {
        let address = address as usize;
        let allocations = lock(&self.0);
        let (start, buffer) = allocations.range(..=address).next_back()?;
        buffer.addresses().contains(&address).then(|| (buffer.clone(), address - start))
    }
}
