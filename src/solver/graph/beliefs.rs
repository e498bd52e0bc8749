//! The beliefs that can be reached, each once, and the moves between them.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::{Action, Belief, Index, Model};
use crate::number::Exact;
use crate::number::words;
use crate::solver::Blind;
use crate::solver::budget::Meter;
use crate::solver::float::{Rounding, ratio, rounded};
use crate::solver::lanes::Vectors;
use crate::solver::store::losses::Losses;

/// Beliefs are multiplying once the frontier has this many more than half the rest of the graph.
const WIDEST_LEAD: usize = 128;

/// A belief, and how many of the coming observations are lost.
pub type Node = (Belief, Blind);

/// One action at one node.
pub struct Move {
    pub loss: f64,
    pub edges: Range<u32>,
}

pub struct Edge {
    pub node: u32,
    /// The probability times the discount.
    pub weight: f64,
}

pub struct Graph<'m> {
    pub model: &'m Model,
    pub rounding: Rounding,
    losses: &'m Losses,
    discount: f64,
    /// In breadth-first order from the root, so the frontier comes last.
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// For each node, the loss with no steps left.
    pub last_losses: Vec<f64>,
    /// Indexed `[node × actions + action]`, for the nodes that are not on the frontier.
    pub moves: Vec<Move>,
    edges: Vec<Edge>,
}

impl<'m> Graph<'m> {
    pub fn new(
        (model, losses): (&'m Model, &'m Losses),
        root: &Belief,
        horizon: usize,
        blind: Blind,
        meter: &mut Meter<'_>,
    ) -> Self {
        let mut graph = Self {
            model,
            rounding: Rounding::new(model.states().count(), model.observations().count(), horizon),
            losses,
            discount: rounded(model.exact_discount()),
            nodes: IndexSet::default(),
            last_losses: Vec::new(),
            moves: Vec::new(),
            edges: Vec::new(),
        };
        graph.add((root.clone(), blind), meter);
        graph
    }

    pub fn actions(&self) -> usize {
        self.model.actions().count()
    }

    /// How many nodes are not on the frontier.
    pub fn expanded(&self) -> usize {
        self.moves.len() / self.actions()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn edges(&self, of: &Move) -> &[Edge] {
        &self.edges[of.edges.start as usize..of.edges.end as usize]
    }

    /// The probability of each node that `action` leads to from `node`, in the order of the move's edges.
    pub fn outcomes(&self, node: usize, action: Action) -> Vec<(Exact, Node)> {
        let (belief, blind) = &self.nodes[node];
        let later = match *blind {
            Blind::NEVER => {
                let seen = self.model.successors(belief, action).into_iter();
                return seen.map(|(_, chance, next)| (chance, (next, Blind::NEVER))).collect();
            }
            Blind::Steps(steps) => Blind::Steps(steps - 1),
            Blind::Forever => Blind::Forever,
        };
        vec![(Exact::ONE, (self.model.predict(belief, action), later))]
    }

    /// Expands nodes until `size` have been, or all. `None` when beliefs are multiplying, or the meter runs out.
    pub fn grow(&mut self, size: usize, meter: &mut Meter<'_>) -> Option<()> {
        while self.expanded() < size.min(self.nodes.len()) {
            let node = self.expanded();
            for action in self.model.actions().iter() {
                if meter.exhausted() || self.nodes.len() - node > node / 2 + WIDEST_LEAD {
                    return None;
                }
                let first = self.edges.len() as u32;
                for (chance, next) in self.outcomes(node, action) {
                    let weight = self.discount * rounded(&chance);
                    let node = self.add(next, meter);
                    self.edges.push(Edge { node, weight });
                }
                let loss = mean(&self.nodes[node].0, self.losses.at(1), action.position());
                self.moves.push(Move { loss, edges: first..self.edges.len() as u32 });
            }
        }
        Some(())
    }

    fn add(&mut self, node: Node, meter: &mut Meter<'_>) -> u32 {
        meter.charge(400 + 100 * node.0.weights().len() * words(node.0.total()) + node.0.reduction_ticks());
        meter.borrow(size_of::<Edge>() + size_of::<Move>());
        let (position, is_new) = self.nodes.insert_full(node);
        if is_new {
            let (belief, last) = (&self.nodes[position].0, self.losses.at(0));
            meter.borrow(belief.bytes());
            meter.charge(10 * last.count() * belief.weights().len());
            let each = (0..last.count()).map(|vector| mean(belief, last, vector));
            self.last_losses.push(each.fold(f64::INFINITY, f64::min));
        }
        position as u32
    }
}

fn mean(belief: &Belief, losses: &Vectors, vector: usize) -> f64 {
    let weights = belief.weights().iter();
    weights.map(|(state, weight)| ratio(weight, belief.total()) * losses.get(vector, state.position())).sum()
}
