//! The point-based backup: the best node at a belief, and the best decision there.

use super::Controller;
use crate::budget::Meter;
use crate::number::float::dot;
use crate::policy::Decision;
use crate::solver::point_based::crew::vectorised;
use crate::solver::point_based::shelf::{BREADTH, lanes_above, sum};

/// Working space for a search among the α-vectors.
#[derive(Default)]
pub struct Space {
    query: Vec<(u32, f32)>,
    shortlist: Vec<(f32, u32)>,
    predicted: Vec<f64>,
    seen: Vec<f64>,
}

impl Controller<'_> {
    /// Lays the α-vectors out for searching, after they have changed.
    pub fn shelve(&mut self, meter: &mut Meter<'_>) {
        self.shelves = vec![Default::default(); self.layout.domains.len()];
        (0..self.nodes.len()).for_each(|node| self.put_on_shelf(node));
        meter.charge(self.vectors.iter().map(|vector| 30 + 3 * vector.len()).sum());
    }

    pub(super) fn put_on_shelf(&mut self, node: usize) {
        let ((shelf, common, spread), vector) = (&mut self.shelves[self.nodes[node].domain], &self.vectors[node]);
        if common.is_empty() {
            common.clone_from(vector);
        }
        let differences = vector.iter().zip(&*common).map(|(own, common)| own - common);
        *spread = differences.clone().map(f64::abs).fold(*spread, f64::max);
        shelf.add(node, differences);
    }

    /// The node that is worth most at `belief`, which need not sum to 1. Of equals it is the first.
    #[inline(always)]
    pub fn best(&self, domain: usize, belief: &[f64], space: &mut Space, meter: &mut Meter<'_>) -> usize {
        let ((shelf, _, spread), Space { query, shortlist, .. }) = (&self.shelves[domain], space);
        let mass = sum(belief);
        let (allowed, scale) = (self.tuning.tolerance * self.step_error, mass.recip());
        let faintest = mass * (allowed / spread).clamp(1e-12, 1e-3);
        // Every entry is written, and only one that counts moves the end on, since a branch here is mispredicted.
        let mut length = 0;
        query.resize(belief.len(), (0, 0.0));
        for (at, weight) in belief.iter().enumerate() {
            query[length] = (at as u32, (weight * scale) as f32);
            length += usize::from(*weight > faintest);
        }
        let query = &query[..length];
        // Near ties are settled in double precision, once the gap is so small that they matter.
        let blur = 3e-7 * spread;
        let blur = if blur > allowed { blur as f32 } else { 0.0 };
        let mut best = f32::MIN;
        shortlist.clear();
        for block in 0..shelf.blocks() {
            let products = shelf.products(block, query);
            for lane in lanes_above(&products, best - blur) {
                if products[lane] > best - blur
                    && let Some(node) = shelf.members.get(block * BREADTH + lane)
                {
                    best = best.max(products[lane]);
                    shortlist.push((products[lane], *node));
                }
            }
        }
        shortlist.retain(|(product, _)| *product >= best - blur);
        meter.charge(60 + shelf.ticks(query.len()) + belief.len() * (6 + shortlist.len()) / 4);
        let mut winner = (f64::MIN, shortlist.first().map_or(shelf.members[0], |(_, node)| *node));
        for (_, node) in shortlist.iter().filter(|_| shortlist.len() > 1) {
            let value = dot(belief, &self.vectors[*node as usize]);
            if value > winner.0 {
                winner = (value, *node);
            }
        }
        winner.1 as usize
    }

    /// Takes `action` at `belief` and goes on with the best node after each observation. Gives the value of that.
    pub fn decide(
        &self,
        domain: usize,
        belief: &[f64],
        action: usize,
        space: &mut Space,
        meter: &mut Meter<'_>,
    ) -> (f64, Decision) {
        let (layout, mut predicted, mut seen) =
            (&self.layout, std::mem::take(&mut space.predicted), std::mem::take(&mut space.seen));
        let step = &layout.domains[domain].steps[action];
        let (mut later, mut next) = (0.0, Vec::new());
        vectorised!(layout, {
            layout.predict(step, belief, &mut predicted);
            for branch in &layout.domains[step.next].branches {
                layout.observe(branch, &predicted, &mut seen);
                let is_possible = sum(&seen) > 1e-200;
                if !is_possible {
                    // The node will serve other beliefs too, where the observation's own likelihoods are the best
                    // guess.
                    layout.observe(branch, &vec![1.0; predicted.len()], &mut seen);
                }
                let node = self.best(branch.domain, &seen, space, meter);
                later += if is_possible { dot(&seen, &self.vectors[node]) } else { 0.0 };
                next.push(node as u32);
            }
        });
        meter.charge(100 + step.transitions.entries());
        (space.predicted, space.seen) = (predicted, seen);
        (dot(belief, &step.rewards) + self.discount * later, Decision { domain, action, next: next.into() })
    }

    /// The best decision at `belief`, and its value. `None` when the meter runs out.
    pub fn back_up(
        &self,
        domain: usize,
        belief: &[f64],
        space: &mut Space,
        meter: &mut Meter<'_>,
    ) -> Option<(f64, Decision)> {
        let mut best: Option<(f64, Decision)> = None;
        for action in 0..self.layout.everywhere.len() {
            meter.spend(0)?;
            let found = self.decide(domain, belief, action, space, meter);
            best = best.filter(|best| best.0 >= found.0).or(Some(found));
        }
        best
    }

    pub(super) fn vector_of(&self, decision: &Decision, space: &mut Space, meter: &mut Meter<'_>) -> Vec<f64> {
        let mut vector = Vec::new();
        vectorised!(
            self.layout,
            decision.back_up((&self.layout, self.discount), &self.vectors, &mut space.seen, &mut vector)
        );
        meter.charge(decision.ticks(&self.layout) + 4 * vector.len());
        vector
    }
}
