//! Which episode to follow.

use crate::error::{Error, Result};
use crate::model::{Action, History, Model, State};
use crate::solver::{Blind, Horizon, check_horizon};

/// The most steps in one episode.
const MAX_STEPS: usize = 100_000;
/// The default length of a simulation whose horizon gives it none.
const USUAL_STEPS: usize = 20;

/// What [`Solver::trace`](crate::Solver::trace) follows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Episode {
    /// The rewards to go at the first step.
    pub horizon: Horizon,
    /// How the horizon changes from step to step.
    pub mode: HorizonMode,
    /// Which Q^k to compute. Q^∞ is always computed, since the labels need it.
    pub blind: Vec<Blind>,
    /// Where the actions and observations come from.
    pub course: Course,
}

/// How the horizon changes during an episode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HorizonMode {
    /// The same horizon at every step.
    Receding,
    /// One reward fewer at each step. It needs a finite horizon.
    Countdown,
}

/// Where an episode's actions and observations come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Course {
    /// The optimal agent acts, and the model answers.
    Simulated(Simulation),
    /// Some agent was seen to do this, and then to take any last action, after which nothing was recorded.
    Recorded(History, Option<Action>),
}

/// An episode of the optimal agent, which takes the best guaranteed Q, and among equals the first action.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Simulation {
    /// How many actions it takes. `None` is as many as the horizon, or 20 if that is infinite.
    pub steps: Option<usize>,
    /// Seeds the draws of states and observations, which are the same on every machine.
    pub seed: u64,
    /// The hidden state at the start. `None` draws it from the belief.
    pub state: Option<State>,
    /// Actions to take first, optimal or not.
    pub opening: Vec<Action>,
}

impl Episode {
    /// The optimal agent's episode under a receding `horizon`, with seed 0.
    pub fn new(horizon: impl Into<Horizon>) -> Self {
        let course = Course::Simulated(Simulation::default());
        Self { horizon: horizon.into(), mode: HorizonMode::Receding, blind: Blind::DEFAULT.into(), course }
    }

    /// The number of steps, or why the episode cannot have them.
    pub fn length(&self) -> Result<usize> {
        self.horizon.steps().map(check_horizon).transpose()?;
        let (length, given) = match &self.course {
            Course::Simulated(Simulation { steps, opening, .. }) => {
                (steps.unwrap_or(self.horizon.steps().unwrap_or(USUAL_STEPS).max(opening.len())), opening.len())
            }
            Course::Recorded(history, last) => (history.0.len() + usize::from(last.is_some()), 0),
        };
        if !(1..=MAX_STEPS).contains(&length) {
            return Err(Error::new(format!("an episode has from 1 to {MAX_STEPS} steps, but this one has {length}")));
        }
        if given > length {
            return Err(Error::new(format!("{given} actions are given for an episode of {length} steps")));
        }
        if self.mode == HorizonMode::Countdown && self.horizon == Horizon::Infinite {
            return Err(Error::new("an infinite horizon cannot count down")
                .with_help("give a finite horizon, or let it recede"));
        }
        if self.horizon_at(length - 1).is_none() {
            return Err(Error::new(format!("a countdown from {} is too short for {length} steps", self.horizon))
                .with_help(format!("give a horizon of at least {length}, or let it recede")));
        }
        Ok(length)
    }

    /// The horizon at step `t`, unless a countdown has ended.
    pub(super) fn horizon_at(&self, t: usize) -> Option<Horizon> {
        self.horizon.after(if self.mode == HorizonMode::Countdown { t } else { 0 })
    }

    /// Step `t` may take one part in this many of the time left. The first step builds bounds that the others reuse,
    /// and a countdown gets easier as it goes, so equal shares would cut those short and leave time unused.
    pub(super) fn time_shares(&self, t: usize, steps_left: usize) -> usize {
        if t == 0 || self.mode == HorizonMode::Countdown { steps_left.min(3) } else { steps_left }
    }
}

impl Course {
    /// Reads a recorded history, whose last action needs no observation.
    pub fn parse(model: &Model, text: &str) -> Result<Self> {
        History::parse_open(model, text).map(|(history, last)| Self::Recorded(history, last))
    }
}
