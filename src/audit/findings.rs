//! What an audit found. Every number is exact or a true enclosure.

use std::fmt;

use super::answer::Quantity;
use super::place::Place;
use crate::budget::Stop;
use crate::model::{Action, Distribution};
use crate::number::{Rational, Value, to_exact};
use crate::solver::Horizon;

/// How wrong a solver is. Values are in the model's own sense; errors, losses and regret are never negative.
#[derive(Debug, Clone)]
pub struct Audit {
    /// The rewards to go at the start.
    pub horizon: Horizon,
    /// V at the start.
    pub optimal_value: Value,
    /// The expected total of following the solver from the start, if it defines a policy.
    pub policy_value: Option<Value>,
    /// How much worse that is than the optimum.
    pub regret: Option<Value>,
    /// The (belief, steps left) pairs at which the solver answered.
    pub beliefs_answered: usize,
    /// Those that were compared with the truth: all of them, unless a limit stopped the work.
    pub beliefs_audited: usize,
    /// Whether a limit left beliefs unasked or unaudited. Each worst figure is then only a lower bound.
    pub is_partial: bool,
    /// The error in each quantity that the solver estimated.
    pub value_errors: Vec<ValueError>,
    /// What its choices cost, if it made any.
    pub decision_loss: Option<DecisionLoss>,
    /// The check of an infinite-horizon solver's value at the start, in an audit over a finite horizon.
    pub infinite_horizon: Option<InfiniteHorizon>,
    /// Other readings that fit the solver's numbers far better.
    pub hints: Vec<Hint>,
    /// Anything else that a reader should know.
    pub notes: Vec<String>,
    /// The limit that left something unfinished, or else the precision if that left enclosures.
    pub stop: Option<Stop>,
}

/// The absolute error in one quantity.
#[derive(Debug, Clone)]
pub struct ValueError {
    /// What was estimated.
    pub quantity: Quantity,
    /// The beliefs at which it was.
    pub beliefs: usize,
    /// The greatest error.
    pub worst: Value,
    /// The unweighted mean over the beliefs, of the mean over the actions.
    pub mean: Value,
    /// The estimate with the greatest error.
    pub worst_at: Comparison,
}

/// One estimate beside the truth.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// Where it was made.
    pub place: Place,
    /// The action, unless the quantity is V.
    pub action: Option<Action>,
    /// The solver's number.
    pub estimate: Value,
    /// The true one.
    pub truth: Value,
}

/// Q(best) − Q(chosen) over the audited beliefs.
#[derive(Debug, Clone)]
pub struct DecisionLoss {
    /// The greatest loss.
    pub worst: Value,
    /// The unweighted mean.
    pub mean: Value,
    /// How many choices are proved to lose something.
    pub suboptimal: usize,
    /// Every choice, from the most steps left to the fewest.
    pub decisions: Vec<Decision>,
    pub(super) worst_position: usize,
}

impl DecisionLoss {
    /// The first choice with the greatest loss.
    pub fn worst_at(&self) -> &Decision {
        &self.decisions[self.worst_position]
    }
}

/// One choice beside the best.
#[derive(Debug, Clone)]
pub struct Decision {
    /// Where it was made.
    pub place: Place,
    /// What the solver does.
    pub chosen: Distribution<Action>,
    /// An optimal action or, under enclosures, the one with the best guarantee.
    pub best: Action,
    /// The expected loss, if every later choice were optimal.
    pub loss: Value,
}

/// An infinite-horizon solver's value at the start, beside the truth.
#[derive(Debug, Clone, serde::Serialize)]
pub struct InfiniteHorizon {
    /// The solver's number.
    pub estimate: Value,
    /// An enclosure of the infinite-horizon optimum.
    pub optimal_value: Value,
    /// The distance between them.
    pub error: Value,
}

/// A reading of the solver's numbers that fits far better than the one asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hint {
    /// They are the values for h + 1.
    OneStepMore,
    /// They are the values for h − 1.
    OneStepFewer,
    /// They are Q^∞.
    OpenLoop,
    /// They have the opposite sign.
    Negated,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OneStepMore => "The numbers fit horizon h + 1 far better: here h counts rewards, the first included.",
            Self::OneStepFewer => "The numbers fit horizon h − 1 far better: here h counts rewards, the last included.",
            Self::OpenLoop => "The numbers fit Q^∞ far better: the solver plans as if it will never observe again.",
            Self::Negated => "The numbers fit far better negated: the solver has costs for rewards, or the reverse.",
        })
    }
}

/// The outcome of holding an audit to a tolerance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// Nothing exceeds it.
    Pass,
    /// Something is proved to exceed it.
    Fail,
    /// An enclosure straddles it, or a limit left beliefs unaudited.
    Undecided,
}

impl Audit {
    /// Whether the regret, the worst decision loss and every worst value error are at most `tolerance`.
    pub fn check(&self, tolerance: &Rational) -> Check {
        let tolerance = to_exact(tolerance);
        let mut figures = (self.regret.iter())
            .chain(self.decision_loss.iter().map(|loss| &loss.worst))
            .chain(self.value_errors.iter().map(|error| &error.worst))
            .chain(self.infinite_horizon.iter().map(|infinite| &infinite.error));
        if figures.clone().any(|figure| figure.lower > tolerance) {
            Check::Fail
        } else if self.stop.is_some_and(Stop::is_limit) || figures.any(|figure| figure.upper > tolerance) {
            Check::Undecided
        } else {
            Check::Pass
        }
    }
}
