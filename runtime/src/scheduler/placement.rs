//! Keeps a pool's running threads on different CPUs, without pinning any.
//!
//! On a busy or virtual machine the system often wakes a thread on its waker's CPU, and leaves the two there for tens
//! of milliseconds, during which they run in turn. A worker that finds itself beside another of the pool's threads
//! therefore steps to a CPU that has none, and then takes back its whole affinity.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::os;

/// How often a worker may move, so that it does not fight the system's own balancing.
const MOVE_INTERVAL: Duration = Duration::from_millis(2);

/// A device's CPUs, and who was last seen on each. A *position* is an index into them.
pub(super) struct Cpus {
    numbers: Vec<usize>,
    workers: Vec<AtomicUsize>,
    /// The position of the host thread that last submitted or waited.
    host: AtomicUsize,
}

impl Cpus {
    pub(super) fn new(numbers: Vec<usize>) -> Self {
        let workers = (0..numbers.len().max(1)).map(|_| AtomicUsize::new(0)).collect();
        Self { numbers, workers, host: AtomicUsize::new(usize::MAX) }
    }

    pub(super) fn numbers(&self) -> &[usize] {
        &self.numbers
    }

    /// Of the calling thread.
    pub(super) fn position(&self) -> usize {
        self.numbers.binary_search(&os::current_cpu()).unwrap_or(0)
    }

    pub(super) fn note_host(&self) {
        let position = self.position();
        if self.host.load(Ordering::Relaxed) != position {
            self.host.store(position, Ordering::Relaxed);
        }
    }

    fn threads_at(&self, position: usize) -> usize {
        self.workers[position].load(Ordering::Relaxed) + usize::from(self.host.load(Ordering::Relaxed) == position)
    }
}

/// Where one worker is.
pub(super) struct Placement<'a> {
    cpus: &'a Cpus,
    position: usize,
    last_move: Option<Instant>,
}

impl<'a> Placement<'a> {
    pub(super) fn new(cpus: &'a Cpus) -> Self {
        let position = cpus.position();
        cpus.workers[position].fetch_add(1, Ordering::Relaxed);
        Self { cpus, position, last_move: None }
    }

    fn update(&mut self) {
        if self.cpus.position() != self.position {
            let last_move = self.last_move;
            *self = Self::new(self.cpus);
            self.last_move = last_move;
        }
    }

    /// Moves the calling worker if it shares its CPU and another is free.
    pub(super) fn spread(&mut self) {
        self.update();
        if self.cpus.threads_at(self.position) < 2 || self.last_move.is_some_and(|time| time.elapsed() < MOVE_INTERVAL)
        {
            return;
        }
        self.last_move = Some(Instant::now());
        let allowed = os::allowed_cpus();
        let is_free = |cpu: &usize| {
            self.cpus.numbers.binary_search(cpu).is_ok_and(|position| self.cpus.threads_at(position) == 0)
        };
        let free: Vec<_> = allowed.iter().copied().filter(is_free).collect();
        if !free.is_empty() {
            os::confine_thread(&free);
            os::confine_thread(&allowed);
            self.update();
        }
    }
}

impl Drop for Placement<'_> {
    fn drop(&mut self) {
        self.cpus.workers[self.position].fetch_sub(1, Ordering::Relaxed);
    }
}
