//! The code that launches with one [`Key`] share, and the policy for when to make more.
//!
//! A family starts with quick, general code. Once that has run, or is about to run, for longer than compiling
//! would take, it gets tuned code, specialised for the integer arguments and global sizes that have stayed the same.
//! Each further specialisation must be earned by twice the running time, so changing arguments cost little.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use smallvec::SmallVec;
use weftcl_ir::{ArgumentKind, Query};

use super::key::{Assumptions, Key};
use super::specialisation::Specialisation;
use super::{Launch, lock, word};
use crate::{Kernel, Tiering};

/// The least recently used go beyond these.
const MAX_FAMILIES: usize = 64;
const MAX_SPECIALISATIONS: usize = 8;

/// A word that has changed counts as stable again after this many launches, doubled for each change.
const LAUNCHES_TO_SETTLE: u32 = 4;

/// A kernel's families, most recently used first.
#[derive(Default)]
pub(crate) struct Families(Mutex<Vec<Arc<Family>>>);

impl Families {
    pub(super) fn get(&self, kernel: &Kernel, key: Key) -> Arc<Family> {
        let mut families = lock(&self.0);
        match families.iter().position(|family| family.key == key) {
            Some(index) => families[..=index].rotate_right(1),
            None => {
                families.truncate(MAX_FAMILIES - 1);
                families.insert(0, Arc::new(Family::new(kernel, key)));
            }
        }
        families[0].clone()
    }
}

pub(super) struct Family {
    pub key: Key,
    pub general: Arc<Specialisation>,
    /// The bits of an `f32`; zero until something has been timed.
    nanos_per_item: AtomicU32,
    state: Mutex<State>,
}

struct State {
    watched: SmallVec<[Watched; 8]>,
    launches: u64,
    /// Newest first.
    tuned: Vec<Arc<Specialisation>>,
    /// Time spent in code that a new specialisation would have replaced, and how much of it earns one.
    credit: Duration,
    price: Duration,
}

struct Watched {
    index: usize,
    value: u64,
    changes: u32,
    launches_unchanged: u32,
}

impl Watched {
    fn is_stable(&self) -> bool {
        self.changes == 0 || self.launches_unchanged >= LAUNCHES_TO_SETTLE << self.changes.min(16)
    }
}

impl State {
    fn stable(&self) -> impl Iterator<Item = &Watched> {
        self.watched.iter().filter(|watched| watched.is_stable())
    }

    /// The tuned code that assumes all that could be assumed of a launch.
    fn ideal(&self, launch: &Launch) -> Option<&Arc<Specialisation>> {
        self.tuned.iter().find(|code| {
            code.serves(launch)
                && code.unit == launch.geometry.unit
                && self.stable().all(|watched| code.assumes(watched.index))
        })
    }
}

/// Code for a launch, and whether better could be made.
pub(super) struct Selection {
    pub code: Arc<Specialisation>,
    pub is_provisional: bool,
    pub is_first_launch: bool,
    /// Whether integer arguments or sizes keep changing.
    pub launches_differ: bool,
}

impl Family {
    fn new(kernel: &Kernel, key: Key) -> Self {
        let mut indices: Vec<usize> =
            (0..3).filter_map(|dimension| word::of_query(Query::GlobalSize, dimension)).collect();
        let mut next = word::PARAMS;
        for (ty, info) in kernel.function().params.iter().zip(&kernel.info().arguments) {
            let words = next..next + usize::from(ty.lanes);
            next = words.end;
            if ty.scalar.is_int() && matches!(info.kind, ArgumentKind::Value { .. }) {
                indices.extend(words);
            }
        }
        let watched = indices.into_iter().map(|index| Watched { index, value: 0, changes: 0, launches_unchanged: 0 });
        let price = Duration::from_micros(300 + 2 * kernel.usage.totals.size.min(100_000));
        let state = State { watched: watched.collect(), launches: 0, tuned: Vec::new(), credit: Duration::ZERO, price };
        let general = Arc::new(Specialisation::general());
        Self { key, general, nanos_per_item: AtomicU32::new(0), state: Mutex::new(state) }
    }

    /// Notes a launch's words when it is enqueued. Gives its code if that is settled: nothing better will be made.
    pub fn observe(&self, launch: &Launch) -> Option<Arc<Specialisation>> {
        let words = &launch.captured.words;
        let mut state = lock(&self.state);
        let is_first = state.launches == 0;
        state.launches += 1;
        for watched in &mut state.watched {
            if std::mem::replace(&mut watched.value, words[watched.index]) == words[watched.index] || is_first {
                watched.launches_unchanged = watched.launches_unchanged.saturating_add(1);
            } else {
                (watched.changes, watched.launches_unchanged) = (watched.changes.saturating_add(1), 0);
            }
        }
        let is_quick = launch.kernel.program.tiering == Tiering::Quick;
        (if is_quick { Some(&self.general) } else { state.ideal(launch) })
            .filter(|code| code.winner().is_some())
            .cloned()
    }

    /// The best code for a launch that will run for about `ahead` longer. It may not be compiled yet.
    pub fn select(&self, launch: &Launch, ahead: Duration) -> Selection {
        let tiering = launch.kernel.program.tiering;
        let (words, unit) = (launch.captured.words.as_slice(), launch.geometry.unit);
        let mut state = lock(&self.state);
        let (is_first_launch, launches_differ) = (state.launches == 1, state.stable().count() < state.watched.len());
        let selection = |code: &Arc<Specialisation>, is_provisional| Selection {
            code: code.clone(),
            is_provisional,
            is_first_launch,
            launches_differ,
        };
        if tiering == Tiering::Quick {
            return selection(&self.general, false);
        }

        let mut usable = state.tuned.iter().filter(|code| code.serves(launch)).peekable();
        let stand_in = usable.clone().chain([&self.general]).find(|code| code.is_ready());
        let has_tuned = usable.peek().is_some();
        if let Some(ideal) = state.ideal(launch) {
            // While another thread compiles it, this one goes on with what there is.
            return selection(stand_in.filter(|_| !ideal.is_ready()).unwrap_or(ideal), !ideal.is_ready());
        }
        if state.credit + ahead < state.price && (tiering == Tiering::Adaptive || has_tuned) {
            let first = state.tuned.iter().find(|code| code.serves(launch));
            return selection(first.unwrap_or(&self.general), true);
        }
        let assumed: Assumptions = state.stable().map(|watched| (watched.index, words[watched.index])).collect();
        let code =
            Arc::new(Specialisation::tuned(assumed, unit, state.tuned.first().and_then(|code| code.favourite())));
        (state.credit, state.price) = (Duration::ZERO, state.price.saturating_mul(2));
        state.tuned.truncate(MAX_SPECIALISATIONS - 1);
        state.tuned.insert(0, code.clone());
        selection(&code, false)
    }

    /// Notes that some work-items took `time`, in code that was provisional or not.
    pub fn record(&self, items: u64, time: Duration, was_provisional: bool) {
        let (new, old) = (time.as_nanos() as f32 / items as f32, self.nanos_per_item());
        // Every thread reads this, so a steady figure is not written again.
        if items > 0 && old.is_none_or(|old| (new - old).abs() > old / 4.0) {
            self.nanos_per_item.store(old.map_or(new, |old| old.midpoint(new)).to_bits(), Ordering::Relaxed);
        }
        if was_provisional {
            lock(&self.state).credit += time;
        }
    }

    pub fn nanos_per_item(&self) -> Option<f32> {
        Some(f32::from_bits(self.nanos_per_item.load(Ordering::Relaxed))).filter(|&nanos| nanos > 0.0)
    }
}
