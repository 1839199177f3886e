//! Changes of type.
//!
//! 16-bit values appear only next to a conversion to or from `F16`. Their vectors fill half a register.

use iced_x86::Code::*;
use weftcl_ir::{Conversion, Extension, Op, Scalar, Type, Value};

use super::super::isa::Isa;
use super::super::machine::{Class, Inst, Reg, Source, View};
use super::super::opcodes::{self, Family};
use super::Selector;
use super::scalar::{NEG, sized};

/// The immediate of `vcvtps2ph` that rounds to the nearest, ties to even.
const NEAREST: u8 = 0;

/// The immediate of `vpermq` that brings together the lower 8 bytes of each 16.
const EVEN_QWORDS: u8 = 0b11_01_10_00;

/// The instructions that convert between integers and floats, and the float type.
fn numeric_family(conversion: Conversion, from: Type, to: Type) -> Option<(&'static Family, Type)> {
    let (families, integer, float) = match conversion {
        Conversion::SignedToFloat => ([&opcodes::FROM_S32, &opcodes::FROM_S64], from, to),
        Conversion::UnsignedToFloat => ([&opcodes::FROM_U32, &opcodes::FROM_U64], from, to),
        Conversion::FloatToSigned => ([&opcodes::TO_S32, &opcodes::TO_S64], to, from),
        Conversion::FloatToUnsigned => ([&opcodes::TO_U32, &opcodes::TO_U64], to, from),
        _ => return None,
    };
    Some((families[usize::from(integer.scalar == Scalar::I64)], float))
}

pub(super) fn supports(conversion: Conversion, from: Type, to: Type, isa: Isa) -> bool {
    match numeric_family(conversion, from, to) {
        Some((family, float)) => float.scalar != Scalar::F16 && isa.has(family, float),
        None => !matches!((from.scalar, to.scalar), (Scalar::F16, Scalar::F64) | (Scalar::F64, Scalar::F16)),
    }
}

impl Selector<'_> {
    pub(super) fn convert(&mut self, result: Reg, conversion: Conversion, value: Value) -> Option<Inst> {
        let (x, from, to) = (self.arg(value, 0), self.ty(self.function.args(value)[0]), self.ty(value));
        if let Some((family, float)) = numeric_family(conversion, from, to) {
            let inst = self.member(family, float);
            return Some(if to.is_vector() && from.bytes() == to.bytes() && result.view != self.isa.full() {
                inst.def(result.viewed(self.isa.full())).read(self.reg(x).viewed(self.isa.full()))
            } else if to == float && !to.is_vector() {
                // The upper lanes come from the first source, and zero waits for nothing.
                inst.def(result).read(self.constant(to, 0)).source(self.source(x))
            } else {
                inst.def(result).source(self.source(x))
            });
        }
        let is_signed = conversion == Conversion::SignExtend;
        Some(match conversion {
            Conversion::Bitcast => self.change_class(result, to, x),
            Conversion::FloatResize => self.resize(result, from, to, x),
            Conversion::Truncate if to.scalar == Scalar::I16 => self.narrow_to_words(result, x),
            Conversion::Truncate => {
                let x = self.reg(x);
                self.narrow_to_dwords(result, x)
            }
            _ if from == Type::BOOL => sized(NEG, result).update(result, self.reg(x)),
            _ if from.scalar == Scalar::Bool => self.extend_mask(result, to, x, is_signed),
            _ if from == Type::I32 => self.extend_dword(result, x, is_signed),
            _ if from == Type::I16 && !is_signed => {
                Inst::new(Movzx_r32_rm16).def(result.viewed(View::Dword)).read(self.reg(x).viewed(View::Word))
            }
            _ => {
                let opcode = match (from.scalar, is_signed) {
                    (Scalar::I16, false) => opcodes::WIDEN_U16,
                    (Scalar::I32, false) => opcodes::WIDEN_U32,
                    (Scalar::I32, true) => opcodes::WIDEN_S32,
                    _ => return None,
                };
                self.inst(opcode).def(result).source(self.whole_source(x))
            }
        })
    }

    /// Moves a scalar between a general register and a vector register.
    fn change_class(&mut self, result: Reg, to: Type, x: Value) -> Inst {
        if self.is_foldable_load(x) {
            let address = self.address(self.arg(x, 0));
            return self.plain_load(result, to).address(address);
        }
        let opcode = match (result.view.class(), self.isa.is_wide(to)) {
            (Class::General, false) => opcodes::TO_DWORD,
            (Class::General, true) => opcodes::TO_QWORD,
            (_, false) => opcodes::FROM_DWORD,
            (_, true) => opcodes::FROM_QWORD,
        };
        self.inst(opcode).def(result).read(self.reg(x))
    }

    fn resize(&mut self, result: Reg, from: Type, to: Type, x: Value) -> Inst {
        if to.scalar == Scalar::F16 {
            let opcode = if to.is_vector() { opcodes::TO_F16 } else { opcodes::TO_ONE_F16 };
            self.inst(opcode).def(result).read(self.reg(x)).byte(NEAREST)
        } else if from == Type::F16 {
            self.inst(opcodes::FROM_ONE_F16).def(result).read(self.reg(x))
        } else if from.scalar == Scalar::F16 {
            self.inst(opcodes::FROM_F16).def(result).source(self.packed_words(x, from))
        } else {
            let inst = self.member(&opcodes::RESIZE, from).def(result);
            self.sole_source(inst, x)
        }
    }

    /// A vector of 16-bit lanes, straight from memory if that is where it came from.
    fn packed_words(&mut self, x: Value, ty: Type) -> Source {
        if self.op(x) == Op::Convert(Conversion::Truncate) && self.is_foldable(x) {
            let load = self.arg(x, 0);
            if matches!(self.op(load), Op::Load(access) if access.extension.map(Extension::bytes) == Some(2))
                && self.is_movable_load(load)
            {
                return Source::Memory(self.address(self.arg(load, 0)));
            }
        }
        if !self.is_constant(x) {
            return Source::Anywhere(self.reg(x));
        }
        let lane = |index: usize| self.function.constant_lane(x, index).unwrap_or(0);
        let pairs: Vec<u64> =
            (0..usize::from(ty.lanes / 2)).map(|pair| lane(2 * pair) | lane(2 * pair + 1) << 16).collect();
        Source::Register(self.constant_lanes(self.isa.dwords(), &pairs).viewed(self.isa.half()))
    }

    pub(super) fn narrow_to_words(&mut self, result: Reg, x: Value) -> Inst {
        if self.isa.is_avx512() {
            return self.inst(opcodes::NARROW_TO_16).def(result).read(self.reg(x));
        }
        let packed = self.vector();
        self.shuffle_bytes(packed, x, |byte| byte % 8 / 2 * 4 + byte % 2).emit(self);
        self.inst(opcodes::PERMUTE_QWORDS_BY).def(result.viewed(View::Ymm)).read(packed).byte(EVEN_QWORDS)
    }

    pub(super) fn narrow_to_dwords(&mut self, result: Reg, x: Reg) -> Inst {
        if self.isa.is_avx512() {
            return self.inst(opcodes::NARROW_TO_32).def(result).read(x);
        }
        let even = self.constant_lanes(self.isa.dwords(), &[0, 2, 4, 6]);
        self.member(&opcodes::PERMUTE, self.isa.dwords()).def(result.viewed(View::Ymm)).read(even).read_anywhere(x)
    }

    fn extend_mask(&mut self, result: Reg, to: Type, mask: Value, is_signed: bool) -> Inst {
        let (mut mask, full) = (self.reg(mask), result.viewed(self.isa.full()));
        if self.isa.is_avx512() && is_signed {
            return self.member(&opcodes::MASK_TO_LANES, to).def(full).read(mask);
        }
        if self.isa.is_avx512() {
            let one = self.constant(self.isa.integers(to), 1);
            return self.member(&opcodes::ABS, to).def(full).read_anywhere(one).zero_masked(mask);
        }
        if result.view != full.view {
            if is_signed {
                return self.narrow_to_dwords(result, mask);
            }
            let narrow = self.vector();
            mask = self.narrow_to_dwords(narrow, mask).result(self);
        }
        self.member(&opcodes::LSHR_BY, to).def(full).read(mask).byte(to.scalar.bits() as u8 - 1)
    }
}
