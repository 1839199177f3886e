//! Buffers and sub-buffers, and the commands on them. The runtime checks bounds.

use opencl_sys::*;
use runtime::{BUFFER_ALIGNMENT, Command, Extent, Place};

use super::context::Context;
use super::memory::{self, Contents, Direction, Memory, disjoint_copy, host_place};
use super::queue::Queue;
use crate::call::Events;
use crate::error::{Result, needed, require};
use crate::object::{Handle, Object, Shared};

pub type Triple = Option<[usize; 3]>;

pub unsafe fn create(
    context: &Object<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: *mut u8,
) -> Result<Shared<Memory>> {
    // SAFETY: the same contract.
    unsafe { create_with_properties(context, &[], flags, size, host) }
}

pub unsafe fn create_with_properties(
    context: &Object<Context>,
    properties: &[cl_mem_properties],
    flags: cl_mem_flags,
    size: usize,
    host: *mut u8,
) -> Result<Shared<Memory>> {
    memory::check_properties(properties)?;
    memory::check_flags(flags)?;
    let most = match context.svm.find(host) {
        Some((allocation, offset)) => allocation.size() - offset,
        None => context.device().max_allocation_bytes() as usize,
    };
    require!((1..=most).contains(&size), CL_INVALID_BUFFER_SIZE, "this buffer may have 1 to {most} bytes, not {size}");
    memory::check_host_pointer(flags, host)?;
    // SAFETY: checked above, and the application's promise.
    let buffer = unsafe { memory::storage(flags, size, host)? };
    let flags = if flags == 0 { CL_MEM_READ_WRITE } else { flags };
    Ok(Memory::create(context, properties, flags, None, Contents::Buffer(buffer)))
}

pub unsafe fn create_view(
    parent: &Object<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: *const u8,
) -> Result<Shared<Memory>> {
    let buffer = parent.buffer()?;
    require!(parent.parent.is_none(), CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
    let flags = parent.view_flags(flags)?;
    require!(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{kind:#x} is not a type of sub-buffer");
    // SAFETY: for this type, the application passes a region.
    let &cl_buffer_region { origin, size } =
        needed(unsafe { region.cast::<cl_buffer_region>().as_ref() }, "the region")?;
    require!(size > 0, CL_INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty");
    let view = buffer.view(origin, size)?;
    require!(
        origin.is_multiple_of(BUFFER_ALIGNMENT),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "a sub-buffer's origin must be a multiple of {BUFFER_ALIGNMENT}, and {origin} is not"
    );
    Ok(Memory::create(parent.owner(), &[], flags, Some(parent), Contents::Buffer(view)))
}

pub unsafe fn read(
    queue: &Object<Queue>,
    memory: &Object<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    host: *mut u8,
    events: Events<'_>,
) -> Result<()> {
    // SAFETY: the application's promise.
    let command = memory.host_copy(
        Direction::Read,
        queue.buffer(memory)?.at(offset),
        unsafe { host_place(host)? },
        [size, 1, 1],
    )?;
    queue.submit(CL_COMMAND_READ_BUFFER, command, blocking, events)
}

pub unsafe fn write(
    queue: &Object<Queue>,
    memory: &Object<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    host: *const u8,
    events: Events<'_>,
) -> Result<()> {
    // SAFETY: the application's promise.
    let command = memory.host_copy(
        Direction::Write,
        queue.buffer(memory)?.at(offset),
        unsafe { host_place(host)? },
        [size, 1, 1],
    )?;
    queue.submit(CL_COMMAND_WRITE_BUFFER, command, blocking, events)
}

pub fn copy(
    queue: &Object<Queue>,
    from: &Object<Memory>,
    to: &Object<Memory>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
    events: Events<'_>,
) -> Result<()> {
    let command = disjoint_copy(queue.buffer(to)?.at(to_offset), queue.buffer(from)?.at(from_offset), [size, 1, 1])?;
    queue.submit(CL_COMMAND_COPY_BUFFER, command, false, events)
}

/// The fill of `size` bytes at a place that is `offset` bytes past an aligned one.
pub fn fill_command(place: Place, offset: usize, pattern: Option<&[u8]>, size: usize) -> Result<Command> {
    let pattern = needed(pattern, "pattern")?;
    let command = Command::fill(place, pattern, [size, 1, 1])?;
    require!(
        offset.is_multiple_of(pattern.len()),
        CL_INVALID_VALUE,
        "a fill must start at a multiple of its pattern's size"
    );
    Ok(command)
}

pub fn fill(
    queue: &Object<Queue>,
    memory: &Object<Memory>,
    pattern: Option<&[u8]>,
    offset: usize,
    size: usize,
    events: Events<'_>,
) -> Result<()> {
    let command = fill_command(queue.buffer(memory)?.at(offset), offset, pattern, size)?;
    queue.submit(CL_COMMAND_FILL_BUFFER, command, false, events)
}

pub fn map(
    queue: &Object<Queue>,
    memory: &Object<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    events: Events<'_>,
) -> Result<Handle> {
    let address = queue.buffer(memory)?.address_of(offset, size)?;
    require!(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty");
    memory.map(queue, CL_COMMAND_MAP_BUFFER, blocking, flags, address, events)
}

fn extent_of(region: Triple) -> Result<Extent> {
    let extent = needed(region, "region")?;
    require!(!extent.contains(&0), CL_INVALID_VALUE, "the region {extent:?} is empty");
    Ok(extent)
}

/// Checks a box's row and slice pitches, and gives zeros their meaning.
fn pitches_of([row, slice]: [usize; 2], extent: Extent) -> Result<[usize; 2]> {
    let row = if row == 0 { extent[0] } else { row };
    let least = row.saturating_mul(extent[1]);
    let slice = if slice == 0 { least } else { slice };
    let is_valid = row >= extent[0] && slice >= least && slice.is_multiple_of(row);
    require!(is_valid, CL_INVALID_VALUE, "pitches of {row} and {slice} do not suit the region {extent:?}");
    Ok([row, slice])
}

fn corner(base: Place, origin: Triple, pitches: [usize; 2], extent: Extent) -> Result<Place> {
    let [row, slice] = pitches_of(pitches, extent)?;
    Ok(base.within(row, slice, needed(origin, "an origin")?))
}

macro_rules! host_box {
    ($name:ident, $direction:expr, $kind:ident) => {
        pub unsafe fn $name(
            queue: &Object<Queue>,
            memory: &Object<Memory>,
            blocking: bool,
            origin: Triple,
            host_origin: Triple,
            region: Triple,
            row_pitch: usize,
            slice_pitch: usize,
            host_row_pitch: usize,
            host_slice_pitch: usize,
            host: *const u8,
            events: Events<'_>,
        ) -> Result<()> {
            let (buffer, extent) = (queue.buffer(memory)?, extent_of(region)?);
            let ours = corner(buffer.at(0), origin, [row_pitch, slice_pitch], extent)?;
            // SAFETY: the application's promise.
            let host = corner(unsafe { host_place(host)? }, host_origin, [host_row_pitch, host_slice_pitch], extent)?;
            queue.submit($kind, memory.host_copy($direction, ours, host, extent)?, blocking, events)
        }
    };
}
host_box!(read_box, Direction::Read, CL_COMMAND_READ_BUFFER_RECT);
host_box!(write_box, Direction::Write, CL_COMMAND_WRITE_BUFFER_RECT);

pub fn copy_box(
    queue: &Object<Queue>,
    from: &Object<Memory>,
    to: &Object<Memory>,
    from_origin: Triple,
    to_origin: Triple,
    region: Triple,
    from_row_pitch: usize,
    from_slice_pitch: usize,
    to_row_pitch: usize,
    to_slice_pitch: usize,
    events: Events<'_>,
) -> Result<()> {
    let (from_buffer, to_buffer, extent) = (queue.buffer(from)?, queue.buffer(to)?, extent_of(region)?);
    let from_pitches = pitches_of([from_row_pitch, from_slice_pitch], extent)?;
    let to_pitches = pitches_of([to_row_pitch, to_slice_pitch], extent)?;
    require!(
        !from.is(to) || from_pitches == to_pitches,
        CL_INVALID_VALUE,
        "a copy within a buffer needs equal pitches"
    );
    let from = corner(from_buffer.at(0), from_origin, from_pitches, extent)?;
    let to = corner(to_buffer.at(0), to_origin, to_pitches, extent)?;
    queue.submit(CL_COMMAND_COPY_BUFFER_RECT, disjoint_copy(to, from, extent)?, false, events)
}
