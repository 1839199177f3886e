//! The dispatch table, handles, reference counts and callbacks.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use opencl_sys::*;

use crate::host::{Handle, Host, TABLE, set_argument};

#[test]
fn every_slot_is_filled() {
    assert_eq!(size_of_val(*TABLE), 150 * size_of::<usize>());
    // SAFETY: the table is that many function pointers.
    let slots = unsafe { &*std::ptr::from_ref(*TABLE).cast::<[usize; 150]>() };
    assert!(!slots.contains(&0));
}

#[test]
fn a_handle_of_another_type_is_refused() {
    let host = Host::new();
    assert_eq!(cl!(clRetainContext(host.queue)), CL_INVALID_CONTEXT);
    assert_eq!(cl!(clFinish(host.context)), CL_INVALID_COMMAND_QUEUE);
    assert_eq!(cl!(clReleaseMemObject(host.device)), CL_INVALID_MEM_OBJECT);
    assert_eq!(cl!(clRetainEvent(null_mut())), CL_INVALID_EVENT);
    let mut foreign = [0usize; 4];
    assert_eq!(cl!(clRetainKernel(foreign.as_mut_ptr().cast())), CL_INVALID_KERNEL);
}

#[test]
fn a_released_object_lives_on_in_its_users_and_can_be_retained_again() {
    let host = Host::new();
    let kernel = host.kernel("kernel void nothing(void) {}", c"nothing");
    let program = ask!(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM) -> Handle);
    assert_eq!(cl!(clReleaseProgram(program)), CL_INVALID_PROGRAM);
    ok!(clRetainProgram(program));
    assert_eq!(cl!(clBuildProgram(program, 0, null(), null(), None, null_mut())), CL_INVALID_OPERATION);
    ok!(clReleaseKernel(kernel));
    assert_eq!(ask!(clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT) -> u32), 1);
    ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
    ok!(clReleaseProgram(program));
}

#[test]
fn destructor_callbacks_wait_for_commands_but_not_for_kernels() {
    static GONE: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    extern "C" fn record(handle: Handle, _: *mut c_void) {
        GONE.lock().unwrap().push(handle as usize);
    }
    let host = Host::new();
    let (context, buffer, gate) = (host.context, host.buffer(&[0]), make!(clCreateUserEvent(host.context)));
    ok!(clSetContextDestructorCallback(context, Some(record), null_mut()));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(record), null_mut()));
    let kernel = host.kernel("kernel void mark(global int *value) { *value = 1; }", c"mark");
    assert_eq!(set_argument(kernel, 0, buffer), CL_SUCCESS);
    ok!(clEnqueueTask(host.queue, kernel, 1, &gate, null_mut()));
    ok!(clReleaseMemObject(buffer));
    assert!(GONE.lock().unwrap().is_empty());
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(host.queue));
    assert_eq!(*GONE.lock().unwrap(), [buffer as usize]);
    assert_eq!(host.launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseEvent(gate));
    drop(host);
    assert_eq!(*GONE.lock().unwrap(), [buffer as usize, context as usize]);
}

#[test]
fn the_contexts_callback_explains_a_failed_call() {
    static HEARD: Mutex<String> = Mutex::new(String::new());
    unsafe extern "C" fn record(text: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
        // SAFETY: the driver passes a string.
        *HEARD.lock().unwrap() = unsafe { CStr::from_ptr(text) }.to_string_lossy().into();
    }
    let context = make!(clCreateContextFromType(null(), CL_DEVICE_TYPE_ALL, Some(record), null_mut()));
    assert_eq!(try_make!(clCreateBuffer(context, 0, 0, null_mut())), Err(CL_INVALID_BUFFER_SIZE));
    let heard = HEARD.lock().unwrap().clone();
    assert!(heard.starts_with("clCreateBuffer failed with error -61: ") && heard.ends_with("not 0"), "{heard}");
}

#[test]
fn a_failed_link_leaves_a_program_with_the_log() {
    let host = Host::new();
    let object = host.program("int absent(void); kernel void use(global int *value) { *value = absent(); }");
    ok!(clCompileProgram(object, 0, null(), null(), 0, null(), null_mut(), None, null_mut()));
    let (mut status, mut log) = (0, [0u8; 512]);
    let linked = cl!(clLinkProgram(host.context, 0, null(), null(), 1, &object, None, null_mut(), &mut status));
    assert_eq!(status, CL_LINK_PROGRAM_FAILURE);
    ok!(clGetProgramBuildInfo(
        linked,
        host.device,
        CL_PROGRAM_BUILD_LOG,
        log.len(),
        log.as_mut_ptr().cast(),
        null_mut()
    ));
    assert!(String::from_utf8_lossy(&log).contains("absent"));
}

#[test]
fn an_arguments_type_qualifier_has_64_bits() {
    let host = Host::new();
    let kernel = host.kernel("kernel void take(const global int *restrict values) {}", c"take");
    let qualifiers = ask!(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER) -> u64);
    assert_eq!(qualifiers, u64::from(CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
}
