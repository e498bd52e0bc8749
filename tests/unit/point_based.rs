//! The point-based engine on models small enough for the reference, where it would never start by itself.

use itertools::Itertools;

use super::draw;
use super::random::{SMALL, models, models_with, nudged, plain_reward, seen, tiny, zero_or_one};
use super::reference::{Dense, fraction};
use crate::solver::certificate::{self, Claim};
use crate::solver::schedule::Question;
use crate::solver::threads::Threads;
use crate::{ActionValues, Belief, Blind, Config, Horizon, Limits, Model, Solver, Technique, Value};

const KINDS: [Blind; 4] = [Blind::NEVER, Blind::Steps(1), Blind::Steps(3), Blind::Forever];

/// The search's first turn is so short that it leaves most values open, and the engine starts right after it.
fn eager(model: &Model, work: u64, threads: usize) -> Solver<'_> {
    let mut config = Config { first_turn: 100.0, ..Config::eager(false) };
    config.point_based.start_ticks = 0.0;
    let mut solver = Solver::with_config(model, &Limits::work(work), config);
    solver.context.threads = Threads::new(Some(threads));
    solver
}

/// The values and their certificate, whose claims the checker has accepted.
fn certified(solver: &mut Solver, belief: &Belief, horizon: impl Into<Horizon>) -> (ActionValues, String) {
    let mut text = Vec::new();
    let values = solver.certify(belief, horizon, &KINDS, &mut text).unwrap();
    let text = checked(text, &values.q.concat());
    (values, text)
}

fn checked(text: Vec<u8>, values: &[Value]) -> String {
    let text = String::from_utf8(text).unwrap();
    let proved = crate::checker::check(text.as_bytes(), 1 << 30).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    for (claim, value) in proved.claims.into_iter().zip_eq(values) {
        assert_eq!((claim.lower, claim.upper), (value.lower(), value.upper()));
    }
    text
}

fn case(seed: u64) -> Dense {
    match seed % 5 {
        0 => draw(models_with([2..=3, 2..=2, 2..=2], nudged(zero_or_one(), 20), plain_reward()), seed),
        1 => draw(models_with([3..=5, 2..=2, 2..=2], zero_or_one(), plain_reward()), seed),
        2 => draw(models([3..=4, 2..=2, 2..=2]), seed),
        _ => draw(models(SMALL), seed),
    }
}

/// How many certificates use each form.
#[derive(Debug, Default)]
struct Forms {
    steps: usize,
    leaps: usize,
    plans_alone: usize,
    terms_alone: usize,
}

impl Forms {
    fn count(&mut self, text: &str) {
        let claims = text.lines().filter(|line| line.starts_with("claim "));
        let dashes = claims.map(|line| line.split(' ').skip(5).map(|field| field == "-").collect_vec()).collect_vec();
        self.steps += usize::from(text.contains("\nstep "));
        self.leaps += usize::from(text.lines().any(|line| line.starts_with("leap ") && line != "leap 1"));
        self.plans_alone += usize::from(dashes.contains(&vec![false, true]));
        self.terms_alone += usize::from(dashes.contains(&vec![true, false]));
    }
}

/// The engine's own values and their certificate. At a short horizon the search would be exact before its first turn.
fn alone(model: &Model, horizon: usize, work: u64, threads: usize) -> (Vec<Value>, String) {
    let stage = |k: Blind| (horizon, if let Blind::Steps(steps) = k { steps.min(horizon) } else { horizon });
    let (stages, belief) = (KINDS.map(stage).into_iter().dedup().collect_vec(), model.start());
    let question = Question { model, belief: belief.clone().into(), stages: &stages, recording: true, precision: None };
    let mut solver = eager(model, work, threads);
    let (points, context) = (&mut solver.points, &mut solver.context);
    question.ask_points(&stages, points, context).unwrap();
    for turn in Config::eager(false).turns(horizon) {
        let (is_finished, _) = points.work(context, |engine, crew| engine.as_mut().unwrap().take_turn(turn, crew));
        if is_finished || context.budget.stop().is_some() {
            break;
        }
    }
    let range = stages.iter().map(|stage| question.without_search(*stage)).collect();
    let gains = question.gains(&question.with_points(range, points));
    let claims = KINDS.into_iter().cartesian_product(0..model.actions().count()).map(|(blind, action)| {
        let gain = &gains[stages.binary_search(&stage(blind)).unwrap()][action];
        Claim { blind, stage: stage(blind), action, gain, reasons: None }
    });
    let (claims, mut text) = (claims.collect_vec(), Vec::new());
    certificate::write(&mut text, (model, belief), (None, points.asked()), &claims, &mut context.budget.unlimited())
        .unwrap();
    let values = claims.iter().map(|claim| model.sense().gain(claim.gain.clone())).collect_vec();
    let text = checked(text, &values);
    (values, text)
}

#[test]
fn finite_values_hold_the_references_and_certify() {
    let (mut forms, mut narrow) = (Forms::default(), 0);
    for seed in 0..40 {
        let (dense, horizon) = (case(seed), 1 + seed as usize % 4);
        let (model, truth) = (dense.model(), KINDS.map(|k| dense.q_at_start(horizon, k)).concat());
        for (work, threads) in [(0, 1), (3000, 1), (20_000, 2), (100_000, 1)] {
            let (values, text) = alone(&model, horizon, work, threads);
            for (value, truth) in values.iter().zip_eq(&truth) {
                assert!(value.contains(truth), "model {seed}, work {work}: {value} is really {truth}");
            }
            narrow += usize::from(horizon > 1 && values.iter().any(|value| value.upper() - value.lower() < tiny(9)));
            forms.count(&text);
        }
    }
    // Wide enclosures would hold anything.
    assert!(forms.steps > 0 && narrow > 10, "{forms:?}, {narrow} narrow");
}

/// These are beyond the reference. The search alone gives other enclosures, which the checker confirms too.
#[test]
fn long_horizons_certify_at_one_belief_after_another() {
    let mut forms = Forms::default();
    for seed in 0..60 {
        let (dense, horizon) = (case(seed), [9, 14, 25, 60][seed as usize % 4]);
        let model = dense.model();
        let mut solver = eager(&model, [20_000, 60_000, 200_000][seed as usize % 3], 1 + seed as usize % 2);
        let config = Config::default().without(Technique::PointBased);
        let mut search = Solver::with_config(&model, &Limits::work(30_000), config);
        for start in [&dense.start, &dense.t[0][0], &dense.t[1][1]] {
            let belief = model.belief(start.iter().enumerate()).unwrap();
            let (values, text) = certified(&mut solver, &belief, horizon);
            for (ours, its) in values.q.concat().iter().zip_eq(certified(&mut search, &belief, horizon).0.q.concat()) {
                assert!(ours.lower <= its.upper && its.lower <= ours.upper, "model {seed}: {ours} and {its}");
            }
            forms.count(&text);
        }
    }
    assert!(forms.steps > 0 && forms.leaps > 0 && forms.plans_alone > 0 && forms.terms_alone > 0, "{forms:?}");
}

/// A work limit leaves a user's solver one thread, so only here can two run under one.
#[test]
fn infinite_values_from_two_threads_hold_the_references_and_certify() {
    for seed in 0..15 {
        let discount = [tiny(4), tiny(1), fraction(9, 10)][seed as usize % 3].clone();
        let dense = Dense { discount, ..if seed % 7 == 0 { seen(case(seed)) } else { case(seed) } };
        let (model, truth) = (dense.model(), KINDS.map(|k| dense.q_for_ever(3, k)).concat());
        for work in [0, 10_000, 300_000] {
            let (values, _) = certified(&mut eager(&model, work, 2), model.start(), Horizon::Infinite);
            for (value, [least, most]) in values.q.concat().iter().zip_eq(&truth) {
                assert!(value.lower() <= *most && *least <= value.upper(), "model {seed}, work {work}: {value}");
            }
        }
    }
}
