//! The built-in models and their parameters.

use evpo::{Action, BUILTINS, Blind, Index, Model, Observation, Rational, State};
use itertools::Itertools;

use super::{assert_fails, builtin, dense, number, q, rewards};

/// The chances of each reading on a grid one cell high, in units of 1/`resolution`.
fn readings(model: &Model, cell: usize, resolution: &str) -> String {
    let row = model.emission(Action::new(0), State::new(cell));
    model.observations().iter().map(|reading| row.probability(reading) * number(resolution)).join(" ")
}

#[test]
fn each_has_its_size_and_its_published_values() -> evpo::Result<()> {
    for (name, states, observations, horizon, blind, values) in [
        ("t-maze", 18, 10, 10, Blind::NEVER, "4 -3/2 5 -3/2 4"),
        ("invisible-goal", 48, 19, 10, Blind::NEVER, "4 4 3 3 3"),
        ("noisy-grid", 25, 25, 4, Blind::NEVER, "2909691426327/4605316000000000 "),
        ("tiger", 2, 2, 5, Blind::Steps(1), "90338177/128000000 "),
    ] {
        let model = builtin(name, &[])?;
        assert_eq!((model.states().count(), model.observations().count()), (states, observations));
        assert_eq!((model.name(), model.default_horizon()), (name, Some(10)));
        assert!(q(&model, horizon, blind).starts_with(values), "{name}");
    }
    Ok(())
}

#[test]
fn the_noisy_grid_is_a_stated_quantisation() -> evpo::Result<()> {
    let line = builtin("noisy-grid", &[("height", "1")])?;
    let rows = (0..5).map(|cell| readings(&line, cell, "1000")).collect_vec();
    assert_eq!(rows, ["691 242 61 6 0", "309 382 242 61 6", "67 242 382 242 67", "6 61 242 382 309", "0 6 61 242 691"]);
    let grid = builtin("noisy-grid", &[])?;
    let chance =
        grid.emission(Action::new(3), grid.states().find("x1y2")?).probability(grid.observations().find("x0y3")?);
    assert_eq!(chance, number("0.309") * number("0.242"));
    assert!(grid.notes()[0].contains("quantisation"));
    Ok(())
}

/// The tails were computed to 50 digits with mpmath. A 64-bit float gets their last digits wrong.
#[test]
fn gaussian_tails_are_correctly_rounded() -> evpo::Result<()> {
    for (sigma, expected) in [
        ("0.01", "0 0 0 0"),
        ("0.18", "2736601786244145 39 0 0"),
        ("0.4", "105649773666855258 88417285200804 205226343 1"),
        ("1", "308537538725986896 66807201268858066 6209665325776135 232629079035525"),
        ("1.5", "369441340181763638 158655253931457051 47790352272814708 9815328628645341"),
        ("1000", "499800528868110581 499401586803802808 499002645337907633 498603704869364793"),
    ] {
        let line = builtin("noisy-grid", &[("height", "1"), ("sigma", sigma), ("resolution", "1e18")])?;
        let row = line.emission(Action::new(0), State::new(0));
        let tail =
            |offset| (offset..5).map(|at| row.probability(Observation::new(at))).sum::<Rational>() * number("1e18");
        assert_eq!((1..5).map(tail).join(" "), expected, "{sigma}");
    }
    assert_eq!(readings(&builtin("noisy-grid", &[("height", "1"), ("sigma", "0")])?, 1, "1"), "0 1 0 0 0");
    assert_fails(builtin("noisy-grid", &[("sigma", "1e100"), ("resolution", "3")]), &["rounded with certainty"]);
    Ok(())
}

#[test]
fn the_first_reading_conditions_the_start() -> evpo::Result<()> {
    let unread = builtin("noisy-grid", &[("reading", "none")])?;
    assert_eq!(dense(unread.start(), 25), format!("{} 0", ["1/24"; 24].join(" ")));
    assert_eq!(&unread.observe(unread.start(), "x0y0")?, builtin("noisy-grid", &[])?.start());
    assert_eq!(&unread.observe(unread.start(), "x3y1")?, builtin("noisy-grid", &[("reading", "x3y1")])?.start());
    Ok(())
}

#[test]
fn parameters_mean_what_they_say() -> evpo::Result<()> {
    let set = [("prior", "0.2"), ("accuracy", "0.7"), ("listen-reward", "-2"), ("reward", "3"), ("wrong-reward", "-4")];
    let tiger = builtin("tiger", &set)?;
    assert_eq!((dense(tiger.start(), 2), rewards(&tiger)), ("1/5 4/5".into(), "-2 -2 -4 3 3 -4".into()));
    assert_eq!(dense(tiger.emission(Action::new(0), State::new(1)), 2), "3/10 7/10");

    let maze = builtin("t-maze", &[("width", "5"), ("height", "2"), ("prior", "1/4"), ("accuracy", "0.9")])?;
    assert_eq!(maze.belief_text(maze.start()), "x2y1-goal-x0y1=1/4,x2y1-goal-x4y1=3/4");
    assert_eq!(
        maze.belief_text(&maze.update(maze.start(), "down", "cue-left")?),
        "x2y0-goal-x0y1=3/4,x2y0-goal-x4y1=1/4"
    );

    let hunt = builtin("invisible-goal", &[("goals", "x1y0,x0y1"), ("prior", "1/3,2/3"), ("reward", "6")])?;
    assert_eq!(q(&hunt, 2, Blind::NEVER), "4 2 0 0 0");
    Ok(())
}

#[test]
fn every_listed_parameter_changes_the_model() -> evpo::Result<()> {
    for model in &BUILTINS {
        for (name, ..) in model.parameters {
            let value = match (model.name, *name) {
                ("invisible-goal", "prior") => "1/2,1/4,1/4",
                (_, "start" | "cue" | "goal" | "goals" | "reading") => "x1y1",
                (_, "prior" | "accuracy") => "0.6",
                _ => "6",
            };
            assert_ne!(builtin(model.name, &[(name, value)])?, builtin(model.name, &[])?, "{name} of {}", model.name);
        }
    }
    Ok(())
}

#[test]
fn bad_parameters_are_refused() {
    for (model, name, value, fault) in [
        ("noisy-grid", "sgima", "1", "did you mean `sigma`"),
        ("noisy-grid", "sigma", "-1", "at least 0"),
        ("noisy-grid", "sigma", "0,5", "decimal point"),
        ("noisy-grid", "size", "1", "starts off the goal"),
        ("noisy-grid", "goal", "x5y0", "from x0y0 to x4y4"),
        ("t-maze", "size", "1000000", "from 2 to 100"),
        ("t-maze", "size", "2.5", "whole number"),
        ("tiger", "accuracy", "85", "from 0 to 1"),
        ("invisible-goal", "prior", "1/2,1/2", "3 probabilities"),
        ("invisible-goal", "goals", "x1y1,x1y1", "different cells"),
    ] {
        assert_fails(builtin(model, &[(name, value)]), &[fault]);
    }
    assert_fails(builtin("tmaze", &[]), &["did you mean `t-maze`"]);
}
