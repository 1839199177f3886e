//! Building, compiling and linking. Each finishes within its call, and then calls the application's callback.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use opencl_sys::*;
use runtime::{Binary, ErrorKind, Header, ProgramKind, lock};

use super::context::{Context, check_callback};
use super::device;
use super::program::{Build, Origin, Program, devices_in};
use crate::call::{self, Handles};
use crate::dispatch::ObjectCallback;
use crate::error::{Error, Result, fail, needed, require};
use crate::object::{Handle, Object, Opaque};

/// A step's error codes for bad options and for a bad program.
type Codes = [cl_int; 2];
const BUILD: Codes = [CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE];
const COMPILE: Codes = [CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE];
const LINK: Codes = [CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE];

fn text_of(text: Option<&CStr>) -> Cow<'_, str> {
    text.unwrap_or_default().to_string_lossy()
}

/// A device's state after a step, and the step's outcome.
fn conclude(result: runtime::Result<runtime::Program>, options: &str, codes: Codes) -> (Build, Result<()>) {
    let options = options.to_owned();
    match result {
        Ok(program) => {
            let (log, binary) = (program.log().to_owned(), program.binary().clone());
            let executable = (binary.kind() == ProgramKind::Executable).then(|| Arc::new(program));
            (Build { status: CL_BUILD_SUCCESS, options, log, binary: Some(binary), executable }, Ok(()))
        }
        Err(runtime::Error { kind, message }) => {
            let code = match kind {
                ErrorKind::Options => codes[0],
                ErrorKind::OutOfMemory => CL_OUT_OF_HOST_MEMORY,
                _ => codes[1],
            };
            let build = Build { status: CL_BUILD_ERROR, options, log: message.clone(), binary: None, executable: None };
            (build, Err(Error::new(code, message)))
        }
    }
}

fn notify(program: Handle, callback: ObjectCallback, data: Opaque) {
    if let Some(callback) = callback {
        // SAFETY: the application gave this callback for this data.
        unsafe { callback(program, data.get()) };
    }
}

/// Runs `step` for some of a program's devices: once for a source, and else on each device's binary.
fn rebuild(
    program: &Object<Program>,
    devices: Handles<'_>,
    options: &str,
    codes: Codes,
    (callback, data): (ObjectCallback, Opaque),
    step: impl Fn(Option<&Binary>) -> runtime::Result<runtime::Program>,
) -> Result<()> {
    let listed = devices.optional()?;
    listed.iter().try_for_each(|device| device::position(&program.devices, device).map(drop))?;
    // A build for a device serves its sub-devices too.
    let is_chosen =
        |&index: &usize| listed.is_empty() || listed.iter().any(|device| program.devices[index].is_within(device));
    let chosen: Vec<_> = (0..program.devices.len()).filter(is_chosen).collect();
    check_callback(callback, data)?;
    {
        let mut builds = lock(&program.builds);
        let is_busy = chosen.iter().any(|&index| builds[index].status == CL_BUILD_IN_PROGRESS);
        require!(!is_busy, CL_INVALID_OPERATION, "the program is being built by another call");
        require!(
            program.kernels.load(Ordering::Acquire) == 0,
            CL_INVALID_OPERATION,
            "the program still has kernel objects"
        );
        chosen.iter().for_each(|&index| builds[index].status = CL_BUILD_IN_PROGRESS);
    }
    let has_source = matches!(program.origin, Origin::Source(_));
    let mut outcome = Ok(());
    for group in chosen.chunks(if has_source { chosen.len() } else { 1 }) {
        let binary = if has_source { None } else { lock(&program.builds)[group[0]].binary.clone() };
        let (mut build, result) = conclude(step(binary.as_ref()), options, codes);
        build.binary = build.binary.or(binary);
        group.iter().for_each(|&index| lock(&program.builds)[index] = build.clone());
        outcome = outcome.and(result);
    }
    notify(program.handle(), callback, data);
    outcome
}

pub fn build(
    program: &Object<Program>,
    devices: Handles<'_>,
    options: Option<&CStr>,
    callback: ObjectCallback,
    data: Opaque,
) -> Result<()> {
    require!(!matches!(program.origin, Origin::Link), CL_INVALID_OPERATION, "a linked program is not built again");
    let (options, device) = (text_of(options), program.context.device());
    rebuild(program, devices, &options, BUILD, (callback, data), |binary| match &program.origin {
        Origin::Source(source) => runtime::Program::build(device, source, &options),
        _ => runtime::Program::check_options(&options)
            .and_then(|()| runtime::Program::link(device, binary.as_slice(), "")),
    })
}

pub unsafe fn compile(
    program: &Object<Program>,
    devices: Handles<'_>,
    options: Option<&CStr>,
    headers: Handles<'_>,
    names: *mut *const c_char,
    callback: ObjectCallback,
    data: Opaque,
) -> Result<()> {
    require!((headers.len() == 0) == names.is_null(), CL_INVALID_VALUE, "the headers and their names disagree");
    let mut named = Vec::new();
    for (index, header) in headers.optional::<Program>()?.into_iter().enumerate() {
        program.context.check_owns(header)?;
        // SAFETY: the application passes a name for each header.
        let name = needed(unsafe { call::text(*names.add(index)) }, "a header's name")?;
        named.push((name.to_string_lossy(), header.source()?));
    }
    let headers: Vec<_> = named.iter().map(|(name, text)| Header { name, text }).collect();
    let (options, source) = (text_of(options), program.source()?);
    rebuild(program, devices, &options, COMPILE, (callback, data), |_| {
        runtime::Program::compile(source, &headers, &options)
    })
}

/// A link that fails still gives a program, which holds the log.
pub fn link(
    context: &Object<Context>,
    devices: Handles<'_>,
    options: Option<&CStr>,
    inputs: Handles<'_>,
    callback: ObjectCallback,
    data: Opaque,
) -> Result<(Handle, Result<()>)> {
    let devices = devices_in(context, &devices.optional()?)?;
    let devices = if devices.is_empty() { context.devices.clone() } else { devices };
    let inputs = inputs.required::<Program>()?;
    inputs.iter().try_for_each(|input| context.check_owns(input))?;
    check_callback(callback, data)?;
    let options = text_of(options);
    let (mut builds, mut outcome) = (Vec::new(), Ok(()));
    for device in &devices {
        let linkable = |input: &&Object<Program>| {
            let index = device::position(&input.devices, device).ok()?;
            lock(&input.builds)[index].binary.clone().filter(|binary| binary.kind() != ProgramKind::Executable)
        };
        let binaries: Vec<_> = inputs.iter().filter_map(linkable).collect();
        if binaries.is_empty() {
            builds.push(Build::not_begun(None));
            continue;
        }
        require!(binaries.len() == inputs.len(), CL_INVALID_OPERATION, "an input is no compiled object or library");
        let linked = runtime::Program::link(&device.inner, &binaries.iter().collect::<Vec<_>>(), &options);
        match conclude(linked, &options, LINK) {
            (_, Err(error)) if error.code != CL_LINK_PROGRAM_FAILURE => return Err(error),
            (build, result) => {
                builds.push(build);
                outcome = outcome.and(result);
            }
        }
    }
    if builds.iter().all(|build| build.status == CL_BUILD_NONE) {
        fail!(CL_INVALID_OPERATION, "no input is a compiled object or library");
    }
    let program = Program::create(context, devices, Origin::Link, builds).publish();
    notify(program, callback, data);
    Ok((program, outcome))
}
