//! Tightens the tables by searching from each state that is certain, from the last stage back.
//!
//! The informed bound tells the agent its state at every step, so its error grows with the horizon. A table of searched
//! values tells it once. Each stage leans on the tables after it, so a sweep finishes one stage before it starts the
//! next, and goes on from there in its next turn.

use super::budget::{Allowance, Meter};
use super::schedule::Schedule;
use super::search::{Bounds, Goal};
use super::store::stage::StageId;
use super::tune;
use crate::model::{Belief, Index, State};

/// This near the top, a search from each state would cost more than the search that it is to help.
const UNSWEPT_STAGES: usize = 2;

/// The progress of the sweeps through the stages after one that a question asks about.
pub struct Sweep {
    pub top: StageId,
    /// The gap to leave in each entry, for each discounted step. It shrinks with each sweep.
    pub slack: f64,
    /// How many stages this sweep has finished.
    done: usize,
}

impl Sweep {
    pub fn new(top: StageId) -> Self {
        Self { top, slack: f64::INFINITY, done: 0 }
    }
}

impl Schedule<'_, '_> {
    /// Goes on with a sweep for about `ticks`. `gap` is the widest enclosure that it serves.
    pub(super) fn sweep(&mut self, sweep: &mut Sweep, gap: f64, ticks: u64) {
        let (chain, top) = (self.store.chain(sweep.top), self.store.stage(sweep.top));
        let (horizon, distances) = (top.steps, self.store.distances(self.belief));
        if sweep.done == 0 {
            sweep.slack = (sweep.slack / tune(14, 8.)).min(gap / top.weight / tune(12, 32.));
        }
        let (end, swept) = (self.budget.spent() + ticks, chain.len().saturating_sub(UNSWEPT_STAGES));
        for (position, &stage) in chain.iter().enumerate().skip(sweep.done) {
            if self.stop().is_some() {
                return;
            }
            self.store.refresh_table(stage, &mut Meter::new(self.budget, &Allowance::new(u64::MAX)));
            if position == sweep.done && position < swept {
                let states =
                    (0..distances.len()).filter(|state| distances[*state] <= horizon - self.store.stage(stage).steps);
                let is_done =
                    self.search_corners(stage, states.collect(), sweep.slack, end.saturating_sub(self.budget.spent()));
                sweep.done += usize::from(is_done);
            }
        }
        if sweep.done == swept {
            sweep.done = 0;
        }
    }

    /// Whether every entry was brought within its slack.
    fn search_corners(&mut self, stage: StageId, states: Vec<usize>, slack: f64, ticks: u64) -> bool {
        let (slack, actions) = (slack * self.store.stage(stage).weight, self.store.actions());
        let mut corners: Vec<(usize, Vec<Bounds>)> = states.into_iter().map(|state| (state, Vec::new())).collect();
        let is_done = self.together(&mut corners, ticks, self.store.stage(stage), |search, (state, found)| {
            search.at(stage, &Belief::certain(State::new(*state)), |search, node| {
                found.extend((0..actions).map(|action| {
                    let mut bounds = search.first_bounds(node, action);
                    let goal = Goal { cutoff: bounds.upper - slack, slack };
                    search.narrow_action(node, action, &mut bounds, 0.0, goal);
                    bounds
                }));
            });
        });
        for (state, found) in corners {
            for (action, bounds) in found.into_iter().enumerate() {
                self.store.tighten(stage, state, action, bounds.lower, bounds.term);
            }
        }
        is_done
    }
}
