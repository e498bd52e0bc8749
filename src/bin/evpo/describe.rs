//! `evpo describe`.

use evpo::{Description, Result};

use crate::options::QueryArgs;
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
    shared: QueryArgs<()>,
}

#[derive(serde::Serialize)]
struct AtBelief<'a, B> {
    #[serde(flatten)]
    description: &'a Description,
    belief: B,
}

pub fn run(args: &Args) -> Result<Exit> {
    let query = args.shared.query(None)?;
    let progress = Progress::start("describing", &query.limits);
    let description = &query.solver().describe(&query.start, query.horizon().ok())?;
    drop(progress);

    let (model, provenance) = (&query.model, &query.provenance);
    match args.shared.format.table_format() {
        Some(format) => print(|out| description.table(model, &query.start, provenance).write(format, out))?,
        None => print_json(&provenance.document(AtBelief { description, belief: query.start.json(model) }))?,
    }
    Ok(description.stop.into())
}
