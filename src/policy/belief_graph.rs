//! The beliefs that can be reached, each once, and the moves between them.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::StageKey;
use crate::budget::Meter;
use crate::model::{Action, Belief, Index, Model};
use crate::number::float::{ratio, rounded};
use crate::number::{Exact, words};

/// A belief, and how many of the coming observations it will miss.
type Node = (Arc<Belief>, usize);

const FOREVER: usize = usize::MAX;

/// A *move* is an action at a node, numbered `node × actions + action`. Nodes that lack a move are the frontier.
pub struct BeliefGraph<'m> {
    pub model: &'m Model,
    /// In breadth-first order from the root.
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// Each node's states, and their probabilities as floats.
    pub floats: Vec<Box<[(usize, f64)]>>,
    /// For each move and within it each possible observation: the next node, and γ × its chance.
    pub edges: Vec<Box<[(u32, f64)]>>,
}

impl<'m> BeliefGraph<'m> {
    pub fn new(model: &'m Model, root: Arc<Belief>, (steps, blind): StageKey) -> Self {
        let mut graph = Self { model, nodes: IndexSet::default(), floats: Vec::new(), edges: Vec::new() };
        graph.add((root, if blind == steps { FOREVER } else { blind }));
        graph
    }

    /// The node's position, and the bytes that it added.
    fn add(&mut self, node: Node) -> (usize, usize) {
        let (position, is_new) = self.nodes.insert_full(node);
        let belief = &self.nodes[position].0;
        let floats = belief.weights().iter().map(|(state, weight)| (state.position(), ratio(weight, belief.total())));
        self.floats.extend(is_new.then(|| floats.collect()));
        (position, if is_new { 2 * belief.bytes() } else { 0 })
    }

    /// What one stage of value iteration in floats takes.
    pub fn ticks_per_stage(&self) -> usize {
        4 * self.nodes.len() + self.edges.iter().map(|edges| 1 + edges.len()).sum::<usize>()
    }

    /// A move's node and action.
    pub fn parts_of(&self, of: usize) -> (usize, usize) {
        (of / self.model.actions().count(), of % self.model.actions().count())
    }

    fn outcomes(&self, of: usize) -> Vec<(Exact, Node)> {
        let (node, action) = self.parts_of(of);
        let ((belief, blind), action) = (&self.nodes[node], Action::new(action));
        if *blind > 0 {
            let later = if *blind == FOREVER { FOREVER } else { blind - 1 };
            return vec![(Exact::ONE, (self.model.predict(belief, action).into(), later))];
        }
        self.model.successors(belief, action).into_iter().map(|(_, chance, next)| (chance, (next.into(), 0))).collect()
    }

    /// Works out the next move.
    pub fn grow(&mut self, meter: &mut Meter<'_>) {
        let (outcomes, discount) = (self.outcomes(self.edges.len()), rounded(self.model.exact_discount()));
        let edge = |(chance, next): (Exact, Node)| {
            meter.charge(400 + 100 * next.0.weights().len() * words(next.0.total()) + next.0.reduction_ticks());
            let (node, bytes) = self.add(next);
            meter.hold(bytes + 48);
            (node as u32, discount * rounded(&chance))
        };
        let edges = outcomes.into_iter().map(edge).collect();
        self.edges.push(edges);
    }

    /// A move's reward, and what it multiplies the value of each next node by, where a value carries its node's mass.
    pub(super) fn exact_move(&self, of: usize) -> (Exact, Vec<(usize, Exact)>) {
        let (node, action) = self.parts_of(of);
        let belief = &self.nodes[node].0;
        let factor =
            |(chance, (next, _)): (Exact, Node)| self.model.exact_discount() * chance * belief.total() / next.total();
        let nexts = self.edges[of].iter().map(|(next, _)| *next as usize);
        let factors = nexts.zip(self.outcomes(of).into_iter().map(factor)).into_grouping_map().sum();
        (self.model.mean_gain(belief, Action::new(action)) * belief.total(), factors.into_iter().collect())
    }
}
