//! A belief at a stage, and bounds on its cost.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::*;

/// The first of `count` numbers that have never been given out. Each thread takes them from a range of its own.
#[inline]
pub(super) fn fresh_ids(count: usize) -> u64 {
    static RANGES: AtomicU64 = AtomicU64::new(1);
    thread_local!(static OWN: Cell<u64> = const { Cell::new(u32::MAX as u64) });
    let is_used_up = OWN.get() % (1 << 32) + count as u64 >= 1 << 32;
    let first = if is_used_up { RANGES.fetch_add(1, Relaxed) << 32 } else { OWN.get() };
    OWN.set(first + count as u64);
    first
}

/// Stands for a multiple of an exact belief that sums to about 1. That is worked out only when a rule needs it.
pub type Node<'a> = Sealed<Place<'a>>;

pub struct Place<'a> {
    pub(super) id: u64,
    pub kernel: &'a Kernel<'a>,
    pub stage: &'a Stage,
    pub support: u32,
    pub states: &'a [u32],
    pub weights: Vec<f64>,
    /// Whether a weight was raised to `TINY`, so that it has no relative accuracy.
    pub faint: bool,
    /// The node, action and outcome that led here. Without those or a belief, the floats themselves are the belief.
    pub(super) origin: Option<(&'a Node<'a>, usize, &'a Outcome)>,
    pub(super) belief: OnceLock<Arc<Belief>>,
}

/// A lower bound on the cost at one node: the least cost, or that of one action.
pub type Bound = Sealed<Claim>;

#[derive(Clone)]
pub struct Claim {
    pub(super) node: u64,
    pub action: Option<u32>,
    pub lower: f64,
    /// A plan that is exactly optimal, and an upper bound on its cost.
    pub solution: Option<(PlanId, f64)>,
    pub term: Term,
}

impl Bound {
    #[inline]
    pub(super) fn new(node: u64, action: Option<usize>, lower: f64, term: Term) -> Self {
        Sealed(Claim { node, action: action.map(|action| action as u32), lower, solution: None, term })
    }

    #[inline]
    pub(super) fn with(self, solution: Option<(PlanId, f64)>) -> Self {
        Sealed(Claim { solution, ..self.0 })
    }

    /// Keeps the stronger of two bounds on the same cost.
    #[inline]
    pub fn raise(&mut self, other: Self) {
        require((self.node, self.action) == (other.node, other.action), "a bound is about another belief or action");
        if self.solution.is_none() && (other.solution.is_some() || other.lower > self.lower) {
            *self = other;
        }
    }
}

impl<'a> Kernel<'a> {
    pub fn node(&'a self, root: &Root, meter: &mut Meter<'_>) -> Node<'a> {
        let states: Vec<_> = root.belief.weights().iter().map(|(state, _)| state.position() as u32).collect();
        let (stage, support) = (&self.stages[self.stage_of(root)], self.dynamics().support_id(&states, meter));
        let mut node = Sealed(self.place(root.id, stage, support, Vec::new()));
        node.0.belief = root.belief.clone().into();
        node.round(&root.belief);
        node
    }

    #[inline]
    pub(super) fn place(&'a self, id: u64, stage: &'a Stage, support: u32, weights: Vec<f64>) -> Place<'a> {
        let (states, belief) = (&**self.dynamics().states(support), OnceLock::new());
        Place { id, kernel: self, stage, support, states, weights, faint: false, origin: None, belief }
    }
}

impl<'a> Node<'a> {
    /// The belief in proportion to any `weights` on any support, at the same stage.
    pub fn beside(&self, support: u32, mut weights: Vec<f64>) -> Self {
        let mass: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= mass);
        let is_belief = weights.len() == self.kernel.dynamics().states(support).len();
        require(is_belief && weights.iter().all(|weight| *weight > TINY && *weight <= 1.0), "that is no belief");
        Sealed(self.kernel.place(fresh_ids(1), self.stage, support, weights))
    }

    /// Sets the floats afresh from the exact belief.
    pub(super) fn round(&mut self, belief: &Belief) {
        self.0.weights = belief.weights().iter().map(|(_, weight)| ratio(weight, belief.total())).collect();
        self.0.faint = self.weights.iter().any(|weight| *weight <= TINY);
    }

    /// The exact belief, and those on the way here. `None` when the meter runs out before a step on long numbers.
    pub fn belief(&self, meter: &mut Meter<'_>) -> Option<&Arc<Belief>> {
        if let Some(known) = self.belief.get() {
            return Some(known);
        }
        let belief = if let Some((parent, action, outcome)) = self.origin.filter(|_| self.states.len() > 1) {
            let (before, model, action) =
                (grow_stack(|| parent.belief(meter))?, self.kernel.model, Action::new(action));
            let long = before.reduction_ticks();
            meter.spend(long).or((long <= TICKS_PER_CHECK as usize).then_some(()))?;
            let predicted = || Some(model.predict(before, action));
            outcome.observation.map_or_else(predicted, |seen| model.update(before, action, seen).ok())
        } else {
            let states = self.states.iter().map(|state| State::new(*state as usize));
            Belief::from_weights(states.zip(in_proportion(self.weights.iter().map(|weight| (*weight, 0)))).collect())
        };
        let belief = belief.expect("an outcome is possible");
        meter.charge(100 * (1 + self.states.len() * words(belief.total())));
        Some(self.belief.get_or_init(|| belief.into()))
    }

    /// Lean: `cost_nonneg`.
    pub fn no_bound(&self) -> Bound {
        Bound::new(self.id, None, 0.0, Term::TABLE)
    }

    /// The table's bound on one action. Lean: `tableBound_sound`.
    pub fn table_bound(&self, action: usize) -> Bound {
        require(action < self.stage.table.count, "no such action");
        let each = self.states.iter().zip(&self.weights).map(|(s, w)| w * self.stage.table.get(action, *s as usize));
        Bound::new(self.id, Some(action), self.kernel.rounding.below(each.sum()), Term::TABLE)
    }
}
