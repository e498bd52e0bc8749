//! Bounds on every value that take no search.

use itertools::Itertools;

use super::float::{self, Rounding};
use crate::model::Model;
use crate::number::{Exact, Value};

/// The least and greatest rewards and terminal values.
pub struct Range {
    pub rewards: Value,
    pub terminal: Value,
}

impl Range {
    pub fn of(model: &Model) -> Self {
        let span = |gains: &mut dyn Iterator<Item = &Exact>| {
            let ends = gains.minmax().into_option();
            ends.map_or(Value::ZERO, |(least, greatest)| Value::between(least.clone(), greatest.clone()))
        };
        let mut rewards = model.pairs().map(|(state, action)| model.gain(state, action));
        Self { rewards: span(&mut rewards), terminal: span(&mut model.terminal_gains().iter().flatten()) }
    }

    /// Encloses the gain of every policy over `steps` steps.
    pub fn of_any_policy(&self, model: &Model, steps: usize) -> Value {
        let lower = discounted(model, &self.rewards.lower, &self.terminal.lower, steps).lower;
        Value::between(lower, discounted(model, &self.rewards.upper, &self.terminal.upper, steps).upper)
    }
}

/// Encloses the gain of earning `reward` at each of `steps` steps, and then `terminal`.
pub(super) fn discounted(model: &Model, reward: &Exact, terminal: &Exact, steps: usize) -> Value {
    let (discount, rounding) = (float::rounded(model.exact_discount()), Rounding::new(0, 0, steps));
    let (sum, power) = (0..steps).fold((0.0, 1.0), |(sum, power), _| (sum + power, float::raised(power * discount)));
    let times = |weight: f64, gain: &Exact| {
        let ends = [rounding.below(weight), rounding.above(weight)].map(|end| float::exact(end) * gain);
        Value::between(ends.iter().min().cloned().unwrap_or_default(), ends.into_iter().max().unwrap_or_default())
    };
    times(sum, reward).plus(&times(power, terminal))
}
