//! Holds every back end that this CPU can run against the interpreter, on gang IR.

mod harness;
mod memory;
mod operations;
mod random;
