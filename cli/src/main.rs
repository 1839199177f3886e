//! The weftcl command.

fn main() {}
