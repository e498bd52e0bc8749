//! Computes Q, Q^k and Q^∞.

mod limits;
mod query;

use std::time::Instant;

use hashbrown::HashMap;
pub use limits::{Limits, Monitor, Stop};
pub(crate) use query::check_horizon;
pub use query::{ActionValues, Blind, MAX_HORIZON};

use crate::error::Result;
use crate::model::{Action, Belief, Model, Sense};
use crate::number::{Exact, Value};

/// Solves one model. It remembers its work, so ask one solver all the questions about a model.
pub struct Solver<'m> {
    model: &'m Model,
    limits: Limits,
    started: Instant,
    work: u64,
    known: HashMap<(Belief, usize, usize), Value>,
}

impl<'m> Solver<'m> {
    /// A solver for `model`. Its time limit starts now.
    pub fn new(model: &'m Model, limits: &Limits) -> Self {
        Self { model, limits: limits.clone(), started: Instant::now(), work: 0, known: HashMap::new() }
    }

    /// The model being solved.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Whether the time has run out or the work was interrupted. Loops over many beliefs should end when it has.
    pub fn expired(&self) -> Option<Stop> {
        if self.limits.monitor.is_interrupted() {
            return Some(Stop::Interrupted);
        }
        self.limits.time.is_some_and(|time| self.started.elapsed() >= time).then_some(Stop::TimeLimit)
    }

    /// The bytes that the search may use.
    pub(crate) fn memory_limit(&self) -> u64 {
        self.limits.memory.unwrap_or(1 << 32)
    }

    /// Q^k of every action at `belief` with `horizon` rewards to go, for each k in `blind`.
    pub fn action_values(&mut self, belief: &Belief, horizon: usize, blind: &[Blind]) -> Result<ActionValues> {
        check_horizon(horizon)?;
        let model = self.model;
        let mut q: Vec<Vec<Value>> = Vec::new();
        for k in blind {
            self.work = 0;
            let k = if let Blind::Steps(k) = k { horizon.min(*k) } else { horizon };
            let gains = model.actions().iter().map(|action| self.q(belief, action, horizon, k));
            q.push(gains.map(|gain| if model.sense() == Sense::Cost { gain.negated() } else { gain }).collect());
        }
        let unfinished = q.iter().flatten().any(|value| !value.is_exact());
        if unfinished {
            self.known.retain(|_, value| value.is_exact());
        }
        Ok(ActionValues { q, stop: unfinished.then(|| self.expired().unwrap_or(Stop::WorkLimit)) })
    }

    fn q(&mut self, belief: &Belief, action: Action, steps: usize, blind: usize) -> Value {
        let model = self.model;
        let future = if blind > 0 {
            self.v(model.predict(belief, action), steps - 1, blind - 1)
        } else {
            let outcomes = model.successors(belief, action).into_iter();
            outcomes
                .fold(Value::point(Exact::ZERO), |sum, (_, p, next)| sum.plus(&self.v(next, steps - 1, 0).weighted(&p)))
        };
        Value::point(belief.expectation(|state| model.gain(state, action)))
            .plus(&future.weighted(model.exact_discount()))
    }

    fn v(&mut self, belief: Belief, steps: usize, blind: usize) -> Value {
        let model = self.model;
        if steps == 0 {
            let values = model.terminal_gains().iter().map(|v| belief.expectation(|s| &v[crate::Index::position(s)]));
            return Value::point(values.max().unwrap_or_default());
        }
        let key = (belief, steps, blind);
        if let Some(value) = self.known.get(&key) {
            return value.clone();
        }
        self.work += 1000;
        self.limits.monitor.add_work(1000);
        if self.expired().is_some() || self.limits.work.is_some_and(|limit| self.work > limit) {
            let gains = model.states().iter().flat_map(|s| model.actions().iter().map(move |a| model.gain(s, a)));
            let largest = gains.chain(model.terminal_gains().iter().flatten()).cloned().map(dashu_base::Abs::abs).max();
            let bound = largest.unwrap_or_default() * Exact::from(steps + 1);
            return Value::between(-&bound, bound);
        }
        let values = model.actions().iter().map(|action| self.q(&key.0, action, steps, blind));
        let best = values.reduce(|a, b| a.greater(&b)).expect("a model has an action");
        self.known.insert(key, best.clone());
        best
    }
}
