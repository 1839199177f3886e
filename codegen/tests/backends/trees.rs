//! Random expression trees whose inner values have one use each, which is what back ends fold into single
//! instructions: logic, negated products, selections, comparisons under masks, and loads of every kind.

use fastrand::Rng;
use weftcl_ir::BinaryOp::*;
use weftcl_ir::UnaryOp::*;
use weftcl_ir::{Builder, Conversion, Op, Predicate, Scalar, Type, Value};

use crate::harness::*;

const TREES: usize = 24;
/// Of the inputs, and of each tree's result.
const BYTES: usize = 512;

struct Forest<'f> {
    builder: Builder<'f>,
    rng: Rng,
    kind: Scalar,
    /// Values with several uses: a scalar and a vector of the kind, and a mask.
    shared: Vec<Value>,
}

impl Forest<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn input(&mut self) -> Value {
        self.builder.offset(self.builder.param(0), self.rng.i64(..).rem_euclid(4) * 64)
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let shared: Vec<Value> = self.shared.iter().copied().filter(|&value| self.builder.ty(value) == ty).collect();
        match self.rng.u8(..8) {
            0 => self.builder.constant(ty, 0),
            1 => self.builder.constant(ty, random_lane(&mut self.rng, ty.scalar)),
            2..=4 if !shared.is_empty() => self.pick(&shared),
            _ if ty.scalar == Scalar::Bool => self.comparison(ty.lanes, 0),
            choice => {
                let address = self.input();
                let loaded = self.builder.load(if choice == 5 { ty.lane() } else { ty }, GLOBAL, address);
                if choice == 5 { self.builder.splat(loaded, ty.lanes) } else { loaded }
            }
        }
    }

    fn apply(&mut self, op: Op, ty: Type, operands: &[Type], depth: u32) -> Value {
        let args: Vec<Value> = operands.iter().map(|&operand| self.tree(operand, depth)).collect();
        self.builder.push(op, ty, &args)
    }

    fn comparison(&mut self, lanes: u8, depth: u32) -> Value {
        use Predicate::*;
        let predicate =
            self.pick(if self.kind.is_float() { &[FEq, FNe, FLt, FLe] } else { &[Eq, Ne, SLt, SLe, ULt, ULe] });
        let ty = Type::new(self.kind, lanes);
        self.apply(Op::Compare(predicate), ty.mask(), &[ty; 2], depth)
    }

    /// Arithmetic on a masked load, kept only in the lanes of its mask.
    fn masked(&mut self, ty: Type, depth: u32) -> Value {
        let (mask, address, other) = (self.tree(ty.mask(), depth), self.input(), self.tree(ty, depth));
        let mut args = vec![self.builder.push(Op::MaskedLoad(GLOBAL), ty, &[address, mask]), other];
        let op = match self.kind.is_float() {
            true => self.pick(&[Op::Binary(FAdd), Op::Binary(FSub), Op::Fma]),
            false => self.pick(&[Op::Binary(Add), Op::Binary(Sub), Op::Binary(And)]),
        };
        if self.rng.u8(..4) == 0 {
            return self.builder.select(mask, args[0], other);
        }
        args.extend((op == Op::Fma).then(|| self.leaf(ty)));
        self.rng.shuffle(&mut args);
        let (changed, kept) = (self.builder.push(op, ty, &args), if self.rng.bool() { other } else { self.leaf(ty) });
        self.builder.select(mask, changed, kept)
    }

    fn tree(&mut self, ty: Type, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(self.rng.u32(1..=2)) else { return self.leaf(ty) };
        let is_bool = ty.scalar == Scalar::Bool;
        let (unary, binary): (&[_], &[_]) = match ty.scalar {
            Scalar::Bool => (&[Not], &[And, And, Or, Xor]),
            kind if kind.is_float() => (&[FNeg, FNeg, FAbs], &[FAdd, FSub, FMul, FMin, FMax]),
            _ => (&[Not, Not, Neg], &[And, And, Or, Or, Xor, Xor, Add, Add, Sub, Shl, UMin, UMulHigh, URem]),
        };
        let (unary, binary) = (self.pick(unary), self.pick(binary));
        match self.rng.u8(..12) {
            0 | 1 => self.apply(Op::Unary(unary), ty, &[ty], depth),
            2 | 3 => {
                let condition = if self.rng.u8(..4) == 0 { Type::BOOL } else { ty.mask() };
                self.apply(Op::Select, ty, &[condition, ty, ty], depth)
            }
            4 | 5 if ty == Type::BOOL => {
                let (op, mask) = (self.pick(&[Op::Any, Op::All]), self.builder.ty(self.shared[1]).mask());
                self.apply(op, ty, &[mask], depth)
            }
            4..=7 if is_bool => self.comparison(ty.lanes, depth),
            4 if ty.is_vector() => self.masked(ty, depth),
            5 | 6 if ty.scalar.is_float() => self.apply(Op::Fma, ty, &[ty; 3], depth),
            5 => {
                let extension = self.pick(&[Conversion::ZeroExtend, Conversion::SignExtend]);
                self.apply(Op::Convert(extension), ty, &[ty.mask()], depth)
            }
            _ => self.apply(Op::Binary(binary), ty, &[ty; 2], depth),
        }
    }

    /// A back end may move the tree there too. The block does run.
    fn store_in_cold_block(&mut self, address: Value, value: Value) {
        let [cold, join] = [(); 2].map(|()| self.builder.function.add_block());
        let is_zero = self.builder.compare_with(Predicate::Eq, self.builder.param(2), 0);
        self.builder.branch(is_zero, cold, join);
        self.builder.block = cold;
        self.builder.push(Op::Unlikely, Type::VOID, &[]);
        self.builder.store(GLOBAL, address, value);
        self.builder.jump(join);
        self.builder.block = join;
    }

    fn grow(&mut self, lanes: u8) {
        let vector = Type::new(self.kind, lanes);
        for ty in [vector.lane(), vector, vector, vector, vector.lane(), vector.mask()] {
            let value = self.leaf(ty);
            self.shared.push(value);
        }
        for index in 0..TREES {
            let ty = if self.rng.u8(..3) == 0 { vector.lane() } else { vector };
            let value = self.tree(ty, 5);
            let address = self.builder.offset(self.builder.param(1), (index * BYTES) as i64);
            if self.rng.u8(..4) == 0 {
                self.store_in_cold_block(address, value);
            } else {
                self.builder.store(GLOBAL, address, value);
            }
        }
        self.builder.ret(&[self.builder.param(0)]);
    }
}

fn check(machine: Machine, kind: Scalar, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    // Few distinct lanes make equal ones common, and at times whole masks full or empty.
    let palette: Vec<u64> = (0..rng.usize(1..8)).map(|_| random_lane(&mut rng, kind)).collect();
    let lanes: Vec<u64> = (0..BYTES / kind.bytes() as usize).map(|_| palette[rng.usize(..palette.len())]).collect();
    let input = to_bytes(kind, &lanes);
    let function = define(|builder| Forest { builder, rng, kind, shared: Vec::new() }.grow(machine.lanes()));
    let observe = |run: &dyn Fn(Arguments) -> u64| {
        let mut output = vec![0; TREES * BYTES];
        run([input.as_ptr() as u64, output.as_mut_ptr() as u64, 0, 0]);
        let settle = |bits| if kind.is_float() && kind.float_value(bits).is_nan() { kind.ones() } else { bits };
        from_bytes(kind, &output).into_iter().map(settle).collect::<Vec<_>>()
    };
    let compiled = machine.compile(&function);
    // SAFETY: every access is within the input or the output.
    let expected = observe(&|arguments| unsafe { interpret(&function, arguments) });
    // SAFETY: as above.
    let found = observe(&|arguments| unsafe { compiled.run(arguments) });
    let lane = found.iter().zip(&expected).position(|(found, expected)| found != expected);
    let offset = lane.map(|lane| lane * kind.bytes() as usize);
    assert_eq!(offset, None, "{function}\n{machine:?}, {kind:?}, seed {seed}: the output differs");
}

#[test]
fn random_trees_match_the_interpreter() {
    for seed in 0..60 {
        for kind in [Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64] {
            Machine::all().for_each(|machine| check(machine, kind, seed));
        }
    }
}
