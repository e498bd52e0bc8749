//! Input past each stated limit is refused by that limit.

use evpo::{ModelBuilder, parse_number};
use itertools::Itertools;

use super::json::LAMP_JSON;
use super::{LAMP, assert_fails, assert_refused, builtin, edit, number, pomdpx, read};

#[test]
fn digits_and_exponents() {
    assert_eq!(number(&"9".repeat(10_000)) + number("1"), number("1e1000").pow(10));
    assert_fails(parse_number(&"9".repeat(10_001)), &["limit of 10000 digits"]);
    for text in ["1e1001", "1e-1001", "1e999999999", "0e99999999999999999999999"] {
        assert_fails(parse_number(text), &["exponent", "limit of ±1000"]);
    }
    let tiny = (1..=20).map(|at| format!("1/1{at:0>600}")).join(" ");
    assert_refused(format!("states: 20 actions: 1 start: {tiny}"), &["common denominator", "limit"]);
}

#[test]
fn counts() {
    assert_refused("states: 4000000000", &["test:1:", "limit of 1000000"]);
    assert_refused(format!("states: {}", "9".repeat(30)), &["limit of 1000000"]);
    assert_refused("states: 2500 actions: 2001", &["limit of 5000000 pairs"]);
    assert_refused(edit(LAMP_JSON, r#"["off", "on"]"#, "4000000000"), &["limit of 1000000"]);
    assert_refused(edit(LAMP, "dim", &"m".repeat(1001)), &["limit of 1000 bytes"]);
    assert_fails(ModelBuilder::with_counts(usize::MAX, 1, 1), &["limit of 1000000"]);
    let variable = |at| format!("<StateVar vnamePrev='p{at}' vnameCurr='c{at}'><NumValues>100</NumValues></StateVar>");
    assert_refused(
        format!("<pomdpx><Variable>{}</Variable></pomdpx>", (0..9).map(variable).join("")),
        &["limit of 1000000"],
    );
}

#[test]
fn entries() {
    for table in ["T: * uniform", "T: * : * : * 0.0001", "T: * identity O: * uniform"] {
        assert_refused(
            format!("states: 10000 actions: 1 observations: 10000\n{table}"),
            &["test:2:", "non-zero entries"],
        );
    }
    assert_fails(builtin("noisy-grid", &[("size", "100"), ("sigma", "30")]), &["non-zero entries"]);
    let uniform = |name| {
        let entry = "<Entry><Instance>-</Instance><ProbTable>uniform</ProbTable></Entry>";
        format!("<CondProb><Var>{name}</Var><Parameter>{entry}</Parameter></CondProb>")
    };
    let file = format!(
        "<pomdpx><Variable><StateVar vnamePrev='p' vnameCurr='c'><NumValues>10000</NumValues></StateVar>\
         <ActionVar vname='a'><NumValues>1</NumValues></ActionVar></Variable><InitialStateBelief>{}</InitialStateBelief>\
         <StateTransitionFunction>{}</StateTransitionFunction></pomdpx>",
        uniform("p"),
        uniform("c")
    );
    assert_refused(file, &["non-zero entries"]);
}

#[test]
fn names_pairs_and_entries_must_fit_in_memory_together() {
    let file = "states: 60000 actions: 1 observations: 1 T: * identity O: * uniform";
    let within =
        |bytes| evpo::frontend::within_memory(Some(bytes), || evpo::read_model("test", file, &Default::default()));
    assert_fails(within(40 << 20), &["past the memory limit"]);
    assert!(within(50 << 20).is_ok());
}

#[test]
fn wildcards_cost_nothing_for_the_cells_that_they_cover() {
    let arrivals = (0..20_000).map(|state| format!("R: * : * : {state} : * {state}")).join("\n");
    let model = read(format!("states: 20000 actions: 1 T: * : * : * 0 T: * identity\n{arrivals}"));
    assert_eq!(
        model.reward(model.states().find("19999").unwrap(), model.actions().find("0").unwrap()),
        number("19999")
    );
}

#[test]
fn nesting() {
    assert_refused(edit(&pomdpx::lamp(), "<Discount>", &"<a>".repeat(100_000)), &["levels of nesting"]);
    let closed = "<a>".repeat(32) + &"</a>".repeat(32) + "<Discount>";
    assert_refused(edit(&pomdpx::lamp(), "<Discount>", &closed), &["test:2:", "32 levels of nesting"]);
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_refused(edit(LAMP_JSON, "[-1, -1]", &deep), &["test:7:"]);
}

#[test]
fn file_size() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    assert_fails(evpo::load(&file, &Default::default()), &["limit of 256 MiB"]);
}
