//! QMDP (Littman, Cassandra and Kaelbling, 1995): Q(b, a) ≈ Σ b(s) Q^MDP(s, a).
//!
//! It costs one pass over the transitions for each step. It assumes that the state is revealed after one step, so it
//! never underestimates Q, and never pays for information.

use super::floats::{Gains, Sparse, choose, dot, estimates, greatest, sparse, table};
use crate::audit::{Answer, Policy, Question};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::solver::Blind;

/// The most stored values: 400 MB.
const MAX_VALUES: usize = 50_000_000;

pub(super) struct Qmdp {
    gains: Gains,
    /// Indexed `[action][state]`.
    transitions: Vec<Vec<Sparse>>,
    entries: usize,
    /// V^MDP, indexed `[steps left][state]`.
    values: Vec<Vec<f64>>,
}

impl Qmdp {
    pub fn new(model: &Model) -> Self {
        let gains = Gains::of(model);
        let terminal = (0..model.states().count()).map(|state| gains.terminal(&[(state, 1.0)])).collect();
        let transitions = table(model, |state, action| sparse(model.transition(state, action)));
        Self { gains, transitions, entries: model.transition_entries(), values: vec![terminal] }
    }

    fn q(&self, state: usize, action: usize, steps_left: usize) -> f64 {
        let future = dot(&self.transitions[action][state], &self.values[steps_left - 1]);
        self.gains.immediate[action][state] + self.gains.discount * future
    }
}

impl Policy for Qmdp {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let (Question { model, belief, .. }, steps_left) = (*question, self.gains.stages(question)?);
        let (states, actions) = (0..model.states().count(), 0..model.actions().count());
        if states.len() * steps_left > MAX_VALUES {
            return Err(Error::new(format!("QMDP takes at most {MAX_VALUES} states × steps")));
        }
        for steps in self.values.len()..steps_left {
            question.spend(self.entries / 16)?;
            let best = |state| greatest(actions.clone().map(|action| self.q(state, action, steps)));
            self.values.push(states.clone().map(best).collect());
        }
        let belief = sparse(belief);
        let mean = |action| belief.iter().map(|(state, chance)| chance * self.q(*state, action, steps_left)).sum();
        let q: Vec<f64> = actions.map(mean).collect();
        choose(&q)?.with_q(Blind::NEVER, estimates(model, q))
    }
}
