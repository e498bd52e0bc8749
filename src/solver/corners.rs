//! Tightens the tables by searching from each state that is certain, from the last stage back.
//!
//! The informed bound tells the agent its state at every step, so its error grows with the horizon. A table of searched
//! values tells it once. The top gains little until a sweep reaches it, so a sweep loosens or tightens its aim from
//! stage to stage, to end about when its turn does.

use super::budget::{Allowance, Meter};
use super::schedule::Schedule;
use super::search::{Bounds, Goal};
use super::store::stage::StageId;
use crate::model::{Belief, Index, State};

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
    /// Sweeps once. `share` is in ticks, and `gap` is the widest enclosure that the sweep serves.
    pub(super) fn sweep(&mut self, sweep: &mut Sweep, gap: f64, share: f64) {
        let (chain, top) = (self.store.chain(sweep.top), self.store.stage(sweep.top));
        let (horizon, loosest, distances) = (top.steps, gap / top.weight, self.store.distances(self.belief));
        let ticks = (share * (horizon as f64 / STEPS_PER_SHARE).clamp(1.0, MOST_SHARES)) as u64;
        let (end, swept) = (self.budget.spent() + ticks, chain.len().saturating_sub(UNSWEPT_STAGES));
        let (mut slack, mut slacks) = (sweep.slack.unwrap_or(loosest / 64.0).min(loosest / 2.0), Vec::new());
        for (position, &stage) in chain.iter().enumerate() {
            if self.stop().is_some() {
                return;
            }
            self.store.refresh_table(stage, &mut Meter::new(self.budget, &Allowance::new(u64::MAX)));
            if position >= swept {
                continue;
            }
            let taken = horizon - self.store.stage(stage).steps;
            let states: Vec<_> = (0..distances.len()).filter(|state| distances[*state] <= taken).collect();
            let start = self.budget.spent();
            let allowed = end.saturating_sub(start) / (swept - position) as u64;
            for loosening in LOOSENINGS {
                if self.search_corners(stage, &states, slack, allowed + allowed / 2) {
                    break;
                }
                slack = loosest.min(loosening * slack);
            }
            if self.budget.spent() - start < allowed / 2 {
                slack *= 0.9;
            }
            slacks.push(slack);
        }
        slacks.sort_by(f64::total_cmp);
        let was_easy = self.budget.spent() + ticks / 2 < end;
        sweep.slack = slacks.get(swept / 2).map(|median| median * if was_easy { 0.125 } else { 0.75 });
    }

    /// Whether every entry was brought within its slack.
    fn search_corners(&mut self, stage: StageId, states: &[usize], slack: f64, ticks: u64) -> bool {
        let (at, actions) = (self.store.stage(stage), self.store.actions());
        let slack = slack * at.weight;
        let mut corners: Vec<(usize, Vec<Bounds>)> = states.iter().map(|state| (*state, Vec::new())).collect();
        let is_done = self.search(ticks, |search| {
            search.side_by_side(&mut corners, |search, (state, found)| {
                if search.meter.exhausted() {
                    return;
                }
                search.at(stage, &Belief::certain(State::new(*state)), |search, node| {
                    found.extend((0..actions).map(|action| {
                        let mut bounds = search.first_bounds(node, action);
                        let goal = Goal { cutoff: bounds.upper - slack, slack };
                        search.narrow_action(node, action, &mut bounds, 0.0, goal);
                        bounds
                    }));
                });
            });
            !search.meter.exhausted()
        });
        for (state, found) in corners {
            for (action, bounds) in found.into_iter().enumerate() {
                self.store.tighten(stage, state, action, bounds.lower, bounds.term);
            }
        }
        is_done
    }
}
