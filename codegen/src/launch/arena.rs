//! Each thread's working memory for kernels: local memory first, then whatever the compiled code lays out.
//!
//! Private arrays and values that outlive a barrier are here and not on the stack, whose size the host chose.

use std::cell::Cell;

use memmap2::{MmapOptions, MmapRaw};

use super::LaunchError;

/// Kernels that read a little before a local array, and drop the value, run on GPUs; let them run here.
const LEADING_BYTES: u64 = 64 << 10;
const MIN_BYTES: u64 = 4 << 20;
/// A larger arena is given back after use.
const MAX_KEPT_BYTES: u64 = 64 << 20;

thread_local! {
    static SPARE: Cell<Option<MmapRaw>> = const { Cell::new(None) };
}

pub(crate) struct Arena(Option<MmapRaw>);

impl Arena {
    pub fn new() -> Self {
        Self(SPARE.try_with(Cell::take).ok().flatten())
    }

    /// The page-aligned start of at least `bytes` bytes, which holds until the next call.
    pub fn reserve(&mut self, bytes: u64) -> Result<*mut u8, LaunchError> {
        let bytes = (LEADING_BYTES + bytes).max(MIN_BYTES) as usize;
        let memory = match self.0.take().filter(|memory| memory.len() >= bytes) {
            Some(memory) => memory,
            None => MmapOptions::new().len(bytes).map_anon().map_err(|_| LaunchError::OutOfMemory)?.into(),
        };
        Ok(self.0.insert(memory).as_mut_ptr().wrapping_add(LEADING_BYTES as usize))
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let kept = self.0.take().filter(|memory| memory.len() as u64 <= MAX_KEPT_BYTES);
        // A thread that is exiting has nowhere to keep it.
        let _ = SPARE.try_with(|spare| spare.set(kept));
    }
}
