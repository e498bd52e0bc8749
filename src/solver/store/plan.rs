//! Plans: policies as a graph in which equal plans are one node.
//!
//! A plan belongs to a view, and has a vector there in two forms, each computed on first use: losses as floats, for
//! the search, and gains as exact integers, for ties and for the answer.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use dashu_int::{IBig, UBig};
use hashbrown::HashTable;
use parking_lot::Mutex;

use super::stage::StageId;
use super::view::{View, ViewId};
use super::{HASHER, Store, grow_stack};
use crate::model::Integers;
use crate::model::{Action, Belief, Index, State};
use crate::number::Exact;
use crate::number::{add_product, words};
use crate::solver::budget::Meter;
use crate::solver::float::raised;
use crate::solver::lanes::WIDTH;

/// A stored plan or, without storing anything, the plan that repeats one action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlanId(u32);

impl PlanId {
    /// Above every stored plan's index, with room left for the most actions.
    const FIRST_REPEAT: u32 = u32::MAX - (1 << 24);

    pub fn repeat(action: usize) -> Self {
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
    gains: OnceLock<Box<[IBig]>>,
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

    /// The exact gain of a plan in each state of its face, at its stage's scale. `None` when the meter runs out.
    ///
    /// Only plans that were proved optimal come here, and those never refer to a repeat.
    pub fn plan_gains(&self, plan: PlanId, meter: &mut Meter<'_>) -> Option<&[IBig]> {
        let plan = self.plan(plan);
        if plan.gains.get().is_none() {
            let gains = grow_stack(|| self.back_up_gains(plan, meter))?;
            plan.gains.get_or_init(|| gains);
        }
        plan.gains.get().map(|gains| &**gains)
    }

    fn back_up_gains(&self, plan: &Plan, meter: &mut Meter<'_>) -> Option<Box<[IBig]>> {
        let (model, integers) = (self.model, self.integers(meter)?);
        let (view, action) = (self.view(plan.view), plan.action as usize);
        let states = self.face(view.face).states.iter().map(|state| State::new(*state as usize));
        if view.stage == StageId::END {
            let gains = model.terminal_gains().get(action);
            return Some(
                states
                    .map(|state| gains.map_or(IBig::ZERO, |gains| integers.whole(&gains[state.position()])))
                    .collect(),
            );
        }
        // Checked on the way down too, or each caller that unwinds would walk to the bottom again.
        if meter.exhausted() {
            return None;
        }
        let successors =
            plan.successors.iter().map(|next| self.plan_gains(*next, meter)).collect::<Option<Vec<_>>>()?;
        if meter.exhausted() {
            return None;
        }
        let (step, scale) = (self.step(view.face, action, meter), self.scale(view.stage, integers, meter));
        let product_ticks = 12 + 2 * words(scale);
        let mut observed = Vec::new();
        if plan.branches {
            observed.resize(step.pooled.states.len(), IBig::ZERO);
            for (outcome, gains) in self.outcomes(step, action, true, meter).iter().zip(&successors) {
                for (((at, _), count), gain) in outcome.likelihoods.iter().zip(&outcome.counts).zip(*gains) {
                    let sum = &mut observed[*at as usize];
                    *sum = add_product(std::mem::take(sum), gain, count);
                }
                meter.charge(gains.len() * product_ticks);
            }
            for (sum, state) in observed.iter_mut().zip(step.pooled.states.iter()) {
                let total = model.emission(Action::new(action), State::new(*state as usize)).total();
                if *total != integers.emissions {
                    *sum *= &integers.emissions / total;
                }
            }
        } else if self.stage(view.stage).sees() && !integers.emissions.is_one() {
            observed.extend(successors[0].iter().map(|gain| gain * &integers.emissions));
        }
        let reached = if observed.is_empty() { successors[0] } else { &observed };
        meter.charge((2 * step.size() + states.len()) * product_ticks);
        meter.hold(states.len() * 8 * (words(scale) + words(&integers.rewards) + 4));
        let next = |state: State| &reached[step.position(state.position())];
        Some(states.map(|state| integers.backup(model, (state, Action::new(action)), scale, next)).collect())
    }

    fn scale(&self, stage: StageId, integers: &Integers, meter: &mut Meter<'_>) -> &UBig {
        let stage = self.stage(stage);
        stage.scale.get_or_init(|| {
            // The successors were evaluated first, so this looks back one stage at most.
            let scale = self.scale(stage.next, integers, meter) * integers.growth(self.model, stage.sees());
            meter.hold(8 * words(&scale));
            scale
        })
    }

    /// The exact gain of a plan at a belief on its face.
    pub fn plan_value(&self, plan: PlanId, belief: &Belief, meter: &mut Meter<'_>) -> Option<Exact> {
        let sum = weigh(self.plan_gains(plan, meter)?, belief);
        let integers = self.integers(meter)?;
        let scale = self.scale(self.view(self.plan(plan).view).stage, integers, meter);
        Some(Exact::from_parts(sum, scale * &integers.rewards * belief.total()))
    }
}

/// The product of a vector on a face with the weights of a belief on that face.
pub fn weigh(gains: &[IBig], belief: &Belief) -> IBig {
    gains.iter().zip(belief.weights()).fold(IBig::ZERO, |sum, (gain, (_, weight))| add_product(sum, gain, weight))
}
