//! Compares each answer with the exact solution at its belief.

use std::collections::BTreeMap;

use dashu_base::BitTest;
use itertools::Itertools;

use super::answer::{Estimate, Quantity};
use super::evaluation::Visit;
use super::findings::{Comparison, Decision, DecisionLoss, ValueError};
use crate::information::Solution;
use crate::number::{Exact, Value};

/// A sum of unrelated fractions grows without end. Past this many bits it goes on as a narrow enclosure.
const LONGEST_SUM: usize = 4096;
const DECIMALS: usize = 40;

/// Value errors and decision losses over the answers seen so far.
#[derive(Default)]
pub(super) struct Scores {
    pub beliefs: usize,
    errors: BTreeMap<Quantity, Tally<Comparison>>,
    losses: Tally<usize>,
    decisions: Vec<Decision>,
}

impl Scores {
    /// Scores `visit` against a `solution` that covers every quantity in its answer.
    pub fn add(&mut self, Visit { place, answer }: Visit, solution: &Solution) {
        self.beliefs += 1;
        for group in answer.estimates.chunk_by(|one, other| one.quantity == other.quantity) {
            let tally = self.errors.entry(group[0].quantity).or_default();
            let mut sum = Value::ZERO;
            for estimate in group {
                let (number, truth) = (Value::point(estimate.number.clone()), truth(estimate, solution));
                let error = number.distance(truth);
                let action = estimate.action;
                tally.compare(&error, || Comparison {
                    place: place.clone(),
                    action,
                    estimate: number,
                    truth: truth.clone(),
                });
                sum = sum.plus(&error);
            }
            tally.add(&sum.weighted(&Exact::from_parts(1.into(), group.len().into())));
        }
        if let Some(chosen) = answer.choice {
            let parts = chosen.masses().map(|(action, chance)| solution.loss(action).weighted(&chance));
            let loss = parts.fold(Value::ZERO, |sum, part| sum.plus(&part));
            self.losses.compare(&loss, || self.decisions.len());
            self.losses.add(&loss);
            self.decisions.push(Decision { place, chosen, best: solution.choice(), loss });
        }
    }

    pub fn finish(self) -> (Vec<ValueError>, Option<DecisionLoss>) {
        let errors = self.errors.into_iter().filter_map(|(quantity, tally)| {
            let mean = tally.mean();
            Some(ValueError { quantity, beliefs: tally.count, mean, worst: tally.worst, worst_at: tally.witness? })
        });
        let loss = self.losses.witness.map(|worst_position| DecisionLoss {
            mean: self.losses.mean(),
            worst: self.losses.worst,
            suboptimal: self.decisions.iter().filter(|decision| !decision.loss.lower.is_zero()).count(),
            decisions: self.decisions,
            worst_position,
        });
        (errors.collect_vec(), loss)
    }
}

fn truth<'a>(estimate: &Estimate, solution: &'a Solution) -> &'a Value {
    let truth = match (estimate.quantity, estimate.action) {
        (Quantity::Q(blind), Some(action)) => solution.q_at(action, blind),
        (Quantity::Eqpo(blind), Some(action)) => solution.eqpo_at(action, blind),
        _ => Some(&solution.v),
    };
    truth.expect("the solution covers every quantity in the answer")
}

/// Errors seen so far, with a `Witness` for the worst.
struct Tally<Witness> {
    count: usize,
    worst: Value,
    /// For the first error with the greatest lower bound.
    witness: Option<Witness>,
    sum: Value,
    rounding: bool,
}

impl<Witness> Default for Tally<Witness> {
    fn default() -> Self {
        Self { count: 0, worst: Value::ZERO, witness: None, sum: Value::ZERO, rounding: false }
    }
}

impl<Witness> Tally<Witness> {
    /// Considers `error` for the worst.
    fn compare(&mut self, error: &Value, witness: impl FnOnce() -> Witness) {
        if self.witness.is_none() || error.lower > self.worst.lower {
            self.witness = Some(witness());
            self.worst.lower = error.lower.clone();
        }
        if error.upper > self.worst.upper {
            self.worst.upper = error.upper.clone();
        }
    }

    /// Counts one belief's `error` in the mean.
    fn add(&mut self, error: &Value) {
        self.count += 1;
        if error.upper.is_zero() {
            return;
        }
        let longest = self.sum.lower.denominator().bit_len().max(self.sum.upper.denominator().bit_len());
        self.rounding |= longest > LONGEST_SUM;
        if longest > LONGEST_SUM {
            self.sum = self.sum.rounded_outward(DECIMALS);
        }
        self.sum = if self.rounding { self.sum.plus(&error.rounded_outward(DECIMALS)) } else { self.sum.plus(error) };
    }

    fn mean(&self) -> Value {
        self.sum.weighted(&Exact::from_parts(1.into(), self.count.max(1).into()))
    }
}
