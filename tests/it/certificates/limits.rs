//! Files that ask for far more memory or stack than they are long.

use std::io::{BufReader, Read, repeat};

use evpo::checker::{self, Fault};
use itertools::Itertools;

use super::rules::{GUESS, nested};
use super::{check, edited};

const SMALL: usize = 1 << 21;

/// A model with one action and one observation, where T's row for each state is `row`.
fn header(states: usize, discount: &str, row: impl Fn(usize) -> String, horizon: usize, blind: &str) -> String {
    let lines = |line: &dyn Fn(usize) -> String| (0..states).map(line).join("\n");
    format!(
        "evpo-certificate 1\nsense reward\ndiscount {discount}\n{}\naction \"a\"\nobservation \"o\"\n{}\n{}\nR {}\n\
         start 0:1\nbelief 0:1\nhorizon {horizon}\nblind {blind}\nsupport {}\n",
        lines(&|state| format!("state \"{state}\"")),
        lines(&|state| format!("T {}", row(state))),
        lines(&|_| "Z 0:1".to_owned()),
        vec!["1"; states].join(" "),
        (0..states).join(" "),
    )
}

fn stay(state: usize) -> String {
    format!("{state}:1")
}

#[track_caller]
fn assert_too_large(certificate: &str) {
    assert!(certificate.len() < SMALL / 20);
    assert_eq!(checker::check(certificate.as_bytes(), SMALL).unwrap_err().fault, Fault::TooLarge);
}

#[test]
fn numbers_that_grow_with_each_stage_are_refused() {
    let stages = (1..1000).map(|n| format!("stage {n} 0\n")).join("");
    assert_too_large(&(header(10, &format!("1/1{}", "0".repeat(1000)), stay, 1000, "0") + &stages));
}

#[test]
fn a_huge_common_denominator_is_refused() {
    assert_too_large(&header(1000, "1", |state| format!("0:1 1:{}{state}", "7".repeat(30)), 1, "0"));
}

#[test]
fn many_plans_on_a_wide_support_are_refused() {
    assert_too_large(&(header(500, "1", stay, 1, "0") + "stage 1 0\n" + &"plan 0 0 0\n".repeat(1000)));
}

#[test]
fn a_huge_weight_spread_over_many_states_is_refused() {
    let spread = |state| if state == 0 { (0..500).map(stay).join(" ") } else { stay(state) };
    let (start, huge) = (header(500, "1", spread, 1, "0") + "stage 1 0\n", "9".repeat(20_000));
    assert_too_large(&format!("{start}lemma 0:{huge} ([])\n"));
    assert_too_large(&format!("{start}lemma {} .\nlemma 0:1 {{0*{huge}}}\n", spread(0)));
}

#[test]
fn an_endless_line_is_refused() {
    let endless =
        |start: &str| checker::check(BufReader::new(start.as_bytes().chain(repeat(b'1'))), SMALL).unwrap_err();
    assert_eq!(endless("").fault, Fault::Malformed);
    assert_eq!(endless("evpo-certificate 1\nsense reward\ndiscount ").fault, Fault::TooLarge);
}

#[test]
fn deep_brackets_and_vast_counts_are_refused() {
    assert!(check(nested(1_000_000)).unwrap_err().rule.contains("64 deep"));
    let vast = edited(GUESS, "horizon 3", &format!("horizon {}", usize::MAX));
    assert_eq!(check(vast).unwrap_err().fault, Fault::Unproved);
    assert_eq!(
        check(edited(GUESS, "horizon 3", &format!("horizon {}0", usize::MAX))).unwrap_err().fault,
        Fault::Malformed
    );
    assert_eq!(check(b"evpo-certificate 1\n\xff\n").unwrap_err().fault, Fault::Malformed);
}

#[test]
fn a_long_horizon_keeps_only_the_stages_within_reach() {
    const HORIZON: usize = 500;
    let stage = |n, k| format!("stage {n} {k}\nplan 0 0 0\n");
    let claim = |k| format!("claim {k} 0 {HORIZON} {HORIZON} 0 {}{}\n", "[(".repeat(64), ")]".repeat(64));
    // Q^300 leaves the chain of Q at n = 200, long after that chain has passed by.
    let seeing = (1..=HORIZON).map(|n| stage(n, 0)).join("") + &claim(0);
    let blind = (1..=300).map(|k| stage(200 + k, k)).join("") + &claim(300);
    let certificate = format!("{}{seeing}{blind}end\n", header(50, "1", stay, HORIZON, "0 300"));
    // All 800 stages would take about 6 MB.
    assert_eq!(checker::check(certificate.as_bytes(), SMALL).unwrap().claims.len(), 2);
}

#[test]
fn a_check_ends_at_the_time_limit_even_inside_a_line() {
    // Each short stage line opens a table of 300 sums of 300 numbers, which gain 90,000 digits a stage.
    let row = |state: usize| (0..300).map(|next| format!("{next}:{}", if next == state { 2 } else { 1 })).join(" ");
    let stages = (1..=50).map(|steps| format!("stage {steps} 0\n")).join("");
    let certificate = header(300, &format!("1/1{}", "0".repeat(90_000)), row, 50, "0") + &stages;
    let run = crate::support::Folder::new().with("proof", certificate).evpo("verify proof --time-limit 0.2");
    assert!(run.exits(3).is_empty() && run.stderr.contains("time limit"), "{run:?}");
}
