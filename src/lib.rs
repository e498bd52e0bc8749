//! An exact reference solver for finite-horizon POMDPs.

mod agents;
mod audit;
mod builtin;
pub mod checker;
mod error;
mod formats;
mod information;
mod model;
mod number;
mod render;
mod report;
mod solver;
mod trace;
mod verify;

pub use agents::*;
pub use audit::*;
pub use builtin::*;
pub use error::*;
pub use formats::*;
pub use information::*;
pub use model::*;
pub use number::*;
pub use render::*;
pub use render::{Cell, Table};
pub use report::*;
pub use solver::*;
pub use trace::*;
pub use verify::*;
