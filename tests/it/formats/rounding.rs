//! The rule for rows that miss 1.

use evpo::{Index, LoadOptions, Model, Rational, State, read_model};
use itertools::Itertools;
use num_traits::{One, Signed, Zero};
use proptest::prelude::*;

use super::{assert_fails, assert_refused, dense, number, read, rewards, seeded};

fn with_start(row: &str) -> String {
    format!("states: {}\nactions: 1\nstart: {row}\nT: 0 identity", row.split(' ').count())
}

fn start_of(model: &Model) -> String {
    dense(model.start(), model.states().count())
}

#[test]
fn twelve_rounded_twelfths_are_twelfths() {
    let model = read(with_start(&["0.083333"; 12].join(" ")));
    assert_eq!(start_of(&model), ["1/12"; 12].join(" "));
    assert_eq!((model.repairs().rows(), model.repairs().largest_change()), (1, number("1/3000000")));
}

#[test]
fn a_row_off_by_more_than_the_tolerance_is_refused_with_its_sum() {
    assert_refused(with_start("0.5 0.50002"), &["test:3:", "the start belief sums to 1.00002"]);
    assert_refused(with_start("0.5 0.4999899999"), &["sums to 0.9999899999"]);
    assert_eq!(start_of(&read(with_start("0.5 0.50001"))), "1/2 1/2");
}

#[test]
fn a_row_that_sums_to_one_is_taken_as_written() {
    let model = read(with_start("0.333333 0.666667"));
    assert_eq!((start_of(&model).as_str(), model.repairs().rows()), ("333333/1000000 666667/1000000", 0));
}

#[test]
fn float_noise_is_removed() {
    assert_eq!(start_of(&read(with_start("0.85 0.15000000000000002"))), "17/20 3/20");
}

#[test]
fn a_tiny_entry_is_kept_by_dividing_the_row() {
    let model = read(with_start("1 0.000001"));
    assert_eq!(start_of(&model), "1000000/1000001 1/1000001");
    assert_eq!(model.repairs().largest_change(), number("1/1000001"));
}

#[test]
fn strict_mode_refuses_instead() {
    let strict = LoadOptions { strict: true, ..LoadOptions::default() };
    assert_fails(read_model("test", with_start("0.333333 0.666666"), &strict), &["sums to 0.999999", "strict"]);
    assert!(read_model("test", with_start("1/3 2/3"), &strict).is_ok());
}

#[test]
fn rewards_fold_over_the_repaired_rows_and_each_row_counts() {
    let model = read("states: 3 actions: 2 T: * : * : * 0.333333 R: * : * : 0 1");
    assert_eq!((rewards(&model), model.repairs().rows()), (["1/3"; 6].join(" "), 6));
}

/// The rule as stated, trying every denominator in turn.
fn by_the_book(row: &[Rational]) -> Vec<Rational> {
    let sum: Rational = row.iter().sum();
    let reach = (&sum - Rational::one()).abs();
    if reach.is_zero() {
        return row.to_vec();
    }
    let simplest = |entry: &Rational| {
        let (low, high) = (entry - &reach, entry + &reach);
        let least_above =
            |below: i32| Rational::new_raw((low.numer() * below + low.denom() - 1) / low.denom(), below.into());
        (1..)
            .map(least_above)
            .find(|near| near.numer() * high.denom() <= high.numer() * near.denom())
            .unwrap()
            .reduced()
    };
    if row.iter().all(|entry| entry.is_zero() || *entry > reach) {
        let near = row.iter().map(|entry| if entry.is_zero() { entry.clone() } else { simplest(entry) }).collect_vec();
        if near.iter().sum::<Rational>().is_one() {
            return near;
        }
    }
    row.iter().map(|entry| entry / &sum).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn repairs_follow_the_rule(
        weights in prop_oneof![prop::collection::vec(0..9u32, 2..7), prop::collection::vec(0..5000u32, 2..7)],
        places in 6..8usize,
    ) {
        let total: u32 = weights.iter().sum();
        prop_assume!(total > 0);
        let words = weights.iter().map(|weight| format!("{:.places$}", f64::from(*weight) / f64::from(total))).collect_vec();
        let written = words.iter().map(|word| number(word)).collect_vec();
        let (model, expected) = (read(with_start(&words.join(" "))), by_the_book(&written));
        prop_assert_eq!(start_of(&model), expected.iter().join(" "));
        let changes = written.iter().enumerate().map(|(at, old)| (old - model.start().probability(State::new(at))).abs());
        prop_assert_eq!(Some(model.repairs().largest_change()), changes.max());
    }
}
