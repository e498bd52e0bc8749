//! The entropy of a belief, the one quantity here that no fraction can give.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::model::Belief;
use crate::number::{Exact, to_float};

/// In nats. libm gives the same bits on every machine.
pub(super) fn entropy(belief: &Belief) -> f64 {
    let term = |mass: Exact| match to_float(&mass) {
        0.0 => 0.0,
        // Near 1 the float has lost the digits that matter, so start from the exact remainder.
        p if p > 0.5 => p * libm::log1p(-to_float(&(Exact::ONE - mass))),
        p => p * libm::log(p),
    };
    belief.masses().fold(0.0, |sum, (_, mass)| sum - term(mass))
}

/// Orders two beliefs by their entropy, unless floats are too coarse to tell.
pub(crate) fn compare_entropy(first: &Belief, second: &Belief) -> Option<Ordering> {
    let weights = |belief: &Belief| belief.weights().iter().map(|(_, weight)| weight.clone()).sorted().collect_vec();
    if weights(first) == weights(second) {
        return Some(Ordering::Equal);
    }
    // Each of n terms is within 8 roundings of its true value or has underflowed, and all have one sign, so the
    // relative error of their sum is under n + 8 roundings.
    let error = |belief: &Belief, nats: f64| (belief.weights().len() + 8) as f64 * (nats * f64::EPSILON + 1e-300);
    let (a, b) = (entropy(first), entropy(second));
    ((a - b).abs() > error(first, a) + error(second, b)).then(|| a.total_cmp(&b))
}

#[cfg(test)]
mod tests {
    use dashu_int::UBig;

    use super::*;
    use crate::model::{Index, State};

    fn belief(weights: &[u128]) -> Belief {
        Belief::from_weights(weights.iter().enumerate().map(|(at, w)| (State::new(at), UBig::from(*w))).collect())
            .unwrap()
    }

    #[test]
    fn entropy_is_accurate_near_certainty_too() {
        assert_eq!(entropy(&belief(&[1])).to_string(), "0");
        assert!((entropy(&belief(&[1, 1, 1])) - 3f64.ln()).abs() < 1e-15);
        let nearly_sure = entropy(&belief(&[1, 10u128.pow(30) - 1]));
        assert!((nearly_sure / (1e-30 * (1.0 + 30.0 * 10f64.ln())) - 1.0).abs() < 1e-14);
    }

    #[test]
    fn floats_never_decide_a_near_tie() {
        assert_eq!(compare_entropy(&belief(&[1, 2, 0]), &belief(&[0, 2, 1])), Some(Ordering::Equal));
        assert_eq!(compare_entropy(&belief(&[1, 2]), &belief(&[1, 1])), Some(Ordering::Less));
        assert_eq!(compare_entropy(&belief(&[1 << 60, (1 << 60) + 1]), &belief(&[1, 1])), None);
    }
}
