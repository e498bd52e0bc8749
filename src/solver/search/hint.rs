//! Bounds a loss from below by giving the agent a hint: how good its state is, but not which action makes it so.
//!
//! A hint can only help, so the loss with one is a lower bound. This hint splits a belief into parts on much smaller
//! faces, where covers work well, yet says little about what to do. It is strong where the informed bound is weakest:
//! with certain moves, many states are equally far from a goal. Where no two states tie in value it is never tried.

use super::node::Node;
use super::{Bounds, Goal, Search};
use crate::solver::term::{Multiplier, Point};

/// The share of the node's own room that the parts may leave unresolved.
const SLACK: f64 = 0.5;

/// A hint is dropped once it cannot beat what is wanted by this share of that room, as it would cost too much.
const MARGIN: f64 = 0.3;

impl Search<'_> {
    /// Tries to raise the lower bound to `wanted`.
    pub(super) fn hint(&mut self, node: &Node<'_>, bounds: &mut Bounds, wanted: f64) {
        let (store, memo) = (self.store, &node.view.memo);
        // To an agent that will see nothing else a hint is worth too much to give a close bound.
        if node.stage.is_blind_for_good() {
            return;
        }
        let Some((parts, views)) = store.parts(store.view(node.view.id), &mut self.meter) else { return };
        if node.faint || store.floats.faint || !memo.is_worth_a_hint() {
            return;
        }
        let start = self.meter.ticks();
        let mut expansion = self.divide(node, parts, views);
        let room = bounds.upper - wanted;
        let goal = Goal { cutoff: store.rounding.carried_above(wanted), slack: SLACK * room };
        self.narrow_expansion(node, &mut expansion, goal, wanted + MARGIN * room);
        // The table's bound on the parts that were left alone is at most its bound on their sum, the cover's rest.
        let searched = expansion.branches.iter().filter(|part| !part.bounds.term.is_table());
        let lemmas = searched.map(|part| {
            let point = Point::Rounded(part.child.weights(&expansion.weights).into());
            (self.record(part.child.view, point, part.bounds.term.clone()), Multiplier::Share(part.child.mass))
        });
        bounds.raise_lower(store.rounding.carried_below(expansion.lower), || self.record_cover(|| lemmas.collect()));
        self.spare_expansions.push(expansion);
        memo.hints.note(self.meter.ticks() - start, bounds.lower >= wanted);
    }
}
