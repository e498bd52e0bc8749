//! Narrows the bounds at a belief just enough to meet a goal. It works in floats alone, and its bounds are always true.
//!
//! This is branch and bound with thresholds. An action is dropped once its lower bound reaches what the node needs.
//! Otherwise the room between that need and the action's upper bound is shared among its outcomes, so that each is
//! searched only until it is close enough to its best known plan. When the meter runs out, every node returns at once
//! with what it has.

use super::expansion::{Branch, Expansion};
use super::node::Node;
use super::{Bounds, Goal, Search};
use crate::solver::term::Term;

/// Upper bounds may be too high, so each visit to the outcomes trusts less of the room that they suggest.
const TRUST: [f64; 3] = [0.8, 0.5, 0.0];

/// The plan of an action that was dropped is worth its memory only if it took this long to find.
const TICKS_WORTH_A_PLAN: u64 = 3000;

/// With more discounted steps left than this, room is shared more and more by probability.
const STEPS_SHARED_BY_GAP: f64 = 12.0;

impl<'s> Search<'s> {
    /// Bounds the least loss at `node`.
    fn narrow(&mut self, node: &Node<'_>, goal: Goal) -> Bounds {
        let (rows, least) = self.table_rows(node);
        let mut bounds = Bounds::at_least(self.store.rounding.below(least.0));
        (bounds.upper, bounds.plan) = self.best_known(node.view, node.states, node.weights, least);
        // The lower bound that is still wanted, if any.
        let wanted = |search: &Self, bounds: &Bounds| {
            Some(search.needed(node, goal, bounds.upper))
                .filter(|needed| bounds.lower < *needed && !search.meter.exhausted())
        };
        if wanted(self, &bounds).is_some() {
            self.recall(node, &mut bounds);
        }
        if let Some(wanted) = wanted(self, &bounds) {
            self.hint(node, &mut bounds, wanted);
        }
        if let Some(wanted) = wanted(self, &bounds) {
            self.cover(node, &mut bounds, wanted);
        }
        if wanted(self, &bounds).is_some() {
            let (start, known) = (self.meter.ticks(), bounds.upper);
            self.narrow_actions(node, &rows, &mut bounds, goal);
            let ticks = self.finish_search(node, start);
            if bounds.upper < known {
                self.learn(node, bounds.plan, ticks);
            }
            self.remember(node, &mut bounds, false, ticks);
        }
        self.spare_floats.push(rows);
        bounds
    }

    /// L(b) = min_a L(b, a), where `rows` holds the table's bound for each action.
    fn narrow_actions(&mut self, node: &Node<'_>, rows: &[f64], bounds: &mut Bounds, goal: Goal) {
        let mut actions = self.spare_actions.pop().unwrap_or_default();
        let (needed, mut lower) = (self.needed(node, goal, bounds.upper), f64::INFINITY);
        for (action, row) in rows.iter().enumerate() {
            if *row < needed { actions.push((action, Bounds::at_least(*row))) } else { lower = lower.min(*row) }
        }
        let favourite =
            if bounds.plan.repeated().is_some() { usize::MAX } else { self.store.first_action(bounds.plan) };
        actions.sort_by(|(a, _), (b, _)| (*a != favourite).cmp(&(*b != favourite)).then(rows[*a].total_cmp(&rows[*b])));

        // The first action may lower what the others need, so it goes alone.
        let (mut left, mut size) = (&mut actions[..], 1);
        while let Some(batch) = left.split_off_mut(..size).filter(|batch| !batch.is_empty()) {
            let (upper, goal) = (bounds.upper, Goal { cutoff: self.needed(node, goal, bounds.upper), ..goal });
            self.for_each(node, batch, |search, (action, found)| {
                search.narrow_action(node, *action, found, upper, goal)
            });
            batch.iter().for_each(|(_, found)| bounds.reduce_upper(found.upper, found.plan));
            size = self.batch_size(node, left.len());
        }

        let lower = actions.iter().map(|(_, found)| found.lower).fold(lower, f64::min);
        let terms = actions.drain(..).map(|(action, found)| (action, found.term));
        bounds.raise_lower(lower, || self.term_over(terms));
        self.spare_actions.push(actions);
    }

    /// Tightens the bounds on one action's loss. A plan is made only if its loss is under `upper`.
    pub fn narrow_action(&mut self, node: &Node<'_>, action: usize, bounds: &mut Bounds, upper: f64, goal: Goal) {
        if bounds.lower >= goal.cutoff || self.meter.exhausted() {
            return;
        }
        let start = self.meter.ticks();
        let mut expansion = self.expand(node, action);
        self.narrow_expansion(node, &mut expansion, goal, 0.0);
        let is_wanted = expansion.lower < goal.cutoff || self.meter.ticks() - start > TICKS_WORTH_A_PLAN;
        if is_wanted && expansion.upper < upper * (1.0 - self.store.rounding.noise(0.0)) {
            bounds.reduce_upper(expansion.upper, self.plan_of(node, &expansion));
        }
        bounds.raise_lower(expansion.lower, || self.term_of(node, &expansion));
        self.spare_expansions.push(expansion);
    }

    /// Narrows the outcomes until the action meets `goal`, or its upper bound has fallen to `hopeless`.
    pub(super) fn narrow_expansion(
        &mut self,
        node: &Node<'_>,
        expansion: &mut Expansion<'s>,
        goal: Goal,
        hopeless: f64,
    ) {
        if expansion.lower >= goal.cutoff {
            return;
        }
        self.estimate(expansion);
        for trust in TRUST {
            if expansion.lower >= self.needed(node, goal, expansion.upper)
                || expansion.upper <= hopeless
                || self.meter.exhausted()
            {
                return;
            }
            self.visit_outcomes(node, expansion, goal, trust, hopeless);
            self.back_up(expansion);
        }
    }

    /// Visits each outcome once, with its share of the gap that may remain.
    fn visit_outcomes(
        &mut self,
        node: &Node<'_>,
        expansion: &mut Expansion<'s>,
        goal: Goal,
        trust: f64,
        hopeless: f64,
    ) {
        let discount = expansion.discount;
        let Expansion { action, weights, branches, order, .. } = expansion;
        let (mut lower, mut upper, from) = (expansion.lower, expansion.upper, (node, *action, &**weights));
        let gap = |branch: &Branch<'_>| discount * (branch.bounds.upper - branch.bounds.lower);
        let is_open =
            |branch: &Branch<'_>| branch.bounds.lower < self.floor(node.stage.weight - 1.0, branch.bounds.upper);
        order.clear();
        order.extend(
            (0..branches.len())
                .filter(|index| is_open(&branches[*index]))
                .map(|index| (gap(&branches[index]).sqrt(), index)),
        );
        // A wide gap costs more to close than a narrow one, but less than in proportion. Over many steps, though, a
        // likely outcome that always got less than its probability's share would need ever finer bounds.
        let (roots, masses) = order
            .iter()
            .fold((0.0, 0.0), |(roots, masses), (root, index)| (roots + root, masses + branches[*index].mass));
        let by_gap = (STEPS_SHARED_BY_GAP / node.stage.weight).powi(2).min(1.0);
        for (claim, index) in order.iter_mut() {
            *claim = by_gap * *claim / roots + (1.0 - by_gap) * branches[*index].mass / masses;
        }
        // The cheap outcomes go first, and pass on the room that they do not use.
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut claims_left, mut gaps_left_behind) = (1.0, 0.0);

        let mut left = &order[..];
        while let Some(batch) = left.split_off(..self.batch_size(node, left.len())).filter(|batch| !batch.is_empty()) {
            let needed = self.needed(node, goal, upper);
            if lower >= needed || upper <= hopeless || self.meter.exhausted() {
                return;
            }
            let room = goal.slack.max(trust * (upper - needed));
            let per_claim = ((room - gaps_left_behind) / f64::max(claims_left, f64::EPSILON)).max(trust * room);
            for (claim, index) in batch {
                let branch = &mut branches[*index];
                let scale = 1.0 / (discount * branch.mass);
                let cutoff = (discount * branch.bounds.lower + needed - lower) * scale;
                let slack = per_claim * claim;
                branch.goal = (gap(branch) > slack)
                    .then_some(Goal { cutoff: self.store.rounding.carried_above(cutoff), slack: slack * scale });
            }
            let sums = |branches: &[Branch<'_>]| {
                let bounds = batch.iter().map(|(_, index)| &branches[*index].bounds);
                bounds.fold((0.0, 0.0), |(lower, upper), next| {
                    (lower + discount * next.lower, upper + discount * next.upper)
                })
            };
            let before = sums(branches);
            let chosen = if let [(_, index)] = batch { &mut branches[*index..=*index] } else { &mut branches[..] };
            self.for_each(node, chosen, |search, branch| {
                let Some(goal) = branch.goal.take() else { return };
                let found = search.descend(from, branch, |search, child| Some(search.narrow(child, goal)));
                branch.bounds.tighten(found);
            });
            let after = sums(branches);
            (lower, upper) = (lower + (after.0 - before.0), upper + (after.1 - before.1));
            gaps_left_behind += after.1 - after.0;
            claims_left -= batch.iter().map(|(claim, _)| claim).sum::<f64>();
        }
    }

    /// The term for the least over all actions, given those that are not the table's.
    pub(super) fn term_over(&self, terms: impl Iterator<Item = (usize, Term)>) -> Term {
        if self.store.records.is_none() {
            return Term::TABLE;
        }
        let mut all = vec![Term::TABLE; self.store.actions()];
        terms.for_each(|(action, term)| all[action] = term);
        Term::of_actions(&all)
    }
}
