//! Proposes gangs for a kernel, best first, from a rough model of a wide out-of-order core.
//!
//! More parts hide latency and share loads; they cost registers, code, and idle lanes in divergent loops. The model
//! only orders the candidates: `launch::contest` times the next few against the first once a kernel is hot.

use cranelift_entity::SecondaryMap;
use weftcl_ir::{BinaryOp, Block, Function, Op, Scalar, UnaryOp, Value};

use super::divergence::{Branching, Divergence};
use super::prepare::{Prepared, Routine};
use super::routing::Windows;
use super::shape::{Across, Patterns, Spread};
use super::{Domain, Gang, entry};
use crate::Backend;

/// The most instructions, over all parts, of a gang with several.
const MAX_SIZE: usize = 5000;
/// The most instructions of a kernel that is still tried, though never first, with two parts.
const MAX_PAIRED_SIZE: usize = 10_000;
const MAX_PARTS: usize = 16;
/// Both are this many times larger for a gang that holds its whole group: it needs no turns, and its masks fold.
const WHOLE_GROUP_ALLOWANCE: usize = 4;
/// The most private memory of a gang with several parts, which should stay in cache.
const MAX_PRIVATE_BYTES: u64 = 128 << 10;
/// What a loop is taken to repeat.
const TRIPS: f32 = 16.0;
/// Simple instructions in a cycle.
const ISSUE_WIDTH: f32 = 3.0;
/// For each lane, in simple instructions.
const GATHER_WORK: f32 = 4.0;

/// The gangs of vectors with one box of lanes.
pub(crate) struct Ranking {
    /// At least one, best first.
    pub gangs: Vec<Gang>,
    /// For each work-item, in the best gang of vectors.
    pub cycles: f32,
    /// Whether the lanes of some access lie far apart.
    pub has_strides: bool,
}

impl Ranking {
    /// The gangs fit in `room`.
    pub fn of(prepared: &Prepared, domain: Domain, lanes: [u8; 2], room: [u64; 2], backend: Backend) -> Self {
        let in_groups = matches!(domain, Domain::Groups { .. });
        let probe = Gang { parts: [2, 2], optimistic: !in_groups, ..Gang::vector(lanes) };
        let mut patterns = Patterns::new(probe.lane_count());
        let divergence = entry::analyse(prepared, domain, probe, &mut patterns);
        let model = Model::of(prepared.kernel(), &divergence, &patterns, backend);

        let counts = |dimension: usize| {
            let vectors = room[dimension].div_ceil(lanes[dimension].into());
            (1..=(WHOLE_GROUP_ALLOWANCE * MAX_PARTS) as u8).filter(move |&count| {
                let count = u64::from(count);
                count <= vectors
                    && if in_groups { vectors % count == 0 || count.is_power_of_two() } else { count.is_power_of_two() }
            })
        };
        let (mut ranked, mut oversized_pair, mut whole_group) = (Vec::new(), None, None);
        for parts in counts(1).flat_map(|rows| counts(0).map(move |columns| [columns, rows])) {
            let gang = Gang { parts, optimistic: model.presumes, ..probe }.fitted(domain);
            let count = gang.part_count();
            let private_bytes = prepared.kernel().private_bytes * count as u64;
            let holds_group = matches!(domain, Domain::Groups { local: [x, y, 1], .. } if x <= gang.extent()[0] && y <= gang.extent()[1]);
            let share = count.div_ceil(if holds_group && model.has_barrier() { WHOLE_GROUP_ALLOWANCE } else { 1 });
            if count == 1
                || (share <= MAX_PARTS && share * model.size <= MAX_SIZE && private_bytes <= MAX_PRIVATE_BYTES)
            {
                ranked.push((model.cycles_per_item(gang, domain), gang));
                whole_group = whole_group.or((holds_group && model.has_barrier()).then_some(gang));
            } else if count == 2 && model.size <= MAX_PAIRED_SIZE && private_bytes <= MAX_PRIVATE_BYTES {
                oversized_pair.get_or_insert(gang);
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = ranked[0];
        // Near-equal gangs teach nothing, so each number of parts gets its best arrangement, and the best gets two.
        let mut chosen: Vec<Gang> = Vec::new();
        for &(cycles, gang) in &ranked {
            let allowed = if gang.part_count() == best.1.part_count() { 2 } else { 1 };
            if cycles < 3.0 * best.0
                && chosen.iter().filter(|other| other.part_count() == gang.part_count()).count() < allowed
            {
                chosen.push(gang);
            }
        }
        // The model cannot see how much folds away once the ids are constants.
        if let Some(gang) = whole_group.filter(|gang| !chosen.contains(gang)) {
            chosen.insert(1, gang);
        }
        if model.presumes {
            chosen.insert(1, Gang { optimistic: false, ..best.1 });
        }
        if model.single_cycles < 6.0 * best.0 {
            chosen.insert(usize::from(model.single_cycles > 0.7 * best.0), Gang::SINGLE);
        }
        // Long chains in a kernel too large for the limit still gain from a second part, once it is hot enough to pay.
        if let Some(pair) = oversized_pair {
            chosen.insert(1, pair);
        }
        Self { gangs: chosen, cycles: best.0, has_strides: model.has_strides }
    }
}

/// A quantity for each of the four ways that values can differ across parts.
#[derive(Clone, Copy, Default)]
struct Tally([f32; 4]);

impl Tally {
    fn add(&mut self, across: Across, amount: f32) {
        self.0[usize::from(across.0[0]) + 2 * usize::from(across.0[1])] += amount;
    }

    fn total(self, parts: [u8; 2]) -> f32 {
        let [x, y] = parts.map(f32::from);
        self.0[0] + self.0[1] * x + self.0[2] * y + self.0[3] * x * y
    }
}

/// The blocks of one loop, without its inner loops; or those of no loop.
#[derive(Clone, Default)]
struct Stretch {
    frequency: f32,
    /// In instructions.
    size: f32,
    /// In simple instructions.
    work: Tally,
    /// Vector registers in use at the busiest point.
    registers: Tally,
    /// The cycles that one pass must wait for, however many parts it has.
    latency: f32,
    barriers: f32,
    /// How many of the loops around it, itself included, lanes leave one by one.
    ragged_loops: i32,
}

struct Model {
    stretches: Vec<Stretch>,
    size: usize,
    presumes: bool,
    has_strides: bool,
    /// For one work-item that runs alone.
    single_cycles: f32,
    registers: f32,
}

impl Model {
    fn of(routine: &Routine, divergence: &Divergence, patterns: &Patterns, backend: Backend) -> Self {
        let (function, tree) = (&routine.function, &routine.tree);
        let index_of = |block: Block| tree.loops.innermost(block).map_or(0, |found| 1 + found.as_u32() as usize);
        let mut model = Self {
            stretches: vec![Stretch::default(); 1 + tree.loops.all.len()],
            size: function.insts().count(),
            presumes: divergence.branching.values().any(|&branching| branching == Branching::Presumed),
            has_strides: false,
            single_cycles: 0.0,
            registers: backend.vector_registers() as f32 - 2.0,
        };
        let pressures = pressures(routine, divergence, backend);
        let mut cold = SecondaryMap::<Block, bool>::new();
        // For a value that depends on its stretch's parameters: that stretch, and the cycles after them.
        let mut ready = SecondaryMap::<Value, Option<(usize, f32)>>::new();
        // The same for any value, counted from the start of its stretch.
        let mut chains = SecondaryMap::<Value, (usize, f32)>::new();
        for &block in &tree.flow.order {
            let (data, index) = (&function.blocks[block], index_of(block));
            cold[block] = tree.flow.dominator(block).is_some_and(|above| cold[above])
                || data.insts.iter().any(|&inst| function.op(inst) == Op::Unlikely);
            if cold[block] {
                continue;
            }
            let stretch = &mut model.stretches[index];
            stretch.frequency = TRIPS.powi(tree.loops.depth(block).min(4) as i32);
            let is_ragged =
                |found| tree.exit(tree.loops.all[found].header).is_some_and(|exit| divergence.masked.contains(exit));
            stretch.ragged_loops = tree.loops.around(block).filter(|&found| is_ragged(found)).count() as i32;
            if pressures[block].total([2, 2]) > stretch.registers.total([2, 2]) {
                stretch.registers = pressures[block];
            }
            if tree.is_header(block) {
                data.params.iter().for_each(|&param| ready[param] = Some((index, 0.0)));
            }
            let mut single_work = 1.0;
            for &inst in &data.insts {
                let cost = Cost::of(function, inst, divergence, patterns);
                stretch.work.add(divergence.shape(inst).across, cost.work);
                stretch.barriers += f32::from(u8::from(function.op(inst) == Op::Barrier));
                single_work += cost.single_work;
                model.has_strides |= matches!(function.op(inst), Op::Load(_) | Op::Store(_))
                    && cost.work >= GATHER_WORK * f32::from(patterns.lanes());
                let waits = function.args(inst).iter().filter_map(|&arg| ready[arg]).filter(|&(home, _)| home == index);
                ready[inst] =
                    waits.map(|(_, cycles)| cycles).reduce(f32::max).map(|cycles| (index, cycles + cost.latency));
                let earlier = function.args(inst).iter().map(|&arg| chains[arg]).filter(|&(home, _)| home == index);
                chains[inst] =
                    (index, earlier.fold(0.0, |longest: f32, (_, cycles)| longest.max(cycles)) + cost.latency);
                stretch.size += 1.0;
                // The CPU overlaps one pass with the next, unless it is too long for its window.
                stretch.latency = stretch.latency.max(chains[inst].1 * (stretch.size / 300.0).min(0.9));
            }
            if divergence.branching[block] == Branching::Divergent {
                stretch.work.add(Across([true; 2]), 3.0);
                single_work += 8.0;
            }
            for edge in data.terminator.edges() {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    let Some((home, cycles)) = ready[arg].filter(|&(home, _)| home == index) else { continue };
                    if tree.is_header(edge.block) && index_of(edge.block) == index {
                        stretch.latency = stretch.latency.max(cycles);
                    } else {
                        ready[param] = Some((home, cycles.max(ready[param].map_or(0.0, |(_, known)| known))));
                    }
                }
            }
            model.single_cycles += stretch.frequency * single_work / (ISSUE_WIDTH + 1.0);
        }
        let waits = model.stretches.iter().map(|stretch| stretch.frequency * stretch.latency).sum::<f32>();
        model.single_cycles = model.single_cycles.max(waits);
        model
    }

    fn has_barrier(&self) -> bool {
        self.stretches.iter().any(|stretch| stretch.barriers > 0.0)
    }

    fn cycles_per_item(&self, gang: Gang, domain: Domain) -> f32 {
        const GANG_OVERHEAD: f32 = 3.0;
        const TURN_OVERHEAD: f32 = 10.0;
        let (extent, parts) = (gang.extent(), gang.part_count() as f32);
        let (items, takes_turns) = match domain {
            Domain::Groups { local, .. } => {
                let gangs = local[0].div_ceil(extent[0]) * local[1].div_ceil(extent[1]);
                ((local[0] * local[1]) as f32 / gangs as f32, gangs * local[2] > 1)
            }
            Domain::Items { .. } => ((extent[0] * extent[1]) as f32, false),
        };
        let of_stretch = |stretch: &Stretch| {
            let live = stretch.registers.total(gang.parts);
            let spilled = ((live - self.registers) / live.max(1.0)).max(0.0);
            let busy = stretch.work.total(gang.parts) / ISSUE_WIDTH * (1.0 + 4.0 * spilled);
            let turns = if takes_turns { stretch.barriers * (TURN_OVERHEAD + live / 2.0) } else { 0.0 };
            let idle_lanes = (1.6 + 0.15 * parts.log2()).powi(stretch.ragged_loops);
            stretch.frequency * (busy.hypot(stretch.latency) + turns + 1.0) * idle_lanes
        };
        let code = 1.0
            + self.size as f32 * parts / (4 * MAX_SIZE) as f32
            + 0.03 * parts.log2()
            + 0.02 * f32::from(gang.parts[1]).log2();
        (GANG_OVERHEAD + self.stretches.iter().map(of_stretch).sum::<f32>()) * code / items
    }
}

struct Cost {
    /// For one part, in simple instructions.
    work: f32,
    /// For one work-item that runs alone.
    single_work: f32,
    latency: f32,
}

impl Cost {
    fn of(function: &Function, inst: Value, divergence: &Divergence, patterns: &Patterns) -> Self {
        use BinaryOp::*;
        let (op, args, lanes) = (function.op(inst), function.args(inst), f32::from(patterns.lanes()));
        let data = if let Op::Store(_) = op { args[1] } else { inst };
        let scalar = function.ty(data).scalar;
        let registers: f32 = if scalar.bits() == 64 { 2.0 } else { 1.0 };
        let (work, single_work, latency) = match op {
            Op::Load(_) | Op::Store(_) => {
                let work = match divergence.shape(args[0]).spread {
                    Spread::SAME => 0.8,
                    Spread::Exact(pattern) if patterns.has_stride(pattern, scalar.bytes().into()) => 2.0 * registers,
                    Spread::Exact(pattern)
                        if patterns.get(pattern).iter().all(|offset| offset.unsigned_abs() < 32 * lanes as u64) =>
                    {
                        5.0 * registers
                    }
                    Spread::Exact(pattern) => {
                        let elements = patterns.get(pattern).iter().map(|offset| offset / i64::from(scalar.bytes()));
                        let windows = Windows::covering(elements, patterns.lanes().into()).starts.len() as f32;
                        GATHER_WORK * if windows <= lanes / 2.0 { windows * registers.min(1.5) } else { lanes }
                    }
                    Spread::Likely(_) => 8.0,
                    Spread::Any => GATHER_WORK * lanes,
                };
                return Self { work, single_work: 1.5, latency: 6.0 };
            }
            Op::Atomic(..) | Op::CompareSwap(_) | Op::CallAddress => {
                return Self { work: 14.0 * lanes, single_work: 8.0, latency: 0.0 };
            }
            Op::Call(_) => (150.0, 100.0, 0.0),
            Op::Binary(SDiv | UDiv | SRem | URem) => (12.0, 12.0, 16.0),
            Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt | UnaryOp::Rsqrt) => (10.0, 12.0, 14.0),
            Op::Binary(Mul) => (1.0, 1.0, 3.0),
            _ if scalar.is_float() => (1.0, 1.5, 3.5),
            _ => (0.8, 1.0, 1.8),
        };
        if divergence.shape(inst).spread.is_exact() {
            // Most such arithmetic folds into addresses, and the rest has ports of its own.
            return Self { work: 0.15 * work, single_work, latency: latency / 2.0 };
        }
        Self { work: work * registers, single_work, latency }
    }
}

/// The vector registers in use at each block's busiest point, from live intervals in block order.
fn pressures(routine: &Routine, divergence: &Divergence, backend: Backend) -> SecondaryMap<Block, Tally> {
    let (function, tree) = (&routine.function, &routine.tree);
    let mut starts = SecondaryMap::<Block, usize>::new();
    let mut count = 0;
    for &block in &tree.flow.order {
        starts[block] = count;
        count += function.blocks[block].insts.len() + 1;
    }
    let end_of = |block: Block| starts[block] + function.blocks[block].insts.len();
    let mut intervals = SecondaryMap::<Value, Option<(usize, usize)>>::new();
    for &block in &tree.flow.order {
        let data = &function.blocks[block];
        let used_at = |intervals: &mut SecondaryMap<Value, Option<(usize, usize)>>, value: Value, at: usize| {
            let Some((first, last)) = &mut intervals[value] else { return };
            // What comes from outside a loop must last through it.
            let around = tree.loops.innermost(block).map(|found| &tree.loops.all[found]);
            let entered = around.filter(|data| *first < starts[data.header]).and_then(|data| data.blocks.last());
            *last = (*last).max(entered.map_or(at, |&block| end_of(block)));
        };
        data.params.iter().for_each(|&param| intervals[param] = Some((starts[block], starts[block])));
        for (at, &inst) in (starts[block]..).zip(&data.insts) {
            function.args(inst).iter().for_each(|&arg| used_at(&mut intervals, arg, at));
            intervals[inst] = Some((at, at));
        }
        data.terminator.operands().for_each(|operand| used_at(&mut intervals, operand, end_of(block)));
    }

    let mut changes = vec![Tally::default(); count + 1];
    for (value, &interval) in intervals.iter() {
        let (shape, scalar) = (divergence.shape(value), function.ty(value).scalar);
        // A temporary that dies at once is reused by each part in turn.
        let Some((first, last)) = interval.filter(|(first, last)| last - first > 2) else { continue };
        let registers = match scalar {
            _ if shape.spread.is_exact() => 0.0,
            Scalar::Bool if backend.has_mask_registers() => 0.0,
            Scalar::I64 | Scalar::F64 => 2.0,
            _ => 1.0,
        };
        changes[first].add(shape.across, registers);
        changes[last].add(shape.across, -registers);
    }
    let (mut busiest, mut live) = (SecondaryMap::<Block, Tally>::new(), Tally::default());
    for &block in &tree.flow.order {
        for change in &changes[starts[block]..=end_of(block)] {
            live.0 = std::array::from_fn(|class| live.0[class] + change.0[class]);
            if live.total([2, 2]) > busiest[block].total([2, 2]) {
                busiest[block] = live;
            }
        }
    }
    busiest
}
