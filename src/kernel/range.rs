//! Bounds on every value that take no search.

use super::*;

/// The least and greatest rewards and terminal values.
pub struct Range {
    pub rewards: Value,
    pub terminal: Value,
}

impl Range {
    pub fn of(model: &Model) -> Self {
        let span = |gains: &mut dyn Iterator<Item = &Exact>| {
            gains
                .minmax()
                .into_option()
                .map_or(Value::ZERO, |(least, most)| Value::between(least.clone(), most.clone()))
        };
        let mut rewards = model.pairs().map(|(state, action)| model.gain(state, action));
        Self { rewards: span(&mut rewards), terminal: span(&mut model.terminal_gains().iter().flatten()) }
    }

    /// Encloses the gain of every policy over `steps` steps. Lean: `q_le_ceiling`, `floor_le_q`.
    pub fn of_any_policy(&self, model: &Model, steps: usize) -> Value {
        if steps == crate::layout::FOREVER {
            return self.rewards.weighted(&(Exact::ONE / (Exact::ONE - model.exact_discount())));
        }
        let lower = discounted(model, &self.rewards.lower, &self.terminal.lower, steps).lower;
        Value::between(lower, discounted(model, &self.rewards.upper, &self.terminal.upper, steps).upper)
    }
}

/// Encloses the MDP's value at `horizon`, from two stages on the way. When one stage adds between a and b at every
/// state, the next adds between γa and γb. Lean: `macqueen`.
pub fn extrapolate(model: &Model, (before, last): (&MdpValues, &MdpValues), belief: &Belief, horizon: usize) -> Value {
    require(before.steps + 1 == last.steps && last.steps <= horizon, "the stages are not in a row");
    let scale = &last.denominator / &before.denominator;
    let added = last.numerators.iter().zip(&before.numerators).map(|(now, before)| now - before * &scale);
    let (least, most) = added.minmax().into_option().expect("a model has a state");
    let next = Value::around(least, most, &last.denominator).weighted(model.exact_discount());
    let [least, most] = [next.lower, next.upper].map(|end| discounted(model, &end, &Exact::ZERO, horizon - last.steps));
    let (numerator, denominator) = last.weighed(belief);
    Value::around(numerator.clone(), numerator, &denominator).plus(&Value::between(least.lower, most.upper))
}

/// Encloses the gain of earning `reward` at each of `steps` steps, and then `terminal`.
pub(super) fn discounted(model: &Model, reward: &Exact, terminal: &Exact, steps: usize) -> Value {
    let (discount, rounding) = (rounded(model.exact_discount()), Rounding::new(model, steps));
    let (sum, power) = (0..steps).fold((0.0, 1.0), |(sum, power), _| (sum + power, raised(power * discount)));
    let times = |weight: f64, gain: &Exact| {
        let [one, other] = [rounding.below(weight), rounding.above(weight)].map(|end| exact_float(end) * gain);
        if one <= other { Value::between(one, other) } else { Value::between(other, one) }
    };
    times(sum, reward).plus(&times(power, terminal))
}
