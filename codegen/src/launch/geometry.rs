//! Divides a launch into units, and picks the box of work-items that one vector holds.
//!
//! A kernel with barriers or local memory runs a work-group at a time, and a group is a unit. For any other kernel
//! groups mean nothing to the schedule: its units are boxes that suit the gangs, whatever the local size.

use std::ops::Range;
use std::sync::OnceLock;

use weftcl_ir::abi::NdRange;

/// The widest and highest unit, in work-items.
const MAX_UNIT_WIDTH: u64 = 256;
const MAX_UNIT_HEIGHT: u64 = 32;
/// Units grow only while each core is left this many, to even out the load.
const UNITS_PER_CORE: u64 = 4;

/// With no more than this, vectors of work-items would leave cores idle.
const FEW_ITEMS_PER_CORE: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Geometry {
    pub lanes: [u8; 2],
    /// The work-items of a unit, in x and y.
    pub unit: [u64; 2],
    pub counts: [u64; 3],
}

/// Consecutive units that differ only in x.
pub(super) struct Row {
    pub xs: Range<u64>,
    pub y: u64,
    pub z: u64,
}

impl Geometry {
    pub fn of_groups(range: &NdRange, vector_lanes: u8) -> Self {
        let unit = [0, 1].map(|dimension| range.local[dimension].min(range.global[dimension]));
        Self { lanes: best_lanes(unit, vector_lanes), unit, counts: range.group_counts() }
    }

    /// `spread` says that there may be enough work in a few work-items to share among cores.
    pub fn of_items(range: &NdRange, vector_lanes: u8, spread: bool) -> Self {
        let [width, height, depth] = range.global;
        let cores = if spread { cores() } else { 0 };
        let has_few = width.saturating_mul(height).saturating_mul(depth) <= FEW_ITEMS_PER_CORE * cores;
        let lanes = match height {
            _ if has_few => [1, 1],
            // Launches of every length share their code.
            1 if depth == 1 => [vector_lanes, 1],
            _ => best_lanes([width, height], vector_lanes),
        };
        let counts = |unit: [u64; 2]| [shift_up(width, unit[0]), shift_up(height, unit[1]), depth];
        let mut unit = lanes.map(u64::from);
        let limits = [MAX_UNIT_WIDTH.min(width), MAX_UNIT_HEIGHT.min(height)];
        let mut grew = !has_few;
        while std::mem::take(&mut grew) {
            for dimension in [1, 0] {
                let mut larger = unit;
                larger[dimension] *= 2;
                let count = counts(larger).into_iter().fold(1, u64::saturating_mul);
                if larger[dimension] <= limits[dimension] && count >= UNITS_PER_CORE * cores {
                    (unit, grew) = (larger, true);
                }
            }
        }
        Self { lanes, unit, counts: counts(unit) }
    }

    pub fn units(&self) -> u64 {
        self.counts.into_iter().fold(1, u64::saturating_mul)
    }

    pub fn rows(&self, units: Range<u64>) -> impl Iterator<Item = Row> {
        let [columns, rows, _] = self.counts;
        let (mut x, line) =
            if units.start < columns { (units.start, 0) } else { (units.start % columns, units.start / columns) };
        let (mut y, mut z) = if line < rows { (line, 0) } else { (line % rows, line / rows) };
        let mut left = units.end - units.start;
        std::iter::from_fn(move || {
            let length = left.min(columns - x);
            let row = (length > 0).then_some(Row { xs: x..x + length, y, z });
            (left, x) = (left - length, 0);
            (y, z) = if y + 1 == rows { (0, z + 1) } else { (y + 1, z) };
            row
        })
    }
}

/// `extent / size`, rounded up, for a power of two.
fn shift_up(extent: u64, size: u64) -> u64 {
    ((extent - 1) >> size.trailing_zeros()) + 1
}

/// The widest vector box that leaves few lanes idle in a box of work-items, or one lane if all leave most idle.
fn best_lanes([width, height]: [u64; 2], vector_lanes: u8) -> [u8; 2] {
    let mut best = (0.0, [1, 1]);
    for row in (0..=vector_lanes.ilog2()).rev().map(|bits| 1 << bits) {
        let lanes: [u8; 2] = [row, vector_lanes / row];
        let vectors = shift_up(width, lanes[0].into()) as f32 * shift_up(height, lanes[1].into()) as f32;
        let items_per_vector = width as f32 * height as f32 / vectors;
        if items_per_vector > 1.0 && items_per_vector > 1.6 * best.0 {
            best = (items_per_vector, lanes);
        }
    }
    best.1
}

fn cores() -> u64 {
    static CORES: OnceLock<u64> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64))
}
