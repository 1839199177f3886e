//! Rules for addresses and loads. Constants float out of an address to one `PtrAdd` at the top, so that neighbouring
//! accesses share a base and differ by a displacement.

use cranelift_entity::EntityRef;
use weftcl_ir::BinaryOp::{self, *};
use weftcl_ir::abi::SMALL_ALLOCATION;
use weftcl_ir::{Conversion, GlobalData, Op, Scalar, Space, Type, Value};

use super::Folder;
use crate::optimise::Stage;
use crate::optimise::edit::split_address;

/// How many operations deep a constant is looked for.
const SEARCH_DEPTH: u32 = 7;

/// Globals with more relocations are not searched for the one that a load reads.
const MAX_RELOCATIONS: usize = 256;

impl Folder<'_> {
    pub(super) fn simplify_address(&mut self, op: BinaryOp, address: Value, offset: Value) -> Option<Value> {
        let kind = self.ty(offset).scalar;
        let displaced = self.operand_and_bits(PtrAdd, address);
        match (self.bits(offset), displaced) {
            (Some(0), _) => return Some(address),
            (Some(bits), Some((base, earlier))) => {
                return Some(self.binary_with(PtrAdd, base, earlier.wrapping_add_signed(kind.signed(bits))));
            }
            _ if !self.may_rewrite() => return None,
            (Some(bits), None) => {
                return (op == PtrOffset).then(|| self.binary_with(PtrAdd, address, kind.signed(bits) as u64));
            }
            (None, _) => {}
        }
        let may_move = |&(_, constant): &(Value, i64)| op == PtrAdd || constant.unsigned_abs() < SMALL_ALLOCATION / 4;
        let split = self.split_constant(offset, SEARCH_DEPTH).filter(may_move);
        let ((base, earlier), (rest, constant)) = (displaced.unwrap_or((address, 0)), split.unwrap_or((offset, 0)));
        let scaled = self.as_scaled_index(op, rest);
        if split.is_none() && displaced.is_none() && scaled.is_none() {
            return None;
        }
        let (op, rest) = scaled.map_or((op, rest), |scaled| (PtrAdd, scaled));
        let ty = self.ty(address);
        // Splitting again could move a second constant, and both together might be too large.
        let moved = match self.bits(rest) {
            Some(_) => self.binary(op, base, rest),
            None => self.number(Op::Binary(op), ty, &[base, rest], self.range_of(Op::Binary(op), ty, &[base, rest])),
        };
        Some(self.binary_with(PtrAdd, moved, earlier.wrapping_add_signed(constant)))
    }

    /// A scalar offset that was shifted in 32 bits without overflow, shifted in 64 instead: addressing modes do that.
    fn as_scaled_index(&mut self, op: BinaryOp, offset: Value) -> Option<Value> {
        let narrow = match op {
            PtrOffset => Some(offset).filter(|_| self.stage() == Stage::Gang),
            _ => self.operand_of(Op::Convert(Conversion::SignExtend), offset),
        };
        let (index, count) =
            self.operand_and_bits(Shl, narrow?).filter(|&(index, count)| count <= 3 && self.ty(index) == Type::I32)?;
        i32::try_from(self.range(index).low << count).and(i32::try_from(self.range(index).high << count)).ok()?;
        let args = [self.convert(Conversion::SignExtend, Scalar::I64, index), self.constant(Type::I64, count)];
        // Not through `make`, which would narrow it again.
        Some(self.number(Op::Binary(Shl), Type::I64, &args, self.range_of(Op::Binary(Shl), Type::I64, &args)))
    }

    /// Another value and a constant whose wrapping sum is `value`, if it holds a constant term.
    fn split_constant(&mut self, value: Value, depth: u32) -> Option<(Value, i64)> {
        let (kind, depth) = (self.ty(value).scalar, depth.checked_sub(1)?);
        let (rest, constant) = match (self.op(value), self.function.args(value)) {
            (Op::Binary(op @ (Add | Sub | Or)), &[x, y]) => {
                if op == Or && self.range(x).zeros | self.range(y).zeros != u64::MAX {
                    return None;
                }
                let left = self.split_constant(x, depth);
                if let Some(bits) = self.bits(y).filter(|_| op != Sub) {
                    let (rest, constant) = left.unwrap_or((x, 0));
                    return Some((rest, kind.signed(bits.wrapping_add_signed(constant))));
                }
                let right = self.split_constant(y, depth);
                left.or(right)?;
                let ((x, first), (y, second)) = (left.unwrap_or((x, 0)), right.unwrap_or((y, 0)));
                match op {
                    Sub => (self.binary(Sub, x, y), first.wrapping_sub(second)),
                    _ => (self.binary(Add, x, y), first.wrapping_add(second)),
                }
            }
            (Op::Binary(op @ (Mul | Shl)), &[x, y]) => {
                let factor = if op == Mul { self.bits(y)? } else { 1 << self.bits(y)? };
                let (rest, constant) = self.split_constant(x, depth)?;
                (self.binary(op, rest, y), constant.wrapping_mul(factor as i64))
            }
            (Op::Convert(Conversion::Truncate), &[x]) => {
                let (rest, constant) = self.split_constant(x, depth)?;
                (self.convert(Conversion::Truncate, kind, rest), constant)
            }
            (Op::Convert(Conversion::SignExtend), &[x]) if self.ty(x).scalar == Scalar::I32 => {
                let (rest, constant) = self.split_constant(x, depth)?;
                let range = self.range(rest);
                i32::try_from(range.low + constant).and(i32::try_from(range.high + constant)).ok()?;
                (self.convert(Conversion::SignExtend, kind, rest), constant)
            }
            _ => return None,
        };
        Some((rest, kind.signed(constant as u64)))
    }

    /// What a scalar load gives, if the memory is a constant global or the known part of a descriptor.
    pub(super) fn fold_load(&mut self, ty: Type, address: Value) -> Option<Value> {
        let launch = self.setting.launch?;
        let (base, offset) = split_address(&self.function, address);
        let (offset, size) = (u64::try_from(offset).ok()?, u64::from(ty.bytes()));
        if let Op::GlobalAddress(global) = self.op(base) {
            return self.read_global(&launch.module.globals[global], offset, ty);
        }
        // The function's parameters are its first values.
        let word = (*self.setting.descriptors.get(base.index())?).filter(|_| offset + size <= 8)?;
        Some(self.constant(ty, word >> (8 * offset)))
    }

    fn read_global(&mut self, global: &GlobalData, offset: u64, ty: Type) -> Option<Value> {
        let end = offset + u64::from(ty.bytes());
        if global.space != Space::Constant || end > global.size || global.relocations.len() > MAX_RELOCATIONS {
            return None;
        }
        if let Some(place) = global.relocations.iter().find(|place| place.offset < end && offset < place.offset + 8) {
            return (place.offset == offset && ty == Type::ADDRESS).then(|| {
                let target = self.leaf(Op::GlobalAddress(place.target), ty);
                self.binary_with(PtrAdd, target, place.addend as u64)
            });
        }
        let bytes = global.initial.as_ref()?;
        let byte = |at: u64| u64::from(bytes.get(at as usize).copied().unwrap_or_default());
        Some(self.constant(ty, (offset..end).rev().fold(0, |bits, at| bits << 8 | byte(at))))
    }
}
