//! A kernel optimised under some assumptions, and the variants that are vectorised from it as they are needed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use weftcl_ir::Space;

use super::LaunchError;
use super::contest::Contest;
use super::key::{Assumptions, Key};
use crate::dump::{self, Topic};
use crate::optimise::optimise;
use crate::vectorise::{Domain, Gang, Location, Prepared, ScalarKernel, Variant, candidates, may_spin};
use crate::{Kernel, Tiering, on_compiler_stack};

/// Beyond this much private memory, a vector of work-items would not stay in cache.
const MAX_VECTORISED_PRIVATE_BYTES: u64 = 256 << 10;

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
    fallback: OnceLock<Result<Arc<Variant>, LaunchError>>,
}

/// What variants are made from.
struct Source {
    scalar: ScalarKernel,
    domain: Domain,
    /// The smallest gang, which can run anything.
    narrow: Gang,
    thorough: bool,
    /// For one lane, and for a vector.
    prepared: [OnceLock<Prepared>; 2],
    with_trips_in_lanes: Option<Prepared>,
}

impl Specialisation {
    pub fn general() -> Self {
        Self { assumed: None, unit: [0; 2], favourite: None, compiled: OnceLock::new() }
    }

    pub fn tuned(assumed: Assumptions, unit: [u64; 2], favourite: Option<Gang>) -> Self {
        Self { assumed: Some(assumed), unit, favourite, compiled: OnceLock::new() }
    }

    pub fn serves(&self, words: &[u64]) -> bool {
        self.assumed.iter().flatten().all(|&(index, value)| words[index] == value)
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
        let (program, thorough, start) = (&kernel.program, self.assumed.is_some(), Instant::now());
        let (facts, params, classes) = key.facts(kernel, self.assumed.as_ref().unwrap_or(&Vec::new()), thorough);
        let functions = optimise(&program.module, kernel.func, &facts);
        functions.values().for_each(|function| dump::show(Topic::Scalar, || function));
        let tier = if thorough { "tuned" } else { "quick" };
        dump::show(Topic::Variants, || format!("{}: optimised ({tier}) in {:.0?}", kernel.name(), start.elapsed()));

        let private_bytes: u64 =
            functions.values().flat_map(|function| function.slots.values()).map(|slot| slot.size).sum();
        let single = key.lanes == [1, 1] || private_bytes > MAX_VECTORISED_PRIVATE_BYTES || may_spin(&functions);
        let narrow = match key.domain {
            _ if single => Gang::SINGLE,
            Domain::Groups { .. } => Gang::vector(key.lanes).fitted(key.domain),
            Domain::Items { .. } => Gang { ragged: true, ..Gang::vector(key.lanes) },
        };
        let scalar = ScalarKernel { functions, params, classes, locations: locations(kernel) };
        let mut source = Source {
            scalar,
            domain: key.domain,
            narrow,
            thorough,
            prepared: Default::default(),
            with_trips_in_lanes: None,
        };

        let mut gangs = vec![narrow];
        if thorough && !single {
            gangs = candidates(source.prepared(narrow), key.domain, key.lanes, self.unit, program.backend);
        }
        // Where one work-item at a time is worth trying, so is that with its loops in the lanes.
        let alone = gangs.iter().position(|&gang| gang == Gang::SINGLE);
        let is_shuffled = matches!(program.tiering, Tiering::Shuffled(_));
        if thorough && kernel.usage.totals.has_loop && (alone.is_some() || is_shuffled) {
            source.with_trips_in_lanes = Prepared::with_trips_in_lanes(&source.scalar, program.backend.lanes());
        }
        let along_loops =
            source.with_trips_in_lanes.as_ref().map(|_| Gang { trips: program.backend.lanes(), ..Gang::SINGLE });
        if let (true, Tiering::Shuffled(seed)) = (thorough, program.tiering) {
            let other = if single { narrow } else { shuffled(seed, narrow, key.domain, self.unit) };
            gangs = vec![along_loops.filter(|_| seed % 3 == 0).unwrap_or(other)];
        } else if let Some(gang) = along_loops {
            gangs.insert(0, gang);
            if let Some(alone) = alone {
                gangs[1..=alone + 1].rotate_right(1);
            }
        }
        if let Some(index) = gangs.iter().position(|&gang| Some(gang) == self.favourite) {
            gangs[..=index].rotate_right(1);
        }
        let (champion, compile_time) = source.variant(kernel, gangs.remove(0))?;
        let fallback = if champion.gang == narrow { OnceLock::from(Ok(champion.clone())) } else { OnceLock::new() };
        Ok(Compiled {
            source,
            first_choice: champion.gang,
            contest: Contest::new(champion, gangs, compile_time),
            fallback,
        })
    }
}

impl Compiled {
    pub fn variant(&self, kernel: &Kernel, gang: Gang) -> Result<(Arc<Variant>, Duration), LaunchError> {
        guarded(|| self.source.variant(kernel, gang))
    }

    pub fn fallback(&self, kernel: &Kernel) -> Result<&Variant, LaunchError> {
        let compile = || self.variant(kernel, self.source.narrow).map(|(variant, _)| variant);
        self.fallback.get_or_init(compile).as_deref().map_err(Clone::clone)
    }

    pub fn has_fallback(&self) -> bool {
        self.fallback.get().is_some()
    }
}

impl Source {
    fn prepared(&self, gang: Gang) -> &Prepared {
        if let Some(prepared) = self.with_trips_in_lanes.as_ref().filter(|_| gang.trips > 1) {
            return prepared;
        }
        let is_vector = gang.lane_count() > 1;
        self.prepared[usize::from(is_vector)].get_or_init(|| {
            let prepared = Prepared::new(&self.scalar, gang.lane_count());
            if is_vector && self.thorough { prepared.tuned_for(self.domain, gang.lanes) } else { prepared }
        })
    }

    fn variant(&self, kernel: &Kernel, gang: Gang) -> Result<(Arc<Variant>, Duration), LaunchError> {
        let (start, backend) = (Instant::now(), kernel.program.backend);
        let variant = Variant::compile(self.prepared(gang), self.domain, gang, backend, self.thorough)
            .map_err(|error| LaunchError::Internal(format!("in kernel '{}': {error}", kernel.name())))?;
        let time = start.elapsed();
        dump::show(Topic::Variants, || format!("{}: {gang} for {backend} in {time:.0?}", kernel.name()));
        Ok((Arc::new(variant), time))
    }
}

fn locations(kernel: &Kernel) -> FxHashMap<weftcl_ir::Global, Location> {
    let program = &kernel.program;
    let stored = program.module.globals.iter().filter_map(|(global, variable)| {
        let address = program.addresses[global];
        match variable.space {
            Space::Local => None,
            Space::Constant if variable.size > 0 => Some((global, Location::Table { address, size: variable.size })),
            _ => Some((global, Location::Address(address))),
        }
    });
    stored.chain(kernel.usage.locals.iter().map(|&(global, offset)| (global, Location::Local(offset)))).collect()
}

/// Any gang that is valid for the domain.
fn shuffled(seed: u64, narrow: Gang, domain: Domain, unit: [u64; 2]) -> Gang {
    let [kind, columns, rows, ..] = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
    let count = |choice: u8, dimension: usize| {
        let vectors = unit[dimension].div_ceil(narrow.lanes[dimension].into());
        let wanted = if let Domain::Groups { .. } = domain { 1 + choice % 4 } else { 1 << (choice % 3) };
        vectors.min(wanted.into()) as u8
    };
    let optimistic = kind % 2 == 0 && matches!(domain, Domain::Items { .. });
    let gang = Gang { parts: [count(columns, 0), count(rows, 1)], optimistic, ..narrow };
    if kind < 16 { Gang::SINGLE } else { gang.fitted(domain) }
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
