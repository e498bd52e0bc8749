//! Horizons, in both directions.

use evpo::Horizon;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::if_supported;
use crate::errors::OrRaise;
use crate::numbers::Whole;

/// A whole number of rewards, or `math.inf`. It may also be given as text, such as `"inf"`.
#[derive(Clone, Copy)]
pub struct Steps(pub Horizon);

impl<'py> FromPyObject<'_, 'py> for Steps {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(text) = given.cast::<PyString>() {
            return text.to_cow()?.parse().map(Self).or_raise();
        }
        if if_supported(given.py(), given.extract::<f64>())? == Some(f64::INFINITY) {
            return Ok(Self(Horizon::Infinite));
        }
        given.extract().map(|Whole(steps)| Self(Horizon::Steps(steps)))
    }
}

impl<'py> IntoPyObject<'py> for Steps {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0 {
            Horizon::Steps(steps) => steps.into_bound_py_any(py),
            Horizon::Infinite => f64::INFINITY.into_bound_py_any(py),
        }
    }
}
