//! Finds the pointer that each address is derived from, through additions, selects and block parameters.

use cranelift_entity::{EntitySet, SecondaryMap};
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Function, Op, Value};

pub(super) struct Roots {
    /// For additions, selects and parameters. One that merges different roots is its own.
    derived: SecondaryMap<Value, Option<Value>>,
    /// For each parameter of a block but the entry, the values that its edges pass.
    pub incoming: SecondaryMap<Value, Vec<Value>>,
}

impl Roots {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let mut roots = Self { derived: SecondaryMap::new(), incoming: SecondaryMap::new() };
        for edge in flow.order.iter().flat_map(|&block| function.blocks[block].terminator.edges()) {
            for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                roots.incoming[param].push(arg);
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for data in flow.order.iter().map(|&block| &function.blocks[block]) {
                for &value in data.params.iter().chain(&data.insts) {
                    if roots.derived[value] == Some(value) {
                        continue;
                    }
                    let mut known =
                        roots.sources(function, value).iter().filter_map(|&from| roots.known(function, from));
                    let root = known.next().map(|first| if known.all(|other| other == first) { first } else { value });
                    changed |= std::mem::replace(&mut roots.derived[value], root) != root;
                }
            }
        }
        roots
    }

    /// The pointers that `value` passes on.
    pub fn sources<'a>(&'a self, function: &'a Function, value: Value) -> &'a [Value] {
        match function.op(value) {
            Op::Binary(BinaryOp::PtrAdd) => &function.args(value)[..1],
            Op::Select => &function.args(value)[1..],
            _ => &self.incoming[value],
        }
    }

    /// `None` for a value on a back edge that has not been visited yet.
    fn known(&self, function: &Function, value: Value) -> Option<Value> {
        if self.sources(function, value).is_empty() { Some(value) } else { self.derived[value] }
    }

    pub fn root(&self, value: Value) -> Value {
        self.derived[value].unwrap_or(value)
    }

    /// Whether every pointer that can flow into `value` starts at one that `accepts`.
    pub fn all_origins(&self, function: &Function, value: Value, accepts: impl Fn(Value) -> bool) -> bool {
        if self.sources(function, value).is_empty() {
            return accepts(value);
        }
        let (mut seen, mut work) = (EntitySet::new(), vec![value]);
        while let Some(value) = work.pop() {
            match self.sources(function, value) {
                [] if !accepts(value) => return false,
                sources => work.extend(sources.iter().filter(|&&source| seen.insert(source))),
            }
        }
        true
    }
}
