//! Moving data between lanes, and between vectors and scalars.

use iced_x86::Code::{self, *};
use smallvec::SmallVec;
use weftcl_ir::{Conversion, Op, Scalar, Type, Value};

use super::super::machine::{Class, Inst, Reg, Source, Symmetry, View};
use super::super::opcodes;
use super::Selector;
use super::scalar::{AND, LSHR_BY, sized};

/// For each 32-bit lane of a shuffle's result, its index in the first source followed by the second.
type Picks = SmallVec<[u8; 16]>;

/// The immediate that holds four indices of two bits.
fn pack(indices: [u8; 4]) -> u8 {
    indices.iter().rev().fold(0, |packed, index| packed << 2 | index & 3)
}

/// If every 16 bytes are made alike from the same 16 bytes of the sources: how, with 4 to 7 for the second source.
fn repeated_pattern(picks: &[u8]) -> Option<[u8; 4]> {
    let lanes = picks.len() as u8;
    let is_repeated = picks[..4].iter().all(|pick| pick % lanes < 4)
        && picks.iter().enumerate().all(|(lane, &pick)| pick == picks[lane % 4] + (lane as u8 & !3));
    is_repeated.then(|| std::array::from_fn(|lane| picks[lane] % lanes + picks[lane] / lanes * 4))
}

/// The same shuffle in units of `size` lanes, if it keeps them whole.
fn coarsened(picks: &[u8], size: u8) -> Option<Picks> {
    let unit = |chunk: &[u8]| {
        let is_whole = chunk[0].is_multiple_of(size) && chunk.windows(2).all(|pair| pair[1] == pair[0] + 1);
        is_whole.then_some(chunk[0] / size)
    };
    picks.chunks(size.into()).map(unit).collect()
}

impl Selector<'_> {
    pub(super) fn splat(&mut self, result: Reg, ty: Type, x: Value) -> Inst {
        if ty.scalar == Scalar::Bool {
            return self.splat_bool(result, x);
        }
        let result = result.viewed(self.isa.full());
        let lane = match self.source(x) {
            Source::Anywhere(x) if x.view.class() == Class::General => {
                if self.isa.is_avx512() {
                    return self.member(&opcodes::BROADCAST_GENERAL, ty).def(result).read(x);
                }
                let opcode = if x.view == View::Qword { opcodes::FROM_QWORD } else { opcodes::FROM_DWORD };
                Source::Register(self.inst(opcode).def(self.temporary(View::Xmm)).read_anywhere(x).result(self))
            }
            lane => lane,
        };
        self.member(&opcodes::BROADCAST, ty).def(result).source(lane)
    }

    /// Fills 16 bytes lane by lane, and joins larger vectors from their halves.
    pub(super) fn build(&mut self, result: Reg, lanes: &[Value]) -> Inst {
        if result.view != View::Xmm {
            let (half, join) = if result.view == View::Zmm {
                (View::Ymm, opcodes::INSERT_HALF)
            } else {
                (View::Xmm, opcodes::JOIN_XMMS)
            };
            let (lower, upper) = lanes.split_at(lanes.len() / 2);
            let [lower, upper] = [lower, upper].map(|lanes| {
                let part = self.temporary(half);
                self.build(part, lanes).result(self)
            });
            return self.inst(join).def(result).read(lower.viewed(result.view)).read(upper).byte(1);
        }
        let (last, ty) = (lanes.len() - 1, self.ty(lanes[0]));
        let is_wide = self.isa.is_wide(ty);
        let mut start = self.temporary(View::Xmm);
        if last > 1 {
            self.build(start, &lanes[..last]).emit(self);
        } else {
            match self.late_source(lanes[0]) {
                Source::Anywhere(float) if ty.scalar.is_float() => start = float,
                first => {
                    let opcode = if is_wide { opcodes::FROM_QWORD } else { opcodes::FROM_DWORD };
                    self.inst(opcode).def(start).source(first).emit(self);
                }
            }
        }
        let insert = |opcode, this: &Self| this.inst(opcode).def(result).read(start);
        match (self.late_source(lanes[last]), ty.scalar) {
            (Source::Anywhere(lane), Scalar::F64) => insert(opcodes::JOIN_QWORDS, self).read(lane),
            (lane, Scalar::F32) => insert(opcodes::INSERT_F32, self).source(lane).byte((last as u8) << 4),
            (lane, _) if is_wide => insert(opcodes::INSERT_QWORD, self).source(lane).byte(1),
            (lane, _) => insert(opcodes::INSERT_DWORD, self).source(lane).byte(last as u8),
        }
    }

    pub(super) fn extract(&mut self, result: Reg, vector: Value, lane: u8) -> Inst {
        let ty = self.ty(vector);
        if ty.scalar == Scalar::Bool {
            let mut bits = self.temporary(View::Dword);
            self.mask_bits(bits, vector).emit(self);
            if lane > 0 {
                bits = sized(LSHR_BY, bits).update(self.temporary(View::Dword), bits).byte(lane).result(self);
            }
            return AND.with_immediate(result, 1).update(result, bits);
        }
        let is_wide = self.isa.is_wide(ty);
        let dword = if is_wide { 2 * lane } else { lane };
        let mut chunk = self.reg(vector).viewed(self.isa.full());
        if dword >= 4 {
            let extract = self.inst(opcodes::EXTRACT_XMM).def(self.temporary(View::Xmm));
            chunk = extract.read(chunk).byte(dword / 4).result(self);
        }
        let (chunk, dword) = (chunk.viewed(View::Xmm), dword % 4);
        match (result.view, dword) {
            (View::Dword, 0) => self.inst(opcodes::TO_DWORD).def(result).read(chunk),
            (View::Qword, 0) => self.inst(opcodes::TO_QWORD).def(result).read(chunk),
            (View::Dword, _) => self.inst(opcodes::EXTRACT_DWORD).def(result).read(chunk).byte(dword),
            (View::Qword, _) => self.inst(opcodes::EXTRACT_QWORD).def(result).read(chunk).byte(1),
            _ => self.inst(opcodes::SHUFFLE_XMM).def(result).read(chunk).byte(pack([dword, dword + 1, 0, 0])),
        }
    }

    pub(super) fn insert(&mut self, result: Reg, [vector, x]: [Value; 2], lane: u8) -> Inst {
        let (ty, kept) = (self.ty(vector), self.reg(vector));
        if !self.isa.is_avx512() {
            let copies = self.vector();
            self.splat(copies, ty, x).emit(self);
            let lanes = if self.isa.is_wide(ty) { 3 << (2 * lane) } else { 1 << lane };
            return Inst::new(VEX_Vpblendd_ymm_ymm_ymmm256_imm8).def(result).read(kept).read(copies).byte(lanes);
        }
        let only: SmallVec<[u64; 16]> = (0..ty.lanes).map(|index| u64::from(index == lane)).collect();
        let only = self.constant_lanes(ty.mask(), &only);
        self.splat(result, ty, x).merged(only, kept)
    }

    pub(super) fn half(&mut self, result: Reg, vector: Value, half: u8) -> Inst {
        let mut whole = self.reg(vector);
        if result.view == View::Mask {
            return Inst::new(VEX_Kshiftrw_kr_kr_imm8).def(result).read(whole).byte(8);
        }
        if self.ty(vector).scalar != Scalar::Bool {
            return self.inst(opcodes::EXTRACT_HALF).def(result).read(whole).byte(1);
        }
        if half == 1 {
            whole = self.inst(opcodes::EXTRACT_HALF).def(self.temporary(View::Xmm)).read(whole).byte(1).result(self);
        }
        self.inst(opcodes::WIDEN_S32).def(result).read(whole.viewed(View::Xmm))
    }

    pub(super) fn concat(&mut self, result: Reg, [lower, upper]: [Value; 2]) -> Inst {
        let is_truncation = |half| self.op(half) == Op::Convert(Conversion::Truncate) && self.is_foldable(half);
        let truncates = is_truncation(lower) && is_truncation(upper);
        let has_wide_lanes = truncates || self.ty(lower).scalar == Scalar::Bool;
        let [lower, upper] = [lower, upper].map(|half| self.reg(if truncates { self.arg(half, 0) } else { half }));
        if result.view == View::Mask {
            Inst::new(VEX_Kunpckbw_kr_kr_kr).def(result).read(upper).read(lower)
        } else if has_wide_lanes {
            let even: Picks = (0..self.isa.lanes()).map(|lane| 2 * lane).collect();
            self.shuffle_two(result, lower, upper, &even)
        } else {
            self.inst(opcodes::INSERT_HALF).def(result).read(lower.viewed(result.view)).read(upper).byte(1)
        }
    }

    pub(super) fn permute(&mut self, result: Reg, [table, indices]: [Value; 2]) -> Inst {
        self.member(&opcodes::PERMUTE, self.ty(table)).def(result).read(self.reg(indices)).source(self.source(table))
    }

    pub(super) fn shuffle(&mut self, result: Reg, [x, y]: [Value; 2], indices: &[u64]) -> Inst {
        let (ty, lanes) = (self.ty(x), self.isa.lanes());
        let size = lanes / ty.lanes;
        let mut picks: Picks =
            indices.iter().flat_map(|&index| (0..size).map(move |part| index as u8 * size + part)).collect();
        let sources: &[Value] = if picks.iter().all(|&pick| pick >= lanes) {
            &[y]
        } else if x == y || picks.iter().all(|&pick| pick < lanes) {
            &[x]
        } else {
            &[x, y]
        };
        picks.iter_mut().for_each(|pick| *pick %= lanes * sources.len() as u8);
        if let [x, y] = *sources {
            let (x, y) = (self.reg(x), self.reg(y));
            return self.shuffle_two(result, x, y, &picks);
        }
        let x = self.whole_source(sources[0]);
        self.shuffle_one(result, x, &picks)
    }

    fn picks_constant(&mut self, picks: &[u8]) -> Reg {
        let picks: SmallVec<[u64; 16]> = picks.iter().map(|&pick| pick.into()).collect();
        self.constant_lanes(self.isa.dwords(), &picks)
    }

    fn shuffle_one(&mut self, result: Reg, x: Source, picks: &[u8]) -> Inst {
        if let Some(pattern) = repeated_pattern(picks) {
            return self.inst(opcodes::SHUFFLE_DWORDS).def(result).source(x).byte(pack(pattern));
        }
        if let Some(&[a, b, c, d]) = coarsened(picks, 2).as_deref() {
            return self.inst(opcodes::PERMUTE_QWORDS_BY).def(result).source(x).byte(pack([a, b, c, d]));
        }
        self.member(&opcodes::PERMUTE, self.isa.dwords()).def(result).read(self.picks_constant(picks)).source(x)
    }

    pub(super) fn shuffle_two(&mut self, result: Reg, x: Reg, y: Reg, picks: &[u8]) -> Inst {
        let lanes = self.isa.lanes();
        let swapped: Picks = picks.iter().map(|pick| pick ^ lanes).collect();
        for (x, y, picks) in [(x, y, picks), (y, x, &swapped[..])] {
            if let Some(inst) = self.fixed_shuffle(picks) {
                return inst.def(result).read(x).read(y);
            }
        }
        if self.isa.is_avx512() {
            const FORMS: [Code; 2] = [EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32];
            let permute = Inst::new(FORMS[0]).symmetric(Symmetry::Reversible(FORMS));
            return permute.update(result, x).read(self.picks_constant(picks)).source(self.unbroadcast(y));
        }
        if let Some(inst) = self.shuffle_in_two_steps(result, x, y, picks) {
            return inst;
        }
        // Bring each source's lanes into place, then blend.
        let own_lanes: Picks = picks.iter().map(|pick| pick % lanes).collect();
        let [x, y] = [(x, 0), (y, 1)].map(|(source, number)| {
            if picks.iter().zip(0..).all(|(&pick, lane)| pick / lanes != number || pick % lanes == lane) {
                return source;
            }
            let placed = self.vector();
            self.shuffle_one(placed, self.unbroadcast(source), &own_lanes).result(self)
        });
        let from_y = picks.iter().rev().fold(0, |bits, pick| (bits << 1) | (pick / lanes));
        Inst::new(VEX_Vpblendd_ymm_ymm_ymmm256_imm8).def(result).read(x).read(y).byte(from_y)
    }

    /// The instruction, still without registers, that needs no indices for this shuffle of two sources.
    fn fixed_shuffle(&self, picks: &[u8]) -> Option<Inst> {
        match repeated_pattern(picks) {
            Some([0, 4, 1, 5]) => return Some(self.inst(opcodes::INTERLEAVE_LOW)),
            Some([2, 6, 3, 7]) => return Some(self.inst(opcodes::INTERLEAVE_HIGH)),
            Some(pattern @ [0..4, 0..4, 4..8, 4..8]) => {
                return Some(self.inst(opcodes::SHUFFLE_PAIRS).byte(pack(pattern)));
            }
            _ => {}
        }
        match *coarsened(picks, 4)? {
            [lower, upper] => Some(Inst::new(VEX_Vperm2i128_ymm_ymm_ymmm256_imm8).byte(upper << 4 | lower)),
            [a @ 0..4, b @ 0..4, c @ 4..8, d @ 4..8] => {
                Some(Inst::new(EVEX_Vshufi32x4_zmm_k1z_zmm_zmmm512b32_imm8).byte(pack([a, b, c, d])))
            }
            _ => None,
        }
    }

    /// On AVX2, collects the wanted lanes in one register with a cheap instruction, and then permutes that.
    fn shuffle_in_two_steps(&mut self, result: Reg, x: Reg, y: Reg, picks: &[u8]) -> Option<Inst> {
        let wanted = picks.iter().fold(0_u16, |wanted, pick| wanted | 1 << pick);
        let [from_x, from_y] = wanted.to_le_bytes();
        let pairs = |lanes: u8| {
            let mut used = (0..4).filter(|lane| (lanes | lanes >> 4) >> lane & 1 == 1);
            let pair = [used.next()?, used.next()?];
            used.next().is_none().then_some(pair)
        };
        let half = |lanes: u8| (lanes & 0xf == 0 || lanes >> 4 == 0).then_some(if lanes & 0xf == 0 { 4 } else { 0 });
        let (collect, collected): (Inst, [u8; 8]) = if from_x & from_y == 0 {
            if picks.iter().zip(0..).all(|(pick, lane)| pick % 8 == lane) {
                return None;
            }
            let blend = Inst::new(VEX_Vpblendd_ymm_ymm_ymmm256_imm8).byte(from_y);
            (blend, std::array::from_fn(|lane| lane as u8 + 8 * (from_y >> lane & 1)))
        } else {
            let collected = if let (Some([a, b]), Some([c, d])) = (pairs(from_x), pairs(from_y)) {
                [a, b, c + 8, d + 8, a + 4, b + 4, c + 12, d + 12]
            } else {
                let starts = [half(from_x)?, half(from_y)? + 8];
                std::array::from_fn(|lane| starts[lane / 4] + lane as u8 % 4)
            };
            (self.fixed_shuffle(&collected)?, collected)
        };
        let place = |pick: &u8| collected.iter().position(|lane| lane == pick).map(|place| place as u8);
        let picks: Picks = picks.iter().map(place).collect::<Option<_>>()?;
        let collected = collect.def(self.vector()).read(x).read(y).result(self);
        Some(self.shuffle_one(result, Source::Register(collected), &picks))
    }
}
