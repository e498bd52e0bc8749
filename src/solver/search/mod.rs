//! The search over beliefs. It decides where to look and which rule to try, and the kernel makes every bound.

mod exact;
mod lookahead;
mod narrow;
mod recall;
mod relaxation;
mod sharing;
mod trial;
mod visit;
mod witness;

pub use recall::LEMMA_INTERVAL;

use super::bounds::alpha_set::Incumbent;
use super::bounds::packing::{Packing, Problem};
use super::config::{Config, Technique};
use super::stats::Stats;
use super::store::{Store, View};
use crate::budget::{Meter, grow_stack};
use crate::kernel::{Bound, Kernel, Node, Root};
use crate::number::float::dot;
use crate::number::lanes::WIDTH;
use crate::policy::PlanId;

/// 2^-150: a cost this small is lost in the allowance for underflow.
const NEGLIGIBLE: f64 = f64::from_bits((1023 - 150) << 52);

/// What is known of a cost: a proved lower bound, and the best plan so far.
#[derive(Clone)]
pub struct Bounds {
    pub proved: Bound,
    pub best: Incumbent,
}

impl Bounds {
    pub fn gap(&self) -> f64 {
        self.best.cost - self.proved.lower
    }
}

/// When to stop narrowing: once the lower bound reaches `cutoff`, or is within `slack` of the best plan.
#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub cutoff: f64,
    pub slack: f64,
}

/// A node, and what the search knows about its support and stage.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub node: &'a Node<'a>,
    view: &'a View,
    /// The relative gap that rounding alone may leave here. Each step allows the kernel's margin a few times.
    pub noise: f64,
}

impl At<'_> {
    /// The highest lower bound that floats can be expected to reach under `upper`.
    #[inline]
    fn floor(self, upper: f64) -> f64 {
        upper * (1.0 - self.noise) - NEGLIGIBLE
    }

    /// The lower bound that meets `goal` under `upper`.
    #[inline]
    fn needed(self, goal: Goal, upper: f64) -> f64 {
        goal.cutoff.min(upper - goal.slack).min(self.floor(upper))
    }
}

/// One thread's part of a search.
pub struct Search<'s> {
    store: &'s Store<'s>,
    kernel: &'s Kernel<'s>,
    config: &'s Config,
    pub meter: Meter<'s>,
    pub stats: Stats,
    /// Whether narrowing is for the enclosure that is reported, and not for a cutoff or a table.
    pub is_enclosing: bool,

    /// The memory of the nodes between the root and here.
    path_bytes: usize,
    packing: Packing,
}

impl<'s> Search<'s> {
    pub fn new(store: &'s Store<'s>, meter: Meter<'s>) -> Self {
        let (kernel, config, (stats, packing)) = (&store.kernel, &store.config, Default::default());
        Self { store, kernel, config, meter, stats, is_enclosing: false, path_bytes: 0, packing }
    }

    /// Runs `job` at an exact belief.
    pub fn at<R>(&mut self, root: &Root, job: impl FnOnce(&mut Self, At<'_>) -> R) -> R {
        let node = self.kernel.node(root, &mut self.meter);
        self.meter.charge(200 + 10 * node.states.len());
        let view = self.store.view_id(self.kernel.positions[&root.stage], node.support, &mut self.meter);
        self.descend(&node, view, job)
    }

    /// Runs `job` one level deeper.
    #[inline]
    fn descend<R>(&mut self, node: &Node<'_>, view: u32, job: impl FnOnce(&mut Self, At<'_>) -> R) -> R {
        // A level holds its stack, and weights for the outcomes of a few actions.
        let (view, bytes) = (self.store.view(self.config.exposed(view)), 8192 + 64 * node.weights.len());
        let noise = 8.0 * self.kernel.rounding.margin * (self.store.stages[view.stage].discounted_steps + 1.0);
        self.path_bytes += bytes;
        self.meter.work_in(self.path_bytes);
        let result = grow_stack(|| job(self, At { node, view, noise }));
        self.path_bytes -= bytes;
        result
    }

    /// The bounds on one action that take no search: the table, and the blind policy that repeats it.
    pub fn first_bounds(&self, at: At<'_>, action: usize) -> Bounds {
        let (first, vectors) = &self.store.blind_policies[at.node.stage.key.0];
        let cost =
            at.node.states.iter().zip(&at.node.weights).map(|(s, weight)| weight * vectors.get(action, *s as usize));
        let best = Incumbent { cost: self.kernel.rounding.above(cost.sum()), plan: PlanId(first.0 + action as u32) };
        Bounds { proved: at.node.table_bound(action), best }
    }

    /// The best plan known at some weights. `leader` is the table's best action there.
    #[inline]
    fn best_known(&mut self, view: &View, states: &[u32], weights: &[f64], leader: usize) -> Incumbent {
        let (store, kernel, meter) = (self.store, self.kernel, &mut self.meter);
        meter.charge(10 + weights.len() / 2);
        let best = match store.linear(view, leader, meter).flatten() {
            Some(linear) => {
                Incumbent { cost: dot(kernel.alpha_vector(linear.plan, meter), weights), plan: linear.plan }
            }
            None => kernel.simd.dispatch(
                #[inline(always)]
                || {
                    let (first, vectors) = &store.blind_policies[kernel.stages[view.stage].key.0];
                    let (cost, action) = vectors.least_product(states, weights);
                    let blind = Incumbent { cost, plan: PlanId(first.0 + action as u32) };
                    view.alpha_set.best(weights, meter).filter(|best| best.cost <= cost).unwrap_or(blind)
                },
            ),
        };
        self.config.exposed(Incumbent { cost: kernel.rounding.above(best.cost), ..best })
    }

    /// Keeps a plan's α-vector, if the `ticks` that it took to find are worth trying it at every later belief.
    fn learn(&mut self, at: At<'_>, plan: PlanId, ticks: u64) {
        let length = at.node.weights.len();
        let is_affordable = at.view.alpha_set.wants(plan, WIDTH + ticks as usize / (4 * length + 8));
        if is_affordable
            && self.config.uses(Technique::AlphaVectors)
            && self.kernel.plans.get(plan).support == at.view.support
        {
            let costs = self.kernel.alpha_vector(plan, &mut self.meter);
            at.view.alpha_set.put(plan, costs, 8 * self.config.entries_per_try as usize, &mut self.meter);
            self.stats.note(Technique::AlphaVectors, true);
        }
    }

    fn pack(&mut self, problem: &Problem<'_>) -> f64 {
        self.kernel.simd.dispatch(
            #[inline(always)]
            || self.packing.solve(problem, &mut self.meter),
        )
    }
}
