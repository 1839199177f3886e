//! Each thread's working memory for kernels: local memory first, then whatever the compiled code lays out.
//!
//! Private arrays and values that outlive a barrier are here and not on the stack, whose size the host chose.

use std::cell::Cell;

use memmap2::{MmapMut, MmapRaw};

use super::LaunchError;

/// On both sides, since a vector may be read whole when only some of its lanes lie inside.
const MARGIN_BYTES: u64 = 64 << 10;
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
        let bytes = (MARGIN_BYTES + bytes + MARGIN_BYTES).max(MIN_BYTES) as usize;
        let memory = match self.0.take().filter(|memory| memory.len() >= bytes) {
            Some(memory) => memory,
            None => {
                let mut memory = MmapMut::map_anon(bytes).map_err(|_| LaunchError::OutOfMemory)?;
                // A masked access is very slow if its idle lanes lie in a page that is not yet present.
                memory[MARGIN_BYTES as usize - 1] = 1;
                memory.into()
            }
        };
        Ok(self.0.insert(memory).as_mut_ptr().wrapping_add(MARGIN_BYTES as usize))
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let kept = self.0.take().filter(|memory| memory.len() as u64 <= MAX_KEPT_BYTES);
        // A thread that is exiting has nowhere to keep it.
        let _ = SPARE.try_with(|spare| spare.set(kept));
    }
}
