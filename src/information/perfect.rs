//! EV|PI over a horizon: the mean value of the same problem when the state is seen.
//!
//! The numbers lengthen at each stage, so the cost grows with the square of the horizon. If a limit stops the
//! iteration, the kernel encloses the rest.

use crate::budget::{Budget, Stop};
use crate::kernel::{Range, extrapolate};
use crate::model::{Belief, Integers, MdpValues, Model};
use crate::number::{Value, heap_bytes, words};

/// Σ b(s) V^MDP_h(s) as a gain, and the limit that left it unfinished.
pub(super) fn seeing_the_state(
    model: &Model,
    budget: &Budget,
    belief: &Belief,
    horizon: usize,
) -> (Value, Option<Stop>) {
    let mut stages = Vec::new();
    let stop = iterate(model, budget, horizon, &mut stages).err();
    let value = match &stages[..] {
        [.., last] if last.steps == horizon => Value::point(last.mean(belief)),
        [before, last] => extrapolate(model, (before, last), belief, horizon),
        _ => Range::of(model).of_any_policy(model, horizon),
    };
    let stop = stop.filter(|_| !value.is_exact());
    (value, stop)
}

/// Leaves the last two stages in `stages`, even if a limit stops it.
fn iterate(model: &Model, budget: &Budget, horizon: usize, stages: &mut Vec<MdpValues>) -> Result<(), Stop> {
    let integers = Integers::new(model, |common| budget.spend(words(common)))?;
    let entries = model.transition_entries() / model.states().count();
    let length = entries + model.actions().count() * (words(&integers.growth(model, false)) + 2);
    for _ in 0..=horizon {
        let next = MdpValues::before(stages.last(), (model, &integers), |_, _, _, denominator| {
            budget.keep(heap_bytes(words(denominator)))?;
            budget.spend(length * (1 + words(denominator) / 16))
        })?;
        if stages.len() == 2 {
            budget.release(model.states().count() * heap_bytes(words(&stages.remove(0).denominator)));
        }
        stages.push(next);
    }
    Ok(())
}
