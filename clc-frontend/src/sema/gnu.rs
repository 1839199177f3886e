//! The `__builtin_` functions of GCC and clang that kernels use.

use ir::{BinaryOp, Op, Predicate, Type, UnaryOp, Value};

use super::code::LaneIndices;
use super::number::{Element, Number};
use super::operand::{Kind, Operand};
use super::types::Ty;
use super::{Checked, Sema};
use crate::ast::{BinaryOperator, Expr, Name};

/// The library's functions on `double` that have a built-in of the same name, and one for `float` with an `f` added.
const MATH: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "exp10",
    "expm1",
    "fabs",
    "fdim",
    "floor",
    "fma",
    "fmax",
    "fmin",
    "fmod",
    "hypot",
    "lgamma",
    "log",
    "log10",
    "log1p",
    "log2",
    "logb",
    "nextafter",
    "pow",
    "remainder",
    "rint",
    "round",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tgamma",
    "trunc",
];

/// The library's functions that have a built-in of the same name for every floating type.
const CLASSIFIERS: &[&str] = &["isnan", "isinf", "isfinite", "isnormal", "signbit", "isunordered"];

#[derive(Clone, Copy)]
pub enum Bits {
    Count(UnaryOp),
    Parity,
    FirstSet,
    Abs,
    SwapBytes,
    Reverse,
    RotateLeft,
    RotateRight,
}

#[derive(Clone, Copy)]
pub enum Gnu {
    Expect,
    /// Evaluates its arguments, and does nothing.
    Prefetch,
    /// Does not even evaluate its argument.
    Assume,
    AssumeAligned,
    Unreachable,
    ConstantP,
    TypesCompatibleP,
    ChooseExpr,
    AsType,
    ConvertVector,
    ShuffleVector,
    Infinity(Element),
    Nan(Element),
    Bits(Bits, Element),
    Overflow(BinaryOperator),
    Memcpy,
    Memset,
    /// An index into [`MATH`], and the type of the arguments.
    Math(u8, Element),
    /// An index into [`CLASSIFIERS`].
    Classify(u8),
}

/// The answer to `__has_builtin`.
pub fn has_builtin(name: &str) -> bool {
    matches!(name, "__builtin_offsetof" | "__builtin_printf") || Gnu::named(name).is_some()
}

impl Gnu {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("__builtin_")?;
        Some(match name {
            "expect" => Self::Expect,
            "prefetch" => Self::Prefetch,
            "assume" => Self::Assume,
            "assume_aligned" => Self::AssumeAligned,
            "unreachable" | "trap" => Self::Unreachable,
            "constant_p" => Self::ConstantP,
            "types_compatible_p" => Self::TypesCompatibleP,
            "choose_expr" => Self::ChooseExpr,
            "astype" => Self::AsType,
            "convertvector" => Self::ConvertVector,
            "shufflevector" => Self::ShuffleVector,
            "inf" | "huge_val" => Self::Infinity(Element::Double),
            "inff" | "huge_valf" => Self::Infinity(Element::Float),
            "nan" => Self::Nan(Element::Double),
            "nanf" => Self::Nan(Element::Float),
            "abs" => Self::Bits(Bits::Abs, Element::Int),
            "labs" | "llabs" => Self::Bits(Bits::Abs, Element::Long),
            "add_overflow" => Self::Overflow(BinaryOperator::Add),
            "sub_overflow" => Self::Overflow(BinaryOperator::Subtract),
            "mul_overflow" => Self::Overflow(BinaryOperator::Multiply),
            "memcpy" => Self::Memcpy,
            "memset" => Self::Memset,
            _ => return Self::bit_function(name).or_else(|| Self::math_function(name)),
        })
    }

    fn bit_function(name: &str) -> Option<Self> {
        let stem = name.trim_end_matches(|letter: char| letter == 'l' || letter.is_ascii_digit());
        let element = match &name[stem.len()..] {
            "8" => Element::UChar,
            "16" => Element::UShort,
            "" | "32" => Element::UInt,
            "l" | "ll" | "64" => Element::ULong,
            _ => return None,
        };
        let operation = match (stem, name.ends_with(|letter: char| letter.is_ascii_digit())) {
            ("clz", false) => Bits::Count(UnaryOp::LeadingZeros),
            ("ctz", false) => Bits::Count(UnaryOp::TrailingZeros),
            ("popcount", false) => Bits::Count(UnaryOp::PopCount),
            ("parity", false) => Bits::Parity,
            ("ffs", false) => Bits::FirstSet,
            ("bswap", true) => Bits::SwapBytes,
            ("bitreverse", true) => Bits::Reverse,
            ("rotateleft", true) => Bits::RotateLeft,
            ("rotateright", true) => Bits::RotateRight,
            _ => return None,
        };
        Some(Self::Bits(operation, element))
    }

    fn math_function(name: &str) -> Option<Self> {
        let index = |list: &[&str], name| list.iter().position(|&known| known == name).map(|index| index as u8);
        let double = index(MATH, name).map(|index| Self::Math(index, Element::Double));
        let float = || Some(Self::Math(index(MATH, name.strip_suffix('f')?)?, Element::Float));
        double.or_else(float).or_else(|| index(CLASSIFIERS, name).map(Self::Classify))
    }
}

impl<'a> Sema<'a> {
    pub fn gnu_call(&mut self, builtin: Gnu, name: Name, arguments: &[&Expr<'_>]) -> Checked<Operand> {
        let location = name.location;
        match builtin {
            Gnu::Expect => {
                let [value, usual] = self.values(name, arguments)?;
                let (value, usual) =
                    (self.convert_implicitly(value, Ty::LONG)?, self.convert_implicitly(usual, Ty::LONG)?);
                let kind = self.code.as_constant(usual.value).map_or(Kind::Value, |usual| Kind::Expected(usual != 0));
                Ok(Operand { kind, ..value })
            }
            Gnu::Prefetch => self.arguments(arguments).map(|_| Operand::void(location)),
            Gnu::Assume => self.unevaluated(|sema| sema.values::<1>(name, arguments)).map(|_| Operand::void(location)),
            Gnu::AssumeAligned => {
                let [pointer, _] = self.values(name, &arguments[..arguments.len().min(2)])?;
                self.void_pointer(pointer)
            }
            Gnu::Unreachable => {
                self.code.push(Op::Unlikely, Type::VOID, &[]);
                self.code.return_anything();
                self.code.detach();
                Ok(Operand::void(location))
            }
            Gnu::ConstantP => {
                let [operand] = self.unevaluated(|sema| sema.values(name, arguments))?;
                let is_constant = operand.ty != Ty::Void && self.code.is_constant(operand.value);
                Ok(self.integer(Ty::INT, is_constant.into(), location))
            }
            Gnu::TypesCompatibleP => {
                let [first, second] = self.exactly(name, arguments)?;
                let (first, second) = (self.type_argument(first)?, self.type_argument(second)?);
                Ok(self.integer(Ty::INT, self.types.are_compatible(first, second).into(), location))
            }
            Gnu::ChooseExpr => {
                let [condition, first, second] = self.exactly(name, arguments)?;
                let chosen = if self.integer_constant(condition)? != 0 { first } else { second };
                self.expression(chosen)
            }
            Gnu::AsType | Gnu::ConvertVector => {
                let [operand, ty] = self.exactly(name, arguments)?;
                let (operand, ty) = (self.rvalue(operand)?, self.type_argument(ty)?);
                match builtin {
                    Gnu::AsType => self.reinterpret(operand, ty, location),
                    _ => self.convert_vector(operand, ty, name),
                }
            }
            Gnu::ShuffleVector => self.shuffle_vector(name, arguments),
            Gnu::Infinity(element) | Gnu::Nan(element) => {
                let (ty, number) =
                    (Ty::scalar(element), if matches!(builtin, Gnu::Nan(_)) { f64::NAN } else { f64::INFINITY });
                Ok(Operand::new(ty, self.code.unplaced().float(ty.ir(), number), location))
            }
            Gnu::Bits(operation, element) => self.bit_function(operation, element, name, arguments),
            Gnu::Overflow(operator) => self.checked_arithmetic(operator, name, arguments),
            Gnu::Memcpy | Gnu::Memset => {
                let [target, source, size] = self.values(name, arguments)?;
                let size = self.convert_implicitly(size, Ty::ULONG)?.value;
                let access = self.expect_pointer(target)?.qualifiers.access();
                if matches!(builtin, Gnu::Memcpy) {
                    let op = Op::Copy { target: access, source: self.expect_pointer(source)?.qualifiers.access() };
                    self.code.push(op, Type::VOID, &[target.value, source.value, size]);
                } else {
                    let byte = self.convert_implicitly(source, Ty::CHAR)?.value;
                    self.fill_bytes(access, target.value, byte, size);
                }
                self.void_pointer(target)
            }
            Gnu::Math(index, element) => self.forward(MATH[usize::from(index)], Some(element), name, arguments),
            Gnu::Classify(index) => self.forward(CLASSIFIERS[usize::from(index)], None, name, arguments),
        }
    }

    fn void_pointer(&mut self, pointer: Operand) -> Checked<Operand> {
        let mut pointee = self.expect_pointer(pointer)?;
        pointee.ty = Ty::Void;
        Ok(Operand { ty: self.types.pointer_to(pointee), ..pointer })
    }

    /// Calls the library's `function`, with the arguments converted to `element` if there is one.
    fn forward(
        &mut self,
        function: &'a str,
        element: Option<Element>,
        name: Name,
        arguments: &[&Expr<'_>],
    ) -> Checked<Operand> {
        let mut values = self.arguments(arguments)?;
        for value in &mut values {
            *value = self.convert_implicitly(*value, element.map_or(value.ty, Ty::scalar))?;
        }
        match self.library_set(function) {
            Some(set) => self.call_function(set, function, &values, name.location),
            None => self.error(name.location, format!("the library has no '{function}'")),
        }
    }

    fn convert_vector(&mut self, operand: Operand, ty: Ty, name: Name) -> Checked<Operand> {
        let (from, to) = (self.expect_number(operand.ty, operand.location)?, self.expect_number(ty, name.location)?);
        if from.lanes != to.lanes {
            return self.error(name.location, format!("'{from}' and '{to}' have different numbers of elements"));
        }
        self.code.location = name.location;
        Ok(Operand::new(ty, self.converted(operand, to), name.location))
    }

    fn shuffle_vector(&mut self, name: Name, arguments: &[&Expr<'_>]) -> Checked<Operand> {
        let (vectors, indices) = arguments.split_at(arguments.len().min(2));
        let [first, second] = self.values(name, vectors)?;
        let is_valid = first.ty == second.ty && Number::is_vector_width(indices.len() as u64);
        let Some(vector) = first.ty.vector().filter(|_| is_valid) else {
            return self.error(name.location, "a shuffle takes two vectors of one type and 2, 3, 4, 8 or 16 indices");
        };
        let lane = |index: &&Expr<'_>| match self.integer_constant(index)? {
            lane if (-1..2 * i128::from(vector.lanes)).contains(&lane) => Ok(lane.max(0) as u64),
            _ => self.error(index.location, "the index is outside the vectors"),
        };
        let lanes: LaneIndices = indices.iter().map(lane).collect::<Checked<_>>()?;
        let value = self.code.plain().shuffle(first.value, second.value, &lanes);
        Ok(Operand::new(Ty::Number(vector.with_lanes(lanes.len() as u8)), value, name.location))
    }

    fn bit_function(
        &mut self,
        operation: Bits,
        element: Element,
        name: Name,
        arguments: &[&Expr<'_>],
    ) -> Checked<Operand> {
        let count = if matches!(operation, Bits::RotateLeft | Bits::RotateRight) { 2 } else { 1 };
        self.expect_argument_count(self.text(name.symbol), name.location, arguments.len(), count)?;
        let ty = Ty::scalar(element);
        let mut operands = ir::Operands::new();
        for argument in self.arguments(arguments)? {
            operands.push(self.convert_implicitly(argument, ty)?.value);
        }
        let (x, code) = (operands[0], &mut self.code);
        code.location = name.location;
        let value = match operation {
            Bits::Count(op) => code.unary(op, x),
            Bits::Abs => code.unary(UnaryOp::Abs, x),
            Bits::Parity => {
                let ones = code.unary(UnaryOp::PopCount, x);
                code.binary_with(BinaryOp::And, ones, 1)
            }
            Bits::FirstSet => {
                let (zeros, has_one) = (code.unary(UnaryOp::TrailingZeros, x), code.is_nonzero(x));
                let position = code.binary_with(BinaryOp::Add, zeros, 1);
                code.select(has_one, position, x)
            }
            Bits::SwapBytes => self.reverse_groups(x, 8),
            Bits::Reverse => self.reverse_groups(x, 1),
            Bits::RotateLeft => code.binary(BinaryOp::RotateLeft, x, operands[1]),
            Bits::RotateRight => {
                let left = code.unary(UnaryOp::Neg, operands[1]);
                code.binary(BinaryOp::RotateLeft, x, left)
            }
        };
        let result = if matches!(operation, Bits::Count(_) | Bits::Parity | Bits::FirstSet) { Ty::INT } else { ty };
        self.convert_implicitly(Operand::new(ty, value, name.location), result)
    }

    /// Reverses the order of groups of `bits` bits, by swapping ever larger neighbours.
    fn reverse_groups(&mut self, mut x: Value, bits: u32) -> Value {
        let width = self.code.ty(x).scalar.bits();
        for shift in (bits.ilog2()..width.ilog2()).map(|exponent| 1_u64 << exponent) {
            let lower_groups = u64::MAX / ((1 << shift) + 1);
            let upper = self.code.binary_with(BinaryOp::LShr, x, shift);
            let [lower, upper] = [x, upper].map(|groups| self.code.binary_with(BinaryOp::And, groups, lower_groups));
            let raised = self.code.binary_with(BinaryOp::Shl, lower, shift);
            x = self.code.binary(BinaryOp::Or, raised, upper);
        }
        x
    }

    /// Computes in 128 bits, as a low and a high word, and tells whether the result's type loses any of them.
    fn checked_arithmetic(
        &mut self,
        operator: BinaryOperator,
        name: Name,
        arguments: &[&Expr<'_>],
    ) -> Checked<Operand> {
        let [left, right, pointer] = self.values(name, arguments)?;
        let place = self.dereference(pointer, pointer.location)?;
        if [left.ty, right.ty, place.ty].iter().any(|ty| ty.integer().is_none()) {
            return self.error(name.location, format!("'{}' works on integers", self.text(name.symbol)));
        }
        let [(x, x_high), (y, y_high)] = [left, right].map(|operand| self.widen_to_words(operand));
        let code = &mut self.code;
        let (low, high) = if operator == BinaryOperator::Multiply {
            let terms = [code.binary(BinaryOp::Mul, x, y_high), code.binary(BinaryOp::Mul, x_high, y)];
            let carried = code.binary(BinaryOp::UMulHigh, x, y);
            (
                code.binary(BinaryOp::Mul, x, y),
                terms.into_iter().fold(carried, |sum, term| code.binary(BinaryOp::Add, sum, term)),
            )
        } else {
            let op = if operator == BinaryOperator::Add { BinaryOp::Add } else { BinaryOp::Sub };
            let (low, high) = (code.binary(op, x, y), code.binary(op, x_high, y_high));
            let carries = if op == BinaryOp::Add {
                code.compare(Predicate::ULt, low, x)
            } else {
                code.compare(Predicate::ULt, x, y)
            };
            let carry = code.convert(ir::Conversion::ZeroExtend, ir::Scalar::I64, carries);
            (low, code.binary(op, high, carry))
        };
        let stored = self.convert_implicitly(Operand::new(Ty::ULONG, low, name.location), place.ty)?;
        self.write(place, stored);
        let (kept, kept_high) = self.widen_to_words(stored);
        let [low, high] =
            [(low, kept), (high, kept_high)].map(|(exact, kept)| self.code.compare(Predicate::Ne, exact, kept));
        Ok(Operand::new(Ty::BOOL, self.code.binary(BinaryOp::Or, low, high), name.location))
    }

    fn widen_to_words(&mut self, integer: Operand) -> (Value, Value) {
        let low = self.as_index(integer);
        match integer.ty.integer().is_some_and(Element::is_signed) {
            true => (low, self.code.binary_with(BinaryOp::AShr, low, 63)),
            false => (low, self.code.constant(Type::I64, 0)),
        }
    }

    fn fill_bytes(&mut self, access: ir::Access, start: Value, byte: Value, size: Value) {
        let code = &mut self.code;
        if code.as_constant(byte) == Some(0) {
            code.push(Op::Clear(access), Type::VOID, &[start, size]);
            return;
        }
        let [test, body, exit] = std::array::from_fn(|_| code.add_block());
        let (zero, index) = (code.constant(Type::I64, 0), code.function.add_param(test, Type::I64));
        code.jump(ir::Edge::new(test, &[zero]));
        code.block = test;
        let has_more = code.compare(Predicate::ULt, index, size);
        code.branch(has_more, body, exit);
        code.block = body;
        let (address, next) = (code.advance(start, index, 1), code.binary_with(BinaryOp::Add, index, 1));
        code.store(access, address, byte);
        code.jump(ir::Edge::new(test, &[next]));
        code.block = exit;
    }
}
