//! Computes Q, Q^k and Q^∞. The engines here only propose, and the kernel proves. docs/solver.md follows one question.

mod balance;
mod belief_graph;
mod bounds;
mod branch_and_bound;
mod certificate;
mod config;
mod engine;
mod point_based;
mod points;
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
use points::{MOST_LEVELS, Points};
pub use query::{ActionValues, Blind, Horizon, MAX_HORIZON};
pub(crate) use query::{check_horizon, check_precision};
use schedule::{Memory, Question};
pub use stats::{Activity, Stats};
use threads::Threads;

use crate::budget::{Budget, Limits, Stop};
use crate::error::{Error, Result};

use crate::layout::FOREVER;
use crate::model::{Belief, Model};
use crate::number::{Exact, Value};
use crate::policy::StageKey;

/// Where a certificate goes, if one is wanted.
type Sink<'a> = Option<&'a mut dyn Write>;

/// Solves one model. It remembers its work, so ask one solver all the questions about a model, longest horizon first.
pub struct Solver<'m> {
    model: &'m Model,
    limits: Limits,
    deadline: Option<Instant>,
    /// How many questions share the time that is left.
    sharers: u32,

    context: Context,
    memory: Memory<'m>,
    points: Points<'m>,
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
        let (deadline, table_work) = (budget.deadline, [limits.preparation_work(), limits.work]);
        let context = Context { config, budget, threads, table_work, stats: Stats::default() };
        Self {
            model,
            limits: limits.clone(),
            deadline,
            sharers: 1,
            context,
            memory: Memory::default(),
            points: Points::default(),
        }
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
    pub fn action_values(
        &mut self,
        belief: &Belief,
        horizon: impl Into<Horizon>,
        blind: &[Blind],
    ) -> Result<ActionValues> {
        self.answer(belief, horizon.into(), blind, None)
    }

    /// Like [`action_values`](Self::action_values), and also writes a certificate of every value to `out`.
    pub fn certify(
        &mut self,
        belief: &Belief,
        horizon: impl Into<Horizon>,
        blind: &[Blind],
        out: &mut impl Write,
    ) -> Result<ActionValues> {
        if blind.is_empty() {
            return Err(Error::new("a certificate needs at least one value to claim"));
        }
        self.answer(belief, horizon.into(), blind, Some(out))
    }

    /// A step that the kernel refuses, or any other panic in an engine, is an internal error.
    fn answer(&mut self, belief: &Belief, horizon: Horizon, blind: &[Blind], out: Sink) -> Result<ActionValues> {
        horizon.check(self.model)?;
        self.limits.precision.map_or(Ok(()), check_precision)?;
        self.limits.monitor.show_value(None);
        let horizon = horizon.steps().unwrap_or(FOREVER);
        if horizon == FOREVER && blind.iter().any(|k| matches!(k, Blind::Steps(steps) if *steps > MOST_LEVELS)) {
            return Err(Error::new(format!("at an infinite horizon, the k of Q^k is at most {MOST_LEVELS} or `inf`")));
        }
        self.model.check_belief(belief)?;
        catch_unwind(AssertUnwindSafe(|| self.try_answer(belief, horizon, blind, out))).unwrap_or_else(|panic| {
            self.forget();
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(Error::internal(message.unwrap_or("an engine failed")))
        })
    }

    fn try_answer(&mut self, belief: &Belief, horizon: usize, blind: &[Blind], out: Sink) -> Result<ActionValues> {
        let stage_of = |k: Blind| (horizon, if let Blind::Steps(steps) = k { steps.min(horizon) } else { horizon });
        let stages = blind.iter().map(|k| stage_of(*k)).sorted().dedup().collect_vec();
        let (findings, stop) = stages.first().map_or_default(|_| self.run(belief, &stages, out.is_some()));
        let found = |stage, action: usize| &findings[stages.partition_point(|other| *other < stage)][action];
        let gain = |stage, action| found(stage, action).answer.gain(belief, stage, action);
        let actions = 0..self.model.actions().count();
        actions.clone().try_for_each(|action| check_order(stages.iter().map(|stage| gain(*stage, action))))?;
        let value = |k: Blind, action| self.model.sense().gain(gain(stage_of(k), action).clone());
        let q = blind.iter().map(|k| actions.clone().map(|action| value(*k, action)).collect_vec()).collect_vec();
        if let Some(out) = out {
            let claims = blind.iter().unique().cartesian_product(actions).map(|(&blind, action)| {
                let (stage, reasons) = (stage_of(blind), found(stage_of(blind), action).reasons.as_ref());
                Claim { blind, stage, action, gain: gain(stage, action), reasons }
            });
            let (engines, meter) =
                ((self.memory.store.as_ref(), self.points.asked()), &mut self.context.budget.unlimited());
            certificate::write(out, (self.model, belief), engines, &claims.collect_vec(), meter)?;
        }
        Ok(ActionValues { stop: stop.filter(|_| !q.iter().flatten().all(Value::is_exact)), q })
    }

    fn run(&mut self, belief: &Belief, stages: &[StageKey], recording: bool) -> (Vec<Vec<Finding>>, Option<Stop>) {
        let deadline = self.share_of_time(self.sharers);
        self.sharers = 1;
        let is_crowded = !self.context.budget.fits(self.context.budget.memory_used() as usize);
        if is_crowded
            || self
                .memory
                .store
                .as_ref()
                .is_some_and(|store| stages[0].0 != FOREVER && !store.serves(stages[0].0, recording))
        {
            self.forget();
        }
        let precision =
            if stages[0].0 == FOREVER { Some(self.limits.precision_or_default()) } else { self.limits.precision };
        let question = Question { model: self.model, belief: Arc::new(belief.clone()), stages, recording, precision };
        loop {
            let is_fresh = self.memory.is_fresh() && self.points.engine.is_none();
            self.points.is_asked = false;
            self.context.budget.begin(deadline, self.limits.work);
            let (findings, stop) = if stages[0].0 == FOREVER {
                question.run_forever(&mut self.points, &mut self.context)
            } else {
                question.run(&mut self.memory, &mut self.points, &mut self.context)
            };
            // What earlier questions left must not make this one worse than it would be alone.
            if is_fresh || stop != Some(Stop::MemoryLimit) {
                return (self.context.config.exposed(findings), stop);
            }
            self.forget();
        }
    }

    fn forget(&mut self) {
        (self.memory, self.points) = Default::default();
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
