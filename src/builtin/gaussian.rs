//! Gaussian tails, correctly rounded.
//!
//! The tail beyond x is ½ − S(x)/√(2π), where S(x) = Σ (−1)ⁿ x²ⁿ⁺¹ / (2ⁿ n! (2n + 1)). Both S and √(2π) are enclosed
//! in integers, always rounding outward, and a result stands only if both ends of the enclosure round to it.

use dashu_base::{SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::error::{Error, Result};
use crate::number::{Exact, power_of_ten};

/// Numbers are held in units of 10^−PLACES. Below x = 10 the series loses under 25 of these places.
const PLACES: usize = 60;

/// π in those units, rounded down.
const PI: &str = "3141592653589793238462643383279502884197169399375105820974944";

/// The chance that noise of deviation `sigma` exceeds `offset` − ½, to the nearest multiple of 1/`resolution`.
pub(super) fn rounded_tail(offset: usize, sigma: &Exact, resolution: u64) -> Result<u64> {
    let edge = Exact::from_parts((2 * offset - 1).into(), 2u8.into());
    // The tail beyond 10 is under e⁻⁵⁰ < 10⁻²¹, which rounds to 0 at any 64-bit resolution.
    if edge >= sigma * Exact::from(10) {
        return Ok(0);
    }
    let (low, high) = series(&(edge / sigma));
    let pi: UBig = PI.parse().expect("digits");
    let root = |pi: UBig| (pi * 2u8 * power_of_ten(PLACES)).sqrt();
    let (low_root, high_root) = (root(pi.clone()), root(pi + 1u8) + 1u8);
    // resolution × (½ − sum/root), plus ½, rounded down.
    let round = |sum: IBig, root: UBig| ((&root - sum * 2u8) * resolution + &root) / (root * 2u8);
    let (least, most) = (round(high, low_root), round(low.max(IBig::ZERO), high_root));
    u64::try_from(&least).ok().filter(|_| least == most).ok_or_else(|| {
        Error::new(
            "a Gaussian tail is too near the middle of two multiples of 1/resolution to be rounded with certainty",
        )
        .with_help("change `resolution` or `sigma` slightly")
    })
}

/// Bounds on S(x) for 0 < x < 10, in units of 10^−PLACES.
fn series(x: &Exact) -> (IBig, IBig) {
    let (above, below) = (x.numerator().unsigned_abs(), x.denominator());
    let (above_squared, below_squared) = (above.sqr(), below.sqr());
    // `small` ≤ x²ⁿ⁺¹ / (2ⁿ n!) ≤ `large`.
    let mut small = above * power_of_ten(PLACES) / below;
    let mut large = &small + 1u8;
    let (mut low, mut high, mut n) = (IBig::ZERO, IBig::ZERO, 0usize);
    while large > UBig::ONE {
        let (least, most) = (&small / (2 * n + 1), &large / (2 * n + 1) + 1u8);
        (low, high) = if n % 2 == 0 { (low + least, high + most) } else { (low - most, high - least) };
        n += 1;
        let divisor = &below_squared * (2 * n);
        small = small * &above_squared / &divisor;
        large = large * &above_squared / divisor + 1u8;
    }
    // Terms this small are falling and alternate in sign, so the rest sum to at most one unit.
    (low - 1u8, high + 1u8)
}
