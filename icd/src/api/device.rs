//! Finding the device, partitioning it, and its timers.

use opencl_sys::*;
use runtime::DeviceType;

use super::platform::{PLATFORM, Platform};
use crate::call::{Out, OutList};
use crate::error::{Result, fail, require};
use crate::object::{Kind, Object, Shared};

pub struct Device {
    pub inner: runtime::Device,
    pub parent: Option<Shared<Device>>,
    /// The properties that a sub-device was made with.
    pub partition: Vec<cl_device_partition_property>,
}

impl Kind for Device {
    const NAME: &str = "device";
    const INVALID: cl_int = CL_INVALID_DEVICE;

    fn is_permanent(&self) -> bool {
        self.parent.is_none()
    }
}

impl Device {
    pub fn root(inner: runtime::Device) -> Shared<Self> {
        Object::new(Self { inner, parent: None, partition: Vec::new() })
    }

    /// Whether this is `other` or a part of it.
    pub fn is_within(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.parent.as_ref().is_some_and(|parent| parent.is_within(other))
    }

    pub fn type_bit(&self) -> cl_device_type {
        match self.inner.settings().device_type {
            DeviceType::Cpu => CL_DEVICE_TYPE_CPU,
            DeviceType::Gpu => CL_DEVICE_TYPE_GPU,
        }
    }
}

/// Where `device` is among `devices`.
pub fn position(devices: &[Shared<Device>], device: &Object<Device>) -> Result<usize> {
    match devices.iter().position(|member| member.is(device)) {
        Some(index) => Ok(index),
        None => fail!(CL_INVALID_DEVICE, "the device is not one that the context or program was made for"),
    }
}

/// The device, if it is of one of these types.
pub fn find(types: cl_device_type) -> Result<&'static Object<Device>> {
    let known = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
    let is_all = types & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL;
    require!(is_all || (types != 0 && types & !known == 0), CL_INVALID_DEVICE_TYPE, "{types:#x} is no device type");
    let device = PLATFORM.device.as_ref().map_err(Clone::clone)?;
    require!(
        types & (CL_DEVICE_TYPE_DEFAULT | device.type_bit()) != 0,
        CL_DEVICE_NOT_FOUND,
        "there is no device of type {types:#x}; WEFTCL_DEVICE_TYPE chooses between cpu and gpu"
    );
    Ok(device)
}

pub fn get_ids(_: Option<&Object<Platform>>, types: cl_device_type, devices: OutList<cl_device_id>) -> Result<()> {
    devices.check_wanted()?;
    let device = find(types).inspect_err(|_| devices.set(std::iter::empty()))?;
    devices.set([device.handle()].into_iter());
    Ok(())
}

pub unsafe fn partition(
    device: &Object<Device>,
    properties: *const cl_device_partition_property,
    devices: OutList<cl_device_id>,
) -> Result<()> {
    require!(!properties.is_null(), CL_INVALID_VALUE, "properties is null");
    let units = device.inner.compute_units();
    // SAFETY: the list is read no further than its first zero, or than the value that its first name must have.
    let property = |index: usize| unsafe { *properties.add(index) };
    let (counts, partition): (Vec<usize>, _) = match property(0) {
        CL_DEVICE_PARTITION_EQUALLY => {
            let count = property(1);
            require!(count > 0, CL_INVALID_VALUE, "a sub-device cannot have {count} compute units");
            require!(
                count as usize <= units,
                CL_INVALID_DEVICE_PARTITION_COUNT,
                "the device has only {units} compute units"
            );
            require!(
                (count as usize) < units,
                CL_DEVICE_PARTITION_FAILED,
                "a part would have all {units} compute units"
            );
            (vec![count as usize; units / count as usize], vec![CL_DEVICE_PARTITION_EQUALLY, count, 0])
        }
        CL_DEVICE_PARTITION_BY_COUNTS => {
            let given: Vec<_> = (1..).map(property).take_while(|&count| count != 0).collect();
            let total = given.iter().try_fold(0usize, |total, &count| total.checked_add(count.try_into().ok()?));
            require!(
                total.is_some_and(|total| (1..=units).contains(&total)),
                CL_INVALID_DEVICE_PARTITION_COUNT,
                "{units} compute units cannot be divided as {given:?}"
            );
            let counts = given.iter().map(|&count| count as usize).collect();
            (counts, [&[CL_DEVICE_PARTITION_BY_COUNTS], &given[..], &[0, 0]].concat())
        }
        name => fail!(CL_INVALID_VALUE, "{name:#x} is not a way to partition the device: use equally or by counts"),
    };
    devices.check_room(counts.len())?;
    let mut parts = Vec::new();
    let mut first = 0;
    for count in counts {
        let inner = device.inner.partition(first..first + count)?;
        parts.push(Object::new(Device { inner, parent: Some(device.share()), partition: partition.clone() }));
        first += count;
    }
    devices.set(parts.into_iter().map(Object::publish));
    Ok(())
}

pub fn get_timers(_: &Object<Device>, device_time: Out<cl_ulong>, host_time: Out<cl_ulong>) -> Result<()> {
    require!(device_time.is_wanted() && host_time.is_wanted(), CL_INVALID_VALUE, "a timestamp is null");
    let now = runtime::timestamp();
    device_time.set(now);
    host_time.set(now);
    Ok(())
}

pub fn get_host_timer(_: &Object<Device>, time: Out<cl_ulong>) -> Result<()> {
    require!(time.is_wanted(), CL_INVALID_VALUE, "host_timestamp is null");
    time.set(runtime::timestamp());
    Ok(())
}
