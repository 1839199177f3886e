//! How the units of a ready command are shared among threads.
//!
//! The units are cut into one contiguous part for each thread. A thread starts on the part that goes with its CPU,
//! so repeated launches find their data in that CPU's cache, and then helps with the others. Within a part, chunks
//! shrink as it empties (guided self-scheduling: Polychronopoulos and Kuck, 1987), which evens out uneven work.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use crossbeam::utils::CachePadded;

use crate::Command;

/// The least work that pays for bringing in a thread.
pub(super) const WORK_PER_THREAD: Duration = Duration::from_micros(4);
/// The least work that pays for a claim.
const SHORTEST_CHUNK: Duration = Duration::from_micros(4);
/// Bounds how long the others wait for a thread that the system has paused.
const LONGEST_CHUNK: Duration = Duration::from_micros(250);

/// Rounds to a multiple of the largest power of two up to `grain`. A kernel runs neighbouring units in lockstep, in
/// aligned runs whose length is a power of two, and is slow on part of a run.
fn round_down(unit: u64, grain: u64) -> u64 {
    unit >> grain.ilog2() << grain.ilog2()
}

struct Part {
    next: AtomicU64,
    end: u64,
}

pub(super) struct Job {
    parts: Vec<CachePadded<Part>>,
    /// A chunk is this fraction of what its part has left, within the bounds below.
    divisor: u64,
    smallest_chunk: u64,
    /// `None` if the cost is unknown: each thread then starts with one unit and grows its chunks.
    largest_chunk: Option<u64>,
    is_brief: bool,
    /// The most threads that the units and the pool allow.
    most_threads: usize,
    wanted: AtomicUsize,
    joined: AtomicUsize,
    unfinished: AtomicU64,
}

impl Job {
    /// The command has at least one unit.
    pub(super) fn plan(command: &Command, pool_threads: usize) -> Self {
        let units = command.units();
        let nanoseconds = command.estimate().map(|estimate| estimate.as_nanos().max(1) as f64);
        let shares = nanoseconds.map_or(usize::MAX, |total| (total / WORK_PER_THREAD.as_nanos() as f64) as usize);
        let most_threads = units.min(pool_threads as u64) as usize;
        let threads = shares.clamp(1, most_threads);
        // With one part, the lowest unfinished unit is always running, so a group may wait for an earlier one.
        let count = if command.needs_ascending_units() { 1 } else { threads as u64 };
        let boundary = |part: u64| match units / count * part + part.min(units % count) {
            end if end == units => end,
            even => round_down(even, (units / count / 16).max(1)),
        };
        let part = |index| CachePadded::new(Part { next: AtomicU64::new(boundary(index)), end: boundary(index + 1) });
        let units_in = |time: Duration| Some(((units as f64 * time.as_nanos() as f64 / nanoseconds?) as u64).max(1));
        // However cheap the estimate, leave enough units to share if the first chunk shows that it was wrong.
        let fair_share = units.div_ceil(2 * most_threads as u64);
        Self {
            parts: (0..count).map(part).collect(),
            divisor: 4 * threads as u64 / count,
            smallest_chunk: units_in(SHORTEST_CHUNK).unwrap_or(1).min(fair_share),
            largest_chunk: units_in(LONGEST_CHUNK),
            is_brief: shares < 2,
            most_threads,
            wanted: AtomicUsize::new(threads),
            joined: AtomicUsize::new(0),
            unfinished: AtomicU64::new(units),
        }
    }

    /// Whether it should take less time than waking a thread does.
    pub(super) fn is_brief(&self) -> bool {
        self.is_brief
    }

    pub(super) fn wanted_threads(&self) -> usize {
        self.wanted.load(Ordering::Relaxed)
    }

    /// Whether it was planned for fewer threads than it could use.
    pub(super) fn can_widen(&self) -> bool {
        self.wanted_threads() < self.most_threads
    }

    /// Opens it to as many threads as it can use, and gives how many more that is.
    pub(super) fn widen(&self) -> usize {
        self.most_threads - self.wanted.swap(self.most_threads, Ordering::Relaxed)
    }

    pub(super) fn has_started(&self) -> bool {
        self.joined.load(Ordering::Relaxed) > 0
    }

    /// Whether one more thread could join and find something to do.
    pub(super) fn has_room(&self) -> bool {
        self.joined.load(Ordering::Relaxed) < self.wanted_threads()
            && self.parts.iter().any(|part| part.next.load(Ordering::Relaxed) < part.end)
    }

    /// Joins if there is room. `home` is the position of the thread's CPU among the device's.
    pub(super) fn join(&self, home: usize) -> Option<Claims<'_>> {
        let admit = |joined: usize| (joined < self.wanted_threads()).then_some(joined + 1);
        let earlier = self.joined.fetch_update(Ordering::Relaxed, Ordering::Relaxed, admit).ok()?;
        let (home, limit) = (home % self.parts.len(), self.largest_chunk.unwrap_or(1));
        Some(Claims { job: self, is_first: earlier == 0, home, parts_emptied: 0, limit, claimed: 0 })
    }
}

/// The chunks that one thread takes.
pub(super) struct Claims<'a> {
    job: &'a Job,
    is_first: bool,
    home: usize,
    parts_emptied: usize,
    limit: u64,
    claimed: u64,
}

impl Claims<'_> {
    /// The first thread to join must stay until no chunk is left; the others may leave.
    pub(super) fn may_leave(&self) -> bool {
        !self.is_first
    }

    /// Makes room for another thread.
    pub(super) fn leave(&self) {
        self.job.joined.fetch_sub(1, Ordering::Relaxed);
    }

    /// Counts the claimed units as done, and tells whether they were the job's last.
    pub(super) fn settle(self) -> bool {
        self.claimed > 0 && self.job.unfinished.fetch_sub(self.claimed, Ordering::AcqRel) == self.claimed
    }
}

impl Iterator for Claims<'_> {
    type Item = Range<u64>;

    fn next(&mut self) -> Option<Range<u64>> {
        let job = self.job;
        while self.parts_emptied < job.parts.len() {
            let part = &job.parts[(self.home + self.parts_emptied) % job.parts.len()];
            let chunk_end = |start: u64| {
                let left = part.end - start;
                let size = (left / job.divisor).min(self.limit).max(job.smallest_chunk);
                if size + size / 2 >= left { part.end } else { round_down(start + size, size.div_ceil(2)) }
            };
            let claim = |start| (start < part.end).then(|| chunk_end(start));
            if let Ok(start) = part.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) {
                let chunk = start..chunk_end(start);
                self.claimed += chunk.end - chunk.start;
                self.limit = job.largest_chunk.unwrap_or(self.limit.saturating_mul(2));
                return Some(chunk);
            }
            self.parts_emptied += 1;
        }
        None
    }
}
