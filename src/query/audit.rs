//! The audit that a request asks for.

use std::path::Path;
use std::time::Duration;

use super::resolved::Query;
use crate::agents::{Agent, AgentSettings};
use crate::audit::{AlphaVectors, Audit, Auditor, EstimateTable, Policy, PolicyGraph, Program};
use crate::error::Result;
use crate::model::within_memory;

/// The kinds of file that hold a solver's answers.
#[derive(Debug, Clone, Copy)]
pub enum SolverFile {
    /// A CSV file of estimates.
    Estimates,
    /// pomdp-solve's `.alpha` file.
    AlphaVectors,
    /// pomdp-solve's `.pg` file, with the node to start at.
    PolicyGraph(Option<usize>),
    /// SARSOP's `.policy` file.
    Sarsop,
}

/// A solver to audit. Its files have been read, but no slow work has begun.
pub enum SolverUnderTest {
    /// A table of estimates.
    Table(EstimateTable),
    /// A policy from a file.
    Policy(Box<dyn Policy + Send>),
    /// A built-in agent.
    Agent(Agent, AgentSettings),
    /// A shell command, with how long it may take over one answer.
    Program(String, Option<Duration>),
}

impl Query {
    /// Reads a solver's file within the memory limit. A table that states a horizon fills in one that was left out.
    pub fn read_solver(&mut self, kind: SolverFile, path: &Path) -> Result<SolverUnderTest> {
        let model = &*self.model;
        within_memory(self.limits.memory, || {
            Ok(SolverUnderTest::Policy(match kind {
                SolverFile::AlphaVectors => Box::new(AlphaVectors::read(model, path)?),
                SolverFile::PolicyGraph(start) => Box::new(PolicyGraph::read(model, path, start)?),
                SolverFile::Sarsop => Box::new(AlphaVectors::read_sarsop(model, path)?),
                SolverFile::Estimates => {
                    let table = EstimateTable::read(model, path)?;
                    self.given_horizon = self.given_horizon.or(table.horizon());
                    return Ok(SolverUnderTest::Table(table));
                }
            }))
        })
    }

    /// An audit from this query's start, over its horizon and within its limits.
    pub fn auditor(&self) -> Result<Auditor<'_>> {
        let usual = Auditor::new(&self.model, self.horizon()?);
        Ok(Auditor { start: self.start.clone(), limits: self.limits.clone(), ..usual })
    }
}

impl SolverUnderTest {
    /// Audits the solver, and ends it as soon as it has been asked everything.
    pub fn audit(self, auditor: &Auditor) -> Result<Audit> {
        let mut policy: Box<dyn Policy> = match self {
            Self::Table(table) => return auditor.table(&table),
            Self::Policy(policy) => policy,
            Self::Agent(agent, settings) => agent.policy(auditor.model, &settings, &auditor.limits)?,
            Self::Program(command, timeout) => Box::new(Program::start(&command, timeout)?),
        };
        let interview = auditor.interview(&mut *policy)?;
        drop(policy);
        interview.judge()
    }
}
