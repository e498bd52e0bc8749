//! The library's errors as Python's exceptions.

use pyo3::create_exception;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

create_exception!(evpo, EvpoError, PyValueError, "Bad input, or a certificate that was not accepted.");
create_exception!(evpo, InternalError, PyRuntimeError, "evpo found a fault in its own work, and gives no number.");
create_exception!(evpo, LimitReached, PyRuntimeError, "A limit left an enumeration unfinished.");

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: ToString> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| EvpoError::new_err(error.to_string()))
    }
}

/// As [`OrRaise`], for a call that solves. A handler for bad input must not swallow a fault of evpo's own.
pub fn or_raise_by_kind<T>(outcome: evpo::Result<T>) -> PyResult<T> {
    match outcome {
        Err(error) if error.is_internal() => Err(InternalError::new_err(error.to_string())),
        outcome => outcome.or_raise(),
    }
}
