//! Long horizons on which beliefs repeat, where value iteration answers unless a certificate is wanted.

use evpo::{Blind, Limits, Solver, Stop};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::random::{SMALL, certain, models, models_with, nudged, plain_reward, plain_weight, seen, zero_or_one};
use super::{ALL_KINDS, builtin, exact, seeded, solve, solve_and_check};
use crate::reference::{Dense, fraction};

/// The checker is the independent value here, since the reference would take 6^horizon steps.
fn confirm(dense: &Dense, horizon: usize, kinds: &[Blind]) {
    let model = dense.model();
    assert_eq!(solve(&model, horizon, kinds), exact(&solve_and_check(&model, horizon, kinds, &Limits::none())));
}

/// Moves and sights are certain, so a belief can only merge its states or drop some.
fn without_chance(models: impl Strategy<Value = Dense>) -> impl Strategy<Value = Dense> {
    (models, vec(0..12usize, 24)).prop_map(|(mut dense, items)| {
        for (row, item) in dense.t.iter_mut().chain(&mut dense.z).flatten().zip(items) {
            *row = certain(row.len(), item);
        }
        dense
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn certain_moves(dense in without_chance(models(SMALL)), horizon in 18..40usize) {
        confirm(&dense, horizon, &[&ALL_KINDS[..], &[Blind::Steps(horizon - 1)]].concat());
    }

    #[test]
    fn ties_and_gaps_of_1e_30(dense in without_chance(models_with(SMALL, plain_weight(), nudged(zero_or_one(), 30)))) {
        confirm(&dense, 24, &ALL_KINDS);
    }

    #[test]
    fn chance_moves_with_weights_past_a_word_or_below_the_floats(
        dense in select(vec![30, 330]).prop_flat_map(|exponent| {
            models_with([2..=3, 2..=2, 2..=2], nudged(zero_or_one(), exponent), plain_reward())
        }),
    ) {
        confirm(&seen(dense), 20, &ALL_KINDS[..3]);
    }
}

#[test]
fn a_graph_with_no_end_is_grown_until_the_best_actions_keep_off_its_frontier() {
    // The less the discount, the further an agent would go for the frontier's promise of no loss.
    for discount in ["1/2", "19/20", "1"] {
        let tiger = builtin("tiger").with_discount(discount).unwrap();
        assert_eq!(solve(&tiger, 120, &ALL_KINDS), exact(&solve_and_check(&tiger, 120, &ALL_KINDS, &Limits::none())));
    }
}

#[test]
fn it_needs_far_less_memory_than_the_search() {
    let (maze, limits) = (builtin("t-maze"), Limits { memory: Some(8 << 20), ..Limits::none() });
    let mut solver = Solver::new(&maze, &limits);
    let [first, second] = [(); 2].map(|()| solver.action_values(maze.start(), 5000, &[Blind::NEVER]).unwrap());
    assert_eq!(exact(&first)[0][2], fraction(4995, 1));
    assert_eq!(second.stop, Some(Stop::MemoryLimit));
}
