//! Compiles every `.cl` file under `cl/` as a unit, links the units and packs the result into `OUT_DIR`.

extern crate weftcl_clc_frontend as clc_frontend;
extern crate weftcl_ir as ir;

mod pack;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io, thread};

use clc_frontend::{Library, MacroOption, Options, Standard};
use ir::Module;

const SOURCES: &str = "cl";

/// What the front end asks of its callers.
const STACK_BYTES: usize = 256 << 20;

/// Units know each other only by their prototypes.
struct NoLibrary;

impl Library for NoLibrary {
    fn overloads(&self, _name: &str) -> Vec<&str> {
        Vec::new()
    }
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={SOURCES}");
    build().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn build() -> Result<(), Box<dyn Error>> {
    let mut paths = Vec::new();
    find_units(Path::new(SOURCES), &mut paths)?;
    paths.sort();
    let packed = pack::pack(ir::link(compile_all(&paths)?)?)?;
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(folder.join("names"), packed.names)?;
    fs::write(folder.join("bodies"), packed.bodies)?;
    fs::write(folder.join("index"), packed.index)?;
    Ok(())
}

fn find_units(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_units(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            paths.push(path);
        }
    }
    Ok(())
}

/// Fails with the logs of all the units that do not compile.
fn compile_all(paths: &[PathBuf]) -> Result<Vec<Module>, Box<dyn Error>> {
    thread::scope(|scope| {
        let spawn = |path| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || compile(path));
        let threads = paths.iter().map(PathBuf::as_path).map(spawn).collect::<io::Result<Vec<_>>>()?;
        let (mut units, mut logs) = (Vec::new(), Vec::new());
        for (path, thread) in paths.iter().zip(threads) {
            match thread.join().unwrap_or_else(|_| Err("the front end panicked".to_owned())) {
                Ok(unit) => units.push(unit),
                Err(log) => logs.push(format!("{} does not compile:\n{log}", path.display())),
            }
        }
        if logs.is_empty() { Ok(units) } else { Err(logs.join("\n").into()) }
    })
}

fn compile(path: &Path) -> Result<Module, String> {
    let options = Options {
        standard: Standard::Cl30,
        library_mode: true,
        include_paths: path
            .ancestors()
            .skip(1)
            .filter(|folder| folder.starts_with(SOURCES))
            .map(PathBuf::from)
            .collect(),
        macros: vec![MacroOption::Define(format!("MAX_GROUP_SIZE={}", ir::abi::MAX_GROUP_SIZE))],
        ..Options::default()
    };
    let source = fs::read(path).map_err(|error| error.to_string())?;
    let output = clc_frontend::compile(&path.to_string_lossy(), &source, &[], &options, &NoLibrary);
    let unit = output.module.ok_or(output.log)?;
    ir::verify(&unit).map_err(|error| error.to_string())?;
    Ok(unit)
}
