//! An exact reference solver for POMDPs, over a finite or an infinite horizon.
//!
//! [`load`] a model or build one with a [`ModelBuilder`]. A [`Solver`] then gives the true Q, Q^k (blind for k steps)
//! and Q^∞ (blind for good) as fractions, or as true enclosures where a [limit](Limits) stopped it. An [`Auditor`]
//! measures an approximate solver against them, and [`verify`] checks a certificate without the solver.
//!
//! ```
//! use evpo::{Blind, Limits, LoadOptions, Solver};
//!
//! let model = evpo::load("t-maze", &LoadOptions::default())?;
//! let solution = Solver::new(&model, &Limits::default()).solve(model.start(), 10, &[Blind::Forever])?;
//! let down = model.actions().find("down")?;
//! assert_eq!(solution.eqpo_at(down, Blind::Forever).unwrap().to_string(), "5");
//! # Ok::<(), evpo::Error>(())
//! ```

mod agents;
pub mod audit;
mod budget;
mod builtin;
pub mod checker;
mod dynamics;
mod error;
mod file;
mod formats;
mod information;
mod kernel;
mod layout;
mod leftovers;
mod model;
mod number;
mod output;
mod policy;
mod proof;
mod query;
mod report;
mod solver;
pub mod trace;
mod verify;

pub use agents::{Agent, AgentSettings};
pub use audit::{
    AlphaVectors, Answer, Audit, Auditor, Check, EstimateTable, Policy, PolicyGraph, Program, Question,
    infinite_horizon_value,
};
pub use budget::{Limits, Monitor, Stop};
pub use builtin::{BUILTINS, Builtin};
pub use error::{Error, Result};
pub use formats::{LoadOptions, load, parse_terminal_values, read_model, read_terminal_values};
pub use information::{
    ActionSolution, CaseSolutions, Description, Enumeration, Observability, OneStage, Reached, Solution, Standing,
    Verdict,
};
pub use model::{
    Action, Belief, Distribution, History, Index, Key, Model, ModelBuilder, Names, Observation, Repairs, Sense,
    StartCase, State,
};
pub use number::{Number, Rational, Value, parse_number};
pub use output::{Table, TableFormat};
pub use solver::{ActionValues, Activity, Blind, Config, Horizon, MAX_HORIZON, Solver, Stats, Technique};
pub use verify::{Verified, verify};

/// What the command line and the Python module are built from. Other programs should not need it.
pub mod frontend {
    pub use crate::file::write_file;
    pub use crate::information::Provenance;
    pub use crate::leftovers::exit_now;
    pub use crate::model::within_memory;
    pub use crate::output::{AuditOutput, Format};
    pub use crate::query::{GivenBelief, GivenLimits, Input, Interface, Query, Request, SolverFile, SolverUnderTest};
    pub use crate::report::{PostScope, Report, ReportSettings};
    pub use crate::verify::verify_with;
}

// The solver's unit tests share their models and their reference with the integration tests.
#[cfg(test)]
extern crate self as evpo;
#[cfg(test)]
use solver::unit::reference;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct RustPage;
