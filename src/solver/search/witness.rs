//! Solves a belief that lies between beliefs at which one plan is already proved optimal.
//!
//! This tames a model whose optimal policy reaches exponentially many beliefs with only a few plans. Beliefs tend to
//! arrive just outside a plan's witness region, each a little beyond the last. So the region is widened, by solving
//! points further out in the belief's place. Near the edge of where the plan is optimal those have another plan, and
//! their work is lost.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use dashu_base::BitTest;
use dashu_int::UBig;
use itertools::Itertools;

use super::{At, LEMMA_INTERVAL, Search};
use crate::kernel::{Bound, Lemma};
use crate::model::{Belief, Index, State};
use crate::number::float::{TINY, in_proportion, ratio};
use crate::number::lanes::WIDTH;
use crate::number::words;
use crate::policy::PlanId;
use crate::solver::bounds::mixture::mixture;
use crate::solver::bounds::packing::Problem;
use crate::solver::bounds::regions::Region;
use crate::solver::config::Technique;

/// The share of a belief that floats must fill before whole numbers are tried. The rest could be rounding.
const NEARLY_ALL: f64 = 1.0 - 1e-11;

/// A new point is 2^-n away from the belief, for the first n here that keeps the plan best.
const NEARNESSES: [usize; 4] = [2, 4, 8, 16];

/// Points, and the multipliers that mix them into a belief.
type Mixture<P> = Vec<(P, UBig)>;

impl Search<'_> {
    pub(super) fn solve_by_witnesses(&mut self, at: At<'_>) -> Option<Bound> {
        let (table, weights) = (&at.view.table, &at.node.weights);
        let fits = (2..=self.config.most_exact_states).contains(&weights.len());
        (fits && !at.node.faint && self.config.uses(Technique::WitnessRegions)).then_some(())?;
        self.solve_short_neighbour(at);
        table.is_worth_trying(&table.regions, self.config).then_some(())?;
        let (start, known) = (self.meter.ticks(), table.read()?);
        let (region, plan) = known.regions.best(weights, self.kernel.simd, &mut self.meter)?;
        let corners = self.corners_around(weights, region);

        let is_spanned = region.witnesses.len() >= weights.len();
        drop(known);
        let inside = corners.and_then(|corners| {
            let belief = at.node.belief(&mut self.meter)?;
            let size = corners.len() * words(belief.total());
            self.meter.charge(weights.len() * corners.len().pow(2) * (30 + size * size / 8));
            let multipliers =
                mixture(&corners.iter().map(|corner| corner.belief.as_deref()).collect::<Option<Vec<_>>>()?, belief)?;
            Some(corners.into_iter().zip(multipliers).collect_vec())
        });
        table.regions.note(self.meter.ticks() - start, inside.is_some());
        self.stats.note(Technique::WitnessRegions, inside.is_some());
        let parts = inside.or_else(|| self.widen(at, plan, is_spanned))?;

        let used = parts.iter().filter(|(_, times)| !times.is_zero());

        let parts = used.map(|(lemma, times)| (self.config.exposed(&**lemma), times.clone())).collect_vec();
        at.node.witness(&self.config.exposed(parts), &mut self.meter)
    }

    /// Witnesses that floats say can be mixed into `weights`.
    fn corners_around(&mut self, weights: &[f64], region: &Region) -> Option<Vec<Arc<Lemma>>> {
        let spans = |((least, most), weight): (&(f64, f64), &f64)| {
            least * NEARLY_ALL <= *weight && *most >= weight * NEARLY_ALL
        };
        self.meter.charge(30 + 2 * weights.len());
        region.spans.iter().zip(weights).all(spans).then_some(())?;
        let (points, base) = (&region.points, &vec![0.0; weights.len()]);
        let values = &vec![[1.0; WIDTH]; points.blocks()];
        let filled =
            self.pack(&Problem { belief: weights, points, values, base, at_least: NEARLY_ALL, enough: f64::INFINITY });
        (filled >= NEARLY_ALL)
            .then(|| self.packing.shares().map(|(point, _)| region.witnesses.get(point).cloned()).collect())?
    }

    /// Solves new points, and gives the node's belief as a mixture if `plan` is optimal at each.
    fn widen(&mut self, at: At<'_>, plan: PlanId, is_spanned: bool) -> Option<Mixture<Arc<Lemma>>> {
        let wasted = self.store.wasted.load(Relaxed);
        (wasted as f64 <= self.config.waste_share * self.meter.budget.spent() as f64).then_some(())?;
        let may_grow = self.is_long_run(at) || at.node.stage.key.0 > self.config.long_steps && is_spanned;
        let (technique, (unsolved, mut parts)) =
            if may_grow && self.config.uses(Technique::Simplices) && self.is_long(at) {
                (Technique::Simplices, (self.simplex(at, plan)?, Vec::new()))
            } else {
                (Technique::OuterPoints, self.outer_point(at, plan)?)
            };
        let start = self.meter.ticks();
        for (belief, multiplier) in unsolved {
            let lemma = self.solve_as_lemma(at, belief)?;
            self.stats.note(technique, lemma.plan == Some(plan));
            if lemma.plan != Some(plan) {
                // Widenings nest, and what the inner ones lost must not count again.
                self.store.wasted.fetch_max(wasted + self.meter.ticks() - start, Relaxed);
                return None;
            }
            parts.push((lemma, multiplier));
        }
        Some(parts)
    }

    /// Solves a belief at the same stage by search alone, and keeps it.
    fn solve_as_lemma(&mut self, at: At<'_>, belief: Belief) -> Option<Arc<Lemma>> {
        self.at(&self.kernel.root(belief.into(), at.node.stage.key), |search, at| {
            let choice = at.node.choice(&mut search.meter);
            let mut solved = Self::with_its_plan(search.choose(at, choice)?)?;
            search.keep(at, &mut solved)
        })
    }

    /// Solves a short neighbour of a long belief that has no region to widen.
    ///
    /// Regions appear only once a path has been solved to the end, and on the way there a belief would grow with every
    /// step. After the neighbour, the belief's own outcomes find regions.
    fn solve_short_neighbour(&mut self, at: At<'_>) {
        let is_due = self.config.uses(Technique::ShortNeighbours)
            && self.is_long_run(at)
            && at.node.stage.key.0.is_multiple_of(LEMMA_INTERVAL);
        if is_due && self.best_region(at, &at.node.weights).is_none() && self.is_long(at) {
            self.solve_as_lemma(at, on_support(at, shortened(&at.node.weights)));
            self.stats.note(Technique::ShortNeighbours, true);
        }
    }

    /// One point, on the line from the middle of the region through the belief, and the witnesses that mix with it.
    fn outer_point(&mut self, at: At<'_>, plan: PlanId) -> Option<(Mixture<Belief>, Mixture<Arc<Lemma>>)> {
        self.config.uses(Technique::OuterPoints).then_some(())?;
        // A region's first witnesses mark its middle.
        let inner =
            at.view.table.read()?.regions.of(plan)?.witnesses.get(..WIDTH.min(at.node.weights.len() + 1))?.to_vec();
        let (belief, bits) = (at.node.belief(&mut self.meter)?, |belief: &Belief| belief.total().bit_len());
        let points = inner.iter().map(|lemma| lemma.belief.as_deref()).collect::<Option<Vec<_>>>()?;
        // Shifts bring the points to about one size, without the long numbers of a common denominator.
        let longest = points.iter().map(|point| bits(point)).fold(bits(belief), usize::max);
        let sum = |state: usize| points.iter().map(|point| &point.weights()[state].1 << (longest - bits(point))).sum();
        let middle: Vec<UBig> = (0..at.node.weights.len()).map(sum).collect();
        self.meter.charge(40 * middle.len() * points.len());
        let level = middle.iter().sum::<UBig>().bit_len() - bits(belief);
        let multipliers = points.iter().map(|point| UBig::ONE << (longest - bits(point))).collect_vec();
        let outer = NEARNESSES.into_iter().find_map(|nearness| {
            let weights = belief.weights().iter().zip(&middle).map(|((_, weight), middle)| {
                let scaled = weight << (level + nearness);
                (scaled > middle << 1).then(|| scaled - middle)
            });
            let weights = weights.collect::<Option<Vec<_>>>()?;
            let outer = on_support(at, weights.iter().cloned());
            let divisor = &weights[0] / &outer.weights()[0].1;
            self.is_promising(at, &outer, plan).then_some((outer, divisor))
        })?;
        Some((vec![outer], inner.into_iter().zip(multipliers).collect()))
    }

    /// Points with short weights all around the belief, each with a little more of one state.
    fn simplex(&mut self, at: At<'_>, plan: PlanId) -> Option<Mixture<Belief>> {
        let centre = shortened(&at.node.weights);
        let corners: Vec<_> = NEARNESSES.into_iter().find_map(|nearness| {
            let corner = |raised: usize| {
                let weight = |state: usize| &centre[state] * ((1u32 << nearness) + u32::from(state == raised));
                Some(on_support(at, (0..centre.len()).map(weight))).filter(|corner| self.is_promising(at, corner, plan))
            };
            (0..centre.len()).map(corner).collect()
        })?;
        self.meter.charge(50 * centre.len().pow(3));
        let multipliers = mixture(&corners.iter().collect_vec(), at.node.belief(&mut self.meter)?)?;
        Some(corners.into_iter().zip(multipliers).collect())
    }

    /// Whether `plan` is the best of those with a region, at `belief`.
    fn is_promising(&mut self, at: At<'_>, belief: &Belief, plan: PlanId) -> bool {
        let floats = belief.weights().iter().map(|(_, weight)| ratio(weight, belief.total())).collect_vec();
        floats.iter().all(|weight| *weight > TINY) && self.best_region(at, &floats) == Some(plan)
    }

    fn best_region(&mut self, at: At<'_>, weights: &[f64]) -> Option<PlanId> {
        Some(at.view.table.read()?.regions.best(weights, self.kernel.simd, &mut self.meter)?.1)
    }

    fn is_long(&mut self, at: At<'_>) -> bool {
        at.node.belief(&mut self.meter).is_some_and(|belief| belief.total().bit_len() > self.config.long_bits)
    }

    /// Whether so many steps are to come that one solved belief is reason enough to start a region. A blind path is
    /// cheap but for its long numbers, so there that holds only if a simplex has few corners.
    pub(super) fn is_long_run(&self, at: At<'_>) -> bool {
        let (steps, blind) = at.node.stage.key;
        steps > self.config.long_steps && (blind == 0 || at.node.weights.len() <= 5)
    }
}

/// Whole numbers in about the proportion of `weights`, with the precision of an `f32`.
fn shortened(weights: &[f64]) -> Vec<UBig> {
    let dropped = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    in_proportion(weights.iter().map(|weight| (f64::from_bits(weight.to_bits() >> dropped << dropped), 0)))
}

fn on_support(at: At<'_>, weights: impl IntoIterator<Item = UBig>) -> Belief {
    let states = at.node.states.iter().map(|state| State::new(*state as usize));
    Belief::from_weights(states.zip(weights).collect()).expect("every weight on a support is positive")
}
