//! The `weftcl` command, run as a user runs it.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

/// Runs the command with nothing in its environment but `variables`. Returns its status, output and errors.
fn weftcl(variables: &[(&str, &str)], arguments: &[&str]) -> (ExitStatus, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_weftcl"));
    let output = command.env_clear().envs(variables.iter().copied()).args(arguments).output().unwrap();
    (output.status, String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn run_selects_the_library() {
    let script = r#"read -r library < "${OCL_ICD_VENDORS}weftcl.icd"; echo "$library$OCL_ICD_FILENAMES""#;
    let (status, output, _) = weftcl(&[("OCL_ICD_FILENAMES", "other.so")], &["run", "--", "/bin/sh", "-c", script]);
    let library = Path::new(output.trim_end());
    assert!(status.success() && library.is_file() && library.ends_with("libweftcl.so"), "{output}");
}

#[test]
fn run_passes_on_arguments_and_status() {
    let (status, output, _) = weftcl(&[], &["run", "/bin/sh", "-c", "echo \"$0\"; exit 42", "$HOME --help"]);
    assert_eq!((status.code(), output.as_str()), (Some(42), "$HOME --help\n"));
    assert_eq!(weftcl(&[], &["run", "/bin/sh", "-c", "kill -TERM $$"]).0.signal(), Some(15));
    let (status, _, errors) = weftcl(&[], &["run", "no-such-program"]);
    assert!(status.code() == Some(127) && errors.contains("cannot run no-such-program"), "{errors}");
}

#[test]
fn bad_settings_are_explained() {
    for (name, value) in [("WEFTCL_BACKEND", "avx3"), ("WEFTCL_LIBRARY", "no/such/library.so")] {
        let (status, _, errors) = weftcl(&[(name, value)], &["run", "/bin/true"]);
        assert!(!status.success() && errors.contains(name) && errors.contains(value), "{errors}");
    }
}

#[test]
fn info_names_the_chosen_back_end() {
    let (_, backends, _) = weftcl(&[], &["info", "--backends"]);
    assert_eq!(backends.lines().next(), Some("cranelift"));
    for backend in backends.lines() {
        let (_, output, _) = weftcl(&[("WEFTCL_BACKEND", backend)], &["info"]);
        assert!(output.contains(&format!("Back end       {backend}\n")), "{output}");
    }
}

#[test]
fn build_lists_kernels_or_errors() {
    let folder = tempfile::Builder::new().prefix("a \"folder\" ").tempdir().unwrap();
    let file = folder.path().join("fill.cl");
    std::fs::write(folder.path().join("beside.h"), "#define VALUE 1").unwrap();
    std::fs::write(&file, "#include \"beside.h\"\nkernel void fill(global T *out) { *out = VALUE; }").unwrap();
    let file = file.to_str().unwrap();

    let (status, output, errors) = weftcl(&[], &["build", file, "-DT=unsigned int"]);
    assert_eq!((status.code(), output.as_str(), errors.as_str()), (Some(0), "fill(uint* out)\n", ""));
    let (status, _, errors) = weftcl(&[], &["build", file]);
    assert!(!status.success() && errors.starts_with(&format!("{file}:2:25: error: unknown type name 'T'")), "{errors}");
}
