//! `evpo audit`.

use std::path::PathBuf;

use evpo::{
    Agent, AgentSettings, AlphaVectors, Audit, Auditor, Check, Error, EstimateTable, Model, Policy, PolicyGraph,
    Program, Provenance, Rational, Result, TableFormat, Values, parse_number,
};
use itertools::Itertools;
use serde::Serialize;

use crate::options::{FormatArgs, HorizonArgs, LimitArgs, ModelArgs, StartArgs, TimeLimit, parse_time};
use crate::output::{Exit, notice, print, print_json};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo audit t-maze --agent qmdp
  evpo audit tiger -H 5 --q estimates.csv --tolerance 1e-6
  evpo audit model.pomdp -H 5 --alpha model-1234.alpha
  evpo audit tiger -H 5 --exec 'python3 solver.py' --format json";

/// Measure how wrong an approximate solver is: its value error, decision loss and regret
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    horizon: HorizonArgs,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    terms: TermArgs,
    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// List the decision loss at each belief
    #[arg(long, help_heading = "Output")]
    decisions: bool,
    #[command(flatten)]
    limits: LimitArgs,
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
    let model = args.limits.reading(|| args.model.load())?;
    let start = args.start.resolve(&model, &args.model)?;
    let table =
        args.solver.q.as_ref().map(|path| args.limits.reading(|| EstimateTable::read(&model, path))).transpose()?;
    let horizon = match args.horizon.given().or(table.as_ref().and_then(EstimateTable::horizon)) {
        Some(horizon) => horizon,
        None => args.horizon.horizon(&model)?,
    };
    let from_file = args.limits.reading(|| args.read_policy(&model))?;
    let auditor = Auditor {
        start: start.belief,
        limits: args.limits.limits(),
        by_history: args.terms.by_history,
        all_beliefs: args.terms.all_beliefs,
        values: args.terms.values,
        ..Auditor::new(&model, horizon)
    };

    let progress = Progress::start("auditing", &auditor.limits);
    let audit = match (table, from_file) {
        (Some(table), _) => auditor.table(&table)?,
        (_, Some(mut policy)) => auditor.policy(&mut *policy)?,
        (None, None) => {
            // The solver under test is ended as soon as it has been asked everything.
            let interview = auditor.interview(&mut *args.start_policy(&auditor)?)?;
            interview.judge()?
        }
    };
    drop(progress);

    let check = args.terms.tolerance.as_ref().map(|tolerance| (tolerance, audit.check(tolerance)));
    args.report(&audit, check, &model, &args.format.cite(start.provenance))?;
    Ok(match (check, audit.stop) {
        (Some((_, Check::Fail)), _) => Exit::CheckFailed,
        // Only the infinite-horizon enclosure, which has its own work limit, is left open without a stop.
        (Some((_, Check::Undecided)), None) => Exit::Stopped(evpo::Stop::WorkLimit),
        (_, stop) => stop.into(),
    })
}

impl Args {
    fn read_policy(&self, model: &Model) -> Result<Option<Box<dyn Policy>>> {
        Ok(Some(match &self.solver {
            SolverArgs { alpha: Some(path), .. } => Box::new(AlphaVectors::read(model, path)?),
            SolverArgs { policy: Some(path), .. } => Box::new(AlphaVectors::read_sarsop(model, path)?),
            SolverArgs { graph: Some(path), .. } => Box::new(PolicyGraph::read(model, path, self.terms.start_node)?),
            _ => return Ok(None),
        }))
    }

    fn start_policy<'m>(&self, auditor: &Auditor<'m>) -> Result<Box<dyn Policy + 'm>> {
        let AgentArgs { seed, samples, ref threshold, information_weight, depth } = self.agent;
        let settings = AgentSettings { seed, samples, threshold: threshold.clone(), information_weight, depth };
        match (self.solver.agent, &self.solver.exec) {
            (Some(agent), _) => agent.policy(auditor.model, &settings, &auditor.limits),
            (_, Some(command)) => Ok(Box::new(Program::start(command, self.terms.answer_timeout.0)?)),
            (None, None) => Err(Error::new("no solver was given to audit")),
        }
    }

    fn report(
        &self,
        audit: &Audit,
        check: Option<(&Rational, Check)>,
        model: &Model,
        source: &Provenance,
    ) -> Result<()> {
        let Some(format) = self.format.table_format() else {
            let all = || audit.decision_loss.iter().flat_map(|loss| &loss.decisions).map(|one| one.json(model));
            return print_json(&source.document(Report {
                audit: audit.json(model),
                tolerance: check.map(|(tolerance, _)| tolerance.to_string()),
                check: check.map(|(_, check)| check),
                decisions:
                    self.decisions.then(|| all().map(|one| serde_json::value::to_raw_value(&one).ok()).collect()),
            }));
        };
        let verdict = check.map(|(tolerance, check)| match check {
            Check::Pass => format!("PASS: nothing exceeds the tolerance of {tolerance}."),
            Check::Fail => format!("FAIL: the tolerance of {tolerance} is exceeded."),
            Check::Undecided => {
                format!("UNDECIDED: a limit left open whether the tolerance of {tolerance} is exceeded.")
            }
        });
        let mut table = if self.decisions { audit.decision_table(model) } else { audit.table(model) };
        if format == TableFormat::Csv || self.decisions {
            audit.remarks().chain(verdict).for_each(notice);
        } else if let Some(verdict) = verdict {
            table = table.with_note(&verdict);
        }
        print(|out| table.with_provenance(source).write(format, out))
    }
}

#[derive(Serialize)]
struct Report<A> {
    #[serde(flatten)]
    audit: A,
    #[serde(skip_serializing_if = "Option::is_none")]
    tolerance: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<Check>,
    /// Each already written out, which is far smaller than a tree of JSON values.
    #[serde(skip_serializing_if = "Option::is_none")]
    decisions: Option<Vec<Option<Box<serde_json::value::RawValue>>>>,
}
