//! Draws the Mandelbrot set through the OpenCL API, writes it as a PNG and prints how long that took.
//!
//! `cargo run --release --bin mandelbrot [FILE]`

mod driver;

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use opencl_sys::{CL_DEVICE_TYPE_DEFAULT, CL_MEM_WRITE_ONLY, CL_TRUE, cl_int};

const SOURCE: &str = include_str!("mandelbrot.cl");
const SIZE: [usize; 2] = [1920, 1280];
const ITERATION_LIMIT: cl_int = 500;
const LAUNCHES: usize = 5;

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1).map_or_else(|| "mandelbrot.png".into(), PathBuf::from);
    let saved = draw().and_then(|pixels| {
        save(&path, &pixels).map_err(|error| format!("cannot write {}: {error}", path.display()).into())
    });
    match saved {
        Ok(()) => println!("wrote {}", path.display()),
        Err(error) => {
            eprintln!("mandelbrot: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn draw() -> Result<Vec<u8>, Box<dyn Error>> {
    let (platform, api) = driver::load()?;
    // `call` is for functions that return a status, and `create` for those that write one through their last argument.
    macro_rules! call {
        ($function:ident($($argument:expr),*)) => {
            driver::check(stringify!($function), api.$function.expect("every slot is filled")($($argument),*))?
        };
    }
    macro_rules! create {
        ($function:ident($($argument:expr),*)) => {{
            let mut status = 0;
            let handle = api.$function.expect("every slot is filled")($($argument,)* &mut status);
            driver::check(stringify!($function), status).map(|()| handle)?
        }};
    }
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let mut pixels = vec![0u8; SIZE[0] * SIZE[1] * 4];

    // SAFETY: every call follows the OpenCL API, and the kernel writes only the pixel of its work-item.
    unsafe {
        let mut device = null_mut();
        call!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &mut device, null_mut()));
        let context = create!(clCreateContext(null(), 1, &device, None, null_mut()));
        let queue = create!(clCreateCommandQueue(context, device, 0));
        let buffer = create!(clCreateBuffer(context, CL_MEM_WRITE_ONLY, pixels.len(), null_mut()));

        let start = Instant::now();
        let program = create!(clCreateProgramWithSource(context, 1, &mut SOURCE.as_ptr().cast(), &SOURCE.len()));
        call!(clBuildProgram(program, 1, &device, c"".as_ptr(), None, null_mut()));
        let kernel = create!(clCreateKernel(program, c"mandelbrot".as_ptr()));
        println!("build         {:8.2} ms", milliseconds(start.elapsed()));

        let limit = ITERATION_LIMIT;
        call!(clSetKernelArg(kernel, 0, size_of_val(&buffer), (&raw const buffer).cast()));
        call!(clSetKernelArg(kernel, 1, size_of_val(&limit), (&raw const limit).cast()));
        let mut times = Vec::new();
        for _ in 0..LAUNCHES {
            let start = Instant::now();
            call!(clEnqueueNDRangeKernel(queue, kernel, 2, null(), SIZE.as_ptr(), null(), 0, null(), null_mut()));
            call!(clFinish(queue));
            times.push(milliseconds(start.elapsed()));
        }
        println!("first launch  {:8.2} ms, with code generation", times[0]);
        let best = times.into_iter().fold(f64::INFINITY, f64::min);
        println!("best launch   {best:8.2} ms for {} x {} pixels", SIZE[0], SIZE[1]);

        let target = pixels.as_mut_ptr().cast();
        call!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, pixels.len(), target, 0, null(), null_mut()));
        call!(clReleaseKernel(kernel));
        call!(clReleaseProgram(program));
        call!(clReleaseMemObject(buffer));
        call!(clReleaseCommandQueue(queue));
        call!(clReleaseContext(context));
    }
    Ok(pixels)
}

fn save(path: &Path, pixels: &[u8]) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), SIZE[0] as u32, SIZE[1] as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()
}
