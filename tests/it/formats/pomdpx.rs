//! The POMDPX format.

use evpo::{Blind, Model};
use itertools::Itertools;

use super::{LAMP, assert_fails, assert_refused, dense, edit, number, q, read, rewards};

/// A `<CondProb>` or, for the variable `r`, a `<Func>`. Each entry is `instance = numbers`.
fn factor(variable: &str, parents: &str, entries: &[&str]) -> String {
    let (element, table) = if variable == "r" { ("Func", "ValueTable") } else { ("CondProb", "ProbTable") };
    let entry =
        |(instance, numbers)| format!("<Entry><Instance>{instance}</Instance><{table}>{numbers}</{table}></Entry>\n");
    let entries: String = entries.iter().map(|text| entry(text.split_once(" = ").unwrap())).collect();
    format!(
        "<{element}><Var>{variable}</Var><Parent>{parents}</Parent><Parameter type='TBL'>\n{entries}</Parameter></{element}>"
    )
}

fn file(variables: &str, [start, moves, sights, payoffs]: [String; 4]) -> String {
    format!(
        "<?xml version='1.0' encoding='ISO-8859-1'?>\n<pomdpx xmlns:='x' xsi:schema='y'><Discount>0.9</Discount>\n\
         <Variable>{variables}<RewardVar vname='r'/></Variable>\n<InitialStateBelief>{start}</InitialStateBelief>\n\
         <StateTransitionFunction>{moves}</StateTransitionFunction>\n<ObsFunction>{sights}</ObsFunction>\n\
         <RewardFunction>{payoffs}</RewardFunction></pomdpx>"
    )
}

pub(super) fn lamp() -> String {
    file(
        "<StateVar vnamePrev='s0' vnameCurr='s1'><ValueEnum>off on</ValueEnum></StateVar>\
         <ObsVar vname='o'><ValueEnum>dark dim bright</ValueEnum></ObsVar>\
         <ActionVar vname='a'><ValueEnum>wait flip</ValueEnum></ActionVar>",
        [
            factor("s0", "null", &["- = 0.25 0.75"]),
            factor("s1", "a s0", &["* - - = identity", "wait on - = 0.1 0.9", "flip - - = 0.2 0.8 0.7 0.3"]),
            factor("o", "s1 a", &["* * * = 0.2", "- * dark = 0.6 0.1", "off * dim = 4e-1", "- * bright = 0 0.7"]),
            factor("r", "a s0", &["* * = 5", "wait - = 0 3", "flip * = -1"]),
        ],
    )
}

/// A hidden coin is declared before a visible room. The coin's next side depends on the room reached.
fn rooms() -> String {
    file(
        "<StateVar vnamePrev='coin0' vnameCurr='coin1'><NumValues>2</NumValues></StateVar>\
         <StateVar vnamePrev='room0' vnameCurr='room1' fullyObs='true'><ValueEnum>west east</ValueEnum></StateVar>\
         <ObsVar vname='o'><NumValues>2</NumValues></ObsVar><ActionVar vname='a'><NumValues>1</NumValues></ActionVar>",
        [
            factor("coin0", "room0", &["- - = 0.5 0.5 0.2 0.8"]) + &factor("room0", "null", &["- = uniform"]),
            factor("coin1", "coin0 room1", &["- west - = identity", "* east - = 1/3 2/3"])
                + &factor("room1", "room0", &["- - = 0.25 0.75 0 1"]),
            factor("o", "coin1", &["- - = 0.9 0.1 0 1"]),
            factor("r", "room0", &["east = 100"]) + &factor("r", "coin1 o", &["s0 o1 = 10"]),
        ],
    )
}

#[test]
fn a_twin_of_a_pomdp_file_is_the_same_model() {
    assert_eq!(read(lamp()), read(LAMP));
    assert_eq!(q(&read(lamp()), 4, Blind::NEVER), q(&read(LAMP), 4, Blind::NEVER));
}

#[test]
fn comments_references_and_sections_may_split_a_text() {
    assert_eq!(read(edit(&lamp(), "0.1 0.9", "0.<!-- 5 -->1&#32;<![CDATA[0.9]]>")), read(LAMP));
}

#[test]
fn blank_lines_above_the_declaration_are_counted() {
    for (old, new, line) in [("0.1 0.9", "0.1", "test:11:"), ("</Discount>", "</Discont>", "test:4:")] {
        assert_refused(format!("\n\n{}", edit(&lamp(), old, new)), &[line]);
    }
}

#[test]
fn factors_multiply_and_reward_functions_add() -> evpo::Result<()> {
    let model = read(rooms());
    assert_eq!(model.states().names().join(" "), "west-s0 west-s1 east-s0 east-s1");
    assert_eq!(model.observations().names().join(" "), "west-o0 west-o1 east-o0 east-o1");
    assert_eq!(dense(model.start(), 4), "1/4 1/4 1/10 2/5");
    let (action, state) = (model.actions().find("a0")?, |name| model.states().find(name));
    assert_eq!(dense(model.transition(state("west-s1")?, action), 4), "0 1/4 1/4 1/2");
    assert_eq!(dense(model.emission(action, state("east-s0")?), 4), "0 0 9/10 1/10");
    // The second function is worth 10 × 0.1 for each unit of chance that the coin lands on s0.
    assert_eq!(rewards(&model), "1/2 1/4 301/3 301/3");
    Ok(())
}

#[test]
fn a_fully_observed_variable_is_seen_before_the_first_action() {
    let cases = |model: &Model| {
        let cases = model.start_cases(model.start()).into_iter();
        cases.map(|case| (case.name, case.probability, dense(&case.belief, 4))).collect_vec()
    };
    let case = |name: &str, belief: &str| (Some(name.to_owned()), number("1/2"), belief.to_owned());
    let (model, mut pomdp, mut json) = (read(rooms()), Vec::new(), Vec::new());
    model.write_pomdp(&mut pomdp).unwrap();
    model.write_json(&mut json).unwrap();
    for model in [model, read(pomdp), read(json)] {
        assert_eq!(cases(&model), [case("west", "1/2 1/2 0 0"), case("east", "0 0 1/5 4/5")]);
    }
    assert_eq!(cases(&read(LAMP)), [(None, number("1"), "1/4 3/4 0 0".to_owned())]);
}

#[test]
fn each_factor_is_repaired_before_the_product() {
    let rounded = read(edit(&rooms(), "1/3 2/3", "0.333333 0.666666"));
    assert_eq!((rounded.repairs().rows(), rounded), (4, read(rooms())));
}

/// Lamps, of which action i flips lamp i, reads it and earns by it. The first action also breaks the last lamp.
fn lamps(count: usize, actions: usize) -> String {
    let each = |write: &dyn Fn(usize) -> String| (0..count).map(write).join(" ");
    let only = |lamp| each(&|other| if other == lamp { "-" } else { "*" }.to_owned());
    let by_action = |variable, prefix: &str, rest: &str| {
        let entries = (0..actions).map(|action| format!("a{action} {} {rest}", only(action % count))).collect_vec();
        let parents = format!("a {}", each(&|lamp| format!("{prefix}{lamp}")));
        factor(variable, &parents, &entries.iter().map(String::as_str).collect_vec())
    };
    let variables =
        each(&|at| format!("<StateVar vnamePrev='p{at}' vnameCurr='c{at}'><NumValues>2</NumValues></StateVar>"))
            + "<ObsVar vname='o'><NumValues>2</NumValues></ObsVar>"
            + &format!("<ActionVar vname='a'><NumValues>{actions}</NumValues></ActionVar>");
    let moves = each(&|lamp| {
        let flip = format!("a{lamp} - - = 0 1 1 0");
        let entries = ["* - - = identity", &flip, "a0 * - = 0.333333 0.666666"];
        factor(&format!("c{lamp}"), &format!("a p{lamp}"), &entries[..2 + usize::from(lamp + 1 == count)])
    });
    file(&variables, [String::new(), moves, by_action("o", "c", "- = 0.9 0.1 0 1"), by_action("r", "p", "= 2 5")])
}

#[test]
fn rows_that_are_found_again_are_the_right_ones() {
    // With over 64 actions, some look alike to the filter on patterns.
    let (count, actions) = (5, 70);
    let bit = |lamp: usize| 1 << (count - 1 - lamp);
    let model = read(lamps(count, actions));
    let (states, readings) = (model.states().iter().collect_vec(), model.observations().iter().collect_vec());
    for ((a, action), (s, &state)) in model.actions().iter().enumerate().cartesian_product(states.iter().enumerate()) {
        let next = if a < count { s ^ bit(a) } else { s };
        let moves = if a == 0 { vec![(next & !1, "1/3"), (next | 1, "2/3")] } else { vec![(next, "1")] };
        let moves = moves.into_iter().map(|(next, chance)| (states[next], number(chance)));
        itertools::assert_equal(model.transition(state, action).iter(), moves);
        let (chance, reward) = if s & bit(a % count) == 0 { ("0.1", "2") } else { ("1", "5") };
        assert_eq!(model.emission(action, state).probability(readings[1]), number(chance));
        assert_eq!(model.reward(state, action), number(reward));
    }
    assert_eq!(model.repairs().rows(), states.len());
}

#[test]
fn equal_rows_take_memory_once() {
    let within = |bytes, file: &str| {
        evpo::frontend::within_memory(Some(bytes), || evpo::read_model("test", file, &Default::default()))
    };
    // Stored apart, these million pairs and their entries would be put at over 500 MB.
    let file = lamps(14, 64);
    assert_eq!(within(50 << 20, &file).unwrap().states().count(), 1 << 14);
    assert_fails(within(50 << 20, &lamps(16, 64)), &["past the memory limit"]);
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (old, new, parts) in [
        ("'TBL'", "'DD'", &["test:4:", "decision diagrams"][..]),
        ("0.1 0.9", "0.1 0.8", &["test:9:", "row of `s1` for `wait on` sums to 0.9"]),
        ("0.1 0.9", "0.1", &["test:9:", "expected 2 numbers, found 1"]),
        ("0.1 0.9", "0,1 0,9", &["test:9:", "decimal point"]),
        ("wait on -", "wait onn -", &["test:9:", "did you mean `on`"]),
        ("wait on -", "wait -", &["test:9:", "2 values for 3 variables"]),
        ("* - -", "flip - -", &["row of `s1` for `wait off` is missing"]),
        ("* - -", "* * -", &["test:8:", "two dashes"]),
        ("a s0", "a s2", &["test:7:", "unknown variable `s2`"]),
        ("s1 a", "s0 a", &["test:12:", "`s0` cannot stand here", "vnameCurr"]),
        ("vnameCurr='s1'", "vnameCurr='s1' fulyObs='true'", &["test:3:", "did you mean `fullyObs`"]),
        ("<Discount>0.9</Discount>", "<Discont>0.9</Discont>", &["test:2:", "did you mean `Discount`"]),
        ("</Discount>", "</Discont>", &["test:2:", "malformed XML"]),
        ("</pomdpx>", "", &["test:22:", "ends inside an element"]),
        ("<pomdpx ", "<!DOCTYPE pomdpx [<!ENTITY a 'b'>]><pomdpx ", &["<!DOCTYPE> is not read"]),
        ("0.9<", "&nine;<", &["test:2:", "malformed XML"]),
    ] {
        assert_refused(edit(&lamp(), old, new), parts);
    }
    assert_refused(edit(&rooms(), "room1</Var><Parent>room0", "room1</Var><Parent>coin1"), &["cycle"]);
    assert_refused("<Policy/>", &["not a model"]);
}
