//! Packs the library into `OUT_DIR`. It is empty until the front end can compile the units under `cl/`.

extern crate weftcl_ir as ir;

mod pack;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    let packed = pack::pack(ir::Module::default())?;
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(folder.join("names"), packed.names)?;
    fs::write(folder.join("bodies"), packed.bodies)?;
    fs::write(folder.join("index"), packed.index)?;
    Ok(())
}
