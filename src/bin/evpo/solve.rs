//! `evpo solve`.

use std::path::PathBuf;

use evpo::{Result, TableFormat};

use crate::options::{BlindArgs, QueryArgs};
use crate::output::{Exit, notice, print};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo solve t-maze
  evpo solve t-maze --history down:x1y1 --blind 1,2,inf
  evpo solve tiger -H inf
  evpo solve tiger -H 5 --belief tiger-left=0.85,tiger-right=0.15 --format json";

/// Compute Q, Q^k, the epistemic values and the verdicts at one belief
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    shared: QueryArgs<BlindArgs>,
    /// Also write a certificate, which `evpo verify` checks without the solver
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    certificate: Option<PathBuf>,
    /// Show where the work went, on standard error
    #[arg(long, help_heading = "Output")]
    stats: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let query = args.shared.query(Some(args.shared.own.blind()?))?;
    let progress = Progress::start("solving", &query.limits);
    let mut solver = query.solver();
    let solutions = query.solve(&mut solver, args.certificate.as_deref())?;
    drop(progress);

    print(|out| solutions.write(&query, args.shared.format.get(), out))?;
    if args.stats {
        notice(solver.stats().table().render(TableFormat::Text).trim_end());
    }
    // The process is about to end, and freeing a large search takes time.
    std::mem::forget(solver);
    Ok(solutions.stop().into())
}
