//! Commands whose meaning lies in the ICD layer: host pointers, pitches, shared virtual memory and native kernels.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::host::{Handle, Host, set_argument};

const TWICE: &str = "kernel void twice(global int *values) { values[get_global_id(0)] *= 2; }";

#[test]
fn a_host_pointer_is_used_in_place_through_a_sub_buffer() {
    let (host, mut values) = (Host::new(), [1; 40]);
    let address = values.as_mut_ptr();
    let buffer = make!(clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, 160, address.cast()));
    let view = make!(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, [128usize, 8].as_ptr().cast()));
    let kernel = host.kernel(TWICE, c"twice");
    assert_eq!([set_argument(kernel, 0, view), host.launch(kernel, 2)], [CL_SUCCESS; 2]);
    let mapped = make!(clEnqueueMapBuffer(host.queue, view, CL_TRUE, CL_MAP_READ, 4, 4, 0, null(), null_mut()));
    assert_eq!(mapped, address.wrapping_add(33).cast());
    assert_eq!(values[31..35], [1, 2, 2, 1]);
    ok!(clEnqueueUnmapMemObject(host.queue, view, mapped, 0, null(), null_mut()));
    assert_eq!(ask!(clGetMemObjectInfo(view, CL_MEM_MAP_COUNT) -> u32), 0);
}

#[test]
fn interleaved_rectangles_of_one_buffer_do_not_overlap() {
    let host = Host::new();
    let buffer = host.buffer(&[1, 0, 2, 0, 3, 0]);
    let [from, to, region] = [&[0usize; 3], &[4, 0, 0], &[4, 3, 1]].map(|sizes| sizes.as_ptr());
    ok!(clEnqueueCopyBufferRect(host.queue, buffer, buffer, from, to, region, 8, 0, 8, 0, 0, null(), null_mut()));
    assert_eq!(host.read(buffer), [1, 1, 2, 2, 3, 3]);
}

#[test]
fn the_layers_of_a_1d_array_are_a_slice_pitch_apart() {
    let (host, mut pixels, mut read) = (Host::new(), [1, 2, 0, 3, 4, 0], [0; 4]);
    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_SIGNED_INT32 };
    let description = cl_image_desc {
        image_type: CL_MEM_OBJECT_IMAGE1D_ARRAY,
        image_width: 2,
        image_height: 0,
        image_depth: 0,
        image_array_size: 2,
        image_row_pitch: 0,
        image_slice_pitch: 12,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    };
    let image =
        make!(clCreateImage(host.context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels.as_mut_ptr().cast()));
    let [origin, region] = [&[1usize, 0, 0], &[1, 2, 1]].map(|sizes| sizes.as_ptr());
    ok!(clEnqueueReadImage(
        host.queue,
        image,
        CL_TRUE,
        origin,
        region,
        0,
        8,
        read.as_mut_ptr().cast(),
        0,
        null(),
        null_mut()
    ));
    assert_eq!(read, [2, 0, 4, 0]);
}

#[test]
fn kernels_take_pointers_into_allocations_and_into_the_hosts_own_memory() {
    let (host, mut values) = (Host::new(), [5i32; 4]);
    let (kernel, own) = (host.kernel(TWICE, c"twice"), values.as_mut_ptr().cast::<c_void>());
    let mut shared = cl!(clSVMAlloc(host.context, 0, 16, 0));
    ok!(clEnqueueSVMMemcpy(host.queue, CL_FALSE, shared, own, 16, 0, null(), null_mut()));
    ok!(clSetKernelArgSVMPointer(kernel, 0, shared.wrapping_byte_add(8)));
    assert_eq!(host.launch(kernel, 2), CL_SUCCESS);
    ok!(clEnqueueSVMMemcpy(host.queue, CL_FALSE, own, shared, 16, 0, null(), null_mut()));
    ok!(clSetKernelArgSVMPointer(kernel, 0, own));
    assert_eq!(host.launch(kernel, 3), CL_SUCCESS);
    ok!(clEnqueueSVMFree(host.queue, 1, &mut shared, None, null_mut(), 0, null(), null_mut()));
    ok!(clFinish(host.queue));
    assert_eq!(values, [10, 10, 20, 10]);
}

#[test]
fn a_native_kernel_gets_a_copy_of_its_arguments_with_buffers_as_pointers() {
    #[repr(C)]
    struct Arguments(i32, Handle);
    unsafe extern "C" fn store(arguments: *mut c_void) {
        // SAFETY: the driver passes the arguments below, with the handle replaced by the buffer's address.
        unsafe {
            let Arguments(value, address) = arguments.cast::<Arguments>().read();
            address.cast::<i32>().write(value);
        }
    }
    let host = Host::new();
    let (buffer, gate) = (host.buffer(&[0]), make!(clCreateUserEvent(host.context)));
    let mut arguments = Arguments(7, buffer);
    let (mut place, block) = ((&raw const arguments.1).cast(), (&raw mut arguments).cast());
    ok!(clEnqueueNativeKernel(host.queue, Some(store), block, 16, 1, &buffer, &mut place, 1, &gate, null_mut()));
    std::hint::black_box(&mut arguments).0 = 8;
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(host.read(buffer), [7]);
}

#[test]
fn a_blocking_command_behind_a_failed_event_fails() {
    let (host, mut value) = (Host::new(), 0i32);
    let (buffer, gate, to) = (host.buffer(&[1]), make!(clCreateUserEvent(host.context)), (&raw mut value).cast());
    ok!(clSetUserEventStatus(gate, -42));
    let status = cl!(clEnqueueReadBuffer(host.queue, buffer, CL_TRUE, 0, 4, to, 1, &gate, null_mut()));
    assert_eq!((status, value), (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, 0));
    assert_eq!(ask!(clGetEventInfo(gate, CL_EVENT_COMMAND_EXECUTION_STATUS) -> i32), -42);
    assert_eq!(host.read(buffer), [1]);
}
