//! A sample of generated kernels must leave memory as the interpreter does.

use std::process::Command;

#[test]
fn generated_kernels_agree_with_the_interpreter() {
    let jobs = std::thread::available_parallelism().map_or(1, usize::from).to_string();
    let output =
        Command::new(env!("CARGO_BIN_EXE_miscompiles")).args(["search", "0", "300", "--jobs", &jobs]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
