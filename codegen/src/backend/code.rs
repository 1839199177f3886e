//! Executable memory, which is never writable and executable at once.

use memmap2::{Mmap, MmapMut};

use super::CompileError;

/// Position-independent machine code with the C ABI, unmapped on drop.
#[derive(Debug)]
pub struct Code {
    pages: Mmap,
}

impl Code {
    /// Maps `bytes`, whose first is the entry, at the start of a page.
    pub fn map(bytes: &[u8]) -> Result<Self, CompileError> {
        let explain = |error| CompileError(format!("cannot map {} bytes of machine code: {error}", bytes.len()));
        let mut pages = MmapMut::map_anon(bytes.len()).map_err(explain)?;
        pages.copy_from_slice(bytes);
        let pages = pages.make_exec().map_err(explain)?;
        #[cfg(target_arch = "aarch64")]
        flush_instruction_cache(&pages);
        Ok(Self { pages })
    }

    pub fn address(&self) -> u64 {
        self.pages.as_ptr() as u64
    }

    pub fn bytes(&self) -> &[u8] {
        &self.pages
    }
}

/// The cache maintenance reaches every core. Their pipelines hold nothing stale, as these pages were not
/// executable while they were written.
#[cfg(target_arch = "aarch64")]
fn flush_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped and readable.
    unsafe { __clear_cache(range.start, range.end) }
}
