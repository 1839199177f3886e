//! A kernel's code under some assumptions, compiled when it is first needed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::contest::Contest;
use super::key::{Assumptions, Key};
use super::source::{PerBox, Source, box_index};
use super::{Launch, LaunchError};
use crate::vectorise::{Gang, Variant};
use crate::{Kernel, on_compiler_stack};

pub(super) struct Specialisation {
    /// `None` for quick code, which assumes nothing.
    assumed: Option<Assumptions>,
    /// The unit that its gangs are chosen to fit.
    pub unit: [u64; 2],
    /// What has done best for an earlier specialisation.
    favourite: Option<Gang>,
    compiled: OnceLock<Result<Compiled, LaunchError>>,
}

pub(super) struct Compiled {
    source: Source,
    pub contest: Contest,
    first_choice: Gang,
    /// For the work-items that a variant's gangs do not tile, or decline.
    fallbacks: PerBox<Result<Arc<Variant>, LaunchError>>,
}

impl Specialisation {
    pub fn general() -> Self {
        Self { assumed: None, unit: [0; 2], favourite: None, compiled: OnceLock::new() }
    }

    pub fn tuned(assumed: Assumptions, unit: [u64; 2], favourite: Option<Gang>) -> Self {
        Self { assumed: Some(assumed), unit, favourite, compiled: OnceLock::new() }
    }

    /// A vector must not be taller than a unit, since it stops only at the edge of the range.
    pub fn serves(&self, launch: &Launch) -> bool {
        let tallest_vector = self.unit[1].min(launch.kernel.program.backend.lanes().into());
        let holds = |&(index, value): &(usize, u64)| launch.captured.words[index] == value;
        tallest_vector <= launch.geometry.unit[1] && self.assumed.iter().flatten().all(holds)
    }

    pub fn assumes(&self, word: usize) -> bool {
        self.assumed.iter().flatten().any(|&(index, _)| index == word)
    }

    /// The gang that has beaten the cost model's choice, here or before.
    pub fn favourite(&self) -> Option<Gang> {
        let compiled = self.compiled.get()?.as_ref().ok()?;
        Some(compiled.contest.champion().gang).filter(|&gang| gang != compiled.first_choice).or(self.favourite)
    }

    pub fn is_ready(&self) -> bool {
        self.compiled.get().is_some()
    }

    /// The variant that has beaten all others, once there is one.
    pub fn winner(&self) -> Option<(&Compiled, &Variant)> {
        let compiled = self.compiled.get()?.as_ref().ok()?;
        Some((compiled, compiled.contest.winner()?))
    }

    /// Compiles it, or waits for the thread that is doing so.
    pub fn compiled(&self, kernel: &Kernel, key: &Key) -> Result<&Compiled, LaunchError> {
        self.compiled.get_or_init(|| guarded(|| self.compile(kernel, key))).as_ref().map_err(Clone::clone)
    }

    fn compile(&self, kernel: &Kernel, key: &Key) -> Result<Compiled, LaunchError> {
        let source = Source::new(kernel, key, self.assumed.as_ref());
        let mut gangs = source.gangs(kernel, self.unit);
        if let Some(index) = gangs.iter().position(|&gang| Some(gang) == self.favourite) {
            gangs[..=index].rotate_right(1);
        }
        let (champion, compile_time) = source.variant(kernel, gangs.remove(0))?;
        let first_choice = champion.gang;
        Ok(Compiled {
            source,
            first_choice,
            contest: Contest::new(champion, gangs, compile_time),
            fallbacks: PerBox::default(),
        })
    }
}

impl Compiled {
    pub fn variant(&self, kernel: &Kernel, gang: Gang) -> Result<(Arc<Variant>, Duration), LaunchError> {
        guarded(|| self.source.variant(kernel, gang))
    }

    /// Its vectors have the same box as the gang's, so they start on the same boundaries.
    pub fn fallback(&self, kernel: &Kernel, gang: Gang) -> Result<&Variant, LaunchError> {
        let compile = || self.variant(kernel, self.source.narrow(gang.lanes)).map(|(variant, _)| variant);
        self.fallbacks[box_index(gang.lanes)].get_or_init(compile).as_deref().map_err(Clone::clone)
    }

    pub fn has_fallback(&self, gang: Gang) -> bool {
        self.fallbacks[box_index(gang.lanes)].get().is_some()
    }
}

/// Runs the compiler on its own stack. A panic in it fails the launch and nothing else.
fn guarded<T>(compile: impl FnOnce() -> Result<T, LaunchError>) -> Result<T, LaunchError> {
    let outcome =
        on_compiler_stack(|| catch_unwind(AssertUnwindSafe(compile))).map_err(|_| LaunchError::OutOfMemory)?;
    outcome.unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(LaunchError::Internal(message.unwrap_or("the compiler panicked").to_owned()))
    })
}
