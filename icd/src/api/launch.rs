//! Setting a kernel's arguments, and launching kernels and native functions.

use std::ffi::c_void;
use std::sync::{Arc, Weak};

use opencl_sys::*;
use runtime::{Argument, ArgumentKind, Buffer, Command, Grid, ImageAccess, Space, lock};
use smallvec::SmallVec;

use super::context::Context;
use super::kernel::Kernel;
use super::memory::{Contents, Memory};
use super::queue::Queue;
use super::sampler::Sampler;
use crate::call::{Events, Handles, array};
use crate::error::{Error, Result, fail, needed, require};
use crate::object::{Handle, Kind, Object, Opaque, Shared};

pub type Native = Option<unsafe extern "C" fn(*mut c_void)>;

/// An argument that has been set. The specification forbids a kernel to keep memory alive.
#[derive(Clone)]
pub enum Value {
    Bytes(SmallVec<[u8; 16]>),
    Memory(Weak<Object<Memory>>),
    /// Shared virtual memory, or null.
    Pointer(Opaque),
    Local(usize),
    Sampler(runtime::Sampler),
}

/// The memory that an argument refers to, held while a launch is made.
enum Held {
    Nothing,
    Memory(Shared<Memory>),
    Allocation(Buffer),
}

impl Value {
    /// `None` if the memory object is gone.
    fn hold(&self, context: &Context) -> Option<Held> {
        match self {
            Self::Memory(memory) => memory.upgrade().map(Held::Memory),
            Self::Pointer(address) => Some(
                context.svm.find(address.get().cast()).map_or(Held::Nothing, |(buffer, _)| Held::Allocation(buffer)),
            ),
            _ => Some(Held::Nothing),
        }
    }

    fn argument<'a>(&'a self, held: &'a Held) -> Argument<'a> {
        match (self, held) {
            (_, Held::Memory(memory)) => memory_argument(memory),
            (Self::Pointer(address), Held::Allocation(buffer)) if address.get().cast() == buffer.address() => {
                buffer.into()
            }
            (Self::Pointer(address), Held::Allocation(buffer)) => Argument::Pointer(address.get().cast(), Some(buffer)),
            (Self::Pointer(address), Held::Nothing) => Argument::Pointer(address.get().cast(), None),
            (Self::Memory(_), _) => Argument::Pointer(std::ptr::null(), None),
            (Self::Bytes(bytes), _) => Argument::Bytes(bytes),
            (Self::Local(size), _) => Argument::Local(*size),
            (Self::Sampler(sampler), _) => Argument::Sampler(*sampler),
        }
    }
}

fn memory_argument(memory: &Memory) -> Argument<'_> {
    match &memory.contents {
        Contents::Buffer(buffer) => buffer.into(),
        Contents::Image(image) => image.into(),
    }
}

/// The handle that an argument's bytes hold; null if there are none.
fn handle_in(size: usize, bytes: Option<&[u8]>) -> Result<Handle> {
    require!(
        size == size_of::<Handle>(),
        CL_INVALID_ARG_SIZE,
        "a handle has {} bytes, not {size}",
        size_of::<Handle>()
    );
    Ok(bytes.and_then(|bytes| bytes.try_into().ok()).map_or(0, usize::from_ne_bytes) as Handle)
}

/// # Safety
/// As for [`Object::from_handle`].
unsafe fn object_for<'a, T: Kind>(kernel: &Kernel, handle: Handle) -> Result<&'a Object<T>> {
    // SAFETY: the caller's promise.
    let object = unsafe { Object::from_handle(handle)? };
    kernel.program.context.check_owns(object)?;
    Ok(object)
}

pub unsafe fn set_argument(kernel: &Object<Kernel>, index: cl_uint, size: usize, pointer: *const u8) -> Result<()> {
    let parameter = kernel.parameter(index)?;
    let (name, index) = (&parameter.name, index as usize);
    // SAFETY: the application's promise. No more is read than the parameter takes, as the size is checked first.
    let bytes = unsafe { array(pointer, size.min(isize::MAX as usize)) };
    let value = match parameter.kind {
        ArgumentKind::Value { .. } | ArgumentKind::Aggregate { .. } => {
            let Some(bytes) = bytes else { fail!(CL_INVALID_ARG_VALUE, "the value for {name} is null") };
            kernel.common.check_argument(index, Argument::Bytes(bytes))?;
            Value::Bytes(bytes.into())
        }
        ArgumentKind::Pointer(Space::Local) => {
            require!(bytes.is_none(), CL_INVALID_ARG_VALUE, "{name} is local, so it takes a size and no value");
            require!(size > 0, CL_INVALID_ARG_SIZE, "{name} is local, and cannot be empty");
            Value::Local(size)
        }
        ArgumentKind::Sampler => {
            // SAFETY: the application's promise.
            Value::Sampler(unsafe { object_for::<Sampler>(kernel, handle_in(size, bytes)?)? }.inner)
        }
        ArgumentKind::Pointer(_) if handle_in(size, bytes)?.is_null() => {
            Value::Pointer(Opaque::new(std::ptr::null_mut()))
        }
        ArgumentKind::Pointer(_) | ArgumentKind::Image(..) => {
            // SAFETY: the application's promise.
            let memory = unsafe { object_for::<Memory>(kernel, handle_in(size, bytes)?)? };
            let suits = kernel.common.check_argument(index, memory_argument(memory));
            suits.map_err(|error| Error::new(CL_INVALID_MEM_OBJECT, error.message))?;
            let forbidden = match parameter.kind {
                ArgumentKind::Image(_, ImageAccess::ReadOnly) => CL_MEM_WRITE_ONLY,
                ArgumentKind::Image(_, ImageAccess::WriteOnly) => CL_MEM_READ_ONLY,
                _ => 0,
            };
            require!(
                memory.flags & forbidden == 0,
                CL_INVALID_ARG_VALUE,
                "the image's flags forbid the access that {name} has"
            );
            Value::Memory(Arc::downgrade(&memory.share()))
        }
    };
    lock(&kernel.arguments)[index] = Some(value);
    Ok(())
}

pub fn set_pointer_argument(kernel: &Object<Kernel>, index: cl_uint, address: *const u8) -> Result<()> {
    kernel.parameter(index)?;
    kernel.common.check_argument(index as usize, Argument::Pointer(address, None))?;
    lock(&kernel.arguments)[index as usize] = Some(Value::Pointer(Opaque::new(address.cast_mut().cast())));
    Ok(())
}

/// Kernels reach all of the host's memory without being told, so this only checks.
pub fn set_execution_info(_: &Object<Kernel>, name: cl_kernel_exec_info, size: usize, value: *const u8) -> Result<()> {
    let fits = match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => size.is_multiple_of(size_of::<Handle>()),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => size == size_of::<cl_bool>(),
        _ => fail!(CL_INVALID_VALUE, "{name:#x} is not execution information that weftcl supports"),
    };
    require!(
        fits && (size == 0 || !value.is_null()),
        CL_INVALID_VALUE,
        "{size} bytes at {value:?} do not suit {name:#x}"
    );
    Ok(())
}

fn code_on<'a>(queue: &Queue, kernel: &'a Object<Kernel>) -> Result<&'a runtime::Kernel> {
    queue.context.check_owns(kernel)?;
    kernel.code_for(&queue.device)
}

fn launch(queue: &Queue, kernel: &Object<Kernel>, grid: &Grid<'_>) -> Result<Command> {
    let code = code_on(queue, kernel)?;
    let values = lock(&kernel.arguments);
    let mut held = SmallVec::<[_; 8]>::with_capacity(values.len());
    for (index, value) in values.iter().enumerate() {
        let Some(memory) = value.as_ref().and_then(|value| value.hold(&queue.context)) else {
            let fault = if value.is_some() { "is a memory object that has been released" } else { "is not set" };
            fail!(
                CL_INVALID_KERNEL_ARGS,
                "argument {index} ({}) of {} {fault}",
                code.info().arguments[index].name,
                code.name()
            )
        };
        held.push(memory);
    }
    let arguments: SmallVec<[_; 8]> =
        values.iter().flatten().zip(&held).map(|(value, held)| value.argument(held)).collect();
    Ok(code.launch(grid, &arguments)?)
}

/// # Safety
/// Each pointer is null or has `dimensions` entries.
unsafe fn grid_of<'a>(
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
) -> Result<Grid<'a>> {
    require!(
        (1..=3).contains(&dimensions),
        CL_INVALID_WORK_DIMENSION,
        "a launch has 1 to 3 dimensions, not {dimensions}"
    );
    let count = dimensions as usize;
    // SAFETY: the caller's promise.
    let [offset, global, local] = [offset, global, local].map(|sizes| unsafe { array(sizes, count) });
    Ok(Grid { global: global.unwrap_or(&[0; 3][..count]), local, offset })
}

pub unsafe fn range(
    queue: &Object<Queue>,
    kernel: &Object<Kernel>,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    events: Events<'_>,
) -> Result<()> {
    // SAFETY: the application's promise.
    let grid = unsafe { grid_of(dimensions, offset, global, local)? };
    queue.submit(CL_COMMAND_NDRANGE_KERNEL, launch(queue, kernel, &grid)?, false, events)
}

pub fn task(queue: &Object<Queue>, kernel: &Object<Kernel>, events: Events<'_>) -> Result<()> {
    queue.submit(CL_COMMAND_TASK, launch(queue, kernel, &Grid::new(&[1]).local(&[1]))?, false, events)
}

pub unsafe fn suggest_local_size(
    queue: &Object<Queue>,
    kernel: &Object<Kernel>,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    suggestion: *mut usize,
) -> Result<()> {
    // SAFETY: the application's promise.
    let grid = unsafe { grid_of(dimensions, offset, global, std::ptr::null())? };
    require!(!grid.global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or has a zero");
    // Makes the checks of a launch.
    let _ = launch(queue, kernel, &grid)?;
    require!(!suggestion.is_null(), CL_INVALID_VALUE, "suggested_local_work_size is null");
    let local = code_on(queue, kernel)?.local_size(&grid)?.map(|size| size as usize);
    // SAFETY: the application passes an entry for each dimension.
    unsafe { suggestion.copy_from_nonoverlapping(local.as_ptr(), grid.global.len()) };
    Ok(())
}

pub unsafe fn native(
    queue: &Object<Queue>,
    function: Native,
    arguments: *mut u8,
    size: usize,
    objects: Handles<'_>,
    places: *mut *const c_void,
    events: Events<'_>,
) -> Result<()> {
    let function = needed(function, "user_func")?;
    let agree = (size == 0) == arguments.is_null() && (objects.len() == 0) == places.is_null();
    require!(
        agree && (size > 0 || objects.len() == 0),
        CL_INVALID_VALUE,
        "the arguments, memory objects and their counts disagree"
    );
    // SAFETY: the application's promise.
    let (bytes, places) = unsafe { (array(arguments, size), array(places, objects.len())) };
    let block = bytes.map(Buffer::from_slice).transpose()?;
    let mut buffers = Vec::new();
    for (memory, &place) in objects.optional::<Memory>()?.into_iter().zip(places.unwrap_or_default()) {
        let buffer = queue.buffer(memory)?;
        let offset = (place as usize).wrapping_sub(arguments as usize);
        let slot = needed(block.as_ref(), "args")?.address_of(offset, size_of::<Handle>())?;
        // SAFETY: the slot is inside our copy of the arguments.
        unsafe { slot.cast::<*mut u8>().write_unaligned(buffer.address()) };
        buffers.push(buffer.clone());
    }
    let command = Command::call(move || {
        // SAFETY: the application gave this function for these arguments.
        unsafe { function(block.as_ref().map_or(std::ptr::null_mut(), |block| block.address().cast())) };
        drop(buffers);
    });
    queue.submit(CL_COMMAND_NATIVE_KERNEL, command, false, events)
}
