//! Bayes' rule: how a belief changes with an action and an observation.

use std::collections::BTreeMap;

use dashu_int::UBig;
use itertools::Itertools;

use super::{Action, Belief, Index, Key, Model, Observation, common_denominator};
use crate::error::{Error, Result, excerpt};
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

    /// The belief after taking `action` and seeing `observation`. If that is impossible, the error lists what is not.
    pub fn update(
        &self,
        belief: &Belief,
        action: impl Key<Action>,
        observation: impl Key<Observation>,
    ) -> Result<Belief> {
        let (action, observation) = (action.resolve(self.actions())?, observation.resolve(self.observations())?);
        let predicted = self.predict(belief, action);
        self.condition(&predicted, action, observation).ok_or_else(|| {
            let when = format!("after action `{}`", excerpt(self.actions().name(action)));
            self.impossible(&predicted, action, observation, &when)
        })
    }

    /// The belief after seeing `observation` before any action. This needs observations that ignore the action.
    pub fn observe(&self, belief: &Belief, observation: impl Key<Observation>) -> Result<Belief> {
        let observation = observation.resolve(self.observations())?;
        if !self.emissions_ignore_action() {
            return Err(Error::new(
                "nothing can be observed before the first action: observations depend on the action",
            )
            .with_help("give a history of actions and observations, or the belief itself"));
        }
        let any = Action::new(0);
        self.condition(belief, any, observation)
            .ok_or_else(|| self.impossible(belief, any, observation, "at the start"))
    }

    /// Whether Z(· | action, reached) is the same for every action.
    pub fn emissions_ignore_action(&self) -> bool {
        let same = |action| self.states().iter().all(|s| self.emission(action, s) == self.emission(Action::new(0), s));
        self.actions().iter().skip(1).all(same)
    }

    fn condition(&self, predicted: &Belief, action: Action, observation: Observation) -> Option<Belief> {
        let common = common_denominator(predicted.weights().iter().map(|(s, _)| self.emission(action, *s).total()));
        let joint = |(state, weight): &(_, UBig)| {
            let row = self.emission(action, *state);
            Some((*state, weight * (row.weight(observation)? * (&common / row.total()))))
        };
        Belief::from_weights(predicted.weights().iter().filter_map(joint).collect())
    }

    fn impossible(&self, predicted: &Belief, action: Action, observation: Observation, when: &str) -> Error {
        const LISTED: usize = 30;
        let name = |observation| excerpt(self.observations().name(observation));
        let possible = self.split(predicted, action);
        let listed = possible.iter().take(LISTED).map(|(observation, ..)| name(*observation)).join(", ");
        let more = if possible.len() > LISTED { ", …" } else { "" };
        Error::new(format!("observation `{}` is impossible {when}", name(observation)))
            .with_help(format!("the possible observations are {listed}{more}"))
    }
}
