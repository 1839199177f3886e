//! Appends instructions to a function exactly as asked, working out result types where it can.

use crate::{
    Access, BinaryOp, Block, Conversion, Edge, Function, Op, Predicate, Scalar, SlotData, Span, Terminator, Type,
    UnaryOp, Value,
};

pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// Where instructions go.
    pub block: Block,
    /// Given to each new instruction.
    pub span: Span,
}

impl<'f> Builder<'f> {
    /// Starts the body of a declared function, in an entry block that has its parameters.
    pub fn define(function: &'f mut Function) -> Self {
        let entry = function.add_block();
        for ty in function.params.clone() {
            function.add_param(entry, ty);
        }
        Self::at(function, entry)
    }

    pub fn at(function: &'f mut Function, block: Block) -> Self {
        Self { function, block, span: Span::default() }
    }

    /// A parameter of the function.
    pub fn param(&self, index: usize) -> Value {
        self.function.blocks[Function::ENTRY].params[index]
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.add_inst(op, ty, args, self.span);
        self.function.blocks[self.block].insts.push(value);
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    /// The constant of a float type that is nearest to `number`.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.constant(ty, ty.scalar.float_bits(number))
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.function.leaf(Op::Undef, ty)
    }

    /// Makes a slot and gives its address.
    pub fn slot(&mut self, size: u64, align: u32) -> Value {
        let slot = self.function.slots.push(SlotData { size, align });
        self.function.leaf(Op::SlotAddress(slot), Type::ADDRESS)
    }

    pub fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.push(Op::Unary(op), self.ty(x), &[x])
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.push(Op::Binary(op), self.ty(x), &[x, y])
    }

    /// A binary operation whose second operand is a constant of the first one's type.
    pub fn binary_with(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.binary(op, x, y)
    }

    pub fn compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Value {
        self.push(Op::Compare(predicate), self.ty(x).mask(), &[x, y])
    }

    /// A comparison whose second operand is a constant.
    pub fn compare_with(&mut self, predicate: Predicate, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.compare(predicate, x, y)
    }

    /// Converts each lane; `x` itself if it already has lanes of that kind.
    pub fn convert(&mut self, conversion: Conversion, to: Scalar, x: Value) -> Value {
        let ty = self.ty(x);
        if ty.scalar == to { x } else { self.push(Op::Convert(conversion), ty.with_scalar(to), &[x]) }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// A vector of copies of `x`; `x` itself for one lane.
    pub fn splat(&mut self, x: Value, lanes: u8) -> Value {
        let ty = self.ty(x).with_lanes(lanes);
        match self.function.op(x) {
            _ if lanes == 1 => x,
            op @ (Op::Const(_) | Op::Undef) => self.function.leaf(op, ty),
            _ => self.push(Op::Splat, ty, &[x]),
        }
    }

    pub fn extract(&mut self, vector: Value, lane: u8) -> Value {
        self.push(Op::Extract(lane), self.ty(vector).lane(), &[vector])
    }

    pub fn insert(&mut self, vector: Value, lane: u8, x: Value) -> Value {
        self.push(Op::Insert(lane), self.ty(vector), &[vector, x])
    }

    pub fn shuffle(&mut self, x: Value, y: Value, indices: &[u64]) -> Value {
        let list = self.function.intern_lanes(indices);
        self.push(Op::Shuffle(list), self.ty(x).with_lanes(indices.len() as u8), &[x, y])
    }

    /// `address` moved by a constant number of bytes.
    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 { address } else { self.binary_with(BinaryOp::PtrAdd, address, bytes as u64) }
    }

    pub fn load(&mut self, ty: Type, access: Access, address: Value) -> Value {
        self.push(Op::Load(access), ty, &[address])
    }

    pub fn store(&mut self, access: Access, address: Value, value: Value) {
        self.push(Op::Store(access), Type::VOID, &[address, value]);
    }

    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.terminate(Terminator::Jump(edge.into()));
    }

    pub fn branch(&mut self, condition: Value, if_true: impl Into<Edge>, if_false: impl Into<Edge>) {
        self.terminate(Terminator::Branch(condition, [if_true.into(), if_false.into()]));
    }

    pub fn ret(&mut self, values: &[Value]) {
        self.terminate(Terminator::Return(values.into()));
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }
}
