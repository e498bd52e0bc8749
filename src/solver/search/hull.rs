//! Proves a plan optimal at a belief that is a mixture of beliefs where it is already proved optimal.
//!
//! The loss is concave and the plan's loss is linear, so they agree on the whole hull of the points where they agree.
//! This is what tames a model whose optimal policy reaches exponentially many beliefs with only a few plans. Floats
//! propose the mixture and whole numbers confirm it, so a hull that is too thin for floats is merely missed.

use dashu_base::Gcd;
use dashu_int::UBig;

use super::mixture::mixture;
use super::node::Node;
use super::packing::Problem;
use super::{Bounds, Search};
use crate::number::words;
use crate::solver::lanes::{Vectors, WIDTH};
use crate::solver::store::memo::{Cone, Entries};
use crate::solver::term::Multiplier;

/// The share of the belief that the floats must fill before whole numbers are tried.
const NEARLY_ALL: f64 = 1.0 - 1e-11;

/// Past this many states, one exact elimination takes too long to leave uninterrupted.
const MOST_STATES: usize = 48;

/// Lemmas and their multipliers.
pub type Parts = Vec<(u32, UBig)>;

impl Search<'_> {
    pub(super) fn solve_by_hull(&mut self, node: &Node<'_>) -> Option<Bounds> {
        let (memo, rounding) = (&node.view.memo, self.store.rounding);
        if node.faint || !(2..=MOST_STATES).contains(&node.weights.len()) || !memo.is_worth_trying(&memo.hulls) {
            return None;
        }
        let start = self.meter.ticks();
        let (loss, plan, members, columns) = {
            // The lock is held only for copying, so that other threads need not wait for the arithmetic.
            let known = memo.read()?;
            let cone = known.best_cone(node.weights, self.store.simd, &mut self.meter)?;
            (cone.loss, cone.plan, cone.members.to_vec(), self.spanning_points(node, &known, &cone))
        };
        let inside = columns.and_then(|columns| self.inside(node, &members, &columns));
        memo.hulls.note(self.meter.ticks() - start, inside.is_some());
        let parts = inside.or_else(|| {
            let widening = self.widening(node, &members, plan)?;
            self.widen(node, widening, plan)
        })?;
        let term = self.record_cover(|| lowest_terms(parts));
        Some(Bounds { lower: rounding.below(loss), upper: rounding.above(loss), plan, term })
    }

    /// The cone's points, unless they all have more, or all less, of some state than the node's belief.
    fn spanning_points(&mut self, node: &Node<'_>, known: &Entries, cone: &Cone<'_>) -> Option<Vectors> {
        let (members, length) = (cone.members, node.weights.len());
        self.meter.charge(30 + members.len() * length);
        let points = || members.iter().map(|member| known.point(*member as usize, length));
        let is_spanned = |(state, weight): (usize, &f64)| {
            points().any(|point| point[state] * NEARLY_ALL <= *weight)
                && points().any(|point| point[state] >= weight * NEARLY_ALL)
        };
        if !node.weights.iter().enumerate().all(is_spanned) {
            return None;
        }
        let mut columns = Vectors::zeros(members.len(), length);
        points().enumerate().for_each(|(column, point)| columns.put(column, point));
        Some(columns)
    }

    /// The node's belief as a mixture of the entries `members`, whose floats are `columns`.
    fn inside(&mut self, node: &Node<'_>, members: &[u32], columns: &Vectors) -> Option<Parts> {
        let length = node.weights.len();
        let (values, base) = (vec![[1.0; WIDTH]; columns.blocks()], vec![0.0; length]);
        let problem = Problem {
            belief: node.weights,
            points: columns,
            values: &values,
            base: &base,
            at_least: NEARLY_ALL,
            enough: f64::INFINITY,
        };
        if self.pack(&problem) < NEARLY_ALL {
            return None;
        }

        let used = self.packing.shares().map(|(column, _)| members.get(column).copied()).collect::<Option<Vec<_>>>()?;
        let used = node.view.memo.solved_points(&used)?;
        let corners: Vec<_> = used.iter().map(|(_, corner)| &**corner).collect();
        let belief = self.belief(node);
        let size = used.len() * words(belief.total());
        self.meter.charge(length * used.len().pow(2) * (30 + size * size / 8));
        Some(used.iter().map(|(lemma, _)| *lemma).zip(mixture(&corners, belief)?).collect())
    }
}

fn lowest_terms(mut parts: Parts) -> Box<[(u32, Multiplier)]> {
    parts.retain(|(_, multiplier)| !multiplier.is_zero());
    let divisor = parts.iter().fold(UBig::ZERO, |divisor, (_, multiplier)| divisor.gcd(multiplier));
    parts.into_iter().map(|(lemma, multiplier)| (lemma, Multiplier::Whole(multiplier / &divisor))).collect()
}
