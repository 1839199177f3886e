//! Image reads and writes in kernels, on every back end: each format against the host's own encoder, and each shape
//! and sampler against a reference that takes one coordinate at a time.

use weftcl_runtime::{
    Addressing, Argument, Backend, Buffer, ChannelOrder, ChannelType, Color, Device, Format, Geometry, Grid, Image,
    Program, Queue, Result, Sampler, Shape,
};

const SOURCE: &str = r"
#define TRANSFERS(name, suffix, I, T, lanes)                                                            \
    kernel void write_##name(write_only I image, global const T *color) {                               \
        write_image##suffix(image, (int2)((int)get_global_id(0) - 1, 0), (*color)lanes);                \
    }                                                                                                   \
    kernel void read_##name(read_only I image, global T *colors) {                                      \
        colors[get_global_id(0)] = read_image##suffix(image, (int2)((int)get_global_id(0) - 1, 0));     \
    }
TRANSFERS(float, f, image2d_t, float4, )
TRANSFERS(int, i, image2d_t, int4, )
TRANSFERS(uint, ui, image2d_t, uint4, )
TRANSFERS(depth, f, image2d_depth_t, float4, .x)

#define SAMPLE(name, I, lanes)                                                                          \
    kernel void name(read_only I image, sampler_t sampler, global const float4 *at, global float *out) { \
        out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].lanes).x;              \
    }
SAMPLE(Line, image1d_t, x)
SAMPLE(LineArray, image1d_array_t, xy)
SAMPLE(Plane, image2d_t, xy)
SAMPLE(PlaneArray, image2d_array_t, xyzw)
SAMPLE(Volume, image3d_t, xyzw)
";

struct Runner {
    program: Program,
    queue: Queue,
    backend: &'static str,
}

impl Runner {
    fn each() -> impl Iterator<Item = Self> {
        Backend::available().map(|backend| {
            let device = Device::with_backend(backend);
            let program = Program::build(&device, SOURCE, "").unwrap();
            Self { program, queue: Queue::new(&device), backend: backend.name() }
        })
    }

    fn run(&self, kernel: &str, items: usize, arguments: &[Argument<'_>]) -> Result<()> {
        self.queue.run(self.program.kernel(kernel)?.launch(&Grid::new(&[items]), arguments)?)?;
        Ok(())
    }

    /// The colours of a row, after that of the pixel before it and before that of the pixel after it.
    fn read_row(&self, kind: &str, image: &Image) -> Result<Vec<[u32; 4]>> {
        let items = image.geometry().size[0] + 2;
        let colors = Buffer::new(16 * items)?;
        self.run(&format!("read_{kind}"), items, &[image.into(), (&colors).into()])?;
        Ok(self.queue.read::<u32>(&colors)?.as_chunks().0.to_vec())
    }
}

/// What a read gives of a stored colour.
fn as_read(order: ChannelOrder, [red, green, blue, alpha]: [f64; 4]) -> [f64; 4] {
    match order {
        ChannelOrder::R => [red, 0.0, 0.0, 1.0],
        ChannelOrder::A => [0.0, 0.0, 0.0, alpha],
        ChannelOrder::Rg => [red, green, 0.0, 1.0],
        ChannelOrder::Ra => [red, 0.0, 0.0, alpha],
        ChannelOrder::Rgb => [red, green, blue, 1.0],
        ChannelOrder::Luminance => [red, red, red, 1.0],
        ChannelOrder::Intensity | ChannelOrder::Depth => [red; 4],
        _ => [red, green, blue, alpha],
    }
}

/// The kernels' name for a format's kind of colour, a colour to write, and about what is kept of it.
fn sample_color(format: Format) -> (&'static str, [u32; 4], [f64; 4]) {
    use ChannelType::*;
    let floats = [0.3, -0.7, 1.5, 0.8];
    let kind = if format.order() == ChannelOrder::Depth { "depth" } else { "float" };
    let float = |low, high| (kind, floats.map(f32::to_bits), floats.map(|value| f64::from(value).clamp(low, high)));
    let integers = [100, -70_000, 70_000, -5];
    let bits = integers.map(i32::cast_unsigned);
    let signed = |high: i32| ("int", bits, integers.map(|value| value.clamp(!high, high).into()));
    let unsigned = |high: u32| ("uint", bits, bits.map(|value| value.min(high).into()));
    match format.channel() {
        SignedInt8 => signed(i8::MAX.into()),
        SignedInt16 => signed(i16::MAX.into()),
        SignedInt32 => signed(i32::MAX),
        UnsignedInt8 => unsigned(u8::MAX.into()),
        UnsignedInt16 => unsigned(u16::MAX.into()),
        UnsignedInt32 => unsigned(u32::MAX),
        HalfFloat | Float => float(-2.0, 2.0),
        SnormInt8 | SnormInt16 => float(-1.0, 1.0),
        _ => float(0.0, 1.0),
    }
}

#[test]
fn every_format_is_written_and_read() -> Result<()> {
    const WIDTH: usize = 19;
    for runner in Runner::each() {
        for format in Format::all().filter(|format| format.is_writable()) {
            let (kind, color, kept) = sample_color(format);
            let place = format!("{format:?} on {}", runner.backend);
            // The second row shows that writes beside the first go nowhere.
            let blank = || {
                let pixels = Buffer::from_slice(&vec![0_u8; 2 * WIDTH * format.pixel_bytes()])?;
                Image::over(pixels, format, Geometry::new(Shape::Plane, [WIDTH, 2, 1]))
            };
            let (written, filled) = (blank()?, blank()?);
            let arguments = [(&written).into(), Argument::Buffer(&Buffer::from_slice(&color)?)];
            runner.run(&format!("write_{kind}"), WIDTH + 2, &arguments)?;
            runner.queue.run(filled.fill([0; 3], [WIDTH, 1, 1], Color(color))?)?;
            assert_eq!(
                runner.queue.read::<u8>(written.buffer())?,
                runner.queue.read::<u8>(filled.buffer())?,
                "{place}"
            );

            for (index, bits) in runner.read_row(kind, &filled)?.into_iter().enumerate() {
                let actual = bits.map(|bits| match kind {
                    "int" => bits.cast_signed().into(),
                    "uint" => bits.into(),
                    _ => f64::from(f32::from_bits(bits)),
                });
                let expected = as_read(format.order(), if (1..=WIDTH).contains(&index) { kept } else { [0.0; 4] });
                let is_close = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 0.02);
                assert!(is_close, "{place}: read {index} gave {actual:?}, not {expected:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn srgb_bytes_become_linear() -> Result<()> {
    let format = Format::new(ChannelOrder::Srgba, ChannelType::UnormInt8).unwrap();
    let pixels: Vec<u8> = (0..=255).flat_map(|byte| [byte; 4]).collect();
    let image = Image::over(Buffer::from_slice(&pixels)?, format, Geometry::new(Shape::Plane, [256, 1, 1]))?;
    for runner in Runner::each() {
        for (byte, [red, green, blue, alpha]) in (0..256).zip(runner.read_row("float", &image)?.split_off(1)) {
            let encoded = f64::from(byte) / 255.0;
            let linear = if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) };
            assert_eq!([red, green, blue].map(f32::from_bits), [linear as f32; 3], "on {}", runner.backend);
            assert!((f64::from(f32::from_bits(alpha)) - encoded).abs() < 1e-7);
        }
    }
    Ok(())
}

/// The pixels along one axis that a read blends, and their weights. The border is left out, being zero.
fn taps(sampler: Sampler, coordinate: f64, size: usize) -> Vec<(usize, f64)> {
    let size = size as i64;
    let at = if sampler.normalized { coordinate * size as f64 } else { coordinate };
    let (first, past) = ((at - 0.5).floor(), (at - 0.5).rem_euclid(1.0));
    let unaddressed =
        if sampler.linear { vec![(first, 1.0 - past), (first + 1.0, past)] } else { vec![(at.floor(), 1.0)] };
    let address = |index: i64| match sampler.addressing {
        Addressing::None | Addressing::Clamp => (0..size).contains(&index).then_some(index),
        Addressing::ClampToEdge => Some(index.clamp(0, size - 1)),
        Addressing::Repeat => Some(index.rem_euclid(size)),
        Addressing::MirroredRepeat => Some(index.rem_euclid(2 * size).min((!index).rem_euclid(2 * size))),
    };
    unaddressed.into_iter().filter_map(|(index, weight)| Some((address(index as i64)? as usize, weight))).collect()
}

/// A read of an image in which each pixel holds one more than its number.
fn reference(geometry: &Geometry, sampler: Sampler, at: [f32; 4]) -> f64 {
    let (dimensions, is_array) = match geometry.shape {
        Shape::Line | Shape::Buffer => (1, false),
        Shape::LineArray => (1, true),
        Shape::Plane => (2, false),
        Shape::PlaneArray => (2, true),
        Shape::Volume => (3, false),
    };
    let mut pixels = vec![(0, 1.0)];
    for axis in (0..dimensions + usize::from(is_array)).rev() {
        let (coordinate, size) = (f64::from(at[axis]), geometry.size[axis]);
        let layer = (coordinate.round_ties_even() as usize).min(size - 1);
        let taps = if axis < dimensions { taps(sampler, coordinate, size) } else { vec![(layer, 1.0)] };
        let spread = |(number, weight)| taps.iter().map(move |(index, share)| (number * size + index, weight * share));
        pixels = pixels.into_iter().flat_map(spread).collect();
    }
    pixels.into_iter().map(|(number, weight)| (number + 1) as f64 * weight).sum()
}

fn samplers() -> impl Iterator<Item = Sampler> {
    use Addressing::*;
    let modes = [None, ClampToEdge, Clamp].map(|mode| (mode, false)).into_iter();
    let modes = modes.chain([ClampToEdge, Clamp, Repeat, MirroredRepeat].map(|mode| (mode, true)));
    modes.flat_map(|(addressing, normalized)| [false, true].map(|linear| Sampler { normalized, addressing, linear }))
}

#[test]
fn every_sampler_reads_every_shape() -> Result<()> {
    let format = Format::new(ChannelOrder::R, ChannelType::Float).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    // An odd number of 64ths times a size here is never on a pixel's edge, where mirroring changes what is nearest.
    let mut coordinates: Vec<f32> = (0..400).map(|_| (2 * random.i16(-100..200) + 1) as f32 / 64.0).collect();
    coordinates.extend([[1e10; 4], [-1e10; 4]].as_flattened());
    let defined = coordinates.len() / 4;
    // Reads at these are undefined, but must stay within the image.
    coordinates.extend([[f32::NAN; 4], [f32::INFINITY; 4], [f32::NEG_INFINITY; 4]].as_flattened());
    let (at, out) = (Buffer::from_slice(&coordinates)?, Buffer::new(coordinates.len())?);
    let shapes = [
        (Shape::Line, [5, 1, 1]),
        (Shape::LineArray, [5, 3, 1]),
        (Shape::Plane, [5, 3, 1]),
        (Shape::PlaneArray, [1, 3, 4]),
        (Shape::Volume, [5, 3, 4]),
    ];
    for runner in Runner::each() {
        for (shape, size) in shapes {
            let count = size.iter().product::<usize>();
            let pixels: Vec<f32> = (1..=count).map(|number| number as f32).collect();
            let image = Image::over(Buffer::from_slice(&pixels)?, format, Geometry::new(shape, size))?;
            for sampler in samplers() {
                let arguments = [(&image).into(), Argument::Sampler(sampler), (&at).into(), (&out).into()];
                runner.run(&format!("{shape:?}"), coordinates.len() / 4, &arguments)?;
                let values = runner.queue.read::<f32>(&out)?;
                for (index, (&actual, &at)) in values.iter().zip(coordinates.as_chunks().0).enumerate() {
                    let is_right = if index < defined {
                        (f64::from(actual) - reference(image.geometry(), sampler, at)).abs() < 1e-4
                    } else {
                        (0.0..=count as f32).contains(&actual)
                    };
                    assert!(is_right, "{shape:?}, {sampler:?} on {}: {actual} at {at:?}", runner.backend);
                }
            }
        }
    }
    Ok(())
}
