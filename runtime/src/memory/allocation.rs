//! The memory behind buffers: the heap for small ones, and page mappings for the rest.
//!
//! Mappings start at staggered offsets, since arrays with equal low address bits evict each other from the caches
//! and make loads wait for unrelated stores. Freed mappings are kept within a bound, because a page fault costs
//! several times what writing the page does.

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use memmap2::MmapRaw;

use crate::os::{self, HUGE_PAGE_BYTES, PerProcess};
use crate::{ErrorKind, Result, lock};

/// The alignment of every buffer that weftcl allocates: that of `long16`.
pub const BUFFER_ALIGNMENT: usize = 128;

const SMALLEST_MAPPING: usize = 128 << 10;
/// A page and five alignments: consecutive buffers differ in the sets of both the first and second cache levels.
const STAGGER_STEP: usize = 4096 + 5 * BUFFER_ALIGNMENT;
const STAGGER_STEPS: usize = 13;
const MAX_SPARE_BYTES: u64 = 128 << 20;
const MAX_SPARE_MAPPINGS: usize = 32;

static BYTES_IN_USE: AtomicU64 = AtomicU64::new(0);

/// The most that all allocations together may take. The rest is the host's.
pub(crate) fn capacity() -> u64 {
    (os::memory_bytes() / 4 * 3) & !0xf_ffff
}

/// Freed mappings, oldest first.
fn spare_mappings() -> Arc<Mutex<Vec<MmapRaw>>> {
    static SPARE: PerProcess<Arc<Mutex<Vec<MmapRaw>>>> = PerProcess::new();
    SPARE.get_or_make(Arc::default)
}

pub(super) struct Allocation {
    address: NonNull<u8>,
    layout: Layout,
    /// `None` for heap memory.
    mapping: Option<MmapRaw>,
}

// SAFETY: the allocation owns its memory and never reads or writes it once made.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// Unless `zeroed`, the bytes are anything.
    pub(super) fn new(size: usize, alignment: usize, zeroed: bool) -> Result<Self> {
        let refusal = || ErrorKind::OutOfMemory.because(format!("there is no room for {size} more bytes"));
        let layout = Layout::from_size_align(size.max(1), alignment.max(BUFFER_ALIGNMENT)).map_err(|_| refusal())?;
        let layout = layout.pad_to_align();
        let bytes = layout.size() as u64;
        // The system promises more memory than it has, and kills the process that touches too much of it.
        let reserve = |used: u64| Some(used + bytes).filter(|&total| total <= capacity());
        BYTES_IN_USE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, reserve).map_err(|_| refusal())?;
        let allocation = if size < SMALLEST_MAPPING { Self::on_heap(layout) } else { Self::mapped(layout, zeroed) };
        allocation.ok_or_else(|| {
            BYTES_IN_USE.fetch_sub(bytes, Ordering::Relaxed);
            refusal()
        })
    }

    fn on_heap(layout: Layout) -> Option<Self> {
        // SAFETY: the layout's size is not zero.
        let address = NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?;
        Some(Self { address, layout, mapping: None })
    }

    fn mapped(layout: Layout, zeroed: bool) -> Option<Self> {
        static MAPPINGS_MADE: AtomicUsize = AtomicUsize::new(0);
        let huge = layout.size() >= HUGE_PAGE_BYTES;
        let boundary = layout.align().max(if huge { HUGE_PAGE_BYTES } else { 0 });
        let length = layout.size().checked_add(boundary + STAGGER_STEP * STAGGER_STEPS)?;
        let mapping = if zeroed { None } else { take_spare(length) };
        let mapping = mapping.or_else(|| os::map_pages(length, huge)).or_else(|| {
            lock(&spare_mappings()).clear();
            os::map_pages(length, huge)
        })?;
        let stagger = MAPPINGS_MADE.fetch_add(1, Ordering::Relaxed) % STAGGER_STEPS * STAGGER_STEP;
        let offset = mapping.as_ptr().align_offset(boundary) + (stagger & !(layout.align() - 1));
        let address = NonNull::new(mapping.as_mut_ptr().wrapping_add(offset))?;
        Some(Self { address, layout, mapping: Some(mapping) })
    }

    pub(super) fn address(&self) -> usize {
        self.address.as_ptr() as usize
    }
}

/// The most recently freed mapping that has `length` bytes and little more.
fn take_spare(length: usize) -> Option<MmapRaw> {
    let spare = spare_mappings();
    let mut spare = lock(&spare);
    let index = spare.iter().rposition(|mapping| (length..=length + length / 4).contains(&mapping.len()))?;
    Some(spare.remove(index))
}

fn keep_spare(mapping: MmapRaw) {
    let limit = MAX_SPARE_BYTES.min(capacity() / 32) as usize;
    if mapping.len() > limit {
        return;
    }
    let spare = spare_mappings();
    let mut spare = lock(&spare);
    spare.push(mapping);
    while spare.len() > MAX_SPARE_MAPPINGS || spare.iter().map(MmapRaw::len).sum::<usize>() > limit {
        spare.remove(0);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        BYTES_IN_USE.fetch_sub(self.layout.size() as u64, Ordering::Relaxed);
        match self.mapping.take() {
            Some(mapping) => keep_spare(mapping),
            // SAFETY: `on_heap` allocated this address with this layout.
            None => unsafe { std::alloc::dealloc(self.address.as_ptr(), self.layout) },
        }
    }
}
