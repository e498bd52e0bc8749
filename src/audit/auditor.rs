//! The terms of an audit.

use std::time::Instant;

use super::policy::Values;
use crate::budget::Limits;
use crate::model::{Belief, Model};
use crate::number::{Exact, to_exact};
use crate::solver::Horizon;

/// The terms of an audit.
///
/// ```
/// use evpo::{Answer, Auditor, Question};
/// let tiger = evpo::load("tiger", &Default::default())?;
/// let listen = tiger.actions().find("listen")?;
/// let audit = Auditor::new(&tiger, 3).policy(&mut |_: &Question| Ok(Answer::action(listen)))?;
/// assert_eq!(audit.regret.unwrap().to_string(), "51623/10000");
/// # Ok::<(), evpo::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Auditor<'m> {
    /// The model that the solver plays.
    pub model: &'m Model,
    /// The rewards to go at the start.
    pub horizon: Horizon,
    /// Where it starts.
    pub start: Belief,
    /// What the whole audit may spend, the solver's own time included.
    pub limits: Limits,
    /// Keeps apart histories that end in one belief, for a policy that is not a function of the belief.
    pub by_history: bool,
    /// Asks at every belief that any actions can reach, not only at those that the policy reaches.
    pub all_beliefs: bool,
    /// Further (belief, steps left) pairs to ask at.
    pub also_at: Vec<(Belief, Horizon)>,
    /// Overrides what the solver says that its numbers stand for.
    pub values: Option<Values>,
}

impl<'m> Auditor<'m> {
    /// An audit from the model's start belief, with the default limits.
    pub fn new(model: &'m Model, horizon: impl Into<Horizon>) -> Self {
        Self {
            model,
            horizon: horizon.into(),
            start: model.start().clone(),
            limits: Limits::default(),
            by_history: false,
            all_beliefs: false,
            also_at: Vec::new(),
            values: None,
        }
    }

    /// How narrow the optimum must be. At an infinite horizon the policy's value is an enclosure too, so each gets
    /// half of what the regret may have.
    pub(super) fn precision(&self) -> Option<f64> {
        let half = || (self.limits.precision_or_default() / 2.0).max(f64::MIN_POSITIVE);
        (self.horizon == Horizon::Infinite).then(half).or(self.limits.precision)
    }

    /// When an audit that began at `started` has used this `share` of its time.
    pub(super) fn deadline(&self, started: Instant, share: f64) -> Option<Instant> {
        started.checked_add(self.limits.time?.mul_f64(share))
    }

    /// What the agent may know before it first acts, with the chance of each.
    pub(super) fn starts(&self) -> Vec<(Exact, Belief)> {
        self.model.start_cases(&self.start).into_iter().map(|case| (to_exact(&case.probability), case.belief)).collect()
    }
}
