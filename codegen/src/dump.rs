//! `WEFTCL_DUMP`: shows the compiler's work on standard error. It is a comma-separated list of topics.

use std::fmt::Display;

#[derive(Clone, Copy)]
pub(crate) enum Topic {
    /// `variants`: each piece of code that is compiled, how long that took, and which wins a contest.
    Variants,
    /// `scalar`: the IR after the optimiser.
    Scalar,
    /// `gang`: the IR after the vectoriser.
    Gang,
    /// `code`: machine code as one line of hexadecimal bytes.
    Code,
}

pub(crate) fn show<T: Display>(topic: Topic, text: impl FnOnce() -> T) {
    let name = match topic {
        Topic::Variants => "variants",
        Topic::Scalar => "scalar",
        Topic::Gang => "gang",
        Topic::Code => "code",
    };
    if std::env::var("WEFTCL_DUMP").is_ok_and(|topics| topics.split(',').any(|topic| topic == name)) {
        eprintln!("weftcl {name}: {:#}", text());
    }
}
