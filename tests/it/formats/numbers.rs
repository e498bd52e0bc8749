//! A number is the fraction that it spells.

use evpo::{Number, Rational, parse_number};
use num_bigint::BigInt;
use proptest::prelude::*;

use super::{assert_fails, number, seeded};

#[test]
fn each_spelling_gives_its_fraction() {
    for (text, fraction) in [
        ("0.85", "17/20"),
        ("1/3", "1/3"),
        ("-2/6", "-1/3"),
        ("0.5/3", "1/6"),
        (".5", "1/2"),
        ("5.", "5"),
        ("+5", "5"),
        ("−5", "-5"),
        ("-0", "0"),
        ("1e+2", "100"),
        ("1E2", "100"),
        ("1.50e01", "15"),
        ("25e-003", "1/40"),
        (" 7 ", "7"),
        ("3000000000", "3000000000"),
        ("9223372036854775808", "9223372036854775808"),
        ("1/4294967296", "1/4294967296"),
    ] {
        assert_eq!(number(text).to_string(), fraction, "{text}");
    }
}

#[test]
fn other_text_is_refused() {
    for text in
        ["", ".", "-", "e5", "1e", "1e+", "1.2.3", "--1", "1/", "/2", "1/2/3", "0x10", "1_000", "nan", "inf", "1 2"]
    {
        assert_fails(parse_number(text), &["is not a number"]);
    }
    assert_fails(parse_number("0,85"), &["`0,85`", "decimal point"]);
    assert_fails(parse_number("1/0"), &["divides by zero"]);
}

#[test]
fn a_float_is_its_shortest_decimal_in_its_own_precision() {
    assert_eq!(0.85f64.fraction(), Ok(number("17/20")));
    assert_eq!(0.85f32.fraction(), Ok(number("17/20")));
    assert_eq!((0.1f64 + 0.2).fraction(), Ok(number("0.30000000000000004")));
    assert_eq!(5e-324.fraction(), Ok(number("5e-324")));
    assert_eq!(f64::MAX.fraction(), Ok(number("1.7976931348623157e308")));
    assert!(f64::NAN.fraction().is_err() && f32::INFINITY.fraction().is_err());
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_decimal_is_its_digits_times_a_power_of_ten(
        whole in "-?[0-9]{1,21}",
        decimals in "[0-9]{0,21}",
        exponent in -120..120i32,
        style in 0..3,
    ) {
        let suffix = match style {
            0 => format!("e{exponent}"),
            1 => format!("E{exponent:+03}"),
            _ => String::new(),
        };
        let power = if suffix.is_empty() { 0 } else { exponent } - decimals.len() as i32;
        let digits: BigInt = format!("{whole}{decimals}").parse().unwrap();
        let expected = Rational::from(digits) * Rational::from(BigInt::from(10)).pow(power);
        prop_assert_eq!(number(&format!("{whole}.{decimals}{suffix}")), expected);
    }
}
