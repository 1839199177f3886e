//! The conditions that the compiler and kernels need, whatever thread of the host they borrow.

use std::arch::asm;
use std::cell::Cell;

use corosensei::stack::DefaultStack;

/// Passes recurse over syntax and dominator trees, whose depth the front end's limits bound.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static ON_COMPILER_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` in the default floating-point mode, on a large stack whose pages are mapped as they are touched.
pub fn on_compiler_stack<R>(work: impl FnOnce() -> R) -> std::io::Result<R> {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            ON_COMPILER_STACK.set(false);
        }
    }

    if ON_COMPILER_STACK.get() {
        return Ok(work());
    }
    let stack = DefaultStack::new(STACK_BYTES)?;
    let _mode = DefaultFloatMode::enter();
    ON_COMPILER_STACK.set(true);
    let _leave = Leave;
    Ok(corosensei::on_stack(stack, work))
}

/// While this lives the thread rounds to nearest, keeps subnormals and traps on nothing.
pub(crate) struct DefaultFloatMode {
    host_mode: Option<u64>,
}

impl DefaultFloatMode {
    pub(crate) fn enter() -> Self {
        let mode = read_mode();
        let host_mode = (mode & CONTROL_BITS != DEFAULT_MODE).then_some(mode);
        if host_mode.is_some() {
            write_mode(DEFAULT_MODE);
        }
        Self { host_mode }
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        if let Some(mode) = self.host_mode {
            write_mode(mode);
        }
    }
}

#[cfg(target_arch = "x86_64")]
const DEFAULT_MODE: u64 = 0x1f80;
/// All of MXCSR but the sticky exception flags.
#[cfg(target_arch = "x86_64")]
const CONTROL_BITS: u64 = 0xffc0;

#[cfg(target_arch = "x86_64")]
fn read_mode() -> u64 {
    let mut mode = 0u32;
    // SAFETY: writes four bytes to `mode`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
    mode.into()
}

#[cfg(target_arch = "x86_64")]
fn write_mode(mode: u64) {
    let mode = mode as u32;
    // SAFETY: the value is the default, which Rust assumes, or the one that the host called us with.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
}

#[cfg(target_arch = "aarch64")]
const DEFAULT_MODE: u64 = 0;
#[cfg(target_arch = "aarch64")]
const CONTROL_BITS: u64 = u64::MAX;

#[cfg(target_arch = "aarch64")]
fn read_mode() -> u64 {
    let mode;
    // SAFETY: reads a register that user code may read.
    unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
    mode
}

#[cfg(target_arch = "aarch64")]
fn write_mode(mode: u64) {
    // SAFETY: the value is the default, which Rust assumes, or the one that the host called us with.
    unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn the_hosts_mode_is_neither_obeyed_nor_changed() {
        let flush_to_zero = DEFAULT_MODE | if cfg!(target_arch = "x86_64") { 1 << 15 } else { 1 << 24 };
        write_mode(flush_to_zero);
        let subnormal = on_compiler_stack(|| black_box(black_box(f32::MIN_POSITIVE) / 3.0).to_bits());
        let after = read_mode() & CONTROL_BITS;
        write_mode(DEFAULT_MODE);
        assert_eq!(subnormal.unwrap(), 0x002a_aaab);
        assert_eq!(after, flush_to_zero);
    }
}
