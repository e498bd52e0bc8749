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
use crate::solver::lanes::{Vectors, WIDTH};
use crate::solver::store::integers::words;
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
        let (start, known) = (self.meter.ticks(), memo.read()?);
        let cone = known.best_cone(node.weights, self.store.simd, &mut self.meter)?;
        let (loss, plan) = (cone.loss, cone.plan);
        let inside = self.inside(node, &known, &cone);
        memo.hulls.note(self.meter.ticks() - start, inside.is_some());
        let parts = match inside {
            Some(parts) => parts,
            None => {
                let widening = self.widening(node, &known, &cone)?;
                // Solving adds to this memo.
                drop(known);
                self.widen(node, widening, plan)?
            }
        };
        let term = self.record_cover(|| lowest_terms(parts));
        Some(Bounds { lower: rounding.below(loss), upper: rounding.above(loss), plan, term })
    }

    /// The node's belief as a mixture of the cone's points.
    fn inside(&mut self, node: &Node<'_>, known: &Entries, cone: &Cone<'_>) -> Option<Parts> {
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
        let (values, base) = (vec![[1.0; WIDTH]; columns.blocks()], vec![0.0; length]);
        let problem = Problem {
            belief: node.weights,
            points: &columns,
            values: &values,
            base: &base,
            at_least: NEARLY_ALL,
            enough: f64::INFINITY,
        };
        if self.pack(&problem) < NEARLY_ALL {
            return None;
        }

        let used = self.packing.shares().map(|(column, _)| Some(&known.entries[*members.get(column)? as usize]));
        let used = used.collect::<Option<Vec<_>>>()?;
        let corners = used.iter().map(|entry| entry.belief.as_ref()).collect::<Option<Vec<_>>>()?;
        let belief = self.belief(node);
        let size = used.len() * words(belief.total());
        self.meter.charge(length * used.len().pow(2) * (30 + size * size / 8));
        Some(used.iter().map(|entry| entry.lemma).zip(mixture(&corners, belief)?).collect())
    }
}

fn lowest_terms(mut parts: Parts) -> Box<[(u32, Multiplier)]> {
    parts.retain(|(_, multiplier)| !multiplier.is_zero());
    let divisor = parts.iter().fold(UBig::ZERO, |divisor, (_, multiplier)| divisor.gcd(multiplier));
    parts.into_iter().map(|(lemma, multiplier)| (lemma, Multiplier::Whole(multiplier / &divisor))).collect()
}
