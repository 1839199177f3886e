//! A safe Rust API that runs OpenCL kernels on the CPU.
