//! Shares the work between the values that a question asks for.
//!
//! The work goes in rounds of growing length. In each, every unfinished value gets the same turn at the exact search;
//! then the tables are tightened; then every unfinished enclosure is narrowed. A search that is cut off loses little,
//! since its finished parts are remembered. So no value starves another, and stopping at any time gives true bounds.

use std::sync::OnceLock;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::budget::{Allowance, Budget, TICKS_PER_UNIT};
use super::corners::Sweep;
use super::search::{Bounds, Goal, Search};
use super::store::Store;
use super::store::stage::{Stage, StageId};
use super::{Limits, Stop, tune};
use crate::model::Belief;
use crate::number::Exact;

/// The first turn, which is enough for most small questions.
const FIRST_TURN: u64 = 1 << 20;

/// Turns grow no longer than this, so that a time limit finds every value equally served.
const LONGEST_TURN: u64 = 1 << 29;

/// Threads start once a question has taken this many ticks.
const TICKS_BEFORE_THREADS: u64 = 1 << 22;

/// One action's value at one stage.
pub struct Task {
    pub stage: StageId,
    pub action: usize,
    pub bounds: Bounds,
    /// Whether `bounds` holds an optimal plan and the proof of that.
    is_solved: bool,
    pub exact: Option<Exact>,
    /// The gap that narrowing is working towards.
    slack: f64,
}

/// The threads of one solver, started on first use.
#[derive(Default)]
pub struct Threads(OnceLock<Option<ThreadPool>>);

impl Threads {
    /// `None` for one thread, which is all that a work limit allows: with more, where it falls would depend on timing.
    fn pool(&self, limits: &Limits) -> Option<&ThreadPool> {
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads = limits.threads.map_or(cores, |threads| threads.min(cores.max(2)));
            let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
            (threads > 1 && limits.work.is_none()).then(|| builder.build().ok())?
        };
        self.0.get_or_init(start).as_ref()
    }
}

/// The work on one question.
pub struct Schedule<'a, 'm> {
    pub store: &'a mut Store<'m>,
    pub budget: &'a Budget,
    pub limits: &'a Limits,
    pub threads: &'a Threads,
    pub belief: &'a Belief,
}

impl Schedule<'_, '_> {
    /// Works on every action at each of `stages`, until all are exact or a limit is reached.
    pub fn run(&mut self, stages: &[StageId]) -> (Vec<Task>, Option<Stop>) {
        let mut tasks = self.first_bounds(stages);
        let mut sweeps: Vec<_> = stages.iter().map(|top| Sweep::new(*top)).collect();
        let longest = stages.iter().map(|stage| self.store.stage(*stage).steps).max().unwrap_or(0);
        let mut turn = FIRST_TURN + (longest as u64) * tune(8, 10000.) as u64;
        let stop = loop {
            let mut open: Vec<_> =
                tasks.iter_mut().filter(|task| task.exact.is_none() && task.action < tune(24, 1e9) as usize).collect();
            let ticks = self.affordable(turn, open.len());
            self.each(&mut open, ticks, Self::solve);
            open.retain(|task| task.exact.is_none());
            if std::env::var_os("EVPO_TRACE").is_some() {
                eprintln!(
                    "turn {turn} spent {}M mem {}M open {} gaps {:?} sweep {:?} {}",
                    self.budget.spent() >> 20,
                    self.budget.memory_used() >> 20,
                    open.len(),
                    open.iter()
                        .map(|t| format!(
                            "{:.1e}{}",
                            t.bounds.upper - t.bounds.lower,
                            if t.is_solved { "s" } else { "" }
                        ))
                        .collect::<Vec<_>>(),
                    sweeps.iter().map(|s| s.slack as f32).collect::<Vec<_>>(),
                    self.store.census()
                );
            }
            if open.is_empty() {
                break None;
            }
            if let Some(stop) = self.stop() {
                break Some(stop);
            }
            for sweep in &mut sweeps {
                let served: Vec<_> = open.iter().filter(|task| task.stage == sweep.top && !task.is_solved).collect();
                if let Some(gap) = served.iter().map(|task| task.bounds.upper - task.bounds.lower).reduce(f64::max) {
                    self.sweep(sweep, gap, (ticks as f64 * tune(9, 0.25)) as u64 * served.len() as u64);
                }
            }
            self.each(&mut open, (ticks as f64 * tune(10, 0.5)) as u64, Self::narrow);
            turn = LONGEST_TURN.min(turn + turn / 2);
        };
        (tasks, stop)
    }

    fn first_bounds(&self, stages: &[StageId]) -> Vec<Task> {
        let allowance = Allowance::new(u64::MAX);
        let mut search = Search::new(self.store, self.budget, &allowance, false);
        let mut tasks = Vec::new();
        for &stage in stages {
            search.at(stage, self.belief, |search, node| {
                tasks.extend((0..self.store.actions()).map(|action| {
                    let bounds = search.first_bounds(node, action);
                    Task { stage, action, bounds, is_solved: false, exact: None, slack: f64::INFINITY }
                }));
            });
        }
        tasks
    }

    fn ticks_left(&self) -> u64 {
        self.limits
            .work
            .map_or(u64::MAX, |units| units.saturating_mul(TICKS_PER_UNIT).saturating_sub(self.budget.spent()))
    }

    /// A turn that leaves every one of `tasks` its share of the work limit.
    fn affordable(&self, turn: u64, tasks: usize) -> u64 {
        turn.min(self.ticks_left().div_ceil(2 * tasks as u64))
    }

    pub(super) fn stop(&self) -> Option<Stop> {
        self.budget.stop().or((self.ticks_left() == 0).then_some(Stop::WorkLimit))
    }

    fn pool(&self) -> Option<&ThreadPool> {
        // A certificate is written by one thread, so that its bytes repeat too.
        (self.budget.spent() >= TICKS_BEFORE_THREADS && self.store.records.is_none())
            .then(|| self.threads.pool(self.limits))?
    }

    /// Gives each item a turn of `ticks`.
    fn each<T: Send>(&self, items: &mut [T], ticks: u64, job: impl Fn(&Self, &mut Search<'_>, &mut T) + Sync) {
        let run = |item: &mut T, parallel| {
            if self.budget.stop().is_none() {
                job(self, &mut Search::new(self.store, self.budget, &Allowance::new(ticks), parallel), item);
            }
        };
        match self.pool().filter(|_| ticks.saturating_mul(items.len() as u64) >= FIRST_TURN / 4) {
            Some(pool) => pool.install(|| items.par_iter_mut().with_max_len(1).for_each(|item| run(item, true))),
            None => items.iter_mut().for_each(|item| run(item, false)),
        }
    }

    fn solve(&self, search: &mut Search<'_>, task: &mut &mut Task) {
        search.at(task.stage, self.belief, |search, node| {
            if !task.is_solved {
                (task.bounds, task.is_solved) = (search.solve_action(node, task.action)?, true);
            }
            task.exact = Some(search.evaluate(node, task.bounds.plan)?);
            Some(())
        });
    }

    fn narrow(&self, search: &mut Search<'_>, task: &mut &mut Task) {
        search.at(task.stage, self.belief, |search, node| {
            while !task.is_solved && !search.meter.exhausted() {
                let (upper, gap) = (task.bounds.upper, task.bounds.upper - task.bounds.lower);
                if gap <= task.slack {
                    task.slack = gap * tune(11, 0.5);
                }
                search.narrow_action(
                    node,
                    task.action,
                    &mut task.bounds,
                    upper,
                    Goal { cutoff: upper - task.slack, slack: task.slack },
                );
                // Floats can do no more.
                if task.bounds.upper - task.bounds.lower > task.slack {
                    break;
                }
            }
        });
    }

    /// Gives the items, which are at `stage`, one turn of `ticks` between them. Returns whether that was enough.
    pub(super) fn together<T: Send>(
        &self,
        items: &mut [T],
        ticks: u64,
        stage: &Stage,
        job: impl Fn(&mut Search<'_>, &mut T) + Sync,
    ) -> bool {
        let allowance = Allowance::new(ticks);
        let mut run = |parallel| {
            let mut search = Search::new(self.store, self.budget, &allowance, parallel);
            search.for_each(stage, items, |search, item| {
                if !search.meter.exhausted() {
                    job(search, item);
                }
            });
            !search.meter.exhausted()
        };
        match self.pool().filter(|_| self.store.is_heavy(stage)) {
            Some(pool) => pool.install(|| run(true)),
            None => run(false),
        }
    }
}
