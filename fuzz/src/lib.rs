//! What the fuzz targets share.

use weftcl_clc_frontend::{Header, Library, Options, Output};

/// Leaving the built-in library out keeps its compilation out of the fuzzer's build.
pub struct NoLibrary;

impl Library for NoLibrary {
    fn overloads(&self, _name: &str) -> Vec<&str> {
        Vec::new()
    }
}

/// Whether the only header that `source` asks for is itself. Other inputs would depend on the machine's files.
pub fn is_self_contained(source: &[u8]) -> bool {
    !String::from_utf8_lossy(source).replace("#include \"self.h\"", "").contains("include")
}

/// Compiles `source`, and checks that there is a module or else an error in the log.
///
/// Inputs of a few kilobytes cannot nest deeply enough to need more than the main thread's stack.
pub fn compile(source: &[u8], options: &Options) -> Output {
    let headers = [Header { name: "self.h", text: source }];
    let output = weftcl_clc_frontend::compile("fuzz.cl", source, &headers, options, &NoLibrary);
    assert!(output.module.is_some() || output.log.contains("error: "));
    output
}
