//! What a program binary stores, the preprocessed text, builds the same instructions on the same lines.

#![no_main]

use weftcl_clc_frontend::{Options, compile_preprocessed};
use weftcl_fuzz::NoLibrary;

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    if !weftcl_fuzz::is_self_contained(source) {
        return;
    }
    let options = Options::default();
    let output = weftcl_fuzz::compile(source, &options);
    let again = compile_preprocessed(&output.preprocessed, &options, &NoLibrary);
    let Some(module) = output.module else { return };
    let reloaded = again.module.unwrap_or_else(|| panic!("{}", again.log));
    let lines = |module: &weftcl_ir::Module| -> Vec<_> {
        let functions = module.functions.values();
        functions.flat_map(|function| function.insts().map(|value| function.values[value].span.line)).collect()
    };
    assert_eq!(lines(&module), lines(&reloaded));
});
