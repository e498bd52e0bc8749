//! The record of what was changed in the numbers that a user gave.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::error::Result;
use crate::number::{Exact, Literal, Number, Rational, to_rational};

/// What the rules for float noise and rounded rows changed.
///
/// It serialises as `{"rows": 3, "largest_change": "1/3000000"}`, with `numbers` too if there are any.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Repairs {
    pub(crate) rows: usize,
    pub(crate) numbers: usize,
    pub(crate) largest_change: Exact,
}

impl Repairs {
    /// How many rows of probabilities were changed.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many other numbers were, such as rewards.
    pub fn numbers(&self) -> usize {
        self.numbers
    }

    /// The most by which any one number moved.
    pub fn largest_change(&self) -> Rational {
        to_rational(&self.largest_change)
    }

    /// What `number` stands for in a model, with any change recorded here. A model does this to the numbers that it is
    /// given, so call it only before doing arithmetic of your own on them.
    ///
    /// A decimal of 16 or 17 significant digits stands for the fraction within 2·10⁻¹⁵ of its size whose numerator
    /// times its denominator is at most 10¹⁰, if there is one.
    ///
    /// ```
    /// let mut repairs = evpo::Repairs::default();
    /// assert_eq!(repairs.remove_noise(0.1 + 0.05)?.to_string(), "3/20");
    /// assert_eq!(repairs.numbers(), 1);
    /// # Ok::<(), evpo::Error>(())
    /// ```
    pub fn remove_noise(&mut self, number: impl Number) -> Result<Rational> {
        self.cleaned(number.literal()?).fraction()
    }

    #[inline]
    pub(super) fn cleaned(&mut self, number: Literal) -> Literal {
        let Some(simple) = number.without_noise() else { return number };
        let (above, below) = simple.parts();
        self.numbers += 1;
        self.note_move(&number.parts(), (&above, &below));
        simple
    }

    /// These repairs together with `other`.
    #[must_use]
    pub(crate) fn and(&self, other: &Self) -> Self {
        let largest_change = (&self.largest_change).max(&other.largest_change).clone();
        Self { rows: self.rows + other.rows, numbers: self.numbers + other.numbers, largest_change }
    }

    /// Notes a change between two fractions, each a numerator and a denominator.
    pub(super) fn note_move(&mut self, one: &(UBig, UBig), other: (&UBig, &UBig)) {
        self.note_change(distance(&(&one.0 * other.1), &(other.0 * &one.1)), &one.1 * other.1);
    }

    pub(super) fn note_change(&mut self, above: UBig, below: UBig) {
        let (above, largest) = (IBig::from(above), &mut self.largest_change);
        if &above * largest.denominator() > largest.numerator() * &below {
            *largest = Exact::from_parts(above, below);
        }
    }
}

pub(super) fn distance(a: &UBig, b: &UBig) -> UBig {
    (a.as_ibig() - b.as_ibig()).unsigned_abs()
}

impl Serialize for Repairs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("rows", &self.rows)?;
        if self.numbers > 0 {
            fields.serialize_entry("numbers", &self.numbers)?;
        }
        fields.serialize_entry("largest_change", &self.largest_change.to_string())?;
        fields.end()
    }
}
