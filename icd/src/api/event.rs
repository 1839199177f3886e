//! Events: waiting, status, callbacks and profiling times.

use std::ffi::c_void;

use opencl_sys::*;
use runtime::{Stage, UserEvent};
use smallvec::SmallVec;

use super::context::Context;
use super::queue::Queue;
use crate::call::Handles;
use crate::error::{Error, Result, fail, needed, require};
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Opaque, Shared};

pub type Notify = Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>;

pub enum Event {
    Command { queue: Shared<Queue>, kind: cl_command_type, event: runtime::Event },
    User { context: Shared<Context>, event: UserEvent },
}

impl Kind for Event {
    const NAME: &str = "event";
    const INVALID: cl_int = CL_INVALID_EVENT;

    fn context(&self) -> Option<&Context> {
        Some(self.owner())
    }
}

impl Event {
    pub fn inner(&self) -> &runtime::Event {
        match self {
            Self::Command { event, .. } => event,
            Self::User { event, .. } => event.event(),
        }
    }

    fn owner(&self) -> &Object<Context> {
        match self {
            Self::Command { queue, .. } => &queue.context,
            Self::User { context, .. } => context,
        }
    }

    /// An application that polls or awaits a callback wants the command started, though it may not have flushed.
    fn hurry(&self) {
        if let Self::Command { queue, event, .. } = self
            && event.status().is_ok_and(|stage| stage < Stage::Running)
        {
            queue.inner.flush();
        }
    }
}

fn status_code(status: runtime::Result<Stage>) -> cl_int {
    match status {
        Ok(Stage::Queued) => CL_QUEUED,
        Ok(Stage::Submitted) => CL_SUBMITTED,
        Ok(Stage::Running) => CL_RUNNING,
        Ok(Stage::Complete) => CL_COMPLETE,
        Err(error) => Error::from(error).code,
    }
}

pub fn create_user(context: &Object<Context>) -> Result<Shared<Event>> {
    Ok(Object::new(Event::User { context: context.share(), event: UserEvent::default() }))
}

pub fn set_user_status(event: &Object<Event>, status: cl_int) -> Result<()> {
    // A callback that this sets off may release the application's last reference.
    let event = event.share();
    let Event::User { event, .. } = &**event else { fail!(CL_INVALID_EVENT, "the event is not a user event") };
    require!(status <= CL_COMPLETE, CL_INVALID_VALUE, "a status of {status} is neither CL_COMPLETE nor an error");
    let outcome = if status == CL_COMPLETE { Ok(()) } else { Err(status) };
    require!(event.set(outcome), CL_INVALID_OPERATION, "the user event's status was set before");
    Ok(())
}

pub fn wait(events: Handles<'_>) -> Result<()> {
    let events = events.required::<Event>()?;
    events.iter().try_for_each(|event| events[0].owner().check_owns(event))?;
    let events: SmallVec<[_; 4]> = events.iter().map(|event| event.inner().clone()).collect();
    runtime::Event::wait_for_all(&events)
        .map_err(|error| Error::new(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, error.message))
}

pub fn get_info(event: &Object<Event>, info: Info) -> Result<Answered> {
    let (queue, kind) = match &**event {
        Event::Command { queue, kind, .. } => (queue.handle(), *kind),
        Event::User { .. } => (std::ptr::null_mut(), CL_COMMAND_USER),
    };
    match info.name {
        CL_EVENT_COMMAND_QUEUE => info.value::<cl_command_queue>(queue),
        CL_EVENT_CONTEXT => info.value::<cl_context>(event.owner().handle()),
        CL_EVENT_COMMAND_TYPE => info.value::<cl_command_type>(kind),
        CL_EVENT_REFERENCE_COUNT => info.value::<cl_uint>(event.references()),
        CL_EVENT_COMMAND_EXECUTION_STATUS => {
            event.hurry();
            info.value::<cl_int>(status_code(event.inner().status()))
        }
        _ => info.unknown(),
    }
}

pub fn get_profiling_info(event: &Object<Event>, info: Info) -> Result<Answered> {
    let Some(times) = event.inner().profile() else {
        fail!(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not that of a completed command on a profiling queue")
    };
    let stage = match info.name {
        CL_PROFILING_COMMAND_QUEUED => Stage::Queued,
        CL_PROFILING_COMMAND_SUBMIT => Stage::Submitted,
        CL_PROFILING_COMMAND_START => Stage::Running,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => Stage::Complete,
        _ => return info.unknown(),
    };
    info.value::<cl_ulong>(times[stage as usize])
}

pub fn set_callback(event: &Object<Event>, status: cl_int, notify: Notify, data: Opaque) -> Result<()> {
    let notify = needed(notify, "pfn_notify")?;
    let stage = match status {
        CL_SUBMITTED => Stage::Submitted,
        CL_RUNNING => Stage::Running,
        CL_COMPLETE => Stage::Complete,
        _ => fail!(CL_INVALID_VALUE, "there are no callbacks for a status of {status}"),
    };
    // The callback may release the application's last reference, even before this call returns.
    let (event, kept) = (event.share(), event.share());
    // SAFETY: the application gave this callback for this data.
    event.inner().on(stage, move |status| unsafe { notify(kept.handle(), status_code(status), data.get()) });
    event.hurry();
    Ok(())
}
