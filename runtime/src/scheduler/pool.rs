//! A device's threads, and the rule that no more of them run than it has compute units.
//!
//! Each compute unit is a *seat*. A *worker* is one of our threads in a seat: it takes tickets, spins a little when there
//! are none, and then leaves and sleeps. A *helper* is a host thread that waits; it always gets a seat, and
//! a worker leaves to make room. Since a host that has just submitted work is likely to submit more or to wait, the
//! last seat is kept for it. The *watcher* naps, and takes that seat once the host has gone quiet. It also starts
//! commands that were too brief to wake a worker for, should nobody come to wait for them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering, fence};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossbeam::queue::SegQueue;
use crossbeam::utils::CachePadded;

use super::event::{Event, start};
use super::placement::{Cpus, Placement};
use super::spin_until;
use super::threads::Threads;
use crate::lock;
use crate::os::Process;

const NAP: Duration = Duration::from_micros(500);
/// How many naps the watcher takes after the last submission.
const IDLE_NAPS: u64 = 20;
/// How many workers one thread wakes. Each wakes more in turn.
const FAN_OUT: usize = 3;

/// Why tickets were posted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// The command has no thread.
    Start,
    /// The command has no thread, and would be over before one woke.
    Eventually,
    /// The command has a thread, and could use more.
    Help,
}

#[derive(Default)]
struct Seats {
    workers: usize,
    helpers: usize,
    is_watched: bool,
}

pub(crate) struct Pool {
    process: Process,
    cpus: Cpus,
    seat_count: usize,
    callers_work: bool,
    threads: Threads,
    /// A ticket goes stale when its job has no room left.
    tickets: SegQueue<Event>,
    seats: CachePadded<Mutex<Seats>>,
    /// Workers that are spinning or waking, and so will look at the tickets soon.
    idle: CachePadded<AtomicUsize>,
    is_crowded: CachePadded<AtomicBool>,
    /// Whether a command was submitted since the watcher last looked.
    saw_submission: CachePadded<AtomicBool>,
}

impl Pool {
    /// Unless `callers_work`, commands run only on the pool's own threads.
    pub(crate) fn new(cpus: Vec<usize>, seat_count: usize, callers_work: bool) -> Self {
        Self {
            process: Process::current(),
            cpus: Cpus::new(cpus),
            seat_count,
            callers_work,
            threads: Threads::new(seat_count),
            tickets: SegQueue::new(),
            seats: CachePadded::default(),
            idle: CachePadded::default(),
            is_crowded: CachePadded::default(),
            saw_submission: CachePadded::default(),
        }
    }

    pub(super) fn seat_count(&self) -> usize {
        self.seat_count
    }

    pub(super) fn callers_work(&self) -> bool {
        self.callers_work
    }

    pub(super) fn is_inherited(&self) -> bool {
        !self.process.is_current()
    }

    pub(super) fn position_of_this_cpu(&self) -> usize {
        self.cpus.position()
    }

    pub(super) fn note_submission(&self) {
        self.saw_submission.store(true, Ordering::Relaxed);
        if self.callers_work {
            self.cpus.note_host();
        }
    }

    /// Invites `count` threads to a ready command.
    pub(super) fn post(self: &Arc<Self>, event: &Event, count: usize, need: Need) {
        if count > 0 {
            (0..count).for_each(|_| self.tickets.push(event.clone()));
            self.recruit(need);
        }
    }

    /// Drops stale tickets until it finds one with room.
    fn take_ticket(&self) -> Option<Event> {
        std::iter::from_fn(|| self.tickets.pop()).find(Event::has_room)
    }

    /// Whether a ticket has room. The caller then recruits or is a worker, as others may have missed it meanwhile.
    fn has_work(&self) -> bool {
        self.take_ticket().map(|ticket| self.tickets.push(ticket)).is_some()
    }

    fn change_seats<R>(&self, change: impl FnOnce(&mut Seats) -> R) -> R {
        let mut seats = lock(&self.seats);
        let result = change(&mut seats);
        let is_crowded = seats.workers + seats.helpers > self.seat_count;
        // Workers poll this, so it is written only when it changes.
        if self.is_crowded.load(Ordering::Relaxed) != is_crowded {
            self.is_crowded.store(is_crowded, Ordering::Relaxed);
        }
        result
    }

    /// Sees to it that the tickets will be taken.
    pub(super) fn recruit(self: &Arc<Self>, need: Need) {
        // Orders new tickets before the count of idle workers. A worker that stops being idle does the reverse.
        fence(Ordering::SeqCst);
        if self.tickets.len() <= self.idle.load(Ordering::SeqCst) {
            return;
        }
        let (workers, watcher) = self.change_seats(|seats| {
            let kept = if self.callers_work { seats.helpers.max(1) } else { 0 };
            let free = self.seat_count.saturating_sub(seats.workers + kept);
            let wakes = free > 0 && !(need == Need::Eventually && self.callers_work);
            let taken = seats.workers + if need == Need::Help { seats.helpers } else { 0 };
            let watches = !seats.is_watched && taken < self.seat_count;
            if !(wakes || watches) || !self.has_work() {
                return (0, false);
            }
            if !wakes {
                seats.is_watched = true;
                return (0, true);
            }
            let lacking = self.tickets.len().saturating_sub(self.idle.load(Ordering::SeqCst));
            let workers = lacking.min(free).min(FAN_OUT);
            seats.workers += workers;
            self.idle.fetch_add(workers, Ordering::SeqCst);
            (workers, false)
        });
        (0..workers).for_each(|_| self.spawn(Self::work));
        if watcher {
            self.spawn(Self::watch);
        }
    }

    fn spawn(self: &Arc<Self>, role: fn(&Arc<Self>)) {
        let pool = self.clone();
        self.threads.spawn(self.cpus.numbers(), Box::new(move || role(&pool)));
    }

    /// Gives up a worker's seat if there are more threads than seats.
    fn yields_seat(&self) -> bool {
        self.is_crowded.load(Ordering::Relaxed)
            && self.change_seats(|seats| {
                let is_crowded = seats.workers + seats.helpers > self.seat_count;
                seats.workers -= usize::from(is_crowded);
                is_crowded
            })
    }

    /// A worker's life. It starts with a seat, and counted as idle.
    fn work(self: &Arc<Self>) {
        let mut placement = Placement::new(&self.cpus);
        loop {
            placement.spread();
            let (mut ticket, mut is_seated) = (None, true);
            spin_until(|| {
                ticket = if self.tickets.is_empty() { None } else { self.take_ticket() };
                is_seated = ticket.is_some() || !self.yields_seat();
                ticket.is_some() || !is_seated
            });
            self.idle.fetch_sub(1, Ordering::SeqCst);
            let Some(ticket) = ticket else {
                self.change_seats(|seats| seats.workers -= usize::from(is_seated));
                break;
            };
            if !self.serve(ticket, &mut placement) {
                break;
            }
            self.idle.fetch_add(1, Ordering::SeqCst);
        }
        drop(placement);
        self.recruit(Need::Start);
    }

    /// Works on a command and on those that it unblocks. Tells whether the worker still has its seat.
    fn serve(self: &Arc<Self>, ticket: Event, placement: &mut Placement<'_>) -> bool {
        let mut is_seated = true;
        let mut next = Some(ticket);
        self.recruit(Need::Start);
        while let Some(event) = next {
            placement.spread();
            let ready = event.work(|| {
                is_seated = !self.yields_seat();
                !is_seated
            });
            is_seated = is_seated && !self.yields_seat();
            // Commands with tickets have waited longer, so one queue cannot starve the others.
            let goes_on = is_seated && !ready.is_empty() && !self.has_work();
            next = start(ready, |event| goes_on && event.pool().is_some_and(|pool| Arc::ptr_eq(pool, self)));
        }
        is_seated
    }

    /// The watcher's life.
    fn watch(self: &Arc<Self>) {
        self.saw_submission.store(false, Ordering::Relaxed);
        let mut quiet_naps = 0;
        loop {
            std::thread::sleep(NAP);
            let host_is_active = self.saw_submission.swap(false, Ordering::Relaxed);
            quiet_naps = if host_is_active { 0 } else { quiet_naps + 1 };
            let Some(ticket) = self.take_ticket() else {
                let stays = self.change_seats(|seats| {
                    // With nothing running, its naps disturb nobody, and spare the next brief command a wake-up.
                    let patience = if seats.workers + seats.helpers == 0 { IDLE_NAPS } else { 1 };
                    seats.is_watched = quiet_naps < patience;
                    seats.is_watched
                });
                if stays {
                    continue;
                }
                return self.recruit(Need::Start);
            };
            let is_neglected = ticket.job().is_some_and(|job| !job.has_started());
            let sits = self.change_seats(|seats| {
                let has_seat = seats.workers + seats.helpers.max(host_is_active.into()) < self.seat_count;
                // However many helpers there are, a command that none of them awaits must run.
                let sits = has_seat || (seats.workers == 0 && is_neglected);
                seats.workers += usize::from(sits);
                seats.is_watched = !sits;
                sits
            });
            if !sits {
                self.tickets.push(ticket);
            } else if self.serve(ticket, &mut Placement::new(&self.cpus)) {
                self.idle.fetch_add(1, Ordering::SeqCst);
                return self.work();
            } else {
                return self.recruit(Need::Start);
            }
        }
    }
}

/// A waiting host thread's place in a pool.
pub(super) struct HelperSeat(Arc<Pool>);

impl HelperSeat {
    pub(super) fn take(pool: &Arc<Pool>) -> Self {
        pool.change_seats(|seats| seats.helpers += 1);
        pool.cpus.note_host();
        Self(pool.clone())
    }

    pub(super) fn is_in(&self, pool: &Arc<Pool>) -> bool {
        Arc::ptr_eq(&self.0, pool)
    }
}

impl Drop for HelperSeat {
    fn drop(&mut self) {
        self.0.change_seats(|seats| seats.helpers -= 1);
        self.0.recruit(Need::Start);
    }
}
