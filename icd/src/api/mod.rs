//! The entry points, a file for each kind of object. Handles have been checked by the time these run.
//!
//! An `unsafe` function here still has raw pointers among its parameters, and assumes of them what the OpenCL
//! specification demands of the application.

pub mod absent;
pub mod buffer;
pub mod build;
pub mod context;
pub mod device;
pub mod device_info;
pub mod event;
pub mod image;
pub mod image_commands;
pub mod kernel;
pub mod launch;
pub mod memory;
pub mod platform;
pub mod program;
pub mod queue;
pub mod sampler;
pub mod svm;
