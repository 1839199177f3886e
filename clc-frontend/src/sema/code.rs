//! Appends instructions to the function being lowered, folding those whose operands are constant.

use ir::{Access, BinaryOp, Block, Builder, Conversion, Edge, Function, Op, Predicate, Scalar, Type, Value, eval};
use smallvec::SmallVec;

use super::prune::Mentions;
use crate::ast::Location;
use crate::source::Sources;

pub type LaneIndices = SmallVec<[u64; 16]>;

pub struct Code<'a> {
    sources: &'a Sources<'a>,
    pub function: Function,
    pub block: Block,
    /// Given to each new instruction.
    pub location: Location,
    /// Counts the instructions with effects, which no constant expression has.
    pub effects: u32,
    /// Whether a constant is required, so that results on which back ends differ are folded too.
    pub must_fold: bool,
    pub mentions: Mentions,
}

impl<'a> Code<'a> {
    /// Starts the body of a declared function.
    pub fn define(sources: &'a Sources<'a>, mut function: Function) -> Self {
        let block = Builder::define(&mut function).block;
        Self {
            sources,
            function,
            block,
            location: Location::NONE,
            effects: 0,
            must_fold: false,
            mentions: Mentions::default(),
        }
    }

    pub fn scratch(sources: &'a Sources<'a>) -> Self {
        Self::define(sources, Function::default())
    }

    /// A builder that folds nothing.
    pub fn plain(&mut self) -> Builder<'_> {
        Builder { function: &mut self.function, block: self.block, span: self.sources.span(self.location) }
    }

    /// A builder for leaves and terminators, which have no span.
    pub fn unplaced(&mut self) -> Builder<'_> {
        Builder::at(&mut self.function, self.block)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.as_constant(value)
    }

    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.function.op(value), Op::Const(_) | Op::ConstLanes(_))
    }

    /// A lane of a value that is known to be constant.
    pub fn lane(&self, constant: Value, lane: usize) -> u64 {
        self.function.constant_lane(constant, lane).unwrap_or_default()
    }

    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.effects += u32::from(op.has_effect());
        self.plain().push(op, ty, args)
    }

    /// An operation that works lane by lane.
    pub fn lanewise(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.fold(op, ty, args).unwrap_or_else(|| self.plain().push(op, ty, args))
    }

    fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        if !args.iter().all(|&arg| self.is_constant(arg)) {
            return None;
        }
        let evaluate = if self.must_fold { eval::lane } else { eval::fold };
        let from = self.ty(args[0]).scalar;
        let lane = |lane: usize| {
            let operands: [u64; 3] =
                std::array::from_fn(|index| args.get(index).map_or(0, |&arg| self.lane(arg, lane)));
            evaluate(op, from, ty.scalar, &operands[..args.len()])
        };
        if args.iter().all(|&arg| self.as_constant(arg).is_some()) {
            return lane(0).map(|bits| self.constant(ty, bits));
        }
        let lanes: LaneIndices = (0..ty.lanes.into()).map(lane).collect::<Option<_>>()?;
        Some(self.function.constant_lanes(ty, lanes))
    }

    pub fn unary(&mut self, op: ir::UnaryOp, x: Value) -> Value {
        self.lanewise(Op::Unary(op), self.ty(x), &[x])
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.lanewise(Op::Binary(op), self.ty(x), &[x, y])
    }

    pub fn binary_with(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.binary(op, x, y)
    }

    pub fn compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Value {
        self.lanewise(Op::Compare(predicate), self.ty(x).mask(), &[x, y])
    }

    pub fn compare_with(&mut self, predicate: Predicate, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.compare(predicate, x, y)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.lanewise(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn convert(&mut self, conversion: Conversion, to: Scalar, x: Value) -> Value {
        let from = self.ty(x);
        if from.scalar == to { x } else { self.lanewise(Op::Convert(conversion), from.with_scalar(to), &[x]) }
    }

    pub fn bitcast(&mut self, to: Type, x: Value) -> Value {
        let from = self.ty(x);
        if from == to {
            return x;
        }
        if !self.is_constant(x) {
            return self.push(Op::Convert(Conversion::Bitcast), to, &[x]);
        }
        let lane = |lane| eval::bitcast_lane(from.scalar, to.scalar, lane, |source| self.lane(x, source));
        let lanes: LaneIndices = (0..to.lanes.into()).map(lane).collect();
        self.function.constant_lanes(to, lanes)
    }

    /// The `Bool` lanes that say which lanes of `x` are not zero.
    pub fn is_nonzero(&mut self, mut x: Value) -> Value {
        while let Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) = self.function.op(x) {
            x = self.function.args(x)[0];
        }
        match self.ty(x).scalar {
            Scalar::Bool => x,
            scalar => self.compare_with(if scalar.is_float() { Predicate::FNe } else { Predicate::Ne }, x, 0),
        }
    }

    /// The `Bool` lanes that say which lanes of the integer `x` have their top bit set.
    pub fn is_negative(&mut self, x: Value) -> Value {
        match (self.function.op(x), self.function.args(x)) {
            (Op::Convert(Conversion::SignExtend), &[mask]) if self.ty(mask).scalar == Scalar::Bool => mask,
            _ => self.compare_with(Predicate::SLt, x, 0),
        }
    }

    pub fn splat(&mut self, x: Value, lanes: u8) -> Value {
        self.plain().splat(x, lanes)
    }

    /// The chosen lanes of `x`, which may be a scalar; a scalar if there is one.
    pub fn pick(&mut self, x: Value, indices: &[u64]) -> Value {
        let from = self.ty(x);
        let to = from.with_lanes(indices.len() as u8);
        if self.is_constant(x) {
            let lanes: LaneIndices = indices.iter().map(|&index| self.lane(x, index as usize)).collect();
            return self.function.constant_lanes(to, lanes);
        }
        match indices {
            _ if !from.is_vector() => self.splat(x, to.lanes),
            &[index] => self.plain().extract(x, index as u8),
            _ => self.plain().shuffle(x, x, indices),
        }
    }

    /// A vector of these scalars.
    pub fn build(&mut self, lanes: &[Value]) -> Value {
        let ty = self.ty(lanes[0]).with_lanes(lanes.len() as u8);
        match lanes.iter().map(|&lane| self.as_constant(lane)).collect::<Option<LaneIndices>>() {
            Some(bits) => self.function.constant_lanes(ty, bits),
            None => self.push(Op::Build, ty, lanes),
        }
    }

    pub fn offset(&mut self, address: Value, bytes: u64) -> Value {
        if bytes == 0 { address } else { self.binary_with(BinaryOp::PtrAdd, address, bytes) }
    }

    /// `address` moved by the `I64` `index` times `stride` bytes.
    pub fn advance(&mut self, address: Value, index: Value, stride: u64) -> Value {
        if let Some(index) = self.as_constant(index) {
            return self.offset(address, index.wrapping_mul(stride));
        }
        let bytes = if stride == 1 { index } else { self.binary_with(BinaryOp::Mul, index, stride) };
        self.binary(BinaryOp::PtrAdd, address, bytes)
    }

    /// Memory holds a `Bool` as a byte.
    pub fn load(&mut self, ty: Type, access: Access, address: Value) -> Value {
        if ty != Type::BOOL {
            return self.push(Op::Load(access), ty, &[address]);
        }
        let byte = self.load(Type::I8, access, address);
        self.is_nonzero(byte)
    }

    pub fn store(&mut self, access: Access, address: Value, mut value: Value) {
        if self.ty(value) == Type::BOOL {
            value = self.convert(Conversion::ZeroExtend, Scalar::I8, value);
        }
        self.push(Op::Store(access), Type::VOID, &[address, value]);
    }

    pub fn copy(&mut self, (target, to): (Access, Value), (source, from): (Access, Value), bytes: u64) {
        if bytes > 0 {
            let bytes = self.constant(Type::I64, bytes);
            self.push(Op::Copy { target, source }, Type::VOID, &[to, from, bytes]);
        }
    }

    pub fn clear(&mut self, access: Access, address: Value, bytes: u64) -> Value {
        let bytes = self.constant(Type::I64, bytes);
        self.push(Op::Clear(access), Type::VOID, &[address, bytes])
    }

    pub fn global_address(&mut self, global: ir::Global) -> Value {
        self.mentions.names_globals = true;
        self.function.leaf(Op::GlobalAddress(global), Type::ADDRESS)
    }

    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.unplaced().jump(edge);
    }

    /// Falls into `block` and goes on there.
    pub fn enter(&mut self, block: Block) {
        self.jump(block);
        self.block = block;
    }

    /// Goes on in a new block that nothing leads to yet, and returns the one it left.
    pub fn detach(&mut self) -> Block {
        let block = self.add_block();
        std::mem::replace(&mut self.block, block)
    }

    pub fn branch(&mut self, condition: Value, if_true: impl Into<Edge>, if_false: impl Into<Edge>) {
        match self.as_constant(condition) {
            Some(0) => self.jump(if_false),
            Some(_) => self.jump(if_true),
            None => self.unplaced().branch(condition, if_true, if_false),
        }
    }

    /// Returns any values, for paths on which C leaves the result undefined.
    pub fn return_anything(&mut self) {
        let results = self.function.results.first().copied();
        let value = results.map(|ty| self.unplaced().undef(ty));
        self.unplaced().ret(value.as_slice());
    }
}
