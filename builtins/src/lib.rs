//! OpenCL C's built-in functions.
//!
//! They are written in OpenCL C under `cl/`, and compiled to IR when this crate is built. Nothing is loaded at
//! start-up: a program decodes the functions that it calls, and no others.

extern crate weftcl_clc_frontend as clc_frontend;
extern crate weftcl_ir as ir;

mod packed;

use ir::{Func, Function, Global, Module, Renumbering};
use rustc_hash::FxHashMap;

/// Tells the front end which overloads there are.
#[derive(Clone, Copy, Debug)]
pub struct Builtins;

impl clc_frontend::Library for Builtins {
    fn overloads(&self, name: &str) -> Vec<&str> {
        packed::names_starting_with(&format!("{name}(")).collect()
    }
}

/// Gives bodies to the declarations that the library has, and adds all that those need.
///
/// Everything from the library is `Internal` and has no place in the source. It never calls a function of the
/// program, even one that has the name of a built-in.
pub fn resolve(module: &mut Module) {
    let declarations = module.functions.iter().filter(|(_, function)| !function.is_defined());
    let functions: Vec<_> =
        declarations.filter_map(|(func, function)| Some((packed::find(&function.name)?, func))).collect();
    let mut importer = Importer {
        module,
        functions: functions.iter().copied().collect(),
        globals: FxHashMap::default(),
        bodiless: functions,
    };
    while let Some((number, func)) = importer.bodiless.pop() {
        let mut function = packed::function(number);
        function.renumber(&mut importer);
        importer.module.functions[func] = function;
    }
}

/// Turns the numbers of library entries into the module's, adding what the module lacks.
struct Importer<'m> {
    module: &'m mut Module,
    functions: FxHashMap<u32, Func>,
    globals: FxHashMap<u32, Global>,
    bodiless: Vec<(u32, Func)>,
}

impl Renumbering for Importer<'_> {
    fn function(&mut self, entry: Func) -> Func {
        *self.functions.entry(entry.as_u32()).or_insert_with(|| {
            let func = self.module.functions.push(Function::default());
            self.bodiless.push((entry.as_u32(), func));
            func
        })
    }

    fn global(&mut self, entry: Global) -> Global {
        if let Some(&global) = self.globals.get(&entry.as_u32()) {
            return global;
        }
        // The build script refuses globals that hold addresses, so there is nothing in one to renumber.
        let global = self.module.globals.push(packed::global(entry.as_u32()));
        self.globals.insert(entry.as_u32(), global);
        global
    }

    fn file(&mut self, file: u16) -> u16 {
        file
    }
}
