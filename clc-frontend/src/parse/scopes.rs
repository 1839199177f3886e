//! Which names are types at the point the parser has reached.
//!
//! The token source reads this while the grammar's actions write it, so it is shared and has cells.

use std::cell::{Cell, RefCell};

use cranelift_entity::EntityRef;

use crate::names::Symbol;

#[derive(Clone, Copy, Default)]
pub struct Meaning {
    pub is_type: bool,
    /// Whether the name has meant something else in an inner scope, so that closing a scope may change it.
    pub has_varied: bool,
}

pub struct Scopes {
    /// For each symbol.
    meanings: Vec<Cell<Meaning>>,
    /// The names whose meaning an open scope has reversed, and a `None` where each scope starts.
    changes: RefCell<Vec<Option<Symbol>>>,
}

impl Scopes {
    /// `built_in` says for each symbol whether it starts as a type.
    pub fn new(built_in: Vec<bool>) -> Self {
        let meanings = built_in.into_iter().map(|is_type| Cell::new(Meaning { is_type, has_varied: false })).collect();
        Self { meanings, changes: RefCell::default() }
    }

    #[inline]
    pub fn meaning(&self, name: Symbol) -> Meaning {
        self.meanings[name.index()].get()
    }

    pub fn declare(&self, name: Symbol, is_type: bool) {
        let meaning = self.meaning(name);
        if meaning.is_type != is_type {
            let mut changes = self.changes.borrow_mut();
            let is_inner = !changes.is_empty();
            if is_inner {
                changes.push(Some(name));
            }
            self.meanings[name.index()].set(Meaning { is_type, has_varied: meaning.has_varied || is_inner });
        }
    }

    pub fn open(&self) {
        self.changes.borrow_mut().push(None);
    }

    pub fn close(&self) {
        let mut changes = self.changes.borrow_mut();
        while let Some(Some(name)) = changes.pop() {
            self.meanings[name.index()].update(|meaning| Meaning { is_type: !meaning.is_type, ..meaning });
        }
    }

    pub fn close_all(&self) {
        while !self.changes.borrow().is_empty() {
            self.close();
        }
    }
}
