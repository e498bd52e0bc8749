//! `-H inf` and `--precision`. A value there may be exact or enclosed, so these test containment and width.

use serde_json::{Value, json};

use super::{SEEN_COIN, assert_encloses, bounds};
use crate::support::{Folder, evpo};

const TIGER: &str = "4063900/209789";

#[track_caller]
fn assert_near(value: &Value, truth: &str, precision: &str) {
    assert_encloses(value, &json!(truth));
    let [lower, upper] = bounds(value);
    assert!(upper - lower <= evpo::parse_number(precision).unwrap(), "{value} is wider than {precision}");
}

#[test]
fn tiger_is_solved_to_the_default_precision() {
    let run = evpo("solve tiger -H inf --format json");
    let solution = run.json(0);
    assert_eq!([&solution["horizon"], &solution["optimal"]], [&json!("inf"), &json!(["listen"])]);
    assert_near(&solution["v"], TIGER, "1e-9");
    // A blind agent listens for ever.
    assert_near(&solution["v_blind"]["inf"], "-20", "1e-9");
    assert!(solution["stop"].is_null() || solution["stop"] == "precision");
    assert_eq!(run.stderr, "");
}

#[test]
fn infinity_has_several_spellings_and_one_in_every_format() {
    let table = evpo("solve tiger -H inf --blind none");
    assert!(table.ok().starts_with("tiger, horizon inf, discount 19/20"));
    for spelling in ["INF", "Infinity", "∞"] {
        assert_eq!(evpo(&format!("solve tiger -H {spelling} --blind none")).ok(), table.ok());
    }
    for (format, words) in [("csv", ",inf,"), ("markdown", "horizon inf"), ("latex", "horizon inf")] {
        assert!(evpo(&format!("solve tiger -H inf --blind none --format {format}")).ok().contains(words), "{format}");
    }
}

#[test]
fn start_cases_have_a_mean() {
    // Each toss is worth 2, but the first is worth 5/2.
    let folder = Folder::new().with("coin.pomdpx", SEEN_COIN);
    let cases = folder.evpo("solve coin.pomdpx -H inf --discount 1/2 --blind none --format json").json(0);
    assert_eq!([&cases["horizon"], &cases["cases"][1]["horizon"]], ["inf"; 2]);
    assert_near(&cases["v"], "9/2", "1e-9");
}

#[test]
fn reaching_the_precision_is_a_success() {
    let exact = evpo("solve tiger -H 30 --format json").json(0);
    for (horizon, truth) in [("30", exact["v"].as_str().unwrap()), ("inf", TIGER)] {
        let run = evpo(&format!("solve tiger -H {horizon} --precision 0.01 --format json"));
        assert_near(&run.json(0)["v"], truth, "0.01");
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn a_limit_that_comes_before_the_precision_is_reported() {
    for command in ["solve", "trace --steps 2"] {
        let run = evpo(&format!("{command} noisy-grid --discount 0.5 -H inf --work-limit 1e4 --format json"));
        assert_eq!(run.json(3)["stop"], "work-limit");
    }
}

#[test]
fn a_trace_recedes_for_a_default_length() {
    let trace = evpo("trace tiger -H inf --format json").json(0);
    let steps = trace["steps"].as_array().unwrap();
    assert!(steps.len() == 20 && steps.iter().all(|step| step["horizon"] == "inf" && step["loss"] == "0"));
    assert_near(&steps[0]["v"], TIGER, "1e-9");
    let replayed = evpo("trace tiger -H inf --replay open-left --format json").json(0);
    assert_eq!(replayed["steps"][0]["label"], "suboptimal");
    evpo("trace tiger -H inf --countdown").refused(&["cannot count down"]);
}

#[test]
fn without_a_discount_the_refusal_names_the_option() {
    for command in ["solve", "trace", "audit --agent qmdp"] {
        evpo(&format!("{command} t-maze -H inf")).refused(&["discount below 1", "--discount"]);
    }
}

#[test]
fn the_other_commands_need_a_finite_horizon() {
    for command in ["enumerate", "describe", "report --out results"] {
        for model in ["tiger", "t-maze"] {
            Folder::new().evpo(&format!("{command} {model} -H inf")).refused(&["needs a finite horizon"]);
        }
    }
}
