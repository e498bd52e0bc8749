//! Lets the engines take turns at one question, by the progress that they make.
//!
//! Each stage that is asked about has a graph of beliefs and a search. At a long horizon the graph has a head start. If
//! that is not enough it goes on with a small share beside the search, until it closes or its beliefs multiply. A
//! closed graph is sure to finish, so it ends the search at its stage. No engine ever starts again from nothing.

use std::sync::Arc;

use itertools::Itertools;

use super::belief_graph::BeliefGraph;
use super::branch_and_bound::{BranchAndBound, round};
use super::config::Technique;
use super::engine::{Context, Finding};
use super::stats::{Activity, Stats};
use super::store::Store;
use crate::budget::Stop;
use crate::kernel::Answer;
use crate::model::{Belief, Model};
use crate::policy::StageKey;

/// What a solver keeps from one question to the next, and forgets when memory runs short.
#[derive(Default)]
pub struct Memory<'m> {
    pub store: Option<Store<'m>>,
    /// The statistics when this was new.
    pub since: Stats,
}

pub struct Question<'q, 'm> {
    pub model: &'m Model,
    pub belief: Arc<Belief>,
    /// With one horizon, in order of increasing blindness.
    pub stages: &'q [StageKey],
    pub recording: bool,
    /// The work that the first tables may take besides the work limit.
    pub table_work: Option<u64>,
}

impl<'m> Question<'_, 'm> {
    /// The findings for each stage and within it each action, and the limit that was reached.
    pub fn run(&self, memory: &mut Memory<'m>, context: &mut Context) -> (Vec<Vec<Finding>>, Option<Stop>) {
        let earlier = context.stats.ticks(Activity::BeliefGraph) - memory.since.ticks(Activity::BeliefGraph);
        let has_graph = context.config.uses(Technique::BeliefGraph) && self.horizon() > context.config.short_horizon;
        let new_graph = |stage: &StageKey| has_graph.then(|| BeliefGraph::new(self.model, &self.belief, *stage));
        let mut graphs = self.stages.iter().map(new_graph).collect_vec();
        let (mut searches, mut turn, mut stop) = (
            None::<Vec<BranchAndBound>>,
            context.config.first_turn
                + context.config.least_share * (context.config.search_ticks_per_step * self.horizon() as u64) as f64,
            None,
        );
        while stop.is_none() {
            self.grow(&mut graphs, self.graph_allowance(earlier, memory, context), context);
            let is_closed = |stage: StageKey| {
                graphs.iter().flatten().any(|graph| graph.graph.root.stage == stage && graph.is_closed())
            };
            if searches.is_none() {
                let open = self.stages.iter().copied().filter(|stage| !is_closed(*stage)).collect_vec();
                searches = self.start_searches(&open, memory, context).inspect_err(|limit| stop = Some(*limit)).ok();
            }
            if let Some((searches, store)) = searches.as_mut().zip(memory.store.as_mut()) {
                searches.retain(|search| search.open() == 0 || !is_closed(search.root.stage));
                round(searches, store, turn, context);
            }
            let mut is_finished = searches.as_ref().is_some_and(|all| all.iter().all(|search| search.open() == 0));
            for graph in graphs.iter_mut().flatten().filter(|graph| graph.is_closed() && !graph.is_exact()) {
                graph.evaluate(turn * self.model.actions().count() as f64, context);
                is_finished &= graph.is_exact();
            }
            if is_finished {
                break;
            }
            turn *= if turn < context.config.long_turn {
                context.config.turn_growth
            } else {
                1.0 + context.config.least_share / 2.0
            };
            stop = stop.or(context.budget.stop());
        }
        (self.findings(graphs, searches.unwrap_or_default(), memory, context), stop)
    }

    fn horizon(&self) -> usize {
        self.stages[0].0
    }

    /// The ticks that each graph may have had by now. Graphs keep nothing for later questions and the search does, so
    /// what they took for `earlier` ones counts against them.
    fn graph_allowance(&self, earlier: u64, memory: &Memory<'_>, Context { config, stats, .. }: &Context) -> u64 {
        let others = Activity::ALL.iter().copied().filter(|activity| *activity != Activity::BeliefGraph);
        let searched: u64 = others.map(|activity| stats.ticks(activity) - memory.since.ticks(activity)).sum();
        let head_start = config.search_ticks_per_step * self.horizon().saturating_sub(config.short_horizon) as u64;
        let share = (searched as f64 * config.least_share / 2.0 - earlier as f64) / self.stages.len() as f64;
        // At a very long horizon it is taken in step with the search, so that a graph which never closes starves nothing.
        (head_start.min(config.long_turn as u64 / 2 + searched) as f64 + share) as u64
    }

    fn grow(&self, graphs: &mut [Option<BeliefGraph<'_>>], allowance: u64, context: &mut Context) {
        for slot in graphs {
            let hopeless = slot.take_if(|graph| !graph.is_closed() && !graph.grow(allowance, context));
            context.budget.release(hopeless.map_or(0, |graph| graph.bytes));
        }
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
        let (opened, ticks) = context.budget.apart(self.table_work, |budget| {
            let meter = &mut budget.meter();
            if memory.store.is_none() {
                memory.store = Store::new(self.model, self.horizon(), &context.config, self.recording, meter);
            }
            let opened =
                memory.store.as_mut().and_then(|store| stages.iter().try_for_each(|stage| store.open(*stage, meter)));
            (opened.ok_or_else(|| budget.stop().unwrap_or(Stop::TimeLimit)), meter.ticks())
        });
        context.stats.add_ticks(Activity::Tables, ticks);
        let store = opened.map(|()| memory.store.as_mut().expect("its stages are open"))?;
        *store.wasted.get_mut() = 0;
        Ok(stages.iter().map(|stage| BranchAndBound::new(store, &self.belief, *stage, context)).collect())
    }

    /// For each stage, the findings of the engine that got furthest. With none, it is the range of the rewards.
    fn findings(
        &self,
        graphs: Vec<Option<BeliefGraph<'_>>>,
        mut searches: Vec<BranchAndBound>,
        memory: &mut Memory<'m>,
        context: &Context,
    ) -> Vec<Vec<Finding>> {
        for at in (1..searches.len()).rev() {
            let (seeing, blinder) = searches.split_at_mut(at);
            seeing[at - 1].adopt_plans(&blinder[0]);
        }
        if self.recording {
            let bare =
                || Store::bare(self.model, self.horizon(), &context.config, true, &mut context.budget.unlimited());
            memory.store.get_or_insert_with(bare);
        }
        let found = |(stage, graph): (&StageKey, Option<BeliefGraph<'_>>)| {
            context.budget.release(graph.as_ref().map_or(0, |graph| graph.bytes));
            let search =
                searches.extract_if(.., |search| search.root.stage == *stage).next().zip(memory.store.as_ref());
            match (graph.filter(BeliefGraph::is_closed), search) {
                (Some(graph), search) if search.as_ref().is_none_or(|(search, _)| search.open() > 0) => {
                    graph.findings(memory.store.as_ref().filter(|_| self.recording), context)
                }
                (_, Some((search, store))) => search.findings(store, context),
                _ => {
                    let answers = Answer::without_search(self.model, &self.belief, *stage).into_iter();
                    answers.map(|answer| Finding { answer, reasons: None }).collect()
                }
            }
        };
        self.stages.iter().zip(graphs).map(found).collect()
    }
}
