//! The solving behind a report.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::chain;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::ReportSettings;
use crate::budget::{Limits, Stop};
use crate::error::{Error, Result};
use crate::information::{ActionSolution, Provenance, Solution};
use crate::model::{Belief, Model};
use crate::number::Value;
use crate::solver::{Blind, Solver};
use crate::trace::{Environment, Episode, Trace};

/// One episode of one model.
pub(super) struct Run {
    pub model: Model,
    pub provenance: Provenance,
    pub trace: Trace,
}

/// An episode, and how its first step changes with k and with the horizon.
pub(super) struct Study {
    pub run: Run,
    /// Has Q^k for a range of k, and Q^∞.
    pub by_blindness: Solution,
    /// Q alone, at rising horizons.
    pub by_horizon: Vec<Solution>,
}

/// Threads for independent jobs. Each job gets a new solver, so that no answer depends on which job ran first.
pub(super) struct Workers<'a> {
    pub pool: ThreadPool,
    /// One job's share.
    limits: Limits,
    progress: &'a (dyn Fn(usize, usize) + Sync),
    questions: usize,
    answered: AtomicUsize,
}

impl<'a> Workers<'a> {
    /// Workers for so many `jobs`, which ask so many `questions` in all.
    pub fn new(settings: &ReportSettings<'a>, jobs: usize, questions: usize) -> Result<Self> {
        let limits = &settings.limits;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = limits.threads.unwrap_or_else(cores).clamp(1, jobs);
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        let pool = pool.map_err(|error| Error::new(format!("cannot start threads: {error}")))?;
        let limits = Limits {
            time: limits.time.map(|time| time / jobs.div_ceil(threads) as u32),
            // Shared by jobs and not by threads, so that the thread count changes no result.
            memory: Some(limits.memory_or_default() / jobs as u64),
            threads: Some(1),
            ..limits.clone()
        };
        Ok(Self { pool, limits, progress: settings.progress, questions, answered: AtomicUsize::new(0) })
    }

    fn count_answer(&self) {
        (self.progress)(self.answered.fetch_add(1, Ordering::Relaxed) + 1, self.questions);
    }

    pub fn run(&self, model: &Model, start: &Belief, episode: &Episode) -> Result<Run> {
        let trace = Solver::new(model, &self.limits).trace_with(start, episode, |_| self.count_answer())?;
        Ok(Run { model: model.clone(), provenance: Provenance::of(model), trace })
    }

    /// Three jobs. The first step is solved again at each of `horizons`.
    pub fn study(&self, model: &Model, start: &Belief, episode: &Episode, horizons: &[usize]) -> Result<Study> {
        let (_, belief) = Environment::begin(model, start, &episode.course)?;
        let horizon = episode.horizon.finite_for("a report")?;
        let sweep_blindness = || {
            let blind: Vec<_> = chain!(sweep_to(horizon - 1).into_iter().map(Blind::Steps), [Blind::Forever]).collect();
            // The values of k share one question's work, so it gets as much as asking for them in pairs would.
            let work = self.limits.work.map(|work| work.saturating_mul(blind.len().div_ceil(2) as u64));
            Solver::new(model, &Limits { work, ..self.limits.clone() })
                .solve(&belief, horizon, &blind)
                .inspect(|_| self.count_answer())
        };
        let sweep_horizons = || {
            let mut solver = Solver::new(model, &self.limits);
            let solve = |(earlier, horizon): (usize, &usize)| {
                solver.share_time(earlier + 1);
                solver.solve(&belief, *horizon, &[]).inspect(|_| self.count_answer())
            };
            // The longest goes first, since its bounds serve the shorter ones.
            let solutions: Vec<_> = horizons.iter().enumerate().rev().map(solve).collect::<Result<_>>()?;
            Result::<_>::Ok(solutions.into_iter().rev().collect())
        };
        let (run, (by_blindness, by_horizon)) =
            self.pool.join(|| self.run(model, start, episode), || rayon::join(sweep_blindness, sweep_horizons));
        Ok(Study { run: run?, by_blindness: by_blindness?, by_horizon: by_horizon? })
    }
}

impl Run {
    /// The values at the first step.
    pub fn start(&self) -> &Solution {
        &self.trace.steps[0].solution
    }
}

impl Study {
    pub fn stop(&self) -> Option<Stop> {
        Stop::gravest(chain!([self.run.trace.stop, self.by_blindness.stop], self.by_horizon.iter().map(|at| at.stop)))
    }
}

/// The horizon of a solution in a study.
pub(super) fn steps(solution: &Solution) -> usize {
    solution.horizon.steps().expect("a study has finite horizons")
}

/// Q^∞ of an action in a trace.
pub(super) fn pragmatic(action: &ActionSolution) -> &Value {
    action.q_blind.last().expect("a trace always has Q^∞")
}

/// EQPO^∞ of an action in a trace.
pub(super) fn epistemic(action: &ActionSolution) -> &Value {
    action.eqpo.last().expect("a trace always has Q^∞")
}

/// Every number from 1 to `last` or, if those are too many to plot, round numbers below it and then `last`.
pub(super) fn sweep_to(last: usize) -> Vec<usize> {
    const MOST: usize = 15;
    if last <= MOST {
        return (1..=last).collect();
    }
    let round = (0..).flat_map(|power| [1, 2, 5].map(|multiple| multiple * 10usize.pow(power)));
    chain!(round.take_while(|point| *point < last), [last]).collect()
}
