//! The Bellman equation over bounds: C(b, a) = cost(b, a) + γ Σ_o P(o | b, a) C(b^{a,o}), and C(b) = min_a C(b, a).

use std::cmp::Ordering;

use super::*;

/// One action at one node, with a bound for each of its outcomes.
pub type Backup<'a> = Sealed<Branches<'a>>;

pub struct Branches<'a> {
    pub node: &'a Node<'a>,
    pub action: usize,
    pub branches: Vec<Branch<'a>>,
    pub weights: Vec<f64>,
    pub immediate: f64,
    next: &'a Stage,
    outcome_of: &'a [u32],
}

/// The belief after one outcome. Its weights and its bound carry its probability, `mass`.
pub struct Branch<'a> {
    pub outcome: &'a Outcome,
    pub mass: f64,
    /// The action that the table favours.
    pub leader: usize,
    pub bound: Bound,
    start: usize,
}

/// The actions at one node, with a bound for each, and the best that has been solved.
pub type Choice<'a> = Sealed<Actions<'a>>;

pub struct Actions<'a> {
    node: &'a Node<'a>,
    /// Infinite for an action that is known to be no better than `best`.
    pub lowers: Vec<f64>,
    /// The action that the table favours.
    pub leader: usize,
    best: Option<Bound>,
    terms: Vec<Term>,
}

impl<'a> Node<'a> {
    /// Finds the outcomes of `action`, and bounds each by the table. Lean: `bestInTable_sound`.
    pub fn expand(&'a self, action: usize, meter: &mut Meter<'_>) -> Backup<'a> {
        let (kernel, (steps, blind)) = (self.kernel, self.stage.key);
        require(steps > 0, "no action is taken at the end");
        let (step, outcomes, outcome_of) = kernel.dynamics().outcomes(self.support, action, blind == 0, meter);
        let (next, first, costs) = (&kernel.stages[self.stage.next], fresh_ids(outcomes.len()), kernel.costs.at(steps));
        let predicted = step.pooled.states.len().next_multiple_of(WIDTH);
        let mut weights = vec![0.0; predicted + outcomes.iter().map(|outcome| outcome.states.len()).sum::<usize>()];
        let (mut branches, (reached, rest)) = (Vec::with_capacity(outcomes.len()), weights.split_at_mut(predicted));
        kernel.simd.dispatch(
            #[inline(always)]
            || {
                step.predict(&self.weights, reached.as_chunks_mut().0);
                let mut start = 0;
                for (id, outcome) in (first..).zip(outcomes) {
                    let own = &mut rest[start..][..outcome.states.len()];
                    let mass = outcome.observe(reached, own);
                    let (least, leader) = next.table.least_product(&outcome.states, own);
                    let bound = Bound::new(id, None, kernel.rounding.below(least), Term::TABLE);
                    branches.push(Branch { outcome, mass, leader, bound, start: predicted + start });
                    start += own.len();
                }
            },
        );
        meter.charge(30 + 8 * outcomes.len() + weights.len() * (1 + next.table.blocks()) / 2 + step.blocks.len());
        let immediate = self.states.iter().zip(&self.weights).map(|(s, w)| w * costs.get(action, *s as usize)).sum();
        Sealed(Branches { node: self, action, branches, weights, immediate, next, outcome_of })
    }

    /// Starts a choice from the table's bounds. Lean: `tableBound_sound`.
    pub fn choice(&'a self, meter: &mut Meter<'_>) -> Choice<'a> {
        let (table, kernel) = (&self.stage.table, self.kernel);
        let mut lowers = Vec::with_capacity(table.blocks() * WIDTH);
        meter.charge(40 + self.weights.len() * (1 + table.blocks()));
        kernel.simd.dispatch(
            #[inline(always)]
            || {
                for block in 0..table.blocks() {
                    let products = table.products(block, &self.weights, |at| self.states[at] as usize);
                    lowers.extend(products.map(|product| kernel.rounding.below(product)));
                }
            },
        );
        lowers.truncate(table.count);
        let leader = (1..table.count).fold(0, |best, action| if lowers[action] < lowers[best] { action } else { best });
        let terms = vec![Term::TABLE; if kernel.recorder.is_on { table.count } else { 0 }];
        Sealed(Actions { node: self, lowers, leader, best: None, terms })
    }
}

impl<'a> Backup<'a> {
    #[inline]
    pub fn weights_of(&self, branch: usize) -> &[f64] {
        &self.weights[self.branches[branch].start..][..self.branches[branch].outcome.states.len()]
    }

    /// The node after one outcome. `None` when it needs its exact belief, and the meter runs out.
    pub fn child(&self, branch: usize, meter: &mut Meter<'_>) -> Option<Node<'a>> {
        let (Branch { outcome, mass, bound, .. }, kernel) = (&self.branches[branch], self.node.kernel);
        let scale = 1.0 / mass;
        let weights = self.weights_of(branch).iter().map(|weight| weight * scale).collect();
        let mut child = Sealed(kernel.place(!bound.node, self.next, outcome.support, weights));
        child.0.origin = Some((self.node, self.action, outcome));
        // Bayes' rule would magnify a weight that was raised.
        if self.node.faint || kernel.dynamics().faint || child.weights.iter().any(|weight| *weight <= TINY) {
            let belief = child.belief(meter)?.clone();
            child.round(&belief);
        }
        Some(child)
    }

    /// Takes in a bound at the node after one outcome. Lean: `v_sublinear`.
    pub fn absorb(&mut self, branch: usize, Sealed(found): Bound) {
        let (Branch { mass, bound, .. }, rounding) = (&mut self.0.branches[branch], self.0.node.kernel.rounding);
        let solution = found.solution.map(|(plan, upper)| (plan, rounding.above(upper * *mass)));
        bound.raise(Sealed(Claim { node: !found.node, lower: rounding.below(found.lower * *mass), solution, ..found }));
    }

    /// Solves an outcome, if a linear plan is no worse there than any action's table. Lean: `optimal_of_actions`.
    #[inline]
    pub fn settle(&mut self, branch: usize, linear: &Linear, meter: &mut Meter<'_>) -> bool {
        let (kernel, table, outcome) = (self.node.kernel, &self.next.table, self.branches[branch].outcome);
        linear.require_at(self.next, outcome.support);
        let (weights, rounding) = (self.weights_of(branch), kernel.rounding);
        let cost = dot(kernel.alpha_vector(linear.plan, meter), weights);
        let (upper, mut is_settled) = (rounding.above(cost), true);
        meter.charge(10 + weights.len() * table.blocks() / 2);
        kernel.simd.dispatch(
            #[inline(always)]
            || {
                for block in 0..table.blocks() {
                    let lowers = table.products(block, weights, |at| outcome.states[at] as usize);
                    let mut each = lowers.map(|lower| rounding.below(lower)).into_iter().zip(block * WIDTH..);
                    is_settled &= each.all(|(lower, action)| lower >= upper || linear.outdoes(action));
                }
            },
        );
        let bound = &mut self.0.branches[branch].bound.0;
        if is_settled {
            (bound.lower, bound.solution, bound.term) = (rounding.below(cost), Some((linear.plan, upper)), Term::TABLE);
        }
        is_settled
    }

    /// C(b, a) = cost(b, a) + γ Σ_o P(o | b, a) C(b^{a,o}), where each of `later` carries its probability.
    /// Lean: `cost_succ`.
    #[inline]
    fn total(&self, later: impl Iterator<Item = f64>) -> f64 {
        self.immediate + self.node.kernel.dynamics().discount * later.sum::<f64>()
    }

    #[inline]
    pub fn lower(&self) -> f64 {
        self.node.kernel.rounding.below(self.total(self.branches.iter().map(|branch| branch.bound.lower)))
    }

    /// The action's bound. Lean: `actionBound_sound`.
    pub fn bound(&self) -> Bound {
        let term = self.node.kernel.recorder.outcomes(self.outcome_of, |outcome| &self.branches[outcome].bound.term);
        Bound::new(self.node.id, Some(self.action), self.lower(), term)
    }

    /// Solves the action, by the plan that goes on optimally after every outcome. Lean: `optimal_backup`.
    pub fn solve(&self, id: PlanId) -> Bound {
        let (node, plan) = (self.node, self.node.kernel.plans.get(id));
        let solutions = self.branches.iter().map_while(|branch| branch.bound.solution);
        require((plan.stage, plan.support, plan.action) == (node.stage.key, node.support, self.action), "another plan");
        let is_optimal = solutions.clone().map(|(plan, _)| plan).eq(plan.successors.iter().copied());
        require(is_optimal && plan.successors.len() == self.branches.len(), "a plan's successors are not optimal");
        let upper = node.kernel.rounding.above(self.total(solutions.map(|(_, upper)| upper)));
        self.bound().with(Some((id, upper)))
    }
}

impl Choice<'_> {
    /// Takes in a bound on one action. Of two solved actions it keeps the better, and of equals the first, so that
    /// plans repeat. `None` when the meter runs out. Lean: `optimal_of_actions`.
    pub fn offer(&mut self, mut new: Bound, meter: &mut Meter<'_>) -> Option<()> {
        require(new.node == self.node.id, "a bound is about another belief");
        let (action, node) = (new.action.expect("the bound is on one action") as usize, self.node);
        let (lower, term) = (new.solution.map_or(new.lower, |_| f64::INFINITY), std::mem::take(&mut new.0.term));
        if let Some((plan, upper)) = new.solution {
            let old = self.best.as_ref().unwrap_or(&new);
            let (old_plan, old_upper) = old.solution.expect("the best action is solved");
            let order = if plan == old_plan || upper < old.lower || old_upper < new.lower {
                old_upper.total_cmp(&upper)
            } else {
                let (ours, theirs) = (node.kernel.plans.gains(plan, meter)?, node.kernel.plans.gains(old_plan, meter)?);
                // Every weight is positive, so the belief matters only when the states disagree.
                let mut orders = ours.iter().zip(theirs).map(|(ours, theirs)| ours.cmp(theirs)).filter(|o| o.is_ne());
                let first = orders.next().unwrap_or(Ordering::Equal);
                let belief = if orders.all(|order| order == first) { None } else { Some(node.belief(meter)?) };
                belief.map_or(first, |belief| weigh(ours, belief).cmp(&weigh(theirs, belief)))
            };
            let mut best = if order.then(old.action.cmp(&new.action)).is_gt() { new } else { old.clone() };
            best.0.solution = best.solution.map(|(plan, _)| (plan, upper.min(old_upper)));
            self.0.best = Some(best);
        }
        self.note(action, lower, term);
        Some(())
    }

    /// Takes in a linear plan, which also rules out the actions that it outdoes. Lean: `q_le_of_corners`.
    pub fn offer_linear(&mut self, linear: &Linear, meter: &mut Meter<'_>) -> Option<()> {
        self.offer(linear.solve(self.node, meter), meter)?;
        let outdone = linear.outdone.iter().enumerate().filter(|(_, is_outdone)| **is_outdone);
        outdone.for_each(|(action, _)| self.note(action, f64::INFINITY, Term::TABLE));
        Some(())
    }

    fn note(&mut self, action: usize, lower: f64, term: Term) {
        if lower > self.lowers[action] {
            self.0.lowers[action] = lower;
            if let Some(own) = self.0.terms.get_mut(action) {
                *own = term;
            }
        }
    }

    /// An upper bound on the cost of the best action that has been solved.
    pub fn upper(&self) -> f64 {
        self.best.as_ref().and_then(|best| best.solution).map_or(f64::INFINITY, |(_, upper)| upper)
    }

    /// The best plan, if it costs nothing, or no more than any action's bound. Lean: `optimal_of_actions`.
    pub fn solution(&self, meter: &mut Meter<'_>) -> Option<(PlanId, f64)> {
        let (lower, (plan, upper)) = (self.best.as_ref()?.lower, self.best.as_ref()?.solution?);
        let mut is_free = || self.node.kernel.alpha_vector(plan, meter).iter().all(|cost| *cost == 0.0);
        (self.lowers.iter().all(|other| *other >= upper) || lower == 0.0 && is_free()).then_some((plan, upper))
    }

    /// C(b) = min_a C(b, a). Lean: `valueBound_sound`.
    pub fn bound(&self, meter: &mut Meter<'_>) -> Bound {
        let lower = self.lowers.iter().copied().fold(self.best.as_ref().map_or(f64::MAX, |best| best.lower), lesser);
        Bound::new(self.node.id, None, lower, self.node.kernel.recorder.actions(&self.terms)).with(self.solution(meter))
    }
}
