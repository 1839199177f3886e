//! The one platform. Making it reads the environment and nothing else.

use std::sync::LazyLock;

use opencl_sys::*;
use runtime::Settings;

use super::device::Device;
use crate::call::{OutList, say};
use crate::error::Result;
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Shared};

pub const NAME: &str = "weftcl";
pub const PROFILE: &str = "FULL_PROFILE";
pub const NUMERIC_VERSION: cl_version = make_version(3, 0, 0);

const HOST_EXTENSIONS: &[&str] = &[
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_extended_versioning",
    "cl_khr_image2d_from_buffer",
    "cl_khr_suggested_local_work_size",
];

pub struct Platform {
    /// A bad setting leaves the platform without a device, rather than run in a way that was not asked for.
    pub device: Result<Shared<Device>, runtime::Error>,
}

impl Kind for Platform {
    const NAME: &str = "platform";
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub static PLATFORM: LazyLock<Shared<Platform>> = LazyLock::new(|| {
    let settings = Settings::from_environment().inspect_err(|error| say(&error.message));
    if !settings.as_ref().is_ok_and(|settings| settings.log_errors) {
        // The hook belongs to this library's own copy of Rust's runtime. A panic is caught and becomes an error.
        std::panic::set_hook(Box::new(|_| {}));
    }
    Object::new(Platform { device: settings.map(|settings| Device::root(runtime::Device::new(settings))) })
});

pub fn logs_errors() -> bool {
    PLATFORM.device.as_ref().is_ok_and(|device| device.inner.settings().log_errors)
}

pub fn version() -> String {
    format!("OpenCL 3.0 {NAME} {}", runtime::VERSION)
}

pub fn extensions() -> impl Iterator<Item = (&'static str, cl_version)> {
    HOST_EXTENSIONS.iter().chain(runtime::EXTENSIONS).map(|&name| (name, make_version(1, 0, 0)))
}

pub fn extension_names() -> String {
    extensions().map(|(name, _)| name).collect::<Vec<_>>().join(" ")
}

pub fn get_ids(platforms: OutList<cl_platform_id>) -> Result<()> {
    platforms.check_wanted()?;
    platforms.set([PLATFORM.handle()].into_iter());
    Ok(())
}

pub fn get_info(_: Option<&Object<Platform>>, info: Info) -> Result<Answered> {
    match info.name {
        CL_PLATFORM_PROFILE => info.text(PROFILE),
        CL_PLATFORM_VERSION => info.text(version()),
        CL_PLATFORM_NUMERIC_VERSION => info.value::<cl_version>(NUMERIC_VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => info.text(NAME),
        CL_PLATFORM_EXTENSIONS => info.text(extension_names()),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => info.versions(extensions()),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => info.value::<cl_ulong>(1),
        CL_PLATFORM_ICD_SUFFIX_KHR => info.text("WEFTCL"),
        _ => info.unknown(),
    }
}

/// The compiler holds nothing between builds.
pub fn unload_compiler() -> Result<()> {
    Ok(())
}

pub fn unload_compiler_of(_: &Object<Platform>) -> Result<()> {
    unload_compiler()
}
