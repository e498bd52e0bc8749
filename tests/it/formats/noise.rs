//! Float noise: a decimal of 16 or 17 digits stands for the simple fraction beside it.

use evpo::{LoadOptions, Model, ModelBuilder, Number, Rational, Repairs, parse_terminal_values, read_model};
use num_traits::Signed;
use proptest::prelude::*;

use super::{LAMP, builtin, dense, edit, number, read, rewards, seeded};
use crate::support::{Folder, input};

const STRICT: LoadOptions = LoadOptions { set: Vec::new(), strict: true };

fn cleaned(given: impl Number) -> Rational {
    Repairs::default().remove_noise(given).unwrap()
}

#[test]
fn noise_is_removed_however_the_decimal_is_spelt() {
    for (given, meant) in [
        ("0.15000000000000002", "3/20"),
        ("1.5000000000000002e-1", "3/20"),
        ("+.15000000000000002", "3/20"),
        ("0.150000000000000020000000", "3/20"),
        ("15000000000000002E-017", "3/20"),
        ("−0.3333333333333333", "-1/3"),
        ("1.2000000000000002e2", "120"),
        ("0.9999999999999999", "1"),
        ("1.0000000000000002e-10", "1e-10"),
    ] {
        assert_eq!(cleaned(given), number(meant), "{given}");
    }
}

#[test]
fn every_other_number_is_taken_as_written() {
    for given in [
        "0.333333333333333",
        "0.333333333333333333",
        "15000000000000002/100000000000000000",
        "0.3333333333333341",
        "3.141592653589793",
        "1.0000000000000002e-11",
        "1234567890123456",
        "1.2345678901234567e-300",
    ] {
        assert_eq!(cleaned(given), number(given), "{given}");
    }
    assert_eq!(cleaned(number("0.15000000000000002")), number("0.15000000000000002"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_fraction_is_found_exactly_when_the_rule_says(p in 1..200_000i64, q in 1..200_000i64, ulps in -25..=25i64) {
        let text = format!("{:.16e}", f64::from_bits((p as f64 / q as f64).to_bits().wrapping_add_signed(ulps)));
        let (written, simple) = (number(&text), Rational::new(p.into(), q.into()));
        let is_near = (&written - &simple).abs() <= &written * number("2e-15");
        if is_near && simple.numer() * simple.denom() <= 10_000_000_000u64.into() {
            prop_assert_eq!(cleaned(&text), simple);
        } else {
            prop_assert_eq!(cleaned(&text), written);
        }
    }
}

#[test]
fn every_number_of_a_file_is_covered_and_reported() {
    let changes = [
        ("discount: 0.9", "discount: 0.9000000000000001"),
        ("0.25 0.75", "0.25000000000000006 0.74999999999999994"),
        ("0.7 0.3", "0.7 0.30000000000000004"),
        ("* 3", "* 3.0000000000000004"),
    ];
    let noisy = read(changes.iter().fold(LAMP.to_owned(), |text, (old, new)| edit(&text, old, new)));
    assert_eq!(noisy, read(LAMP));
    let repairs = noisy.repairs();
    assert_eq!((repairs.rows(), repairs.numbers(), repairs.largest_change()), (2, 2, number("4e-16")));

    let json = r#"{"states": 1, "actions": 1, "observations": 1, "transitions": [[[1]]], "emissions": [[[1]]],
        "discount": 0.30000000000000004, "rewards": [[0.15000000000000002]], "terminal_values": [[0.7000000000000001]]}"#;
    let numbers = |model: Model| format!("{} {} {}", model.discount(), rewards(&model), model.terminal_values()[0][0]);
    assert_eq!(numbers(read(json)), "3/10 3/20 7/10");
    assert_eq!(numbers(read_model("test", json, &STRICT).unwrap()).matches("000000000").count(), 6);

    let pomdpx = std::fs::read_to_string(input("fully-observed.pomdpx")).unwrap();
    assert_eq!(read(edit(&pomdpx, "1 0 0 1", "0.9999999999999999 0 0 1")), read(pomdpx));
}

#[test]
fn every_number_from_the_library_is_covered_unless_strict() {
    let build = |strict| {
        let mut builder = ModelBuilder::with_counts(1, 1, 1).unwrap();
        builder.transition(0, 0, 0, 1).unwrap().emission(0, 0, 0, 1).unwrap().reward(0, 0, 0.1 + 0.2).unwrap();
        builder.transition_reward(0, 0, 0, 0.1 + 0.7).unwrap().observation_reward(0, 1.0 / 3.0).unwrap().strict(strict);
        builder.build().unwrap().with_discount(0.1 + 0.2).unwrap()
    };
    assert_eq!((rewards(&build(false)), build(false).discount()), ("43/30".to_owned(), number("0.3")));
    assert_eq!((build(true).discount(), build(true).repairs()), (number("0.30000000000000004"), &Repairs::default()));

    let lamp = read(LAMP);
    assert_eq!(dense(&lamp.belief([(0, 0.3333333333333333), (1, 0.6666666666666667)]).unwrap(), 2), "1/3 2/3");
    let terminal = parse_terminal_values(&lamp, "0\n0.30000000000000004 0\n").unwrap();
    assert_eq!(terminal.terminal_values()[0][0], number("0.3"));
    assert_eq!(builtin("tiger", &[("accuracy", "0.8500000000000001")]), builtin("tiger", &[]));
}

#[test]
fn noise_gives_no_action_a_lead() {
    let model = "states: 1 actions: 2 observations: 1 T: * identity O: * uniform
        R: 0 : * : * : * 0.15 R: 1 : * : * : * 0.15000000000000002";
    let folder = Folder::new().with("m", model);
    let [repaired, strict] = ["", "--strict"].map(|option| folder.evpo(&format!("solve m -H 2 {option}")));
    assert!(repaired.ok().contains("indifferent") && repaired.stdout.contains("1 number repaired"), "{repaired:?}");
    assert!(strict.ok().contains("1 is purely pragmatic") && strict.stdout.contains("no rows repaired"), "{strict:?}");
}
