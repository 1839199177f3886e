//! Samplers.

use opencl_sys::*;
use runtime::Addressing;

use super::context::Context;
use crate::call::pairs;
use crate::error::{Result, fail, require};
use crate::info::{Answered, Info};
use crate::object::{Kind, Object, Shared};

pub struct Sampler {
    pub inner: runtime::Sampler,
    context: Shared<Context>,
    addressing: cl_addressing_mode,
    properties: Vec<cl_sampler_properties>,
}

impl Kind for Sampler {
    const NAME: &str = "sampler";
    const INVALID: cl_int = CL_INVALID_SAMPLER;

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

fn make(
    context: &Object<Context>,
    [normalized, addressing, filter]: [cl_uint; 3],
    properties: &[u64],
) -> Result<Shared<Sampler>> {
    require!(normalized <= CL_TRUE, CL_INVALID_VALUE, "{normalized} is no cl_bool");
    require!(matches!(filter, CL_FILTER_NEAREST | CL_FILTER_LINEAR), CL_INVALID_VALUE, "{filter:#x} is no filter mode");
    let inner = runtime::Sampler {
        normalized: normalized == CL_TRUE,
        addressing: match addressing {
            CL_ADDRESS_NONE => Addressing::None,
            CL_ADDRESS_CLAMP_TO_EDGE => Addressing::ClampToEdge,
            CL_ADDRESS_CLAMP => Addressing::Clamp,
            CL_ADDRESS_REPEAT => Addressing::Repeat,
            CL_ADDRESS_MIRRORED_REPEAT => Addressing::MirroredRepeat,
            _ => fail!(CL_INVALID_VALUE, "{addressing:#x} is no addressing mode"),
        },
        linear: filter == CL_FILTER_LINEAR,
    };
    Ok(Object::new(Sampler { inner, context: context.share(), addressing, properties: properties.to_vec() }))
}

pub fn create(
    context: &Object<Context>,
    normalized: cl_bool,
    addressing: cl_uint,
    filter: cl_uint,
) -> Result<Shared<Sampler>> {
    make(context, [normalized, addressing, filter], &[])
}

pub fn create_with_properties(
    context: &Object<Context>,
    properties: &[cl_sampler_properties],
) -> Result<Shared<Sampler>> {
    let mut values = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];
    for &[name, value] in pairs(properties, CL_INVALID_VALUE)? {
        let index = match name.try_into() {
            Ok(CL_SAMPLER_NORMALIZED_COORDS) => 0,
            Ok(CL_SAMPLER_ADDRESSING_MODE) => 1,
            Ok(CL_SAMPLER_FILTER_MODE) => 2,
            _ => fail!(CL_INVALID_VALUE, "{name:#x} is not a sampler property that weftcl supports"),
        };
        values[index] = value.try_into().unwrap_or(cl_uint::MAX);
    }
    make(context, values, properties)
}

pub fn get_info(sampler: &Object<Sampler>, info: Info) -> Result<Answered> {
    match info.name {
        CL_SAMPLER_REFERENCE_COUNT => info.value::<cl_uint>(sampler.references()),
        CL_SAMPLER_CONTEXT => info.value::<cl_context>(sampler.context.handle()),
        CL_SAMPLER_NORMALIZED_COORDS => info.flag(sampler.inner.normalized),
        CL_SAMPLER_ADDRESSING_MODE => info.value::<cl_addressing_mode>(sampler.addressing),
        CL_SAMPLER_FILTER_MODE => {
            info.value::<cl_filter_mode>(if sampler.inner.linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST })
        }
        CL_SAMPLER_PROPERTIES => info.list::<cl_sampler_properties>(&sampler.properties),
        _ => info.unknown(),
    }
}
