//! Short programs that use weftcl.
