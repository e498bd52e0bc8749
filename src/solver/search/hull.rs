//! Proves a plan optimal at a belief that is a mixture of beliefs where it is already proved optimal.
//!
//! The loss is concave and the plan's loss is linear, so they agree on the whole hull of the points where they agree.
//! This is what tames a model whose optimal policy reaches exponentially many beliefs with only a few plans. Floats
//! propose the mixture and whole numbers confirm it, so a hull that is too thin for floats is merely missed.
//!
//! Beliefs tend to arrive just outside the hull, each a little beyond the last. So the hull is *widened*: a point
//! further out is solved in place of the belief, and takes in the later ones too.

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use itertools::Itertools;

use super::mixture::mixture;
use super::node::{Node, round};
use super::packing::Problem;
use super::{Bounds, Search};
use crate::model::Belief;
use crate::solver::lanes::{Vectors, WIDTH};
use crate::solver::store::integers::words;
use crate::solver::store::memo::{Cone, Entries};
use crate::solver::store::plan::PlanId;
use crate::solver::term::Multiplier;

/// The share of the belief that the floats must fill before whole numbers are tried.
const NEARLY_ALL: f64 = 1.0 - 1e-11;

/// How many of a hull's first points mark its middle. A hull with fewer is not widened.
const INNER_POINTS: usize = 8;

/// The outer point is 2^-n further from the middle than the belief, for the first n here that keeps the plan best.
const WIDENINGS: [usize; 3] = [3, 5, 7];

/// Lemmas and their multipliers.
type Parts = Vec<(u32, UBig)>;

impl Search<'_> {
    pub(super) fn solve_by_hull(&mut self, node: &Node<'_>) -> Option<Bounds> {
        let (memo, rounding) = (&node.view.memo, self.store.rounding);
        if node.faint || !memo.is_worth_trying(&memo.hulls) {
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
                let (outer, multiplier, mut parts) = self.outer_point(node, &known, &cone)?;
                // Solving adds to this memo.
                drop(known);
                parts.push((self.prove_at(node, &outer, plan)?, multiplier));
                parts
            }
        };
        let term = self.record_cover(|| lowest_terms(parts));
        Some(Bounds { lower: rounding.below(loss), upper: rounding.above(loss), plan, term })
    }

    /// Solves another belief of the node's view, and returns its record if `plan` is optimal there.
    fn prove_at(&mut self, node: &Node<'_>, belief: &Belief, plan: PlanId) -> Option<u32> {
        let (found, lemma) = self.at(node.view.stage, belief, Self::solve_as_lemma)?;
        (found == plan).then_some(lemma)
    }

    /// Whether `plan` is the best of the known ones at `belief`.
    fn is_promising(&mut self, belief: &Belief, known: &Entries, plan: PlanId) -> bool {
        let mut floats = Vec::new();
        !round(belief, &mut floats)
            && known.best_cone(&floats, self.store.simd, &mut self.meter).is_some_and(|cone| cone.plan == plan)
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
            wanted: NEARLY_ALL,
            finish: true,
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

    /// A point beyond the node's belief, and the multipliers that mix it and the cone's points into that belief.
    fn outer_point(&mut self, node: &Node<'_>, known: &Entries, cone: &Cone<'_>) -> Option<(Belief, UBig, Parts)> {
        let inner = cone.members.get(..INNER_POINTS)?.iter().map(|member| &known.entries[*member as usize]);
        let inner = inner.map(|entry| Some((entry.lemma, entry.belief.as_ref()?))).collect::<Option<Vec<_>>>()?;
        let (belief, bits) = (self.belief(node), |belief: &Belief| belief.total().bit_len());
        // Shifts bring the points to about one size, without the long numbers of a common denominator.
        let longest = inner.iter().map(|(_, point)| bits(point)).fold(bits(belief), usize::max);
        let mut middle = vec![UBig::ZERO; node.weights.len()];
        for (_, point) in &inner {
            middle
                .iter_mut()
                .zip(point.weights())
                .for_each(|(sum, (_, weight))| *sum += weight << (longest - bits(point)));
        }
        self.meter.charge(40 * middle.len() * INNER_POINTS);
        let level = middle.iter().sum::<UBig>().bit_len() - bits(belief);
        WIDENINGS.into_iter().find_map(|widening| {
            let weights = belief.weights().iter().zip(&middle).map(|((state, weight), middle)| {
                let scaled = weight << (level + widening);
                (scaled > middle << 1).then(|| (*state, scaled - middle))
            });
            let weights = weights.collect::<Option<Vec<_>>>()?;
            let first = weights[0].1.clone();
            let outer = Belief::from_weights(weights)?;
            let is_promising = self.is_promising(&outer, known, cone.plan);
            let parts = inner.iter().map(|(lemma, point)| (*lemma, UBig::ONE << (longest - bits(point))));
            let divisor = first / &outer.weights()[0].1;
            is_promising.then(|| (outer, divisor, parts.collect_vec()))
        })
    }
}

fn lowest_terms(mut parts: Parts) -> Box<[(u32, Multiplier)]> {
    parts.retain(|(_, multiplier)| !multiplier.is_zero());
    let divisor = parts.iter().fold(UBig::ZERO, |divisor, (_, multiplier)| divisor.gcd(multiplier));
    parts.into_iter().map(|(lemma, multiplier)| (lemma, Multiplier::Whole(multiplier / &divisor))).collect()
}
