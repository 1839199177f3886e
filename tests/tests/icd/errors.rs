//! Bad calls, each beside the code that the specification gives it.

use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::host::{Handle, Host, set_argument};

/// Checks the codes of calls that return one, or with `make`, of calls that return an object.
macro_rules! refusals {
    (make $($code:ident: $name:ident $arguments:tt;)*) => {
        $(assert_eq!(try_make!($name $arguments), Err($code), stringify!($name $arguments));)*
    };
    ($($code:ident: $name:ident $arguments:tt;)*) => {
        $(assert_eq!(cl!($name $arguments), $code, stringify!($name $arguments));)*
    };
}

const NOWHERE: Handle = null_mut();

#[test]
fn devices_contexts_and_queues() {
    let Host { device, context, queue } = &Host::new();
    let mut out = [NOWHERE; 2];
    let twice = [CL_CONTEXT_INTEROP_USER_SYNC, 0, CL_CONTEXT_INTEROP_USER_SYNC, 0, 0];
    let too_many = [CL_DEVICE_PARTITION_BY_COUNTS, 1, isize::MAX, 0, 0];
    refusals! {
        CL_INVALID_DEVICE_TYPE: clGetDeviceIDs(NOWHERE, 1 << 20, 1, out.as_mut_ptr(), null_mut());
        CL_DEVICE_NOT_FOUND: clGetDeviceIDs(NOWHERE, CL_DEVICE_TYPE_ACCELERATOR, 1, out.as_mut_ptr(), null_mut());
        CL_INVALID_VALUE: clGetDeviceIDs(NOWHERE, CL_DEVICE_TYPE_ALL, 0, out.as_mut_ptr(), null_mut());
        CL_INVALID_VALUE: clGetDeviceInfo(*device, CL_DEVICE_TYPE, 4, out.as_mut_ptr().cast(), null_mut());
        CL_INVALID_VALUE: clGetDeviceInfo(*device, 0x4000, 0, NOWHERE, null_mut());
        CL_INVALID_DEVICE_PARTITION_COUNT: clCreateSubDevices(*device, too_many.as_ptr(), 0, null_mut(), null_mut());
        CL_INVALID_COMMAND_QUEUE: clGetCommandQueueInfo(*queue, CL_QUEUE_SIZE, 0, NOWHERE, null_mut());
        CL_INVALID_OPERATION: clSetDefaultDeviceCommandQueue(*context, *device, *queue);
        CL_INVALID_CONTEXT: clEnqueueAcquireGLObjects(*queue, 0, null(), 0, null(), null_mut());
    }
    refusals! { make
        CL_INVALID_PROPERTY: clCreateContext(twice.as_ptr(), 1, device, None, NOWHERE);
        CL_INVALID_PLATFORM: clCreateContext([CL_CONTEXT_PLATFORM, 8, 0].as_ptr(), 1, device, None, NOWHERE);
        CL_INVALID_VALUE: clCreateContext(null(), 1, device, None, *device);
        CL_INVALID_VALUE: clCreateCommandQueue(*context, *device, 1 << 30);
        CL_INVALID_QUEUE_PROPERTIES: clCreateCommandQueue(*context, *device, CL_QUEUE_ON_DEVICE | 1);
        CL_INVALID_OPERATION: clCreatePipe(*context, 0, 4, 4, null());
        CL_INVALID_OPERATION: clCreateProgramWithIL(*context, *device, 4);
        CL_INVALID_CONTEXT: clCreateFromGLBuffer(*context, 0, 1);
        CL_INVALID_VALUE: clCreateSampler(*context, CL_TRUE, 0, CL_FILTER_LINEAR);
    }
}

#[test]
fn buffers() {
    let (host, stranger) = (Host::new(), Host::new());
    let (context, queue, buffer) = (host.context, host.queue, host.buffer(&[0; 64]));
    let hidden = make!(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 256, NOWHERE));
    let mut bytes = [0u8; 256];
    let data: Handle = bytes.as_mut_ptr().cast();
    let (region, whole) = (CL_BUFFER_CREATE_TYPE_REGION, [0usize, 256]);
    refusals! { make
        CL_INVALID_VALUE: clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NOWHERE);
        CL_INVALID_BUFFER_SIZE: clCreateBuffer(context, 0, usize::MAX, NOWHERE);
        CL_INVALID_HOST_PTR: clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, NOWHERE);
        CL_INVALID_HOST_PTR: clCreateBuffer(context, 0, 4, data);
        CL_INVALID_PROPERTY: clCreateBufferWithProperties(context, [1, 1, 0].as_ptr(), 0, 4, NOWHERE);
        CL_MISALIGNED_SUB_BUFFER_OFFSET: clCreateSubBuffer(buffer, 0, region, [4usize, 4].as_ptr().cast());
        CL_INVALID_VALUE: clCreateSubBuffer(buffer, 0, region, [128, usize::MAX].as_ptr().cast());
        CL_INVALID_VALUE: clCreateSubBuffer(hidden, CL_MEM_READ_WRITE, region, whole.as_ptr().cast());
        CL_INVALID_VALUE: clCreateSubBuffer(hidden, CL_MEM_HOST_READ_ONLY, region, whole.as_ptr().cast());
        CL_INVALID_OPERATION: clEnqueueMapBuffer(queue, hidden, CL_TRUE, CL_MAP_READ, 0, 4, 0, null(), null_mut());
    }
    refusals! {
        CL_INVALID_VALUE: clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 256, data, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueWriteBuffer(queue, buffer, CL_TRUE, usize::MAX, 2, data, 0, null(), null_mut());
        CL_INVALID_OPERATION: clEnqueueWriteBuffer(queue, hidden, CL_TRUE, 0, 4, data, 0, null(), null_mut());
        CL_INVALID_CONTEXT: clEnqueueReadBuffer(stranger.queue, buffer, CL_TRUE, 0, 4, data, 0, null(), null_mut());
        CL_INVALID_EVENT_WAIT_LIST: clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, data, 1, null(), null_mut());
        CL_INVALID_EVENT_WAIT_LIST: clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, data, 1, &buffer, null_mut());
        CL_MEM_COPY_OVERLAP: clEnqueueCopyBuffer(queue, buffer, buffer, 0, 7, 8, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueFillBuffer(queue, buffer, data, 0, 0, 6, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueFillBuffer(queue, buffer, data, 3, 0, 6, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueFillBuffer(queue, buffer, data, 4, 2, 8, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueUnmapMemObject(queue, buffer, data, 0, null(), null_mut());
    }
}

#[test]
fn images() {
    let host = Host::new();
    let (context, queue, buffer) = (host.context, host.queue, host.buffer(&[0; 64]));
    let format =
        |image_channel_order, image_channel_data_type| cl_image_format { image_channel_order, image_channel_data_type };
    let (bytes, floats) = (format(CL_RGBA, CL_UNORM_INT8), format(CL_R, CL_FLOAT));
    let [first, second] = [bytes, floats].map(|format| make!(clCreateImage2D(context, 0, &format, 4, 4, 0, NOWHERE)));
    refusals! { make
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR: clCreateImage2D(context, 0, null(), 4, 4, 0, NOWHERE);
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR: clCreateImage2D(context, 0, &format(CL_RGB, CL_FLOAT), 4, 4, 0, NOWHERE);
        CL_IMAGE_FORMAT_NOT_SUPPORTED: clCreateImage2D(context, 0, &format(CL_Rx, CL_FLOAT), 4, 4, 0, NOWHERE);
        CL_INVALID_IMAGE_SIZE: clCreateImage2D(context, 0, &bytes, 0, 4, 0, NOWHERE);
        CL_INVALID_IMAGE_SIZE: clCreateImage2D(context, 0, &bytes, usize::MAX, 4, 0, NOWHERE);
        CL_INVALID_IMAGE_SIZE: clCreateImage2D(context, 0, &bytes, 4, 4, 16, NOWHERE);
        CL_INVALID_IMAGE_DESCRIPTOR: clCreateImage(context, 0, &bytes, null(), NOWHERE);
    }
    let [zero, one, wide] = [&[0usize; 3], &[1; 3], &[5, 1, 1]].map(|sizes| sizes.as_ptr());
    refusals! {
        CL_IMAGE_FORMAT_MISMATCH: clEnqueueCopyImage(queue, first, second, zero, zero, one, 0, null(), null_mut());
        CL_MEM_COPY_OVERLAP: clEnqueueCopyImage(queue, first, first, zero, zero, one, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueCopyImageToBuffer(queue, first, buffer, zero, wide, 0, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueCopyImageToBuffer(queue, first, buffer, one, one, 0, 0, null(), null_mut());
        CL_INVALID_VALUE: clEnqueueCopyBufferToImage(queue, buffer, first, 254, zero, one, 0, null(), null_mut());
        CL_INVALID_MEM_OBJECT: clEnqueueCopyBuffer(queue, first, buffer, 0, 0, 4, 0, null(), null_mut());
    }
}

#[test]
fn programs_and_kernels() {
    let host = Host::new();
    let (queue, broken) = (host.queue, host.program("kernel void broken(void) { nonsense; }"));
    let source = "kernel void take(global int *values, int value, local int *scratch) {}";
    let kernel = host.kernel(source, c"take");
    let mut junk = c"not a binary".as_ptr().cast();
    refusals! { make
        CL_INVALID_PROGRAM_EXECUTABLE: clCreateKernel(broken, c"broken".as_ptr());
        CL_INVALID_BINARY: clCreateProgramWithBinary(host.context, 1, &host.device, &12, &mut junk, null_mut());
        CL_INVALID_OPERATION: clLinkProgram(host.context, 0, null(), null(), 1, &broken, None, NOWHERE);
    }
    refusals! {
        CL_INVALID_BUILD_OPTIONS: clBuildProgram(broken, 0, null(), c"-nonsense".as_ptr(), None, NOWHERE);
        CL_BUILD_PROGRAM_FAILURE: clBuildProgram(broken, 0, null(), null(), None, NOWHERE);
        CL_COMPILE_PROGRAM_FAILURE: clCompileProgram(broken, 0, null(), null(), 0, null(), null_mut(), None, NOWHERE);
        CL_INVALID_ARG_INDEX: clSetKernelArg(kernel, 3, 4, null());
        CL_INVALID_ARG_VALUE: clSetKernelArg(kernel, 1, 4, null());
        CL_INVALID_ARG_SIZE: clSetKernelArg(kernel, 2, 0, null());
        CL_INVALID_KERNEL_ARGS: clEnqueueTask(queue, kernel, 0, null(), null_mut());
    }
    assert_eq!(set_argument(kernel, 0, queue), CL_INVALID_MEM_OBJECT);
    assert_eq!(set_argument(kernel, 1, 0u64), CL_INVALID_ARG_SIZE);
    assert_eq!([set_argument(kernel, 0, NOWHERE), set_argument(kernel, 1, 0)], [CL_SUCCESS; 2]);
    ok!(clSetKernelArg(kernel, 2, 4, null()));
    let (huge, side) = ([usize::MAX; 2], [128usize; 2]);
    let launch = |dimensions, offset: *const usize, global: *const usize, local: *const usize| {
        cl!(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, null(), null_mut()))
    };
    assert_eq!(launch(0, null(), &1, null()), CL_INVALID_WORK_DIMENSION);
    assert_eq!(launch(2, null(), huge.as_ptr(), null()), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_eq!(launch(1, huge.as_ptr(), &2, null()), CL_INVALID_GLOBAL_OFFSET);
    assert_eq!(launch(1, null(), &8192, &8192), CL_INVALID_WORK_ITEM_SIZE);
    assert_eq!(launch(2, null(), side.as_ptr(), side.as_ptr()), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(launch(1, null(), &10, &3), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(launch(1, null(), &10, &0), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(launch(1, null(), &0, null()), CL_SUCCESS);
    ok!(clSetKernelArg(kernel, 2, usize::MAX, null()));
    assert_eq!(launch(1, null(), &1, null()), CL_OUT_OF_RESOURCES);
}
