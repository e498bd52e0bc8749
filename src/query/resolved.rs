//! A request as it applies to one model.

use std::path::Path;
use std::sync::Arc;

use super::request::{GivenBelief, Input, Interface, Request};
use crate::budget::Limits;
use crate::error::{Error, Result};
use crate::file::write_file;
use crate::information::{CaseSolutions, Provenance};
use crate::model::{Belief, History, Model};
use crate::solver::{Blind, Horizon, Solver};

/// The most values of k in one request.
const MOST_BLIND: usize = 1000;

/// A [`Request`] that has been checked against a model, with its defaults filled in.
#[derive(Debug)]
pub struct Query {
    /// The model.
    pub model: Arc<Model>,
    /// The belief after the request's `belief`, `observe` and `history`.
    pub start: Belief,
    /// The horizon asked for, before any default: see [`horizon`](Self::horizon).
    pub given_horizon: Option<Horizon>,
    /// Which Q^k to compute.
    pub blind: Vec<Blind>,
    /// What the work may spend.
    pub limits: Limits,
    /// The model's provenance, with the repairs to every belief that was given.
    pub provenance: Provenance,
    interface: Interface,
}

impl Query {
    /// Refuses a request that makes no sense for `model`.
    pub fn new(model: Arc<Model>, request: Request) -> Result<Self> {
        let Request { interface, horizon, blind, belief, observe, history, limits } = request;
        let blind = blind.unwrap_or(Blind::DEFAULT.into());
        if blind.len() > MOST_BLIND {
            let refusal = Error::new(format!("{} values are past the limit of {MOST_BLIND}", blind.len()));
            return Err(interface.blame("blind")(refusal));
        }
        let (start, provenance, limits) = (model.start().clone(), Provenance::of(&model), limits.resolve()?);
        let mut query = Self { model, start, given_horizon: horizon, blind, limits, provenance, interface };
        if let Some(belief) = belief {
            query.start = query.read_belief(belief).map_err(interface.blame("belief"))?;
        }
        let Self { model, start, .. } = &mut query;
        if let Some(observation) = observe {
            let posterior = match observation {
                Input::Text(name) => model.observe(start, name),
                Input::Parsed(observation) => model.observe(start, observation),
            };
            *start = posterior.map_err(interface.blame("observe"))?;
        }
        let history = match history {
            Some(Input::Text(text)) => History::parse(model, &text).map_err(interface.blame("history"))?,
            Some(Input::Parsed(history)) => history,
            None => History::default(),
        };
        *start = model.follow(start, &history)?;
        Ok(query)
    }

    /// Reads a belief as strictly as the model was read, and counts any repair in the provenance.
    pub fn read_belief(&mut self, given: GivenBelief) -> Result<Belief> {
        let (model, strict) = (&self.model, self.model.origin.rule.as_written);
        let (belief, repairs) = match given {
            Input::Text(text) => model.parse_belief(&text, strict)?,
            Input::Parsed(entries) => model.checked_belief(entries.iter().map(|(state, p)| (state, &**p)), strict)?,
        };
        self.provenance.repairs = self.provenance.repairs.and(&repairs);
        Ok(belief)
    }

    /// The horizon asked for, or else the model's own. An infinite one needs a discount below 1.
    pub fn horizon(&self) -> Result<Horizon> {
        let horizon = self.any_horizon().ok_or_else(|| self.interface.no_horizon())?;
        if horizon == Horizon::Infinite {
            horizon.check(&self.model).map_err(|error| error.with_help(self.interface.how_to_discount()))?;
        }
        Ok(horizon)
    }

    /// The same, for a `task` that takes no infinite horizon.
    pub fn finite_horizon(&self, task: &str) -> Result<usize> {
        self.any_horizon().ok_or_else(|| self.interface.no_horizon())?.finite_for(task)
    }

    /// The horizon asked for, or else the model's own if it has one. It has not been checked.
    pub fn any_horizon(&self) -> Option<Horizon> {
        self.given_horizon.or(self.model.default_horizon().map(Horizon::Steps))
    }

    /// A new solver within the limits.
    pub fn solver(&self) -> Solver<'_> {
        Solver::new(&self.model, &self.limits)
    }

    /// Solves each start case with this query's [`solver`](Self::solver), and writes any `certificate`.
    pub fn solve(&self, solver: &mut Solver, certificate: Option<&Path>) -> Result<CaseSolutions> {
        let Some(path) = certificate else { return solver.solve_cases(&self.start, self.horizon()?, &self.blind) };
        let horizon = self.horizon()?;
        self.model.admits_output(path)?;
        write_file(path, |out| match solver.solve_certified(&self.start, horizon, &self.blind, out) {
            // In Python, Ctrl-C discards the result, so it must leave an earlier certificate in place.
            _ if self.interface == Interface::Python && self.limits.monitor.is_interrupted() => {
                Err(Error::new("interrupted"))
            }
            outcome => outcome,
        })
    }
}
