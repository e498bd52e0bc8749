//! Active inference: maximise expected reward plus expected information gain about the state.
//!
//! A step scores r(b, a) + w · I(s′; o), the negative of its expected free energy. The plain agent adds this up along
//! action sequences, with beliefs that are only predicted, so it counts the same information again at every step. The
//! sophisticated agent (Friston and others, 2021) adds it up over future posteriors. Both search exhaustively, which is
//! exponential in the depth unless beliefs recur, and both seek information that no decision needs.

use hashbrown::HashMap;

use super::AgentSettings;
use super::floats::{Gains, choose, dot, greatest, sparse, table, work_for};
use crate::audit::{Answer, Policy, Question};
use crate::error::{Error, Result};
use crate::model::{Action, Belief, Index, Model};
use crate::number::to_float;

/// Keeps the recursion well within the stack.
const MAX_DEPTH: usize = 200;
/// The remembered beliefs are forgotten when they have this many entries between them.
const MAX_ENTRIES: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plans {
    Sequences,
    Reactive,
}

pub(super) struct ActiveInference {
    plans: Plans,
    weight: f64,
    depth: usize,
    gains: Gains,
    /// The entropy of the observation, indexed `[action][state reached]`.
    ambiguity: Vec<Vec<f64>>,
    /// The best score by belief, depth, and whether the plan ends with the episode.
    known: HashMap<(Belief, usize, bool), f64>,
    entries: usize,
}

impl ActiveInference {
    pub fn new(model: &Model, plans: Plans, settings: &AgentSettings) -> Result<Self> {
        let (weight, depth) = (settings.information_weight, settings.depth);
        if !(1..=MAX_DEPTH).contains(&depth) {
            return Err(Error::new(format!("the depth {depth} is not between 1 and {MAX_DEPTH}")));
        }
        if !weight.is_finite() {
            return Err(Error::new(format!("the information weight {weight} is not finite")));
        }
        let noise =
            |state, action| entropy(sparse(model.emission(action, state)).into_iter().map(|(_, chance)| chance));
        let (gains, ambiguity) = (Gains::of(model), table(model, noise));
        Ok(Self { plans, weight, depth, gains, ambiguity, known: HashMap::new(), entries: 0 })
    }

    /// The best score of the plans that start with each action.
    fn scores(&mut self, question: &Question, belief: &Belief, depth: usize, ends: bool) -> Result<Vec<f64>> {
        let (model, chances) = (question.model, sparse(belief));
        let score = |action: Action| {
            let predicted = model.predict(belief, action);
            let outcomes = model.split(&predicted, action);
            question.spend(outcomes.iter().map(|(.., next)| next).chain([&predicted]).map(work_for).sum())?;
            let information = entropy(outcomes.iter().map(|(_, chance, _)| to_float(chance)))
                - dot(&sparse(&predicted), &self.ambiguity[action.position()]);
            let mut future = 0.0;
            if self.plans == Plans::Sequences {
                future = self.best(question, predicted, depth - 1, ends)?;
            } else {
                for (_, chance, posterior) in outcomes {
                    future += to_float(&chance) * self.best(question, posterior, depth - 1, ends)?;
                }
            }
            let reward = dot(&chances, &self.gains.immediate[action.position()]);
            Ok(reward + self.weight * information + self.gains.discount * future)
        };
        model.actions().iter().map(score).collect()
    }

    fn best(&mut self, question: &Question, belief: Belief, depth: usize, ends: bool) -> Result<f64> {
        if depth == 0 {
            return Ok(if ends { self.gains.terminal(&sparse(&belief)) } else { 0.0 });
        }
        let key = (belief, depth, ends);
        if let Some(best) = self.known.get(&key) {
            return Ok(*best);
        }
        let best = greatest(self.scores(question, &key.0, depth, ends)?);
        self.entries += key.0.weights().len();
        if self.entries > MAX_ENTRIES {
            (self.known, self.entries) = (HashMap::new(), 0);
        }
        self.known.insert(key, best);
        Ok(best)
    }
}

impl Policy for ActiveInference {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let depth = self.depth.min(question.steps_left);
        let ends = depth == question.steps_left && !question.model.terminal_gains().is_empty();
        choose(&self.scores(question, question.belief, depth, ends)?)
    }
}

/// In nats.
fn entropy(chances: impl Iterator<Item = f64>) -> f64 {
    chances.filter(|chance| *chance > 0.0).map(|chance| -chance * libm::log(chance)).sum()
}
