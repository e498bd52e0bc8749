//! The `Model` class.

use std::path::PathBuf;
use std::sync::Arc;

use evpo::{Limits, LoadOptions, Rational, Sense, Solver};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::audit;
use crate::convert::{self, EvpoError, Figure, OrRaise, Pairs};
use crate::enumerate::Enumeration;
use crate::findings::Audit;
use crate::options::{self, Options};
use crate::running::{abandonable, interruptible};
use crate::solution::{Cases, Context, Solution};

/// A finite POMDP with exact entries. It never changes.
#[pyclass(frozen, eq, module = "evpo")]
#[derive(PartialEq)]
pub struct Model(pub Arc<evpo::Model>);

impl From<evpo::Model> for Model {
    fn from(model: evpo::Model) -> Self {
        Self(Arc::new(model))
    }
}

/// Loads a built-in model, with any `parameters`, or a `.pomdp`, POMDPX or JSON file.
#[pyfunction]
#[pyo3(signature = (model, *, strict = false, **parameters))]
pub fn load(py: Python, model: PathBuf, strict: bool, parameters: Option<&Bound<PyDict>>) -> PyResult<Model> {
    let mut set = Vec::new();
    for (name, value) in parameters.into_iter().flatten() {
        set.push((name.extract::<String>()?.replace('_', "-"), value.str()?.extract()?));
    }
    abandonable(py, move || evpo::load(model, &LoadOptions { set, strict })).map(Model::from)
}

/// Reads a model from the text of a `.pomdp`, POMDPX or JSON file.
#[pyfunction]
#[pyo3(signature = (text, *, name = "model".to_owned(), strict = false))]
pub fn loads(py: Python, text: String, name: String, strict: bool) -> PyResult<Model> {
    let options = LoadOptions { strict, ..Default::default() };
    abandonable(py, move || evpo::read_model(&name, text, &options)).map(Model::from)
}

#[pymethods]
impl Model {
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn states(&self) -> Vec<&str> {
        self.0.states().names().collect()
    }

    #[getter]
    fn actions(&self) -> Vec<&str> {
        self.0.actions().names().collect()
    }

    #[getter]
    fn observations(&self) -> Vec<&str> {
        self.0.observations().names().collect()
    }

    #[getter]
    fn discount(&self) -> Rational {
        self.0.discount()
    }

    /// Whether the model has costs, which are minimised, and not rewards.
    #[getter]
    fn costs(&self) -> bool {
        self.0.sense() == Sense::Cost
    }

    /// The start belief, over its possible states.
    #[getter]
    fn start(&self) -> Pairs<&str, Rational> {
        convert::named(self.0.states(), self.0.start())
    }

    /// A hash of the exact model.
    #[getter]
    fn hash(&self) -> &str {
        self.0.hash()
    }

    /// How many rounded rows were repaired, and the most that a probability moved.
    #[getter]
    fn repairs(&self) -> (usize, Rational) {
        (self.0.repairs().rows(), self.0.repairs().largest_change())
    }

    /// The same model with another discount.
    fn with_discount(&self, discount: &Bound<PyAny>) -> PyResult<Self> {
        (*self.0).clone().with_discount(convert::fraction(discount)?).map(Self::from).or_raise()
    }

    /// The same model where V_0 is the best of `vectors`, indexed [vector][state].
    fn with_terminal_values(&self, vectors: &Bound<PyAny>) -> PyResult<Self> {
        let numbers = |vector: PyResult<Bound<PyAny>>| vector?.try_iter()?.map(|x| convert::fraction(&x?)).collect();
        let vectors: Vec<Vec<Rational>> = vectors.try_iter()?.map(numbers).collect::<PyResult<_>>()?;
        (*self.0).clone().with_terminal_values(vectors).map(Self::from).or_raise()
    }

    /// The model as the text of a `.pomdp` file.
    fn to_pomdp(&self, py: Python) -> PyResult<String> {
        let mut text = Vec::new();
        py.detach(|| self.0.write_pomdp(&mut text)).or_raise()?;
        String::from_utf8(text).or_raise()
    }

    /// The model as the text of a JSON file.
    fn to_json(&self, py: Python) -> PyResult<String> {
        let mut text = Vec::new();
        py.detach(|| self.0.write_json(&mut text)).or_raise()?;
        String::from_utf8(text).or_raise()
    }

    /// Q, Q^k, the epistemic values and the verdicts at one belief, with `horizon` rewards to go.
    #[pyo3(signature = (horizon = None, **options))]
    fn solve(&self, py: Python, horizon: Option<usize>, options: Option<&Bound<PyDict>>) -> PyResult<Solution> {
        self.solve_all(py, horizon, options, true).map(Cases::into_first)
    }

    /// As `solve`, for each value of the fully observed variables that the start leaves possible.
    #[pyo3(signature = (horizon = None, **options))]
    fn solve_cases(&self, py: Python, horizon: Option<usize>, options: Option<&Bound<PyDict>>) -> PyResult<Cases> {
        self.solve_all(py, horizon, options, false)
    }

    /// Yields the solution at every reachable (belief, steps left). It has no time limit unless given one.
    #[pyo3(signature = (horizon = None, **options))]
    fn enumerate(&self, horizon: Option<usize>, options: Option<&Bound<PyDict>>) -> PyResult<Enumeration> {
        let mut options = Options::new(options);
        let ((start, provenance), blind) = (options.start(&self.0)?, options.blind()?);
        let limits = options.limits(Limits::none())?;
        options.finish()?;
        let context = Arc::new(Context { model: self.0.clone(), provenance });
        Enumeration::start(context, start, options::horizon(&self.0, horizon)?, blind, limits)
    }

    /// Encloses the optimal infinite-horizon value. It needs a discount below 1.
    #[pyo3(signature = (**options))]
    fn infinite_horizon_value(&self, py: Python, options: Option<&Bound<PyDict>>) -> PyResult<Figure> {
        let mut options = Options::new(options);
        let ((start, _), limits) = (options.start(&self.0)?, options.limits(Limits::default())?);
        options.finish()?;
        interruptible(py, &limits.monitor, || evpo::infinite_horizon_value(&self.0, &start, &limits)).map(Figure)
    }

    /// Says exactly how wrong a solver is: `policy(belief, steps_left)`, or one named by a keyword.
    #[pyo3(signature = (policy = None, horizon = None, **options))]
    fn audit(
        &self,
        py: Python,
        policy: Option<Bound<PyAny>>,
        horizon: Option<usize>,
        options: Option<&Bound<PyDict>>,
    ) -> PyResult<Audit> {
        audit::run(py, &self.0, policy, horizon, Options::new(options))
    }

    fn __repr__(&self) -> String {
        let (states, actions) = (self.0.states().count(), self.0.actions().count());
        format!(
            "<Model {}: {states} states, {actions} actions, {} observations>",
            self.0.name(),
            self.0.observations().count()
        )
    }
}

impl Model {
    fn solve_all(
        &self,
        py: Python,
        horizon: Option<usize>,
        options: Option<&Bound<PyDict>>,
        one_case: bool,
    ) -> PyResult<Cases> {
        let mut options = Options::new(options);
        let ((start, provenance), blind) = (options.start(&self.0)?, options.blind()?);
        let (horizon, limits) = (options::horizon(&self.0, horizon)?, options.limits(Limits::default())?);
        let certificate: Option<PathBuf> = options.take("certificate")?;
        options.finish()?;
        if one_case && self.0.start_cases(&start).len() > 1 {
            let message = "the start leaves a fully observed variable uncertain\nhelp: use `solve_cases`";
            return Err(EvpoError::new_err(message));
        }
        let solutions = interruptible(py, &limits.monitor, || {
            let mut solver = Solver::new(&self.0, &limits);
            let Some(path) = certificate else { return solver.solve_cases(&start, horizon, &blind) };
            evpo::write_file(path, |out| match solver.solve_certified(&start, horizon, &blind, out) {
                // Ctrl-C discards the result, so it must leave an earlier certificate in place.
                _ if limits.monitor.is_interrupted() => Err(evpo::Error::new("interrupted")),
                outcome => outcome,
            })
        })?;
        Ok(Cases { context: Arc::new(Context { model: self.0.clone(), provenance }), solutions })
    }
}
