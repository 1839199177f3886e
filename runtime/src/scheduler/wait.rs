//! Waiting by working: a depth-first walk from the awaited events back to commands that are ready.
//!
//! The thread touches only commands that it must wait for anyway, so it is never held up by someone else's.

use super::event::{Event, inherited_error, start};
use super::pool::HelperSeat;
use super::spin_until;
use crate::Result;

struct Waiter {
    /// Events above another are its prerequisites, or awaited beside it.
    stack: Vec<Event>,
    seat: Option<HelperSeat>,
}

impl Waiter {
    fn top(&mut self) -> Option<&Event> {
        while self.stack.pop_if(|event| event.has_ended()).is_some() {}
        self.stack.last()
    }

    /// Takes a seat in the pool of `event`, if the host may work there.
    fn sit_for(&mut self, event: &Event) -> bool {
        match event.pool().filter(|pool| pool.callers_work()) {
            Some(pool) if self.seat.as_ref().is_some_and(|seat| seat.is_in(pool)) => {}
            pool => self.seat = pool.map(HelperSeat::take),
        }
        self.seat.is_some()
    }

    /// Whether this thread works on a newly ready command next, so that it needs no ticket.
    fn takes(&mut self, event: &Event) -> bool {
        self.top().is_some_and(|top| top.is(event)) && self.sit_for(event)
    }

    fn run(mut self) -> Result<()> {
        while let Some(event) = self.top().cloned() {
            if event.is_inherited() {
                return Err(inherited_error());
            }
            let depth = self.stack.len();
            event.list_prerequisites(&mut self.stack);
            if self.stack.len() > depth {
                continue;
            }
            let may_work = self.sit_for(&event);
            if !spin_until(|| (may_work && event.has_room()) || event.has_ended()) {
                self.seat = None;
                event.sleep_until_ended();
            } else if !event.has_ended() {
                start(event.work(|| false), |event| self.takes(event));
            }
        }
        Ok(())
    }
}

/// Fails only if the events can never end.
pub(crate) fn wait_until_ended(events: Vec<Event>) -> Result<()> {
    Waiter { stack: events, seat: None }.run()
}

/// Lets a held command start, on this thread if it is ready, and gives its outcome.
pub(crate) fn release_and_wait(event: &Event) -> Result<()> {
    let mut waiter = Waiter { stack: vec![event.clone()], seat: None };
    start(event.clone().unblock().into_iter().collect(), |event| waiter.takes(event));
    waiter.run()?;
    event.status().map(drop)
}
