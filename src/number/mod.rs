//! Exact numbers.
//!
//! Users see [`Rational`]. Inside, the crate computes with [`Exact`], which keeps small numbers off the heap, reduces
//! long ones far faster, and compares without recursing.

pub(crate) mod float;
pub(crate) mod lanes;
mod literal;
mod noise;
mod parse;
mod value;

use dashu_base::BitTest;
use dashu_int::{IBig, Sign, UBig};
use num_bigint::{BigInt, BigUint};

pub(crate) use literal::{Literal, spell};
pub(crate) use parse::{MAX_DIGITS, is_too_long, parse_exact, parse_literal, within_digits};
pub use parse::{Number, parse_number};
pub use value::Value;

/// An exact fraction, as users give and receive it.
pub type Rational = num_rational::BigRational;

/// An exact fraction, as the crate computes with it.
pub(crate) type Exact = dashu_ratio::RBig;

pub(crate) fn to_rational(exact: &Exact) -> Rational {
    let convert = |magnitude: &UBig| BigInt::from(BigUint::from_bytes_le(&magnitude.to_le_bytes()));
    let (sign, magnitude) = exact.numerator().clone().into_parts();
    let numerator = if sign == Sign::Negative { -convert(&magnitude) } else { convert(&magnitude) };
    Rational::new_raw(numerator, convert(exact.denominator()))
}

pub(crate) fn to_exact(rational: &Rational) -> Exact {
    let convert = |integer: &BigInt| IBig::from_le_bytes(&integer.to_signed_bytes_le());
    Exact::from_parts_signed(convert(rational.numer()), convert(rational.denom()))
}

/// The nearest float.
pub(crate) fn to_float(exact: &Exact) -> f64 {
    exact.to_f64().value()
}

pub(crate) fn power_of_ten(exponent: usize) -> UBig {
    const SMALL: [u128; 39] = {
        let (mut powers, mut at) = ([1; 39], 1);
        while at < powers.len() {
            powers[at] = powers[at - 1] * 10;
            at += 1;
        }
        powers
    };
    SMALL.get(exponent).map_or_else(|| UBig::from(10u8).pow(exponent), |power| UBig::from(*power))
}

/// `left × right`. The library goes through the heap once a factor is past one word, even if the result fits in two.
#[inline]
pub(crate) fn product(left: &UBig, right: &UBig) -> UBig {
    let short = || u128::try_from(left).ok()?.checked_mul(u128::try_from(right).ok()?);
    short().map_or_else(|| left * right, UBig::from)
}

/// `sum + value × weight`.
pub(crate) fn add_product(sum: IBig, value: &IBig, weight: &UBig) -> IBig {
    if value.is_zero() {
        sum
    } else if weight.is_one() {
        sum + value
    } else {
        sum + value * weight
    }
}

/// The length of a number in 64-bit words.
pub(crate) fn words(number: &UBig) -> usize {
    number.bit_len() / 64 + 1
}

/// The bytes that a number of so many `words` takes on the heap, with the allocator's overhead.
pub(crate) fn heap_bytes(words: usize) -> usize {
    if words <= 2 { 0 } else { 9 * words + 32 }
}

/// About the nanoseconds that a gcd with `number` takes, beyond those of a short one. It cannot be interrupted.
pub(crate) fn gcd_ticks(number: &UBig) -> usize {
    words(number).pow(2) / 2
}
