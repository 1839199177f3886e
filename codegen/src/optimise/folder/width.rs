//! Rules for conversions, and the narrowing of 64-bit arithmetic, whose lanes cost double, to 32 bits.
//!
//! A 64-bit value that is known to fit is kept as the extension of a 32-bit one: by sign wherever that serves.

use weftcl_ir::BinaryOp::{self, *};
use weftcl_ir::Conversion::{self, *};
use weftcl_ir::{Op, Operands, Predicate, Scalar, Type, UnaryOp, Value};

use super::Folder;
use crate::optimise::range::Range;

/// How many operations deep a truncation is pushed.
const TRUNCATION_DEPTH: u32 = 5;

impl Folder<'_> {
    pub(super) fn simplify_conversion(&mut self, conversion: Conversion, ty: Type, x: Value) -> Option<Value> {
        let (from, to) = (self.ty(x).scalar, ty.scalar);
        if conversion == Bitcast && self.is_constant(x) {
            return self.simplify_lanes(Op::Convert(Bitcast), ty, &[x]);
        }
        if conversion == Bitcast {
            // Legal code relies on the bitcasts beside its `F16` values.
            let source = self.operand_of(Op::Convert(Bitcast), x).filter(|_| self.may_rewrite() || from.bits() >= 32);
            return match source.unwrap_or(x) {
                same if self.ty(same) == ty => Some(same),
                source => (source != x && self.may_rewrite()).then(|| self.make(Op::Convert(Bitcast), ty, &[source])),
            };
        }
        if !self.may_rewrite() {
            return None;
        }
        let is_natural = self.range(x).low >= 0;
        let inner = match self.op(x) {
            Op::Convert(inner) => Some((inner, self.function.args(x)[0])),
            _ => None,
        };
        Some(match (conversion, inner) {
            (FloatResize, _) => return self.simplify_resize(to, x),
            (Truncate, Some((first @ (Truncate | ZeroExtend | SignExtend), source))) => self.resize(first, to, source),
            (Truncate, _) => return self.push_truncation(to, x),
            (ZeroExtend | SignExtend, Some((Truncate, source))) if self.range(source).survives(conversion, from) => {
                self.resize(conversion, to, source)
            }
            (ZeroExtend, Some((Truncate, source))) if self.ty(source) == ty => {
                self.binary_with(And, source, from.ones())
            }
            // Lanes narrower than 32 bits go through 32, which is what lets 64-bit arithmetic narrow.
            (ZeroExtend | SignExtend, Some((first @ (ZeroExtend | SignExtend), source)))
                if from != Scalar::I32 && (first == ZeroExtend || conversion == SignExtend) =>
            {
                self.convert(first, to, source)
            }
            (ZeroExtend | SignExtend, _) if to == Scalar::I64 && matches!(from, Scalar::I8 | Scalar::I16) => {
                let word = self.convert(conversion, Scalar::I32, x);
                self.convert(SignExtend, to, word)
            }
            (ZeroExtend, _) if is_natural && from == Scalar::I32 => self.convert(SignExtend, to, x),
            (UnsignedToFloat, _) if is_natural => self.convert(SignedToFloat, to, x),
            (SignedToFloat, _) if from == Scalar::I64 && self.range(x).survives(SignExtend, Scalar::I32) => {
                let word = self.convert(Truncate, Scalar::I32, x);
                self.convert(SignedToFloat, to, word)
            }
            (SignedToFloat, Some((ZeroExtend, source))) if self.ty(source).scalar == Scalar::I32 => {
                self.convert(UnsignedToFloat, to, source)
            }
            _ => return None,
        })
    }

    /// Truncates, or extends in the given way.
    pub fn resize(&mut self, extension: Conversion, to: Scalar, x: Value) -> Value {
        self.convert(if to.bits() < self.ty(x).scalar.bits() { Truncate } else { extension }, to, x)
    }

    fn push_truncation(&mut self, to: Scalar, x: Value) -> Option<Value> {
        let unmasked = self.operand_and_bits(And, x).filter(|&(_, mask)| mask & to.ones() == to.ones());
        if let Some(kept) = unmasked.map(|(source, _)| source).or(self.visible_part(x, to.ones())) {
            return Some(self.convert(Truncate, to, kept));
        }
        if to != Scalar::I32 || !self.keeps_low_bits(x) || !self.truncates_freely(x, TRUNCATION_DEPTH) {
            return None;
        }
        let inst = self.function.values[x].clone();
        Some(self.in_32_bits(inst.op, inst.ty, &inst.args))
    }

    /// Whether the lower 32 bits of a 64-bit result need only those of the operands.
    fn keeps_low_bits(&self, value: Value) -> bool {
        match self.op(value) {
            Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Unary(UnaryOp::Neg | UnaryOp::Not) => true,
            _ => self.operand_and_bits(Shl, value).is_some_and(|(_, count)| count < 32),
        }
    }

    fn truncates_freely(&self, value: Value, depth: u32) -> bool {
        self.is_extended(value)
            || matches!(self.op(value), Op::Param | Op::WorkItem(..))
            || depth > 0
                && self.keeps_low_bits(value)
                && self.function.args(value).iter().all(|&operand| self.truncates_freely(operand, depth - 1))
    }

    fn is_extended(&self, value: Value) -> bool {
        self.is_constant(value) || matches!(self.op(value), Op::Convert(ZeroExtend | SignExtend))
    }

    /// The operation with `I32` for `I64`, on truncated operands.
    fn in_32_bits(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let narrow = |kind| if kind == Scalar::I64 { Scalar::I32 } else { kind };
        let args: Operands = args.iter().map(|&x| self.convert(Truncate, narrow(self.ty(x).scalar), x)).collect();
        self.make(op, ty.with_scalar(narrow(ty.scalar)), &args)
    }

    /// The extension from 32 bits that all these values survive.
    fn shared_extension(&self, values: &[Value]) -> Option<Conversion> {
        let survive = |&extension: &Conversion| values.iter().all(|&x| self.range(x).survives(extension, Scalar::I32));
        [SignExtend, ZeroExtend].into_iter().find(survive)
    }

    /// Does a 64-bit operation in 32 bits, if its result has this range.
    pub(super) fn narrow(&mut self, op: Op, ty: Type, args: &[Value], range: Range) -> Option<Value> {
        if ty.scalar != Scalar::I64 {
            return None;
        }
        let mut extension = [SignExtend, ZeroExtend].into_iter().find(|&way| range.survives(way, Scalar::I32))?;
        let are_extended = |values: &[Value]| values.iter().all(|&x| self.is_extended(x));
        let op = match op {
            Op::WorkItem(..) if extension == SignExtend => op,
            Op::Select if are_extended(&args[1..]) => op,
            Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Unary(UnaryOp::Neg | UnaryOp::Not)
                if are_extended(args) =>
            {
                op
            }
            Op::Binary(Shl) if are_extended(args) && self.is_small_count(args[1]) => op,
            Op::Binary(binary) if are_extended(args) || matches!(binary, SDiv | UDiv | SRem | URem) => {
                let (narrow, way) = self.narrow_ordered(binary, args)?;
                if !range.survives(way, Scalar::I32) {
                    return None;
                }
                extension = way;
                Op::Binary(narrow)
            }
            _ => return None,
        };
        let word = self.in_32_bits(op, ty, args);
        Some(self.convert(extension, Scalar::I64, word))
    }

    fn is_small_count(&self, count: Value) -> bool {
        self.range(count).low >= 0 && self.range(count).high < 32
    }

    /// For operations that see the upper bits: the 32-bit one that does the same, and how to extend its result.
    fn narrow_ordered(&self, op: BinaryOp, args: &[Value]) -> Option<(BinaryOp, Conversion)> {
        let extension = self.shared_extension(args)?;
        let are_natural = args.iter().all(|&x| self.range(x).low >= 0);
        let narrow = match (op, extension) {
            (LShr | AShr, _) if !self.is_small_count(args[1]) => return None,
            (SDiv | SRem | AShr | SMin | SMax | UMin | UMax, SignExtend) => op,
            (UDiv | URem | LShr | UMin | UMax, _) if are_natural => op,
            (SDiv, _) => UDiv,
            (SRem, _) => URem,
            (SMin, _) => UMin,
            (SMax, _) => UMax,
            _ => return None,
        };
        Some((narrow, extension))
    }

    pub(super) fn narrow_compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        if ty.scalar != Scalar::I64 || !self.is_extended(x) || !self.is_extended(y) {
            return None;
        }
        let predicate = match (predicate, self.shared_extension(&[x, y])?) {
            (Predicate::SLt, ZeroExtend) => Predicate::ULt,
            (Predicate::SLe, ZeroExtend) => Predicate::ULe,
            _ => predicate,
        };
        Some(self.in_32_bits(Op::Compare(predicate), ty.mask(), &[x, y]))
    }

    /// If all these integers are constants or one kind of extension from one of `kinds`: that extension, its
    /// operand's kind, and the narrow values. Makes no instruction.
    pub fn common_extension(&mut self, values: &[Value], kinds: &[Scalar]) -> Option<(Conversion, Scalar, Operands)> {
        let ty = self.ty(values[0]);
        if !ty.scalar.is_int() || !values.iter().all(|&x| self.is_extended(x)) {
            return None;
        }
        let ways = kinds.iter().filter(|kind| kind.bits() < ty.scalar.bits());
        let (extension, kind) =
            ways.flat_map(|&kind| [(SignExtend, kind), (ZeroExtend, kind)]).find(|&(way, kind)| {
                values.iter().all(|&x| match self.operand_of(Op::Convert(way), x) {
                    Some(source) => self.ty(source).scalar == kind,
                    None => self.bits(x).is_some() && self.range(x).survives(way, kind),
                })
            })?;
        let narrow = values.iter().map(|&x| match self.bits(x) {
            Some(bits) => self.constant(ty.with_scalar(kind), bits),
            None => self.function.args(x)[0],
        });
        Some((extension, kind, narrow.collect()))
    }
}
