//! The OpenCL C built-in library, compiled to weftcl's IR.
