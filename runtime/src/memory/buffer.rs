//! Buffers: counted references to runs of bytes. A command keeps its buffers alive until it ends.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::allocation::Allocation;
use crate::{BUFFER_ALIGNMENT, ErrorKind, Place, Result, lock};

/// A type that buffers and kernel arguments can hold.
///
/// # Safety
/// It has no padding, and every pattern of bits is a value.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($number:ty),*) => {$(
        // SAFETY: numbers have no padding and no invalid values.
        unsafe impl Plain for $number {}
    )*};
}
plain!(u8, i8, u16, i16, u32, i32, u64, i64, usize, half::f16, f32, f64);
// SAFETY: arrays add no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

pub(crate) fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: `Plain` values have no padding, so all their bytes are initialised.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Memory that commands read and write. Clones refer to the same bytes.
#[derive(Clone)]
pub struct Buffer(Arc<BufferData>);

struct BufferData {
    address: usize,
    size: usize,
    on_release: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    _allocation: Option<Allocation>,
    _parent: Option<Buffer>,
}

impl Buffer {
    /// A buffer whose bytes are anything.
    pub fn new(size: usize) -> Result<Self> {
        Self::allocate(size, BUFFER_ALIGNMENT, false)
    }

    /// A buffer of zero bytes.
    pub fn zeroed(size: usize) -> Result<Self> {
        Self::allocate(size, BUFFER_ALIGNMENT, true)
    }

    /// A buffer with a copy of `values`.
    pub fn from_slice<T: Plain>(values: &[T]) -> Result<Self> {
        let bytes = bytes_of(values);
        let buffer = Self::new(bytes.len())?;
        // SAFETY: the new buffer has this many bytes, and nobody else has it yet.
        unsafe { buffer.address().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(buffer)
    }

    /// A buffer that is the host's own memory, without a copy.
    ///
    /// # Safety
    /// The bytes stay valid until the buffer is released: see [`Self::on_release`].
    pub unsafe fn borrowing(address: *mut u8, size: usize) -> Self {
        Self::assemble(address as usize, size, None, None)
    }

    pub(super) fn allocate(size: usize, alignment: usize, zeroed: bool) -> Result<Self> {
        let allocation = Allocation::new(size, alignment, zeroed)?;
        Ok(Self::assemble(allocation.address(), size, Some(allocation), None))
    }

    fn assemble(address: usize, size: usize, allocation: Option<Allocation>, parent: Option<Self>) -> Self {
        Self(Arc::new(BufferData {
            address,
            size,
            on_release: Mutex::default(),
            _allocation: allocation,
            _parent: parent,
        }))
    }

    /// A buffer that is part of this one, and keeps it alive.
    pub fn view(&self, offset: usize, size: usize) -> Result<Self> {
        Ok(Self::assemble(self.address_of(offset, size)? as usize, size, None, Some(self.clone())))
    }

    /// Where the bytes are. The host may use them while no command does.
    pub fn address(&self) -> *mut u8 {
        self.0.address as *mut u8
    }

    /// Where `size` bytes at `offset` are, if the buffer has them.
    pub fn address_of(&self, offset: usize, size: usize) -> Result<*mut u8> {
        if offset.checked_add(size).is_none_or(|end| end > self.size()) {
            let message = format!("{size} bytes at offset {offset} pass the end of a buffer of {}", self.size());
            return Err(ErrorKind::Value.because(message));
        }
        Ok(self.address().wrapping_add(offset))
    }

    /// How many bytes it has.
    pub fn size(&self) -> usize {
        self.0.size
    }

    pub(super) fn addresses(&self) -> Range<usize> {
        self.0.address..self.0.address + self.0.size
    }

    /// One end of a copy or fill.
    pub fn at(&self, offset: usize) -> Place {
        Place::in_buffer(self, offset)
    }

    /// Calls `callback` once no clone, view or command is left, before the memory is freed. The latest is called first.
    pub fn on_release(&self, callback: impl FnOnce() + Send + 'static) {
        lock(&self.0.on_release).push(Box::new(callback));
    }
}

impl Drop for BufferData {
    fn drop(&mut self) {
        let callbacks = self.on_release.get_mut().unwrap_or_else(PoisonError::into_inner);
        callbacks.drain(..).rev().for_each(|callback| callback());
    }
}
