//! The optimal value over an infinite horizon, for solvers that aim at it.

use dashu_base::BitTest;

use crate::budget::Limits;
use crate::error::{Error, Result};
use crate::kernel::Range;
use crate::model::{Belief, Model};
use crate::number::{Value, to_float};
use crate::solver::{MAX_HORIZON, Solver};

/// Encloses the optimal infinite-horizon value at `belief`, to within 10⁻¹⁰ if `limits` allow. It needs γ < 1.
pub fn infinite_horizon_value(model: &Model, belief: &Belief, limits: &Limits) -> Result<Value> {
    const WIDTH: f64 = 5e-11;
    const DECIMALS: usize = 12;
    /// On a hard model, the limits leave a longer horizon with a wider enclosure than this one's.
    const FIRST_HORIZON: usize = 5000;
    /// Arithmetic on γ^h cannot be interrupted.
    const MOST_POWER_BITS: usize = 1 << 20;
    let discount = model.exact_discount();
    if discount.is_one() {
        return Err(Error::new("an infinite horizon needs a discount below 1"));
    }
    let range = Range::of(model);

    // Any horizon gives a true enclosure, so floats may choose it.
    let needed = libm::log(WIDTH / to_float(&range.beyond(model, 0).width())) / libm::log(to_float(discount));
    let longest = (MOST_POWER_BITS / discount.denominator().bit_len()).min(MAX_HORIZON);
    let needed = (needed.ceil() as usize).clamp(1, longest);
    let mut solver = Solver::new(model, limits);
    // Also says whether it is the tail, and not a limit, that makes most of the width.
    let mut enclose = |horizon: usize| -> Result<(Value, bool)> {
        let finite = solver.solve_cases(belief, horizon, &[])?.v();
        let rest = model.sense().gain(range.beyond(model, horizon));
        Ok((finite.plus(&rest), finite.width() <= rest.width()))
    };
    let (mut value, is_too_short) = enclose(needed.min(FIRST_HORIZON))?;
    if is_too_short && needed > FIRST_HORIZON {
        let longer = enclose(needed)?.0;
        value = Value::between(value.lower.max(longer.lower), value.upper.min(longer.upper));
    }
    Ok(if value.is_exact() { value } else { value.rounded_outward(DECIMALS) })
}
