//! Loads, stores, atomics and calls in Cranelift's IR.

use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use weftcl_ir::{Access, AtomicOp, Extension, Type, Value};

use super::IS_X86;
use super::translate::{Translator, clif_type, signature};

const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();
/// A load that might trap stays even if nothing uses it.
const VOLATILE: MemFlagsData = MemFlagsData::new();

/// The integer type of one element in memory.
fn element_type(access: Access, ty: clif::Type) -> clif::Type {
    match access.extension {
        Some(Extension::U8 | Extension::S8) => types::I8,
        Some(Extension::U16 | Extension::S16) => types::I16,
        None => ty.lane_type().as_int(),
    }
}

impl Translator<'_> {
    pub fn load(&mut self, access: Access, ty: Type, address: Value) -> clif::Value {
        let (to, address) = (clif_type(ty), self.value(address));
        let (element, flags) = (element_type(access, to), if access.volatile { VOLATILE } else { PLAIN });
        // x86 keeps plain accesses in order; AArch64 needs to be told.
        if access.volatile && !IS_X86 && !ty.is_vector() {
            let bits = self.ins().atomic_load(element, flags, address);
            return match access.extension {
                Some(extension) if extension.is_signed() => self.ins().sextend(to, bits),
                Some(_) => self.ins().uextend(to, bits),
                None => self.bitcast(to, bits),
            };
        }
        match (access.extension, ty.is_vector()) {
            (None, true) if !self.cpu.has_unaligned_operands => {
                // Cranelift would fold the load into a `cmpps`, which faults. It does not look through a bitcast.
                let bytes = self.ins().load(types::I8X16, flags, address, 0);
                self.bitcast(to, bytes)
            }
            (None, _) => self.ins().load(to, flags, address, 0),
            (Some(Extension::U8), false) => self.ins().uload8(to, flags, address, 0),
            (Some(Extension::S8), false) => self.ins().sload8(to, flags, address, 0),
            (Some(Extension::U16), false) => self.ins().uload16(to, flags, address, 0),
            (Some(Extension::S16), false) => self.ins().sload16(to, flags, address, 0),
            (Some(Extension::U16), true) => self.ins().uload16x4(flags, address, 0),
            (Some(Extension::S16), true) => self.ins().sload16x4(flags, address, 0),
            (Some(extension), true) => {
                let word = self.ins().load(types::I32, flags, address, 0);
                let vector = self.ins().scalar_to_vector(types::I32X4, word);
                let bytes = self.bitcast(types::I8X16, vector);
                let shorts = self.widen(bytes, 0, extension.is_signed());
                self.widen(shorts, 0, extension.is_signed())
            }
        }
    }

    pub fn store(&mut self, access: Access, address: Value, value: Value) {
        let [address, value] = [address, value].map(|operand| self.value(operand));
        let ty = self.type_of(value);
        let element = element_type(access, ty);
        let stored = match access.extension {
            None => value,
            Some(_) if ty.is_vector() => self.pack(element, value),
            Some(_) => self.ins().ireduce(element, value),
        };
        if access.volatile && !IS_X86 && !ty.is_vector() {
            let bits = self.bitcast(element, stored);
            self.ins().atomic_store(VOLATILE, bits, address);
        } else {
            self.ins().store(PLAIN, stored, address, 0);
        }
    }

    /// The four lanes cut to `element`, side by side in one scalar.
    fn pack(&mut self, element: clif::Type, vector: clif::Value) -> clif::Value {
        let size = element.bytes() as u8;
        let words = if size == 1 { types::F32X4 } else { types::F64X2 };
        let packed = if self.cpu.has_byte_shuffle {
            let picks = std::array::from_fn(|byte| (byte as u8 / size * 4 + byte as u8 % size) % 16);
            self.shuffle_bytes(words, vector, vector, picks)
        } else {
            // Narrowing saturates, so bring the lanes into range first.
            let unused = i64::from(32 - element.bits());
            let raised = self.ins().ishl_imm_u(vector, unused);
            let mut narrowed = self.ins().sshr_imm_u(raised, unused);
            while self.type_of(narrowed).lane_type() != element {
                narrowed = self.ins().snarrow(narrowed, narrowed);
            }
            self.bitcast(words, narrowed)
        };
        self.ins().extractlane(packed, 0)
    }

    pub fn atomic(&mut self, op: AtomicOp, address: Value, operand: Value) -> clif::Value {
        let op = match op {
            AtomicOp::Add => AtomicRmwOp::Add,
            AtomicOp::And => AtomicRmwOp::And,
            AtomicOp::Or => AtomicRmwOp::Or,
            AtomicOp::Xor => AtomicRmwOp::Xor,
            AtomicOp::SMin => AtomicRmwOp::Smin,
            AtomicOp::SMax => AtomicRmwOp::Smax,
            AtomicOp::UMin => AtomicRmwOp::Umin,
            AtomicOp::UMax => AtomicRmwOp::Umax,
            AtomicOp::Exchange => AtomicRmwOp::Xchg,
        };
        let [address, operand] = [address, operand].map(|value| self.value(value));
        let ty = self.type_of(operand);
        self.ins().atomic_rmw(ty, PLAIN, op, address, operand)
    }

    pub fn compare_swap(&mut self, address: Value, expected: Value, replacement: Value) -> clif::Value {
        let [address, expected, replacement] = [address, expected, replacement].map(|value| self.value(value));
        self.ins().atomic_cas(PLAIN, address, expected, replacement)
    }

    pub fn call(&mut self, ty: Type, args: &[Value]) -> Option<clif::Value> {
        let args: Vec<_> = args.iter().map(|&arg| self.value(arg)).collect();
        let signature = self.cursor.func.import_signature(signature(self.cpu, args.len() - 1, ty.lanes.into()));
        let call = self.ins().call_indirect(signature, args[0], &args[1..]);
        self.cursor.func.dfg.inst_results(call).first().copied()
    }
}
