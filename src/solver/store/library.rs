//! The good plans found so far on a view. The best of them at a belief is an upper bound on its loss.
//!
//! Every node reads a library and few write one, so readers take no lock and a writer publishes a new copy.

use std::sync::Arc;

use arc_swap::ArcSwapOption;

use super::plan::PlanId;
use crate::solver::budget::Meter;
use crate::solver::lanes::{Vectors, WIDTH};

/// The most plans kept on one view.
const MOST_PLANS: usize = 512;

#[derive(Default)]
pub struct Library(ArcSwapOption<Shelf>);

#[derive(Clone, Default)]
struct Shelf {
    plans: Vec<PlanId>,
    losses: Vectors,
    /// The plan to replace next.
    oldest: usize,
}

impl Library {
    /// The least loss of any plan at `weights`, and that plan.
    #[inline(always)]
    pub fn best(&self, weights: &[f64], meter: &mut Meter<'_>) -> Option<(f64, PlanId)> {
        let shelf = self.0.load();
        let Shelf { plans, losses, .. } = shelf.as_deref()?;
        meter.charge(10 + losses.blocks() * (weights.len() + 2) / 2);
        let (loss, position) = losses.least_dense_product(weights);
        Some((loss, plans[position]))
    }

    /// Keeps `plan`, if the `ticks` that it took to find are worth the cost of trying it at every later belief.
    pub fn offer<'p>(
        &self,
        plan: PlanId,
        length: usize,
        ticks: u64,
        meter: &mut Meter<'_>,
        losses: impl FnOnce(&mut Meter<'_>) -> &'p [f64],
    ) {
        let current = self.0.load();
        let plans = current.as_deref().map_or(&[][..], |shelf| &shelf.plans);
        let affordable = WIDTH + (ticks / (4 * length as u64 + 8)) as usize;
        if plans.len() >= affordable || plans.contains(&plan) {
            return;
        }
        let mut shelf = current.as_deref().cloned().unwrap_or_default();
        let losses = losses(meter);
        if plans.len() < MOST_PLANS {
            shelf.losses.put(plans.len(), losses);
            shelf.plans.push(plan);
            meter.hold(8 * length * if plans.is_empty() { WIDTH } else { 1 } + 64);
        } else {
            shelf.losses.put(shelf.oldest, losses);
            shelf.plans[shelf.oldest] = plan;
            shelf.oldest = (shelf.oldest + 1) % MOST_PLANS;
        }
        meter.charge(100 + shelf.losses.bytes() / 32);
        // Two writers at once may lose one plan, which only weakens a bound.
        self.0.store(Some(Arc::new(shelf)));
    }
}
