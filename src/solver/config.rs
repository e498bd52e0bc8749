//! Every tuning value of the engines. None can change an exact value, or make an enclosure false.

/// A way to save work, which [`Config::without`] can switch off. docs/solver.md says what each is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Technique {
    /// Value iteration on the graph of reachable beliefs.
    BeliefGraph,
    /// Costs that are measured from the MDP bound.
    ShapedCosts,
    /// Plans that are best on a whole support.
    LinearPlans,
    /// The good plans found so far, as a first upper bound on cost.
    AlphaVectors,
    /// The bounds at a belief that comes again.
    TranspositionTable,
    /// A mixture of known points, from a linear program.
    Interpolation,
    /// Telling the agent how good its state is.
    InformationRelaxation,
    /// A plan that is optimal at some beliefs is optimal between them.
    WitnessRegions,
    /// Solving a point further out, to widen a witness region.
    OuterPoints,
    /// Solving short beliefs around a long one.
    Simplices,
    /// Solving a short neighbour of a long belief first, so that there are regions to widen.
    ShortNeighbours,
    /// Backups along random paths, as in HSVI.
    Trials,
    /// Searches from each certain state, which raise the tables.
    Sweeps,
    /// The point-based engine, at a finite horizon.
    PointBased,
}

impl Technique {
    /// Each one, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// How a [`Solver`](super::Solver) spends its work. Ticks are about a nanosecond each.
#[derive(Debug, Clone)]
pub struct Config {
    pub(super) switched_off: u32,
    #[cfg(test)]
    pub(crate) saboteur: Option<std::sync::Arc<parking_lot::Mutex<super::unit::saboteur::Saboteur>>>,

    /// Ticks for each action in the search's first round. That finishes most small questions.
    pub(crate) first_turn: f64,
    /// What each step of the horizon adds to that, so that an easy path can be followed to its end.
    pub(crate) first_turn_per_step: f64,
    /// Each turn is so many times the last. Slower growth repeats more, and faster growth overshoots more.
    pub(crate) turn_growth: f64,
    /// Past this many ticks turns grow slowly, so that a time limit finds every value about equally served.
    pub(crate) long_turn: f64,
    /// The most promising action's part of a turn at the exact search. The others mostly reuse its work.
    pub(crate) focus: f64,
    /// What trials, sweeps and narrowing get at most, for each tick of the exact search.
    pub(crate) trial_share: f64,
    pub(crate) sweep_share: f64,
    pub(crate) narrowing_share: f64,
    /// Work that makes no progress keeps this part of its share, since it may pay later.
    pub(crate) least_share: f64,
    /// The part of a gap that a turn must close to count as progress.
    pub(crate) least_progress: f64,
    /// The exact search seldom ends before a gap has shrunk to this part of its first size.
    pub(crate) nearly_closed: f64,
    /// Once a gap is this part of the cost, the time is better spent on the exact value.
    pub(crate) narrow_enough: f64,
    /// For this many ticks the exact search has its full share, and for half of them it works alone.
    pub(crate) patience: u64,

    /// Known plans may be poor, so narrowing relies on only this part of the room that they suggest.
    pub(crate) trust: f64,
    /// With more discounted steps left, room is shared by probability, or a likely path would need ever finer bounds.
    pub(crate) steps_shared_by_gap: f64,
    /// A trial ends where the discounted gap is this part of the gap at its start.
    pub(crate) trial_depth: f64,
    /// The factor by which a sweep first changes its aim. Work is steep in the aim, so it is small.
    pub(crate) slack_step: f64,
    /// The part of a node's room that an information relaxation may leave open. Finer costs more than searching.
    pub(crate) relaxation_slack: f64,

    /// Ticks for each state that a search must have taken to be worth keeping. It is about what keeping costs.
    pub(crate) lemma_price: u64,
    /// So many new entries earn a shortcut one more try, and so many unused ones make the next dearer.
    pub(crate) entries_per_try: u64,
    /// The floats in a set of points or of α-vectors, which should fit in a fast cache.
    pub(crate) cached_floats: usize,
    /// Past this many states an exact elimination is too long to leave uninterrupted.
    pub(crate) most_exact_states: usize,
    /// A belief of more bits is exchanged for short ones, if it has more than `long_steps` in which to grow.
    pub(crate) long_bits: usize,
    pub(crate) long_steps: usize,
    /// Widenings that fail have widenings of their own, so they may lose only this part of all the work.
    pub(crate) waste_share: f64,
    /// The most word products that the exact MDP bound may take, before costs are left flat.
    pub(crate) shaping_work: usize,
    /// A search of this many ticks is worth handing to another thread.
    pub(crate) heavy_ticks: u64,

    /// Up to this horizon few beliefs come again at several stages, and the search is as quick as the graph.
    pub(crate) short_horizon: usize,
    /// About what the search spends on each step of a long horizon. The graph has that as a head start.
    pub(crate) search_ticks_per_step: u64,
    /// Beliefs are multiplying once the frontier has this many more than half the rest of the graph.
    pub(crate) frontier_lead: usize,

    pub(super) point_based: super::point_based::Tuning,
    /// Such a graph is dropped if it would take more ticks than this to reach the horizon.
    pub(crate) most_graph_ticks: f64,
    /// A graph whose end is in sight may take so many ticks for each that the search has had. Where the search was
    /// about to finish, that is all lost. With less, a graph waits longer for a search that never will.
    pub(crate) graph_stake: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            switched_off: 0,
            #[cfg(test)]
            saboteur: None,

            first_turn: 7e5,
            first_turn_per_step: 3125.0,
            turn_growth: 1.5,
            narrow_enough: 3e-4,
            long_turn: 2.5e8,
            focus: 0.95,
            trial_share: 0.3,
            sweep_share: 0.25,
            narrowing_share: 0.3,
            least_share: 0.125,
            least_progress: 0.015,
            nearly_closed: 3e-3,
            patience: 1 << 25,
            trust: 0.9,
            steps_shared_by_gap: 12.0,
            trial_depth: 0.25,
            slack_step: 1.2,
            relaxation_slack: 0.5,
            lemma_price: 75,
            entries_per_try: 64,
            cached_floats: 8192,
            most_exact_states: 48,
            long_bits: 256,
            long_steps: 128,
            waste_share: 0.05,
            shaping_work: 100_000_000,
            heavy_ticks: 15_000,
            short_horizon: 17,
            search_ticks_per_step: 100_000,
            frontier_lead: 128,
            most_graph_ticks: 3e10,
            graph_stake: 4,
            point_based: Default::default(),
        }
    }
}

impl Config {
    /// The same, with one technique switched off.
    #[must_use]
    pub fn without(self, technique: Technique) -> Self {
        Self { switched_off: self.switched_off | 1 << technique as u32, ..self }
    }

    /// Marks a value that the tests' saboteur may corrupt. Outside those tests it does nothing.
    #[cfg(not(test))]
    #[inline(always)]
    pub(crate) fn exposed<T>(&self, value: T) -> T {
        value
    }

    /// The ticks for each value in each round.
    pub(crate) fn turns(&self, horizon: usize) -> impl Iterator<Item = f64> + use<> {
        let Self { first_turn, turn_growth, long_turn, least_share, first_turn_per_step, .. } = *self;
        let first = first_turn + first_turn_per_step * horizon as f64;
        let longer =
            move |turn: &f64| turn + turn * if *turn < long_turn { turn_growth - 1.0 } else { least_share / 2.0 };
        std::iter::successors(Some(first), move |turn| Some(longer(turn)))
    }

    pub(crate) fn uses(&self, technique: Technique) -> bool {
        self.switched_off >> technique as u32 & 1 == 0
    }
}
