//! Loads, stores, gathers, scatters and atomics.

use iced_x86::Code::*;
use iced_x86::OpKind;
use weftcl_ir::{Access, AtomicOp, BinaryOp, Conversion, Extension, Op, Space, Type, Value};

use super::super::machine::general::RAX;
use super::super::machine::{Address, Class, Inst, Reg, Role, View};
use super::super::opcodes;
use super::Selector;
use super::scalar::{ADD, sized};

/// A work-group runs on one thread, so no other sees its local and private memory.
fn is_shared(access: Access) -> bool {
    !matches!(access.space, Space::Local | Space::Private)
}

impl Selector<'_> {
    /// A load of `ty`, still without its address.
    pub(super) fn plain_load(&self, result: Reg, ty: Type) -> Inst {
        match result.view.class() {
            Class::General => sized([Mov_r32_rm32, Mov_r64_rm64], result).def(result),
            _ => self.member(&opcodes::LOAD, ty).def(result),
        }
    }

    /// The register of a mask, unless all its lanes are set.
    fn partial_mask(&mut self, mask: Option<Value>) -> Option<Reg> {
        mask.filter(|&mask| self.op(mask) != Op::Const(1)).map(|mask| self.reg(mask))
    }

    pub(super) fn load(&mut self, result: Reg, value: Value, access: Access, mask: Option<Value>) -> Inst {
        let (ty, address, mask) = (self.ty(value), self.address(self.arg(value, 0)), self.partial_mask(mask));
        let load = match access.extension {
            None => self.plain_load(result, ty),
            Some(extension) => {
                let (scalar, vector) = match extension {
                    Extension::U8 => (Movzx_r32_rm8, opcodes::WIDEN_U8),
                    Extension::S8 => (Movsx_r32_rm8, opcodes::WIDEN_S8),
                    Extension::U16 => (Movzx_r32_rm16, opcodes::WIDEN_U16),
                    Extension::S16 => (Movsx_r32_rm16, opcodes::WIDEN_S16),
                };
                if ty.is_vector() { self.inst(vector) } else { Inst::new(scalar) }.def(result)
            }
        };
        match mask {
            None => load.address(address),
            Some(mask) if self.isa.is_avx512() => load.address(address).zero_masked(mask),
            Some(mask) => self.member(&opcodes::MASKED_LOAD, ty).def(result).read(mask).address(address),
        }
    }

    pub(super) fn store(&mut self, access: Access, [address, value]: [Value; 2], mask: Option<Value>) {
        if let Some(addend) = self.added_to_memory(access, address, value) {
            // The load's use of the address is gone.
            self.facts[address].uses -= 1;
            return self.add_to_memory(address, addend).emit(self);
        }
        let (ty, address, mask) = (self.ty(value), self.address(address), self.partial_mask(mask));
        let bytes = access.extension.map_or(ty.scalar.bytes(), Extension::bytes);
        if !ty.is_vector() {
            return self.scalar_store(address, value, bytes).emit(self);
        }
        let store = match (bytes, mask) {
            (2, None) if let Some(words) = self.unextended_words(value) => {
                let store = if self.isa.is_avx512() { opcodes::STORE_YMM } else { opcodes::STORE_XMM };
                return self.inst(store).address(address).read(self.reg(words)).emit(self);
            }
            (1 | 2, _) if !self.isa.is_avx512() => return self.narrow_store_on_avx2(address, value, bytes).emit(self),
            (1, _) => self.inst(opcodes::NARROW_TO_8),
            (2, _) => self.inst(opcodes::NARROW_TO_16),
            (_, None) => self.member(&opcodes::STORE, ty),
            (_, Some(_)) => self.member(&opcodes::MASKED_STORE, ty),
        };
        let role = if self.isa.is_avx512() { Role::Mask } else { Role::Use };
        mask.into_iter()
            .fold(store.address(address), |store, mask| store.with(role, mask))
            .read(self.reg(value))
            .emit(self);
    }

    /// The `F16` lanes that were only widened to be stored.
    fn unextended_words(&self, value: Value) -> Option<Value> {
        let words = (self.op(value) == Op::Convert(Conversion::ZeroExtend)).then(|| self.arg(value, 0))?;
        (self.op(words) == Op::Convert(Conversion::FloatResize)).then_some(words)
    }

    /// What a store adds to the integer that was at its address, if that is all it does.
    fn added_to_memory(&self, access: Access, address: Value, value: Value) -> Option<Value> {
        let is_plain = !access.volatile && access.extension.is_none() && !self.ty(value).is_vector();
        let [x, y] = self.folded(value, BinaryOp::Add).filter(|_| is_plain)?;
        let is_old = |old| self.is_foldable_load(old) && self.arg(old, 0) == address;
        [(x, y), (y, x)].into_iter().find(|&(old, _)| is_old(old)).map(|(_, addend)| addend)
    }

    fn add_to_memory(&mut self, address: Value, addend: Value) -> Inst {
        let (view, address) = (self.isa.view(self.ty(addend)), self.address(address));
        match self.immediate(addend) {
            Some(number) => ADD.with_immediate(view, number).address(address),
            None => sized([Add_rm32_r32, Add_rm64_r64], view).address(address).read(self.reg(addend)),
        }
    }

    fn scalar_store(&mut self, address: Address, value: Value, bytes: u32) -> Inst {
        let (from_register, view, from_immediate, kind) = match bytes {
            1 => (Mov_rm8_r8, View::Byte, Mov_rm8_imm8, OpKind::Immediate8),
            2 => (Mov_rm16_r16, View::Word, Mov_rm16_imm16, OpKind::Immediate16),
            4 => (Mov_rm32_r32, View::Dword, Mov_rm32_imm32, OpKind::Immediate32),
            _ => (Mov_rm64_r64, View::Qword, Mov_rm64_imm32, OpKind::Immediate32to64),
        };
        let ty = self.ty(value);
        match self.immediate(value) {
            Some(number) => Inst::new(from_immediate).address(address).immediate(kind, number),
            None if ty.scalar.is_float() => self.member(&opcodes::STORE, ty).address(address).read(self.reg(value)),
            None => Inst::new(from_register).address(address).read(self.reg(value).viewed(view)),
        }
    }

    fn narrow_store_on_avx2(&mut self, address: Address, value: Value, bytes: u32) -> Inst {
        let packed = self.temporary(View::Xmm);
        if bytes == 2 {
            self.narrow_to_words(packed, value).emit(self);
            return self.inst(opcodes::STORE_XMM).address(address).read(packed);
        }
        let (halves, dwords) = (self.vector(), self.isa.dwords());
        self.shuffle_bytes(halves, value, |byte| byte % 4 * 4).emit(self);
        let join = self.member(&opcodes::PERMUTE, dwords).def(packed.viewed(View::Ymm));
        join.read(self.constant_lanes(dwords, &[0, 4])).read(halves).emit(self);
        self.inst(opcodes::TO_QWORD).address(address).read(packed)
    }

    fn indexed(&mut self, base: Value, indices: Value, scale: u8) -> Address {
        Address { index: Some(self.reg(indices)), scale, ..self.base_address(base) }
    }

    pub(super) fn gather(&mut self, result: Reg, value: Value, scale: u8) -> Inst {
        let [base, indices, mask] = self.args(value);
        let ty = self.ty(value);
        let gather = match self.isa.is_wide(self.ty(indices)) {
            true => self.member(&opcodes::GATHER_BY_64, ty),
            false if result.view == self.isa.full() => self.member(&opcodes::GATHER_BY_32, ty),
            false => self.inst(opcodes::GATHER_HALF_BY_32),
        };
        let mut mask = self.partial_mask(Some(mask));
        if let Some(wide) = mask.filter(|mask| mask.view == View::Ymm && result.view == View::Xmm) {
            let narrow = self.temporary(View::Xmm);
            self.narrow_to_dwords(narrow, wide).emit(self);
            mask = Some(narrow);
        }
        let scratch = self.temporary(if self.isa.is_avx512() { View::Mask } else { result.view });
        let gather = gather.with(Role::EarlyDef, result).address(self.indexed(base, indices, scale));
        mask.into_iter().fold(gather.with(Role::Scratch, scratch), Inst::masked)
    }

    pub(super) fn scatter(&mut self, scale: u8, [base, indices, value, mask]: [Value; 4]) {
        let (ty, data) = (self.ty(value), self.reg(value));
        let scatter = match self.isa.is_wide(self.ty(indices)) {
            true => self.member(&opcodes::SCATTER_BY_64, ty),
            false if data.view == self.isa.full() => self.member(&opcodes::SCATTER_BY_32, ty),
            false => self.inst(opcodes::SCATTER_HALF_BY_32),
        };
        let scatter = scatter.address(self.indexed(base, indices, scale)).read(data);
        let scatter = scatter.with(Role::Scratch, self.temporary(View::Mask));
        self.partial_mask(Some(mask)).into_iter().fold(scatter, Inst::masked).emit(self);
    }

    pub(super) fn atomic(&mut self, value: Value, op: AtomicOp, access: Access) -> Option<()> {
        let [address, operand] = self.args(value);
        let inst = match (op, self.facts[value].reg) {
            (AtomicOp::Add, None) => self.add_to_memory(address, operand),
            (AtomicOp::And | AtomicOp::Or | AtomicOp::Xor, None) => {
                let codes = match op {
                    AtomicOp::And => [And_rm32_r32, And_rm64_r64],
                    AtomicOp::Or => [Or_rm32_r32, Or_rm64_r64],
                    _ => [Xor_rm32_r32, Xor_rm64_r64],
                };
                sized(codes, self.isa.view(self.ty(operand))).address(self.address(address)).read(self.reg(operand))
            }
            (AtomicOp::Add | AtomicOp::Exchange, _) => {
                let codes = match op {
                    AtomicOp::Add => [Xadd_rm32_r32, Xadd_rm64_r64],
                    _ => [Xchg_rm32_r32, Xchg_rm64_r64],
                };
                // The result must be the first operand, but is encoded after the address.
                let result = self.own_reg(value);
                let mut inst = sized(codes, result).update(result, self.reg(operand)).address(self.address(address));
                inst.memory.as_mut()?.position = 0;
                inst
            }
            _ => return None,
        };
        inst.locked(op != AtomicOp::Exchange && is_shared(access)).emit(self);
        Some(())
    }

    pub(super) fn compare_swap(&mut self, value: Value, access: Access) {
        let [address, expected, replacement] = self.args(value);
        let result = self.own_reg(value);
        sized([Cmpxchg_rm32_r32, Cmpxchg_rm64_r64], result)
            .address(self.address(address))
            .read(self.reg(replacement))
            .with(Role::FixedUse(RAX), self.reg(expected))
            .with(Role::FixedDef(RAX), result)
            .locked(is_shared(access))
            .emit(self);
    }

    /// A locked instruction orders as much as `mfence` does here, and is faster.
    pub(super) fn fence(&mut self) {
        Inst::new(Or_rm32_imm8)
            .address(Address::frame(-4))
            .immediate(OpKind::Immediate8to32, 0)
            .locked(true)
            .emit(self);
    }
}
