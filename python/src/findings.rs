//! The `Audit` class and its parts.

use std::sync::Arc;

use evpo::Check;
use evpo::audit::Place;
use evpo::frontend::{AuditOutput, Query};
use pyo3::prelude::*;

use crate::convert::{self, Pairs};
use crate::horizon::Steps;
use crate::numbers::{Figure, Fraction, Given};
use crate::render::render;

/// How wrong a solver is. What the solver does not define is `None`.
#[pyclass(frozen, module = "evpo")]
pub struct Audit {
    pub query: Arc<Query>,
    pub audit: Arc<evpo::Audit>,
}

#[pymethods]
impl Audit {
    #[getter]
    fn horizon(&self) -> Steps {
        Steps(self.audit.horizon)
    }

    /// V at the start.
    #[getter]
    fn optimal_value(&self) -> Figure {
        (&self.audit.optimal_value).into()
    }

    /// The expected total of following the solver.
    #[getter]
    fn policy_value(&self) -> Option<Figure> {
        self.audit.policy_value.clone().map(Figure)
    }

    /// How much worse that is than the optimum.
    #[getter]
    fn regret(&self) -> Option<Figure> {
        self.audit.regret.clone().map(Figure)
    }

    /// The (belief, steps left) pairs that were compared with the truth.
    #[getter]
    fn beliefs_audited(&self) -> usize {
        self.audit.beliefs_audited
    }

    /// Whether a limit left beliefs unaudited, so that each worst figure is only a lower bound.
    #[getter]
    fn partial(&self) -> bool {
        self.audit.is_partial
    }

    /// The error in each quantity that the solver estimated, by name: `q`, `q_inf`, `eqpo_inf`, `v`.
    #[getter]
    fn value_error(&self) -> Pairs<String, ValueError> {
        let entry = |error: &evpo::audit::ValueError| {
            (error.quantity.to_string(), ValueError { query: self.query.clone(), error: error.clone() })
        };
        self.audit.value_errors.iter().map(entry).collect()
    }

    /// Q(best) − Q(chosen) over the audited beliefs.
    #[getter]
    fn decision_loss(&self) -> Option<DecisionLoss> {
        self.audit.decision_loss.as_ref().map(|loss| DecisionLoss {
            worst: (&loss.worst).into(),
            mean: (&loss.mean).into(),
            suboptimal: loss.suboptimal,
            worst_at: self.decision(loss.worst_at()),
        })
    }

    /// Every choice, from the most steps left to the fewest.
    #[getter]
    fn decisions(&self) -> Vec<Decision> {
        self.audit.decision_loss.iter().flat_map(|loss| &loss.decisions).map(|one| self.decision(one)).collect()
    }

    /// The check of an infinite-horizon solver's value at the start.
    #[getter]
    fn infinite_horizon(&self) -> Option<InfiniteHorizon> {
        self.audit.infinite_horizon.as_ref().map(|checked| InfiniteHorizon {
            estimate: (&checked.estimate).into(),
            optimal_value: (&checked.optimal_value).into(),
            error: (&checked.error).into(),
        })
    }

    /// Readings that fit the numbers far better: `one-step-more`, `one-step-fewer`, `open-loop`, `negated`.
    #[getter]
    fn hints(&self) -> Vec<String> {
        self.audit.hints.iter().filter_map(convert::word).collect()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        self.audit.notes.clone()
    }

    /// The limit that left something unfinished, or `precision`.
    #[getter]
    fn stop(&self) -> Option<String> {
        convert::word(self.audit.stop)
    }

    /// Whether the regret, the worst decision loss and every worst value error are proved to be at most `tolerance`.
    fn within(&self, tolerance: &Bound<PyAny>) -> PyResult<bool> {
        Ok(self.audit.check(&Given::read("tolerance", tolerance)?.fraction()?) == Check::Pass)
    }

    /// The text of `evpo audit --format FORMAT`, or `html`.
    #[pyo3(signature = (format = "table"))]
    fn render(&self, format: &str) -> PyResult<String> {
        let output = AuditOutput { audit: &self.audit, tolerance: None, decisions: false };
        render(format, |format, out| output.write(&self.query, format, out))
    }

    fn __repr__(&self) -> PyResult<String> {
        self.render("table")
    }

    fn _repr_html_(&self) -> PyResult<String> {
        self.render("html")
    }
}

impl Audit {
    fn decision(&self, decision: &evpo::audit::Decision) -> Decision {
        Decision { query: self.query.clone(), decision: decision.clone() }
    }
}

/// What the solver's choices cost.
#[pyclass(frozen, get_all, module = "evpo")]
pub struct DecisionLoss {
    worst: Figure,
    mean: Figure,
    /// How many choices are proved to lose something.
    suboptimal: usize,
    worst_at: Decision,
}

/// An infinite-horizon solver's value at the start, beside an enclosure of the optimum.
#[pyclass(frozen, get_all, module = "evpo")]
pub struct InfiniteHorizon {
    estimate: Figure,
    optimal_value: Figure,
    error: Figure,
}

fn history(query: &Query, place: &Place) -> Option<Vec<(String, String)>> {
    place.history().map(|history| convert::steps(&query.model, &history))
}

/// One choice beside the best.
#[pyclass(frozen, module = "evpo")]
#[derive(Clone)]
pub struct Decision {
    query: Arc<Query>,
    decision: evpo::audit::Decision,
}

#[pymethods]
impl Decision {
    #[getter]
    fn belief(&self) -> Pairs<&str, Fraction> {
        convert::named(self.query.model.states(), &self.decision.place.belief)
    }

    #[getter]
    fn steps_left(&self) -> Steps {
        Steps(self.decision.place.steps_left)
    }

    /// The (action, observation) pairs that lead here, unless the belief was given outright.
    #[getter]
    fn history(&self) -> Option<Vec<(String, String)>> {
        history(&self.query, &self.decision.place)
    }

    /// The probability of each action that the solver may take.
    #[getter]
    fn chosen(&self) -> Pairs<&str, Fraction> {
        convert::named(self.query.model.actions(), &self.decision.chosen)
    }

    #[getter]
    fn best(&self) -> &str {
        self.query.model.actions().name(self.decision.best)
    }

    #[getter]
    fn loss(&self) -> Figure {
        (&self.decision.loss).into()
    }

    fn __repr__(&self) -> String {
        let loss = self.decision.loss.short_text();
        format!("<Decision {}: loss {loss}>", self.decision.place.describe(&self.query.model))
    }
}

/// The absolute error in one quantity. Every attribute after `beliefs` is about the worst estimate.
#[pyclass(frozen, name = "EstimateError", module = "evpo")]
pub struct ValueError {
    query: Arc<Query>,
    error: evpo::audit::ValueError,
}

#[pymethods]
impl ValueError {
    #[getter]
    fn worst(&self) -> Figure {
        (&self.error.worst).into()
    }

    #[getter]
    fn mean(&self) -> Figure {
        (&self.error.mean).into()
    }

    #[getter]
    fn beliefs(&self) -> usize {
        self.error.beliefs
    }

    #[getter]
    fn estimate(&self) -> Figure {
        (&self.error.worst_at.estimate).into()
    }

    #[getter]
    fn truth(&self) -> Figure {
        (&self.error.worst_at.truth).into()
    }

    #[getter]
    fn action(&self) -> Option<&str> {
        self.error.worst_at.action.map(|action| self.query.model.actions().name(action))
    }

    #[getter]
    fn belief(&self) -> Pairs<&str, Fraction> {
        convert::named(self.query.model.states(), &self.error.worst_at.place.belief)
    }

    #[getter]
    fn steps_left(&self) -> Steps {
        Steps(self.error.worst_at.place.steps_left)
    }

    #[getter]
    fn history(&self) -> Option<Vec<(String, String)>> {
        history(&self.query, &self.error.worst_at.place)
    }
}
