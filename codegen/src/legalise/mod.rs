//! Legalisation: from gang IR to the types and operations that a back end has.
//!
//! Gang IR has scalars and vectors of W lanes, of any kind, where W 32-bit lanes fill a register. Legal IR has
//! - the scalars `Bool`, `I32`, `I64`, `F32` and `F64`;
//! - `I32`, `F32` and `Bool` vectors of W lanes, and `I64`, `F64` and `Bool` vectors of W/2;
//! - `I32` and `F32` vectors of W/2 lanes only around conversions, gathers, scatters, `Half` and `Concat`;
//! - `I16` and `F16` only on either side of a `FloatResize` that the back end asked to keep.
//!
//! One walk over the function does it all. [`narrow`] moves 8- and 16-bit values into `I32` lanes. [`expander`]
//! splits 64-bit vectors, and hands what the back end lacks to the expansions in the other files. They may repeat
//! work and leave dead values, which tidying removes. An operation gives the same bits as a scalar and as a vector.

mod convert;
mod divide;
mod expander;
mod float;
mod integer;
mod lanes;
mod memory;
mod narrow;
mod usage;
mod width;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use weftcl_ir::flow::Flow;
use weftcl_ir::{Block, Builder, Edge, Function, Op, Operands, Scalar, Terminator, Type, Value};

use crate::Backend;
use expander::Expander;
use narrow::widened;
use usage::Usage;

/// Says whether the back end takes an operation beyond the baseline, given its result type and legal operands.
pub type Supports<'a> = &'a dyn Fn(&Function, Op, Type, &[Value]) -> bool;

pub fn legalise(source: &Function, backend: Backend, supports: Supports<'_>) -> Function {
    let flow = Flow::of(source);
    let mut legal = source.without_body();
    legal.slots = source.slots.clone();
    legal.values.reserve(source.values.len() * 2);
    for _ in source.blocks.keys() {
        legal.add_block();
    }
    let mut walk = Walk {
        source,
        usage: Usage::of(source, &flow),
        expander: Expander::new(Builder::at(&mut legal, Function::ENTRY), backend, supports),
        values: SecondaryMap::with_capacity(source.values.len()),
    };
    for &block in &flow.order {
        walk.block(block);
    }
    legal
}

/// Blocks keep their numbers; expansions add theirs at the end.
struct Walk<'a> {
    source: &'a Function,
    usage: Usage,
    expander: Expander<'a>,
    values: SecondaryMap<Value, PackedOption<Value>>,
}

impl Walk<'_> {
    fn block(&mut self, block: Block) {
        let data = &self.source.blocks[block];
        self.expander.out.block = block;
        for &param in &data.params {
            let in_halves = self.travels_in_halves(param);
            self.values[param] = self.expander.param(widened(self.source.ty(param)), in_halves).into();
        }
        for &value in &data.insts {
            self.values[value] = self.instruction(value).into();
        }
        let terminator = match &data.terminator {
            Terminator::Jump(edge) => Terminator::Jump(self.edge(edge)),
            Terminator::Branch(condition, edges) => {
                Terminator::Branch(self.operand(*condition), edges.each_ref().map(|edge| self.edge(edge)))
            }
            Terminator::Return(values) => Terminator::Return(values.iter().map(|&value| self.operand(value)).collect()),
            Terminator::Open => Terminator::Open,
        };
        self.expander.out.terminate(terminator);
    }

    fn instruction(&mut self, value: Value) -> Value {
        let source = self.source;
        let inst = &source.values[value];
        let args: Operands = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let op = self.expander.out.function.import_op(source, inst.op);
        if usage::is_mask_logic(inst) {
            return self.expander.mask_logic(op, &args, self.usage.prefers_halves(value));
        }
        let data = usage::data_type(source, inst).scalar;
        if narrow::is_narrow(data) || narrow::is_narrow(inst.ty.scalar) {
            return self.expander.narrow(op, inst.ty, data, &args, self.usage.prefers_sign(value));
        }
        self.expander.op(op, inst.ty, &args)
    }

    fn operand(&mut self, value: Value) -> Value {
        if let Some(known) = self.values[value].expand() {
            return known;
        }
        let function = &mut *self.expander.out.function;
        let op = function.import_op(self.source, self.source.op(value));
        debug_assert!(op.is_leaf() && op != Op::Param, "{value} is used before its definition");
        let leaf = function.leaf(op, widened(self.source.ty(value)));
        self.values[value] = leaf.into();
        leaf
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        let mut args = Operands::new();
        for (&arg, &param) in edge.args.iter().zip(&self.source.blocks[edge.block].params) {
            let (value, in_halves) = (self.operand(arg), self.travels_in_halves(param));
            self.expander.pass(value, in_halves, &mut args);
        }
        Edge { block: edge.block, args }
    }

    fn travels_in_halves(&self, param: Value) -> bool {
        let ty = self.source.ty(param);
        self.expander.is_wide(ty) || (ty.is_vector() && ty.scalar == Scalar::Bool && self.usage.prefers_halves(param))
    }
}
