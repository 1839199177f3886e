//! Reading, writing, copying, filling and mapping images. Each is a transfer of the box of bytes that a region takes.

use opencl_sys::*;
use runtime::{Buffer, ChannelOrder, Color, Command, Extent, Image, Place, Shape};

use super::buffer::Triple;
use super::memory::{Direction, Memory, disjoint_copy, host_place};
use super::queue::Queue;
use crate::call::{Events, Out, array};
use crate::error::{Result, needed, require};
use crate::object::{Handle, Object};

fn box_of(image: &Image, origin: Triple, region: Triple) -> Result<(Place, Extent)> {
    Ok(image.region(needed(origin, "origin")?, needed(region, "region")?)?)
}

/// Lays the host's pitches, where zero means no gaps, over its memory.
fn with_pitches(host: Place, shape: Shape, [row, slice]: [usize; 2], extent: Extent) -> Result<Place> {
    let row = if row == 0 { extent[0] } else { row };
    let least = row.saturating_mul(if shape == Shape::LineArray { 1 } else { extent[1] });
    // A 2D image should get no slice pitch, but applications pass one, and it has no effect.
    let slice = if slice == 0 || !shape.has_slices() { least } else { slice };
    require!(
        row >= extent[0] && slice >= least,
        CL_INVALID_VALUE,
        "pitches of {row} and {slice} are less than the region"
    );
    Ok(host.within(if shape == Shape::LineArray { slice } else { row }, slice, [0; 3]))
}

macro_rules! host_copy {
    ($name:ident, $direction:expr, $kind:ident) => {
        pub unsafe fn $name(
            queue: &Object<Queue>,
            memory: &Object<Memory>,
            blocking: bool,
            origin: Triple,
            region: Triple,
            row_pitch: usize,
            slice_pitch: usize,
            host: *const u8,
            events: Events<'_>,
        ) -> Result<()> {
            let image = queue.image(memory)?;
            let (ours, extent) = box_of(image, origin, region)?;
            // SAFETY: the application's promise.
            let host = unsafe { host_place(host)? };
            let host = with_pitches(host, image.geometry().shape, [row_pitch, slice_pitch], extent)?;
            queue.submit($kind, memory.host_copy($direction, ours, host, extent)?, blocking, events)
        }
    };
}
host_copy!(read, Direction::Read, CL_COMMAND_READ_IMAGE);
host_copy!(write, Direction::Write, CL_COMMAND_WRITE_IMAGE);

pub fn copy(
    queue: &Object<Queue>,
    from: &Object<Memory>,
    to: &Object<Memory>,
    from_origin: Triple,
    to_origin: Triple,
    region: Triple,
    events: Events<'_>,
) -> Result<()> {
    let (from, to) = (queue.image(from)?, queue.image(to)?);
    require!(from.format() == to.format(), CL_IMAGE_FORMAT_MISMATCH, "{:?} is not {:?}", from.format(), to.format());
    let ((from, extent), (to, _)) = (box_of(from, from_origin, region)?, box_of(to, to_origin, region)?);
    queue.submit(CL_COMMAND_COPY_IMAGE, disjoint_copy(to, from, extent)?, false, events)
}

pub unsafe fn fill(
    queue: &Object<Queue>,
    memory: &Object<Memory>,
    color: *const u8,
    origin: Triple,
    region: Triple,
    events: Events<'_>,
) -> Result<()> {
    let image = queue.image(memory)?;
    let count = if image.format().order() == ChannelOrder::Depth { 1 } else { 4 };
    // SAFETY: the application passes one component for a depth image, and else four.
    let given = needed(unsafe { array(color.cast::<[u8; 4]>(), count) }, "fill_color")?;
    let color = Color(std::array::from_fn(|index| given.get(index).map_or(0, |&bytes| u32::from_ne_bytes(bytes))));
    let command = image.fill(needed(origin, "origin")?, needed(region, "region")?, color)?;
    queue.submit(CL_COMMAND_FILL_IMAGE, command, false, events)
}

/// An image's region, and where its pixels lie without gaps in a buffer.
fn image_and_buffer(
    queue: &Object<Queue>,
    image: &Object<Memory>,
    buffer: &Object<Memory>,
    origin: Triple,
    region: Triple,
    offset: usize,
) -> Result<(Place, Place, Extent)> {
    let (pixels, bytes): (&Image, &Buffer) = (queue.image(image)?, queue.buffer(buffer)?);
    let is_own =
        pixels.geometry().shape == Shape::Buffer && image.parent.as_ref().is_some_and(|parent| parent.is(buffer));
    require!(!is_own, CL_INVALID_MEM_OBJECT, "the image was made from this very buffer");
    let (place, extent) = box_of(pixels, origin, region)?;
    Ok((place, bytes.at(offset).within(extent[0], extent[0] * extent[1], [0; 3]), extent))
}

pub fn to_buffer(
    queue: &Object<Queue>,
    image: &Object<Memory>,
    buffer: &Object<Memory>,
    origin: Triple,
    region: Triple,
    offset: usize,
    events: Events<'_>,
) -> Result<()> {
    let (from, to, extent) = image_and_buffer(queue, image, buffer, origin, region, offset)?;
    queue.submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER, Command::copy(to, from, extent)?, false, events)
}

pub fn from_buffer(
    queue: &Object<Queue>,
    buffer: &Object<Memory>,
    image: &Object<Memory>,
    offset: usize,
    origin: Triple,
    region: Triple,
    events: Events<'_>,
) -> Result<()> {
    let (to, from, extent) = image_and_buffer(queue, image, buffer, origin, region, offset)?;
    queue.submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE, Command::copy(to, from, extent)?, false, events)
}

pub fn map(
    queue: &Object<Queue>,
    memory: &Object<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    origin: Triple,
    region: Triple,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    events: Events<'_>,
) -> Result<Handle> {
    let image = queue.image(memory)?;
    let (place, _) = box_of(image, origin, region)?;
    let (geometry, has_slices) = (image.geometry(), image.geometry().shape.has_slices());
    require!(row_pitch.is_wanted() && (slice_pitch.is_wanted() || !has_slices), CL_INVALID_VALUE, "a pitch is null");
    row_pitch.set(geometry.row_pitch);
    slice_pitch.set(if has_slices { geometry.slice_pitch } else { 0 });
    memory.map(queue, CL_COMMAND_MAP_IMAGE, blocking, flags, place.address(), events)
}
