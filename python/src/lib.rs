//! Translates between Python and the evpo library. It holds no solver logic.

#[path = "../../src/bin/evpo/allocator.rs"]
mod allocator;
mod arrays;
mod audit;
mod building;
mod callback;
mod convert;
mod enumerate;
mod errors;
mod findings;
mod horizon;
mod model;
mod numbers;
mod options;
mod render;
mod running;
mod solution;
mod verified;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrays::refuse_masked,
        building::{NumberReader, build},
        errors::{EvpoError, InternalError, LimitReached},
        findings::{Audit, Decision, DecisionLoss, InfiniteHorizon, ValueError},
        model::{Model, load, loads},
        numbers::Enclosure,
        solution::{Cases, Solution},
        verified::{Verified, verify},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
