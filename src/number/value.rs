//! A result that is either exact or a true enclosure.

use std::fmt;
use std::ops::Neg;

use dashu_base::{BitTest, DivEuclid};
use dashu_int::{IBig, UBig};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Exact, Rational, power_of_ten, to_exact, to_float, to_rational};

/// A number known exactly, or known to lie between two exact bounds because a limit stopped the work.
///
/// It displays as `5/2` or `[2, 3]`, and serialises as `"5/2"` or `{"lower": "2", "upper": "3"}`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Value {
    pub(crate) lower: Exact,
    pub(crate) upper: Exact,
}

impl Value {
    pub(crate) const ZERO: Self = Self { lower: Exact::ZERO, upper: Exact::ZERO };

    pub(crate) fn point(exact: Exact) -> Self {
        Self { lower: exact.clone(), upper: exact }
    }

    pub(crate) fn between(lower: Exact, upper: Exact) -> Self {
        assert!(lower <= upper, "the bounds of an enclosure crossed");
        Self { lower, upper }
    }

    /// From `least` to `most`, over `denominator`. Long numbers are rounded outward, since reducing them is slow.
    pub(crate) fn around(least: IBig, most: IBig, denominator: &UBig) -> Self {
        const MOST_BITS: usize = 4096;
        let unit = if denominator.bit_len() > MOST_BITS { &(UBig::ONE << MOST_BITS) } else { denominator };
        let below =
            |numerator: IBig| Exact::from_parts((numerator * unit).div_euclid(denominator.as_ibig()), unit.clone());
        Self::between(below(least), -below(-most))
    }

    /// The enclosure from `lower` to `upper`. `None` if they are the wrong way round.
    pub fn new(lower: &Rational, upper: &Rational) -> Option<Self> {
        Some(Self { lower: to_exact(lower), upper: to_exact(upper) }).filter(|value| value.lower <= value.upper)
    }

    /// Whether the number is known exactly.
    pub fn is_exact(&self) -> bool {
        self.lower == self.upper
    }

    /// The number, if it is known exactly.
    pub fn exact(&self) -> Option<Rational> {
        self.is_exact().then(|| self.lower())
    }

    /// A bound that the number is never below.
    pub fn lower(&self) -> Rational {
        to_rational(&self.lower)
    }

    /// A bound that the number is never above.
    pub fn upper(&self) -> Rational {
        to_rational(&self.upper)
    }

    /// Whether `number` lies within the bounds, ends included.
    pub fn contains(&self, number: &Rational) -> bool {
        (&self.lower..=&self.upper).contains(&&to_exact(number))
    }

    /// The floats nearest to the two bounds, for plotting. They are not themselves bounds.
    pub fn approximate(&self) -> (f64, f64) {
        (to_float(&self.lower), to_float(&self.upper))
    }

    pub(crate) fn width(&self) -> Exact {
        &self.upper - &self.lower
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        if self.is_exact() && other.is_exact() {
            return Self::point(&self.lower + &other.lower);
        }
        Self { lower: &self.lower + &other.lower, upper: &self.upper + &other.upper }
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.plus(&-other.clone())
    }

    /// The product with a `weight` that is not negative.
    pub(crate) fn weighted(&self, weight: &Exact) -> Self {
        Self::between(&self.lower * weight, &self.upper * weight)
    }

    /// Encloses the absolute difference.
    pub(crate) fn distance(&self, other: &Self) -> Self {
        self.minus(other).greater(&other.minus(self)).greater(&Self::ZERO)
    }

    /// The narrowest enclosure whose ends have at most so many decimal `places`.
    pub(crate) fn rounded_outward(&self, places: usize) -> Self {
        let scale = power_of_ten(places);
        let (lower, upper) = ((&self.lower * &scale).floor(), (&self.upper * &scale).ceil());
        Self { lower: Exact::from_parts(lower, scale.clone()), upper: Exact::from_parts(upper, scale) }
    }

    /// Encloses the greatest of `values`, of which there is at least one.
    pub(crate) fn greatest<'a>(values: impl IntoIterator<Item = &'a Self>) -> Self {
        let bounds = values.into_iter().map(|value| (&value.lower, &value.upper));
        let (lower, upper) = bounds.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))).expect("there is a value");
        Self { lower: lower.clone(), upper: upper.clone() }
    }

    /// Encloses the greater of two numbers.
    pub(crate) fn greater(&self, other: &Self) -> Self {
        Self::greatest([self, other])
    }
}

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower }
    }
}

impl From<&Rational> for Value {
    fn from(number: &Rational) -> Self {
        Self::point(to_exact(number))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_exact() { write!(f, "{}", self.lower) } else { write!(f, "[{}, {}]", self.lower, self.upper) }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_exact() {
            return serializer.collect_str(&self.lower);
        }
        let mut bounds = serializer.serialize_map(Some(2))?;
        bounds.serialize_entry("lower", &self.lower.to_string())?;
        bounds.serialize_entry("upper", &self.upper.to_string())?;
        bounds.end()
    }
}
