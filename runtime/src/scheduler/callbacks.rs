//! The thread that calls events' callbacks, in the order they fall due.
//!
//! They have a thread of their own because they are the host's code: one may block, or take a lock that the thread
//! which ended the command holds while it waits.

use crossbeam::channel::{Sender, unbounded};

use crate::error::contain;
use crate::os::PerProcess;

type Call = Box<dyn FnOnce() + Send>;

pub(super) fn post(call: Call) {
    static CALLS: PerProcess<Sender<Call>> = PerProcess::new();
    let calls = CALLS.get_or_make(|| {
        let (sender, receiver) = unbounded();

        // If there is no thread to be had, the receiver is dropped and every send fails.
        super::threads::start("callback", move || receiver.into_iter().for_each(run));
        sender
    });
    if let Err(unsent) = calls.send(call) {
        run(unsent.0);
    }
}

fn run(call: Call) {
    // A callback's panic is its own failure, and nobody is there to be told.
    let _ = contain(|| {
        call();
        Ok(())
    });
}
