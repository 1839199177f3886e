//! Copies and fills of boxes of bytes. A linear transfer is a box of one row.
//!
//! The box's bytes are numbered row after row and cut into equal units, so that any shape spreads over threads.

use std::ops::Range;
use std::time::Duration;

use smallvec::SmallVec;

use crate::{Buffer, ErrorKind, Result};

/// A multiple of every fill pattern's size.
const UNIT_BYTES: usize = 16 << 10;
/// From this size on, what a copy writes would be evicted before anyone read it.
const LARGER_THAN_CACHES: usize = 32 << 20;
const MAX_PATTERN_BYTES: usize = 128;
/// What one thread moves through its caches in a nanosecond.
const BYTES_PER_NANOSECOND: usize = 40;
/// What starting a row costs, as bytes moved.
const ROW_COST_BYTES: usize = 128;

/// The size of a box: bytes in a row, rows in a slice, and slices.
pub type Extent = [usize; 3];

/// One end of a transfer: where its box starts, and how far apart the rows and slices are.
#[derive(Clone)]
pub struct Place {
    /// `None` for host memory, where `offset` is the address.
    buffer: Option<Buffer>,
    offset: usize,
    row_pitch: usize,
    slice_pitch: usize,
}

impl Place {
    pub(super) fn in_buffer(buffer: &Buffer, offset: usize) -> Self {
        Self { buffer: Some(buffer.clone()), offset, row_pitch: 0, slice_pitch: 0 }
    }

    /// The host's own memory.
    ///
    /// # Safety
    /// The bytes that the command covers stay valid until it ends, and are writable if it writes them.
    pub unsafe fn host(address: *const u8) -> Self {
        Self { buffer: None, offset: address as usize, row_pitch: 0, slice_pitch: 0 }
    }

    /// Sets the distances between rows and between slices, and moves to a byte, row and slice.
    #[must_use]
    pub fn within(self, row_pitch: usize, slice_pitch: usize, origin: [usize; 3]) -> Self {
        // A saturated offset fails the bounds check.
        let offset = self.offset.saturating_add(distance(origin, row_pitch, slice_pitch));
        Self { buffer: self.buffer, offset, row_pitch, slice_pitch }
    }

    /// The addresses from the box's first byte to its last, if they are in bounds.
    fn span(&self, extent: Extent) -> Result<Range<usize>> {
        let size = if extent.contains(&0) {
            0
        } else {
            distance([extent[0], extent[1] - 1, extent[2] - 1], self.row_pitch, self.slice_pitch)
        };
        let start = match &self.buffer {
            Some(buffer) => buffer.address_of(self.offset, size)? as usize,
            None => self.offset,
        };
        let end = start.checked_add(size).filter(|&end| end < usize::MAX);
        Ok(start..end.ok_or_else(|| ErrorKind::Value.because("the region passes the end of the address space"))?)
    }

    /// Where the box starts.
    pub fn address(&self) -> *mut u8 {
        self.buffer.as_ref().map_or(std::ptr::null_mut(), Buffer::address).wrapping_add(self.offset)
    }

    fn row_start(&self, row: usize, extent: Extent) -> usize {
        self.address() as usize + row % extent[1] * self.row_pitch + row / extent[1] * self.slice_pitch
    }

    /// Whether boxes of one size here and at `other` share a byte. Rows and slices are taken to be in address order.
    pub fn overlaps(&self, other: &Self, extent: Extent) -> bool {
        let (Ok(ours), Ok(theirs)) = (self.span(extent), other.span(extent)) else { return false };
        if ours.end <= theirs.start || theirs.end <= ours.start {
            return false;
        }
        let rows = extent[1].saturating_mul(extent[2]);
        let (mut our_row, mut their_row) = (0, 0);
        while our_row < rows && their_row < rows {
            let (ours, theirs) = (self.row_start(our_row, extent), other.row_start(their_row, extent));
            if ours.abs_diff(theirs) < extent[0] {
                return true;
            }
            *(if ours < theirs { &mut our_row } else { &mut their_row }) += 1;
        }
        false
    }
}

fn distance([bytes, rows, slices]: [usize; 3], row_pitch: usize, slice_pitch: usize) -> usize {
    bytes.saturating_add(rows.saturating_mul(row_pitch)).saturating_add(slices.saturating_mul(slice_pitch))
}

enum Source {
    Memory(Place),
    Pattern(SmallVec<[u8; 16]>),
}

pub(crate) struct Transfer {
    to: Place,
    source: Source,
    extent: Extent,
    bytes: usize,
}

impl Transfer {
    pub(crate) fn copy(to: Place, from: Place, extent: Extent) -> Result<Self> {
        from.span(extent)?;
        Self::new(to, Source::Memory(from), extent)
    }

    pub(crate) fn fill(to: Place, pattern: &[u8], extent: Extent) -> Result<Self> {
        let size = pattern.len();
        if !size.is_power_of_two() || size > MAX_PATTERN_BYTES || !extent[0].is_multiple_of(size) {
            return Err(ErrorKind::Value.because(format!("a pattern of {size} bytes cannot fill {}", extent[0])));
        }
        Self::new(to, Source::Pattern(pattern.into()), extent)
    }

    fn new(to: Place, source: Source, mut extent: Extent) -> Result<Self> {
        to.span(extent)?;
        let bytes = extent[0].checked_mul(extent[1]).and_then(|bytes| bytes.checked_mul(extent[2]));
        let bytes = bytes.ok_or_else(|| ErrorKind::Value.because("the region's size overflows"))?;
        let from = if let Source::Memory(from) = &source { from } else { &to };
        // Rows, and then slices, that follow each other without a gap become one row.
        if extent[1] == 1 || [to.row_pitch, from.row_pitch] == [extent[0]; 2] {
            extent = [extent[0] * extent[1], 1, extent[2]];
            if [to.slice_pitch, from.slice_pitch] == [extent[0]; 2] {
                extent = [bytes, 1, 1];
            }
        }
        Ok(Self { to, source, extent, bytes })
    }

    pub(crate) fn units(&self) -> u64 {
        self.bytes.div_ceil(UNIT_BYTES) as u64
    }

    pub(crate) fn estimate(&self) -> Duration {
        let rows = self.extent[1].saturating_mul(self.extent[2]);
        let cost = self.bytes.saturating_add(rows.saturating_mul(ROW_COST_BYTES));
        Duration::from_nanos((cost / BYTES_PER_NANOSECOND) as u64)
    }

    pub(crate) fn run(&self, units: Range<u64>) {
        let end = (units.end as usize).saturating_mul(UNIT_BYTES).min(self.bytes);
        let mut done = units.start as usize * UNIT_BYTES;
        while done < end {
            let (row, column) = (done / self.extent[0], done % self.extent[0]);
            let count = (self.extent[0] - column).min(end - done);
            let to = (self.to.row_start(row, self.extent) + column) as *mut u8;
            match &self.source {
                Source::Memory(from) => {
                    let from = (from.row_start(row, self.extent) + column) as *const u8;
                    // Reading a buffer into the host memory that it borrows moves nothing.
                    if from != to {
                        // SAFETY: both boxes were checked against their buffers, or vouched for in `Place::host`.
                        unsafe { copy(to, from, count, self.bytes >= LARGER_THAN_CACHES) };
                    }
                }
                // SAFETY: as above; rows and units are multiples of the pattern.
                Source::Pattern(pattern) => unsafe { fill(to, count, pattern) },
            }
            done += count;
        }
    }
}

/// # Safety
/// Both are valid for `count` bytes.
unsafe fn copy(to: *mut u8, from: *const u8, count: usize, bypasses_caches: bool) {
    #[cfg(target_arch = "x86_64")]
    if bypasses_caches && count >= UNIT_BYTES && is_x86_feature_detected!("avx") {
        // SAFETY: the caller's promise, and the CPU has AVX.
        return unsafe { stream(to, from, count) };
    }
    let _ = bypasses_caches;
    // SAFETY: the caller's promise.
    unsafe { to.copy_from(from, count) };
}

/// Copies whole cache lines with non-temporal stores. The C library would, but it sees only one thread's chunk.
///
/// # Safety
/// Both are valid for `count` bytes, which is at least a line.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn stream(to: *mut u8, from: *const u8, count: usize) {
    use std::arch::x86_64::{_mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};
    const LINE: usize = 64;
    let start = to.align_offset(LINE);
    let end = count - (count - start) % LINE;
    // SAFETY: every offset is below `count`, and the streamed stores are aligned.
    unsafe {
        to.copy_from(from, start);
        for offset in (start..end).step_by(LINE) {
            let halves = [0, LINE / 2].map(|half| (offset + half, _mm256_loadu_si256(from.add(offset + half).cast())));
            halves.into_iter().for_each(|(offset, bytes)| _mm256_stream_si256(to.add(offset).cast(), bytes));
        }
        _mm_sfence();
        to.add(end).copy_from(from.add(end), count - end);
    }
}

/// # Safety
/// `to` is valid for `count` bytes, a multiple of the pattern's size.
unsafe fn fill(to: *mut u8, count: usize, pattern: &[u8]) {
    // SAFETY: every write is below `count`, and every copy reads only what is already filled.
    unsafe {
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return to.write_bytes(pattern[0], count);
        }
        to.copy_from_nonoverlapping(pattern.as_ptr(), pattern.len());
        let mut filled = pattern.len();
        while filled < count {
            // The source stops doubling while it still fits the first cache level.
            let step = filled.min(UNIT_BYTES).min(count - filled);
            to.add(filled).copy_from_nonoverlapping(to, step);
            filled += step;
        }
    }
}
