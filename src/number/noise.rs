//! Float noise: a decimal of 16 or 17 significant digits, as programs print floats, stands for a simple fraction.
//!
//! That is the fraction p/q within 2·10⁻¹⁵ of the decimal's size, if there is one with p·q ≤ 10¹⁰. It is then far
//! nearer than 1/2q², so by Legendre's theorem it is a convergent of the decimal's continued fraction.

use super::{Exact, Literal};

const LEAST_DIGITS: u64 = 10u64.pow(15);
const MOST_DIGITS: u64 = 10u64.pow(17) - 1;
/// The fraction is within one part in this many of the decimal.
const PARTS: u128 = 5 * 10u128.pow(14);
const MOST_PRODUCT: u128 = 10u128.pow(10);

impl Literal {
    /// The simple fraction that this stands for, if it is a decimal with float noise.
    #[inline]
    pub(crate) fn without_noise(&self) -> Option<Self> {
        let Self::Decimal { digits, places } = *self else { return None };
        if digits.unsigned_abs() < LEAST_DIGITS {
            return None;
        }
        let (above, below) = simple_neighbour(digits.unsigned_abs(), places.into())?;
        Some(Exact::from_parts((i128::from(digits.signum()) * above as i128).into(), below.into()).into())
    }
}

/// The simple fraction near `digits` / 10^`places`, unless there is none or the two are equal.
fn simple_neighbour(mut digits: u64, mut places: u32) -> Option<(u128, u128)> {
    // Zeros that pad a float's digits make no difference.
    while digits > MOST_DIGITS {
        (digits, places) = (digits.is_multiple_of(10).then_some(digits / 10)?, places.checked_sub(1)?);
    }
    let (digits, scale) = (u128::from(digits), 10u128.checked_pow(places)?);
    let (mut dividend, mut divisor) = (digits, scale);
    let (mut last, mut before): ((u128, u128), _) = ((1, 0), (0, 1));
    loop {
        let (whole, rest) = (dividend / divisor, dividend % divisor);
        let (above, below) = (whole * last.0 + before.0, whole * last.1 + before.1);
        if rest == 0 || above.saturating_mul(below) > MOST_PRODUCT {
            return None;
        }
        // The convergent misses the decimal by `rest` / (`scale` × `below`).
        if rest * PARTS <= digits * below {
            return Some((above, below));
        }
        (before, last, dividend, divisor) = (last, (above, below), divisor, rest);
    }
}
