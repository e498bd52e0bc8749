//! What must hold for every model.

use evpo::{Blind, Limits, Rational, Sense, Solver};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;

use super::random::{SMALL, TINY, models, plain_weight, row};
use super::{ALL_KINDS, exact, seeded, solve, solve_and_check};
use crate::reference::{Dense, dot, fraction};

/// Whether `better` is at least as good as `worse` in the model's sense.
fn at_least(dense: &Dense, better: &Rational, worse: &Rational) -> bool {
    dense.best([better.clone(), worse.clone()]) == *better
}

fn permuted<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|index| items[*index].clone()).collect()
}

fn orders(count: usize) -> impl Strategy<Value = Vec<usize>> {
    Just((0..count).collect_vec()).prop_shuffle()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn the_engine_equals_the_naive_reference(dense in models(SMALL), horizon in 1..=4usize) {
        let expected = ALL_KINDS.map(|k| dense.q_at_start(horizon, k));
        prop_assert_eq!(solve(&dense.model(), horizon, &ALL_KINDS), expected);
    }

    #[test]
    fn both_equal_the_best_of_all_policy_trees(dense in models(TINY), horizon in 1..=3usize) {
        let solved = solve(&dense.model(), horizon, &ALL_KINDS);
        for (index, k) in [0, 1, 2, horizon].into_iter().enumerate() {
            let best = |a| dense.best(dense.trees(a, horizon, k).iter().map(|tree| dot(tree, &dense.start)));
            let expected = (0..dense.r.len()).map(best).collect_vec();
            prop_assert_eq!(&solved[index], &expected);
            prop_assert_eq!(dense.q_at_start(horizon, ALL_KINDS[index]), expected);
        }
    }

    #[test]
    fn each_lost_observation_can_only_hurt(dense in models(SMALL), horizon in 1..=6usize) {
        let kinds = (0..=horizon + 1).map(Blind::Steps).chain([Blind::Forever]).collect_vec();
        let q = solve(&dense.model(), horizon, &kinds);
        prop_assert!(at_least(&dense, &dense.fully_observed_value(horizon), &dense.best(q[0].clone())));
        for (more, fewer) in q.iter().tuple_windows() {
            prop_assert!(more.iter().zip(fewer).all(|(more, fewer)| at_least(&dense, more, fewer)));
        }
        let first_as_blind = if dense.terminal.len() <= 1 { horizon - 1 } else { horizon };
        prop_assert!(q[first_as_blind..].iter().all_equal());
    }

    #[test]
    fn v_is_convex_in_the_belief(
        (dense, other) in models(SMALL).prop_flat_map(|dense| (row(dense.start.len(), plain_weight()), Just(dense)).prop_map(|(a, b)| (b, a))),
        share in 1..7i64,
    ) {
        let model = dense.model();
        let mut solver = Solver::new(&model, &Limits::none());
        let mix = |a: &Rational, b: &Rational| a * fraction(share, 7) + b * fraction(7 - share, 7);
        let between = dense.start.iter().zip(&other).map(|(a, b)| mix(a, b)).collect_vec();
        let [left, right, middle] = [&dense.start, &other, &between].map(|belief| {
            let values = solver.action_values(&model.belief(belief.iter().enumerate()).unwrap(), 6, &ALL_KINDS).unwrap();
            exact(&values).into_iter().map(|q| dense.best(q)).collect_vec()
        });
        for k in 0..ALL_KINDS.len() {
            prop_assert!(at_least(&dense, &mix(&left[k], &right[k]), &middle[k]));
        }
    }

    #[test]
    fn garbling_the_sensor_never_helps(dense in models(SMALL), channel in vec(row(3, plain_weight()), 3)) {
        let mut garbled = dense.clone();
        for row in garbled.z.iter_mut().flatten() {
            *row = (0..3).map(|heard| row.iter().zip(&channel).map(|(p, to)| p * &to[heard]).sum()).collect();
        }
        let [clear, garbled] = [&dense, &garbled].map(|dense| solve(&dense.model(), 5, &ALL_KINDS));
        prop_assert!(clear.concat().iter().zip(garbled.concat()).all(|(clear, garbled)| at_least(&dense, clear, &garbled)));
        prop_assert_eq!(clear.last(), garbled.last());
    }

    #[test]
    fn a_useless_sensor_has_no_epistemic_value(mut dense in models(SMALL)) {
        for rows in &mut dense.z {
            *rows = vec![rows[0].clone(); rows.len()];
        }
        prop_assert!(solve(&dense.model(), 7, &ALL_KINDS).iter().all_equal());
    }

    /// Three different sizes, so that swapped loops cannot hide.
    #[test]
    fn relabelling_changes_nothing(dense in models([3..=3, 2..=2, 4..=4]), s in orders(3), a in orders(2), o in orders(4)) {
        let table = |table: &[Vec<Vec<Rational>>], columns: &[usize]| {
            permuted(table, &a).iter().map(|rows| permuted(rows, &s).iter().map(|row| permuted(row, columns)).collect()).collect()
        };
        let by_state = |vectors: &[Vec<Rational>]| vectors.iter().map(|vector| permuted(vector, &s)).collect();
        let relabelled = Dense {
            t: table(&dense.t, &s),
            z: table(&dense.z, &o),
            r: by_state(&permuted(&dense.r, &a)),
            terminal: by_state(&dense.terminal),
            start: permuted(&dense.start, &s),
            ..dense.clone()
        };
        let expected = solve(&dense.model(), 5, &ALL_KINDS).iter().map(|q| permuted(q, &a)).collect_vec();
        prop_assert_eq!(solve(&relabelled.model(), 5, &ALL_KINDS), expected);
    }

    /// A negative factor also swaps rewards for costs.
    #[test]
    fn scaling_and_shifting_rewards_does_the_same_to_values(
        dense in models(SMALL),
        factor in prop_oneof![-9..0i64, 1..9i64],
        shift in -50..50i64,
    ) {
        let (factor, shift, mut changed) = (fraction(factor, 3), fraction(shift, 7), dense.clone());
        changed.r.iter_mut().flatten().for_each(|r| *r = &*r * &factor + &shift);
        changed.terminal.iter_mut().flatten().for_each(|value| *value *= &factor);
        if factor < fraction(0, 1) {
            changed.sense = if dense.sense == Sense::Cost { Sense::Reward } else { Sense::Cost };
        }
        let total_shift: Rational = (0..5).map(|t| dense.discount.pow(t) * &shift).sum();
        let expected = solve(&dense.model(), 5, &ALL_KINDS).concat().iter().map(|q| q * &factor + &total_shift).collect_vec();
        prop_assert_eq!(solve(&changed.model(), 5, &ALL_KINDS).concat(), expected);
    }

    #[test]
    fn every_enclosure_contains_the_exact_value(dense in models([3..=5, 2..=3, 2..=4]), work in prop_oneof![0..300u64, 0..10_000u64]) {
        let model = dense.model();
        let stopped = solve_and_check(&model, 7, &ALL_KINDS, &Limits::work(work));
        for (value, exact) in stopped.q.concat().iter().zip(solve(&model, 7, &ALL_KINDS).concat()) {
            prop_assert!(value.contains(&exact), "{exact} is outside {value}");
        }
        prop_assert_eq!(stopped.stop.is_none(), stopped.q.concat().iter().all(|value| value.is_exact()));
    }

    #[test]
    fn earlier_questions_do_not_change_an_answer(dense in models(SMALL), horizons in vec(1..=6usize, 4)) {
        let model = dense.model();
        let mut solver = Solver::new(&model, &Limits::none());
        for horizon in horizons {
            let again = solver.action_values(model.start(), horizon, &ALL_KINDS).unwrap();
            prop_assert_eq!(exact(&again), solve(&model, horizon, &ALL_KINDS));
        }
    }
}
