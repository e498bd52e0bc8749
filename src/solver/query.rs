//! The questions that the solver answers.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::budget::{Limits, Stop};
use crate::error::{Error, Result, excerpt};
use crate::model::Model;
use crate::number::Value;

/// The longest horizon that the solver takes.
pub const MAX_HORIZON: usize = 100_000;

/// How many rewards are to come. Wherever one is asked for, a `usize` will do.
///
/// It serialises as a number, or as `"inf"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Horizon {
    /// So many, from 1 to [`MAX_HORIZON`].
    Steps(usize),
    /// They never end. This needs a discount below 1.
    Infinite,
}

impl Horizon {
    /// The number of rewards, if there is one.
    pub fn steps(self) -> Option<usize> {
        if let Self::Steps(steps) = self { Some(steps) } else { None }
    }

    /// The number of rewards, for a `task` that cannot do without one.
    pub fn finite_for(self, task: &str) -> Result<usize> {
        self.steps().ok_or_else(|| {
            Error::new(format!("{task} needs a finite horizon"))
                .with_help("give a number of rewards; an infinite horizon is for `solve`, `audit` and `trace`")
        })
    }

    /// What is left after so many `steps`, unless that is no reward at all.
    pub(crate) fn after(self, steps: usize) -> Option<Self> {
        match self {
            Self::Steps(own) => (own > steps).then(|| Self::Steps(own - steps)),
            Self::Infinite => Some(self),
        }
    }

    /// Refuses a horizon at which `model` has no value.
    pub(crate) fn check(self, model: &Model) -> Result<()> {
        match self {
            Self::Steps(steps) => check_horizon(steps),
            Self::Infinite if model.exact_discount().is_one() => {
                Err(Error::new("an infinite horizon needs a discount below 1"))
            }
            Self::Infinite => Ok(()),
        }
    }
}

impl From<usize> for Horizon {
    fn from(steps: usize) -> Self {
        Self::Steps(steps)
    }
}

impl PartialEq<usize> for Horizon {
    fn eq(&self, steps: &usize) -> bool {
        self.steps() == Some(*steps)
    }
}

impl FromStr for Horizon {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if spells_infinity(text) {
            return Ok(Self::Infinite);
        }
        let steps = text.trim().parse().ok().filter(|steps| check_horizon(*steps).is_ok());
        steps.map(Self::Steps).ok_or_else(|| {
            Error::new(format!("`{}` is not a horizon", excerpt(text)))
                .with_help(format!("a horizon counts rewards, from 1 to {MAX_HORIZON}, or is `inf`"))
        })
    }
}

impl Serialize for Horizon {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Steps(steps) => steps.serialize(serializer),
            Self::Infinite => serializer.collect_str(self),
        }
    }
}

impl fmt::Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(steps) => write!(f, "{steps}"),
            Self::Infinite => f.write_str("inf"),
        }
    }
}

/// How many observations the agent misses: the k of Q^k.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Blind {
    /// The next k observations are lost.
    Steps(usize),
    /// Every observation is lost.
    Forever,
}

impl Blind {
    /// No observation is lost: plain Q.
    pub const NEVER: Self = Self::Steps(0);
}

impl fmt::Display for Blind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(steps) => write!(f, "{steps}"),
            Self::Forever => f.write_str("inf"),
        }
    }
}

impl FromStr for Blind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if spells_infinity(text) {
            return Ok(Self::Forever);
        }
        text.trim().parse().map(Self::Steps).map_err(|_| {
            Error::new(format!("`{}` is not a number of blind steps", excerpt(text)))
                .with_help("give a whole number, or `inf`")
        })
    }
}

fn spells_infinity(text: &str) -> bool {
    matches!(text.trim().to_lowercase().as_str(), "inf" | "infinity" | "∞")
}

/// The solver's answer at one belief.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActionValues {
    /// Q^k in the model's own sense, indexed `[k, in the order asked][action]`.
    pub q: Vec<Vec<Value>>,
    /// Why the work ended, exactly when some value is an enclosure.
    pub stop: Option<Stop>,
}

impl Limits {
    /// The [`precision`](Self::precision) at an infinite horizon, where there always is one.
    pub(crate) fn precision_or_default(&self) -> f64 {
        self.precision.unwrap_or(1e-9)
    }
}

/// Refuses a [`Limits::precision`] that no enclosure could meet, or that every one does.
pub(crate) fn check_precision(precision: f64) -> Result<()> {
    if precision > 0.0 && precision.is_finite() {
        return Ok(());
    }
    Err(Error::new(format!("the precision {precision} is not a positive, finite number"))
        .with_help("give the widest enclosure that will do, such as 1e-6"))
}

pub(crate) fn check_horizon(horizon: usize) -> Result<()> {
    if (1..=MAX_HORIZON).contains(&horizon) {
        return Ok(());
    }
    Err(Error::new(format!("the horizon {horizon} is out of range"))
        .with_help(format!("a horizon counts rewards, from 1 to {MAX_HORIZON}")))
}
