//! What all code for a launch may take for granted: its key. Launches with equal keys share their code.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;
use weftcl_ir::abi::{ImageDescriptor, MAX_GROUP_SIZE, NdRange, SMALL_ALLOCATION};
use weftcl_ir::{ArgumentKind, Query};

use super::{Argument, word};
use crate::Kernel;
use crate::optimise::{Facts, ParamFact};
use crate::vectorise::{Domain, ParamKind};

/// Ids up to this, and those of idle lanes beside them, are positive `I32`s.
const MAX_SMALL_ID: u64 = i32::MAX as u64 - 2 * MAX_GROUP_SIZE as u64;

const MAX_LANES: u64 = crate::Backend::Avx512.lanes() as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ArgumentKey {
    Value,
    /// Buffers of different classes do not overlap. One of unknown extent has no class.
    Pointer {
        class: Option<u16>,
        small: bool,
    },
    Local,
    Image {
        format: u64,
        small: bool,
    },
    Sampler(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Key {
    pub domain: Domain,
    pub lanes: [u8; 2],
    zero_offset: bool,
    small_ids: bool,
    /// Whether every group has the enqueued size.
    uniform: bool,
    arguments: SmallVec<[ArgumentKey; 8]>,
}

/// The values of some of a launch's words, by index, for which code is specialised.
pub(super) type Assumptions = Vec<(usize, u64)>;

impl Key {
    /// `group` is the size of the groups to be run, if the kernel needs them kept whole.
    pub fn new(
        kernel: &Kernel,
        range: &NdRange,
        arguments: &[Argument<'_>],
        lanes: [u8; 2],
        group: Option<[u64; 3]>,
    ) -> Self {
        let small_ids =
            (0..3).all(|dimension| range.offset[dimension].saturating_add(range.global[dimension]) <= MAX_SMALL_ID);
        let alignment = [0, 1].map(|dimension| match group {
            _ if !range.offset[dimension].is_multiple_of(MAX_LANES) => 0,
            Some(_) => (range.local[dimension] | MAX_LANES).trailing_zeros(),
            None => MAX_LANES.trailing_zeros(),
        });
        let domain = match group {
            Some(local) => Domain::Groups { local, alignment },
            None if kernel.usage.totals.asks_about_groups => Domain::Items { local: range.local, alignment, small_ids },
            None => Domain::Items { local: [1; 3], alignment, small_ids },
        };
        let sees_groups = group.is_some() || kernel.usage.totals.asks_about_groups;
        let uniform = !sees_groups || range.is_uniform();
        Self {
            domain,
            lanes,
            zero_offset: range.offset == [0; 3],
            small_ids,
            uniform,
            arguments: argument_keys(arguments),
        }
    }

    /// The optimiser's facts, and the kinds and classes of the kernel's parameters once vectors are split.
    pub fn facts(
        &self,
        kernel: &Kernel,
        assumed: &Assumptions,
        full_effort: bool,
    ) -> (Facts, Vec<ParamKind>, Vec<Option<u16>>) {
        let assumption = |index: usize| assumed.iter().find(|(known, _)| *known == index).map(|&(_, value)| value);
        let (mut params, mut kinds, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        let declared = kernel.function().params.iter().zip(&kernel.info().arguments);
        for (position, ((ty, info), key)) in declared.zip(&self.arguments).enumerate() {
            let alone = ParamFact::Allocation { class: position as u32 };
            let (fact, kind) = match *key {
                ArgumentKey::Value if matches!(info.kind, ArgumentKind::Aggregate { .. }) => (alone, ParamKind::Small),
                ArgumentKey::Value => {
                    let lanes = (0..ty.lanes.into()).map(|lane| assumption(word::PARAMS + kinds.len() + lane));
                    (lanes.collect::<Option<_>>().map_or(ParamFact::Unknown, ParamFact::Constant), ParamKind::Other)
                }
                ArgumentKey::Pointer { class, small } => (
                    class.map_or(ParamFact::Unknown, |class| ParamFact::Allocation { class: class.into() }),
                    if small { ParamKind::Small } else { ParamKind::Other },
                ),
                ArgumentKey::Local => (alone, ParamKind::Local),
                ArgumentKey::Image { format, small } => (
                    ParamFact::Descriptor { first_word: format },
                    if small { ParamKind::SmallImage } else { ParamKind::Small },
                ),
                ArgumentKey::Sampler(bits) => (ParamFact::Constant(smallvec::smallvec![bits.into()]), ParamKind::Other),
            };
            let class = if let ParamFact::Allocation { class } = fact { Some(class as u16) } else { None };
            classes.extend(std::iter::repeat_n(class, ty.lanes.into()));
            params.push(fact);
            kinds.extend(std::iter::repeat_n(kind, ty.lanes.into()));
        }
        let global = [0, 1, 2].map(|dimension| word::of_query(Query::GlobalSize, dimension).and_then(assumption));
        let key = self.clone();
        let query_range = Box::new(move |query, dimension: u8| {
            key.query_range(query, dimension.into(), global[usize::from(dimension)])
        });
        (Facts { params, query_range, has_fma: crate::Backend::has_fma(), full_effort }, kinds, classes)
    }

    fn query_range(&self, query: Query, dimension: usize, global: Option<u64>) -> RangeInclusive<u64> {
        let limit = if self.small_ids { MAX_SMALL_ID } else { u64::MAX };
        let (local, most_items) = (self.domain.local()[dimension], global.unwrap_or(limit));
        let in_groups = matches!(self.domain, Domain::Groups { .. });
        let enqueued = (self.uniform || !in_groups).then_some(local);
        let most_groups = most_items.div_ceil(local);
        match query {
            Query::GlobalOffset if self.zero_offset => 0..=0,
            Query::GlobalId if self.zero_offset => 0..=most_items - 1,
            Query::GlobalOffset | Query::GlobalId => 0..=limit,
            Query::GlobalSize => global.unwrap_or(1)..=most_items,
            Query::LocalId => 0..=local - 1,
            Query::LocalSize if self.uniform || in_groups => local..=local,
            Query::LocalSize => 1..=local,
            Query::EnqueuedLocalSize => enqueued.unwrap_or(1)..=enqueued.unwrap_or(MAX_GROUP_SIZE.into()),
            Query::GroupId => 0..=most_groups - 1,
            Query::GroupCount if global.is_some() && enqueued.is_some() => most_groups..=most_groups,
            Query::GroupCount => 1..=most_groups,
            Query::Dimensions => 1..=3,
        }
    }
}

fn argument_keys(arguments: &[Argument<'_>]) -> SmallVec<[ArgumentKey; 8]> {
    // Each run of overlapping buffers, in address order, takes the position of its first as its class.
    let extent = |(position, argument): (usize, &Argument<'_>)| match *argument {
        Argument::Buffer { address, size } => Some((address..address.saturating_add(size), position)),
        _ => None,
    };
    let mut buffers: SmallVec<[(Range<u64>, usize); 8]> = arguments.iter().enumerate().filter_map(extent).collect();
    buffers.sort_unstable_by_key(|(extent, position)| (extent.start, *position));
    let mut keys: SmallVec<[ArgumentKey; 8]> = arguments.iter().map(argument_key).collect();
    let (mut class, mut end) = (0, 0);
    for (extent, position) in buffers {
        if extent.start >= end {
            class = position as u16;
        }
        end = end.max(extent.end);
        // An address may be computed from null as from an integer, so nothing is known of where it leads.
        if extent.start != 0 {
            keys[position] =
                ArgumentKey::Pointer { class: Some(class), small: extent.end - extent.start <= SMALL_ALLOCATION };
        }
    }
    keys
}

fn argument_key(argument: &Argument<'_>) -> ArgumentKey {
    match *argument {
        Argument::Bytes(_) => ArgumentKey::Value,
        Argument::Buffer { .. } | Argument::Pointer(_) => ArgumentKey::Pointer { class: None, small: false },
        Argument::Local(_) => ArgumentKey::Local,
        Argument::Image(image) => ArgumentKey::Image {
            format: u64::from(image.channel_order) | u64::from(image.channel_type) << 32,
            small: image_bytes_at_most(&image) <= SMALL_ALLOCATION,
        },
        Argument::Sampler(bits) => ArgumentKey::Sampler(bits),
    }
}

fn image_bytes_at_most(image: &ImageDescriptor) -> u64 {
    const WIDEST_PIXEL: u64 = 16;
    let slices = u64::from(image.depth) * u64::from(image.array_size);
    let steps = [(slices, image.slice_pitch), (image.height.into(), image.row_pitch)];
    let last_row = steps.map(|(count, pitch)| count.saturating_sub(1).saturating_mul(pitch));
    last_row.into_iter().fold(u64::from(image.width) * WIDEST_PIXEL, u64::saturating_add)
}
