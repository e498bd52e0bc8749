//! The `Model` class.

use std::path::PathBuf;
use std::sync::Arc;

use evpo::frontend::{Query, Request};
use evpo::{LoadOptions, Sense};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use crate::arrays::dense;
use crate::audit;
use crate::convert::{self, Pairs};
use crate::enumerate::Enumeration;
use crate::errors::{EvpoError, OrRaise};
use crate::findings::Audit;
use crate::horizon::Steps;
use crate::numbers::{Figure, Fraction, Given};
use crate::options::Options;
use crate::running::{abandonable, interruptible};
use crate::solution::{Cases, Solution};

/// A finite POMDP with exact entries. It never changes.
#[pyclass(frozen, eq, module = "evpo")]
#[derive(PartialEq)]
pub struct Model {
    pub exact: Arc<evpo::Model>,
}

/// Loads a built-in model, with any `parameters`, or a `.pomdp`, POMDPX or JSON file.
#[pyfunction]
#[pyo3(signature = (model, *, strict = false, **parameters))]
pub fn load(py: Python, model: PathBuf, strict: bool, parameters: Option<&Bound<PyDict>>) -> PyResult<Model> {
    let mut set = Vec::new();
    for (name, value) in parameters.into_iter().flatten() {
        let name: String = name.extract()?;
        let text =
            if value.is_instance_of::<PyBool>() { value.to_string() } else { Given::read(&name, &value)?.text() };
        set.push((name.replace('_', "-"), text));
    }
    abandonable(py, move || evpo::load(model, &LoadOptions { set, strict })).map(Model::new)
}

/// Reads a model from the text of a `.pomdp`, POMDPX or JSON file.
#[pyfunction]
#[pyo3(signature = (text, *, name = "model".to_owned(), strict = false))]
pub fn loads(py: Python, text: String, name: String, strict: bool) -> PyResult<Model> {
    let options = LoadOptions { strict, ..Default::default() };
    abandonable(py, move || evpo::read_model(&name, text, &options)).map(Model::new)
}

#[pymethods]
impl Model {
    #[getter]
    fn name(&self) -> &str {
        self.exact.name()
    }

    #[getter]
    fn states(&self) -> Vec<&str> {
        self.exact.states().names().collect()
    }

    #[getter]
    fn actions(&self) -> Vec<&str> {
        self.exact.actions().names().collect()
    }

    #[getter]
    fn observations(&self) -> Vec<&str> {
        self.exact.observations().names().collect()
    }

    #[getter]
    fn discount(&self) -> Fraction {
        Fraction(self.exact.discount())
    }

    /// Whether the model has costs, which are minimised, and not rewards.
    #[getter]
    fn costs(&self) -> bool {
        self.exact.sense() == Sense::Cost
    }

    /// The start belief, over its possible states.
    #[getter]
    fn start(&self) -> Pairs<&str, Fraction> {
        convert::named(self.exact.states(), self.exact.start())
    }

    /// A hash of the exact model.
    #[getter]
    fn hash(&self) -> &str {
        self.exact.hash()
    }

    /// How many rows and other numbers were repaired, and the most that a number moved.
    #[getter]
    fn repairs(&self) -> (usize, Fraction) {
        let repairs = self.exact.repairs();
        (repairs.rows() + repairs.numbers(), Fraction(repairs.largest_change()))
    }

    /// The same model with another discount.
    fn with_discount(&self, discount: &Bound<PyAny>) -> PyResult<Self> {
        let model = (*self.exact).clone().with_discount(Given::read("discount", discount)?.number());
        model.map(Self::new).or_raise()
    }

    /// The same model where V_0 is the best of `vectors`, indexed [vector][state].
    fn with_terminal_values(&self, vectors: &Bound<PyAny>) -> PyResult<Self> {
        let numbers = |vector: PyResult<Bound<PyAny>>| {
            dense(&vector?)?.try_iter()?.map(|x| Given::read("vectors", &x?)).collect()
        };
        let vectors: Vec<Vec<Given>> = dense(vectors)?.try_iter()?.map(numbers).collect::<PyResult<_>>()?;
        let model =
            (*self.exact).clone().with_terminal_values(vectors.iter().map(|vector| vector.iter().map(Given::number)));
        model.map(Self::new).or_raise()
    }

    /// The model as the text of a `.pomdp` file.
    fn to_pomdp(&self, py: Python) -> PyResult<String> {
        let mut text = Vec::new();
        py.detach(|| self.exact.write_pomdp(&mut text)).or_raise()?;
        String::from_utf8(text).or_raise()
    }

    /// The model as the text of a JSON file.
    fn to_json(&self, py: Python) -> PyResult<String> {
        let mut text = Vec::new();
        py.detach(|| self.exact.write_json(&mut text)).or_raise()?;
        String::from_utf8(text).or_raise()
    }

    /// Q, Q^k, the epistemic values and the verdicts at one belief, with `horizon` rewards to go, or `math.inf`.
    #[pyo3(signature = (horizon = None, **options))]
    fn solve(&self, py: Python, horizon: Option<Steps>, options: Option<&Bound<PyDict>>) -> PyResult<Solution> {
        self.solve_all(py, horizon, options, true).map(Cases::into_first)
    }

    /// As `solve`, for each value of the fully observed variables that the start leaves possible.
    #[pyo3(signature = (horizon = None, **options))]
    fn solve_cases(&self, py: Python, horizon: Option<Steps>, options: Option<&Bound<PyDict>>) -> PyResult<Cases> {
        self.solve_all(py, horizon, options, false)
    }

    /// Yields the solution at every reachable (belief, steps left). It has no time limit unless given one.
    #[pyo3(signature = (horizon = None, **options))]
    fn enumerate(&self, horizon: Option<Steps>, options: Option<&Bound<PyDict>>) -> PyResult<Enumeration> {
        let mut options = Options::new(options);
        let mut request = Request { blind: options.blind()?, ..options.request(&self.exact, horizon)? };
        request.limits.time.get_or_insert(None);
        options.finish()?;
        Enumeration::new(self.query(request)?)
    }

    /// V at an infinite horizon, exact or within 1e-10 if the limits allow. It needs a discount below 1.
    #[pyo3(signature = (**options))]
    fn infinite_horizon_value(&self, py: Python, options: Option<&Bound<PyDict>>) -> PyResult<Figure> {
        let mut options = Options::new(options);
        let request = options.request(&self.exact, None)?;
        options.finish()?;
        let Query { model, start, limits, .. } = &self.query(request)?;
        interruptible(py, &limits.monitor, || evpo::infinite_horizon_value(model, start, limits)).map(Figure)
    }

    /// Says exactly how wrong a solver is: `policy(belief, steps_left)`, or one named by a keyword.
    #[pyo3(signature = (policy = None, horizon = None, **options))]
    fn audit(
        &self,
        py: Python,
        policy: Option<Bound<PyAny>>,
        horizon: Option<Steps>,
        options: Option<&Bound<PyDict>>,
    ) -> PyResult<Audit> {
        audit::run(py, &self.exact, policy, horizon, Options::new(options))
    }

    fn __repr__(&self) -> String {
        let (states, actions) = (self.exact.states().count(), self.exact.actions().count());
        format!(
            "<Model {}: {states} states, {actions} actions, {} observations>",
            self.exact.name(),
            self.exact.observations().count()
        )
    }
}

impl Model {
    pub fn new(model: evpo::Model) -> Self {
        Self { exact: Arc::new(model) }
    }

    fn query(&self, request: Request) -> PyResult<Query> {
        Query::new(self.exact.clone(), request).or_raise()
    }

    fn solve_all(
        &self,
        py: Python,
        horizon: Option<Steps>,
        options: Option<&Bound<PyDict>>,
        one_case: bool,
    ) -> PyResult<Cases> {
        let mut options = Options::new(options);
        let request = Request { blind: options.blind()?, ..options.request(&self.exact, horizon)? };
        let certificate: Option<PathBuf> = options.take("certificate")?;
        options.finish()?;
        let query = Arc::new(self.query(request)?);
        if one_case && self.exact.start_cases(&query.start).len() > 1 {
            let message = "the start leaves a fully observed variable uncertain\nhelp: use `solve_cases`";
            return Err(EvpoError::new_err(message));
        }
        let solve = || query.solve(&mut query.solver(), certificate.as_deref());
        Ok(Cases { solutions: interruptible(py, &query.limits.monitor, solve)?, query })
    }
}
