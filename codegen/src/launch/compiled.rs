//! Runs a launch's units in machine code, in slices short enough to move to better code as it appears.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::arena::Arena;
use super::contest::Turn;
use super::family::Family;
use super::geometry::Row;
use super::specialisation::Compiled;
use super::{Launch, LaunchError};
use crate::vectorise::{Domain, Variant};

/// How long code that may soon be replaced runs between looks at the alternatives.
const SLICE: Duration = Duration::from_micros(200);
/// Long enough to time, and to warm the caches with a variant's code.
const DUEL_SLICE: Duration = Duration::from_micros(40);

/// One thread's share of a launch.
pub(super) struct Runner<'a> {
    launch: &'a Launch,
    family: &'a Family,
    /// What is left of the chunk in hand.
    units: Range<u64>,
    chunks: &'a mut dyn Iterator<Item = Range<u64>>,
    arena: Arena,
    /// Of the last slice.
    nanos_per_unit: Option<f32>,
    has_duelled: bool,
}

impl<'a> Runner<'a> {
    /// # Safety
    /// As for [`Launch::run`].
    pub unsafe fn run(
        launch: &'a Launch,
        family: &'a Family,
        chunks: &'a mut dyn Iterator<Item = Range<u64>>,
    ) -> Result<(), LaunchError> {
        let nanos_per_unit = family.nanos_per_item().map(|nanos| nanos * launch.items_per_unit() as f32);
        let mut runner =
            Self { launch, family, units: 0..0, chunks, arena: Arena::new(), nanos_per_unit, has_duelled: false };
        // Settled code is reached without a lock or a reference count, which the threads would have to pass around.
        if let Some((compiled, winner)) = launch.settled.as_ref().and_then(|code| code.winner()) {
            let (count, time) = runner.slice(compiled, winner, u64::MAX)?;
            family.record(count * launch.items_per_unit(), time, false);
            return Ok(());
        }
        while runner.has_units() {
            runner.step()?;
        }
        Ok(())
    }

    /// Takes the next chunk if none is in hand.
    fn has_units(&mut self) -> bool {
        if self.units.is_empty() {
            self.units = self.chunks.next().unwrap_or_default();
        }
        !self.units.is_empty()
    }

    fn step(&mut self) -> Result<(), LaunchError> {
        let (launch, kernel) = (self.launch, &self.launch.kernel);
        let nanos_per_unit = self.nanos_per_unit.unwrap_or_else(|| launch.guess_nanos_per_unit());
        let ahead = Duration::from_nanos((nanos_per_unit * (launch.units() - self.units.start) as f32) as u64);
        let selection = self.family.select(launch, ahead);
        let compiled = selection.code.compiled(kernel, &self.family.key)?;
        let contest = &compiled.contest;
        let (count, time) = match contest.turn(selection.is_first_launch) {
            Turn::Compile(gang) => {
                let (challenger, compile_time) = compiled.variant(kernel, gang)?;
                contest.enter(challenger, compile_time);
                return Ok(());
            }
            Turn::Final(variant) if !selection.is_provisional => self.slice(compiled, &variant, u64::MAX)?,
            Turn::Duel { champion, challenger, challenger_first }
                if !(selection.launches_differ && self.has_duelled) =>
            {
                self.has_duelled = true;
                let left = self.units.end - self.units.start;
                let count = self.units_lasting(DUEL_SLICE).min(left / 2).max(1);
                let mut times = [None; 2];
                for is_challenger in [challenger_first, !challenger_first].into_iter().take(left.min(2) as usize) {
                    let variant = if is_challenger { &challenger } else { &champion };
                    times[usize::from(is_challenger)] = Some(self.slice(compiled, variant, count)?.1);
                }
                contest.score(kernel.name(), &challenger, times, selection.launches_differ);
                (left.min(2) * count, times.into_iter().flatten().sum())
            }
            Turn::Final(variant) | Turn::Run(variant) | Turn::Duel { champion: variant, .. } => {
                let (count, time) = self.slice(compiled, &variant, self.units_lasting(SLICE))?;
                contest.credit(time);
                (count, time)
            }
        };
        self.nanos_per_unit = Some(time.as_nanos() as f32 / count as f32);
        self.family.record(count * launch.items_per_unit(), time, selection.is_provisional);
        Ok(())
    }

    fn units_lasting(&self, time: Duration) -> u64 {
        let nanos_per_unit = self.nanos_per_unit.unwrap_or_else(|| 16.0 * self.launch.guess_nanos_per_unit());
        ((time.as_nanos() as f32 / nanos_per_unit) as u64).max(1)
    }

    /// Runs up to `most` units, and returns how many there were and how long they took, apart from compiling.
    fn slice(&mut self, compiled: &Compiled, variant: &Variant, most: u64) -> Result<(u64, Duration), LaunchError> {
        let (mut count, mut start) = (0, Instant::now());
        while count < most && self.has_units() {
            let units = self.units.start..self.units.end.min(self.units.start.saturating_add(most - count));
            self.units.start = units.end;
            count += units.end - units.start;
            for row in self.launch.geometry.rows(units) {
                match self.family.key.domain {
                    Domain::Groups { .. } => self.groups(variant, row)?,
                    Domain::Items { .. } => self.items(compiled, variant, row, &mut start)?,
                }
            }
        }
        Ok((count, start.elapsed()))
    }

    fn call(&mut self, variant: &Variant, xs: Range<u64>, y: u64, z: u64) -> Result<u64, LaunchError> {
        if xs.is_empty() {
            return Ok(xs.end);
        }
        let arena = self.arena.reserve(variant.arena_bytes)?;
        // SAFETY: the variant was selected for this launch's key and words, the arena is this thread's, the callers
        // pass whole gangs, and the caller of `run` vouches for the kernel.
        Ok(unsafe { variant.run(&self.launch.captured.words, arena, xs, y, z) })
    }

    /// The smaller groups at the edges of a non-uniform range have families of their own.
    fn groups(&mut self, variant: &Variant, Row { xs, y, z }: Row) -> Result<(), LaunchError> {
        let launch = self.launch;
        if launch.edges.is_empty() {
            return self.call(variant, xs, y, z).map(drop);
        }
        let last = launch.geometry.counts[0] - 1;
        for xs in [xs.start..xs.end.min(last), last.max(xs.start)..xs.end].into_iter().filter(|xs| !xs.is_empty()) {
            let size = launch.group_size([xs.start, y, z]);
            match launch.edges.iter().find(|family| family.key.domain.local() == size) {
                Some(edge) => {
                    self.call(&edge.general.compiled(&launch.kernel, &edge.key)?.contest.champion(), xs, y, z)?
                }
                None => self.call(variant, xs, y, z)?,
            };
        }
        Ok(())
    }

    fn items(
        &mut self,
        compiled: &Compiled,
        variant: &Variant,
        row: Row,
        start: &mut Instant,
    ) -> Result<(), LaunchError> {
        let ([width, height, _], unit) = (self.launch.range.global, self.launch.geometry.unit);
        let xs = row.xs.start * unit[0]..width.min(row.xs.end.saturating_mul(unit[0]));
        let (mut y, y_end) = (row.y * unit[1], height.min((row.y + 1).saturating_mul(unit[1])));
        let [gang_width, gang_height] = variant.gang.extent();
        while y < y_end {
            let ys = y..y_end.min((y + 1).next_multiple_of(gang_height));
            y = ys.end;
            if variant.gang.ragged {
                self.call(variant, xs.clone(), ys.start, row.z)?;
                continue;
            }
            let mut rest =
                |this: &mut Self, xs: Range<u64>| this.leftovers(compiled, variant, xs, ys.clone(), row.z, start);
            let (mut x, whole_end) = (xs.start.next_multiple_of(gang_width), xs.end - xs.end % gang_width);
            if ys.end - ys.start < gang_height || x >= whole_end {
                rest(self, xs.clone())?;
                continue;
            }
            rest(self, xs.start..x)?;
            loop {
                x = self.call(variant, x..whole_end, ys.start, row.z)?;
                if x == whole_end {
                    break;
                }
                rest(self, x..x + gang_width)?;
                x += gang_width;
            }
            rest(self, whole_end..xs.end)?;
        }
        Ok(())
    }

    fn leftovers(
        &mut self,
        compiled: &Compiled,
        variant: &Variant,
        xs: Range<u64>,
        ys: Range<u64>,
        z: u64,
        start: &mut Instant,
    ) -> Result<(), LaunchError> {
        if xs.is_empty() {
            return Ok(());
        }
        let began_compiling = (!compiled.has_fallback(variant.gang)).then(Instant::now);
        let fallback = compiled.fallback(&self.launch.kernel, variant.gang)?;
        if let Some(began) = began_compiling {
            *start += began.elapsed();
        }
        for y in ys.step_by(fallback.gang.extent()[1] as usize) {
            self.call(fallback, xs.clone(), y, z)?;
        }
        Ok(())
    }
}
