//! How deep a graph has grown, and how large it will be at the horizon.

use libm::{exp, lgamma};

/// For each number of steps from none, how many beliefs are within that many of the root.
pub struct Layers(Vec<usize>);

impl Layers {
    pub fn new() -> Self {
        Self(vec![1])
    }

    /// Takes note of a graph with so many `nodes`, of which the first are `expanded`. It must see every move.
    pub fn note(&mut self, nodes: usize, expanded: usize) {
        if self.0.last() == Some(&expanded) && nodes > expanded {
            self.0.push(nodes);
        }
    }

    /// The most steps within which every belief has been found.
    pub fn depth(&self) -> usize {
        self.0.len() - 1
    }

    /// A guess at the beliefs within `horizon` steps.
    ///
    /// A belief that depends only on k counts takes C(d + k, k) values within d steps. So this fits k to the last
    /// layer. Where beliefs multiply, k rises with every layer, and the guess is soon far out of reach.
    pub fn forecast(&self, horizon: usize) -> f64 {
        let [.., before, last] = self.0[..] else { return f64::INFINITY };
        let counts = self.depth() as f64 * (last - before) as f64 / before as f64;
        let log_size = |steps: usize| lgamma(steps as f64 + counts + 1.0) - lgamma(steps as f64 + 1.0);
        last as f64 * exp(log_size(horizon) - log_size(self.depth()))
    }
}
