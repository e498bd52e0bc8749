//! One action at one belief: the Bellman equation over bounds.

use std::sync::OnceLock;

use super::node::{Node, Origin, round};
use super::{Bounds, Goal, Search};
use crate::solver::float::TINY;
use crate::solver::lanes::Lanes;
use crate::solver::store::face::Outcome;
use crate::solver::store::grow_stack;
use crate::solver::store::plan::PlanId;
use crate::solver::store::view::ViewId;
use crate::solver::term::Term;

/// One outcome of an action. Its weights and bounds are not normalised: they carry its probability.
pub struct Branch<'s> {
    pub outcome: &'s Outcome,
    view: ViewId,
    /// Where its weights begin.
    start: usize,
    pub mass: f64,
    /// The least product with the table, and the action that has it.
    least: (f64, usize),
    pub bounds: Bounds,
    /// What it is about to be narrowed to.
    pub goal: Option<Goal>,
}

#[derive(Default)]
pub struct Expansion<'s> {
    pub action: usize,
    immediate: f64,
    pub weights: Vec<f64>,
    pub branches: Vec<Branch<'s>>,
    /// Bounds on the action's loss. The upper one is infinite until it is estimated.
    pub lower: f64,
    pub upper: f64,
    reached: Vec<Lanes>,
    /// Working space for putting branches in order.
    pub order: Vec<(f64, usize)>,
}

impl<'s> Search<'s> {
    /// L(b, a) = loss(b, a) + γ Σ_o P(o|b, a) L(b^{a,o}). A blind step has one outcome.
    pub(super) fn back_up(&self, expansion: &mut Expansion<'_>) {
        let (rounding, discount) = (self.store.rounding, self.store.floats.discount);
        let outcomes = expansion.branches.iter().map(|branch| &branch.bounds);
        let (lower, upper) = outcomes.fold((0.0, 0.0), |(lower, upper), next| (lower + next.lower, upper + next.upper));
        expansion.lower = rounding.step_below(rounding.below(expansion.immediate) + discount * lower);
        if upper.is_finite() {
            expansion.upper = rounding.step_above(rounding.above(expansion.immediate) + discount * upper);
        }
    }

    /// Finds the outcomes of `action`, and bounds each from below by the table.
    pub(super) fn expand(&mut self, node: &Node<'_>, action: usize) -> Expansion<'s> {
        let store = self.store;
        let (step, outcomes, children) = store.children(store.view(node.view.id), action, &mut self.meter);
        let table = &store.stage(node.stage.next).table;
        let mut expansion = self.spare_expansions.pop().unwrap_or_default();
        let Expansion { weights, branches, reached, .. } = &mut expansion;
        branches.clear();
        let length = outcomes.iter().map(|outcome| outcome.states.len()).sum();
        if weights.len() < length {
            weights.resize(length, 0.0);
        }
        store.simd.dispatch(
            #[inline(always)]
            || {
                step.predict(node.weights, reached);
                let (reached, mut start) = (reached.as_flattened(), 0);
                for (outcome, view) in outcomes.iter().zip(children) {
                    let (weights, mut mass) = (&mut weights[start..][..outcome.states.len()], 0.0);
                    for (weight, (at, likelihood)) in weights.iter_mut().zip(&outcome.likelihoods) {
                        *weight = reached[*at as usize] * likelihood;
                        mass += *weight;
                    }
                    let least = table.least_product(&outcome.states, weights);
                    let bounds = Bounds::at_least(store.rounding.below(least.0));
                    branches.push(Branch { outcome, view: *view, start, mass, least, bounds, goal: None });
                    start += weights.len();
                }
            },
        );
        self.meter.charge(30 + step.size() + 8 * outcomes.len() + length * (1 + table.blocks()) / 2);
        let losses = node.states.iter().map(|state| node.stage.losses.get(action, *state as usize));
        expansion.immediate = losses.zip(node.weights).map(|(loss, weight)| loss * weight).sum();
        (expansion.action, expansion.upper) = (action, f64::INFINITY);
        self.back_up(&mut expansion);
        expansion
    }

    /// Bounds each outcome from above by the best known plan, unless that has been done.
    pub(super) fn estimate(&mut self, expansion: &mut Expansion<'_>) {
        if expansion.upper.is_finite() {
            return;
        }
        for branch in &mut expansion.branches {
            let (view, states) = (self.store.view(branch.view), &*branch.outcome.states);
            let weights = &expansion.weights[branch.start..][..states.len()];
            (branch.bounds.upper, branch.bounds.plan) = self.best_known(view, states, weights, branch.least);
        }
        self.back_up(expansion);
    }

    /// Runs `search` at the belief of a branch, and returns its bounds times the branch's probability.
    pub(super) fn descend(
        &mut self,
        (parent, action, weights): (&Node<'_>, usize, &[f64]),
        branch: &Branch<'_>,
        search: impl FnOnce(&mut Self, &Node<'_>) -> Option<Bounds>,
    ) -> Option<Bounds> {
        let (store, outcome) = (self.store, branch.outcome);
        let mut normalised = self.spare_floats.pop().unwrap_or_default();
        normalised.clear();
        let scale = 1.0 / branch.mass;
        normalised.extend(weights[branch.start..][..outcome.states.len()].iter().map(|weight| weight * scale));
        let origin = Origin::Reached { parent, action, observation: outcome.observation, belief: OnceLock::new() };
        let is_stale = parent.faint || store.floats.faint || normalised.iter().any(|weight| *weight <= TINY);
        let faint = is_stale && round(self.belief_from(&origin), &mut normalised);
        let (view, stage) = (store.view(branch.view), store.stage(parent.stage.next));
        let node = Node { view, stage, states: &outcome.states, weights: &normalised, faint, origin };
        let found = grow_stack(|| search(self, &node));
        self.spare_floats.push(normalised);
        let mut bounds = found?;
        (bounds.lower, bounds.upper) = (bounds.lower * branch.mass, bounds.upper * branch.mass);
        if is_stale {
            // The fresh floats sum to 1, so the error of the mass no longer cancels.
            (bounds.lower, bounds.upper) = (store.rounding.below(bounds.lower), store.rounding.above(bounds.upper));
        }
        Some(bounds)
    }

    /// The plan that takes the action, and then each branch's plan.
    pub(super) fn plan_of(&mut self, node: &Node<'_>, expansion: &Expansion<'_>) -> PlanId {
        self.successors.clear();
        self.successors.extend(expansion.branches.iter().map(|branch| branch.bounds.plan));
        self.store.intern(node.view, expansion.action, node.stage.sees(), &self.successors, &mut self.meter)
    }

    /// Why the expansion's lower bound holds.
    pub(super) fn term_of(&self, node: &Node<'_>, expansion: &Expansion<'_>) -> Term {
        let (store, action) = (self.store, expansion.action);
        if store.records.is_none() {
            return Term::TABLE;
        }
        let outcome_of = if node.stage.sees() { store.outcome_of(node.view.face, action) } else { &[0] };
        Term::of_outcomes(outcome_of, |outcome| &expansion.branches[outcome].bounds.term)
    }
}
