//! Bayes' rule: how a belief changes with an action and an observation.

use std::collections::BTreeMap;

use dashu_int::UBig;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::distribution::{merged, rescaled};
use super::{Action, Belief, Distribution, Index, Key, Model, Observation, State, common_denominator};
use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, product};

/// A group's first observation, and for each position among the states reached, the group's weight in that state's row.
type Likelihood = (Observation, Vec<(u32, UBig)>);

impl Model {
    /// The belief after `action`, before anything is observed.
    pub(crate) fn predict(&self, belief: &Belief, action: Action) -> Belief {
        Belief::from_weights(self.spread(belief, action)).expect("every row has mass")
    }

    /// The weights of the prediction, in order and not yet in lowest terms, which is the dear part of a long belief.
    fn spread(&self, belief: &Belief, action: Action) -> Vec<(State, UBig)> {
        let (_, rows) = weighted_rows(belief.weights(), |state| self.transition(state, action));
        let mut weights = Vec::with_capacity(belief.weights().len());
        for (_, share, row) in rows {
            weights.extend(row.weights().iter().map(|(next, chance)| (*next, product(&share, chance))));
        }
        merged(weights)
    }

    /// Each observation that `action` may emit from `predicted`, in order, with its probability and posterior.
    pub(crate) fn split(&self, predicted: &Belief, action: Action) -> Vec<(Observation, Exact, Belief)> {
        self.split_lazily(predicted, action).collect()
    }

    /// The same, one at a time, since long numbers are slow to reduce.
    pub(crate) fn split_lazily(
        &self,
        predicted: &Belief,
        action: Action,
    ) -> impl Iterator<Item = (Observation, Exact, Belief)> + use<> {
        let (common, rows) = weighted_rows(predicted.weights(), |state| self.emission(action, state));
        let mut parts: BTreeMap<Observation, Vec<_>> = BTreeMap::new();
        let entries = predicted.weights().iter().map(|(state, _)| self.emission(action, *state).weights().len());
        let length = entries.sum::<usize>().div_ceil(self.observations().count());
        for (state, share, row) in rows {
            for (observation, chance) in row.weights() {
                let part = parts.entry(*observation).or_insert_with(|| Vec::with_capacity(length));
                part.push((state, product(&share, chance)));
            }
        }
        let whole = predicted.total() * common;
        let posterior = move |(observation, weights): (Observation, Vec<(_, UBig)>)| {
            let (mass, belief) = Belief::reduced(weights)?;
            Some((observation, Exact::from_parts(mass.into(), whole.clone()), belief))
        };
        parts.into_iter().filter_map(posterior)
    }

    /// Each observation that may follow `action`, in order, with its probability and posterior.
    pub(crate) fn successors(&self, belief: &Belief, action: Action) -> Vec<(Observation, Exact, Belief)> {
        self.split(&self.predict(belief, action), action)
    }

    /// The observations that may follow `action` in the states `reached`, grouped where their likelihoods there are in
    /// proportion, since those lead to the same belief. Also gives the group of each possible observation, in order.
    pub(crate) fn alike_observations(&self, reached: &[u32], action: Action) -> (Vec<Likelihood>, Vec<u32>) {
        let row = |at: usize| self.emission(action, State::new(reached[at] as usize)).weights().iter();
        let entries = (0..reached.len()).flat_map(|at| row(at).map(move |(seen, weight)| (*seen, at, weight)));
        let (mut groups, mut group_of) = (IndexMap::<_, Likelihood, FxBuildHasher>::default(), Vec::new());
        for column in entries.sorted_by_key(|(seen, ..)| *seen).collect_vec().chunk_by(|a, b| a.0 == b.0) {
            // Proportional columns are equal in lowest terms.
            let shape = column.iter().map(|(_, at, weight)| (State::new(*at), (*weight).clone()));
            let group = groups.entry(Belief::from_weights(shape.collect()));
            group_of.push(group.index() as u32);
            let zeros = || (column[0].0, column.iter().map(|(_, at, _)| (*at as u32, UBig::ZERO)).collect());
            group.or_insert_with(zeros).1.iter_mut().zip(column).for_each(|((_, sum), (.., weight))| *sum += *weight);
        }
        (groups.into_values().collect(), group_of)
    }

    /// The belief after taking `action` and seeing `observation`. If that is impossible, the error lists what is not.
    pub fn update(
        &self,
        belief: &Belief,
        action: impl Key<Action>,
        observation: impl Key<Observation>,
    ) -> Result<Belief> {
        self.check_belief(belief)?;
        let (action, observation) = (action.resolve(self.actions())?, observation.resolve(self.observations())?);
        self.condition(&self.spread(belief, action), action, observation).ok_or_else(|| {
            let when = format!("after action `{}`", excerpt(self.actions().name(action)));
            self.impossible(&self.predict(belief, action), action, observation, &when)
        })
    }

    /// The belief after seeing `observation` before any action. This needs observations that ignore the action.
    pub fn observe(&self, belief: &Belief, observation: impl Key<Observation>) -> Result<Belief> {
        self.check_belief(belief)?;
        let observation = observation.resolve(self.observations())?;
        if !self.emissions_ignore_action() {
            return Err(Error::new(
                "nothing can be observed before the first action: observations depend on the action",
            )
            .with_help("give a history of actions and observations, or the belief itself"));
        }
        let any = Action::new(0);
        self.condition(belief.weights(), any, observation)
            .ok_or_else(|| self.impossible(belief, any, observation, "at the start"))
    }

    /// Whether Z(· | action, reached) is the same for every action.
    pub fn emissions_ignore_action(&self) -> bool {
        let same = |action| self.states().iter().all(|s| self.emission(action, s) == self.emission(Action::new(0), s));
        self.actions().iter().skip(1).all(same)
    }

    fn condition(&self, predicted: &[(State, UBig)], action: Action, observation: Observation) -> Option<Belief> {
        let (_, rows) = weighted_rows(predicted, |state| self.emission(action, state));
        Belief::from_weights(
            rows.filter_map(|(state, share, row)| Some((state, product(&share, row.weight(observation)?)))).collect(),
        )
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

/// A common denominator of the states' rows, and over it each state's share of a unit of weight in its row.
fn weighted_rows<'m, I: Index + 'm>(
    weights: &[(State, UBig)],
    row_of: impl Fn(State) -> &'m Distribution<I>,
) -> (UBig, impl Iterator<Item = (State, UBig, &'m Distribution<I>)>) {
    let common = common_denominator(weights.iter().map(|(state, _)| row_of(*state).total()));
    let denominator = common.clone();
    let rows = weights.iter().map(move |(state, weight)| {
        let row = row_of(*state);
        (*state, rescaled(weight, row.total(), &common), row)
    });
    (denominator, rows)
}
