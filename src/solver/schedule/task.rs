//! One action's value at one stage: the three kinds of turn that work on it, and how much of each it deserves.

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::number::Exact;
use crate::solver::search::node::Node;
use crate::solver::search::{Bounds, Goal, Search};
use crate::solver::store::stage::StageId;

/// The least share of a turn, however little the last one did.
const LEAST_SHARE: f64 = 0.125;

/// A gap this small, relative to the loss, is narrow enough that the time is better spent on the exact value.
const NARROW: f64 = 1e-4;

/// The most of the gap that one pass of narrowing aims to close.
const BOLDEST_STEP: f64 = 0.5;

#[derive(Clone)]
pub struct Task {
    pub stage: StageId,
    pub action: usize,
    pub bounds: Bounds,
    /// Whether `bounds` holds an optimal plan and the proof of that.
    pub is_solved: bool,
    pub exact: Option<Exact>,
    /// Ticks for the exact search that were too few for a turn.
    pub saved: f64,
    first_gap: f64,
    /// The gap at which the current pass of narrowing began, and the part of it that the pass aims to close.
    pass: (f64, f64),
    /// Its share of a turn at narrowing.
    pub eagerness: f64,
    /// Its share of a turn at diving.
    pub curiosity: f64,
}

impl Task {
    pub fn new(stage: StageId, action: usize, bounds: Bounds) -> Self {
        let first_gap = bounds.gap();
        let (pass, eagerness, curiosity) = ((first_gap, BOLDEST_STEP), 1.0, LEAST_SHARE);
        Self { stage, action, bounds, is_solved: false, exact: None, saved: 0.0, first_gap, pass, eagerness, curiosity }
    }

    /// Takes in a copy that was enclosed while this one was at the exact search.
    pub fn merge(&mut self, enclosed: Self) {
        if self.is_solved {
            self.confine(&enclosed.bounds);
        } else {
            *self = Self { saved: self.saved, ..enclosed };
        }
    }

    /// Holds a solved value to bounds that were found in another way, so that they cross if either is wrong. The
    /// optimal plan and its proof are the reasons for any true bound.
    fn confine(&mut self, other: &Bounds) {
        self.bounds.lower = self.bounds.lower.max(other.lower);
        self.bounds.upper = self.bounds.upper.min(other.upper);
    }

    pub fn gap(&self) -> f64 {
        self.bounds.gap()
    }

    /// Its share of a turn at the exact search, which is unlikely to end while narrowing is still far from doing so.
    pub fn hope(&self) -> f64 {
        (3e-3 * self.first_gap / self.gap()).clamp(0.2, 1.0)
    }

    fn is_narrow(&self) -> bool {
        self.gap() < NARROW * self.bounds.upper
    }

    pub fn solve(&mut self, search: &mut Search<'_>, node: &Node<'_>) {
        if !self.is_solved {
            let Some(solved) = search.solve_action(node, self.action) else { return };
            let enclosed = std::mem::replace(&mut self.bounds, solved);
            self.confine(&enclosed);
            self.is_solved = true;
        }
        self.exact = search.evaluate(node, self.bounds.plan);
    }

    pub fn dive(&mut self, search: &mut Search<'_>, node: &Node<'_>) {
        let before = self.gap();
        let (action, seed) = (self.action, search.meter.spent());
        let mut divers =
            (0..search.thread_count() as u64).map(|diver| (seed + diver, self.bounds.clone())).collect_vec();
        search.side_by_side(&mut divers, |search, (seed, bounds)| {
            let mut random = ChaCha8Rng::seed_from_u64(*seed);
            while !search.meter.exhausted() {
                search.dive(node, action, bounds, &mut random);
            }
        });
        divers.into_iter().for_each(|(_, found)| self.bounds.tighten(Some(found)));
        let has_helped = self.gap() < before * 0.99 && !self.is_narrow();
        self.curiosity = if has_helped {
            1.0
        } else {
            (self.curiosity / 2.0).max(LEAST_SHARE * if self.hope() < 1.0 { 2.0 } else { 0.5 })
        };
    }

    /// Shrinks the gap in passes, until the turn is over or floats can do no more.
    ///
    /// A pass shows little until it ends, so one that outlasts a whole turn settles for less, and a quick one makes the
    /// next bolder.
    pub fn narrow(&mut self, search: &mut Search<'_>, node: &Node<'_>) {
        search.is_enclosing = true;
        let (before, mut passes) = (self.gap(), 0);
        loop {
            let (from, step) = self.pass;
            let (upper, slack) = (self.bounds.upper, from * (1.0 - step));
            let goal = Goal { cutoff: upper - slack, slack };
            search.narrow_action(node, self.action, &mut self.bounds, upper, goal);
            if self.gap() > slack || self.gap() <= 0.0 || search.meter.exhausted() {
                break;
            }
            self.pass = (self.gap(), if passes > 0 { BOLDEST_STEP.min(1.5 * step) } else { step });
            passes += 1;
        }
        if passes == 0 {
            self.pass.1 = (self.pass.1 / 2.0).max(0.01);
        }
        // Where the exact search is hopeful and narrowing stalls, the two are doing the same work.
        let is_worth_more = (self.gap() < 0.98 * before || self.hope() < 1.0) && !self.is_narrow();
        self.eagerness = if is_worth_more { 1.0 } else { LEAST_SHARE.max(self.eagerness / 2.0) };
    }
}
