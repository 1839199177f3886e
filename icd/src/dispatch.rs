//! The dispatch table: for each entry point, the function behind it and how its C parameters become Rust values.
//!
//! The compiler checks each line against both the C prototype and the function.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::api::context::{self, Context};
use crate::api::device::{self, Device};
use crate::api::event::{self, Event};
use crate::api::kernel::{self, Kernel};
use crate::api::memory::{self, Memory};
use crate::api::program::{self, Program};
use crate::api::queue::{self, Queue};
use crate::api::sampler::{self, Sampler};
use crate::api::{absent, buffer, build, device_info, image, image_commands, launch, platform, svm};
use crate::call::{self, Call, Events, Handles, Made, Out, OutList};
use crate::error::{Error, Result};
use crate::info::Info;
use crate::object::{Handle, Object, Opaque};

/// Makes the C function for one entry point. It returns a `status`, an `object` with its status in a last parameter,
/// an `address` that is null on failure, or `nothing`. Each word in the parentheses takes one or more C parameters
/// and gives one Rust argument; a type in braces passes through.
macro_rules! entry {
    ($name:ident, $returns:ident, $function:path, $($words:tt)*) => {
        entry!(@ ($name $returns $function, call) [] [] $($words)*)
    };

    (@ $head:tt $c:tt $rust:tt , $($rest:tt)*) => { entry!(@ $head $c $rust $($rest)*) };
    (@ ($name:ident $returns:ident $function:path, $call:ident) $c:tt $rust:tt $word:tt $($rest:tt)*) => {
        entry!(@word $call $word (($name $returns $function, $call) $c $rust $($rest)*))
    };
    (@add ($head:tt [$($c:tt)*] [$($rust:tt)*] $($rest:tt)*) [$($parameters:tt)*] $argument:expr) => {
        entry!(@ $head [$($c)* $($parameters)*,] [$($rust)* $argument,] $($rest)*)
    };

    (@word $call:ident { $type:ty } $state:tt) => { entry!(@add $state [value: $type] value) };
    (@word $call:ident size $state:tt) => { entry!(@add $state [value: usize] value) };
    (@word $call:ident uint $state:tt) => { entry!(@add $state [value: cl_uint] value) };
    (@word $call:ident bits $state:tt) => { entry!(@add $state [value: cl_bitfield] value) };
    (@word $call:ident flag $state:tt) => { entry!(@add $state [value: cl_bool] value != CL_FALSE) };
    (@word $call:ident source $state:tt) => { entry!(@add $state [value: *const c_void] value.cast::<u8>()) };
    (@word $call:ident target $state:tt) => { entry!(@add $state [value: *mut c_void] value.cast::<u8>()) };
    (@word $call:ident data $state:tt) => { entry!(@add $state [value: *mut c_void] Opaque::new(value)) };
    (@word $call:ident text $state:tt) => { entry!(@add $state [value: *const c_char] call::text(value)) };
    (@word $call:ident call $state:tt) => { entry!(@only $state $call) };
    (@word $call:ident object $state:tt) => { entry!(@add $state [value: Handle] $call.object(value)?) };
    (@word $call:ident owned $state:tt) => { entry!(@add $state [value: Handle] Object::share($call.object(value)?)) };
    (@word $call:ident optional $state:tt) => { entry!(@add $state [value: Handle] $call.optional_object(value)?) };
    (@word $call:ident triple $state:tt) => {
        entry!(@add $state [value: *const usize] value.cast::<[usize; 3]>().as_ref().copied())
    };
    (@word $call:ident (ref $type:ty) $state:tt) => { entry!(@add $state [value: *const $type] value.as_ref()) };
    (@word $call:ident (out $type:ty) $state:tt) => { entry!(@add $state [value: *mut $type] Out::new(value)) };
    (@word $call:ident (properties $type:ty) $state:tt) => {
        entry!(@add $state [value: *const $type] call::properties(value))
    };
    (@word $call:ident (list $type:ty) $state:tt) => {
        entry!(@add $state [room: cl_uint, items: *mut $type, count: *mut cl_uint] OutList::new(room, items, count))
    };
    (@word $call:ident pattern $state:tt) => {
        entry!(@add $state [value: *const c_void, size: usize] call::array(value.cast::<u8>(), size))
    };
    (@word $call:ident objects $state:tt) => {
        entry!(@add $state [count: cl_uint, handles: *const Handle] Handles::new($call, count, handles))
    };
    (@word $call:ident events $state:tt) => {
        entry!(@add $state [count: cl_uint, handles: *const cl_event, event: *mut cl_event]
            Events { after: Handles::new($call, count, handles), event: Out::new(event) })
    };
    (@word $call:ident info $state:tt) => {
        entry!(@add $state [name: cl_uint, room: usize, value: *mut c_void, size: *mut usize]
            Info::new(name, room, value, size))
    };
    (@only ($head:tt $c:tt [$($rust:tt)*] $($rest:tt)*) $argument:expr) => {
        entry!(@ $head $c [$($rust)* $argument,] $($rest)*)
    };

    (@ ($name:ident $returns:ident $function:path, $call:ident) [$($c:tt)*] [$($rust:tt)*]) => {{
        entry!(@define $returns $name [$($c)*] |$call: &Call| {
            // SAFETY: the application passes what the specification demands, which is all that the conversions and
            // the functions assume.
            unsafe { $function($($rust)*) }
        });
        Some($name)
    }};
    (@define status $name:ident [$($c:tt)*] $body:expr) => {
        #[allow(non_snake_case, unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($c)*) -> cl_int {
            Call::run(stringify!($name), $body).err().unwrap_or(CL_SUCCESS)
        }
    };
    (@define object $name:ident [$($c:tt)*] $body:expr) => {
        #[allow(non_snake_case, unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($c)* status: *mut cl_int) -> Handle {
            // SAFETY: the application passes null or a place for the status.
            make(stringify!($name), unsafe { Out::new(status) }, $body)
        }
    };
    (@define address $name:ident [$($c:tt)*] $body:expr) => {
        #[allow(non_snake_case, unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($c)*) -> *mut c_void {
            Call::run(stringify!($name), $body).unwrap_or(null_mut())
        }
    };
    (@define nothing $name:ident [$($c:tt)*] $body:expr) => {
        #[allow(non_snake_case, unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($c)*) {
            let _ = Call::run(stringify!($name), $body);
        }
    };
}

#[inline]
fn make<T: Made>(name: &'static str, status: Out<cl_int>, body: impl FnOnce(&Call) -> Result<T>) -> Handle {
    let handle = Cell::new(null_mut());
    status.set(Call::run(name, |call| body(call)?.into_handle(&handle)).err().unwrap_or(CL_SUCCESS));
    handle.get()
}

/// Makes the C function for an entry point of an extension that weftcl lacks. Each letter is an ignored parameter.
macro_rules! lacking {
    ($name:ident, status, $code:ident, $($type:ident)*) => {{
        #[allow(non_snake_case)]
        unsafe extern "C" fn $name<$($type),*>($(_: $type),*) -> cl_int {
            Call::run(stringify!($name), |_| lacking($code)).err().unwrap_or(CL_SUCCESS)
        }
        Some($name)
    }};
    ($name:ident, object, $code:ident, $($type:ident)*) => {{
        #[allow(non_snake_case)]
        unsafe extern "C" fn $name<$($type),*>($(_: $type,)* status: *mut cl_int) -> Handle {
            // SAFETY: the application passes null or a place for the status.
            make(stringify!($name), unsafe { Out::new(status) }, |_| lacking($code))
        }
        Some($name)
    }};
}

fn lacking(code: cl_int) -> Result<Handle> {
    Err(Error::new(code, "it belongs to an extension that weftcl does not have"))
}

macro_rules! table {
    (
        $($name:ident: $returns:ident $($function:ident)::+ $(<$kind:ident>::$method:ident)? ($($words:tt)*);)*
        @lacking { $($code:ident { $($absent:ident: $absent_returns:ident ($($ignored:ident)*);)* })* }
    ) => {
        pub static TABLE: cl_icd_dispatch = cl_icd_dispatch {
            $($name: entry!($name, $returns, $($function)::+ $(<$kind>::$method)?, $($words)*),)*
            $($($absent: lacking!($absent, $absent_returns, $code, $($ignored)*),)*)*
            clGetKernelSuggestedLocalWorkSize: SUGGEST_LOCAL_SIZE,
        };
    };
}

table! {
    clGetPlatformIDs: status platform::get_ids((list cl_platform_id));
    clGetPlatformInfo: status platform::get_info(optional, info);
    clUnloadPlatformCompiler: status platform::unload_compiler_of(object);
    clUnloadCompiler: status platform::unload_compiler();
    clGetExtensionFunctionAddress: address extension_function(text);
    clGetExtensionFunctionAddressForPlatform: address platform_extension_function(object, text);

    clGetDeviceIDs: status device::get_ids(optional, bits, (list cl_device_id));
    clGetDeviceInfo: status device_info::get(object, info);
    clCreateSubDevices: status device::partition(object, {*const cl_device_partition_property}, (list cl_device_id));
    clRetainDevice: status Object<Device>::retain(object);
    clReleaseDevice: status Object<Device>::release(owned);
    clGetDeviceAndHostTimer: status device::get_timers(object, (out cl_ulong), (out cl_ulong));
    clGetHostTimer: status device::get_host_timer(object, (out cl_ulong));

    clCreateContext: object context::create((properties cl_context_properties), objects, {context::Notify}, data);
    clCreateContextFromType:
        object context::create_from_type((properties cl_context_properties), bits, {context::Notify}, data);
    clRetainContext: status Object<Context>::retain(object);
    clReleaseContext: status Object<Context>::release(owned);
    clGetContextInfo: status context::get_info(object, info);
    clSetContextDestructorCallback: status context::on_release(object, {ObjectCallback}, data);

    clCreateCommandQueue: object queue::create(object, object, bits);
    clCreateCommandQueueWithProperties:
        object queue::create_with_properties(object, object, (properties cl_queue_properties));
    clRetainCommandQueue: status Object<Queue>::retain(object);
    clReleaseCommandQueue: status queue::release(owned);
    clGetCommandQueueInfo: status queue::get_info(object, info);
    clSetCommandQueueProperty: status queue::set_property(object, bits, flag, (out cl_command_queue_properties));
    clFlush: status queue::flush(object);
    clFinish: status queue::finish(object);
    clEnqueueMarkerWithWaitList: status queue::marker(object, events);
    clEnqueueBarrierWithWaitList: status queue::barrier(object, events);
    clEnqueueMarker: status queue::plain_marker(call, object, (out cl_event));
    clEnqueueBarrier: status queue::plain_barrier(call, object);
    clEnqueueWaitForEvents: status queue::wait_for_events(call, object, objects);

    clCreateUserEvent: object event::create_user(object);
    clSetUserEventStatus: status event::set_user_status(object, {cl_int});
    clRetainEvent: status Object<Event>::retain(object);
    clReleaseEvent: status Object<Event>::release(owned);
    clWaitForEvents: status event::wait(objects);
    clGetEventInfo: status event::get_info(object, info);
    clGetEventProfilingInfo: status event::get_profiling_info(object, info);
    clSetEventCallback: status event::set_callback(object, {cl_int}, {event::Notify}, data);

    clRetainMemObject: status Object<Memory>::retain(object);
    clReleaseMemObject: status Object<Memory>::release(owned);
    clGetMemObjectInfo: status memory::get_info(object, info);
    clSetMemObjectDestructorCallback: status memory::on_release(object, {ObjectCallback}, data);
    clEnqueueUnmapMemObject: status memory::unmap(object, object, target, events);
    clEnqueueMigrateMemObjects: status memory::migrate(object, objects, bits, events);

    clCreateBuffer: object buffer::create(object, bits, size, target);
    clCreateBufferWithProperties:
        object buffer::create_with_properties(object, (properties cl_mem_properties), bits, size, target);
    clCreateSubBuffer: object buffer::create_view(object, bits, uint, source);
    clEnqueueReadBuffer: status buffer::read(object, object, flag, size, size, target, events);
    clEnqueueWriteBuffer: status buffer::write(object, object, flag, size, size, source, events);
    clEnqueueCopyBuffer: status buffer::copy(object, object, object, size, size, size, events);
    clEnqueueFillBuffer: status buffer::fill(object, object, pattern, size, size, events);
    clEnqueueMapBuffer: object buffer::map(object, object, flag, bits, size, size, events);
    clEnqueueReadBufferRect:
        status buffer::read_box(object, object, flag, triple, triple, triple, size, size, size, size, target, events);
    clEnqueueWriteBufferRect:
        status buffer::write_box(object, object, flag, triple, triple, triple, size, size, size, size, source, events);
    clEnqueueCopyBufferRect:
        status buffer::copy_box(object, object, object, triple, triple, triple, size, size, size, size, events);

    clCreateImage: object image::create(object, bits, (ref cl_image_format), (ref cl_image_desc), target);
    clCreateImageWithProperties: object image::create_with_properties(
        object, (properties cl_mem_properties), bits, (ref cl_image_format), (ref cl_image_desc), target);
    clCreateImage2D: object image::create_2d(object, bits, (ref cl_image_format), size, size, size, target);
    clCreateImage3D: object image::create_3d(object, bits, (ref cl_image_format), size, size, size, size, size, target);
    clGetSupportedImageFormats: status image::get_formats(object, bits, uint, (list cl_image_format));
    clGetImageInfo: status image::get_info(object, info);
    clEnqueueReadImage: status image_commands::read(object, object, flag, triple, triple, size, size, target, events);
    clEnqueueWriteImage: status image_commands::write(object, object, flag, triple, triple, size, size, source, events);
    clEnqueueCopyImage: status image_commands::copy(object, object, object, triple, triple, triple, events);
    clEnqueueFillImage: status image_commands::fill(object, object, source, triple, triple, events);
    clEnqueueCopyImageToBuffer: status image_commands::to_buffer(object, object, object, triple, triple, size, events);
    clEnqueueCopyBufferToImage:
        status image_commands::from_buffer(object, object, object, size, triple, triple, events);
    clEnqueueMapImage:
        object image_commands::map(object, object, flag, bits, triple, triple, (out usize), (out usize), events);

    clCreateSampler: object sampler::create(object, uint, uint, uint);
    clCreateSamplerWithProperties: object sampler::create_with_properties(object, (properties cl_sampler_properties));
    clRetainSampler: status Object<Sampler>::retain(object);
    clReleaseSampler: status Object<Sampler>::release(owned);
    clGetSamplerInfo: status sampler::get_info(object, info);

    clSVMAlloc: address svm::allocate(object, bits, size, uint);
    clSVMFree: nothing svm::free(object, target);
    clEnqueueSVMFree: status svm::enqueue_free(object, uint, {*mut *mut c_void}, {svm::Free}, data, events);
    clEnqueueSVMMemcpy: status svm::copy(object, flag, target, source, size, events);
    clEnqueueSVMMemFill: status svm::fill(object, target, pattern, size, events);
    clEnqueueSVMMap: status svm::map(object, flag, bits, target, size, events);
    clEnqueueSVMUnmap: status svm::unmap(object, target, events);
    clEnqueueSVMMigrateMem: status svm::migrate(object, uint, {*mut *const c_void}, {*const usize}, bits, events);

    clCreateProgramWithSource: object program::from_source(object, uint, {*mut *const c_char}, {*const usize});
    clCreateProgramWithBinary:
        object program::from_binaries(object, objects, {*const usize}, {*mut *const u8}, {*mut cl_int});
    clRetainProgram: status Object<Program>::retain(object);
    clReleaseProgram: status Object<Program>::release(owned);
    clGetProgramInfo: status program::get_info(object, info);
    clGetProgramBuildInfo: status program::get_build_info(object, object, info);
    clBuildProgram: status build::build(object, objects, text, {ObjectCallback}, data);
    clCompileProgram:
        status build::compile(object, objects, text, objects, {*mut *const c_char}, {ObjectCallback}, data);
    clLinkProgram: object build::link(object, objects, text, objects, {ObjectCallback}, data);

    clCreateKernel: object kernel::create(object, text);
    clCreateKernelsInProgram: status kernel::create_all(object, (list cl_kernel));
    clCloneKernel: object kernel::clone(object);
    clRetainKernel: status Object<Kernel>::retain(object);
    clReleaseKernel: status Object<Kernel>::release(owned);
    clGetKernelInfo: status kernel::get_info(object, info);
    clGetKernelArgInfo: status kernel::get_argument_info(object, uint, info);
    clGetKernelWorkGroupInfo: status kernel::get_group_info(object, optional, info);
    clSetKernelArg: status launch::set_argument(object, uint, size, source);
    clSetKernelArgSVMPointer: status launch::set_pointer_argument(object, uint, source);
    clSetKernelExecInfo: status launch::set_execution_info(object, uint, size, source);
    clEnqueueNDRangeKernel:
        status launch::range(object, object, uint, {*const usize}, {*const usize}, {*const usize}, events);
    clEnqueueTask: status launch::task(object, object, events);
    clEnqueueNativeKernel:
        status launch::native(object, {launch::Native}, target, size, objects, {*mut *const c_void}, events);

    clCreatePipe: object absent::create_pipe(object, bits, uint, uint, {*const cl_pipe_properties});
    clGetPipeInfo: status absent::get_pipe_info(object, info);
    clSetDefaultDeviceCommandQueue: status absent::set_device_queue(object, object, data);
    clCreateProgramWithIL: object absent::program_from_il(object, source, size);
    clCreateProgramWithBuiltInKernels: object absent::built_in_program(object, objects, text);
    clSetProgramSpecializationConstant: status absent::specialize(object, uint, size, source);
    clSetProgramReleaseCallback: status absent::on_program_release(object, {ObjectCallback}, data);
    clGetKernelSubGroupInfo:
        status absent::get_sub_group_info(object, optional, uint, size, source, size, target, (out usize));
    clGetKernelSubGroupInfoKHR:
        status absent::get_sub_group_info(object, optional, uint, size, source, size, target, (out usize));

    @lacking {
        CL_INVALID_CONTEXT {
            clCreateFromGLBuffer: object (A B C);
            clCreateFromGLTexture: object (A B C D E);
            clCreateFromGLTexture2D: object (A B C D E);
            clCreateFromGLTexture3D: object (A B C D E);
            clCreateFromGLRenderbuffer: object (A B C);
            clCreateEventFromGLsyncKHR: object (A B);
            clEnqueueAcquireGLObjects: status (A B C D E F);
            clEnqueueReleaseGLObjects: status (A B C D E F);
        }
        CL_INVALID_GL_OBJECT {
            clGetGLObjectInfo: status (A B C);
            clGetGLTextureInfo: status (A B C D E);
        }
        CL_INVALID_OPERATION {
            clGetGLContextInfoKHR: status (A B C D E);
            clCreateSubDevicesEXT: status (A B C D E);
            clRetainDeviceEXT: status (A);
            clReleaseDeviceEXT: status (A);
            clCreateFromEGLImageKHR: object (A B C D E);
            clCreateEventFromEGLSyncKHR: object (A B C);
            clEnqueueAcquireEGLObjectsKHR: status (A B C D E F);
            clEnqueueReleaseEGLObjectsKHR: status (A B C D E F);
            clGetDeviceIDsFromD3D10KHR: status (A B C D E F G);
            clCreateFromD3D10BufferKHR: object (A B C);
            clCreateFromD3D10Texture2DKHR: object (A B C D);
            clCreateFromD3D10Texture3DKHR: object (A B C D);
            clEnqueueAcquireD3D10ObjectsKHR: status (A B C D E F);
            clEnqueueReleaseD3D10ObjectsKHR: status (A B C D E F);
            clGetDeviceIDsFromD3D11KHR: status (A B C D E F G);
            clCreateFromD3D11BufferKHR: object (A B C);
            clCreateFromD3D11Texture2DKHR: object (A B C D);
            clCreateFromD3D11Texture3DKHR: object (A B C D);
            clEnqueueAcquireD3D11ObjectsKHR: status (A B C D E F);
            clEnqueueReleaseD3D11ObjectsKHR: status (A B C D E F);
            clGetDeviceIDsFromDX9MediaAdapterKHR: status (A B C D E F G H);
            clCreateFromDX9MediaSurfaceKHR: object (A B C D E);
            clEnqueueAcquireDX9MediaSurfacesKHR: status (A B C D E F);
            clEnqueueReleaseDX9MediaSurfacesKHR: status (A B C D E F);
        }
    }
}

/// A callback that takes an object and the application's data.
pub type ObjectCallback = Option<unsafe extern "C" fn(Handle, *mut c_void)>;

const SUGGEST_LOCAL_SIZE: clGetKernelSuggestedLocalWorkSizeKHR_t = entry!(
    clGetKernelSuggestedLocalWorkSize, status, launch::suggest_local_size,
    object, object, uint, {*const usize}, {*const usize}, {*mut usize}
);

/// Null for a name that weftcl lacks, which is no error.
fn extension_function(name: Option<&CStr>) -> Result<*mut c_void> {
    let function = match name.map_or(&[][..], CStr::to_bytes) {
        b"clIcdGetPlatformIDsKHR" => TABLE.clGetPlatformIDs.map(|function| function as _),
        b"clGetPlatformInfo" => TABLE.clGetPlatformInfo.map(|function| function as _),
        b"clCreateCommandQueueWithPropertiesKHR" => {
            TABLE.clCreateCommandQueueWithProperties.map(|function| function as _)
        }
        b"clGetKernelSuggestedLocalWorkSizeKHR" => SUGGEST_LOCAL_SIZE.map(|function| function as _),
        _ => None,
    };
    Ok(function.unwrap_or(null_mut()))
}

fn platform_extension_function(_: &Object<platform::Platform>, name: Option<&CStr>) -> Result<*mut c_void> {
    extension_function(name)
}
