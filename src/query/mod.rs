//! The one request that the command line and Python both fill in, and what it means for a model.

mod audit;
mod request;
mod resolved;

pub use audit::{SolverFile, SolverUnderTest};
pub use request::{GivenBelief, GivenLimits, Input, Interface, Request};
pub use resolved::Query;
