//! `--exec`, with programs that work and programs that do not.

use serde_json::{Value, json};

use crate::support::{Folder, Run};

fn run(script: &str, options: &str) -> (Run, Folder) {
    let folder = Folder::new().with("solver.sh", script);
    (folder.evpo(&format!("audit tiger -H 3 --exec 'sh solver.sh' --format json {options}")), folder)
}

fn answering(answer: &str) -> String {
    format!("while read -r question; do echo \"$question\" >> asked; echo '{answer}'; done")
}

#[test]
fn a_program_is_asked_once_at_each_belief() {
    let (audit, folder) = run(&answering(r#"{"action": "listen"}"#), "");
    assert_eq!(audit.json(0)["regret"], "51623/10000");
    let asked: Vec<Value> = folder.read("asked").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(asked.len(), 6);
    let second = json!({
        "belief": {"tiger-left": 0.85, "tiger-right": 0.15}, "steps_left": 2, "history": [["listen", "tiger-left"]],
        "exact_belief": {"tiger-left": "17/20", "tiger-right": "3/20"}, "actions": ["listen", "open-left", "open-right"],
    });
    assert_eq!(asked[1], second);
    assert_eq!(run(&answering(r#"{"action": 0}"#), "--by-history").0.json(0)["beliefs_audited"], 7);
}

#[test]
fn estimates_and_probabilities_are_answers() {
    let estimates = r#"{"q": [0.1234567890123456789012, null, -1], "q_inf": {"listen": "-1141/400"}, "visits": 9}"#;
    let audit = run(&answering(estimates), "").0.json(0);
    assert_eq!(audit["regret"], "51623/10000");
    assert_eq!(audit["value_error"]["q_inf"]["worst_at"]["estimate"], "-1141/400");
    // Without ever listening, each step is worth −45.
    let audit = run(&answering(r#"{"probabilities": {"open-left": 0.3333333, "open-right": 0.6666666}}"#), "").0;
    assert_eq!(audit.json(0)["policy_value"], "-10269/80");
}

#[test]
fn nonsense_and_death_are_clear_errors() {
    for (script, words) in [
        (answering("Loading model..."), &["at the start", "`Loading model...` is not a JSON object"][..]),
        (answering(r#"{"action": "lisen"}"#), &["did you mean `listen`"]),
        (answering(r#"{"act": "listen"}"#), &["no action and no estimate"]),
        (answering(r#"{"q": {"listen": NaN}}"#), &["not finite"]),
        (answering(r#"{"q": [1, 2]}"#), &["a list of 3"]),
        (answering(r#"{"probabilities": [0.5, 0.2, 0.2]}"#), &["sums to 0.9"]),
        ("read -r q; echo '{\"action\": 0}'; exit 7".into(), &["after listen:tiger-left", "exit status: 7"]),
        ("no-such-solver".into(), &["127", "without answering"]),
    ] {
        run(&script, "").0.refused(words);
    }
}

#[test]
fn a_hung_program_is_ended_with_all_that_it_started() {
    // `run` reads standard error to its end, so it returns only when no process holds that pipe.
    let script = "trap '' TERM; sleep 1000 & sleep 1000";
    run(script, "--answer-timeout 0.1").0.refused(&["gave no answer", "flush"]);
    let stopped = run(script, "--time-limit 0.2").0.json(3);
    assert!(stopped["notes"][0].as_str().unwrap().contains("gave no answer"));
    assert!(stopped["regret"]["upper"].is_string());
}

#[test]
fn answers_that_may_be_out_of_step_void_the_audit() {
    let listen = r#"echo '{"action": "listen"}'"#;
    let twice = run(&format!("while read -r question; do {listen}; {listen}; done"), "").0;
    twice.refused(&[" left", "more lines"]);
    let together = r#"while read -r question; do printf '{"action": 0}\n{"action": 0}\n'; done"#;
    run(together, "").0.refused(&["at the start", "more lines"]);
    run(&format!("while read -r question; do {listen}; done; {listen}"), "")
        .0
        .refused(&["with 1 step left", "more lines"]);
    let farewell = run(&format!("while read -r question; do {listen}; done; echo bye"), "").0;
    assert_eq!(farewell.json(0)["regret"], "51623/10000");
}
