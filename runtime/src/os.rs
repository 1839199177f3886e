//! Everything that is specific to Linux: facts about the machine, CPUs and signals, clocks, page mappings, `fork`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::mem::MaybeUninit;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Once, OnceLock};

use memmap2::{Advice, MmapMut, MmapRaw};

pub(crate) const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Facts about the computer. One that the system does not tell has a plausible default.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The processor's model name.
    pub cpu_name: String,
    /// The PCI vendor number of the processor's maker, or 0.
    pub vendor_id: u32,
    /// The processor's highest clock rate.
    pub megahertz: u32,
    /// The size of the last level of cache.
    pub cache_bytes: u64,
    /// The size of a cache line.
    pub cache_line_bytes: u32,
}

impl Machine {
    /// Reads the facts on first use.
    pub fn get() -> &'static Self {
        static MACHINE: OnceLock<Machine> = OnceLock::new();
        MACHINE.get_or_init(Self::read)
    }

    fn read() -> Self {
        // Only the first processor's paragraph: the whole file is slow to produce on a large machine.
        let lines = File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines());
        let lines: Vec<String> = lines.map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let field = |name: &str| {
            let mut fields = lines.iter().filter_map(|line| line.split_once(':'));
            fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
        };
        let cpu = Path::new("/sys/devices/system/cpu/cpu0");
        let caches = (0..4).filter_map(|index| read_number(&cpu.join(format!("cache/index{index}/size"))));
        let highest = read_number(&cpu.join("cpufreq/cpuinfo_max_freq")).map(|kilohertz| (kilohertz / 1000) as u32);
        let current = field("cpu MHz").and_then(|text| text.parse::<f32>().ok()).map(|rate| rate as u32);
        Self {
            cpu_name: field("model name").map_or_else(|| format!("{} CPU", std::env::consts::ARCH), str::to_owned),
            vendor_id: match field("vendor_id") {
                Some("GenuineIntel") => 0x8086,
                Some("AuthenticAMD") => 0x1022,
                _ if cfg!(target_arch = "aarch64") => 0x13b5,
                _ => 0,
            },
            megahertz: highest.or(current).unwrap_or(2000),
            cache_bytes: caches.max().unwrap_or(1024) * 1024,
            cache_line_bytes: read_number(&cpu.join("cache/index0/coherency_line_size")).unwrap_or(64) as u32,
        }
    }
}

/// The number that a file starts with.
fn read_number(path: &Path) -> Option<u64> {
    std::fs::read_to_string(path).ok()?.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// The machine's memory, or the tightest limit of this process's control groups.
pub(crate) fn memory_bytes() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| {
        // SAFETY: `sysconf` has no preconditions.
        let physical = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
        let mut bytes = physical.max(0) as u64;
        for line in std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
            let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
                [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
                [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
                _ => continue,
            };
            for folder in Path::new(group.trim_start_matches('/')).ancestors() {
                bytes = bytes.min(read_number(&Path::new(root).join(folder).join(file)).unwrap_or(u64::MAX));
            }
        }
        bytes
    })
}

/// The CPUs that the calling thread may run on, ascending. Empty if the system does not tell.
pub(crate) fn allowed_cpus() -> Vec<usize> {
    // SAFETY: zero bytes are an empty set, the size is the set's, and every index is below its capacity.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        (0..libc::CPU_SETSIZE as usize).filter(|&cpu| libc::CPU_ISSET(cpu, &set)).collect()
    }
}

/// Keeps the calling thread to some of [`allowed_cpus`]. If the system refuses, it stays where it may run now.
pub(crate) fn confine_thread(cpus: &[usize]) {
    // SAFETY: zero bytes are an empty set, the size is the set's, and `CPU_SET` checks its index.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        cpus.iter().for_each(|&cpu| libc::CPU_SET(cpu, &mut set));
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}

pub(crate) fn current_cpu() -> usize {
    // SAFETY: `sched_getcpu` has no preconditions.
    unsafe { libc::sched_getcpu() }.max(0) as usize
}

/// Runs `spawn` so that the threads it starts never take a signal meant for the process.
pub(crate) fn without_signals<R>(spawn: impl FnOnce() -> R) -> R {
    let (mut blocked, mut previous) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `sigfillset` initialises the first set, and `pthread_sigmask` the second.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        // A fault must still reach the host's handler, and a profiler must see our threads.
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGPROF] {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), previous.as_mut_ptr());
    }
    let result = spawn();
    // SAFETY: `previous` was initialised above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, previous.as_ptr(), std::ptr::null_mut()) };
    result
}

/// Nanoseconds on the monotonic clock, which is both the host's and the device's timer.
pub fn timestamp() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Writes through the C library's stream, so that the text keeps its place among the host's own `printf` output.
pub(crate) fn write_standard_output(text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the C library owns `stdout` and locks it for each call; `text` is valid for its length.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Fresh zero pages. If `huge`, aligned runs of them are asked to be huge pages.
pub(crate) fn map_pages(bytes: usize, huge: bool) -> Option<MmapRaw> {
    let pages = MmapRaw::from(MmapMut::map_anon(bytes).ok()?);
    if huge {
        // Only advice: a kernel without huge pages refuses it.
        let _ = pages.advise(Advice::HugePage);
    }
    Some(pages)
}

/// Tells a process from its forked children, which inherit its memory but none of its threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Process(u32);

static FORKS: AtomicU32 = AtomicU32::new(0);

impl Process {
    pub(crate) fn current() -> Self {
        extern "C" fn count_fork() {
            FORKS.fetch_add(1, Ordering::Relaxed);
        }
        static REGISTER: Once = Once::new();
        // SAFETY: the handler only changes an atomic, which is allowed in the child of a threaded process.
        REGISTER.call_once(|| unsafe {
            libc::pthread_atfork(None, None, Some(count_fork));
        });
        Self(FORKS.load(Ordering::Relaxed))
    }

    pub(crate) fn is_current(self) -> bool {
        self.0 == FORKS.load(Ordering::Relaxed)
    }
}

/// A value that involves threads, and so is made again in a forked child.
pub(crate) struct PerProcess<T>(std::sync::Mutex<Option<(Process, T)>>);

impl<T: Clone> PerProcess<T> {
    pub(crate) const fn new() -> Self {
        Self(std::sync::Mutex::new(None))
    }

    pub(crate) fn get_or_make(&self, make: impl FnOnce() -> T) -> T {
        match &mut *crate::lock(&self.0) {
            Some((process, value)) if process.is_current() => value.clone(),
            slot => {
                let value = make();
                // Dropping the parent's value could wait for a lock that one of its threads held.
                std::mem::forget(slot.replace((Process::current(), value.clone())));
                value
            }
        }
    }
}
