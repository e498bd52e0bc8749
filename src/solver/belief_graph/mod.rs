//! The engine for a long horizon at which the same few beliefs keep coming back.
//!
//! The search pays for a belief again at every stage. The graph finds it once, and a stage is a few products for each
//! edge. It grows until the kernel can close it, and gives up once beliefs multiply and its end is out of reach.

mod layers;
mod reasons;

use std::sync::Arc;

use layers::Layers;

use super::config::Technique;
use super::engine::{Context, Finding};
use super::stats::Activity;
use super::store::Store;
use crate::kernel::Graph;
use crate::model::{Belief, Model};
use crate::policy::StageKey;

/// The work on every action at one belief and stage.
pub struct GraphEngine<'m> {
    pub graph: Graph<'m>,
    /// How many beliefs are to be expanded before the next try at closing the graph. Each try has four times as many.
    size: usize,
    layers: Layers,
    /// The ticks spent on growing and closing it.
    pub spent: u64,
    /// What it holds of the memory.
    pub bytes: usize,
}

impl<'m> GraphEngine<'m> {
    pub fn new(model: &'m Model, belief: &Arc<Belief>, stage: StageKey) -> Self {
        Self { graph: Graph::new(model, belief.clone(), stage), size: 16, layers: Layers::new(), spent: 0, bytes: 0 }
    }

    pub fn is_closed(&self) -> bool {
        self.graph.valuation.is_some()
    }

    /// Grows the graph until it closes or has had `allowance` ticks in all. It may take up to `stake`, for as long as
    /// that looks enough to reach the horizon, where it is sure to close. False if it has no prospect of closing.
    pub fn grow(&mut self, allowance: u64, stake: u64, context: &mut Context) -> bool {
        let (start, memory) = (context.budget.spent(), context.budget.memory_used());
        let has_prospect = self.try_to_close(allowance, stake, context);
        self.spent += context.budget.spent() - start;
        self.bytes += (context.budget.memory_used() - memory) as usize;
        context.stats.add_ticks(Activity::BeliefGraph, context.budget.spent() - start);
        if self.is_closed() || !has_prospect {
            context.stats.note(Technique::BeliefGraph, has_prospect);
        }
        has_prospect
    }

    fn try_to_close(&mut self, allowance: u64, stake: u64, Context { budget, config, .. }: &Context) -> bool {
        let (horizon, graph, mut meter) = (self.graph.root.stage.0, &mut self.graph, budget.meter());
        // A forecast can be low, and then the search needs the rest of a work limit for its enclosures.
        let stake = stake.min(self.spent.saturating_add(budget.ticks_left()) / 2);
        // A new graph has just worked out its costs.
        meter.charge(if self.spent == 0 { 100 * graph.beliefs.model.transition_entries() } else { 0 });
        while !meter.exhausted() {
            let (nodes, (expanded, _)) = (graph.beliefs.nodes.len(), graph.beliefs.parts_of(graph.beliefs.edges.len()));
            self.layers.note(nodes, expanded);
            // The floats of every stage, and the choices among them.
            let bytes = horizon * (size_of::<f64>() * nodes + 2 * size_of::<Vec<u32>>());
            let (spent, growth) = (self.spent + meter.ticks(), self.layers.forecast(horizon) / nodes as f64);
            let ticks_to_horizon = spent as f64 * growth;
            let is_multiplying = nodes - expanded > expanded / 2 + config.frontier_lead;
            if is_multiplying && ticks_to_horizon > config.most_graph_ticks || !budget.fits(bytes + bytes / 4) {
                return false;
            }
            let more_bytes = (graph.beliefs.bytes + bytes) as f64 * growth - graph.beliefs.bytes as f64;
            let is_in_reach = ticks_to_horizon <= stake as f64 && budget.fits(more_bytes as usize);
            let ticks_left = if is_in_reach { stake.max(allowance) } else { allowance }.saturating_sub(spent);
            if ticks_left == 0 {
                break;
            } else if expanded < self.size.min(nodes) && self.layers.depth() < horizon {
                graph.grow(&mut meter);
            } else if (horizon * graph.beliefs.ticks_per_stage()) as u64 > ticks_left {
                break;
            } else if graph.close(&mut meter).is_some() {
                budget.hold(bytes);
                break;
            } else if !meter.exhausted() {
                self.size *= 4;
            }
        }
        true
    }

    /// Works on the exact values of a closed graph, and says whether they are finished.
    pub fn evaluate(&mut self, ticks: f64, context: &mut Context) -> bool {
        let mut meter = context.budget.turn(ticks as u64);
        let is_finished = self.graph.evaluate(&mut meter).is_some();
        context.stats.add_ticks(Activity::ExactValues, meter.ticks());
        is_finished
    }

    /// The values of a closed graph. Their reasons are put in `store`, if there is one.
    pub fn findings(&self, store: Option<&Store<'_>>, context: &Context) -> Vec<Finding> {
        let mut reasons = store.into_iter().flat_map(|store| reasons::spell_out(&self.graph, store, context));
        let answers = (0..self.graph.choices[0].len()).filter_map(|action| self.graph.answer(action));
        answers.map(|answer| Finding { answer, reasons: reasons.next() }).collect()
    }
}
