//! `evpo verify`.

use serde_json::json;

use super::edited;
use super::rules::{COSTS, GUESS};
use crate::support::{Folder, command, run};

/// The model in [`COSTS`], less its terminal values.
const WAIT: &str = "discount: 0.5\nvalues: cost\nstates: a b\nactions: wait\nobservations: a b\n\
    T: wait identity\nO: wait identity\nR: wait : * : * : * 1\n";

fn verify(certificate: &str, options: &str) -> crate::support::Run {
    run(&mut command(&format!("verify - {options}")), certificate)
}

#[test]
fn prints_what_is_proved() {
    let run = verify(&edited(GUESS, "17/4 17/4", "4 9/2"), "");
    let words = run.ok().lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>();
    for line in
        ["Proved at horizon 3, discount 1/2", "left [4, 4.5] 7/2", "right 15/4 7/2", "Belief: left=1/2, right=1/2"]
    {
        assert!(words.iter().any(|found| found == line), "`{line}` is missing from\n{}", run.stdout);
    }
    let document = verify(COSTS, "--format json").json(0);
    assert_eq!(document["actions"], json!([{ "name": "wait", "q": "5", "q_blind": { "7": "7" } }]));
    assert_eq!((&document["sense"], &document["provenance"]), (&json!("cost"), &json!(null)));
}

#[test]
fn confirms_what_solve_reported_when_a_limit_stopped_it() {
    let folder = Folder::new();
    let solved =
        folder.evpo("solve noisy-grid --work-limit 1 --blind 2,inf --certificate run.cert --format json").json(3);
    let verified = folder.evpo("verify run.cert --model noisy-grid --format json").json(0);
    assert!(solved["actions"][0]["q"]["lower"].is_string());
    for (action, field) in itertools::iproduct!(0..5, ["name", "q", "q_blind"]) {
        assert_eq!(verified["actions"][action][field], solved["actions"][action][field]);
    }
    assert_eq!((&verified["belief"], &verified["provenance"]), (&solved["belief"], &solved["provenance"]));
}

#[test]
fn each_kind_of_fault_has_its_exit_code() {
    let false_claim = verify(&edited(COSTS, "5 5", "4 4"), "");
    assert_eq!(false_claim.exits(1), "");
    assert_eq!(false_claim.stderr, "rejected: -:23: the claim's upper bound is below what is proved\n");
    verify(&edited(COSTS, "end\n", ""), "").refused(&["-:27:", "cut short"]);
    verify(WAIT, "").refused(&["-:1:", "evpo-certificate"]);
    verify(COSTS, "--discount 1").refused(&["--model"]);
    Folder::new().evpo("verify absent.cert").refused(&["absent.cert"]);
    assert_eq!(verify(GUESS, "--memory-limit 1K").exits(3), "");
}

#[test]
fn the_model_must_match_in_every_part() {
    let against = |model: &str, terminal: &str| {
        let folder = Folder::new().with("wait.cert", COSTS).with("wait.pomdp", model).with("end.alpha", terminal);
        folder.evpo("verify wait.cert --model wait.pomdp --terminal-values end.alpha")
    };
    let terminal = "0\n8 16\n\n0\n16 8\n";
    assert!(against(WAIT, terminal).ok().contains("exactly the model given"));
    let edits = [
        ("0.5", "0.50000000000000000001", "its discount"),
        ("cost", "reward", "its sense"),
        ("states: a b", "states: b a", "its states"),
        ("observations: a b", "observations: a c", "its observations"),
        ("T: wait", "start: a\nT: wait", "its start belief"),
        ("T: wait identity", "T: wait 1 0 0.5 0.5", "T for action `wait` and state `b`"),
        ("O: wait identity", "O: wait uniform", "Z for action `wait` and state `a`"),
        ("* 1\n", "* -1\n", "R for action `wait` and state `a`"),
    ];
    let others = edits.map(|(old, new, part)| (against(&edited(WAIT, old, new), terminal), part)).into_iter().chain([
        (against(&WAIT.replace("wait", "rest"), terminal), "its actions"),
        (against(WAIT, "0\n8 16\n"), "its number of terminal vectors"),
        (against(WAIT, "0\n8 16\n\n0\n16 9\n"), "its terminal values"),
    ]);
    for (run, part) in others {
        assert_eq!(run.exits(1), "");
        assert!(run.stderr.contains(part), "{part}: {}", run.stderr);
    }
}

#[test]
fn a_name_cannot_control_the_terminal() {
    assert!(!verify(&edited(COSTS, "\"wait\"", r#""\u001b[2J\nwait""#), "").ok().contains(['\u{1b}']));
}
