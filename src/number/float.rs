//! Between exact numbers and floats that are never negative.

use dashu_base::{BitTest, FloatEncoding, UnsignedAbs};
use dashu_int::UBig;

use super::Exact;

/// 2^-240: four such factors still multiply to a normal float.
pub const TINY: f64 = f64::from_bits((1023 - 240) << 52);

/// `numerator / denominator / 2^shift`, to three roundings, and raised to [`TINY`] unless it is zero.
pub fn scaled_ratio(numerator: &UBig, denominator: &UBig, shift: isize) -> f64 {
    let leading_bits = |number: &UBig| match u128::try_from(number) {
        Ok(short) => (u64::try_from(short).map_or_else(|_| short as f64, |word| word as f64), 0),
        Err(_) => (u64::try_from(number >> (number.bit_len() - 64)).expect("64 bits") as f64, number.bit_len() - 64),
    };
    let ((top, top_exponent), (bottom, bottom_exponent)) = (leading_bits(numerator), leading_bits(denominator));
    match top_exponent as isize - bottom_exponent as isize - shift {
        exponent if exponent == 0 || numerator.is_zero() => top / bottom,
        exponent => libm::scalbn(top / bottom, exponent.clamp(-2000, 2000) as i32).max(TINY),
    }
}

pub fn ratio(numerator: &UBig, denominator: &UBig) -> f64 {
    scaled_ratio(numerator, denominator, 0)
}

/// The magnitude of `number`, as [`scaled_ratio`] gives it.
pub fn rounded(number: &Exact) -> f64 {
    ratio(&number.numerator().unsigned_abs(), number.denominator())
}

/// Keeps a positive result from fading towards underflow.
pub fn raised(float: f64) -> f64 {
    if float > 0.0 { float.max(TINY) } else { 0.0 }
}

/// `f64::min`, without its slow care for NaN.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Four running sums hide the latency of addition.
#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((fours, rest), (others, other_rest)) = (left.as_chunks::<4>(), right[..left.len()].as_chunks::<4>());
    let add = |sums: [f64; 4], (a, b): (&[f64; 4], &[f64; 4])| std::array::from_fn(|at| sums[at] + a[at] * b[at]);
    let [a, b, c, d] = fours.iter().zip(others).fold([0.0; 4], add);
    rest.iter().zip(other_rest).fold((a + c) + (b + d), |sum, (left, right)| sum + left * right)
}

/// The fraction that a finite float is.
pub fn exact_float(float: f64) -> Exact {
    Exact::try_from(float).expect("the float is finite")
}

/// Whole numbers in exactly the proportion of the positive numbers float × 2^exponent.
pub fn in_proportion(numbers: impl Iterator<Item = (f64, isize)>) -> Vec<UBig> {
    let odd_part = |(float, exponent): (f64, isize)| {
        let (mantissa, power) = float.decode().expect("the float is finite");
        let zeros = mantissa.trailing_zeros();
        (mantissa.unsigned_abs() >> zeros, exponent + power as isize + zeros as isize)
    };
    let parts: Vec<_> = numbers.map(odd_part).collect();
    let least = parts.iter().map(|(_, exponent)| *exponent).min().unwrap_or(0);
    parts.into_iter().map(|(odd, exponent)| UBig::from(odd) << (exponent - least) as usize).collect()
}
