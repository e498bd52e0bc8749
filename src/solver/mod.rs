//! Computes Q, Q^k and Q^∞. The engines here only propose, and the kernel proves. docs/solver.md follows one question.

mod belief_graph;
mod bounds;
mod branch_and_bound;
mod certificate;
mod config;
mod engine;
mod query;
mod schedule;
mod search;
mod stats;
mod store;
mod threads;
#[cfg(test)]
#[path = "../../tests/unit/mod.rs"]
pub(crate) mod unit;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use certificate::Claim;
pub use config::{Config, Technique};
use engine::{Context, Finding};
use itertools::Itertools;
pub(crate) use query::check_horizon;
pub use query::{ActionValues, Blind, MAX_HORIZON};
use schedule::{Memory, Question};
pub use stats::{Activity, Stats};
use threads::Threads;

use crate::budget::{Budget, Limits, Stop};
use crate::error::{Error, Result};

use crate::model::{Belief, Model};
use crate::number::{Exact, Value};
use crate::policy::StageKey;

/// Solves one model. It remembers its work, so ask one solver all the questions about a model, longest horizon first.
pub struct Solver<'m> {
    model: &'m Model,
    limits: Limits,
    deadline: Option<Instant>,
    /// How many questions share the time that is left.
    sharers: u32,
    /// The work that a question's tables may take.
    table_work: Option<u64>,
    context: Context,
    memory: Memory<'m>,
}

impl<'m> Solver<'m> {
    /// A solver for `model`. Its time limit starts now.
    pub fn new(model: &'m Model, limits: &Limits) -> Self {
        Self::with_config(model, limits, Config::default())
    }

    /// Like [`new`](Self::new), for measuring what a technique is worth.
    pub fn with_config(model: &'m Model, limits: &Limits, config: Config) -> Self {
        // With threads, where a work limit falls would depend on timing.
        let (budget, threads) = (Budget::new(limits), Threads::new(limits.work.map_or(limits.threads, |_| Some(1))));
        let (deadline, table_work) = (budget.deadline, limits.preparation_work());
        let context = Context { config, budget, threads, stats: Stats::default() };
        Self { model, limits: limits.clone(), deadline, sharers: 1, table_work, context, memory: Memory::default() }
    }

    /// The model being solved.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// Where the work has gone so far.
    pub fn stats(&self) -> &Stats {
        &self.context.stats
    }

    /// Whether the time has run out or the work was interrupted. Loops over many beliefs should end when it has.
    pub(crate) fn expired(&self) -> Option<Stop> {
        self.limits.monitor.stop(self.deadline)
    }

    /// A budget for a task beside the search, with one of so many equal `shares` of the time that is left.
    pub(crate) fn task_budget(&self, shares: u32) -> Budget {
        Budget::for_task(&self.limits, self.share_of_time(shares))
    }

    fn share_of_time(&self, shares: u32) -> Option<Instant> {
        let now = Instant::now();
        self.deadline.map(|deadline| now + deadline.saturating_duration_since(now) / shares)
    }

    /// Lets the next question take only its share of the time left, as one of `questions`.
    pub(crate) fn share_time(&mut self, questions: usize) {
        self.sharers = u32::try_from(questions).unwrap_or(u32::MAX).max(1);
    }

    /// Q^k of every action at `belief` with `horizon` rewards to go, for each k in `blind`.
    pub fn action_values(&mut self, belief: &Belief, horizon: usize, blind: &[Blind]) -> Result<ActionValues> {
        self.answer(belief, horizon, blind, None)
    }

    /// Like [`action_values`](Self::action_values), and also writes a certificate of every value to `out`.
    pub fn certify(
        &mut self,
        belief: &Belief,
        horizon: usize,
        blind: &[Blind],
        out: &mut impl Write,
    ) -> Result<ActionValues> {
        if blind.is_empty() {
            return Err(Error::new("a certificate needs at least one value to claim"));
        }
        self.answer(belief, horizon, blind, Some(out))
    }

    /// A step that the kernel refuses, or any other panic in an engine, is an internal error.
    fn answer(
        &mut self,
        belief: &Belief,
        horizon: usize,
        blind: &[Blind],
        out: Option<&mut dyn Write>,
    ) -> Result<ActionValues> {
        check_horizon(horizon)?;
        self.model.check_belief(belief)?;
        catch_unwind(AssertUnwindSafe(|| self.try_answer(belief, horizon, blind, out))).unwrap_or_else(|panic| {
            self.forget();
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(Error::internal(message.unwrap_or("an engine failed")))
        })
    }

    fn try_answer(
        &mut self,
        belief: &Belief,
        horizon: usize,
        blind: &[Blind],
        out: Option<&mut dyn Write>,
    ) -> Result<ActionValues> {
        let stage_of = |k: Blind| (horizon, if let Blind::Steps(steps) = k { steps.min(horizon) } else { horizon });
        let stages = blind.iter().map(|k| stage_of(*k)).sorted().dedup().collect_vec();
        let (findings, stop) =
            if stages.is_empty() { Default::default() } else { self.run(belief, &stages, out.is_some()) };
        let row_of = |stage: StageKey| findings[stages.partition_point(|other| *other < stage)].iter().enumerate();
        let gains =
            |stage| row_of(stage).map(move |(action, found): (_, &Finding)| found.answer.gain(belief, stage, action));
        for action in 0..self.model.actions().count() {
            check_order(
                stages.iter().zip(&findings).map(|(stage, row)| row[action].answer.gain(belief, *stage, action)),
            )?;
        }
        let own_sense = |k: &Blind| gains(stage_of(*k)).map(|gain| self.model.sense().gain(gain.clone())).collect();
        let q: Vec<Vec<Value>> = blind.iter().map(own_sense).collect();
        if let Some((out, store)) = out.zip(self.memory.store.as_ref()) {
            let claims = blind.iter().zip(&q).unique_by(|(k, _)| **k).flat_map(|(&blind, values)| {
                let stage = stage_of(blind);
                row_of(stage).map(move |(action, found)| Claim {
                    blind,
                    stage,
                    action,
                    value: &values[action],
                    reasons: found.reasons.as_ref(),
                })
            });
            certificate::write(
                out,
                store,
                (belief, horizon),
                &claims.collect_vec(),
                &mut self.context.budget.unlimited(),
            )?;
        }
        // A reduction that had no time left leaves a value open just before the limit.
        let stop = (!q.iter().flatten().all(Value::is_exact)).then(|| stop.unwrap_or(Stop::TimeLimit));
        Ok(ActionValues { q, stop })
    }

    fn run(&mut self, belief: &Belief, stages: &[StageKey], recording: bool) -> (Vec<Vec<Finding>>, Option<Stop>) {
        let deadline = self.share_of_time(self.sharers);
        self.sharers = 1;
        let is_unfit = |store: &store::Store<'_>| {
            store.kernel.costs.horizon < stages[0].0 || store.kernel.recorder.is_on != recording
        };
        let budget = &self.context.budget;
        if !budget.fits(budget.memory_used() as usize) || self.memory.store.as_ref().is_some_and(is_unfit) {
            self.forget();
        }
        let question = Question {
            model: self.model,
            belief: Arc::new(belief.clone()),
            stages,
            recording,
            table_work: self.table_work,
        };
        loop {
            let (is_fresh, tables) =
                (self.memory.since == self.context.stats, self.context.stats.work(Activity::Tables));
            self.context.budget.begin(deadline, self.limits.work);
            let (findings, stop) = question.run(&mut self.memory, &mut self.context);
            if self.table_work.is_some_and(|allowed| self.context.stats.work(Activity::Tables) - tables >= allowed) {
                // Otherwise each of many questions would spend all of that in vain.
                self.table_work = self.limits.work;
            }
            // What earlier questions left must not make this one worse than it would be alone.
            if is_fresh || stop != Some(Stop::MemoryLimit) {
                return (self.context.config.exposed(findings), stop);
            }
            self.forget();
        }
    }

    fn forget(&mut self) {
        self.memory = Memory { store: None, since: self.context.stats.clone() };
        self.context.budget.release(self.context.budget.memory_used() as usize);
    }
}

/// Checks Q ≥ Q^k ≥ Q^∞ for one action, whose `gains` come in order of increasing blindness.
fn check_order<'v>(gains: impl Iterator<Item = &'v Value>) -> Result<()> {
    let mut ceiling: Option<&Exact> = None;
    // Long values are often equal, and that is far quicker to see than their order.
    for gain in gains.dedup() {
        if ceiling.is_some_and(|ceiling| gain.lower > *ceiling) {
            return Err(Error::internal("an action is worth more with fewer observations"));
        }
        ceiling = Some(ceiling.filter(|_| !gain.is_exact()).map_or(&gain.upper, |ceiling| ceiling.min(&gain.upper)));
    }
    Ok(())
}
