//! Commands: checked work that owns what it needs. To the scheduler each is a number of independent units.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use smallvec::SmallVec;

use crate::error::contain;
use crate::memory::Transfer;
use crate::printf::PrintBuffer;
use crate::{Buffer, Extent, Place, Result, lock};

/// A transfer this short costs less than handing it to another thread.
const SMALL_TRANSFER: Duration = Duration::from_micros(4);

/// Something for a [`crate::Queue`] to do. Launches come from [`crate::Kernel::launch`].
#[must_use = "a command does nothing until it is given to a queue"]
pub struct Command(Work);

// A launch is not boxed: most run straight from the caller's stack.
#[allow(clippy::large_enum_variant)]
enum Work {
    Nothing,
    Marker,
    Barrier,
    Transfer(Transfer),
    Launch(KernelLaunch),
    Call(Mutex<Option<Box<dyn FnOnce() + Send>>>),
}

pub(crate) struct KernelLaunch {
    pub(crate) launch: codegen::Launch,
    pub(crate) output: Option<Arc<PrintBuffer>>,
    /// Whether groups must start in ascending order.
    pub(crate) in_order: bool,
    pub(crate) _buffers: SmallVec<[Buffer; 6]>,
}

impl Command {
    /// Only takes its turn, as mapping and migrating memory do.
    pub fn nothing() -> Self {
        Self(Work::Nothing)
    }

    /// Ends after the events that it is given, or if there are none, after all earlier commands of its queue.
    pub fn marker() -> Self {
        Self(Work::Marker)
    }

    /// A marker that later commands of its queue wait for.
    pub fn barrier() -> Self {
        Self(Work::Barrier)
    }

    /// Copies a box of bytes. If the two ends overlap, the bytes that they share become anything.
    pub fn copy(to: Place, from: Place, extent: Extent) -> Result<Self> {
        Ok(Self(Work::Transfer(Transfer::copy(to, from, extent)?)))
    }

    /// Repeats a pattern along each row of a box. Its size is a power of two up to 128 that divides a row.
    pub fn fill(to: Place, pattern: &[u8], extent: Extent) -> Result<Self> {
        Ok(Self(Work::Transfer(Transfer::fill(to, pattern, extent)?)))
    }

    /// Calls a host function.
    pub fn call(function: impl FnOnce() + Send + 'static) -> Self {
        Self(Work::Call(Mutex::new(Some(Box::new(function)))))
    }

    pub(crate) fn launch(launch: KernelLaunch) -> Self {
        Self(Work::Launch(launch))
    }

    pub(crate) fn is_marker(&self) -> bool {
        matches!(self.0, Work::Marker | Work::Barrier)
    }

    pub(crate) fn is_barrier(&self) -> bool {
        matches!(self.0, Work::Barrier)
    }

    pub(crate) fn units(&self) -> u64 {
        match &self.0 {
            Work::Nothing | Work::Marker | Work::Barrier => 0,
            Work::Transfer(transfer) => transfer.units(),
            Work::Launch(kernel) => kernel.launch.units(),
            Work::Call(_) => 1,
        }
    }

    /// How long one thread would take.
    pub(crate) fn estimate(&self) -> Option<Duration> {
        match &self.0 {
            Work::Transfer(transfer) => Some(transfer.estimate()),
            Work::Launch(kernel) => kernel.launch.estimate(),
            _ => None,
        }
    }

    /// Whether it is certain to be brief, so that it may run inside the call that submits it.
    pub(crate) fn is_statically_small(&self) -> bool {
        match &self.0 {
            Work::Nothing | Work::Marker | Work::Barrier => true,
            Work::Transfer(transfer) => transfer.estimate() <= SMALL_TRANSFER,
            Work::Launch(kernel) => kernel.launch.is_statically_small(),
            Work::Call(_) => false,
        }
    }

    pub(crate) fn needs_ascending_units(&self) -> bool {
        matches!(&self.0, Work::Launch(kernel) if kernel.in_order)
    }

    /// Does one thread's share of the units. Each is done once. After a failure, the other chunks are left untaken.
    pub(crate) fn run(&self, chunks: &mut impl Iterator<Item = Range<u64>>) -> Result<()> {
        contain(|| {
            match &self.0 {
                Work::Nothing | Work::Marker | Work::Barrier => {}
                Work::Transfer(transfer) => chunks.for_each(|units| transfer.run(units)),
                // SAFETY: the launch owns its buffers, and kernels are trusted to stay inside them.
                Work::Launch(kernel) => unsafe { kernel.launch.run(chunks)? },
                Work::Call(function) => {
                    let function = lock(function).take();
                    function.into_iter().for_each(|function| function());
                }
            }
            Ok(())
        })
    }

    /// Ends a command that has run.
    pub(crate) fn conclude(&self) {
        if let Work::Launch(KernelLaunch { output: Some(output), .. }) = &self.0 {
            output.flush();
        }
    }
}
