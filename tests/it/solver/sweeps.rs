//! Values stay true while sweeps raise some stages' tables and leave others as they were.

use evpo::{ActionValues, Blind, Limits, Model, Rational, Solver};
use itertools::Itertools;
use proptest::prelude::*;

use super::layered::layered;
use super::{exact, seeded, solve_and_check};
use crate::support::{Folder, evpo, input, unless_it_hangs};

fn on_threads(threads: usize) -> Limits {
    Limits { threads: Some(threads), ..Limits::none() }
}

#[track_caller]
fn assert_holds(found: &ActionValues, proved: &[Vec<Rational>]) {
    for (found, proved) in found.q.concat().iter().zip_eq(proved.concat()) {
        assert!(found.contains(&proved), "{found} is proved to be {proved}");
    }
}

fn agrees_with_the_checker(model: &Model, horizon: usize, blind: &[Blind], little_work: u64) {
    let [proved, shorter] = [horizon, horizon - 1].map(|h| exact(&solve_and_check(model, h, blind, &Limits::none())));
    solve_and_check(model, horizon, blind, &Limits::work(little_work));
    for limits in [on_threads(1), on_threads(2), Limits::work(little_work)] {
        // Each question meets the tables that the ones before it left, or were cut off in.
        let mut solver = Solver::new(model, &limits);
        for (horizon, kinds, proved) in [(horizon, 2, &proved), (horizon - 1, 4, &shorter), (horizon, 4, &proved)] {
            let found = solver.action_values(model.start(), horizon, &blind[..kinds]).unwrap();
            assert_holds(&found, &proved[..kinds]);
            assert!(found.stop.is_none() || limits.work.is_some());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(25) })]

    #[test]
    fn layered_models_agree_with_the_checker(seed: u64, k in 3..=10usize, little_work in 20_000..100_000u64) {
        unless_it_hangs(move || {
            let (model, horizon) = layered(seed);
            let blind = [Blind::NEVER, Blind::Steps(k), Blind::Steps(k / 2), Blind::Forever];
            agrees_with_the_checker(&model, horizon, &blind, little_work);
        });
    }
}

#[test]
fn a_blind_stage_above_a_swept_one_keeps_its_value() {
    let model = evpo::load(input("wrong-exact.pomdp"), &Default::default()).unwrap();
    let values = exact(&solve_and_check(&model, 17, &[Blind::NEVER, Blind::Steps(9)], &Limits::none()));
    // The fork costs 1, a blind choice of sides is worth 1/2, and the corridor 4/5.
    assert_eq!(values[1][1].to_string(), "-499999999999997/1000000000000000");
    let solved = evpo(&format!("solve {} -H 17 --blind 9 --threads 1 --format json", input("wrong-exact.pomdp")));
    assert_eq!(solved.json(0)["actions"][1]["q_blind"]["9"], values[1][1].to_string());
}

#[test]
fn narrowing_ends_at_the_work_limit() {
    let (folder, model) = (Folder::new(), input("hang.pomdp"));
    folder.evpo(&format!("solve {model} -H 17 --blind 9 --work-limit 1e5 --certificate proof")).exits(3);
    assert_eq!(folder.evpo("verify proof --format json").json(0)["actions"][1]["q_blind"]["9"], "-47/100");
}

#[test]
fn a_sweep_beside_the_exact_search_changes_no_value() {
    unless_it_hangs(|| {
        let model = evpo::load(input("race.pomdp"), &Default::default()).unwrap();
        for _ in 0..10 {
            let solution = Solver::new(&model, &on_threads(2)).solve(model.start(), 16, &Blind::DEFAULT).unwrap();
            assert!(solution.actions.iter().all(|action| action.q.to_string() == "4/5"), "{solution:?}");
        }
    });
}
