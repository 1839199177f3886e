//! Tests that use weftcl as an application does.

pub mod generate;
mod numbers;
mod runner;
mod script;

pub use runner::{FOLDER, Test};

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
