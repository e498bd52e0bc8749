//! The interface between an audit and the solver under test.

use std::str::FromStr;
use std::time::Instant;

use super::answer::Answer;
use super::place::Place;
use crate::error::{Error, Result};
use crate::model::{Action, Belief, History, Index, Model, Observation};
use crate::number::to_float;
use crate::solver::{Monitor, Stop};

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
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// Values with the stated number of steps left.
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
    /// The rewards still to come, this step's included.
    pub steps_left: usize,
    /// What [`Policy::remember`] last returned on the way here.
    pub memory: usize,
    pub(super) place: &'a Place,
    deadline: &'a Deadline,
}

impl<'a> Question<'a> {
    pub(super) fn new(model: &'a Model, place: &'a Place, memory: usize, deadline: &'a Deadline) -> Self {
        Self { model, belief: &place.belief, steps_left: place.steps_left, memory, place, deadline }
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
}

/// When to stop asking.
pub(super) struct Deadline {
    pub at: Option<Instant>,
    pub monitor: Monitor,
}

impl Deadline {
    pub fn expired(&self) -> Option<Stop> {
        self.monitor.stop(self.at)
    }
}
