//! Plans: policies as a graph in which equal plans are one node.
//!
//! A plan belongs to a view, and has a vector there in two forms, each computed on first use: losses as floats, for
//! the search, and gains as exact integers (`gains.rs`), for ties and for the answer.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use dashu_int::IBig;
use hashbrown::HashTable;
use parking_lot::Mutex;

use super::stage::StageId;
use super::view::{View, ViewId};
use super::{HASHER, Store, grow_stack};
use crate::solver::budget::Meter;
use crate::solver::float::raised;
use crate::solver::lanes::WIDTH;

/// A stored plan or, without storing anything, the plan that repeats one action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlanId(u32);

impl PlanId {
    /// Above every stored plan's index, with room left for the most actions.
    const FIRST_REPEAT: u32 = u32::MAX - (1 << 24);

    pub const fn repeat(action: usize) -> Self {
        Self(Self::FIRST_REPEAT + action as u32)
    }

    /// The action repeated, if this is such a plan.
    pub fn repeated(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_REPEAT).map(|action| action as usize)
    }
}

pub struct Plan {
    pub view: ViewId,
    /// At the end, a terminal vector.
    pub action: u32,
    /// Whether there is a successor for each outcome of the observation, rather than one for all.
    pub branches: bool,
    pub successors: Box<[PlanId]>,
    losses: OnceLock<Box<[f64]>>,
    pub(super) gains: OnceLock<Box<[IBig]>>,
}

impl Plan {
    fn key(&self) -> (u32, bool, &[PlanId]) {
        (self.action, self.branches, &self.successors)
    }

    pub fn is_evaluated(&self) -> bool {
        self.gains.get().is_some()
    }
}

/// The plans of one view.
#[derive(Default)]
pub struct PlanIndex(Mutex<HashTable<PlanId>>);

impl Store<'_> {
    #[inline]
    pub fn plan(&self, plan: PlanId) -> &Plan {
        &self.plans[plan.0 as usize]
    }

    pub fn stage_of(&self, plan: PlanId) -> StageId {
        self.view(self.plan(plan).view).stage
    }

    pub fn first_action(&self, plan: PlanId) -> usize {
        plan.repeated().unwrap_or_else(|| self.plan(plan).action as usize)
    }

    pub fn intern(
        &self,
        view: &View,
        action: usize,
        branches: bool,
        successors: &[PlanId],
        meter: &mut Meter<'_>,
    ) -> PlanId {
        // One outcome has the face of all that is reached, so there is nothing to branch on.
        let key = (action as u32, branches && successors.len() > 1, successors);
        meter.charge(40 + successors.len());
        let mut index = view.plans.0.lock();
        let entry = index.entry(
            HASHER.hash_one(key),
            |id| self.plan(*id).key() == key,
            |id| HASHER.hash_one(self.plan(*id).key()),
        );
        let create = || {
            meter.hold(size_of::<Plan>() + size_of_val(successors) + 32);
            let (losses, gains) = (OnceLock::new(), OnceLock::new());
            let plan =
                Plan { view: view.id, action: key.0, branches: key.1, successors: successors.into(), losses, gains };
            PlanId(self.plans.push(plan) as u32)
        };
        *entry.or_insert_with(create).get()
    }

    /// The loss of a stored plan in each state of its face. It is zero only where the exact loss is.
    pub fn plan_losses(&self, plan: PlanId, meter: &mut Meter<'_>) -> &[f64] {
        let plan = self.plan(plan);
        plan.losses.get_or_init(|| grow_stack(|| self.back_up_losses(plan, meter)))
    }

    fn back_up_losses(&self, plan: &Plan, meter: &mut Meter<'_>) -> Box<[f64]> {
        let (view, action) = (self.view(plan.view), plan.action as usize);
        let (stage, states) = (self.stage(view.stage), &self.face(view.face).states);
        meter.hold(8 * states.len() + 16);
        let immediate = states.iter().map(|state| stage.losses.get(action, *state as usize));
        if stage.steps == 0 {
            return immediate.collect();
        }
        let step = self.step(view.face, action, meter);
        let mut reached = vec![[0.0; WIDTH]; step.pooled.states.len().div_ceil(WIDTH)];
        let sums = reached.as_flattened_mut();
        for (outcome, successor) in self.outcomes(step, action, plan.branches, meter).iter().zip(&plan.successors) {
            let add = |((at, likelihood), loss): (&(u32, f64), f64)| sums[*at as usize] += likelihood * loss;
            let likelihoods = outcome.likelihoods.iter();
            match successor.repeated() {
                Some(action) => {
                    let next = self.stage(stage.next);
                    likelihoods
                        .zip(outcome.states.iter().map(|state| next.repeated(action, *state as usize)))
                        .for_each(add);
                }
                None => likelihoods.zip(self.plan_losses(*successor, meter).iter().copied()).for_each(add),
            }
            meter.charge(20 + outcome.states.len());
        }
        meter.charge(4 * step.size());
        let future = step.expect(states.len(), &reached);
        immediate.zip(future).map(|(now, later)| raised(now + self.floats.discount * later)).collect()
    }
}
