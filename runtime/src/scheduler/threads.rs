//! Where a pool's threads come from: a private rayon pool, started by the first task.
//!
//! A thread that ends a task dozes here for a while before it goes back to rayon. There it would yield its CPU
//! some dozens of times before sleeping, and count as awake meanwhile; on a busy machine each yield lasts a time
//! slice, and a new task would wait for that thread instead of waking another.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::{lock, os};

/// Native kernels and callbacks get the stack that a C thread would.
pub(super) const STACK_BYTES: usize = 8 << 20;
const DOZE: Duration = Duration::from_millis(100);

type Task = Box<dyn FnOnce() + Send>;

pub(super) struct Threads {
    count: usize,
    /// `None` if the system refused threads. Commands then run only while someone waits for them.
    rayon: OnceLock<Option<rayon::ThreadPool>>,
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
}

impl Threads {
    pub(super) fn new(count: usize) -> Self {
        Self { count, rayon: OnceLock::new(), lobby: Arc::default() }
    }

    /// Runs `task` on one of the threads, which may use `cpus`.
    pub(super) fn spawn(&self, cpus: &[usize], task: Task) {
        let Some(rayon) = self.rayon.get_or_init(|| start(self.count, cpus.to_vec())) else { return };
        let mut state = lock(&self.lobby.state);
        state.tasks.push_back(task);
        let borrows = state.tasks.len() > state.free && state.borrowed < self.count;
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

fn start(count: usize, cpus: Vec<usize>) -> Option<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .stack_size(STACK_BYTES)
        .thread_name(|index| format!("weftcl-{index}"))
        .start_handler(move |_| os::confine_thread(&cpus))
        // Without a handler, rayon aborts the process.
        .panic_handler(drop);
    os::without_signals(|| builder.build().ok())
}
