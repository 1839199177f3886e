//! Running a program with weftcl as its driver.
//!
//! Every ICD loader reads the folder that `OCL_ICD_VENDORS` names, where a `.icd` file holds a driver's path. The
//! program then replaces this process, so signals and the exit status need no passing on.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::Outcome;

/// Returns only if the program cannot be started, with the status that a shell would give.
pub fn run(command: &[OsString]) -> Outcome {
    let library = find_library()?;
    let folder = vendors_folder(&library).map_err(|error| format!("cannot write an .icd file: {error}"))?;
    let error = Command::new(&command[0])
        .args(&command[1..])
        // Some loaders put a file's name straight after this.
        .env("OCL_ICD_VENDORS", folder.join(""))
        .env_remove("OCL_ICD_FILENAMES")
        .exec();
    eprintln!("weftcl: cannot run {}: {error}", command[0].display());
    Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }))
}

pub fn find_library() -> Result<PathBuf, String> {
    if let Some(path) = std::env::var_os("WEFTCL_LIBRARY").filter(|path| !path.is_empty()) {
        return Path::new(&path).canonicalize().map_err(|error| format!("WEFTCL_LIBRARY={path:?}: {error}"));
    }
    let program = std::env::current_exe().map_err(|error| format!("cannot find this command's path: {error}"))?;
    // In cargo's target folder, the copy in `deps` is never the older one.
    let places = ["deps/libweftcl.so", "libweftcl.so", "../lib/libweftcl.so"];
    let found = places.into_iter().find_map(|name| program.with_file_name(name).canonicalize().ok());
    found.ok_or_else(|| format!("libweftcl.so is not beside {}; set WEFTCL_LIBRARY to its path", program.display()))
}

/// A folder that names only `library`: a lasting one beside it, or if that is read-only a temporary one.
fn vendors_folder(library: &Path) -> io::Result<PathBuf> {
    let beside = library.with_added_extension("vendors");
    if write_icd_file(&beside, library).is_ok() {
        return Ok(beside);
    }
    let temporary = tempfile::Builder::new().prefix("weftcl-").tempdir()?;
    write_icd_file(temporary.path(), library)?;
    Ok(temporary.keep())
}

fn write_icd_file(folder: &Path, library: &Path) -> io::Result<()> {
    let (path, line) = (folder.join("weftcl.icd"), [library.as_os_str().as_bytes(), b"\n"].concat());
    if std::fs::read(&path).is_ok_and(|old| old == line) {
        return Ok(());
    }
    std::fs::create_dir_all(folder)?;
    // Renamed into place, because another program may be reading it.
    let mut file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o644)).tempfile_in(folder)?;
    file.write_all(&line)?;
    file.persist(path)?;
    Ok(())
}
