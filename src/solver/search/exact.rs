//! Finds a plan that is exactly optimal.
//!
//! The most promising action is solved. Each other is then shown to be no better, in floats, and is solved too only
//! when that fails. Two solved plans that floats cannot tell apart are compared in whole numbers. So this search walks
//! little more than the optimal policy. Every function here returns `None` when the meter runs out.

use std::cmp::Ordering;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;

use super::expansion::{Branch, Expansion};
use super::node::Node;
use super::recall::LEMMA_INTERVAL;
use super::{Bounds, Goal, NEGLIGIBLE, Search};
use crate::solver::store::gains::weigh;
use crate::solver::store::plan::PlanId;
use crate::solver::term::Term;

impl<'s> Search<'s> {
    /// The best plan that begins with `action`.
    pub fn solve_action(&mut self, node: &Node<'_>, action: usize) -> Option<Bounds> {
        let mut expansion = self.expand(node, action);
        let solved = self.solve_expansion(node, &mut expansion);
        self.spare_expansions.push(expansion);
        solved
    }

    fn solve_expansion(&mut self, node: &Node<'_>, expansion: &mut Expansion<'s>) -> Option<Bounds> {
        let from = (node, expansion.action, &*expansion.weights);
        let solve = |search: &mut Self, branch: &mut Branch<'_>| {
            if !search.settle(from.2, branch) {
                branch.bounds = search.descend(from, branch.child, Self::solve).unwrap_or(Bounds::at_least(0.0));
            }
        };
        // Until one path has been solved to the end, a second thread would only repeat that work beside the first.
        let (mut left, next) = (&mut expansion.branches[..], self.store.stage(node.stage.next));
        while !next.has_solution.load(Relaxed)
            && let Some(branch) = left.split_off_first_mut()
        {
            solve(self, branch);
        }
        self.for_each(node, left, solve);
        if expansion.branches.iter().any(|branch| branch.bounds.upper.is_infinite()) {
            return None;
        }
        self.back_up(expansion);
        let (plan, term) = (self.plan_of(node, expansion), self.term_of(node, expansion));
        Some(Bounds { lower: expansion.lower, upper: expansion.upper, plan, term })
    }

    /// Solves a node by search alone and keeps it. Returns its plan and its record.
    pub(super) fn solve_as_lemma(&mut self, node: &Node<'_>) -> Option<(PlanId, u32)> {
        let (mut rows, _) = self.table_rows(node);
        let mut best = self.choose(node, &mut rows, None)?;
        Some((best.plan, self.keep(node, &mut best, true)?))
    }

    fn solve(&mut self, node: &Node<'_>) -> Option<Bounds> {
        if self.meter.exhausted() {
            return None;
        }
        let (mut rows, (_, leader)) = self.table_rows(node);
        let solved = self.solve_with(node, &mut rows, leader);
        self.spare_floats.push(rows);
        solved
    }

    fn solve_with(&mut self, node: &Node<'_>, rows: &mut [f64], leader: usize) -> Option<Bounds> {
        if node.stage.steps == 0 {
            // The table is exact here, and a certificate has no other term, and no lemma, for the end.
            return Some(Bounds { term: Term::TABLE, ..self.choose(node, rows, None)? });
        }
        let (store, best) = (self.store, self.linear_bounds(node.view, leader, node.weights));
        if let Some(Bounds { upper, plan, .. }) = best {
            rows[leader] = f64::INFINITY;
            if rows.iter().any(|row| *row < upper) {
                let outdone = store.outdone(node.view, leader, plan, &mut self.meter)?;
                rows.iter_mut().zip(outdone).filter(|(_, outdone)| **outdone).for_each(|(row, _)| *row = f64::INFINITY);
            }
            if rows.iter().all(|row| *row >= upper) {
                return best;
            }
        }
        if let Some(known) = self.recall_solved(node).or_else(|| {
            self.scout(node);
            self.solve_by_hull(node)
        }) {
            return Some(known);
        }
        let start = self.meter.ticks();
        // A lemma needs its exact belief. Finding that on the way down keeps a long chain of them within the limits.
        let is_lemma = node.stage.steps.is_multiple_of(LEMMA_INTERVAL);
        let chain_bytes = if is_lemma { LEMMA_INTERVAL * self.belief(node)?.bytes() } else { 0 };
        let mut best = self.budget.while_holding(chain_bytes, || self.choose(node, rows, best))?;
        let ticks = self.finish_search(node, start);
        if !node.stage.has_solution.load(Relaxed) {
            node.stage.has_solution.store(true, Relaxed);
        }
        self.learn(node, best.plan, ticks);
        self.remember(node, &mut best, true, ticks);
        Some(best)
    }

    /// L(b) = min_a L(b, a), over the actions whose `rows` are finite and the plan `best`.
    fn choose(&mut self, node: &Node<'_>, rows: &mut [f64], mut best: Option<Bounds>) -> Option<Bounds> {
        let store = self.store;
        let mut upper = best.as_ref().map_or(f64::INFINITY, |best| best.upper);
        let mut rivals = self.spare_rivals.pop().unwrap_or_default();
        while let Some(action) =
            rows.iter().position_min_by(|a, b| a.total_cmp(b)).filter(|action| rows[*action] < upper)
        {
            rows[action] = f64::INFINITY;
            self.meter.charge(rows.len());
            if self.meter.exhausted() {
                return None;
            }
            if let Some(found) = self.linear_bounds(node.view, action, node.weights) {
                upper = upper.min(found.upper);
                best = Some(self.better(node, best, found)?);
                continue;
            }
            let mut expansion = self.expand(node, action);
            if expansion.lower < upper {
                self.estimate(&mut expansion);
                upper = upper.min(expansion.upper);
            }
            rivals.push(expansion);
        }
        rivals.sort_by(|a, b| a.upper.total_cmp(&b.upper));

        let mut terms = Vec::new();
        let (mut left, mut size) = (&mut rivals[..], 1);
        while let Some(batch) = left.split_off_mut(..size).filter(|batch| !batch.is_empty()) {
            let cutoff = best.as_ref().map_or(f64::INFINITY, |best| best.upper);
            let is_lossless = best.as_ref().is_some_and(|best| self.is_lossless(best));
            let is_refuted = |rival: &Expansion<'_>| is_lossless || rival.lower >= cutoff;
            self.for_each(node, batch, |search, rival| {
                if cutoff > NEGLIGIBLE && cutoff.is_finite() {
                    let hopeless = cutoff * (1.0 + store.rounding.noise(node.stage.weight));
                    search.narrow_expansion(node, rival, Goal { cutoff, slack: 0.0 }, hopeless);
                }
                rival.solution = if is_refuted(rival) { None } else { search.solve_expansion(node, rival) };
            });
            for rival in batch {
                let term = if let Some(mut found) = rival.solution.take() {
                    let term = std::mem::take(&mut found.term);
                    best = Some(self.better(node, best, found)?);
                    term
                } else {
                    is_refuted(rival).then(|| self.term_of(node, rival))?
                };
                terms.extend(store.records.is_some().then_some((rival.first_action(), term)));
            }
            size = self.batch_size(node, left.len());
        }
        self.spare_expansions.append(&mut rivals);
        self.spare_rivals.push(rivals);
        Some(Bounds { term: self.term_over(terms.into_iter()), ..best? })
    }

    fn is_lossless(&mut self, solved: &Bounds) -> bool {
        solved.upper <= NEGLIGIBLE
            && self.store.plan_losses(solved.plan, &mut self.meter).iter().all(|loss| *loss == 0.0)
    }

    /// The better of two solved plans. Of equals it is the one whose action comes first, so that plans repeat.
    fn better(&mut self, node: &Node<'_>, old: Option<Bounds>, new: Bounds) -> Option<Bounds> {
        let (store, Some(old)) = (self.store, old) else { return Some(new) };
        let order = if new.upper < old.lower {
            Ordering::Greater
        } else if old.upper < new.lower {
            Ordering::Less
        } else {
            let (ours, theirs) =
                (store.plan_gains(new.plan, &mut self.meter)?, store.plan_gains(old.plan, &mut self.meter)?);
            self.meter.charge(5 * ours.len());
            // Every weight is positive, so the belief matters only when the states disagree.
            match ours
                .iter()
                .zip(theirs)
                .map(|(ours, theirs)| ours.cmp(theirs))
                .filter(|order| order.is_ne())
                .all_equal_value()
            {
                Ok(order) => order,
                Err(_) if ours == theirs => Ordering::Equal,
                Err(_) => {
                    let belief = self.belief(node)?;
                    weigh(ours, belief).cmp(&weigh(theirs, belief))
                }
            }
        };
        let is_new_better = order.then(store.first_action(old.plan).cmp(&store.first_action(new.plan))).is_gt();
        Some(if is_new_better { new } else { old })
    }
}
