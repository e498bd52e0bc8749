//! Other solvers as policies: the files that they write, and running programs.

mod alpha;
mod graph;
mod program;
mod sarsop;
mod stages;
mod vectors;

pub use alpha::AlphaVectors;
pub use graph::PolicyGraph;
pub use program::Program;
