//! The definitions, transcribed with dense fractions and nothing clever. It shares no code with the solver.

use std::cmp::Ordering;

use evpo::{Blind, Model, ModelBuilder, Rational, Sense};
use itertools::Itertools;
use num_traits::{One, Zero};

/// A model as plain tables.
#[derive(Debug, Clone)]
pub struct Dense {
    /// `[action][state][next]`
    pub t: Vec<Vec<Vec<Rational>>>,
    /// `[action][reached][observation]`
    pub z: Vec<Vec<Vec<Rational>>>,
    /// `[action][state]`
    pub r: Vec<Vec<Rational>>,
    /// `[vector][state]`
    pub terminal: Vec<Vec<Rational>>,
    pub discount: Rational,
    pub sense: Sense,
    pub start: Vec<Rational>,
}

pub fn fraction(numerator: i64, denominator: i64) -> Rational {
    Rational::new(numerator.into(), denominator.into())
}

/// By cross-multiplying: the fractions' own comparison recurses, and can overflow the stack.
pub fn compare(left: &Rational, right: &Rational) -> Ordering {
    (left.numer() * right.denom()).cmp(&(right.numer() * left.denom()))
}

pub fn dot(left: &[Rational], right: &[Rational]) -> Rational {
    left.iter()
        .zip(right)
        .filter(|(left, right)| !left.is_zero() && !right.is_zero())
        .map(|(left, right)| left * right)
        .sum()
}

impl Dense {
    pub fn model(&self) -> Model {
        let mut builder = ModelBuilder::with_counts(self.start.len(), self.r.len(), self.z[0][0].len()).unwrap();
        for (a, s) in (0..self.r.len()).cartesian_product(0..self.start.len()) {
            for (next, p) in self.t[a][s].iter().enumerate() {
                builder.transition(s, a, next, p).unwrap();
            }
            for (o, p) in self.z[a][s].iter().enumerate() {
                builder.emission(a, s, o, p).unwrap();
            }
            builder.reward(s, a, &self.r[a][s]).unwrap().start(s, &self.start[s]).unwrap();
        }
        builder.discount(&self.discount).unwrap().sense(self.sense).strict(true);
        builder.build().unwrap().with_terminal_values(&self.terminal).unwrap()
    }

    pub fn best(&self, values: impl IntoIterator<Item = Rational>) -> Rational {
        let values = values.into_iter();
        if self.sense == Sense::Cost { values.min_by(compare) } else { values.max_by(compare) }.unwrap_or_default()
    }

    /// Q^k of every action at the start.
    pub fn q_at_start(&self, horizon: usize, blind: Blind) -> Vec<Rational> {
        let k = if let Blind::Steps(k) = blind { k } else { usize::MAX };
        (0..self.r.len()).map(|a| self.q(&self.start, a, horizon, k)).collect()
    }

    /// The least and the most that the rewards after so many `steps` can add up to, if they never end.
    pub fn tail(&self, steps: usize) -> [Rational; 2] {
        let weight = self.discount.pow(steps as i32) / (Rational::one() - &self.discount);
        let (least, most) = self.r.concat().into_iter().minmax_by(compare).into_option().unwrap();
        [least * &weight, most * weight]
    }

    /// Encloses Q^k of every action at the start at an infinite horizon, by the first `steps` rewards and their tail.
    pub fn q_for_ever(&self, steps: usize, blind: Blind) -> Vec<[Rational; 2]> {
        let firsts = Self { terminal: Vec::new(), ..self.clone() }.q_at_start(steps, blind);
        firsts.iter().map(|q| self.tail(steps).map(|tail| q + tail)).collect()
    }

    pub fn v(&self, b: &[Rational], h: usize, k: usize) -> Rational {
        if h == 0 {
            return self.best(self.terminal.iter().map(|vector| dot(b, vector)));
        }
        self.best((0..self.r.len()).map(|a| self.q(b, a, h, k)))
    }

    pub fn q(&self, b: &[Rational], a: usize, h: usize, k: usize) -> Rational {
        let states = 0..b.len();
        let predicted =
            states.clone().map(|next| states.clone().map(|s| &b[s] * &self.t[a][s][next]).sum()).collect_vec();
        let seen = |o: usize| {
            let joint = states.clone().map(|s| &predicted[s] * &self.z[a][s][o]).collect_vec();
            let chance: Rational = joint.iter().sum();
            if chance.is_zero() {
                chance
            } else {
                self.v(&joint.iter().map(|p| p / &chance).collect_vec(), h - 1, 0) * chance
            }
        };
        let future = if k > 0 { self.v(&predicted, h - 1, k - 1) } else { (0..self.z[a][0].len()).map(seen).sum() };
        dot(b, &self.r[a]) + &self.discount * future
    }

    /// The value in each state of every policy tree of depth `h` that starts with `a`, with no maximum taken inside.
    /// While blind a tree has one subtree, so with `k ≥ h` these are the action sequences.
    pub fn trees(&self, a: usize, h: usize, k: usize) -> Vec<Vec<Rational>> {
        let (states, observations) = (0..self.start.len(), self.z[a][0].len());
        let subtrees = match h {
            1 if self.terminal.is_empty() => vec![vec![Rational::zero(); states.len()]],
            1 => self.terminal.clone(),
            _ => (0..self.r.len()).flat_map(|next| self.trees(next, h - 1, k.saturating_sub(1))).collect(),
        };
        let choices =
            std::iter::repeat_n(subtrees.iter(), if k > 0 { 1 } else { observations }).multi_cartesian_product();
        let value = |choice: Vec<&Vec<Rational>>| {
            let on_arrival =
                |s: usize| (0..observations).map(|o| &self.z[a][s][o] * &choice[o % choice.len()][s]).sum();
            let on_arrival = states.clone().map(on_arrival).collect_vec();
            states.clone().map(|s| &self.r[a][s] + &self.discount * dot(&self.t[a][s], &on_arrival)).collect()
        };
        choices.map(value).collect()
    }

    /// Σ b(s) V^MDP_h(s): the value at the start to an agent that always knows the state.
    pub fn fully_observed_value(&self, h: usize) -> Rational {
        let states = 0..self.start.len();
        let mut v =
            states.clone().map(|s| self.best(self.terminal.iter().map(|vector| vector[s].clone()))).collect_vec();
        for _ in 0..h {
            let best = |s: usize| {
                self.best((0..self.r.len()).map(|a| &self.r[a][s] + &self.discount * dot(&self.t[a][s], &v)))
            };
            v = states.clone().map(best).collect();
        }
        dot(&self.start, &v)
    }
}

/// `weights` scaled to sum to 1.
pub fn normalised(weights: Vec<Rational>) -> Vec<Rational> {
    let total: Rational = weights.iter().sum();
    if total.is_one() { weights } else { weights.into_iter().map(|weight| weight / &total).collect() }
}
