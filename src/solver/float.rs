//! Floating point with a proved error bound.
//!
//! The search only adds and multiplies numbers that are not negative, so rounding errors stay relative: a sum of m
//! products is off by a factor of at most 1 ± (m + 2)·2^-53. One Bellman step sums over states and then over
//! observations, and [`Rounding`] allows it twice that. A belief or a vector is at most h steps from exact input.
//!
//! Nothing underflows, because a factor that is not zero is raised to at least [`TINY`]. Losses are scaled to at most
//! 1, so all such raises together move a result by less than [`DUST`]. A belief that needed one is *faint*, and the
//! beliefs after it are rounded afresh from exact ones, since Bayes' rule would magnify the raise.

use dashu_base::{BitTest, FloatEncoding, UnsignedAbs};
use dashu_int::UBig;

use crate::number::Exact;

/// 2^-240: four such factors still multiply to a normal float.
pub const TINY: f64 = f64::from_bits((1023 - 240) << 52);

/// 2^-180, which exceeds [`TINY`] times the most entries in a model times the longest horizon.
pub const DUST: f64 = f64::from_bits((1023 - 180) << 52);

/// Turns computed floats into true bounds.
#[derive(Debug, Clone, Copy)]
pub struct Rounding {
    /// The relative error of one Bellman step.
    step: f64,
    /// The relative error of any belief or vector.
    drift: f64,
}

impl Rounding {
    pub fn new(states: usize, observations: usize, horizon: usize) -> Self {
        let step = (states + observations + 16) as f64 * f64::EPSILON;
        Self { step, drift: step * (horizon + 2) as f64 }
    }

    /// A lower bound, from the product of a belief and a vector.
    pub fn below(self, product: f64) -> f64 {
        (product * (1.0 - 3.0 * self.drift) - DUST).max(0.0)
    }

    /// An upper bound, from the product of a belief and a vector.
    pub fn above(self, product: f64) -> f64 {
        product * (1.0 + 4.0 * self.drift) + DUST
    }

    /// A lower bound, from one Bellman step over lower bounds.
    pub fn step_below(self, sum: f64) -> f64 {
        (sum * (1.0 - self.step) - DUST).max(0.0)
    }

    /// An entry of a table of lower bounds, from one Bellman step. Its dust is taken off when it is used.
    pub fn entry_below(self, sum: f64) -> f64 {
        if sum < TINY { 0.0 } else { sum * (1.0 - self.step) }
    }

    /// A lower bound carried from one belief to another, which has the errors of both.
    pub fn carried_below(self, product: f64) -> f64 {
        self.below(self.below(product))
    }

    /// An upper bound carried from one belief to another.
    pub fn carried_above(self, product: f64) -> f64 {
        self.above(self.above(product))
    }

    /// An upper bound, from one Bellman step over upper bounds.
    pub fn step_above(self, sum: f64) -> f64 {
        sum * (1.0 + self.step) + DUST
    }

    /// The relative gap that rounding alone may leave after `steps` steps. It guides the search and proves nothing.
    pub fn noise(self, steps: f64) -> f64 {
        32.0 * self.drift * (steps + 1.0)
    }
}

/// `numerator / denominator / 2^shift`, to three roundings, and raised to [`TINY`] unless it is zero.
pub fn scaled_ratio(numerator: &UBig, denominator: &UBig, shift: isize) -> f64 {
    if numerator.is_zero() {
        return 0.0;
    }
    let ((top, top_exponent), (bottom, bottom_exponent)) = (leading_bits(numerator), leading_bits(denominator));
    match top_exponent - bottom_exponent - shift {
        0 => top / bottom,
        exponent => libm::scalbn(top / bottom, exponent.clamp(-2000, 2000) as i32).max(TINY),
    }
}

/// `numerator / denominator`, as [`scaled_ratio`] gives it.
pub fn ratio(numerator: &UBig, denominator: &UBig) -> f64 {
    scaled_ratio(numerator, denominator, 0)
}

/// The magnitude of `number`, as [`scaled_ratio`] gives it.
pub fn rounded(number: &Exact) -> f64 {
    ratio(&number.numerator().unsigned_abs(), number.denominator())
}

/// A float m and an exponent e with `number` ≈ m·2^e.
fn leading_bits(number: &UBig) -> (f64, isize) {
    let dropped = number.bit_len().saturating_sub(64);
    let leading = if dropped == 0 { u64::try_from(number) } else { u64::try_from(number >> dropped) };
    (leading.expect("64 bits are left") as f64, dropped as isize)
}

/// The fraction that a finite float is.
pub fn exact(float: f64) -> Exact {
    Exact::try_from(float).expect("the search makes only finite floats")
}

/// Keeps a positive result from fading towards underflow.
pub fn raised(float: f64) -> f64 {
    if float > 0.0 { float.max(TINY) } else { 0.0 }
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Whole numbers in exactly the proportion of the positive numbers float × 2^exponent.
pub fn in_proportion(numbers: impl Iterator<Item = (f64, isize)>) -> Vec<UBig> {
    let odd_part = |(float, exponent): (f64, isize)| {
        let (mantissa, power) = float.decode().expect("the search makes only finite floats");
        let zeros = mantissa.trailing_zeros();
        (mantissa.unsigned_abs() >> zeros, exponent + power as isize + zeros as isize)
    };
    let parts: Vec<_> = numbers.map(odd_part).collect();
    let least = parts.iter().map(|(_, exponent)| *exponent).min().unwrap_or(0);
    parts.into_iter().map(|(odd, exponent)| UBig::from(odd) << (exponent - least) as usize).collect()
}
