//! One launch of a kernel: captured cheaply when it is enqueued, then run in pieces by any threads.

mod arena;
mod arguments;
mod compiled;
mod contest;
mod family;
mod geometry;
mod interpret;
mod key;
mod source;
mod specialisation;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use weftcl_ir::abi::{NdRange, Printer};
use weftcl_ir::{ArgumentKind, Space};

pub use self::arguments::Argument;
use self::arguments::Captured;
pub(crate) use self::arguments::word;
use self::compiled::Runner;
pub(crate) use self::family::Families;
use self::family::Family;
use self::geometry::Geometry;
use self::key::Key;
use self::specialisation::Specialisation;
use crate::environment::DefaultFloatMode;
use crate::{Backend, Kernel, Tiering};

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
    geometry: Geometry,
    /// `None` on the interpreter.
    family: Option<Arc<Family>>,
    /// For the smaller groups of a non-uniform range, if the kernel needs its groups kept whole.
    edges: Vec<Arc<Family>>,
    /// The family's code for this launch, if earlier launches have settled it.
    settled: Option<Arc<Specialisation>>,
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
        let (backend, in_groups) = (self.program.backend, self.needs_groups());
        let geometry = if in_groups || backend == Backend::Interpreter {
            Geometry::of_groups(&range, backend.lanes())
        } else {
            let spread = self.usage.totals.has_loop && !matches!(self.program.tiering, Tiering::Shuffled(_));
            Geometry::of_items(&range, backend.lanes(), spread)
        };
        let mut launch =
            Launch { kernel: self.clone(), range, captured, geometry, family: None, edges: Vec::new(), settled: None };
        if backend == Backend::Interpreter {
            return Ok(launch);
        }
        let family = |lanes, group| self.families.get(self, Key::new(self, &range, arguments, lanes, group));
        let usual = in_groups.then(|| launch.group_size([0; 3]));
        let main = family(geometry.lanes, usual);
        launch.settled = main.observe(&launch);
        launch.family = Some(main);
        if in_groups && !range.is_uniform() {
            for corner in 1..8 {
                let size = launch.group_size([0, 1, 2].map(|axis| (corner >> axis & 1) * (geometry.counts[axis] - 1)));
                if Some(size) != usual && launch.edges.iter().all(|edge| edge.key.domain.local() != size) {
                    launch.edges.push(family(geometry.lanes, Some(size)));
                }
            }
        }
        Ok(launch)
    }

    /// Whether the work-items of a group must run together.
    fn needs_groups(&self) -> bool {
        let is_local = |argument: &weftcl_ir::ArgumentInfo| argument.kind == ArgumentKind::Pointer(Space::Local);
        self.usage.totals.has_barrier || !self.usage.locals.is_empty() || self.info().arguments.iter().any(is_local)
    }
}

impl Launch {
    /// How many independent pieces the launch has. Neighbours are best run together.
    pub fn units(&self) -> u64 {
        self.geometry.units()
    }

    /// How long one thread would take over all units, if earlier launches tell.
    pub fn estimate(&self) -> Option<Duration> {
        let nanos = self.family.as_ref()?.nanos_per_item()? * self.units() as f32 * self.items_per_unit() as f32;
        Some(Duration::from_nanos(nanos as u64))
    }

    /// Whether the code and the range alone show that the launch is over in microseconds.
    pub fn is_statically_small(&self) -> bool {
        let totals = &self.kernel.usage.totals;
        let work = self.range.global.into_iter().fold(totals.size, u64::saturating_mul);
        !totals.has_loop && !totals.prints && work <= SMALL_LAUNCH
    }

    /// Runs this thread's share of the units, compiling what they need. No chunk is empty, and each is taken only
    /// when the one before is done. After a failure, the rest are left untaken.
    ///
    /// # Safety
    /// The kernel must touch only memory that it may, and that memory must stay valid during the call.
    pub unsafe fn run(&self, mut chunks: impl Iterator<Item = Range<u64>>) -> Result<(), LaunchError> {
        let _mode = DefaultFloatMode::enter();
        match &self.family {
            // SAFETY: the caller's promise.
            Some(family) => unsafe { Runner::run(self, family, &mut chunks) },
            // SAFETY: the caller's promise.
            None => chunks.try_for_each(|units| unsafe { self.interpret(units) }),
        }
    }

    fn items_per_unit(&self) -> u64 {
        let depth = self.family.as_ref().map_or(1, |family| family.key.domain.group_depth());
        self.geometry.unit[0] * self.geometry.unit[1] * depth
    }

    /// From the size of the unoptimised code, for when nothing has been timed.
    fn guess_nanos_per_unit(&self) -> f32 {
        let totals = &self.kernel.usage.totals;
        let instructions = totals.size.min(100_000) as f32 * if totals.has_loop { 8.0 } else { 1.0 };
        instructions * self.items_per_unit() as f32 / (8.0 * f32::from(self.kernel.program.backend.lanes()))
    }

    fn group_size(&self, group: [u64; 3]) -> [u64; 3] {
        let NdRange { global, local, .. } = self.range;
        [0, 1, 2].map(|axis| local[axis].min(global[axis] - group[axis] * local[axis]))
    }
}

/// Locks a mutex whatever became of its last holder: one caught panic must not fail every later call.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
