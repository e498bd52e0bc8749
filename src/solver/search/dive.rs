//! Tightens both bounds by backups along random paths, as heuristic search value iteration does (Smith and Simmons, 2004).
//!
//! Narrowing looks at every outcome, so where there are many it sees only a few steps ahead. A dive follows one outcome
//! for as long as the gap matters, and leaves a plan and a point for covers at each step on its way back. It gains
//! steadily at any horizon, but never closes a gap.

use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::expansion::Expansion;
use super::node::Node;
use super::{Bounds, Search, floor};

/// A dive ends where the discounted gap is this part of the gap at its start.
const DEPTH: f64 = 0.25;

/// How often a dive follows the best known plan, rather than the action that may yet be best.
const CAUTION: f64 = 0.25;

/// On a larger face a cover costs more than the plans that the same work would find.
const MOST_COVERED_STATES: usize = 20;

impl<'s> Search<'s> {
    /// Dives once after `action`, and tightens the bounds on its loss.
    pub fn dive(&mut self, node: &Node<'_>, action: usize, bounds: &mut Bounds, random: &mut ChaCha8Rng) {
        let expansion = self.look_ahead(node, action, f64::INFINITY);
        self.dive_through(node, expansion, DEPTH * (bounds.gap()), random);
        let expansion = self.look_ahead(node, action, f64::INFINITY);
        self.adopt_plan(node, &expansion, bounds);
        bounds.raise_lower(expansion.lower, || self.term_of(node, &expansion));
        self.spare_expansions.push(expansion);
    }

    /// Goes on to one outcome, chosen in proportion to the part of its gap that matters.
    fn dive_through(&mut self, node: &Node<'_>, expansion: Expansion<'s>, negligible: f64, random: &mut ChaCha8Rng) {
        let negligible = negligible / expansion.discount;
        let excesses = expansion.branches.iter().map(|branch| {
            let gap = floor(self.store.rounding, node.stage.weight, branch.bounds.upper) - branch.bounds.lower;
            (gap - negligible * branch.child.mass).max(0.0)
        });
        let mut left = excesses.clone().sum::<f64>() * random.random::<f64>();
        let chosen = expansion.branches.iter().zip(excesses).find(|(_, excess)| {
            left -= excess;
            left < 0.0
        });
        if let Some((branch, _)) = chosen.filter(|_| !self.meter.exhausted()) {
            self.descend((node, expansion.action, &expansion.weights), branch.child, |search, child| {
                search.dive_from(child, negligible, random);
                None
            });
        }
        self.spare_expansions.push(expansion);
    }

    fn dive_from(&mut self, node: &Node<'_>, negligible: f64, random: &mut ChaCha8Rng) {
        let (before, hopeful) = self.back_up_all(node);
        let is_cautious = random.random::<f64>() < CAUTION;
        let action = if is_cautious { self.store.first_action(before.plan) } else { hopeful };
        let expansion = self.look_ahead(node, action, f64::INFINITY);
        self.dive_through(node, expansion, negligible, random);
        let (mut after, _) = self.back_up_all(node);
        self.keep(node, &mut after, false);
    }

    /// One Bellman step over what is known. Also returns the action with the least lower bound.
    fn back_up_all(&mut self, node: &Node<'_>) -> (Bounds, usize) {
        let (start, (rows, (_, leader))) = (self.meter.ticks(), self.table_rows(node));
        let mut bounds = Bounds::at_least(0.0);
        (bounds.upper, bounds.plan) = self.best_known(node.view, node.states, node.weights, leader);
        let (known, mut lowest, mut terms) = (bounds.upper, (f64::INFINITY, leader), Vec::new());
        for action in (0..rows.len()).sorted_by(|a, b| rows[*a].total_cmp(&rows[*b])) {
            let mut found = Bounds::at_least(rows[action]);
            if found.lower < bounds.upper && !self.meter.exhausted() {
                let expansion = self.look_ahead(node, action, lowest.0);
                self.adopt_plan(node, &expansion, &mut bounds);
                found.raise_lower(expansion.lower, || self.term_of(node, &expansion));
                self.spare_expansions.push(expansion);
            }
            if found.lower < lowest.0 {
                lowest = (found.lower, action);
            }
            terms.push((action, found.term));
        }
        (bounds.lower, bounds.term) = (lowest.0, self.term_over(terms.into_iter()));
        if bounds.upper < known {
            self.learn(node, bounds.plan, self.meter.ticks() - start);
        }
        self.spare_floats.push(rows);
        (bounds, lowest.1)
    }

    /// Bounds an action by what is known at its outcomes, with no more covers than it takes to reach `cutoff`.
    fn look_ahead(&mut self, node: &Node<'_>, action: usize, cutoff: f64) -> Expansion<'s> {
        let mut expansion = self.expand(node, action);
        self.estimate(&mut expansion);
        for index in 0..expansion.branches.len() {
            let branch = &expansion.branches[index];
            let is_open = branch.bounds.lower < floor(self.store.rounding, node.stage.weight, branch.bounds.upper);
            if is_open && expansion.lower < cutoff && branch.child.outcome.states.len() <= MOST_COVERED_STATES {
                let found = self.descend((node, expansion.action, &expansion.weights), branch.child, Self::best_cover);
                expansion.branches[index].bounds.tighten(found);
                self.back_up(&mut expansion);
            }
        }
        expansion
    }

    fn adopt_plan(&mut self, node: &Node<'_>, expansion: &Expansion<'_>, bounds: &mut Bounds) {
        if expansion.upper < floor(self.store.rounding, 0.0, bounds.upper) {
            bounds.reduce_upper(expansion.upper, self.plan_of(node, expansion));
        }
    }
}
