//! Tightens the tables by searching from each state that is certain, from the last stage back.
//!
//! The informed bound tells the agent its state at every step, so its error grows with the horizon. A table of searched
//! values tells it once. The top gains little until a sweep reaches it, so a sweep loosens or tightens its aim from
//! stage to stage, to end about when its turn does.

use super::Schedule;
use crate::model::{Belief, Index, State};
use crate::solver::budget::{Allowance, Meter};
use crate::solver::search::{Bounds, Goal};
use crate::solver::store::stage::StageId;
use crate::solver::store::table::Table;

/// This near the top, a search from each state would cost more than the search that it is to help.
const UNSWEPT_STAGES: usize = 2;

/// A sweep takes its share once for so many steps of the horizon, up to `MOST_SHARES`, as it has more to correct.
const STEPS_PER_SHARE: f64 = 128.0;
const MOST_SHARES: f64 = 8.0;

/// What the slack is multiplied by each time that a stage overruns its share. Cost is steep in it, so gently at first.
const LOOSENINGS: [f64; 3] = [1.15, 1.5, 3.0];

/// The aim of the sweeps through the stages after one that a question asks about.
pub struct Sweep {
    top: StageId,
    /// The gap to leave in each entry, for each discounted step.
    slack: Option<f64>,
}

impl Sweep {
    pub fn new(top: StageId) -> Self {
        Self { top, slack: None }
    }
}

impl Schedule<'_, '_> {
    /// Sweeps the stages that no other sweep has in this round, if memory allows.
    ///
    /// `share` is in ticks, and `gap` is the widest enclosure that the sweep serves.
    pub(super) fn sweep(&self, sweep: &mut Sweep, gap: f64, share: f64) {
        let (store, mut chain, top) = (&*self.store, self.store.chain(sweep.top), self.store.stage(sweep.top));
        chain.retain(|stage| store.stage(*stage).swept.get().is_none());
        if !self.budget.fits(2 * (chain.len() * top.table().bytes()) as u64) {
            return;
        }
        let (horizon, loosest, distances) = (top.steps, gap / top.weight, store.distances(self.belief));
        let ticks = (share * (horizon as f64 / STEPS_PER_SHARE).clamp(1.0, MOST_SHARES)) as u64;
        let (mut spent, searched) = (0, chain.len().saturating_sub(UNSWEPT_STAGES));
        let (mut slack, mut slacks) = (sweep.slack.unwrap_or(loosest / 64.0).min(loosest / 2.0), Vec::new());
        for (position, &id) in chain.iter().enumerate() {
            if self.is_over() {
                return;
            }
            let (stage, unlimited) = (store.stage(id), Allowance::new(u64::MAX));
            let (mut table, mut meter) = (stage.table.clone(), Meter::new(self.budget, &unlimited));
            store.inform(&mut table, stage, &mut meter);
            spent += meter.ticks();
            drop(meter);
            if position < searched {
                let is_reached = |state: &usize| distances[*state] <= horizon - stage.steps;
                let states: Vec<_> = (0..distances.len()).filter(is_reached).collect();
                let (start, allowed) = (spent, ticks.saturating_sub(spent) / (searched - position) as u64);
                for loosening in LOOSENINGS {
                    let (is_done, ticks) = self.search_corners((id, &mut table), &states, slack, allowed + allowed / 2);
                    spent += ticks;
                    if is_done {
                        break;
                    }
                    slack = loosest.min(loosening * slack);
                }
                if spent - start < allowed / 2 {
                    slack *= 0.9;
                }
                slacks.push(slack);
            }
            self.budget.hold(table.rows.bytes());
            stage.swept.get_or_init(|| table);
        }
        slacks.sort_by(f64::total_cmp);
        sweep.slack = slacks.get(searched / 2).map(|median| median * if spent < ticks / 2 { 0.125 } else { 0.75 });
    }

    /// Whether every entry was brought within its slack, and the ticks taken.
    fn search_corners(
        &self,
        (stage, table): (StageId, &mut Table),
        states: &[usize],
        slack: f64,
        ticks: u64,
    ) -> (bool, u64) {
        let (store, actions) = (&*self.store, self.store.actions());
        let slack = slack * store.stage(stage).weight;
        let mut corners: Vec<(usize, Vec<Bounds>)> = states.iter().map(|state| (*state, Vec::new())).collect();
        let outcome = self.search(ticks, |search| {
            search.side_by_side(&mut corners, |search, (state, found)| {
                if search.meter.exhausted() {
                    return;
                }
                search.at(stage, &Belief::certain(State::new(*state)), |search, node| {
                    found.extend((0..actions).map(|action| {
                        let mut bounds = search.first_bounds(node, action);
                        bounds.lower = store.rounding.below(table.rows.get(action, *state));
                        let goal = Goal { cutoff: bounds.upper - slack, slack };
                        search.narrow_action(node, action, &mut bounds, 0.0, goal);
                        bounds
                    }));
                });
            });
            (!search.meter.exhausted(), search.meter.ticks())
        });
        for (state, found) in corners {
            for (action, bounds) in found.into_iter().enumerate() {
                store.tighten(table, (state, action), bounds.lower, bounds.term);
            }
        }
        outcome
    }
}
