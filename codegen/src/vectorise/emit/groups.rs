//! Finds strided accesses that are best made together, such as the four components of a `float4`.
//!
//! They are in one block, near each other in memory, and a constant distance apart. Loads move up to the first of
//! their group and stores down to the last, but never past an access that they may conflict with.

use rustc_hash::FxHashMap;
use weftcl_ir::Value;

use super::Emitter;
use crate::vectorise::shape::Pattern;
use crate::vectorise::touch::Touch;

/// Bounds the search, and the values that one group keeps live.
const MOST: usize = 16;

#[derive(Default)]
pub(super) struct Groups {
    /// For the access at which a group is made, all its members in order; for the other members, none.
    members: FxHashMap<Value, Vec<Value>>,
}

impl Touch {
    fn is_beside(&self, other: &Self) -> bool {
        let distance = self.displacement.wrapping_sub(other.displacement);
        let is_near = distance % self.bytes == 0 && distance.unsigned_abs() < MOST as u64 * self.bytes as u64;
        (self.base, self.bytes, self.is_store) == (other.base, other.bytes, other.is_store) && is_near
    }
}

struct Forming {
    members: Vec<Touch>,
    /// For loads: the stores since the first.
    passed: Vec<Touch>,
}

impl Groups {
    pub fn find(emitter: &Emitter<'_, '_>, insts: &[Value]) -> Self {
        let (function, patterns) = (emitter.source, &emitter.callees.patterns);
        let mut groups = Self::default();
        let mut forming: Vec<Forming> = Vec::new();
        for &inst in insts.iter().filter(|&&inst| !function.op(inst).is_pure()) {
            let Some(touch) = Touch::of(emitter.routine, inst) else {
                forming.drain(..).for_each(|group| groups.finish(group));
                continue;
            };
            let must_end = |group: &mut Forming| {
                let first = &group.members[0];
                let conflicts = match (first.is_store, touch.is_beside(first)) {
                    (true, _) => group.members.iter().any(|store| store.may_overlap(&touch)),
                    (false, true) => group.passed.iter().any(|store| store.may_overlap(&touch)),
                    (false, false) => false,
                };
                conflicts || group.members.len() == MOST || group.passed.len() >= 4 * MOST
            };
            forming.extract_if(.., must_end).for_each(|group| groups.finish(group));
            if touch.is_store {
                // The stores that this one joins move down to here.
                let joined = forming.iter().find(|group| touch.is_beside(&group.members[0]));
                let arriving: Vec<Touch> =
                    joined.iter().flat_map(|group| &group.members).copied().chain([touch]).collect();
                for Forming { passed, .. } in forming.iter_mut().filter(|group| !group.members[0].is_store) {
                    passed.retain(|store| arriving.iter().all(|other| other.inst != store.inst));
                    passed.extend(&arriving);
                }
            }
            let is_simple = |pattern| pattern == Pattern::ZERO || patterns.has_stride(pattern, touch.bytes);
            if let Some(group) = forming.iter_mut().find(|group| touch.is_beside(&group.members[0])) {
                group.members.push(touch);
            } else if !emitter.shape(function.args(inst)[0]).spread.pattern().is_some_and(is_simple) {
                if forming.len() == MOST {
                    groups.finish(forming.remove(0));
                }
                forming.push(Forming { members: vec![touch], passed: Vec::new() });
            }
        }
        forming.into_iter().for_each(|group| groups.finish(group));
        groups
    }

    fn finish(&mut self, Forming { members, .. }: Forming) {
        if let [first, .., last] = members[..] {
            self.members.extend(members.iter().map(|member| (member.inst, Vec::new())));
            let place = if first.is_store { last } else { first };
            self.members.insert(place.inst, members.iter().map(|member| member.inst).collect());
        }
    }

    /// The accesses to make at this instruction, if it is in a group.
    pub fn members(&self, inst: Value) -> Option<&[Value]> {
        self.members.get(&inst).map(Vec::as_slice)
    }
}
