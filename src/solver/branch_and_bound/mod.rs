//! The general engine: shares the search between the values that a question asks for.
//!
//! The work goes in rounds of growing length. In each, every unfinished value gets better plans, higher tables, a
//! narrower enclosure and a turn at the exact search. A search that is cut off loses little, since its finished parts
//! are remembered. So no value starves another, and stopping at any time gives true bounds.

mod sweep;
mod task;

use std::sync::Arc;

use itertools::Itertools;
use task::Task;

use super::config::Technique;
use super::engine::{Context, Finding};
use super::search::{At, Search};
use super::stats::Activity;
use super::store::Store;
use crate::kernel::Root;
use crate::model::Belief;
use crate::policy::StageKey;

/// The work on every action at one belief and stage.
pub struct BranchAndBound {
    pub root: Root,
    tasks: Vec<Task>,
    /// The gap that the last sweep left in each entry, for each discounted step.
    slack: Option<f64>,
}

/// One round, with about `turn` ticks for each open value at the exact search.
pub fn round(searches: &mut [BranchAndBound], store: &mut Store<'_>, turn: f64, context: &mut Context) {
    // Under a work limit every value still gets its turn.
    let open: usize = searches.iter().map(BranchAndBound::open).sum();
    let ticks = turn.min(context.budget.ticks_left().div_ceil(2 * open.max(1) as u64) as f64);
    // Most questions are answered in a turn or two, before threads or enclosures could pay.
    let (spent, config) = (context.budget.spent(), &store.config);
    let (shares, encloses) =
        (open > 0 && spent as f64 >= config.first_turn, 2 * spent >= config.patience || ticks < turn);
    context.threads.clone().run(shares, |is_parallel| {
        store.is_parallel = is_parallel;
        if encloses {
            let mut swept = vec![false; store.stages.len()];
            searches.iter_mut().for_each(|search| search.enclose(store, ticks, &mut swept, context));
        }
        searches.iter_mut().for_each(|search| search.solve(store, ticks, context));
    });
    store.is_parallel = false;
}

impl BranchAndBound {
    /// The stage must be open.
    pub fn new(store: &Store<'_>, belief: &Arc<Belief>, stage: StageKey, context: &mut Context) -> Self {
        let root = store.kernel.root(belief.clone(), stage);
        let first = |search: &mut Search<'_>, at: At<'_>| {
            (0..store.kernel.model.actions().count())
                .map(|action| Task::new(search.first_bounds(at, action), at.noise))
                .collect()
        };
        let tasks = context.search(store, (Activity::Tables, 0.0), |search| search.at(&root, first));
        Self { root, tasks, slack: None }
    }

    /// How many values are not exact yet.
    pub fn open(&self) -> usize {
        self.tasks.iter().filter(|task| task.exact.is_none()).count()
    }

    /// Gives the actions about `ticks` each at the exact search.
    ///
    /// They share much of their work, so the most promising takes most of every turn.
    fn solve(&mut self, store: &Store<'_>, ticks: f64, context: &mut Context) {
        let config = &store.config;
        let is_early = context.budget.spent() < config.patience;
        let share = |task: &Task| ticks * if is_early { 1.0 } else { task.exact_share(config) };
        let mut open = self.tasks.iter_mut().filter(|task| task.exact.is_none()).collect_vec();
        open.sort_by(|a, b| a.bounds.best.cost.total_cmp(&b.bounds.best.cost));
        let mut handed_on = config.focus * open.iter().map(|task| share(task)).sum::<f64>();
        for task in open {
            let turn = (1.0 - config.focus) * share(task) + handed_on;
            let end = context.budget.spent() as f64 + turn;
            let solve = |search: &mut Search<'_>| search.at(&self.root, |search, at| task.solve(search, at));
            if context.budget.stop().is_none() && context.search(store, (Activity::ExactSearch, turn), solve) {
                let evaluate = |search: &mut Search<'_>| search.evaluate(&self.root, &task.bounds.proved);
                task.exact = context.search(store, (Activity::ExactValues, turn), evaluate);
            }
            // An action that is finished hands on at least half of its turn.
            handed_on = if task.exact.is_some() { (end - context.budget.spent() as f64).max(turn / 2.0) } else { 0.0 };
        }
    }

    /// Works on the enclosures that floats can still narrow, with about `ticks` for each. The widest gets most.
    ///
    /// `swept` marks the stages whose tables this round has raised already.
    fn enclose(&mut self, store: &mut Store<'_>, ticks: f64, swept: &mut [bool], context: &mut Context) {
        let (root, config) = (&self.root, store.config.clone());
        let mut open = self.tasks.iter_mut().filter(|task| task.can_narrow()).collect_vec();
        for task in open.iter_mut().filter(|_| config.uses(Technique::Trials)) {
            let turn = (Activity::Trials, ticks * config.trial_share * task.trial_share);
            context.search(store, turn, |search| search.at(root, |search, at| task.run_trials(search, at, &config)));
        }
        let Some(widest) = open.iter().map(|task| task.bounds.gap()).reduce(f64::max) else { return };
        if config.uses(Technique::Sweeps) {
            let turn = ticks * config.sweep_share * open.len() as f64;
            sweep::sweep(store, root, (&mut self.slack, widest), turn, swept, context);
        }
        for task in open {
            let share = task.narrowing_share * (task.bounds.gap() / widest).max(2.0 * config.least_share);
            let turn = (Activity::Narrowing, ticks * config.narrowing_share * share);
            context.search(store, turn, |search| search.at(root, |search, at| task.narrow(search, at, &config)));
        }
    }

    /// An agent that sees more can follow the plans of one that sees less.
    pub fn adopt_plans(&mut self, blinder: &Self) {
        for (ours, theirs) in
            self.tasks.iter_mut().zip(&blinder.tasks).filter(|(ours, _)| ours.bounds.proved.solution.is_none())
        {
            ours.bounds.best.improve(theirs.bounds.best);
        }
    }

    pub fn findings(&self, store: &Store<'_>, context: &Context) -> Vec<Finding> {
        let finding = |task: &Task| {
            let (bound, plan) = (&task.bounds.proved, task.bounds.best.plan);
            let answer = task
                .exact
                .clone()
                .unwrap_or_else(|| store.kernel.enclose(&self.root, bound, plan, &mut context.budget.meter()));
            Finding { answer, reasons: Some((plan, bound.term.clone())) }
        };
        self.tasks.iter().map(finding).collect()
    }
}
