//! Runs a launch on the IR interpreter: the reference that compiled code is held to.

use std::ops::Range;

use weftcl_ir::abi::Printer;
use weftcl_ir::{ArgumentKind, Interpreter, Lanes, Space};

use super::arena::Arena;
use super::{Launch, LaunchError, word};
use crate::Backend;
use crate::vectorise::LOCAL_REGION_BYTES;

struct Silent;

impl Printer for Silent {
    unsafe fn print(&self, _format: *const u8, _arguments: *const u64) -> i32 {
        -1
    }
}

impl Launch {
    /// # Safety
    /// As for [`Launch::run`].
    pub(super) unsafe fn interpret(&self, groups: Range<u64>) -> Result<(), LaunchError> {
        let (kernel, program) = (&self.kernel, &self.kernel.program);
        let mut arena = Arena::new();
        let local = arena.reserve(LOCAL_REGION_BYTES)? as u64;
        let mut addresses = program.addresses.clone();
        for &(global, offset) in &kernel.usage.locals {
            addresses[global] = local + offset;
        }
        let mut words = self.captured.words[word::PARAMS..].iter();
        let params = kernel.function().params.iter().zip(&kernel.info().arguments);
        let arguments: Vec<Lanes> = params
            .map(|(ty, info)| {
                let base = if info.kind == ArgumentKind::Pointer(Space::Local) { local } else { 0 };
                words.by_ref().take(ty.lanes.into()).map(|word| base + word).collect()
            })
            .collect();
        let interpreter = Interpreter {
            module: &program.module,
            addresses: &addresses,
            local_memory: local..local + LOCAL_REGION_BYTES,
            has_fma: Backend::has_fma(),
            printer: self.captured.printer.as_ref().map_or(&Silent, |printer| &***printer),
        };
        let [columns, rows, _] = self.range.group_counts();
        for index in groups {
            let group = [index % columns, index / columns % rows, index / columns / rows];
            // SAFETY: the caller vouches for the kernel and its arguments; the local memory is this thread's.
            unsafe { interpreter.run_group(kernel.func, &arguments, &self.range, group) };
        }
        Ok(())
    }
}
