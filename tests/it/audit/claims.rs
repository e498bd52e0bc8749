//! An audit says no more, and no less, than it knows.

use evpo::{Auditor, Error, Limits, Question, infinite_horizon_value};

use super::{builtin, number};
use crate::support::{Folder, evpo};

fn always_listening() -> Folder {
    Folder::new().with("listen.alpha", "listen\n-13.9 -13.9\n")
}

#[test]
fn an_audit_that_is_cut_short_gives_its_worst_figures_as_lower_bounds() {
    // The first three decisions are right, and the work ends before a wrong one.
    let line = "audit tiger -H 20 --alpha listen.alpha --values none --work-limit 300";
    let (table, json) =
        (always_listening().evpo(line), always_listening().evpo(&format!("{line} --format json")).json(3));
    assert_eq!((&json["partial"], &json["decision_loss"]["suboptimal"]), (&true.into(), &0.into()));
    for words in ["worst decision loss (at least)", &format!("Only {} beliefs", json["beliefs_audited"])] {
        assert!(table.exits(3).contains(words), "{table:?}");
    }
    assert!(!table.stdout.contains("Every choice is optimal"));
    assert_eq!(evpo("audit tiger -H 3 --agent qmdp --format json").json(0)["partial"], false);
}

#[test]
fn one_number_gives_no_diagnosis_and_a_long_history_is_shortened() {
    let run = |options: &str| always_listening().evpo(&format!("audit tiger -H 100 --alpha listen.alpha {options}"));
    let audit = run("--format json").json(0);
    assert_eq!(audit["hints"], serde_json::json!([]));
    assert_eq!(audit["decision_loss"]["worst_at"]["history"].as_array().unwrap().len(), 99);
    let table = run("");
    assert!(table.ok().contains("93 more steps") && table.stdout.lines().all(|line| line.len() < 400), "{table:?}");
    let decisions = |format| {
        always_listening().evpo(&format!("audit tiger -H 15 --alpha listen.alpha --decisions --format {format}"))
    };
    assert!(decisions("table").ok().contains("8 more steps") && !decisions("csv").ok().contains("more steps"));
}

#[test]
fn an_agent_whose_planning_is_cut_short_is_not_audited_on_a_guess() {
    let audit = evpo("audit noisy-grid --agent switching --work-limit 1e4 --format json").json(3);
    assert_eq!((&audit["beliefs_answered"], &audit["partial"]), (&0.into(), &true.into()));
}

#[test]
fn depths_that_differ_need_a_horizon_for_each_row() {
    let run = |table: &str| Folder::new().with("q.csv", table).evpo("audit tiger -H 2 --q q.csv --format json");
    run("belief,depth,listen\nuniform,1,-1.95\nuniform,0,-1\n").refused(&["q.csv:3", "`depth`", "steps_left"]);
    assert_eq!(
        run("belief,depth,listen\nuniform,1,-1.95\nuniform,1,-1.95\n").json(0)["value_error"]["q"]["worst"],
        "0"
    );
    assert_eq!(run("belief,depth,steps_left,listen\nuniform,0,1,-1\n").json(0)["value_error"]["q"]["worst"], "0");
}

#[test]
fn names_with_spaces_around_them_come_back_from_enumerate() {
    let model = evpo("export tiger --format json").stdout;
    let model = model.replace("open-left", " listen").replace("open-right", "listen ").replace("tiger-left", " left");
    let folder = Folder::new().with("m.json", model);
    let truth = folder.evpo("enumerate m.json -H 3 --format csv").stdout;
    let folder = folder.with("truth.csv", truth);
    assert_eq!(folder.evpo("audit m.json --q truth.csv --tolerance 0 --format json").json(0)["regret"], "0");
    let trace = folder.evpo("trace m.json -H 1 --actions ' listen' --state ' left' --format json").json(0);
    assert_eq!([&trace["steps"][0]["action"], &trace["steps"][0]["state"]], [" listen", " left"]);
}

#[test]
fn a_discount_near_1_still_gets_a_narrow_enclosure() {
    let tiger = builtin("tiger").with_discount("0.999").unwrap();
    let value = infinite_horizon_value(&tiger, tiger.start(), &Limits::work(20_000_000)).unwrap();
    assert!(value.contains(&number("45631615000/42192473")) && value.upper() - value.lower() < number("1"), "{value}");
}

#[test]
fn an_internal_error_in_a_policy_stays_one() {
    let audit = Auditor::new(&builtin("tiger"), 2).policy(&mut |_: &Question| Err(Error::internal("a breach")));
    assert!(audit.unwrap_err().is_internal());
    assert!(Error::from(std::io::Error::other(Error::internal("a breach in a streamed row"))).is_internal());
}
