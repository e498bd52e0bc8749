//! Each form of the `.pomdp` format, and each fault.

use evpo::{Action, Blind, Index, LoadOptions, Sense, State, load, read_model};

use super::{LAMP, assert_fails, assert_refused, dense, edit, number, q, read, rewards};

#[test]
fn tables_have_their_stated_axes() {
    let model = read(LAMP);
    assert_eq!((model.discount(), model.sense(), model.default_horizon()), (number("9/10"), Sense::Reward, None));
    assert_eq!(dense(model.transition(State::new(1), Action::new(1)), 2), "7/10 3/10");
    assert_eq!(dense(model.emission(Action::new(1), State::new(0)), 3), "3/5 2/5 0");
    assert_eq!(rewards(&model), "0 3 -1 -1");
}

#[test]
fn other_spellings_give_the_same_model() {
    for (old, new) in [
        ("discount: 0.9", "DISCOUNT : 9e-1"),
        ("values: reward", "Values: Rewards"),
        ("values: reward", ""),
        ("T: wait\n1 0\n0.1 0.9", "t:wait IDENTITY T:wait:on .1 9/10"),
        ("T: wait\n1 0\n0.1 0.9", "T: * : * : * 0.0 T: wait : off : off : 1. T:0:1:0 0.1 T:0:on:1 0.9"),
        ("O: * : off\n0.6 0.4 0", "O:* uniform O:*:off:*0 O:*:off:dark 0.6#remark\nO:*:off:dim 0.4"),
        ("* : * -1", "* : * - 1"),
        ("* : * -1", "* : * : -1"),
        ("* : * -1", "* -1 -1 -1"),
        ("* : * : * -1", "*\n-1 -1 -1\n-1 -1 -1"),
    ] {
        assert_eq!(read(edit(LAMP, old, new)), read(LAMP), "{new}");
    }
    let (preamble, tables) = LAMP.split_at(LAMP.find("T:").unwrap());
    let reversed: Vec<_> = preamble.lines().rev().collect();
    assert_eq!(read(reversed.join("\n") + "\n" + tables), read(LAMP));
}

#[test]
fn names_indices_or_both_solve_the_same() {
    for discount in ["0.9", "1"] {
        let named = edit(LAMP, "0.9", discount);
        let both = named.replace(": wait\n", ": 0\n").replace(": on", ": 1");
        let counted = both.replace("off on", "2").replace("wait flip", "2").replace("dark dim bright", "3");
        let counted = counted.replace("off", "0").replace("wait", "0").replace("flip", "1");
        let values = [named, both, counted].map(|text| q(&read(text), 4, Blind::NEVER));
        assert_eq!([&values[1], &values[2]], [&values[0]; 2]);
    }
}

#[test]
fn names_that_are_numbers_are_never_mistaken_for_positions() {
    let text = "states: 1 2 3 actions: go T: go identity R: go : 1 : * 7";
    assert_eq!(rewards(&read(text)), "7 0 0");
    assert_refused(edit(text, ": 1 :", ": 0 :"), &["unknown state `0`"]);
}

#[test]
fn names_may_be_in_any_script_or_be_keywords() {
    let model = read("states: 左 2nd R start actions: T T: T identity R: T : R : * 1 R: T : 左 : * 2");
    assert_eq!(rewards(&model), "2 0 1 0");
}

#[test]
fn each_form_of_start() {
    for (start, expected) in [
        ("", "1/3 1/3 1/3"),
        ("start: Uniform", "1/3 1/3 1/3"),
        ("start:\n0 0.4 0.6", "0 2/5 3/5"),
        ("start: b", "0 1 0"),
        ("start: 2", "0 0 1"),
        ("start: c a", "1/2 0 1/2"),
        ("start include: 0 b b", "1/2 1/2 0"),
        ("start exclude : a", "0 1/2 1/2"),
    ] {
        let model = read(format!("states: a b c actions: go\n{start}\nT: go identity T: go : b reset"));
        assert_eq!(dense(model.start(), 3), expected, "{start}");
        assert_eq!(model.transition(State::new(1), Action::new(0)), model.start());
    }
}

#[test]
fn a_missing_discount_is_one_and_noted_until_overridden() {
    let model = read(edit(LAMP, "discount: 0.9", ""));
    assert_eq!(model.discount(), number("1"));
    assert!(model.notes()[0].contains("no discount"));
    assert!(model.with_discount(0.5).unwrap().notes().is_empty());
}

#[test]
fn the_defects_of_other_readers_are_absent() {
    assert_eq!(rewards(&read(format!("{LAMP} R: wait : on\n0 0 0\n0 0 0"))), "0 0 -1 -1");
    assert_eq!(rewards(&read(edit(LAMP, "* 3", "* 3000000000"))), "0 3000000000 -1 -1");
    let tiny = read(edit(LAMP, "1 0", "0.999999999999 1e-12"));
    assert_eq!(tiny.transition(State::new(0), Action::new(0)).probability(State::new(1)), number("1e-12"));
}

#[test]
fn an_mdp_shows_the_state_reached() {
    let head = "states: a b actions: go start: b T: go 0.5 0.5 1 0";
    let pomdp = read(edit(head, "start", "observations: a b start") + " O: go identity R: go : a : b : * 4");
    for reward in ["R: go : a : b 4", "R: go : a : b : 4", "R: go : a : b : * 4", "R: go : a 0 4", "R: go 0 4 0 0"] {
        assert_eq!(read(format!("{head} {reward}")), pomdp, "{reward}");
    }
    assert_refused(format!("{head} O: go identity"), &["no observations are declared"]);
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (old, new, parts) in [
        (
            "observations",
            "obsevrations",
            &["test:5:", "unknown keyword `obsevrations`", "did you mean `observations`"][..],
        ),
        ("start: 0.25 0.75", "atom 0: dark", &["test:6:", "unknown keyword `atom`"]),
        ("start: 0.25 0.75", "start uniform", &["test:6:", "colon after `start`"]),
        ("discount", "The lamp\ndiscount", &["test:1:", "needs `#`"]),
        ("0.9", "1.1", &["test:1:", "discount 1.1"]),
        ("0.9", "0,9", &["test:1:", "`0,9`", "decimal point"]),
        ("reward", "rewrad", &["test:2:", "did you mean `reward`"]),
        ("values: reward", "discount: 1", &["test:2:", "`discount` is given twice"]),
        ("off on", "off, on", &["test:3:", "only spaces"]),
        ("off on", "off on off", &["test:3:", "two states are named `off`"]),
        ("off on", "0", &["test:3:", "at least one state"]),
        ("off on", "2.5", &["test:3:", "not a number of states"]),
        ("actions: wait flip", "", &["`actions:` is missing"]),
        ("0.25 0.75", "0 0", &["test:6:", "start belief", "no mass"]),
        ("start: 0.25 0.75", "start exclude: off on", &["test:6:", "start belief", "no mass"]),
        ("0.25 0.75", "0.25 0.25 0.5", &["test:6:", "3 numbers for 2 states"]),
        ("0.25 0.75", "0,25 0,75", &["test:6:", "decimal point"]),
        ("T: flip", "T: Flip", &["test:10:", "did you mean `flip`"]),
        ("T: flip", "T: 2", &["test:10:", "no action 2"]),
        ("0.1 0.9", "0.1", &["test:9:", "expected 2 × 2 numbers, found 3"]),
        ("0.1 0.9", "0.1 0.9 0", &["test:9:", "too many numbers"]),
        ("0.7 0.3", "0.7 0.2", &["test:12:", "transition row for action `flip` and state `on` sums to 0.9"]),
        ("0.7 0.3", "1.3 -0.3", &["test:12:", "negative probability -0.3"]),
        ("O: * : on", "O: wait : on", &["observation row for action `flip` and state `on` is missing"]),
        ("O: * : off\n0.6 0.4 0", "O: * identity", &["test:13:", "as many observations as states"]),
        ("* : * 3", "* : *", &["test:17:", "without its number"]),
        (": on : * : * 3", "3", &["test:17:", "a colon and a state"]),
        ("R: flip", "states: 2 R: flip", &["test:18:", "before the first table"]),
    ] {
        assert_refused(edit(LAMP, old, new), parts);
    }
    assert_refused("states: 2 actions: 1 T: 0 reset start: 1", &["after a `reset`"]);
    assert_refused(" \n", &["empty"]);
    assert_refused(b"\x1f\x8b\x08\0", &["not UTF-8 text"]);
}

#[test]
fn files_are_found_or_their_neighbours_suggested() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lamp.pomdp"), LAMP).unwrap();
    let open = |name| load(folder.path().join(name), &LoadOptions::default());
    assert_eq!(open("lamp.pomdp").unwrap().name(), "lamp.pomdp");
    assert_fails(open("lamp.pomp"), &["no such file", "did you mean `lamp.pomdp`"]);
    let options = LoadOptions { set: vec![("size".into(), "2".into())], strict: false };
    assert_fails(read_model("lamp", LAMP, &options), &["only a built-in"]);
}
