//! From bounds on costs to the values that users see.

use super::*;

/// An exact belief at a stage. The bounds at its node stay good while tables are raised.
pub type Root = Sealed<Question>;

pub struct Question {
    pub belief: Arc<Belief>,
    pub stage: StageKey,
    pub(super) id: u64,
    pub(super) stage_id: u64,
    pub(super) ceiling: OnceLock<Value>,
}

/// The gain of one action at one belief and stage: exact, or an enclosure.
pub type Answer = Sealed<(Arc<Belief>, StageKey, usize, Value)>;

impl Answer {
    /// The range of the rewards.
    pub fn without_search(model: &Model, belief: &Arc<Belief>, stage: StageKey) -> Vec<Self> {
        let gain = shortened(Range::of(model).of_any_policy(model, stage.0));
        (0..model.actions().count()).map(|action| Sealed((belief.clone(), stage, action, gain.clone()))).collect()
    }

    /// What two answers to one question prove together.
    pub fn meet(&self, other: &Self) -> Self {
        let (ours, theirs) = (&self.0.3, other.gain(&self.0.0, self.0.1, self.0.2));
        let (lower, upper) = ((&ours.lower).max(&theirs.lower), (&ours.upper).min(&theirs.upper));
        require(lower <= upper, "a lower bound is above its upper bound");
        Sealed((self.0.0.clone(), self.0.1, self.0.2, Value::between(lower.clone(), upper.clone())))
    }

    /// The same, with decimals for bounds.
    pub fn shortened(self) -> Self {
        Sealed((self.0.0, self.0.1, self.0.2, shortened(self.0.3)))
    }

    /// The gain, for whoever asks the question that this answers.
    pub fn gain(&self, belief: &Belief, stage: StageKey, action: usize) -> &Value {
        require((&*self.0.0, self.0.1, self.0.2) == (belief, stage, action), "an answer is to another question");
        &self.0.3
    }
}

impl Root {
    pub(super) fn new(belief: Arc<Belief>, stage: StageKey, stage_id: u64) -> Self {
        Sealed(Question { belief, stage, id: fresh_ids(1), stage_id, ceiling: OnceLock::new() })
    }

    /// The gain of an action whose cost is from `least` to `most`, and which may be known to be `exact`.
    pub(super) fn answer(
        &self,
        (model, costs): (&Model, &Costs),
        action: usize,
        (least, most): (f64, f64),
        exact: Option<Exact>,
    ) -> Answer {
        require(least <= most, "a lower bound is above its upper bound");
        let ceiling = self.ceiling.get_or_init(|| costs.ceiling(model, &self.belief, self.stage.0));
        let gain = if let Some(exact) = exact.map(Value::point) {
            // The floats and the whole numbers took separate ways here, so each checks the other.
            let (cost, rounding) = (ceiling.minus(&exact), Rounding::new(model, 0));
            let [low, high] = [&cost.lower, &cost.upper].map(|cost| scaled(cost, costs.unit));
            let agrees = cost.upper >= Exact::ZERO && rounding.below(low) <= most && rounding.above(high) >= least;
            require(agrees, "an exact value is outside its own bounds");
            exact
        } else {
            let unit = Exact::from(UBig::ONE << costs.unit.unsigned_abs()).pow(costs.unit.signum());
            shortened(ceiling.minus(&Value::between(exact_float(least), exact_float(most)).weighted(&unit)))
        };
        Sealed((self.belief.clone(), self.stage, action, gain))
    }
}

impl Kernel<'_> {
    pub fn root(&self, belief: Arc<Belief>, stage: StageKey) -> Root {
        Root::new(belief, stage, self.stages[self.positions[&stage]].id)
    }

    pub(super) fn stage_of(&self, root: &Root) -> usize {
        require(self.stages[self.positions[&root.stage]].id == root.stage_id, "a belief is from another kernel");
        self.positions[&root.stage]
    }

    /// Encloses an action's gain between a `bound` and a `plan` that begins with it. Lean: `follows_sound`.
    pub fn enclose(&self, root: &Root, bound: &Bound, plan: PlanId, meter: &mut Meter<'_>) -> Answer {
        let action = self.plans.get(plan).action;
        require((bound.node, bound.action) == (root.id, Some(action as u32)), "a plan is for another action");
        let known = bound.solution.filter(|(optimal, _)| *optimal == plan).map(|(_, upper)| upper);
        let most = known.unwrap_or_else(|| self.rounding.above(self.node(root, meter).plan_cost(plan, meter)));
        root.answer((self.model, &self.costs), action, (bound.lower, most), None)
    }

    /// The exact gain of an action that is solved. `None` when it is not, or a limit leaves no room.
    /// Lean: `follows_sound`.
    pub fn evaluate(&self, root: &Root, bound: &Bound, meter: &mut Meter<'_>) -> Option<Answer> {
        require(bound.node == root.id && self.stage_of(root) > 0, "a bound is about another belief");
        let ((plan, most), action, integers) = (bound.solution?, bound.action? as usize, self.plans.integers(meter)?);
        let numerator = weigh(self.plans.gains(plan, meter)?, &root.belief);
        let denominator = self.plans.scale(root.stage, integers) * &integers.rewards * root.belief.total();
        meter.budget.reserve_for_reduction(gcd_ticks(&denominator)).then(|| meter.charge(gcd_ticks(&denominator)))?;
        let exact = Exact::from_parts(numerator, denominator);
        Some(root.answer((self.model, &self.costs), action, (bound.lower, most), Some(exact)))
    }
}

/// Moves each bound of an enclosure outward to a decimal, by at most a ten-thousandth of the width.
fn shortened(value: Value) -> Value {
    let width = value.width();
    let bits = width.denominator().bit_len() as isize - width.numerator().bit_len() as isize + 1;
    if value.is_exact() { value } else { value.rounded_outward((bits * 31 / 100 + 5).max(0) as usize) }
}
