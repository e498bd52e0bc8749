//! Turns the arguments of `Model.audit` into an audit.

use std::path::PathBuf;
use std::sync::Arc;

use evpo::frontend::{Query, SolverFile, SolverUnderTest};
use evpo::{Agent, AgentSettings, Auditor};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::callback::Callback;
use crate::convert;
use crate::errors::{OrRaise, or_raise_by_kind};
use crate::findings::Audit;
use crate::horizon::Steps;
use crate::numbers::Given;
use crate::options::Options;
use crate::running::interruptible;

enum Subject<'py> {
    Callable(Bound<'py, PyAny>),
    /// A solver that runs without Python.
    Native(SolverUnderTest),
}

pub fn run<'py>(
    py: Python,
    model: &Arc<evpo::Model>,
    policy: Option<Bound<'py, PyAny>>,
    horizon: Option<Steps>,
    mut options: Options<'py>,
) -> PyResult<Audit> {
    let mut query = Query::new(model.clone(), options.request(model, horizon)?).or_raise()?;
    let subject = subject(py, &mut query, policy, &mut options)?;
    let mut also_at = Vec::new();
    for (belief, Steps(steps_left)) in options.take::<Vec<_>>("also_at")?.unwrap_or_default() {
        also_at.push((query.read_belief(convert::belief(model, &belief)?).or_raise()?, steps_left));
    }
    let auditor = Auditor {
        by_history: options.take("by_history")?.unwrap_or(false),
        all_beliefs: options.take("all_beliefs")?.unwrap_or(false),
        also_at,
        values: options.take::<String>("values")?.map(|name| name.parse()).transpose().or_raise()?,
        ..query.auditor().or_raise()?
    };
    options.finish()?;
    let audit = match subject {
        Subject::Native(solver) => interruptible(py, &query.limits.monitor, || solver.audit(&auditor))?,
        Subject::Callable(function) => {
            let mut callback = Callback::new(function, model, auditor.by_history)?;
            let interview = auditor.interview(&mut callback);
            let interview = callback.raised.map_or(or_raise_by_kind(interview), Err)?;
            interruptible(py, &query.limits.monitor, || interview.judge())?
        }
    };
    Ok(Audit { query: Arc::new(query), audit: Arc::new(audit) })
}

fn subject<'py>(
    py: Python,
    query: &mut Query,
    policy: Option<Bound<'py, PyAny>>,
    options: &mut Options,
) -> PyResult<Subject<'py>> {
    let mut files = Vec::new();
    for (name, kind) in
        [("q", SolverFile::Estimates), ("alpha", SolverFile::AlphaVectors), ("sarsop", SolverFile::Sarsop)]
    {
        files.extend(options.take::<PathBuf>(name)?.map(|path| (kind, path)));
    }
    if let Some(path) = options.take("graph")? {
        files.push((SolverFile::PolicyGraph(options.take_count("start_node")?), path));
    }
    match (policy, &files[..], options.take::<String>("agent")?) {
        (Some(function), [], None) => Ok(Subject::Callable(function)),
        (None, [(kind, path)], None) => py.detach(|| query.read_solver(*kind, path)).map(Subject::Native).or_raise(),
        (None, [], Some(name)) => {
            Ok(Subject::Native(SolverUnderTest::Agent(name.parse::<Agent>().or_raise()?, settings(options)?)))
        }
        _ => Err(PyTypeError::new_err("give just one of a callable, `q`, `alpha`, `graph`, `sarsop` and `agent`")),
    }
}

fn settings(options: &mut Options) -> PyResult<AgentSettings> {
    let default = AgentSettings::default();
    Ok(AgentSettings {
        seed: options.take_count("seed")?.unwrap_or(default.seed),
        samples: options.take_count("samples")?.unwrap_or(default.samples),
        threshold: options
            .take("threshold")?
            .map_or(Ok(default.threshold), |given| Given::read("threshold", &given)?.fraction())?,
        information_weight: options.take("information_weight")?.unwrap_or(default.information_weight),
        depth: options.take_count("depth")?.unwrap_or(default.depth),
    })
}
