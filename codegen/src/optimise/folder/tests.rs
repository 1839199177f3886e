//! Random expressions must give the same bits after folding, at each stage. Operands lean towards recent values and
//! constants towards edge cases, so that the rules' patterns come up.

use fastrand::Rng;
use weftcl_ir::BinaryOp::*;
use weftcl_ir::Predicate::*;
use weftcl_ir::UnaryOp::*;
use weftcl_ir::{Builder, Conversion, Function, Lanes, Module, Op, Scalar, Type, Value};

use crate::optimise::tests::with_interpreter;
use crate::optimise::{Stage, tidy};

const KINDS: [Scalar; 7] = [Scalar::I32, Scalar::I64, Scalar::Bool, Scalar::I8, Scalar::I16, Scalar::F32, Scalar::F64];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn edge_case(random: &mut Rng, kind: Scalar) -> u64 {
    let width = u64::from(kind.bits());
    let bits = match random.usize(..8) {
        _ if kind.is_float() => {
            kind.float_bits(pick(random, &[0.0, -0.0, 1.0, -1.0, 2.0, 0.1, 3.5, 1e-42, 1e38, f64::NAN]))
        }
        0 => random.u64(..),
        1 => (1_u64 << random.u64(..width)).wrapping_sub(random.u64(..2)),
        2 => (1_u64 << pick(random, &[7, 8, 15, 16, 31, 32, 63])).wrapping_sub(random.u64(..3)),
        3 => u64::MAX << random.u64(..width),
        4 => pick(random, &[8, 16, 24, 32, width - 1, width]),
        _ => random.i64(-2..5) as u64,
    };
    bits & kind.ones()
}

struct Expressions<'f> {
    random: Rng,
    builder: Builder<'f>,
    /// The kinds that this function uses, but for conditions.
    kinds: [Scalar; 3],
    lanes: u8,
    values: Vec<Value>,
}

impl Expressions<'_> {
    fn operand(&mut self, kind: Scalar) -> Value {
        let (ty, random) = (Type::new(kind, self.lanes), &mut self.random);
        let known: Vec<Value> =
            self.values.iter().rev().copied().filter(|&value| self.builder.ty(value) == ty).collect();
        match random.usize(..8) {
            0 if ty.is_vector() => {
                self.builder.function.constant_lanes(ty, (0..ty.lanes).map(|_| edge_case(random, kind)))
            }
            0..=2 => self.builder.constant(ty, edge_case(random, kind)),
            3..=5 => known[0],
            _ => pick(random, &known[..known.len().min(4)]),
        }
    }

    fn step(&mut self) -> Value {
        let (kind, other) = (pick(&mut self.random, &self.kinds), pick(&mut self.random, &self.kinds));
        let [x, y, z, condition] = [kind, kind, kind, Scalar::Bool].map(|kind| self.operand(kind));
        let (random, builder) = (&mut self.random, &mut self.builder);
        match (random.usize(..16), kind) {
            (0 | 1, _) => builder.select(condition, x, y),
            (2, _) if other.is_int() => {
                builder.convert(pick(random, &[Conversion::ZeroExtend, Conversion::SignExtend]), other, condition)
            }
            (3, _) => builder.unary(Not, condition),
            (_, Scalar::Bool) if random.bool() => builder.binary(pick(random, &[And, Or, Xor]), x, y),
            (_, Scalar::Bool) => builder.compare(pick(random, &[Eq, Ne]), x, y),
            (4 | 5, _) if kind.is_float() => builder.compare(pick(random, &[FEq, FNe, FLt, FLe]), x, y),
            (4 | 5, _) => builder.compare(pick(random, &[Eq, Ne, SLt, SLe, ULt, ULe]), x, y),
            (6..=8, _) if other != Scalar::Bool && (other.is_float() || kind.is_int()) => {
                let ways: &[Conversion] = match () {
                    () if kind.is_float() => &[Conversion::FloatResize],
                    () if other.is_float() => &[Conversion::SignedToFloat, Conversion::UnsignedToFloat],
                    () if other < kind => &[Conversion::Truncate],
                    () => &[Conversion::ZeroExtend, Conversion::SignExtend],
                };
                builder.convert(pick(random, ways), other, x)
            }
            (9, _) if kind.is_float() => builder.push(Op::Fma, builder.ty(x), &[x, y, z]),
            (10 | 11, _) if kind.is_float() => builder.unary(pick(random, &[FNeg, FNeg, FAbs, Sqrt]), x),
            _ if kind.is_float() => builder.binary(pick(random, &[FAdd, FSub, FMul, FDiv, FMin, FMax]), x, y),
            (9, Scalar::I64) => builder.binary(PtrAdd, y, x),
            (10, _) if random.bool() => builder.unary(pick(random, &[Not, Neg, Abs, PopCount, LeadingZeros]), x),
            (11 | 12, _) => {
                builder.binary(pick(random, &[SDiv, UDiv, SRem, URem, SMin, SMax, UMin, UMax, RotateLeft]), x, y)
            }
            _ => builder.binary(pick(random, &[Add, Add, Sub, Mul, And, And, Or, Xor, Shl, LShr, AShr]), x, y),
        }
    }
}

/// It takes a scalar and then a vector of each kind, and returns every value that it makes.
fn random_function(seed: u64) -> Function {
    let mut random = Rng::with_seed(seed);
    let lanes = pick(&mut random, &[1, 1, 2]);
    let params: Vec<Type> = [1, lanes].into_iter().flat_map(|lanes| KINDS.map(|kind| Type::new(kind, lanes))).collect();
    let mut function = Function::declare("random", &params, &[]);
    let mut builder = Builder::define(&mut function);
    let params =
        (0..params.len()).map(|index| builder.splat(builder.param(index), if index < KINDS.len() { lanes } else { 1 }));
    let mut values: Vec<Value> = params.collect();
    random.shuffle(&mut values);
    let (first, mixed) = (values.len(), std::array::from_fn(|_| pick(&mut random, &KINDS)));
    let kinds = pick(&mut random, &[mixed, mixed, [Scalar::I32, Scalar::I64, Scalar::I64], [mixed[0]; 3]]);
    let mut expressions = Expressions { random, builder, kinds, lanes, values };
    for _ in 0..24 {
        let value = expressions.step();
        expressions.values.push(value);
    }
    let results = expressions.values.split_off(first);
    expressions.builder.ret(&results);
    function.results = results.iter().map(|&value| function.ty(value)).collect();
    function
}

/// With one pattern for every NaN.
fn results(function: &Function, arguments: &[Lanes]) -> Vec<Lanes> {
    // SAFETY: the function touches no memory.
    let mut results =
        with_interpreter(&Module::default(), |interpreter| unsafe { interpreter.call(function, arguments) });
    for (lanes, ty) in results.iter_mut().zip(&function.results).filter(|(_, ty)| ty.scalar.is_float()) {
        lanes.iter_mut().filter(|bits| ty.scalar.float_value(**bits).is_nan()).for_each(|bits| *bits = u64::MAX);
    }
    results
}

#[test]
fn folding_keeps_every_result() {
    let count = std::env::var("FOLDING_SEEDS").map_or(5000, |count| count.parse().unwrap());
    for seed in 0..count {
        let before = random_function(seed);
        let after = tidy(&before, [Stage::Scalar, Stage::Gang, Stage::Scalar, Stage::Legal][seed as usize % 4]);
        let mut random = Rng::with_seed(seed);
        for _ in 0..12 {
            let lanes = |ty: &Type| (0..ty.lanes).map(|_| edge_case(&mut random, ty.scalar)).collect();
            let arguments: Vec<Lanes> = before.params.iter().map(lanes).collect();
            let wrong =
                results(&before, &arguments).iter().zip(results(&after, &arguments)).position(|(old, new)| *old != new);
            assert!(wrong.is_none(), "seed {seed}: result {wrong:?} differs for {arguments:x?}\n{before}{after}");
        }
    }
}
