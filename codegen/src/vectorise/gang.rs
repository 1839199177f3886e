//! The shape of a gang: the box of work-items that run in lockstep.

use std::fmt;

use super::Domain;
use super::shape::Across;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gang {
    /// The box of one vector, in x and y. It fills a register with 32-bit lanes, or is one work-item.
    pub lanes: [u8; 2],
    /// How many vectors, or *parts*, lie side by side in x and y.
    pub parts: [u8; 2],
    /// For a gang of one work-item: how many trips of its loops run side by side, in the lanes. Otherwise 1.
    pub trips: u8,
    /// Whether it may overhang the work-items that it is given, and so starts with a mask.
    pub ragged: bool,
    /// Whether it presumes that all its work-items agree on bounds checks, and declines to run where they do not.
    pub optimistic: bool,
}

impl Gang {
    pub const SINGLE: Self = Self::vector([1, 1]);

    pub const fn vector(lanes: [u8; 2]) -> Self {
        Self { lanes, parts: [1, 1], trips: 1, ragged: false, optimistic: false }
    }

    /// Ragged if it does not tile the domain's groups.
    pub fn fitted(self, domain: Domain) -> Self {
        let overhangs =
            |local: [u64; 3]| (0..2).any(|dimension| !local[dimension].is_multiple_of(self.extent()[dimension]));
        Self { ragged: matches!(domain, Domain::Groups { local, .. } if overhangs(local)), ..self }
    }

    pub fn lane_count(self) -> u8 {
        self.lanes[0] * self.lanes[1] * self.trips
    }

    pub fn part_count(self) -> usize {
        usize::from(self.parts[0]) * usize::from(self.parts[1])
    }

    /// In work-items.
    pub fn extent(self) -> [u64; 2] {
        [0, 1].map(|dimension| u64::from(self.lanes[dimension]) * u64::from(self.parts[dimension]))
    }

    pub(super) fn across(self) -> Across {
        Across(self.parts.map(|count| count > 1))
    }

    /// Where a part lies, counted in parts.
    pub(super) fn position(self, part: usize) -> [usize; 2] {
        [part % usize::from(self.parts[0]), part / usize::from(self.parts[0])]
    }

    /// The first part that holds the same value as `part`, if values differ only `across` some dimensions.
    pub(super) fn representative(self, part: usize, across: Across) -> usize {
        let [x, y] = self.position(part);
        usize::from(across.0[0]) * x + usize::from(across.0[1]) * y * usize::from(self.parts[0])
    }

    /// The parts that are their own representatives.
    pub(super) fn distinct_parts(self, across: Across) -> impl Iterator<Item = usize> {
        (0..self.part_count()).filter(move |&part| self.representative(part, across) == part)
    }
}

impl fmt::Display for Gang {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lanes, parts, trips, ragged, optimistic } = *self;
        if trips > 1 {
            return write!(formatter, "one work-item with {trips} trips in lanes");
        }
        let notes =
            [(ragged, ", masked"), (optimistic, ", optimistic")].map(|(holds, note)| if holds { note } else { "" });
        write!(formatter, "{}x{} vectors of {}x{} lanes{}", parts[0], parts[1], lanes[0], lanes[1], notes.concat())
    }
}
