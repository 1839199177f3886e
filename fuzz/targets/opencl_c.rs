//! Any source gives a log or a module that the verifier accepts.

#![no_main]

use weftcl_clc_frontend::{Options, Standard};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    if !weftcl_fuzz::is_self_contained(source) {
        return;
    }
    let standard = if source.len().is_multiple_of(2) { Standard::Cl12 } else { Standard::Cl30 };
    if let Some(module) = weftcl_fuzz::compile(source, &Options { standard, ..Options::default() }).module {
        weftcl_ir::verify(&module).unwrap();
    }
});
