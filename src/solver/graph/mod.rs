//! Value iteration on the graph of reachable beliefs, for a long horizon at which the same few keep coming back.
//!
//! The search pays for a belief again at every stage. Here it is found once, and a stage is a few products for each
//! edge. The graph need not be whole: a belief on its frontier is taken to lose nothing, which can only flatter the
//! actions that lead there. If the best actions still keep away from the frontier, they are truly the best.
//!
//! Its weak spot is any model whose beliefs multiply, so it gives up early and leaves those to the search.

mod beliefs;
mod choices;
mod values;

use beliefs::Graph;
use itertools::Itertools;

use super::Blind;
use super::budget::{Allowance, Budget, Meter};
use super::invariants::Findings;
use super::store::losses::Losses;
use super::threads::Threads;
use crate::error::Result;
use crate::model::{Belief, Model};
use crate::number::Value;

/// Up to this horizon the search is as quick.
const SHORT_HORIZON: usize = 17;

/// What finding the best actions may cost for each further step: about what the search would spend on it.
const TICKS_PER_STEP: u64 = 100_000;

/// How many beliefs are expanded before the first try, and how many times more before each of the next.
const FIRST_SIZE: usize = 64;
const GROWTH: usize = 4;

/// What the graphs for one model and horizon have in common.
pub struct Iteration<'a> {
    model: &'a Model,
    horizon: usize,
    losses: Losses,
    budget: &'a Budget,
    threads: &'a Threads,
}

impl<'a> Iteration<'a> {
    /// `None` at a short horizon.
    pub fn new(model: &'a Model, horizon: usize, budget: &'a Budget, threads: &'a Threads) -> Option<Self> {
        (horizon > SHORT_HORIZON).then(|| Self {
            model,
            horizon,
            losses: Losses::shifted(model, horizon),
            budget,
            threads,
        })
    }

    /// The exact gain of each action at `belief`. `None` when the graph is too large, or a limit is reached.
    pub fn action_gains(&self, belief: &Belief, blind: Blind) -> Option<Result<Vec<Value>>> {
        let allowance = Allowance::new(TICKS_PER_STEP * (self.horizon - SHORT_HORIZON) as u64);
        let mut meter = Meter::new(self.budget, &allowance);
        let mut graph = Graph::new((self.model, &self.losses), belief, self.horizon, blind, &mut meter);
        let mut size = FIRST_SIZE;
        let (choices, bounds) = loop {
            graph.grow(size, &mut meter)?;
            let losses = choices::least_losses(&graph, self.horizon, self.budget, &mut meter)?;
            if let Some(choices) = choices::may_be_best(&graph, &losses, &mut meter) {
                break (choices, choices::root_losses(&graph, &losses).collect_vec());
            }
            size *= GROWTH;
        };
        let gains = values::exact_gains(&graph, &choices, self.budget, self.threads)?;
        let findings = Findings::new(self.model, &self.losses, belief, self.horizon);
        Some(bounds.into_iter().zip(gains).map(|(bounds, gain)| findings.gain(bounds, Some(gain))).collect())
    }
}
