//! The keyword options that `solve`, `enumerate` and the audits share.

use std::time::Duration;

use evpo::{Belief, Blind, Error, Limits, Provenance};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::convert::{self, EvpoError, OrRaise};
use crate::model::Model;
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

    /// `belief`, then `observe`, then `history`.
    pub fn start(&mut self, model: &Model) -> PyResult<(Belief, Provenance)> {
        let Model { exact: model, strict } = model;
        let (mut belief, repairs) = match self.take("belief")? {
            Some(given) => convert::belief(model, &given, *strict)?,
            None => (model.start().clone(), Default::default()),
        };
        if let Some(seen) = self.take("observe")? {
            belief = model.observe(&belief, convert::item(model.observations(), &seen)?).or_raise()?;
        }
        if let Some(history) = self.take("history")? {
            belief = model.follow(&belief, &convert::history(model, &history)?).or_raise()?;
        }
        Ok((belief, Provenance::of(model).with_repairs(&repairs)))
    }

    /// `default`, as changed by the limit options. A work limit replaces the default time limit.
    pub fn limits(&mut self, default: Limits) -> PyResult<Limits> {
        let limits = self.take_count("work_limit")?.map_or(default, Limits::work);
        let time = match self.take_any("time_limit")? {
            Some(seconds) => duration(seconds.extract()?)?,
            None => limits.time,
        };
        let threads = self.take_count("threads")?;
        if threads.is_some_and(|threads| !(1..=1024).contains(&threads)) {
            return Err(EvpoError::new_err("`threads` must be between 1 and 1024"));
        }
        Ok(Limits { time, memory: self.take_count("memory_limit")?, threads, ..limits })
    }

    /// One k or several, each a whole number, `"inf"` or `math.inf`.
    pub fn blind(&mut self) -> PyResult<Vec<Blind>> {
        let one = |k: &Bound<PyAny>| match k.extract() {
            Ok(Whole(steps)) if !k.is_instance_of::<PyBool>() => Ok(Blind::Steps(steps)),
            _ => k.str()?.to_cow()?.parse().or_raise(),
        };
        match self.take_any("blind")? {
            None => Ok(Blind::DEFAULT.to_vec()),
            Some(none) if none.is_none() => Ok(Vec::new()),
            Some(given) => match given.try_iter() {
                Ok(each) if !given.is_instance_of::<PyString>() => each.map(|k| one(&k?)).collect(),
                _ => Ok(vec![one(&given)?]),
            },
        }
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

pub fn horizon(model: &evpo::Model, given: Option<usize>) -> PyResult<usize> {
    let missing = || EvpoError::new_err("this model has no horizon of its own\nhelp: give one, as in `horizon=5`");
    given.or(model.default_horizon()).ok_or_else(missing)
}
