//! Loads and stores, by the cheapest means that their addresses allow.
//!
//! One address for all lanes is a scalar access, and consecutive addresses are one vector access. Other patterns are
//! vector accesses and shuffles, if a few vectors cover them. A likely pattern is tested at run time. What is left
//! goes to `scattered`. A lane outside the mask never faults or stores.

use smallvec::{SmallVec, smallvec};
use weftcl_ir::{Access, Conversion, Op, Predicate, Type, Value};

use super::{Emitter, Parts};
use crate::vectorise::routing::{Picks, Windows, route};
use crate::vectorise::shape::{Across, Pattern, Spread};
use crate::vectorise::{layout, without_displacement};

/// One access, or a group of them of one size, for one part.
pub(super) struct Request {
    /// A vector access reads or writes each element once and whole, which is all that volatile lanes need.
    pub access: Access,
    pub is_volatile: bool,
    /// Of one lane of the first member.
    pub ty: Type,
    /// The first member's, in the source. The later members' may be yet to be computed.
    pub address: Value,
    /// Of each member from the first, in elements.
    pub distances: SmallVec<[i64; 4]>,
    pub part: usize,
    pub mask: Value,
    pub across: Across,
}

impl Request {
    pub fn bytes(&self) -> i64 {
        self.ty.bytes().into()
    }
}

/// How to reach addresses that follow a pattern, given the first.
enum Plan {
    Scalar,
    Consecutive,
    /// Needs a full mask. Has each member's elements, counted from lane 0 of the first.
    Windows(Vec<SmallVec<[i64; 16]>>, Windows),
}

impl Emitter<'_, '_> {
    fn request(&mut self, members: &[Value], part: usize, across: Across) -> Request {
        let source = self.source;
        let (access, data) = match source.op(members[0]) {
            Op::Store(access) => (access, source.args(members[0])[1]),
            Op::Load(access) => (access, members[0]),
            op => unreachable!("{op:?} is no plain access"),
        };
        let displacement = |inst: Value| without_displacement(source, source.args(inst)[0]).1;
        let distance = |&inst: &Value| {
            displacement(inst).wrapping_sub(displacement(members[0])) / i64::from(source.ty(data).bytes())
        };
        Request {
            access: Access::new(access.space),
            is_volatile: access.volatile,
            ty: source.ty(data),
            address: source.args(members[0])[0],
            distances: members.iter().map(distance).collect(),
            part,
            mask: self.acting_mask(part, across),
            across,
        }
    }

    pub(super) fn loads(&mut self, members: &[Value], part: usize, across: Across) {
        let request = &self.request(members, part, across);
        let is_scalar = self.shape(request.address).spread == Spread::SAME;
        let planned = |this: &mut Self, plan: &Plan, first: Value| match plan {
            Plan::Scalar => {
                let address = this.unless_idle(request, first);
                let scalar =
                    this.out.load(request.ty, Access { volatile: request.is_volatile, ..request.access }, address);
                smallvec![this.out.splat(scalar, if is_scalar { 1 } else { this.lanes })]
            }
            Plan::Consecutive => smallvec![this.load_consecutive(request, first, request.mask)],
            Plan::Windows(elements, windows) => this.load_windows(request, first, elements, windows),
        };
        let plan = self.plan(request);
        let loaded = self.by_plan(request, plan, planned, |this| this.load_scattered(request));
        for (&inst, value) in members.iter().zip(loaded) {
            let value = self.out.convert(Conversion::Bitcast, self.source.ty(inst).scalar, value);
            self.define(inst, part, value);
        }
    }

    pub(super) fn stores(&mut self, members: &[Value], part: usize, across: Across) {
        let request = &self.request(members, part, across);
        if self.shape(request.address).spread == Spread::SAME {
            return self.store_scalar(request, self.source.args(members[0])[1]);
        }
        let value = |&inst: &Value| {
            let value = self.vector(self.source.args(inst)[1], part);
            self.out.convert(Conversion::Bitcast, request.ty.scalar, value)
        };
        let values: Parts = members.iter().map(value).collect();
        let planned = |this: &mut Self, plan: &Plan, first: Value| {
            match plan {
                Plan::Windows(elements, windows) => this.store_windows(request, first, &values, elements, windows),
                _ => this.store_consecutive(request, first, values[0], request.mask),
            }
            Parts::new()
        };
        let plan = self.plan(request).filter(|(_, plan)| !matches!(plan, Plan::Scalar));
        self.by_plan(request, plan, planned, |this| {
            this.store_scattered(request, &values);
            Parts::new()
        });
    }

    fn plan(&self, request: &Request) -> Option<(Pattern, Plan)> {
        let spread = self.shape(request.address).spread;
        let pattern = spread.pattern().filter(|_| spread.is_exact() || self.callees.thorough)?;
        if pattern == Pattern::ZERO {
            return Some((pattern, Plan::Scalar));
        }
        if self.callees.patterns.has_stride(pattern, request.bytes()) {
            return Some((pattern, Plan::Consecutive));
        }
        let (offsets, lanes) = (self.callees.patterns.get(pattern), usize::from(self.lanes));
        let usable = offsets.iter().all(|&offset| offset % request.bytes() == 0 && i32::try_from(offset).is_ok());
        if !usable || !(self.callees.thorough || self.is_full(request.mask)) {
            return None;
        }
        let of_member = |distance: &i64| offsets.iter().map(|offset| offset / request.bytes() + distance).collect();
        let elements: Vec<SmallVec<[i64; 16]>> = request.distances.iter().map(of_member).collect();
        let windows = Windows::covering(elements.iter().flatten().copied(), lanes);
        let limit = match self.block_span(request) {
            Some(span) if span <= lanes / 2 => lanes / 2,
            _ => request.distances.len() * lanes / 2,
        };
        (windows.starts.len() <= limit).then_some((pattern, Plan::Windows(elements, windows)))
    }

    /// Follows the plan where the addresses and the mask allow it.
    fn by_plan(
        &mut self,
        request: &Request,
        plan: Option<(Pattern, Plan)>,
        planned: impl FnOnce(&mut Self, &Plan, Value) -> Parts,
        otherwise: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        let Some((pattern, plan)) = plan else { return otherwise(self) };
        let (mut holds, first) = if self.shape(request.address).spread.is_exact() {
            (self.out.constant(Type::BOOL, 1), self.held(request.address, request.part))
        } else {
            self.test_pattern(request, pattern)
        };
        if let Plan::Windows(..) = plan {
            let full = self.all(&[request.mask]);
            holds = self.both(holds, full);
        }
        self.choose(holds, |this| planned(this, &plan, first), otherwise)
    }

    /// Whether the lanes in the mask follow a pattern, and lane 0's address.
    fn test_pattern(&mut self, request: &Request, pattern: Pattern) -> (Value, Value) {
        let at = self.scattered(request.address, request.part);
        let first = self.out.extract(at.indices, 0);
        let expected = self.spread_out(first, pattern);
        let differs = self.out.compare(Predicate::Ne, at.indices, expected);
        let strays = self.both(request.mask, differs);
        let any_strays = self.any(&[strays]);
        (self.inverse(any_strays), self.address_at(at, first))
    }

    /// `address` if a lane is acting, else a harmless one. That costs less than a branch.
    fn unless_idle(&mut self, request: &Request, address: Value) -> Value {
        let acting = self.is_acting(request.mask, request.across);
        let dummy = self.in_arena(layout::DUMMY);
        self.blend(acting, address, dummy)
    }

    /// Of several lanes, the last one's value stays.
    fn store_scalar(&mut self, request: &Request, data: Value) {
        let (address, access) =
            (self.held(request.address, request.part), Access { volatile: request.is_volatile, ..request.access });
        if self.shape(data).spread == Spread::SAME {
            let (address, value) = (self.unless_idle(request, address), self.held(data, request.part));
            return self.out.store(access, address, value);
        }
        let (acting, vector) = (self.is_acting(request.mask, request.across), self.vector(data, request.part));
        let store = |this: &mut Self| {
            let value = this.last_lane(vector, request.mask);
            this.out.store(access, address, value);
            Parts::new()
        };
        self.choose(acting, store, |_| Parts::new());
    }

    pub(super) fn load_consecutive(&mut self, request: &Request, first: Value, mask: Value) -> Value {
        let ty = request.ty.with_lanes(self.lanes);
        if self.is_full(mask) {
            self.out.load(ty, request.access, first)
        } else {
            self.out.push(Op::MaskedLoad(request.access), ty, &[first, mask])
        }
    }

    pub(super) fn store_consecutive(&mut self, request: &Request, first: Value, value: Value, mask: Value) {
        if self.is_full(mask) {
            self.out.store(request.access, first, value);
        } else {
            self.out.push(Op::MaskedStore(request.access), Type::VOID, &[first, value, mask]);
        }
    }

    pub(super) fn mask_of(&mut self, lanes: impl Iterator<Item = bool>) -> Value {
        self.out.function.constant_lanes(Type::BOOL.with_lanes(self.lanes), lanes.map(u64::from))
    }

    /// Elements between the wanted ones are in the same allocation, so they may be read.
    fn load_windows(
        &mut self,
        request: &Request,
        first: Value,
        elements: &[SmallVec<[i64; 16]>],
        windows: &Windows,
    ) -> Parts {
        let load = |&start: &i64| {
            let mask = self.mask_of((start..).take(windows.lanes).map(|element| element < windows.end));
            let address = self.out.offset(first, start * request.bytes());
            self.load_consecutive(request, address, mask)
        };
        let loaded: Vec<Value> = windows.starts.iter().map(load).collect();
        let picks =
            |elements: &SmallVec<[i64; 16]>| elements.iter().map(|&element| Some(windows.locate(element))).collect();
        let wanted: Vec<Picks> = elements.iter().map(picks).collect();
        route(&mut self.out, &loaded, &wanted).into()
    }

    fn store_windows(
        &mut self,
        request: &Request,
        first: Value,
        values: &[Value],
        elements: &[SmallVec<[i64; 16]>],
        windows: &Windows,
    ) {
        let mut wanted: Vec<Picks> = vec![smallvec![None; windows.lanes]; windows.starts.len()];
        for (member, elements) in elements.iter().enumerate() {
            for (lane, &element) in elements.iter().enumerate() {
                let (window, position) = windows.locate(element);
                wanted[window][position] = Some((member, lane));
            }
        }
        for ((value, picks), start) in
            route(&mut self.out, values, &wanted).into_iter().zip(&wanted).zip(&windows.starts)
        {
            let mask = self.mask_of(picks.iter().map(Option::is_some));
            let address = self.out.offset(first, start * request.bytes());
            self.store_consecutive(request, address, value, mask);
        }
    }
}
