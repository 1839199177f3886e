//! Replaces a load by the value last loaded from or stored to its address, and removes a store that its block
//! overwrites unread.
//!
//! Blocks are taken in reverse postorder and all their writes go into one log, with those of a loop also entered at its
//! header. So whatever may run between an access and another that it dominates lies between them in the log.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use weftcl_ir::flow::{Flow, Loops};
use weftcl_ir::{Block, Conversion, Function, Op, Value};

use super::alias::{Footprint, Regions, RegionsOfValues};

/// How many entries of the log are compared with an access before giving up.
const MAX_SEARCH: usize = 64;

struct Log {
    entries: Vec<Footprint>,
    /// For each region, the length of the log after its last entry.
    ends: [usize; 64],
}

impl Log {
    fn new() -> Self {
        Self { entries: Vec::new(), ends: [0; 64] }
    }

    fn push(&mut self, footprint: Footprint) {
        self.entries.push(footprint);
        bits(footprint.regions).for_each(|bit| self.ends[bit] = self.entries.len());
    }

    fn spares(&self, footprint: &Footprint, since: usize) -> bool {
        let end = bits(footprint.regions).map(|bit| self.ends[bit]).fold(since, usize::max);
        end - since <= MAX_SEARCH && !self.entries[since..end].iter().any(|entry| entry.overlaps(footprint))
    }
}

fn bits(regions: Regions) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(regions.0 & !Regions::CONSTANT.0), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// The latest access to some bytes.
struct Latest {
    inst: Value,
    block: Block,
    /// The lengths of the logs just after it.
    writes: usize,
    reads: usize,
}

/// Gives whether anything changed. Loads become bitcasts for the folder to remove.
pub fn forward(function: &mut Function, flow: &Flow, loops: &Loops, regions: &RegionsOfValues) -> bool {
    let mut written = SecondaryMap::<Block, Regions>::new();
    for &block in flow.order.iter().filter(|&&block| loops.innermost(block).is_some()) {
        let footprints = function.blocks[block].insts.iter().filter_map(|&value| regions.footprint(function, value));
        let own = footprints.filter(|footprint| footprint.writes).fold(Regions::NONE, |all, one| all.with(one.regions));
        for header in loops.around(block).map(|around| loops.all[around].header) {
            written[header] = written[header].with(own);
        }
    }
    let (mut writes, mut reads, mut changed) = (Log::new(), Log::new(), false);
    let mut latest = FxHashMap::<_, Latest>::default();
    let mut is_dead = SecondaryMap::<Value, bool>::new();
    for &block in &flow.order {
        if written[block] != Regions::NONE {
            writes.push(Footprint::anywhere_in(written[block]));
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for &value in &insts {
            let Some(footprint) = regions.footprint(function, value) else { continue };
            let key = footprint.exact.map(|(base, offset, ty)| (base, offset, ty.bytes()));
            if let Some(earlier) = key.and_then(|key| latest.get(&key)) {
                let stored = function.args(earlier.inst).get(1).copied();
                if footprint.reads && flow.dominates(earlier.block, block) && writes.spares(&footprint, earlier.writes)
                {
                    let inst = &mut function.values[value];
                    (inst.op, inst.args) =
                        (Op::Convert(Conversion::Bitcast), smallvec![stored.unwrap_or(earlier.inst)]);
                    changed = true;
                    continue;
                }
                if footprint.writes
                    && stored.is_some()
                    && earlier.block == block
                    && reads.spares(&footprint, earlier.reads)
                {
                    (is_dead[earlier.inst], changed) = (true, true);
                }
            }
            if footprint.reads {
                reads.push(footprint);
            }
            if footprint.writes {
                writes.push(footprint);
            }
            if let Some(key) = key {
                latest.insert(
                    key,
                    Latest { inst: value, block, writes: writes.entries.len(), reads: reads.entries.len() },
                );
            }
        }
        insts.retain(|&value| !is_dead[value]);
        function.blocks[block].insts = insts;
    }
    changed
}
