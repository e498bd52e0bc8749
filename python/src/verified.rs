//! Checks certificates.

use std::path::PathBuf;

use evpo::{Blind, Limits};
use pyo3::prelude::*;

use crate::convert::Pairs;
use crate::horizon::Steps;
use crate::model::Model;
use crate::numbers::{Figure, Whole};
use crate::options::duration;
use crate::render::render;
use crate::running::interruptible;
use crate::solution::ByBlindness;

/// Checks a certificate without the solver, and that it is about `model` if one is given.
#[pyfunction]
#[pyo3(signature = (certificate, model = None, *, time_limit = None, memory_limit = None))]
pub fn verify(
    py: Python,
    certificate: PathBuf,
    model: Option<&Model>,
    time_limit: Option<f64>,
    memory_limit: Option<Whole<u64>>,
) -> PyResult<Verified> {
    let limits = Limits { time: duration(time_limit)?, memory: memory_limit.map(|bytes| bytes.0), ..Limits::none() };
    let model = model.map(|model| &*model.exact);
    let check = || evpo::verify(&certificate, model, &limits).map_err(|fault| fault.in_file(&certificate));
    interruptible(py, &limits.monitor, check).map(Verified)
}

/// What an accepted certificate proves.
#[pyclass(frozen, module = "evpo")]
pub struct Verified(evpo::Verified);

impl Verified {
    fn claims(&self, blind: Blind) -> Option<Pairs<&String, Figure>> {
        Some(self.0.actions().iter().zip(self.0.q(blind)?.into_iter().map(Figure)).collect())
    }
}

#[pymethods]
impl Verified {
    #[getter]
    fn horizon(&self) -> Steps {
        Steps(self.0.horizon())
    }

    #[getter]
    fn belief(&self) -> Pairs<&str, Figure> {
        self.0.belief().map(|(state, chance)| (state, Figure(chance))).collect()
    }

    /// Q by action, if it is claimed.
    #[getter]
    fn q(&self) -> Option<Pairs<&String, Figure>> {
        self.claims(Blind::NEVER)
    }

    /// Q^k by k and action.
    #[getter]
    fn q_blind(&self) -> ByBlindness<Pairs<&String, Figure>> {
        let blind = self.0.blind().filter(|k| *k != Blind::NEVER);
        ByBlindness(blind.filter_map(|k| Some((k, self.claims(k)?))).collect())
    }

    /// The text of `evpo verify --format FORMAT`, or `html`.
    #[pyo3(signature = (format = "table"))]
    fn render(&self, format: &str) -> PyResult<String> {
        render(format, |format, out| self.0.write(format, out))
    }

    fn __repr__(&self) -> PyResult<String> {
        self.render("table")
    }

    fn _repr_html_(&self) -> PyResult<String> {
        self.render("html")
    }
}
