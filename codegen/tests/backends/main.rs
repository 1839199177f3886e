//! Holds every back end that this CPU can run against the interpreter, on gang IR.

mod harness;
mod large;
mod memory;
mod operations;
mod random;
mod trees;
