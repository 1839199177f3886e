//! The size handshake of the `clGet*Info` calls. Only [`Info`] makes an [`Answered`], so no query can forget to answer.

use std::ffi::c_void;

use opencl_sys::*;

use crate::call::Out;
use crate::error::{Result, fail, require};

/// A query: its name, and where the answer goes.
pub struct Info {
    pub name: cl_uint,
    room: usize,
    value: *mut c_void,
    size: Out<usize>,
}

pub struct Answered(());

impl Info {
    /// # Safety
    /// `value` is null or has `room` bytes, and `size` is null or writable.
    pub unsafe fn new(name: cl_uint, room: usize, value: *mut c_void, size: *mut usize) -> Self {
        // SAFETY: the caller's promise.
        Self { name, room, value, size: unsafe { Out::new(size) } }
    }

    /// Reports the answer's size, and gives the application's memory if it passed some.
    pub fn reserve(self, bytes: usize) -> Result<(Option<*mut c_void>, Answered)> {
        let Self { name, room, value, size } = self;
        require!(value.is_null() || room >= bytes, CL_INVALID_VALUE, "query {name:#x} gives {bytes} bytes, not {room}");
        size.set(bytes);
        Ok(((!value.is_null()).then_some(value), Answered(())))
    }

    pub fn list<T: Copy>(self, values: &[T]) -> Result<Answered> {
        let (place, answered) = self.reserve(size_of_val(values))?;
        if let Some(place) = place {
            // SAFETY: `reserve` checked that the place has room.
            unsafe { place.copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        }
        Ok(answered)
    }

    pub fn value<T: Copy>(self, value: T) -> Result<Answered> {
        self.list(&[value])
    }

    pub fn flag(self, value: bool) -> Result<Answered> {
        self.value(cl_bool::from(value))
    }

    pub fn text(self, text: impl AsRef<[u8]>) -> Result<Answered> {
        self.list(&[text.as_ref(), &[0]].concat())
    }

    /// Names with their versions.
    pub fn versions<'a>(self, entries: impl IntoIterator<Item = (&'a str, cl_version)>) -> Result<Answered> {
        let entry = |(text, version): (&str, _)| {
            let mut name = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
            name[..text.len()].copy_from_slice(text.as_bytes());
            cl_name_version { version, name }
        };
        self.list(&entries.into_iter().map(entry).collect::<Vec<_>>())
    }

    pub fn unknown(self) -> Result<Answered> {
        fail!(CL_INVALID_VALUE, "{:#x} is not a query that weftcl answers here", self.name)
    }
}
