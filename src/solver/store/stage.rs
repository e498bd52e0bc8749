//! Stages: a number of steps left, with a number of them blind, and the bounds that hold there for every belief.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use dashu_int::UBig;

use super::Store;
use super::table::Table;
use super::view::ViewIndex;
use crate::model::{Belief, Index};
use crate::solver::budget::{Budget, Meter};
use crate::solver::lanes::Vectors;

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
    pub table: Table,
    /// The table that this round's sweep has made, if any.
    pub swept: OnceLock<Table>,
    /// For each action, the total loss of taking it at every step.
    pub repeat: Arc<Vectors>,
    /// Σ γ^t over the steps left.
    pub weight: f64,
    /// What exact values here are multiplied by, besides the rewards' denominator.
    pub scale: OnceLock<UBig>,
    /// Whether the exact search has finished a belief here.
    pub has_solution: AtomicBool,
    /// Boxed, since threads write there while they read the rest.
    pub views: Box<ViewIndex>,
}

impl Stage {
    pub fn end(losses: &Arc<Vectors>) -> Self {
        Self {
            steps: 0,
            blind: 0,
            next: StageId::END,
            losses: losses.clone(),
            table: Vectors::clone(losses).into(),
            swept: OnceLock::new(),
            repeat: losses.clone(),
            weight: 0.0,
            scale: UBig::ONE.into(),
            has_solution: true.into(),
            views: Box::default(),
        }
    }

    /// The rows of the newest table.
    #[inline]
    pub fn table(&self) -> &Vectors {
        &self.swept.get().unwrap_or(&self.table).rows
    }

    pub fn sees(&self) -> bool {
        self.blind == 0
    }

    pub fn is_blind_for_good(&self) -> bool {
        self.blind == self.steps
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
        let mut table = Vectors::zeros(losses.count(), self.model.states().count()).into();
        let stage = Stage {
            steps,
            blind,
            next,
            table: Vectors::zeros(0, 0).into(),
            swept: OnceLock::new(),
            losses,
            repeat: self.repeats[steps - 1].clone(),
            weight: 1.0 + self.floats.discount * after.weight,
            scale: OnceLock::new(),
            has_solution: false.into(),
            views: Box::default(),
        };
        self.inform(&mut table, &stage, meter);
        Stage { table, ..stage }
    }

    /// `stage` and every stage after it but the end, latest in time first.
    pub fn chain(&self, stage: StageId) -> Vec<StageId> {
        let stages = std::iter::successors(Some(stage), |stage| Some(self.stage(*stage).next));
        let mut chain: Vec<_> = stages.take_while(|stage| *stage != StageId::END).collect();
        chain.reverse();
        chain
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
