//! `evpo export`.

use std::io::Write;
use std::path::PathBuf;

use evpo::frontend::write_file;
use evpo::{Error, Model, Result};

use crate::options::ModelArgs;
use crate::output::{Exit, notice, print};

const EXAMPLES: &str = "\
Examples:
  evpo export t-maze > t-maze.pomdp
  evpo export noisy-grid --set sigma=1/2 --out grid.json
  evpo export invisible-goal --rounded --out for-sarsop.pomdp";

/// Write the exact model as a .pomdp or JSON file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The kind of file [default: json if --out ends in .json, else pomdp]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Output")]
    format: Option<Format>,
    /// Write a .pomdp file for other solvers: floats instead of fractions, and negative rewards instead of costs
    #[arg(long, help_heading = "Output")]
    rounded: bool,
    /// Write to this file, whole or not at all, instead of standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Pomdp,
    Json,
}

pub fn run(args: &Args) -> Result<Exit> {
    let model = args.model.load()?;
    match args.out.as_ref().filter(|file| file.as_os_str() != "-") {
        Some(file) => {
            model.admits_output(file)?;
            crate::signals::handle(None);
            write_file(file, |out| write(args, &model, out))?;
        }
        None => print(|out| write(args, &model, out))?,
    }
    if args.rounded {
        model.rounded_export_notices().for_each(|text| notice(format_args!("note: {text}")));
    }
    Ok(Exit::Done)
}

fn write(args: &Args, model: &Model, out: impl Write) -> Result<()> {
    let extension = args.out.as_ref().and_then(|file| file.extension());
    let implied = if extension.is_some_and(|e| e.eq_ignore_ascii_case("json")) { Format::Json } else { Format::Pomdp };
    match (args.format.unwrap_or(implied), args.rounded) {
        (Format::Pomdp, false) => model.write_pomdp(out),
        (Format::Pomdp, true) => model.write_rounded_pomdp(out),
        (Format::Json, false) => model.write_json(out),
        (Format::Json, true) => Err(Error::new("--rounded is for .pomdp files; JSON is always exact")),
    }
}
