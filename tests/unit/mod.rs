//! Tests that need the solver's insides. They are compiled into the library's own test binary.

#[allow(dead_code)]
#[path = "../it/solver/layered.rs"]
mod layered;
mod point_based;
mod point_rules;
#[allow(dead_code)]
#[path = "../it/solver/random.rs"]
mod random;
#[allow(dead_code)]
#[path = "../it/reference.rs"]
pub mod reference;
mod rounding;
mod sabotage;
pub mod saboteur;

use itertools::Itertools;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::number::Value;

/// The same value for the same seed. `EVPO_SEED` picks others.
fn draw<S: Strategy>(strategy: S, seed: u64) -> S::Value {
    let other: u64 = std::env::var("EVPO_SEED").map_or(0, |seed| seed.parse().unwrap());
    let bytes = [seed, other, 0, 0].map(u64::to_le_bytes).concat();
    let mut runner = TestRunner::new_with_rng(Default::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &bytes));
    strategy.new_tree(&mut runner).unwrap().current()
}

#[test]
fn a_gain_that_rises_with_blindness_is_an_internal_error() {
    let check = |gains: &[(i8, i8)]| {
        let gains = gains.iter().map(|&(lower, upper)| Value::between(lower.into(), upper.into())).collect_vec();
        super::check_order(gains.iter())
    };
    assert!(check(&[(3, 3), (3, 3), (0, 9), (3, 4), (1, 1)]).is_ok());
    assert!(check(&[(3, 3), (4, 4)]).unwrap_err().is_internal());
    assert!(check(&[(0, 3), (0, 9), (4, 5)]).unwrap_err().is_internal());
}
