//! Shared virtual memory. Every granularity is the same here, and any host pointer serves.

use std::ffi::c_void;

use opencl_sys::*;
use runtime::{BUFFER_ALIGNMENT, Command, Place};

use super::buffer::fill_command;
use super::context::Context;
use super::memory::{self, KERNEL_ACCESS, disjoint_copy, host_place};
use super::queue::Queue;
use crate::call::{Events, array};
use crate::error::{Result, needed, require};
use crate::object::{Object, Opaque};

pub type Free = Option<unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void)>;

pub fn allocate(
    context: &Object<Context>,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    let is_valid = (flags & KERNEL_ACCESS).count_ones() <= 1
        && [0, CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS]
            .contains(&(flags & !KERNEL_ACCESS));
    require!(is_valid, CL_INVALID_VALUE, "SVM flags {flags:#x} are unknown or contradict each other");
    let most = context.device().max_allocation_bytes() as usize;
    require!((1..=most).contains(&size), CL_INVALID_BUFFER_SIZE, "an allocation has 1 to {most} bytes, not {size}");
    let alignment = if alignment == 0 { BUFFER_ALIGNMENT } else { alignment as usize };
    require!(alignment.is_power_of_two(), CL_INVALID_VALUE, "an alignment of {alignment} is not a power of two");
    Ok(context.svm.allocate(size, alignment)?.cast())
}

pub fn free(context: &Object<Context>, address: *mut u8) -> Result<()> {
    require!(
        address.is_null() || context.svm.free(address),
        CL_INVALID_VALUE,
        "{address:?} is no allocation of this context"
    );
    Ok(())
}

pub unsafe fn enqueue_free(
    queue: &Object<Queue>,
    count: cl_uint,
    addresses: *mut *mut c_void,
    callback: Free,
    data: Opaque,
    events: Events<'_>,
) -> Result<()> {
    require!((count == 0) == addresses.is_null(), CL_INVALID_VALUE, "svm_pointers and its count of {count} disagree");
    // SAFETY: the application's promise.
    let addresses = unsafe { array(addresses, count as usize) }.unwrap_or_default();
    let addresses: Vec<_> = addresses.iter().copied().map(Opaque::new).collect();
    let owner = queue.share();
    let command = Command::call(move || {
        let mut addresses: Vec<_> = addresses.into_iter().map(Opaque::get).collect();
        match callback {
            // SAFETY: the application gave this callback for these addresses and this data.
            Some(callback) => unsafe { callback(owner.handle(), count, addresses.as_mut_ptr(), data.get()) },
            None => addresses.into_iter().for_each(|address| _ = owner.context.svm.free(address.cast())),
        }
    });
    queue.submit(CL_COMMAND_SVM_FREE, command, false, events)
}

/// A place in an allocation, which is then checked and kept alive, or else in the host's memory.
///
/// # Safety
/// As for [`host_place`].
unsafe fn place(queue: &Queue, address: *const u8) -> Result<Place> {
    match queue.context.svm.find(address) {
        Some((allocation, offset)) => Ok(allocation.at(offset)),
        // SAFETY: the caller's promise.
        None => unsafe { host_place(address) },
    }
}

pub unsafe fn copy(
    queue: &Object<Queue>,
    blocking: bool,
    to: *mut u8,
    from: *const u8,
    size: usize,
    events: Events<'_>,
) -> Result<()> {
    // SAFETY: the application's promise.
    let (to, from) = unsafe { (place(queue, to)?, place(queue, from)?) };
    queue.submit(CL_COMMAND_SVM_MEMCPY, disjoint_copy(to, from, [size, 1, 1])?, blocking, events)
}

pub unsafe fn fill(
    queue: &Object<Queue>,
    to: *mut u8,
    pattern: Option<&[u8]>,
    size: usize,
    events: Events<'_>,
) -> Result<()> {
    // SAFETY: the application's promise.
    let command = fill_command(unsafe { place(queue, to)? }, to as usize, pattern, size)?;
    queue.submit(CL_COMMAND_SVM_MEMFILL, command, false, events)
}

pub fn map(
    queue: &Object<Queue>,
    blocking: bool,
    flags: cl_map_flags,
    address: *mut u8,
    size: usize,
    events: Events<'_>,
) -> Result<()> {
    require!(!address.is_null() && size > 0, CL_INVALID_VALUE, "cannot map {size} bytes at {address:?}");
    memory::check_map_flags(flags)?;
    queue.submit(CL_COMMAND_SVM_MAP, Command::nothing(), blocking, events)
}

pub fn unmap(queue: &Object<Queue>, address: *mut u8, events: Events<'_>) -> Result<()> {
    require!(!address.is_null(), CL_INVALID_VALUE, "svm_ptr is null");
    queue.submit(CL_COMMAND_SVM_UNMAP, Command::nothing(), false, events)
}

pub unsafe fn migrate(
    queue: &Object<Queue>,
    count: cl_uint,
    addresses: *mut *const c_void,
    sizes: *const usize,
    flags: cl_mem_migration_flags,
    events: Events<'_>,
) -> Result<()> {
    require!(count > 0, CL_INVALID_VALUE, "there is nothing to migrate");
    // SAFETY: the application's promise.
    let (addresses, sizes) = unsafe { (array(addresses, count as usize), array(sizes, count as usize)) };
    for (index, &address) in needed(addresses, "svm_pointers")?.iter().enumerate() {
        require!(!address.is_null(), CL_INVALID_VALUE, "svm_pointers[{index}] is null");
        if let Some(((allocation, offset), sizes)) = queue.context.svm.find(address.cast()).zip(sizes) {
            allocation.address_of(offset, sizes[index])?;
        }
    }
    memory::check_migration_flags(flags)?;
    queue.submit(CL_COMMAND_SVM_MIGRATE_MEM, Command::nothing(), false, events)
}
