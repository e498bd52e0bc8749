//! Lets the engines take turns at one question, by the progress that they make.
//!
//! Each stage that is asked about has a graph of beliefs and a search. At a long horizon the graph has a head start. If
//! that is not enough it goes on with a small share beside the search, until it closes or its beliefs multiply. Once
//! the search has had a fair part of what the graph needs to reach the horizon, the graph gets all of that. A closed
//! graph is sure to finish, so it ends the search at its stage.
//!
//! A search that is slow shares its time with the point-based engine (`balance.rs`).
//!
//! Graphs keep nothing for later questions, and the search keeps everything. So once graphs have taken more work than
//! the search, it gets a round before them, and it stays first for as long as it answers.

use std::sync::Arc;

use itertools::Itertools;

use super::balance::Balance;
use super::belief_graph::GraphEngine;
use super::branch_and_bound::{BranchAndBound, round};
use super::config::Technique;
use super::engine::{Context, Finding};
use super::points::Points;
use super::stats::Activity;
use super::store::Store;
use crate::budget::Stop;

use crate::model::{Belief, Model};
use crate::policy::StageKey;

/// What a solver keeps from one question to the next, and forgets when memory runs short.
#[derive(Default)]
pub struct Memory<'m> {
    pub store: Option<Store<'m>>,
    /// The ticks of the graphs that closed, of those that did not, and of the search.
    closed: u64,
    lost: u64,
    searched: u64,
    has_search_answered: bool,
}

impl Memory<'_> {
    pub fn is_fresh(&self) -> bool {
        self.closed + self.lost + self.searched == 0
    }
}

pub struct Question<'q, 'm> {
    pub model: &'m Model,
    pub belief: Arc<Belief>,
    /// With one horizon, in order of increasing blindness.
    pub stages: &'q [StageKey],
    pub recording: bool,
    pub precision: Option<f64>,
}

impl<'m> Question<'_, 'm> {
    /// The findings for each stage and within it each action, and the limit that was reached.
    pub fn run(
        &self,
        memory: &mut Memory<'m>,
        points: &mut Points<'m>,
        context: &mut Context,
    ) -> (Vec<Vec<Finding>>, Option<Stop>) {
        let (config, mut graphs) = (context.config.clone(), self.stages.iter().map(|_| None).collect_vec());
        let head_start = config.search_ticks_per_step * self.horizon().saturating_sub(config.short_horizon) as u64;
        let mut is_untried = config.uses(Technique::BeliefGraph) && head_start > 0;
        let is_search_first = memory.has_search_answered || memory.closed > head_start + memory.searched;
        let (before, mut searches, mut refusal) = (context.stats.ticks(Activity::BeliefGraph), None, None);
        let (searched_before, mut balance, mut is_narrow) = (memory.searched, Balance::default(), false);
        for (number, turn) in config.turns(self.horizon()).enumerate() {
            // A very long head start is taken in step with the search, so a graph that never closes starves nothing.
            let lead = head_start.min(config.long_turn as u64 / 2 + memory.searched) as f64;
            let share = memory.searched as f64 * config.least_share / 2.0 - memory.lost as f64;
            let allowance = (lead + share / self.stages.len() as f64) as u64;
            if is_untried && allowance >= config.search_ticks_per_step && (number > 0 || !is_search_first) {
                let graph = |stage: &StageKey| Some(GraphEngine::new(self.model, &self.belief, *stage));
                (graphs, is_untried) = (self.stages.iter().map(graph).collect(), false);
            }
            let stake = config.graph_stake * (memory.searched - searched_before);
            for slot in &mut graphs {
                let hopeless = slot.take_if(|graph| !graph.is_closed() && !graph.grow(allowance, stake, context));
                context.budget.release(hopeless.map_or(0, |graph| graph.bytes));
            }
            let mut closed = graphs.iter_mut().flatten().filter(|graph| graph.is_closed()).collect_vec();
            let is_open = |stage: &StageKey| closed.iter().all(|graph| graph.graph.root.stage != *stage);
            let start = context.budget.spent();
            let searches = searches.get_or_insert_with(|| {
                let open = self.stages.iter().copied().filter(is_open).collect_vec();
                self.start_searches(&open, memory, context)
                    .inspect_err(|stop| refusal = Some(*stop))
                    .unwrap_or_default()
            });
            searches.retain(|search| search.open() == 0 || is_open(&search.root.stage));
            if let Some(store) = &mut memory.store {
                let open = searches.iter().map(BranchAndBound::open).sum();
                round(searches, store, balance.search_turn(turn, open, points, context), context);
            }
            let ticks = context.budget.spent() - start;
            memory.searched += ticks;
            closed.retain_mut(|graph| !graph.evaluate(turn * self.model.actions().count() as f64, context));
            if closed.is_empty() && searches.iter().all(|search| search.open() == 0) || context.budget.stop().is_some()
            {
                break;
            }
            if self.precision.is_some() || context.budget.spent() >= config.patience / 2 {
                let findings = self.findings(&graphs, searches, (memory, false), context);
                balance.follow(self, (&findings, ticks as f64), points, context);
                is_narrow = self.report(&self.gains(&self.with_points(findings, points)), context);
                if is_narrow || context.budget.stop().is_some() {
                    break;
                }
            }
        }
        let (mut searches, stop) =
            (searches.unwrap_or_default(), is_narrow.then_some(Stop::Precision).or(refusal).or(context.budget.stop()));
        let closed: u64 = graphs.iter().flatten().filter(|graph| graph.is_closed()).map(|graph| graph.spent).sum();
        memory.lost += context.stats.ticks(Activity::BeliefGraph) - before - closed;
        (memory.closed, memory.has_search_answered) = (memory.closed + closed, closed == 0 && stop.is_none());
        let findings = self.findings(&graphs, &mut searches, (memory, self.recording), context);
        context.budget.release(graphs.iter().flatten().map(|graph| graph.bytes).sum());
        (self.with_points(findings, points), stop)
    }

    fn horizon(&self) -> usize {
        self.stages[0].0
    }

    /// Builds the tables, whose work is counted apart.
    fn start_searches(
        &self,
        stages: &[StageKey],
        memory: &mut Memory<'m>,
        context: &mut Context,
    ) -> Result<Vec<BranchAndBound>, Stop> {
        if stages.is_empty() {
            return Ok(Vec::new());
        }
        let (opened, ticks) = context.budget.apart(context.table_work[0], |budget| {
            let meter = &mut budget.meter();
            if memory.store.is_none() {
                memory.store = Store::new(self.model, self.horizon(), &context.config, self.recording, meter);
            }
            let opened =
                memory.store.as_mut().and_then(|store| stages.iter().try_for_each(|stage| store.open(*stage, meter)));
            (opened.ok_or_else(|| budget.stop().unwrap_or(Stop::MemoryLimit)), meter.ticks())
        });
        context.stats.add_ticks(Activity::Tables, ticks);
        if opened == Err(Stop::WorkLimit) {
            // Otherwise each of many questions would spend all of that in vain.
            context.table_work[0] = context.table_work[1];
        }
        let store = opened.map(|()| memory.store.as_mut().expect("its stages are open"))?;
        *store.wasted.get_mut() = 0;
        Ok(stages.iter().map(|stage| BranchAndBound::new(store, &self.belief, *stage, context)).collect())
    }

    /// For each stage, the findings of the engine that got furthest. With none, it is the range of the rewards.
    fn findings(
        &self,
        graphs: &[Option<GraphEngine<'_>>],
        searches: &mut [BranchAndBound],
        (memory, with_reasons): (&mut Memory<'m>, bool),
        context: &Context,
    ) -> Vec<Vec<Finding>> {
        for at in (1..searches.len()).rev() {
            let (seeing, blinder) = searches.split_at_mut(at);
            seeing[at - 1].adopt_plans(&blinder[0]);
        }
        if with_reasons && graphs.iter().flatten().any(GraphEngine::is_closed) {
            let bare =
                || Store::bare(self.model, self.horizon(), &context.config, true, &mut context.budget.unlimited());
            memory.store.get_or_insert_with(bare);
        }
        let found = |(stage, graph): (&StageKey, &Option<GraphEngine<'_>>)| {
            let search = searches.iter().find(|search| search.root.stage == *stage).zip(memory.store.as_ref());
            match (graph.as_ref().filter(|graph| graph.is_closed()), search) {
                (Some(graph), search) if search.as_ref().is_none_or(|(search, _)| search.open() > 0) => {
                    graph.findings(memory.store.as_ref().filter(|_| with_reasons), context)
                }
                (_, Some((search, store))) => search.findings(store, context),
                _ => self.without_search(*stage),
            }
        };
        self.stages.iter().zip(graphs).map(found).collect()
    }
}
