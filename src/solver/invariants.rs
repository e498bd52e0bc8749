//! What must hold of every answer. A breach means that evpo is at fault, so it gives an error and no number.

use itertools::Itertools;

use super::float::Rounding;
use super::store::losses::Losses;
use crate::error::{Error, Result};
use crate::model::{Belief, Model};
use crate::number::{Exact, Value};

/// Turns what an engine found at one belief into gains, once that is seen to be consistent.
pub struct Findings<'a> {
    losses: &'a Losses,
    ceiling: Value,
    rounding: Rounding,
}

impl<'a> Findings<'a> {
    pub fn new(model: &Model, losses: &'a Losses, belief: &Belief, horizon: usize) -> Self {
        Self { losses, ceiling: losses.mean_ceiling(model, belief, horizon), rounding: Rounding::new(0, 0, 0) }
    }

    /// The gain of an action whose loss is from `least` to `most`, and which may be known to be `exact`.
    pub fn gain(&self, (least, most): (f64, f64), exact: Option<Exact>) -> Result<Value> {
        if !(least <= most && most.is_finite()) {
            return Err(Error::internal("a lower bound is above its upper bound"));
        }
        let Some(exact) = exact.map(Value::point) else {
            return Ok(super::enclosure::shortened(self.ceiling.minus(&self.losses.unscaled(least, most))));
        };
        let loss = self.ceiling.minus(&exact);
        let [low, high] = [&loss.lower, &loss.upper].map(|loss| self.losses.scaled(loss));
        if loss.upper < Exact::ZERO || self.rounding.below(low) > most || self.rounding.above(high) < least {
            return Err(Error::internal("an exact value is outside its own bounds"));
        }
        Ok(exact)
    }
}

/// Checks Q ≥ Q^k ≥ Q^∞ for one action, whose `gains` come in order of increasing blindness.
pub fn check_order<'v>(gains: impl Iterator<Item = &'v Value>) -> Result<()> {
    let mut ceiling: Option<&Exact> = None;
    // Long values are often equal, and that is far quicker to see than their order.
    for gain in gains.dedup() {
        if ceiling.is_some_and(|ceiling| gain.lower > *ceiling) {
            return Err(Error::internal("an action is worth more with fewer observations"));
        }
        ceiling = Some(ceiling.filter(|_| !gain.is_exact()).map_or(&gain.upper, |ceiling| ceiling.min(&gain.upper)));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crossed_bounds_and_a_value_outside_them_are_internal_errors() {
        let tiger = crate::load("tiger", &Default::default()).unwrap();
        let losses = Losses::shifted(&tiger, 1);
        let findings = Findings::new(&tiger, &losses, tiger.start(), 1);
        // Listening earns −1, which is 11 short of the greatest reward.
        let loss = losses.scaled(&Exact::from(11));
        let around = (0.99 * loss, 1.01 * loss);
        assert_eq!(findings.gain(around, Some(Exact::NEG_ONE)).unwrap().to_string(), "-1");
        assert!(findings.gain(around, None).unwrap().contains(&crate::parse_number("-1").unwrap()));
        for (bounds, exact) in [
            ((around.1, around.0), None),
            ((f64::NAN, loss), None),
            (around, Some(Exact::ZERO)),
            (around, Some(Exact::from(-2))),
            ((0.0, loss), Some(Exact::from(11))),
        ] {
            assert!(findings.gain(bounds, exact).unwrap_err().is_internal());
        }
    }

    #[test]
    fn a_gain_that_rises_with_blindness_is_an_internal_error() {
        let check = |gains: &[(i8, i8)]| {
            check_order(
                gains.iter().map(|&(lower, upper)| Value::between(lower.into(), upper.into())).collect_vec().iter(),
            )
        };
        assert!(check(&[(3, 3), (3, 3), (0, 9), (3, 4), (1, 1)]).is_ok());
        assert!(check(&[(3, 3), (4, 4)]).unwrap_err().is_internal());
        assert!(check(&[(0, 3), (0, 9), (4, 5)]).unwrap_err().is_internal());
    }
}
