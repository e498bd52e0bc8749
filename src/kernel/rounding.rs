//! Floats with a proved error bound. docs/kernel.md has the argument in full.
//!
//! Nothing is negative, so errors stay relative. Every belief and vector is within a factor of 1 ± `drift` of the exact
//! one, and every formula multiplies at most two of them.

/// 2^-180. It exceeds all that raising numbers to `TINY`, or dropping smaller ones, can do to a cost.
const DUST: f64 = f64::from_bits((1023 - 180) << 52);

/// Turns computed floats into true bounds.
#[derive(Debug, Clone, Copy)]
pub struct Rounding {
    /// Four times `drift`: one for each factor, one for the formula, and one to spare.
    pub margin: f64,
}

impl Rounding {
    pub fn new(model: &super::Model, horizon: usize) -> Self {
        let roundings = model.states().count() + model.observations().count() + 16;
        Self { margin: 4.0 * roundings as f64 * (horizon + 2) as f64 * f64::EPSILON }
    }

    pub fn below(self, cost: f64) -> f64 {
        (cost * (1.0 - self.margin) - DUST).max(0.0)
    }

    pub fn above(self, cost: f64) -> f64 {
        cost * (1.0 + self.margin) + DUST
    }
}
