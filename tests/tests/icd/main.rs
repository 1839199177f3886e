//! The C API: objects' lifetimes, error codes and the commands that only the ICD layer has.

#[macro_use]
mod host;

mod commands;
mod errors;
mod objects;
