//! `evpo solve`.

use std::path::PathBuf;

use evpo::{Result, Solver, write_file};

use crate::options::{BlindArgs, FormatArgs, HorizonArgs, LimitArgs, ModelArgs, StartArgs};
use crate::output::{Exit, print, print_json};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo solve t-maze
  evpo solve t-maze --history down:x1y1 --blind 1,2,inf
  evpo solve tiger -H 5 --belief tiger-left=0.85,tiger-right=0.15 --format json";

/// Compute Q, Q^k, the epistemic values and the verdicts at one belief
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    horizon: HorizonArgs,
    #[command(flatten)]
    blind: BlindArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// Also write a certificate, which `evpo verify` checks without the solver
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let model = args.limits.reading(|| args.model.load())?;
    let (horizon, blind) = (args.horizon.horizon(&model)?, args.blind.blind()?);
    let start = args.start.resolve(&model, &args.model)?;
    args.certificate.iter().try_for_each(|file| model.admits_output(file))?;
    let limits = args.limits.limits();

    let progress = Progress::start("solving", &limits);
    let mut solver = Solver::new(&model, &limits);
    let solutions = match &args.certificate {
        Some(file) => write_file(file, |out| solver.solve_certified(&start.belief, horizon, &blind, out))?,
        None => solver.solve_cases(&start.belief, horizon, &blind)?,
    };
    drop(progress);

    let provenance = args.format.cite(start.provenance);
    match args.format.table_format() {
        Some(format) => print(|out| solutions.write(&model, &provenance, format, out))?,
        None => print_json(&provenance.document(solutions.json(&model)))?,
    }
    // The process is about to end, and freeing a large search takes time.
    std::mem::forget(solver);
    Ok(solutions.stop().into())
}
