//! Policies, and what a given one is worth exactly. Nothing here says that a policy is optimal: the kernel does that.

mod belief_graph;
mod controller;
mod linear_system;
mod plans;
mod valuation;

pub use belief_graph::BeliefGraph;
pub use controller::Decision;
pub use linear_system::{Equation, solve_chain};
pub use plans::{KEPT_STAGES, Plan, PlanId, Plans, weigh};
pub use valuation::Valuation;

/// (steps left, how many of them are blind). In this order a stage comes after the stage that follows it in time.
pub type StageKey = (usize, usize);

pub fn after((steps, blind): StageKey) -> StageKey {
    (steps - 1, blind.saturating_sub(1))
}
