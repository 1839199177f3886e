//! Contexts: a set of devices, an error callback, and the shared virtual memory allocated in them.

use std::ffi::{CString, c_char, c_void};
use std::sync::Mutex;

use opencl_sys::*;
use runtime::{SharedMemory, lock};

use super::device::{self, Device};
use super::platform::PLATFORM;
use crate::call::{Handles, pairs};
use crate::dispatch::ObjectCallback;
use crate::error::{Result, fail, needed, require};
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Opaque, Shared};

pub type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

pub struct Context {
    pub devices: Vec<Shared<Device>>,
    pub svm: SharedMemory,
    properties: Vec<cl_context_properties>,
    notify: (Notify, Opaque),
    on_release: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Kind for Context {
    const NAME: &str = "context";
    const INVALID: cl_int = CL_INVALID_CONTEXT;

    fn context(&self) -> Option<&Context> {
        Some(self)
    }
}

impl Context {
    /// Explains a failed call to the application's callback.
    pub fn notify(&self, message: &str) {
        tell(self.notify, message);
    }

    /// Checks that `object` was made in this context.
    pub fn check_owns<T: Kind>(&self, object: &Object<T>) -> Result<()> {
        let is_ours = object.context().is_some_and(|context| std::ptr::eq(context, self));
        require!(is_ours, CL_INVALID_CONTEXT, "the {} belongs to another context", T::NAME);
        Ok(())
    }

    /// Any of the devices: they differ only in their CPUs.
    pub fn device(&self) -> &runtime::Device {
        &self.devices[0].inner
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        std::mem::take(&mut *lock(&self.on_release)).into_iter().rev().for_each(|callback| callback());
    }
}

fn tell((notify, data): (Notify, Opaque), message: &str) {
    if let (Some(notify), Ok(message)) = (notify, CString::new(message.replace('\0', " "))) {
        // SAFETY: the application gave this callback for this data.
        unsafe { notify(message.as_ptr(), std::ptr::null(), 0, data.get()) };
    }
}

/// Checks that a callback's data comes with a callback.
pub fn check_callback<F>(callback: Option<F>, data: Opaque) -> Result<()> {
    require!(callback.is_some() || data.get().is_null(), CL_INVALID_VALUE, "user_data is given without a callback");
    Ok(())
}

/// What tells the application that `object` is gone.
pub fn farewell<T: Kind>(
    object: &Object<T>,
    callback: ObjectCallback,
    data: Opaque,
) -> Result<impl FnOnce() + Send + use<T>> {
    let callback = needed(callback, "pfn_notify")?;
    // Keeps the handle's address from going to another object first.
    let weak = std::sync::Arc::downgrade(&object.share());
    // SAFETY: the application gave this callback for this data.
    Ok(move || unsafe { callback(weak.as_ptr() as *mut c_void, data.get()) })
}

fn make<'a>(
    properties: &[cl_context_properties],
    devices: impl FnOnce() -> Result<Vec<&'a Object<Device>>>,
    notify: Notify,
    data: Opaque,
) -> Result<Shared<Context>> {
    for &[name, value] in pairs(properties, CL_INVALID_PROPERTY)? {
        match name {
            CL_CONTEXT_PLATFORM => {
                require!(
                    value == PLATFORM.handle() as isize,
                    CL_INVALID_PLATFORM,
                    "{value:#x} is not weftcl's platform"
                )
            }
            CL_CONTEXT_INTEROP_USER_SYNC => {
                require!(matches!(value, 0 | 1), CL_INVALID_PROPERTY, "{value} is no cl_bool")
            }
            _ => fail!(CL_INVALID_PROPERTY, "{name:#x} is not a context property that weftcl supports"),
        }
    }
    check_callback(notify, data)?;
    let mut distinct = Vec::new();
    for device in devices()? {
        if device::position(&distinct, device).is_err() {
            distinct.push(device.share());
        }
    }
    Ok(Object::new(Context {
        devices: distinct,
        svm: SharedMemory::default(),
        properties: properties.to_vec(),
        notify: (notify, data),
        on_release: Mutex::default(),
    }))
}

pub fn create(
    properties: &[cl_context_properties],
    devices: Handles<'_>,
    notify: Notify,
    data: Opaque,
) -> Result<Shared<Context>> {
    make(properties, || Ok(devices.required()?.into_vec()), notify, data)
        .inspect_err(|error| tell((notify, data), &error.message))
}

pub fn create_from_type(
    properties: &[cl_context_properties],
    types: cl_device_type,
    notify: Notify,
    data: Opaque,
) -> Result<Shared<Context>> {
    make(properties, || Ok(vec![device::find(types)?]), notify, data)
        .inspect_err(|error| tell((notify, data), &error.message))
}

pub fn get_info(context: &Object<Context>, info: Info) -> Result<Answered> {
    match info.name {
        CL_CONTEXT_REFERENCE_COUNT => info.value::<cl_uint>(context.references()),
        CL_CONTEXT_NUM_DEVICES => info.value(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => info.list(&context.devices.iter().map(|device| device.handle()).collect::<Vec<_>>()),
        CL_CONTEXT_PROPERTIES => info.list::<cl_context_properties>(&context.properties),
        _ => info.unknown(),
    }
}

pub fn on_release(context: &Object<Context>, callback: ObjectCallback, data: Opaque) -> Result<()> {
    let farewell = farewell(context, callback, data)?;
    lock(&context.on_release).push(Box::new(farewell));
    Ok(())
}
