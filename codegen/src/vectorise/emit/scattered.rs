//! Accesses whose lanes follow no pattern that helps.
//!
//! A small constant table is loaded whole and permuted. Where each lane touches a short block, such as a `float4`,
//! there is one vector access for each lane and a transposition. Anything else is a gather or a scatter.

use std::ops::Range;

use smallvec::smallvec;
use weftcl_ir::abi::SMALL_ALLOCATION;
use weftcl_ir::{BinaryOp, Conversion, Op, Predicate, Scalar, Type, Value};

use super::memory::Request;
use super::{Emitter, Parts};
use crate::vectorise::layout::{ARENA, DUMMY, LANE_CELLS, TABLE_VECTORS};
use crate::vectorise::routing::{Picks, route};
use crate::vectorise::shape::Spread;
use crate::vectorise::without_displacement;

/// Each lane's address is `base + displacement + indices[lane]`.
#[derive(Clone, Copy)]
pub(super) struct Scattered {
    base: Value,
    displacement: i64,
    pub indices: Value,
    /// How many low bits of every index are known to be zero.
    zeros: u32,
}

impl Emitter<'_, '_> {
    pub(super) fn scattered(&mut self, address: Value, part: usize) -> Scattered {
        if let Some(indices) = self.lane_offsets(address, u64::MAX) {
            return Scattered { base: self.held(address, part), displacement: 0, indices, zeros: 0 };
        }
        let (address, displacement) = without_displacement(self.source, address);
        let (base, indices, zeros) = match (self.source.op(address), self.source.args(address)) {
            (Op::Binary(BinaryOp::PtrAdd | BinaryOp::PtrOffset), &[base, offset])
                if self.shape(base).spread == Spread::SAME =>
            {
                (self.held(base, part), self.vector(offset, part), self.trailing_zeros(offset))
            }
            // The lanes' own copies of a private variable.
            (Op::Binary(BinaryOp::PtrOffset), &[base, offset])
                if let Some(near) = self.lane_offsets(base, SMALL_ALLOCATION / 4) =>
            {
                let offset = self.vector(offset, part);
                (self.held(base, part), self.out.binary(BinaryOp::Add, offset, near), 0)
            }
            _ => (self.out.constant(Type::ADDRESS, 0), self.vector(address, part), 0),
        };
        Scattered { base, displacement, indices, zeros }
    }

    fn trailing_zeros(&self, value: Value) -> u32 {
        match (self.source.op(value), self.source.args(value)) {
            (Op::Binary(BinaryOp::Shl), &[_, count]) => self.source.as_constant(count).map_or(0, |count| count as u32),
            (Op::Binary(BinaryOp::Mul | BinaryOp::And), &[_, factor]) => {
                self.source.as_constant(factor).map_or(0, u64::trailing_zeros)
            }
            _ => 0,
        }
    }

    /// The distances of an address's lanes from its first, if they are exact and within `limit`.
    fn lane_offsets(&mut self, address: Value, limit: u64) -> Option<Value> {
        let Spread::Exact(pattern) = self.shape(address).spread else { return None };
        let offsets = self.callees.patterns.get(pattern);
        let farthest = offsets.iter().map(|offset| offset.unsigned_abs()).max().filter(|&farthest| farthest < limit)?;
        let scalar = if farthest < SMALL_ALLOCATION / 4 { Scalar::I32 } else { Scalar::I64 };
        Some(
            self.out
                .function
                .constant_lanes(Type::new(scalar, self.lanes), offsets.iter().map(|&offset| offset as u64)),
        )
    }

    /// The address of the lane that has this index.
    pub(super) fn address_at(&mut self, at: Scattered, index: Value) -> Value {
        let op = if self.out.ty(index) == Type::I32 { BinaryOp::PtrOffset } else { BinaryOp::PtrAdd };
        let address = self.out.binary(op, at.base, index);
        self.out.offset(address, at.displacement)
    }

    pub(super) fn load_scattered(&mut self, request: &Request) -> Parts {
        let at = self.scattered(request.address, request.part);
        let members = request
            .distances
            .iter()
            .map(|distance| Scattered { displacement: at.displacement + distance * request.bytes(), ..at });
        if let Some(loaded) = members.clone().map(|at| self.look_up(request, at)).collect() {
            return loaded;
        }
        if let Some(span) = self.block_span(request) {
            return self.load_blocks(request, at, span);
        }
        if request.bytes() < 4 && self.lanes > 4 {
            return self.load_in_words(request, at);
        }
        let gather = |at: Scattered| {
            let (base, op) =
                (self.out.offset(at.base, at.displacement), Op::Gather { access: request.access, scale: 1 });
            self.out.push(op, request.ty.with_lanes(self.lanes), &[base, at.indices, request.mask])
        };
        members.map(gather).collect()
    }

    pub(super) fn store_scattered(&mut self, request: &Request, values: &[Value]) {
        let at = self.scattered(request.address, request.part);
        if let Some(span) = self.block_span(request) {
            return self.store_blocks(request, at, span, values);
        }
        for (distance, &value) in request.distances.iter().zip(values) {
            let base = self.out.offset(at.base, at.displacement + distance * request.bytes());
            self.out.push(
                Op::Scatter { access: request.access, scale: 1 },
                Type::VOID,
                &[base, at.indices, value, request.mask],
            );
        }
    }

    /// There is no gather of 8 or 16 bits, so words are gathered. Members that fit in one, like a pixel's, share it.
    fn load_in_words(&mut self, request: &Request, at: Scattered) -> Parts {
        let offsets = request.distances.iter().map(|distance| distance * request.bytes());
        let mut words: Vec<(Range<i64>, Value)> = Vec::new();
        let is_left =
            |words: &[(Range<i64>, Value)], offset: i64| words.last().is_none_or(|(got, _)| offset >= got.end);
        while let Some(start) = offsets.clone().filter(|&offset| is_left(&words, offset)).min() {
            let ends = offsets.clone().map(|offset| offset + request.bytes());
            let end = ends.filter(|&end| end <= start + 4).fold(start, i64::max);
            let at = Scattered { displacement: at.displacement + start, ..at };
            words.push((start..end, self.gather_bytes(request, at, (end - start) as u64)));
        }
        let member = |offset: i64| {
            let (got, word) = &words[words.partition_point(|(got, _)| got.end <= offset)];
            let shifted = self.out.binary_with(BinaryOp::LShr, *word, 8 * (offset - got.start) as u64);
            let element = self.out.convert(Conversion::Truncate, request.ty.scalar.as_int(), shifted);
            self.out.convert(Conversion::Bitcast, request.ty.scalar, element)
        };
        offsets.map(member).collect()
    }

    /// Words whose low `count` bytes are those at each lane's address. The four bytes that a lane reads lie in the
    /// aligned words of the wanted ones, and so in their pages.
    fn gather_bytes(&mut self, request: &Request, at: Scattered, count: u64) -> Value {
        use BinaryOp::*;
        let base = self.out.offset(at.base, at.displacement);
        let index_kind = self.out.ty(at.indices).scalar;
        let low_base = self.out.convert(Conversion::Truncate, index_kind, base);
        let low_base = self.out.splat(low_base, self.lanes);
        let address = self.out.binary(Add, low_base, at.indices);
        let mut lead = self.out.binary_with(And, address, if count == 4 { 0 } else { 3 });
        if let 2 | 3 = count {
            lead = self.out.binary_with(UMin, lead, 4 - count);
        }
        let indices = self.out.binary(Sub, at.indices, lead);
        let op = Op::Gather { access: request.access, scale: 1 };
        let words = self.out.push(op, Type::I32.with_lanes(self.lanes), &[base, indices, request.mask]);
        let lead = self.out.convert(Conversion::Truncate, Scalar::I32, lead);
        let bits = self.out.binary_with(Shl, lead, 3);
        self.out.binary(LShr, words, bits)
    }

    /// A load from a constant variable that a few vectors hold.
    fn look_up(&mut self, request: &Request, at: Scattered) -> Option<Value> {
        let (bytes, lanes) = (u64::from(request.ty.bytes()), u64::from(self.lanes));
        let (table, within) = (self.out.function.as_constant(at.base)?, at.displacement as u64);
        let vectors = self.callees.prepared.tables.get(&table)?.div_ceil(bytes * lanes);
        if vectors * bytes.max(4) > TABLE_VECTORS * 4
            || at.zeros < bytes.ilog2()
            || within % bytes != 0
            || self.out.ty(at.indices).scalar != Scalar::I32
        {
            return None;
        }
        let offsets = self.out.binary_with(BinaryOp::Add, at.indices, within);
        let index = self.out.binary_with(BinaryOp::LShr, offsets, bytes.ilog2().into());
        let resize = if bytes == 8 { Conversion::ZeroExtend } else { Conversion::Truncate };
        let lane_index = self.out.convert(resize, request.ty.scalar.as_int(), index);
        (0..vectors).fold(None, |earlier, vector| {
            let address = self.out.constant(Type::ADDRESS, table + vector * bytes * lanes);
            let entries = self.out.load(request.ty.with_lanes(self.lanes), request.access, address);
            let picked = self.out.push(Op::Permute, self.out.ty(entries), &[entries, lane_index]);
            let is_earlier = self.out.compare_with(Predicate::SLt, index, vector * lanes);
            Some(earlier.map_or(picked, |earlier| self.out.select(is_earlier, earlier, picked)))
        })
    }

    /// The elements from a group's lowest member to its highest, if each lane is best served by one access.
    pub(super) fn block_span(&self, request: &Request) -> Option<usize> {
        let span = (request.distances.iter().max()? - request.distances.iter().min()?) as usize + 1;
        let (lanes, members) = (usize::from(self.lanes), request.distances.len());
        // At 128 bits there is no masked access, so a block must be a whole vector.
        let is_cheap = if lanes > 4 { span <= lanes } else { span == lanes && members == lanes };
        (self.callees.thorough && members > 1 && request.bytes() >= 4 && is_cheap).then_some(span)
    }

    /// The address of each lane's lowest member, or of the dummy for a lane outside the mask.
    fn block_addresses(&mut self, request: &Request, at: Scattered) -> Vec<Value> {
        let lowest = request.distances.iter().min().map_or(0, |lowest| lowest * request.bytes());
        let at = Scattered { displacement: at.displacement + lowest, ..at };
        let (cell, dummy, index_type) =
            (self.in_arena(LANE_CELLS), self.in_arena(DUMMY), self.out.ty(at.indices).lane());
        let is_constant = self.out.function.constant_lane(at.indices, 0).is_some();
        if !is_constant {
            self.out.store(ARENA, cell, at.indices);
        }
        let (lanes, active) = (self.lanes, self.out.push(Op::MaskBits, Type::I32, &[request.mask]));
        let address = |lane: u8| {
            let place = self.out.offset(cell, i64::from(lane) * i64::from(index_type.bytes()));
            let index =
                if is_constant { self.out.extract(at.indices, lane) } else { self.out.load(index_type, ARENA, place) };
            let address = self.address_at(at, index);
            if self.is_full(request.mask) {
                return address;
            }
            let bit = self.out.binary_with(BinaryOp::And, active, 1 << lane);
            let is_active = self.out.compare_with(Predicate::Ne, bit, 0);
            self.out.select(is_active, address, dummy)
        };
        (0..lanes).map(address).collect()
    }

    /// Blocks lie side by side in vectors, each in a power of two of lanes.
    fn load_blocks(&mut self, request: &Request, at: Scattered, span: usize) -> Parts {
        let (lanes, room) = (usize::from(self.lanes), span.next_power_of_two());
        let mut packed = Vec::new();
        for addresses in self.block_addresses(request, at).chunks(lanes / room) {
            let mut vector = self.out.undef(request.ty.with_lanes(self.lanes));
            for (start, &address) in (0..).step_by(room).zip(addresses) {
                let mask = self.mask_of((0..lanes).map(|lane| (start..start + span).contains(&lane)));
                let address = self.out.offset(address, -(start as i64) * request.bytes());
                let block = self.load_consecutive(request, address, mask);
                vector = self.blend(mask, block, vector);
            }
            packed.push(vector);
        }
        let of_member =
            |position: usize| (0..lanes).map(|lane| Some(packed_place(lane, position, room, lanes))).collect();
        let wanted: Vec<Picks> = positions(request).map(of_member).collect();
        route(&mut self.out, &packed, &wanted).into()
    }

    fn store_blocks(&mut self, request: &Request, at: Scattered, span: usize, values: &[Value]) {
        let (lanes, room) = (usize::from(self.lanes), span.next_power_of_two());
        let mut wanted: Vec<Picks> = vec![smallvec![None; lanes]; room];
        for (member, position) in positions(request).enumerate() {
            for lane in 0..lanes {
                let (vector, place) = packed_place(lane, position, room, lanes);
                wanted[vector][place] = Some((member, lane));
            }
        }
        let packed = route(&mut self.out, values, &wanted);
        for (lane, address) in self.block_addresses(request, at).into_iter().enumerate() {
            let (vector, start) = packed_place(lane, 0, room, lanes);
            let mask = self.mask_of(wanted[vector].iter().map(|pick| pick.is_some_and(|(_, from)| from == lane)));
            let address = self.out.offset(address, -(start as i64) * request.bytes());
            self.store_consecutive(request, address, packed[vector], mask);
        }
    }
}

/// Of each member within its block.
fn positions(request: &Request) -> impl Iterator<Item = usize> {
    let lowest = request.distances.iter().copied().min().unwrap_or(0);
    request.distances.iter().map(move |distance| (distance - lowest) as usize)
}

/// The vector, and the lane of that, which holds an element of a lane's block.
fn packed_place(lane: usize, position: usize, room: usize, lanes: usize) -> (usize, usize) {
    (lane * room / lanes, lane * room % lanes + position)
}
