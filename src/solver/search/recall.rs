//! Keeps the bounds found at a belief, and carries them to other beliefs.
//!
//! The loss is homogeneous, never negative, and L(b + b′) ≥ L(b) + L(b′). So whatever mixture of known points fits
//! inside a belief bounds its loss from below. With one point that is the same belief again, or all but; with several
//! it is a *cover*, which interpolates between them.

use std::sync::Arc;

use super::node::Node;
use super::packing::Problem;
use super::widen::is_long_run;
use super::{Bounds, Search};
use crate::solver::store::columns::Columns;
use crate::solver::store::memo::{Entry, key};
use crate::solver::store::view::ViewId;
use crate::solver::term::{Lemma, Multiplier, Point, Reference, Term};

/// A lemma stands at least this often on any path, which bounds how deep a certificate's terms nest.
pub const LEMMA_INTERVAL: usize = 32;

/// Past this many states a cover's basis takes too much memory.
const MOST_COVER_STATES: usize = 512;

impl Search<'_> {
    /// Tightens `bounds` by what is known at all but the same belief.
    pub(super) fn recall(&mut self, node: &Node<'_>, bounds: &mut Bounds) {
        const MOST_TRIED: usize = 4;
        let (memo, rounding) = (&node.view.memo, self.store.rounding);
        let Some(known) = memo.read() else { return };
        self.meter.charge(40 + 2 * node.weights.len());
        for (position, entry) in known.near(key(node.weights)).take(MOST_TRIED) {
            let (least, most) = if node.faint || entry.faint {
                if !self.is_at(node, entry) {
                    continue;
                }
                (1.0, 1.0)
            } else {
                let ratios =
                    node.weights.iter().zip(known.point(position, node.weights.len())).map(|(ours, its)| ours / its);
                ratios.fold((f64::INFINITY, 0.0f64), |(least, most), ratio| (least.min(ratio), most.max(ratio)))
            };
            memo.recalls.add(1);
            bounds
                .raise_lower(rounding.carried_below(least * entry.lower), || self.refer(Reference::Like(entry.lemma)));
            bounds.reduce_upper(rounding.carried_above(most * entry.upper), entry.plan);
        }
    }

    /// The answer, if exactly this belief has been solved.
    pub(super) fn recall_solved(&mut self, node: &Node<'_>) -> Option<Bounds> {
        let (memo, rounding) = (&node.view.memo, self.store.rounding);
        let known = memo.read()?;
        self.meter.charge(40 + 2 * node.weights.len());
        let mut is_same = |entry: &Entry| entry.solved && (node.weights.len() == 1 || self.is_at(node, entry));
        let entry = known.near(key(node.weights)).map(|(_, entry)| entry).find(|entry| is_same(entry))?;
        memo.recalls.add(1);
        let term = self.refer(Reference::Like(entry.lemma));
        Some(Bounds { lower: rounding.below(entry.lower), upper: rounding.above(entry.upper), plan: entry.plan, term })
    }

    /// Whether `entry` is known to be at exactly the node's belief.
    fn is_at(&mut self, node: &Node<'_>, entry: &Entry) -> bool {
        entry.belief.as_deref().is_some_and(|its| self.belief(node) == Some(its))
    }

    /// Tries to raise the lower bound to `goal` by a cover.
    pub(super) fn cover(&mut self, node: &Node<'_>, bounds: &mut Bounds, goal: f64) {
        let memo = &node.view.memo;
        if memo.is_worth_trying(&memo.covers) {
            let (start, wanted) =
                (self.meter.ticks(), self.store.rounding.carried_above(self.store.rounding.above(goal)));
            if self.find_cover(node, bounds, Some(wanted)).is_some() {
                memo.covers.note(self.meter.ticks() - start, bounds.lower >= goal);
            }
        }
    }

    /// The best bounds that need no search.
    pub(super) fn best_cover(&mut self, node: &Node<'_>) -> Option<Bounds> {
        let mut bounds = Bounds::at_least(0.0);
        self.recall(node, &mut bounds);
        self.find_cover(node, &mut bounds, None);
        Some(bounds)
    }

    /// `None` where there are no points to make a cover from.
    fn find_cover(&mut self, node: &Node<'_>, bounds: &mut Bounds, wanted: Option<f64>) -> Option<()> {
        if node.faint || !(2..=MOST_COVER_STATES).contains(&node.weights.len()) {
            return None;
        }
        let columns = node.view.memo.columns(node.weights.len(), &mut self.meter)?;
        self.cover_from(node, &columns, bounds, wanted);
        Some(())
    }

    fn cover_from(&mut self, node: &Node<'_>, known: &Columns, bounds: &mut Bounds, wanted: Option<f64>) {
        let (rounding, table, belief) = (self.store.rounding, node.stage.table(), node.weights);
        let base: Vec<f64> = node.states.iter().map(|state| table.least_entry(*state as usize)).collect();
        self.meter.charge(80 + 6 * belief.len());
        let problem = Problem {
            belief,
            points: &known.points,
            values: &known.lowers,
            base: &base,
            at_least: wanted.unwrap_or(0.0),
            enough: wanted.unwrap_or(f64::INFINITY),
        };
        if self.pack(&problem) <= bounds.lower {
            return;
        }

        // As the checker will: scale the mixture until it just fits, and bound what is left by the table.
        let shares = self.packing.shares().filter(|(_, share)| *share > 1e-30 && *share < 2.0);
        let (mut mixture, mut value) = (base, 0.0);
        mixture.fill(0.0);
        for (point, share) in shares.clone() {
            mixture
                .iter_mut()
                .enumerate()
                .for_each(|(state, weight)| *weight += share * known.points.get(point, state));
            known.mark_used(point);
            value += share * known.lowers.as_flattened()[point];
        }
        if value <= 0.0 {
            return;
        }
        let fit = belief.iter().zip(&mixture).map(|(weight, used)| weight / used).fold(f64::INFINITY, f64::min);
        let mut rest = mixture;
        for (used, weight) in rest.iter_mut().zip(belief) {
            *used = (rounding.below(*weight) - rounding.carried_above(fit * *used)).max(0.0);
        }
        let lower = rounding.carried_below(fit * value) + rounding.below(table.least_product(node.states, &rest).0);
        let parts = shares.map(|(point, share)| (known.lemma(point), Multiplier::Share(share)));
        bounds.raise_lower(lower, || self.record_cover(|| parts.collect()));
    }

    /// Keeps the result of a search that took `ticks`, where that is worth while. `solved` says its plan is optimal.
    pub(super) fn remember(&mut self, node: &Node<'_>, bounds: &mut Bounds, solved: bool, ticks: u64) {
        let length = node.weights.len() as u64;
        // About what an entry costs: a solved one needs its exact belief, which is free only for a single state.
        let price = if solved || node.faint { 300 * (length - 1) } else { 400 + 40 * length };
        if node.view.memo.is_worth_keeping(ticks, price) || node.stage.steps.is_multiple_of(LEMMA_INTERVAL) {
            self.keep(node, bounds, solved);
        }
    }

    /// Adds `bounds` to the memo, and returns its record.
    ///
    /// `None` if its exact belief is needed and out of reach. Where a lemma is due, that was found on the way down.
    pub(super) fn keep(&mut self, node: &Node<'_>, bounds: &mut Bounds, solved: bool) -> Option<u32> {
        let store = self.store;
        let belief = if solved || node.faint { Some(Arc::new(self.belief(node)?.clone())) } else { None };
        let lemma = store.records.as_ref().map_or(0, |_| {
            let point = belief.clone().map_or_else(|| Point::Rounded(node.weights.into()), Point::Exact);
            self.record(node.view.id, point, std::mem::take(&mut bounds.term))
        });
        let Bounds { lower, upper, plan, .. } = *bounds;
        let entry = Entry { key: key(node.weights), lower, upper, plan, lemma, solved, faint: node.faint, belief };
        let bytes =
            node.view.memo.insert(entry, node.weights, is_long_run(node), || store.plan_losses(plan, &mut self.meter));
        self.meter.hold(bytes);
        // A certificate may reach the lemma from here by a cover, which costs a little.
        (bounds.lower, bounds.term) = (store.rounding.carried_below(lower), self.refer(Reference::Own(lemma)));
        Some(lemma)
    }

    /// Adds a lemma to the records, if they are kept. It counts as no work, so that the search goes the same way.
    pub(super) fn record(&self, view: ViewId, point: Point, term: Term) -> u32 {
        self.store.records.as_ref().map_or(0, |records| {
            self.budget.hold(size_of::<Lemma>() + term.bytes() + point.bytes());
            records.lemmas.push(Lemma { view, point, term }) as u32
        })
    }

    fn refer(&self, reference: Reference) -> Term {
        if self.store.records.is_some() { Term::reference(reference) } else { Term::TABLE }
    }

    pub(super) fn record_cover(&self, parts: impl FnOnce() -> Box<[(u32, Multiplier)]>) -> Term {
        self.store.records.as_ref().map_or(Term::TABLE, |records| {
            let parts = parts();
            let heap = |(_, multiplier): &(_, _)| {
                if let Multiplier::Whole(whole) = multiplier { size_of_val(whole.as_words()) } else { 0 }
            };
            self.budget.hold(48 + size_of_val(&*parts) + parts.iter().map(heap).sum::<usize>());
            Term::reference(Reference::Cover(records.covers.push(parts) as u32))
        })
    }
}
