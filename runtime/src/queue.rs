//! Queues: they turn the order of submission into prerequisites between events.
//!
//! A small command with nothing to wait for runs inside the call that submits it, under the queue's lock. It then
//! needs no event, no allocation and no other thread.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::scheduler::{self, Track};
use crate::{Buffer, Command, Device, Event, Place, Plain, Result, lock};

/// How a queue behaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueOptions {
    /// Whether commands are ordered only by events, markers and barriers.
    pub out_of_order: bool,
    /// Whether events record times.
    pub profiling: bool,
}

/// How a command is submitted.
#[derive(Clone, Copy, Default)]
pub struct Submission<'a> {
    /// The events to wait for. If one fails, the command fails without running.
    pub after: &'a [Event],
    /// Whether to return only once the command has ended.
    pub blocking: bool,
    /// Whether the command's event is wanted.
    pub wants_event: bool,
}

/// Takes commands, from any thread. They start without a flush, and go on if the queue is dropped.
pub struct Queue {
    device: Device,
    state: Mutex<State>,
}

struct State {
    options: QueueOptions,
    track: Arc<Track>,
    /// What every new command waits for: the last command, or in an out-of-order queue the last barrier.
    gate: Option<Event>,
    /// The commands since then that may be unfinished.
    unordered: Vec<Event>,
}

impl State {
    fn add_unordered(&mut self, event: Event) {
        // Pruning only when full, and leaving room to spare, costs a constant for each command.
        if self.unordered.len() == self.unordered.capacity() {
            self.unordered.retain(|event| !event.has_ended());
            self.unordered.reserve(self.unordered.len());
        }
        self.unordered.push(event);
    }
}

impl Queue {
    /// An in-order queue.
    pub fn new(device: &Device) -> Self {
        Self::with_options(device, QueueOptions::default())
    }

    /// A queue with a choice of order and profiling.
    pub fn with_options(device: &Device, options: QueueOptions) -> Self {
        let track = Track::new(device.pool(), options.profiling);
        Self { device: device.clone(), state: Mutex::new(State { options, track, gate: None, unordered: Vec::new() }) }
    }

    /// How it behaves.
    pub fn options(&self) -> QueueOptions {
        lock(&self.state).options
    }

    /// Changes the options for later commands, which wait for all earlier ones.
    pub fn set_options(&self, options: QueueOptions) -> Result<()> {
        self.submit(Command::barrier(), Submission::default())?;
        let mut state = self.state();
        state.track = Track::new(self.device.pool(), options.profiling);
        state.options = options;
        Ok(())
    }

    /// Locks the state. In a forked child, that starts the queue afresh.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        if state.track.is_inherited() {
            let track = Track::new(self.device.pool(), state.options.profiling);
            let fresh = State { options: state.options, track, gate: None, unordered: Vec::new() };
            // The parent's commands are not the child's to run or to release.
            std::mem::forget(std::mem::replace(&mut *state, fresh));
        }
        state
    }

    /// Submits a command, and gives its event if that is wanted.
    ///
    /// A blocking submission fails if the command does, or if an earlier command's failure has not been reported yet.
    pub fn submit(&self, command: Command, submission: Submission<'_>) -> Result<Option<Event>> {
        let Submission { after, blocking, wants_event } = submission;
        let mut state = self.state();
        state.gate.take_if(|gate| gate.has_ended());
        let is_gate = !state.options.out_of_order || command.is_barrier();
        let follows_all = command.is_marker() && after.is_empty();
        if follows_all {
            state.unordered.retain(|event| !event.has_ended());
        }
        let earlier = if follows_all { &state.unordered[..] } else { &[] };
        let is_ready = state.gate.is_none() && earlier.is_empty() && after.iter().all(Event::has_succeeded);
        if is_ready && command.is_statically_small() && (state.track.callers_work() || command.units() == 0) {
            let event = state.track.run_here(&command, wants_event)?;
            return if blocking { state.track.take_failure().map(|()| event) } else { Ok(event) };
        }

        let track = state.track.clone();
        let event = Event::held(track.clone(), command, after, state.gate.iter().chain(earlier));
        if follows_all {
            state.unordered.clear();
        }
        if is_gate {
            state.gate = Some(event.clone());
        } else {
            state.add_unordered(event.clone());
        }
        drop(state);
        if blocking {
            let outcome = scheduler::release_and_wait(&event);
            track.take_failure().and(outcome)?;
        } else {
            scheduler::release(&event);
        }
        Ok(wants_event.then_some(event))
    }

    /// Submits a command that waits for `after`, and gives its event.
    pub fn enqueue(&self, command: Command, after: &[Event]) -> Result<Event> {
        let event = self.submit(command, Submission { after, blocking: false, wants_event: true })?;
        Ok(event.expect("the event was asked for"))
    }

    /// Submits a command and waits for it.
    pub fn run(&self, command: Command) -> Result<()> {
        self.submit(command, Submission { blocking: true, ..Submission::default() }).map(drop)
    }

    /// Reads a whole buffer.
    pub fn read<T: Plain>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        let count = buffer.size() / size_of::<T>().max(1);
        let mut values = Vec::<T>::with_capacity(count);
        // SAFETY: the vector has room, and outlives the blocking copy that initialises it.
        unsafe {
            let to = Place::host(values.as_mut_ptr().cast());
            self.run(Command::copy(to, buffer.at(0), [count * size_of::<T>(), 1, 1])?)?;
            values.set_len(count);
        }
        Ok(values)
    }

    /// Overwrites the start of a buffer.
    pub fn write<T: Plain>(&self, buffer: &Buffer, values: &[T]) -> Result<()> {
        // SAFETY: the slice outlives the blocking copy, which only reads it.
        let from = unsafe { Place::host(values.as_ptr().cast()) };
        self.run(Command::copy(buffer.at(0), from, [size_of_val(values), 1, 1])?)
    }

    /// Starts at once any command that was too brief to be worth waking a thread for.
    pub fn flush(&self) {
        self.state().track.hurry();
    }

    /// Waits for all commands so far, working on them meanwhile. It reports a command's failure, once.
    pub fn finish(&self) -> Result<()> {
        let mut state = self.state();
        state.gate.take_if(|gate| gate.has_ended());
        state.unordered.retain(|event| !event.has_ended());
        let pending: Vec<_> = state.gate.iter().chain(&state.unordered).cloned().collect();
        if pending.is_empty() {
            return state.track.take_failure();
        }
        let track = state.track.clone();
        drop(state);
        scheduler::wait_until_ended(pending)?;
        track.take_failure()
    }
}
