//! Layered models: mostly certain moves, rewards that come late, and a noisy side branch.
//!
//! A corridor ends in a guess that the informed bound takes for certain, so only a sweep settles the decisions before
//! it. The side branch keeps the search busy until one runs, and so tables change while plans are being found.

use evpo::{Model, ModelBuilder, Rational};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::random::tiny;
use crate::reference::{fraction, normalised};

const END: usize = 0;
const OBSERVATIONS: usize = 4;

type Row = Vec<(usize, Rational)>;

/// What one action does in one state. `seen` is what it shows on arriving there.
#[derive(Clone)]
struct Move {
    next: Row,
    seen: Row,
    reward: Rational,
}

struct Layers {
    random: ChaCha8Rng,
    actions: usize,
    /// Indexed `[state][action]`.
    moves: Vec<Vec<Move>>,
}

fn certain(item: usize) -> Row {
    vec![(item, fraction(1, 1))]
}

/// A model, and a horizon from 12 to 20 within which its rewards come.
pub fn layered(seed: u64) -> (Model, usize) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (horizon, actions) = (random.random_range(12..=20), random.random_range(2..=3));
    let mut layers = Layers { random, actions, moves: Vec::new() };
    layers.state(certain(END));
    let start = layers.fork(horizon);
    (layers.model(start), horizon)
}

impl Layers {
    /// Adds a state from which every action leads to `next`, with no reward and nothing seen.
    fn state(&mut self, next: Row) -> usize {
        self.moves.push(vec![Move { next, seen: certain(0), reward: fraction(0, 1) }; self.actions]);
        self.moves.len() - 1
    }

    fn any_move(&mut self, state: usize) -> &mut Move {
        &mut self.moves[state][self.random.random_range(0..self.actions)]
    }

    fn show(&mut self, state: usize, observation: usize) {
        self.moves[state].iter_mut().for_each(|each| each.seen = certain(observation));
    }

    /// A row over `items` that favours the one at `likely`, if there is one there.
    fn noisy_row(&mut self, items: &[usize], likely: usize) -> Row {
        let mut weight = |at| fraction(self.random.random_range(1..=30) + if at == likely { 200 } else { 0 }, 1);
        items.iter().copied().zip(normalised((0..items.len()).map(&mut weight).collect())).collect()
    }

    /// A state from which one of two is reached by chance and, after `delay` more steps unseen, must be named.
    fn guess(&mut self, delay: usize) -> usize {
        let sides = [0, 1].map(|side| {
            let last = self.state(certain(END));
            self.moves[last][side].reward = fraction(1, 1);
            (0..delay).fold(last, |next, _| self.state(certain(next)))
        });
        let chance = fraction(self.random.random_range(4..=6), 10);
        self.state(vec![(sides[0], chance.clone()), (sides[1], fraction(1, 1) - chance)])
    }

    /// A way of `steps` steps to a guess. Now and then an action leaves it, for a sum that may beat the guess.
    fn corridor(&mut self, steps: usize) -> usize {
        let delay = self.random.random_range(1..=2);
        let mut state = self.guess(delay);
        for step in 0..steps {
            if self.random.random_bool(if step < 2 { 0.9 } else { 0.05 }) {
                let reward = fraction(self.random.random_range(10..=14) + 4 * step.min(1) as i64, 20);
                *self.any_move(state) = Move { next: certain(END), seen: certain(0), reward };
            }
            state = self.state(certain(state));
        }
        let observation = self.random.random_range(0..OBSERVATIONS);
        self.show(state, observation);
        state
    }

    /// Three states that drift into each other behind a poor sensor, so that beliefs never repeat. They are reached
    /// after `wait` steps, which bounds the work.
    fn side_branch(&mut self, wait: usize) -> usize {
        let states = [(); 3].map(|()| self.state(certain(END)));
        for (at, action) in (0..3).cartesian_product(0..self.actions) {
            let (next, seen) = (self.noisy_row(&states, at), self.noisy_row(&[1, 2, 3], usize::MAX));
            self.moves[states[at]][action] = Move { next, seen, reward: fraction((at == action + 1).into(), 1) };
        }
        (0..wait).fold(states[0], |next, _| self.state(certain(next)))
    }

    /// The start. Each action mostly leads to a quick choice that needs its observation, and seldom to a long branch.
    fn fork(&mut self, horizon: usize) -> usize {
        let sides = [0, 1].map(|side| {
            let state = self.state(certain(END));
            self.moves[state][side].reward = fraction(1, 1);
            self.show(state, 1 + side);
            state
        });
        let (start, seldom) = (self.state(certain(END)), tiny(*[1, 3, 6, 14].choose(&mut self.random).unwrap()));
        let often = (fraction(1, 1) - &seldom) / fraction(2, 1);
        for action in 0..self.actions {
            let (steps, wait) =
                (self.random.random_range(horizon / 2..=horizon - 5), horizon - self.random.random_range(11..=12));
            let branch = if action == 0 { self.side_branch(wait) } else { self.corridor(steps) };
            let next = vec![(sides[0], often.clone()), (sides[1], often.clone()), (branch, seldom.clone())];
            let reward = fraction(-i64::from(action > 0 && self.random.random_bool(0.8)), 1);
            self.moves[start][action] = Move { next, seen: certain(0), reward };
        }
        start
    }

    fn model(&mut self, start: usize) -> Model {
        let mut builder = ModelBuilder::with_counts(self.moves.len(), self.actions, OBSERVATIONS).unwrap();
        for (state, action) in (0..self.moves.len()).cartesian_product(0..self.actions) {
            let Move { next, seen, reward } = &self.moves[state][action];
            next.iter().for_each(|(next, p)| _ = builder.transition(state, action, *next, p).unwrap());
            seen.iter().for_each(|(seen, p)| _ = builder.emission(action, state, *seen, p).unwrap());
            builder.reward(state, action, reward).unwrap();
        }
        builder.start(start, 1).unwrap().discount(["1", "1", "0.99"].choose(&mut self.random).unwrap()).unwrap();
        builder.build().unwrap()
    }
}
