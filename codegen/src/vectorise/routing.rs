//! Moves lanes between vectors with two-input shuffles, and covers scattered elements with whole vectors.

use smallvec::SmallVec;
use weftcl_ir::{Builder, Value};

/// For each lane of a result: the source vector and lane that it takes, if it matters.
pub(super) type Picks = SmallVec<[Option<(usize, usize)>; 16]>;

/// Makes each wanted vector from lanes of the sources, which have one type.
///
/// Each half of the sources first packs what it owes into as few vectors as it can, so that a transposition of `n`
/// vectors takes `n log n` shuffles.
pub(super) fn route(out: &mut Builder<'_>, sources: &[Value], wanted: &[Picks]) -> Vec<Value> {
    if sources.len() <= 2 {
        return wanted.iter().map(|picks| shuffle(out, [sources[0], sources[sources.len() - 1]], picks)).collect();
    }
    let middle = sources.len().div_ceil(2);
    let mut from_halves = vec![[None; 2]; wanted.len()];
    let mut finals = wanted.to_vec();
    for (side, range) in [0..middle, middle..sources.len()].into_iter().enumerate() {
        let mut packed: Vec<Picks> = Vec::new();
        let mut homes = Vec::new();
        for (index, picks) in wanted.iter().enumerate() {
            let owed = |pick: &Option<(usize, usize)>| pick.filter(|(source, _)| range.contains(source));
            let count = picks.iter().filter_map(owed).count();
            if count == 0 {
                continue;
            }
            if range.len() == 1 {
                from_halves[index][side] = Some(sources[range.start]);
            } else {
                if packed.last().is_none_or(|last| last.iter().flatten().count() + count > picks.len()) {
                    packed.push(smallvec::smallvec![None; picks.len()]);
                }
                homes.push((index, packed.len() - 1));
            }
            for (lane, (source, from)) in picks.iter().enumerate().filter_map(|(lane, pick)| Some((lane, owed(pick)?)))
            {
                // Staying in its final lane, where that is free, leaves only a blend to do.
                let placed = packed.last_mut().map_or(from, |pack| {
                    let free = (lane..pack.len()).chain(0..lane).find(|&at| pack[at].is_none()).unwrap_or(lane);
                    pack[free] = Some((source - range.start, from));
                    free
                });
                finals[index][lane] = Some((side, placed));
            }
        }
        let packs = route(out, &sources[range], &packed);
        homes.into_iter().for_each(|(index, pack)| from_halves[index][side] = Some(packs[pack]));
    }
    let finish = |(halves, picks): ([Option<Value>; 2], Picks)| {
        let either = halves[0].or(halves[1]).unwrap_or(sources[0]);
        shuffle(out, halves.map(|half| half.unwrap_or(either)), &picks)
    };
    from_halves.into_iter().zip(finals).map(finish).collect()
}

fn shuffle(out: &mut Builder<'_>, mut sources: [Value; 2], picks: &Picks) -> Value {
    let first = picks.iter().flatten().next().map_or(0, |&(source, _)| source);
    let from_one = picks.iter().flatten().all(|&(source, _)| source == first);
    if from_one {
        sources = [sources[first]; 2];
        if picks.iter().enumerate().all(|(lane, pick)| pick.is_none_or(|(_, from)| from == lane)) {
            return sources[0];
        }
    }
    let index = |(lane, pick): (usize, &Option<(usize, usize)>)| {
        pick.map_or(lane, |(source, from)| if from_one { from } else { source * picks.len() + from }) as u64
    };
    let indices: SmallVec<[u64; 16]> = picks.iter().enumerate().map(index).collect();
    out.shuffle(sources[0], sources[1], &indices)
}

/// Runs of `lanes` consecutive elements that together hold some wanted ones. None starts before the first wanted
/// element, and none ends after the last unless they all lie closer together than one run is long.
pub(super) struct Windows {
    pub starts: Vec<i64>,
    pub lanes: usize,
    /// One past the last wanted element.
    pub end: i64,
}

impl Windows {
    pub fn covering(elements: impl Iterator<Item = i64>, lanes: usize) -> Self {
        let mut elements: Vec<i64> = elements.collect();
        elements.sort_unstable();
        let (first, end) = (elements[0], elements[elements.len() - 1].saturating_add(1));
        let mut starts: Vec<i64> = Vec::new();
        for element in elements {
            if starts.last().is_none_or(|start| element.abs_diff(*start) >= lanes as u64) {
                starts.push(element.min(end.saturating_sub(lanes as i64)).max(first));
            }
        }
        Self { starts, lanes, end }
    }

    /// The first window that holds an element, and its lane there.
    pub fn locate(&self, element: i64) -> (usize, usize) {
        let window = self.starts.partition_point(|start| start + self.lanes as i64 <= element);
        (window, (element - self.starts[window]) as usize)
    }
}

#[cfg(test)]
mod tests {
    use weftcl_ir::{Function, Op, Type};

    use super::*;

    /// Follows a lane back through shuffles to the source that it came from.
    fn origin(function: &Function, value: Value, lane: usize) -> (Value, usize) {
        let Op::Shuffle(list) = function.op(value) else { return (value, lane) };
        let (index, lanes) = (function.lane_list(list)[lane] as usize, function.lane_list(list).len());
        origin(function, function.args(value)[index / lanes], index % lanes)
    }

    fn shuffles_to_route(sources: usize, wanted: &[Picks]) -> usize {
        let mut function = Function::declare("route", &vec![Type::I32.with_lanes(wanted[0].len() as u8); sources], &[]);
        let mut out = Builder::define(&mut function);
        let sources: Vec<Value> = (0..sources).map(|index| out.param(index)).collect();
        for (result, picks) in route(&mut out, &sources, wanted).into_iter().zip(wanted) {
            for (lane, pick) in picks.iter().enumerate() {
                assert!(pick.is_none_or(|(source, from)| origin(&function, result, lane) == (sources[source], from)));
            }
        }
        function.insts().count()
    }

    #[test]
    fn any_lanes_arrive() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (sources, lanes) = (random.usize(1..12), 4 << random.usize(..3));
            let count = random.usize(1..8);
            let mut pick = || (random.u8(..8) > 0).then(|| (random.usize(..sources), random.usize(..lanes)));
            let wanted: Vec<Picks> = (0..count).map(|_| (0..lanes).map(|_| pick()).collect()).collect();
            shuffles_to_route(sources, &wanted);
        }
    }

    #[test]
    fn a_transposition_takes_n_log_n_shuffles() {
        let columns: Vec<Picks> = (0..16).map(|column| (0..16).map(|row| Some((row, column))).collect()).collect();
        assert_eq!(shuffles_to_route(16, &columns), 64);
    }
}
