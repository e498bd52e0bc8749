//! Models made to reach each shortcut of the search, and each place where floats alone would be wrong.

use evpo::{Blind, Config, Limits, Model, Rational, Solver, Stop, Technique};
use proptest::prelude::*;
use proptest::sample::select;

use super::random::{SMALL, models, models_with, nudged, plain_reward, plain_weight, tiny, zero_or_one};
use super::{ALL_KINDS, ask_and_check, builtin, exact, searching, seeded, solve, solve_and_check};
use crate::reference::{Dense, fraction, normalised};

/// Against the reference at a short horizon, and against the checker at a longer one.
fn confirm(dense: &Dense, short: usize, long: usize) {
    let model = dense.model();
    let expected = ALL_KINDS.map(|k| dense.q_at_start(short, k));
    assert_eq!(exact(&solve_and_check(&model, short, &ALL_KINDS, &Limits::none())), expected);
    solve_and_check(&model, long, &ALL_KINDS, &Limits::work(200_000));
}

fn certificate(model: &Model, horizon: usize, blind: Blind) -> String {
    let mut text = Vec::new();
    let values =
        searching(model, &Limits::work(u64::MAX)).certify(model.start(), horizon, &[blind], &mut text).unwrap();
    assert_eq!(values.stop, None);
    evpo::checker::check(text.as_slice(), 1 << 32).unwrap();
    String::from_utf8(text).unwrap()
}

/// Probabilities in proportion to `weights`.
fn rows<const N: usize>(weights: [[i64; N]; N]) -> Vec<Vec<Rational>> {
    weights.map(|row| normalised(row.map(|weight| fraction(weight, 1)).into())).to_vec()
}

/// A machine that wears out unseen. Its beliefs never repeat, and a few plans serve them all.
fn wearing_machine() -> Dense {
    let sensor = [[7, 3], [5, 5], [2, 8]].map(|row| row.map(|weight| fraction(weight, 10)).to_vec()).to_vec();
    Dense {
        t: vec![rows([[16, 3, 1], [2, 15, 3], [1, 2, 17]]), rows([[19, 1, 0], [10, 9, 1], [6, 7, 7]])],
        z: vec![sensor.clone(), sensor],
        r: [[10, 6, 0], [6, 4, -2]].map(|row| row.map(|reward| fraction(reward, 1)).to_vec()).to_vec(),
        terminal: Vec::new(),
        discount: fraction(19, 20),
        sense: evpo::Sense::Reward,
        start: vec![fraction(1, 3); 3],
    }
}

/// Its policy is simple, but its beliefs still never repeat.
pub fn cheaply_serviced_machine() -> Dense {
    let mut dense = wearing_machine();
    dense.r[1] = [10, 8, -1].map(|reward| fraction(reward, 1)).into();
    dense
}

/// A tiger that is heard better on one side. Its beliefs never repeat, and many plans are optimal on tiny regions.
fn lopsided_tiger() -> Dense {
    let reset = rows([[1, 1], [1, 1]]);
    Dense {
        t: vec![rows([[1, 0], [0, 1]]), reset.clone(), reset.clone()],
        z: vec![rows([[17, 3], [5, 15]]), reset.clone(), reset],
        r: [[-1, -1], [10, -30], [-30, 10]].map(|row| row.map(|reward| fraction(reward, 1)).to_vec()).to_vec(),
        start: vec![fraction(1, 2); 2],
        ..wearing_machine()
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn exact_ties(dense in models_with(SMALL, zero_or_one(), zero_or_one())) {
        confirm(&dense, 4, 12);
    }

    #[test]
    fn terminal_values_that_tie_at_a_belief(mut dense in models_with(SMALL, zero_or_one(), zero_or_one())) {
        // One for each state, so that any two equally likely states tie.
        let states = dense.start.len();
        dense.terminal = (0..states).map(|own| (0..states).map(|s| fraction((s == own).into(), 1)).collect()).collect();
        confirm(&dense, 3, 12);
    }

    #[test]
    fn rewards_that_differ_by_1e_30(dense in models_with(SMALL, zero_or_one(), nudged(zero_or_one(), 30))) {
        confirm(&dense, 4, 9);
    }

    #[test]
    fn twin_actions_that_differ_by_1e_30(mut dense in models(SMALL), nudges in proptest::collection::vec(-1..=1i64, 4)) {
        (dense.t[1], dense.z[1]) = (dense.t[0].clone(), dense.z[0].clone());
        dense.r[1] = dense.r[0].iter().zip(nudges).map(|(r, nudge)| r + tiny(30) * fraction(nudge, 1)).collect();
        confirm(&dense, 3, 7);
    }

    #[test]
    fn weights_past_a_machine_word(dense in models_with(SMALL, nudged(plain_weight(), 30), plain_reward())) {
        confirm(&dense, 2, 5);
    }

    #[test]
    fn beliefs_that_fade_below_the_floats(dense in models_with([2..=3, 2..=2, 2..=2], nudged(zero_or_one(), 45), plain_reward())) {
        confirm(&dense, 3, 7);
    }

    #[test]
    fn probabilities_below_the_floats(dense in models_with([2..=2, 2..=2, 2..=2], nudged(zero_or_one(), 330), plain_reward())) {
        confirm(&dense, 2, 4);
    }

    #[test]
    fn rewards_beyond_the_floats(
        dense in models_with([2..=3, 2..=2, 2..=2], plain_weight(), (plain_reward(), select(vec![-320, 0, 0, 320])).prop_map(|(r, e)| r * tiny(e)).boxed()),
    ) {
        confirm(&dense, 3, 6);
    }

    #[test]
    fn more_actions_than_lanes(dense in models([2..=3, 9..=17, 2..=2])) {
        confirm(&dense, 2, 5);
    }

    #[test]
    fn more_states_than_lanes(dense in models([9..=18, 2..=2, 2..=3])) {
        confirm(&dense, 2, 5);
    }

    /// Past 256 steps the losses are measured from a constant, not from the fully observed value.
    #[test]
    fn long_horizons(dense in models([2..=3, 2..=2, 2..=2])) {
        let model = dense.model();
        let [long, short] = [260, 3].map(|horizon| (horizon, Limits::work(300_000)));
        solve_and_check(&model, long.0, &[Blind::NEVER, Blind::Forever], &long.1);
        let mut solver = Solver::new(&model, &short.1);
        solver.action_values(model.start(), long.0, &[Blind::NEVER]).unwrap();
        let afterwards = solver.action_values(model.start(), short.0, &ALL_KINDS).unwrap();
        prop_assert_eq!(exact(&afterwards), ALL_KINDS.map(|k| dense.q_at_start(short.0, k)));
    }
}

#[test]
fn interpolation_and_sweeps_are_used_and_checked() {
    let dense = wearing_machine();
    assert_eq!(solve(&dense.model(), 7, &[Blind::NEVER]), [dense.q_at_start(7, Blind::NEVER)]);
    let (model, config) = (dense.model(), Config::default().without(Technique::WitnessRegions));
    let (mut solver, mut text) = (Solver::with_config(&model, &Limits::work(500_000), config), Vec::new());
    solver.certify(model.start(), 30, &[Blind::NEVER], &mut text).unwrap();
    evpo::checker::check(text.as_slice(), 1 << 32).unwrap();
    assert!(solver.stats().uses(Technique::Interpolation).1 > 0);
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains(',') && text.contains("\ntighten "));
}

#[test]
fn witness_regions_solve_what_interpolation_can_only_enclose() {
    // The optimal policy alone has 2^30 beliefs.
    let model = wearing_machine().model();
    let run = |config| {
        let mut solver = Solver::with_config(&model, &Limits::work(6_000_000), config);
        (ask_and_check(&mut solver, 30, &[Blind::NEVER]).stop, solver.stats().uses(Technique::WitnessRegions).1 > 0)
    };
    assert_eq!(run(Config::default()), (None, true));
    assert_eq!(run(Config::default().without(Technique::WitnessRegions)), (Some(Stop::WorkLimit), false));
}

#[test]
fn long_beliefs_are_exchanged_for_short_ones_seen_or_blind() {
    let model = cheaply_serviced_machine().model();
    for (blind, stage) in [(Blind::NEVER, "stage 160 0"), (Blind::Forever, "stage 160 160")] {
        let text = certificate(&model, 600, blind);
        let deep = text.lines().skip_while(|line| *line != stage).skip(1).take_while(|line| !line.starts_with("stage"));
        let weights = deep
            .filter(|line| line.starts_with("lemma"))
            .flat_map(|line| line.split(' ').filter(|word| word.contains(':')));
        // After 440 steps, a belief that was never exchanged has over 400 digits in each weight.
        assert!(weights.map(str::len).max().is_some_and(|digits| digits < 250));
    }
}

#[test]
fn widenings_that_fail_do_not_swamp_the_search() {
    let dense = lopsided_tiger();
    assert_eq!(solve(&dense.model(), 5, &[Blind::NEVER]), [dense.q_at_start(5, Blind::NEVER)]);
    // With no cap on what they lose, five times this work is not enough.
    assert_eq!(solve_and_check(&dense.model(), 300, &[Blind::NEVER], &Limits::work(20_000_000)).stop, None);
}

#[test]
fn observations_that_say_the_same_are_searched_once() {
    assert!(certificate(&builtin("tiger"), 12, Blind::NEVER).contains("^0;"));
}

#[test]
fn a_long_horizon_does_not_overflow_the_stack() {
    let maze = builtin("t-maze");
    let limits = Limits::work(u64::MAX);
    let run = move || exact(&searching(&maze, &limits).action_values(maze.start(), 5000, &[Blind::NEVER]).unwrap());
    let q = std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
    // `up` wastes one step and `down` does not.
    assert_eq!((&q[0][0], &q[0][2]), (&fraction(4994, 1), &fraction(4995, 1)));
}

#[test]
fn a_backup_uses_the_next_state() {
    let (zero, one) = (fraction(0, 1), fraction(1, 1));
    let swap = Dense {
        t: vec![vec![vec![zero.clone(), one.clone()], vec![one.clone(), zero.clone()]]],
        z: vec![vec![vec![one.clone()]; 2]],
        r: vec![vec![zero.clone(), one.clone()]],
        start: vec![one.clone(), zero],
        discount: one.clone(),
        ..wearing_machine()
    };
    assert_eq!(solve(&swap.model(), 2, &[Blind::NEVER]), [[one]]);
}
