//! Random models with no symmetry to hide behind, and ways to make them awkward.

use std::ops::RangeInclusive;

use evpo::{Rational, Sense};
use num_traits::Zero;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::reference::{Dense, fraction, normalised};

/// 10^-exponent.
pub fn tiny(exponent: i32) -> Rational {
    fraction(1, 10).pow(exponent)
}

/// Small whole weights, a third of them zero.
pub fn plain_weight() -> BoxedStrategy<Rational> {
    prop_oneof![1 => Just(0i64), 2 => 1..=6i64].prop_map(|weight| fraction(weight, 1)).boxed()
}

pub fn plain_reward() -> BoxedStrategy<Rational> {
    (-9..=9i64, 1..=2i64).prop_map(|(numerator, denominator)| fraction(numerator, denominator)).boxed()
}

/// Plain numbers, each now and then nudged by 10^-exponent.
pub fn nudged(plain: BoxedStrategy<Rational>, exponent: i32) -> BoxedStrategy<Rational> {
    (plain, select(vec![0, 0, 1, 2]))
        .prop_map(move |(plain, nudge)| plain + tiny(exponent) * fraction(nudge, 1))
        .boxed()
}

pub fn zero_or_one() -> BoxedStrategy<Rational> {
    select(vec![fraction(0, 1), fraction(0, 1), fraction(1, 1)]).boxed()
}

pub fn row(length: usize, weight: BoxedStrategy<Rational>) -> impl Strategy<Value = Vec<Rational>> {
    (vec(weight, length), 0..length).prop_map(|(mut weights, fallback)| {
        if weights.iter().all(Zero::is_zero) {
            weights[fallback] = fraction(1, 1);
        }
        normalised(weights)
    })
}

/// The ranges of the numbers of states, actions and observations.
pub type Sizes = [RangeInclusive<usize>; 3];

pub const TINY: Sizes = [1..=3, 1..=2, 1..=2];
pub const SMALL: Sizes = [2..=4, 2..=3, 2..=3];

pub fn models(sizes: Sizes) -> impl Strategy<Value = Dense> {
    models_with(sizes, plain_weight(), plain_reward())
}

pub fn models_with(
    sizes: Sizes,
    weight: BoxedStrategy<Rational>,
    reward: BoxedStrategy<Rational>,
) -> impl Strategy<Value = Dense> {
    sizes.prop_flat_map(move |[states, actions, observations]| {
        let table = |width| vec(vec(row(width, weight.clone()), states), actions);
        let vectors = |count| vec(vec(reward.clone(), states), count);
        let terminal = prop_oneof![vectors(0..=0), vectors(1..=2)];
        let discount = select(vec![(1, 1), (1, 1), (19, 20), (19, 20), (2, 3), (2, 3), (0, 1)]);
        let sense = select(vec![Sense::Reward, Sense::Cost]);
        let parts = (
            table(states),
            table(observations),
            vectors(actions..=actions),
            terminal,
            discount,
            sense,
            row(states, weight.clone()),
        );
        parts.prop_map(|(t, z, r, terminal, (g, d), sense, start)| Dense {
            t,
            z,
            r,
            terminal,
            discount: fraction(g, d),
            sense,
            start,
        })
    })
}

pub fn certain(length: usize, item: usize) -> Vec<Rational> {
    (0..length).map(|at| fraction((at == item % length).into(), 1)).collect()
}

/// Every state is seen, so the beliefs are the start and the certain ones.
pub fn seen(mut dense: Dense) -> Dense {
    let states = dense.start.len();
    dense.z = vec![(0..states).map(|state| certain(states, state)).collect(); dense.r.len()];
    dense
}
