//! Turns the arguments of `Model.audit` into an audit.

use std::path::PathBuf;
use std::sync::Arc;

use evpo::{Agent, AgentSettings, AlphaVectors, Auditor, Error, EstimateTable, Limits, PolicyGraph, Values};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::callback::Callback;
use crate::convert::{self, OrRaise};
use crate::findings::Audit;
use crate::model::Model;
use crate::numbers::{Given, Whole};
use crate::options::{self, Options};
use crate::running::interruptible;
use crate::solution::Context;

enum Subject<'py> {
    Callable(Bound<'py, PyAny>),
    Native(Native),
}

/// A solver that runs without Python.
enum Native {
    Table(EstimateTable),
    Alpha(PathBuf),
    Sarsop(PathBuf),
    Graph(PathBuf, Option<usize>),
    Agent(Agent, AgentSettings),
}

pub fn run<'py>(
    py: Python,
    audited: &Model,
    policy: Option<Bound<'py, PyAny>>,
    horizon: Option<usize>,
    mut options: Options<'py>,
) -> PyResult<Audit> {
    let model = &audited.exact;
    let subject = subject(py, model, policy, &mut options)?;
    let stated = if let Subject::Native(Native::Table(table)) = &subject { table.horizon() } else { None };
    let horizon = options::horizon(model, horizon.or(stated))?;
    let (start, provenance) = options.start(audited)?;
    let others: Vec<(Bound<PyAny>, Whole<usize>)> = options.take("also_at")?.unwrap_or_default();
    let also_at = others.iter().map(|(belief, steps)| Ok((convert::belief(model, belief, audited.strict)?.0, steps.0)));
    let auditor = Auditor {
        start,
        limits: options.limits(Limits::default())?,
        by_history: options.take("by_history")?.unwrap_or(false),
        all_beliefs: options.take("all_beliefs")?.unwrap_or(false),
        also_at: also_at.collect::<PyResult<_>>()?,
        values: options.take::<String>("values")?.map(|name| name.parse::<Values>()).transpose().or_raise()?,
        ..Auditor::new(model, horizon)
    };
    options.finish()?;
    let audit = match subject {
        Subject::Native(native) => interruptible(py, &auditor.limits.monitor, || native.audit(&auditor))?,
        Subject::Callable(function) => {
            let mut callback = Callback::new(function, model, auditor.by_history)?;
            let interview = auditor.interview(&mut callback);
            let interview = callback.raised.map_or(interview.or_raise(), Err)?;
            interruptible(py, &auditor.limits.monitor, || interview.judge())?
        }
    };
    Ok(Audit { context: Arc::new(Context { model: model.clone(), provenance }), audit: Arc::new(audit) })
}

fn subject<'py>(
    py: Python,
    model: &evpo::Model,
    policy: Option<Bound<'py, PyAny>>,
    options: &mut Options,
) -> PyResult<Subject<'py>> {
    let mut named = Vec::new();
    if let Some(path) = options.take::<PathBuf>("q")? {
        named.push(Native::Table(py.detach(|| EstimateTable::read(model, path)).or_raise()?));
    }
    named.extend(options.take("alpha")?.map(Native::Alpha));
    named.extend(options.take("sarsop")?.map(Native::Sarsop));
    if let Some(path) = options.take("graph")? {
        named.push(Native::Graph(path, options.take_count("start_node")?));
    }
    if let Some(name) = options.take::<String>("agent")? {
        named.push(Native::Agent(name.parse().or_raise()?, settings(options)?));
    }
    let mut given = named.into_iter().map(Subject::Native).chain(policy.map(Subject::Callable));
    let one = given.next().filter(|_| given.next().is_none());
    one.ok_or_else(|| PyTypeError::new_err("give just one of a callable, `q`, `alpha`, `graph`, `sarsop` and `agent`"))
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

impl Native {
    fn audit(&self, auditor: &Auditor) -> Result<evpo::Audit, Error> {
        let model = auditor.model;
        match self {
            Self::Table(table) => auditor.table(table),
            Self::Alpha(path) => auditor.policy(&mut AlphaVectors::read(model, path)?),
            Self::Sarsop(path) => auditor.policy(&mut AlphaVectors::read_sarsop(model, path)?),
            Self::Graph(path, start) => auditor.policy(&mut PolicyGraph::read(model, path, *start)?),
            Self::Agent(agent, settings) => auditor.policy(&mut *agent.policy(model, settings, &auditor.limits)?),
        }
    }
}
