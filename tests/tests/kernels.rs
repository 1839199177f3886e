//! Runs each `.cl` file under `tests/kernels` on the interpreter and on every back end that this CPU has.
//! `docs/testing.md` describes the files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use weftcl_runtime::{Backend, Device, Tiering};
use weftcl_tests::{FOLDER, Result, Test};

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
    let test = Arc::new(Test::new(fs::read_to_string(path)?));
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
