//! Compares each answer with the exact solution at its belief.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::answer::{Estimate, Quantity};
use super::evaluation::Visit;
use super::findings::{Comparison, Decision, DecisionLoss, ValueError};
use super::tally::Tally;
use crate::information::Solution;
use crate::number::{Exact, Value};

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
            let loss = chosen
                .masses()
                .fold(Value::ZERO, |sum, (action, chance)| sum.plus(&solution.loss(action).weighted(&chance)));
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
