//! Keeps the bounds found at a belief, and carries them to the same belief again or to a mixture of several.

use std::sync::Arc;

use dashu_int::UBig;
use itertools::Itertools;

use super::{At, Bounds, Search};
use crate::kernel::{Bound, Lemma};
use crate::number::float::TINY;
use crate::solver::bounds::alpha_set::Incumbent;
use crate::solver::bounds::packing::Problem;
use crate::solver::config::Technique;

/// A lemma stands at least this often on any path, which bounds how deep a certificate's terms nest.
pub const LEMMA_INTERVAL: usize = 32;

impl Search<'_> {
    /// Tightens `bounds` by what is known at all but the same belief.
    pub(super) fn recall(&mut self, at: At<'_>, bounds: &mut Bounds) {
        let Some(known) = at.view.table.read().filter(|_| self.config.uses(Technique::TranspositionTable)) else {
            return;
        };
        self.meter.charge(40 + 2 * at.node.weights.len());
        let mut is_hit = false;
        for entry in known.near(&at.node.weights) {
            let most =
                at.node.weights.iter().zip(&entry.lemma.weights).map(|(ours, its)| ours / its).fold(0.0, f64::max);
            bounds.proved.raise(at.node.carry(self.config.exposed(&*entry.lemma), &mut self.meter));
            bounds.best.improve(Incumbent { cost: self.kernel.rounding.above(most * entry.best.cost), ..entry.best });
            at.view.table.recalls.add(1);
            is_hit = true;
        }
        self.stats.note(Technique::TranspositionTable, is_hit);
    }

    /// The answer, if exactly this belief has been solved.
    pub(super) fn recall_solved(&mut self, at: At<'_>) -> Option<Bound> {
        let known = at.view.table.read().filter(|_| self.config.uses(Technique::TranspositionTable))?;
        self.meter.charge(40 + 2 * at.node.weights.len());
        let mut solved = known.near(&at.node.weights).filter(|entry| entry.lemma.plan.is_some());
        let found = solved
            .find_map(|entry| at.node.witness(&[(self.config.exposed(&*entry.lemma), UBig::ONE)], &mut self.meter));
        self.stats.note(Technique::TranspositionTable, found.is_some());
        found.inspect(|_| at.view.table.recalls.add(1))
    }

    /// Tries to raise the lower bound to `wanted` by interpolation, while that pays.
    pub(super) fn interpolate_to(&mut self, at: At<'_>, bounds: &mut Bounds, wanted: f64) {
        let (table, start, rounding) = (&at.view.table, self.meter.ticks(), self.kernel.rounding);
        if table.is_worth_trying(&table.interpolations, self.config)
            && self.interpolate(at, bounds, Some(rounding.above(rounding.above(rounding.above(wanted))))).is_some()
        {
            table.interpolations.note(self.meter.ticks() - start, bounds.proved.lower >= wanted);
            self.stats.note(Technique::Interpolation, bounds.proved.lower >= wanted);
        }
    }

    /// A linear program proposes the mixture of known points. `None` where there are none.
    pub(super) fn interpolate(&mut self, at: At<'_>, bounds: &mut Bounds, wanted: Option<f64>) -> Option<()> {
        let (node, length) = (at.node, at.node.weights.len());
        // The basis has a float for each pair of states.
        let fits = length > 1 && length * length <= 32 * self.config.cached_floats;
        (fits && !node.faint && self.config.uses(Technique::Interpolation)).then_some(())?;
        let known = at.view.table.points(self.store.capacity(length), &mut self.meter)?;
        let base = node.states.iter().map(|state| node.stage.table.least_entry(*state as usize)).collect_vec();
        self.meter.charge(80 + 6 * length);
        let (at_least, enough) = wanted.map_or((0.0, f64::INFINITY), |wanted| (wanted, wanted));
        let (belief, points, values) = (&node.weights, &known.points, &known.lowers);
        if self.pack(&Problem { belief, points, values, base: &base, at_least, enough }) > bounds.proved.lower {
            let shares =
                self.packing.shares().filter(|(point, share)| (TINY..2.0).contains(share) && *point < points.count);
            let parts = self.config.exposed(shares.map(|(point, share)| (known.take(point), share)).collect_vec());
            if !parts.is_empty() {
                bounds.proved.raise(node.interpolate(&parts, &mut self.meter));
            }
        }
        Some(())
    }

    /// Keeps the result of a search that took `ticks`, where that is worth while.
    pub(super) fn remember(&mut self, at: At<'_>, bounds: &mut Bounds, ticks: u64) {
        let length = at.node.weights.len() as u64;
        // An exact belief costs several times as much as floats, but is free for a single state.
        let units = if bounds.proved.solution.is_some() || at.node.faint { 6 * (length - 1) } else { 8 + length };
        let is_due = at.node.stage.key.0.is_multiple_of(LEMMA_INTERVAL);
        if at.view.table.is_worth_keeping(ticks, units * self.config.lemma_price, self.config) || is_due {
            self.keep(at, bounds);
        }
    }

    /// `None` if the exact belief is needed and out of reach. Where a lemma is due, that was found on the way down.
    pub(super) fn keep(&mut self, at: At<'_>, bounds: &mut Bounds) -> Option<Arc<Lemma>> {
        let lemma = Arc::new(at.node.lemma(&mut bounds.proved, &mut self.meter)?);
        at.view.table.insert((lemma.clone(), bounds.best), self.is_long_run(at), self.kernel, &mut self.meter);
        Some(lemma)
    }
}
