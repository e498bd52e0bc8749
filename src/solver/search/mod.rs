//! The search over beliefs. It minimises loss, which `store::losses` derives from the rewards.

mod dive;
mod evaluate;
mod exact;
mod expansion;
mod hint;
mod hull;
mod mixture;
mod narrow;
pub mod node;
mod packing;
pub mod recall;
mod sharing;
mod visit;
mod widen;

use expansion::Expansion;
use node::Node;
use packing::{Packing, Problem};

use super::budget::{Allowance, Budget, Meter};
use super::float::{Rounding, dot};
use super::lanes::least_of;
use super::store::Store;
use super::store::plan::PlanId;
use super::store::view::View;
use super::term::Term;
use super::threads::Threads;

/// 2^-150: a loss this small is lost in the allowance for underflow.
const NEGLIGIBLE: f64 = f64::from_bits((1023 - 150) << 52);

/// True bounds on a loss, each with its reason.
#[derive(Debug, Clone)]
pub struct Bounds {
    pub lower: f64,
    pub upper: f64,
    /// A plan whose loss is at most `upper`, once that is finite.
    pub plan: PlanId,
    /// Why the loss is at least `lower`.
    pub term: Term,
}

impl Bounds {
    /// From the table alone.
    pub fn at_least(lower: f64) -> Self {
        Self { lower, upper: f64::INFINITY, plan: PlanId::repeat(0), term: Term::TABLE }
    }

    pub fn gap(&self) -> f64 {
        self.upper - self.lower
    }

    pub fn raise_lower(&mut self, lower: f64, term: impl FnOnce() -> Term) {
        if lower > self.lower {
            (self.lower, self.term) = (lower, term());
        }
    }

    pub fn tighten(&mut self, other: Option<Self>) {
        if let Some(other) = other {
            self.reduce_upper(other.upper, other.plan);
            self.raise_lower(other.lower, || other.term);
        }
    }

    pub fn reduce_upper(&mut self, upper: f64, plan: PlanId) {
        if upper < self.upper {
            (self.upper, self.plan) = (upper, plan);
        }
    }
}

/// When to stop narrowing: once the lower bound reaches `cutoff`, or is within `slack` of the upper bound.
#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub cutoff: f64,
    pub slack: f64,
}

impl Goal {
    /// The lower bound that meets this goal under `upper`, with `steps` discounted steps left.
    #[inline]
    fn needed(self, rounding: Rounding, steps: f64, upper: f64) -> f64 {
        self.cutoff.min(upper - self.slack).min(floor(rounding, steps, upper))
    }
}

/// The highest lower bound that floats can be expected to reach under `upper`, with `steps` discounted steps left.
#[inline]
fn floor(rounding: Rounding, steps: f64, upper: f64) -> f64 {
    upper * (1.0 - rounding.noise(steps)) - NEGLIGIBLE
}

/// One thread's part of a search.
pub struct Search<'s> {
    store: &'s Store<'s>,
    budget: &'s Budget,
    pub meter: Meter<'s>,
    /// Present inside a thread pool that this may hand work to.
    threads: Option<&'s Threads>,
    /// Whether narrowing is for the enclosure that is reported, and not for a cutoff or a table.
    pub is_enclosing: bool,
    packing: Packing,
    successors: Vec<PlanId>,
    spare_expansions: Vec<Expansion<'s>>,
    spare_rivals: Vec<Vec<Expansion<'s>>>,
    spare_floats: Vec<Vec<f64>>,
    spare_actions: Vec<Vec<(usize, Bounds)>>,
}

impl<'s> Search<'s> {
    pub fn new(
        store: &'s Store<'s>,
        budget: &'s Budget,
        allowance: &'s Allowance,
        threads: Option<&'s Threads>,
    ) -> Self {
        Self {
            store,
            budget,
            meter: Meter::new(budget, allowance),
            threads,
            is_enclosing: false,
            packing: Packing::default(),
            successors: Vec::new(),
            spare_expansions: Vec::new(),
            spare_rivals: Vec::new(),
            spare_floats: Vec::new(),
            spare_actions: Vec::new(),
        }
    }

    /// The bounds on one action that take no search.
    pub fn first_bounds(&mut self, node: &Node<'_>, action: usize) -> Bounds {
        let product = |vectors: &super::lanes::Vectors| {
            node.states
                .iter()
                .zip(node.weights)
                .map(|(state, weight)| weight * vectors.get(action, *state as usize))
                .sum()
        };
        let mut bounds = Bounds::at_least(self.store.rounding.below(product(node.stage.table())));
        bounds.reduce_upper(self.store.rounding.above(product(&node.stage.repeat)), PlanId::repeat(action));
        bounds
    }

    /// The table's lower bound for each action, then the least product and its action.
    fn table_rows(&mut self, node: &Node<'_>) -> (Vec<f64>, (f64, usize)) {
        let (table, rounding) = (node.stage.table(), self.store.rounding);
        let mut rows = self.spare_floats.pop().unwrap_or_default();
        rows.clear();
        self.meter.charge(40 + node.weights.len() * (1 + table.blocks()));
        let least = self.store.simd.dispatch(
            #[inline(always)]
            || {
                for block in 0..table.blocks() {
                    rows.extend(table.sparse_products(block, node.states, node.weights));
                }
                let blocks = rows.as_chunks().0;
                let least = least_of(blocks.len(), |block| blocks[block]);
                rows.iter_mut().for_each(|row| *row = rounding.below(*row));
                least
            },
        );
        rows.truncate(table.count());
        (rows, least)
    }

    /// The bounds on an action's loss at some weights, which meet but for rounding, if the action is linear.
    #[inline]
    fn linear_bounds(&mut self, view: &View, action: usize, weights: &[f64]) -> Option<Bounds> {
        let (store, meter) = (self.store, &mut self.meter);
        let plan = store.linear(view, action, meter)?;
        let loss = dot(store.plan_losses(plan, meter), weights);
        // A checker builds each table from the final one after it, so there the action's row is exact.
        Some(Bounds { lower: store.rounding.below(loss), upper: store.rounding.above(loss), plan, term: Term::TABLE })
    }

    /// The best plan known at some weights and an upper bound on its loss. `leader` is the table's best action there.
    #[inline]
    fn best_known(&mut self, view: &View, states: &[u32], weights: &[f64], leader: usize) -> (f64, PlanId) {
        self.meter.charge(6);
        if let Some(linear) = self.linear_bounds(view, leader, weights) {
            return (linear.upper, linear.plan);
        }
        let (store, meter) = (self.store, &mut self.meter);
        meter.charge(10 + weights.len() / 2);
        let (loss, plan) = store.simd.dispatch(
            #[inline(always)]
            || {
                let (loss, action) = store.stage(view.stage).repeat.least_product(states, weights);
                view.library
                    .best(weights, meter)
                    .filter(|best| best.0 <= loss)
                    .unwrap_or((loss, PlanId::repeat(action)))
            },
        );
        (store.rounding.above(loss), plan)
    }

    /// Offers a plan that took `ticks` to find to its view's library.
    fn learn(&mut self, node: &Node<'_>, plan: PlanId, ticks: u64) {
        let store = self.store;
        node.view
            .library
            .offer(plan, node.weights.len(), ticks, &mut self.meter, |meter| store.plan_losses(plan, meter));
    }

    fn pack(&mut self, problem: &Problem<'_>) -> f64 {
        self.store.simd.dispatch(
            #[inline(always)]
            || self.packing.solve(problem, &mut self.meter),
        )
    }
}
