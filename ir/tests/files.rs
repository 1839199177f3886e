//! Checks the `.ir` files beside this one. Their `; expect:` comments say what should come of them.

use std::path::{Path, PathBuf};

use cranelift_entity::SecondaryMap;
use weftcl_ir::abi::{NdRange, Printer};
use weftcl_ir::{Interpreter, Lanes, Module, link, parse, verify};

fn files(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn expectation(text: &str) -> String {
    text.lines().filter_map(|line| line.strip_prefix("; expect: ")).collect::<Vec<_>>().join(" ")
}

struct Silent;

impl Printer for Silent {
    unsafe fn print(&self, _: *const u8, _: *const u64) -> i32 {
        0
    }
}

/// Runs the kernel on six work-items in groups of four, and lists the words of its buffer up to the last one set.
fn run(module: &Module) -> String {
    let mut storage = Vec::new();
    let mut addresses = SecondaryMap::new();
    for (global, data) in &module.globals {
        let mut bytes = data.initial.clone().unwrap();
        bytes.resize(data.size as usize, 0);
        addresses[global] = bytes.as_mut_ptr() as u64;
        storage.push(bytes);
    }
    let interpreter =
        Interpreter { module, addresses: &addresses, local_memory: 0..0, has_fma: true, printer: &Silent };
    let range = NdRange { dimensions: 1, offset: [0; 3], global: [6, 1, 1], local: [4, 1, 1] };
    let mut buffer = vec![0_i32; 64];
    let arguments = [Lanes::from_slice(&[buffer.as_mut_ptr() as u64])];
    for group in 0..2 {
        // SAFETY: the test files stay within their buffer and globals.
        unsafe { interpreter.run_group(module.kernels().next().unwrap().0, &arguments, &range, [group, 0, 0]) };
    }
    while buffer.pop_if(|word| *word == 0).is_some() {}
    buffer.iter().map(i32::to_string).collect::<Vec<_>>().join(" ")
}

/// Links the units between `---` lines, and gives what running them leaves, or the first error.
fn outcome(text: &str) -> Result<String, Box<dyn std::error::Error>> {
    let module = link(text.split("---").map(parse).collect::<Result<_, _>>()?)?;
    verify(&module)?;
    let printed = format!("{module:#}");
    let reread = parse(&module.to_string())?;
    assert_eq!(format!("{reread:#}"), printed);
    Ok(run(&reread))
}

#[test]
fn programs_give_their_results() {
    for (path, text) in files("run") {
        assert_eq!(outcome(&text).unwrap(), expectation(&text), "{}", path.display());
    }
}

#[test]
fn faults_are_named() {
    for (path, text) in files("invalid") {
        for case in text.split("\n\n") {
            let message = outcome(case).unwrap_err().to_string();
            assert!(message.ends_with(&expectation(case)), "{}: {message}\n{case}", path.display());
        }
    }
}
