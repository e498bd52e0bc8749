//! Observability ranks equal those of the whole likelihood matrix, eliminated in fractions.

use evpo::{Index, Limits, Model, ModelBuilder, Observability, Observation, Rational, Solver};
use itertools::{Itertools, iproduct};
use num_traits::{One, Zero};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn observability(model: &Model) -> Observability {
    Solver::new(model, &Limits::none()).observability()
}

fn rank(vectors: &[Vec<Rational>]) -> usize {
    let mut basis: Vec<(usize, Vec<Rational>)> = Vec::new();
    for mut vector in vectors.iter().cloned() {
        for (pivot, row) in &basis {
            let factor = &vector[*pivot] / &row[*pivot];
            vector.iter_mut().zip(row).for_each(|(entry, other)| *entry -= &factor * other);
        }
        basis.extend(vector.iter().position(|entry| !entry.is_zero()).map(|pivot| (pivot, vector)));
    }
    basis.len()
}

/// The rank for each m up to `steps`, from every sequence of actions and observations.
fn naive_ranks(model: &Model, steps: usize) -> Vec<usize> {
    let mut vectors = vec![vec![Rational::one(); model.states().count()]];
    let next = |later: &Vec<Rational>, action, seen: Observation| {
        let emits = |state| model.emission(action, state).probability(seen);
        let likelihood = |state| {
            let outcomes = model.transition(state, action).iter();
            if model.emissions_ignore_action() {
                emits(state) * outcomes.map(|(next, p)| p * &later[next.position()]).sum::<Rational>()
            } else {
                outcomes.map(|(next, p)| p * emits(next) * &later[next.position()]).sum()
            }
        };
        model.states().iter().map(likelihood).collect_vec()
    };
    let step = |_| {
        let sequences = iproduct!(&vectors, model.actions().iter(), model.observations().iter());
        vectors = sequences.map(|(later, action, seen)| next(later, action, seen)).unique().collect();
        rank(&vectors)
    };
    (0..steps).map(step).collect()
}

/// A model whose rows are often copies or mixtures of earlier ones, so that its ranks fall short of the generic ones.
fn degenerate_model(random: &mut ChaCha8Rng) -> Model {
    let (states, actions) = (random.random_range(2..=7), random.random_range(1..=2));
    let (largest_weight, one_sensor) = (if random.random() { 2 } else { 1 << 30 }, random.random());
    let mut matrix = |columns: usize| {
        let mut rows: Vec<Vec<i64>> = Vec::new();
        for row in 0..states {
            let mut weights =
                (0..columns).map(|_| random.random_range(-largest_weight..largest_weight).max(0)).collect_vec();
            weights[random.random_range(0..columns)] += 1;
            if row > 0 && random.random() {
                let [a, b] = [(); 2].map(|()| &rows[random.random_range(0..row)]);
                weights = a.iter().zip(b).map(|(a, b)| a + 2 * b).collect();
            }
            rows.push(weights);
        }
        let chance = |row: &[i64], column: usize| Rational::new(row[column].into(), row.iter().sum::<i64>().into());
        iproduct!(0..states, 0..columns).map(|(row, column)| (row, column, chance(&rows[row], column))).collect_vec()
    };
    let mut builder = ModelBuilder::with_counts(states, actions, 2).unwrap();
    let shared_sensor = matrix(2);
    for action in 0..actions {
        for (state, next, chance) in matrix(states) {
            builder.transition(state, action, next, chance).unwrap();
        }
        for (state, seen, chance) in if one_sensor { shared_sensor.clone() } else { matrix(2) } {
            builder.emission(action, state, seen, chance).unwrap();
        }
    }
    builder.build().unwrap()
}

#[test]
fn ranks_equal_those_of_the_whole_matrix() {
    const STEPS: usize = 3;
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut never_revealing = 0;
    for case in 0..60 {
        let model = degenerate_model(&mut random);
        let found = observability(&model);
        let last = *found.ranks.last().unwrap();
        let ranks = found.ranks.iter().copied().chain(std::iter::repeat(last)).take(STEPS).collect_vec();
        assert_eq!((ranks, found.stop), (naive_ranks(&model, STEPS), None), "case {case}");
        never_revealing += usize::from(found.revealing_steps.is_none());
    }
    assert!((10..50).contains(&never_revealing), "both outcomes are exercised: {never_revealing}");
}

#[test]
fn a_difference_that_vanishes_modulo_the_first_primes_still_counts() {
    let power = |bits: u32| num_bigint::BigInt::one() << bits;
    let [first, second] = [59u8, 83].map(|offset| power(64) - offset);
    let cases = [(first.clone(), power(65)), (&first * &second, power(129)), (power(0), first), (second, power(65))];
    for (difference, whole) in cases {
        let mut builder = ModelBuilder::with_counts(3, 1, 2).unwrap();
        for (state, weight) in [power(0), &difference + 1, power(0)].into_iter().enumerate() {
            let chance = Rational::new(weight, whole.clone());
            builder.transition(state, 0, state, 1).unwrap().emission(0, state, 0, &chance).unwrap();
            builder.emission(0, state, 1, Rational::one() - chance).unwrap();
        }
        let found = observability(&builder.build().unwrap());
        assert_eq!((found.ranks, found.revealing_steps, found.stop), (vec![2], None, None), "{difference}/{whole}");
    }
}
