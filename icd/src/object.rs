//! What a handle points to: the loader's dispatch pointer, a type tag, the application's count, and the object.
//!
//! The application's references are counted apart from ours. Together they hold one `Arc`, so an object that the
//! application has released lives on, and can be retained again, for as long as another object uses it.

use std::ffi::c_void;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{cl_int, cl_uint};

use crate::api::context::Context;
use crate::dispatch::TABLE;
use crate::error::{Error, Result, fail};

pub type Handle = *mut c_void;
pub type Shared<T> = Arc<Object<T>>;

/// A type of OpenCL object.
pub trait Kind: Send + Sync + 'static {
    const NAME: &str;
    /// The error code for a handle that is not one. It also tells the types apart.
    const INVALID: cl_int;

    /// The context whose callback hears of calls that fail on the object.
    fn context(&self) -> Option<&Context> {
        None
    }

    /// Whether retaining and releasing do nothing.
    fn is_permanent(&self) -> bool {
        false
    }
}

/// Exists only inside an `Arc`.
#[repr(C)]
pub struct Object<T> {
    header: Header,
    data: T,
}

#[repr(C)]
struct Header {
    table: &'static cl_icd_dispatch,
    tag: AtomicU32,
    references: AtomicU32,
}

impl Drop for Header {
    fn drop(&mut self) {
        // SAFETY: the pointer comes from a reference. The write is volatile so that it outlasts the object, and a
        // stale handle is refused for as long as the memory is not reused.
        unsafe { self.tag.as_ptr().write_volatile(0) };
    }
}

const fn tag_of<T: Kind>() -> u32 {
    0x7765_6674 ^ T::INVALID as u32
}

impl<T: Kind> Object<T> {
    /// An object that the application has no reference to yet.
    pub fn new(data: T) -> Shared<T> {
        let header = Header { table: &TABLE, tag: AtomicU32::new(tag_of::<T>()), references: AtomicU32::new(0) };
        Arc::new(Self { header, data })
    }

    /// Gives the application its first reference.
    pub fn publish(self: Arc<Self>) -> Handle {
        self.header.references.store(1, Ordering::Relaxed);
        Arc::into_raw(self) as Handle
    }

    /// # Safety
    /// `handle` is null, or points to an object of some driver that lasts for `'a`.
    pub unsafe fn from_handle<'a>(handle: Handle) -> Result<&'a Self> {
        let header = handle.cast::<Header>();
        // SAFETY: every driver's objects start with a dispatch pointer, and those with ours have the whole header.
        let is_valid = !header.is_null()
            && header.is_aligned()
            && unsafe {
                std::ptr::eq(*header.cast::<*const cl_icd_dispatch>(), &TABLE)
                    && (*header).tag.load(Ordering::Relaxed) == tag_of::<T>()
            };
        if !is_valid {
            return Err(Error::new(T::INVALID, format!("{handle:?} is not a valid {}", T::NAME)));
        }
        // SAFETY: the tag says that it is a `T`.
        Ok(unsafe { &*handle.cast::<Self>() })
    }

    pub fn handle(&self) -> Handle {
        std::ptr::from_ref(self) as Handle
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// A reference of our own.
    pub fn share(&self) -> Shared<T> {
        // SAFETY: objects exist only inside an `Arc`, and this one is alive.
        unsafe {
            Arc::increment_strong_count(self);
            Arc::from_raw(self)
        }
    }

    /// The application's count. An object that only we hold still has a reference.
    pub fn references(&self) -> cl_uint {
        self.header.references.load(Ordering::Relaxed).max(1)
    }

    pub fn retain(&self) -> Result<()> {
        if !self.is_permanent() && self.header.references.fetch_add(1, Ordering::Relaxed) == 0 {
            std::mem::forget(self.share());
        }
        Ok(())
    }

    /// Takes a reference of our own, since a borrow could not outlive the object.
    pub fn release(self: Arc<Self>) -> Result<()> {
        if self.is_permanent() {
            return Ok(());
        }
        match self.header.references.fetch_update(Ordering::AcqRel, Ordering::Relaxed, |count| count.checked_sub(1)) {
            // SAFETY: this is the `Arc` that the application's references held together.
            Ok(1) => unsafe { Arc::decrement_strong_count(Arc::as_ptr(&self)) },
            Ok(_) => {}
            Err(_) => fail!(T::INVALID, "the {} was released more often than it was retained", T::NAME),
        }
        Ok(())
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

/// An address that only the application gives meaning to, such as a callback's user data.
#[derive(Clone, Copy)]
pub struct Opaque(*mut c_void);

// SAFETY: we never read through it, and OpenCL tells applications that callbacks may come on any thread.
unsafe impl Send for Opaque {}
// SAFETY: as above.
unsafe impl Sync for Opaque {}

impl Opaque {
    pub fn new(address: *mut c_void) -> Self {
        Self(address)
    }

    pub fn get(self) -> *mut c_void {
        self.0
    }
}
