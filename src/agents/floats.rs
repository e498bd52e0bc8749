//! The floating-point view of a model that the agents share. Everything here is a gain, so more is better.

use crate::audit::{Answer, Question};
use crate::budget::TICKS_PER_UNIT;
use crate::error::{Error, Result};
use crate::model::{Action, Belief, Distribution, Index, Model, State};
use crate::number::to_float;
use crate::solver::MAX_HORIZON;

/// A sparse vector, by position.
pub(super) type Sparse = Vec<(usize, f64)>;

pub(super) fn sparse<I: Index>(distribution: &Distribution<I>) -> Sparse {
    distribution.masses().map(|(item, mass)| (item.position(), to_float(&mass))).collect()
}

pub(super) fn dot(sparse: &[(usize, f64)], dense: &[f64]) -> f64 {
    sparse.iter().map(|(at, weight)| weight * dense[*at]).sum()
}

pub(super) fn greatest(scores: impl IntoIterator<Item = f64>) -> f64 {
    scores.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

/// `entry` for every action and state, indexed in that order.
pub(super) fn table<T>(model: &Model, entry: impl Fn(State, Action) -> T) -> Vec<Vec<T>> {
    model.actions().iter().map(|action| model.states().iter().map(|state| entry(state, action)).collect()).collect()
}

pub(super) struct Gains {
    /// Indexed `[action][state]`.
    pub immediate: Vec<Vec<f64>>,
    pub discount: f64,
    terminal: Vec<Vec<f64>>,
}

impl Gains {
    pub fn of(model: &Model) -> Self {
        Self {
            immediate: table(model, |state, action| to_float(model.gain(state, action))),
            discount: to_float(model.exact_discount()),
            terminal: model.terminal_gains().iter().map(|vector| vector.iter().map(to_float).collect()).collect(),
        }
    }

    /// How many stages of value iteration answer `question`. For an infinite horizon, that is until the discount
    /// leaves the rest below what floats can tell.
    pub fn stages(&self, question: &Question) -> Result<usize> {
        let enough = || (libm::log(f64::EPSILON) / libm::log(self.discount)).abs().ceil().max(1.0) as usize;
        Some(question.horizon().steps().unwrap_or_else(enough)).filter(|stages| *stages <= MAX_HORIZON).ok_or_else(
            || {
                Error::new(format!("at this discount the agent's values would not settle in {MAX_HORIZON} stages"))
                    .with_help("audit it at a finite horizon, or with a smaller discount")
            },
        )
    }

    /// V_0.
    pub fn terminal(&self, belief: &[(usize, f64)]) -> f64 {
        if self.terminal.is_empty() { 0.0 } else { greatest(self.terminal.iter().map(|vector| dot(belief, vector))) }
    }
}

/// Takes the first action with the best score. Scores that differ only by rounding count as equal.
pub(super) fn choose(scores: &[f64]) -> Result<Answer> {
    let best = greatest(scores.iter().copied());
    let size = greatest(scores.iter().map(|score| score.abs()));
    let first = scores.iter().position(|score| *score >= best - 1e-12 * size).filter(|_| size.is_finite());
    first.map(|at| Answer::action(Action::new(at))).ok_or_else(|| Error::new("the agent's floats overflowed"))
}

/// Each action's gain as an estimate in the model's own sense.
pub(super) fn estimates(model: &Model, gains: Vec<f64>) -> impl Iterator<Item = (Action, f64)> + use<> {
    let sense = model.sense();
    model.actions().iter().zip(gains.into_iter().map(move |gain| sense.gain(gain)))
}

/// The units of work that finding `belief` took.
pub(super) fn work_for(belief: &Belief) -> usize {
    10 * belief.weights().len() + belief.reduction_ticks() / TICKS_PER_UNIT as usize
}
