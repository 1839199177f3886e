//! Finds strided accesses that are best made together, such as the four components of a `float4`.
//!
//! They are in one block, near each other in memory, and a constant distance apart. Loads move up to the first of
//! their group and stores down to the last, so nothing between them may touch memory in a way that matters.

use rustc_hash::FxHashMap;
use weftcl_ir::{Op, Value};

use super::Emitter;
use crate::vectorise::shape::{Pattern, Spread};
use crate::vectorise::without_displacement;

#[derive(Default)]
pub(super) struct Groups {
    /// For the access at which a group is made, all its members in order; for the other members, none.
    members: FxHashMap<Value, Vec<Value>>,
}

struct Forming {
    base: Value,
    bytes: u32,
    displacement: i64,
    members: Vec<Value>,
}

impl Groups {
    pub fn find(emitter: &Emitter<'_, '_>, insts: &[Value]) -> Self {
        /// Bounds the search, and the values that one group keeps live.
        const MOST: usize = 16;
        let function = emitter.source;
        let mut groups = Self::default();
        let mut forming: Vec<Forming> = Vec::new();
        let mut storing = false;
        for &inst in insts.iter().filter(|&&inst| !function.op(inst).is_pure()) {
            let (is_store, data) = match function.op(inst) {
                Op::Load(access) if !access.volatile => (false, inst),
                Op::Store(access) if !access.volatile => (true, function.args(inst)[1]),
                _ => {
                    groups.finish(&mut forming, storing);
                    continue;
                }
            };
            let (address, bytes) = (function.args(inst)[0], function.ty(data).bytes());
            let (base, displacement) = without_displacement(function, address);
            let joined = forming.iter().position(|group| {
                let distance = displacement.wrapping_sub(group.displacement);
                let is_near =
                    distance % i64::from(bytes) == 0 && distance.unsigned_abs() < MOST as u64 * u64::from(bytes);
                group.base == base && group.bytes == bytes && is_near && group.members.len() < MOST
            });
            match joined {
                Some(index) if is_store == storing => forming[index].members.push(inst),
                _ => {
                    if is_store || storing || forming.len() == MOST {
                        groups.finish(&mut forming, storing);
                    }
                    storing = is_store;
                    if let Spread::Exact(pattern) = emitter.shape(address).spread
                        && pattern != Pattern::ZERO
                        && !emitter.callees.patterns.has_stride(pattern, bytes.into())
                    {
                        forming.push(Forming { base, bytes, displacement, members: vec![inst] });
                    }
                }
            }
        }
        groups.finish(&mut forming, storing);
        groups
    }

    fn finish(&mut self, forming: &mut Vec<Forming>, storing: bool) {
        for Forming { members, .. } in forming.drain(..).filter(|group| group.members.len() > 1) {
            self.members.extend(members.iter().map(|&member| (member, Vec::new())));
            self.members.insert(members[if storing { members.len() - 1 } else { 0 }], members);
        }
    }

    /// The accesses to make at this instruction, if it is in a group.
    pub fn members(&self, inst: Value) -> Option<&[Value]> {
        self.members.get(&inst).map(Vec::as_slice)
    }
}
