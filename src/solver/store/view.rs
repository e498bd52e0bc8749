//! Views: one face at one stage, and what holds there for every belief.
//!
//! An action is *linear* on a view when one plan that starts with it is the best such plan at every belief, so no
//! search is needed. A plan is *dominant* when it is linear and no other action does better in any state. An action is
//! linear when each of its outcomes has a dominant plan.
//!
//! A linear action's loss is its plan's, and must not be read from the table. Dominance may rest on a later stage's
//! table that a sweep has raised since this stage's was made, and then the entry here is too low.

use std::sync::OnceLock;

use hashbrown::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::face::{FaceId, Outcome, Step};
use super::library::Library;
use super::memo::Memo;
use super::plan::{PlanId, PlanIndex};
use super::stage::{Stage, StageId};
use super::{Store, grow_stack};
use crate::solver::budget::Meter;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ViewId(u32);

pub struct View {
    pub id: ViewId,
    pub stage: StageId,
    pub face: FaceId,
    moves: Box<[Move]>,
    dominant: OnceLock<Option<PlanId>>,
    parts: OnceLock<Option<Box<Parts>>>,
    pub plans: PlanIndex,
    pub library: Library,
    pub memo: Memo,
}

/// The views of one stage.
#[derive(Default)]
pub struct ViewIndex(Mutex<HashMap<FaceId, ViewId, FxBuildHasher>>);

/// What is known about one action on a view.
#[derive(Default)]
struct Move {
    children: OnceLock<Box<[ViewId]>>,
    linear: OnceLock<Option<PlanId>>,
    outdone: OnceLock<Box<[bool]>>,
}

/// A face divided into sets of states, and the view of each.
type Parts = (Vec<Outcome>, Vec<ViewId>);

/// The meter ran out before the answer was known.
struct Unknown;

/// Like `get_or_init`, but without holding up other threads, and without keeping an answer that was cut short.
#[inline(always)]
fn cached<T: Copy>(cell: &OnceLock<T>, find: impl FnOnce() -> Result<T, Unknown>) -> Result<T, Unknown> {
    match cell.get() {
        Some(known) => Ok(*known),
        None => grow_stack(find).map(|found| *cell.get_or_init(|| found)),
    }
}

impl Store<'_> {
    #[inline]
    pub fn view(&self, view: ViewId) -> &View {
        &self.views[view.0 as usize]
    }

    pub fn view_of(&self, stage: StageId, face: FaceId, meter: &mut Meter<'_>) -> &View {
        let create = || {
            let moves: Box<[Move]> = (0..self.stage(stage).table().count()).map(|_| Move::default()).collect();
            meter.hold(size_of::<View>() + size_of_val(&*moves) + 48);
            let view = |index| View {
                id: ViewId(index as u32),
                stage,
                face,
                moves,
                dominant: OnceLock::new(),
                parts: OnceLock::new(),
                plans: PlanIndex::default(),
                library: Library::default(),
                memo: Memo::default(),
            };
            ViewId(self.views.push_with(view) as u32)
        };
        self.view(*self.stage(stage).views.0.lock().entry(face).or_insert_with(create))
    }

    /// The step that `action` takes from `view`, its outcomes, and the view of each.
    #[inline]
    pub fn children<'s>(
        &'s self,
        view: &'s View,
        action: usize,
        meter: &mut Meter<'_>,
    ) -> (&'s Step, &'s [Outcome], &'s [ViewId]) {
        let (stage, step) = (self.stage(view.stage), self.step(view.face, action, meter));
        let outcomes = self.outcomes(step, action, stage.sees(), meter);
        let children = view.moves[action].children.get_or_init(|| {
            meter.hold(4 * outcomes.len() + 16);
            outcomes.iter().map(|outcome| self.view_of(stage.next, outcome.face, meter).id).collect()
        });
        (step, outcomes, children)
    }

    /// The states of `view` grouped by their value under full observation, unless that groups all or none of them.
    #[inline]
    pub fn parts<'v>(&self, view: &'v View, meter: &mut Meter<'_>) -> Option<(&'v [Outcome], &'v [ViewId])> {
        let divide = || {
            let (states, ceiling) = (&self.face(view.face).states, self.losses.ceiling(self.stage(view.stage).steps)?);
            let value = |position: &u32| &ceiling[states[*position as usize] as usize];
            let positions = (0..states.len() as u32).sorted_by_key(value).collect_vec();
            let groups = positions.chunk_by(|a, b| value(a) == value(b)).collect_vec();
            meter.charge(20 * states.len());
            let part = |positions: &&[u32]| {
                let part = self.certain_outcome(states, positions.iter().copied(), meter);
                let view = self.view_of(view.stage, part.face, meter).id;
                (part, view)
            };
            (2..states.len()).contains(&groups.len()).then(|| Box::new(groups.iter().map(part).unzip()))
        };
        view.parts.get_or_init(divide).as_deref().map(|(parts, views)| (&**parts, &**views))
    }

    /// The plan that makes `action` linear on `view`, if one is found.
    #[inline]
    pub fn linear(&self, view: &View, action: usize, meter: &mut Meter<'_>) -> Option<PlanId> {
        self.try_linear(view, action, meter).unwrap_or(None)
    }

    /// For each action, whether the linear action `leader` is at least as good in every state of the view.
    pub fn outdone<'v>(
        &self,
        view: &'v View,
        leader: usize,
        plan: PlanId,
        meter: &mut Meter<'_>,
    ) -> Option<&'v [bool]> {
        let cell = &view.moves[leader].outdone;
        if cell.get().is_none() {
            let each = (0..view.moves.len()).map(|action| self.outdoes(view, (leader, plan), action, meter));
            let found = each.collect::<Result<_, _>>().ok()?;
            meter.hold(view.moves.len() + 16);
            cell.get_or_init(|| found);
        }
        cell.get().map(|outdone| &**outdone)
    }

    #[inline]
    fn try_linear(&self, view: &View, action: usize, meter: &mut Meter<'_>) -> Result<Option<PlanId>, Unknown> {
        cached(&view.moves[action].linear, || self.find_linear(view, action, meter))
    }

    fn find_linear(&self, view: &View, action: usize, meter: &mut Meter<'_>) -> Result<Option<PlanId>, Unknown> {
        let stage = self.stage(view.stage);
        if stage.steps == 0 {
            return Ok(Some(self.intern(view, action, false, &[], meter)));
        }
        if meter.exhausted() {
            return Err(Unknown);
        }
        // A plan that can ignore the observation has one successor instead of many.
        let pooled = &self.step(view.face, action, meter).pooled;
        if let Some(next) = self.dominant(stage.next, pooled, meter)? {
            return Ok(Some(self.intern(view, action, false, &[next], meter)));
        }
        let mut successors = Vec::new();
        for outcome in self.outcomes(self.step(view.face, action, meter), action, stage.sees(), meter) {
            let Some(next) = self.dominant(stage.next, outcome, meter)? else { return Ok(None) };
            successors.push(next);
        }
        Ok(Some(self.intern(view, action, true, &successors, meter)))
    }

    fn dominant(&self, stage: StageId, outcome: &Outcome, meter: &mut Meter<'_>) -> Result<Option<PlanId>, Unknown> {
        meter.charge(20 + (1 + self.actions() / 8) * 2 * outcome.states.len());
        let Some(leader) = self.likely_dominant(self.stage(stage), &outcome.states) else { return Ok(None) };
        let view = self.view_of(stage, outcome.face, meter);
        cached(&view.dominant, || {
            let Some(plan) = self.try_linear(view, leader, meter)? else { return Ok(None) };
            let outdone = self.outdone(view, leader, plan, meter).ok_or(Unknown)?;
            Ok(outdone.iter().all(|outdone| *outdone).then_some(plan))
        })
    }

    /// The first action whose row of the table is, to within rounding, the least in every one of `states`.
    fn likely_dominant(&self, stage: &Stage, states: &[u32]) -> Option<usize> {
        // The least entry is found once for each state, and only for those that some action gets as far as.
        let (table, mut least) = (stage.table(), Vec::new());
        let mut is_least = |action, at: usize| {
            if at == least.len() {
                least.push(self.rounding.above(table.least_entry(states[at] as usize)));
            }
            self.rounding.below(table.get(action, states[at] as usize)) <= least[at]
        };
        (0..table.count()).find(|action| (0..states.len()).all(|at| is_least(*action, at)))
    }

    fn outdoes(
        &self,
        view: &View,
        (leader, plan): (usize, PlanId),
        rival: usize,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Unknown> {
        if rival == leader {
            return Ok(true);
        }
        let (table, states) = (self.stage(view.stage).table(), &self.face(view.face).states);
        meter.charge(2 * states.len());
        let mut close = false;
        for (loss, state) in self.plan_losses(plan, meter).iter().zip(states.iter()) {
            let bound = table.get(rival, *state as usize);
            if *loss > 0.0 && self.rounding.above(*loss) > self.rounding.below(bound) {
                if self.rounding.below(*loss) > self.rounding.above(bound) {
                    return Ok(false);
                }
                close = true;
            }
        }
        if !close {
            return Ok(true);
        }
        let Some(other) = self.try_linear(view, rival, meter)? else { return Ok(false) };
        let ours = self.plan_gains(plan, meter).ok_or(Unknown)?;
        let theirs = self.plan_gains(other, meter).ok_or(Unknown)?;
        Ok(ours.iter().zip(theirs).all(|(ours, theirs)| ours >= theirs))
    }
}
