//! The optimal value over an infinite horizon, for solvers that aim at it.

use crate::budget::Limits;
use crate::error::Result;
use crate::model::{Belief, Model};
use crate::number::Value;
use crate::solver::{Horizon, Solver};

/// V at `belief` over an infinite horizon, which needs γ < 1.
///
/// It is exact or, if `limits` allow, within their precision. Here the default for that is 10⁻¹⁰.
pub fn infinite_horizon_value(model: &Model, belief: &Belief, limits: &Limits) -> Result<Value> {
    let limits = Limits { precision: limits.precision.or(Some(1e-10)), ..limits.clone() };
    Ok(Solver::new(model, &limits).solve_cases(belief, Horizon::Infinite, &[])?.v())
}
