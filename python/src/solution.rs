//! The `Solution` and `Cases` classes. Fractions are made only when they are asked for.

use std::sync::Arc;

use evpo::frontend::Query;
use evpo::{Action, ActionSolution, Blind, CaseSolutions, History, Value};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

use crate::convert::{self, Pairs};
use crate::horizon::Steps;
use crate::numbers::{Figure, Fraction};
use crate::render::render;

/// Becomes a dict by the k of Q^k, whose keys are whole numbers and `"inf"`.
pub struct ByBlindness<V>(pub Vec<(Blind, V)>);

impl<'py, V: IntoPyObject<'py>> IntoPyObject<'py> for ByBlindness<V> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let values = CLASS.import(py, "evpo._blindness", "ByBlindness")?.call0()?;
        for (k, value) in self.0 {
            match k {
                Blind::Steps(steps) => values.set_item(steps, value),
                Blind::Forever => values.set_item(k.to_string(), value),
            }?;
        }
        Ok(values)
    }
}

fn by_blindness(blind: &[Blind], values: &[Value]) -> ByBlindness<Figure> {
    ByBlindness(blind.iter().zip(values).map(|(k, value)| (*k, value.into())).collect())
}

/// The values at one belief. Each is a `Fraction`, or an `Enclosure` if a limit or the precision stopped the work.
#[pyclass(frozen, module = "evpo")]
pub struct Solution {
    pub query: Arc<Query>,
    pub solution: evpo::Solution,
    pub history: Option<History>,
    pub case: Option<String>,
}

type ByAction<'a> = Pairs<&'a str, Figure>;

impl Solution {
    fn name(&self, action: Action) -> &str {
        self.query.model.actions().name(action)
    }

    fn by_action(&self, value: impl Fn(&ActionSolution) -> &Value) -> ByAction<'_> {
        self.solution.actions.iter().map(|action| (self.name(action.action), value(action).into())).collect()
    }

    fn by_blindness_and_action(&self, values: fn(&ActionSolution) -> &[Value]) -> ByBlindness<ByAction<'_>> {
        let blind = self.solution.blind.iter().enumerate();
        ByBlindness(blind.map(|(at, k)| (*k, self.by_action(|action| &values(action)[at]))).collect())
    }
}

#[pymethods]
impl Solution {
    /// The rewards to go: a whole number, or `math.inf`.
    #[getter]
    fn horizon(&self) -> Steps {
        Steps(self.solution.horizon)
    }

    /// The belief, over its possible states.
    #[getter]
    fn belief(&self) -> Pairs<&str, Fraction> {
        convert::named(self.query.model.states(), &self.solution.belief)
    }

    /// From `enumerate`: a shortest list of (action, observation) that leads to the belief.
    #[getter]
    fn history(&self) -> Option<Vec<(String, String)>> {
        self.history.as_ref().map(|history| convert::steps(&self.query.model, history))
    }

    /// The value of the fully observed variables at the start, where the start left it open.
    #[getter]
    fn case(&self) -> Option<&str> {
        self.case.as_deref()
    }

    /// V, the best Q.
    #[getter]
    fn v(&self) -> Figure {
        (&self.solution.v).into()
    }

    /// Q by action.
    #[getter]
    fn q(&self) -> ByAction<'_> {
        self.by_action(|action| &action.q)
    }

    /// Q^k by k and action, as in `q_blind["inf"]["down"]`.
    #[getter]
    fn q_blind(&self) -> ByBlindness<ByAction<'_>> {
        self.by_blindness_and_action(|action| &action.q_blind)
    }

    /// EQPO^k = Q − Q^k, by k and action.
    #[getter]
    fn eqpo(&self) -> ByBlindness<ByAction<'_>> {
        self.by_blindness_and_action(|action| &action.eqpo)
    }

    /// V^k by k.
    #[getter]
    fn v_blind(&self) -> ByBlindness<Figure> {
        by_blindness(&self.solution.blind, &self.solution.v_blind)
    }

    /// EVPO^k = V − V^k, by k.
    #[getter]
    fn evpo(&self) -> ByBlindness<Figure> {
        by_blindness(&self.solution.blind, &self.solution.evpo)
    }

    /// The actions proved optimal.
    #[getter]
    fn optimal(&self) -> Vec<&str> {
        self.solution.optimal().map(|action| self.name(action)).collect()
    }

    /// The other actions that enclosures leave possibly optimal.
    #[getter]
    fn possibly_optimal(&self) -> Vec<&str> {
        self.solution.possibly_optimal().map(|action| self.name(action)).collect()
    }

    /// The verdict on each action that has one.
    #[getter]
    fn verdicts(&self) -> Pairs<&str, String> {
        let verdict = |action: &ActionSolution| Some((self.name(action.action), convert::word(action.verdict)?));
        self.solution.actions.iter().filter_map(verdict).collect()
    }

    /// The limit that left a value unfinished, or `precision`.
    #[getter]
    fn stop(&self) -> Option<String> {
        convert::word(self.solution.stop)
    }

    /// The text of `evpo solve --format FORMAT`, or `html`.
    #[pyo3(signature = (format = "table"))]
    fn render(&self, format: &str) -> PyResult<String> {
        render(format, |format, out| self.solution.write(&self.query, format, out))
    }

    fn __repr__(&self) -> PyResult<String> {
        self.render("table")
    }

    fn _repr_html_(&self) -> PyResult<String> {
        self.render("html")
    }
}

/// One solution for each value of the fully observed variables that the start leaves possible.
#[pyclass(frozen, module = "evpo")]
pub struct Cases {
    pub query: Arc<Query>,
    pub solutions: CaseSolutions,
}

impl Cases {
    pub fn into_first(mut self) -> Solution {
        Solution { query: self.query, solution: self.solutions.cases.swap_remove(0).1, history: None, case: None }
    }
}

#[pymethods]
impl Cases {
    /// The weighted mean of V.
    #[getter]
    fn v(&self) -> Figure {
        Figure(self.solutions.v())
    }

    /// Each case's probability and solution.
    #[getter]
    fn cases(&self) -> Vec<(Fraction, Solution)> {
        let case = |(case, solution): &(evpo::StartCase, evpo::Solution)| {
            let (query, solution) = (self.query.clone(), solution.clone());
            (Fraction(case.probability.clone()), Solution { query, solution, history: None, case: case.name.clone() })
        };
        self.solutions.cases.iter().map(case).collect()
    }

    /// The text of `evpo solve --format FORMAT`, or `html`.
    #[pyo3(signature = (format = "table"))]
    fn render(&self, format: &str) -> PyResult<String> {
        render(format, |format, out| self.solutions.write(&self.query, format, out))
    }

    fn __repr__(&self) -> PyResult<String> {
        self.render("table")
    }

    fn _repr_html_(&self) -> PyResult<String> {
        self.render("html")
    }
}
