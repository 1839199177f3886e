//! How an instruction gets at its operands: as registers, constants, immediates, addresses or folded loads.

use iced_x86::Code;
use smallvec::{SmallVec, smallvec};
use weftcl_ir::{BinaryOp, Conversion, Op, Scalar, Type, UnaryOp, Value};

use super::super::machine::{Address, Class, Constant, Inst, Reg, Source, View};
use super::{Position, Selector};

impl Selector<'_> {
    pub(super) fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub(super) fn op(&self, value: Value) -> Op {
        self.function.op(value)
    }

    /// Looks through bit casts of vectors that keep their lanes.
    pub(super) fn peel(&self, mut value: Value) -> Value {
        while self.op(value) == Op::Convert(Conversion::Bitcast)
            && let source = self.function.args(value)[0]
            && self.ty(value).is_vector()
            && self.ty(value).lanes == self.ty(source).lanes
        {
            value = source;
        }
        value
    }

    pub(super) fn arg(&self, value: Value, index: usize) -> Value {
        self.peel(self.function.args(value)[index])
    }

    pub(super) fn args<const N: usize>(&self, value: Value) -> [Value; N] {
        std::array::from_fn(|index| self.arg(value, index))
    }

    /// Whether an instruction is in the current block.
    pub(super) fn is_near(&self, value: Value) -> bool {
        self.facts[value].position.block == self.here.block && !self.op(value).is_leaf()
    }

    /// Whether a pure instruction may become part of its user at no cost.
    pub(super) fn is_foldable(&self, value: Value) -> bool {
        self.facts[value].uses == 1 && self.is_near(value)
    }

    /// The operands of `value`, if it is a foldable `op`.
    pub(super) fn folded(&self, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
        (self.op(value) == Op::Binary(op) && self.is_foldable(value)).then(|| self.args(value))
    }

    /// Looks through any number of `op`, which undoes itself, and tells whether that number was odd.
    pub(super) fn strip(&self, mut value: Value, op: UnaryOp) -> (Value, bool) {
        let mut is_odd = false;
        while self.op(value) == Op::Unary(op) {
            (value, is_odd) = (self.arg(value, 0), !is_odd);
        }
        (value, is_odd)
    }

    /// A guess at whether this is the last use of `value`. Ask before taking its register.
    pub(super) fn dies_here(&self, value: Value) -> bool {
        let facts = &self.facts[value];
        facts.reg.is_none() && !self.is_constant(value) && self.depth(facts.position) >= self.depth(self.here)
    }

    fn depth(&self, position: Position) -> u32 {
        self.machine.blocks[position.block as usize].depth
    }

    fn is_cold(&self, position: Position) -> bool {
        self.machine.blocks[position.block as usize].is_cold
    }

    pub(super) fn is_constant(&self, value: Value) -> bool {
        self.op(value).is_constant_or_undef()
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        self.op(value) == Op::Const(0)
    }

    /// A scalar integer constant that fits a sign-extended 32-bit immediate.
    pub(super) fn immediate(&self, value: Value) -> Option<i32> {
        let bits = self.function.as_constant(value)?;
        if self.ty(value).scalar.bits() == 64 { i32::try_from(bits as i64).ok() } else { Some(bits as i32) }
    }

    pub(super) fn temporary(&mut self, view: View) -> Reg {
        self.machine.add_reg(view)
    }

    /// A new full vector register.
    pub(super) fn vector(&mut self) -> Reg {
        self.temporary(self.isa.full())
    }

    /// The register that the instruction `value` must define.
    pub(super) fn own_reg(&mut self, value: Value) -> Reg {
        let view = self.isa.view(self.ty(value));
        *self.facts[value].reg.get_or_insert_with(|| self.machine.add_reg(view))
    }

    /// The register that holds a value.
    pub(super) fn reg(&mut self, value: Value) -> Reg {
        if let Some(reg) = self.facts[value].reg {
            return reg;
        }
        let ty = self.ty(value);
        let view = self.isa.view(ty);
        let reg = match self.op(value) {
            Op::Const(bits) => self.constant(ty, bits),
            Op::Undef => self.constant(ty, 0),
            Op::ConstLanes(list) => self.constant_lanes(ty, self.function.lane_list(list)),
            Op::SlotAddress(slot) => {
                let address = Address::frame(self.slots[slot] as i32);
                return Inst::new(Code::Lea_r64_m).def(self.temporary(view)).address(address).result(self);
            }
            _ if self.is_alias(value) => {
                let source = self.reg(self.function.args(value)[0]).viewed(view);
                return if ty.is_vector() { self.regrouped(source, ty) } else { source };
            }
            _ if let Some(reg) = self.sunk(value, view) => return reg,
            _ => self.machine.add_reg(view),
        };
        *self.facts[value].reg.insert(reg)
    }

    /// Computes a value here, if its only use is in this cold block and it would else be computed in a warm one.
    fn sunk(&mut self, value: Value, view: View) -> Option<Reg> {
        const MAX_CHAIN: u32 = 4;
        let facts = self.facts[value];
        if !self.is_cold(self.here)
            || self.is_cold(facts.position)
            || facts.uses != 1
            || !self.op(value).is_pure()
            || self.is_complemented(value)
            || self.sinking == MAX_CHAIN
        {
            return None;
        }
        let result = self.temporary(view);
        self.sinking += 1;
        let inst = self.compute(result, value);
        self.sinking -= 1;
        inst?.emit(self);
        Some(result)
    }

    /// A vector register as lanes of another width. That matters to a constant, which is broadcast by lanes.
    fn regrouped(&mut self, reg: Reg, ty: Type) -> Reg {
        let constant = self.machine.regs[reg.index()].constant.filter(|_| reg.view != View::Mask);
        let Some(index) = constant else { return reg };
        let words = &self.machine.constants[index as usize].words;
        let word = |index: usize| u64::from(words[index % words.len()]);
        let lanes: Vec<u64> = if self.isa.is_wide(ty) {
            (0..words.len().div_ceil(2)).map(|lane| word(2 * lane) | word(2 * lane + 1) << 32).collect()
        } else {
            (0..words.len()).map(word).collect()
        };
        self.constant_lanes(self.isa.integers(ty), &lanes).viewed(reg.view)
    }

    /// Whether a value is just its operand's register, or the low part of that.
    fn is_alias(&self, value: Value) -> bool {
        let ty = self.ty(value);
        let is_from_bool = || self.ty(self.function.args(value)[0]).scalar == Scalar::Bool;
        match self.op(value) {
            Op::Convert(Conversion::Bitcast) => ty.is_vector(),
            Op::Convert(Conversion::Truncate) => !ty.is_vector(),
            Op::Convert(Conversion::ZeroExtend) => !ty.is_vector() && is_from_bool(),
            Op::Convert(Conversion::SignExtend) => !self.isa.is_avx512() && ty.bytes() == 32 && is_from_bool(),
            Op::Half(0) => self.isa.is_avx512() || ty.scalar != Scalar::Bool,
            _ => false,
        }
    }

    /// The constant with `bits` in every lane.
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Reg {
        self.constant_lanes(ty, &[bits])
    }

    /// The constant whose lanes repeat `lanes`.
    pub(super) fn constant_lanes(&mut self, ty: Type, lanes: &[u64]) -> Reg {
        let view = self.isa.view(ty);
        let lane = |index: usize| lanes[index % lanes.len()];
        let constant = match view.class() {
            Class::General => {
                Constant { view: View::Qword, words: smallvec![lanes[0] as u32, (lanes[0] >> 32) as u32] }
            }
            Class::Mask => {
                Constant { view, words: smallvec![(0..16).map(|index| (lane(index) as u32) << index).sum::<u32>()] }
            }
            Class::Vector => {
                let count = if lanes.len() == 1 { 1 } else { self.isa.integers(ty).lanes.into() };
                let mut words = SmallVec::new();
                for bits in (0..count).map(lane) {
                    let bits = if ty.scalar == Scalar::Bool { bits.wrapping_neg() } else { bits };
                    words.push(bits as u32);
                    words.extend(self.isa.is_wide(ty).then_some((bits >> 32) as u32));
                }
                Constant { view: if ty.is_vector() { self.isa.full() } else { view }, words }
            }
        };
        let machine = &mut self.machine;
        let reg = self.constants.entry(constant).or_insert_with_key(|constant| {
            let reg = machine.add_reg(constant.view);
            machine.regs[reg.index()].constant = Some(machine.constants.len() as u32);
            machine.constants.push(constant.clone());
            reg
        });
        reg.viewed(view)
    }

    /// Whether `value` is a load that its only user may make instead, whatever its extension.
    pub(super) fn is_movable_load(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Load(access) if !access.volatile) && self.has_only_use_here(value)
    }

    pub(super) fn has_only_use_here(&self, value: Value) -> bool {
        self.facts[value].uses == 1 && self.facts[value].position == self.here
    }

    /// The mask of a masked load that its only user may make instead, by running under that mask.
    pub(super) fn mask_of_foldable_load(&self, value: Value) -> Option<Value> {
        let is_plain =
            matches!(self.op(value), Op::MaskedLoad(access) if !access.volatile && access.extension.is_none());
        (is_plain && self.isa.is_avx512() && self.has_only_use_here(value)).then(|| self.arg(value, 1))
    }

    pub(super) fn is_foldable_load(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Load(access) if access.extension.is_none()) && self.is_movable_load(value)
            || self.mask.is_some() && self.mask_of_foldable_load(value) == self.mask
    }

    fn is_foldable_broadcast(&self, value: Value) -> bool {
        self.op(value) == Op::Splat
            && self.isa.is_avx512()
            && self.is_foldable(value)
            && self.is_foldable_load(self.arg(value, 0))
    }

    /// How much is gained by making `value` the operand that may be in memory.
    pub(super) fn memory_rank(&self, value: Value) -> u8 {
        if self.is_foldable_load(value) || self.is_foldable_broadcast(value) {
            3
        } else if self.is_constant(value) {
            2
        } else {
            // What comes from afar is the likelier to have been spilled.
            u8::from(self.facts[value].position.block != self.here.block)
        }
    }

    /// The operands of a commutative operation, with the better one for memory last.
    pub(super) fn commuted(&self, [x, y]: [Value; 2]) -> [Value; 2] {
        if self.memory_rank(x) > self.memory_rank(y) { [y, x] } else { [x, y] }
    }

    /// An operand for an instruction that reads exactly the type of `value`, and on AVX-512 can broadcast its lane.
    pub(super) fn source(&mut self, value: Value) -> Source {
        if self.is_foldable_load(value) {
            Source::Memory(self.address(self.arg(value, 0)))
        } else if self.is_foldable_broadcast(value) {
            Source::Broadcast(self.address(self.arg(self.arg(value, 0), 0)))
        } else {
            Source::Anywhere(self.reg(value))
        }
    }

    /// As [`Self::reg`], but makes a load, extended or not, only now. Code that goes lane by lane loads all its lanes
    /// first, which would take more registers than there are.
    fn late_reg(&mut self, value: Value) -> Reg {
        let is_extension = self.op(value) == Op::Convert(Conversion::SignExtend) && self.is_foldable(value);
        if self.is_movable_load(if is_extension { self.arg(value, 0) } else { value }) {
            let result = self.temporary(self.isa.view(self.ty(value)));
            if let Some(inst) = self.compute(result, value) {
                inst.emit(self);
                return result;
            }
        }
        self.reg(value)
    }

    pub(super) fn late_source(&mut self, value: Value) -> Source {
        if self.is_foldable_load(value) { self.source(value) } else { Source::Anywhere(self.late_reg(value)) }
    }

    /// An operand for an instruction that cannot broadcast a lane of `value`.
    pub(super) fn whole_source(&mut self, value: Value) -> Source {
        if self.is_foldable_load(value) {
            return self.source(value);
        }
        let reg = self.reg(value);
        self.unbroadcast(reg)
    }

    /// A register that may be read from its spill slot, but not from the pool.
    pub(super) fn unbroadcast(&self, reg: Reg) -> Source {
        if self.machine.regs[reg.index()].constant.is_some() { Source::Register(reg) } else { Source::Anywhere(reg) }
    }

    pub(super) fn address(&mut self, value: Value) -> Address {
        let (value, displacement, is_sole_user) = self.split_displacement(value);
        match self.op(value) {
            Op::Binary(BinaryOp::Add | BinaryOp::PtrAdd | BinaryOp::PtrOffset)
                if is_sole_user && self.is_foldable(value) =>
            {
                self.sum(value, displacement)
            }
            // With few uses and a base that stays in a register anyway, the sum is not worth an instruction.
            Op::Binary(BinaryOp::PtrOffset)
                if self.facts[value].uses <= 3
                    && self.depth(self.facts[value].position) == self.depth(self.here)
                    && self.depth(self.facts[self.arg(value, 0)].position) < self.depth(self.here)
                    && !self.is_foldable(self.arg(value, 1)) =>
            {
                self.sum(value, displacement)
            }
            Op::Load(_) if is_sole_user => Address::at(self.late_reg(value), displacement),
            _ => self.based(value, displacement),
        }
    }

    /// An address that leaves the index free.
    pub(super) fn base_address(&mut self, value: Value) -> Address {
        let (value, displacement, _) = self.split_displacement(value);
        self.based(value, displacement)
    }

    fn based(&mut self, base: Value, displacement: i32) -> Address {
        match self.op(base) {
            Op::SlotAddress(slot) => Address::frame(displacement.wrapping_add(self.slots[slot] as i32)),
            _ => Address::at(self.reg(base), displacement),
        }
    }

    /// Takes added constants off a value, and tells whether each addition had just one use.
    pub(super) fn split_displacement(&self, mut value: Value) -> (Value, i32, bool) {
        /// Leaves room to add another, and a slot's offset.
        const LIMIT: i64 = 1 << 29;
        let (mut displacement, mut is_sole_user) = (0, true);
        while let Op::Binary(BinaryOp::Add | BinaryOp::PtrAdd | BinaryOp::PtrOffset) = self.op(value)
            && let Some(step) = self.immediate(self.arg(value, 1))
            && (i64::from(displacement) + i64::from(step)).abs() < LIMIT
            // Once a loop's pointer has been stepped, using the old one would keep both alive.
            && (self.facts[value].uses == 1
                || self.op(self.arg(value, 0)) != Op::Param
                || self.facts[value].reg.is_none())
        {
            is_sole_user &= self.facts[value].uses == 1;
            (value, displacement) = (self.arg(value, 0), displacement + step);
        }
        (value, displacement, is_sole_user)
    }

    /// The address that is the addition `value` plus a displacement.
    pub(super) fn sum(&mut self, value: Value, displacement: i32) -> Address {
        let [mut base, mut index] = self.args(value);
        if self.op(value) == Op::Binary(BinaryOp::PtrOffset) {
            let index = Some(self.extended_offset(index));
            let (base, step, _) = self.split_displacement(base);
            return Address { index, ..self.based(base, displacement + step) };
        }
        if self.scaled(index).is_none() && self.scaled(base).is_some() {
            (base, index) = (index, base);
        }
        let (unscaled, scale) = self.scaled(index).unwrap_or((index, 1));
        let index = if self.facts[index].uses == 1 { self.late_reg(unscaled) } else { self.reg(unscaled) };
        Address { index: Some(index), scale, ..self.based(base, displacement) }
    }

    /// An `I32` offset as an `I64`. If it has other uses, it is extended once, where it is computed.
    fn extended_offset(&mut self, offset: Value) -> Reg {
        let is_computed = !self.op(offset).is_leaf() && !self.is_alias(offset);
        if is_computed && !self.is_foldable(offset) && !self.is_cold(self.here) {
            self.own_reg(offset);
            return *self.facts[offset].companion.get_or_insert_with(|| self.machine.add_reg(View::Qword));
        }
        let wide = self.temporary(View::Qword);
        self.extend_dword(wide, offset, true).result(self)
    }

    /// Follows the instruction that computes `value`.
    pub(super) fn extend_offset(&mut self, value: Value) {
        if let Some(wide) = self.facts[value].companion.filter(|wide| wide.view == View::Qword) {
            Inst::new(Code::Movsxd_r64_rm32).def(wide).read(self.own_reg(value)).emit(self);
        }
    }

    /// `value` as an index and its scale.
    fn scaled(&self, value: Value) -> Option<(Value, u8)> {
        if self.op(value) != Op::Binary(BinaryOp::Shl) || !self.is_near(value) {
            return None;
        }
        let count = self.function.as_constant(self.arg(value, 1)).filter(|&count| count <= 3)?;
        Some((self.arg(value, 0), 1 << count))
    }
}
