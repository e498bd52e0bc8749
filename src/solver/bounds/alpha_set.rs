//! A set of α-vectors: good plans, of which the best at a belief is a first estimate of the least cost there.

use std::sync::Arc;

use arc_swap::ArcSwapOption;

use crate::budget::Meter;
use crate::number::lanes::{Vectors, WIDTH, least_of};
use crate::policy::PlanId;

/// A plan, and about what it costs at some belief. That only steers: the kernel works out any cost that counts.
#[derive(Debug, Clone, Copy)]
pub struct Incumbent {
    pub cost: f64,
    pub plan: PlanId,
}

impl Incumbent {
    pub fn improve(&mut self, other: Self) {
        if other.cost < self.cost {
            *self = other;
        }
    }
}

#[derive(Clone, Default)]
pub struct AlphaSet {
    pub plans: Vec<PlanId>,
    costs: Vectors,
    /// How many were ever put in.
    added: usize,
}

impl AlphaSet {
    /// The position of the best plan at `weights`, and its cost.
    #[inline(always)]
    pub fn best(&self, weights: &[f64], meter: &mut Meter<'_>) -> (f64, usize) {
        meter.charge(10 + self.costs.blocks() * (weights.len() + 2) / 2);
        least_of(
            self.costs.blocks(),
            #[inline(always)]
            |block| self.costs.products(block, weights, |at| at),
        )
    }

    /// Adds a plan, in place of the oldest once there are `capacity`.
    pub fn put(&mut self, plan: PlanId, costs: &[f64], capacity: usize, meter: &mut Meter<'_>) {
        let position = self.added % capacity;
        if position == self.plans.len() {
            meter.hold(if position.is_multiple_of(WIDTH) { WIDTH * size_of_val(costs) + 64 } else { 0 });
            self.plans.push(plan);
        }
        self.plans[position] = plan;
        self.costs.put(position, costs);
        self.added += 1;
    }
}

/// Every node reads its set and few write one, so readers take no lock and a writer publishes a new copy.
#[derive(Default)]
pub struct SharedAlphaSet(ArcSwapOption<AlphaSet>);

impl SharedAlphaSet {
    #[inline(always)]
    pub fn best(&self, weights: &[f64], meter: &mut Meter<'_>) -> Option<Incumbent> {
        let guard = self.0.load();
        let (cost, position) = guard.as_deref()?.best(weights, meter);
        Some(Incumbent { cost, plan: guard.as_deref()?.plans[position] })
    }

    /// Whether the set lacks `plan`, and has fewer than `most`.
    pub fn wants(&self, plan: PlanId, most: usize) -> bool {
        self.0.load().as_deref().is_none_or(|set| set.plans.len() < most && !set.plans.contains(&plan))
    }

    pub fn put(&self, plan: PlanId, costs: &[f64], capacity: usize, meter: &mut Meter<'_>) {
        let mut set = self.0.load().as_deref().cloned().unwrap_or_default();
        set.put(plan, costs, capacity, meter);
        meter.charge(100 + 2 * set.costs.lanes.len());
        // Two writers at once may lose one plan, which only weakens an estimate.
        self.0.store(Some(Arc::new(set)));
    }
}
