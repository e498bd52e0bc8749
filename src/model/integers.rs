//! The model over common denominators, so that exact Bellman steps need no fractions and no gcd.
//!
//! A vector of values at n steps is kept as whole numbers over `rewards × scale`, where the scale grows by one factor
//! of [`Integers::growth`] a step.

use dashu_int::{IBig, UBig};
use hashbrown::HashSet;

use super::{Action, Model, State, common_denominator};
use crate::number::{Exact, add_product};

pub(crate) struct Integers {
    pub transitions: UBig,
    pub emissions: UBig,
    /// The product of those two.
    pub steps: UBig,
    /// Of the rewards and the terminal values.
    pub rewards: UBig,
}

impl Integers {
    /// `may_go_on` sees each common denominator as it grows, since one can be very long for a whole model.
    pub fn new<E>(model: &Model, mut may_go_on: impl FnMut(&UBig) -> Result<(), E>) -> Result<Self, E> {
        let mut common = |denominators: &mut dyn Iterator<Item = &UBig>| {
            let mut seen = HashSet::new();
            denominators.filter(|denominator| seen.insert(*denominator)).try_fold(UBig::ONE, |common, denominator| {
                let common = common_denominator([&common, denominator]);
                may_go_on(&common).map(|()| common)
            })
        };
        let gains = model
            .pairs()
            .map(|(state, action)| model.gain(state, action))
            .chain(model.terminal_gains().iter().flatten());
        let transitions = common(&mut model.pairs().map(|(state, action)| model.transition(state, action).total()))?;
        let emissions = common(&mut model.pairs().map(|(state, action)| model.emission(action, state).total()))?;
        let rewards = common(&mut gains.map(Exact::denominator))?;
        Ok(Self { steps: &transitions * &emissions, transitions, emissions, rewards })
    }

    /// What one step multiplies the scale by.
    pub fn growth(&self, model: &Model, observed: bool) -> UBig {
        model.exact_discount().denominator() * if observed { &self.steps } else { &self.transitions }
    }

    /// A reward or a terminal value, at scale 1.
    pub fn whole(&self, gain: &Exact) -> IBig {
        gain.numerator() * (&self.rewards / gain.denominator())
    }

    /// R(s, a) + γ Σ T(s′|s, a) next(s′), at `scale`. That is the scale of `next` × the discount's denominator ×
    /// `common`, which is a multiple of the transitions' common denominator.
    pub fn backup<'v>(
        &self,
        model: &Model,
        (state, action): (State, Action),
        (scale, common): (&UBig, &UBig),
        next: impl Fn(State) -> &'v IBig,
    ) -> IBig {
        let row = model.transition(state, action);
        let factor = || model.exact_discount().numerator() * (common / row.total());
        let weighted = |sum: IBig| if sum.is_zero() { sum } else { sum * factor() };
        let mut value = match row.weights() {
            [(reached, _)] => next(*reached) * factor(),
            weights => weighted(
                weights.iter().fold(IBig::ZERO, |sum, (reached, weight)| add_product(sum, next(*reached), weight)),
            ),
        };
        let gain = model.gain(state, action);
        if !gain.is_zero() {
            value += self.whole(gain) * scale;
        }
        value
    }
}
