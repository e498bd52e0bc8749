//! A belief under search: floats at once, and the exact belief on demand.

use std::sync::OnceLock;

use super::Search;
use crate::model::{Action, Belief, Index, Model};
use crate::number::words;
use crate::solver::budget::{Meter, TICKS_PER_CHECK};
use crate::solver::float::{TINY, ratio};
use crate::solver::store::face::Outcome;
use crate::solver::store::grow_stack;
use crate::solver::store::stage::{Stage, StageId};
use crate::solver::store::view::View;

pub struct Node<'a> {
    pub view: &'a View,
    pub stage: &'a Stage,
    pub states: &'a [u32],
    /// One for each state, summing to about 1.
    pub weights: &'a [f64],
    /// Whether a weight was raised to `TINY`.
    pub faint: bool,
    pub origin: Origin<'a>,
}

pub enum Origin<'a> {
    Given(&'a Belief),
    Reached { parent: &'a Node<'a>, action: Option<usize>, outcome: &'a Outcome, belief: OnceLock<Belief> },
}

impl Origin<'_> {
    /// The exact belief, and those on the way here. `None` when the meter runs out before a step on long numbers.
    pub fn belief(&self, model: &Model, meter: &mut Meter<'_>) -> Option<&Belief> {
        let (parent, action, outcome, belief) = match self {
            Self::Given(belief) => return Some(belief),
            Self::Reached { belief, .. } if belief.get().is_some() => return belief.get(),
            Self::Reached { parent, action, outcome, belief } => (parent, action, outcome, belief),
        };
        let before = grow_stack(|| parent.origin.belief(model, meter))?;
        meter.charge(before.reduction_ticks());
        if meter.exhausted() && before.reduction_ticks() > TICKS_PER_CHECK as usize {
            return None;
        }
        Some(belief.get_or_init(|| {
            let kept = |(position, _): &(u32, f64)| before.weights()[*position as usize].clone();
            let after = match (action.map(Action::new), outcome.observation) {
                (Some(action), Some(observation)) => model.update(before, action, observation).ok(),
                (Some(action), None) => Some(model.predict(before, action)),
                (None, _) => Belief::from_weights(outcome.likelihoods.iter().map(kept).collect()),
            };
            after.expect("an outcome is possible")
        }))
    }
}

/// Sets `weights` to the probabilities of `belief`, and says whether it is faint.
pub fn round(belief: &Belief, weights: &mut Vec<f64>) -> bool {
    weights.clear();
    weights.extend(belief.weights().iter().map(|(_, weight)| ratio(weight, belief.total())));
    weights.iter().any(|weight| *weight <= TINY)
}

impl Search<'_> {
    /// The exact belief of a node. `None` when the meter runs out, unless it has been found before.
    pub(super) fn belief<'n>(&mut self, node: &'n Node<'_>) -> Option<&'n Belief> {
        self.belief_from(&node.origin)
    }

    pub(super) fn belief_from<'n>(&mut self, origin: &'n Origin<'_>) -> Option<&'n Belief> {
        let is_new = matches!(origin, Origin::Reached { belief, .. } if belief.get().is_none());
        let belief = origin.belief(self.store.model, &mut self.meter)?;
        self.meter.charge(if is_new { 100 + belief.weights().len() * 100 * words(belief.total()) } else { 10 });
        Some(belief)
    }

    /// Runs `visit` at the node for an exact belief.
    pub fn at<R>(&mut self, stage: StageId, belief: &Belief, visit: impl FnOnce(&mut Self, &Node<'_>) -> R) -> R {
        let store = self.store;
        let states: Vec<u32> = belief.weights().iter().map(|(state, _)| state.position() as u32).collect();
        let view = store.view_of(stage, store.face_of(&states, &mut self.meter), &mut self.meter);
        let mut weights = Vec::new();
        let faint = round(belief, &mut weights);
        self.meter.charge(200 + 10 * states.len());
        visit(
            self,
            &Node {
                view,
                stage: store.stage(stage),
                states: &states,
                weights: &weights,
                faint,
                origin: Origin::Given(belief),
            },
        )
    }
}
