//! The worst and the mean of many errors.

use dashu_base::BitTest;

use crate::number::{Exact, Value};

/// A sum of unrelated fractions grows without end. Past this many bits it goes on as a narrow enclosure.
const LONGEST_SUM: usize = 4096;
const DECIMALS: usize = 40;

/// Errors seen so far, with a `Witness` for the worst.
pub(super) struct Tally<Witness> {
    pub count: usize,
    pub worst: Value,
    /// For the first error with the greatest lower bound.
    pub witness: Option<Witness>,
    sum: Value,
    rounding: bool,
}

impl<Witness> Default for Tally<Witness> {
    fn default() -> Self {
        Self { count: 0, worst: Value::ZERO, witness: None, sum: Value::ZERO, rounding: false }
    }
}

impl<Witness> Tally<Witness> {
    /// Considers `error` for the worst.
    pub fn compare(&mut self, error: &Value, witness: impl FnOnce() -> Witness) {
        if self.witness.is_none() || error.lower > self.worst.lower {
            self.witness = Some(witness());
            self.worst.lower = error.lower.clone();
        }
        if error.upper > self.worst.upper {
            self.worst.upper = error.upper.clone();
        }
    }

    /// Counts one belief's `error` in the mean.
    pub fn add(&mut self, error: &Value) {
        self.count += 1;
        if error.upper.is_zero() {
            return;
        }
        let longest = self.sum.lower.denominator().bit_len().max(self.sum.upper.denominator().bit_len());
        self.rounding |= longest > LONGEST_SUM;
        if longest > LONGEST_SUM {
            self.sum = self.sum.rounded_outward(DECIMALS);
        }
        self.sum = if self.rounding { self.sum.plus(&error.rounded_outward(DECIMALS)) } else { self.sum.plus(error) };
    }

    pub fn mean(&self) -> Value {
        self.sum.weighted(&Exact::from_parts(1.into(), self.count.max(1).into()))
    }
}
