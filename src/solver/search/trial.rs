//! Tightens both bounds by backups along random paths, as in HSVI (Smith and Simmons, 2004).
//!
//! Narrowing looks at every outcome, so where there are many it sees only a few steps ahead. A trial follows one
//! outcome for as long as the gap matters, and leaves a plan and a point at each step on its way back. It gains
//! steadily at any horizon, but never closes a gap.

use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::lookahead::Lookahead;
use super::{At, Bounds, Search};
use crate::solver::bounds::alpha_set::Incumbent;

impl Search<'_> {
    /// Runs one trial after `action`, and tightens the bounds on its cost.
    pub fn trial(&mut self, at: At<'_>, action: usize, bounds: &mut Bounds, random: &mut ChaCha8Rng) {
        self.follow(at, action, self.config.trial_depth * bounds.gap(), random);
        let ahead = self.look_ahead(at, action, f64::INFINITY);
        self.adopt_plan(&ahead, &mut bounds.best);
        bounds.proved.raise(ahead.source.bound());
    }

    /// Goes on to one outcome, chosen in proportion to the part of its gap that matters, and backs it up.
    fn follow(&mut self, at: At<'_>, action: usize, negligible: f64, random: &mut ChaCha8Rng) -> Option<()> {
        let ahead = self.look_ahead(at, action, f64::INFINITY);
        let negligible = negligible / ahead.discount;
        let excesses =
            ahead.outcomes.iter().map(|own| (at.floor(own.best.cost) - own.lower - negligible * own.mass).max(0.0));
        let mut left = excesses.clone().sum::<f64>() * random.random::<f64>();
        let chosen = excesses.into_iter().position(|excess| {
            left -= excess;
            left < 0.0
        })?;
        self.meter.spend(0)?;
        let child = ahead.source.child(chosen, &mut self.meter)?;
        self.descend(&child, ahead.views[chosen], |search, at| {
            let (_, action) = search.back_up(at);
            search.follow(at, action, negligible, random);
            let (mut after, _) = search.back_up(at);
            search.keep(at, &mut after).map(drop)
        })
    }

    /// One Bellman step over what is known. Also returns the action with the least lower bound.
    fn back_up(&mut self, at: At<'_>) -> (Bounds, usize) {
        let (start, mut choice) = (self.meter.ticks(), at.node.choice(&mut self.meter));
        let mut best = self.best_known(at.view, at.node.states, &at.node.weights, choice.leader);
        let (known, mut lowest) = (best.cost, (f64::INFINITY, choice.leader));
        for action in (0..choice.lowers.len()).sorted_by(|a, b| choice.lowers[*a].total_cmp(&choice.lowers[*b])) {
            if choice.lowers[action] < best.cost && !self.meter.exhausted() {
                let ahead = self.look_ahead(at, action, lowest.0);
                self.adopt_plan(&ahead, &mut best);
                choice.offer(ahead.source.bound(), &mut self.meter);
            }
            if choice.lowers[action] < lowest.0 {
                lowest = (choice.lowers[action], action);
            }
        }
        if best.cost < known {
            self.learn(at, best.plan, self.meter.ticks() - start);
        }
        (Bounds { proved: choice.bound(&mut self.meter), best }, lowest.1)
    }

    /// Bounds an action by what is known at its outcomes, with no more interpolation than it takes to reach `cutoff`.
    fn look_ahead<'a>(&mut self, at: At<'a>, action: usize, cutoff: f64) -> Lookahead<'a> {
        let mut ahead = self.expand(at, action);
        self.estimate(&mut ahead);
        for outcome in 0..ahead.outcomes.len() {
            let own = ahead.outcomes[outcome];
            // On a large support a linear program costs more than the plans that the same work would find.
            let is_small = 2 * ahead.source.weights_of(outcome).len() < self.config.most_exact_states;
            if own.lower < at.floor(own.best.cost) && ahead.lower < cutoff && is_small {
                let Some(child) = ahead.source.child(outcome, &mut self.meter) else { break };
                let found = self.descend(&child, ahead.views[outcome], |search, at| {
                    let mut bounds =
                        Bounds { proved: at.node.no_bound(), best: Incumbent { cost: f64::INFINITY, ..own.best } };
                    search.recall(at, &mut bounds);
                    search.interpolate(at, &mut bounds, None);
                    bounds
                });
                ahead.absorb(outcome, &child, found, &mut self.meter);
                ahead.add_up();
            }
        }
        ahead
    }

    fn adopt_plan(&mut self, ahead: &Lookahead<'_>, best: &mut Incumbent) {
        if ahead.upper < best.cost * (1.0 - 8.0 * self.kernel.rounding.margin) {
            *best = self.plan_of(ahead);
        }
    }
}
