//! `evpo describe`.

use evpo::{Description, Result, Solver};

use crate::options::{FormatArgs, HorizonArgs, LimitArgs, ModelArgs, StartArgs};
use crate::output::{Exit, print, print_json};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo describe invisible-goal
  evpo describe tiger -H 20 --format json";

/// Give a model's sizes, repairs, one-stage information values and observability
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    horizon: HorizonArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(serde::Serialize)]
struct AtBelief<'a, B> {
    #[serde(flatten)]
    description: &'a Description,
    belief: B,
}

pub fn run(args: &Args) -> Result<Exit> {
    let model = args.limits.reading(|| args.model.load())?;
    let start = args.start.resolve(&model, &args.model)?;
    let limits = args.limits.limits();

    let progress = Progress::start("describing", &limits);
    let description = &Solver::new(&model, &limits).describe(&start.belief, args.horizon.optional(&model))?;
    drop(progress);

    let provenance = args.format.cite(start.provenance);
    match args.format.table_format() {
        Some(format) => print(|out| description.table(&model, &start.belief, &provenance).write(format, out))?,
        None => print_json(&provenance.document(AtBelief { description, belief: start.belief.json(&model) }))?,
    }
    Ok(description.stop.into())
}
