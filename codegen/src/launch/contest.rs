//! Picks among a hot kernel's gangs by timing them on its real work.
//!
//! All variants give the same results, so a challenger simply takes every other slice of the launch. Neighbouring
//! slices tend to hold equal work, and the median of their ratios ignores the odd interruption.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::lock;
use crate::dump::{self, Topic};
use crate::vectorise::{Gang, Variant};

/// A challenger is compiled once the kernel has run this many times as long as the last compilation took.
const PATIENCE: u32 = 3;
/// The same in a kernel's first launch, which may be its only one.
const FIRST_LAUNCH_PATIENCE: u32 = 40;
const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 41;
/// Where launches differ, each gives one round, and the winner is the one that takes less time in all.
const DIFFERING_ROUNDS: usize = 150;
/// A longer round, as a multiple of its pair, was interrupted.
const MAX_RATIO: f32 = 8.0;
/// A challenger that takes this many times as long in each of its first two rounds is too costly to try further.
const HOPELESS_RATIO: f32 = 4.0;
/// A loser within this factor gets a second, longer duel at the end, since a short one can go wrong.
const REMATCH_RATIO: f32 = 1.8;

pub(super) struct Contest {
    state: Mutex<State>,
    winner: OnceLock<Arc<Variant>>,
}

struct State {
    champion: Arc<Variant>,
    challenger: Challenger,
    /// Last first.
    untried: Vec<Gang>,
    near_misses: Vec<Arc<Variant>>,
    compile_time: Duration,
    credit: Duration,
}

enum Challenger {
    None,
    Compiling,
    Running(Arc<Variant>, Rounds),
}

#[derive(Default)]
struct Rounds {
    /// The challenger's time over the champion's.
    ratios: Vec<f32>,
    /// The champion's or the challenger's time for one unit, from a thread that had no second unit for the other.
    unpaired: [Option<Duration>; 2],
    turns: usize,
    is_rematch: bool,
    /// The champion's and the challenger's seconds in all rounds.
    totals: [f32; 2],
}

/// What a thread is to do next.
pub(super) enum Turn {
    /// The contest is over.
    Final(Arc<Variant>),
    /// Run it, and report the time to [`Contest::credit`].
    Run(Arc<Variant>),
    /// Compile it for [`Contest::enter`].
    Compile(Gang),
    /// Run both on equal slices, or only the first if there is one unit, and report to [`Contest::score`].
    Duel { champion: Arc<Variant>, challenger: Arc<Variant>, challenger_first: bool },
}

impl Contest {
    pub fn new(champion: Arc<Variant>, mut untried: Vec<Gang>, compile_time: Duration) -> Self {
        untried.reverse();
        let state = State {
            champion,
            challenger: Challenger::None,
            untried,
            near_misses: Vec::new(),
            compile_time,
            credit: Duration::ZERO,
        };
        Self { state: Mutex::new(state), winner: OnceLock::new() }
    }

    pub fn champion(&self) -> Arc<Variant> {
        lock(&self.state).champion.clone()
    }

    /// The champion, once the contest is over.
    pub fn winner(&self) -> Option<&Variant> {
        self.winner.get().map(Arc::as_ref)
    }

    pub fn turn(&self, is_first_launch: bool) -> Turn {
        let state = &mut *lock(&self.state);
        let champion = state.champion.clone();
        let patience = if is_first_launch { FIRST_LAUNCH_PATIENCE } else { PATIENCE };
        if matches!(state.challenger, Challenger::None)
            && state.untried.is_empty()
            && let Some(variant) = state.near_misses.pop()
        {
            state.challenger = Challenger::Running(variant, Rounds { is_rematch: true, ..Rounds::default() });
        }
        match &mut state.challenger {
            Challenger::Running(challenger, rounds) => {
                rounds.turns += 1;
                // The Thue-Morse sequence, so that no period in the work favours either.
                let challenger_first = rounds.turns.count_ones() % 2 == 0;
                Turn::Duel { champion, challenger: challenger.clone(), challenger_first }
            }
            Challenger::None if state.untried.is_empty() => Turn::Final(self.winner.get_or_init(|| champion).clone()),
            Challenger::None
                if state.credit >= state.compile_time * patience
                    && let Some(gang) = state.untried.pop() =>
            {
                state.challenger = Challenger::Compiling;
                Turn::Compile(gang)
            }
            _ => Turn::Run(champion),
        }
    }

    pub fn credit(&self, time: Duration) {
        lock(&self.state).credit += time;
    }

    pub fn enter(&self, challenger: Arc<Variant>, compile_time: Duration) {
        let mut state = lock(&self.state);
        state.challenger = Challenger::Running(challenger, Rounds::default());
        (state.compile_time, state.credit) = (compile_time, Duration::ZERO);
    }

    /// `times` are the champion's and the contender's.
    pub fn score(&self, name: &str, contender: &Arc<Variant>, mut times: [Option<Duration>; 2], launches_differ: bool) {
        let state = &mut *lock(&self.state);
        state.credit += times.into_iter().flatten().sum();
        let Challenger::Running(challenger, Rounds { ratios, unpaired, totals, is_rematch, .. }) =
            &mut state.challenger
        else {
            return;
        };
        if !Arc::ptr_eq(challenger, contender) {
            return;
        }
        if times.contains(&None) {
            times = [0, 1].map(|side| times[side].or(unpaired[side].take()));
        }
        let [Some(champion_time), Some(contender_time)] = times else { return *unpaired = times };
        let seconds = [champion_time, contender_time].map(|time| time.as_secs_f32().max(1e-9));
        *totals = [0, 1].map(|side| totals[side] + seconds[side].min(MAX_RATIO * seconds[1 - side]));
        ratios.push(seconds[1] / seconds[0]);
        ratios.sort_by(f32::total_cmp);
        let [low, median, high] = [1, 2, 3].map(|quarter| ratios[ratios.len() * quarter / 4]);
        let (ratio, is_decided) = if launches_differ {
            let ratio = totals[1] / totals[0];
            // The more rounds, the smaller the difference that counts.
            let is_clear = ratios.len() >= 3 * MIN_ROUNDS && ratio.ln().abs() * (ratios.len() as f32).sqrt() > 2.5;
            (ratio, is_clear || ratios.len() >= DIFFERING_ROUNDS)
        } else {
            let enough = if *is_rematch { MAX_ROUNDS / 2 } else { MIN_ROUNDS };
            (median, ratios.len() >= MAX_ROUNDS || (ratios.len() >= enough && (low > 1.05 || high < 0.9)))
        };
        if is_decided || (!launches_differ && ratios.len() >= 2 && ratios[0] > HOPELESS_RATIO) {
            let (new, old) = (challenger.gang, state.champion.gang);
            dump::show(Topic::Variants, || format!("{name}: {new} takes {ratio:.2} of the time of {old}"));
            let loser = if ratio < 0.97 {
                std::mem::replace(&mut state.champion, challenger.clone())
            } else {
                challenger.clone()
            };
            if !*is_rematch && !launches_differ && ratio.max(1.0 / ratio) < REMATCH_RATIO {
                state.near_misses.push(loser);
            }
            state.challenger = Challenger::None;
        }
    }
}
