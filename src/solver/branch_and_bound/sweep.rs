//! Raises the tables by searching from each state that is certain, from the last stage back.
//!
//! The fast informed bound tells the agent its state at every step, so its error grows with the horizon. A table of
//! searched values tells it once. The top gains little until a sweep reaches it, so a sweep loosens or tightens its aim
//! from stage to stage, to end about when its turn does.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::kernel::{Kernel, Root};
use crate::model::{Belief, Index, State};
use crate::solver::engine::Context;
use crate::solver::search::{Goal, Search};
use crate::solver::stats::Activity;
use crate::solver::store::Store;

/// This near the top, a search from each state would cost more than the search that it is to help.
const UNSWEPT_STAGES: usize = 2;

/// Sweeps the stages from `root` on that are not `swept` yet. `aim` is the gap to leave in each entry, for each
/// discounted step, and `gap` is the widest enclosure that the sweep serves.
pub fn sweep(
    store: &mut Store<'_>,
    root: &Root,
    (aim, gap): (&mut Option<f64>, f64),
    turn: f64,
    swept: &mut [bool],
    context: &mut Context,
) {
    let (config, top, horizon) = (store.config.clone(), store.kernel.positions[&root.stage], root.stage.0);
    let chain = std::iter::successors(Some(top), |stage| Some(store.kernel.stages[*stage].next));
    let chain = chain.take_while(|stage| *stage > 0 && !std::mem::replace(&mut swept[*stage], true)).collect_vec();
    let (loosest, distances) = (gap / store.stages[top].discounted_steps, distances(&store.kernel, &root.belief));
    // A long sweep has more to correct.
    let turn = turn * (horizon as f64 / config.long_steps as f64).clamp(1.0, 1.0 / config.least_share);
    let (start, mut slacks) = (context.budget.spent(), Vec::new());
    let spent = |context: &Context| (context.budget.spent() - start) as f64;
    let mut slack = aim.unwrap_or(loosest * config.least_share.powi(2)).min(loosest / 2.0);
    for (above, stage) in chain.into_iter().enumerate().rev() {
        if context.budget.stop().is_some() {
            return;
        }
        let mut meter = context.budget.meter();
        store.kernel.inform(stage, &mut meter);
        context.stats.add_ticks(Activity::Sweeps, meter.ticks());
        drop(meter);
        if above < UNSWEPT_STAGES {
            continue;
        }
        let elapsed = horizon - store.kernel.stages[stage].key.0;
        let states = (0..distances.len()).filter(|state| distances[*state] <= elapsed).collect_vec();
        let (before, allowed) =
            (spent(context), (turn - spent(context)).max(0.0) / (above + 1 - UNSWEPT_STAGES) as f64);
        // Each overrun loosens the aim more.
        for loosening in [1, 2, 6].map(|power| config.slack_step.powi(power)) {
            if search_corners(store, stage, &states, (slack, 1.5 * allowed), context) {
                break;
            }
            slack = loosest.min(loosening * slack);
        }
        if spent(context) - before < allowed / 2.0 {
            slack /= config.slack_step.sqrt();
        }
        slacks.push(slack);
    }
    slacks.sort_by(f64::total_cmp);
    let change = if spent(context) < turn / 2.0 { config.least_share } else { 0.75 };
    *aim = slacks.get(slacks.len() / 2).map(|median| median * change);
}

/// Whether every entry was brought within its slack.
fn search_corners(
    store: &mut Store<'_>,
    stage: usize,
    states: &[usize],
    (slack, ticks): (f64, f64),
    context: &mut Context,
) -> bool {
    let (kernel, slack) = (&store.kernel, slack * store.stages[stage].discounted_steps);
    let corner = |state: &usize| kernel.root(Belief::certain(State::new(*state)).into(), kernel.stages[stage].key);
    let mut corners = states.iter().map(|state| (corner(state), Vec::new())).collect_vec();
    let narrow_all = |search: &mut Search<'_>, (corner, found): &mut (Root, Vec<_>)| {
        search.meter.spend(0)?;
        search.at(corner, |search, at| {
            for action in 0..kernel.model.actions().count() {
                let mut first = search.first_bounds(at, action);
                let goal = Goal { cutoff: first.best.cost - slack, slack };
                if first.proved.lower < goal.cutoff {
                    // No plan is wanted, and none can beat this.
                    first.best.cost = 0.0;
                    found.push(search.narrow_action(at, action, &mut first.best, goal)?);
                }
            }
            Some(())
        })
    };
    let is_done = context.search(store, (Activity::Sweeps, ticks), |search| {
        search.for_each(&mut corners, |search, corner| _ = narrow_all(search, corner));
        !search.meter.exhausted()
    });
    for (corner, found) in corners {
        found.into_iter().for_each(|bound| store.kernel.tighten(&corner, bound));
    }
    is_done
}

/// The fewest steps from `belief` to each state, and `usize::MAX` where there is no way.
fn distances(kernel: &Kernel<'_>, belief: &Belief) -> Vec<usize> {
    let mut distances = vec![usize::MAX; kernel.model.states().count()];
    let mut queue: VecDeque<_> = belief.weights().iter().map(|(state, _)| state.position()).collect();
    queue.iter().for_each(|state| distances[*state] = 0);
    while let Some(state) = queue.pop_front() {
        for &(next, _) in kernel.dynamics().transitions[state..].iter().step_by(distances.len()).flatten() {
            if distances[next as usize] == usize::MAX {
                distances[next as usize] = distances[state] + 1;
                queue.push_back(next as usize);
            }
        }
    }
    distances
}
