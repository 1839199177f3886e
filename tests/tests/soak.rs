//! Eight threads build, launch and release through the C API, and the process's memory must stay flat.
//!
//! It is short by default. `cargo test --release -p weftcl-tests --test soak -- --full` makes 10,000 rounds and over
//! a million events.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use opencl_sys::*;

#[macro_use]
#[allow(dead_code)]
#[path = "icd/host.rs"]
mod host;

use host::{Host, set_argument};

const THREADS: usize = 8;
const PHASES: usize = 5;
const LAUNCHES: usize = 100;
const ITEMS: usize = 64;
/// What allocators may keep beyond the first phase's peak.
const SLACK_KILOBYTES: usize = 8 << 10;

static CALLBACKS: AtomicUsize = AtomicUsize::new(0);

extern "C" fn count_callback(_: cl_event, status: cl_int, _: *mut c_void) {
    CALLBACKS.fetch_add(usize::from(status == CL_COMPLETE), Ordering::Relaxed);
}

/// A chain of launches that alternates between an in-order and an out-of-order queue, at times behind a user event.
fn round(number: usize) {
    let host = Host::new();
    let unordered = make!(clCreateCommandQueue(host.context, host.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    let source = format!(
        "kernel void add(global int *values, int turns) {{
            for (int turn = 0; turn < turns; turn++) values[get_global_id(0)] += {number};
        }}"
    );
    let (kernel, buffer) = (host.kernel(&source, c"add"), host.buffer(&[0; ITEMS]));
    assert_eq!([set_argument(kernel, 0, buffer), set_argument(kernel, 1, 2)], [CL_SUCCESS; 2]);
    let gate = make!(clCreateUserEvent(host.context));
    let opens_early = number.is_multiple_of(2);
    if opens_early {
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    ok!(clRetainEvent(gate));
    let mut last = gate;
    for queue in [unordered, host.queue].into_iter().cycle().take(LAUNCHES) {
        let previous = last;
        ok!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &ITEMS, &16, 1, &previous, &mut last));
        ok!(clReleaseEvent(previous));
    }
    ok!(clSetEventCallback(last, CL_COMPLETE, Some(count_callback), null_mut()));
    ok!(clReleaseEvent(last));
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseCommandQueue(unordered));
    if !opens_early {
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    assert_eq!(host.read(buffer), [(2 * LAUNCHES * number) as i32; ITEMS]);
    ok!(clReleaseEvent(gate));
    ok!(clReleaseMemObject(buffer));
}

fn resident_kilobytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse().ok()).unwrap()
}

fn main() {
    let rounds = if std::env::args().any(|argument| argument == "--full") { 10_000 } else { 400 };
    let start = Instant::now();
    let phase = |phase: usize| {
        std::thread::scope(|scope| {
            for thread in 0..THREADS {
                let numbers = phase * rounds / PHASES + thread..(phase + 1) * rounds / PHASES;
                scope.spawn(move || numbers.step_by(THREADS).for_each(round));
            }
        });
        resident_kilobytes()
    };
    let resident: Vec<_> = (0..PHASES).map(phase).collect();
    println!("{rounds} rounds, {} events, {:.1?}; resident kB: {resident:?}", rounds * (LAUNCHES + 1), start.elapsed());
    assert!(resident.iter().all(|&size| size <= resident[0] + SLACK_KILOBYTES), "memory grew");
    let all_called = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        CALLBACKS.load(Ordering::Relaxed) == rounds
    });
    assert!(all_called, "callbacks were lost");
}
