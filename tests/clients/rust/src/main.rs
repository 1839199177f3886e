//! Runs a kernel through each of the `opencl3` and `ocl` crates, on the first device that the loader finds.

use std::error::Error;
use std::ptr::null_mut;

const COUNT: usize = 1001;
const SOURCE: &str = "
    kernel void squares(global int *out, int bias) { int item = get_global_id(0); out[item] = item * item + bias; }
    kernel void cubes(global int *out, int bias) { int item = get_global_id(0); out[item] = item * item * item + bias; }";
const BIAS: i32 = 7;

fn squares_by_opencl3() -> Result<Vec<i32>, Box<dyn Error>> {
    use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
    use opencl3::context::Context;
    use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
    use opencl3::kernel::{ExecuteKernel, Kernel};
    use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY};
    use opencl3::program::Program;
    use opencl3::types::CL_BLOCKING;

    let device = Device::new(*get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("no device")?);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?;
    let kernel = Kernel::create(&Program::create_and_build_from_source(&context, SOURCE, "")?, "squares")?;
    let mut values = vec![0; COUNT];
    // SAFETY: the buffer, the range and `values` have the same length, and the arguments match the kernel's.
    let launch = unsafe {
        let buffer = Buffer::<i32>::create(&context, CL_MEM_WRITE_ONLY, COUNT, null_mut())?;
        let mut call = ExecuteKernel::new(&kernel);
        let launch = call.set_arg(&buffer).set_arg(&BIAS).set_global_work_size(COUNT).enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut values, &[launch.get()])?;
        launch
    };
    assert!(launch.profiling_command_start()? <= launch.profiling_command_end()?);
    Ok(values)
}

fn cubes_by_ocl() -> ocl::Result<Vec<i32>> {
    let program = ocl::ProQue::builder().src(SOURCE).dims(COUNT).build()?;
    let buffer = program.create_buffer::<i32>()?;
    // The builder checks these against the type names that the driver reports.
    let kernel = program.kernel_builder("cubes").arg(&buffer).arg(BIAS).build()?;
    // SAFETY: the buffer is as long as the range.
    unsafe { kernel.enq()? };
    let mut values = vec![0; COUNT];
    buffer.read(&mut values).enq()?;
    Ok(values)
}

fn main() -> Result<(), Box<dyn Error>> {
    let powers = |exponent| (0..COUNT as i32).map(|item| item.pow(exponent) + BIAS).collect::<Vec<_>>();
    assert_eq!(squares_by_opencl3()?, powers(2));
    assert_eq!(cubes_by_ocl()?, powers(3));
    Ok(())
}
