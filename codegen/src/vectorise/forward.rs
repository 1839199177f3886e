//! Keeps what a gang passes through local memory in registers, within a block.
//!
//! When one gang is a whole group, its work-items' exchanges are vector stores followed by loads that straddle them,
//! and a CPU cannot forward those: it waits for the stores to reach the cache. So such a load becomes a shuffle of
//! the stored vectors, and a store that is overwritten before anything loads it is dropped.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use weftcl_ir::{Builder, Conversion, Function, Op, Space, Type, Value};

use super::routing::{Picks, route};
use super::without_displacement;

/// More than the parts of any gang.
const REMEMBERED: usize = 72;
const MAX_SOURCES: usize = 4;

/// A vector access to local memory, with a constant mask.
#[derive(Clone, Copy)]
struct Touch {
    inst: Value,
    base: Value,
    displacement: i64,
    ty: Type,
    /// A bit for each lane in the mask.
    lanes: u32,
}

impl Touch {
    fn of(function: &Function, inst: Value) -> Option<Self> {
        let args = function.args(inst);
        let (access, data, mask) = match function.op(inst) {
            Op::Load(access) => (access, inst, None),
            Op::Store(access) => (access, args[1], None),
            Op::MaskedLoad(access) => (access, inst, Some(args[1])),
            Op::MaskedStore(access) => (access, args[1], Some(args[2])),
            _ => return None,
        };
        let (ty, (base, displacement)) = (function.ty(data), without_displacement(function, args[0]));
        let bit =
            |lane: u8| Some((mask.map_or(Some(1), |mask| function.constant_lane(mask, lane.into()))? as u32) << lane);
        let lanes = (0..ty.lanes).map(bit).sum::<Option<u32>>()?;
        (access.space == Space::Local && !access.volatile).then_some(Self { inst, base, displacement, ty, lanes })
    }

    fn end(&self) -> i64 {
        self.displacement + i64::from(self.ty.bytes())
    }

    fn may_overlap(&self, other: &Self) -> bool {
        self.base != other.base || (self.displacement < other.end() && other.displacement < self.end())
    }
}

struct Stored {
    touch: Touch,
    value: Value,
    is_read: bool,
}

/// Returns whether anything changed. The function is tidy, so that equal addresses are one value.
pub(super) fn forward(function: &mut Function) -> bool {
    let mut replacements = SecondaryMap::<Value, Option<Value>>::new();
    let mut changed = false;
    for block in function.blocks.keys() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut out = Builder::at(function, block);
        // Newest first, and all with one base.
        let mut stores = VecDeque::<Stored>::new();
        let mut overwritten = Vec::new();
        for inst in insts {
            let op = out.function.op(inst);
            match Touch::of(out.function, inst) {
                Some(load) if !op.has_effect() => {
                    replacements[inst] = from_stores(&mut out, &load, &stores);
                    if replacements[inst].is_some() {
                        changed = true;
                        continue;
                    }
                    stores.iter_mut().for_each(|stored| stored.is_read |= stored.touch.may_overlap(&load));
                }
                Some(touch) => {
                    stores.retain(|stored| {
                        let old = &stored.touch;
                        let is_covered = (old.displacement, old.ty) == (touch.displacement, touch.ty)
                            && old.lanes & !touch.lanes == 0;
                        if old.base == touch.base && is_covered && !stored.is_read {
                            overwritten.push(old.inst);
                        }
                        old.base == touch.base && !is_covered
                    });
                    stores.truncate(REMEMBERED - 1);
                    let value = out.function.args(inst)[1];
                    stores.push_front(Stored { touch, value: replacements[value].unwrap_or(value), is_read: false });
                }
                None if !may_touch_local_memory(op) => {}
                None if op.has_effect() => stores.clear(),
                None => stores.iter_mut().for_each(|stored| stored.is_read = true),
            }
            out.function.blocks[block].insts.push(inst);
        }
        overwritten.sort_unstable();
        function.blocks[block].insts.retain(|inst| overwritten.binary_search(inst).is_err());
    }
    if changed {
        super::substitute(function, |value| replacements[value]);
    }
    changed
}

fn may_touch_local_memory(op: Op) -> bool {
    match op {
        Op::Load(access)
        | Op::Store(access)
        | Op::MaskedLoad(access)
        | Op::MaskedStore(access)
        | Op::Gather { access, .. }
        | Op::Scatter { access, .. } => matches!(access.space, Space::Local | Space::Generic),
        _ => !op.is_pure(),
    }
}

/// A scalar load is left alone: it becomes a free broadcast operand.
fn from_stores(out: &mut Builder<'_>, load: &Touch, stores: &VecDeque<Stored>) -> Option<Value> {
    let bytes = i64::from(load.ty.scalar.bytes());
    let mut sources = Vec::new();
    let mut picks = Picks::new();
    for lane in (0..load.ty.lanes).filter(|_| load.ty.is_vector()) {
        if load.lanes >> lane & 1 == 0 {
            picks.push(None);
            continue;
        }
        let element = Touch { displacement: load.displacement + i64::from(lane) * bytes, ty: load.ty.lane(), ..*load };
        let mut found = None;
        for Stored { touch, value, .. } in stores.iter().filter(|stored| stored.touch.may_overlap(&element)) {
            let distance = element.displacement - touch.displacement;
            if touch.base != load.base || touch.ty.as_int() != load.ty.as_int() || distance % bytes != 0 {
                return None;
            }
            if touch.lanes >> (distance / bytes) & 1 != 0 {
                found = Some((*value, (distance / bytes) as usize));
                break;
            }
        }
        let (value, from) = found?;
        let source = sources.iter().position(|&known| known == value).unwrap_or_else(|| {
            sources.push(value);
            sources.len() - 1
        });
        picks.push(Some((source, from)));
    }
    (1..=MAX_SOURCES).contains(&sources.len()).then(|| {
        sources.iter_mut().for_each(|source| *source = out.convert(Conversion::Bitcast, load.ty.scalar, *source));
        route(out, &sources, &[picks])[0]
    })
}
