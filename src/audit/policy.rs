//! The interface between an audit and the solver under test.

use std::str::FromStr;
use std::sync::OnceLock;
use std::time::Instant;

use super::answer::Answer;
use super::place::Place;
use crate::budget::{Budget, Limits, Monitor, Stop};
use crate::error::{Error, Result};
use crate::model::{Action, Belief, History, Index, Model, Observation};
use crate::number::to_float;
use crate::solver::Horizon;

/// A solver under test. Any `FnMut(&Question) -> Result<Answer>` is one.
pub trait Policy {
    /// What to do, or what the actions are worth. It is asked once for each belief, number of steps left and memory.
    fn answer(&mut self, question: &Question) -> Result<Answer>;

    /// A finite-state controller's memory after `action` and `observation`. Memory starts at 0.
    fn remember(&self, _question: &Question, _action: Action, _observation: Observation) -> Result<usize> {
        Ok(0)
    }

    /// What the numbers in its answers stand for.
    fn values(&self) -> Values {
        Values::Finite
    }

    /// Called after the last question. An error here voids the answers, and so the audit.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Called after the last question, for anything that a reader of the audit should know.
    fn notes(&mut self) -> Vec<String> {
        Vec::new()
    }
}

impl<F: FnMut(&Question) -> Result<Answer>> Policy for F {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        self(question)
    }
}

/// What a solver's numbers stand for, and so what they are compared with.
///
/// Where the steps left are infinite, all but [`Ignored`](Self::Ignored) are compared with infinite-horizon values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Values {
    /// Values with the stated number of steps left.
    #[default]
    Finite,
    /// Infinite-horizon values. The one at the start is compared with an enclosure of the infinite-horizon optimum.
    Infinite,
    /// The value at the start is for the audit's horizon or an infinite one: whichever it is nearer to.
    Unstated,
    /// Scores that only rank the actions.
    Ignored,
}

impl FromStr for Values {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let kinds = [("finite", Self::Finite), ("infinite", Self::Infinite), ("none", Self::Ignored)];
        let found = kinds.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, kind)| *kind);
        found.ok_or_else(|| Error::unknown_name("kind of values", name, kinds.map(|(known, _)| known)))
    }
}

/// One decision put to a [`Policy`].
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The model being played.
    pub model: &'a Model,
    /// The exact belief.
    pub belief: &'a Belief,
    /// The rewards still to come, this step's included. At an infinite [`horizon`](Self::horizon) it is `usize::MAX`.
    pub steps_left: usize,
    /// What [`Policy::remember`] last returned on the way here.
    pub memory: usize,
    pub(super) place: &'a Place,
    deadline: &'a Deadline,
}

impl<'a> Question<'a> {
    pub(super) fn new(model: &'a Model, place: &'a Place, memory: usize, deadline: &'a Deadline) -> Self {
        let steps_left = place.steps_left.steps().unwrap_or(usize::MAX);
        Self { model, belief: &place.belief, steps_left, memory, place, deadline }
    }

    /// The rewards still to come, as a [`Solver`](crate::Solver) takes them.
    pub fn horizon(&self) -> Horizon {
        self.place.steps_left
    }

    /// The belief as the nearest floats, one for each state in the model's order.
    pub fn probabilities(&self) -> Vec<f64> {
        let mut dense = vec![0.0; self.model.states().count()];
        self.belief.masses().for_each(|(state, mass)| dense[state.position()] = to_float(&mass));
        dense
    }

    /// A history from the audit's start that leads here. It is empty at a belief that was given outright.
    pub fn history(&self) -> History {
        self.place.history().unwrap_or_default()
    }

    /// Whether the audit has stopped waiting. A slow policy should then return any error, which counts as that stop.
    pub fn expired(&self) -> Option<Stop> {
        self.deadline.expired()
    }

    /// Counts a built-in agent's `units` of work on this question, and gives up once the audit has stopped waiting.
    pub(crate) fn spend(&self, units: usize) -> Result<()> {
        self.expired().or(self.deadline.planning.spend(units).err()).map_or(Ok(()), |stop| Err(self.give_up(stop)))
    }

    /// Stops the asking, because a limit keeps a built-in agent from giving its true answer.
    pub(crate) fn give_up(&self, stop: Stop) -> Error {
        self.deadline.given_up.get_or_init(|| stop);
        Error::new("the agent was still planning")
    }
}

/// When to stop asking.
pub(super) struct Deadline {
    monitor: Monitor,
    /// Holds the time at which to stop, and counts a built-in agent's work on the current question.
    planning: Budget,
    given_up: OnceLock<Stop>,
}

impl Deadline {
    pub fn new(at: Option<Instant>, limits: &Limits) -> Self {
        Self { monitor: limits.monitor.clone(), planning: Budget::for_task(limits, at), given_up: OnceLock::new() }
    }

    pub fn begin_question(&mut self, limits: &Limits) {
        self.planning.begin(self.planning.deadline, limits.preparation_work());
    }

    pub fn expired(&self) -> Option<Stop> {
        self.monitor.stop(self.planning.deadline).or(self.given_up.get().copied())
    }
}
