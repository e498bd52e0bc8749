//! EV|PI over a horizon: the mean value of the same problem when the state is seen, by value iteration.
//!
//! A stage's values are integers over one denominator, so no step needs a gcd. They lengthen at each stage, and the
//! cost grows with the square of the horizon. If a limit stops the iteration, MacQueen's bounds enclose the rest: when
//! one stage adds between a and b at every state, the next adds between γa and γb.

use dashu_base::{BitTest, DivEuclid};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::{Budget, heap_bytes};
use crate::model::{Belief, Index};
use crate::number::{Exact, Value, words};
use crate::solver::{Range, Solver, Stop};

/// V^MDP of each state with so many steps left, over one denominator.
struct Stage {
    steps: usize,
    numerators: Vec<IBig>,
    denominator: UBig,
}

/// Σ b(s) V^MDP_h(s) as a gain, and the limit that left it unfinished.
pub(super) fn seeing_the_state(
    solver: &Solver,
    mut budget: Budget,
    belief: &Belief,
    horizon: usize,
) -> (Value, Option<Stop>) {
    let model = solver.model();
    let mut stages = Vec::new();
    let stop = iterate(solver, &mut budget, horizon, &mut stages).err();
    let value = match &stages[..] {
        [.., last] if last.steps == horizon => {
            let (numerator, denominator) = last.mean(belief);
            Value::point(Exact::from_parts(numerator, denominator))
        }
        [before, last] => {
            let next_gain = last.less(before).weighted(model.exact_discount());
            let (fewest, most) = discounted_count(model.exact_discount(), horizon - last.steps);
            let (short, long) = (next_gain.weighted(&fewest), next_gain.weighted(&most));
            let rest = Value::between(short.lower.min(long.lower), short.upper.max(long.upper));
            let (numerator, denominator) = last.mean(belief);
            enclose(numerator.clone(), numerator, &denominator).plus(&rest)
        }
        _ => Range::of(model).of_any_policy(model, horizon),
    };
    let stop = stop.filter(|_| !value.is_exact());
    (value, stop)
}

/// Leaves the last two stages in `stages`, even if a limit stops it.
fn iterate(solver: &Solver, budget: &mut Budget, horizon: usize, stages: &mut Vec<Stage>) -> Result<(), Stop> {
    let model = solver.model();
    let zero = Exact::ZERO;
    let terminal = |state: usize| model.terminal_gains().iter().map(|vector| &vector[state]).max();
    let terminal = (0..model.states().count()).map(|state| terminal(state).unwrap_or(&zero)).collect_vec();
    let integers = budget.integers(solver)?;
    let stage_bytes = |denominator: &UBig| terminal.len() * heap_bytes(words(denominator));

    budget.hold(solver, stage_bytes(&integers.rewards))?;
    let numerators = terminal.iter().map(|value| integers.whole(value)).collect();
    stages.push(Stage { steps: 0, numerators, denominator: integers.rewards.clone() });
    let (growth, mut scale) = (integers.growth(model, false), UBig::ONE);
    for steps in 1..=horizon {
        scale *= &growth;
        let (later, denominator) = (&stages[stages.len() - 1].numerators, &scale * &integers.rewards);
        budget.hold(solver, stage_bytes(&denominator))?;
        let mut numerators = Vec::with_capacity(terminal.len());
        for state in model.states().iter() {
            let mut best = None;
            for action in model.actions().iter() {
                best = best.max(Some(integers.backup(model, (state, action), &scale, |next| &later[next.position()])));
                let length = model.transition(state, action).weights().len() + words(&growth) + 2;
                budget.spend(solver, length * (1 + words(&denominator) / 16))?;
            }
            numerators.extend(best);
        }
        if stages.len() == 2 {
            budget.release(stage_bytes(&stages.remove(0).denominator));
        }
        stages.push(Stage { steps, numerators, denominator });
    }
    Ok(())
}

impl Stage {
    /// As a numerator and a denominator.
    fn mean(&self, belief: &Belief) -> (IBig, UBig) {
        let sum = belief.weights().iter().map(|(state, weight)| &self.numerators[state.position()] * weight).sum();
        (sum, &self.denominator * belief.total())
    }

    /// Encloses this stage less the one `before`, at every state.
    fn less(&self, before: &Self) -> Value {
        let scale = &self.denominator / &before.denominator;
        let differences = self.numerators.iter().zip(&before.numerators).map(|(now, before)| now - before * &scale);
        let (least, greatest) = differences.minmax().into_option().expect("a model has a state");
        enclose(least, greatest, &self.denominator)
    }
}

/// From `least` to `greatest`, over `denominator`. Long numbers are rounded outward, as a limit has been reached and
/// reducing them would take longer than finding them did.
fn enclose(least: IBig, greatest: IBig, denominator: &UBig) -> Value {
    const MOST_BITS: usize = 4096;
    let unit = if denominator.bit_len() > MOST_BITS { &(UBig::ONE << MOST_BITS) } else { denominator };
    let below = |numerator: IBig| Exact::from_parts((numerator * unit).div_euclid(denominator.as_ibig()), unit.clone());
    Value::between(below(least), -below(-greatest))
}

/// Bounds on 1 + γ + … + γ^(steps−1) that need no long power.
fn discounted_count(discount: &Exact, steps: usize) -> (Exact, Exact) {
    // Fewer terms of a long discount.
    let summed = (32 / words(discount.denominator())).max(1);
    if discount.is_one() {
        return (steps.into(), steps.into());
    }
    let limit = Exact::ONE / (Exact::ONE - discount);
    let first_terms = (Exact::ONE - discount.pow(steps.min(summed) as _)) * &limit;
    (first_terms.clone(), if steps <= summed { first_terms } else { limit.min(steps.into()) })
}
