//! Plans: policies as a graph, with a node for each stage and support, and their exact α-vectors.
//!
//! An α-vector is kept as whole numbers over the rewards' common denominator times its stage's scale. That has
//! a factor for each step whose probabilities bear on a gain.

use std::sync::OnceLock;

use dashu_int::{IBig, UBig};
use hashbrown::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;

use super::{StageKey, after};
use crate::budget::Meter;
use crate::dynamics::Dynamics;
use crate::model::{Action, Belief, Index, Integers, State};
use crate::number::{add_product, words};

/// Gains have digits in proportion to the steps left, so only one stage's in this many are kept, and the top ones.
pub const KEPT_STAGES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlanId(pub u32);

pub struct Plan<T> {
    pub stage: StageKey,
    pub support: u32,
    /// At the end, a terminal vector.
    pub action: usize,
    /// One for each outcome, or one that is followed whatever is observed.
    pub successors: Box<[PlanId]>,
    /// Whatever else the owner keeps about it.
    pub extra: T,
    gains: OnceLock<Box<[IBig]>>,
}

pub struct Plans<'m, T> {
    pub dynamics: Dynamics<'m>,
    plans: boxcar::Vec<Plan<T>>,
    integers: OnceLock<Integers>,
    scales: Mutex<HashMap<StageKey, UBig>>,
}

impl<'m, T: Default> Plans<'m, T> {
    pub fn new(dynamics: Dynamics<'m>) -> Self {
        Self { dynamics, plans: boxcar::Vec::new(), integers: OnceLock::new(), scales: Mutex::default() }
    }

    #[inline]
    pub fn get(&self, plan: PlanId) -> &Plan<T> {
        &self.plans[plan.0 as usize]
    }

    /// Adds any plan at all. The kernel checks that its successors fit before it relies on it.
    pub fn add(
        &self,
        stage: StageKey,
        support: u32,
        action: usize,
        successors: &[PlanId],
        meter: &mut Meter<'_>,
    ) -> PlanId {
        meter.hold(size_of::<Plan<T>>() + size_of_val(successors) + 32);
        let (successors, (extra, gains)) = (successors.into(), Default::default());
        PlanId(self.plans.push(Plan { stage, support, action, successors, extra, gains }) as u32)
    }

    /// The model over common denominators. `None` when the meter runs out.
    pub fn integers(&self, meter: &mut Meter<'_>) -> Option<&Integers> {
        self.integers.get().or_else(|| {
            let integers = Integers::new(self.dynamics.model, |common| meter.spend(40 * words(common)).ok_or(()));
            integers.ok().map(|integers| self.integers.get_or_init(|| integers))
        })
    }

    /// The most steps left at which no probability bears on a gain. Without terminal values that includes the last.
    fn certain_steps(&self) -> usize {
        usize::from(self.dynamics.model.terminal_gains().is_empty())
    }

    pub fn scale(&self, (steps, blind): StageKey, integers: &Integers) -> UBig {
        let steps = steps.saturating_sub(self.certain_steps());
        let blind = blind.min(steps);
        let growth = |seen, steps| integers.growth(self.dynamics.model, seen).pow(steps);
        self.scales
            .lock()
            .entry((steps, blind))
            .or_insert_with(|| growth(false, blind) * growth(true, steps - blind))
            .clone()
    }

    /// The plans from `top` on whose gains are not known, a stage at a time.
    pub fn unvalued(&self, top: PlanId) -> Vec<Vec<PlanId>> {
        let is_unvalued = |plan: &PlanId| self.get(*plan).gains.get().is_none();
        let later = |layer: &Vec<PlanId>| {
            let reached = layer.iter().flat_map(|plan| &self.get(*plan).successors).copied();
            Some(reached.sorted_unstable().dedup().filter(is_unvalued).collect())
        };
        let first = Vec::from_iter(Some(top).filter(is_unvalued));
        std::iter::successors(Some(first), later).take_while(|layer| !layer.is_empty()).collect()
    }

    /// The exact gains of a plan whose successors are all on their outcomes' own stage and supports, as those of an
    /// optimal plan are. `None` when the meter runs out.
    pub fn gains(&self, top: PlanId, meter: &mut Meter<'_>) -> Option<&[IBig]> {
        let (integers, layers) = (self.integers(meter)?, self.unvalued(top));
        let (mut later, mut scale, mut last_stage) = (HashMap::<PlanId, Box<[IBig]>>::new(), None::<UBig>, None);
        for (depth, layer) in layers.into_iter().enumerate().rev() {
            let stage = self.get(layer[0]).stage;
            // A plan that breaks this rule must not spoil the gains that are kept for others.
            assert!(layer.iter().all(|plan| self.get(*plan).stage == stage));
            assert!(last_stage.replace(stage).is_none_or(|last| last == after(stage)));
            let grown = scale
                .take()
                .filter(|_| stage.0 > self.certain_steps())
                .map(|scale| scale * integers.growth(self.dynamics.model, stage.1 == 0));
            let own = &*scale.insert(grown.unwrap_or_else(|| self.scale(stage, integers)));
            let (mut now, mut bytes) = (HashMap::new(), 0);
            for (id, plan) in layer.into_iter().map(|id| (id, self.get(id))) {
                let next = plan.successors.iter().map(|id| &**self.get(*id).gains.get().unwrap_or_else(|| &later[id]));
                let gains = self.back_up_gains(plan, &next.collect_vec(), (integers, own), meter)?;
                let size = gains.len() * (40 + 8 * words(own));
                if depth < KEPT_STAGES || stage.0.is_multiple_of(KEPT_STAGES) {
                    meter.hold(plan.gains.set(gains).map_or(0, |()| size));
                } else {
                    bytes += 2 * size;
                    meter.budget.demand(bytes).then(|| now.insert(id, gains))?;
                }
            }
            later = now;
        }
        self.get(top).gains.get().map(|gains| &**gains)
    }

    fn back_up_gains(
        &self,
        plan: &Plan<T>,
        successors: &[&[IBig]],
        (integers, scale): (&Integers, &UBig),
        meter: &mut Meter<'_>,
    ) -> Option<Box<[IBig]>> {
        let (model, action) = (self.dynamics.model, Action::new(plan.action));
        let states = self.dynamics.states(plan.support).iter().map(|state| State::new(*state as usize));
        if plan.stage.0 == 0 {
            let gains = model.terminal_gains().get(plan.action);
            return Some(states.map(|s| gains.map_or_default(|gains| integers.whole(&gains[s.position()]))).collect());
        }
        if plan.stage.0 <= self.certain_steps() {
            meter.spend(12 * states.len() * words(&integers.rewards))?;
            return Some(states.map(|state| integers.whole(model.gain(state, action))).collect());
        }
        let (step, outcomes, _) = self.dynamics.outcomes(plan.support, plan.action, successors.len() > 1, meter);
        let (reached, branches) = (&*step.pooled.states, successors.len() > 1);
        let emission = |at: usize| model.emission(action, State::new(reached[at] as usize)).total();
        // A plan that ignores what it sees takes the emissions' denominator last, so that its sums stay short.
        let common = if branches || plan.stage.1 > 0 { &integers.transitions } else { &integers.steps };
        // The lengths of the gains that are summed, and of the weights in the sums.
        let later = words(scale).saturating_sub(words(common)) + 1;
        let rows = states.clone().map(|state| words(model.transition(state, action).total()));
        let row = rows.chain((0..reached.len()).filter(|_| branches).map(|at| words(emission(at)))).max().unwrap_or(1);
        let products = 2 * step.blocks.len() + successors.iter().map(|gains| gains.len()).sum::<usize>();
        meter.spend(products * (12 + 2 * later * row) + states.len() * (12 + 2 * (later + row) * words(common)))?;
        // Σ_o Z(o | s′) α_o(s′) in each state reached, over the emissions' common denominator.
        let mut observed = Vec::new();
        if branches {
            observed.resize(reached.len(), IBig::ZERO);
            for ((at, weight), gain) in
                outcomes.iter().zip(successors).flat_map(|(o, gains)| o.weights.iter().zip(*gains))
            {
                let sum = &mut observed[*at as usize];
                *sum = add_product(std::mem::take(sum), gain, weight);
            }
            for (at, sum) in observed.iter_mut().enumerate().filter(|(at, _)| *emission(*at) != integers.emissions) {
                *sum *= &integers.emissions / emission(at);
            }
        }
        let gains = if branches { &observed } else { successors[0] };
        let next = |state: State| &gains[reached.partition_point(|s| (*s as usize) < state.position())];
        Some(states.map(|state| integers.backup(model, (state, action), (scale, common), next)).collect())
    }
}

/// The product of a vector with the weights of a belief on the same support.
pub fn weigh(gains: &[IBig], belief: &Belief) -> IBig {
    gains.iter().zip(belief.weights()).fold(IBig::ZERO, |sum, (gain, (_, weight))| add_product(sum, gain, weight))
}
