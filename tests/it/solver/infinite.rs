//! The infinite horizon, against the reference with its tail, closed forms and the checker.

use std::time::Duration;

use evpo::Horizon::{self, Infinite};
use evpo::{ActionValues, Blind, Limits, Model, ModelBuilder, Rational, Solver, Stop, Value};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::sample::select;

use super::layered::layered;
use super::random::{SMALL, TINY, models, models_with, nudged, plain_reward, plain_weight, seen, tiny, zero_or_one};
use super::{ask_and_check, ask_at, builtin, seeded};
use crate::reference::{Dense, dot, fraction};
use crate::support::unless_it_hangs;

const KINDS: [Blind; 4] = [Blind::NEVER, Blind::Steps(1), Blind::Steps(3), Blind::Forever];
const PLENTY: u64 = 500_000;
/// Far more than a run needs, where it should end by itself.
const AMPLE: u64 = 100_000_000;
const TIGER: &str = "4063900/209789";

/// Two enclosures of one number have a point in common.
#[track_caller]
fn assert_meets(value: &Value, [least, most]: &[Rational; 2]) {
    assert!(value.lower() <= *most && *least <= value.upper(), "{value} is really from {least} to {most}");
}

#[track_caller]
fn assert_all_meet(values: &ActionValues, truth: &[[Rational; 2]]) {
    values.q.concat().iter().zip_eq(truth).for_each(|(value, truth)| assert_meets(value, truth));
}

fn ends(values: &ActionValues) -> Vec<[Rational; 2]> {
    values.q.concat().iter().map(|value| [value.lower(), value.upper()]).collect()
}

fn width(value: &Value) -> Rational {
    value.upper() - value.lower()
}

fn reference(dense: &Dense) -> Vec<[Rational; 2]> {
    let steps = if dense.r.len() * dense.z[0][0].len() <= 4 { 4 } else { 3 };
    KINDS.iter().flat_map(|k| dense.q_for_ever(steps, *k)).collect()
}

/// Solves with no work, little and plenty. Each run is certified, meets the `truth`, and repeats without a certificate.
fn confirm(model: &Model, truth: &[[Rational; 2]]) -> ActionValues {
    let runs = [0, 10_000, PLENTY].map(|work| {
        let solver = || Solver::new(model, &Limits::work(work));
        let values = ask_and_check(&mut solver(), Infinite, &KINDS);
        assert_all_meet(&values, truth);
        assert_eq!(values, solver().action_values(model.start(), Infinite, &KINDS).unwrap(), "with work {work}");
        values
    });
    let [.., best] = runs;
    best
}

fn discounted<const N: usize>(
    models: impl Strategy<Value = Dense>,
    discounts: [Rational; N],
) -> impl Strategy<Value = Dense> {
    (models, select(discounts.to_vec())).prop_map(|(dense, discount)| Dense { discount, ..dense })
}

/// With the first two the reference's tail is short, and with the others the checker is the sharper test.
fn usual(models: impl Strategy<Value = Dense>) -> impl Strategy<Value = Dense> {
    discounted(models, [tiny(4), tiny(1), fraction(2, 3), fraction(19, 20)])
}

fn scaled_rewards(exponent: i32) -> impl Strategy<Value = Dense> {
    models_with(SMALL, plain_weight(), plain_reward().prop_map(move |reward| reward * tiny(-exponent)).boxed())
}

fn extreme_discounts() -> [Rational; 5] {
    let nearly_one = |exponent| fraction(1, 1) - tiny(exponent);
    [fraction(0, 1), tiny(90), nearly_one(4), nearly_one(12), nearly_one(30)]
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn random_models(dense in usual(prop_oneof![1 => models(TINY), 3 => models(SMALL)])) {
        confirm(&dense.model(), &reference(&dense));
    }

    #[test]
    fn sparse_models_with_ties(dense in usual(models_with([3..=6, 2..=3, 2..=3], zero_or_one(), zero_or_one()))) {
        confirm(&dense.model(), &reference(&dense));
    }

    #[test]
    fn faint_probabilities(
        dense in usual(select(vec![9, 18, 90]).prop_flat_map(|exponent| {
            models_with([2..=3, 2..=2, 2..=2], nudged(zero_or_one(), exponent), plain_reward())
        }))
    ) {
        confirm(&dense.model(), &reference(&dense));
    }

    #[test]
    fn huge_and_minute_rewards(dense in usual(select(vec![-400, -20, 25, 400]).prop_flat_map(scaled_rewards))) {
        confirm(&dense.model(), &reference(&dense));
    }

    #[test]
    fn discounts_near_0_and_1(dense in discounted(models(SMALL), extreme_discounts())) {
        confirm(&dense.model(), &reference(&dense));
    }

    #[test]
    fn a_fully_observed_model_has_the_exact_values_of_its_mdp(dense in usual(models(SMALL).prop_map(seen))) {
        let values = confirm(&dense.model(), &reference(&dense));
        for (action, value) in values.q[0].iter().enumerate() {
            let reached = |next| dense.start.iter().zip(&dense.t[action]).map(|(p, row)| p * &row[next]).sum();
            let start = (0..dense.start.len()).map(|next: usize| reached(next)).collect();
            let later = Dense { start, terminal: Vec::new(), ..dense.clone() }.fully_observed_value(30);
            let q = dot(&dense.start, &dense.r[action]) + &dense.discount * later;
            assert_meets(value, &dense.tail(31).map(|tail| &q + tail));
        }
    }

    #[test]
    fn one_solver_answers_many_questions(
        dense in usual(models_with([3..=4, 2..=2, 2..=2], prop_oneof![plain_weight(), zero_or_one()].boxed(), plain_reward()))
    ) {
        let model = dense.model();
        let mut solver = Solver::new(&model, &Limits::work(PLENTY / 5));
        let states = dense.start.len();
        let certain = |state| super::random::certain(states, state);
        let starts = [certain(0), dense.start.clone(), certain(1), dense.t[0][2].clone(), certain(0)];
        for (number, start) in starts.into_iter().enumerate() {
            let belief = model.belief(start.iter().enumerate()).unwrap();
            let dense = Dense { start, ..dense.clone() };
            // Each question has other levels than the last.
            let (kinds, truth) = (&KINDS[number % 3..], &reference(&dense)[number % 3 * dense.r.len()..]);
            assert_all_meet(&ask_at(&mut solver, &belief, Infinite, kinds), truth);
            if number % 2 == 1 {
                let truth = KINDS.iter().flat_map(|k| dense.q_at_start(3, *k)).map(|q| [q.clone(), q]).collect_vec();
                assert_all_meet(&ask_at(&mut solver, &belief, 3, &KINDS), &truth);
            }
        }
    }
}

/// The engine that is kept has levels that a later certificate has not.
#[test]
fn a_later_question_may_ask_for_fewer_kinds() {
    let dense = drifting();
    let (model, truth) = (dense.model(), reference(&dense));
    let mut solver = Solver::new(&model, &Limits::work(PLENTY / 5));
    for kinds in [0..4, 0..1, 3..4, 1..2] {
        let truth = &truth[2 * kinds.start..2 * kinds.end];
        assert_all_meet(&ask_and_check(&mut solver, Infinite, &KINDS[kinds]), truth);
    }
}

/// They are too large for the reference, so the finite values are the search's, which the checker confirms.
#[test]
fn layered_models() {
    for seed in 0..3 {
        let model = layered(seed).0.with_discount("0.5").unwrap();
        let finite = ask_and_check(&mut Solver::new(&model, &Limits::work(PLENTY)), 12, &KINDS);
        // No reward exceeds 1 in magnitude.
        let tail = fraction(1, 1 << 11);
        confirm(&model, &ends(&finite).into_iter().map(|[least, most]| [least - &tail, most + &tail]).collect_vec());
    }
}

#[test]
fn the_tiger_has_exact_values() {
    for (discount, v) in [("0.95", TIGER), ("0.999", "45631615000/42192473")] {
        let tiger = builtin("tiger").with_discount(discount).unwrap();
        let values = ask_and_check(&mut Solver::new(&tiger, &Limits::work(AMPLE)), Infinite, &KINDS);
        let (v, discount, one): (Rational, _, _) = (v.parse().unwrap(), tiger.discount(), fraction(1, 1));
        // Blind, it listens in vain. A door costs 45 on average, and starts the problem again.
        let after = |steps: i32| (discount.pow(steps) - &one) / (&one - &discount) + discount.pow(steps) * &v;
        let listening = [v.clone(), after(1), after(3), -&one / (&one - &discount)];
        let later = [v.clone(), v.clone(), after(2), listening[3].clone()];
        for ((row, listen), later) in super::exact(&values).into_iter().zip(listening).zip(later) {
            let door = &discount * later - fraction(45, 1);
            assert_eq!(row, [listen, door.clone(), door]);
        }
    }
}

/// The tiger on a ring, whose position is always known and never matters. A `slippery` move is seen to fail.
fn tiger_on_a_ring(positions: usize, slippery: bool) -> Model {
    let mut builder = ModelBuilder::with_counts(2 * positions, 3, 2 * positions).unwrap();
    for (at, side, action) in iproduct!(0..positions, 0..2, 0..3) {
        let (state, moving) = (2 * at + side, if slippery { fraction(3, 4) } else { fraction(1, 1) });
        let moves = [((at + 1) % positions, moving.clone()), (at, fraction(1, 1) - moving)];
        for other in 0..2 {
            let (stays, heard) = if side == other { (2, 17) } else { (0, 3) };
            let (stays, heard) = if action == 0 { (stays, heard) } else { (1, 10) };
            for (next, chance) in &moves {
                builder.transition(state, action, 2 * next + other, chance * fraction(stays, 2)).unwrap();
            }
            builder.emission(action, state, 2 * at + other, fraction(heard, 20)).unwrap();
        }
        builder.reward(state, action, [[-1, -100, 10], [-1, 10, -100]][side][action]).unwrap();
    }
    builder.start(0, "1/2").unwrap().start(1, "1/2").unwrap().discount("0.95").unwrap();
    builder.build().unwrap()
}

#[test]
fn a_known_position_changes_no_value() {
    for (positions, slippery) in [(40, false), (6, true)] {
        let ring = tiger_on_a_ring(positions, slippery);
        let limits = Limits { precision: Some(1e-3), ..Limits::work(AMPLE) };
        let values = ask_and_check(&mut Solver::new(&ring, &limits), Infinite, &[Blind::NEVER, Blind::Forever]);
        assert!(matches!(values.stop, None | Some(Stop::Precision)), "{values:?}");
        assert!(values.q[0][0].contains(&TIGER.parse().unwrap()) && values.q[1][0].contains(&fraction(-20, 1)));
    }
}

/// Nothing is seen, so the support grows by a state at each step. Only the far end pays, so it is best to go on.
#[test]
fn a_long_slippery_corridor() {
    const LAST: usize = 150;
    let (discount, moving, one) = (fraction(99, 100), fraction(9, 10), fraction(1, 1));
    let mut builder = ModelBuilder::with_counts(LAST + 1, 2, 1).unwrap();
    for state in 0..LAST {
        builder.transition(state, 0, state + 1, &moving).unwrap().transition(state, 0, state, &one - &moving).unwrap();
        builder.transition(state, 1, state, 1).unwrap();
    }
    for action in 0..2 {
        builder.transition(LAST, action, LAST, 1).unwrap().reward(LAST, action, 1).unwrap();
        (0..=LAST).for_each(|state| _ = builder.emission(action, state, 0, 1).unwrap());
    }
    builder.start(0, 1).unwrap().discount(&discount).unwrap();
    let corridor = builder.build().unwrap();

    let each_move = &discount * &moving / (&one - &discount * (&one - &moving));
    let v = each_move.pow(LAST as i32) / (&one - &discount);
    let truth = KINDS.iter().flat_map(|_| [v.clone(), &discount * &v]).map(|q| [q.clone(), q]).collect_vec();
    let limits = Limits { precision: Some(1e-6), ..Limits::work(AMPLE) };
    let values = ask_and_check(&mut Solver::new(&corridor, &limits), Infinite, &KINDS);
    assert_all_meet(&values, &truth);
    assert!(matches!(values.stop, None | Some(Stop::Precision)), "{values:?}");
}

/// Three states that drift into each other behind a poor sensor, so that no belief comes twice.
fn drifting() -> Dense {
    let rows = |rows: &[&[i64]]| rows.iter().map(|row| row.iter().map(|n| fraction(*n, 20)).collect()).collect();
    Dense {
        t: vec![rows(&[&[16, 3, 1], &[2, 15, 3], &[3, 1, 16]]), rows(&[&[13, 2, 5], &[1, 17, 2], &[4, 4, 12]])],
        z: vec![rows(&[&[14, 6], &[7, 13], &[9, 11]]), rows(&[&[11, 9], &[5, 15], &[13, 7]])],
        r: rows(&[&[20, -14, 2], &[-12, 20, 0]]),
        terminal: Vec::new(),
        discount: fraction(4, 5),
        sense: evpo::Sense::Reward,
        start: vec![fraction(1, 3); 3],
    }
}

#[test]
fn a_precision_bounds_the_width_of_every_value_and_difference() {
    let (dense, grid) = (drifting(), builtin("noisy-grid"));
    let model = dense.model();
    let cases = [(&model, Infinite, 2), (&model, Infinite, 4), (&model, Horizon::Steps(60), 2), (&grid, 9.into(), 0)];
    for (model, horizon, digits) in cases {
        let limits = Limits { precision: Some(0.1f64.powi(digits)), ..Limits::work(AMPLE) };
        let solution = Solver::new(model, &limits).solve(model.start(), horizon, &KINDS).unwrap();
        assert_eq!(solution.stop, Some(Stop::Precision), "at {horizon}");
        let own = solution.actions.iter().flat_map(|own| own.q_blind.iter().chain(&own.eqpo).chain([&own.q]));
        let losses = model.actions().iter().map(|action| solution.loss(action)).collect_vec();
        for value in own.chain(&losses).chain(&solution.evpo).chain(&solution.v_blind).chain([&solution.v]) {
            assert!(width(value) <= tiny(digits), "{value} at {horizon}");
        }
        let values = ask_and_check(&mut Solver::new(model, &limits), horizon, &KINDS);
        assert!(values.q[0].iter().eq(solution.actions.iter().map(|own| &own.q)));
    }
}

#[test]
fn a_precision_past_floats_ends_at_the_rounding_limit() {
    let dense = Dense { discount: tiny(1), ..drifting() };
    let (model, truth) = (dense.model(), KINDS.iter().flat_map(|k| dense.q_for_ever(6, *k)).collect_vec());
    let limits = Limits { precision: Some(1e-40), ..Limits::work(AMPLE) };
    let values = unless_it_hangs(move || ask_and_check(&mut Solver::new(&model, &limits), Infinite, &KINDS));
    assert_eq!(values.stop, Some(Stop::RoundingLimit));
    assert_all_meet(&values, &truth);
    assert!(values.q.concat().iter().all(|value| width(value) < tiny(11)), "{values:?}");
}

#[test]
fn memory_limits_and_interrupts_give_true_enclosures_on_one_thread_and_on_two() {
    let grid = builtin("noisy-grid").with_discount("0.9").unwrap();
    let run = |limits: &Limits| ask_and_check(&mut Solver::new(&grid, limits), Infinite, &KINDS);
    let truth = ends(&run(&Limits::work(2 * PLENTY)));
    for threads in [1, 2] {
        // A work limit would leave only one thread.
        let limits = || Limits { threads: Some(threads), ..Limits::default() };
        for bytes in [1000, 100_000, 1 << 20] {
            let values = run(&Limits { memory: Some(bytes), ..limits() });
            assert_eq!(values.stop, Some(Stop::MemoryLimit), "with {bytes} bytes");
            assert_all_meet(&values, &truth);
        }
        for work in [0, 3 * PLENTY] {
            let limits = limits();
            let values = std::thread::scope(|scope| {
                let running = scope.spawn(|| run(&limits));
                while limits.monitor.work_done() < work && !running.is_finished() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                limits.monitor.interrupt();
                running.join().unwrap()
            });
            assert_eq!(values.stop, Some(Stop::Interrupted));
            assert_all_meet(&values, &truth);
        }
    }
}
