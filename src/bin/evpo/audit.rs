//! `evpo audit`.

use std::path::PathBuf;

use evpo::audit::Values;
use evpo::frontend::{AuditOutput, Query, SolverFile, SolverUnderTest};
use evpo::{Agent, AgentSettings, Auditor, Check, Error, Rational, Result, parse_number};
use itertools::Itertools;

use crate::options::{QueryArgs, TimeLimit, parse_time};
use crate::output::{Exit, notice, print};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo audit t-maze --agent qmdp
  evpo audit tiger -H 5 --q estimates.csv --tolerance 1e-6
  evpo audit model.pomdp -H 5 --alpha model-1234.alpha
  evpo audit model.pomdp -H inf --policy out.policy
  evpo audit tiger -H 5 --exec 'python3 solver.py' --format json";

/// Measure how wrong an approximate solver is: its value error, decision loss and regret
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    shared: QueryArgs<AuditArgs>,
    /// List the decision loss at each belief
    #[arg(long, help_heading = "Output")]
    decisions: bool,
}

#[derive(clap::Args)]
struct AuditArgs {
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    terms: TermArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct SolverArgs {
    /// A CSV file of Q estimates, or - for standard input
    #[arg(long, value_name = "FILE", help_heading = "Solver under test")]
    q: Option<PathBuf>,
    /// pomdp-solve's .alpha file; per-stage files beside it are used
    #[arg(long, value_name = "FILE", help_heading = "Solver under test")]
    alpha: Option<PathBuf>,
    /// pomdp-solve's .pg file; its .alpha and per-stage files beside it are used
    #[arg(long, value_name = "FILE", help_heading = "Solver under test")]
    graph: Option<PathBuf>,
    /// SARSOP's .policy file
    #[arg(long, value_name = "FILE", help_heading = "Solver under test")]
    policy: Option<PathBuf>,
    #[arg(long, value_name = "NAME", help = agent_help(), help_heading = "Solver under test")]
    agent: Option<Agent>,
    /// A shell command that answers one JSON line for each that it reads
    #[arg(long, value_name = "COMMAND", help_heading = "Solver under test")]
    exec: Option<String>,
}

#[derive(clap::Args)]
struct TermArgs {
    /// Exit with 1 if the regret, the worst decision loss or the worst value error exceeds this
    #[arg(long, value_name = "X", value_parser = parse_tolerance, allow_negative_numbers = true, help_heading = "Audit")]
    tolerance: Option<Rational>,
    /// Keep histories apart, for a policy that is not a function of the belief
    #[arg(long, help_heading = "Audit")]
    by_history: bool,
    /// Ask at every reachable belief, not only at those that the policy reaches
    #[arg(long, conflicts_with_all = ["q", "graph"], help_heading = "Audit")]
    all_beliefs: bool,
    /// What the solver's numbers stand for [default: finite; infinite for SARSOP; the nearer for a lone .alpha]
    #[arg(long, value_name = "finite|infinite|none", help_heading = "Audit")]
    values: Option<Values>,
    /// The node at which a policy graph starts [default: the best by its .alpha file]
    #[arg(long, value_name = "N", help_heading = "Audit")]
    #[arg(conflicts_with_all = ["q", "alpha", "policy", "agent", "exec"])]
    start_node: Option<usize>,
    /// How long --exec may take over one answer
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_time, help_heading = "Audit")]
    answer_timeout: TimeLimit,
}

#[derive(clap::Args)]
#[group(multiple = true, conflicts_with_all = ["q", "alpha", "graph", "policy", "exec"])]
struct AgentArgs {
    /// lsvi: the seed for its sampling
    #[arg(long, value_name = "N", default_value_t = AgentSettings::default().seed, help_heading = "Agents")]
    seed: u64,
    /// lsvi: the observations drawn for each belief and action
    #[arg(long, value_name = "N", default_value_t = AgentSettings::default().samples, help_heading = "Agents")]
    samples: usize,
    /// switching: the EVPO above which it plans closed-loop
    #[arg(long, value_name = "X", default_value_t = AgentSettings::default().threshold, help_heading = "Agents")]
    #[arg(value_parser = parse_number)]
    threshold: Rational,
    /// active-inference, sophisticated: the worth of one nat of information
    #[arg(long, value_name = "X", default_value_t = AgentSettings::default().information_weight)]
    #[arg(help_heading = "Agents")]
    information_weight: f64,
    /// active-inference, sophisticated: the most steps to look ahead
    #[arg(long, value_name = "N", default_value_t = AgentSettings::default().depth, help_heading = "Agents")]
    depth: usize,
}

fn agent_help() -> String {
    format!("A built-in agent: {}", Agent::ALL.iter().map(|agent| agent.name()).join(", "))
}

fn parse_tolerance(text: &str) -> Result<Rational> {
    let tolerance = parse_number(text)?;
    if tolerance < Rational::default() { Err(Error::new("a tolerance cannot be negative")) } else { Ok(tolerance) }
}

pub fn run(args: &Args) -> Result<Exit> {
    let TermArgs { ref tolerance, by_history, all_beliefs, values, .. } = args.shared.own.terms;
    let mut query = args.shared.query(None)?;
    let solver = args.shared.own.solver(&mut query)?;
    let auditor = Auditor { by_history, all_beliefs, values, ..query.auditor()? };

    let progress = Progress::start("auditing", &query.limits);
    let audit = solver.audit(&auditor)?;
    drop(progress);

    let (tolerance, format) = (tolerance.as_ref(), args.shared.format.get());
    let output = AuditOutput { audit: &audit, tolerance, decisions: args.decisions };
    output.remarks_left_out(format).for_each(notice);
    print(|out| output.write(&query, format, out))?;
    Ok(match (tolerance.map(|tolerance| audit.check(tolerance)), audit.stop) {
        (Some(Check::Fail), _) => Exit::CheckFailed,
        // An open check is no success, even at the precision. Only the infinite-horizon enclosure, which has its own
        // work limit, is left open without a stop.
        (Some(Check::Undecided), stop) => Exit::Stopped(stop.unwrap_or(evpo::Stop::WorkLimit)),
        (_, stop) => stop.into(),
    })
}

impl AuditArgs {
    fn solver(&self, query: &mut Query) -> Result<SolverUnderTest> {
        let AgentArgs { seed, samples, ref threshold, information_weight, depth } = self.agent;
        let settings = AgentSettings { seed, samples, threshold: threshold.clone(), information_weight, depth };
        let TermArgs { start_node, answer_timeout, .. } = self.terms;
        match &self.solver {
            SolverArgs { q: Some(path), .. } => query.read_solver(SolverFile::Estimates, path),
            SolverArgs { alpha: Some(path), .. } => query.read_solver(SolverFile::AlphaVectors, path),
            SolverArgs { graph: Some(path), .. } => query.read_solver(SolverFile::PolicyGraph(start_node), path),
            SolverArgs { policy: Some(path), .. } => query.read_solver(SolverFile::Sarsop, path),
            SolverArgs { agent: Some(agent), .. } => Ok(SolverUnderTest::Agent(*agent, settings)),
            SolverArgs { exec: Some(command), .. } => Ok(SolverUnderTest::Program(command.clone(), answer_timeout.0)),
            _ => Err(Error::new("no solver was given to audit")),
        }
    }
}
