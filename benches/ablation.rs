//! Switches each technique off in turn, and prints the table in docs/solver.md.
//!
//! It counts work and does not time it, so its figures are the same on every machine.

#[allow(dead_code)]
#[path = "../tests/it/solver/layered.rs"]
mod layered;
#[allow(dead_code)]
#[path = "../tests/it/solver/random.rs"]
mod random;
#[allow(dead_code)]
#[path = "../tests/it/reference.rs"]
mod reference;

use evpo::{Activity, Blind, Config, Limits, Model, Solver, Technique};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use rayon::prelude::*;

const WORK: u64 = 3_000_000;
const HORIZONS: [usize; 10] = [3, 5, 8, 12, 20, 30, 60, 120, 300, 1000];

/// A run without a technique is cut off at so many times the work with it.
const CUTOFF: u64 = 5;

/// The work taken, and the width of the widest enclosure.
fn run(model: &Model, horizon: usize, work: u64, config: Config) -> (f64, f64) {
    let mut solver = Solver::with_config(model, &Limits::work(work), config);
    let values = solver.action_values(model.start(), horizon, &[Blind::NEVER]).expect("the question is sound");
    let widths = values.q[0].iter().map(|value| value.approximate().1 - value.approximate().0);
    (
        Activity::ALL.iter().map(|activity| solver.stats().work(*activity)).sum::<u64>().max(1) as f64,
        widths.fold(0.0, f64::max),
    )
}

/// For each technique: the ratio of work at the deepest horizon that is solved, and of width at the next but one.
fn ratios(model: &Model) -> Vec<[Option<f64>; 2]> {
    let usual = |horizon: &usize| (*horizon, run(model, *horizon, WORK, Config::default()));
    let solved: Vec<_> = HORIZONS.iter().map(usual).take_while(|(_, (_, width))| *width == 0.0).collect();
    let enclosed = HORIZONS.get(solved.len() + 1).map(usual).filter(|(_, (_, width))| *width > 1e-6);
    let without = |technique: &Technique| {
        let config = || Config::default().without(*technique);
        let more_work =
            |(horizon, (work, _)): &(usize, (f64, f64))| run(model, *horizon, CUTOFF * *work as u64, config()).0 / work;
        [
            solved.last().map(more_work),
            enclosed.map(|(horizon, (_, width))| run(model, horizon, WORK, config()).1.max(1e-6) / width),
        ]
    };
    Technique::ALL.iter().map(without).collect()
}

fn models() -> Vec<Model> {
    let corpus = std::env::var("EVPO_CORPUS").expect("EVPO_CORPUS must name the folder of public models");
    let files = std::fs::read_dir(format!("{corpus}/pomdp")).expect("the corpus has models").flatten();
    let mut paths: Vec<_> =
        files.map(|file| file.path()).filter(|path| path.to_string_lossy().contains("classic__")).collect();
    paths.sort();
    paths.extend(["t-maze", "invisible-goal", "noisy-grid"].map(Into::into));
    let mut models: Vec<_> = paths.iter().filter_map(|path| evpo::load(path, &Default::default()).ok()).collect();
    let (mut runner, random) = (TestRunner::deterministic(), random::models([3..=6, 2..=4, 2..=3]));
    models.extend(
        (0..12)
            .map(|_| random.new_tree(&mut runner).expect("any draw is a model").current().model().with_name("random")),
    );
    models.extend((0..4).map(|seed| layered::layered(seed).0.with_name("layered")));
    models
}

fn main() {
    let models = models();
    let all: Vec<_> = models.par_iter().with_max_len(1).map(ratios).collect();
    println!("| Without | Work | At worst | Width | At worst |\n|---|--:|--:|--:|--:|");
    for (at, technique) in Technique::ALL.iter().enumerate() {
        let [work, width] = [0, 1].map(|kind| {
            let each: Vec<_> =
                all.iter().zip(&models).filter_map(|(row, model)| Some((row[at][kind]?, model.name()))).collect();
            let mean = (each.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / each.len() as f64).exp();
            let (worst, name) = each.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are models");
            format!("{mean:.2} | {worst:.1} ({})", name.trim_start_matches("classic__").trim_end_matches(".pomdp"))
        });
        println!("| {technique} | {work} | {width} |");
    }
    let count = |kind: usize| all.iter().filter(|row| row[0][kind].is_some()).count();
    println!("\n{} models: {} solved, {} enclosed", models.len(), count(0), count(1));
}
