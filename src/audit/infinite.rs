//! The optimal value over an infinite horizon, for solvers that aim at it.

use crate::error::{Error, Result};
use crate::model::{Belief, Model};
use crate::number::{Exact, Value, to_float};
use crate::solver::{Limits, Range, Solver};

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
    let value = finite.plus(&model.sense().gain(tail.weighted(&discount.pow(horizon as _))));
    Ok(if value.is_exact() { value } else { value.rounded_outward(DECIMALS) })
}
