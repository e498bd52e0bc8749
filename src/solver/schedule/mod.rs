//! Shares the work between the values that a question asks for.
//!
//! The work goes in rounds of growing length. In each, every unfinished value gets a turn at the exact search, and
//! then better plans, tighter tables and a narrower enclosure. A search that is cut off loses little, since its
//! finished parts are remembered. So no value starves another, and stopping at any time gives true bounds.

mod shares;
mod sweep;
mod task;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sweep::Sweep;
use task::Task;

use super::Stop;
use super::budget::{Allowance, Budget, TICKS_PER_UNIT};
use super::search::node::Node;
use super::search::{Bounds, Search};
use super::store::Store;
use super::store::stage::StageId;
use super::threads::{TICKS_BEFORE_THREADS, Threads};
use crate::model::Belief;

/// The first turn, which is enough for most small questions, and what each step of the horizon adds to it.
const FIRST_TURN: u64 = 500_000;
const FIRST_TURN_PER_STEP: u64 = 10_000;

/// Below this, a sweep does so little at each stage that a free thread does better to go on with the exact search.
const THIN_TURN_PER_STEP: u64 = 100_000;
const MOST_EXTRA_TURNS: usize = 32;

/// Past this, turns grow slowly, so that a time limit finds every value about equally served.
const LONG_TURN: u64 = 1 << 28;

/// The work on one question.
pub struct Schedule<'a, 'm> {
    pub store: &'a mut Store<'m>,
    pub budget: &'a Budget,
    pub threads: &'a Threads,
    pub work_limit: Option<u64>,
    pub belief: &'a Belief,
}

impl Schedule<'_, '_> {
    /// Works on every action at each of `stages`, until all are exact or a limit is reached. The stages have one
    /// horizon, and come in order of increasing blindness.
    pub fn run(&mut self, stages: &[StageId]) -> (Vec<Task>, Option<Stop>) {
        let (mut tasks, actions) = (self.new_tasks(stages), self.store.actions());
        let mut sweeps: Vec<_> = stages.iter().map(|top| Sweep::new(*top)).collect();
        let horizon = stages.first().map_or(0, |stage| self.store.stage(*stage).steps);
        let mut turn = FIRST_TURN + FIRST_TURN_PER_STEP * horizon as u64;
        let mut ticks = turn as f64;
        if turn > TICKS_BEFORE_THREADS && self.is_free_to_vary() && self.threads.may_be_several() {
            // A long first turn is worth sharing too, once a short one has failed.
            self.solve_all(&mut tasks, TICKS_BEFORE_THREADS);
        } else {
            ticks = self.solve_all(&mut tasks, turn);
        }
        // Crossed bounds are a fault, which the caller reports. More work cannot mend them.
        while !self.is_over() && tasks.iter().all(|task| task.gap() >= 0.0) {
            turn = turn.saturating_add(turn / if turn < LONG_TURN { 2 } else { 16 });
            // A sweep is many short searches, so the round enters the pool once for all.
            ticks = self.threads.run(self.may_use_threads(), |parallel| {
                let mut enclose_all = |tasks: &mut [Task]| {
                    for (sweep, tasks) in sweeps.iter_mut().zip(tasks.chunks_mut(actions)) {
                        self.enclose_each(tasks, sweep, ticks);
                    }
                };
                if parallel {
                    return self.solve_beside(&mut tasks, turn, enclose_all);
                }
                enclose_all(&mut tasks);
                self.solve_all(&mut tasks, turn)
            });
            self.budget.release(self.store.drop_old_tables());
        }
        share_plans(&mut tasks, actions);
        (tasks, self.stop())
    }

    /// Like `solve_all`, while another thread encloses. The two seldom meet, so they share even a thin chain of stages.
    fn solve_beside(&self, tasks: &mut [Task], turn: u64, enclose_all: impl FnOnce(&mut [Task]) + Send) -> f64 {
        let (mut enclosed, is_enclosed) = (tasks.to_vec(), AtomicBool::new(false));
        // A blind search that is stuck only crowds out the points that its dives need.
        let is_worth_more = |task: &Task| {
            let stage = self.store.stage(task.stage);
            task.exact.is_none() && !stage.is_blind_for_good() && turn < THIN_TURN_PER_STEP * stage.steps as u64
        };
        let enclose = || {
            enclose_all(&mut enclosed);
            is_enclosed.store(true, Relaxed);
        };
        let solve = || {
            let ticks = self.solve_all(tasks, turn);
            for _ in 0..MOST_EXTRA_TURNS {
                if is_enclosed.load(Relaxed) || self.is_over() || !tasks.iter().any(is_worth_more) {
                    break;
                }
                self.solve_all(tasks, turn / 2);
            }
            ticks
        };
        let ((), ticks) = rayon::join(enclose, solve);
        tasks.iter_mut().zip(enclosed).for_each(|(task, enclosed)| task.merge(enclosed));
        ticks
    }

    /// Gives every stage a turn at the exact search, and returns the ticks for each open value.
    fn solve_all(&self, tasks: &mut [Task], turn: u64) -> f64 {
        let open = |tasks: &[Task]| tasks.iter().filter(|task| task.exact.is_none()).count() as u64;
        let ticks = turn.min(self.ticks_left().div_ceil(2 * open(tasks).max(1))) as f64;
        tasks.chunks_mut(self.store.actions()).for_each(|tasks| self.solve_each(tasks, ticks));
        if open(tasks) == 0 {
            self.budget.finish();
        }
        ticks
    }

    fn new_tasks(&self, stages: &[StageId]) -> Vec<Task> {
        let at = |stage: StageId, search: &mut Search<'_>, node: &Node<'_>| -> Vec<_> {
            (0..self.store.actions())
                .map(|action| Task::new(stage, action, search.first_bounds(node, action)))
                .collect()
        };
        self.search(u64::MAX, |search| {
            stages
                .iter()
                .flat_map(|stage| search.at(*stage, self.belief, |search, node| at(*stage, search, node)))
                .collect()
        })
    }

    fn ticks_left(&self) -> u64 {
        self.work_limit
            .map_or(u64::MAX, |units| units.saturating_mul(TICKS_PER_UNIT).saturating_sub(self.budget.spent()))
    }

    fn stop(&self) -> Option<Stop> {
        self.budget.stop().or((self.ticks_left() == 0).then_some(Stop::WorkLimit))
    }

    fn is_over(&self) -> bool {
        self.budget.is_over() || self.ticks_left() == 0
    }

    /// With threads, where a work limit falls and which proof is found would depend on timing.
    fn is_free_to_vary(&self) -> bool {
        self.work_limit.is_none() && self.store.records.is_none()
    }

    fn may_use_threads(&self) -> bool {
        self.is_free_to_vary() && self.budget.spent() >= TICKS_BEFORE_THREADS
    }

    /// Runs a search that may take `ticks`.
    fn search<R: Send>(&self, ticks: u64, job: impl FnOnce(&mut Search<'_>) -> R + Send) -> R {
        self.threads.run(self.may_use_threads(), |parallel| {
            job(&mut Search::new(self.store, self.budget, &Allowance::new(ticks), parallel.then_some(self.threads)))
        })
    }
}

/// An agent that sees more can follow the plan of one that sees less.
fn share_plans(tasks: &mut [Task], actions: usize) {
    for blinder in (actions..tasks.len()).rev() {
        let Bounds { upper, plan, .. } = tasks[blinder].bounds;
        let task = &mut tasks[blinder - actions];
        if !task.is_solved {
            task.bounds.reduce_upper(upper, plan);
        }
    }
}
