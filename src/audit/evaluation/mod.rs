//! Policy evaluation: a policy's value, found by asking it wherever it goes from the start.

mod chain;
mod finite;
mod infinite;

use std::time::Instant;

use dashu_base::BitTest;
use itertools::Itertools;

use super::answer::Answer;
use super::auditor::Auditor;
use super::place::Place;
use super::policy::{Deadline, Policy, Question, Values};
use crate::budget::{Budget, Stop, TICKS_PER_UNIT};
use crate::error::{Error, Result};
use crate::model::Belief;
use crate::number::{Exact, Value, gcd_ticks};
use crate::solver::{Horizon, check_precision};

/// The share of the time limit that the solver under test may take. The exact solver gets the rest.
const ASKING_SHARE: f64 = 0.75;
/// The work charged for each entry of a belief, to be on a par with the solver's units.
const WORK_PER_ENTRY: u64 = 40;

/// What makes two histories one node: a belief, the policy's memory and, if histories are kept apart, a serial number.
type Key = (Belief, usize, Option<usize>);

/// An answer, and where it was given.
#[derive(Debug, Clone)]
pub(super) struct Visit {
    pub place: Place,
    pub answer: Answer,
}

/// What following a policy showed.
#[derive(Default)]
pub(super) struct Evaluation {
    pub visits: Vec<Visit>,
    /// The policy's expected gain, unless it left some decision open.
    pub gain: Option<Value>,
    /// What the solver says that its numbers stand for.
    pub values: Values,
    /// Whether a limit kept some questions from being asked.
    pub is_cut_short: bool,
    pub stop: Option<Stop>,
    pub notes: Vec<String>,
}

pub(super) struct PolicyEvaluator<'a> {
    auditor: &'a Auditor<'a>,
    started: Instant,
    deadline: Deadline,
    budget: Budget,
    evaluation: Evaluation,
}

impl<'a> PolicyEvaluator<'a> {
    /// Follows `policy` from the start of an audit that began at `started`, then asks it about any other beliefs.
    pub fn follow(auditor: &'a Auditor, policy: &mut dyn Policy, started: Instant) -> Result<Evaluation> {
        let Auditor { model, horizon, start, limits, also_at, .. } = auditor;
        limits.precision.map(check_precision).transpose()?;
        for (belief, steps) in also_at.iter().map(|(belief, steps)| (belief, steps)).chain([(start, horizon)]) {
            model.check_belief(belief).and(steps.check(model))?;
        }
        let deadline = Deadline::new(auditor.deadline(started, ASKING_SHARE), limits);
        let (budget, evaluation) = (Budget::for_task(limits, None), Evaluation::default());
        Self { auditor, started, deadline, budget, evaluation }.run(policy)
    }

    fn run(mut self, policy: &mut dyn Policy) -> Result<Evaluation> {
        let (gain, valuing_stop) = match self.auditor.horizon {
            Horizon::Steps(steps) => (finite::gain(&mut self, policy, steps)?, None),
            Horizon::Infinite => infinite::gain(&mut self, policy)?,
        };
        for (belief, steps_left) in self.auditor.also_at.iter().unique() {
            let place = Place::new(belief.clone(), *steps_left, None);
            if let Some(answer) = self.ask(policy, &place, 0)? {
                self.evaluation.visits.push(Visit { place, answer });
            }
        }
        policy.finish()?;
        self.evaluation.notes.extend(policy.notes());
        let (is_cut_short, stop) =
            (self.evaluation.stop.is_some(), Stop::gravest([valuing_stop, self.evaluation.stop]));
        Ok(Evaluation { gain, values: policy.values(), is_cut_short, stop, ..self.evaluation })
    }

    /// The policy's answer, or `None` once a limit has been reached.
    fn ask(&mut self, policy: &mut dyn Policy, place: &Place, memory: usize) -> Result<Option<Answer>> {
        self.evaluation.stop = self.evaluation.stop.or_else(|| self.limit_reached());
        if self.evaluation.stop.is_some() {
            return Ok(None);
        }
        let model = self.auditor.model;
        self.deadline.begin_question(&self.auditor.limits);
        let answer = policy.answer(&Question::new(model, place, memory, &self.deadline));
        match (answer.and_then(|answer| answer.settled(model)), self.deadline.expired()) {
            (Ok(answer), _) => Ok(Some(answer)),
            (Err(error), _) if error.is_internal() => Err(error),
            (Err(error), None) => Err(Error::new(format!("{}: {error}", place.describe(model)))),
            (Err(error), stop) => {
                self.evaluation.stop = stop;
                if stop == Some(Stop::TimeLimit) {
                    let cause = error.to_string().replace("\nhelp:", ";");
                    self.evaluation.notes.push(format!("Time ran out {}: {cause}.", place.describe(model)));
                }
                Ok(None)
            }
        }
    }

    fn limit_reached(&self) -> Option<Stop> {
        let is_full = !self.budget.fits(1);
        self.deadline.expired().or(is_full.then_some(Stop::MemoryLimit)).or(self.budget.spend(0).err())
    }

    /// Counts the work of finding `belief` and its `mass`. A node is expanded whole, so a limit takes effect at the
    /// next question.
    fn charge(&self, belief: &Belief, mass: Option<&Exact>) {
        let long_numbers = belief.reduction_ticks() + mass.map_or(0, |mass| gcd_ticks(mass.denominator()));
        let work = WORK_PER_ENTRY * belief.weights().len() as u64 + long_numbers as u64 / TICKS_PER_UNIT;
        _ = self.budget.spend(work as usize);
        self.auditor.limits.monitor.add_work(work);
    }
}

/// Roughly the bytes that a node holds until the audit ends, if it is answered as fully as its parent was.
fn footprint(belief: &Belief, mass: Option<&Exact>, parent: &Answer) -> usize {
    const FIXED: usize = 1000;
    let beliefs = belief.weights().len() * (48 + belief.total().bit_len() / 8);
    // The mass has two long parts, and the decision loss found later has two that are about as long.
    let masses = mass.map_or(0, |mass| mass.denominator().bit_len() / 2);
    FIXED + beliefs + masses + 128 * parent.estimates.len()
}
