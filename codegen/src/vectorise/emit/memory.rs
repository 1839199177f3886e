//! Loads and stores, by the cheapest means that their addresses allow.
//!
//! One address for all lanes is a scalar access, and consecutive addresses are one vector access. Other exact
//! patterns are vector accesses and shuffles, if a few vectors cover them. A likely pattern is tested at run time.
//! Gathers and scatters come last. A lane outside the mask never faults or stores.

use smallvec::{SmallVec, smallvec};
use weftcl_ir::{Access, BinaryOp, Conversion, Op, Predicate, Scalar, Type, Value};

use super::{Emitter, Parts};
use crate::vectorise::routing::{Picks, Windows, route};
use crate::vectorise::shape::{Across, Pattern, Spread};
use crate::vectorise::{layout, without_displacement};

/// Each lane's address is `base + displacement + indices[lane]`.
#[derive(Clone, Copy)]
pub(super) struct Scattered {
    base: Value,
    displacement: i64,
    pub indices: Value,
}

/// One access, for one part.
#[derive(Clone, Copy)]
struct Request {
    access: Access,
    /// Of one lane.
    ty: Type,
    mask: Value,
    across: Across,
}

impl Emitter<'_, '_> {
    fn request(&mut self, inst: Value, part: usize, across: Across) -> Request {
        let (access, data) = match self.source.op(inst) {
            Op::Store(access) => (access, self.source.args(inst)[1]),
            Op::Load(access) => (access, inst),
            op => unreachable!("{op:?} is no plain access"),
        };
        Request { access, ty: self.source.ty(data), mask: self.acting_mask(part, across), across }
    }

    pub(super) fn loads(&mut self, members: &[Value], part: usize, across: Across) {
        let requests: SmallVec<[Request; 4]> = members.iter().map(|&inst| self.request(inst, part, across)).collect();
        let (request, address) = (requests[0], self.source.args(members[0])[0]);
        let gather_all = |this: &mut Self| {
            let gather = |(&inst, &request): (&Value, &Request)| {
                // The later members' own addresses are yet to be computed.
                let mut at = this.scattered(address, part);
                at.displacement += this.distance(members[0], inst);
                this.gather(request, at)
            };
            members.iter().zip(&requests).map(gather).collect()
        };
        let loaded = match self.shape(address).spread {
            Spread::SAME => {
                let address = self.held(address, part);
                smallvec![self.load_scalar(request, address)]
            }
            Spread::Exact(pattern) if self.is_consecutive(pattern, request) => {
                let first = self.held(address, part);
                smallvec![self.load_consecutive(request, first)]
            }
            Spread::Exact(pattern) if let Some((elements, windows)) = self.windows(members, pattern, request) => {
                let (full, first) = (self.all(&[request.mask]), self.held(address, part));
                self.choose(full, |this| this.load_windows(&requests, first, &elements, &windows), gather_all)
            }
            Spread::Likely(pattern) if self.is_worth_a_test(pattern, request) => {
                let (holds, first) = self.test_pattern(address, part, pattern, request.mask);
                let as_guessed = |this: &mut Self| {
                    if pattern != Pattern::ZERO {
                        return smallvec![this.load_consecutive(request, first)];
                    }
                    let scalar = this.load_scalar(request, first);
                    smallvec![this.out.splat(scalar, this.lanes)]
                };
                self.choose(holds, as_guessed, gather_all)
            }
            _ => gather_all(self),
        };
        members.iter().zip(loaded).for_each(|(&inst, value)| self.define(inst, part, value));
    }

    pub(super) fn stores(&mut self, members: &[Value], part: usize, across: Across) {
        let request = self.request(members[0], part, across);
        let &[address, data] = self.source.args(members[0]) else { return };
        if self.shape(address).spread == Spread::SAME {
            return self.store_scalar(request, address, data, part);
        }
        let values: Parts = members.iter().map(|&inst| self.vector(self.source.args(inst)[1], part)).collect();
        let scatter_all = |this: &mut Self| {
            for (&inst, &value) in members.iter().zip(&values) {
                let at = this.scattered(this.source.args(inst)[0], part);
                let base = this.out.offset(at.base, at.displacement);
                let op = Op::Scatter { access: plain(request), scale: 1 };
                this.out.push(op, Type::VOID, &[base, at.indices, value, request.mask]);
            }
            Parts::new()
        };
        match self.shape(address).spread {
            Spread::Exact(pattern) if self.is_consecutive(pattern, request) => {
                let first = self.held(address, part);
                self.store_consecutive(request, first, values[0])
            }
            Spread::Exact(pattern) if let Some((elements, windows)) = self.windows(members, pattern, request) => {
                let (full, first) = (self.all(&[request.mask]), self.held(address, part));
                self.choose(full, |this| this.store_windows(request, first, &values, &elements, &windows), scatter_all)
            }
            Spread::Likely(pattern) if pattern != Pattern::ZERO && self.is_worth_a_test(pattern, request) => {
                let (holds, first) = self.test_pattern(address, part, pattern, request.mask);
                self.choose(holds, |this| this.store_consecutive(request, first, values[0]), scatter_all)
            }
            _ => scatter_all(self),
        };
    }

    /// The bytes from one member of a group to another.
    fn distance(&self, from: Value, to: Value) -> i64 {
        let displacement = |inst: Value| without_displacement(self.source, self.source.args(inst)[0]).1;
        displacement(to).wrapping_sub(displacement(from))
    }

    fn is_consecutive(&self, pattern: Pattern, request: Request) -> bool {
        self.callees.patterns.has_stride(pattern, request.ty.bytes().into())
    }

    fn is_worth_a_test(&self, pattern: Pattern, request: Request) -> bool {
        self.callees.thorough && (pattern == Pattern::ZERO || self.is_consecutive(pattern, request))
    }

    /// `address` if a lane is acting, else a harmless one. That costs less than a branch.
    fn unless_idle(&mut self, request: Request, address: Value) -> Value {
        let acting = self.is_acting(request.mask, request.across);
        let dummy = self.in_arena(layout::DUMMY);
        self.blend(acting, address, dummy)
    }

    fn load_scalar(&mut self, request: Request, address: Value) -> Value {
        let address = self.unless_idle(request, address);
        self.out.load(request.ty, request.access, address)
    }

    /// Of several lanes, the last one's value stays.
    fn store_scalar(&mut self, request: Request, address: Value, data: Value, part: usize) {
        let address = self.held(address, part);
        if self.shape(data).spread == Spread::SAME {
            let (address, value) = (self.unless_idle(request, address), self.held(data, part));
            return self.out.store(request.access, address, value);
        }
        let (acting, vector) = (self.is_acting(request.mask, request.across), self.vector(data, part));
        let store = |this: &mut Self| {
            let value = this.last_lane(vector, request.mask);
            this.out.store(request.access, address, value);
            Parts::new()
        };
        self.choose(acting, store, |_| Parts::new());
    }

    fn load_consecutive(&mut self, request: Request, first: Value) -> Value {
        let ty = request.ty.with_lanes(self.lanes);
        if self.is_full(request.mask) {
            self.out.load(ty, plain(request), first)
        } else {
            self.out.push(Op::MaskedLoad(plain(request)), ty, &[first, request.mask])
        }
    }

    fn store_consecutive(&mut self, request: Request, first: Value, value: Value) -> Parts {
        if self.is_full(request.mask) {
            self.out.store(plain(request), first, value);
        } else {
            self.out.push(Op::MaskedStore(plain(request)), Type::VOID, &[first, value, request.mask]);
        }
        Parts::new()
    }

    pub(super) fn scattered(&mut self, address: Value, part: usize) -> Scattered {
        if let Spread::Exact(pattern) = self.shape(address).spread {
            let offsets = self.offsets(pattern);
            let scalar =
                if offsets.iter().all(|&offset| i32::try_from(offset).is_ok()) { Scalar::I32 } else { Scalar::I64 };
            let indices = self
                .out
                .function
                .constant_lanes(Type::new(scalar, self.lanes), offsets.iter().map(|&offset| offset as u64));
            return Scattered { base: self.held(address, part), displacement: 0, indices };
        }
        let (address, displacement) = without_displacement(self.source, address);
        let (base, indices) = match (self.source.op(address), self.source.args(address)) {
            (Op::Binary(BinaryOp::PtrAdd | BinaryOp::PtrOffset), &[base, offset])
                if self.shape(base).spread == Spread::SAME =>
            {
                (self.held(base, part), self.vector(offset, part))
            }
            // Whole private variables of a vector lie within one small allocation.
            (Op::Binary(BinaryOp::PtrOffset), &[base, offset]) if let Some(near) = self.near_offsets(base) => {
                let offset = self.vector(offset, part);
                (self.held(base, part), self.out.binary(BinaryOp::Add, offset, near))
            }
            _ => (self.out.constant(Type::ADDRESS, 0), self.vector(address, part)),
        };
        Scattered { base, displacement, indices }
    }

    /// The `I32` distances of an address's lanes from its first, if they are exact and small.
    fn near_offsets(&mut self, address: Value) -> Option<Value> {
        let Spread::Exact(pattern) = self.shape(address).spread else { return None };
        let offsets = self.offsets(pattern);
        let near = offsets.iter().all(|offset| offset.unsigned_abs() < weftcl_ir::abi::SMALL_ALLOCATION / 4);
        near.then(|| {
            self.out
                .function
                .constant_lanes(Type::I32.with_lanes(self.lanes), offsets.iter().map(|&offset| offset as u64))
        })
    }

    /// The address of the lane that has this index.
    pub(super) fn address_at(&mut self, at: Scattered, index: Value) -> Value {
        let op = if self.out.ty(index) == Type::I32 { BinaryOp::PtrOffset } else { BinaryOp::PtrAdd };
        let address = self.out.binary(op, at.base, index);
        self.out.offset(address, at.displacement)
    }

    fn gather(&mut self, request: Request, at: Scattered) -> Value {
        let base = self.out.offset(at.base, at.displacement);
        let op = Op::Gather { access: plain(request), scale: 1 };
        self.out.push(op, request.ty.with_lanes(self.lanes), &[base, at.indices, request.mask])
    }

    /// Whether the lanes in `mask` follow a pattern, and lane 0's address.
    fn test_pattern(&mut self, address: Value, part: usize, pattern: Pattern, mask: Value) -> (Value, Value) {
        let at = self.scattered(address, part);
        let first = self.out.extract(at.indices, 0);
        let expected = self.spread_out(first, pattern);
        let differs = self.out.compare(Predicate::Ne, at.indices, expected);
        let strays = self.both(mask, differs);
        let any_strays = self.any(&[strays]);
        (self.inverse(any_strays), self.address_at(at, first))
    }

    /// Each member's elements, counted from lane 0 of the first, and a cover of them that beats gathering.
    fn windows(
        &self,
        members: &[Value],
        pattern: Pattern,
        request: Request,
    ) -> Option<(Vec<SmallVec<[i64; 16]>>, Windows)> {
        let (bytes, lanes) = (i64::from(request.ty.bytes()), usize::from(self.lanes));
        let offsets = self.callees.patterns.get(pattern);
        let usable = offsets.iter().all(|&offset| offset % bytes == 0 && i32::try_from(offset).is_ok());
        if !usable || !(self.callees.thorough || self.is_full(request.mask)) {
            return None;
        }
        let of_member = |&inst: &Value| {
            let distance = self.distance(members[0], inst);
            offsets.iter().map(|offset| (offset + distance) / bytes).collect()
        };
        let elements: Vec<SmallVec<[i64; 16]>> = members.iter().map(of_member).collect();
        let windows = Windows::covering(elements.iter().flatten().copied(), lanes);
        (windows.starts.len() <= members.len() * lanes / 2).then_some((elements, windows))
    }

    fn window_mask(&mut self, lanes: impl Iterator<Item = bool>) -> Value {
        self.out.function.constant_lanes(Type::BOOL.with_lanes(self.lanes), lanes.map(u64::from))
    }

    /// For a full mask. Elements between the wanted ones are in the same allocation, so they may be read.
    fn load_windows(
        &mut self,
        requests: &[Request],
        first: Value,
        elements: &[SmallVec<[i64; 16]>],
        windows: &Windows,
    ) -> Parts {
        let load = |&start: &i64| {
            let mask = self.window_mask((start..).take(windows.lanes).map(|element| element < windows.end));
            let address = self.out.offset(first, start * i64::from(requests[0].ty.bytes()));
            self.load_consecutive(Request { mask, ..requests[0] }, address)
        };
        let loaded: Vec<Value> = windows.starts.iter().map(load).collect();
        let picks =
            |elements: &SmallVec<[i64; 16]>| elements.iter().map(|&element| Some(windows.locate(element))).collect();
        let wanted: Vec<Picks> = elements.iter().map(picks).collect();
        let routed = route(&mut self.out, &loaded, &wanted);
        routed
            .into_iter()
            .zip(requests)
            .map(|(value, request)| self.out.convert(Conversion::Bitcast, request.ty.scalar, value))
            .collect()
    }

    /// For a full mask.
    fn store_windows(
        &mut self,
        request: Request,
        first: Value,
        values: &[Value],
        elements: &[SmallVec<[i64; 16]>],
        windows: &Windows,
    ) -> Parts {
        let values: Parts =
            values.iter().map(|&value| self.out.convert(Conversion::Bitcast, request.ty.scalar, value)).collect();
        let mut wanted: Vec<Picks> = vec![smallvec![None; windows.lanes]; windows.starts.len()];
        for (member, elements) in elements.iter().enumerate() {
            for (lane, &element) in elements.iter().enumerate() {
                let (window, position) = windows.locate(element);
                wanted[window][position] = Some((member, lane));
            }
        }
        for ((value, picks), start) in
            route(&mut self.out, &values, &wanted).into_iter().zip(&wanted).zip(&windows.starts)
        {
            let mask = self.window_mask(picks.iter().map(Option::is_some));
            let address = self.out.offset(first, start * i64::from(request.ty.bytes()));
            self.store_consecutive(Request { mask, ..request }, address, value);
        }
        Parts::new()
    }
}

/// A vector access reads or writes each element once and whole, which is all that volatile lanes need.
fn plain(request: Request) -> Access {
    Access::new(request.access.space)
}
