//! Writing a model and reading it back changes nothing.

use evpo::{BUILTINS, LoadOptions, Model, ModelBuilder, Sense, read_model};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use super::{LAMP, assert_refused, builtin, edit, read, seeded};

fn exports(model: &Model) -> [String; 2] {
    let (mut pomdp, mut json) = (Vec::new(), Vec::new());
    model.write_pomdp(&mut pomdp).unwrap();
    model.write_json(&mut json).unwrap();
    [pomdp, json].map(|bytes| String::from_utf8(bytes).unwrap())
}

/// Compares through the accessors, so that a gap in the hash could hide nothing.
fn assert_survives(model: &Model) {
    for text in exports(model) {
        let strict = LoadOptions { strict: true, ..LoadOptions::default() };
        let copy = read_model("copy", &text, &strict).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(
            (copy.states(), copy.actions(), copy.observations()),
            (model.states(), model.actions(), model.observations())
        );
        assert_eq!((copy.sense(), copy.discount(), copy.start()), (model.sense(), model.discount(), model.start()));
        for (state, action) in iproduct!(model.states().iter(), model.actions().iter()) {
            assert_eq!(copy.transition(state, action), model.transition(state, action));
            assert_eq!(copy.emission(action, state), model.emission(action, state));
            assert_eq!(copy.reward(state, action), model.reward(state, action));
        }
        assert_eq!(
            (copy.terminal_values(), copy.notes(), copy.hash()),
            (model.terminal_values(), model.notes(), model.hash())
        );
    }
}

fn names() -> impl Strategy<Value = Vec<String>> {
    const AWKWARD: &[&str] = &[
        "0", "1", "2", "01", "+1", "-1", "0.5", "*", ":", "#", "a b", " a", "a,", "T", "r", "start", "Uniform",
        "reset", "include", "\"", "\\", "é", "左", "s0__", "s1__", "a0_0", "#evpo {", "\u{feff}", "\u{2028}", "<a>",
    ];
    let name = prop_oneof![prop::sample::select(AWKWARD).prop_map(String::from), "[a-z]{1,3}", "[ -~]{1,6}"];
    prop_oneof![
        4 => prop::collection::vec(name, 1..10).prop_map(|names| names.into_iter().unique().collect()),
        1 => (1..10usize).prop_map(|count| (0..count).map(|at| at.to_string()).collect()),
    ]
}

fn model() -> impl Strategy<Value = Model> {
    let draws = prop::collection::vec(prop_oneof![3 => Just(0u64), 3 => 1..4u64, 1 => 1..u64::MAX >> 8], 1..200);
    (names(), names(), names(), draws, any::<bool>(), 0..3usize)
        .prop_map(|(states, actions, observations, draws, costs, vectors)| {
            let mut draws = draws.into_iter().cycle();
            let mut row = |width: usize| {
                let mut weights = draws.by_ref().take(width).collect_vec();
                weights[0] += u64::from(weights.iter().all(|weight| *weight == 0));
                let total: u64 = weights.iter().sum();
                weights.into_iter().map(move |weight| format!("{weight}/{total}")).enumerate()
            };
            let mut builder = ModelBuilder::new(&states, &actions, &observations)?;
            builder.sense(if costs { Sense::Cost } else { Sense::Reward }).discount(row(2).next().unwrap().1)?;
            row(states.len()).try_for_each(|(state, p)| builder.start(state, p).map(drop))?;
            for (s, a) in iproduct!(0..states.len(), 0..actions.len()) {
                row(states.len()).try_for_each(|(next, p)| builder.transition(s, a, next, p).map(drop))?;
                row(observations.len()).try_for_each(|(o, p)| builder.emission(a, s, o, p).map(drop))?;
                builder.reward(s, a, format!("{}{}", ["", "-"][s % 2], row(3).next().unwrap().1))?;
            }
            builder.build()?.with_terminal_values((0..vectors).map(|_| row(states.len()).map(|(_, value)| value)))
        })
        .prop_map(evpo::Result::unwrap)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_model_survives(model in model()) {
        assert_survives(&model);
    }
}

#[test]
fn the_built_in_models_survive_with_their_notes() {
    BUILTINS.iter().for_each(|model| assert_survives(&builtin(model.name, &[]).unwrap()));
}

#[test]
fn a_rounded_export_has_no_fractions_and_says_so() {
    let (model, mut bytes) = (read(edit(LAMP, "0.2 0.8", "1/3 2/3")), Vec::new());
    model.write_rounded_pomdp(&mut bytes).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    assert!(text.lines().skip(1).all(|line| !line.contains('/')) && text.contains("0.3333333333333333 "), "{text}");
    assert!(read(&text).notes()[0].contains("rounded"));
    assert_eq!(read(&text), model);
}

/// Version 1 of the comment, which every later release must open.
#[test]
fn the_comment_of_a_pomdp_file_restores_what_the_format_lacks() {
    let comment = r#"#evpo {"version":1,"notes":["A note."],"terminal_values":[["1/3","2"]],"states":{"on":"lit up"}}"#;
    let model = read(format!("{comment}\r\n{LAMP}"));
    assert_eq!((model.states().names().join("|"), model.notes().join("")), ("off|lit up".into(), "A note.".into()));
    assert_eq!(model.terminal_values()[0].iter().join(" "), "1/3 2");
    assert_refused(format!("{}\n{LAMP}", edit(comment, ":1,", ":2,")), &["test:1:", "later release"]);
    assert_eq!(read(format!("#evpo reads this file\n{LAMP}")), read(LAMP));
}
