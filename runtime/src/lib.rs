//! A safe Rust API that runs OpenCL kernels on the CPU. It knows no C ABI.
//!
//! ```
//! use weftcl_runtime::{Backend, Buffer, Device, Grid, Program, Queue};
//!
//! let device = Device::with_backend(Backend::best());
//! let source = "kernel void scale(global int *values, int factor) { values[get_global_id(0)] *= factor; }";
//! let kernel = Program::build(&device, source, "")?.kernel("scale")?;
//! let values = Buffer::from_slice(&[1, 2, 3])?;
//! let queue = Queue::new(&device);
//! queue.run(kernel.launch(&Grid::new(&[3]), &[(&values).into(), (&10).into()])?)?;
//! assert_eq!(queue.read::<i32>(&values)?, [10, 20, 30]);
//! # Ok::<(), weftcl_runtime::Error>(())
//! ```
//!
//! The host's requests are checked; kernels are trusted as C code is. A kernel that leaves its buffers can damage the
//! process, and commands that use the same memory must be ordered by a queue or by events.

#![warn(missing_docs)]

extern crate weftcl_builtins as builtins;
extern crate weftcl_clc_frontend as clc_frontend;
extern crate weftcl_codegen as codegen;
extern crate weftcl_ir as ir;

mod binary;
mod command;
mod device;
mod error;
mod image;
mod kernel;
mod memory;
mod os;
mod printf;
mod program;
mod queue;
mod scheduler;
mod settings;

pub use clc_frontend::{EXTENSIONS, FEATURES, Header};
pub use codegen::{Backend, MAX_LOCAL_BYTES, Tiering, lock};
pub use ir::abi::MAX_GROUP_SIZE;
pub use ir::{ArgumentInfo, ArgumentKind, ImageAccess, ImageKind, KernelInfo, Space};

pub use command::Command;
pub use device::Device;
pub use error::{Error, ErrorKind, Result, describe_panic};
pub use image::{Addressing, ChannelOrder, ChannelType, Color, Format, Geometry, Image, Sampler, Shape};
pub use kernel::{Argument, Grid, Kernel};
pub use memory::{BUFFER_ALIGNMENT, Buffer, Extent, Place, Plain, SharedMemory};
pub use os::{Machine, timestamp};
pub use printf::{PRINTF_BUFFER_BYTES, PrintSink};
pub use program::{Binary, Program, ProgramKind};
pub use queue::{Queue, QueueOptions, Submission};
pub use scheduler::{Event, Profile, Stage, UserEvent};
pub use settings::{DeviceType, Settings};

/// The version of weftcl.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
