//! Events: the life of a command from submission to its end, and the edges between commands.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::time::Instant;

use smallvec::SmallVec;

use super::job::{Job, WORK_PER_THREAD};
use super::pool::{Need, Pool};
use super::{callbacks, wait_until_ended};
use crate::{Command, Error, ErrorKind, Result, lock, timestamp};

/// How far a command has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// It waits for prerequisites.
    Queued,
    /// It waits for a thread. A user event starts here.
    Submitted,
    /// It has begun.
    Running,
    /// It has succeeded.
    Complete,
}

const STAGES: [Stage; 4] = [Stage::Queued, Stage::Submitted, Stage::Running, Stage::Complete];

/// The [`timestamp`] at which a command reached each [`Stage`].
pub type Profile = [u64; 4];

/// What the commands of one queue share.
pub(crate) struct Track {
    pool: Arc<Pool>,
    profiling: bool,
    has_failure: AtomicBool,
    /// Kept until a blocking call reports it, as the command's own event may not have been asked for.
    failure: Mutex<Option<Error>>,
}

impl Track {
    pub(crate) fn new(pool: Arc<Pool>, profiling: bool) -> Arc<Self> {
        Arc::new(Self { pool, profiling, has_failure: AtomicBool::new(false), failure: Mutex::default() })
    }

    /// Whether it was made by a process that this one was forked from.
    pub(crate) fn is_inherited(&self) -> bool {
        self.pool.is_inherited()
    }

    pub(crate) fn callers_work(&self) -> bool {
        self.pool.callers_work()
    }

    pub(crate) fn hurry(&self) {
        self.pool.recruit(Need::Start);
    }

    pub(crate) fn take_failure(&self) -> Result<()> {
        if !self.has_failure.load(Ordering::Acquire) {
            return Ok(());
        }
        let mut failure = lock(&self.failure);
        self.has_failure.store(false, Ordering::Relaxed);
        failure.take().map_or(Ok(()), Err)
    }

    fn record_failure(&self, error: &Error) {
        let mut failure = lock(&self.failure);
        failure.get_or_insert_with(|| error.clone());
        self.has_failure.store(true, Ordering::Release);
    }

    /// Runs a whole command on this thread.
    pub(crate) fn run_here(self: &Arc<Self>, command: &Command, wants_event: bool) -> Result<Option<Event>> {
        let now = || if wants_event && self.profiling { timestamp() } else { 0 };
        let start = now();
        let outcome = command.run(&mut std::iter::once(0..command.units()));
        command.conclude();
        let end = now();
        outcome?;
        Ok(wants_event.then(|| Event::new(Some(self.clone()), None, Stage::Complete, [start, start, start, end])))
    }
}

/// The progress of a command or of a [`UserEvent`].
#[derive(Clone)]
pub struct Event(Arc<Node>);

struct Node {
    /// `None` for a user event.
    track: Option<Arc<Track>>,
    /// A failed command also ends at `Complete`. Changed under the lock of `links`.
    stage: AtomicU8,
    error: OnceLock<Error>,
    times: [AtomicU64; 4],
    /// Unfinished prerequisites, and one more until the event is released.
    blockers: AtomicUsize,
    links: Mutex<Links>,
    ended: Condvar,
    /// Read only by threads that hold unfinished units, so taking it at the end never waits.
    command: RwLock<Option<Box<Command>>>,
    job: OnceLock<Job>,
}

type Callback = Box<dyn FnOnce(Result<Stage>) + Send>;
pub(super) type Events = SmallVec<[Event; 2]>;

#[derive(Default)]
struct Links {
    prerequisites: Events,
    /// With whether a failure passes on to it.
    dependents: SmallVec<[(Event, bool); 1]>,
    callbacks: Vec<(Stage, Callback)>,
    has_sleepers: bool,
}

impl Event {
    fn new(track: Option<Arc<Track>>, command: Option<Box<Command>>, stage: Stage, times: Profile) -> Self {
        Self(Arc::new(Node {
            track,
            stage: AtomicU8::new(stage as u8),
            error: OnceLock::new(),
            times: times.map(AtomicU64::new),
            blockers: AtomicUsize::new(1),
            links: Mutex::default(),
            ended: Condvar::new(),
            command: RwLock::new(command),
            job: OnceLock::new(),
        }))
    }

    /// An event that waits for [`release`], for `after` to succeed, and for `earlier` to end.
    pub(crate) fn held<'a>(
        track: Arc<Track>,
        command: Command,
        after: &'a [Self],
        earlier: impl Iterator<Item = &'a Self>,
    ) -> Self {
        let queued = if track.profiling { timestamp() } else { 0 };
        track.pool.note_submission();
        let event = Self::new(Some(track), Some(Box::new(command)), Stage::Queued, [queued; 4]);
        let mut prerequisites = Events::new();
        for (prerequisite, must_succeed) in
            earlier.map(|event| (event, false)).chain(after.iter().map(|event| (event, true)))
        {
            if let Some(mut links) = prerequisite.links_before(Stage::Complete) {
                event.0.blockers.fetch_add(1, Ordering::Relaxed);
                links.dependents.push((event.clone(), must_succeed));
                prerequisites.push(prerequisite.clone());
            } else if must_succeed {
                event.inherit_failure(prerequisite);
            }
        }
        lock(&event.0.links).prerequisites = prerequisites;
        event
    }

    /// How far the command has come, or why it failed.
    pub fn status(&self) -> Result<Stage> {
        match (self.stage(), self.0.error.get()) {
            (Stage::Complete, Some(error)) => Err(error.clone()),
            (Stage::Complete, None) => Ok(Stage::Complete),
            _ if self.is_inherited() => Err(inherited_error()),
            (stage, _) => Ok(stage),
        }
    }

    /// Waits for the command to end, working on it and its prerequisites meanwhile.
    pub fn wait(&self) -> Result<()> {
        Self::wait_for_all(std::slice::from_ref(self))
    }

    /// Waits for all to end, and gives the first failure.
    pub fn wait_for_all(events: &[Self]) -> Result<()> {
        wait_until_ended(events.iter().filter(|event| !event.has_ended()).cloned().collect())?;
        events.iter().try_for_each(|event| event.status().map(drop))
    }

    /// Calls `callback` when the command reaches `stage` or fails: at once if it has, else on a thread for callbacks.
    pub fn on(&self, stage: Stage, callback: impl FnOnce(Result<Stage>) + Send + 'static) {
        let Some(mut links) = self.links_before(stage) else { return callback(self.status().map(|_| stage)) };
        links.callbacks.push((stage, Box::new(callback)));
    }

    /// The times of a command that succeeded on a profiling queue.
    pub fn profile(&self) -> Option<Profile> {
        (self.is_profiled() && self.has_succeeded())
            .then(|| self.0.times.each_ref().map(|time| time.load(Ordering::Relaxed)))
    }

    fn stage(&self) -> Stage {
        STAGES[usize::from(self.0.stage.load(Ordering::Acquire))]
    }

    fn is_profiled(&self) -> bool {
        self.0.track.as_ref().is_some_and(|track| track.profiling)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.stage() == Stage::Complete
    }

    pub(crate) fn has_succeeded(&self) -> bool {
        self.has_ended() && self.0.error.get().is_none()
    }

    /// Whether it belongs to a process that this one was forked from, whose threads may have held its lock.
    pub(super) fn is_inherited(&self) -> bool {
        self.pool().is_some_and(|pool| pool.is_inherited())
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn pool(&self) -> Option<&Arc<Pool>> {
        self.0.track.as_ref().map(|track| &track.pool)
    }

    /// Present once the command is ready.
    pub(super) fn job(&self) -> Option<&Job> {
        self.0.job.get()
    }

    pub(super) fn has_room(&self) -> bool {
        self.job().is_some_and(Job::has_room)
    }

    /// Locks the links if `stage` is still to come.
    fn links_before(&self, stage: Stage) -> Option<MutexGuard<'_, Links>> {
        if self.stage() >= stage || self.is_inherited() {
            return None;
        }
        Some(lock(&self.0.links)).filter(|_| self.stage() < stage)
    }

    /// Appends the prerequisites that have not ended.
    pub(super) fn list_prerequisites(&self, list: &mut Vec<Self>) {
        if let Some(links) = self.links_before(Stage::Submitted) {
            list.extend(links.prerequisites.iter().filter(|event| !event.has_ended()).cloned());
        }
    }

    pub(super) fn sleep_until_ended(&self) {
        if let Some(mut links) = self.links_before(Stage::Complete) {
            links.has_sleepers = true;
            drop(self.0.ended.wait_while(links, |_| !self.has_ended()));
        }
    }

    fn inherit_failure(&self, prerequisite: &Self) {
        if let Err(Error { kind, message }) = prerequisite.status() {
            let is_passed_on = kind == ErrorKind::Prerequisite;
            let message = if is_passed_on { message } else { format!("an awaited event failed: {message}") };
            let _ = self.0.error.set(ErrorKind::Prerequisite.because(message));
        }
    }

    /// Moves on to `stage`, unless another thread has. Commands that this leaves unblocked are added to `ready`.
    fn advance(&self, stage: Stage, ready: &mut Events) {
        let Some(mut links) = self.links_before(stage) else { return };
        if self.is_profiled() {
            let now = timestamp();
            let reached = &self.0.times[self.stage() as usize + 1..=stage as usize];
            reached.iter().for_each(|time| time.store(now, Ordering::Relaxed));
        }
        self.0.stage.store(stage as u8, Ordering::Release);
        let _prerequisites = std::mem::take(&mut links.prerequisites);
        let mut due: Vec<_> = links.callbacks.extract_if(.., |(wanted, _)| *wanted <= stage).collect();
        let has_ended = stage == Stage::Complete;
        let dependents = if has_ended { std::mem::take(&mut links.dependents) } else { SmallVec::new() };
        let wakes = has_ended && links.has_sleepers;
        drop(links);
        if wakes {
            self.0.ended.notify_all();
        }
        due.sort_by_key(|(wanted, _)| *wanted);
        for (wanted, callback) in due {
            let status = self.status().map(|_| wanted);
            callbacks::post(Box::new(move || callback(status)));
        }
        for (dependent, must_succeed) in dependents {
            if must_succeed {
                dependent.inherit_failure(self);
            }
            ready.extend(dependent.unblock());
        }
    }

    /// Takes away one blocker, and gives the event back if it was the last.
    pub(super) fn unblock(self) -> Option<Self> {
        (self.0.blockers.fetch_sub(1, Ordering::AcqRel) == 1 && !self.is_inherited()).then_some(self)
    }

    /// Ends the event. Its buffers are released first, so that whoever waited sees them freed.
    fn end(&self, ready: &mut Events) {
        let command = self.0.command.write().unwrap_or_else(PoisonError::into_inner).take();
        command.inspect(|command| command.conclude());
        self.advance(Stage::Complete, ready);
    }

    /// Joins the job if it has room, and works until no chunk is left or `must_leave` says so.
    /// If this ends the command, gives the commands that became ready.
    pub(super) fn work(&self, mut must_leave: impl FnMut() -> bool) -> Events {
        let mut ready = Events::new();
        let (Some(job), Some(track)) = (self.job(), &self.0.track) else { return ready };
        let Some(mut claims) = job.join(track.pool.position_of_this_cpu()) else { return ready };
        let Some(first) = claims.next() else { return ready };
        self.advance(Stage::Running, &mut ready);
        let mut overdue = job.can_widen().then(|| Instant::now() + 8 * WORK_PER_THREAD);
        let later = std::iter::from_fn(|| {
            if claims.may_leave() && must_leave() {
                claims.leave();
                track.pool.post(self, 1, Need::Help);
                return None;
            }
            let chunk = claims.next()?;
            if overdue.take_if(|time| Instant::now() > *time).is_some() {
                track.pool.post(self, job.widen(), Need::Help);
            }
            Some(chunk)
        });
        let mut chunks = std::iter::once(first).chain(later.fuse());
        if let Some(command) = &*self.0.command.read().unwrap_or_else(PoisonError::into_inner)
            && let Err(error) = command.run(&mut chunks)
        {
            track.record_failure(self.0.error.get_or_init(|| error));
        }
        // What a failure left is claimed all the same, so that the command ends.
        chunks.for_each(drop);
        if claims.settle() {
            self.end(&mut ready);
        }
        ready
    }
}

pub(super) fn inherited_error() -> Error {
    ErrorKind::OutOfResources.because("the command was unfinished when this process was forked")
}

/// Starts unblocked commands; those with nothing to do end at once, and may unblock more.
/// Gives the first that `takes` accepts, which the caller must then [`Event::work`] on.
pub(super) fn start(mut ready: Events, mut takes: impl FnMut(&Event) -> bool) -> Option<Event> {
    let mut taken = None;
    while !ready.is_empty() {
        for event in std::mem::take(&mut ready) {
            let job = event.pool().and_then(|pool| {
                let command = event.0.command.read().unwrap_or_else(PoisonError::into_inner);
                let command =
                    command.as_ref().filter(|command| command.units() > 0 && event.0.error.get().is_none())?;
                Some((Job::plan(command, pool.seat_count()), pool))
            });
            let Some((job, pool)) = job else {
                event.end(&mut ready);
                continue;
            };
            event.advance(Stage::Submitted, &mut ready);
            let is_taken = taken.is_none() && takes(&event);
            let job = event.0.job.get_or_init(|| job);
            if is_taken {
                pool.post(&event, job.wanted_threads() - 1, Need::Help);
                taken = Some(event.clone());
            } else {
                pool.post(&event, job.wanted_threads(), if job.is_brief() { Need::Eventually } else { Need::Start });
            }
        }
    }
    taken
}

/// Lets a [held](Event::held) command start.
pub(crate) fn release(event: &Event) {
    start(event.clone().unblock().into_iter().collect(), |_| false);
}

/// An event that the host ends. Commands that wait for it never start unless it does.
pub struct UserEvent {
    event: Event,
    is_set: AtomicBool,
}

impl Default for UserEvent {
    fn default() -> Self {
        Self { event: Event::new(None, None, Stage::Submitted, [0; 4]), is_set: AtomicBool::new(false) }
    }
}

impl UserEvent {
    /// What commands wait for.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Completes the event, or fails it with a code of the caller's choice. False if it had ended already.
    pub fn set(&self, outcome: Result<(), i32>) -> bool {
        if self.is_set.swap(true, Ordering::Relaxed) {
            return false;
        }
        if let Err(code) = outcome {
            let _ =
                self.event.0.error.set(ErrorKind::Cancelled(code).because(format!("a user event was set to {code}")));
        }
        let mut ready = Events::new();
        self.event.end(&mut ready);
        start(ready, |_| false);
        true
    }
}
