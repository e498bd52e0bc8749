//! Gathers a solver's answers, and judges them against the exact solution.

use std::borrow::Cow;
use std::time::Instant;

use hashbrown::HashMap;
use itertools::Itertools;

use super::auditor::Auditor;
use super::evaluation::{Evaluation, PolicyEvaluator, Visit};
use super::findings::{Audit, InfiniteHorizon};
use super::hints::{hints, sample};
use super::infinite::infinite_horizon_value;
use super::place::Place;
use super::policy::{Policy, Values};
use super::score::Scores;
use crate::budget::{Limits, Stop};
use crate::error::{Error, Result};
use crate::information::CaseSolutions;
use crate::model::Belief;
use crate::number::{Exact, Value};
use crate::solver::{Blind, Horizon, Solver};

/// The most work for each question behind a hint, and the default for an infinite-horizon enclosure.
const SIDE_WORK: u64 = 20_000_000;

/// Everything that a solver answered. Judging it no longer needs the solver, so may happen on another thread.
pub struct Interview<'a> {
    pub(super) auditor: &'a Auditor<'a>,
    pub(super) evaluation: Evaluation,
    pub(super) started: Instant,
}

impl Auditor<'_> {
    /// Audits a solver that can be asked.
    pub fn policy(&self, policy: &mut dyn Policy) -> Result<Audit> {
        self.interview(policy)?.judge()
    }

    /// The part of [`policy`](Self::policy) that needs the solver.
    pub fn interview(&self, policy: &mut dyn Policy) -> Result<Interview<'_>> {
        let started = Instant::now();
        Ok(Interview { auditor: self, evaluation: PolicyEvaluator::follow(self, policy, started)?, started })
    }
}

impl Interview<'_> {
    /// Compares the answers with the exact solution.
    pub fn judge(mut self) -> Result<Audit> {
        let Auditor { model, horizon, start, limits, .. } = self.auditor;
        let mut solver = Solver::new(model, &Limits { precision: self.auditor.precision(), ..self.limits_left() });
        let at_start = self.evaluation.visits.iter().filter(|visit| visit.place.steps_left == *horizon);
        let optimum = solver.solve_cases(start, *horizon, &blindness(at_start))?;
        let optimal_value = optimum.v();
        let (values, estimate) = (self.auditor.values.unwrap_or(self.evaluation.values), self.estimate_at_start());
        self.keep_comparable_estimates(values);
        let (samples, beliefs_answered) = (sample(&self.evaluation.visits), self.evaluation.visits.len());
        let (scores, scoring_stop) = score(std::mem::take(&mut self.evaluation.visits), &optimum, &mut solver)?;
        let beliefs_audited = scores.beliefs;
        let (mut value_errors, decision_loss) = scores.finish();

        // The side questions come last, so that they cannot starve the rest.
        let infinite_horizon = self.infinite_horizon(values, estimate, &optimal_value)?;
        let mut hinted = Vec::new();
        if infinite_horizon.is_some() {
            value_errors.clear();
        } else {
            let work = Some(limits.work.unwrap_or(SIDE_WORK).min(SIDE_WORK));
            hinted = hints(&samples, &mut solver, &Limits { work, ..self.limits_left() })?;
        }
        let gravest = Stop::gravest([
            solver.expired().filter(|_| infinite_horizon.is_some()),
            scoring_stop,
            optimum.stop().filter(|_| !optimal_value.is_exact()),
            self.evaluation.stop,
        ]);
        // A limit that cut the asking short comes first, since it decided what there was to judge.
        let stop = self.evaluation.stop.filter(|stop| stop.is_limit()).or(gravest);
        let is_empty = value_errors.is_empty() && decision_loss.is_none() && infinite_horizon.is_none();
        if is_empty && !stop.is_some_and(Stop::is_limit) {
            return Err(Error::new("the solver gave no choice and no estimate to audit"));
        }
        let optimum = model.sense().gain(optimal_value.clone());
        let (gain, regret) = self.evaluation.gain.map(|gain| below_optimum(gain, &optimum)).transpose()?.unzip();
        Ok(Audit {
            horizon: *horizon,
            optimal_value,
            policy_value: gain.map(|gain| model.sense().gain(gain)),
            regret,
            beliefs_answered,
            beliefs_audited,
            is_partial: self.evaluation.is_cut_short || beliefs_audited < beliefs_answered,
            value_errors,
            decision_loss,
            infinite_horizon,
            hints: hinted,
            notes: self.evaluation.notes,
            stop,
        })
    }

    fn limits_left(&self) -> Limits {
        let limits = &self.auditor.limits;
        Limits { time: limits.time.map(|time| time.saturating_sub(self.started.elapsed())), ..limits.clone() }
    }

    /// Drops the estimates that cannot be values for the steps left where they were given.
    fn keep_comparable_estimates(&mut self, values: Values) {
        let is_per_horizon = self.evaluation.values == Values::Finite;
        let any_finite = matches!(values, Values::Finite | Values::Unstated);
        for visit in &mut self.evaluation.visits {
            let is_comparable = match visit.place.steps_left {
                Horizon::Infinite => values != Values::Ignored,
                // One set of vectors stands for one horizon, so it claims nothing further on.
                steps_left => any_finite && (is_per_horizon || steps_left == self.auditor.horizon),
            };
            if !is_comparable {
                visit.answer.estimates = Vec::new();
            }
        }
    }

    /// Checks the `estimate` at the start, if it is for an infinite horizon and the audit is not.
    fn infinite_horizon(
        &mut self,
        values: Values,
        estimate: Option<Value>,
        finite: &Value,
    ) -> Result<Option<InfiniteHorizon>> {
        match (values, estimate) {
            _ if self.auditor.horizon == Horizon::Infinite => Ok(None),
            (Values::Infinite, Some(estimate)) => self.check_infinite(estimate).map(Some),
            (Values::Infinite, None) => {
                self.evaluation.notes.push("The solver gave no value at the start to check.".to_owned());
                Ok(None)
            }
            (Values::Unstated, Some(estimate)) => {
                let finite_error = estimate.distance(finite);
                let fits = finite_error.approximate().0 <= 1e-9 * estimate.approximate().0.abs().max(1.0);
                let open = !fits && !self.auditor.model.exact_discount().is_one();
                let infinite = open.then(|| self.check_infinite(estimate)).transpose()?;
                let infinite = infinite.filter(|infinite| infinite.error.lower <= finite_error.lower);
                let horizon = self.auditor.horizon;
                let taken = if infinite.is_some() { "an infinite horizon".into() } else { format!("h = {horizon}") };
                let note = format!("The file states no horizon. Its value is checked as one for {taken}.");
                self.evaluation.notes.push(note);
                Ok(infinite)
            }
            _ => Ok(None),
        }
    }

    fn check_infinite(&self, estimate: Value) -> Result<InfiniteHorizon> {
        let Auditor { model, start, limits, .. } = self.auditor;
        let limits = Limits { work: limits.work.or(Some(SIDE_WORK)), ..self.limits_left() };
        let optimal_value = infinite_horizon_value(model, start, &limits)?;
        Ok(InfiniteHorizon { error: estimate.distance(&optimal_value), estimate, optimal_value })
    }

    fn estimate_at_start(&self) -> Option<Value> {
        let weighted = |(chance, belief): (Exact, Belief)| {
            let here = |visit: &&Visit| visit.place.steps_left == self.auditor.horizon && visit.place.belief == belief;
            Some(self.evaluation.visits.iter().find(here)?.answer.value(self.auditor.model)? * chance)
        };
        let parts = self.auditor.starts().into_iter().map(weighted);
        { parts }.fold_options(Exact::ZERO, |sum, part| sum + part).map(Value::point)
    }
}

/// A policy's gain and regret, given that no policy beats the `optimum`.
fn below_optimum(gain: Value, optimum: &Value) -> Result<(Value, Value)> {
    if gain.lower > optimum.upper {
        return Err(Error::internal("a policy is worth more than the optimum"));
    }
    let regret = optimum.minus(&gain).greater(&Value::ZERO);
    Ok((Value::between(gain.lower, gain.upper.min(optimum.upper.clone())), regret))
}

/// Each k of the Q^k that the answers' estimates need.
fn blindness<'a>(visits: impl IntoIterator<Item = &'a Visit>) -> Vec<Blind> {
    let estimates = visits.into_iter().flat_map(|visit| &visit.answer.estimates);
    estimates.map(|estimate| estimate.quantity.blind()).dedup().collect()
}

/// Scores each visit until time is up. Those at the start use its `optimum`, which may have taken all the time.
fn score(mut visits: Vec<Visit>, optimum: &CaseSolutions, solver: &mut Solver) -> Result<(Scores, Option<Stop>)> {
    // A longer horizon than before makes the solver start afresh.
    visits.sort_by_key(|visit| std::cmp::Reverse(visit.place.steps_left));
    let starts: HashMap<_, _> =
        optimum.cases.iter().map(|(_, start)| ((&start.belief, start.horizon), start)).collect();
    let (mut scores, mut stop) = (Scores::default(), None);
    for visit in visits {
        let Place { belief, steps_left, .. } = &visit.place;
        let solution = match (starts.get(&(belief, *steps_left)), solver.expired()) {
            (Some(start), _) => Cow::Borrowed(*start),
            (None, None) => Cow::Owned(solver.solve(belief, *steps_left, &blindness([&visit]))?),
            (None, expired) => {
                stop = expired;
                continue;
            }
        };
        stop = Stop::gravest([solution.stop, stop]);
        scores.add(visit, &solution);
    }
    Ok((scores, stop))
}
