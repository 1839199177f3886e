//! Command queues, and the one path by which every command enters them.

use opencl_sys::*;
use runtime::{Command, QueueOptions, Submission};
use smallvec::SmallVec;

use super::context::Context;
use super::device::{self, Device};
use super::event::Event;
use crate::call::{Call, Events, Handles, Out, pairs};
use crate::error::{Error, Result, fail, require};
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Shared};

pub const SUPPORTED: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub context: Shared<Context>,
    pub device: Shared<Device>,
    pub inner: runtime::Queue,
    properties: Vec<cl_queue_properties>,
}

impl Kind for Queue {
    const NAME: &str = "command queue";
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl Object<Queue> {
    /// Checks the wait list, submits the command, and hands out its event if that is wanted.
    pub fn submit(&self, kind: cl_command_type, command: Command, blocking: bool, events: Events<'_>) -> Result<()> {
        let listed =
            events.after.optional::<Event>().map_err(|error| Error::new(CL_INVALID_EVENT_WAIT_LIST, error.message))?;
        let mut after = SmallVec::<[_; 4]>::new();
        for event in listed {
            self.context.check_owns(event)?;
            after.push(event.inner().clone());
        }
        let submission = Submission { after: &after, blocking, wants_event: events.event.is_wanted() };
        if let Some(event) = self.inner.submit(command, submission)? {
            events.event.set(Object::new(Event::Command { queue: self.share(), kind, event }).publish());
        }
        Ok(())
    }
}

fn options_of(bits: cl_command_queue_properties) -> Result<QueueOptions> {
    let known = SUPPORTED | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    require!(bits & !known == 0, CL_INVALID_VALUE, "{bits:#x} are not queue properties");
    require!(bits & !SUPPORTED == 0, CL_INVALID_QUEUE_PROPERTIES, "the device has no on-device queues");
    Ok(QueueOptions {
        out_of_order: bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
        profiling: bits & CL_QUEUE_PROFILING_ENABLE != 0,
    })
}

fn bits_of(QueueOptions { out_of_order, profiling }: QueueOptions) -> cl_command_queue_properties {
    (u64::from(out_of_order) * CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        | (u64::from(profiling) * CL_QUEUE_PROFILING_ENABLE)
}

fn make(context: &Object<Context>, device: &Object<Device>, bits: u64, properties: &[u64]) -> Result<Shared<Queue>> {
    device::position(&context.devices, device)?;
    let inner = runtime::Queue::with_options(&device.inner, options_of(bits)?);
    Ok(Object::new(Queue { context: context.share(), device: device.share(), inner, properties: properties.to_vec() }))
}

pub fn create(
    context: &Object<Context>,
    device: &Object<Device>,
    bits: cl_command_queue_properties,
) -> Result<Shared<Queue>> {
    make(context, device, bits, &[])
}

pub fn create_with_properties(
    context: &Object<Context>,
    device: &Object<Device>,
    properties: &[cl_queue_properties],
) -> Result<Shared<Queue>> {
    let (mut bits, mut has_size) = (0, false);
    for &[name, value] in pairs(properties, CL_INVALID_VALUE)? {
        match name.try_into() {
            Ok(CL_QUEUE_PROPERTIES) => bits = value,
            Ok(CL_QUEUE_SIZE) => has_size = true,
            _ => fail!(CL_INVALID_VALUE, "{name:#x} is not a queue property that weftcl supports"),
        }
    }
    require!(!has_size || bits & CL_QUEUE_ON_DEVICE != 0, CL_INVALID_VALUE, "only an on-device queue has a size");
    make(context, device, bits, properties)
}

pub fn release(queue: Shared<Queue>) -> Result<()> {
    queue.inner.flush();
    queue.release()
}

pub fn get_info(queue: &Object<Queue>, info: Info) -> Result<Answered> {
    match info.name {
        CL_QUEUE_CONTEXT => info.value::<cl_context>(queue.context.handle()),
        CL_QUEUE_DEVICE => info.value::<cl_device_id>(queue.device.handle()),
        CL_QUEUE_REFERENCE_COUNT => info.value::<cl_uint>(queue.references()),
        CL_QUEUE_PROPERTIES => info.value::<cl_command_queue_properties>(bits_of(queue.inner.options())),
        CL_QUEUE_PROPERTIES_ARRAY => info.list::<cl_queue_properties>(&queue.properties),
        CL_QUEUE_DEVICE_DEFAULT => info.value::<cl_command_queue>(std::ptr::null_mut()),
        CL_QUEUE_SIZE => fail!(CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a size"),
        _ => info.unknown(),
    }
}

pub fn set_property(queue: &Object<Queue>, bits: u64, enable: bool, previous: Out<u64>) -> Result<()> {
    options_of(bits)?;
    let old = bits_of(queue.inner.options());
    previous.set(old);
    Ok(queue.inner.set_options(options_of(if enable { old | bits } else { old & !bits })?)?)
}

pub fn flush(queue: &Object<Queue>) -> Result<()> {
    queue.inner.flush();
    Ok(())
}

pub fn finish(queue: &Object<Queue>) -> Result<()> {
    Ok(queue.inner.finish()?)
}

pub fn marker(queue: &Object<Queue>, events: Events<'_>) -> Result<()> {
    queue.submit(CL_COMMAND_MARKER, Command::marker(), false, events)
}

pub fn barrier(queue: &Object<Queue>, events: Events<'_>) -> Result<()> {
    queue.submit(CL_COMMAND_BARRIER, Command::barrier(), false, events)
}

pub fn plain_marker(call: &Call, queue: &Object<Queue>, event: Out<cl_event>) -> Result<()> {
    require!(event.is_wanted(), CL_INVALID_VALUE, "event is null");
    marker(queue, Events::of(call, None, Some(event)))
}

pub fn plain_barrier(call: &Call, queue: &Object<Queue>) -> Result<()> {
    barrier(queue, Events::of(call, None, None))
}

pub fn wait_for_events(call: &Call, queue: &Object<Queue>, events: Handles<'_>) -> Result<()> {
    events.required::<Event>()?;
    barrier(queue, Events::of(call, Some(events), None))
}
