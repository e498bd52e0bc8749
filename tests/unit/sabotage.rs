//! Whatever is done to the search, a run gives true values or an internal error.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::draw;
use super::layered::layered;
use super::random::{SMALL, models, models_with, nudged, plain_reward, zero_or_one};
use super::reference::Dense;
use super::saboteur::{Harm, Saboteur};
use crate::solver::threads::Threads;
use crate::{ActionValues, Activity, Blind, Config, Limits, Model, Rational, Solver};

const KINDS: [Blind; 3] = [Blind::NEVER, Blind::Steps(2), Blind::Forever];
const MODELS: u64 = 100;
const RUNS_PER_MODEL: u64 = 100;

/// How a sabotaged run compares with a clean one under the same limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Untouched,
    Unharmed,
    Slower,
    Wider,
    InternalError,
}

struct Case {
    model: Model,
    horizon: usize,
    truth: Vec<Rational>,
}

fn by_the_reference(dense: &Dense, horizon: usize) -> Option<Case> {
    Some(Case { model: dense.model(), horizon, truth: KINDS.map(|k| dense.q_at_start(horizon, k)).concat() })
}

fn by_the_checker(model: Model, horizon: usize) -> Option<Case> {
    let mut certificate = Vec::new();
    Solver::new(&model, &Limits::work(100_000)).certify(model.start(), horizon, &KINDS, &mut certificate).unwrap();
    let claims = crate::checker::check(certificate.as_slice(), 1 << 32).unwrap().claims;
    let truth =
        claims.into_iter().map(|claim| (claim.lower == claim.upper).then_some(claim.lower)).collect::<Option<_>>()?;
    Some(Case { model, horizon, truth })
}

/// Plain, tied, all but tied, faint, long and structured models in turn. `None` for one that is too hard.
fn case(seed: u64) -> Option<Case> {
    let faint = || models_with([2..=3, 2..=2, 2..=2], nudged(zero_or_one(), 45), plain_reward());
    match seed % 8 {
        0 => by_the_reference(&draw(models(SMALL), seed), 4),
        1 => by_the_checker(draw(models_with(SMALL, zero_or_one(), zero_or_one()), seed).model(), 10),
        2 => by_the_reference(&draw(models_with(SMALL, zero_or_one(), nudged(zero_or_one(), 30)), seed), 4),
        3 => by_the_checker(draw(faint(), seed).model(), 6),
        4 => by_the_checker(layered(seed).0, 9),
        5 => by_the_checker(
            crate::load(["tiger", "t-maze", "noisy-grid"][seed as usize % 3], &Default::default()).unwrap(),
            [14, 8, 4][seed as usize % 3],
        ),
        _ => by_the_checker(draw(models([3..=4, 2..=3, 2..=2]), seed).model(), 12),
    }
}

fn run(case: &Case, config: Config, work: u64, threads: usize) -> (crate::Result<ActionValues>, u64) {
    let mut solver = Solver::with_config(&case.model, &Limits::work(work), config);
    solver.context.threads = Threads::new(Some(threads));
    let values = solver.action_values(case.model.start(), case.horizon, &KINDS);
    (values, Activity::ALL.iter().copied().map(|activity| solver.stats().ticks(activity)).sum())
}

fn width(values: &ActionValues) -> Rational {
    values.q.concat().iter().map(|value| value.upper() - value.lower()).sum()
}

#[test]
fn ten_thousand_sabotaged_runs_give_no_false_value() {
    let mut endings: BTreeMap<(Harm, Ending), u64> = BTreeMap::new();
    for (seed, case) in (0..).filter_map(|seed| Some((seed, case(seed)?))).take(MODELS as usize) {
        let config = Config::eager(seed % 5 == 0);
        let full = run(&case, config.clone(), 200_000, 1).1 / crate::budget::TICKS_PER_UNIT;
        // Some runs have work to spare, and some end in enclosures even when they are left alone.
        let clean = [2 * full, full / 2].map(|work| (work, run(&case, config.clone(), work, 1)));
        for (number, harm) in (0..RUNS_PER_MODEL).zip(Harm::ALL.into_iter().cycle()) {
            let (work, (clean, clean_ticks)) = &clean[usize::from(number % 5 == 0)];
            let saboteur = Saboteur::new(harm, seed * RUNS_PER_MODEL + number);
            let threads = if harm == Harm::StoppedThreads || number % 7 == 0 { 2 } else { 1 };
            let (found, ticks) =
                run(&case, Config { saboteur: Some(saboteur.clone()), ..config.clone() }, *work, threads);
            for (value, truth) in found.iter().flat_map(|found| found.q.concat().into_iter().zip_eq(&case.truth)) {
                assert!(value.contains(truth), "model {seed}, run {number}, {harm:?}: {value} is really {truth}");
            }
            let is_touched = saboteur.lock().acts > 0;
            let ending = match found {
                Err(error) => {
                    assert!(error.is_internal() && is_touched, "model {seed}, run {number}: {error}");
                    // The last checks catch only a kernel that has already proved something false.
                    let is_late = ["above its upper bound", "outside its own bounds", "fewer observations"];
                    assert!(!is_late.iter().any(|words| error.to_string().contains(words)), "model {seed}: {error}");
                    Ending::InternalError
                }
                _ if !is_touched => Ending::Untouched,
                Ok(found) if width(&found) > width(clean.as_ref().unwrap()) => Ending::Wider,
                Ok(_) if ticks > clean_ticks + clean_ticks / 20 => Ending::Slower,
                Ok(_) => Ending::Unharmed,
            };
            *endings.entry((harm, ending)).or_default() += 1;
        }
    }
    endings.iter().for_each(|((harm, ending), count)| println!("{harm:?}, {ending:?}: {count}"));
    let harmed = endings.iter().filter(|((_, ending), _)| *ending > Ending::Unharmed);
    assert!(harmed.clone().map(|(_, count)| count).sum::<u64>() > MODELS * RUNS_PER_MODEL / 4);
    assert_eq!(harmed.map(|((harm, _), _)| harm).dedup().count(), Harm::ALL.len());
}
