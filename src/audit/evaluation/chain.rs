//! Encloses the discounted gain of a Markov chain, of which only a part may be known.
//!
//! The gain is Σ d(node) · r(node), where d is the discounted number of visits, and Σ d = 1/(1 − γ). Weight is pushed
//! from the start along the edges, always rounded down, so what has passed through a node is at most its d. The rest of
//! 1/(1 − γ) earns between the least reward and the greatest, whether it was rounded away, is still on its way, or
//! went where the chain is not known.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;

use crate::budget::{Budget, Stop};
use crate::kernel::Range;
use crate::model::Model;
use crate::number::float::exact_float;
use crate::number::{Exact, Value, to_float};

/// Weights have this many bits below the least that matters, so that no run is long enough for rounding to add up.
const GUARD_BITS: usize = 64;
/// Weight that is on its way is not worth following once 2 to this power times as much has left the known part.
const DWARFED_BITS: usize = 10;

/// How closely the chain must be followed.
pub(super) struct Goal<'m> {
    model: &'m Model,
    rewards: Value,
    /// 1/(1 − γ).
    all_visits: Exact,
    /// A weight of 2^−bits can move the gain by a quarter of the precision at most.
    bits: usize,
    /// The discount leaves no more than that after so many steps.
    pub steps: usize,
    /// Rounding to so many decimal places takes a fiftieth of the precision at most.
    places: usize,
}

impl<'m> Goal<'m> {
    pub fn new(model: &'m Model, precision: f64) -> Self {
        let (rewards, decay) = (Range::of(model).rewards, Exact::ONE - model.exact_discount());
        let bits = (rewards.width() / (&decay * exact_float(precision))).ceil().bit_len() + 2;
        // Any number of steps gives a true enclosure, so floats may choose it.
        let steps = (bits as f64 * std::f64::consts::LN_2 / -libm::log1p(-to_float(&decay))).ceil().max(1.0) as usize;
        let places = (2.0 - libm::log10(precision)).ceil() as usize;
        Self { model, rewards, all_visits: Exact::ONE / decay, bits, steps, places }
    }

    /// `weight` in whole units, rounded down.
    fn units(&self, weight: &Exact) -> UBig {
        (weight.numerator().unsigned_abs() << self.unit_bits()) / weight.denominator()
    }

    fn unit_bits(&self) -> usize {
        self.bits + GUARD_BITS
    }
}

/// One step of the chain.
pub(super) struct Node {
    /// Its expected reward, as a gain.
    pub gain: Exact,
    /// The positions that follow, with their chances.
    pub next: Vec<(usize, Exact)>,
}

struct Known {
    gain: Exact,
    /// With the discount in each weight.
    edges: Vec<(usize, UBig)>,
    passed: UBig,
}

pub(super) struct Chain<'g> {
    goal: &'g Goal<'g>,
    /// `None` where the policy made no choice. Edges may also lead past the end, to nodes that were never asked about.
    nodes: Vec<Option<Known>>,
    /// The weight that has come to each position and not yet moved on.
    waiting: Vec<UBig>,
}

impl<'g> Chain<'g> {
    /// Roughly the memory that an edge holds.
    pub const EDGE_BYTES: usize = 64;

    pub fn new(goal: &'g Goal) -> Self {
        Self { goal, nodes: Vec::new(), waiting: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn start_at(&mut self, position: usize, chance: &Exact) {
        self.make_room(position);
        self.waiting[position] += self.goal.units(chance);
    }

    /// Adds the node at the next position.
    pub fn push(&mut self, node: Option<Node>) {
        self.make_room(node.iter().flat_map(|node| &node.next).map(|edge| edge.0).fold(self.len(), usize::max));
        let goal = self.goal;
        let edge = |(position, chance): (usize, Exact)| (position, goal.units(&(chance * goal.model.exact_discount())));
        self.nodes.push(node.map(|Node { gain, next }| {
            let edges = next.into_iter().map(edge).filter(|(_, weight)| !weight.is_zero()).collect();
            Known { gain, edges, passed: UBig::ZERO }
        }));
    }

    fn make_room(&mut self, position: usize) {
        self.waiting.resize(self.waiting.len().max(position + 1), UBig::ZERO);
    }

    /// The gain, and why it is no narrower. `None` if the chain comes to a node without a choice.
    pub fn value(mut self, budget: &Budget) -> Option<(Value, Stop)> {
        let stop = self.settle(budget).err().unwrap_or(Stop::Precision);
        if self.nodes.iter().zip(&self.waiting).any(|(node, weight)| node.is_none() && !weight.is_zero()) {
            return None;
        }
        let Goal { rewards, all_visits, places, .. } = self.goal;
        let visits = |units: &UBig| Exact::from_parts(units.clone().into(), UBig::ONE << self.goal.unit_bits());
        let (mut gain, mut passed) = (Value::ZERO, UBig::ZERO);
        for node in self.nodes.iter().flatten() {
            // A sum of unrelated fractions would grow without end.
            gain = gain.plus(&Value::point(visits(&node.passed) * &node.gain).rounded_outward(places + 12));
            passed += &node.passed;
        }
        Some((gain.plus(&rewards.weighted(&(all_visits - visits(&passed)))).rounded_outward(*places), stop))
    }

    /// Sweeps until the weight that can still move no longer matters. The first sweep is made whatever the limits,
    /// and takes some weight to every node that the start leads to.
    fn settle(&mut self, budget: &Budget) -> Result<(), Stop> {
        let negligible = UBig::ONE << GUARD_BITS;
        loop {
            let work = self.sweep();
            let known = self.nodes.iter().zip(&self.waiting).filter(|(node, _)| node.is_some());
            let moving: UBig = known.map(|(_, weight)| weight).sum();
            let stuck = self.waiting.iter().sum::<UBig>() - &moving;
            if moving <= negligible || moving <= stuck >> DWARFED_BITS {
                return Ok(());
            }
            budget.spend(work)?;
        }
    }

    /// Moves all the weight on by a step or more, and returns the units of work that this took.
    fn sweep(&mut self) -> usize {
        let mut work = self.waiting.len();
        for (position, node) in self.nodes.iter_mut().enumerate() {
            let Some(node) = node.as_mut().filter(|_| !self.waiting[position].is_zero()) else { continue };
            let weight = std::mem::take(&mut self.waiting[position]);
            for (next, share) in &node.edges {
                self.waiting[*next] += (&weight * share) >> self.goal.unit_bits();
            }
            node.passed += weight;
            work += 2 * node.edges.len();
        }
        work
    }
}
