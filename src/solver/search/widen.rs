//! Widens a hull to take in a belief, by solving points further out in its place.
//!
//! Beliefs tend to arrive just outside a hull, each a little beyond the last, and solving each would repeat all that
//! follows it. An outer point takes in the later ones too. Its weak spot is a belief near the edge of the region where
//! the plan is optimal: the outer point may then have another plan, and its work is lost. That work has widenings of
//! its own, so where regions are tiny the loss would grow exponentially if the budget did not cap it.

use dashu_base::BitTest;
use dashu_int::UBig;
use itertools::Itertools;

use super::Search;
use super::hull::Parts;
use super::mixture::mixture;
use super::node::{Node, round};
use super::recall::LEMMA_INTERVAL;
use crate::model::{Belief, Index, State};
use crate::solver::budget::Gamble;
use crate::solver::float::in_proportion;
use crate::solver::store::plan::PlanId;

/// A hull's first points mark its middle: one more than it has states, up to this. A hull with fewer is not widened.
const MOST_INNER_POINTS: usize = 8;

/// The outer point is 2^-n further from the middle than the belief, for the first n here that keeps the plan best.
const WIDENINGS: [usize; 3] = [3, 5, 7];

/// Likewise, each corner of a simplex has 2^-n more of one state.
const SIMPLEX_WIDTHS: [usize; 5] = [1, 4, 8, 12, 16];

/// A belief of more bits, with more steps left in which to grow, is exchanged for the short corners of a simplex.
const LONG_BITS: usize = 256;
const LONG_STEPS: usize = 128;

/// A blind path is cheap but for its long numbers, so it is worth exchanging only for a simplex this small.
const MOST_BLIND_CORNERS: usize = 5;

/// Beliefs to solve, and the multipliers that mix them and points already solved into the belief at hand.
struct Widening {
    unsolved: Vec<(Belief, UBig)>,
    solved: Parts,
}

impl Search<'_> {
    /// Solves new points, and gives the node's belief as a mixture if `plan` is optimal at each.
    pub(super) fn widen(&mut self, node: &Node<'_>, members: &[u32], plan: PlanId) -> Option<Parts> {
        let may_grow = is_long_run(node) || node.stage.steps > LONG_STEPS && members.len() >= node.weights.len();
        let gamble = if may_grow && self.is_long(node) { Gamble::Simplex } else { Gamble::OuterPoint };
        let stake = self.budget.stake(gamble)?;
        let Widening { unsolved, solved: mut parts } = match gamble {
            Gamble::Simplex => self.simplex(node, plan)?,
            Gamble::OuterPoint => self.outer_point(node, members, plan)?,
        };
        let start = self.meter.ticks();
        for (belief, multiplier) in unsolved {
            let (found, lemma) = self.at(node.view.stage, &belief, Self::solve_as_lemma)?;
            if found != plan {
                self.budget.lose(stake, self.meter.ticks() - start);
                return None;
            }
            parts.push((lemma, multiplier));
        }
        Some(parts)
    }

    /// Solves a short neighbour of a long belief that has no hull to widen.
    ///
    /// Hulls appear only once a path has been solved to the end, and on the way there a belief would grow with every
    /// step. After the neighbour, the belief's own outcomes find hulls.
    pub(super) fn scout(&mut self, node: &Node<'_>) {
        let is_due = is_long_run(node) && node.stage.steps.is_multiple_of(LEMMA_INTERVAL) && !node.faint;
        if is_due && node.view.memo.read().is_none_or(|known| known.cones.is_empty()) && self.is_long(node) {
            self.at(node.view.stage, &on_face(node, shortened(node.weights)), Self::solve_as_lemma);
        }
    }

    fn is_long(&mut self, node: &Node<'_>) -> bool {
        self.belief(node).is_some_and(|belief| belief.total().bit_len() > LONG_BITS)
    }

    /// One point, on the line from the middle of the hull through the belief.
    fn outer_point(&mut self, node: &Node<'_>, members: &[u32], plan: PlanId) -> Option<Widening> {
        let inner = node.view.memo.solved_points(members.get(..MOST_INNER_POINTS.min(node.weights.len() + 1))?)?;
        let (belief, bits) = (self.belief(node)?, |belief: &Belief| belief.total().bit_len());
        // Shifts bring the points to about one size, without the long numbers of a common denominator.
        let longest = inner.iter().map(|(_, point)| bits(point)).fold(bits(belief), usize::max);
        let mut middle = vec![UBig::ZERO; node.weights.len()];
        for (_, point) in &inner {
            middle
                .iter_mut()
                .zip(point.weights())
                .for_each(|(sum, (_, weight))| *sum += weight << (longest - bits(point)));
        }
        self.meter.charge(40 * middle.len() * inner.len());
        let level = middle.iter().sum::<UBig>().bit_len() - bits(belief);
        WIDENINGS.into_iter().find_map(|widening| {
            let weights = belief.weights().iter().zip(&middle).map(|((state, weight), middle)| {
                let scaled = weight << (level + widening);
                (scaled > middle << 1).then(|| (*state, scaled - middle))
            });
            let weights = weights.collect::<Option<Vec<_>>>()?;
            let first = weights[0].1.clone();
            let outer = Belief::from_weights(weights)?;
            let is_promising = self.is_promising(node, &outer, plan);
            let parts = inner.iter().map(|(lemma, point)| (*lemma, UBig::ONE << (longest - bits(point))));
            let divisor = first / &outer.weights()[0].1;
            is_promising.then(|| Widening { unsolved: vec![(outer, divisor)], solved: parts.collect() })
        })
    }

    /// Points with short weights all around the belief.
    fn simplex(&mut self, node: &Node<'_>, plan: PlanId) -> Option<Widening> {
        let centre = shortened(node.weights);
        let corners: Vec<_> = SIMPLEX_WIDTHS.into_iter().find_map(|width| {
            let corner = |raised: usize| {
                let weight = |at: usize| &centre[at] * ((1u32 << width) + u32::from(at == raised));
                Some(on_face(node, (0..centre.len()).map(weight)))
                    .filter(|corner| self.is_promising(node, corner, plan))
            };
            (0..centre.len()).map(corner).collect()
        })?;
        self.meter.charge(50 * centre.len().pow(3));
        let multipliers = mixture(&corners.iter().collect_vec(), self.belief(node)?)?;
        Some(Widening { unsolved: corners.into_iter().zip(multipliers).collect(), solved: Vec::new() })
    }

    /// Whether `plan` is the best of the known ones at `belief`.
    fn is_promising(&mut self, node: &Node<'_>, belief: &Belief, plan: PlanId) -> bool {
        let (mut floats, Some(known)) = (Vec::new(), node.view.memo.read()) else { return false };
        !round(belief, &mut floats)
            && known.cones.best(&floats, self.store.simd, &mut self.meter).is_some_and(|(cone, _)| cone.plan == plan)
    }
}

/// Whole numbers in about the proportion of `weights`, with 25 significant bits each.
fn shortened(weights: &[f64]) -> Vec<UBig> {
    const DROPPED_BITS: u32 = 28;
    in_proportion(weights.iter().map(|weight| (f64::from_bits(weight.to_bits() >> DROPPED_BITS << DROPPED_BITS), 0)))
}

fn on_face(node: &Node<'_>, weights: impl IntoIterator<Item = UBig>) -> Belief {
    let states = node.states.iter().map(|state| State::new(*state as usize));
    Belief::from_weights(states.zip(weights).collect()).expect("every weight on a face is positive")
}

/// Whether so many steps are still to come that one solved belief is reason enough to start a hull.
pub fn is_long_run(node: &Node<'_>) -> bool {
    node.stage.steps > LONG_STEPS && (node.stage.sees() || node.weights.len() <= MOST_BLIND_CORNERS)
}
