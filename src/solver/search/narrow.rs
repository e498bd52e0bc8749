//! Narrows the bounds at a belief just enough to meet a goal, in floats alone.
//!
//! This is branch and bound with thresholds. An action is dropped once its lower bound reaches what the node needs.
//! Otherwise the room between that need and the action's best plan is shared among its outcomes, so that each is
//! searched only until it is close enough to its own best plan. When the meter runs out, every node returns at once
//! with what it has.

use itertools::Itertools;
use parking_lot::Mutex;

use super::{At, Bounds, Goal, Search};
use crate::kernel::{Bound, Choice};
use crate::solver::bounds::alpha_set::Incumbent;

impl Search<'_> {
    /// Bounds the least cost at a node: by what is known, then by the cheaper shortcuts, and only then by search.
    pub(super) fn narrow(&mut self, at: At<'_>, goal: Goal) -> Bounds {
        let (choice, goal) = (at.node.choice(&mut self.meter), self.config.exposed(goal));
        let best = self.best_known(at.view, at.node.states, &at.node.weights, choice.leader);
        let mut bounds = Bounds { proved: choice.bound(&mut self.meter), best };
        let wanted = |search: &Self, bounds: &Bounds| {
            Some(at.needed(goal, bounds.best.cost))
                .filter(|needed| bounds.proved.lower < *needed && !search.meter.exhausted())
        };
        if wanted(self, &bounds).is_some() {
            self.recall(at, &mut bounds);
        }
        if let Some(wanted) = wanted(self, &bounds) {
            self.relax(at, &mut bounds, wanted);
        }
        if let Some(wanted) = wanted(self, &bounds) {
            self.interpolate_to(at, &mut bounds, wanted);
        }
        if wanted(self, &bounds).is_some() {
            let (start, known) = (self.meter.ticks(), bounds.best.cost);
            self.narrow_actions(at, choice, &mut bounds, goal);
            let ticks = self.finish_search(at, start);
            if bounds.best.cost < known {
                self.learn(at, bounds.best.plan, ticks);
            }
            self.remember(at, &mut bounds, ticks);
        }
        bounds
    }

    /// C(b) = min_a C(b, a), with the best known plan's action first and then the most promising.
    fn narrow_actions<'a>(&mut self, at: At<'a>, mut choice: Choice<'a>, bounds: &mut Bounds, goal: Goal) {
        let (needed, first) = (at.needed(goal, bounds.best.cost), self.kernel.plans.get(bounds.best.plan).action);
        let open = (0..choice.lowers.len()).filter(|action| choice.lowers[*action] < needed);
        let order = |a: &usize, b: &usize| {
            (*a != first).cmp(&(*b != first)).then(choice.lowers[*a].total_cmp(&choice.lowers[*b]))
        };
        let open = open.sorted_unstable_by(order);
        let shared = Mutex::new((&mut choice, &mut bounds.best, open));
        let narrow_one = |search: &mut Self| {
            let (action, mut best, lower) = {
                let (choice, best, left) = &mut *shared.lock();
                left.next().map(|action| (action, **best, choice.lowers[action]))?
            };
            let goal = Goal { cutoff: at.needed(goal, best.cost), ..goal };
            if lower < goal.cutoff {
                let bound = search.narrow_action(at, action, &mut best, goal)?;
                let (choice, shared_best, _) = &mut *shared.lock();
                shared_best.improve(best);
                choice.offer(bound, &mut search.meter)?;
            }
            Some(())
        };
        // The first action may lower what the others need, so it goes alone.
        if narrow_one(self).is_some() {
            self.repeat(self.is_heavy(at), &narrow_one);
        }
        bounds.proved.raise(choice.bound(&mut self.meter));
    }

    /// Bounds one action's cost, and replaces `best` if it finds a better plan. `None` if the meter has run out.
    pub fn narrow_action(&mut self, at: At<'_>, action: usize, best: &mut Incumbent, goal: Goal) -> Option<Bound> {
        self.meter.spend(0)?;
        let (start, mut ahead) = (self.meter.ticks(), self.expand(at, action));
        if ahead.lower < goal.cutoff {
            self.estimate(&mut ahead);
            self.narrow_outcomes(&mut ahead, goal, 0.0);
        }
        // The plan of an action that was dropped is worth its memory only if it took long to find.
        let is_wanted = ahead.lower < goal.cutoff || 5 * (self.meter.ticks() - start) > self.config.heavy_ticks;
        if is_wanted && ahead.upper < best.cost * (1.0 - 8.0 * self.kernel.rounding.margin) {
            *best = self.plan_of(&ahead);
        }
        Some(self.config.exposed(ahead.source.bound()))
    }
}
