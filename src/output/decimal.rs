//! Decides how a value is shown to a reader, and rounds it correctly.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_int::UBig;

use crate::number::{Exact, Value};

/// How much room a number may take.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The longest fraction, in characters without its sign, that is shown in full.
    characters: usize,
    /// The significant digits of a rounded fraction.
    digits: i64,
    /// The fewest and the most significant digits of a bound.
    bound_digits: (i64, i64),
}

impl Room {
    pub(super) const TABLE: Self = Self { characters: 16, digits: 10, bound_digits: (4, 20) };
    pub(super) const BRIEF: Self = Self { characters: 6, digits: 3, bound_digits: (3, 3) };

    /// The fraction's text, if that is short.
    pub(super) fn in_full(self, number: &Exact) -> Option<String> {
        if number.numerator().bit_len() + number.denominator().bit_len() > 4 * self.characters {
            return None;
        }
        Some(number.to_string()).filter(|text| text.trim_start_matches('-').len() <= self.characters)
    }
}

/// A value as a table shows it. Decimals are plain (`0.25`) or scientific (`2.5e-31`).
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Shown {
    Full(String),
    Rounded(String),
    /// Rounded outward, so still a true enclosure.
    Enclosed(String, String),
}

impl Shown {
    pub(super) fn of(value: &Value, room: Room) -> Self {
        let Value { lower, upper } = value;
        if value.is_exact() {
            let rounded = || Self::Rounded(decimal(lower, room.digits, Toward::Nearest));
            return room.in_full(lower).map_or_else(rounded, Self::Full);
        }
        // Enough digits that rounding adds little to the width.
        let size = [lower, upper].into_iter().filter(|bound| !bound.is_zero()).map(exponent).max().unwrap_or(0);
        let digits = (size - exponent(&(upper - lower)) + 3).clamp(room.bound_digits.0, room.bound_digits.1);
        Self::Enclosed(decimal(lower, digits, Toward::Below), decimal(upper, digits, Toward::Above))
    }
}

/// A float to six significant digits.
pub(super) fn float(number: f64) -> String {
    Exact::try_from(number).map_or_else(|_| number.to_string(), |exact| trimmed(decimal(&exact, 6, Toward::Nearest)))
}

#[derive(Clone, Copy)]
enum Toward {
    /// Ties go to the even digit.
    Nearest,
    Below,
    Above,
}

/// |number| × 10^`shift`, as a numerator and a denominator.
fn shifted(number: &Exact, shift: i64) -> (UBig, UBig) {
    let power = UBig::from(10u8).pow(shift.unsigned_abs() as usize);
    let (numerator, denominator) = (number.numerator().unsigned_abs(), number.denominator());
    if shift >= 0 { (numerator * power, denominator.clone()) } else { (numerator, denominator * power) }
}

/// The e with 10^e ≤ |number| < 10^(e+1), for a number that is not zero.
fn exponent(number: &Exact) -> i64 {
    let bits = number.numerator().unsigned_abs().bit_len() as i64 - number.denominator().bit_len() as i64;
    // |number| < 2^(bits+1), so this guess is never too low.
    let guess = ((bits + 1) as f64 * std::f64::consts::LOG10_2).ceil() as i64;
    let (mut numerator, denominator) = shifted(number, -guess);
    let mut exponent = guess;
    while numerator < denominator {
        numerator *= 10u8;
        exponent -= 1;
    }
    exponent
}

/// `number` to so many significant digits. A bound loses its trailing zeros; a nearest value keeps them.
fn decimal(number: &Exact, digits: i64, toward: Toward) -> String {
    if number.is_zero() {
        return "0".to_owned();
    }
    let negative = number.sign() == Sign::Negative;
    let mut exponent = exponent(number);
    let (numerator, denominator) = shifted(number, digits - 1 - exponent);
    let (kept, rest) = numerator.div_rem(&denominator);
    let away_from_zero = match toward {
        Toward::Nearest => match (rest << 1).cmp(&denominator) {
            Ordering::Equal => kept.bit(0),
            order => order.is_gt(),
        },
        Toward::Below => negative && !rest.is_zero(),
        Toward::Above => !negative && !rest.is_zero(),
    };
    let mut figures = (kept + u8::from(away_from_zero)).to_string();
    if figures.len() as i64 > digits {
        figures.pop();
        exponent += 1;
    }
    let sign = if negative { "-" } else { "" };
    let text = match exponent {
        -5..0 => format!("{sign}0.{}{figures}", "0".repeat((-1 - exponent) as usize)),
        _ if exponent == digits - 1 => format!("{sign}{figures}"),
        _ if (0..digits).contains(&exponent) => {
            let (whole, fraction) = figures.split_at(exponent as usize + 1);
            format!("{sign}{whole}.{fraction}")
        }
        _ => format!("{sign}{}.{}e{exponent}", &figures[..1], &figures[1..]),
    };
    if matches!(toward, Toward::Nearest) { text } else { trimmed(text) }
}

/// Drops the zeros that end a decimal's fraction.
fn trimmed(text: String) -> String {
    let (figures, power) = text.split_at(text.find('e').unwrap_or(text.len()));
    if figures.contains('.') { figures.trim_end_matches('0').trim_end_matches('.').to_owned() + power } else { text }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn exact(text: &str) -> Exact {
        text.parse().unwrap()
    }

    fn shown(text: &str) -> Shown {
        Shown::of(&Value::point(exact(text)), Room::TABLE)
    }

    /// The number that a decimal spells, and the unit of its last digit.
    fn spelt(text: &str) -> (Exact, Exact) {
        let (figures, power) = text.split_once('e').map_or((text, 0), |(f, p)| (f, p.parse::<i64>().unwrap()));
        let places = figures.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
        let (numerator, denominator) = shifted(&Exact::ONE, power - places);
        let unit = Exact::from_parts(numerator.into(), denominator);
        (exact(&figures.replace('.', "")) * &unit, unit)
    }

    #[test]
    fn short_fractions_are_shown_in_full_and_long_ones_rounded() {
        assert_eq!(shown("-2892157/1151329"), Shown::Full("-2892157/1151329".into()));
        for (fraction, rounded) in [
            ("2909691426327/4605316000000000", "0.0006318114601"),
            ("-99999999999/100000000000", "-1.000000000"),
            ("10000000005/10000000000", "1.000000000"),
            ("10000000015/10000000000", "1.000000002"),
            ("100000000050000000001/100000000000000000000", "1.000000001"),
            ("123456789012345678901234567890", "1.234567890e29"),
            ("1/30000000000000000000", "3.333333333e-20"),
        ] {
            assert_eq!(shown(fraction), Shown::Rounded(rounded.into()));
        }
    }

    #[test]
    fn enclosures_are_rounded_outward_however_narrow() {
        let between = |lower, upper| Shown::of(&Value::between(exact(lower), exact(upper)), Room::TABLE);
        assert_eq!(between("-2/3", "2/3"), Shown::Enclosed("-0.6667".into(), "0.6667".into()));
        assert_eq!(between("0", "10"), Shown::Enclosed("0".into(), "10".into()));
        let narrow = between("1", "1000000000000000000000000000001/1000000000000000000000000000000");
        assert_eq!(narrow, Shown::Enclosed("1".into(), "1.0000000000000000001".into()));
        let billionth = between("4063899/209789", "4063899000209789/209789000000000");
        assert_eq!(billionth, Shown::Enclosed("19.37136360819".into(), "19.3713636092".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn rounding_errs_by_at_most_half_a_unit_and_bounds_stay_bounds(
            numerator: i128, denominator in 1u128.., shift in 0u32..127, digits in 4i64..13,
        ) {
            let number = Exact::from_parts((numerator >> shift).into(), denominator.into());
            let (nearest, unit) = spelt(&decimal(&number, digits, Toward::Nearest));
            prop_assert!(dashu_base::Abs::abs(nearest - &number) * Exact::from(2) <= unit);
            let [below, above] = [Toward::Below, Toward::Above].map(|way| spelt(&decimal(&number, digits, way)).0);
            prop_assert!(below <= number && number <= above && above - below <= unit);
        }
    }
}
