//! The terms of an audit, and its first half: gathering the solver's answers.

use std::time::Instant;

use super::estimates::EstimateTable;
use super::findings::Audit;
use super::interview::Interview;
use super::policy::{Deadline, Policy, Values};
use super::walk::{Walk, Walker};
use crate::error::Result;
use crate::model::{Belief, Model};
use crate::number::{Exact, to_exact};
use crate::solver::{Limits, Solver, check_horizon};

/// The share of the time limit that the solver under test may take. The exact solver gets the rest.
const ASKING_SHARE: f64 = 0.75;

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
    pub horizon: usize,
    /// Where it starts.
    pub start: Belief,
    /// What the whole audit may spend, the solver's own time included.
    pub limits: Limits,
    /// Keeps apart histories that end in one belief, for a policy that is not a function of the belief.
    pub by_history: bool,
    /// Asks at every belief that any actions can reach, not only at those that the policy reaches.
    pub all_beliefs: bool,
    /// Further (belief, steps left) pairs to ask at.
    pub also_at: Vec<(Belief, usize)>,
    /// Overrides what the solver says that its numbers stand for.
    pub values: Option<Values>,
}

impl<'m> Auditor<'m> {
    /// An audit from the model's start belief, with the default limits.
    pub fn new(model: &'m Model, horizon: usize) -> Self {
        Self {
            model,
            horizon,
            start: model.start().clone(),
            limits: Limits::default(),
            by_history: false,
            all_beliefs: false,
            also_at: Vec::new(),
            values: None,
        }
    }

    /// Audits a solver that can be asked.
    pub fn policy(&self, policy: &mut dyn Policy) -> Result<Audit> {
        self.interview(policy)?.judge()
    }

    /// The part of [`policy`](Self::policy) that needs the solver.
    pub fn interview(&self, policy: &mut dyn Policy) -> Result<Interview<'_>> {
        let started = Instant::now();
        let walk = self.follow(policy, started)?;
        Ok(Interview { auditor: self, is_cut_short: walk.stop.is_some(), walk, values: policy.values(), started })
    }

    /// Audits every row of a table. It has a regret too if it covers each belief that its own choices reach.
    pub fn table(&self, table: &EstimateTable) -> Result<Audit> {
        let started = Instant::now();
        let visits = table.visits(self)?;
        let on_policy = Self { all_beliefs: false, also_at: Vec::new(), ..self.clone() };
        let mut walk = on_policy.follow(&mut table.lookup(&visits, self.by_history), started)?;
        walk.notes.extend(table.notes().iter().cloned());
        Interview { auditor: self, walk: Walk { visits, ..walk }, is_cut_short: false, values: Values::Finite, started }
            .judge()
    }

    /// What the agent may know before it first acts, with the chance of each.
    pub(super) fn starts(&self) -> Vec<(Exact, Belief)> {
        self.model.start_cases(&self.start).into_iter().map(|case| (to_exact(&case.probability), case.belief)).collect()
    }

    fn follow(&self, policy: &mut dyn Policy, started: Instant) -> Result<Walk> {
        for (belief, steps) in
            self.also_at.iter().map(|(belief, steps)| (belief, *steps)).chain([(&self.start, self.horizon)])
        {
            self.model.check_belief(belief).and(check_horizon(steps))?;
        }
        let at = self.limits.time.and_then(|time| started.checked_add(time.mul_f64(ASKING_SHARE)));
        let deadline = Deadline::new(at, &self.limits);
        let bytes = Solver::new(self.model, &self.limits).memory_limit() / 3;
        Walker::new(self, &deadline, bytes).follow(policy, &self.starts())
    }
}
