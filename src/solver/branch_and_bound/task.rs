//! One action's value at one stage: the kinds of turn that work on it, and how much of each it deserves.
//!
//! The rule for shares: work that has just narrowed the gap gets its full share, and otherwise half of what it had.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::kernel::Answer;
use crate::solver::config::Config;
use crate::solver::search::{At, Bounds, Goal, Search};

pub struct Task {
    pub bounds: Bounds,
    pub exact: Option<Answer>,

    pub trial_share: f64,
    pub narrowing_share: f64,
    action: usize,
    first_gap: f64,
    noise: f64,
    /// The gap at which the current pass of narrowing began, and the part of it that the pass aims to close.
    pass: (f64, f64),
}

impl Task {
    pub fn new(bounds: Bounds, noise: f64) -> Self {
        let (first_gap, action) = (bounds.gap(), bounds.proved.action.unwrap_or_default() as usize);
        let (trial_share, narrowing_share, pass) = (1.0, 1.0, (first_gap, 0.5));
        Self { bounds, exact: None, trial_share, narrowing_share, action, first_gap, noise, pass }
    }

    pub fn can_narrow(&self) -> bool {
        self.bounds.proved.solution.is_none() && self.bounds.gap() > 2.0 * self.noise * self.bounds.best.cost
    }

    /// The exact search shows no progress until it ends, so its share goes by how much of the first gap is left.
    pub fn exact_share(&self, config: &Config) -> f64 {
        let is_wide = self.can_narrow() && self.bounds.gap() > config.nearly_closed * self.first_gap;
        if is_wide { (config.nearly_closed * self.first_gap / self.bounds.gap()).max(config.least_share) } else { 1.0 }
    }

    fn next_share(&self, share: f64, gap_before: f64, config: &Config) -> f64 {
        let is_progress = gap_before - self.bounds.gap() > config.least_progress * gap_before;

        let is_narrow = self.bounds.gap() < config.narrow_enough * self.bounds.best.cost;
        if is_progress && !is_narrow { 1.0 } else { config.least_share.max(share / 2.0) }
    }

    /// Says whether the action is solved.
    pub fn solve(&mut self, search: &mut Search<'_>, at: At<'_>) -> bool {
        if self.bounds.proved.solution.is_none()
            && let Some(solved) = search.solve_action(at, self.action).and_then(Search::with_its_plan)
        {
            self.bounds = solved;
        }
        self.bounds.proved.solution.is_some()
    }

    pub fn run_trials(&mut self, search: &mut Search<'_>, at: At<'_>, config: &Config) {
        let (before, seeds) = (self.bounds.gap(), search.meter.budget.spent()..);
        let mut runs: Vec<_> = seeds.take(search.thread_count()).map(|seed| (seed, self.bounds.clone())).collect();
        search.for_each(&mut runs, |search, (seed, bounds)| {
            let mut random = ChaCha8Rng::seed_from_u64(*seed);
            while !search.meter.exhausted() {
                search.trial(at, self.action, bounds, &mut random);
            }
        });
        for (_, found) in runs {
            self.bounds.best.improve(found.best);
            self.bounds.proved.raise(found.proved);
        }
        self.trial_share = self.next_share(self.trial_share, before, config);
    }

    /// Shrinks the gap in passes, until the turn is over or floats can do no more.
    ///
    /// A pass shows little until it ends, so one that outlasts a whole turn settles for less, and a quick one makes the
    /// next bolder, up to half of the gap.
    pub fn narrow(&mut self, search: &mut Search<'_>, at: At<'_>, config: &Config) {
        search.is_enclosing = true;
        let (before, mut passes) = (self.bounds.gap(), 0);
        loop {
            let (from, step) = self.pass;
            let slack = from * (1.0 - step);
            let goal = Goal { cutoff: self.bounds.best.cost - slack, slack };
            if self.bounds.proved.lower < goal.cutoff
                && let Some(bound) = search.narrow_action(at, self.action, &mut self.bounds.best, goal)
            {
                self.bounds.proved.raise(bound);
            }
            if self.bounds.gap() > slack || !self.can_narrow() || search.meter.spend(1).is_none() {
                break;
            }
            self.pass = (self.bounds.gap(), if passes > 0 { (1.5 * step).min(0.5) } else { step });
            passes += 1;
        }
        if passes == 0 {
            self.pass.1 = config.least_progress.max(self.pass.1 / 2.0);
        }
        // The kernel will need the plan's α-vector, and there may be no time for that at the end.
        at.node.kernel.alpha_vector(self.bounds.best.plan, &mut search.meter);
        self.narrowing_share = self.next_share(self.narrowing_share, before, config);
    }
}
