//! The `__ir_` functions, by which the built-in library reaches single IR operations.

use ir::{AtomicOp, BinaryOp, Op, Operands, Query, Type, UnaryOp};

use super::number::Element;
use super::operand::Operand;
use super::types::Ty;
use super::{Checked, Sema};
use crate::ast::{Expr, Name};

#[derive(Clone, Copy)]
pub enum Primitive {
    /// With this many operands, all of the first one's type.
    Lanewise(Operation, u8),
    Load,
    Store,
    /// For signed and for unsigned integers.
    Atomic(AtomicOp, AtomicOp),
    CompareSwap,
    Fence,
    Barrier,
    Unlikely,
    SpaceOf,
    WorkItem(Query),
}

#[derive(Clone, Copy)]
pub enum Operation {
    OnIntegers(UnaryOp),
    OnFloats(UnaryOp),
    /// For signed integers, unsigned integers and floats.
    Binary(BinaryOp, BinaryOp, Option<BinaryOp>),
    Fma,
    MulAdd,
}

impl Operation {
    fn op(self, element: Element) -> Option<Op> {
        match self {
            Self::OnIntegers(op) => (!element.is_float()).then_some(Op::Unary(op)),
            Self::OnFloats(op) => element.is_float().then_some(Op::Unary(op)),
            Self::Binary(signed, unsigned, float) => {
                element.choose(Some(signed), Some(unsigned), float).map(Op::Binary)
            }
            Self::Fma => element.is_float().then_some(Op::Fma),
            Self::MulAdd => element.is_float().then_some(Op::MulAdd),
        }
    }
}

impl Primitive {
    /// `name` is without the prefix.
    pub fn named(name: &str) -> Option<Self> {
        let on_integers = |op| Self::Lanewise(Operation::OnIntegers(op), 1);
        let on_floats = |op| Self::Lanewise(Operation::OnFloats(op), 1);
        let binary = |signed, unsigned, float| Self::Lanewise(Operation::Binary(signed, unsigned, float), 2);
        let atomic = |op| Self::Atomic(op, op);
        Some(match name {
            "abs" => on_integers(UnaryOp::Abs),
            "clz" => on_integers(UnaryOp::LeadingZeros),
            "ctz" => on_integers(UnaryOp::TrailingZeros),
            "popcount" => on_integers(UnaryOp::PopCount),
            "fabs" => on_floats(UnaryOp::FAbs),
            "sqrt" => on_floats(UnaryOp::Sqrt),
            "floor" => on_floats(UnaryOp::Floor),
            "ceil" => on_floats(UnaryOp::Ceil),
            "trunc" => on_floats(UnaryOp::Trunc),
            "rint" => on_floats(UnaryOp::Rint),
            "rsqrt" => on_floats(UnaryOp::Rsqrt),
            "rsqrt_estimate" => on_floats(UnaryOp::RsqrtEstimate),
            "recip_estimate" => on_floats(UnaryOp::RecipEstimate),
            "mul_hi" => binary(BinaryOp::SMulHigh, BinaryOp::UMulHigh, None),
            "min" => binary(BinaryOp::SMin, BinaryOp::UMin, Some(BinaryOp::FMin)),
            "max" => binary(BinaryOp::SMax, BinaryOp::UMax, Some(BinaryOp::FMax)),
            "rotate" => binary(BinaryOp::RotateLeft, BinaryOp::RotateLeft, None),
            "fma" => Self::Lanewise(Operation::Fma, 3),
            "mul_add" => Self::Lanewise(Operation::MulAdd, 3),
            "load" => Self::Load,
            "store" => Self::Store,
            "atomic_add" => atomic(AtomicOp::Add),
            "atomic_and" => atomic(AtomicOp::And),
            "atomic_or" => atomic(AtomicOp::Or),
            "atomic_xor" => atomic(AtomicOp::Xor),
            "atomic_exchange" => atomic(AtomicOp::Exchange),
            "atomic_min" => Self::Atomic(AtomicOp::SMin, AtomicOp::UMin),
            "atomic_max" => Self::Atomic(AtomicOp::SMax, AtomicOp::UMax),
            "compare_swap" => Self::CompareSwap,
            "fence" => Self::Fence,
            "barrier" => Self::Barrier,
            "unlikely" => Self::Unlikely,
            "space_of" => Self::SpaceOf,
            "global_id" => Self::WorkItem(Query::GlobalId),
            "local_id" => Self::WorkItem(Query::LocalId),
            "group_id" => Self::WorkItem(Query::GroupId),
            "global_size" => Self::WorkItem(Query::GlobalSize),
            "global_offset" => Self::WorkItem(Query::GlobalOffset),
            "local_size" => Self::WorkItem(Query::LocalSize),
            "enqueued_local_size" => Self::WorkItem(Query::EnqueuedLocalSize),
            "group_count" => Self::WorkItem(Query::GroupCount),
            "dimensions" => Self::WorkItem(Query::Dimensions),
            _ => return None,
        })
    }
}

impl Sema<'_> {
    pub fn primitive_call(&mut self, primitive: Primitive, name: Name, arguments: &[&Expr<'_>]) -> Checked<Operand> {
        let (op, ty, operands): (Op, Ty, Operands) = match primitive {
            Primitive::Lanewise(operation, count) => return self.lanewise_primitive(operation, count, name, arguments),
            Primitive::Load => {
                let [pointer, ty] = self.exactly(name, arguments)?;
                let (pointer, ty) = (self.rvalue(pointer)?, self.type_argument(ty)?);
                self.expect_number(ty, name.location)?;
                (Op::Load(self.expect_pointer(pointer)?.qualifiers.access()), ty, [pointer.value][..].into())
            }
            Primitive::Store => {
                let [pointer, value] = self.values(name, arguments)?;
                self.expect_number(value.ty, value.location)?;
                let access = self.expect_pointer(pointer)?.qualifiers.access();
                (Op::Store(access), Ty::Void, [pointer.value, value.value][..].into())
            }
            Primitive::Atomic(signed, unsigned) => {
                let values = self.values::<2>(name, arguments)?;
                let (element, access, operands) = self.atomic_operands(&values)?;
                (Op::Atomic(if element.is_signed() { signed } else { unsigned }, access), Ty::scalar(element), operands)
            }
            Primitive::CompareSwap => {
                let values = self.values::<3>(name, arguments)?;
                let (element, access, operands) = self.atomic_operands(&values)?;
                (Op::CompareSwap(access), Ty::scalar(element), operands)
            }
            Primitive::Fence => (Op::Fence, Ty::Void, Operands::new()),
            Primitive::Barrier => (Op::Barrier, Ty::Void, Operands::new()),
            Primitive::Unlikely => (Op::Unlikely, Ty::Void, Operands::new()),
            Primitive::SpaceOf => {
                let [pointer] = self.values(name, arguments)?;
                self.expect_pointer(pointer)?;
                (Op::SpaceOf, Ty::INT, [pointer.value][..].into())
            }
            Primitive::WorkItem(query) => {
                match arguments.first().map_or(Ok(0), |first| self.integer_constant(first))? {
                    dimension @ 0..3 => (Op::WorkItem(query, dimension as u8), Ty::ULONG, Operands::new()),
                    _ => return self.error(name.location, "the dimension must be 0, 1 or 2"),
                }
            }
        };
        self.code.location = name.location;
        Ok(Operand::new(ty, self.code.push(op, ty.ir(), &operands), name.location))
    }

    fn lanewise_primitive(
        &mut self,
        operation: Operation,
        count: u8,
        name: Name,
        arguments: &[&Expr<'_>],
    ) -> Checked<Operand> {
        self.expect_argument_count(self.text(name.symbol), name.location, arguments.len(), count.into())?;
        let values = self.arguments(arguments)?;
        let ty = values[0].ty;
        let number = self.expect_number(ty, values[0].location)?;
        let Some(op) = operation.op(number.element).filter(|_| number.ir() != Type::BOOL) else {
            return self.error(name.location, format!("'{}' does not take '{number}'", self.text(name.symbol)));
        };
        if op == Op::Unary(UnaryOp::Abs) && !number.element.is_signed() {
            return Ok(values[0]);
        }
        let convert = |value| Ok(self.convert_implicitly(value, ty)?.value);
        let operands: Operands = values.into_iter().map(convert).collect::<Checked<_>>()?;
        self.code.location = name.location;
        Ok(Operand::new(ty, self.code.lanewise(op, ty.ir(), &operands), name.location))
    }

    /// From a pointer and values: the integer type in memory, the access and the IR's operands.
    fn atomic_operands(&mut self, values: &[Operand]) -> Checked<(Element, ir::Access, Operands)> {
        let pointee = self.expect_pointer(values[0])?;
        let element = if let Ty::Atomic(element) = pointee.ty { Some(element) } else { pointee.ty.integer() };
        let Some(element) = element.filter(|element| (Element::Int..=Element::ULong).contains(element)) else {
            return self.error(values[0].location, "an atomic operation needs a pointer to a 32- or 64-bit integer");
        };
        let mut operands = Operands::from_slice(&[values[0].value]);
        for &value in &values[1..] {
            operands.push(self.convert_implicitly(value, Ty::scalar(element))?.value);
        }
        Ok((element, pointee.qualifiers.access(), operands))
    }
}
