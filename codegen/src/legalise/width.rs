//! How many bits of an integer matter, judged from the instructions that made it.

use cranelift_entity::PrimaryMap;
use weftcl_ir::{BinaryOp, Conversion, Function, Op, UnaryOp, Value};

use super::expander::Expander;

/// Every lane equals the zero extension of its lowest `unsigned` bits, and the sign extension of its lowest `signed`.
#[derive(Clone, Copy)]
pub struct Width {
    pub unsigned: u32,
    pub signed: u32,
}

impl Width {
    const FULL: Self = Self::unsigned(64);

    const fn unsigned(bits: u32) -> Self {
        Self { unsigned: bits, signed: bits + 1 }
    }

    const fn signed(bits: u32) -> Self {
        Self { unsigned: 64, signed: bits }
    }

    fn either(self, other: Self) -> Self {
        Self { unsigned: self.unsigned.max(other.unsigned), signed: self.signed.max(other.signed) }
    }
}

impl Expander<'_> {
    /// Operands are numbered before their users, so the table of answers grows in order, as far as it is asked.
    pub fn width(&self, value: Value) -> Width {
        let (function, mut widths) = (&*self.out.function, self.widths.borrow_mut());
        while !widths.is_valid(value) {
            let next = widths.next_key();
            let (found, bits) = (from_definition(function, &widths, next), function.ty(next).scalar.bits());
            widths.push(Width {
                unsigned: found.unsigned.min(bits),
                signed: found.signed.min(found.unsigned + 1).min(bits),
            });
        }
        widths[value]
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.width(value).unsigned < self.bits(value)
    }
}

fn from_definition(function: &Function, widths: &PrimaryMap<Value, Width>, value: Value) -> Width {
    let (args, scalar) = (function.args(value), function.ty(value).scalar);
    let operand = |index: usize| widths[args[index]];
    let of_constant = |bits: u64| {
        let number = scalar.signed(bits);
        Width { unsigned: 64 - bits.leading_zeros(), signed: 65 - (number ^ (number >> 63)).leading_zeros() }
    };
    match function.op(value) {
        Op::Const(bits) => of_constant(bits),
        Op::ConstLanes(list) => {
            function.lane_list(list).iter().map(|&bits| of_constant(bits)).fold(Width::unsigned(0), Width::either)
        }
        Op::Load(access) | Op::MaskedLoad(access) | Op::Gather { access, .. } => match access.extension {
            Some(extension) if extension.is_signed() => Width::signed(extension.bytes() * 8),
            Some(extension) => Width::unsigned(extension.bytes() * 8),
            None => Width::FULL,
        },
        Op::Convert(Conversion::ZeroExtend) => Width::unsigned(operand(0).unsigned),
        Op::Convert(Conversion::SignExtend) => match operand(0) {
            source if source.unsigned < function.ty(args[0]).scalar.bits() => source,
            source => Width::signed(source.signed),
        },
        Op::Convert(Conversion::Truncate) | Op::Splat | Op::Extract(_) | Op::Half(_) | Op::Permute => operand(0),
        Op::Concat | Op::Shuffle(_) | Op::Insert(_) => operand(0).either(operand(1)),
        Op::Build => args.iter().map(|&lane| widths[lane]).fold(Width::unsigned(0), Width::either),
        Op::Select => operand(1).either(operand(2)),
        Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::PopCount) => Width::unsigned(7),
        Op::Unary(UnaryOp::Abs) => Width::unsigned(operand(0).signed),
        Op::Binary(op) => {
            let count = function.as_constant(args[1]).map(|count| count as u32 % scalar.bits());
            of_binary(op, operand(0), operand(1), count, scalar.bits())
        }
        _ => Width::FULL,
    }
}

fn of_binary(op: BinaryOp, x: Width, y: Width, count: Option<u32>, bits: u32) -> Width {
    use BinaryOp::*;
    let either = x.either(y);
    match (op, count) {
        (And | UMin, _) => Width { unsigned: x.unsigned.min(y.unsigned), signed: either.signed },
        (Or | Xor | UMax | SMin | SMax, _) => either,
        (Add, _) => Width { unsigned: either.unsigned + 1, signed: either.signed + 1 },
        (Sub, _) => Width::signed(either.signed + 1),
        (Mul, _) => Width { unsigned: x.unsigned + y.unsigned, signed: x.signed + y.signed },
        (Shl, Some(count)) => Width { unsigned: x.unsigned + count, signed: x.signed + count },
        (LShr, _) => Width::unsigned(x.unsigned.saturating_sub(count.unwrap_or(0))),
        (AShr, _) if x.unsigned < bits => Width::unsigned(x.unsigned.saturating_sub(count.unwrap_or(0))),
        (AShr, _) => Width::signed(x.signed.saturating_sub(count.unwrap_or(0)).max(1)),
        _ => Width::FULL,
    }
}
