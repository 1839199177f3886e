//! Drops what was only checked: unreachable blocks, and functions and variables that nothing exported leads to.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use ir::{Block, BlockData, Func, Function, Global, Linkage, Module, Op, Value};

use super::Sema;
use super::function::FunctionInfo;

/// What a function's code names. It is noted while that code is in the cache, which saves reading it all again.
#[derive(Default)]
pub struct Mentions {
    /// These two include code that is never reached.
    pub calls: Vec<Value>,
    pub names_globals: bool,
    used_functions: Vec<Func>,
    used_globals: Vec<Global>,
}

impl Mentions {
    /// `function` has no unreachable blocks.
    pub fn note_uses(&mut self, function: &Function) {
        for block in function.blocks.values().filter(|_| self.names_globals || !self.calls.is_empty()) {
            let operands = block.insts.iter().flat_map(|&inst| function.args(inst)).copied();
            let operands = self.names_globals.then(|| operands.chain(block.terminator.operands()));
            for value in block.insts.iter().copied().chain(operands.into_iter().flatten()) {
                match function.op(value) {
                    Op::Call(callee) => self.used_functions.push(callee),
                    Op::GlobalAddress(global) => self.used_globals.push(global),
                    _ => {}
                }
            }
        }
    }
}

/// Empties the blocks that the entry does not reach, and tells which it does.
pub fn clear_unreachable_blocks(function: &mut Function) -> SecondaryMap<Block, bool> {
    let mut reached = Marks::from([Function::ENTRY]);
    while let Some(block) = reached.pending.pop() {
        function.blocks[block].terminator.successors().for_each(|successor| reached.mark(successor));
    }
    for (_, data) in function.blocks.iter_mut().filter(|&(block, _)| !reached.is_marked[block]) {
        *data = BlockData::default();
    }
    reached.is_marked
}

/// A set, and those of its members that have yet to be looked into.
struct Marks<K: EntityRef> {
    is_marked: SecondaryMap<K, bool>,
    pending: Vec<K>,
}

impl<K: EntityRef> Marks<K> {
    fn from(roots: impl IntoIterator<Item = K>) -> Self {
        let mut marks = Self { is_marked: SecondaryMap::new(), pending: Vec::new() };
        roots.into_iter().for_each(|root| marks.mark(root));
        marks
    }

    fn mark(&mut self, key: K) {
        if !std::mem::replace(&mut self.is_marked[key], true) {
            self.pending.push(key);
        }
    }

    /// The marked entries, and the new key of each.
    fn keep<V>(&self, all: PrimaryMap<K, V>) -> (PrimaryMap<K, V>, SecondaryMap<K, Option<K>>) {
        let (mut kept, mut keys) = (PrimaryMap::new(), SecondaryMap::new());
        for (key, value) in all.into_iter().filter(|&(key, _)| self.is_marked[key]) {
            keys[key] = Some(kept.push(value));
        }
        (kept, keys)
    }
}

impl Sema<'_> {
    pub fn into_used_part(mut self) -> Module {
        let (used_functions, used_globals) = self.find_uses();
        for function in self.functions.keys().filter(|&function| used_functions.is_marked[function]) {
            self.settle_declaration(function);
        }
        let count = self.module.globals.len();
        let (mut functions, function_keys) = used_functions.keep(self.module.functions);
        let (mut globals, global_keys) = used_globals.keep(self.module.globals);
        // What names a dropped function or variable is garbage, and need only stop naming it.
        let renumber = |op| match op {
            Op::Call(callee) => function_keys[callee].map_or(Op::Unlikely, Op::Call),
            Op::GlobalAddress(global) => global_keys[global].map_or(Op::Undef, Op::GlobalAddress),
            other => other,
        };
        for (key, FunctionInfo { mentions, .. }) in &self.functions {
            let Some(function) = function_keys[key].map(|key| &mut functions[key]) else { continue };
            if mentions.names_globals && globals.len() < count {
                function.map_ops(renumber);
            } else {
                mentions.calls.iter().for_each(|&call| function.values[call].op = renumber(function.op(call)));
            }
        }
        for relocation in globals.values_mut().flat_map(|global| &mut global.relocations) {
            relocation.target = global_keys[relocation.target].unwrap_or(relocation.target);
        }
        Module { functions, globals, files: self.module.files }
    }

    fn find_uses(&self) -> (Marks<Func>, Marks<Global>) {
        let Module { functions, globals, .. } = &self.module;
        let is_exported = |&key: &Func| {
            let (function, info) = (&functions[key], &self.functions[key]);
            let is_optional = info.is_only_inline && !info.is_kernel && !self.options.library_mode;
            function.is_defined() && function.linkage != Linkage::Internal && !is_optional
        };
        let mut used_functions = Marks::from(functions.keys().filter(is_exported));
        let exported = globals.iter().filter(|(_, data)| data.initial.is_some() && data.linkage != Linkage::Internal);
        let mut used_globals = Marks::from(exported.map(|(global, _)| global));
        while let Some(function) = used_functions.pending.pop() {
            let mentions = &self.functions[function].mentions;
            mentions.used_functions.iter().for_each(|&callee| used_functions.mark(callee));
            mentions.used_globals.iter().for_each(|&global| used_globals.mark(global));
        }
        while let Some(global) = used_globals.pending.pop() {
            globals[global].relocations.iter().for_each(|relocation| used_globals.mark(relocation.target));
        }
        (used_functions, used_globals)
    }

    /// Leaves a function that is called but not defined to the linker, or to the library if it repeats a built-in.
    fn settle_declaration(&mut self, function: Func) {
        let (false, Some(name)) = (self.module.functions[function].is_defined(), self.functions[function].name) else {
            return;
        };
        self.module.functions[function].linkage = Linkage::External;
        let signature = self.functions[function].signature.clone();
        if self.functions[function].is_overloadable
            && let Some(symbol) = self.library_symbol(self.text(name), &signature)
        {
            self.module.functions[function].name = symbol.to_owned();
        }
    }
}
