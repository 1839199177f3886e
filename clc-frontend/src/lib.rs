//! OpenCL C to weftcl's IR.
