//! NumPy's masked arrays and SciPy's sparse ones, which do not iterate as plain numbers.

use pyo3::intern;
use pyo3::prelude::*;

use crate::errors::EvpoError;

/// Refuses an array, or a single entry, that is masked anywhere.
#[pyfunction]
pub fn refuse_masked(name: &str, array: &Bound<PyAny>) -> PyResult<()> {
    let py = array.py();
    // Only NumPy's masked arrays have this attribute, so NumPy is not imported for anything else.
    if array.hasattr(intern!(py, "recordmask"))?
        && py.import("numpy.ma")?.call_method1("is_masked", (array,))?.is_truthy()?
    {
        let help = "give every entry a number, as `array.filled(0)` does";
        return Err(EvpoError::new_err(format!("`{name}` has a masked entry\nhelp: {help}")));
    }
    Ok(())
}

/// A sparse array with its zeros written out. Anything else stays as it is.
pub fn dense<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    array.getattr_opt(intern!(array.py(), "toarray"))?.map_or_else(|| Ok(array.clone()), |expand| expand.call0())
}
