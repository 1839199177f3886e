//! The optional features of OpenCL 3.0 that the device lacks, with the errors of the specification's appendix H.

use std::ffi::CStr;

use opencl_sys::*;

use super::context::Context;
use super::device::Device;
use super::kernel::Kernel;
use super::memory::Memory;
use super::program::{Program, devices_in};
use crate::call::{Handles, Out};
use crate::dispatch::ObjectCallback;
use crate::error::{Result, fail};
use crate::info::Info;
use crate::object::{Handle, Object, Opaque};

fn unsupported<T>(feature: &str) -> Result<T> {
    fail!(CL_INVALID_OPERATION, "the device does not support {feature}")
}

pub fn create_pipe(_: &Object<Context>, _: u64, _: u32, _: u32, _: *const cl_pipe_properties) -> Result<Handle> {
    unsupported("pipes")
}

pub fn get_pipe_info(_: &Object<Memory>, _: Info) -> Result<()> {
    fail!(CL_INVALID_MEM_OBJECT, "the memory object is not a pipe")
}

pub fn set_device_queue(_: &Object<Context>, _: &Object<Device>, _: Opaque) -> Result<()> {
    unsupported("on-device queues")
}

pub fn program_from_il(_: &Object<Context>, _: *const u8, _: usize) -> Result<Handle> {
    unsupported("intermediate languages")
}

pub fn specialize(_: &Object<Program>, _: u32, _: usize, _: *const u8) -> Result<()> {
    unsupported("intermediate languages")
}

pub fn built_in_program(context: &Object<Context>, devices: Handles<'_>, _: Option<&CStr>) -> Result<Handle> {
    devices_in(context, &devices.required()?)?;
    fail!(CL_INVALID_VALUE, "the device has no built-in kernels")
}

pub fn on_program_release(_: &Object<Program>, _: ObjectCallback, _: Opaque) -> Result<()> {
    unsupported("destructors of program-scope variables")
}

pub fn get_sub_group_info(
    _: &Object<Kernel>,
    _: Option<&Object<Device>>,
    _: cl_kernel_sub_group_info,
    _: usize,
    _: *const u8,
    _: usize,
    _: *mut u8,
    _: Out<usize>,
) -> Result<()> {
    unsupported("sub-groups")
}
