//! Every lane-wise operation on every kind, as scalars and vectors, with each form of operand that has its own path.

use fastrand::Rng;
use weftcl_ir::BinaryOp::*;
use weftcl_ir::Conversion::*;
use weftcl_ir::UnaryOp::*;
use weftcl_ir::{Builder, Edge, Function, Op, Predicate, Scalar, Type, Value, eval};

use crate::harness::*;

/// The most lanes of any machine.
const CHUNK: usize = 16;

/// Where an operand comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Loaded,
    /// With junk above it in its register.
    Truncated,
    /// Extended from this kind, with its sign or not.
    Extended(Scalar, bool),
    /// A splat.
    Uniform,
    Constant(u64),
}

struct Case<'a> {
    op: Op,
    from: Scalar,
    to: Scalar,
    forms: &'a [Form],
}

impl Case<'_> {
    /// The kind of the array behind an operand.
    fn stored_kind(&self, form: Form) -> Scalar {
        match form {
            Form::Truncated => Scalar::I64,
            Form::Extended(kind, _) => kind,
            _ => self.from,
        }
    }

    /// An array for each operand: pairs of edges, then random lanes. The second is the same throughout a chunk,
    /// at first or, if it is uniform, always.
    fn inputs(&self) -> Vec<Vec<u64>> {
        let mut rng = Rng::with_seed(1);
        let kinds: Vec<Scalar> = self.forms.iter().map(|&form| self.stored_kind(form)).collect();
        let mut arrays = vec![edges(kinds[0]), Vec::new(), Vec::new()];
        let run = arrays[0].len().next_multiple_of(CHUNK);
        arrays[0].resize(run, 1);
        if matches!(self.forms.get(1), Some(form) if !matches!(form, Form::Constant(_))) {
            arrays[1] = edges(kinds[1]).into_iter().flat_map(|edge| vec![edge; run]).collect();
            arrays[0] = arrays[0].repeat(arrays[1].len() / run);
        }
        let count = arrays[0].len() + if self.forms.len() == 1 { 4096 } else { 512 };
        for ((array, &kind), &form) in arrays.iter_mut().zip(&kinds).zip(self.forms) {
            while array.len() < count {
                array.extend(vec![random_lane(&mut rng, kind); if form == Form::Uniform { CHUNK } else { 1 }]);
            }
        }
        arrays.truncate(self.forms.len());
        arrays
    }

    fn operand(&self, builder: &mut Builder<'_>, form: Form, lanes: u8, address: Value) -> Value {
        let ty = Type::new(self.stored_kind(form), lanes);
        let loaded = builder.load(if form == Form::Uniform { ty.lane() } else { ty }, GLOBAL, address);
        match form {
            Form::Loaded => loaded,
            Form::Truncated => {
                let bits = builder.convert(Truncate, self.from.as_int(), loaded);
                builder.convert(Bitcast, self.from, bits)
            }
            Form::Extended(_, signed) => {
                builder.convert(if signed { SignExtend } else { ZeroExtend }, self.from, loaded)
            }
            Form::Uniform => builder.splat(loaded, lanes),
            Form::Constant(bits) => builder.constant(ty, bits),
        }
    }

    /// What `operand` makes of a lane in memory.
    fn operand_lane(&self, form: Form, stored: u64) -> u64 {
        let lane = match form {
            Form::Extended(kind, true) => kind.signed(stored) as u64,
            Form::Constant(bits) => bits,
            _ => stored,
        };
        lane & self.from.ones()
    }

    /// The kind in which results are stored. Extending integers shows any junk left above them.
    fn result_kind(&self) -> Scalar {
        if self.to.is_float() { self.to } else { Scalar::I64 }
    }

    /// A loop over `count` elements. The first parameter is the output, and the others are the inputs.
    fn function(&self, lanes: u8, count: usize) -> Function {
        define(|mut builder| {
            let [body, exit] = [(); 2].map(|()| builder.function.add_block());
            let zero = builder.constant(Type::I64, 0);
            builder.jump(Edge::new(body, &[zero]));
            builder.block = body;
            let index = builder.function.add_param(body, Type::I64);
            let element = |builder: &mut Builder<'_>, param: usize, kind: Scalar| {
                let offset = builder.binary_with(Mul, index, kind.bytes().into());
                builder.binary(PtrAdd, builder.param(param), offset)
            };
            let operand = |(position, &form): (usize, &Form)| {
                let address = element(&mut builder, position + 1, self.stored_kind(form));
                self.operand(&mut builder, form, lanes, address)
            };
            let args: Vec<Value> = self.forms.iter().enumerate().map(operand).collect();
            let result = builder.push(self.op, Type::new(self.to, lanes), &args);
            let result = builder.convert(ZeroExtend, self.result_kind(), result);
            let address = element(&mut builder, 0, self.result_kind());
            builder.store(GLOBAL, address, result);
            let next = builder.binary_with(Add, index, lanes.into());
            let again = builder.compare_with(Predicate::ULt, next, count as u64);
            builder.branch(again, Edge::new(body, &[next]), exit);
            builder.block = exit;
            builder.ret(&[zero]);
        })
    }

    fn is_same(&self, x: u64, y: u64) -> bool {
        let keeps_payload = matches!(self.op, Op::Unary(FNeg | FAbs) | Op::Convert(Bitcast));
        let is_nan = |bits| self.to.is_float() && self.to.float_value(bits).is_nan();
        x == y || (!keeps_payload && is_nan(x) && is_nan(y))
    }

    fn is_allowed(&self, operands: &[u64], found: u64) -> bool {
        let expected = eval::lane(self.op, self.from, self.to, operands).expect("the operation is lane-wise");
        let [number, exact] = [found, expected].map(|bits| self.to.float_value(bits));
        let is_subnormal = |bits: u64| bits & self.to.float_bits(f64::INFINITY) == 0;
        self.is_same(found, expected)
            || match self.op {
                Op::Convert(conversion) => !eval::is_in_range(conversion, self.from, self.to, operands[0]),
                Op::Unary(Rsqrt) => exact.is_normal() && root_error(self.to, operands[0], found) <= 2.0,
                Op::Unary(RsqrtEstimate | RecipEstimate) => {
                    let is_tiny = is_subnormal(operands[0]) || is_subnormal(expected.wrapping_sub(1));
                    is_tiny || (number / exact - 1.0).abs() <= 2f64.powi(-10)
                }
                _ => false,
            }
    }

    fn check(&self) {
        let inputs = self.inputs();
        let count = inputs[0].len();
        let arrays = inputs.iter().zip(self.forms).map(|(lanes, &form)| to_bytes(self.stored_kind(form), lanes));
        let arrays: Vec<Vec<u8>> = arrays.collect();
        for machine in Machine::all() {
            let [scalars, vectors] = [1, machine.lanes()].map(|lanes| {
                let mut output = vec![0u8; count * self.result_kind().bytes() as usize];
                let mut arguments = [output.as_mut_ptr() as u64; 4];
                arguments[1..].iter_mut().zip(&arrays).for_each(|(word, array)| *word = array.as_ptr() as u64);
                // SAFETY: the function stays within `count` elements of each array.
                unsafe { machine.compile(&self.function(lanes, count)).run(arguments) };
                from_bytes(self.result_kind(), &output)
            });
            let mut operands = vec![0; inputs.len()];
            for (index, (scalar, vector)) in scalars.into_iter().zip(vectors).enumerate() {
                for ((operand, array), &form) in operands.iter_mut().zip(&inputs).zip(self.forms) {
                    *operand = self.operand_lane(form, array[index]);
                }
                let Self { op, from, to, forms } = self;
                assert!(
                    self.is_same(scalar, vector) && self.is_allowed(&operands, scalar),
                    "{machine:?}: {op:?} from {from:?} to {to:?} of {forms:x?} {operands:x?} gives {scalar:#x} as a \
                     scalar and {vector:#x} as a vector; the interpreter has {:x?}",
                    eval::lane(*op, *from, *to, &operands)
                );
            }
        }
    }
}

/// How many ulps `found` is from `1 / sqrt(x)`, judged by the residual `1 - x * found^2` in twice the precision.
fn root_error(kind: Scalar, x: u64, found: u64) -> f64 {
    let [x, root, below] = [x, found, found.wrapping_sub(1)].map(|bits| kind.float_value(bits));
    let product = x * root;
    let residual = product.mul_add(-root, 1.0) - x.mul_add(root, -product) * root;
    (residual / 2.0 * root / (root - below)).abs()
}

fn check(op: Op, from: Scalar, forms: &[Form]) {
    let to = match op {
        Op::Compare(_) => Scalar::Bool,
        _ => from,
    };
    Case { op, from, to, forms }.check();
}

/// The forms whose upper bits the legaliser knows, or knows that it does not.
fn varying_forms(kind: Scalar) -> Vec<Form> {
    match kind {
        Scalar::I8 | Scalar::I16 | Scalar::F16 => vec![Form::Loaded, Form::Truncated],
        Scalar::I32 => vec![Form::Loaded, Form::Extended(Scalar::I16, false), Form::Extended(Scalar::I16, true)],
        Scalar::I64 => vec![Form::Loaded, Form::Extended(Scalar::I32, false), Form::Extended(Scalar::I32, true)],
        _ => vec![Form::Loaded],
    }
}

fn check_pairs(op: Op, kind: Scalar, constants: &[u64]) {
    for form in varying_forms(kind) {
        check(op, kind, &[form, form]);
    }
    check(op, kind, &[Form::Loaded, Form::Uniform]);
    for &constant in constants {
        check(op, kind, &[Form::Loaded, Form::Constant(constant)]);
    }
}

#[test]
fn integer_arithmetic() {
    for kind in INTEGERS {
        for op in [Not, Neg, Abs, LeadingZeros, TrailingZeros, PopCount] {
            varying_forms(kind).into_iter().for_each(|form| check(Op::Unary(op), kind, &[form]));
        }
        for op in [Add, Sub, Mul, SMulHigh, UMulHigh, SMin, SMax, UMin, UMax, And, Or, Xor] {
            check_pairs(Op::Binary(op), kind, &[5, 0x8765_4321_8765_c3a1]);
        }
    }
}

#[test]
fn shifts() {
    for kind in INTEGERS {
        for op in [Shl, LShr, AShr, RotateLeft] {
            check_pairs(Op::Binary(op), kind, &[0, 1, 8, 31, 32, 63, 65]);
        }
    }
}

#[test]
fn division() {
    for kind in INTEGERS {
        let sign = 1 << (kind.bits() - 1);
        let divisors = [0, 1, 3, 7, 8, 641, 1_000_000_007, sign - 1, sign, sign + 1, !6, !3, !0];
        for op in [SDiv, UDiv, SRem, URem].map(Op::Binary) {
            check_pairs(op, kind, &divisors);
            for form in varying_forms(kind).into_iter().skip(1) {
                [Form::Loaded, Form::Uniform, Form::Constant(7)]
                    .into_iter()
                    .for_each(|by| check(op, kind, &[form, by]));
            }
        }
    }
}

#[test]
fn comparisons() {
    use Predicate::*;
    for kind in stored_kinds() {
        let predicates: &[_] = if kind.is_float() { &[FEq, FNe, FLt, FLe] } else { &[Eq, Ne, SLt, SLe, ULt, ULe] };
        predicates.iter().for_each(|&predicate| check_pairs(Op::Compare(predicate), kind, &[0, !1]));
    }
}

#[test]
fn float_arithmetic() {
    for kind in FLOATS {
        for op in [FNeg, FAbs, Sqrt, Floor, Ceil, Trunc, Rint, Rsqrt, RsqrtEstimate, RecipEstimate] {
            varying_forms(kind).into_iter().for_each(|form| check(Op::Unary(op), kind, &[form]));
        }
        let constants = [0.0, -0.0, 1.5, f64::NAN].map(|number| kind.float_bits(number));
        for op in [FAdd, FSub, FMul, FDiv, FMin, FMax].map(Op::Binary) {
            check_pairs(op, kind, &constants);
            constants.iter().for_each(|&constant| check(op, kind, &[Form::Constant(constant), Form::Loaded]));
        }
        check(Op::Fma, kind, &[Form::Loaded; 3]);
        // A tiny addend decides products that would otherwise be ties.
        check(Op::Fma, kind, &[Form::Loaded, Form::Constant(kind.float_bits(1.5)), Form::Constant(1)]);
    }
}

#[test]
fn conversions() {
    for (from, to) in stored_kinds().flat_map(|from| stored_kinds().map(move |to| (from, to))) {
        let mut conversions = match (from.is_float(), to.is_float()) {
            _ if from == to => continue,
            (true, true) => vec![FloatResize],
            (true, false) => vec![FloatToSigned, FloatToUnsigned],
            (false, true) => vec![SignedToFloat, UnsignedToFloat],
            (false, false) if from > to => vec![Truncate],
            (false, false) => vec![ZeroExtend, SignExtend],
        };
        conversions.extend((from.bits() == to.bits()).then_some(Bitcast));
        for op in conversions.into_iter().map(Op::Convert) {
            varying_forms(from).into_iter().for_each(|form| Case { op, from, to, forms: &[form] }.check());
        }
    }
}
