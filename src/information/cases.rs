//! Solves a belief whose fully observed variables are seen before the first action.

use std::io::Write;

use itertools::Itertools;

use super::Solution;
use crate::budget::Stop;
use crate::error::{Error, Result};
use crate::model::{Belief, StartCase};
use crate::number::{Value, to_exact};
use crate::solver::{Blind, Horizon, Solver};

/// One [`Solution`] for each thing that the agent may know before it acts, and their weighted means.
///
/// There is one case, unless a POMDPX model's start leaves a fully observed variable uncertain.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CaseSolutions {
    /// The belief before the case is known.
    pub belief: Belief,
    /// The cases. Never empty.
    pub cases: Vec<(StartCase, Solution)>,
}

impl Solver<'_> {
    /// As [`solve`](Self::solve), for each of the model's [start cases](crate::Model::start_cases) within `belief`.
    pub fn solve_cases(
        &mut self,
        belief: &Belief,
        horizon: impl Into<Horizon>,
        blind: &[Blind],
    ) -> Result<CaseSolutions> {
        self.model().check_belief(belief)?;
        let (horizon, mut cases) = (horizon.into(), Vec::new());
        let mut waiting = self.model().start_cases(belief).into_iter();
        while let Some(case) = waiting.next() {
            self.share_time(waiting.len() + 1);
            let solution = self.solve(&case.belief, horizon, blind)?;
            cases.push((case, solution));
        }
        Ok(CaseSolutions { belief: belief.clone(), cases })
    }

    /// As [`solve_cases`](Self::solve_cases), and writes a certificate for every Q and Q^k to `out`.
    ///
    /// A certificate is about one belief, so a belief with several start cases is refused.
    pub fn solve_certified(
        &mut self,
        belief: &Belief,
        horizon: impl Into<Horizon>,
        blind: &[Blind],
        out: &mut impl Write,
    ) -> Result<CaseSolutions> {
        let case = self.model().start_cases(belief).into_iter().exactly_one().map_err(|cases| {
            Error::new(format!(
                "a certificate is about one belief, but the start has {} fully observed cases",
                cases.count()
            ))
            .with_help("solve without a certificate to see each case's belief, then give one of those as the belief")
        })?;
        let horizon = horizon.into();
        let solution =
            self.solve_by(belief, horizon, blind, |solver, asked| solver.certify(belief, horizon, asked, out))?;
        Ok(CaseSolutions { belief: belief.clone(), cases: vec![(case, solution)] })
    }
}

impl CaseSolutions {
    /// The solution, if there is only one case.
    pub fn only(&self) -> Option<&Solution> {
        if let [(_, solution)] = &self.cases[..] { Some(solution) } else { None }
    }

    /// The mean of V.
    pub fn v(&self) -> Value {
        self.mean(|solution| &solution.v)
    }

    /// The mean of each V^k, in the order of [`Solution::blind`].
    pub fn v_blind(&self) -> Vec<Value> {
        (0..self.first().blind.len()).map(|k| self.mean(|solution| &solution.v_blind[k])).collect()
    }

    /// The mean of each EVPO^k, in the same order.
    pub fn evpo(&self) -> Vec<Value> {
        (0..self.first().blind.len()).map(|k| self.mean(|solution| &solution.evpo[k])).collect()
    }

    /// Why the work ended, exactly when some value is an enclosure.
    pub fn stop(&self) -> Option<Stop> {
        Stop::gravest(self.cases.iter().map(|(_, solution)| solution.stop))
    }

    pub(crate) fn first(&self) -> &Solution {
        &self.cases[0].1
    }

    fn mean(&self, value: impl Fn(&Solution) -> &Value) -> Value {
        let parts = self.cases.iter().map(|(case, solution)| value(solution).weighted(&to_exact(&case.probability)));
        parts.fold(Value::ZERO, |sum, part| sum.plus(&part))
    }
}
