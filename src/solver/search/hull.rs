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
use crate::solver::store::cones::Cone;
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
            let (cone, loss) = known.cones.best(node.weights, self.store.simd, &mut self.meter)?;
            self.meter.charge(30 + cone.members.len() * node.weights.len());
            (loss, cone.plan, cone.members.clone(), is_spanned(cone, node.weights).then(|| cone.points.clone()))
        };
        let inside = columns.and_then(|columns| self.inside(node, &members, &columns));
        memo.hulls.note(self.meter.ticks() - start, inside.is_some());
        let parts = inside.or_else(|| self.widen(node, &members, plan))?;
        let term = self.record_cover(|| lowest_terms(parts));
        Some(Bounds { lower: rounding.below(loss), upper: rounding.above(loss), plan, term })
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
        let belief = self.belief(node)?;
        let size = used.len() * words(belief.total());
        self.meter.charge(length * used.len().pow(2) * (30 + size * size / 8));
        Some(used.iter().map(|(lemma, _)| *lemma).zip(mixture(&corners, belief)?).collect())
    }
}

/// False when the cone's points all have more, or all less, of some state than `weights`.
fn is_spanned(cone: &Cone, weights: &[f64]) -> bool {
    cone.spans
        .iter()
        .zip(weights)
        .all(|((least, most), weight)| least * NEARLY_ALL <= *weight && *most >= weight * NEARLY_ALL)
}

fn lowest_terms(mut parts: Parts) -> Box<[(u32, Multiplier)]> {
    parts.retain(|(_, multiplier)| !multiplier.is_zero());
    let divisor = parts.iter().fold(UBig::ZERO, |divisor, (_, multiplier)| divisor.gcd(multiplier));
    parts.into_iter().map(|(lemma, multiplier)| (lemma, Multiplier::Whole(multiplier / &divisor))).collect()
}
