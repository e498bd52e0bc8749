//! What can be said about a model without a search.

use serde::Serialize;

use super::Observability;
use super::perfect::seeing_the_state;
use crate::budget::Stop;
use crate::error::Result;
use crate::model::{Action, Belief, Index, Model};
use crate::number::{Exact, Value};
use crate::solver::{Solver, check_horizon};

/// A model's sizes, information values and observability. It serialises as the JSON of `evpo describe`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Description {
    /// The number of states.
    pub states: usize,
    /// The number of actions.
    pub actions: usize,
    /// The number of observations.
    pub observations: usize,
    /// The probabilities in T that are not zero.
    pub transition_entries: usize,
    /// The probabilities in Z that are not zero.
    pub observation_entries: usize,
    /// The values of a single decision.
    pub one_stage: OneStage,
    /// The horizon, if one was given.
    pub horizon: Option<usize>,
    /// EV|PI over that horizon: the value if the state is seen before every action.
    pub ev_pi_over_horizon: Option<Value>,
    /// How well observations tell the states apart.
    pub observability: Observability,
    /// The limit that left something unfinished.
    pub stop: Option<Stop>,
}

/// Howard's values of information for one decision, in the model's own sense. EVPI and EVPO are never negative.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OneStage {
    /// EV: the best expected reward.
    pub ev: Value,
    /// EV|PI: the same, if the state is seen first.
    pub ev_pi: Value,
    /// EVPI: what seeing the state is worth.
    pub evpi: Value,
    /// EV|PO: the same as EV, if one observation is seen first. `None` when Z depends on the action.
    pub ev_po: Option<Value>,
    /// One-stage EVPO: what that observation is worth.
    pub evpo: Option<Value>,
}

impl Solver<'_> {
    /// Describes the model at `belief`.
    pub fn describe(&self, belief: &Belief, horizon: Option<usize>) -> Result<Description> {
        let model = self.model();
        horizon.map(check_horizon).transpose()?;
        model.check_belief(belief)?;
        let one_stage = OneStage::at(model, belief);
        // Half the time is kept for observability.
        let (seeing, stop) =
            horizon.map(|horizon| seeing_the_state(model, &self.task_budget(2), belief, horizon)).unzip();
        let observability = self.observability();
        Ok(Description {
            states: model.states().count(),
            actions: model.actions().count(),
            observations: model.observations().count(),
            transition_entries: model.transition_entries(),
            observation_entries: model.pairs().map(|(s, a)| model.emission(a, s).weights().len()).sum(),
            one_stage,
            horizon,
            ev_pi_over_horizon: seeing.map(|gain| model.sense().gain(gain)),
            stop: observability.stop.or(stop.flatten()),
            observability,
        })
    }
}

impl OneStage {
    fn at(model: &Model, belief: &Belief) -> Self {
        let actions = || model.actions().iter();
        let best = |belief: &Belief| actions().map(|action| model.mean_gain(belief, action)).max().unwrap_or_default();
        let ev = best(belief);
        let ev_pi =
            belief.expectation(|state| actions().map(|a| model.gain(state, a)).max().expect("a model has an action"));
        let ev_po = model.emissions_ignore_action().then(|| {
            let outcomes = model.split(belief, Action::new(0)).into_iter();
            outcomes.fold(Exact::ZERO, |sum, (_, chance, posterior)| sum + chance * best(&posterior))
        });
        let own_sense = |gain: &Exact| Value::point(model.sense().gain(gain.clone()));
        let worth = |informed: &Exact| Value::point(informed - &ev);
        Self {
            ev: own_sense(&ev),
            ev_pi: own_sense(&ev_pi),
            evpi: worth(&ev_pi),
            ev_po: ev_po.as_ref().map(own_sense),
            evpo: ev_po.as_ref().map(worth),
        }
    }
}
