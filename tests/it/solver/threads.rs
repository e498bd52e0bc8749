//! Two threads against the checker. Each case takes enough work for the threads to start.

use evpo::{ActionValues, Blind, Limits, Model, Solver};
use proptest::prelude::*;

use super::fast_paths::cheaply_serviced_machine;
use super::random::{models_with, nudged, plain_reward, plain_weight, seen, tiny};
use super::{ALL_KINDS, builtin, exact, seeded, solve_and_check};
use crate::reference::{Dense, fraction};

/// A solver tries value iteration on its first question alone, so the second answer is the search's.
fn twice_on_two(model: &Model, horizon: usize, kinds: &[Blind]) -> [ActionValues; 2] {
    let mut solver = Solver::new(model, &Limits { threads: Some(2), ..Limits::none() });
    [(); 2].map(|()| solver.action_values(model.start(), horizon, kinds).unwrap())
}

fn confirm(dense: &Dense, horizon: usize, kinds: &[Blind]) {
    let model = dense.model();
    let checked = exact(&solve_and_check(&model, horizon, kinds, &Limits::none()));
    assert_eq!(twice_on_two(&model, horizon, kinds).each_ref().map(exact), [checked.clone(), checked]);
}

/// Their values gain hundreds of digits a step.
fn long_numbered_models() -> impl Strategy<Value = Dense> {
    models_with([3..=3, 2..=2, 2..=2], nudged(plain_weight(), 30), plain_reward()).prop_map(seen)
}

/// Adds a copy of each action, whose rewards are higher by `nudges` × 1e-30.
fn with_twins(mut dense: Dense, nudges: [i64; 3]) -> Dense {
    dense.t.extend_from_within(..);
    dense.z.extend_from_within(..);
    let nudge = |row: &Vec<_>| row.iter().zip(nudges).map(|(reward, by)| reward + tiny(30) * fraction(by, 1)).collect();
    dense.r.extend(dense.r.iter().map(nudge).collect::<Vec<_>>());
    dense
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn long_numbers_are_backed_up_in_runs_of_digits(dense in long_numbered_models()) {
        confirm(&dense, 200, &ALL_KINDS[..2]);
    }

    #[test]
    fn runs_of_digits_keep_ties_and_gaps_of_1e_30(dense in long_numbered_models()) {
        for nudges in [[0, 0, 0], [1, -1, 0]] {
            confirm(&with_twins(dense.clone(), nudges), 120, &[Blind::NEVER]);
        }
    }
}

#[test]
fn a_long_thin_search_runs_beside_its_sweeps() {
    confirm(&cheaply_serviced_machine(), 600, &ALL_KINDS);
}

#[test]
fn enclosures_found_beside_the_exact_search_hold_the_value() {
    let grid = builtin("noisy-grid");
    let checked = solve_and_check(&grid, 10, &[Blind::NEVER], &Limits::work(3_000_000));
    let limits = Limits { threads: Some(2), memory: Some(12 << 20), ..Limits::none() };
    let found = Solver::new(&grid, &limits).action_values(grid.start(), 10, &[Blind::NEVER]).unwrap();
    assert_eq!(found.stop, Some(evpo::Stop::MemoryLimit));
    for (found, checked) in found.q[0].iter().zip(&checked.q[0]) {
        assert!(found.lower() <= checked.upper() && checked.lower() <= found.upper());
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let grid = builtin("noisy-grid");
    for (horizon, work) in [(6, None), (10, Some(500_000))] {
        let with = |threads| {
            let mut solver = Solver::new(&grid, &Limits { work, threads: Some(threads), ..Limits::none() });
            solver.action_values(grid.start(), horizon, &[Blind::NEVER]).unwrap()
        };
        assert_eq!(with(1), with(2));
    }
}
