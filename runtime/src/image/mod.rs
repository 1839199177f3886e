//! Images and samplers. An image is a buffer with a format and a geometry; its pixels lie in rows, untiled.

mod format;

use ir::abi::{self, ImageDescriptor};

pub use format::{ChannelOrder, ChannelType, Color, Format};

use crate::{Buffer, Command, ErrorKind, Extent, ImageKind, Place, Result};

/// What an image's coordinates mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `x`.
    Line,
    /// `x`, over a buffer.
    Buffer,
    /// `x` and layer.
    LineArray,
    /// `x` and `y`.
    Plane,
    /// `x`, `y` and layer.
    PlaneArray,
    /// `x`, `y` and `z`.
    Volume,
}

impl Shape {
    /// The largest size along each coordinate.
    pub const fn limits(self) -> [usize; 3] {
        const SIDE: usize = 32768;
        const LAYERS: usize = 2048;
        match self {
            Self::Line => [SIDE, 1, 1],
            Self::Buffer => [1 << 27, 1, 1],
            Self::LineArray => [SIDE, LAYERS, 1],
            Self::Plane => [SIDE, SIDE, 1],
            Self::PlaneArray => [SIDE, SIDE, LAYERS],
            Self::Volume => [2048; 3],
        }
    }

    /// Whether it has slices or layers.
    pub const fn has_slices(self) -> bool {
        matches!(self, Self::LineArray | Self::PlaneArray | Self::Volume)
    }
}

/// How many pixels an image has, and where they lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// What the coordinates mean.
    pub shape: Shape,
    /// Along each coordinate; 1 for those that the shape lacks.
    pub size: [usize; 3],
    /// The bytes between rows, or 0 for no gaps.
    pub row_pitch: usize,
    /// The bytes between slices or layers, or 0 for no gaps.
    pub slice_pitch: usize,
}

impl Geometry {
    /// A geometry without gaps.
    pub const fn new(shape: Shape, size: [usize; 3]) -> Self {
        Self { shape, size, row_pitch: 0, slice_pitch: 0 }
    }

    /// Checks the size, and gives pitches of 0 their meaning.
    pub fn resolve(self, format: Format) -> Result<Self> {
        let Self { shape, size, .. } = self;
        if size.contains(&0) || size.iter().zip(shape.limits()).any(|(&size, limit)| size > limit) {
            let message = format!("an image of {size:?} pixels is empty or larger than {:?}", shape.limits());
            return Err(ErrorKind::ImageSize.because(message));
        }
        let pitch = |name: &str, given: usize, least: usize| match given {
            0 => Ok(least),
            _ if given >= least => Ok(given),
            _ => Err(ErrorKind::ImageLayout.because(format!("a {name} pitch of {given} is less than {least}"))),
        };
        let row_pitch = pitch("row", self.row_pitch, size[0] * format.pixel_bytes())?;
        let slice_bytes = row_pitch.saturating_mul(if shape == Shape::LineArray { 1 } else { size[1] });
        // Kernels number the pixels of a slice in 32 bits.
        if !row_pitch.is_multiple_of(format.pixel_bytes()) || slice_bytes / format.pixel_bytes() > i32::MAX as usize {
            let message = format!("a row pitch of {row_pitch} splits a pixel, or gives a slice 2^31 pixels or more");
            return Err(ErrorKind::ImageLayout.because(message));
        }
        let slice_pitch = pitch("slice", if shape.has_slices() { self.slice_pitch } else { 0 }, slice_bytes)?;
        Ok(Self { shape, size, row_pitch, slice_pitch })
    }

    /// The memory that a resolved geometry takes.
    pub fn bytes(&self) -> usize {
        self.slice_pitch.saturating_mul(self.size[if self.shape == Shape::LineArray { 1 } else { 2 }])
    }

    /// The bytes between steps of the second coordinate, and of the third.
    pub fn strides(&self) -> [usize; 2] {
        [if self.shape == Shape::LineArray { self.slice_pitch } else { self.row_pitch }, self.slice_pitch]
    }
}

/// Pixels that kernels read and write. Clones refer to the same pixels.
#[derive(Clone)]
pub struct Image {
    buffer: Buffer,
    format: Format,
    geometry: Geometry,
}

impl Image {
    /// An image whose pixels are anything.
    pub fn new(format: Format, geometry: Geometry) -> Result<Self> {
        Self::over(Buffer::new(geometry.resolve(format)?.bytes())?, format, geometry)
    }

    /// An image whose pixels are a buffer's first bytes.
    pub fn over(buffer: Buffer, format: Format, geometry: Geometry) -> Result<Self> {
        let geometry = geometry.resolve(format)?;
        if geometry.bytes() > buffer.size() {
            let message = format!("an image of {} bytes does not fit a buffer of {}", geometry.bytes(), buffer.size());
            return Err(ErrorKind::ImageLayout.because(message));
        }
        Ok(Self { buffer, format, geometry })
    }

    /// The memory of its pixels.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// How a pixel is stored.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its resolved geometry.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The type of the kernel parameters that take it.
    pub fn kind(&self) -> ImageKind {
        match (self.geometry.shape, self.format.order() == ChannelOrder::Depth) {
            (Shape::Line, _) => ImageKind::Image1d,
            (Shape::Buffer, _) => ImageKind::Image1dBuffer,
            (Shape::LineArray, _) => ImageKind::Image1dArray,
            (Shape::Plane, false) => ImageKind::Image2d,
            (Shape::Plane, true) => ImageKind::Image2dDepth,
            (Shape::PlaneArray, false) => ImageKind::Image2dArray,
            (Shape::PlaneArray, true) => ImageKind::Image2dArrayDepth,
            (Shape::Volume, _) => ImageKind::Image3d,
        }
    }

    /// The box of bytes that `size` pixels at `origin` take, as one end of a transfer.
    pub fn region(&self, origin: [usize; 3], size: [usize; 3]) -> Result<(Place, Extent)> {
        let whole = self.geometry.size;
        if (0..3).any(|axis| size[axis] == 0 || origin[axis].saturating_add(size[axis]) > whole[axis]) {
            let message = format!("{size:?} pixels at {origin:?} are no region of an image of {whole:?}");
            return Err(ErrorKind::Value.because(message));
        }
        let [row_stride, slice_stride] = self.geometry.strides();
        let in_bytes = |[x, y, z]: [usize; 3]| [x * self.format.pixel_bytes(), y, z];
        Ok((self.buffer.at(0).within(row_stride, slice_stride, in_bytes(origin)), in_bytes(size)))
    }

    /// The command that sets `size` pixels at `origin` to one colour.
    pub fn fill(&self, origin: [usize; 3], size: [usize; 3], color: Color) -> Result<Command> {
        let (place, extent) = self.region(origin, size)?;
        Command::fill(place, &self.format.encode(color), extent)
    }

    pub(crate) fn descriptor(&self) -> ImageDescriptor {
        let Geometry { shape, size, row_pitch, slice_pitch } = self.geometry;
        let [width, second, third] = size.map(|size| size as u32);
        let (height, depth, array_size) = match shape {
            Shape::LineArray => (1, 1, second),
            Shape::PlaneArray => (second, 1, third),
            _ => (second, third, 1),
        };
        ImageDescriptor {
            channel_order: self.format.order() as u32,
            channel_type: self.format.channel() as u32,
            data: self.buffer.address() as u64,
            width,
            height,
            depth,
            array_size,
            row_pitch: row_pitch as u64,
            slice_pitch: slice_pitch as u64,
        }
    }
}

/// What reading outside an image gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Addressing {
    /// Coordinates are promised to be inside.
    #[default]
    None,
    /// The nearest pixel.
    ClampToEdge,
    /// The border colour.
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, flipped each time.
    MirroredRepeat,
}

/// How a kernel reads an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1 rather than count pixels.
    pub normalized: bool,
    /// What reading outside the image gives.
    pub addressing: Addressing,
    /// Whether neighbouring pixels are blended, or the nearest is taken.
    pub linear: bool,
}

impl Sampler {
    pub(crate) fn bits(self) -> u32 {
        use abi::sampler::*;
        let addressing = match self.addressing {
            Addressing::None => 0,
            Addressing::ClampToEdge => ADDRESS_CLAMP_TO_EDGE,
            Addressing::Clamp => ADDRESS_CLAMP,
            Addressing::Repeat => ADDRESS_REPEAT,
            Addressing::MirroredRepeat => ADDRESS_MIRRORED_REPEAT,
        };
        let filter = if self.linear { FILTER_LINEAR } else { FILTER_NEAREST };
        addressing | filter | if self.normalized { NORMALIZED_COORDS } else { 0 }
    }
}
