//! Runs each `.cl` file under `tests/kernels` on the interpreter and on every back end that this CPU has.
//! `docs/testing.md` describes the files.

mod numbers;
mod script;

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use libtest_mimic::{Arguments, Trial};
use weftcl_runtime::{Argument, Backend, Buffer, Device, Grid, Program, Queue, Tiering};

use script::{Launch, Parameter, Script};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// What a launch left in each of its buffers.
type Contents = Vec<Vec<u8>>;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");

/// The work-items of a self-checking kernel: one group that fills no whole number of vectors.
const CHECKING_ITEMS: usize = 37;

struct Test {
    source: String,
    /// From the interpreter, with which the back ends must agree.
    reference: OnceLock<Result<Vec<Contents>, String>>,
}

impl Test {
    fn reference(&self) -> Result<&[Contents]> {
        let run = || self.run(&Device::with_backend(Backend::Interpreter), None).map_err(|error| error.to_string());
        Ok(self.reference.get_or_init(run).as_ref().map_err(|error| format!("on the interpreter: {error}"))?)
    }

    fn run(&self, device: &Device, reference: Option<&[Contents]>) -> Result<Vec<Contents>> {
        let Script { options, mut launches } = Script::parse(&self.source)?;
        let program = Program::build(device, &self.source, &format!("-Werror -I \"{FOLDER}\" {options}"))
            .map_err(|error| error.message)?;
        let checking = program.kernels().iter().map(|kernel| kernel.name()).filter(|name| name.starts_with("check_"));
        launches.extend(checking.map(|name| Launch::self_checking(name, CHECKING_ITEMS)));
        if launches.is_empty() {
            return Err("the file launches nothing".into());
        }
        let run = |(index, launch): (usize, &Launch)| {
            let contents = run_launch(device, &program, launch).and_then(|contents| {
                check_contents(launch, &contents, reference.map(|reference| &reference[index])).map(|()| contents)
            });
            Ok(contents.map_err(|error| format!("{}: {error}", launch.title))?)
        };
        launches.iter().enumerate().map(run).collect()
    }
}

fn run_launch(device: &Device, program: &Program, launch: &Launch) -> Result<Contents> {
    let printed = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&printed);
    let kernel = program.kernel(&launch.kernel)?.printing_to(Arc::new(move |text| sink.lock().unwrap().extend(text)));
    let buffers = launch.buffers().map(|buffer| Buffer::from_slice(&buffer.initial)).collect::<Result<Vec<_>, _>>()?;
    let mut next_buffer = buffers.iter();
    let arguments = launch.parameters.iter().filter_map(|parameter| match parameter {
        Parameter::Buffer(_) => next_buffer.next().map(Argument::Buffer),
        Parameter::Value(bytes) => Some(Argument::Bytes(bytes)),
        Parameter::Local(size) => Some(Argument::Local(*size)),
    });
    let grid = Grid { global: &launch.global, local: launch.local.as_deref(), offset: launch.offset.as_deref() };
    let queue = Queue::new(device);
    queue.run(kernel.launch(&grid, &arguments.collect::<Vec<_>>())?)?;
    let printed = String::from_utf8(printed.lock().unwrap().clone())?;
    if printed != launch.prints {
        return Err(format!("it printed {printed:?}, not {:?}", launch.prints).into());
    }
    Ok(buffers.iter().map(|buffer| queue.read::<u8>(buffer)).collect::<Result<_, _>>()?)
}

fn check_contents(launch: &Launch, contents: &Contents, reference: Option<&Contents>) -> Result<()> {
    if launch.is_self_checking {
        check_tallies(&contents[0])?;
    }
    for (index, (buffer, actual)) in launch.buffers().zip(contents).enumerate() {
        let expected = buffer.expected.as_ref().or(reference.map(|reference| &reference[index]));
        if let Some(expected) = expected.filter(|_| !buffer.is_scratch) {
            buffer.kind.compare(actual, expected, launch.ulps).map_err(|error| format!("buffer {index}: {error}"))?;
        }
    }
    Ok(())
}

/// Reads what `check.h` recorded for each work-item: how many checks held, and the last line on which one failed.
fn check_tallies(bytes: &[u8]) -> Result<()> {
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let tallies: &[[u32; 2]] = words.as_chunks().0;
    let failed_lines: BTreeSet<_> = tallies.iter().map(|&[_, line]| line).filter(|&line| line != 0).collect();
    match tallies.iter().all(|&[passed, _]| passed == 0) {
        _ if !failed_lines.is_empty() => Err(format!("checks failed on lines {failed_lines:?}").into()),
        true => Err("no check ran".into()),
        false => Ok(()),
    }
}

fn find_sources(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_sources(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            found.push(path);
        }
    }
    Ok(())
}

fn trials_of(path: &Path) -> Result<Vec<Trial>> {
    let name = path.strip_prefix(FOLDER)?.with_extension("").display().to_string();
    let test = Arc::new(Test { source: fs::read_to_string(path)?, reference: OnceLock::new() });
    // Each file gets its own gang shapes, and the same ones on every run.
    let seed = name.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    let tierings = [("quick", Tiering::Quick), ("tuned", Tiering::Tuned), ("shuffled", Tiering::Shuffled(seed))];
    let interpreted = Arc::clone(&test);
    let mut trials =
        vec![Trial::test(format!("{name}::interpreter"), move || Ok(interpreted.reference().map(drop)?))];
    for backend in Backend::available().filter(|&backend| backend != Backend::Interpreter) {
        for (label, tiering) in tierings {
            let test = Arc::clone(&test);
            let run = move || test.run(&Device::with_tiering(backend, tiering), Some(test.reference()?));
            trials.push(Trial::test(format!("{name}::{}::{label}", backend.name()), move || Ok(run().map(drop)?)));
        }
    }
    Ok(trials)
}

fn main() -> Result<()> {
    let mut paths = Vec::new();
    find_sources(Path::new(FOLDER), &mut paths)?;
    paths.sort();
    let trials = paths.iter().map(|path| trials_of(path)).collect::<Result<Vec<_>>>()?;
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit()
}
