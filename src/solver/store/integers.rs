//! The model over common denominators, so that exact Bellman steps need no fractions and no gcd.
//!
//! A vector of values at n steps is kept as whole numbers over `rewards × scale`, where the scale grows by one factor
//! of [`Integers::growth`] a step.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use hashbrown::HashSet;

use crate::model::{Action, Belief, Model, State, common_denominator};
use crate::number::Exact;
use crate::solver::budget::Meter;

pub struct Integers {
    transitions: UBig,
    pub emissions: UBig,
    /// Of the rewards and the terminal values.
    pub rewards: UBig,
}

impl Integers {
    /// `None` when the meter runs out, or a denominator would have more than `most_bits`.
    pub fn new(model: &Model, most_bits: usize, meter: &mut Meter<'_>) -> Option<Self> {
        let cells =
            || model.actions().iter().flat_map(|action| model.states().iter().map(move |state| (state, action)));
        let mut common = |denominators: &mut dyn Iterator<Item = &UBig>| {
            let mut seen = HashSet::new();
            denominators.filter(|denominator| seen.insert(*denominator)).try_fold(UBig::ONE, |common, denominator| {
                meter.charge(40 * words(&common));
                let common = common_denominator([&common, denominator]);
                (common.bit_len() <= most_bits && !meter.exhausted()).then_some(common)
            })
        };
        let gains =
            cells().map(|(state, action)| model.gain(state, action)).chain(model.terminal_gains().iter().flatten());
        Some(Self {
            transitions: common(&mut cells().map(|(state, action)| model.transition(state, action).total()))?,
            emissions: common(&mut cells().map(|(state, action)| model.emission(action, state).total()))?,
            rewards: common(&mut gains.map(Exact::denominator))?,
        })
    }

    /// What one step multiplies the scale by.
    pub fn growth(&self, model: &Model, observed: bool) -> UBig {
        let unobserved = model.exact_discount().denominator() * &self.transitions;
        if observed { unobserved * &self.emissions } else { unobserved }
    }

    /// A reward or a terminal value, at scale 1.
    pub fn whole(&self, gain: &Exact) -> IBig {
        gain.numerator() * (&self.rewards / gain.denominator())
    }

    /// R(s, a) + γ Σ T(s′|s, a) next(s′), at `scale`. The values of `next` are at `scale / growth(unobserved)`.
    pub fn backup<'v>(
        &self,
        model: &Model,
        (state, action): (State, Action),
        scale: &UBig,
        next: impl Fn(State) -> &'v IBig,
    ) -> IBig {
        let row = model.transition(state, action);
        let factor = model.exact_discount().numerator() * (&self.transitions / row.total());
        let mut value = match row.weights() {
            [(reached, _)] => next(*reached) * factor,
            weights => {
                weights.iter().fold(IBig::ZERO, |sum, (reached, weight)| add_product(sum, next(*reached), weight))
                    * factor
            }
        };
        let gain = model.gain(state, action);
        if !gain.is_zero() {
            value += self.whole(gain) * scale;
        }
        value
    }
}

/// `sum + value × weight`.
pub fn add_product(sum: IBig, value: &IBig, weight: &UBig) -> IBig {
    if value.is_zero() {
        sum
    } else if weight.is_one() {
        sum + value
    } else {
        sum + value * weight
    }
}

/// The length of a number in 64-bit words.
pub fn words(number: &UBig) -> usize {
    number.bit_len() / 64 + 1
}

/// About how much memory a belief takes.
pub fn belief_bytes(belief: &Belief) -> usize {
    64 + belief.weights().len() * (40 + 8 * words(belief.total()))
}
