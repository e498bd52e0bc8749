//! One episode, with the values at every step and a label for every action taken.

mod entropy;
mod environment;
mod episode;

use std::fmt;

pub(crate) use entropy::compare_entropy;
pub(crate) use environment::Environment;
pub use episode::{Course, Episode, HorizonMode, Simulation};

use crate::budget::Stop;
use crate::error::Result;
use crate::information::{ActionSolution, Solution, Standing, Verdict};
use crate::model::{Action, Belief, Observation, State};
use crate::number::{Value, heap_bytes};
use crate::solver::{Blind, Solver};

/// An episode that has been followed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trace {
    /// How the horizon changed from step to step.
    pub mode: HorizonMode,
    /// The seed of the draws. `None` for a recorded history.
    pub seed: Option<u64>,
    /// The steps, from t = 0. There is at least one.
    pub steps: Vec<Step>,
    /// What left enclosures or ended the episode early.
    pub stop: Option<Stop>,
}

/// One decision of a [`Trace`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The belief, the horizon and the values there, always with Q^∞.
    pub solution: Solution,
    /// The hidden state. `None` in a recorded history.
    pub state: Option<State>,
    /// The action taken.
    pub action: Action,
    /// What the action gives up against the best one: V − Q, or the reverse for costs.
    pub loss: Value,
    /// What was seen after the action. `None` at the end of a record that stops there.
    pub observation: Option<Observation>,
}

/// What kind of action an agent took.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Label {
    /// It is optimal, and this is where its lead comes from.
    Optimal(Verdict),
    /// Some action is better.
    Suboptimal,
    /// The enclosures are too wide to tell whether it is optimal.
    Undecided,
}

impl Label {
    pub(crate) fn of(action: &ActionSolution) -> Self {
        match action.standing {
            Standing::Optimal => Self::Optimal(action.verdict.unwrap_or(Verdict::Undecided)),
            Standing::PossiblyOptimal => Self::Undecided,
            Standing::Suboptimal => Self::Suboptimal,
        }
    }

    /// The name in JSON and CSV, such as `purely-epistemic`. `Display` gives the same words with a space.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal(Verdict::Undecided) => "optimal",
            Self::Optimal(verdict) => verdict.name(),
            Self::Suboptimal => "suboptimal",
            Self::Undecided => "undecided",
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().replace('-', " "))
    }
}

impl Step {
    /// The label of the action taken.
    pub fn label(&self) -> Label {
        Label::of(self.solution.action(self.action))
    }

    /// The belief's entropy in nats. It is irrational, so this is a float's approximation.
    pub fn entropy(&self) -> f64 {
        entropy::entropy(&self.solution.belief)
    }

    /// V^∞.
    pub fn v_forever(&self) -> &Value {
        self.solution.v_at(Blind::Forever).expect("a trace always has Q^∞")
    }

    /// EVPO^∞.
    pub fn evpo(&self) -> &Value {
        self.solution.evpo_at(Blind::Forever).expect("a trace always has Q^∞")
    }

    /// Roughly the memory that the step holds.
    fn bytes(&self) -> usize {
        let Solution { belief, blind, actions, v, .. } = &self.solution;
        let each = |words: usize| 48 + heap_bytes(words);
        let numbers = 4 * (actions.len() + 1) * (2 * blind.len() + 1);
        belief.weights().len() * each(belief.total().as_words().len())
            + numbers * each(v.lower.denominator().as_words().len())
    }
}

impl Solver<'_> {
    /// Follows `episode` from `start`.
    ///
    /// ```
    /// use evpo::trace::{Course, Episode};
    /// use evpo::{History, Limits, LoadOptions, Solver};
    ///
    /// let model = evpo::load("t-maze", &LoadOptions::default())?;
    /// let seen = History::parse(&model, "stay:x1y2,down:x1y1")?;
    /// let episode = Episode { course: Course::Recorded(seen, None), ..Episode::new(10) };
    /// let trace = Solver::new(&model, &Limits::default()).trace(model.start(), &episode)?;
    /// let labels: Vec<_> = trace.steps.iter().map(|step| step.label().name()).collect();
    /// assert_eq!(labels, ["suboptimal", "purely-epistemic"]);
    /// # Ok::<(), evpo::Error>(())
    /// ```
    pub fn trace(&mut self, start: &Belief, episode: &Episode) -> Result<Trace> {
        self.trace_with(start, episode, |_| ())
    }

    /// As [`trace`](Self::trace), but shows each step to `watch` as soon as it is done.
    pub fn trace_with(&mut self, start: &Belief, episode: &Episode, mut watch: impl FnMut(&Step)) -> Result<Trace> {
        let model = self.model();
        let length = episode.length()?;
        let (mut environment, mut belief) = Environment::begin(model, start, &episode.course)?;
        let blind = [&episode.blind[..], &[Blind::Forever]].concat();
        let seed = if let Course::Simulated(simulation) = &episode.course { Some(simulation.seed) } else { None };
        let mut trace = Trace { mode: episode.mode, seed, steps: Vec::new(), stop: None };
        let budget = self.task_budget(1);
        for (t, horizon) in (0..length).map_while(|t| episode.horizon_at(t)).enumerate() {
            self.share_time(episode.time_shares(t, length - t));
            let solution = self.solve(&belief, horizon, &blind)?;
            let state = environment.state();
            let (action, observation) = environment.step(t, solution.choice());
            if let Some(observation) = observation {
                belief = model.update(&belief, action, observation)?;
            }
            trace.stop = Stop::gravest([trace.stop, solution.stop]);
            let step = Step { loss: solution.loss(action), solution, state, action, observation };
            watch(&step);
            let ended = self.expired().or(budget.keep(step.bytes()).err());
            trace.steps.push(step);
            if ended.is_some() && t + 1 < length {
                trace.stop = ended;
                break;
            }
        }
        Ok(trace)
    }
}
