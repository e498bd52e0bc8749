//! The keyword options that `solve`, `enumerate` and the audits share.

use std::time::Duration;

use evpo::frontend::{GivenLimits, Input, Interface, Request};
use evpo::{Blind, Error};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::convert;
use crate::errors::OrRaise;
use crate::horizon::Steps;
use crate::numbers::Whole;

/// Keyword arguments, which are taken one by one so that a stray one can be named.
pub struct Options<'py> {
    given: Option<Bound<'py, PyDict>>,
    known: Vec<&'static str>,
}

impl<'py> Options<'py> {
    pub fn new(given: Option<&Bound<'py, PyDict>>) -> Self {
        Self { given: given.cloned(), known: Vec::new() }
    }

    /// The option's value, which may be Python's `None`.
    fn take_any(&mut self, name: &'static str) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.known.push(name);
        self.given.as_ref().map_or(Ok(None), |given| given.get_item(name))
    }

    pub fn take<T: FromPyObjectOwned<'py>>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        let Some(value) = self.take_any(name)?.filter(|value| !value.is_none()) else { return Ok(None) };
        let refuse = |error: PyErr| PyTypeError::new_err(format!("argument '{name}': {}", error.value(value.py())));
        value.extract::<T>().map(Some).map_err(|error| refuse(error.into()))
    }

    pub fn take_count<T: FromPyObjectOwned<'py>>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        Ok(self.take(name)?.map(|Whole(count)| count))
    }

    /// The request that the options for the start belief and the limits make.
    pub fn request(&mut self, model: &evpo::Model, horizon: Option<Steps>) -> PyResult<Request> {
        let observation = |seen| convert::item(model.observations(), &seen).map(Input::Parsed);
        Ok(Request {
            interface: Interface::Python,
            horizon: horizon.map(|steps| steps.0),
            blind: None,
            belief: self.take("belief")?.map(|given| convert::belief(model, &given)).transpose()?,
            observe: self.take("observe")?.map(observation).transpose()?,
            history: self.take("history")?.map(|given| convert::history(model, &given)).transpose()?,
            limits: GivenLimits {
                work: self.take_count("work_limit")?,
                time: self.take_any("time_limit")?.map(|seconds| duration(seconds.extract()?)).transpose()?,
                threads: self.take_count("threads")?,
                memory: self.take_count("memory_limit")?,
                precision: self.take("precision")?,
            },
        })
    }

    /// One k or several, each a whole number, `"inf"` or `math.inf`.
    pub fn blind(&mut self) -> PyResult<Option<Vec<Blind>>> {
        let one = |k: &Bound<PyAny>| match k.extract() {
            Ok(Whole(steps)) if !k.is_instance_of::<PyBool>() => Ok(Blind::Steps(steps)),
            _ => k.str()?.to_cow()?.parse().or_raise(),
        };
        let all = |given: Bound<PyAny>| match given.try_iter() {
            Ok(each) if !given.is_instance_of::<PyString>() => each.map(|k| one(&k?)).collect(),
            _ if given.is_none() => Ok(Vec::new()),
            _ => Ok(vec![one(&given)?]),
        };
        self.take_any("blind")?.map(all).transpose()
    }

    /// Refuses any option that was not taken.
    pub fn finish(self) -> PyResult<()> {
        for name in self.given.iter().flat_map(|given| given.keys()) {
            let name: String = name.extract()?;
            if !self.known.contains(&name.as_str()) {
                let error = Error::unknown_name("keyword argument", &name, self.known.iter().copied());
                return Err(PyTypeError::new_err(error.to_string()));
            }
        }
        Ok(())
    }
}

/// `None`, and anything over decades, is no limit.
pub fn duration(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    seconds.filter(|seconds| seconds.is_nan() || *seconds < 1e9).map(Duration::try_from_secs_f64).transpose().or_raise()
}
