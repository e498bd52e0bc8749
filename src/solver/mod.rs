//! Computes Q, Q^k and Q^∞. docs/solver.md explains how the parts fit.

mod budget;
mod certificate;
mod digits;
mod enclosure;
mod float;
mod graph;
mod invariants;
mod lanes;
mod limits;
mod query;
mod range;
mod schedule;
mod search;
mod store;
mod term;
mod threads;

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Instant;

pub(crate) use budget::TICKS_PER_UNIT;
use budget::{Allowance, Budget, Meter};
use certificate::{Claim, StageKey};
use graph::Iteration;
use invariants::{Findings, check_order};
use itertools::Itertools;
pub use limits::{Limits, Monitor, Stop};
pub(crate) use query::check_horizon;
pub use query::{ActionValues, Blind, MAX_HORIZON};
pub(crate) use range::Range;
use schedule::Schedule;
use search::Bounds;
use store::Store;
use store::plan::PlanId;
use store::stage::StageId;
use threads::Threads;

use crate::error::{Error, Result};
use crate::model::{Belief, Model};
use crate::number::Value;

/// Solves one model. It remembers its work, so ask one solver all the questions about a model, longest horizon first.
pub struct Solver<'m> {
    model: &'m Model,
    limits: Limits,
    deadline: Option<Instant>,
    /// How many questions share the time that is left.
    sharers: u32,
    budget: Budget,
    threads: Threads,
    store: Option<Store<'m>>,
    is_first_question: bool,
    /// The work that a question's tables may take.
    table_work: Option<u64>,
}

/// For each stage and within it each action: the gain, and the reasons for it.
type Answers = BTreeMap<StageKey, Vec<(Value, Bounds)>>;

impl<'m> Solver<'m> {
    /// A solver for `model`. Its time limit starts now.
    pub fn new(model: &'m Model, limits: &Limits) -> Self {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        let (budget, threads) = (Budget::new(limits), Threads::new(limits.threads));
        Self {
            model,
            limits: limits.clone(),
            deadline,
            sharers: 1,
            budget,
            threads,
            store: None,
            is_first_question: true,
            table_work: limits.preparation_work(),
        }
    }

    /// The model being solved.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The limits in force.
    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Whether the time has run out or the work was interrupted. Loops over many beliefs should end when it has.
    pub(crate) fn expired(&self) -> Option<Stop> {
        self.limits.monitor.stop(self.deadline)
    }

    /// The bytes that the search may use.
    pub(crate) fn memory_limit(&self) -> u64 {
        self.budget.memory_limit()
    }

    /// Lets the next question take only its share of the time left, as one of `questions`.
    pub(crate) fn share_time(&mut self, questions: usize) {
        self.sharers = u32::try_from(questions).unwrap_or(u32::MAX).max(1);
    }

    /// Q^k of every action at `belief` with `horizon` rewards to go, for each k in `blind`.
    pub fn action_values(&mut self, belief: &Belief, horizon: usize, blind: &[Blind]) -> Result<ActionValues> {
        let mut keys = self.begin(belief, horizon, blind)?;
        let mut answers = self.iterate(belief, horizon, &keys)?;
        keys.retain(|key| !answers.contains_key(key));
        let stop = self.search(belief, &keys, false, &mut answers)?;
        self.tabulate(&answers, stop, horizon, blind)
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
        let (keys, mut answers) = (self.begin(belief, horizon, blind)?, Answers::new());
        let stop = self.search(belief, &keys, true, &mut answers)?;
        let values = self.tabulate(&answers, stop, horizon, blind)?;
        let claims = blind.iter().zip(&values.q).unique_by(|(k, _)| **k).flat_map(|(&k, values)| {
            let row = values.iter().zip(&answers[&stage_key(horizon, k)]).enumerate();
            row.map(move |(action, (value, (_, Bounds { plan, term, .. })))| Claim {
                blind: k,
                stage: stage_key(horizon, k),
                action,
                value,
                plan: *plan,
                term,
            })
        });
        certificate::write(out, (self.model, self.store.as_ref()), (belief, horizon), &claims.collect_vec())?;
        Ok(values)
    }

    /// Starts the clock for a question, and gives the distinct stages that it asks about.
    fn begin(&mut self, belief: &Belief, horizon: usize, blind: &[Blind]) -> Result<Vec<StageKey>> {
        check_horizon(horizon)?;
        self.model.check_belief(belief)?;
        let sharers = std::mem::replace(&mut self.sharers, 1);
        self.budget.begin(share_of(self.deadline, sharers));
        self.budget.free_reserved_time();
        Ok(blind.iter().map(|k| stage_key(horizon, *k)).sorted().dedup().collect())
    }

    /// The answers that the graph of beliefs gives within half of the time.
    ///
    /// It keeps nothing, so later questions go to the search. So do those with a work limit, whose enclosures must be
    /// the same with a certificate as without.
    fn iterate(&mut self, belief: &Belief, horizon: usize, keys: &[StageKey]) -> Result<Answers> {
        if !std::mem::take(&mut self.is_first_question) || self.limits.work.is_some() {
            return Ok(Answers::new());
        }
        let (model, deadline) = (self.model, self.budget.deadline);
        self.budget.give_up_at = share_of(deadline, 2);
        let iteration = Iteration::new(model, horizon, &self.budget, &self.threads);
        let answers = keys.iter().filter_map(|&(_, lost)| {
            let blind = if lost == horizon { Blind::Forever } else { Blind::Steps(lost) };
            let gains = iteration.as_ref()?.action_gains(belief, blind)?;
            let answer = |gain| (gain, Bounds::at_least(0.0));
            Some(gains.map(|gains| ((horizon, lost), gains.into_iter().map(answer).collect())))
        });
        let answers = answers.collect();
        self.budget.begin(deadline);
        answers
    }

    /// Adds the search's answers for `keys`, and gives the limit that it reached.
    fn search(
        &mut self,
        belief: &Belief,
        keys: &[StageKey],
        recording: bool,
        answers: &mut Answers,
    ) -> Result<Option<Stop>> {
        let Some(&(horizon, _)) = keys.first() else { return Ok(None) };
        let (model, actions) = (self.model, self.model.actions().count());
        let stages = self.open_stages(keys, horizon, recording);
        let (Ok(stages), Some(store)) = (&stages, &mut self.store) else {
            let value = enclosure::shortened(Range::of(model).of_any_policy(model, horizon));
            let answer = |action| (value.clone(), Bounds { plan: PlanId::repeat(action), ..Bounds::at_least(0.0) });
            answers.extend(keys.iter().map(|key| (*key, (0..actions).map(answer).collect())));
            self.forget();
            return Ok(stages.err());
        };
        let (budget, threads, work_limit) = (&self.budget, &self.threads, self.limits.work);
        let (tasks, stop) = Schedule { store, budget, threads, work_limit, belief }.run(stages);
        let findings = Findings::new(model, &store.losses, belief, horizon);
        let mut found = tasks
            .into_iter()
            .map(|task| Ok((findings.gain((task.bounds.lower, task.bounds.upper), task.exact)?, task.bounds)));
        for key in keys {
            answers.insert(*key, found.by_ref().take(actions).collect::<Result<_>>()?);
        }
        Ok(stop)
    }

    /// The values asked for, in the model's own sense, once their order has been checked.
    fn tabulate(&self, answers: &Answers, stop: Option<Stop>, horizon: usize, blind: &[Blind]) -> Result<ActionValues> {
        (0..self.model.actions().count()).try_for_each(|at| check_order(answers.values().map(|row| &row[at].0)))?;
        let own_sense = |(gain, _): &(Value, Bounds)| self.model.sense().gain(gain.clone());
        let row = |k: &Blind| answers[&stage_key(horizon, *k)].iter().map(own_sense).collect();
        let q: Vec<Vec<Value>> = blind.iter().map(row).collect();
        Ok(ActionValues { stop: stop.filter(|_| !q.iter().flatten().all(Value::is_exact)), q })
    }

    /// Builds the tables, whose work is counted apart from the search's.
    fn open_stages(&mut self, keys: &[StageKey], horizon: usize, recording: bool) -> Result<Vec<StageId>, Stop> {
        let is_crowded = !self.budget.fits(self.budget.memory_used());
        if is_crowded
            || self.store.as_ref().is_some_and(|store| store.horizon < horizon || store.records.is_some() != recording)
        {
            self.forget();
        }
        let allowance = Allowance::new(self.table_work.map_or(u64::MAX, |units| units.saturating_mul(TICKS_PER_UNIT)));
        let mut meter = Meter::new(&self.budget, &allowance);
        if self.store.is_none() {
            self.store = Store::new(self.model, horizon, recording, &mut meter);
        }
        let stages = self.store.as_mut().and_then(|store| {
            keys.iter().map(|(steps, blind)| store.open_stage(*steps, *blind, &self.budget, &mut meter)).collect()
        });
        let is_exhausted = meter.exhausted();
        drop(meter);
        let stages = stages.ok_or_else(|| {
            self.budget.stop().unwrap_or(if is_exhausted { Stop::WorkLimit } else { Stop::MemoryLimit })
        });
        if stages == Err(Stop::WorkLimit) {
            // Otherwise each of many questions would spend all of that in vain.
            self.table_work = self.limits.work;
        }
        self.budget.begin(self.budget.deadline);
        stages
    }

    fn forget(&mut self) {
        self.store = None;
        self.budget.release_all();
    }
}

fn stage_key(horizon: usize, blind: Blind) -> StageKey {
    (horizon, if let Blind::Steps(steps) = blind { steps.min(horizon) } else { horizon })
}

/// The end of one of so many equal `shares` of the time until `deadline`.
fn share_of(deadline: Option<Instant>, shares: u32) -> Option<Instant> {
    deadline.map(|deadline| {
        let now = Instant::now();
        now + deadline.saturating_duration_since(now) / shares
    })
}
