//! Stages: a number of steps left, with a number of them blind, and the bounds that hold there for every belief.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use dashu_int::UBig;

use super::Store;
use crate::model::{Belief, Index};
use crate::solver::budget::{Budget, Meter};
use crate::solver::lanes::Vectors;
use crate::solver::term::Term;

/// A stage comes later in the store than the stage after it in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StageId(pub u32);

impl StageId {
    /// No steps left. Its "actions" are the terminal vectors.
    pub const END: Self = Self(0);
}

pub struct Stage {
    pub steps: usize,
    /// How many of the coming observations are lost; at most `steps`.
    pub blind: usize,
    pub next: StageId,
    /// The immediate loss of each action.
    pub losses: Arc<Vectors>,
    /// For each action, a vector whose product with any belief is at most the action's total loss there.
    pub table: Vectors,
    /// For each action, the total loss of taking it at every step.
    pub repeat: Arc<Vectors>,
    /// Σ γ^t over the steps left.
    pub weight: f64,
    /// Why the entries of `table` that beat the informed bound hold, by (state, action). Kept only for certificates.
    pub tightened: BTreeMap<(u32, u32), Term>,
    /// What exact values here are multiplied by, besides the rewards' denominator.
    pub scale: OnceLock<UBig>,
    /// Whether the exact search has finished a belief here.
    pub has_solution: AtomicBool,
}

impl Stage {
    pub fn end(losses: &Arc<Vectors>) -> Self {
        Self {
            steps: 0,
            blind: 0,
            next: StageId::END,
            losses: losses.clone(),
            table: Vectors::clone(losses),
            repeat: losses.clone(),
            weight: 0.0,
            tightened: BTreeMap::new(),
            scale: UBig::ONE.into(),
            has_solution: true.into(),
        }
    }

    pub fn sees(&self) -> bool {
        self.blind == 0
    }

    /// The loss of repeating `action` from `state`. At the end, that is the loss of the first terminal vector.
    pub fn repeated(&self, action: usize, state: usize) -> f64 {
        self.repeat.get(if self.steps == 0 { 0 } else { action }, state)
    }
}

impl Store<'_> {
    #[inline]
    pub fn stage(&self, stage: StageId) -> &Stage {
        &self.stages[stage.0 as usize]
    }

    pub fn find_stage(&self, steps_and_blind: (usize, usize)) -> Option<&Stage> {
        self.stage_ids.get(&steps_and_blind).map(|stage| self.stage(*stage))
    }

    /// Builds the stage (steps, blind) and all that follow it. `None` when a limit stops that.
    pub fn open_stage(
        &mut self,
        steps: usize,
        blind: usize,
        budget: &Budget,
        meter: &mut Meter<'_>,
    ) -> Option<StageId> {
        let key = |left: usize| (left, blind.saturating_sub(steps - left));
        let built = (0..=steps).rev().find(|left| self.stage_ids.contains_key(&key(*left))).unwrap_or(0);
        if built < steps && !budget.fits(2 * (steps - built) as u64 * self.losses.at(1).bytes() as u64) {
            return None;
        }
        let mut next = self.stage_ids[&key(built)];
        for left in built + 1..=steps {
            let stage = self.stage_before(next, key(left).1, meter);
            next = StageId(self.stages.len() as u32);
            self.stages.push(stage);
            self.stage_ids.insert(key(left), next);
            self.refresh_table(next, meter);
            if meter.exhausted() {
                return None;
            }
        }
        Some(next)
    }

    fn stage_before(&mut self, next: StageId, blind: usize, meter: &mut Meter<'_>) -> Stage {
        let after = &self.stages[next.0 as usize];
        let steps = after.steps + 1;
        let losses = self.losses.at(steps).clone();
        if self.repeats.len() < steps {
            self.repeats.push(Arc::new(self.floats.repeat(&losses, |action, state| after.repeated(action, state))));
            meter.hold(losses.bytes());
        }
        meter.hold(losses.bytes() + 2 * size_of::<Stage>());
        Stage {
            steps,
            blind,
            next,
            table: Vectors::zeros(losses.count(), self.model.states().count()),
            losses,
            repeat: self.repeats[steps - 1].clone(),
            weight: 1.0 + self.floats.discount * after.weight,
            tightened: BTreeMap::new(),
            scale: OnceLock::new(),
            has_solution: false.into(),
        }
    }

    /// Raises a stage's table to the informed bound over the table after it.
    pub fn refresh_table(&mut self, stage: StageId, meter: &mut Meter<'_>) {
        let (later, rest) = self.stages.split_at_mut(stage.0 as usize);
        let Stage { table, losses, next, blind, .. } = &mut rest[0];
        let (floats, next, rounding) = (&self.floats, &later[next.0 as usize].table, self.rounding);
        self.simd.dispatch(
            #[inline(always)]
            || floats.raise_to_informed(table, (losses, next), *blind > 0, rounding, meter),
        );
    }

    /// `stage` and every stage after it but the end, latest in time first.
    pub fn chain(&self, stage: StageId) -> Vec<StageId> {
        let stages = std::iter::successors(Some(stage), |stage| Some(self.stage(*stage).next));
        let mut chain: Vec<_> = stages.take_while(|stage| *stage != StageId::END).collect();
        chain.reverse();
        chain
    }

    /// Raises one entry of a table to `lower`, which `term` proves.
    pub fn tighten(&mut self, stage: StageId, state: usize, action: usize, lower: f64, term: Term) {
        let stage = &mut self.stages[stage.0 as usize];
        if lower > stage.table.get(action, state) {
            stage.table.set(action, state, lower);
            if self.records.is_some() {
                stage.tightened.insert((state as u32, action as u32), term);
            }
        }
    }

    /// The fewest steps from `belief` to each state, and `usize::MAX` where there is no way.
    pub fn distances(&self, belief: &Belief) -> Vec<usize> {
        let mut distances = vec![usize::MAX; self.model.states().count()];
        let mut queue: VecDeque<_> = belief.weights().iter().map(|(state, _)| state.position()).collect();
        queue.iter().for_each(|state| distances[*state] = 0);
        while let Some(state) = queue.pop_front() {
            for &(next, _) in (0..self.actions()).flat_map(|action| self.floats.transition(state, action)) {
                if distances[next as usize] == usize::MAX {
                    distances[next as usize] = distances[state] + 1;
                    queue.push_back(next as usize);
                }
            }
        }
        distances
    }
}
