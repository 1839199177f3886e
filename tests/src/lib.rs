//! Tests that use weftcl as an application does.
