//! What buffers and images share: flags, host access, mapping, migration and queries.
//!
//! Their memory is the host's, so mapping gives its address and neither mapping nor migration moves anything.

use std::sync::Mutex;

use opencl_sys::*;
use runtime::{Buffer, Command, Extent, Image, Place, lock};

use super::context::{Context, farewell};
use super::image;
use super::queue::Queue;
use crate::call::{Events, Handles};
use crate::dispatch::ObjectCallback;
use crate::error::{Result, allocation_error, fail, require};
use crate::info::{Answered, Info};
use crate::object::{Handle, Kind, Object, Opaque, Shared};

pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const STORAGE: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub struct Memory {
    pub contents: Contents,
    pub flags: cl_mem_flags,
    /// What a sub-buffer or an image is a view of.
    pub parent: Option<Shared<Memory>>,
    context: Shared<Context>,
    properties: Vec<cl_mem_properties>,
    mapped: Mutex<Vec<usize>>,
}

pub enum Contents {
    Buffer(Buffer),
    Image(Image),
}

impl Kind for Memory {
    const NAME: &str = "memory object";
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

/// Which way bytes go between the host and a memory object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

impl Memory {
    pub fn create(
        context: &Object<Context>,
        properties: &[cl_mem_properties],
        flags: cl_mem_flags,
        parent: Option<&Object<Self>>,
        contents: Contents,
    ) -> Shared<Self> {
        let (context, parent, properties) = (context.share(), parent.map(Object::share), properties.to_vec());
        Object::new(Self { contents, flags, parent, context, properties, mapped: Mutex::default() })
    }

    pub fn owner(&self) -> &Object<Context> {
        &self.context
    }

    /// The bytes of a buffer or of an image.
    pub fn bytes(&self) -> &Buffer {
        match &self.contents {
            Contents::Buffer(buffer) => buffer,
            Contents::Image(image) => image.buffer(),
        }
    }

    pub fn buffer(&self) -> Result<&Buffer> {
        let Contents::Buffer(buffer) = &self.contents else { fail!(CL_INVALID_MEM_OBJECT, "an image is not a buffer") };
        Ok(buffer)
    }

    pub fn image(&self) -> Result<&Image> {
        let Contents::Image(image) = &self.contents else { fail!(CL_INVALID_MEM_OBJECT, "a buffer is not an image") };
        Ok(image)
    }

    fn check_host_may(&self, direction: Direction) -> Result<()> {
        let (flag, verb) = match direction {
            Direction::Read => (CL_MEM_HOST_WRITE_ONLY, "read"),
            Direction::Write => (CL_MEM_HOST_READ_ONLY, "write"),
        };
        let is_allowed = self.flags & (flag | CL_MEM_HOST_NO_ACCESS) == 0;
        require!(is_allowed, CL_INVALID_OPERATION, "the memory object's flags do not let the host {verb} it");
        Ok(())
    }

    /// The command that moves a box of bytes between a place in this object and one in the host's memory.
    pub fn host_copy(&self, direction: Direction, ours: Place, host: Place, extent: Extent) -> Result<Command> {
        let (to, from) = if direction == Direction::Read { (host, ours) } else { (ours, host) };
        let command = Command::copy(to, from, extent)?;
        self.check_host_may(direction)?;
        Ok(command)
    }

    /// Submits the mapping of the bytes at `address`.
    pub fn map(
        &self,
        queue: &Object<Queue>,
        kind: cl_command_type,
        blocking: bool,
        flags: cl_map_flags,
        address: *mut u8,
        events: Events<'_>,
    ) -> Result<Handle> {
        check_map_flags(flags)?;
        if flags & CL_MAP_READ != 0 {
            self.check_host_may(Direction::Read)?;
        }
        if flags & !CL_MAP_READ != 0 {
            self.check_host_may(Direction::Write)?;
        }
        queue.submit(kind, Command::nothing(), blocking, events)?;
        lock(&self.mapped).push(address as usize);
        Ok(address.cast())
    }

    /// The flags of a view: its own, which may only narrow these, and the rest inherited.
    pub fn view_flags(&self, mut flags: cl_mem_flags) -> Result<cl_mem_flags> {
        check_flags(flags)?;
        require!(flags & STORAGE == 0, CL_INVALID_VALUE, "a view of another memory object takes no host pointer flags");
        for (group, widest, narrowest) in
            [(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)]
        {
            let (ours, asked) = (self.flags & group, flags & group);
            let is_allowed = [0, widest].contains(&ours) || [0, ours, narrowest].contains(&asked);
            require!(is_allowed, CL_INVALID_VALUE, "flags {asked:#x} allow what the parent's {ours:#x} forbid");
            flags |= if asked == 0 { ours } else { 0 };
        }
        Ok(flags | self.flags & STORAGE)
    }
}

impl Object<Queue> {
    pub fn buffer<'a>(&self, memory: &'a Object<Memory>) -> Result<&'a Buffer> {
        self.context.check_owns(memory)?;
        memory.buffer()
    }

    pub fn image<'a>(&self, memory: &'a Object<Memory>) -> Result<&'a Image> {
        self.context.check_owns(memory)?;
        memory.image()
    }
}

pub fn check_flags(flags: cl_mem_flags) -> Result<()> {
    let is_valid = flags & !(KERNEL_ACCESS | HOST_ACCESS | STORAGE) == 0
        && (flags & KERNEL_ACCESS).count_ones() <= 1
        && (flags & HOST_ACCESS).count_ones() <= 1
        && (flags & CL_MEM_USE_HOST_PTR == 0 || flags & STORAGE == CL_MEM_USE_HOST_PTR);
    require!(is_valid, CL_INVALID_VALUE, "memory flags {flags:#x} are unknown or contradict each other");
    Ok(())
}

pub fn check_properties(properties: &[cl_mem_properties]) -> Result<()> {
    require!(
        properties.len() <= 1,
        CL_INVALID_PROPERTY,
        "{:#x} is not a memory property that weftcl supports",
        properties[0]
    );
    Ok(())
}

pub fn check_map_flags(flags: cl_map_flags) -> Result<()> {
    let is_valid = flags == CL_MAP_WRITE_INVALIDATE_REGION || flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0;
    require!(is_valid, CL_INVALID_VALUE, "map flags {flags:#x} are unknown or contradict each other");
    Ok(())
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> Result<()> {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require!(flags & !known == 0, CL_INVALID_VALUE, "{flags:#x} are not migration flags");
    Ok(())
}

/// Checks that a host pointer is given exactly when the flags use one.
pub fn check_host_pointer(flags: cl_mem_flags, host: *mut u8) -> Result<()> {
    let is_used = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
    require!(is_used != host.is_null(), CL_INVALID_HOST_PTR, "host_ptr is {host:?} with flags {flags:#x}");
    Ok(())
}

/// The memory of a new buffer or image.
///
/// # Safety
/// `host` passed [`check_host_pointer`], and has `size` bytes for as long as the flags demand.
pub unsafe fn storage(flags: cl_mem_flags, size: usize, host: *mut u8) -> Result<Buffer> {
    // SAFETY: the caller's promise.
    let buffer = unsafe {
        match flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) {
            CL_MEM_USE_HOST_PTR => Ok(Buffer::borrowing(host, size)),
            CL_MEM_COPY_HOST_PTR => Buffer::from_slice(std::slice::from_raw_parts(host, size)),
            _ => Buffer::new(size),
        }
    };
    buffer.map_err(allocation_error)
}

/// # Safety
/// `pointer` is null, or as [`Place::host`] demands.
pub unsafe fn host_place(pointer: *const u8) -> Result<Place> {
    require!(!pointer.is_null(), CL_INVALID_VALUE, "the pointer to the host's memory is null");
    // SAFETY: the caller's promise.
    Ok(unsafe { Place::host(pointer) })
}

/// A copy between places that may not overlap.
pub fn disjoint_copy(to: Place, from: Place, extent: Extent) -> Result<Command> {
    require!(!to.overlaps(&from, extent), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    Ok(Command::copy(to, from, extent)?)
}

pub fn get_info(memory: &Object<Memory>, info: Info) -> Result<Answered> {
    let address = memory.bytes().address();
    let uses_host = memory.flags & CL_MEM_USE_HOST_PTR != 0;
    let parent = memory.parent.as_deref();
    match info.name {
        CL_MEM_TYPE => info.value::<cl_mem_object_type>(match &memory.contents {
            Contents::Buffer(_) => CL_MEM_OBJECT_BUFFER,
            Contents::Image(image) => image::type_of(image.geometry().shape),
        }),
        CL_MEM_FLAGS => info.value::<cl_mem_flags>(memory.flags),
        CL_MEM_SIZE => info.value::<usize>(memory.bytes().size()),
        CL_MEM_HOST_PTR => info.value(if uses_host { address } else { std::ptr::null_mut() }),
        CL_MEM_MAP_COUNT => info.value(lock(&memory.mapped).len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => info.value::<cl_uint>(memory.references()),
        CL_MEM_CONTEXT => info.value::<cl_context>(memory.context.handle()),
        CL_MEM_ASSOCIATED_MEMOBJECT => info.value::<cl_mem>(parent.map_or(std::ptr::null_mut(), Object::handle)),
        CL_MEM_OFFSET => info.value(parent.map_or(0, |parent| address as usize - parent.bytes().address() as usize)),
        CL_MEM_USES_SVM_POINTER => info.flag(uses_host && memory.context.svm.find(address).is_some()),
        CL_MEM_PROPERTIES => info.list::<cl_mem_properties>(&memory.properties),
        _ => info.unknown(),
    }
}

/// The callback goes with the bytes, since commands hold those and not the object.
pub fn on_release(memory: &Object<Memory>, callback: ObjectCallback, data: Opaque) -> Result<()> {
    let (farewell, context) = (farewell(memory, callback, data)?, memory.context.clone());
    memory.bytes().on_release(move || {
        farewell();
        // The context's own callbacks come after its objects'.
        drop(context);
    });
    Ok(())
}

pub fn unmap(queue: &Object<Queue>, memory: &Object<Memory>, address: *mut u8, events: Events<'_>) -> Result<()> {
    queue.context.check_owns(memory)?;
    let mut mapped = lock(&memory.mapped);
    let Some(index) = mapped.iter().rposition(|&mapped| mapped == address as usize) else {
        fail!(CL_INVALID_VALUE, "{address:?} is not a mapping of the memory object")
    };
    mapped.swap_remove(index);
    drop(mapped);
    let outcome = queue.submit(CL_COMMAND_UNMAP_MEM_OBJECT, Command::nothing(), false, events);
    outcome.inspect_err(|_| lock(&memory.mapped).push(address as usize))
}

pub fn migrate(
    queue: &Object<Queue>,
    objects: Handles<'_>,
    flags: cl_mem_migration_flags,
    events: Events<'_>,
) -> Result<()> {
    objects.required::<Memory>()?.into_iter().try_for_each(|memory| queue.context.check_owns(memory))?;
    check_migration_flags(flags)?;
    queue.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, Command::nothing(), false, events)
}
