//! `evpo solve` gives the known values, under every option.

use serde_json::{Value, json};

use super::{COSTLY_GUESS, SEEN_COIN, per_action};
use crate::support::{Folder, evpo};

fn solve(line: &str) -> Value {
    evpo(&format!("solve {line} --format json")).json(0)
}

fn solve_file(model: &str, line: &str) -> Value {
    Folder::new().with("model", model).evpo(&format!("solve model {line} --format json")).json(0)
}

#[test]
fn the_json_has_the_fields_that_scripts_rely_on() {
    let solution = solve("t-maze");
    let down = json!({"name": "down", "q": "5", "q_blind": {"1": "5", "inf": "0"}, "eqpo": {"1": "0", "inf": "5"},
                      "verdict": "purely-epistemic"});
    assert_eq!(solution["actions"][2], down);
    let expected = json!({"format_version": 1, "horizon": 10, "v": "5", "v_blind": {"1": "5", "inf": "0"},
                          "evpo": {"1": "0", "inf": "5"}, "optimal": ["down"], "possibly_optimal": [], "stop": null,
                          "belief": {"x1y2-goal-x0y2": "1/2", "x1y2-goal-x2y2": "1/2"}});
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&solution[field], value, "{field}"));
    let provenance = &solution["provenance"];
    assert_eq!(provenance["evpo_version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(provenance["model_hash"], evpo::load("t-maze", &Default::default()).unwrap().hash());
    assert_eq!(provenance["repairs"], json!({"rows": 0, "largest_change": "0"}));
}

#[test]
fn the_grid_worlds_have_their_known_tables() {
    let (epistemic, pragmatic) = ("- - purely-epistemic - -", "purely-pragmatic purely-pragmatic - - -");
    for (line, expected) in [
        ("t-maze", ["4 -3/2 5 -3/2 4", "4 -3/2 5 -3/2 4", "0 -9/2 0 -9/2 0", epistemic]),
        ("t-maze --history down:x1y1", ["4 4 6 4 5", "4 4 5 4 5", "0 0 0 0 0", epistemic]),
        ("t-maze --history down:x1y1,down:cue-right", ["7 7 6 5 6", "7 7 6 5 6", "7 7 6 5 6", pragmatic]),
        ("invisible-goal", ["4 4 3 3 3", "4 4 3 3 3", "7/3 7/3 2 2 2", "mixed mixed - - -"]),
    ] {
        let solution = solve(line);
        let found = ["/q", "/q_blind/1", "/q_blind/inf", "/verdict"].map(|field| per_action(&solution, field));
        assert_eq!(found, expected, "{line}");
    }
}

#[test]
fn going_down_the_t_maze_loses_value_with_each_missed_observation() {
    let down = &solve("t-maze --blind 6,5,4,3,2,1,0,1")["actions"][2];
    assert_eq!(down["q"], "5");
    assert_eq!(down["q_blind"].to_string(), r#"{"1":"5","2":"4","3":"3","4":"2","5":"1","6":"0"}"#);
    for horizon in 6..=13 {
        let actions = &solve(&format!("t-maze -H {horizon} --blind none"))["actions"];
        assert_eq!(
            [&actions[2]["q"], &actions[0]["q"]],
            [5, 6].map(|less| json!((horizon - less).to_string())).each_ref()
        );
    }
}

#[test]
fn the_spikes_in_invisible_goal_come_from_the_receding_horizon() {
    let steps = ["up:x0y1", "up:x0y2", "up:x0y3", "right:x1y3", "right:x2y3", "right:x3y3"];
    let evpo_along_the_path = |countdown: usize| {
        let at =
            |t: usize| solve(&format!("invisible-goal -H {} --history '{}'", 10 - countdown * t, steps[..t].join(",")));
        json!((0..=steps.len()).map(|t| at(t)["evpo"]["inf"].clone()).collect::<Vec<_>>())
    };
    assert_eq!(evpo_along_the_path(0), json!(["5/3", "7/3", "3", "2", "5/2", "3", "0"]));
    assert_eq!(evpo_along_the_path(1), json!(["5/3", "5/3", "5/3", "1/2", "1/2", "1/2", "0"]));
}

#[test]
fn the_noisy_models_have_their_known_values() {
    assert_eq!(solve("tiger -H 3")["v"], "11549/5000");
    let tiger = solve("tiger -H 5");
    assert_eq!(tiger["v"], "4420953909/1600000000");
    assert_eq!(tiger["actions"][0]["q_blind"]["1"], "90338177/128000000");
    assert_eq!(solve("noisy-grid -H 4")["actions"][0]["q"], "2909691426327/4605316000000000");
    assert_eq!(per_action(&solve("noisy-grid --set sigma=1/100"), "/q"), "2 2 1 1 1");
}

#[test]
fn a_verdict_needs_q_forever_unless_all_actions_tie() {
    let sighted = solve("t-maze --blind none");
    assert_eq!((&sighted["optimal"], &sighted["evpo"]), (&json!(["down"]), &json!({})));
    assert_eq!(per_action(&sighted, "/verdict"), "- - - - -");
    assert_eq!(per_action(&solve("t-maze -H 1 --blind none"), "/verdict"), ["indifferent"; 5].join(" "));
}

#[test]
fn a_cost_model_is_shown_in_costs_and_its_epistemic_values_are_savings() {
    // After a hint the belief is (3/4, 1/4) or (9/10, 1/10) and (1/2, 1/2) in the ratio 5:3.
    let solution = solve_file(COSTLY_GUESS, "-H 3 --belief left=0.75,right=0.25");
    assert_eq!(per_action(&solution, "/q"), "105/16 185/16");
    assert_eq!(per_action(&solution, "/q_blind/inf"), "15/2 25/2");
    assert_eq!(per_action(&solution, "/eqpo/inf"), "15/16 15/16");
    assert_eq!(per_action(&solution, "/verdict"), "purely-pragmatic -");
    assert_eq!((&solution["v"], &solution["evpo"]["inf"]), (&json!("105/16"), &json!("15/16")));
}

#[test]
fn the_start_options_apply_in_order() {
    let folder = Folder::new().with("model", COSTLY_GUESS);
    let line = "solve model -H 2 --belief left=1/10,right=9/10 --observe left --history say-left:left --format json";
    let solution = folder.evpo(line).json(0);
    assert_eq!((&solution["belief"], &solution["horizon"]), (&json!({"left": "1/2", "right": "1/2"}), &json!(2)));
}

#[test]
fn a_rounded_belief_is_repaired_and_recorded_or_else_refused() {
    let line = "tiger -H 1 --belief tiger-left=0.333333,tiger-right=0.666666";
    let solution = solve(line);
    assert_eq!(solution["belief"]["tiger-left"], "1/3");
    assert_eq!(solution["provenance"]["repairs"], json!({"rows": 1, "largest_change": "1/1500000"}));
    assert!(evpo(&format!("solve {line}")).ok().contains("1 row repaired, largest change 1/1500000"));
    evpo(&format!("solve {line} --strict")).refused(&["--belief", "0.999999"]);
}

#[test]
fn a_horizon_counts_rewards_before_the_terminal_value() {
    let model = "discount: 1 states: 1 actions: 1 observations: 1 T: * identity O: * uniform R: * : * : * : * 1";
    let folder = Folder::new().with("model", model).with("end.alpha", "0\n8\n");
    let line = |horizon| format!("solve model -H {horizon} --discount 1/2 --terminal-values end.alpha --format json");
    assert_eq!([1, 2].map(|horizon| folder.evpo(&line(horizon)).json(0)["v"].clone()), ["5", "7/2"]);
}

#[test]
fn the_backup_uses_the_next_state() {
    let swap = "states: a b actions: go observations: 1 start: a T: go 0 1 1 0 O: * uniform R: * : b : * : * 1";
    assert_eq!([1, 2, 3].map(|horizon| solve_file(swap, &format!("-H {horizon}"))["v"].clone()), ["0", "1", "1"]);
}

#[test]
fn an_action_gets_its_true_q_however_bad() {
    let solution = solve("tiger -H 2 --set wrong-reward=-1e30 --discount 1");
    assert_eq!(per_action(&solution, "/q"), "-2 -499999999999999999999999999996 -499999999999999999999999999996");
}

#[test]
fn a_history_with_an_impossible_observation_lists_the_possible_ones() {
    evpo("solve t-maze --history down:x1y1,down:x0y0").refused(&["step 2", "`x0y0`", "cue-left, cue-right"]);
    evpo("solve tiger --observe tiger-left").refused(&["--observe", "depend on the action"]);
}

#[test]
fn a_fully_observed_variable_is_seen_before_the_first_action() {
    let solution = solve_file(SEEN_COIN, "-H 2");
    let [heads, tails] = [0, 1].map(|case| &solution["cases"][case]);
    assert_eq!((&heads["probability"], per_action(heads, "/q")), (&json!("1/4"), "3 2".to_owned()));
    assert_eq!((&tails["probability"], per_action(tails, "/q")), (&json!("3/4"), "2 5".to_owned()));
    assert_eq!([&solution["v"], &solution["v_blind"]["inf"], &solution["evpo"]["1"]], ["9/2", "4", "1/2"]);

    let folder = Folder::new().with("coin", SEEN_COIN);
    let text = folder.evpo("solve coin -H 2");
    for words in ["having seen heads", "having seen tails", "Weighted means: V = 9/2"] {
        assert!(text.ok().contains(words), "{words}: {}", text.stdout);
    }
    assert!(
        folder.evpo("solve coin -H 2 --format csv").ok().contains("\ntails,3/4,say-tails,5,9/2,9/2,1/2,1/2,optimal,")
    );
    folder.evpo("solve coin -H 2 --certificate proof").refused(&["one belief", "2 fully observed cases"]);
    assert!(!folder.path("proof").exists());
}

#[test]
fn a_certificate_changes_no_output_and_is_accepted() {
    let folder = Folder::new();
    assert_eq!(folder.evpo("solve tiger --format csv --certificate proof").ok(), evpo("solve tiger --format csv").ok());
    evpo::checker::check(folder.read("proof").as_bytes(), 1 << 30).unwrap();
    folder.evpo("solve tiger --certificate missing/proof").refused(&["cannot write missing/proof"]);
}

#[test]
fn stats_name_the_engine_that_did_the_work_and_change_no_output() {
    for (horizon, used, unused) in [(8, "exact-search", "belief-graph"), (500, "belief-graph", "exact-search")] {
        let run = evpo(&format!("solve tiger -H {horizon} --stats"));
        assert!(run.stderr.contains(used) && !run.stderr.contains(unused), "{}", run.stderr);
        assert_eq!(run.stdout, evpo(&format!("solve tiger -H {horizon}")).ok());
    }
}

#[test]
fn an_exported_model_solves_the_same() {
    let options = "--set accuracy=2/3 --discount 0.9";
    let original = solve(&format!("tiger -H 4 {options}"));
    let folder = Folder::new().with("piped", evpo(&format!("export tiger {options}")).ok());
    assert_eq!(folder.evpo(&format!("export tiger {options} --out tiger.json")).ok(), "");
    assert!(folder.read("tiger.json").starts_with('{'));
    for file in ["piped", "tiger.json"] {
        let copy = folder.evpo(&format!("solve {file} -H 4 --format json")).json(0);
        assert_eq!(copy["actions"], original["actions"]);
        assert_eq!(copy["provenance"]["model_hash"], original["provenance"]["model_hash"]);
    }
    assert!(evpo(&format!("export tiger {options} --rounded")).ok().contains("0.6666666666666666"));
    folder.evpo("export tiger --rounded --out tiger.json").refused(&["--rounded"]);
    assert!(folder.read("tiger.json").contains("2/3"), "a failed export leaves the old file");
}
