//! Reads a number as the fraction that it spells.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use super::{Exact, Literal, Rational, power_of_ten, to_exact, to_rational};
use crate::error::{Error, Result, excerpt};

/// The most digits in a decimal, or in either part of a fraction.
pub(crate) const MAX_DIGITS: usize = 10_000;

/// The largest exponent, either way. Every float fits.
const MAX_EXPONENT: usize = 1000;

/// The fraction that `text` spells: `0.85`, `1/3`, `.5`, `-2` or `1e+2`.
///
/// ```
/// assert_eq!(evpo::parse_number("0.85")?.to_string(), "17/20");
/// # Ok::<(), evpo::Error>(())
/// ```
pub fn parse_number(text: &str) -> Result<Rational> {
    parse_exact(text).map(|exact| to_rational(&exact))
}

pub(crate) fn parse_exact(text: &str) -> Result<Exact> {
    parse_literal(text.trim()).map(|literal| literal.exact())
}

pub(crate) fn parse_literal(text: &str) -> Result<Literal> {
    match Literal::scan(text.as_bytes()) {
        Some((literal, length)) if length == text.len() => Ok(literal),
        _ => parse_any(text),
    }
}

/// Whether `integer` has more digits than a file may give.
pub(crate) fn is_too_long(integer: &UBig) -> bool {
    // 3.32 is just under the bits in a decimal digit.
    integer.bit_len() > MAX_DIGITS * 332 / 100 && *integer >= power_of_ten(MAX_DIGITS)
}

/// Refuses a number that could not be read back once written.
pub(crate) fn within_digits(number: Exact) -> Result<Exact> {
    if is_too_long(number.denominator()) || is_too_long(&number.numerator().unsigned_abs()) {
        return Err(Error::new(format!("a number is past the limit of {MAX_DIGITS} digits")));
    }
    Ok(number)
}

fn parse_any(text: &str) -> Result<Literal> {
    let Some((above, below)) = text.split_once('/') else { return parse_decimal(text, text) };
    let (above, below) = (parse_decimal(above.trim_end(), text)?, parse_decimal(below.trim_start(), text)?);
    if below.is_zero() {
        return Err(Error::new(format!("`{}` divides by zero", excerpt(text))));
    }
    within_digits(above.exact() / below.exact()).map(Literal::from)
}

/// Reads `part`, which is `text` or one side of its fraction bar.
fn parse_decimal(part: &str, text: &str) -> Result<Literal> {
    let (sign, unsigned) = split_sign(part);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (direction, exponent) = split_sign(exponent);
    let digits = [whole, decimals].concat();
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(&digits) || !is_digits(exponent) {
        return Err(not_a_number(text));
    }
    if digits.len() > MAX_DIGITS {
        return Err(Error::new(format!("`{}` is past the limit of {MAX_DIGITS} digits", excerpt(text))));
    }
    let exponent = exponent.parse().ok().filter(|exponent| *exponent <= MAX_EXPONENT).ok_or_else(|| {
        Error::new(format!("the exponent of `{}` is past the limit of ±{MAX_EXPONENT}", excerpt(text)))
    })?;
    let (up, down) = if direction == Sign::Positive { (exponent, 0) } else { (0, exponent) };
    if let Some(short) = (decimals.len() + down).checked_sub(up).and_then(|places| short_decimal(sign, &digits, places))
    {
        return Ok(short);
    }
    let digits: UBig = digits.parse().map_err(|_| not_a_number(text))?;
    let number =
        Exact::from_parts(IBig::from_parts(sign, digits * power_of_ten(up)), power_of_ten(decimals.len() + down));
    within_digits(number).map(Literal::from)
}

/// Keeps a decimal's digits however it is spelt, since the rule for float noise counts them.
fn short_decimal(sign: Sign, digits: &str, places: usize) -> Option<Literal> {
    const ALWAYS_FIT: usize = 18;
    let digits = digits.trim_start_matches('0');
    let (kept, padding) = digits.split_at(digits.len().min(ALWAYS_FIT));
    let magnitude: i64 = kept.parse().ok().filter(|_| padding.bytes().all(|byte| byte == b'0'))?;
    let places = places.checked_sub(padding.len())?.try_into().ok()?;
    Some(Literal::Decimal { digits: if sign == Sign::Negative { -magnitude } else { magnitude }, places })
}

fn split_sign(text: &str) -> (Sign, &str) {
    match text.strip_prefix(['-', '−']) {
        Some(rest) => (Sign::Negative, rest),
        None => (Sign::Positive, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn not_a_number(text: &str) -> Error {
    let help = if text.contains(',') {
        "write a decimal point, and no commas in or between numbers"
    } else {
        "write a decimal or a fraction, such as 0.85, 1e-3 or 1/3"
    };
    Error::new(format!("`{}` is not a number", excerpt(text))).with_help(help)
}

/// Anything that stands for an exact number: a [`Rational`], an integer, text such as `"1/3"`, or a float.
///
/// A float is its shortest decimal in its own precision, so `0.85` is 17/20 as an `f64` and as an `f32`. A model or a
/// belief then [removes any float noise](crate::Repairs::remove_noise).
pub trait Number {
    #[doc(hidden)]
    fn literal(&self) -> Result<Literal>;

    /// The fraction that this spells. Malformed text, NaN and the infinities have none.
    fn fraction(&self) -> Result<Rational> {
        self.literal().map(|literal| to_rational(&literal.exact()))
    }
}

macro_rules! numbers {
    ($($type:ty),+ => |$number:ident| $literal:expr) => {$(
        impl Number for $type {
            fn literal(&self) -> Result<Literal> {
                let $number = self;
                $literal
            }
        }
    )+};
}

numbers!(str, String => |text| parse_literal(text.trim()));
numbers!(f32, f64 => |float| parse_literal(&format!("{float:e}")));
numbers!(i32, i64, u32, u64, usize => |integer| Ok(Exact::from(*integer).into()));
numbers!(Literal => |literal| Ok(literal.clone()));

impl Number for Rational {
    fn literal(&self) -> Result<Literal> {
        if self.denom().bits() == 0 {
            return Err(Error::new("a fraction divides by zero"));
        }
        within_digits(to_exact(self)).map(Literal::from)
    }
}

impl<N: Number + ?Sized> Number for &N {
    fn literal(&self) -> Result<Literal> {
        (**self).literal()
    }
}
