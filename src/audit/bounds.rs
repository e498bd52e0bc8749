//! Values at the two extremes of the horizon: with no step left, and with no end.

use super::tally::rounded_outward;
use crate::error::{Error, Result};
use crate::model::{Belief, Index, Model, Sense};
use crate::number::{Exact, Value, to_float};
use crate::solver::{Limits, Range, Solver};

/// Turns a gain into the model's own sense, or back.
pub(super) fn oriented(model: &Model, value: &Value) -> Value {
    if model.sense() == Sense::Cost { value.negated() } else { value.clone() }
}

/// V_0 as a gain.
pub(super) fn terminal_gain(model: &Model, belief: &Belief) -> Exact {
    let values = model.terminal_gains().iter().map(|vector| belief.expectation(|state| &vector[state.position()]));
    values.max().unwrap_or_default()
}

fn power(base: &Exact, exponent: usize) -> Exact {
    Exact::from_parts(base.numerator().pow(exponent), base.denominator().pow(exponent))
}

/// Encloses the optimal infinite-horizon value at `belief`, to within 10⁻¹⁰ if `limits` allow. It needs γ < 1.
///
/// The optimum is V_h with the terminal values replaced by the optimum itself, which lies between the least and the
/// greatest reward divided by 1 − γ. So the two differ by γ^h times a known range.
pub fn infinite_horizon_value(model: &Model, belief: &Belief, limits: &Limits) -> Result<Value> {
    const WIDTH: f64 = 5e-11;
    const DECIMALS: usize = 12;
    const LONGEST: f64 = 5000.0;
    let discount = model.exact_discount();
    if discount.is_one() {
        return Err(Error::new("an infinite horizon needs a discount below 1"));
    }
    let range = Range::of(model);
    let tail = range.rewards.weighted(&(Exact::ONE / (Exact::ONE - discount))).minus(&range.terminal);
    // Any horizon gives a true enclosure, so floats may choose it.
    let needed = libm::log(WIDTH / to_float(&(&tail.upper - &tail.lower))) / libm::log(to_float(discount));
    let horizon = (needed.ceil().clamp(1.0, LONGEST) as usize).max(1);
    let finite = Solver::new(model, limits).solve_cases(belief, horizon, &[])?.v();
    let value = finite.plus(&oriented(model, &tail.weighted(&power(discount, horizon))));
    Ok(if value.is_exact() { value } else { rounded_outward(&value, DECIMALS) })
}
