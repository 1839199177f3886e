//! Tests of the preprocessor, the grammar and the build log.
//!
//! Each `NAME.cl` in a folder here is a test. Its log must equal `NAME.log`, or be empty if there is no such file.
//! In `preprocess/`, its preprocessed text must equal `NAME.i` and its log is not compared. A first line of
//! `// options: ...` gives build options. `UPDATE_EXPECTED=1` writes the expected files instead of comparing.

mod generated;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use weftcl_clc_frontend::{Header, Library, Options, Output, compile, compile_preprocessed};

const STACK_BYTES: usize = 256 << 20;
const HEADERS: &[Header] = &[
    Header { name: "given/outer.h", text: b"#include \"inner.h\"\n" },
    Header { name: "given/inner.h", text: b"#pragma once\nint from_given_inner;\n" },
];

struct NoLibrary;

impl Library for NoLibrary {
    fn overloads(&self, _name: &str) -> Vec<&str> {
        Vec::new()
    }
}

fn on_large_stack(work: impl FnOnce() -> Output + Send) -> Output {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn build(source: impl AsRef<[u8]>, options: &str) -> Output {
    let (source, options) = (source.as_ref(), Options::parse_compile(options).unwrap());
    on_large_stack(|| compile("main.cl", source, HEADERS, &options, &NoLibrary))
}

fn compare(path: &Path, actual: &str) {
    if std::env::var_os("UPDATE_EXPECTED").is_some() && !actual.is_empty() {
        std::fs::write(path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    assert!(actual == expected, "{} differs from:\n{actual}", path.display());
}

fn check_file(path: &Path) {
    let source = std::fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&source);
    let options = text.lines().next().and_then(|line| line.strip_prefix("// options:")).unwrap_or_default();
    let output = build(&source, options);
    if path.starts_with("preprocess") {
        assert!(!output.preprocessed.is_empty(), "{}", output.log);
        return compare(&path.with_extension("i"), &String::from_utf8_lossy(&output.preprocessed));
    }
    compare(&path.with_extension("log"), &output.log);
    assert_eq!(output.module.is_none(), output.log.contains("error: "));
    if let Some(module) = output.module {
        let options = Options::parse_compile(options).unwrap();
        let again = on_large_stack(|| compile_preprocessed(&output.preprocessed, &options, &NoLibrary));
        let reloaded = again.module.unwrap_or_else(|| panic!("the preprocessed text fails:\n{}", again.log));
        let outline = |module: &weftcl_ir::Module| -> Vec<_> {
            module.functions.values().map(|function| (function.name.clone(), function.insts().count())).collect()
        };
        assert_eq!(outline(&module), outline(&reloaded));
    }
}

fn main() {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/syntax")).unwrap();
    let mut trials = generated::trials();
    for folder in ["accepted", "checking", "errors", "preprocess"] {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "cl")) {
            trials.push(trial(path.display().to_string(), move || check_file(&path)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}
