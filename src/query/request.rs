//! What a user asked for, as they gave it.

use std::time::Duration;

use crate::budget::Limits;
use crate::error::{Error, Result};
use crate::model::{History, Observation, State};
use crate::number::Number;
use crate::solver::{Blind, Horizon, check_precision};

/// A question about a model, in which `None` is an option that was left out. [`Query`](super::Query) gives it meaning.
#[derive(Default)]
pub struct Request {
    /// Who asks.
    pub interface: Interface,
    /// The rewards to go. The default is the model's own.
    pub horizon: Option<Horizon>,
    /// Which Q^k to compute. The default is [`Blind::DEFAULT`].
    pub blind: Option<Vec<Blind>>,
    /// Replaces the model's start belief.
    pub belief: Option<GivenBelief>,
    /// Then conditions it on an observation made before the first action.
    pub observe: Option<Input<Observation>>,
    /// Then conditions it on these steps.
    pub history: Option<Input<History>>,
    /// What the work may spend.
    pub limits: GivenLimits,
}

/// An option's value.
pub enum Input<T> {
    /// As the command line spells it.
    Text(String),
    /// From a language that has values of its own.
    Parsed(T),
}

/// A belief whose probabilities have not yet been checked or repaired.
pub type GivenBelief = Input<Vec<(State, Box<dyn Number>)>>;

/// Where a request comes from, so that a message can spell an option as its user does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Interface {
    /// The `evpo` program.
    #[default]
    CommandLine,
    /// The Python module.
    Python,
}

impl Interface {
    /// Names the option that an error is about. Python's traceback already shows the call.
    pub(super) fn blame(self, option: &str) -> impl Fn(Error) -> Error {
        move |error| if self == Self::CommandLine { error.in_file(format!("--{option}")) } else { error }
    }

    pub(super) fn no_horizon(self) -> Error {
        let (subject, help) = match self {
            Self::CommandLine => ("a model file", "give the number of rewards, as in `-H 5`"),
            Self::Python => ("this model", "give one, as in `horizon=5`"),
        };
        Error::new(format!("{subject} has no horizon of its own")).with_help(help)
    }

    pub(super) fn how_to_discount(self) -> &'static str {
        match self {
            Self::CommandLine => "give one, as in `--discount 0.95`",
            Self::Python => "give the model one, as in `model.with_discount(0.95)`",
        }
    }
}

/// The limits that a user set. Each is as in [`Limits`].
#[derive(Debug, Clone, Copy, Default)]
pub struct GivenLimits {
    /// `Some(None)` asks for no time limit.
    pub time: Option<Option<Duration>>,
    /// It replaces the default time limit.
    pub work: Option<u64>,
    /// It also covers the files that are read.
    pub memory: Option<u64>,
    /// From 1 to 1024.
    pub threads: Option<usize>,
    /// Positive and finite.
    pub precision: Option<f64>,
}

impl GivenLimits {
    /// These limits, with the defaults behind them.
    pub fn resolve(self) -> Result<Limits> {
        let Self { time, work, memory, threads, precision } = self;
        precision.map(check_precision).transpose()?;
        if threads.is_some_and(|threads| !(1..=1024).contains(&threads)) {
            return Err(Error::new("`threads` must be between 1 and 1024"));
        }
        let defaults = work.map_or_else(Limits::default, Limits::work);
        Ok(Limits { time: time.unwrap_or(defaults.time), memory, threads, precision, ..defaults })
    }
}
