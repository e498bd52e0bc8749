//! `evpo describe`.

use evpo::Result;

use crate::options::QueryArgs;
use crate::output::{Exit, print};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo describe invisible-goal
  evpo describe tiger -H 20 --format json";

/// Give a model's sizes, repairs, one-stage information values and observability
#[derive(clap::Args)]
// Nothing here searches, so the precision changes nothing.
#[command(after_help = EXAMPLES, mut_arg("precision", |precision| precision.hide(true)))]
pub struct Args {
    #[command(flatten)]
    shared: QueryArgs<()>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let query = args.shared.query(None)?;
    let horizon = query.any_horizon().map(|horizon| horizon.finite_for("`describe`")).transpose()?;
    let progress = Progress::start("describing", &query.limits);
    let description = query.solver().describe(&query.start, horizon)?;
    drop(progress);

    print(|out| description.write(&query, args.shared.format.get(), out))?;
    Ok(description.stop.into())
}
