//! Random gang IR with branches, loops, calls, memory accesses and more live values than there are registers.
//!
//! Nothing that the IR leaves unspecified reaches memory, so a run must leave exactly what the interpreter does.
//! `WEFTCL_TEST_SEEDS=FIRST..END` runs other functions than the usual ones.

use fastrand::Rng;
use weftcl_ir::BinaryOp::*;
use weftcl_ir::Conversion::*;
use weftcl_ir::UnaryOp::*;
use weftcl_ir::{Access, AtomicOp, Block, Builder, Edge, Op, Predicate, Scalar, Space, Type, Value};

use crate::harness::*;

/// The size of the memory that is read and written at random, and of the private slot.
const DATA_BYTES: u64 = 1024;
/// Room for every value that a function records.
const LOG_BYTES: usize = 1 << 18;

struct Generator<'f> {
    builder: Builder<'f>,
    rng: Rng,
    lanes: u8,
    /// The values that dominate the current block.
    pool: Vec<Value>,
    /// A copy of the start of the data.
    slot: Value,
    logged: i64,
}

extern "C" fn mix(first: u64, second: u64, third: u64, fourth: u64, fifth: u64, sixth: u64) -> u64 {
    [first, second, third, fourth, fifth, sixth].into_iter().fold(0, |sum: u64, word| sum.rotate_left(7) ^ word)
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn any_type(&mut self) -> Type {
        use Scalar::*;
        let kind = self.pick(&[Bool, Bool, I8, I16, I32, I32, I32, I64, I64, F16, F32, F32, F64]);
        Type::new(kind, if self.rng.u8(..3) == 0 { 1 } else { self.lanes })
    }

    fn stored_type(&mut self) -> Type {
        let ty = self.any_type();
        if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::I32) } else { ty }
    }

    /// A value from the pool, most often a recent one; sometimes a constant or a new value.
    fn value(&mut self, ty: Type) -> Value {
        let known: Vec<Value> = self.pool.iter().copied().filter(|&value| self.builder.ty(value) == ty).collect();
        match self.rng.u8(..16) {
            0 => self.builder.constant(ty, random_lane(&mut self.rng, ty.scalar)),
            1 => self.builder.function.constant_lanes(ty, (0..ty.lanes).map(|_| random_lane(&mut self.rng, ty.scalar))),
            2..=7 if !known.is_empty() => known[known.len() - 1],
            8..=13 if !known.is_empty() => self.pick(&known),
            _ if ty.scalar == Scalar::Bool => self.comparison(ty.lanes),
            _ => self.load(ty),
        }
    }

    fn apply(&mut self, op: Op, ty: Type, operands: &[Type]) -> Value {
        let args: Vec<Value> = operands.iter().map(|&operand| self.value(operand)).collect();
        self.builder.push(op, ty, &args)
    }

    fn comparison(&mut self, lanes: u8) -> Value {
        use Predicate::*;
        let ty = self.stored_type().with_lanes(lanes);
        let predicate =
            self.pick(if ty.scalar.is_float() { &[FEq, FNe, FLt, FLe] } else { &[Eq, Ne, SLt, SLe, ULt, ULe] });
        self.apply(Op::Compare(predicate), ty.mask(), &[ty; 2])
    }

    /// An aligned address with room for a vector, or for a gather's indices, after it.
    fn address(&mut self) -> Value {
        let base = if self.rng.u8(..4) == 0 { self.slot } else { self.builder.param(0) };
        let address = self.builder.offset(base, self.rng.i64(0..32) * 8);
        let Some(&index) = self.pool.iter().rfind(|&&value| self.builder.ty(value) == Type::I32) else {
            return address;
        };
        let index = self.builder.binary_with(And, index, 31);
        let offset = self.builder.binary_with(Shl, index, 3);
        if self.rng.bool() { address } else { self.builder.binary(PtrOffset, address, offset) }
    }

    fn access(&mut self, ty: Type) -> Access {
        Access { volatile: !ty.is_vector() && self.rng.u8(..8) == 0, ..Access::new(Space::Generic) }
    }

    fn load(&mut self, ty: Type) -> Value {
        let (address, access) = (self.address(), self.access(ty));
        self.builder.load(ty, access, address)
    }

    /// The value with zero for any NaN, whose bits may differ.
    fn settled(&mut self, value: Value) -> Value {
        let ty = self.builder.ty(value);
        if !ty.scalar.is_float() {
            return value;
        }
        let is_number = self.builder.compare(Predicate::FEq, value, value);
        let zero = self.builder.constant(ty, 0);
        self.builder.select(is_number, value, zero)
    }

    /// A load, or with `stored` a store, of any shape.
    fn memory(&mut self, ty: Type, stored: Option<Value>) -> Value {
        let (mut args, access, scale) = (vec![self.address()], self.access(ty), self.pick(&[1, 2, 4, 8]));
        let shape = if ty.is_vector() { self.rng.u8(..3) } else { 0 };
        if shape == 2 {
            let kind = self.pick(&[Scalar::I32, Scalar::I64]);
            let indices = self.value(ty.with_scalar(kind));
            // Whole elements apart, as lanes that overlap in part have no set order.
            args.push(self.builder.binary_with(And, indices, 31 & !u64::from(ty.scalar.bytes() - 1)));
        }
        args.extend(stored);
        args.extend((shape != 0).then(|| self.value(ty.mask())));
        let ops = match shape {
            0 => [Op::Load(access), Op::Store(access)],
            1 => [Op::MaskedLoad(access), Op::MaskedStore(access)],
            _ => [Op::Gather { access, scale }, Op::Scatter { access, scale }],
        };
        if let Some(stored) = stored {
            self.builder.push(ops[1], Type::VOID, &args);
            return stored;
        }
        let (loaded, fallback) = (self.builder.push(ops[0], ty, &args), self.value(ty));
        if shape == 0 { loaded } else { self.builder.select(args[args.len() - 1], loaded, fallback) }
    }

    fn arithmetic(&mut self, ty: Type) -> Value {
        let (unary, binary): (&[_], &[_]) = match ty.scalar {
            Scalar::Bool => (&[Not], &[And, Or, Xor]),
            kind if kind.is_float() => {
                (&[FNeg, FAbs, Sqrt, Floor, Ceil, Trunc, Rint], &[FAdd, FAdd, FSub, FMul, FMul, FDiv, FMin, FMax])
            }
            _ if self.rng.bool() => (&[Not, Neg, Abs], &[Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr]),
            _ => (
                &[LeadingZeros, TrailingZeros, PopCount],
                &[SMulHigh, UMulHigh, SDiv, UDiv, SRem, URem, SMin, SMax, UMin, UMax, RotateLeft],
            ),
        };
        let (unary, binary) = (self.pick(unary), self.pick(binary));
        match self.rng.u8(..5) {
            0 => self.apply(Op::Unary(unary), ty, &[ty]),
            1 if ty.scalar.is_float() => self.apply(Op::Fma, ty, &[ty; 3]),
            _ => self.apply(Op::Binary(binary), ty, &[ty; 2]),
        }
    }

    fn conversion(&mut self, ty: Type) -> Value {
        let from = self.any_type().with_lanes(ty.lanes);
        let mut source = self.value(from);
        let conversion = match (from.scalar.is_float(), ty.scalar.is_float()) {
            _ if from.scalar.bits() == ty.scalar.bits() && self.rng.bool() => {
                source = self.settled(source);
                Bitcast
            }
            (true, true) => FloatResize,
            (true, false) => {
                let magnitude = self.builder.unary(FAbs, source);
                let limit = self.builder.float(from, 127.0);
                source = self.builder.binary(FMin, magnitude, limit);
                self.pick(&[FloatToSigned, FloatToUnsigned])
            }
            (false, true) if from.scalar == Scalar::Bool => return self.load(ty),
            (false, true) => self.pick(&[SignedToFloat, UnsignedToFloat]),
            (false, false) if from.scalar > ty.scalar => Truncate,
            (false, false) => self.pick(&[ZeroExtend, SignExtend]),
        };
        self.builder.convert(conversion, ty.scalar, source)
    }

    fn rearrangement(&mut self, ty: Type) -> Value {
        let (lane, vector) = (self.rng.u8(..self.lanes), ty.with_lanes(self.lanes));
        let lanes = u64::from(self.lanes);
        match (ty.is_vector(), self.rng.u8(..8)) {
            (false, 0..=2) if ty == Type::BOOL => self.apply(Op::Any, ty, &[vector]),
            (false, 3..=5) if ty == Type::BOOL => self.apply(Op::All, ty, &[vector]),
            (false, 0..=2) if ty == Type::I32 => self.apply(Op::MaskBits, ty, &[vector.mask()]),
            (false, _) => self.apply(Op::Extract(lane), ty, &[vector]),
            (true, 0) => self.apply(Op::Insert(lane), ty, &[ty, ty.lane()]),
            (true, 1) => self.apply(Op::Build, ty, &vec![ty.lane(); self.lanes.into()]),
            (true, 2) if ty.scalar != Scalar::Bool => self.apply(Op::Permute, ty, &[ty, ty.as_int()]),
            (true, 3..=5) => {
                let (start, step, style) = (self.rng.u64(..2 * lanes), self.rng.u64(..4), self.rng.u8(..4));
                let index = |lane: u64| match style {
                    0 => self.rng.u64(..2 * lanes),
                    1 => lane + lanes * self.rng.u64(..2),
                    2 => lane / 2 + lane % 2 * lanes + start % 2 * lanes / 2,
                    _ => (start + lane * step) % (2 * lanes),
                };
                let list = self.builder.function.intern_lanes(&(0..lanes).map(index).collect::<Vec<_>>());
                self.apply(Op::Shuffle(list), ty, &[ty; 2])
            }
            (true, _) => self.apply(Op::Splat, ty, &[ty.lane()]),
        }
    }

    fn effect(&mut self) -> Value {
        use AtomicOp::*;
        let ty = self.pick(&[Type::I32, Type::I64]);
        let atomic = self.pick(&[Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange]);
        let (address, operand) = (self.address(), self.value(ty));
        let access = Access::new(Space::Generic);
        match self.rng.u8(..4) {
            0 => self.builder.push(Op::Atomic(atomic, access), ty, &[address, operand]),
            1 => {
                let expected = if self.rng.bool() { self.builder.load(ty, access, address) } else { self.value(ty) };
                self.builder.push(Op::Fence, Type::VOID, &[]);
                self.builder.push(Op::CompareSwap(access), ty, &[address, expected, operand])
            }
            _ => {
                let mut args = vec![self.builder.constant(Type::ADDRESS, mix as *const () as u64)];
                args.extend((0..6).map(|_| self.value(Type::I64)));
                self.builder.push(Op::CallAddress, Type::I64, &args)
            }
        }
    }

    fn statement(&mut self, depth: u32) {
        let ty = self.any_type();
        let value = match self.rng.u8(..40) {
            0 if depth > 0 => return self.diamond(depth - 1),
            1 if depth > 0 => return self.counted_loop(depth - 1),
            2 => self.effect(),
            3..=8 => self.rearrangement(ty),
            9..=12 => {
                let condition = if self.rng.u8(..4) == 0 { Type::BOOL } else { ty.mask() };
                self.apply(Op::Select, ty, &[condition, ty, ty])
            }
            13..=23 if ty.scalar == Scalar::Bool => self.comparison(ty.lanes),
            13..=18 => self.conversion(ty),
            19..=21 => self.memory(ty, None),
            22..=23 => {
                let value = self.value(ty);
                let value = self.settled(value);
                self.memory(ty, Some(value))
            }
            _ => self.arithmetic(ty),
        };
        self.pool.push(value);
    }

    fn statements(&mut self, depth: u32) {
        (0..self.rng.u32(..16)).for_each(|_| self.statement(depth));
    }

    fn new_block(&mut self, types: &[Type]) -> Block {
        let block = self.builder.function.add_block();
        types.iter().for_each(|&ty| _ = self.builder.function.add_param(block, ty));
        block
    }

    /// Continues in `block`, which only the first `kept` values of the pool dominate.
    fn enter(&mut self, block: Block, kept: usize) {
        self.builder.block = block;
        self.pool.truncate(kept);
        self.pool.extend(&self.builder.function.blocks[block].params);
    }

    fn edge(&mut self, block: Block, types: &[Type]) -> Edge {
        Edge { block, args: types.iter().map(|&ty| self.value(ty)).collect() }
    }

    fn any_types(&mut self) -> Vec<Type> {
        (0..self.rng.u32(..12)).map(|_| self.any_type()).collect()
    }

    /// One arm, so that the other edge is critical.
    fn diamond(&mut self, depth: u32) {
        let (types, kept) = (self.any_types(), self.pool.len());
        let (arm, join) = (self.new_block(&[]), self.new_block(&types));
        let (condition, mut edges) = (self.value(Type::BOOL), [arm.into(), self.edge(join, &types)]);
        self.rng.shuffle(&mut edges);
        let [first, second] = edges;
        self.builder.branch(condition, first, second);
        self.enter(arm, kept);
        if self.rng.u8(..4) == 0 {
            self.builder.push(Op::Unlikely, Type::VOID, &[]);
        }
        self.statements(depth);
        let edge = self.edge(join, &types);
        self.builder.jump(edge);
        self.enter(join, kept);
    }

    /// A loop of two parts, which is irreducible if it may be entered at either.
    fn counted_loop(&mut self, depth: u32) {
        let (types, kept) = ([vec![Type::I32], self.any_types()].concat(), self.pool.len());
        let [head, tail, exit] = [&types[..], &types, &[]].map(|types| self.new_block(types));
        let edge_with = |generator: &mut Self, block, count| {
            let mut edge = generator.edge(block, &types);
            edge.args[0] = count;
            edge
        };
        let count = self.builder.constant(Type::I32, self.rng.u64(1..4));
        let [to_head, to_tail] = [head, tail].map(|block| edge_with(self, block, count));
        let condition = self.value(Type::BOOL);
        if self.rng.u8(..4) == 0 {
            self.builder.branch(condition, to_head, to_tail)
        } else {
            self.builder.jump(to_head)
        }
        self.enter(head, kept);
        self.statements(depth);
        let onward = edge_with(self, tail, self.pool[kept]);
        self.builder.jump(onward);
        self.enter(tail, kept);
        self.statements(depth);
        let left = self.builder.binary_with(Sub, self.pool[kept], 1);
        let back = edge_with(self, head, left);
        let again = self.builder.compare_with(Predicate::Ne, left, 0);
        self.builder.branch(again, back, exit);
        self.enter(exit, self.pool.len());
    }

    fn log(&mut self, value: Value) {
        let value = match self.builder.ty(value).scalar {
            Scalar::Bool => self.builder.convert(SignExtend, Scalar::I32, value),
            _ => self.settled(value),
        };
        let address = self.builder.offset(self.builder.param(1), self.logged);
        self.builder.store(GLOBAL, address, value);
        self.logged += i64::from(self.builder.ty(value).bytes());
        assert!(self.logged <= LOG_BYTES as i64);
    }

    fn body(&mut self, rounds: u64) {
        let piece = Type::new(Scalar::I64, self.lanes);
        for offset in (0..DATA_BYTES as i64).step_by(piece.bytes() as usize) {
            let [from, to] = [self.builder.param(0), self.slot].map(|base| self.builder.offset(base, offset));
            let contents = self.builder.load(piece, GLOBAL, from);
            self.builder.store(Access::new(Space::Private), to, contents);
        }
        (0..rounds).for_each(|_| self.statements(2));
        // Values that go unrecorded have few uses, which lets back ends fold them into their users.
        let share = self.rng.u8(1..4);
        for value in self.pool.clone() {
            if self.rng.u8(..share) == 0 {
                self.log(value);
            }
        }
        let result = self.value(Type::I64);
        self.builder.ret(&[result]);
    }
}

fn check(machine: Machine, seed: u64) {
    let function = define(|mut builder| {
        let slot = builder.slot(DATA_BYTES, 8);
        let (rng, lanes) = (Rng::with_seed(seed), machine.lanes());
        Generator { builder, rng, lanes, pool: Vec::new(), slot, logged: 0 }.body(1 + seed % 16);
    });
    let observe = |run: &dyn Fn(Arguments) -> u64| {
        let mut rng = Rng::with_seed(seed);
        let kinds = [Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64].into_iter().cycle().take(32);
        let lanes = |kind: Scalar| (0..32 / kind.bytes()).map(|_| random_lane(&mut rng, kind)).collect::<Vec<_>>();
        let bytes: Vec<u8> =
            kinds.clone().zip(kinds.map(lanes)).flat_map(|(kind, lanes)| to_bytes(kind, &lanes)).collect();
        let (mut data, mut log) = (from_bytes(Scalar::I64, &bytes), vec![0u8; LOG_BYTES]);
        (run([data.as_mut_ptr() as u64, log.as_mut_ptr() as u64, 0, 0]), data, log)
    };
    let compiled = machine.compile(&function);
    // SAFETY: the generator keeps every access within the data, the log or the slot.
    let expected = observe(&|arguments| unsafe { interpret(&function, arguments) });
    // SAFETY: as above.
    let found = observe(&|arguments| unsafe { compiled.run(arguments) });
    let first_difference = found.2.iter().zip(&expected.2).position(|(found, expected)| found != expected);
    assert!(found == expected, "{function}\n{machine:?}, seed {seed}: the log differs at {first_difference:?}");
}

#[test]
fn random_functions_match_the_interpreter() {
    let seeds = std::env::var("WEFTCL_TEST_SEEDS").unwrap_or_else(|_| "0..160".to_owned());
    let (first, end) = seeds.split_once("..").expect("WEFTCL_TEST_SEEDS is a range");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        Machine::all().for_each(|machine| check(machine, seed));
    }
}
