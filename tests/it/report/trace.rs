use serde_json::Value;

use super::{column, rows};
use crate::support::{Folder, evpo};

const CORNERS: &str = "trace invisible-goal --state x0y0-goal-x3y0 --actions up,up,up,right,right,right,down --steps 7";

/// The field at `pointer` of every step.
fn along(trace: &Value, pointer: &str) -> String {
    let text = |field: &Value| field.as_str().map_or(field.to_string(), str::to_owned);
    let steps = trace["steps"].as_array().unwrap().iter();
    steps.map(|step| text(step.pointer(pointer).unwrap())).collect::<Vec<_>>().join(" ")
}

fn trace(line: &str) -> Value {
    evpo(&format!("{line} --format json")).json(0)
}

#[test]
fn the_spikes_come_from_the_receding_horizon() {
    let (receding, countdown) = (trace(CORNERS), trace(&format!("{CORNERS} --countdown")));
    assert_eq!(along(&receding, "/evpo/inf"), "5/3 7/3 3 2 5/2 3 0");
    assert_eq!(along(&receding, "/horizon"), "10 10 10 10 10 10 10");
    assert_eq!(along(&countdown, "/evpo/inf"), "5/3 5/3 5/3 1/2 1/2 1/2 0");
    assert_eq!(along(&countdown, "/horizon"), "10 9 8 7 6 5 4");
}

#[test]
fn entropy_is_in_nats_and_marked_as_approximate() {
    let entropies = along(&trace(CORNERS), "/entropy/approximate");
    for (found, goals) in entropies.split(' ').zip([3.0f64, 3.0, 3.0, 2.0, 2.0, 2.0, 1.0]) {
        assert!((found.parse::<f64>().unwrap() - goals.ln()).abs() < 1e-15, "{entropies}");
    }
    for format in ["table", "csv", "markdown"] {
        assert!(evpo(&format!("{CORNERS} --format {format}")).ok().contains("≈1.09861"));
    }
}

#[test]
fn the_optimal_agent_visits_the_cue_and_then_the_goal() {
    let trace = trace("trace t-maze --state x1y2-goal-x0y2 --steps 6");
    assert_eq!(along(&trace, "/action"), "down down up up left up");
    assert_eq!(along(&trace, "/observation"), "x1y1 cue-left x1y1 x1y2 x0y2 x0y2");
    assert_eq!(along(&trace, "/v"), "5 6 7 8 9 10");
    assert!(along(&trace, "/label").starts_with("purely-epistemic purely-epistemic purely-pragmatic"));
    assert_eq!(along(&trace, "/loss"), "0 0 0 0 0 0");
}

#[test]
fn a_recorded_history_gets_a_label_and_a_loss_for_each_action() {
    let seen = trace("trace t-maze --replay right:x2y2,left:x1y2,down:x1y1,down:cue-right,down:cue-right");
    assert_eq!(along(&seen, "/label"), "suboptimal mixed purely-epistemic purely-epistemic suboptimal");
    assert_eq!(along(&seen, "/loss"), "13/2 0 0 0 1");
    assert_eq!(along(&seen, "/state"), "null null null null null");
    assert_eq!(along(&trace("trace invisible-goal --replay right:x1y0 --blind none"), "/label"), "mixed");
    assert_eq!(along(&trace("trace t-maze -H 1 --replay up:x1y2"), "/label"), "indifferent");
}

#[test]
fn for_costs_the_loss_is_the_extra_cost() {
    let model = "values: cost\nstates: s\nactions: cheap dear\nobservations: o\nT: * identity\nO: * uniform\n\
                 R: cheap : * : * : * 1\nR: dear : * : * : * 4\n";
    let folder = Folder::new().with("m.pomdp", model);
    let seen = folder.evpo("trace m.pomdp -H 2 --replay dear:o,cheap:o --format json").json(0);
    assert_eq!([along(&seen, "/loss"), along(&seen, "/label")], ["3 0", "suboptimal purely-pragmatic"]);
}

#[test]
fn a_seed_fixes_the_episode_and_its_history_replays_to_the_same_values() {
    let simulate = |seed: u8| trace(&format!("trace tiger -H 3 --steps 12 --seed {seed}"));
    let first = simulate(1);
    assert_eq!(first, simulate(1));
    assert_ne!(along(&first, "/observation"), along(&simulate(2), "/observation"));
    let (actions, observations) = (along(&first, "/action"), along(&first, "/observation"));
    let history: Vec<_> = actions.split(' ').zip(observations.split(' ')).map(|(a, o)| format!("{a}:{o}")).collect();
    let replayed = trace(&format!("trace tiger -H 3 --replay {}", history.join(",")));
    for field in ["/belief", "/actions", "/label"] {
        assert_eq!(along(&replayed, field), along(&first, field));
    }
}

#[test]
fn the_noisy_grid_truly_starts_in_its_corner() {
    for seed in 0..8 {
        assert_eq!(along(&trace(&format!("trace noisy-grid -H 1 --seed {seed}")), "/state"), "x0y0");
    }
}

#[test]
fn csv_has_a_row_for_each_step_and_action() {
    let run = evpo("trace t-maze --steps 2 --format csv");
    assert_eq!(column(run.ok(), "q"), "4 -3/2 5 -3/2 4 4 4 6 4 5");
    assert_eq!(column(run.ok(), "eqpo_inf"), "4 3 5 3 4 4 4 6 4 5");
    assert_eq!(rows(run.ok())[5]["belief"], "x1y1-goal-x0y2=1/2,x1y1-goal-x2y2=1/2");
}

#[test]
fn a_limit_gives_enclosures_and_no_false_label() {
    let trace = evpo("trace noisy-grid --steps 2 --work-limit 1 --format json").json(3);
    assert_eq!(trace["stop"], "work-limit");
    assert!(trace["steps"][0]["v"]["lower"].is_string());
    assert_eq!(trace["steps"][0]["label"], "undecided");
}

#[test]
fn bad_episodes_are_refused() {
    evpo("trace t-maze --replay down:x1y1,down:x1y1").refused(&["step 2", "cue-left"]);
    evpo("trace t-maze --replay ''").refused(&["has 0"]);
    evpo("trace t-maze --state x0y0-goal-x0y2").refused(&["rules out", "x1y2-goal-"]);
    evpo("trace t-maze --actions dwon").refused(&["--actions", "did you mean `down`"]);
    evpo("trace t-maze --countdown --steps 11").refused(&["at least 11"]);
    evpo("trace t-maze --steps 1 --actions up,up").refused(&["2 actions"]);
    evpo("trace t-maze --steps 1000000000").refused(&["100000"]);
    evpo("trace t-maze --replay up:x1y2 --seed 1").refused(&["--seed"]);
}

#[test]
fn a_last_action_needs_no_observation() {
    let replay =
        |history: &str| crate::support::evpo(&format!("trace tiger -H 3 --countdown --replay {history} --format json"));
    let [mut whole, open] = ["open-right:tiger-left", "open-right"]
        .map(|last| replay(&format!("listen:tiger-left,listen:tiger-left,{last}")).json(0));
    whole["steps"][2]["observation"].take();
    assert_eq!(open, whole);
    replay("listen,listen:tiger-left").refused(&["`listen` has no observation"]);
    crate::support::evpo("solve tiger --history listen").refused(&["`listen` has no observation"]);
}
