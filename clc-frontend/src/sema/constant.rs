//! Constant expressions. Like clang, this accepts whatever folds, such as `const` variables and floats cast to `int`.

use ir::{BinaryOp, Global, Op, Value};

use super::code::LaneIndices;
use super::number::Element;
use super::operand::Operand;
use super::types::{Qualifiers, Ty};
use super::{Checked, Sema};
use crate::ast::{Expr, StaticAssert};

impl Sema<'_> {
    /// Does `work` where its code never runs.
    pub fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (block, effects) = (self.code.detach(), self.code.effects);
        let result = work(self);
        (self.code.block, self.code.effects) = (block, effects);
        result
    }

    /// Does `work` where a constant is required, and tells whether it was free of effects.
    pub fn folding<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let (was_folding, effects) = (std::mem::replace(&mut self.code.must_fold, true), self.code.effects);
        let result = work(self);
        self.code.must_fold = was_folding;
        (result, self.code.effects == effects)
    }

    pub fn integer_constant(&mut self, expr: &Expr<'_>) -> Checked<i128> {
        Ok(self.integer_constant_or(expr, "the expression is not an integer constant")?.1)
    }

    pub fn integer_constant_or(&mut self, expr: &Expr<'_>, problem: &str) -> Checked<(Element, i128)> {
        let (operand, is_pure) = self.folding(|sema| sema.rvalue(expr));
        let operand = operand?;
        let Some(element) = operand.ty.integer() else {
            return self.error(expr.location, format!("an integer is needed, not '{}'", self.types.spell(operand.ty)));
        };
        match self.code.as_constant(operand.value) {
            Some(bits) if is_pure => Ok((element, element.integer(bits))),
            _ => self.error(expr.location, problem),
        }
    }

    pub fn static_assertion(&mut self, assertion: &StaticAssert<'_>) {
        if let Ok(0) = self.integer_constant(assertion.condition) {
            let message = assertion.message.map(|text| format!(": {}", String::from_utf8_lossy(text)));
            self.diagnostics
                .error(assertion.location, format!("static assertion failed{}", message.unwrap_or_default()));
        }
    }

    /// Whether a value is `0` or `(void *)0`.
    pub fn is_null_constant(&self, operand: Operand) -> bool {
        let is_void_pointer = self.types.pointee(operand.ty).is_some_and(|pointee| pointee.ty == Ty::Void);
        (operand.ty.integer().is_some() || is_void_pointer) && self.code.as_constant(operand.value) == Some(0)
    }

    /// The variable that an address is a constant number of bytes into, and that number.
    pub fn address_constant(&self, mut address: Value) -> Option<(Global, u64)> {
        let function = &self.code.function;
        let mut offset = 0_u64;
        loop {
            match (function.op(address), function.args(address)) {
                (Op::GlobalAddress(global), _) => return Some((global, offset)),
                (Op::Binary(BinaryOp::PtrAdd | BinaryOp::Add), &[base, bytes]) => {
                    offset = offset.wrapping_add(function.as_constant(bytes)?);
                    address = base;
                }
                _ => return None,
            }
        }
    }

    /// The value at a constant address within a variable that never changes.
    pub fn read_constant(&mut self, ty: Ty, qualifiers: Qualifiers, address: Value) -> Option<Value> {
        if qualifiers.is_volatile {
            return None;
        }
        let (global, offset) = self.address_constant(address).filter(|&(global, _)| self.globals[global].is_fixed)?;
        let data = &self.module.globals[global];
        let (ir_type, lane_bytes) = (ty.ir(), ty.ir().scalar.bytes().max(1) as usize);
        offset.checked_add(self.types.size(ty)).filter(|&end| end <= data.size)?;
        if !data.relocations.is_empty() {
            // What a pointer leads to may change, so pointers are followed only in initialisers.
            let index = data.relocations.binary_search_by_key(&offset, |relocation| relocation.offset).ok();
            let relocation = data.relocations[index.filter(|_| self.code.must_fold && ty.is_pointer())?];
            let target = self.code.global_address(relocation.target);
            return Some(self.code.offset(target, relocation.addend as u64));
        }
        let initial = data.initial.as_ref()?.get(offset as usize..).unwrap_or_default();
        let mut chunks = initial.chunks(lane_bytes);
        let mut lane = || chunks.next().unwrap_or_default().iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let lanes: LaneIndices = (0..ir_type.lanes).map(|_| lane()).collect();
        Some(self.code.function.constant_lanes(ir_type, lanes))
    }
}
