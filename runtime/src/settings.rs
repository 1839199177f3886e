//! What the `WEFTCL_` environment variables choose. An empty variable counts as unset.

use codegen::{Backend, Tiering};

use crate::{ErrorKind, Result};

const MAX_THREADS: usize = 4096;

/// What the device says it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceType {
    /// The truth.
    Cpu,
    /// For programs that ask only for a GPU.
    Gpu,
}

/// The choices that a [`crate::Device`] is made with.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `WEFTCL_BACKEND`: what runs kernels.
    pub backend: Backend,
    /// How hard kernels are optimised. Naming a back end in the environment tunes every launch.
    pub tiering: Tiering,
    /// `WEFTCL_THREADS`: how many threads work at once. By default, as many as affinity and CPU quota allow.
    pub threads: Option<usize>,
    /// `WEFTCL_DEVICE_TYPE`.
    pub device_type: DeviceType,
    /// `WEFTCL_LOG=errors`: whether failed calls are explained on standard error.
    pub log_errors: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            backend: Backend::best(),
            tiering: Tiering::Adaptive,
            threads: None,
            device_type: DeviceType::Cpu,
            log_errors: false,
        }
    }
}

impl Settings {
    /// Reads the environment. The error names the variable and the values that it takes.
    pub fn from_environment() -> Result<Self> {
        let backend = Backend::from_environment().map_err(|error| ErrorKind::Setting.because(error.to_string()))?;
        let is_forced = std::env::var_os("WEFTCL_BACKEND").is_some_and(|name| !name.is_empty());
        let tiering = if is_forced { Tiering::Tuned } else { Tiering::Adaptive };
        let threads = variable("WEFTCL_THREADS", &format!("a number from 1 to {MAX_THREADS}"), |text| {
            text.parse().ok().filter(|count| (1..=MAX_THREADS).contains(count))
        })?;
        let device_type = variable("WEFTCL_DEVICE_TYPE", "cpu or gpu", |text| match text {
            "cpu" => Some(DeviceType::Cpu),
            "gpu" => Some(DeviceType::Gpu),
            _ => None,
        })?;
        let log_errors = variable("WEFTCL_LOG", "errors or off", |text| match text {
            "errors" => Some(true),
            "off" => Some(false),
            _ => None,
        })?;
        let (device_type, log_errors) = (device_type.unwrap_or(DeviceType::Cpu), log_errors.unwrap_or(false));
        Ok(Self { backend, tiering, threads, device_type, log_errors })
    }
}

fn variable<T>(name: &str, choices: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let parsed = parse(&value.to_string_lossy().to_ascii_lowercase());
    parsed.map(Some).ok_or_else(|| ErrorKind::Setting.because(format!("{name}={value:?} is not valid; use {choices}")))
}
