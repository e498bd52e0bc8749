//! Says exactly how wrong an approximate solver is.
//!
//! A solver is a [`Policy`] or an [`EstimateTable`]. An [`Auditor`] gathers its answers by following it,
//! compares each with the exact solution, and returns an [`Audit`].

mod answer;
mod auditor;
mod estimates;
mod evaluation;
mod findings;
mod hints;
mod infinite;
mod interview;
mod place;
mod policy;
mod score;
mod solvers;

pub use answer::{Answer, Quantity};
pub use auditor::Auditor;
pub use estimates::EstimateTable;
pub use findings::{Audit, Check, Comparison, Decision, DecisionLoss, Hint, InfiniteHorizon, ValueError};
pub use infinite::infinite_horizon_value;
pub use interview::Interview;
pub use place::Place;
pub use policy::{Policy, Question, Values};
pub use solvers::{AlphaVectors, PolicyGraph, Program};
