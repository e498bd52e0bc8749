//! Plans that are best at every belief on their support, so that no search is needed.

use super::*;

/// A plan that is the best of those with its first action, at every belief on its support.
pub type Linear = Sealed<Dominance>;

#[derive(Clone)]
pub struct Dominance {
    pub plan: PlanId,
    pub action: usize,
    pub(super) stage: u64,
    pub(super) support: u32,
    /// For each action, whether the plan is at least as good in every state. Empty until that is asked.
    pub outdone: Box<[bool]>,
}

impl Linear {
    #[inline]
    pub fn outdoes(&self, action: usize) -> bool {
        action == self.action || self.outdone.get(action) == Some(&true)
    }

    /// Solves its action at any node on its stage and support. Lean: `optimal_backup`.
    pub fn solve(&self, node: &Node<'_>, meter: &mut Meter<'_>) -> Bound {
        self.require_at(node.stage, node.support);
        node.solved(Some(self.action), self.plan, Term::TABLE, meter)
    }

    #[inline]
    pub(super) fn require_at(&self, stage: &Stage, support: u32) {
        require((self.stage, self.support) == (stage.id, support), "a plan is for another stage or support");
    }
}

impl Kernel<'_> {
    /// A plan is linear if each of its `successors` outdoes every action. Lean: `optimal_backup`.
    pub fn linear(&self, id: PlanId, successors: &[&Linear], meter: &mut Meter<'_>) -> Linear {
        let (plan, stage) = (self.plans.get(id), &self.stages[self.positions[&self.plans.get(id).stage]]);
        if plan.stage.0 > 0 {
            let branches = successors.len() > 1 && plan.stage.1 == 0;
            let (outcomes, next) =
                (self.dynamics().outcomes(plan.support, plan.action, branches, meter).1, &self.stages[stage.next]);
            require(outcomes.len() == successors.len(), "an outcome has no plan");
            outcomes.iter().zip(successors).for_each(|(outcome, own)| own.require_at(next, outcome.support));
            require(successors.iter().all(|own| (0..next.table.count).all(|a| own.outdoes(a))), "a plan has a rival");
        }
        let fits = successors.iter().map(|next| &next.plan).eq(&plan.successors);
        require(fits && plan.action < stage.table.count, "a plan has other successors");
        Sealed(Dominance { plan: id, action: plan.action, stage: stage.id, support: plan.support, outdone: [].into() })
    }

    /// Finds the actions that a linear plan outdoes: by the table or, where that is too close to tell, by the exact
    /// gains of the action's own linear plan, which `rival` may know. `None` when the meter runs out.
    /// Lean: `q_le_of_corners`.
    pub fn outdo<'r, 'b>(
        &self,
        ours: &Linear,
        meter: &mut Meter<'b>,
        mut rival: impl FnMut(usize, &mut Meter<'b>) -> Option<Option<&'r Linear>>,
    ) -> Option<Linear> {
        let (stage, rounding) = (&self.stages[self.positions[&self.plans.get(ours.plan).stage]], self.rounding);
        ours.require_at(stage, self.plans.get(ours.plan).support);
        let costs = self.alpha_vector(ours.plan, meter).iter().zip(self.dynamics().states(ours.support).iter());
        let outdoes = |action: usize| {
            meter.charge(2 * costs.len());
            let mut pairs = costs.clone().map(|(cost, state)| (*cost, stage.table.get(action, *state as usize)));
            let is_clear = |(cost, bound)| cost == 0.0 || rounding.above(cost) <= rounding.below(bound);
            if action == ours.action || pairs.clone().all(is_clear) {
                return Some(true);
            }
            let is_close = pairs.all(|(cost, bound)| rounding.below(cost) <= rounding.above(bound));
            let Some(theirs) = (if is_close { rival(action, meter)? } else { None }) else { return Some(false) };
            theirs.require_at(stage, ours.support);
            let (our_gains, their_gains) = (self.plans.gains(ours.plan, meter)?, self.plans.gains(theirs.plan, meter)?);
            Some(theirs.action == action && our_gains.iter().zip(their_gains).all(|(ours, theirs)| ours >= theirs))
        };
        Some(Sealed(Dominance { outdone: (0..stage.table.count).map(outdoes).collect::<Option<_>>()?, ..ours.0 }))
    }
}
