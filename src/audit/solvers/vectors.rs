//! A set of alpha vectors, and the exact best among them at a belief.

use std::path::Path;

use crate::error::Result;
use crate::formats::{parse_alpha, read_text};
use crate::model::{Action, Belief, Index, Model};
use crate::number::{Exact, Literal, to_float};

struct AlphaVector {
    action: Action,
    exact: Vec<Exact>,
    floats: Vec<f64>,
}

/// Vectors as written, over consecutive states.
#[derive(Default)]
pub(super) struct AlphaVectorSet {
    vectors: Vec<AlphaVector>,
    first_state: usize,
    largest: f64,
}

impl AlphaVectorSet {
    /// No vectors yet. Each will start at state `first_state`.
    pub fn starting_at(first_state: usize) -> Self {
        Self { first_state, ..Self::default() }
    }

    /// Reads an `.alpha` file, which has at least one vector.
    pub fn read(model: &Model, path: &Path) -> Result<Self> {
        let mut set = Self::default();
        // pomdp-solve writes positions, whatever the actions are called.
        let vectors = parse_alpha(model, &read_text(path)?, |word| model.actions().at_or_named(word));
        for (action, values) in vectors.map_err(|error| error.in_file(path.display()))? {
            set.push(action, values.iter().map(Literal::exact).collect());
        }
        Ok(set)
    }

    pub fn push(&mut self, action: Action, exact: Vec<Exact>) {
        let floats: Vec<f64> = exact.iter().map(to_float).collect();
        self.largest = floats.iter().fold(self.largest, |largest, value| largest.max(value.abs()));
        self.vectors.push(AlphaVector { action, exact, floats });
    }

    pub fn len(&self) -> usize {
        self.vectors.len()
    }

    pub fn action(&self, position: usize) -> Action {
        self.vectors[position].action
    }

    pub fn dot(&self, position: usize, belief: &Belief) -> Exact {
        belief.expectation(|state| &self.vectors[position].exact[state.position() - self.first_state])
    }

    /// The position of the first vector with the greatest dot product, and that product.
    ///
    /// Floats rule most vectors out. Each of the n terms has three roundings and the sum has n more, so with
    /// probabilities that sum to 1 a float product is within (n + 4) · 2⁻⁵³ · `largest` of the true one. The slack is
    /// over twice that, and its last term covers underflow.
    pub fn best(&self, belief: &Belief) -> Option<(usize, Exact)> {
        let chances: Vec<(usize, f64)> =
            belief.masses().map(|(state, mass)| (state.position() - self.first_state, to_float(&mass))).collect();
        let rough = |vector: &AlphaVector| chances.iter().map(|(at, chance)| chance * vector.floats[*at]).sum::<f64>();
        let products: Vec<f64> = self.vectors.iter().map(rough).collect();
        let slack = (chances.len() + 4) as f64 * 2.0 * f64::EPSILON * self.largest + f64::MIN_POSITIVE;
        let bar = products.iter().copied().fold(f64::NEG_INFINITY, f64::max) - slack;
        let contenders = (0..self.len()).filter(|at| self.largest > 1e300 || products[*at] >= bar);
        contenders.map(|at| (at, self.dot(at, belief))).min_by(|one, other| other.1.cmp(&one.1))
    }
}
