//! Policy evaluation: a policy's exact value, found by following it forward from the start.
//!
//! The value is Σ γ^t · P(node) · r(node) over the nodes that the policy reaches, one layer for each step. Histories
//! that end in the same belief and memory share a node, so the policy is asked once there.

use std::time::Instant;

use dashu_base::BitTest;
use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;

use super::answer::Answer;
use super::auditor::Auditor;
use super::place::{Place, Trail};
use super::policy::{Deadline, Policy, Question, Values};
use crate::budget::{Budget, Stop, TICKS_PER_UNIT};
use crate::error::{Error, Result};
use crate::kernel::Range;
use crate::model::Belief;
use crate::number::{Exact, Value, gcd_ticks};
use crate::solver::check_horizon;

/// The share of the time limit that the solver under test may take. The exact solver gets the rest.
const ASKING_SHARE: f64 = 0.75;
/// The work charged for each entry of a belief, to be on a par with the solver's units.
const WORK_PER_ENTRY: u64 = 40;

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

/// The nodes with one number of steps left, in the order in which they were found.
///
/// A key is a belief, the policy's memory and, if histories are kept apart, a serial number.
type Layer = IndexMap<(Belief, usize, Option<usize>), Arrival, DefaultHashBuilder>;

/// How a node is reached.
struct Arrival {
    trail: Trail,
    /// γ^t times the chance of being here. `None` where the policy never comes.
    mass: Option<Exact>,
}

impl Arrival {
    fn merge(&mut self, other: Self) {
        match (&mut self.mass, &other.mass) {
            (Some(sum), Some(mass)) => *sum += mass,
            // A history that the policy really produces is the better one to show.
            (None, Some(_)) => *self = other,
            (_, None) => {}
        }
    }
}

pub(super) struct PolicyEvaluator<'a> {
    auditor: &'a Auditor<'a>,
    deadline: Deadline,
    budget: Budget,
    /// The layer to be asked next.
    next: Layer,
    gain: Exact,
    undecided: bool,
    evaluation: Evaluation,
}

impl<'a> PolicyEvaluator<'a> {
    /// Follows `policy` from the start of an audit that began at `started`, then asks it about any other beliefs.
    pub fn follow(auditor: &'a Auditor, policy: &mut dyn Policy, started: Instant) -> Result<Evaluation> {
        let Auditor { model, horizon, start, limits, also_at, .. } = auditor;
        for (belief, steps) in also_at.iter().map(|(belief, steps)| (belief, steps)).chain([(start, horizon)]) {
            model.check_belief(belief).and(check_horizon(*steps))?;
        }
        let deadline =
            Deadline::new(limits.time.and_then(|time| started.checked_add(time.mul_f64(ASKING_SHARE))), limits);
        let (budget, next, evaluation) = (Budget::for_task(limits, None), Layer::default(), Evaluation::default());
        Self { auditor, deadline, budget, next, gain: Exact::ZERO, undecided: false, evaluation }.run(policy)
    }

    fn run(mut self, policy: &mut dyn Policy) -> Result<Evaluation> {
        let root = |(mass, belief)| ((belief, 0, None), Arrival { trail: Trail::default(), mass: Some(mass) });
        self.next = self.auditor.starts().into_iter().map(root).collect();
        let mut unexplored = Value::ZERO;
        for steps_left in (1..=self.auditor.horizon).rev() {
            let mut skipped = Exact::ZERO;
            for ((belief, memory, _), Arrival { trail, mass }) in std::mem::take(&mut self.next) {
                let place = Place::new(belief, steps_left, Some(trail));
                match self.ask(policy, &place, memory)? {
                    Some(answer) => self.expand(policy, Visit { place, answer }, memory, mass)?,
                    None => skipped += mass.unwrap_or_default(),
                }
            }
            if !skipped.is_zero() {
                let model = self.auditor.model;
                unexplored = unexplored.plus(&Range::of(model).of_any_policy(model, steps_left).weighted(&skipped));
            }
        }
        for (belief, steps_left) in self.auditor.also_at.iter().unique() {
            let place = Place::new(belief.clone(), *steps_left, None);
            if let Some(answer) = self.ask(policy, &place, 0)? {
                self.evaluation.visits.push(Visit { place, answer });
            }
        }
        policy.finish()?;
        self.evaluation.gain = (!self.undecided).then(|| Value::point(self.gain).plus(&unexplored));
        self.evaluation.notes.extend(policy.notes());
        Ok(Evaluation { values: policy.values(), is_cut_short: self.evaluation.stop.is_some(), ..self.evaluation })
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

    /// Follows the answer at a node whose [`Arrival::mass`] is `here`.
    fn expand(&mut self, policy: &dyn Policy, visit: Visit, memory: usize, here: Option<Exact>) -> Result<()> {
        let (model, Visit { place, answer }) = (self.auditor.model, &visit);
        let question = Question::new(model, place, memory, &self.deadline);
        let last_step = place.steps_left == 1;
        self.undecided |= here.is_some() && answer.choice.is_none();
        for action in model.actions().iter() {
            let chance = answer.choice.as_ref().map(|choice| choice.mass(action)).filter(|chance| !chance.is_zero());
            let mass = here.as_ref().zip(chance).map(|(mass, chance)| mass * chance);
            if let Some(mass) = &mass {
                self.gain += mass * model.mean_gain(&place.belief, action);
            }
            let wanted = if last_step {
                mass.is_some() && !model.terminal_gains().is_empty()
            } else {
                mass.is_some() || self.auditor.all_beliefs
            };
            if !wanted {
                continue;
            }
            let mass = mass.map(|mass| mass * model.exact_discount());
            for (observation, chance, belief) in model.successors(&place.belief, action) {
                let mass = mass.as_ref().map(|mass| mass * chance);
                let long_numbers =
                    belief.reduction_ticks() + mass.as_ref().map_or(0, |mass| gcd_ticks(mass.denominator()));
                let work = WORK_PER_ENTRY * belief.weights().len() as u64 + long_numbers as u64 / TICKS_PER_UNIT;
                // A node is expanded whole, so a limit takes effect at the next question.
                _ = self.budget.spend(work as usize);
                self.auditor.limits.monitor.add_work(work);
                if last_step {
                    self.gain += mass.unwrap_or_default() * model.terminal_gain(&belief);
                    continue;
                }
                let bytes = footprint(&belief, mass.as_ref(), answer);
                let trail = place.trail.as_ref().map_or_default(|trail| trail.then(action, observation));
                let memory = policy.remember(&question, action, observation)?;
                match self.next.entry((belief, memory, self.auditor.by_history.then_some(self.next.len()))) {
                    Entry::Occupied(mut known) => known.get_mut().merge(Arrival { trail, mass }),
                    Entry::Vacant(new) => {
                        new.insert(Arrival { trail, mass });
                        self.budget.hold(bytes);
                    }
                }
            }
        }
        self.evaluation.visits.push(visit);
        Ok(())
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
