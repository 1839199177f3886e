//! A kernel of a built program: what a host may ask about it, and the machine code made for it so far.

use std::sync::Arc;

use weftcl_ir::abi::MAX_GROUP_SIZE;
use weftcl_ir::{Func, Function, KernelInfo};

use crate::executable::Program;
use crate::launch::Families;
use crate::usage::Usage;

/// Private memory outlives a barrier for a whole group, so large work-items make for small groups.
const MAX_GROUP_PRIVATE_BYTES: u64 = 256 << 20;
const DEFAULT_GROUP_SIZE: u64 = 256;

pub struct Kernel {
    pub(crate) program: Arc<Program>,
    pub(crate) func: Func,
    pub(crate) usage: Usage,
    pub(crate) families: Families,
}

impl Kernel {
    pub(crate) fn new(program: Arc<Program>, func: Func, usage: Usage) -> Self {
        Self { program, func, usage, families: Families::default() }
    }

    pub(crate) fn function(&self) -> &Function {
        &self.program.module.functions[self.func]
    }

    pub fn name(&self) -> &str {
        &self.function().name
    }

    pub fn info(&self) -> &KernelInfo {
        self.function().kernel.as_ref().expect("only kernels become a Kernel")
    }

    /// Of the kernel's own variables, without its arguments.
    pub fn local_bytes(&self) -> u64 {
        self.usage.local_bytes
    }

    pub fn private_bytes(&self) -> u64 {
        self.usage.totals.private_bytes
    }

    pub fn prints(&self) -> bool {
        self.usage.totals.prints
    }

    pub fn max_group_size(&self) -> u64 {
        let held_bytes = if self.usage.totals.has_barrier { self.private_bytes() } else { 0 };
        1 << (MAX_GROUP_PRIVATE_BYTES / held_bytes.max(1)).clamp(1, MAX_GROUP_SIZE.into()).ilog2()
    }

    /// A local size that divides `global`. It depends on nothing else about the launch or the machine, so neither
    /// do the kernel's results.
    pub fn default_local_size(&self, global: [u64; 3]) -> [u64; 3] {
        if let Some(required) = self.info().required_local_size {
            return required.map(u64::from);
        }
        let mut room = DEFAULT_GROUP_SIZE.min(self.max_group_size());
        global.map(|extent| {
            let size = best_divisor(extent.max(1), room);
            room /= size;
            size
        })
    }
}

/// The largest divisor up to `limit` that fills whole vectors, or failing that the largest of all.
fn best_divisor(extent: u64, limit: u64) -> u64 {
    const VECTOR: u64 = 16;
    if extent <= limit {
        return extent;
    }
    let step = if extent.is_multiple_of(VECTOR) && limit >= VECTOR { VECTOR } else { 1 };
    (1..=limit / step).rev().map(|count| count * step).find(|&size| extent.is_multiple_of(size)).unwrap_or(1)
}
