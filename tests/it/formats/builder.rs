//! Models made in code.

use evpo::{Blind, ModelBuilder, Sense};

use super::{LAMP, assert_fails, dense, edit, number, q, read, rewards};

fn lamp() -> evpo::Result<ModelBuilder> {
    let mut lamp = ModelBuilder::new(["off", "on"], ["wait", "flip"], ["dark", "dim", "bright"])?;
    lamp.discount(0.9)?.start("off", "1/4")?.start("on", 0.75f32)?;
    for (action, matrix) in [[[1.0, 0.0], [0.1, 0.9]], [[0.2, 0.8], [0.7, 0.3]]].iter().enumerate() {
        for (state, sights) in [[0.6, 0.4, 0.0], [0.1, 0.2, 0.7]].iter().enumerate() {
            for (next, chance) in matrix[state].iter().enumerate() {
                lamp.transition(state, action, next, chance)?;
            }
            for (sight, chance) in sights.iter().enumerate() {
                lamp.emission(action, state, sight, chance)?;
            }
        }
    }
    lamp.reward("on", "wait", 99)?.reward("on", "wait", 3)?.reward("off", "flip", -1)?.reward("on", "flip", -1)?;
    Ok(lamp)
}

#[test]
fn the_builder_and_a_file_give_the_same_model() -> evpo::Result<()> {
    assert_eq!(lamp()?.build()?, read(LAMP));
    let mut costs = lamp()?;
    costs.sense(Sense::Cost);
    assert_eq!(costs.build()?, read(edit(LAMP, "reward", "cost")));
    Ok(())
}

#[test]
fn rewards_on_outcomes_add_their_means() -> evpo::Result<()> {
    let mut lamp = lamp()?;
    lamp.transition_reward("off", "flip", "on", 10)?.observation_reward("bright", 100)?;
    // 0; 3 + 0.9 × 70; −1 + 0.8 × 10 + 0.8 × 70; −1 + 0.3 × 70.
    assert_eq!(rewards(&lamp.build()?), "0 66 63 20");
    Ok(())
}

#[test]
fn faults_are_named() -> evpo::Result<()> {
    assert_fails(ModelBuilder::new(["a", "a"], ["go"], ["o"]), &["two states are named `a`"]);
    assert_fails(ModelBuilder::new(["a\n"], ["go"], ["o"]), &["control character"]);
    assert_fails(ModelBuilder::with_counts(1, 0, 1), &["at least one action"]);
    assert_fails(lamp()?.reward("of", "wait", 1), &["unknown state `of`", "did you mean `off`"]);
    assert_fails(lamp()?.reward(2, 0, 1), &["no state 2"]);
    assert_fails(
        lamp()?.transition(0, 0, 0, 0)?.clone().build(),
        &["transition row for action `wait` and state `off`"],
    );
    assert_fails(lamp()?.emission(1, 1, 0, -0.1)?.clone().build(), &["observation row", "negative probability -0.1"]);
    assert_fails(lamp()?.start(0, 0)?.start(1, 0)?.clone().build(), &["start belief", "no mass"]);
    assert_fails(lamp()?.discount(1.5)?.clone().build(), &["discount 1.5"]);
    assert_fails(lamp()?.start(0, 0.250001)?.strict(true).clone().build(), &["sums to 1.000001"]);
    Ok(())
}

#[test]
fn the_start_is_uniform_unless_set() -> evpo::Result<()> {
    let mut pair = ModelBuilder::with_counts(2, 1, 1)?;
    pair.transition(0, 0, 1, 1)?.transition(1, 0, 0, 1)?.emission(0, 0, 0, 1)?.emission(0, 1, 0, 1)?;
    assert_eq!(dense(pair.build()?.start(), 2), "1/2 1/2");
    Ok(())
}

#[test]
fn terminal_values_are_in_the_models_own_sense() -> evpo::Result<()> {
    for (sense, best) in [("reward", "5"), ("cost", "2")] {
        let model = read(format!("values: {sense} discount: 1/2 states: 1 actions: 1 T: 0 identity R: 0 : 0 1"));
        let model = model.with_terminal_values([[8], [2]])?;
        assert_eq!(model.terminal_values(), [[number("8")], [number("2")]]);
        assert_eq!(q(&model, 1, Blind::NEVER), best);
    }
    assert_fails(read(LAMP).with_terminal_values([[1, 2, 3]]), &["3 values", "2 states"]);
    Ok(())
}

#[test]
fn the_hash_follows_the_exact_model_alone() -> evpo::Result<()> {
    let model = read(LAMP);
    assert_eq!(model.hash(), read(edit(LAMP, "0.25 0.75", "1/4 75e-2 # the same")).with_name("other").hash());
    for (old, new) in [
        ("0.9", "0.8"),
        ("reward", "cost"),
        ("dim", "faint"),
        ("0.25 0.75", "0 1"),
        ("0.2 0.8", "0.8 0.2"),
        ("0.6 0.4", "0.4 0.6"),
        ("* 3", "* -3"),
    ] {
        assert_ne!(model.hash(), read(edit(LAMP, old, new)).hash(), "{old}");
    }
    assert_ne!(model.hash(), model.clone().with_discount(1)?.hash());
    assert_ne!(model.hash(), model.clone().with_terminal_values([[0, 1]])?.hash());
    Ok(())
}

/// The digest was computed from the description in docs/formats.md, with Python's hashlib.
#[test]
fn the_hash_never_changes() -> evpo::Result<()> {
    let model = read(LAMP).with_terminal_values([["-1e50", "1/3"]])?;
    assert_eq!(model.hash(), "1e8790c9cfa05ebcab8de2b59d7aa4f505208799793150a9e4e5908ae434bfb9");
    Ok(())
}
