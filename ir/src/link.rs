//! Joins modules, matching names as [`Linkage`] says, and moves single functions and globals between modules.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::{Func, Function, Global, GlobalData, Linkage, Module, Op, Span};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("'{0}' is defined more than once")]
    Duplicate(String),
    #[error("'{0}' is declared with conflicting types")]
    Conflict(String),
    #[error("the program has more than 65536 source files")]
    TooManyFiles,
}

/// Gives the numbers that another module has for what a function or global refers to. Distinct globals must stay so.
pub trait Renumbering {
    fn function(&mut self, function: Func) -> Func;
    fn global(&mut self, global: Global) -> Global;
    fn file(&mut self, file: u16) -> u16;

    fn span(&mut self, span: &mut Span) {
        if span.line != 0 {
            span.file = self.file(span.file);
        }
    }
}

impl Function {
    /// Readies this function for another module.
    pub fn renumber(&mut self, numbers: &mut impl Renumbering) {
        self.map_ops(|op| match op {
            Op::Call(callee) => Op::Call(numbers.function(callee)),
            Op::GlobalAddress(global) => Op::GlobalAddress(numbers.global(global)),
            other => other,
        });
        numbers.span(&mut self.span);
        self.values.values_mut().for_each(|inst| numbers.span(&mut inst.span));
    }
}

impl GlobalData {
    /// Readies this global for another module.
    pub fn renumber(&mut self, numbers: &mut impl Renumbering) {
        self.relocations.iter_mut().for_each(|place| place.target = numbers.global(place.target));
        numbers.span(&mut self.span);
    }
}

/// Names that no unit defines stay declarations.
pub fn link(units: Vec<Module>) -> Result<Module, LinkError> {
    let (mut functions, mut globals) = (Table::new(), Table::new());
    let mut files: Vec<String> = Vec::new();
    let mut file_numbers = FxHashMap::default();
    for unit in units {
        let mut numbers = UnitNumbers {
            functions: unit.functions.values().map(|function| functions.reserve(function)).collect(),
            globals: unit.globals.values().map(|global| globals.reserve(global)).collect(),
            files: Vec::new(),
        };
        for name in unit.files {
            let number = *file_numbers.entry(name.clone()).or_insert_with(|| {
                files.push(name);
                files.len() - 1
            });
            numbers.files.push(u16::try_from(number).map_err(|_| LinkError::TooManyFiles)?);
        }
        for (old, mut function) in unit.functions {
            function.renumber(&mut numbers);
            functions.merge(numbers.functions[old], function)?;
        }
        for (old, mut global) in unit.globals {
            global.renumber(&mut numbers);
            globals.merge(numbers.globals[old], global)?;
        }
    }
    if let Some(name) = functions.names.keys().filter(|name| globals.names.contains_key(*name)).min() {
        return Err(LinkError::Conflict(name.clone()));
    }
    Ok(Module { functions: functions.finish(), globals: globals.finish(), files })
}

struct UnitNumbers {
    functions: PrimaryMap<Func, Func>,
    globals: PrimaryMap<Global, Global>,
    files: Vec<u16>,
}

impl Renumbering for UnitNumbers {
    fn function(&mut self, function: Func) -> Func {
        self.functions[function]
    }

    fn global(&mut self, global: Global) -> Global {
        self.globals[global]
    }

    fn file(&mut self, file: u16) -> u16 {
        self.files.get(usize::from(file)).copied().unwrap_or_default()
    }
}

trait Symbol {
    fn name(&self) -> &str;
    fn linkage(&self) -> Linkage;
    fn is_definition(&self) -> bool;
    fn agrees_with(&self, other: &Self) -> bool;
}

impl Symbol for Function {
    fn name(&self) -> &str {
        &self.name
    }

    fn linkage(&self) -> Linkage {
        self.linkage
    }

    fn is_definition(&self) -> bool {
        self.is_defined()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.params == other.params && self.results == other.results
    }
}

impl Symbol for GlobalData {
    fn name(&self) -> &str {
        &self.name
    }

    fn linkage(&self) -> Linkage {
        self.linkage
    }

    fn is_definition(&self) -> bool {
        self.initial.is_some()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.space == other.space
    }
}

/// The functions or the globals of the result. A unit's numbers are reserved first, as its symbols refer to each other.
struct Table<K: EntityRef, S> {
    symbols: PrimaryMap<K, Option<S>>,
    names: FxHashMap<String, K>,
}

impl<K: EntityRef, S: Symbol> Table<K, S> {
    fn new() -> Self {
        Self { symbols: PrimaryMap::new(), names: FxHashMap::default() }
    }

    fn reserve(&mut self, symbol: &S) -> K {
        if symbol.linkage() == Linkage::Internal {
            return self.symbols.push(None);
        }
        *self.names.entry(symbol.name().to_owned()).or_insert_with(|| self.symbols.push(None))
    }

    fn merge(&mut self, key: K, new: S) -> Result<(), LinkError> {
        let strength = |symbol: &S| (symbol.is_definition(), symbol.linkage() == Linkage::External);
        match &self.symbols[key] {
            Some(old) if strength(old) == (true, true) && strength(&new) == (true, true) => {
                return Err(LinkError::Duplicate(new.name().to_owned()));
            }
            Some(old) if !old.agrees_with(&new) => return Err(LinkError::Conflict(new.name().to_owned())),
            Some(old) if strength(old) >= strength(&new) => {}
            _ => self.symbols[key] = Some(new),
        }
        Ok(())
    }

    fn finish(self) -> PrimaryMap<K, S> {
        self.symbols.into_iter().filter_map(|(_, symbol)| symbol).collect()
    }
}
