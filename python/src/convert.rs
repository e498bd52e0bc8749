//! Names and beliefs, in both directions.

use evpo::frontend::{GivenBelief, Input};
use evpo::{History, Index, Key, Names};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::arrays::{dense, refuse_masked};
use crate::errors::{EvpoError, OrRaise};
use crate::numbers::{Fraction, Given};

/// Becomes a `dict` in this order.
pub struct Pairs<K, V>(pub Vec<(K, V)>);

impl<K, V> FromIterator<(K, V)> for Pairs<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl<'py, K: IntoPyObject<'py>, V: IntoPyObject<'py>> IntoPyObject<'py> for Pairs<K, V> {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        pyo3::types::IntoPyDict::into_py_dict(self.0, py)
    }
}

pub fn named<'a, I: Index>(names: &'a Names<I>, chances: &evpo::Distribution<I>) -> Pairs<&'a str, Fraction> {
    chances.iter().map(|(item, chance)| (names.name(item), Fraction(chance))).collect()
}

pub fn steps(model: &evpo::Model, history: &History) -> Vec<(String, String)> {
    history.names(model).map(|(action, seen)| (action.to_owned(), seen.to_owned())).collect()
}

/// The word that JSON output uses for a variant, such as `time-limit`.
pub fn word(variant: impl serde::Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}

/// `None` where Python says that the object is of the wrong kind. Any other exception, such as Ctrl-C, stands.
pub fn if_supported<T>(py: Python, attempt: PyResult<T>) -> PyResult<Option<T>> {
    match attempt {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => Ok(None),
        attempt => attempt.map(Some),
    }
}

type Entry<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// The entries of a mapping, or `None` for anything else.
pub fn entries<'py>(object: &Bound<'py, PyAny>) -> PyResult<Option<Vec<Entry<'py>>>> {
    let Some(items) = object.getattr_opt(intern!(object.py(), "items"))? else { return Ok(None) };
    items.call0()?.try_iter()?.map(|entry| entry?.extract()).collect::<PyResult<_>>().map(Some)
}

/// An item by its position, or else by the name that `str` gives it.
pub fn item<I: Index>(names: &Names<I>, key: &Bound<PyAny>) -> PyResult<I> {
    if !key.is_instance_of::<PyString>() {
        refuse_masked("position", key)?;
        if let Some(position) = if_supported(key.py(), key.extract::<usize>())? {
            return position.resolve(names).or_raise();
        }
    }
    names.find(&key.str()?.to_cow()?).or_raise()
}

/// From text as for `--belief`, a mapping by state, or a probability for each state in order.
pub fn belief(model: &evpo::Model, given: &Bound<PyAny>) -> PyResult<GivenBelief> {
    if let Ok(text) = given.cast::<PyString>() {
        return Ok(Input::Text(text.extract()?));
    }
    let (given, mut chances) = (dense(given)?, Vec::new());
    if let Some(entries) = entries(&given)? {
        for (state, chance) in entries {
            chances.push((item(model.states(), &state)?, Given::read("belief", &chance)?.boxed()));
        }
    } else if given.len()? == model.states().count() {
        for (state, chance) in model.states().iter().zip(given.try_iter()?) {
            chances.push((state, Given::read("belief", &chance?)?.boxed()));
        }
    } else {
        let (given, states) = (given.len()?, model.states().count());
        return Err(EvpoError::new_err(format!("the belief has {given} probabilities, but there are {states} states")));
    }
    Ok(Input::Parsed(chances))
}

/// From text as for `--history`, or (action, observation) pairs.
pub fn history(model: &evpo::Model, given: &Bound<PyAny>) -> PyResult<Input<History>> {
    if let Ok(text) = given.cast::<PyString>() {
        return Ok(Input::Text(text.extract()?));
    }
    let step = |pair: PyResult<Bound<PyAny>>| match &pair?.extract::<Vec<Bound<PyAny>>>().unwrap_or_default()[..] {
        [action, seen] => Ok((item(model.actions(), action)?, item(model.observations(), seen)?)),
        _ => Err(PyTypeError::new_err("each step of a history is an (action, observation) pair")),
    };
    given.try_iter()?.map(step).collect::<PyResult<_>>().map(|steps| Input::Parsed(History(steps)))
}
