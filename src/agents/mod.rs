//! Approximate solvers from the literature, each behind the [`Policy`] interface. They may use floats.

mod active_inference;
mod floats;
mod lsvi;
mod open_loop;
mod qmdp;

use std::str::FromStr;

use self::active_inference::{ActiveInference, Plans};
use self::lsvi::Lsvi;
use self::open_loop::OpenLoop;
use self::qmdp::Qmdp;
use crate::audit::Policy;
use crate::budget::Limits;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::number::{Rational, to_exact};
use crate::solver::Solver;

/// A built-in approximate solver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    /// Least-squares value iteration on belief features, with sampled observations.
    Lsvi,
    /// Plans as if the state will be known after one step.
    Qmdp,
    /// Plans as if it will never observe again, and replans at every step.
    OpenLoop,
    /// Plans open-loop, unless EVPO exceeds a threshold.
    Switching,
    /// Maximises reward plus information gain over action sequences.
    ActiveInference,
    /// Maximises reward plus information gain over plans that react to observations.
    Sophisticated,
}

/// The agents' parameters.
#[derive(Debug, Clone)]
pub struct AgentSettings {
    /// Seeds the sampling of [`Agent::Lsvi`]. The default is 0.
    pub seed: u64,
    /// The observations that [`Agent::Lsvi`] draws for each belief and action. The default is 30.
    pub samples: usize,
    /// The EVPO above which [`Agent::Switching`] plans closed-loop. The default is 1.
    pub threshold: Rational,
    /// What one nat of information is worth in reward, to the active inference agents. The default is 1.
    pub information_weight: f64,
    /// The most steps that they look ahead. The default is 10.
    pub depth: usize,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { seed: 0, samples: 30, threshold: Rational::from_integer(1.into()), information_weight: 1.0, depth: 10 }
    }
}

impl Agent {
    /// Every agent.
    pub const ALL: [Self; 6] =
        [Self::Lsvi, Self::Qmdp, Self::OpenLoop, Self::Switching, Self::ActiveInference, Self::Sophisticated];

    /// Its name for `--agent`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lsvi => "lsvi",
            Self::Qmdp => "qmdp",
            Self::OpenLoop => "open-loop",
            Self::Switching => "switching",
            Self::ActiveInference => "active-inference",
            Self::Sophisticated => "sophisticated",
        }
    }

    /// What it does, in a few words.
    pub fn description(self) -> &'static str {
        match self {
            Self::Lsvi => "least-squares value iteration with sampled observations",
            Self::Qmdp => "plans as if the state will be known after one step",
            Self::OpenLoop => "open-loop planning, redone at every step",
            Self::Switching => "open-loop planning, but closed-loop where EVPO is high",
            Self::ActiveInference => "reward plus information gain, over action sequences",
            Self::Sophisticated => "reward plus information gain, over future beliefs",
        }
    }

    /// The agent as a policy for `model`. The open-loop agents plan within `limits`.
    pub fn policy<'m>(
        self,
        model: &'m Model,
        settings: &AgentSettings,
        limits: &Limits,
    ) -> Result<Box<dyn Policy + 'm>> {
        // The precision is the audit's, and must not change what the agent does.
        let limits = Limits { precision: None, ..limits.clone() };
        let open_loop = |threshold| Box::new(OpenLoop { solver: Solver::new(model, &limits), threshold });
        Ok(match self {
            Self::Lsvi => Box::new(Lsvi::new(model, settings)?),
            Self::Qmdp => Box::new(Qmdp::new(model)),
            Self::OpenLoop => open_loop(None),
            Self::Switching => open_loop(Some(to_exact(&settings.threshold))),
            Self::ActiveInference => Box::new(ActiveInference::new(model, Plans::Sequences, settings)?),
            Self::Sophisticated => Box::new(ActiveInference::new(model, Plans::Reactive, settings)?),
        })
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(&name.replace('_', "-")));
        known.ok_or_else(|| Error::unknown_name("agent", name, Self::ALL.map(Self::name)))
    }
}
