//! Kernel objects and their queries.

use std::ffi::CStr;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use opencl_sys::*;
use runtime::{ArgumentKind, ImageAccess, Space, lock};

use super::context::Context;
use super::device::{self, Device};
use super::launch::Value;
use super::program::Program;
use crate::call::OutList;
use crate::error::{Error, Result, fail, needed, require};
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Shared};

pub struct Kernel {
    pub program: Shared<Program>,
    /// The code of any one device. All take the same arguments.
    pub common: runtime::Kernel,
    /// For each of the program's devices.
    codes: Vec<Option<runtime::Kernel>>,
    pub arguments: Mutex<Vec<Option<Value>>>,
}

impl Kind for Kernel {
    const NAME: &str = "kernel";
    const INVALID: cl_int = CL_INVALID_KERNEL;

    fn context(&self) -> Option<&Context> {
        Some(&self.program.context)
    }
}

impl Kernel {
    fn create(program: &Object<Program>, name: &str) -> Result<Shared<Self>> {
        let executables = program.executables()?;
        let codes: Vec<_> = executables.iter().map(|executable| executable.as_ref()?.kernel(name).ok()).collect();
        let Some(common) = codes.iter().flatten().next().cloned() else {
            fail!(CL_INVALID_KERNEL_NAME, "the program has no kernel named {name:?}")
        };
        let kinds =
            |code: &runtime::Kernel| code.info().arguments.iter().map(|argument| argument.kind).collect::<Vec<_>>();
        let agree = codes.iter().flatten().skip(1).all(|code| kinds(code) == kinds(&common));
        require!(agree, CL_INVALID_KERNEL_DEFINITION, "{name} has different parameters on different devices");
        let arguments = vec![None; common.info().arguments.len()];
        Ok(Self::attach(program, common, codes, arguments))
    }

    fn attach(
        program: &Object<Program>,
        common: runtime::Kernel,
        codes: Vec<Option<runtime::Kernel>>,
        arguments: Vec<Option<Value>>,
    ) -> Shared<Self> {
        program.kernels.fetch_add(1, Ordering::Relaxed);
        Object::new(Self { program: program.share(), common, codes, arguments: Mutex::new(arguments) })
    }

    pub fn code_for(&self, device: &Object<Device>) -> Result<&runtime::Kernel> {
        let code = device::position(&self.program.devices, device).ok().and_then(|index| self.codes[index].as_ref());
        code.ok_or_else(|| Error::new(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel was not built for this device"))
    }

    pub fn parameter(&self, index: cl_uint) -> Result<&runtime::ArgumentInfo> {
        let (name, parameters) = (self.common.name(), &self.common.info().arguments);
        let refusal = || {
            Error::new(CL_INVALID_ARG_INDEX, format!("{name} has {} arguments, so none at {index}", parameters.len()))
        };
        parameters.get(index as usize).ok_or_else(refusal)
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.kernels.fetch_sub(1, Ordering::Release);
    }
}

pub fn create(program: &Object<Program>, name: Option<&CStr>) -> Result<Shared<Kernel>> {
    Kernel::create(program, &needed(name, "kernel_name")?.to_string_lossy())
}

pub fn create_all(program: &Object<Program>, kernels: OutList<cl_kernel>) -> Result<()> {
    let names = program.kernel_names()?;
    kernels.check_room(names.len())?;
    let made = names.iter().map(|name| Kernel::create(program, name)).collect::<Result<Vec<_>>>()?;
    kernels.set(made.into_iter().map(Object::publish));
    Ok(())
}

pub fn clone(kernel: &Object<Kernel>) -> Result<Shared<Kernel>> {
    Ok(Kernel::attach(&kernel.program, kernel.common.clone(), kernel.codes.clone(), lock(&kernel.arguments).clone()))
}

pub fn get_info(kernel: &Object<Kernel>, info: Info) -> Result<Answered> {
    match info.name {
        CL_KERNEL_FUNCTION_NAME => info.text(kernel.common.name()),
        CL_KERNEL_NUM_ARGS => info.value(kernel.common.info().arguments.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => info.value::<cl_uint>(kernel.references()),
        CL_KERNEL_CONTEXT => info.value::<cl_context>(kernel.program.context.handle()),
        CL_KERNEL_PROGRAM => info.value::<cl_program>(kernel.program.handle()),
        CL_KERNEL_ATTRIBUTES => info.text(&kernel.common.info().attributes),
        _ => info.unknown(),
    }
}

/// Answers whatever the build options were, as applications expect.
pub fn get_argument_info(kernel: &Object<Kernel>, index: cl_uint, info: Info) -> Result<Answered> {
    let parameter = kernel.parameter(index)?;
    match info.name {
        CL_KERNEL_ARG_NAME => info.text(&parameter.name),
        CL_KERNEL_ARG_TYPE_NAME => info.text(&parameter.type_name),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => info.value::<cl_kernel_arg_address_qualifier>(match parameter.kind {
            ArgumentKind::Pointer(Space::Local) => CL_KERNEL_ARG_ADDRESS_LOCAL,
            ArgumentKind::Pointer(Space::Constant) => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ArgumentKind::Pointer(_) | ArgumentKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => info.value::<cl_kernel_arg_access_qualifier>(match parameter.kind {
            ArgumentKind::Image(_, ImageAccess::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ArgumentKind::Image(_, ImageAccess::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ArgumentKind::Image(_, ImageAccess::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let qualifiers = [
                (parameter.is_const, CL_KERNEL_ARG_TYPE_CONST),
                (parameter.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
                (parameter.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
            ];
            // The bindings give this type 32 bits, but the C headers give it 64.
            info.value::<cl_bitfield>(qualifiers.iter().filter(|(has, _)| *has).map(|&(_, bit)| u64::from(bit)).sum())
        }
        _ => info.unknown(),
    }
}

pub fn get_group_info(kernel: &Object<Kernel>, device: Option<&Object<Device>>, info: Info) -> Result<Answered> {
    let devices = &kernel.program.devices;
    require!(device.is_some() || devices.len() == 1, CL_INVALID_DEVICE, "the kernel has several devices, so name one");
    let device = device.unwrap_or(&devices[0]);
    let code = kernel.code_for(device).map_err(|error| Error::new(CL_INVALID_DEVICE, error.message))?;
    match info.name {
        CL_KERNEL_WORK_GROUP_SIZE => info.value(code.max_group_size() as usize),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            info.value(code.info().required_local_size.unwrap_or_default().map(|size| size as usize))
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => info.value(usize::from(device.inner.backend().lanes())),
        CL_KERNEL_PRIVATE_MEM_SIZE => info.value::<cl_ulong>(code.private_bytes()),
        CL_KERNEL_LOCAL_MEM_SIZE => {
            let arguments = lock(&kernel.arguments);
            let sizes =
                arguments.iter().map(|value| if let Some(Value::Local(size)) = value { *size as u64 } else { 0 });
            info.value::<cl_ulong>(sizes.fold(code.local_bytes(), u64::saturating_add))
        }
        _ => info.unknown(),
    }
}
