//! Looks for miscompiles: runs generated kernels on each back end, compares with the interpreter, and shrinks what fails.
//!
//! Each kernel runs in a process of its own, since wrong code may crash or hang.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};

use clap::{Parser, Subcommand};
use weftcl_runtime::{Backend, Device, Tiering};
use weftcl_tests::generate::generate;
use weftcl_tests::{Result, Test};

/// After this much processor time, a kernel counts as hanging.
const CPU_SECONDS: u64 = 3;
const REFERENCE: &str = "interpreter:tuned";

#[derive(Parser)]
#[command(about)]
struct Options {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Runs the kernels of a range of seeds. Each meets every back end, in a tier that its seed picks.
    Search {
        first: u64,
        count: u64,
        /// Shrinks each failure and writes it to this folder.
        #[arg(long)]
        shrink: Option<PathBuf>,
        #[arg(long, default_value_t = 1)]
        jobs: usize,
    },
    /// Prints the kernel of a seed.
    Show {
        seed: u64,
        /// Avoids what the specification leaves undefined or inexact.
        #[arg(long)]
        portable: bool,
    },
    /// Runs the test on standard input in each way given, such as `avx2:quick`, `avx512:tuned` or `cranelift:7` (a
    /// shuffled gang shape).
    Check { ways: Vec<String> },
}

fn device(way: &str) -> Result<Device> {
    let (backend, tiering) = way.split_once(':').ok_or("a way is BACKEND:TIER")?;
    let tiering = match tiering {
        "adaptive" => Tiering::Adaptive,
        "quick" => Tiering::Quick,
        "tuned" => Tiering::Tuned,
        seed => Tiering::Shuffled(seed.parse()?),
    };
    Ok(Device::with_tiering(backend.parse()?, tiering))
}

/// Names each way before it runs, so that a crash can be blamed.
fn check(ways: &[String]) -> Result<()> {
    for (resource, limit) in [(libc::RLIMIT_CPU, CPU_SECONDS), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the limits are a valid structure.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit }) };
    }
    let mut source = String::new();
    std::io::stdin().read_to_string(&mut source)?;
    let test = Test::new(source);
    println!("{REFERENCE}");
    let reference = test.reference()?;
    for way in ways {
        println!("{way}");
        test.run(&device(way)?, Some(reference))?;
    }
    Ok(())
}

struct Failure {
    way: String,
    /// Where it panicked or how it ended, which shrinking must not change.
    kind: String,
    message: String,
}

fn check_in_child(source: &str, ways: &[String]) -> Result<Option<Failure>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("check").args(ways).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    child.stdin.take().ok_or("the child has no input")?.write_all(source.as_bytes())?;
    let output = child.wait_with_output()?;
    let (progress, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let way = progress.lines().last().unwrap_or_default().to_owned();
    let message: String = errors.trim().lines().take(2).collect::<Vec<_>>().join(" ").chars().take(400).collect();
    // A shrunk kernel that no longer builds fails in the reference too, but with other words.
    let words = || message.split(": ").last().unwrap_or_default().replace(|digit: char| digit.is_ascii_digit(), "");
    let kind = match errors.split_once("panicked at ") {
        Some((_, place)) => place.lines().next().unwrap_or_default().to_owned(),
        None if way == REFERENCE => format!("{} {}", output.status, words()),
        None => output.status.to_string(),
    };
    Ok((!output.status.success()).then_some(Failure { way, kind, message }))
}

/// Gives whether the seed's kernel passed.
fn try_seed(seed: u64, folder: Option<&PathBuf>) -> Result<bool> {
    let backends = Backend::available().filter(|&backend| backend != Backend::Interpreter).zip(seed..);
    // Not the seed itself, as that also picks the turn.
    let shuffled = fastrand::Rng::with_seed(seed).u16(..).to_string();
    let tiers = ["quick", &shuffled, "tuned", &shuffled, "adaptive", &shuffled];
    let ways: Vec<String> =
        backends.map(|(backend, turn)| format!("{backend}:{}", tiers[turn as usize % tiers.len()])).collect();
    let mut tree = generate(seed, false);
    let Some(mut failure) = check_in_child(&tree.to_string(), &ways)? else { return Ok(true) };
    println!("seed {seed} fails on {} ({}): {}", failure.way, failure.kind, failure.message);
    let Some(folder) = folder else { return Ok(false) };
    tree.shrink(&mut |source| match check_in_child(source, std::slice::from_ref(&failure.way)) {
        Ok(Some(again)) if again.way == failure.way && again.kind == failure.kind => {
            failure = again;
            true
        }
        _ => false,
    });
    let path = folder.join(format!("seed_{seed}.cl"));
    std::fs::create_dir_all(folder)?;
    std::fs::write(&path, format!("{tree}// Failed on {}: {}\n", failure.way, failure.message))?;
    println!("  shrunk to {}", path.display());
    Ok(false)
}

fn search(first: u64, count: u64, folder: Option<&PathBuf>, jobs: usize) -> Result<()> {
    let next = AtomicU64::new(first);
    let count_failures = || {
        let seeds =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&seed| seed - first < count);
        seeds
            .map(|seed| {
                try_seed(seed, folder)
                    .map(|has_passed| u64::from(!has_passed))
                    .map_err(|error| format!("seed {seed}: {error}"))
            })
            .sum::<Result<u64, String>>()
    };
    let failures = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.max(1)).map(|_| scope.spawn(count_failures)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or(Err("the generator failed".into())))
            .sum::<Result<u64, String>>()
    })?;
    if failures > 0 {
        return Err(format!("{failures} of {count} kernels failed").into());
    }
    println!("{count} kernels agree with the interpreter");
    Ok(())
}

fn main() -> ExitCode {
    let outcome = match Options::parse().task {
        Task::Search { first, count, shrink, jobs } => search(first, count, shrink.as_ref(), jobs),
        Task::Show { seed, portable } => write!(std::io::stdout(), "{}", generate(seed, portable)).map_err(Into::into),
        Task::Check { ways } => check(&ways),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
