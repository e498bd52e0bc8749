//! A plan's exact gains: a whole number for each state of its face, over its stage's scale.
//!
//! Only plans that were proved optimal come here, and those never refer to a repeat.

use dashu_int::{IBig, UBig};

use super::plan::{Plan, PlanId};
use super::stage::StageId;
use super::{Store, grow_stack};
use crate::model::{Action, Belief, Index, Integers, State};
use crate::number::{Exact, add_product, gcd_ticks, words};
use crate::solver::budget::{Budget, Meter};

impl Store<'_> {
    /// The gains of a plan, which are kept with those of all that follow it. `None` when the meter runs out.
    pub fn plan_gains(&self, id: PlanId, meter: &mut Meter<'_>) -> Option<&[IBig]> {
        let plan = self.plan(id);
        if !plan.is_evaluated() {
            let gains = grow_stack(|| self.find_gains(plan, meter))?;
            self.keep_gains(id, gains, meter);
        }
        plan.gains.get().map(|gains| &**gains)
    }

    pub fn keep_gains(&self, plan: PlanId, gains: Box<[IBig]>, meter: &mut Meter<'_>) {
        meter.hold(gains.iter().map(|gain| size_of_val(gain.as_sign_words().1) + 40).sum());
        self.plan(plan).gains.get_or_init(|| gains);
    }

    fn find_gains(&self, plan: &Plan, meter: &mut Meter<'_>) -> Option<Box<[IBig]>> {
        let (integers, view) = (self.integers(meter)?, self.view(plan.view));
        if view.stage == StageId::END {
            let gains = self.model.terminal_gains().get(plan.action as usize);
            let gain = |state: &u32| gains.map_or(IBig::ZERO, |gains| integers.whole(&gains[*state as usize]));
            return Some(self.face(view.face).states.iter().map(gain).collect());
        }
        // Checked on the way down too, or each caller that unwinds would walk to the bottom again.
        if meter.exhausted() {
            return None;
        }
        let successors =
            plan.successors.iter().map(|next| self.plan_gains(*next, meter)).collect::<Option<Vec<_>>>()?;
        let scale = self.scale(view.stage, integers, meter);
        (!meter.exhausted()).then(|| self.back_up_gains(plan, &successors, (integers, scale), meter))
    }

    /// The gains of a plan with a step left, from those of its `successors`. They are linear in those and `scale`.
    pub fn back_up_gains(
        &self,
        plan: &Plan,
        successors: &[&[IBig]],
        (integers, scale): (&Integers, &UBig),
        meter: &mut Meter<'_>,
    ) -> Box<[IBig]> {
        let (model, view, action) = (self.model, self.view(plan.view), plan.action as usize);
        let states = self.face(view.face).states.iter().map(|state| State::new(*state as usize));
        let step = self.step(view.face, action, meter);
        let product_ticks = 12 + 2 * words(scale) * words(&integers.transitions).max(words(&integers.emissions));
        let mut observed = Vec::new();
        if plan.branches {
            observed.resize(step.pooled.states.len(), IBig::ZERO);
            for (outcome, gains) in self.outcomes(step, action, true, meter).iter().zip(successors) {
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
        let next = |state: State| &reached[step.position(state.position())];
        states.map(|state| integers.backup(model, (state, Action::new(action)), scale, next)).collect()
    }

    pub fn scale(&self, stage: StageId, integers: &Integers, meter: &mut Meter<'_>) -> &UBig {
        self.stage(stage).scale.get_or_init(|| {
            let (mut later, mut growth) = (self.stage(stage), UBig::ONE);
            let scale = loop {
                growth *= integers.growth(self.model, later.sees());
                later = self.stage(later.next);
                if let Some(scale) = later.scale.get() {
                    break scale * growth;
                }
            };
            meter.hold(8 * words(&scale));
            scale
        })
    }

    /// The exact gain of a plan at a belief on its face. `None` when a limit leaves no room for that.
    pub fn plan_value(&self, plan: PlanId, belief: &Belief, budget: &Budget, meter: &mut Meter<'_>) -> Option<Exact> {
        let sum = weigh(self.plan_gains(plan, meter)?, belief);
        let integers = self.integers(meter)?;
        let scale = self.scale(self.stage_of(plan), integers, meter);
        let denominator = scale * &integers.rewards * belief.total();
        let ticks = gcd_ticks(&denominator);
        budget.reserve_for_reduction(ticks).then(|| {
            meter.charge(ticks);
            Exact::from_parts(sum, denominator)
        })
    }
}

/// The product of a vector on a face with the weights of a belief on that face.
pub fn weigh(gains: &[IBig], belief: &Belief) -> IBig {
    gains.iter().zip(belief.weights()).fold(IBig::ZERO, |sum, (gain, (_, weight))| add_product(sum, gain, weight))
}
