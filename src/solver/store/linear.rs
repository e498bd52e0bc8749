//! Looks for plans that are best at every belief on a support, and has the kernel prove that.
//!
//! An action is *linear* when one plan is the best that starts with it, whatever the belief. That is so when each of
//! its outcomes has a *dominant* plan: a linear one that no other action beats in any state.
//!
//! The outer `None` of a result here means that the meter ran out before it was known.

use std::sync::OnceLock;

use itertools::Itertools;

use super::{Store, View};
use crate::budget::{Meter, grow_stack};
use crate::dynamics::Outcome;
use crate::kernel::Linear;
use crate::solver::config::Technique;

/// Like `get_or_init`, but without holding up other threads, and without keeping an answer that was cut short.
#[inline(always)]
fn cached<T>(cell: &OnceLock<T>, find: impl FnOnce() -> Option<T>) -> Option<&T> {
    cell.get().or_else(|| grow_stack(find).map(|found| cell.get_or_init(|| found)))
}

impl Store<'_> {
    /// The plan that makes `action` linear, with as much as is known of what it outdoes.
    #[inline]
    pub fn linear<'v>(&'v self, view: &'v View, action: usize, meter: &mut Meter<'_>) -> Option<Option<&'v Linear>> {
        let own = &view.moves[action];
        let linear = cached(&own.linear, || self.find_linear(view, action, meter))?.as_ref();
        Some(linear.map(|linear| self.config.exposed(&**own.outdoing.get().unwrap_or(linear))))
    }

    /// A linear plan, with all the actions that it outdoes.
    pub fn outdoing<'v>(&'v self, view: &'v View, linear: &Linear, meter: &mut Meter<'_>) -> Option<&'v Linear> {
        let outdo = || {
            meter.hold(size_of::<Linear>() + view.moves.len());
            self.kernel.outdo(linear, meter, |rival, meter| self.linear(view, rival, meter)).map(Box::new)
        };
        cached(&view.moves[linear.action].outdoing, outdo).map(|linear| &**linear)
    }

    fn find_linear(&self, view: &View, action: usize, meter: &mut Meter<'_>) -> Option<Option<Box<Linear>>> {
        let (stage, dynamics, mut successors) = (&self.kernel.stages[view.stage], self.kernel.dynamics(), Vec::new());
        if stage.key.0 > 0 {
            meter.spend(0)?;
            if !self.config.uses(Technique::LinearPlans) {
                return Some(None);
            }
            // A plan that can ignore the observation has one successor instead of many.
            successors.extend(self.dominant(stage.next, &dynamics.step(view.support, action, meter).pooled, meter)?);
            if successors.is_empty() {
                for outcome in dynamics.outcomes(view.support, action, stage.key.1 == 0, meter).1 {
                    let Some(next) = self.dominant(stage.next, outcome, meter)? else { return Some(None) };
                    successors.push(next);
                }
            }
        }
        let plan = self.intern(view, action, &successors.iter().map(|next| next.plan).collect_vec(), meter);
        meter.hold(size_of::<Linear>());
        Some(Some(Box::new(self.kernel.linear(plan, &successors, meter))))
    }

    fn dominant(&self, stage: usize, outcome: &Outcome, meter: &mut Meter<'_>) -> Option<Option<&Linear>> {
        let Some(leader) = self.likely_dominant(stage, &outcome.states, meter) else { return Some(None) };
        let view = self.view(self.view_id(stage, outcome.support, meter));
        let find = || {
            let Some(linear) = self.linear(view, leader, meter)? else { return Some(None) };
            Some(self.outdoing(view, linear, meter)?.outdone.iter().all(|outdone| *outdone).then_some(leader as u32))
        };
        Some(cached(&view.dominant, find)?.and_then(|action| Some(&**view.moves[action as usize].outdoing.get()?)))
    }

    /// The first action whose row of the table is, to within rounding, the least in every one of `states`.
    fn likely_dominant(&self, stage: usize, states: &[u32], meter: &mut Meter<'_>) -> Option<usize> {
        let (table, rounding, mut leasts) = (&self.kernel.stages[stage].table, self.kernel.rounding, Vec::new());
        meter.charge(20 + 2 * table.blocks() * states.len());
        // The least entry is found once for each state, and only for those that some action gets as far as.
        let mut is_least = |action, at: usize| {
            if at == leasts.len() {
                leasts.push(rounding.above(table.least_entry(states[at] as usize)));
            }
            rounding.below(table.get(action, states[at] as usize)) <= leasts[at]
        };
        (0..table.count).find(|action| (0..states.len()).all(|at| is_least(*action, at)))
    }
}
