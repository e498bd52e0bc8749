//! Finds a plan that is exactly optimal.
//!
//! The most promising action is solved. Each other is then shown to be no better, in floats, and is solved too only
//! when that fails. So this search walks little more than the optimal policy. Every function here returns `None` when
//! the meter runs out.

use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use parking_lot::Mutex;

use super::lookahead::Lookahead;
use super::{At, Bounds, Goal, LEMMA_INTERVAL, NEGLIGIBLE, Search};
use crate::kernel::{Answer, Backup, Bound, Choice, Root};
use crate::policy::KEPT_STAGES;
use crate::solver::bounds::alpha_set::Incumbent;
use crate::solver::config::Technique;

impl Search<'_> {
    /// Proves a plan the best that begins with `action`.
    pub fn solve_action(&mut self, at: At<'_>, action: usize) -> Option<Bound> {
        if let Some(linear) = self.store.linear(at.view, action, &mut self.meter)? {
            return Some(linear.solve(at.node, &mut self.meter));
        }
        let mut ahead = self.expand(at, action);
        self.solve_outcomes(&mut ahead)
    }

    /// The exact gain of a solved action. A shallow plan has wide stages, which threads can value side by side.
    pub fn evaluate(&mut self, root: &Root, solved: &Bound) -> Option<Answer> {
        if self.store.is_parallel && root.stage.0 <= KEPT_STAGES {
            for mut stage in self.kernel.plans.unvalued(solved.solution?.0).into_iter().rev() {
                self.for_each(&mut stage, |search, plan| _ = search.kernel.plans.gains(*plan, &mut search.meter));
                self.meter.spend(0)?;
            }
        }
        self.kernel.evaluate(root, solved, &mut self.meter)
    }

    fn solve_outcomes(&mut self, ahead: &mut Lookahead<'_>) -> Option<Bound> {
        let (at, views) = (ahead.at, ahead.views);
        let shared = Mutex::new((&mut ahead.source, 0..views.len()));
        let solve_one = |search: &mut Self| {
            let (outcome, child) = {
                let (backup, left) = &mut *shared.lock();
                let outcome = loop {
                    let outcome = search.pick(left)?;
                    if !search.settle(backup, outcome, views[outcome]) {
                        break outcome;
                    }
                };
                (outcome, backup.child(outcome, &mut search.meter)?)
            };
            let solved = search.descend(&child, views[outcome], Self::solve)?;
            shared.lock().0.absorb(outcome, search.config.exposed(solved));
            Some(())
        };
        // Until one path has been solved to the end, a second thread would only repeat that work beside the first.
        let has_solution = &self.store.stages[at.node.stage.next].has_solution;
        self.repeat(false, &|search| (!has_solution.load(Relaxed)).then(|| solve_one(search))?);
        self.repeat(views.len() > 1 && self.is_heavy(at), &solve_one);
        let plans = ahead.source.branches.iter().map(|branch| Some(branch.bound.solution?.0));
        let plan =
            self.store.intern(at.view, ahead.source.action, &plans.collect::<Option<Vec<_>>>()?, &mut self.meter);
        Some(ahead.source.solve(plan))
    }

    /// Solves an outcome with no search, if the table's best action is linear and ahead. This is the usual leaf.
    #[inline]
    fn settle(&mut self, backup: &mut Backup<'_>, outcome: usize, view: u32) -> bool {
        let (store, view, meter) = (self.store, self.store.view(view), &mut self.meter);
        let Some(Some(linear)) = store.linear(view, backup.branches[outcome].leader, meter) else { return false };
        let is_settled = backup.settle(outcome, linear, meter)
            || linear.outdone.is_empty()
                && store.outdoing(view, linear, meter).is_some_and(|linear| backup.settle(outcome, linear, meter));
        self.stats.note(Technique::LinearPlans, is_settled);
        is_settled
    }

    /// Proves a plan optimal at a node.
    fn solve(&mut self, at: At<'_>) -> Option<Bound> {
        self.meter.spend(0)?;
        let steps = at.node.stage.key.0;
        let mut choice = at.node.choice(&mut self.meter);
        if let Some(linear) = self.store.linear(at.view, choice.leader, &mut self.meter)? {
            choice.offer_linear(self.store.outdoing(at.view, linear, &mut self.meter)?, &mut self.meter)?;
        }
        if steps == 0 || choice.solution(&mut self.meter).is_some() {
            return self.choose(at, choice);
        }
        if let Some(known) = self.recall_solved(at).or_else(|| self.solve_by_witnesses(at)) {
            return Some(known);
        }
        // A lemma needs its exact belief. Finding that on the way down keeps a long chain of them within the limits.
        let is_lemma = steps.is_multiple_of(LEMMA_INTERVAL);
        let bytes = if is_lemma { LEMMA_INTERVAL * at.node.belief(&mut self.meter)?.bytes() } else { 0 };
        let start = self.meter.ticks();
        self.path_bytes += bytes;
        let solved = self.choose(at, choice);
        self.path_bytes -= bytes;
        let (mut solved, ticks) = (Self::with_its_plan(solved?)?, self.finish_search(at, start));
        let has_solution = &self.store.stages[at.view.stage].has_solution;
        if !has_solution.load(Relaxed) {
            has_solution.store(true, Relaxed);
        }
        self.learn(at, solved.best.plan, ticks);
        self.remember(at, &mut solved, ticks);
        Some(solved.proved)
    }

    pub fn with_its_plan(solved: Bound) -> Option<Bounds> {
        solved.solution.map(|(plan, cost)| Bounds { proved: solved, best: Incumbent { cost, plan } })
    }

    /// C(b) = min_a C(b, a). Works on the actions that may still be best, until the kernel accepts one.
    pub(super) fn choose<'a>(&mut self, at: At<'a>, mut choice: Choice<'a>) -> Option<Bound> {
        while choice.solution(&mut self.meter).is_none() {
            let mut rivals = self.rivals(at, &mut choice)?;
            let shared = Mutex::new((&mut choice, rivals.iter_mut()));
            let refute_one = |search: &mut Self| {
                let (rival, cutoff) = {
                    let (choice, left) = &mut *shared.lock();
                    (left.next().filter(|_| choice.solution(&mut search.meter).is_none())?, choice.upper())
                };
                if cutoff > NEGLIGIBLE && cutoff.is_finite() && rival.lower < cutoff {
                    search.estimate(rival);
                    search.narrow_outcomes(rival, Goal { cutoff, slack: 0.0 }, cutoff * (1.0 + at.noise));
                }
                let bound = if rival.lower >= cutoff { rival.source.bound() } else { search.solve_outcomes(rival)? };
                shared.lock().0.offer(search.config.exposed(bound), &mut search.meter)
            };
            // The first sets the cutoff for the others, so it goes alone.
            if refute_one(self).is_some() {
                self.repeat(self.is_heavy(at), &refute_one);
            }
            self.meter.spend(0).or_else(|| choice.solution(&mut self.meter).map(drop))?;
        }
        Some(choice.bound(&mut self.meter))
    }

    /// Looks ahead of each action that no known plan rules out, and lists them by their best known plans.
    fn rivals<'a>(&mut self, at: At<'a>, choice: &mut Choice<'a>) -> Option<Vec<Lookahead<'a>>> {
        let (mut upper, mut rivals) = (choice.upper(), Vec::new());
        let open = (0..choice.lowers.len()).filter(|action| choice.lowers[*action] < upper);
        for action in open.sorted_by(|a, b| choice.lowers[*a].total_cmp(&choice.lowers[*b])) {
            self.meter.spend(10)?;
            if choice.lowers[action] >= upper {
                continue;
            }
            if let Some(linear) = self.store.linear(at.view, action, &mut self.meter)? {
                choice.offer_linear(linear, &mut self.meter)?;
                upper = upper.min(choice.upper());
                continue;
            }
            let mut ahead = self.expand(at, action);
            if ahead.lower < upper {
                self.estimate(&mut ahead);
                upper = upper.min(ahead.upper);
            }
            rivals.push(ahead);
        }
        rivals.sort_by(|a, b| a.upper.total_cmp(&b.upper));
        Some(rivals)
    }
}
