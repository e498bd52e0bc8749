//! Two threads against the checker. Each case takes enough work for the threads to start.

use evpo::{Activity, Blind, Limits, Solver, Stop};
use proptest::prelude::*;

use super::fast_paths::cheaply_serviced_machine;
use super::random::{models_with, nudged, plain_reward, plain_weight, seen, tiny};
use super::{ALL_KINDS, ask_and_check, builtin, exact, searching, seeded, solve_and_check};
use crate::reference::{Dense, fraction, normalised};

fn two_threads() -> Limits {
    Limits { threads: Some(2), ..Limits::none() }
}

/// The search's certificate on two threads must be accepted, and its values must be those of the usual solver on one.
fn confirm(dense: &Dense, horizon: usize, kinds: &[Blind]) {
    let model = dense.model();
    let alone = Solver::new(&model, &Limits::work(u64::MAX)).action_values(model.start(), horizon, kinds).unwrap();
    assert_eq!(exact(&ask_and_check(&mut searching(&model, &two_threads()), horizon, kinds)), exact(&alone));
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
    fn long_numbers_keep_ties_and_gaps_of_1e_30(dense in long_numbered_models()) {
        for nudge in [0, 1] {
            confirm(&with_twins(dense.clone(), nudge), 130, &[Blind::NEVER]);
        }
    }
}

#[test]
fn a_long_thin_search_and_its_sweeps() {
    confirm(&cheaply_serviced_machine(), 600, &ALL_KINDS);
}

#[test]
fn enclosures_from_two_threads_hold_the_exact_value() {
    let (grid, kinds) = (builtin("noisy-grid"), [Blind::NEVER]);
    let proved = exact(&solve_and_check(&grid, 7, &kinds, &two_threads()));
    for megabytes in [3, 4, 6] {
        let mut solver = Solver::new(&grid, &Limits { memory: Some(megabytes << 20), ..two_threads() });
        let found = ask_and_check(&mut solver, 7, &kinds);
        // Threads start after about 130,000 units.
        let work: u64 = Activity::ALL.iter().map(|activity| solver.stats().work(*activity)).sum();
        assert!(found.stop == Some(Stop::MemoryLimit) && work > 200_000, "{:?} after {work}", found.stop);
        assert!(found.q[0].iter().zip(&proved[0]).all(|(found, proved)| found.contains(proved)), "{found:?}");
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
