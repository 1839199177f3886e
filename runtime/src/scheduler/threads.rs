//! Where a pool's threads come from: a private rayon pool, each of whose threads starts when first needed.
//!
//! A thread that ends a task dozes here for a while before it goes back to rayon. There it would yield its CPU
//! some dozens of times before sleeping, and count as awake meanwhile; on a busy machine each yield lasts a time
//! slice, and a new task would wait for that thread instead of waking another.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::{lock, os};

/// Native kernels and callbacks get the stack that a C thread would.
const STACK_BYTES: usize = 8 << 20;
const DOZE: Duration = Duration::from_millis(100);

type Task = Box<dyn FnOnce() + Send>;

pub(super) struct Threads {
    count: usize,
    rayon: OnceLock<Option<ThreadPool>>,
    lobby: Arc<Lobby>,
}

#[derive(Default)]
struct Lobby {
    state: Mutex<State>,
    has_task: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Task>,
    /// Threads that are away from rayon, and how many of them have no task.
    borrowed: usize,
    free: usize,
    started: usize,
    unstarted: Vec<ThreadBuilder>,
}

impl Threads {
    pub(super) fn new(count: usize) -> Self {
        Self { count, rayon: OnceLock::new(), lobby: Arc::default() }
    }

    /// Runs `task` on one of the threads, which may use `cpus`. If the system refuses every thread, the task never
    /// runs, and commands run only while someone waits for them.
    pub(super) fn spawn(&self, cpus: &[usize], task: Task) {
        let mut state = lock(&self.lobby.state);
        let Some(rayon) = self.rayon.get_or_init(|| plan(self.count, cpus.to_vec(), &mut state.unstarted)) else {
            return;
        };
        state.tasks.push_back(task);
        let is_short = state.tasks.len() > state.free;
        if is_short
            && state.borrowed == state.started
            && let Some(thread) = state.unstarted.pop()
        {
            state.started += usize::from(start(&thread.index().to_string(), || thread.run()));
        }
        let borrows = is_short && state.borrowed < state.started;
        state.borrowed += usize::from(borrows);
        state.free += usize::from(borrows);
        drop(state);
        if borrows {
            let lobby = self.lobby.clone();
            rayon.spawn(move || lobby.attend());
        } else {
            self.lobby.has_task.notify_one();
        }
    }
}

impl Lobby {
    fn attend(&self) {
        let mut state = lock(&self.state);
        loop {
            let dozed = self.has_task.wait_timeout_while(state, DOZE, |state| state.tasks.is_empty());
            state = dozed.unwrap_or_else(PoisonError::into_inner).0;
            state.free -= 1;
            let Some(task) = state.tasks.pop_front() else { return state.borrowed -= 1 };
            drop(state);
            task();
            state = lock(&self.state);
            state.free += 1;
        }
    }
}

/// Makes the pool, and none of its threads.
fn plan(count: usize, cpus: Vec<usize>, unstarted: &mut Vec<ThreadBuilder>) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(count).start_handler(move |_| os::confine_thread(&cpus));
    let keep = |thread| {
        unstarted.push(thread);
        Ok(())
    };
    // Without a panic handler, rayon aborts the process.
    builder.panic_handler(drop).spawn_handler(keep).build().ok()
}

/// Starts a thread for the runtime's own use, and tells whether the system allowed it.
pub(super) fn start(name: &str, body: impl FnOnce() + Send + 'static) -> bool {
    let builder = std::thread::Builder::new().name(format!("weftcl-{name}")).stack_size(STACK_BYTES);
    os::without_signals(|| builder.spawn(body)).is_ok()
}
