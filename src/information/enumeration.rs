//! Solves every reachable (belief, steps left), one at a time.

use super::{Reachable, Reached, Solution};
use crate::budget::Stop;
use crate::error::Result;
use crate::model::Belief;
use crate::solver::{Blind, Solver};

/// The solution at each reachable (belief, steps left), from the most steps left down to 1. It holds the beliefs, but
/// no solution.
///
/// ```
/// use evpo::{Limits, LoadOptions, Solver};
///
/// let model = evpo::load("tiger", &LoadOptions::default())?;
/// let mut values = Vec::new();
/// for row in Solver::new(&model, &Limits::default()).enumerate(model.start(), 2, &[])? {
///     let (_reached, solution) = row?;
///     values.push(solution.v.to_string());
/// }
/// assert_eq!(values, ["-39/20", "-1", "-1", "-1"]);
/// # Ok::<(), evpo::Error>(())
/// ```
pub struct Enumeration<'m> {
    pub(crate) solver: Solver<'m>,
    pub(crate) walk: Reachable,
    pub(crate) horizon: usize,
    pub(crate) blind: Vec<Blind>,
    value_stop: Option<Stop>,
}

impl<'m> Solver<'m> {
    /// As [`solve`](Self::solve), at every (belief, steps left) that is reachable from `start`.
    pub fn enumerate(self, start: &Belief, horizon: usize, blind: &[Blind]) -> Result<Enumeration<'m>> {
        let walk = Reachable::new(&self, start, horizon)?;
        Ok(Enumeration { solver: self, walk, horizon, blind: Blind::ordered(blind), value_stop: None })
    }
}

impl Enumeration<'_> {
    /// The limit that has left rows out or values unfinished so far.
    pub fn stop(&self) -> Option<Stop> {
        self.walk.stop().or(self.value_stop)
    }

    /// Whether a limit has left rows out.
    pub fn is_cut_short(&self) -> bool {
        self.walk.stop().is_some()
    }
}

impl Iterator for Enumeration<'_> {
    type Item = Result<(Reached, Solution)>;

    fn next(&mut self) -> Option<Self::Item> {
        let reached = self.walk.advance(&self.solver)?;
        Some(self.solver.solve(&reached.belief, reached.steps_left, &self.blind).map(|solution| {
            self.value_stop = solution.stop.or(self.value_stop);
            (reached, solution)
        }))
    }
}
