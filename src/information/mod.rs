//! What observations are worth: everything that follows from the solver's Q and Q^k, and from the model alone.

mod cases;
mod description;
mod enumeration;
mod observability;
mod perfect;
mod provenance;
mod solution;
mod stops;
mod verdict;

pub use cases::CaseSolutions;
pub use description::{Description, OneStage};
pub use enumeration::{Enumeration, Reached};
pub use observability::Observability;
pub use provenance::Provenance;
pub use solution::{ActionSolution, Solution};
pub use verdict::{Standing, Verdict};
