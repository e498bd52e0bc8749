//! One action at one belief: the Bellman equation over bounds.

use std::sync::OnceLock;

use super::node::{Node, Origin, round};
use super::{Bounds, Search};
use crate::solver::float::{Rounding, TINY};
use crate::solver::lanes::{Lanes, Vectors, WIDTH, mask};
use crate::solver::store::face::Outcome;
use crate::solver::store::grow_stack;
use crate::solver::store::plan::PlanId;
use crate::solver::store::view::ViewId;
use crate::solver::term::Term;

/// The belief after one outcome of an action. Its weights are not normalised: they sum to its probability, `mass`.
#[derive(Clone, Copy)]
pub struct Child<'s> {
    pub outcome: &'s Outcome,
    pub view: ViewId,
    /// Where its weights begin among the expansion's.
    start: usize,
    pub mass: f64,
}

impl Child<'_> {
    #[inline]
    pub fn weights(self, all: &[f64]) -> &[f64] {
        &all[self.start..][..self.outcome.states.len()]
    }
}

/// A child and what is known there. The bounds carry its probability too.
pub struct Branch<'s> {
    pub child: Child<'s>,
    /// The action with the least product with the table.
    leader: usize,
    pub bounds: Bounds,
}

#[derive(Default)]
pub struct Expansion<'s> {
    /// `None` for the parts of a hint, which take no step.
    pub action: Option<usize>,
    immediate: f64,
    pub discount: f64,
    pub weights: Vec<f64>,
    pub branches: Vec<Branch<'s>>,
    /// Bounds on the action's loss. The upper one is infinite until it is estimated.
    pub lower: f64,
    pub upper: f64,
    /// Its optimal plan, between the thread that finds that and the one that compares it.
    pub solution: Option<Bounds>,
    reached: Vec<Lanes>,
    /// Working space for putting branches in order.
    pub order: Vec<(f64, usize)>,
}

impl<'s> Expansion<'s> {
    pub fn first_action(&self) -> usize {
        self.action.expect("a hint has no plan and no term of its own")
    }

    /// Its memory once used. Each level of a search holds an expansion, so this stands for that level's stack too.
    fn bytes(&self) -> usize {
        const STACK_PER_LEVEL: usize = 4096;
        let stack = if self.weights.is_empty() { 0 } else { STACK_PER_LEVEL };
        stack + size_of::<f64>() * self.weights.capacity() + size_of::<Branch<'_>>() * self.branches.capacity()
    }

    /// Makes a branch for each outcome of the weights in `reached`, bounded from below by `table`. Returns the ticks.
    #[inline(always)]
    fn branch(&mut self, (outcomes, views): (&'s [Outcome], &[ViewId]), table: &Vectors, rounding: Rounding) -> usize {
        let length = outcomes.iter().map(|outcome| outcome.states.len()).sum();
        if self.weights.len() < length {
            self.weights.resize(length, 0.0);
        }
        self.branches.clear();
        let (reached, mut start) = (self.reached.as_flattened(), 0);
        for (outcome, view) in outcomes.iter().zip(views) {
            let (weights, mut mass) = (&mut self.weights[start..][..outcome.states.len()], 0.0);
            for (weight, (at, likelihood)) in weights.iter_mut().zip(&outcome.likelihoods) {
                *weight = reached[*at as usize] * likelihood;
                mass += *weight;
            }
            let (least, leader) = table.least_product(&outcome.states, weights);
            let bounds = Bounds::at_least(rounding.below(least));
            self.branches.push(Branch { child: Child { outcome, view: *view, start, mass }, leader, bounds });
            start += weights.len();
        }
        self.upper = f64::INFINITY;
        30 + 8 * outcomes.len() + length * (1 + table.blocks()) / 2
    }
}

impl<'s> Search<'s> {
    /// L(b, a) = loss(b, a) + γ Σ_o P(o|b, a) L(b^{a,o}). A blind step has one outcome.
    pub(super) fn back_up(&self, expansion: &mut Expansion<'_>) {
        let (rounding, discount) = (self.store.rounding, expansion.discount);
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
        let table = store.stage(node.stage.next).table();
        let mut expansion = self.spare_expansions.pop().unwrap_or_default();
        let bytes = expansion.bytes();
        let ticks = store.simd.dispatch(
            #[inline(always)]
            || {
                step.predict(node.weights, &mut expansion.reached);
                expansion.branch((outcomes, children), table, store.rounding)
            },
        );
        self.meter.borrow(expansion.bytes() - bytes);
        self.meter.charge(ticks + step.size());
        let losses = node.states.iter().map(|state| node.stage.losses.get(action, *state as usize));
        expansion.immediate = losses.zip(node.weights).map(|(loss, weight)| loss * weight).sum();
        (expansion.action, expansion.discount) = (Some(action), store.floats.discount);
        self.back_up(&mut expansion);
        expansion
    }

    /// Splits a belief into `parts`, as if they were the outcomes of a step that takes no time.
    pub(super) fn divide(&mut self, node: &Node<'_>, parts: &'s [Outcome], views: &[ViewId]) -> Expansion<'s> {
        let mut expansion = self.spare_expansions.pop().unwrap_or_default();
        expansion.reached.resize(node.weights.len().div_ceil(WIDTH), [0.0; WIDTH]);
        expansion.reached.as_flattened_mut()[..node.weights.len()].copy_from_slice(node.weights);
        let ticks = self.store.simd.dispatch(
            #[inline(always)]
            || expansion.branch((parts, views), node.stage.table(), self.store.rounding),
        );
        self.meter.charge(ticks);
        (expansion.action, expansion.immediate, expansion.discount) = (None, 0.0, 1.0);
        self.back_up(&mut expansion);
        expansion
    }

    /// Bounds each outcome from above by the best known plan, unless that has been done.
    pub(super) fn estimate(&mut self, expansion: &mut Expansion<'_>) {
        if expansion.upper.is_finite() {
            return;
        }
        for branch in &mut expansion.branches {
            let (view, states) = (self.store.view(branch.child.view), &*branch.child.outcome.states);
            let weights = branch.child.weights(&expansion.weights);
            (branch.bounds.upper, branch.bounds.plan) = self.best_known(view, states, weights, branch.leader);
        }
        self.back_up(expansion);
    }

    /// Gives a branch its optimal plan, if the table's best action is linear and clearly ahead. This is the usual leaf.
    #[inline]
    pub(super) fn settle(&mut self, weights: &[f64], branch: &mut Branch<'_>) -> bool {
        let (store, leader, states) = (self.store, branch.leader, &*branch.child.outcome.states);
        let (view, weights) = (store.view(branch.child.view), branch.child.weights(weights));
        let Some(linear) = self.linear_bounds(view, leader, weights) else { return false };
        let (table, plan, clear) = (store.stage(view.stage).table(), linear.plan, store.rounding.above(linear.upper));
        self.meter.charge(10 + states.len() * table.blocks() / 2);
        let is_settled = store.simd.dispatch(
            #[inline(always)]
            || {
                (0..table.blocks()).all(|block| {
                    let mut close = mask(&table.sparse_products(block, states, weights), |row| row <= clear);
                    if block == leader / WIDTH {
                        close &= !(1 << (leader % WIDTH));
                    }
                    close == 0
                        || store.outdone(view, leader, plan, &mut self.meter).is_some_and(|outdone| {
                            outdone[block * WIDTH..]
                                .iter()
                                .zip(0..WIDTH)
                                .all(|(outdone, lane)| *outdone || close >> lane & 1 == 0)
                        })
                })
            },
        );
        if is_settled {
            branch.bounds = linear;
        }
        is_settled
    }

    /// Runs `search` at a child, and returns its bounds times its probability.
    pub(super) fn descend(
        &mut self,
        (parent, action, weights): (&Node<'_>, Option<usize>, &[f64]),
        child: Child<'_>,
        search: impl FnOnce(&mut Self, &Node<'_>) -> Option<Bounds>,
    ) -> Option<Bounds> {
        let (store, outcome) = (self.store, child.outcome);
        let mut normalised = self.spare_floats.pop().unwrap_or_default();
        normalised.clear();
        let scale = 1.0 / child.mass;
        normalised.extend(child.weights(weights).iter().map(|weight| weight * scale));
        let origin = Origin::Reached { parent, action, outcome, belief: OnceLock::new() };
        let is_stale = parent.faint || store.floats.faint || normalised.iter().any(|weight| *weight <= TINY);
        let faint = is_stale && round(self.belief_from(&origin)?, &mut normalised);
        let view = store.view(child.view);
        let stage = store.stage(view.stage);
        let node = Node { view, stage, states: &outcome.states, weights: &normalised, faint, origin };
        let found = grow_stack(|| search(self, &node));
        self.spare_floats.push(normalised);
        let mut bounds = found?;
        (bounds.lower, bounds.upper) = (bounds.lower * child.mass, bounds.upper * child.mass);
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
        self.store.intern(node.view, expansion.first_action(), node.stage.sees(), &self.successors, &mut self.meter)
    }

    /// Why the expansion's lower bound holds.
    pub(super) fn term_of(&self, node: &Node<'_>, expansion: &Expansion<'_>) -> Term {
        let (store, action) = (self.store, expansion.first_action());
        if store.records.is_none() {
            return Term::TABLE;
        }
        let outcome_of = if node.stage.sees() { store.outcome_of(node.view.face, action) } else { &[0] };
        Term::of_outcomes(outcome_of, |outcome| &expansion.branches[outcome].bounds.term)
    }
}
