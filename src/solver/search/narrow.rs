//! Narrows the bounds at a belief just enough to meet a goal. It works in floats alone, and its bounds are always true.
//!
//! This is branch and bound with thresholds. An action is dropped once its lower bound reaches what the node needs.
//! Otherwise the room between that need and the action's upper bound is shared among its outcomes, so that each is
//! searched only until it is close enough to its best known plan. When the meter runs out, every node returns at once
//! with what it has.

use super::expansion::Expansion;
use super::node::Node;
use super::{Bounds, Goal, Search};
use crate::solver::term::Term;

/// Upper bounds may be too high, so each visit to the outcomes trusts less of the room that they suggest.
const TRUST: [f64; 3] = [0.8, 0.5, 0.0];

/// The plan of an action that was dropped is worth its memory only if it took this long to find.
const TICKS_WORTH_A_PLAN: u64 = 3000;

impl<'s> Search<'s> {
    /// Bounds the least loss at `node`.
    pub(super) fn narrow(&mut self, node: &Node<'_>, goal: Goal) -> Bounds {
        let (rows, least) = self.table_rows(node);
        let mut bounds = Bounds::at_least(self.store.rounding.below(least.0));
        (bounds.upper, bounds.plan) = self.best_known(node.view, node.states, node.weights, least.1);
        // The lower bound that is still wanted, if any.
        let wanted = |search: &Self, bounds: &Bounds| {
            Some(goal.needed(search.store.rounding, node.stage.weight, bounds.upper))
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
        let (needed, mut lower) = (goal.needed(self.store.rounding, node.stage.weight, bounds.upper), f64::INFINITY);
        for (action, row) in rows.iter().enumerate() {
            if *row < needed { actions.push((action, Bounds::at_least(*row))) } else { lower = lower.min(*row) }
        }
        let favourite =
            if bounds.plan.repeated().is_some() { usize::MAX } else { self.store.first_action(bounds.plan) };
        actions.sort_by(|(a, _), (b, _)| (*a != favourite).cmp(&(*b != favourite)).then(rows[*a].total_cmp(&rows[*b])));

        // The first action may lower what the others need, so it goes alone.
        let (mut left, mut size) = (&mut actions[..], 1);
        while let Some(batch) = left.split_off_mut(..size).filter(|batch| !batch.is_empty()) {
            let (upper, goal) = (
                bounds.upper,
                Goal { cutoff: goal.needed(self.store.rounding, node.stage.weight, bounds.upper), ..goal },
            );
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
            if expansion.lower >= goal.needed(self.store.rounding, node.stage.weight, expansion.upper)
                || expansion.upper <= hopeless
                || self.meter.exhausted()
            {
                return;
            }
            self.visit_outcomes(node, expansion, goal, trust, hopeless);
            self.back_up(expansion);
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
