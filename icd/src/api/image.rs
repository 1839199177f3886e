//! Making images, and queries about them and their formats.

use std::ptr::null_mut;

use opencl_sys::*;
use runtime::{ChannelOrder, ChannelType, Format, Geometry, Image, Shape};

use super::context::Context;
use super::memory::{self, Contents, Memory};
use crate::call::OutList;
use crate::error::{Error, Result, fail, require};
use crate::info::{Answered, Info};
use crate::object::{Object, Shared};

const SHAPES: [(cl_mem_object_type, Shape); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, Shape::Line),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, Shape::Buffer),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, Shape::LineArray),
    (CL_MEM_OBJECT_IMAGE2D, Shape::Plane),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, Shape::PlaneArray),
    (CL_MEM_OBJECT_IMAGE3D, Shape::Volume),
];

pub fn type_of(shape: Shape) -> cl_mem_object_type {
    SHAPES.iter().find(|(_, other)| *other == shape).map_or(0, |(kind, _)| *kind)
}

fn shape_of(kind: cl_mem_object_type, code: cl_int) -> Result<Shape> {
    let shape = SHAPES.iter().find(|(other, _)| *other == kind).map(|(_, shape)| *shape);
    shape.ok_or_else(|| Error::new(code, format!("{kind:#x} is not a type of image")))
}

fn describe(format: Format) -> cl_image_format {
    cl_image_format { image_channel_order: format.order() as u32, image_channel_data_type: format.channel() as u32 }
}

fn is_supported(format: Format, shape: Shape, flags: cl_mem_flags) -> bool {
    let is_written = flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE | CL_MEM_KERNEL_READ_AND_WRITE) != 0;
    (format.is_writable() || !is_written)
        && (format.order() != ChannelOrder::Depth || matches!(shape, Shape::Plane | Shape::PlaneArray))
}

fn format_of(description: Option<&cl_image_format>) -> Result<Format> {
    let Some(&cl_image_format { image_channel_order: order, image_channel_data_type: channel }) = description else {
        fail!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null")
    };
    let is_packed = matches!(channel, CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010);
    let is_valid = (CL_R..=CL_ABGR).contains(&order)
        && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&channel)
        && is_packed == matches!(order, CL_RGB | CL_RGBx);
    let format = ChannelOrder::from_code(order).zip(ChannelType::from_code(channel));
    format.and_then(|(order, channel)| Format::new(order, channel)).ok_or_else(|| {
        let code = if is_valid { CL_IMAGE_FORMAT_NOT_SUPPORTED } else { CL_INVALID_IMAGE_FORMAT_DESCRIPTOR };
        Error::new(code, format!("there are no images of channel order {order:#x} and type {channel:#x}"))
    })
}

fn geometry_of(description: &cl_image_desc) -> Result<Geometry> {
    let &cl_image_desc { image_width: width, image_height: height, image_array_size: layers, .. } = description;
    let is_plain = description.num_mip_levels == 0 && description.num_samples == 0;
    require!(is_plain, CL_INVALID_IMAGE_DESCRIPTOR, "images have no mip levels or samples");
    let shape = shape_of(description.image_type, CL_INVALID_IMAGE_DESCRIPTOR)?;
    let size = match shape {
        Shape::Line | Shape::Buffer => [width, 1, 1],
        Shape::LineArray => [width, layers, 1],
        Shape::Plane => [width, height, 1],
        Shape::PlaneArray => [width, height, layers],
        Shape::Volume => [width, height, description.image_depth],
    };
    Ok(Geometry { shape, size, row_pitch: description.image_row_pitch, slice_pitch: description.image_slice_pitch })
}

/// An image over the bytes of a buffer or of another image.
fn view(parent: &Memory, format: Format, mut geometry: Geometry) -> Result<Image> {
    if let Contents::Image(original) = &parent.contents {
        use ChannelOrder::{Depth, R, Rgba, Srgba};
        let (theirs, old) = (*original.geometry(), original.format());
        let is_alike = (theirs.shape, geometry.shape, theirs.size) == (Shape::Plane, Shape::Plane, geometry.size)
            && [0, theirs.row_pitch].contains(&geometry.row_pitch);
        require!(is_alike, CL_INVALID_IMAGE_DESCRIPTOR, "an image of an image must be 2D, and have its size and pitch");
        let is_compatible = old.channel() == format.channel()
            && (old == format
                || matches!((old.order(), format.order()), (Rgba, Srgba) | (Srgba, Rgba) | (Depth, R) | (R, Depth)));
        require!(
            is_compatible,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "an image of {old:?} cannot be viewed as {format:?}"
        );
        geometry = theirs;
    }
    let is_allowed = matches!(geometry.shape, Shape::Buffer | Shape::Plane);
    require!(is_allowed, CL_INVALID_IMAGE_DESCRIPTOR, "only 1D buffer images and 2D images are made from buffers");
    let size = geometry.resolve(format)?.bytes().min(parent.bytes().size());
    Ok(Image::over(parent.bytes().view(0, size)?, format, geometry)?)
}

pub unsafe fn create_with_properties(
    context: &Object<Context>,
    properties: &[cl_mem_properties],
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&cl_image_desc>,
    host: *mut u8,
) -> Result<Shared<Memory>> {
    memory::check_properties(properties)?;
    // Applications pass on the flag that they asked for formats with.
    let flags = flags & !CL_MEM_KERNEL_READ_AND_WRITE;
    memory::check_flags(flags)?;
    let format = format_of(format)?;
    let Some(description) = description else { fail!(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null") };
    let geometry = geometry_of(description)?;
    let shape = geometry.shape;
    require!(
        is_supported(format, shape, flags),
        CL_IMAGE_FORMAT_NOT_SUPPORTED,
        "{format:?} does not suit this image type or these flags"
    );

    if !description.buffer.is_null() || shape == Shape::Buffer {
        // SAFETY: the application's promise.
        let parent = unsafe { Object::<Memory>::from_handle(description.buffer) };
        let parent = parent.map_err(|error| Error::new(CL_INVALID_IMAGE_DESCRIPTOR, error.message))?;
        context.check_owns(parent)?;
        let inherited = parent.view_flags(flags)?;
        memory::check_host_pointer(flags, host)?;
        let image = view(parent, format, geometry)?;
        return Ok(Memory::create(context, properties, inherited, Some(parent), Contents::Image(image)));
    }
    let has_pitch = geometry.row_pitch != 0 || (shape.has_slices() && geometry.slice_pitch != 0);
    let geometry = geometry.resolve(format)?;
    memory::check_host_pointer(flags, host)?;
    require!(!has_pitch || !host.is_null(), CL_INVALID_IMAGE_DESCRIPTOR, "pitches are given without a host pointer");
    let most = context.device().max_allocation_bytes() as usize;
    require!(geometry.bytes() <= most, CL_MEM_OBJECT_ALLOCATION_FAILURE, "an image may take at most {most} bytes");
    // SAFETY: checked above, and the application's promise.
    let image = Image::over(unsafe { memory::storage(flags, geometry.bytes(), host)? }, format, geometry)?;
    let flags = if flags == 0 { CL_MEM_READ_WRITE } else { flags };
    Ok(Memory::create(context, properties, flags, None, Contents::Image(image)))
}

pub unsafe fn create(
    context: &Object<Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&cl_image_desc>,
    host: *mut u8,
) -> Result<Shared<Memory>> {
    // SAFETY: the same contract.
    unsafe { create_with_properties(context, &[], flags, format, description, host) }
}

/// For the calls of OpenCL 1.0, which have one error code for any fault of size or pitch.
unsafe fn create_by_size(
    context: &Object<Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    image_type: cl_mem_object_type,
    [image_width, image_height, image_depth]: [usize; 3],
    [image_row_pitch, image_slice_pitch]: [usize; 2],
    host: *mut u8,
) -> Result<Shared<Memory>> {
    let description = cl_image_desc {
        image_type,
        image_width,
        image_height,
        image_depth,
        image_array_size: 0,
        image_row_pitch,
        image_slice_pitch,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    };
    // SAFETY: the same contract.
    unsafe { create(context, flags, format, Some(&description), host) }.map_err(|error| match error.code {
        CL_INVALID_IMAGE_DESCRIPTOR => Error::new(CL_INVALID_IMAGE_SIZE, error.message),
        _ => error,
    })
}

pub unsafe fn create_2d(
    context: &Object<Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: *mut u8,
) -> Result<Shared<Memory>> {
    // SAFETY: the same contract.
    unsafe { create_by_size(context, flags, format, CL_MEM_OBJECT_IMAGE2D, [width, height, 1], [row_pitch, 0], host) }
}

pub unsafe fn create_3d(
    context: &Object<Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: *mut u8,
) -> Result<Shared<Memory>> {
    require!(depth > 1, CL_INVALID_IMAGE_SIZE, "this call needs a depth of at least 2");
    let (size, pitches) = ([width, height, depth], [row_pitch, slice_pitch]);
    // SAFETY: the same contract.
    unsafe { create_by_size(context, flags, format, CL_MEM_OBJECT_IMAGE3D, size, pitches, host) }
}

pub fn get_formats(
    _: &Object<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    formats: OutList<cl_image_format>,
) -> Result<()> {
    memory::check_flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let shape = shape_of(kind, CL_INVALID_VALUE)?;
    formats.check_room(1)?;
    let flags = if flags & memory::KERNEL_ACCESS == 0 { flags | CL_MEM_READ_WRITE } else { flags };
    let supported: Vec<_> = Format::all().filter(|&format| is_supported(format, shape, flags)).collect();
    formats.set(supported.into_iter().map(describe));
    Ok(())
}

pub fn get_info(memory: &Object<Memory>, info: Info) -> Result<Answered> {
    let image = memory.image()?;
    let &Geometry { shape, size, row_pitch, slice_pitch } = image.geometry();
    let (height, depth, layers) = match shape {
        Shape::Line | Shape::Buffer => (0, 0, 0),
        Shape::LineArray => (0, 0, size[1]),
        Shape::Plane => (size[1], 0, 0),
        Shape::PlaneArray => (size[1], 0, size[2]),
        Shape::Volume => (size[1], size[2], 0),
    };
    match info.name {
        CL_IMAGE_FORMAT => info.value::<cl_image_format>(describe(image.format())),
        CL_IMAGE_ELEMENT_SIZE => info.value::<usize>(image.format().pixel_bytes()),
        CL_IMAGE_ROW_PITCH => info.value::<usize>(row_pitch),
        CL_IMAGE_SLICE_PITCH => info.value::<usize>(if shape.has_slices() { slice_pitch } else { 0 }),
        CL_IMAGE_WIDTH => info.value::<usize>(size[0]),
        CL_IMAGE_HEIGHT => info.value::<usize>(height),
        CL_IMAGE_DEPTH => info.value::<usize>(depth),
        CL_IMAGE_ARRAY_SIZE => info.value::<usize>(layers),
        CL_IMAGE_BUFFER => {
            let buffer = memory.parent.as_deref().filter(|parent| parent.buffer().is_ok());
            info.value::<cl_mem>(buffer.map_or(null_mut(), Object::handle))
        }
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => info.value::<cl_uint>(0),
        _ => info.unknown(),
    }
}
