//! A Python callable as a policy.

use std::sync::Arc;

use evpo::{Answer, Error, Policy, Question};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString};
use serde_json::{Map, Value as Json};

use crate::arrays::{dense, refuse_masked};
use crate::convert::{self, Pairs};
use crate::errors::{EvpoError, OrRaise};
use crate::horizon::Steps;
use crate::numbers::{Fraction, Given};

pub struct Callback<'py> {
    function: Bound<'py, PyAny>,
    belief_class: Bound<'py, PyAny>,
    states: Vec<Bound<'py, PyString>>,
    model: Arc<evpo::Model>,
    with_history: bool,
    /// What the callable raised, Ctrl-C included, to be raised again as it was.
    pub raised: Option<PyErr>,
}

/// Gives a belief's fractions when it is called.
#[pyclass(frozen, module = "evpo")]
struct ExactBelief(Arc<evpo::Model>, evpo::Belief);

#[pymethods]
impl ExactBelief {
    fn __call__(&self) -> Pairs<&str, Fraction> {
        convert::named(self.0.states(), &self.1)
    }
}

impl<'py> Callback<'py> {
    pub fn new(function: Bound<'py, PyAny>, model: &Arc<evpo::Model>, with_history: bool) -> PyResult<Self> {
        if !function.is_callable() {
            return Err(PyTypeError::new_err("the policy must be callable; name a file or an agent by its keyword"));
        }
        let py = function.py();
        let belief_class = py.import("evpo._belief")?.getattr("Belief")?;
        let states = model.states().names().map(|name| PyString::new(py, name)).collect();
        Ok(Self { function, belief_class, states, model: model.clone(), with_history, raised: None })
    }

    fn call(&self, question: &Question) -> PyResult<Bound<'py, PyAny>> {
        let py = self.function.py();
        py.check_signals()?;
        let belief = self.belief_class.call0()?.cast_into::<pyo3::types::PyDict>()?;
        self.states
            .iter()
            .zip(question.probabilities())
            .try_for_each(|(state, chance)| belief.set_item(state, chance))?;
        belief.setattr(intern!(py, "_exact"), ExactBelief(self.model.clone(), question.belief.clone()))?;
        if self.with_history {
            self.function.call1((belief, Steps(question.horizon()), convert::steps(&self.model, &question.history())))
        } else {
            self.function.call1((belief, Steps(question.horizon())))
        }
    }

    fn keep(&mut self, raised: PyErr) -> Error {
        self.raised = Some(raised);
        Error::new("the policy raised an exception")
    }

    fn read(&self, reply: &Bound<PyAny>) -> PyResult<Answer> {
        let actions = self.model.actions();
        if reply.is_instance_of::<PyString>() || reply.is_instance_of::<PyInt>() {
            return convert::item(actions, reply).map(Answer::action);
        }
        refuse_masked("action", reply)?;
        let Some(entries) = convert::entries(reply)? else {
            if reply.is_none() || is_list(reply)? {
                let wanted = r#"return an action, {"q": …} or {"probabilities": …}"#;
                return Err(format!("the policy returned a {}\nhelp: {wanted}", reply.get_type().name()?)).or_raise();
            }
            return convert::item(actions, reply).map(Answer::action);
        };
        let mut fields = Map::new();
        for (name, field) in entries.iter().filter(|(_, field)| !field.is_none()) {
            let name: String = name.str()?.extract()?;
            refuse_masked(&name, field)?;
            let field = if name == "action" {
                actions.name(convert::item(actions, field)?).into()
            } else {
                json(&name, field)?
            };
            fields.insert(name, field);
        }
        Answer::from_json(&self.model, &Json::Object(fields).to_string()).or_raise()
    }
}

impl Policy for Callback<'_> {
    fn answer(&mut self, question: &Question) -> evpo::Result<Answer> {
        let py = self.function.py();
        let reply = self.call(question).map_err(|raised| self.keep(raised))?;
        self.read(&reply).map_err(|error| {
            if error.is_instance_of::<EvpoError>(py) {
                Error::new(error.value(py).to_string())
            } else {
                self.keep(error)
            }
        })
    }
}

fn is_list(object: &Bound<PyAny>) -> PyResult<bool> {
    Ok(!object.is_instance_of::<PyString>() && convert::if_supported(object.py(), object.len())?.is_some())
}

/// One number, or several by name or in order. Numbers become their text, so that no digit is lost.
fn json(name: &str, field: &Bound<PyAny>) -> PyResult<Json> {
    let number =
        |x: &Bound<PyAny>| if x.is_none() { Ok(Json::Null) } else { Given::read(name, x).map(|x| x.text().into()) };
    let field = &dense(field)?;
    if let Some(entries) = convert::entries(field)? {
        let named = entries.iter().map(|(action, x)| Ok((action.str()?.extract()?, number(x)?)));
        return named.collect::<PyResult<_>>().map(Json::Object);
    }
    if is_list(field)? { field.try_iter()?.map(|x| number(&x?)).collect() } else { number(field) }
}
