//! One call across the C ABI: its parameters as Rust values, and what happens when it fails or panics.
//!
//! The unsafe constructors here share one contract: the pointers are as the OpenCL specification demands of the
//! application, and the values are not kept after the call.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use opencl_sys::*;
use smallvec::SmallVec;

use crate::api::context::Context;
use crate::api::platform;
use crate::error::{Error, Result, require};
use crate::object::{Handle, Kind, Object, Shared};

pub struct Call {
    name: &'static str,
    /// The first context that an argument belonged to.
    context: Cell<Option<NonNull<Context>>>,
}

impl Call {
    /// Runs an entry point's body. A failure is explained to whoever listens, and leaves only its code.
    #[inline]
    pub fn run<T>(name: &'static str, body: impl FnOnce(&Self) -> Result<T>) -> Result<T, cl_int> {
        let call = Self { name, context: Cell::new(None) };
        let outcome = catch_unwind(AssertUnwindSafe(|| body(&call)))
            .unwrap_or_else(|payload| Err(Error::new(CL_OUT_OF_RESOURCES, runtime::describe_panic(&*payload))));
        outcome.map_err(|error| call.report(&error))
    }

    #[cold]
    fn report(&self, Error { code, message }: &Error) -> cl_int {
        let text = format!("{} failed with error {code}: {}", self.name, message.trim_end());
        if platform::logs_errors() {
            say(&text);
        }
        if let Some(context) = self.context.get() {
            // SAFETY: an argument of the call holds the context, and a call that fails releases nothing.
            unsafe { context.as_ref() }.notify(&text);
        }
        *code
    }

    /// # Safety
    /// As for [`Object::from_handle`].
    #[inline]
    pub unsafe fn object<T: Kind>(&self, handle: Handle) -> Result<&Object<T>> {
        // SAFETY: the caller's promise.
        let object = unsafe { Object::<T>::from_handle(handle)? };
        if self.context.get().is_none() {
            self.context.set(object.context().map(NonNull::from));
        }
        Ok(object)
    }

    /// # Safety
    /// As for [`Object::from_handle`].
    pub unsafe fn optional_object<T: Kind>(&self, handle: Handle) -> Result<Option<&Object<T>>> {
        // SAFETY: the caller's promise.
        (!handle.is_null()).then(|| unsafe { self.object(handle) }).transpose()
    }
}

/// Writes a line to standard error, if that is open.
pub fn say(text: &str) {
    let _ = std::io::stderr().write_all(format!("weftcl: {text}\n").as_bytes());
}

/// What a function that makes something gives back: a handle or an address, and perhaps an error beside it.
pub trait Made {
    fn into_handle(self, handle: &Cell<Handle>) -> Result<()>;
}

impl Made for Handle {
    fn into_handle(self, handle: &Cell<Handle>) -> Result<()> {
        handle.set(self);
        Ok(())
    }
}

impl<T: Kind> Made for Shared<T> {
    fn into_handle(self, handle: &Cell<Handle>) -> Result<()> {
        self.publish().into_handle(handle)
    }
}

impl Made for (Handle, Result<()>) {
    fn into_handle(self, handle: &Cell<Handle>) -> Result<()> {
        handle.set(self.0);
        self.1
    }
}

/// # Safety
/// See the module.
pub unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the module's contract.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) })
}

/// # Safety
/// See the module.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: the module's contract.
    (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// A list of names and values with the zero that ends it, or nothing for null.
///
/// # Safety
/// See the module.
pub unsafe fn properties<'a, T: Copy + Default + PartialEq>(pointer: *const T) -> &'a [T] {
    let mut end = 0;
    // SAFETY: the module's contract: a zero stands where the name after the last would.
    unsafe {
        while !pointer.is_null() && *pointer.add(end) != T::default() {
            end += 2;
        }
        array(pointer, end + 1).unwrap_or_default()
    }
}

/// The names and values of a property list. A name that comes twice gives `code`.
pub fn pairs<T: PartialEq + std::fmt::LowerHex>(properties: &[T], code: cl_int) -> Result<&[[T; 2]]> {
    let pairs = properties.as_chunks::<2>().0;
    for (index, [name, _]) in pairs.iter().enumerate() {
        require!(pairs[..index].iter().all(|[earlier, _]| earlier != name), code, "property {name:#x} is given twice");
    }
    Ok(pairs)
}

/// Where a result goes, unless the application passed null.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// See the module.
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(&self, value: T) {
        if self.is_wanted() {
            // SAFETY: `new`'s contract.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

/// Where a list of results goes, and where their number does.
pub struct OutList<T> {
    room: usize,
    items: *mut T,
    count: Out<cl_uint>,
}

impl<T> OutList<T> {
    /// # Safety
    /// See the module.
    pub unsafe fn new(room: cl_uint, items: *mut T, count: *mut cl_uint) -> Self {
        Self { room: room as usize, items, count: Out(count) }
    }

    /// Checks that an array, if there is one, has room for `count` items.
    pub fn check_room(&self, count: usize) -> Result<()> {
        let room = self.room;
        require!(self.items.is_null() || room >= count, CL_INVALID_VALUE, "the array holds {room}, fewer than {count}");
        Ok(())
    }

    /// Checks that the application asks for something.
    pub fn check_wanted(&self) -> Result<()> {
        require!(!self.items.is_null() || self.count.is_wanted(), CL_INVALID_VALUE, "both results are null");
        self.check_room(1)
    }

    /// Reports how many items there are, and takes from the iterator only those that fit.
    pub fn set(&self, items: impl ExactSizeIterator<Item = T>) {
        self.count.set(items.len() as cl_uint);
        for (index, item) in items.take(if self.items.is_null() { 0 } else { self.room }).enumerate() {
            // SAFETY: `new`'s contract, and the index is below `room`.
            unsafe { self.items.add(index).write(item) };
        }
    }
}

/// A count and an array of handles, not yet checked.
#[derive(Clone, Copy)]
pub struct Handles<'a> {
    call: &'a Call,
    count: cl_uint,
    handles: Option<&'a [Handle]>,
}

impl<'a> Handles<'a> {
    /// # Safety
    /// See the module.
    pub unsafe fn new(call: &'a Call, count: cl_uint, handles: *const Handle) -> Self {
        // SAFETY: the module's contract.
        Self { call, count, handles: unsafe { array(handles, count as usize) } }
    }

    pub fn len(self) -> usize {
        self.count as usize
    }

    /// The objects, of which there may be none.
    pub fn optional<T: Kind>(self) -> Result<SmallVec<[&'a Object<T>; 4]>> {
        let count = self.count;
        require!(
            (count == 0) == self.handles.is_none(),
            CL_INVALID_VALUE,
            "a {} list and its count of {count} disagree",
            T::NAME
        );
        // SAFETY: `new`'s contract.
        self.handles.unwrap_or_default().iter().map(|&handle| unsafe { self.call.object(handle) }).collect()
    }

    /// The objects, of which there must be some.
    pub fn required<T: Kind>(self) -> Result<SmallVec<[&'a Object<T>; 4]>> {
        require!(self.count > 0, CL_INVALID_VALUE, "the {} list is empty", T::NAME);
        self.optional()
    }
}

/// The last three parameters of an enqueue: the wait list, and where the new event goes.
pub struct Events<'a> {
    pub after: Handles<'a>,
    pub event: Out<cl_event>,
}

impl<'a> Events<'a> {
    /// For the entry points of OpenCL 1.0 that lack one or both.
    pub fn of(call: &'a Call, after: Option<Handles<'a>>, event: Option<Out<cl_event>>) -> Self {
        let nothing = Handles { call, count: 0, handles: None };
        Self { after: after.unwrap_or(nothing), event: event.unwrap_or(Out(std::ptr::null_mut())) }
    }
}
