//! Probability distributions as coprime integer weights.

use dashu_base::Gcd;
use dashu_int::{IBig, UBig};

use super::limits::Size;
use super::{Index, State};
use crate::error::Result;
use crate::number::{Exact, Rational, add_product, gcd_ticks, product, to_rational, words};

/// What the agent believes: a distribution over states.
pub type Belief = Distribution<State>;

/// A sparse probability distribution.
///
/// Invariant: the weights are positive, coprime and sorted by item, so equal distributions are equal as data.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Distribution<I> {
    weights: Vec<(I, UBig)>,
    total: UBig,
}

impl<I: Index> Distribution<I> {
    /// All the mass on `item`.
    pub fn certain(item: I) -> Self {
        Self { weights: vec![(item, UBig::ONE)], total: UBig::ONE }
    }

    /// The same mass on each of `items`, which are distinct. `None` when there are none.
    pub(crate) fn uniform(items: impl Iterator<Item = I>) -> Option<Self> {
        Self::from_weights(items.map(|item| (item, UBig::ONE)).collect())
    }

    /// In proportion to `weights`, where those of one item add up. `None` when there is no mass.
    pub(crate) fn from_weights(weights: Vec<(I, UBig)>) -> Option<Self> {
        Self::reduced(merged(weights)).map(|(_, distribution)| distribution)
    }

    /// The sum of positive `weights` whose items are distinct and in order, and their distribution.
    pub(super) fn reduced(mut weights: Vec<(I, UBig)>) -> Option<(UBig, Self)> {
        let sum: UBig = weights.iter().map(|(_, weight)| weight).sum();
        // Neighbouring weights often share factors that their sum lacks, so it stands in for the first.
        let mut divisor = sum.clone();
        for (_, weight) in weights.get(1..)? {
            if divisor.is_one() {
                break;
            }
            divisor = (&divisor).gcd(weight);
        }
        if !divisor.is_one() {
            weights.iter_mut().for_each(|(_, weight)| *weight /= &divisor);
        }
        let total = &sum / divisor;
        Some((sum, Self { weights, total }))
    }

    /// In proportion to `masses`, none of which is negative. `None` when there is no mass.
    pub(crate) fn from_masses(masses: Vec<(I, Exact)>) -> Option<Self> {
        let common = common_denominator(masses.iter().map(|(_, mass)| mass.denominator()));
        let scale = |mass: Exact| {
            let (numerator, denominator) = mass.into_parts();
            numerator.into_parts().1 * (&common / denominator)
        };
        Self::from_weights(masses.into_iter().map(|(item, mass)| (item, scale(mass))).collect())
    }

    pub(crate) fn weights(&self) -> &[(I, UBig)] {
        &self.weights
    }

    pub(crate) fn total(&self) -> &UBig {
        &self.total
    }

    /// The items with positive probability, and that probability, in order.
    pub(crate) fn masses(&self) -> impl ExactSizeIterator<Item = (I, Exact)> {
        self.weights.iter().map(|(item, weight)| (*item, Exact::from_parts(weight.clone().into(), self.total.clone())))
    }

    pub(crate) fn weight(&self, item: I) -> Option<&UBig> {
        self.weights.binary_search_by_key(&item, |(item, _)| *item).ok().map(|at| &self.weights[at].1)
    }

    pub(crate) fn mass(&self, item: I) -> Exact {
        self.weight(item).map_or(Exact::ZERO, |weight| Exact::from_parts(weight.clone().into(), self.total.clone()))
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        64 + self.weights.len() * (40 + 8 * words(&self.total))
    }

    /// What bringing long weights to lowest terms cost, in [`gcd_ticks`].
    pub(crate) fn reduction_ticks(&self) -> usize {
        self.weights.len() * gcd_ticks(&self.total)
    }

    /// The mean of `value` over the items.
    pub(crate) fn expectation<'a>(&self, value: impl Fn(I) -> &'a Exact) -> Exact {
        // Over a common denominator the sum is reduced once, and not at every term.
        let common = common_denominator(self.weights.iter().map(|(item, _)| value(*item).denominator()));
        let sum = self.weights.iter().fold(IBig::ZERO, |sum, (item, weight)| {
            add_product(sum, value(*item).numerator(), &rescaled(weight, value(*item).denominator(), &common))
        });
        Exact::from_parts(sum, common * &self.total)
    }

    /// The items with positive probability, and that probability, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (I, Rational)> {
        self.masses().map(|(item, mass)| (item, to_rational(&mass)))
    }

    /// The probability of `item`.
    pub fn probability(&self, item: I) -> Rational {
        to_rational(&self.mass(item))
    }
}

impl Size {
    pub fn add_row<I: Index>(&mut self, row: &Distribution<I>) -> Result<()> {
        self.add_over(row.weights().len(), row.total())
    }
}

/// The positive `weights` in order, with those of one item added up.
pub(super) fn merged<I: Index>(mut weights: Vec<(I, UBig)>) -> Vec<(I, UBig)> {
    weights.retain(|(_, weight)| !weight.is_zero());
    if weights.is_sorted_by(|a, b| a.0 < b.0) {
        return weights;
    }
    weights.sort_by_key(|(item, _)| *item);
    weights.dedup_by(|later, kept| {
        let repeated = later.0 == kept.0;
        if repeated {
            kept.1 += &later.1;
        }
        repeated
    });
    weights
}

/// The least common multiple of positive `denominators`.
pub(crate) fn common_denominator<'a>(denominators: impl IntoIterator<Item = &'a UBig>) -> UBig {
    let mut common = UBig::ONE;
    for denominator in denominators {
        if common != *denominator && !(&common % denominator).is_zero() {
            common = &common / (&common).gcd(denominator) * denominator;
        }
    }
    common
}

/// The numerator of `numerator / denominator` over `common`, which is a multiple of the denominator.
#[inline]
pub(super) fn rescaled(numerator: &UBig, denominator: &UBig, common: &UBig) -> UBig {
    if denominator == common { numerator.clone() } else { product(numerator, &(common / denominator)) }
}
