//! Long horizons on which beliefs repeat, where value iteration answers .

use evpo::{Activity, Blind, Limits, Model, Solver, Stop, Technique};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::random::{SMALL, certain, models, models_with, nudged, plain_reward, plain_weight, seen, zero_or_one};
use super::{ALL_KINDS, ask_and_check, builtin, exact, searching, seeded, solve, solve_and_check};
use crate::reference::{Dense, fraction};

/// The graph must answer alone, as the search does, and the checker must accept both. The reference would take
/// 6^horizon steps.
fn confirm(model: &Model, horizon: usize, kinds: &[Blind]) {
    let (mut graph, mut search) = (Solver::new(model, &Limits::none()), searching(model, &Limits::none()));
    assert_eq!(exact(&ask_and_check(&mut graph, horizon, kinds)), exact(&ask_and_check(&mut search, horizon, kinds)));
    assert_answered_by_graphs(&graph, kinds.len());
    assert_eq!(search.stats().uses(Technique::BeliefGraph), (0, 0));
}

#[track_caller]
fn assert_answered_by_graphs(solver: &Solver, count: usize) {
    assert_eq!(
        (solver.stats().uses(Technique::BeliefGraph), solver.stats().backups),
        ((count as u64, count as u64), 0)
    );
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
    fn certain_moves(dense in without_chance(models(SMALL)), horizon in 90..120usize) {
        confirm(&dense.model(), horizon, &[&ALL_KINDS[..], &[Blind::Steps(12)]].concat());
    }

    #[test]
    fn ties_and_gaps_of_1e_30(dense in without_chance(models_with(SMALL, plain_weight(), nudged(zero_or_one(), 30)))) {
        confirm(&dense.model(), 30, &ALL_KINDS);
    }

    #[test]
    fn chance_moves_with_weights_past_a_word_or_below_the_floats(
        dense in select(vec![30, 330]).prop_flat_map(|exponent| {
            models_with([2..=3, 2..=2, 2..=2], nudged(zero_or_one(), exponent), plain_reward())
        }),
    ) {
        confirm(&seen(dense).model(), 24, &ALL_KINDS[..3]);
    }
}

#[test]
fn a_graph_with_no_end_is_grown_until_the_best_actions_keep_off_its_frontier() {
    // The less the discount, the further an agent would go for the frontier's promise of no loss.
    for discount in ["1/2", "19/20", "1"] {
        let tiger = builtin("tiger").with_discount(discount).unwrap();
        confirm(&tiger, 120, &ALL_KINDS);
    }
}

#[test]
fn it_needs_far_less_memory_than_the_search_whatever_was_asked_before() {
    let maze = builtin("t-maze");
    for work in [None, Some(10u64.pow(15))] {
        let limits = Limits { memory: Some(8 << 20), work, ..Limits::none() };
        let ask = |solver: &mut Solver, horizon| solver.action_values(maze.start(), horizon, &[Blind::NEVER]).unwrap();
        assert_eq!(ask(&mut searching(&maze, &limits), 5000).stop, Some(Stop::MemoryLimit));
        let mut solver = Solver::new(&maze, &limits);
        // After so many questions the search gets its turn, and runs out of memory.
        for horizon in [5000, 5000, 10].into_iter().cycle().take(if work.is_some() { 3 } else { 300 }) {
            assert_eq!(exact(&ask(&mut solver, horizon))[0][2], fraction(horizon as i64 - 5, 1));
        }
    }
}

#[test]
fn it_may_take_all_of_a_limit_and_leaves_a_narrow_enclosure_if_that_is_too_little() {
    let (tiger, kinds) = (builtin("tiger"), [Blind::NEVER]);
    let mut solver = Solver::new(&tiger, &Limits::none());
    let value = exact(&solver.action_values(tiger.start(), 2000, &kinds).unwrap());
    assert_answered_by_graphs(&solver, 1);
    let [floats, whole] = [Activity::BeliefGraph, Activity::ExactValues].map(|kind| solver.stats().work(kind));
    let limited = |work| solve_and_check(&tiger, 2000, &kinds, &Limits::work(work));
    assert_eq!(exact(&limited(floats + whole + whole / 20)), value);
    for (found, value) in limited(floats + whole / 2).q[0].iter().zip(&value[0]) {
        assert!(!found.is_exact() && found.contains(value) && found.upper() - found.lower() < fraction(1, 100_000));
    }
    assert_eq!(solve(&tiger, 2000, &kinds), value);
}
