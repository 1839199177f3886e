//! What names mean. Each name has one current meaning, and leaving a scope restores those that it hid.

use cranelift_entity::SecondaryMap;
use ir::{Global, Value};

use super::declarator::Declared;
use super::intrinsic::Intrinsic;
use super::number::Element;
use super::overload::SetId;
use super::types::{Qualified, RecordId, Ty};
use super::{Checked, Sema};
use crate::ast::{BuiltinType, Location, Name, Symbol};

#[derive(Clone, Copy)]
pub enum Binding {
    /// Its declaration had an error.
    Poisoned,
    Type(Declared),
    /// A typedef that OpenCL C has no use for.
    FunctionType,
    Enumerator(Element, u64),
    /// `known` is the constant that a `const` variable holds.
    Private {
        object: Qualified,
        address: Value,
        known: Option<Value>,
    },
    Global(Global),
    Functions(SetId),
    Intrinsic(Intrinsic),
}

#[derive(Clone, Copy)]
pub enum Tag {
    Record(RecordId),
    Enum(Element),
}

#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub meaning: T,
    pub location: Location,
    /// Zero for built-in names, which lie outside the program's scope.
    depth: u32,
}

/// One of C's name spaces.
pub struct Table<T: Copy> {
    entries: SecondaryMap<Symbol, Option<Entry<T>>>,
    hidden: Vec<(Symbol, Option<Entry<T>>)>,
    /// The length of `hidden` at the start of each open block.
    starts: Vec<usize>,
}

impl<T: Copy> Default for Table<T> {
    fn default() -> Self {
        Self { entries: SecondaryMap::new(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy> Table<T> {
    fn depth(&self) -> u32 {
        self.starts.len() as u32 + 1
    }

    pub fn visible(&self, symbol: Symbol) -> Option<Entry<T>> {
        self.entries[symbol]
    }

    pub fn in_this_scope(&self, symbol: Symbol) -> Option<Entry<T>> {
        self.entries[symbol].filter(|entry| entry.depth == self.depth())
    }

    pub fn bind(&mut self, name: Name, meaning: T) {
        let entry = Entry { meaning, location: name.location, depth: self.depth() };
        let earlier = self.entries[name.symbol].replace(entry);
        if !self.starts.is_empty() {
            self.hidden.push((name.symbol, earlier));
        }
    }

    fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    fn close(&mut self) {
        let start = self.starts.pop().unwrap_or_default();
        for (symbol, earlier) in self.hidden.drain(start..).rev() {
            self.entries[symbol] = earlier;
        }
    }
}

#[derive(Default)]
pub struct Scopes {
    pub ordinary: Table<Binding>,
    pub tags: Table<Tag>,
}

impl Scopes {
    /// 0 at program scope, and 1 in a function's outermost block.
    pub fn open_blocks(&self) -> usize {
        self.ordinary.starts.len()
    }
}

impl Sema<'_> {
    pub fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.ordinary.open();
        self.scopes.tags.open();
        let result = work(self);
        self.scopes.tags.close();
        self.scopes.ordinary.close();
        result
    }

    /// Built-in names are entered when first used, so a build pays only for those.
    pub fn look_up(&mut self, symbol: Symbol) -> Option<Binding> {
        if let Some(entry) = self.scopes.ordinary.visible(symbol) {
            return Some(entry.meaning);
        }
        let meaning = self.builtin_meaning(symbol)?;
        self.scopes.ordinary.entries[symbol] = Some(Entry { meaning, location: Location::NONE, depth: 0 });
        Some(meaning)
    }

    fn builtin_meaning(&mut self, symbol: Symbol) -> Option<Binding> {
        let name = self.text(symbol);
        if let Some(builtin) = BuiltinType::named(name, self.standard) {
            return Some(Binding::Type(Ty::from(builtin).into()));
        }
        if let Some(value) = memory_model_enumerator(name).filter(|_| self.is_modern()) {
            return Some(Binding::Enumerator(Element::Int, value));
        }
        if let Some(intrinsic) = self.intrinsic_named(name) {
            return Some(Binding::Intrinsic(intrinsic));
        }
        self.library_set(name).map(Binding::Functions)
    }

    /// Binds a name that must be new in this scope.
    pub fn declare(&mut self, name: Name, binding: Binding) -> Checked<()> {
        match self.scopes.ordinary.in_this_scope(name.symbol) {
            None | Some(Entry { meaning: Binding::Poisoned, .. }) => {
                self.scopes.ordinary.bind(name, binding);
                Ok(())
            }
            Some(earlier) => self.conflict(name.location, "redefinition of", name.symbol, earlier.location),
        }
    }

    /// Binds a name with linkage, which a scope may declare many times.
    pub fn declare_linked(&mut self, name: Name, binding: Binding) -> Checked<()> {
        match (self.scopes.ordinary.in_this_scope(name.symbol).map(|entry| entry.meaning), binding) {
            (Some(Binding::Global(earlier)), Binding::Global(global)) if earlier == global => {}
            (Some(Binding::Functions(_)), Binding::Functions(_)) => {}
            _ => self.declare(name, binding)?,
        }
        self.linked.insert(name.symbol, binding);
        Ok(())
    }

    /// Keeps a name whose declaration failed from causing more errors.
    pub fn poison(&mut self, name: Name) {
        if self.scopes.ordinary.in_this_scope(name.symbol).is_none() {
            self.scopes.ordinary.bind(name, Binding::Poisoned);
        }
    }
}

/// The values are clang's.
fn memory_model_enumerator(name: &str) -> Option<u64> {
    Some(match name.strip_prefix("memory_")? {
        "order_relaxed" | "scope_work_item" => 0,
        "scope_work_group" => 1,
        "order_acquire" | "scope_device" => 2,
        "order_release" | "scope_all_svm_devices" | "scope_all_devices" => 3,
        "order_acq_rel" | "scope_sub_group" => 4,
        "order_seq_cst" => 5,
        _ => return None,
    })
}
