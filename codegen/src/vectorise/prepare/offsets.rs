//! Rewrites addresses as a root pointer plus a 32-bit offset.
//!
//! An access within a small allocation has an offset that fits 32 bits, so the offset may be computed modulo 2^32.
//! There extensions and truncations vanish, and an index that steps by one from lane to lane is contiguous without
//! any test for wrapping. Gathers get 32-bit indices too.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Block, Conversion, Function, Op, Type, Value};

use super::roots::Roots;

/// Gives each access whose root `is_small` the address `PtrOffset(root, offset)`, just before it.
pub(super) fn narrow(function: &mut Function, flow: &Flow, roots: &Roots, is_small: &dyn Fn(&Function, Value) -> bool) {
    let mut homes = SecondaryMap::with_default(Function::ENTRY);
    for &block in &flow.order {
        function.blocks[block].params.iter().for_each(|&param| homes[param] = block);
    }
    let insts: Vec<Value> = flow.order.iter().flat_map(|&block| &function.blocks[block].insts).copied().collect();
    let mut narrower = Narrower {
        function,
        flow,
        roots,
        homes,
        twins: FxHashMap::default(),
        after: SecondaryMap::new(),
        at_start: SecondaryMap::new(),
    };
    let mut verdicts = FxHashMap::default();
    let mut addresses = SecondaryMap::<Value, Option<Value>>::new();
    for inst in insts {
        let function = &*narrower.function;
        if !matches!(function.op(inst), Op::Load(_) | Op::Store(_) | Op::Atomic(..) | Op::CompareSwap(_)) {
            continue;
        }
        let (address, span) = (function.args(inst)[0], function.values[inst].span);
        let root = roots.root(address);
        let judge = || roots.all_origins(function, root, |origin| is_small(function, origin));
        if *verdicts.entry(root).or_insert_with(judge) {
            let args = [root, narrower.twin(address, Holds::OffsetFromRoot)];
            addresses[inst] =
                Some(narrower.function.add_inst(Op::Binary(BinaryOp::PtrOffset), Type::ADDRESS, &args, span));
        }
    }
    let Narrower { function, after, mut at_start, .. } = narrower;
    for &block in &flow.order {
        let mut insts = std::mem::take(&mut at_start[block]);
        for &inst in &function.blocks[block].insts {
            insts.extend(addresses[inst].iter().chain([&inst]).chain(&after[inst]));
            if let Some(address) = addresses[inst] {
                function.values[inst].args[0] = address;
            }
        }
        function.blocks[block].insts = insts;
    }
}

/// What a 32-bit twin holds of a 64-bit value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holds {
    LowBits,
    OffsetFromRoot,
}

struct Narrower<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    roots: &'a Roots,
    /// The block of each parameter.
    homes: SecondaryMap<Value, Block>,
    twins: FxHashMap<(Value, Holds), Value>,
    /// New instructions, by the instruction that they follow or the block that they open.
    after: SecondaryMap<Value, Vec<Value>>,
    at_start: SecondaryMap<Block, Vec<Value>>,
}

impl Narrower<'_> {
    fn twin(&mut self, value: Value, holds: Holds) -> Value {
        use BinaryOp::*;
        if let Some(&twin) = self.twins.get(&(value, holds)) {
            return twin;
        }
        if holds == Holds::OffsetFromRoot && self.roots.root(value) == value {
            return self.function.constant(Type::I32, 0);
        }
        let args = self.function.values[value].args.clone();
        let twin = match self.function.op(value) {
            op @ (Op::Const(_) | Op::Undef) => {
                let bits = if let Op::Const(bits) = op { bits } else { 0 };
                self.function.constant(Type::I32, bits)
            }
            Op::Param if !self.roots.incoming[value].is_empty() => return self.twin_param(value, holds),
            Op::Select => {
                let arms = [self.twin(args[1], holds), self.twin(args[2], holds)];
                self.follow(value, Op::Select, &[args[0], arms[0], arms[1]])
            }
            Op::Binary(PtrAdd) if holds == Holds::OffsetFromRoot => {
                let terms = [self.twin(args[0], holds), self.twin(args[1], Holds::LowBits)];
                self.follow(value, Op::Binary(Add), &terms)
            }
            op @ Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl)
                if op != Op::Binary(Shl) || self.function.as_constant(args[1]).is_some_and(|count| count < 32) =>
            {
                let operands = [self.twin(args[0], holds), self.twin(args[1], holds)];
                self.follow(value, op, &operands)
            }
            op @ Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) => {
                if self.function.ty(args[0]) == Type::I32 { args[0] } else { self.follow(value, op, &args) }
            }
            _ => self.follow(value, Op::Convert(Conversion::Truncate), &[value]),
        };
        // Narrowing the operands may have come round a loop to this value; the first twin stands.
        *self.twins.entry((value, holds)).or_insert(twin)
    }

    fn twin_param(&mut self, param: Value, holds: Holds) -> Value {
        let block = self.homes[param];
        let params = &self.function.blocks[block].params;
        let (index, twin_index) = (params.iter().position(|&other| other == param).unwrap_or(0), params.len());
        let twin = self.function.add_param(block, Type::I32);
        self.twins.insert((param, holds), twin);
        // Every edge gets its place first, because narrowing an argument may add more parameters to this block.
        let mut edges = Vec::new();
        for &from in self.flow.predecessors(block) {
            for (side, edge) in self.function.blocks[from].terminator.edges_mut().iter_mut().enumerate() {
                if edge.block == block && edge.args.len() == twin_index {
                    edge.args.push(twin);
                    edges.push((from, side, edge.args[index]));
                }
            }
        }
        for (from, side, arg) in edges {
            let narrow_arg = self.twin(arg, holds);
            self.function.blocks[from].terminator.edges_mut()[side].args[twin_index] = narrow_arg;
        }
        twin
    }

    /// Makes an `I32` instruction right after the definition of `value`.
    fn follow(&mut self, value: Value, op: Op, args: &[Value]) -> Value {
        let inst = self.function.add_inst(op, Type::I32, args, self.function.values[value].span);
        let is_leaf = self.function.op(value).is_leaf();
        *if is_leaf { &mut self.at_start[self.homes[value]] } else { &mut self.after[value] }.push_mut(inst)
    }
}
