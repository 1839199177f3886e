//! The device: a back end and a set of CPUs. It starts no thread until a command needs one.

use std::ops::Range;
use std::sync::Arc;

use codegen::{Backend, Tiering};

use crate::os::{self, PerProcess, Process};
use crate::scheduler::Pool;
use crate::{ErrorKind, Result, Settings, memory};

/// The CPUs that this process may use, or some of them. Clones share their threads.
#[derive(Clone)]
pub struct Device(Arc<DeviceData>);

struct DeviceData {
    settings: Settings,
    cpus: Vec<usize>,
    compute_units: usize,
    is_partition: bool,
    process: Process,
    pool: PerProcess<Arc<Pool>>,
}

impl Device {
    /// The whole device.
    pub fn new(settings: Settings) -> Self {
        let allowed = || std::thread::available_parallelism().map_or(1, usize::from);
        let compute_units = settings.threads.unwrap_or_else(allowed).max(1);
        let (cpus, pool) = (os::allowed_cpus(), PerProcess::new());
        Self(Arc::new(DeviceData {
            settings,
            cpus,
            compute_units,
            is_partition: false,
            process: Process::current(),
            pool,
        }))
    }

    /// The whole device, as the environment describes it.
    pub fn from_environment() -> Result<Self> {
        Settings::from_environment().map(Self::new)
    }

    /// The whole device on one back end with every launch tuned, whatever the environment says.
    pub fn with_backend(backend: Backend) -> Self {
        Self::with_tiering(backend, Tiering::Tuned)
    }

    /// The whole device on one back end and with one way to optimise, whatever the environment says.
    pub fn with_tiering(backend: Backend, tiering: Tiering) -> Self {
        Self::new(Settings { backend, tiering, ..Settings::default() })
    }

    /// A device of some of this one's compute units, whose commands run only on their CPUs.
    pub fn partition(&self, units: Range<usize>) -> Result<Self> {
        let DeviceData { settings, cpus, compute_units, .. } = &*self.0;
        if units.is_empty() || units.end > *compute_units {
            return Err(ErrorKind::Value.because(format!("{units:?} is no part of {compute_units} compute units")));
        }
        // Under a quota or a thread count, a unit has several CPUs or shares one.
        let share = units.start * cpus.len() / compute_units..(units.end * cpus.len()).div_ceil(*compute_units);
        Ok(Self(Arc::new(DeviceData {
            settings: settings.clone(),
            cpus: cpus[share].to_vec(),
            compute_units: units.len(),
            is_partition: true,
            process: self.0.process,
            pool: PerProcess::new(),
        })))
    }

    /// What the device was made with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// What runs its kernels.
    pub fn backend(&self) -> Backend {
        self.0.settings.backend
    }

    /// The processor's name.
    pub fn name(&self) -> &'static str {
        &os::Machine::get().cpu_name
    }

    /// How many threads work at once.
    pub fn compute_units(&self) -> usize {
        self.0.compute_units
    }

    /// The most that all buffers and images together may take.
    pub fn memory_bytes(&self) -> u64 {
        memory::capacity()
    }

    /// The most that one buffer or image may take.
    pub fn max_allocation_bytes(&self) -> u64 {
        memory::capacity() / 2
    }

    pub(crate) fn pool(&self) -> Arc<Pool> {
        let DeviceData { cpus, compute_units, is_partition, process, pool, .. } = &*self.0;
        pool.get_or_make(|| {
            // A forked child may have been given fewer CPUs than its parent found.
            let allowed = if process.is_current() { Vec::new() } else { os::allowed_cpus() };
            let kept: Vec<_> = cpus.iter().copied().filter(|cpu| allowed.contains(cpu)).collect();
            Arc::new(match kept.len() {
                count if count == 0 || count == cpus.len() => Pool::new(cpus.clone(), *compute_units, !is_partition),
                count => Pool::new(kept, count.min(*compute_units), !is_partition),
            })
        })
    }
}
