//! The output of real solvers.

use serde_json::Value;

use super::number;
use crate::support::{Folder, command, run};

fn audit(folder: &str, line: &str) -> Value {
    let corpus = std::env::var("EVPO_CORPUS").expect("EVPO_CORPUS names the corpus");
    run(command(&format!("audit {line} --format json")).current_dir(format!("{corpus}/{folder}")), "").json(0)
}

#[test]
#[ignore = "needs the corpus named by EVPO_CORPUS"]
fn every_policy_with_a_model_is_audited() {
    for (folder, line, regret) in [
        ("pomdpsolve_tiger", "tiger.95.POMDP -H 5 --alpha tiger.95-25239.alpha", "1499421803/1600000000"),
        ("pomdpsolve_tiger", "tiger.95.POMDP -H 5 --graph tiger.95-25239.pg", "1499421803/1600000000"),
        ("ros_tiger_alpha", "tiger.POMDP -H 5 --alpha tiger_cautious.alpha", "2851293159/1600000000"),
        ("sarsop_tiger", "tiger.pomdpx -H 5 --policy tiger.policy", "9501159/6400000"),
        ("sarsop_voicemail", "voicemail.pomdp -H 4 --policy voicemail.policy", "2393791/6400000"),
        ("sarsop_dialog", "prj1_2.pomdp -H 4 --policy prj1_2.policy", "114438034359/1250000000000"),
        ("generated_cost_save_all", "cost.pomdp -H 3 --alpha cost.alpha --all-beliefs --tolerance 1e-12", "0"),
        ("generated_cost_save_all", "cost.pomdp -H 3 --graph cost.pg --tolerance 1e-12", "0"),
    ] {
        assert_eq!(audit(&format!("policies/{folder}"), line)["regret"], regret, "{line}");
    }
}

#[test]
#[ignore = "needs the corpus named by EVPO_CORPUS"]
fn a_converged_value_is_close_to_the_infinite_horizon_optimum() {
    // The model is tiger, but for a drift of 1e-12. SARSOP's value is 19.3711, and the optimum 19.3713683….
    let audit = audit("policies/sarsop_julia", "model.pomdpx -H 5 --policy policy.out");
    let figure = |value: &Value| number(value.as_str().unwrap());
    let error = &audit["infinite_horizon"]["error"];
    let [lower, upper] = ["lower", "upper"].map(|end| figure(error.get(end).unwrap_or(error)));
    assert!(number("0.00026") < lower && upper < number("0.00028"));
    assert!((number("0.937138626")..number("0.937138628")).contains(&figure(&audit["regret"])));
}

#[test]
#[ignore = "needs the corpus named by EVPO_CORPUS"]
fn a_log_of_many_runs_is_read_once_its_depths_have_horizons() {
    let corpus = std::env::var("EVPO_CORPUS").expect("EVPO_CORPUS names the corpus");
    let log = std::fs::read_to_string(format!("{corpus}/solver-output/tiger_pouct_q.csv")).unwrap();
    let run = |table: &str| Folder::new().with("q.csv", table).evpo("audit tiger -H 3 --q q.csv --format json");
    run(&log).refused(&["`max_depth`", "steps_left"]);
    // pomdp-py's `max_depth`, the second column, is one less than the steps left.
    let steps_left = |row: &str| match row.split(',').nth(1).unwrap().parse::<usize>() {
        Ok(depth) => format!("{row},{}\n", depth + 1),
        Err(_) => format!("{row},steps_left\n"),
    };
    let audit = run(&log.lines().map(steps_left).collect::<String>()).json(0);
    assert_eq!(audit["beliefs_audited"], 57);
}
