//! Interned spellings, so that comparing names is comparing integers and a side table is a vector.

use std::collections::hash_map::Entry;

use bumpalo::Bump;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

/// The spelling of a name. Symbols are dense, so they can key a `SecondaryMap`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

pub struct Names<'a> {
    arena: &'a Bump,
    texts: PrimaryMap<Symbol, &'a str>,
    symbols: FxHashMap<&'a [u8], Symbol>,
    /// Literals are never compared, and a table may have a million different ones, so they are only listed.
    literals: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        const TYPICAL_COUNT: usize = 200;
        let symbols = FxHashMap::with_capacity_and_hasher(TYPICAL_COUNT, Default::default());
        Self { arena, texts: PrimaryMap::with_capacity(TYPICAL_COUNT), symbols, literals: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.texts[symbol]
    }

    /// The symbol with this spelling, if the program mentions it.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text.as_bytes()).copied()
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| self.intern_source(self.arena.alloc_slice_copy(text.as_bytes())))
    }

    pub fn intern_source(&mut self, bytes: &'a [u8]) -> Symbol {
        match self.symbols.entry(bytes) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(self.texts.push(decode(bytes, self.arena))),
        }
    }

    /// Returns a number for [`Self::literal`].
    pub fn add_literal(&mut self, bytes: &'a [u8]) -> usize {
        self.literals.push(decode(bytes, self.arena));
        self.literals.len() - 1
    }

    #[inline]
    pub fn literal(&self, number: usize) -> &'a str {
        self.literals[number]
    }
}

/// Bytes that are not UTF-8 are spelt as octal escapes, which keeps their value in a literal.
fn decode<'a>(bytes: &'a [u8], arena: &'a Bump) -> &'a str {
    if let Ok(text) = str::from_utf8(bytes) {
        return text;
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    arena.alloc_str(&text)
}
