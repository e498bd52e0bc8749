//! `evpo describe` gives sizes, values of information and observability.

use serde_json::{Value, json};

use super::{COSTLY_GUESS, assert_encloses};
use crate::support::{Folder, evpo};

fn describe(line: &str) -> Value {
    evpo(&format!("describe {line} --format json")).json(0)
}

#[test]
fn the_built_in_models_have_their_known_ranks() {
    for (model, ranks, counts_pairs) in [
        ("t-maze", &[10, 13, 16, 18][..], false),
        ("invisible-goal", &[19, 25, 34, 44, 48], false),
        ("noisy-grid", &[25], false),
        ("tiger", &[2], true),
    ] {
        let expected =
            json!({"ranks": ranks, "revealing_steps": ranks.len(), "counts_pairs": counts_pairs, "stop": null});
        assert_eq!(describe(model)["observability"], expected, "{model}");
    }
    assert!(evpo("describe tiger").ok().contains("1 action-observation pair"));
    assert!(evpo("describe tiger --set accuracy=1/2").ok().contains("no m is weakly revealing"));
}

#[test]
fn one_stage_evpo_needs_observations_that_ignore_the_action() {
    let tiger = describe("tiger -H 2");
    assert_eq!(tiger["one_stage"], json!({"ev": "-1", "ev_pi": "10", "evpi": "11", "ev_po": null, "evpo": null}));
    assert_eq!(tiger["ev_pi_over_horizon"], "39/2");
    let sizes = ["states", "actions", "observations", "transition_entries", "observation_entries"];
    assert_eq!(sizes.map(|size| &tiger[size]), [2, 3, 2, 10, 12]);
}

#[test]
fn information_saves_costs() {
    let guess = Folder::new().with("model", COSTLY_GUESS).evpo("describe model --format json").json(0);
    assert_eq!(guess["one_stage"], json!({"ev": "5", "ev_pi": "0", "evpi": "5", "ev_po": "5/2", "evpo": "5/2"}));
    assert_eq!(guess["ev_pi_over_horizon"], Value::Null, "a file has no horizon of its own");
}

const DYNAMICS: &str = "
T: stay 0.9 0.1 0  0 2/3 1/3  0 0 1
T: mend 1 0 0  0.8 0.2 0  0.5 0 0.5
R: stay : 0 : * 1/7  R: stay : 1 : * 2  R: stay : 2 : * -9  R: mend : * : * -1.5";

#[test]
fn seeing_the_state_is_worth_what_the_fully_observed_model_gives() {
    for (values, discount) in [("reward", "0.95"), ("cost", "1"), ("reward", "1/3")] {
        let mdp = format!("discount: {discount} values: {values} states: 3 actions: stay mend start: 1 {DYNAMICS}");
        let folder = Folder::new().with("mdp", mdp).with("end.alpha", "0\n1 -2 3\n\n0\n0 4 1/3\n");
        let run =
            |command: &str| folder.evpo(&format!("{command} mdp -H 12 --terminal-values end.alpha --format json"));
        let exact = &run("solve").json(0)["v"];
        assert_eq!(&run("describe").json(0)["ev_pi_over_horizon"], exact);
        for work in [0, 40, 100, 200] {
            assert_encloses(&run(&format!("describe --work-limit {work}")).json(3)["ev_pi_over_horizon"], exact);
        }
    }
}

#[test]
fn ranks_cut_short_by_a_limit_never_claim_that_no_m_exists() {
    let stopped = evpo("describe invisible-goal --work-limit 1000 --format json").json(3);
    let ranks = stopped["observability"]["ranks"].as_array().unwrap();
    assert_eq!(ranks[..], json!([19, 25, 34, 44]).as_array().unwrap()[..ranks.len()]);
    assert_eq!(stopped["observability"]["stop"], "work-limit");
    assert!(evpo("describe invisible-goal --work-limit 1000").exits(3).contains("unknown"));
}
