//! Moves each node's belief to the mean of those at which the controller really comes to it.
//!
//! A backup there helps the nodes that lead to it, where one at any other belief may harm them. This is the idea of
//! policy graph improvement (Pajarinen and Peltonen, 2011).

use super::{Controller, Start};
use crate::budget::Meter;
use crate::policy::Decision;
use crate::solver::point_based::crew::vectorised;

/// Weight that is still to be passed on from each node, and its sum.
type Waiting = Vec<(f64, Vec<f64>)>;

/// What a start other than a root counts for, and all the nodes that are not used.
const SIDE_WEIGHT: f64 = 0.1;
/// The part of the weight that need not be followed to its end.
const LEFT_OVER: f64 = 0.15;

impl Controller<'_> {
    pub(super) fn occupancy_discount(&self) -> f64 {
        self.discount.min(self.tuning.occupancy_discount)
    }

    /// Follows the controller from the `starts` for at most about so many `ticks`.
    pub(super) fn centre(&mut self, starts: &[(&Start, Decision)], ticks: u64, meter: &mut Meter<'_>) {
        let mut waiting: Waiting = self.vectors.iter().map(|vector| (0.0, vec![0.0; vector.len()])).collect();
        let (mut passed, mut spaces, end) = (waiting.clone(), Default::default(), meter.ticks() + ticks);
        for (start, first) in starts {
            let weight = start.weight * if start.is_root { 1.0 } else { SIDE_WEIGHT };
            self.pass_on(first, (weight, &start.belief), &mut waiting, &mut spaces, meter);
        }
        let left = |waiting: &Waiting| waiting.iter().map(|(mass, _)| mass).sum::<f64>();
        let (enough, mut weights) = (LEFT_OVER * left(&waiting), Vec::new());
        while left(&waiting) > enough && meter.ticks() < end && !meter.exhausted() {
            // A node mostly leads to older ones, so this order goes many steps in one sweep.
            for node in (0..self.nodes.len()).rev() {
                if waiting[node].0 > passed[node].0 / 100.0 + 1e-12 * enough {
                    weights.clone_from(&waiting[node].1);
                    waiting[node].1.fill(0.0);
                    passed[node].0 += std::mem::take(&mut waiting[node].0);
                    passed[node].1.iter_mut().zip(&weights).for_each(|(sum, weight)| *sum += weight);
                    self.pass_on(&self.nodes[node], (1.0, &weights), &mut waiting, &mut spaces, meter);
                }
            }
            meter.charge(10 * self.nodes.len());
        }
        for (belief, (mass, weights)) in self.beliefs.iter_mut().zip(&passed).filter(|(_, (mass, _))| *mass > 0.0) {
            *belief =
                belief.iter().zip(weights).map(|(old, new)| old + self.tuning.centring * (new / mass - old)).collect();
        }
        // A node that is not used may soon be.
        let least = SIDE_WEIGHT / passed.len() as f64;
        self.occupancies = passed.into_iter().map(|(mass, _)| mass + least).collect();
    }

    fn pass_on(
        &self,
        decision: &Decision,
        (times, weights): (f64, &[f64]),
        waiting: &mut Waiting,
        [predicted, seen]: &mut [Vec<f64>; 2],
        meter: &mut Meter<'_>,
    ) {
        let (layout, times) = (&self.layout, times * self.occupancy_discount());
        let step = &layout.domains[decision.domain].steps[decision.action];
        meter.charge(2 * decision.ticks(layout));
        vectorised!(layout, {
            layout.predict(step, weights, predicted);
            for (branch, next) in layout.domains[step.next].branches.iter().zip(&*decision.next) {
                let (mass, sums) = &mut waiting[*next as usize];
                layout.observe(branch, predicted, seen);
                sums.iter_mut().zip(&*seen).for_each(|(sum, weight)| *sum += times * weight);
                *mass += times * crate::solver::point_based::shelf::sum(seen);
            }
        });
    }
}
