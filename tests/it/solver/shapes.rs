//! Two ordinary shapes of model: a Bayesian bandit, and dense rows that each have a long denominator of their own.

use std::collections::HashMap;

use evpo::{Blind, Limits, Rational, Sense, Solver, Technique};
use itertools::Itertools;
use num_traits::{One, ToPrimitive, Zero};

use super::{ask_and_check, exact, solve_and_check};
use crate::reference::{Dense, compare, dot, fraction, normalised};

/// Two arms, each of which wins with one of `chances`, all equally likely.
fn bandit(chances: &[Vec<Rational>; 2]) -> Dense {
    let states = chances[0].iter().cartesian_product(&chances[1]).map(|(left, right)| [left, right]).collect_vec();
    let stay = |from| (0..states.len()).map(|to| fraction(i64::from(from == to), 1)).collect_vec();
    let r = [0, 1].map(|arm| states.iter().map(|state| state[arm].clone()).collect_vec()).to_vec();
    Dense {
        t: vec![(0..states.len()).map(stay).collect(); 2],
        z: r.iter().map(|arm| arm.iter().map(|win| vec![win.clone(), Rational::one() - win]).collect()).collect(),
        r,
        terminal: Vec::new(),
        discount: Rational::one(),
        sense: Sense::Reward,
        start: normalised(vec![Rational::one(); states.len()]),
    }
}

/// Q by recursion over each arm's wins and losses, with no beliefs. A value carries the chance of its history.
fn q_by_counts(chances: &[Vec<Rational>; 2], horizon: usize) -> Vec<Rational> {
    let pairs = (0..=horizon).cartesian_product(0..=horizon).filter(|(wins, losses)| wins + losses <= horizon);
    let likelihoods = chances.each_ref().map(|chances| {
        let likelihood = |(wins, losses): (usize, usize)| {
            let each = chances.iter().map(|p| p.pow(wins as i32) * (Rational::one() - p).pow(losses as i32));
            ([wins, losses], each.sum::<Rational>() / fraction(chances.len() as i64, 1))
        };
        pairs.clone().map(likelihood).collect::<HashMap<_, _>>()
    });
    let q = |counts: [[usize; 2]; 2], arm: usize, later: &HashMap<_, Rational>| {
        let [won, lost] = [0, 1].map(|result| {
            let mut next = counts;
            next[arm][result] += 1;
            next
        });
        let reward = &likelihoods[0][&won[0]] * &likelihoods[1][&won[1]];
        [won, lost].iter().filter_map(|next| later.get(next)).fold(reward, |sum, value| sum + value)
    };
    let mut later = HashMap::new();
    for pulls in (1..horizon).rev() {
        let splits = (0..=pulls).array_combinations_with_replacement();
        let histories = splits.map(|[a, b, c]| [[a, b - a], [c - b, pulls - c]]);
        let best = |counts| (counts, std::cmp::max_by(q(counts, 0, &later), q(counts, 1, &later), compare));
        later = histories.map(best).collect();
    }
    (0..2).map(|arm| q([[0; 2]; 2], arm, &later)).collect()
}

/// So many chances over one `denominator`, evenly spread, and not the same for the two arms.
fn grid(count: i64, denominator: i64) -> [Vec<Rational>; 2] {
    [0, 1].map(|arm| (1..=count).map(|at| fraction(at * denominator / (count + 1) - arm, denominator)).collect())
}

#[test]
fn a_bandit_is_answered_by_a_graph_that_reaches_the_horizon() {
    let chances = grid(5, 12);
    let model = bandit(&chances).model();
    let mut solver = Solver::new(&model, &Limits::work(5_000_000));
    assert_eq!(exact(&ask_and_check(&mut solver, 22, &[Blind::NEVER]))[0], q_by_counts(&chances, 22));
    assert_eq!(solver.stats().uses(Technique::BeliefGraph), (1, 1));
}

#[test]
fn a_graph_finds_a_belief_again_on_either_side_of_128_bits() {
    // Each sight multiplies a weight by about 2^30, and the opposite sight undoes that.
    let (right, wrong) = (fraction(1_000_000_006, 1_000_000_007), fraction(1, 1_000_000_007));
    let mut dense = bandit(&[vec![right, wrong], vec![fraction(1, 2)]]);
    dense.discount = fraction(1, 2);
    let model = dense.model();
    let mut solver = Solver::new(&model, &Limits::work(5_000_000));
    exact(&ask_and_check(&mut solver, 40, &[Blind::NEVER, Blind::Steps(1)]));
    assert_eq!(solver.stats().uses(Technique::BeliefGraph), (2, 2));
}

/// A stock that regrows after each harvest, with bell-shaped rows whose tails are too small for the solver's floats.
/// Each unit of effort has a `price`.
fn harvest(size: usize, price: &Rational) -> Dense {
    let bell = |centre: usize, ratio: Rational| {
        normalised((0..size).map(|at| ratio.pow(at.abs_diff(centre).pow(2) as i32)).collect())
    };
    let regrown = |left: usize| bell((left * 3 / 2).min(size - 1), fraction(3, 23 + left as i64));
    let reward =
        |effort: usize, stock: usize| fraction(stock.min(effort) as i64, 1) - price * fraction(effort as i64, 1);
    Dense {
        t: (0..size).map(|effort| (0..size).map(|stock| regrown(stock.saturating_sub(effort))).collect()).collect(),
        z: vec![(0..size).map(|stock| bell(stock, fraction(5, 59 + stock as i64))).collect(); size],
        r: (0..size).map(|effort| (0..size).map(|stock| reward(effort, stock)).collect()).collect(),
        terminal: Vec::new(),
        discount: fraction(19, 20),
        sense: Sense::Reward,
        start: normalised(vec![Rational::one(); size]),
    }
}

#[test]
fn long_rows_are_exact_at_two_steps() {
    let dense = harvest(12, &Rational::zero());
    // Effort is free, so the last step takes the whole stock.
    let (stocks, rows) = (dense.r.last().unwrap(), dense.r.iter().zip(&dense.t));
    let q = rows.map(|(rewards, rows)| {
        let next = rows.iter().map(|row| dot(row, stocks)).collect_vec();
        dot(&dense.start, rewards) + &dense.discount * dot(&dense.start, &next)
    });
    let found = solve_and_check(&dense.model(), 2, &[Blind::NEVER], &Limits::work(200_000));
    assert_eq!(exact(&found)[0], q.collect_vec());
}

/// Q in floats, at a belief that need not sum to 1.
fn q_in_floats(tables: &[Vec<Vec<Vec<f64>>>; 3], belief: &[f64], action: usize, steps: usize) -> f64 {
    let ([t, z, r], states) = (tables, 0..belief.len());
    let reward: f64 = states.clone().map(|s| belief[s] * r[0][action][s]).sum();
    if steps == 1 {
        return reward;
    }
    let predicted = states.clone().map(|to| states.clone().map(|s| belief[s] * t[action][s][to]).sum()).collect_vec();
    let seen = |observation: usize| {
        let joint = predicted.iter().zip(&z[action]).map(|(p, row): (&f64, _)| p * row[observation]).collect_vec();
        (0..t.len()).map(|next| q_in_floats(tables, &joint, next, steps - 1)).fold(f64::MIN, f64::max)
    };
    reward + 0.95 * states.map(seen).sum::<f64>()
}

#[test]
fn long_rows_are_enclosed_narrowly_at_three_steps() {
    for price in [Rational::zero(), fraction(1, 4)] {
        let dense = harvest(10, &price);
        let floats = |row: &Vec<Rational>| row.iter().map(|number| number.to_f64().unwrap()).collect_vec();
        let tables = [&dense.t[..], &dense.z[..], std::slice::from_ref(&dense.r)]
            .map(|table| table.iter().map(|rows| rows.iter().map(floats).collect()).collect());
        let found = solve_and_check(&dense.model(), 3, &[Blind::NEVER], &Limits::work(1_500_000));
        for (action, (lower, upper)) in found.q[0].iter().map(|q| q.approximate()).enumerate() {
            let q = q_in_floats(&tables, &floats(&dense.start), action, 3);
            assert!(upper - lower < 1e-9 && (lower - 1e-12..upper + 1e-12).contains(&q), "{q}: {lower}, {upper}");
        }
    }
}
