//! Computes Q, Q^k and Q^∞. docs/solver.md explains how the parts fit.

mod budget;
mod certificate;
mod corners;
mod enclosure;
mod float;
mod lanes;
mod limits;
mod query;
mod schedule;
mod search;
mod store;
mod task;
mod term;
mod threads;

use std::io::Write;
use std::time::Instant;

use budget::{Allowance, Budget, Meter};
use certificate::{Claim, StageKey};
use itertools::Itertools;
pub use limits::{Limits, Monitor, Stop};
pub(crate) use query::check_horizon;
pub use query::{ActionValues, Blind, MAX_HORIZON};
use schedule::Schedule;
use search::Bounds;
use store::Store;
pub(crate) use store::losses::Range;
use store::plan::PlanId;
use store::stage::StageId;
use threads::Threads;

use crate::error::{Error, Result};
use crate::model::{Belief, Index, Model, Sense};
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
}

/// For each stage and within it each action: the value in the model's own sense, and the reasons for it.
type Answers = Vec<(Value, Bounds)>;

impl<'m> Solver<'m> {
    /// A solver for `model`. Its time limit starts now.
    pub fn new(model: &'m Model, limits: &Limits) -> Self {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        let (budget, threads) = (Budget::new(limits), Threads::new(limits.threads));
        Self { model, limits: limits.clone(), deadline, sharers: 1, budget, threads, store: None }
    }

    /// The model being solved.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Whether the time has run out or the work was interrupted. Loops over many beliefs should end when it has.
    pub fn expired(&self) -> Option<Stop> {
        if self.limits.monitor.is_interrupted() {
            return Some(Stop::Interrupted);
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Stop::TimeLimit)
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
        let (answers, stop) = self.answer(belief, horizon, blind, false)?;
        Ok(self.tabulate(&answers, stop, horizon, blind))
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
        let (answers, stop) = self.answer(belief, horizon, blind, true)?;
        let claims = blind.iter().unique().flat_map(|&k| {
            let row = self.row(&answers, horizon, blind, k).iter().enumerate();
            row.map(move |(action, (value, Bounds { plan, term, .. }))| Claim {
                blind: k,
                stage: stage_key(horizon, k),
                action,
                value,
                plan: *plan,
                term,
            })
        });
        certificate::write(out, (self.model, self.store.as_ref()), (belief, horizon), &claims.collect_vec())?;
        Ok(self.tabulate(&answers, stop, horizon, blind))
    }

    fn row<'a>(&self, answers: &'a Answers, horizon: usize, blind: &[Blind], k: Blind) -> &'a [(Value, Bounds)] {
        let stage = stage_keys(horizon, blind).iter().position(|stage| *stage == stage_key(horizon, k));
        answers.chunks(self.model.actions().count()).nth(stage.unwrap_or(0)).unwrap_or_default()
    }

    fn tabulate(&self, answers: &Answers, stop: Option<Stop>, horizon: usize, blind: &[Blind]) -> ActionValues {
        let q = blind
            .iter()
            .map(|k| self.row(answers, horizon, blind, *k).iter().map(|(value, _)| value.clone()).collect());
        ActionValues { q: q.collect(), stop: stop.filter(|_| answers.iter().any(|(value, _)| !value.is_exact())) }
    }

    fn answer(
        &mut self,
        belief: &Belief,
        horizon: usize,
        blind: &[Blind],
        recording: bool,
    ) -> Result<(Answers, Option<Stop>)> {
        check_horizon(horizon)?;
        let model = self.model;
        if belief.weights().iter().any(|(state, _)| state.position() >= model.states().count()) {
            return Err(Error::new("the belief is over the states of another model"));
        }
        let sharers = std::mem::replace(&mut self.sharers, 1);
        let share = |deadline: Instant| {
            let now = Instant::now();
            now + deadline.saturating_duration_since(now) / sharers
        };
        self.budget.begin(self.deadline.map(share));
        let own_sense = |gain: Value| if model.sense() == Sense::Cost { gain.negated() } else { gain };
        let keys = stage_keys(horizon, blind);

        let stages = self.open_stages(&keys, horizon, recording);
        let (Some(stages), Some(store)) = (stages, &mut self.store) else {
            let value = own_sense(enclosure::shortened(Range::of(model).of_any_policy(model, horizon)));
            let answer =
                |(_, action)| (value.clone(), Bounds { plan: PlanId::repeat(action), ..Bounds::at_least(0.0) });
            let answers = keys.iter().cartesian_product(0..model.actions().count()).map(answer).collect();
            let stop = self.budget.stop().unwrap_or(Stop::MemoryLimit);
            self.forget();
            return Ok((answers, Some(stop)));
        };
        let (budget, threads, work_limit) = (&self.budget, &self.threads, self.limits.work);
        let (tasks, stop) = Schedule { store, budget, threads, work_limit, belief }.run(&stages);
        let answers = tasks.into_iter().map(|task| {
            let enclose = || {
                enclosure::shortened(store.losses.gain(model, belief, horizon, (task.bounds.lower, task.bounds.upper)))
            };
            (own_sense(task.exact.map_or_else(enclose, Value::point)), task.bounds)
        });
        Ok((answers.collect(), stop))
    }

    /// Builds the tables, which a work limit does not stop. `None` when another limit does.
    fn open_stages(&mut self, keys: &[StageKey], horizon: usize, recording: bool) -> Option<Vec<StageId>> {
        let is_crowded = !self.budget.fits(self.budget.memory_used());
        if is_crowded
            || self.store.as_ref().is_some_and(|store| store.horizon < horizon || store.records.is_some() != recording)
        {
            self.forget();
        }
        let unlimited = Allowance::new(u64::MAX);
        let mut meter = Meter::new(&self.budget, &unlimited);
        if self.store.is_none() {
            self.store = Store::new(self.model, horizon, recording, &mut meter);
        }
        let store = self.store.as_mut()?;
        let stages =
            keys.iter().map(|(steps, blind)| store.open_stage(*steps, *blind, &self.budget, &mut meter)).collect();
        drop(meter);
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

/// The distinct stages that a question asks about.
fn stage_keys(horizon: usize, blind: &[Blind]) -> Vec<StageKey> {
    blind.iter().map(|k| stage_key(horizon, *k)).sorted().dedup().collect()
}
