//! Files from other tools, and exports for them.

use evpo::{Blind, Sense};
use itertools::Itertools;

use super::{LAMP, assert_fails, assert_refused, edit, q, read, rewards};
use crate::support::{Folder, evpo, input};

fn text_of(name: &str) -> String {
    std::fs::read_to_string(input(name)).unwrap()
}

#[test]
fn a_name_may_be_a_keyword_at_the_start_of_a_line() {
    let model = |states: &str| format!("states:\n{states}\nactions: 1\nobservations: 1\nT: * identity O: * uniform");
    for states in ["Goal\nStart", "goal\nstart", "a\nStart\nGoal", "a\nStart Goal", "a\nvalues\nb"] {
        assert_eq!(read(model(states)).states().names().join(" "), states.replace('\n', " "));
    }
    for states in ["a b\nstart a", "a b\nStart\n0.5 0.5", "a b\nStart uniform", "a b\nDiscount 0.9", "a\nValues cost"] {
        assert_refused(model(states), &["expected a colon"]);
    }
}

#[test]
fn pomdpx_needs_no_initial_belief() {
    let file = input("no-initial-belief.pomdpx");
    assert_eq!(evpo(&format!("solve {file} -H 1 --belief l --format json")).json(0)["optimal"][0], "L");
    assert!(evpo(&format!("solve {file} -H 1")).ok().contains("no initial belief"));
}

#[test]
fn a_refusal_names_its_cause() {
    assert_refused(text_of("star-for-dash.pomdpx"), &["found 4", "write a dash"]);
    let prism = "// A coin.\npomdp\nobservables seen endobservables\nmodule coin\n  seen : [0..1];\nendmodule\n";
    assert_refused(prism, &["PRISM"]);
    for place in ["<Description>x", "id=\"x"] {
        for text in [" & y", "&y;", " R&D"] {
            assert_refused(edit(&text_of("fully-observed.pomdpx"), place, &format!("{place}{text}")), &["`&amp;`"]);
        }
    }
    evpo(&format!("audit tiger -H 3 --policy {}", input("zmdp.policy"))).refused(&["ZMDP"]);
}

#[test]
fn a_model_that_is_too_large_is_refused_by_its_true_size() {
    let bits = |count: usize| {
        let bit = |at| format!(r#"<StateVar vnamePrev="x{at}" vnameCurr="y{at}"><NumValues>2</NumValues></StateVar>"#);
        format!("<pomdpx><Variable>{}</Variable></pomdpx>", (0..count).map(bit).join(""))
    };
    assert_refused(bits(25), &["33554432 states"]);
    assert_refused(bits(64), &["the states are past the limit"]);
}

#[test]
fn an_export_gives_a_long_integer_a_decimal_point() {
    for (reward, spelt) in [("2147483647", " 2147483647\n"), ("3000000000", " 3000000000.0\n"), ("-1e10", "000.0\n")] {
        let (model, mut export) = (read(edit(LAMP, "* 3", &format!("* {reward}"))), Vec::new());
        model.write_pomdp(&mut export).unwrap();
        assert!(String::from_utf8_lossy(&export).contains(spelt) && read(&export) == model, "{reward}");
    }
}

#[test]
fn a_rounded_export_has_rewards_in_place_of_costs() {
    let folder = Folder::new().with("costs", edit(LAMP, "reward", "cost")).with("end.alpha", "0\n2 2\n");
    let run = folder.evpo("export costs --terminal-values end.alpha --rounded");
    let export = read(run.ok());
    assert_eq!((export.sense(), rewards(&export)), (Sense::Reward, "0 -3 1 1".to_owned()));
    assert_eq!(q(&export, 1, Blind::NEVER), "-81/20 -4/5");
    for words in ["negative rewards", "terminal values"] {
        assert!(run.stderr.contains(words) && export.notes().concat().contains(words), "{run:?}");
    }
}

#[test]
fn a_rounded_export_says_what_other_solvers_will_miss() {
    let notices = |text: &str| read(text).rounded_export_notices().join(" ");
    assert_eq!(notices(LAMP), "");
    let pomdpx = text_of("fully-observed.pomdpx");
    assert_eq!(notices(&pomdpx), "");
    assert!(notices(&edit(&pomdpx, ">1 0<", ">0.5 0.5<")).contains("before the first action"));
    assert!(notices(&edit(LAMP, "0.6 0.4 0", "0.6 0.4 1e-400")).contains("exported as 0"));
    let mut export = Vec::new();
    assert_fails(read(edit(LAMP, "* 3", "* 1e400")).write_rounded_pomdp(&mut export), &["`wait` in `on`", "too large"]);
    assert!(export.is_empty());
}

#[test]
fn a_policy_for_the_rounded_export_is_audited_against_it() {
    let folder = Folder::new();
    folder.evpo(&format!("export {} --rounded -o m.pomdp", input("fully-observed.pomdpx"))).ok();
    let audit = folder.evpo(&format!("audit m.pomdp -H 3 --policy {} --format json", input("fully-observed.policy")));
    assert_eq!([&audit.json(0)["policy_value"], &audit.json(0)["regret"]], ["7/4", "0"]);
}
