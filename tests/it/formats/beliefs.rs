//! Beliefs as users give them, and their updates.

use evpo::{History, ModelBuilder};

use super::{LAMP, assert_fails, builtin, dense, read};

#[test]
fn a_belief_is_given_by_pairs_by_one_name_or_in_order() -> evpo::Result<()> {
    let model = read(LAMP);
    for (text, expected, repaired) in [
        ("on=0.85, off=0.15", "3/20 17/20", 0),
        ("on", "0 1", 0),
        ("uniform", "1/2 1/2", 0),
        ("1/3,2/3", "1/3 2/3", 0),
        ("off=0.333333,on=0.666666", "1/3 2/3", 1),
    ] {
        let (belief, repairs) = model.parse_belief(text, false)?;
        assert_eq!((dense(&belief, 2).as_str(), repairs.rows()), (expected, repaired));
    }
    assert_eq!(&model.belief([("on", 0.75), ("off", 0.25)])?, model.start());
    Ok(())
}

#[test]
fn a_faulty_belief_is_refused() {
    let model = read(LAMP);
    for (text, fault) in [
        ("on=0.5", "sums to 0.5"),
        ("on=0,off=0", "no mass"),
        ("on=0.5,on=0.5", "`on` twice"),
        ("on=1.5,off=-0.5", "negative"),
        ("onn=1", "did you mean `on`"),
        ("on=0,5,off=0,5", "decimal points"),
        ("\"on=1", "quotes"),
        ("", "no mass"),
    ] {
        assert_fails(model.parse_belief(text, false), &[fault]);
    }
    assert_fails(model.parse_belief("0.333333,0.666666", true), &["strict"]);
}

#[test]
fn updates_follow_bayes_rule() -> evpo::Result<()> {
    let model = read(LAMP);
    // The flip predicts 0.575 and 0.425, and `dim` has likelihoods 0.4 and 0.2.
    assert_eq!(dense(&model.update(model.start(), "flip", "dim")?, 2), "46/63 17/63");
    assert_eq!(dense(&model.observe(model.start(), "dark")?, 2), "2/3 1/3");
    let tiger = builtin("tiger", &[])?;
    let history = History::parse(&tiger, "listen:tiger-left, listen : tiger-left")?;
    assert_eq!(dense(&tiger.follow(tiger.start(), &history)?, 2), "289/298 9/298");
    assert_eq!(history.to_text(&tiger), "listen:tiger-left,listen:tiger-left");
    assert_fails(tiger.observe(tiger.start(), "tiger-left"), &["depend on the action"]);
    Ok(())
}

#[test]
fn an_impossible_observation_lists_the_possible_ones() -> evpo::Result<()> {
    let maze = builtin("t-maze", &[])?;
    let history = History::parse(&maze, "down:x1y1,down:x0y0")?;
    assert_fails(maze.follow(maze.start(), &history), &["step 2", "`x0y0` is impossible", "are cue-left, cue-right"]);
    assert_fails(maze.observe(maze.start(), "cue-left"), &["impossible", "are x1y2"]);
    assert_fails(History::parse(&maze, "down"), &["ACTION:OBSERVATION"]);
    assert_fails(History::parse(&maze, "dwon:x1y1"), &["did you mean `down`"]);
    Ok(())
}

#[test]
fn names_with_separators_survive_as_text() -> evpo::Result<()> {
    let mut odd = ModelBuilder::new(["(0,1)", " a=\"b\" "], ["go:1"], ["x, y"])?;
    odd.transition(0, 0, 0, 1)?.transition(1, 0, 1, 1)?.emission(0, 0, 0, 1)?.emission(0, 1, 0, 1)?;
    let model = odd.build()?;
    assert_eq!(&model.parse_belief(&model.belief_text(model.start()), true)?.0, model.start());
    let history = History::parse(&model, "0:0,0:0")?;
    assert_eq!(history.to_text(&model), r#""go:1":"x, y","go:1":"x, y""#);
    assert_eq!(History::parse(&model, &history.to_text(&model))?, history);
    Ok(())
}
