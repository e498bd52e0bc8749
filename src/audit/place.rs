//! Where a decision is taken, and how it was reached.

use std::fmt;
use std::sync::Arc;

use crate::error::excerpt;
use crate::model::{Action, Belief, History, Model, Observation};
use crate::solver::Horizon;

/// A belief with a number of steps left.
#[derive(Debug, Clone)]
pub struct Place {
    /// The exact belief.
    pub belief: Belief,
    /// The rewards still to come.
    pub steps_left: Horizon,
    /// The line of the file that named it, if one did.
    pub line: Option<usize>,
    pub(super) trail: Option<Trail>,
}

impl Place {
    pub(super) fn new(belief: Belief, steps_left: Horizon, trail: Option<Trail>) -> Self {
        Self { belief, steps_left, line: None, trail }
    }

    /// A history from the audit's start that leads to the belief, unless the belief was given outright.
    pub fn history(&self) -> Option<History> {
        self.trail.as_ref().map(Trail::history)
    }

    /// In words, such as "after listen:tiger-left, with 2 steps left".
    pub fn describe(&self, model: &Model) -> String {
        let reached = match self.history() {
            Some(history) if history.0.is_empty() => "at the start".to_owned(),
            Some(history) => format!("after {}", history.abridged(model)),
            None => format!("at the belief {}", excerpt(&model.belief_text(&self.belief))),
        };
        let line = self.line.map_or_default(|line| format!(" (line {line})"));
        let left = match self.steps_left {
            Horizon::Steps(1) => "1 step left".to_owned(),
            Horizon::Steps(steps) => format!("{steps} steps left"),
            Horizon::Infinite => "an infinite horizon".to_owned(),
        };
        format!("{reached}, with {left}{line}")
    }
}

/// A history that shares its beginning with others, so that each costs one step's memory.
#[derive(Clone, Default)]
pub(super) struct Trail(Option<Arc<Link>>);

struct Link {
    before: Trail,
    step: (Action, Observation),
}

impl Trail {
    pub fn then(&self, action: Action, observation: Observation) -> Self {
        Self(Some(Arc::new(Link { before: self.clone(), step: (action, observation) })))
    }

    pub fn history(&self) -> History {
        let links = std::iter::successors(self.0.as_deref(), |link| link.before.0.as_deref());
        let mut steps: Vec<_> = links.map(|link| link.step).collect();
        steps.reverse();
        History(steps)
    }
}

impl fmt::Debug for Trail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.history().fmt(f)
    }
}

impl Drop for Trail {
    // The derived drop would recurse once for each step.
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Arc::into_inner) {
            self.0 = link.before.0.take();
        }
    }
}
