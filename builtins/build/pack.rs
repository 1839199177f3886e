//! Lays the linked library out as `src/packed.rs` reads it.

use std::error::Error;
use std::mem::take;

use ir::{Func, Global, Linkage, Module, Renumbering, Span};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Packed {
    pub names: String,
    pub bodies: Vec<u8>,
    pub index: Vec<u8>,
}

pub fn pack(mut library: Module) -> Result<Packed, Box<dyn Error>> {
    let mut symbols = Vec::new();
    for function in library.functions.values_mut() {
        if !function.is_defined() {
            return Err(format!("the library declares '{}' but does not define it", function.name).into());
        }
        let is_public = function.linkage != Linkage::Internal;
        let name = take(&mut function.name);
        symbols.push(if is_public { name } else { hidden(&name) });
    }
    for global in library.globals.values_mut() {
        if global.initial.is_none() || !global.relocations.is_empty() {
            return Err(format!("the library's variable '{}' is undefined or holds an address", global.name).into());
        }
        symbols.push(hidden(&take(&mut global.name)));
    }

    let mut order: Vec<usize> = (0..symbols.len()).collect();
    order.sort_by_key(|&symbol| &symbols[symbol]);
    let mut numbers = EntryNumbers { entries: vec![0; symbols.len()], first_global: library.functions.len() };
    for (entry, &symbol) in order.iter().enumerate() {
        numbers.entries[symbol] = entry as u32;
    }

    let mut bodies = Vec::new();
    for function in library.functions.values_mut() {
        function.linkage = Linkage::Internal;
        function.renumber(&mut numbers);
        bodies.push(postcard::to_stdvec(function)?);
    }
    for global in library.globals.values_mut() {
        global.linkage = Linkage::Internal;
        global.renumber(&mut numbers);
        bodies.push(postcard::to_stdvec(global)?);
    }

    let mut packed = Packed::default();
    let mut body_starts = FxHashMap::default();
    for symbol in order {
        let (name, body) = (&symbols[symbol], &bodies[symbol]);
        let name_start = packed.names.len();
        packed.names.push_str(name);
        let body_start = *body_starts.entry(body).or_insert_with(|| {
            packed.bodies.extend(body);
            packed.bodies.len() - body.len()
        });
        for offset in [name_start, name_start + name.len(), body_start, body_start + body.len()] {
            packed.index.extend(u32::try_from(offset)?.to_le_bytes());
        }
    }
    Ok(packed)
}

/// A name that no program can spell.
fn hidden(name: &str) -> String {
    format!("library.{name}")
}

struct EntryNumbers {
    /// For each function, then for each global.
    entries: Vec<u32>,
    first_global: usize,
}

impl Renumbering for EntryNumbers {
    fn function(&mut self, function: Func) -> Func {
        Func::from_u32(self.entries[function.as_u32() as usize])
    }

    fn global(&mut self, global: Global) -> Global {
        Global::from_u32(self.entries[self.first_global + global.as_u32() as usize])
    }

    fn file(&mut self, file: u16) -> u16 {
        file
    }

    /// Reports should point at the program's call, not into source that its author has never seen.
    fn span(&mut self, span: &mut Span) {
        *span = Span::default();
    }
}
