//! What a plan costs, which bounds the least cost from above. Lean: `planValues_sound`.

use super::*;

/// A plan's α-vector: its cost in each state of its support. That is zero only where the exact cost is.
#[derive(Default)]
pub struct AlphaVector(OnceLock<Box<[f64]>>);

impl Kernel<'_> {
    #[inline]
    pub fn alpha_vector(&self, plan: PlanId, meter: &mut Meter<'_>) -> &[f64] {
        let plan = self.plans.get(plan);
        plan.extra.0.get_or_init(|| grow_stack(|| self.back_up(plan, meter)))
    }

    fn back_up(&self, plan: &Plan<AlphaVector>, meter: &mut Meter<'_>) -> Box<[f64]> {
        let (dynamics, (steps, blind)) = (self.dynamics(), plan.stage);
        let (states, immediate) = (dynamics.states(plan.support), self.costs.at(steps));
        require(steps <= self.costs.horizon && plan.action < immediate.count, "a plan has no such stage or action");
        let mut future = vec![0.0; states.len()];
        if steps > 0 {
            let branches = plan.successors.len() > 1 && blind == 0;
            let (step, outcomes, _) = dynamics.outcomes(plan.support, plan.action, branches, meter);
            require(outcomes.len() == plan.successors.len(), "a plan has no successor for some outcome");
            let mut reached = vec![[0.0; WIDTH]; step.pooled.states.len().div_ceil(WIDTH)];
            for (outcome, next) in outcomes.iter().zip(&plan.successors) {
                let costs = self.costs_at(*next, after(plan.stage), (outcome.support, &outcome.states), meter);
                for ((at, likelihood), cost) in outcome.likelihoods.iter().zip(costs) {
                    reached.as_flattened_mut()[*at as usize] += likelihood * cost;
                }
            }
            step.expect(&reached, &mut future);
            meter.charge(4 * step.blocks.len());
        }
        meter.hold(8 * states.len() + 16);
        let each = future.into_iter().zip(states.iter());
        each.map(|(later, s)| raised(immediate.get(plan.action, *s as usize) + dynamics.discount * later)).collect()
    }

    /// A plan's costs on a support. It may be blind for longer than it has to be, and be defined in every state.
    pub(super) fn costs_at<'k>(
        &'k self,
        id: PlanId,
        (steps, blind): StageKey,
        (support, states): (u32, &'k [u32]),
        meter: &mut Meter<'_>,
    ) -> impl Iterator<Item = f64> + use<'k> {
        let (plan, is_own) = (self.plans.get(id), self.plans.get(id).support == support);
        require(plan.stage.0 == steps && plan.stage.1 >= blind, "a plan is for another stage");
        let costs = self.alpha_vector(id, meter);
        require(is_own || costs.len() == self.model.states().count(), "a plan lacks a state");
        meter.charge(20 + states.len());
        states.iter().enumerate().map(move |(own, state)| costs[if is_own { own } else { *state as usize }])
    }
}

impl Node<'_> {
    pub(super) fn plan_cost(&self, plan: PlanId, meter: &mut Meter<'_>) -> f64 {
        let costs = self.kernel.costs_at(plan, self.stage.key, (self.support, self.states), meter);
        costs.zip(&self.weights).map(|(cost, weight)| cost * weight).sum()
    }

    /// The bound of a plan that a rule has found to be optimal, or optimal for one action.
    pub(super) fn solved(&self, action: Option<usize>, plan: PlanId, term: Term, meter: &mut Meter<'_>) -> Bound {
        let (cost, rounding) = (self.plan_cost(plan, meter), self.kernel.rounding);
        Bound::new(self.id, action, rounding.below(cost), term).with(Some((plan, rounding.above(cost))))
    }
}
