//! Two threads against the checker. Each case takes enough work for the threads to start.

use evpo::{ActionValues, Blind, Limits, Model, Solver};
use proptest::prelude::*;

use super::fast_paths::cheaply_serviced_machine;
use super::random::{models_with, nudged, plain_reward, plain_weight, seen, tiny};
use super::{ALL_KINDS, builtin, exact, seeded, solve_and_check};
use crate::reference::{Dense, fraction, normalised};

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
    models_with([3..=3, 2..=2, 2..=2], nudged(plain_weight(), 120), plain_reward()).prop_map(seen)
}

/// Adds a copy of each action, which reaches the first state more often by about `nudge` × 1e-30.
fn with_twins(mut dense: Dense, nudge: i64) -> Dense {
    let mut twins = dense.t.clone();
    for row in twins.iter_mut().flatten() {
        row[0] += tiny(30) * fraction(nudge, 1);
        *row = normalised(row.clone());
    }
    dense.t.extend(twins);
    dense.z.extend_from_within(..);
    dense.r.extend_from_within(..);
    dense
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn runs_of_digits_keep_long_numbers_ties_and_gaps_of_1e_30(dense in long_numbered_models()) {
        for nudge in [0, 1] {
            confirm(&with_twins(dense.clone(), nudge), 130, &[Blind::NEVER]);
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
