//! Ordering, progress and failure of commands, with fewer and with more threads than the machine has.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use weftcl_runtime::*;

const PATIENCE: Duration = Duration::from_secs(60);
const OUT_OF_ORDER: QueueOptions = QueueOptions { out_of_order: true, profiling: false };

fn devices() -> impl Iterator<Item = Device> {
    [1, 2, 5].into_iter().map(|threads| Device::new(Settings { threads: Some(threads), ..Settings::default() }))
}

fn kernel(device: &Device, source: &str) -> Kernel {
    Program::build(device, source, "-cl-std=CL3.0").unwrap().kernels()[0].clone()
}

/// Commands, markers, barriers and user events on several queues, each checking that all it follows has run.
fn run_random_graph(device: &Device, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let queues = [QueueOptions::default(), QueueOptions::default(), OUT_OF_ORDER]
        .map(|options| Queue::with_options(device, options));
    let violations = Arc::new(AtomicUsize::new(0));
    // For each event, the flags that must be set once it has ended.
    let mut events: Vec<(Event, Vec<Arc<AtomicBool>>)> = Vec::new();
    let mut gates: [Vec<Arc<AtomicBool>>; 3] = Default::default();
    let mut everything = gates.clone();
    let mut users = Vec::new();
    for _ in 0..60 {
        let (index, flag) = (random.usize(..3), Arc::new(AtomicBool::new(false)));
        if random.usize(..12) == 0 {
            let user = UserEvent::default();
            events.push((user.event().clone(), vec![flag.clone()]));
            users.push((user, flag));
            continue;
        }
        let chosen: Vec<_> = (0..random.usize(..3)).filter_map(|_| random.choice(&events)).collect();
        let after: Vec<_> = chosen.iter().map(|(event, _)| event.clone()).collect();
        let mut implied: Vec<_> = chosen.iter().flat_map(|(_, flags)| flags).chain(&gates[index]).cloned().collect();
        let choice = random.usize(..8);
        let command = if choice < 2 {
            if after.is_empty() {
                implied.clone_from(&everything[index]);
            }
            if choice == 0 { Command::barrier() } else { Command::marker() }
        } else {
            let (earlier, violations) = (std::mem::replace(&mut implied, vec![flag.clone()]), violations.clone());
            Command::call(move || {
                violations.fetch_add(earlier.iter().filter(|flag| !flag.load(SeqCst)).count(), SeqCst);
                flag.store(true, SeqCst);
            })
        };
        implied.sort_by_key(Arc::as_ptr);
        implied.dedup_by_key(|flag| Arc::as_ptr(flag));
        everything[index].extend(implied.iter().cloned());
        if index < 2 || choice == 0 {
            gates[index].clone_from(&implied);
        }
        events.push((queues[index].enqueue(command, &after).unwrap(), implied));
    }
    std::thread::scope(|scope| {
        for (queue, flags) in queues.iter().zip(&everything) {
            scope.spawn(move || {
                queue.finish().unwrap();
                assert!(flags.iter().all(|flag| flag.load(SeqCst)), "seed {seed}: finish came early");
            });
        }
        random.shuffle(&mut users);
        for (user, flag) in users {
            flag.store(true, SeqCst);
            assert!(user.set(Ok(())));
        }
    });
    assert_eq!(violations.load(SeqCst), 0, "seed {seed}");
}

#[test]
fn random_graphs_run_in_order() {
    devices().for_each(|device| (0..40).for_each(|seed| run_random_graph(&device, seed)));
}

#[test]
fn every_work_item_runs_once() {
    for device in devices() {
        let source = "kernel void count(global uint *runs, uint turns) {
            uint noise = get_global_id(0);
            for (uint turn = 0; turn < turns; turn++) noise = noise * noise | 1;
            runs[get_global_id(0)] += noise & 1 | !turns;
        }";
        let (kernel, queue) = (kernel(&device, source), Queue::new(&device));
        for items in [1, 7, 1000, 20011] {
            let runs = Buffer::zeroed(4 * items).unwrap();
            // The changing cost makes estimates from earlier launches wrong both ways.
            for turns in [0u32, 0, 0, 40, 1, 0] {
                let launch = kernel.launch(&Grid::new(&[items]).local(&[4]), &[(&runs).into(), (&turns).into()]);
                queue.enqueue(launch.unwrap(), &[]).unwrap();
            }
            assert_eq!(queue.read::<u32>(&runs).unwrap(), vec![6; items]);
        }
    }
}

#[test]
fn a_group_may_wait_for_the_one_before_it() {
    for device in devices() {
        let source = "kernel void relay(volatile global uint *turn) {
            while (atomic_add(turn, 0) != get_group_id(0)) {}
            atomic_inc(turn);
        }";
        let (queue, turn) = (Queue::new(&device), Buffer::zeroed(4).unwrap());
        queue.run(kernel(&device, source).launch(&Grid::new(&[24]).local(&[1]), &[(&turn).into()]).unwrap()).unwrap();
        assert_eq!(queue.read::<u32>(&turn).unwrap(), [24]);
    }
}

#[test]
fn commands_run_with_no_flush_or_wait_and_outlive_their_queue() {
    for device in devices() {
        let (sender, receiver) = mpsc::channel();
        let (queue, buffer) = (Queue::new(&device), Buffer::new(200_000).unwrap());
        queue.enqueue(Command::fill(buffer.at(0), &[1], [200_000, 1, 1]).unwrap(), &[]).unwrap();
        queue.enqueue(Command::call(move || sender.send(()).unwrap()), &[]).unwrap();
        drop((queue, buffer, device));
        receiver.recv_timeout(PATIENCE).unwrap();
    }
}

#[test]
fn all_compute_units_work_while_the_host_is_elsewhere() {
    for device in devices() {
        let (sender, receiver) = mpsc::channel();
        let queue = Queue::with_options(&device, OUT_OF_ORDER);
        let meeting = Arc::new(std::sync::Barrier::new(device.compute_units()));
        for _ in 0..device.compute_units() {
            let (meeting, sender) = (meeting.clone(), sender.clone());
            queue.enqueue(Command::call(move || sender.send(meeting.wait().is_leader()).unwrap()), &[]).unwrap();
        }
        let leaders = (0..device.compute_units()).filter(|_| receiver.recv_timeout(PATIENCE).unwrap());
        assert_eq!(leaders.count(), 1);
    }
}

#[test]
fn a_command_that_nobody_awaits_runs_while_waiters_fill_every_seat() {
    let device = devices().next().unwrap();
    let (sender, receiver) = mpsc::channel();
    let other = Queue::new(&device);
    let wait_for_other = move || {
        other.enqueue(Command::call(move || sender.send(()).unwrap()), &[]).unwrap();
        receiver.recv_timeout(PATIENCE).unwrap();
    };
    Queue::new(&device).run(Command::call(wait_for_other)).unwrap();
}

#[test]
fn a_long_chain_needs_no_stack() {
    let (device, gate) = (Device::new(Settings::default()), UserEvent::default());
    let (queue, count) = (Queue::new(&device), Arc::new(AtomicUsize::new(0)));
    queue.enqueue(Command::barrier(), &[gate.event().clone()]).unwrap();
    for index in 0..100_000 {
        let count = count.clone();
        let command =
            if index < 50_000 { Command::marker() } else { Command::call(move || _ = count.fetch_add(1, SeqCst)) };
        queue.submit(command, Submission::default()).unwrap();
    }
    gate.set(Ok(()));
    queue.finish().unwrap();
    assert_eq!(count.load(SeqCst), 50_000);
}

#[test]
fn failure_passes_along_wait_lists_but_not_along_the_queue() {
    let (queue, gate) = (Queue::new(&Device::new(Settings::default())), UserEvent::default());
    let buffer = Buffer::zeroed(3).unwrap();
    let mark = |offset| Command::fill(buffer.at(offset), &[1], [1, 1, 1]).unwrap();
    let first = queue.enqueue(mark(0), &[gate.event().clone()]).unwrap();
    let second = queue.enqueue(mark(1), &[first]).unwrap();
    queue.enqueue(mark(2), &[]).unwrap();
    assert!(gate.set(Err(-7)) && !gate.set(Ok(())));
    assert_eq!(gate.event().status().unwrap_err().kind, ErrorKind::Cancelled(-7));
    assert_eq!(second.wait().unwrap_err().kind, ErrorKind::Prerequisite);
    assert_eq!(queue.read::<u8>(&buffer).unwrap(), [0, 0, 1]);
}

#[test]
fn a_panic_fails_its_command_and_is_reported_once() {
    for device in devices() {
        let (queue, buffer) = (Queue::new(&device), Buffer::zeroed(1).unwrap());
        queue.submit(Command::call(|| panic!("on purpose")), Submission::default()).unwrap();
        assert!(queue.read::<u8>(&buffer).unwrap_err().message.contains("on purpose"));
        assert_eq!(queue.read::<u8>(&buffer).unwrap(), [0]);
    }
}

#[test]
fn callbacks_come_in_order_and_may_take_a_lock_that_the_waiter_holds() {
    let (queue, gate) = (Queue::new(&Device::new(Settings::default())), UserEvent::default());
    let event = queue.enqueue(Command::call(|| ()), &[gate.event().clone()]).unwrap();
    let ((sender, receiver), shared) = (mpsc::channel(), Arc::new(Mutex::new(())));
    for stage in [Stage::Complete, Stage::Submitted, Stage::Running] {
        let (sender, shared) = (sender.clone(), shared.clone());
        event.on(stage, move |status| shared.lock().map(|_guard| sender.send(status).unwrap()).unwrap());
    }
    let guard = shared.lock().unwrap();
    gate.set(Ok(()));
    event.wait().unwrap();
    drop(guard);
    for stage in [Stage::Submitted, Stage::Running, Stage::Complete] {
        assert_eq!(receiver.recv_timeout(PATIENCE).unwrap(), Ok(stage));
    }
}

#[test]
fn profiles_lie_in_order_between_the_hosts_timestamps() {
    let queue =
        Queue::with_options(&Device::new(Settings::default()), QueueOptions { profiling: true, ..OUT_OF_ORDER });
    for command in [Command::marker(), Command::call(|| ())] {
        let before = timestamp();
        let event = queue.enqueue(command, &[]).unwrap();
        event.wait().unwrap();
        assert!([&[before][..], &event.profile().unwrap(), &[timestamp()]].concat().is_sorted());
    }
}
