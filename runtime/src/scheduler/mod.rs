//! Runs commands on threads.
//!
//! Each command that cannot run at once has an [`Event`], which counts its unfinished prerequisites. The thread that
//! ends the last of them makes the command *ready*: it plans a `Job`, and posts one *ticket* to the device's `Pool`
//! for each thread that the job should have. Threads *join* a job and claim chunks of its units. The one that
//! finishes the last unit ends the event, and goes on to a command that this made ready.
//!
//! A thread that waits needs no ticket: it follows prerequisites back to a ready command and joins that.

mod callbacks;
mod event;
mod job;
mod placement;
mod pool;
mod threads;
mod wait;

pub use event::{Event, Profile, Stage, UserEvent};
pub(crate) use event::{Track, release};
pub(crate) use pool::Pool;
pub(crate) use wait::{release_and_wait, wait_until_ended};

use std::time::{Duration, Instant};

/// How long a thread polls before it sleeps: a few times what being woken costs.
const SPIN: Duration = Duration::from_micros(100);

/// Polls `condition` for [`SPIN`], and tells whether it came true.
fn spin_until(mut condition: impl FnMut() -> bool) -> bool {
    let mut deadline = None;
    loop {
        for _ in 0..32 {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        let now = Instant::now();
        if now >= *deadline.get_or_insert(now + SPIN) {
            return false;
        }
    }
}
