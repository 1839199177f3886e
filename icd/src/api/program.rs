//! Program objects and their queries. Each device has a state of its own; those built in one call share the result.

use std::ffi::{CStr, c_char};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use opencl_sys::*;
use runtime::{Binary, ProgramKind, lock};

use super::context::Context;
use super::device::{self, Device};
use crate::call::{Handles, Out, array};
use crate::error::{Error, Result, fail, needed, require};
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Shared};

pub enum Origin {
    Source(Vec<u8>),
    Binaries,
    Link,
}

/// What a program is for one device.
#[derive(Clone)]
pub struct Build {
    pub status: cl_build_status,
    pub options: String,
    pub log: String,
    pub binary: Option<Binary>,
    pub executable: Option<Arc<runtime::Program>>,
}

impl Build {
    pub fn not_begun(binary: Option<Binary>) -> Self {
        Self { status: CL_BUILD_NONE, options: String::new(), log: String::new(), binary, executable: None }
    }
}

pub struct Program {
    pub context: Shared<Context>,
    pub devices: Vec<Shared<Device>>,
    pub origin: Origin,
    /// One for each device.
    pub builds: Mutex<Vec<Build>>,
    /// How many kernel objects it has.
    pub kernels: AtomicUsize,
}

impl Kind for Program {
    const NAME: &str = "program";
    const INVALID: cl_int = CL_INVALID_PROGRAM;

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl Program {
    pub fn create(
        context: &Object<Context>,
        devices: Vec<Shared<Device>>,
        origin: Origin,
        builds: Vec<Build>,
    ) -> Shared<Self> {
        Object::new(Self {
            context: context.share(),
            devices,
            origin,
            builds: Mutex::new(builds),
            kernels: AtomicUsize::new(0),
        })
    }

    /// Each device's executable, of which there is at least one.
    pub fn executables(&self) -> Result<Vec<Option<Arc<runtime::Program>>>> {
        let executables: Vec<_> = lock(&self.builds).iter().map(|build| build.executable.clone()).collect();
        require!(
            executables.iter().any(Option::is_some),
            CL_INVALID_PROGRAM_EXECUTABLE,
            "the program has not been built"
        );
        Ok(executables)
    }

    /// The kernels that any device has.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let executables = self.executables()?;
        let mut seen = std::collections::HashSet::new();
        let names =
            executables.iter().flatten().flat_map(|executable| executable.kernels()).map(|kernel| kernel.name());
        Ok(names.filter(|&name| seen.insert(name)).map(str::to_owned).collect())
    }

    fn binaries(&self) -> Vec<Vec<u8>> {
        lock(&self.builds).iter().map(|build| build.binary.as_ref().map(Binary::to_bytes).unwrap_or_default()).collect()
    }
}

/// Some of a context's devices.
pub fn devices_in(context: &Context, devices: &[&Object<Device>]) -> Result<Vec<Shared<Device>>> {
    devices.iter().map(|device| device::position(&context.devices, device).map(|_| device.share())).collect()
}

pub unsafe fn from_source(
    context: &Object<Context>,
    count: cl_uint,
    strings: *mut *const c_char,
    lengths: *const usize,
) -> Result<Shared<Program>> {
    require!(count > 0, CL_INVALID_VALUE, "there are no strings");
    // SAFETY: the application's promise.
    let (strings, lengths) = unsafe { (array(strings, count as usize), array(lengths, count as usize)) };
    let mut source = Vec::new();
    for (index, &string) in needed(strings, "strings")?.iter().enumerate() {
        require!(!string.is_null(), CL_INVALID_VALUE, "strings[{index}] is null");
        // SAFETY: the application's promise: a string without a length ends in a zero byte.
        let piece = unsafe {
            match lengths.map_or(0, |lengths| lengths[index]) {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast::<u8>(), length),
            }
        };
        // Many applications count the zero byte in the length.
        source.extend(&piece[..piece.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
    }
    let builds = vec![Build::not_begun(None); context.devices.len()];
    Ok(Program::create(context, context.devices.clone(), Origin::Source(source), builds))
}

pub unsafe fn from_binaries(
    context: &Object<Context>,
    devices: Handles<'_>,
    lengths: *const usize,
    binaries: *mut *const u8,
    statuses: *mut cl_int,
) -> Result<Shared<Program>> {
    let devices = devices_in(context, &devices.required()?)?;
    // SAFETY: the application passes an entry for each device.
    let (lengths, binaries) = unsafe { (array(lengths, devices.len()), array(binaries, devices.len())) };
    let entries = needed(binaries, "binaries")?.iter().zip(needed(lengths, "lengths")?);
    let load = |(index, (&binary, &length)): (usize, (&*const u8, &usize))| {
        // SAFETY: the application's promise; the statuses are null or have an entry for each device.
        let (bytes, status) = unsafe {
            (array(binary, length), Out::new(if statuses.is_null() { statuses } else { statuses.add(index) }))
        };
        let build = match bytes {
            None | Some([]) => Err(Error::new(CL_INVALID_VALUE, format!("binaries[{index}] is null or empty"))),
            Some(bytes) => Binary::parse(bytes).map(Some).map(Build::not_begun).map_err(Error::from),
        };
        status.set(build.as_ref().map_or_else(|error| error.code, |_| CL_SUCCESS));
        build
    };
    // Every entry gets its status before the first failure is returned.
    let builds: Vec<_> = entries.enumerate().map(load).collect();
    Ok(Program::create(context, devices, Origin::Binaries, builds.into_iter().collect::<Result<_>>()?))
}

pub unsafe fn get_info(program: &Object<Program>, info: Info) -> Result<Answered> {
    match info.name {
        CL_PROGRAM_REFERENCE_COUNT => info.value::<cl_uint>(program.references()),
        CL_PROGRAM_CONTEXT => info.value::<cl_context>(program.context.handle()),
        CL_PROGRAM_NUM_DEVICES => info.value(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => info.list(&program.devices.iter().map(|device| device.handle()).collect::<Vec<_>>()),
        CL_PROGRAM_SOURCE => info.text(if let Origin::Source(source) = &program.origin { &source[..] } else { &[] }),
        CL_PROGRAM_IL => info.list::<u8>(&[]),
        CL_PROGRAM_BINARY_SIZES => info.list(&program.binaries().iter().map(Vec::len).collect::<Vec<usize>>()),
        CL_PROGRAM_BINARIES => {
            let (places, answered) = info.reserve(program.devices.len() * size_of::<*mut u8>())?;
            for (index, binary) in places.map(|_| program.binaries()).into_iter().flatten().enumerate() {
                // SAFETY: for each device the application passes null, or room for the size that it was told.
                unsafe {
                    let place = places.map(|places| places.cast::<*mut u8>().add(index).read_unaligned());
                    if let Some(place) = place.filter(|place| !place.is_null()) {
                        place.copy_from_nonoverlapping(binary.as_ptr(), binary.len());
                    }
                }
            }
            Ok(answered)
        }
        CL_PROGRAM_NUM_KERNELS => info.value::<usize>(program.kernel_names()?.len()),
        CL_PROGRAM_KERNEL_NAMES => info.text(program.kernel_names()?.join(";")),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.executables().and_then(|_| info.flag(false))
        }
        _ => info.unknown(),
    }
}

pub fn get_build_info(program: &Object<Program>, device: &Object<Device>, info: Info) -> Result<Answered> {
    let index = device::position(&program.devices, device)?;
    let build = &lock(&program.builds)[index];
    match info.name {
        CL_PROGRAM_BUILD_STATUS => info.value::<cl_build_status>(build.status),
        CL_PROGRAM_BUILD_OPTIONS => info.text(&build.options),
        CL_PROGRAM_BUILD_LOG => info.text(&build.log),
        CL_PROGRAM_BINARY_TYPE => info.value::<cl_program_binary_type>(match build.binary.as_ref().map(Binary::kind) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(ProgramKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(ProgramKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(ProgramKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            info.value(build.executable.as_ref().map_or(0, |executable| executable.variable_bytes() as usize))
        }
        _ => info.unknown(),
    }
}

impl Program {
    /// The source, which compiling needs.
    pub fn source(&self) -> Result<&[u8]> {
        let Origin::Source(source) = &self.origin else { fail!(CL_INVALID_OPERATION, "the program has no source") };
        Ok(source)
    }
}
