//! Bayes' rule: how a belief changes with an action and an observation.

use std::collections::BTreeMap;

use dashu_int::UBig;

use super::{Action, Belief, Model, Observation, common_denominator};
use crate::number::Exact;

impl Model {
    /// The belief after `action`, before anything is observed.
    pub fn predict(&self, belief: &Belief, action: Action) -> Belief {
        let common = common_denominator(belief.weights().iter().map(|(s, _)| self.transition(*s, action).total()));
        let mut weights = Vec::new();
        for (state, weight) in belief.weights() {
            let row = self.transition(*state, action);
            let share = weight * (&common / row.total());
            weights.extend(row.weights().iter().map(|(next, chance)| (*next, &share * chance)));
        }
        Belief::from_weights(weights).expect("every row has mass")
    }

    /// Each observation that `action` may emit from `predicted`, in order, with its probability and posterior.
    pub(crate) fn split(&self, predicted: &Belief, action: Action) -> Vec<(Observation, Exact, Belief)> {
        let common = common_denominator(predicted.weights().iter().map(|(s, _)| self.emission(action, *s).total()));
        let mut parts: BTreeMap<Observation, Vec<_>> = BTreeMap::new();
        for (state, weight) in predicted.weights() {
            let row = self.emission(action, *state);
            let share = weight * (&common / row.total());
            for (observation, chance) in row.weights() {
                parts.entry(*observation).or_default().push((*state, &share * chance));
            }
        }
        let whole = predicted.total() * common;
        let posterior = |(observation, weights): (Observation, Vec<(_, UBig)>)| {
            let mass: UBig = weights.iter().map(|(_, weight)| weight).sum();
            Some((observation, Exact::from_parts(mass.into(), whole.clone()), Belief::from_weights(weights)?))
        };
        parts.into_iter().filter_map(posterior).collect()
    }

    /// Each observation that may follow `action`, in order, with its probability and posterior.
    pub(crate) fn successors(&self, belief: &Belief, action: Action) -> Vec<(Observation, Exact, Belief)> {
        self.split(&self.predict(belief, action), action)
    }
}
