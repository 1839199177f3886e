//! How the runtime behaves in someone else's process. The checks look at the whole process, so they run one after
//! another on its main thread, with no test harness.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use weftcl_runtime::*;

fn threads() -> Vec<PathBuf> {
    std::fs::read_dir("/proc/self/task").unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn status(thread: &std::path::Path, field: &str) -> String {
    let text = std::fs::read_to_string(thread.join("status")).unwrap();
    text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap().trim().to_owned()
}

/// Runs `work` as a command, without waiting in the runtime, so on one of its threads.
fn on_worker<T: Send + 'static>(queue: &Queue, work: fn() -> T) -> T {
    let (sender, receiver) = mpsc::channel();
    queue.enqueue(Command::call(move || sender.send(work()).unwrap()), &[]).unwrap();
    receiver.recv_timeout(Duration::from_secs(60)).unwrap()
}

fn in_child(check: impl FnOnce()) {
    // SAFETY: the other threads are the runtime's, whose behaviour under `fork` is what is tested.
    let child = unsafe { libc::fork() };
    if child == 0 {
        check();
        std::process::exit(0);
    }
    let mut outcome = -1;
    // SAFETY: `outcome` is valid for writing.
    assert_eq!((unsafe { libc::waitpid(child, &mut outcome, 0) }, outcome), (child, 0));
}

fn own_status(field: &str) -> String {
    status("/proc/thread-self".as_ref(), field)
}

fn building_and_small_transfers_start_no_thread(device: &Device, queue: &Queue) {
    Program::build(device, "kernel void nothing(void) {}", "").unwrap();
    assert_eq!(queue.read::<u8>(&Buffer::from_slice(&[1u8]).unwrap()).unwrap(), [1]);
    assert_eq!(threads().len(), 1);
}

fn workers_leave_signals_to_the_host(queue: &Queue) {
    let before = own_status("SigBlk");
    let blocked = u64::from_str_radix(&on_worker(queue, || own_status("SigBlk")), 16).unwrap();
    let is_blocked = |signal: i32| blocked >> (signal - 1) & 1 == 1;
    assert!(is_blocked(libc::SIGINT) && is_blocked(libc::SIGCHLD) && !is_blocked(libc::SIGSEGV));
    assert_eq!(own_status("SigBlk"), before);
}

fn idle_workers_sleep() {
    let wakings = || -> Vec<_> {
        let others = threads().into_iter().filter(|thread| status(thread, "Name").starts_with("weftcl"));
        others.map(|thread| (status(&thread, "State"), status(&thread, "voluntary_ctxt_switches"))).collect()
    };
    let settles = (0..600).any(|_| {
        let before = wakings();
        std::thread::sleep(Duration::from_millis(100));
        !before.is_empty() && before == wakings() && before.iter().all(|(state, _)| state.starts_with('S'))
    });
    assert!(settles);
}

fn partitions_keep_to_their_cpus(device: &Device) {
    let cpus_of = |unit: usize| {
        let (queue, (sender, receiver)) = (Queue::new(&device.partition(unit..unit + 1).unwrap()), mpsc::channel());
        // Even a blocking command stays off the caller's CPU.
        queue.run(Command::call(move || sender.send(own_status("Cpus_allowed_list")).unwrap())).unwrap();
        receiver.recv().unwrap()
    };
    assert_eq!(cpus_of(0) == cpus_of(device.compute_units() - 1), device.compute_units() == 1);
}

fn a_forked_child_has_workers_but_not_its_parents_commands(queue: &Queue) {
    let gate = UserEvent::default();
    let pending = queue.enqueue(Command::call(|| ()), &[gate.event().clone()]).unwrap();
    in_child(|| {
        assert!(pending.wait().unwrap_err().message.contains("forked"));
        assert_eq!(on_worker(queue, || 7), 7);
        queue.finish().unwrap();
    });
    gate.set(Ok(()));
    pending.wait().unwrap();
}

fn a_forked_child_keeps_to_the_cpu_that_it_is_given(queue: &Queue) {
    in_child(|| {
        // SAFETY: zero bytes are an empty set, and the size is the set's.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut set);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
        }
        assert_eq!(on_worker(queue, || own_status("Cpus_allowed_list")), own_status("Cpus_allowed_list"));
    });
}

fn main() {
    let device = Device::new(Settings::default());
    let queue = Queue::new(&device);
    building_and_small_transfers_start_no_thread(&device, &queue);
    workers_leave_signals_to_the_host(&queue);
    idle_workers_sleep();
    a_forked_child_has_workers_but_not_its_parents_commands(&queue);
    a_forked_child_keeps_to_the_cpu_that_it_is_given(&queue);
    partitions_keep_to_their_cpus(&device);
    println!("the runtime is a quiet guest");
}
