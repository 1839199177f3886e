//! A kernel optimised for one specialisation: the gangs worth trying for it, and their machine code.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use weftcl_ir::Space;

use super::LaunchError;
use super::key::{Assumptions, Key};
use crate::dump::{self, Topic};
use crate::optimise::optimise;
use crate::vectorise::{Domain, Gang, Location, Prepared, Ranking, ScalarKernel, Variant, may_spin};
use crate::{Backend, Kernel, Tiering};

/// Beyond this much private memory, a vector of work-items would not stay in cache.
const MAX_VECTORISED_PRIVATE_BYTES: u64 = 256 << 10;

/// Something for each box that a vector may have, by [`box_index`].
pub(super) type PerBox<T> = [OnceLock<T>; 6];

/// One work-item, then a vector of each height.
pub(super) fn box_index(lanes: [u8; 2]) -> usize {
    if lanes == [1, 1] { 0 } else { 1 + lanes[1].ilog2() as usize }
}

pub(super) struct Source {
    scalar: ScalarKernel,
    domain: Domain,
    backend: Backend,
    /// The launch's own box of lanes, or one lane if lockstep is ruled out.
    lanes: [u8; 2],
    thorough: bool,
    prepared: PerBox<Prepared>,
    with_trips_in_lanes: OnceLock<Option<Prepared>>,
}

impl Source {
    /// With no assumptions at all, it is for quick code.
    pub fn new(kernel: &Kernel, key: &Key, assumed: Option<&Assumptions>) -> Self {
        let (program, thorough, start) = (&kernel.program, assumed.is_some(), Instant::now());
        let (facts, params, classes) = key.facts(kernel, assumed.unwrap_or(&Vec::new()), thorough);
        let functions = optimise(&program.module, kernel.func, &facts);
        functions.values().for_each(|function| dump::show(Topic::Scalar, || function));
        let tier = if thorough { "tuned" } else { "quick" };
        dump::show(Topic::Variants, || format!("{}: optimised ({tier}) in {:.0?}", kernel.name(), start.elapsed()));

        let private_bytes: u64 =
            functions.values().flat_map(|function| function.slots.values()).map(|slot| slot.size).sum();
        let is_alone = private_bytes > MAX_VECTORISED_PRIVATE_BYTES || may_spin(&functions);
        Self {
            scalar: ScalarKernel { functions, params, classes, locations: locations(kernel) },
            domain: key.domain,
            backend: program.backend,
            lanes: if is_alone { [1, 1] } else { key.lanes },
            thorough,
            prepared: PerBox::default(),
            with_trips_in_lanes: OnceLock::new(),
        }
    }

    /// The gang of one vector with this box that can run anything.
    pub fn narrow(&self, lanes: [u8; 2]) -> Gang {
        match self.domain {
            Domain::Groups { .. } => Gang::vector(lanes).fitted(self.domain),
            Domain::Items { .. } => Gang { ragged: lanes != [1, 1], ..Gang::vector(lanes) },
        }
    }

    /// Those that fit in `unit`, most promising first.
    pub fn gangs(&self, kernel: &Kernel, unit: [u64; 2]) -> Vec<Gang> {
        if !self.thorough {
            return vec![self.narrow(self.lanes)];
        }
        let along_loops = || {
            let gang = Gang { trips: self.backend.lanes(), ..Gang::SINGLE };
            (kernel.usage.totals.has_loop && self.with_trips_in_lanes().is_some()).then_some(gang)
        };
        if let Tiering::Shuffled(seed) = kernel.program.tiering {
            return vec![
                seed.is_multiple_of(3).then(along_loops).flatten().unwrap_or_else(|| self.shuffled(seed, unit)),
            ];
        }
        let mut gangs = if self.lanes == [1, 1] { vec![Gang::SINGLE] } else { self.ranked(unit) };
        // Where one work-item at a time is worth trying, so is that with its loops in the lanes.
        if let Some(alone) = gangs.iter().position(|&gang| gang == Gang::SINGLE)
            && let Some(gang) = along_loops()
        {
            gangs.insert(alone.saturating_sub(1), gang);
        }
        gangs
    }

    /// Where memory does not follow x, it may follow y.
    fn ranked(&self, unit: [u64; 2]) -> Vec<Gang> {
        let rank = |lanes: [u8; 2]| Ranking::of(self.prepared(lanes), self.domain, lanes, unit, self.backend);
        let mut rankings = vec![rank(self.lanes)];
        if rankings[0].has_strides {
            rankings.extend(self.taller_boxes(unit).map(rank));
            rankings.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
        }
        let Ranking { mut gangs, cycles, .. } = rankings.remove(0);
        let rivals = rankings.iter().filter(|other| other.cycles < 2.0 * cycles);
        gangs.splice(1..1, rivals.filter_map(|other| other.gangs.iter().copied().find(|&gang| gang != Gang::SINGLE)));
        gangs
    }

    /// A square and a column.
    fn taller_boxes(&self, unit: [u64; 2]) -> impl Iterator<Item = [u8; 2]> {
        let (count, height) = (self.lanes[0] * self.lanes[1], self.lanes[1]);
        let heights = [1 << count.ilog2().div_ceil(2), count].into_iter();
        heights
            .filter(move |&taller| taller > height && u64::from(taller) <= unit[1])
            .map(move |taller| [count / taller, taller])
    }

    /// Any gang that is valid for the domain.
    fn shuffled(&self, seed: u64, unit: [u64; 2]) -> Gang {
        let [kind, columns, rows, tallness, ..] =
            seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
        if kind < 16 || self.lanes == [1, 1] {
            return Gang::SINGLE;
        }
        let lanes = self.taller_boxes(unit).nth(usize::from(tallness % 4)).unwrap_or(self.lanes);
        let in_groups = matches!(self.domain, Domain::Groups { .. });
        let count = |choice: u8, dimension: usize| {
            let wanted = if in_groups { 1 + choice % 4 } else { 1 << (choice % 3) };
            unit[dimension].div_ceil(lanes[dimension].into()).min(wanted.into()) as u8
        };
        let (parts, optimistic) = ([count(columns, 0), count(rows, 1)], kind % 2 == 0 && !in_groups);
        Gang { parts, optimistic, ..Gang::vector(lanes) }.fitted(self.domain)
    }

    fn prepared(&self, lanes: [u8; 2]) -> &Prepared {
        self.prepared[box_index(lanes)].get_or_init(|| {
            let prepared = Prepared::new(&self.scalar, lanes[0] * lanes[1]);
            if lanes != [1, 1] && self.thorough { prepared.tuned_for(self.domain, lanes) } else { prepared }
        })
    }

    fn with_trips_in_lanes(&self) -> Option<&Prepared> {
        self.with_trips_in_lanes
            .get_or_init(|| Prepared::with_trips_in_lanes(&self.scalar, self.backend.lanes()))
            .as_ref()
    }

    /// Also gives how long compiling it took.
    pub fn variant(&self, kernel: &Kernel, gang: Gang) -> Result<(Arc<Variant>, Duration), LaunchError> {
        let (start, backend) = (Instant::now(), self.backend);
        let prepared =
            (gang.trips > 1).then(|| self.with_trips_in_lanes()).flatten().unwrap_or_else(|| self.prepared(gang.lanes));
        let variant = Variant::compile(prepared, self.domain, gang, backend, self.thorough)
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
