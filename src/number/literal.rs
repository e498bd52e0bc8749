//! A number as it was written, before any arithmetic.

use std::sync::Arc;

use dashu_base::BitTest;
use dashu_int::{Sign, UBig};

use super::{Exact, power_of_ten};

/// An exact number in 16 bytes. Files hold millions of short decimals, and reducing each would take most of the load.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Literal {
    /// `digits` / 10^`places`.
    Decimal { digits: i64, places: u8 },
    /// `above` / `below`, where `below` is not 0.
    Fraction { above: i64, below: u32 },
    /// Anything else.
    Other(Arc<Exact>),
}

impl Literal {
    pub(crate) const ZERO: Self = Self::Decimal { digits: 0, places: 0 };
    pub(crate) const ONE: Self = Self::Decimal { digits: 1, places: 0 };

    /// The short number at the start of `bytes`, and its length. `None` leaves the text to the general parser.
    #[inline]
    pub(crate) fn scan(bytes: &[u8]) -> Option<(Self, usize)> {
        let (first, length) = Self::scan_decimal(bytes)?;
        if bytes.get(length) != Some(&b'/') {
            return Some((first, length));
        }
        match (first, Self::scan_decimal(&bytes[length + 1..])?) {
            (Self::Decimal { digits: above, places: 0 }, (Self::Decimal { digits: below @ 1.., places: 0 }, more)) => {
                Some((Self::Fraction { above, below: below.try_into().ok()? }, length + 1 + more))
            }
            _ => None,
        }
    }

    #[inline]
    fn scan_decimal(bytes: &[u8]) -> Option<(Self, usize)> {
        const LONGEST: usize = 64;
        let negative = *bytes.first()? == b'-';
        let first = usize::from(negative);
        let (mut digits, mut point, mut at) = (0i64, None, first);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'0'..=b'9' => digits = digits.checked_mul(10)?.checked_add(i64::from(byte - b'0'))?,
                b'.' if point.is_none() => point = Some(at),
                _ => break,
            }
            at += 1;
        }
        if at == first + usize::from(point.is_some()) || at > LONGEST {
            return None;
        }
        let mut places = point.map_or(0, |point| at - point - 1) as u8;
        if let [b'e' | b'E', sign @ (b'-' | b'+' | b'0'), ..] = bytes[at..] {
            at += 1 + usize::from(sign != b'0');
            let length = bytes[at..].iter().take(2).take_while(|byte| byte.is_ascii_digit()).count();
            let exponent =
                bytes[at..at + length].iter().map(|byte| byte - b'0').reduce(|tens, ones| tens * 10 + ones)?;
            places = if sign == b'-' { places + exponent } else { places.checked_sub(exponent)? };
            at += length;
        }
        Some((Self::Decimal { digits: if negative { -digits } else { digits }, places }, at))
    }

    pub(crate) fn exact(&self) -> Exact {
        match self {
            Self::Decimal { digits, places } => Exact::from_parts((*digits).into(), power_of_ten(usize::from(*places))),
            Self::Fraction { above, below } => Exact::from_parts((*above).into(), (*below).into()),
            Self::Other(exact) => (**exact).clone(),
        }
    }

    /// The numerator's magnitude and the denominator, not always in lowest terms.
    pub(crate) fn parts(&self) -> (UBig, UBig) {
        match self {
            Self::Decimal { digits, places } => (digits.unsigned_abs().into(), power_of_ten(usize::from(*places))),
            Self::Fraction { above, below } => (above.unsigned_abs().into(), (*below).into()),
            Self::Other(exact) => (exact.numerator().clone().into_parts().1, exact.denominator().clone()),
        }
    }

    /// One in `count`, which is at most a model's number of items.
    pub(crate) fn share(count: usize) -> Self {
        Self::Fraction { above: 1, below: count as u32 }
    }

    pub(crate) fn is_zero(&self) -> bool {
        match self {
            Self::Decimal { digits: above, .. } | Self::Fraction { above, .. } => *above == 0,
            Self::Other(exact) => exact.is_zero(),
        }
    }

    pub(crate) fn is_negative(&self) -> bool {
        match self {
            Self::Decimal { digits: above, .. } | Self::Fraction { above, .. } => *above < 0,
            Self::Other(exact) => exact.sign() == Sign::Negative,
        }
    }
}

impl From<Exact> for Literal {
    fn from(exact: Exact) -> Self {
        match (i64::try_from(exact.numerator()), u32::try_from(exact.denominator())) {
            (Ok(above), Ok(below)) => Self::Fraction { above, below },
            _ => Self::Other(Arc::new(exact)),
        }
    }
}

/// `number` as a decimal where a short one spells it exactly, and otherwise as a fraction.
pub(crate) fn spell(number: &Exact) -> String {
    const MOST_PLACES: usize = 40;
    let denominator = number.denominator();
    let fits = |places: &usize| (power_of_ten(*places) % denominator).is_zero();
    let short = number.numerator().bit_len() <= 256;
    let places = if short && fits(&MOST_PLACES) { (0..=MOST_PLACES).find(fits) } else { None };
    let Some(places @ 1..) = places else { return number.to_string() };
    let (sign, magnitude) = number.numerator().clone().into_parts();
    let digits = format!("{:0>1$}", (magnitude * (power_of_ten(places) / denominator)).to_string(), places + 1);
    let (whole, decimals) = digits.split_at(digits.len() - places);
    format!("{}{whole}.{decimals}", if sign == Sign::Negative { "-" } else { "" })
}
