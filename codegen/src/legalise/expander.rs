//! A builder that takes operations on 32- and 64-bit lanes and appends legal instructions.
//!
//! A *wide* value, of W 64-bit lanes, is a `Concat` of two registers that no block lists; operations on it are done
//! once for each half. Expansions therefore work on whole values, and the same code serves scalars and vectors.
//! A mask made from wide values is a listed `Concat`, which dies if only its halves are asked for.

use std::cell::RefCell;

use cranelift_entity::PrimaryMap;
use weftcl_ir::{BinaryOp, Builder, Conversion, Edge, Op, Operands, Predicate, Scalar, Span, Type, UnaryOp, Value};

use super::Supports;
use super::width::Width;
use crate::Backend;

pub struct Expander<'a> {
    pub out: Builder<'a>,
    pub backend: Backend,
    /// W.
    pub lanes: u8,
    supports: Supports<'a>,
    pub widths: RefCell<PrimaryMap<Value, Width>>,
    /// The addresses of two slots, made when first needed: see `memory.rs`.
    pub scratch: Option<Value>,
    pub dummy: Option<Value>,
}

impl<'a> Expander<'a> {
    pub fn new(out: Builder<'a>, backend: Backend, supports: Supports<'a>) -> Self {
        Self { out, backend, lanes: backend.lanes(), supports, widths: RefCell::default(), scratch: None, dummy: None }
    }

    /// Appends whatever legal instructions do `op`.
    pub fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        match op {
            Op::Unary(unary) => self.unary(unary, args[0]),
            Op::Binary(binary) => self.binary(binary, args[0], args[1]),
            Op::Compare(predicate) => self.compare(predicate, args[0], args[1]),
            Op::Convert(conversion) => self.convert(conversion, ty.scalar, args[0]),
            Op::Fma => self.fma(args[0], args[1], args[2]),
            Op::Select => self.select(args[0], args[1], args[2]),
            Op::Splat => self.splat(args[0], ty.lanes),
            Op::Build => self.build(args),
            Op::Extract(lane) => self.extract(args[0], lane),
            Op::Insert(lane) => self.insert(args[0], lane, args[1]),
            Op::Shuffle(list) => {
                let indices = self.out.function.lane_list(list).to_vec();
                self.shuffle(args[0], args[1], &indices)
            }
            Op::Permute => self.permute(args[0], args[1]),
            Op::Any | Op::All => self.reduce_mask(op, args[0]),
            Op::MaskedLoad(access) | Op::MaskedStore(access) => self.masked_access(op, access, ty, args),
            Op::Gather { access, scale } | Op::Scatter { access, scale } => {
                self.indexed_access(op, access, scale, ty, args)
            }
            Op::Atomic(atomic, access) => self.atomic(atomic, access, ty, args[0], args[1]),
            _ => self.baseline(op, ty, args),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        use UnaryOp::*;
        let ty = self.ty(x);
        match op {
            Not | Neg | FNeg | FAbs | Sqrt => self.baseline(Op::Unary(op), ty, &[x]),
            Rsqrt => self.reciprocal_root(x),
            _ if let Some(result) = self.native(Op::Unary(op), ty, &[x]) => result,
            Abs => self.absolute(x),
            LeadingZeros => self.leading_zeros(x),
            TrailingZeros => self.trailing_zeros(x),
            PopCount => self.count_ones(x),
            Floor | Ceil | Trunc | Rint => self.round(op, x),
            RsqrtEstimate => self.reciprocal_root(x),
            RecipEstimate => self.reciprocal(x),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        use BinaryOp::*;
        let ty = self.ty(x);
        match op {
            SDiv | UDiv | SRem | URem => self.divide(op, x, y),
            SMin | SMax | UMin | UMax => self.integer_extreme(op, x, y),
            FMin | FMax => self.float_extreme(op, x, y),
            Shl | LShr | AShr | RotateLeft if ty.is_vector() => self.shift(op, x, y),
            SMulHigh | UMulHigh if ty.is_vector() => self.multiply_high(op, x, y),
            Mul if ty.is_vector() && ty.scalar == Scalar::I64 => self.multiply_long(x, y),
            PtrOffset if ty.is_vector() => {
                let bytes = self.convert(Conversion::SignExtend, Scalar::I64, y);
                self.binary(PtrAdd, x, bytes)
            }
            _ => self.baseline(Op::Binary(op), ty, &[x, y]),
        }
    }

    pub fn compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Value {
        let ty = self.ty(x);
        if ty.scalar == Scalar::Bool {
            let [x, y] = [x, y].map(|side| self.convert(Conversion::SignExtend, Scalar::I32, side));
            return self.compare(predicate, x, y);
        }
        // Before AVX-512, x86 vectors have only the signed order.
        let has_no_sign = || ty.is_vector() && self.is_non_negative(x) && self.is_non_negative(y);
        let predicate = match predicate {
            Predicate::ULt if has_no_sign() => Predicate::SLt,
            Predicate::ULe if has_no_sign() => Predicate::SLe,
            _ => predicate,
        };
        self.baseline(Op::Compare(predicate), ty.mask(), &[x, y])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.ty(if_true);
        if ty.scalar == Scalar::Bool && self.ty(condition).is_vector() {
            let differences = self.binary(BinaryOp::Xor, if_true, if_false);
            let changes = self.binary(BinaryOp::And, condition, differences);
            return self.binary(BinaryOp::Xor, if_false, changes);
        }
        self.baseline(Op::Select, ty, &[condition, if_true, if_false])
    }

    pub fn binary_with(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let y = self.constant_like(x, bits);
        self.binary(op, x, y)
    }

    pub fn compare_with(&mut self, predicate: Predicate, x: Value, bits: u64) -> Value {
        let y = self.constant_like(x, bits);
        self.compare(predicate, x, y)
    }

    pub fn constant_like(&mut self, like: Value, bits: u64) -> Value {
        self.out.constant(self.ty(like), bits)
    }

    pub fn float_like(&mut self, like: Value, number: f64) -> Value {
        self.out.float(self.ty(like), number)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.out.function.as_constant(value)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.out.ty(value)
    }

    pub fn bits(&self, value: Value) -> u32 {
        self.ty(value).scalar.bits()
    }

    pub fn is_wide(&self, ty: Type) -> bool {
        ty.lanes == self.lanes && ty.scalar.bits() == 64
    }

    fn needs_halves(&self, ty: Type, args: &[Value]) -> bool {
        self.is_wide(ty) || args.iter().any(|&arg| self.is_wide(self.ty(arg)))
    }

    /// Appends an operation that every back end has.
    pub fn baseline(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if self.needs_halves(ty, args) { self.in_halves(op, ty, args) } else { self.out.push(op, ty, args) }
    }

    /// Appends the operation if this back end has it.
    pub fn native(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        self.is_native(op, ty, args).then(|| self.baseline(op, ty, args))
    }

    pub fn is_native(&mut self, op: Op, ty: Type, args: &[Value]) -> bool {
        if !self.needs_halves(ty, args) {
            return (self.supports)(self.out.function, op, ty, args);
        }
        (0..2).all(|half| {
            let args = self.half_operands(args, half);
            (self.supports)(self.out.function, op, half_type(ty), &args)
        })
    }

    pub fn in_halves(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let [lower, upper] = [0, 1].map(|half| {
            let mut args = self.half_operands(args, half);
            if matches!(op, Op::Load(_) | Op::Store(_) | Op::MaskedLoad(_) | Op::MaskedStore(_)) {
                args[0] = self.out.offset(args[0], i64::from(half) * i64::from(self.lanes) * 4);
            }
            self.out.push(op, half_type(ty), &args)
        });
        if ty.is_void() { upper } else { self.concat(lower, upper) }
    }

    fn half_operands(&mut self, args: &[Value], half: u8) -> Operands {
        args.iter().map(|&arg| if self.ty(arg).is_vector() { self.half(arg, half) } else { arg }).collect()
    }

    pub fn half(&mut self, vector: Value, half: u8) -> Value {
        let function = &mut *self.out.function;
        let ty = half_type(function.ty(vector));
        match function.op(vector) {
            Op::Concat => function.args(vector)[usize::from(half)],
            op @ (Op::Const(_) | Op::Undef) => function.leaf(op, ty),
            Op::ConstLanes(list) => {
                let lanes = function.lane_list(list)[usize::from(half * ty.lanes)..][..ty.lanes.into()].to_vec();
                function.constant_lanes(ty, lanes)
            }
            _ => self.out.push(Op::Half(half), ty, &[vector]),
        }
    }

    pub fn concat(&mut self, lower: Value, upper: Value) -> Value {
        let ty = self.ty(lower).with_lanes(self.lanes);
        if self.is_wide(ty) {
            self.out.function.add_inst(Op::Concat, ty, &[lower, upper], Span::default())
        } else {
            self.out.push(Op::Concat, ty, &[lower, upper])
        }
    }

    /// Gives the current block the parameters that hold a value.
    pub fn param(&mut self, ty: Type, in_halves: bool) -> Value {
        let block = self.out.block;
        if !in_halves {
            return self.out.function.add_param(block, ty);
        }
        let [lower, upper] = [(); 2].map(|()| self.out.function.add_param(block, half_type(ty)));
        self.concat(lower, upper)
    }

    /// Adds to an edge's arguments what [`Self::param`] expects.
    pub fn pass(&mut self, value: Value, in_halves: bool, args: &mut Operands) {
        if in_halves {
            args.extend([0, 1].map(|half| self.half(value, half)));
        } else {
            args.push(value);
        }
    }

    /// Branches on a scalar condition. Both arms give a `ty`, or any value if that is void.
    pub fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        if_true: impl FnOnce(&mut Self) -> Value,
        if_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [true_block, false_block, join] = [(); 3].map(|()| self.out.function.add_block());
        let in_halves = self.is_wide(ty);
        let finish = |expander: &mut Self, result: Value| {
            let mut edge = Edge::from(join);
            if !ty.is_void() {
                expander.pass(result, in_halves, &mut edge.args);
            }
            expander.out.jump(edge);
        };
        self.out.branch(condition, true_block, false_block);
        self.out.block = true_block;
        let result = if_true(self);
        finish(self, result);
        self.out.block = false_block;
        let result = if_false(self);
        finish(self, result);
        self.out.block = join;
        if ty.is_void() { result } else { self.param(ty, in_halves) }
    }

    /// Repeats `step`, which maps a scalar to the next one and to whether to go round again.
    pub fn repeat(&mut self, first: Value, step: impl FnOnce(&mut Self, Value) -> (Value, Value)) -> Value {
        let [body, exit] = [(); 2].map(|()| self.out.function.add_block());
        self.out.jump(Edge::new(body, &[first]));
        self.out.block = body;
        let current = self.param(self.ty(first), false);
        let (next, again) = step(self, current);
        self.out.branch(again, Edge::new(body, &[next]), exit);
        self.out.block = exit;
        next
    }
}

fn half_type(ty: Type) -> Type {
    ty.with_lanes(ty.lanes / 2)
}
