//! One launch of a kernel: captured cheaply when it is enqueued, then run in pieces by any threads.

mod arena;
mod arguments;
mod interpret;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub use arguments::Argument;
use arguments::Captured;
pub(crate) use arguments::word;
use weftcl_ir::abi::{NdRange, Printer};

use crate::Kernel;
use crate::environment::DefaultFloatMode;

/// Work-items times instructions, for a launch that takes a few microseconds at most.
const SMALL_LAUNCH: u64 = 200_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    #[error("{0}")]
    OutOfResources(String),
    #[error("the host has no memory left for the kernel")]
    OutOfMemory,
    #[error("internal compiler error: {0}")]
    Internal(String),
}

pub struct Launch {
    kernel: Arc<Kernel>,
    range: NdRange,
    captured: Captured,
}

impl Kernel {
    /// Copies the arguments, which match [`Kernel::info`], and compiles nothing. No size in `range` is zero.
    pub fn prepare(
        self: &Arc<Self>,
        range: NdRange,
        arguments: &[Argument<'_>],
        printer: Option<Arc<dyn Printer>>,
    ) -> Result<Launch, LaunchError> {
        let captured = Captured::new(self, &range, arguments, printer)?;
        Ok(Launch { kernel: self.clone(), range, captured })
    }
}

impl Launch {
    /// How many independent pieces the launch has. Neighbours are best run together.
    pub fn units(&self) -> u64 {
        self.range.group_counts().iter().product()
    }

    /// How long one thread would take over all units, if earlier launches tell.
    pub fn estimate(&self) -> Option<Duration> {
        None
    }

    /// Whether the code and the range alone show that the launch is over in microseconds.
    pub fn is_statically_small(&self) -> bool {
        let totals = &self.kernel.usage.totals;
        let work = self.range.global.into_iter().fold(totals.size, u64::saturating_mul);
        !totals.has_loop && !totals.prints && work <= SMALL_LAUNCH
    }

    /// Runs some units on this thread, compiling what they need.
    ///
    /// # Safety
    /// The kernel must touch only memory that it may, and that memory must stay valid during the call.
    pub unsafe fn run(&self, units: Range<u64>) -> Result<(), LaunchError> {
        let _mode = DefaultFloatMode::enter();
        // SAFETY: the caller's promise.
        unsafe { self.interpret(units) }
    }
}
