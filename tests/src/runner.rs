//! Builds a test's source, makes its launches and checks what they leave.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use weftcl_runtime::{Argument, Backend, Buffer, Device, Grid, Program, Queue};

use crate::Result;
use crate::script::{Launch, Parameter, Script};

/// What a launch left in each of its buffers.
type Contents = Vec<Vec<u8>>;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");

/// The work-items of a self-checking kernel: one group that fills no whole number of vectors.
const CHECKING_ITEMS: usize = 37;

pub struct Test {
    source: String,
    /// From the interpreter, with which the back ends must agree.
    reference: OnceLock<Result<Vec<Contents>, String>>,
}

impl Test {
    pub fn new(source: String) -> Self {
        Self { source, reference: OnceLock::new() }
    }

    pub fn reference(&self) -> Result<&[Contents]> {
        let run = || self.run(&Device::with_backend(Backend::Interpreter), None).map_err(|error| error.to_string());
        Ok(self.reference.get_or_init(run).as_ref().map_err(|error| format!("on the interpreter: {error}"))?)
    }

    pub fn run(&self, device: &Device, reference: Option<&[Contents]>) -> Result<Vec<Contents>> {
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
    let pass = |buffer| match launch.is_unbounded {
        true => Argument::Pointer(Buffer::address(buffer), Some(buffer)),
        false => Argument::Buffer(buffer),
    };
    let arguments = launch.parameters.iter().filter_map(|parameter| match parameter {
        Parameter::Buffer(_) => next_buffer.next().map(pass),
        Parameter::Same(index) => buffers.get(*index).map(pass),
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
