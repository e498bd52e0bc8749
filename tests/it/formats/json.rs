//! The JSON format.

use evpo::LoadOptions;

use super::{LAMP, assert_fails, assert_refused, edit, read};

/// The lamp in version 1 of the format, which every later release must open.
pub(super) const LAMP_JSON: &str = r#"{
  "format": "evpo-model", "version": 1, "values": "reward", "discount": 0.9,
  "states": ["off", "on"], "actions": ["wait", "flip"], "observations": ["dark", "dim", "bright"],
  "start": {"on": "3/4", "off": 0.25},
  "transitions": {"flip": [[0.2, 0.8], [0.7, 0.3]], "wait": {"off": {"off": 1}, "on": [1e-1, "0.9"]}},
  "emissions": [[[0.6, 0.4, 0], [0.1, 0.2, 0.7]], [[0.6, 0.4, 0], [0.1, 0.2, 0.7]]],
  "rewards": {"wait": {"on": 3}, "flip": [-1, -1]}
}"#;

#[test]
fn objects_and_arrays_mix_freely() {
    assert_eq!(read(LAMP_JSON), read(LAMP));
    let counted = r#"{"states": 1, "actions": 1, "observations": 1, "transitions": [[[1]]], "emissions": [[[1]]]}"#;
    assert_eq!(read(counted), read("states: 1 actions: 1 T: 0 identity"));
}

#[test]
fn a_json_number_is_never_a_float() {
    let long = "3.00000000000000000000000000001";
    assert_eq!(read(edit(LAMP_JSON, ": 3}", &format!(": {long}}}"))), read(edit(LAMP, "* 3", &format!("* {long}"))));
}

#[test]
fn rounded_rows_are_repaired_unless_strict() {
    let rounded = edit(LAMP_JSON, "[0.2, 0.8]", "[0.19999999999999996, 0.8]");
    assert_eq!((read(&rounded).repairs().rows(), read(&rounded)), (1, read(LAMP)));
    let strict = LoadOptions { strict: true, ..LoadOptions::default() };
    assert_fails(evpo::read_model("test", rounded, &strict), &["test:5:", "strict"]);
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (old, new, parts) in [
        (r#""version": 1"#, r#""new": 0, "version": 2"#, &["test:2:", "version 1", "later release"][..]),
        ("0.9,", "null,", &["test:2:", "`null` is not a number"]),
        ("evpo-model", "other", &["test:2:", "the format is \"other\""]),
        ("\"rewards\"", "\"rewads\"", &["test:7:", "did you mean `rewards`"]),
        ("\"start\"", "\"states\"", &["test:4:", "`states` is given twice"]),
        ("\"off\": 0.25", "\"on\": 0.25", &["test:4:", "state `on` is given twice"]),
        ("\"off\": 0.25", "\"of\": 0.25", &["test:4:", "did you mean `off`"]),
        ("[0.7, 0.3]", "[0.7, 0.4]", &["test:5:", "action `flip` and state `on` sums to 1.1"]),
        ("[0.7, 0.3]", "[0.7, 0.3, 0]", &["test:5:", "3 items for 2 states"]),
        ("\"off\": {\"off\": 1}, ", "", &["test:5:", "action `wait` and state `off` is missing"]),
        ("[-1, -1]", "-1", &["test:7:", "expected an object or an array"]),
        ("[-1, -1]", "[-1, true]", &["test:7:", "`true` is not a number"]),
        ("[-1, -1]", "[-1, -1,]", &["test:7:", "trailing comma"]),
        ("[\"off\", \"on\"]", "[\"off\", 1]", &["test:3:", "expected a string"]),
        ("\"actions\": [\"wait\", \"flip\"],", "", &["`actions` is missing"]),
    ] {
        assert_refused(edit(LAMP_JSON, old, new), parts);
    }
}

#[test]
fn the_examples_in_the_manual_agree() {
    let blocks: Vec<_> = include_str!("../../../docs/formats.md").split("```").skip(1).step_by(2).collect();
    let [pomdp, json, alpha] = [0, 1, 2].map(|at| blocks[at].split_once('\n').unwrap().1);
    assert_eq!(read(pomdp), read(json));
    assert_eq!(evpo::parse_terminal_values(&read(pomdp), alpha).unwrap().terminal_values().len(), 2);
}
