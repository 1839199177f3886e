//! Any option string is refused, or else builds a program or gives a log.

#![no_main]

use weftcl_clc_frontend::Options;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if !weftcl_fuzz::is_self_contained(text.as_bytes()) {
        return;
    }
    let _ = Options::parse_link(text);
    if let Ok(options) = Options::parse_compile(text) {
        weftcl_fuzz::compile(b"#if A\nint f(void) { return A + B(1, 2); }\n#endif", &options);
    }
});
