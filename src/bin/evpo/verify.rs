//! `evpo verify`.

use std::path::PathBuf;

use evpo::checker::Fault;
use evpo::{Limits, Result};
use indicatif::HumanBytes;

use crate::options::{FormatArgs, ModelArgs, TimeLimit, parse_size, parse_time};
use crate::output::{Exit, notice, print};
use crate::progress::Progress;

/// The exit code when a limit stopped the work.
const STOPPED: i32 = 3;

const EXAMPLES: &str = "\
Examples:
  evpo solve t-maze --certificate t-maze.cert
  evpo verify t-maze.cert --model t-maze

Exit codes: 0 proved; 1 a step or a claim fails, or the model differs;
2 the file is not a whole certificate; 3 a limit stopped the check.";

/// Check a certificate without the solver
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("model", |model| model.long("model").required(false).help_heading("Model")
    .help("Also confirm that the certificate is about exactly this built-in model or file")))]
#[command(mut_args(|arg| match arg.get_id().as_str() {
    "set" | "discount" | "terminal_values" | "strict" => arg.requires("model"),
    _ => arg,
}))]
pub struct Args {
    /// A file that `evpo solve --certificate` wrote, or - for standard input
    #[arg(value_hint = clap::ValueHint::FilePath)]
    certificate: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// Stop after this long [default: none]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time, help_heading = "Limits")]
    time_limit: Option<TimeLimit>,
    /// Memory for the check, such as 500M or 2G [default: half of what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    memory_limit: Option<u64>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let load = || evpo::frontend::within_memory(args.memory_limit, || args.model.load());
    let model = args.model.model.is_some().then(load).transpose()?;
    let limits =
        Limits { time: args.time_limit.and_then(|limit| limit.0), memory: args.memory_limit, ..Limits::none() };
    let (progress, length) = (Progress::start("checking", &limits), args.certificate.metadata().map(|file| file.len()));
    let of_all =
        length.ok().filter(|length| *length > 0).map_or_default(|length| format!(" of {}", HumanBytes(length)));
    let watch = |bytes| progress.set(format!("checked {}{of_all}", HumanBytes(bytes)));
    let outcome = evpo::frontend::verify_with(&args.certificate, model.as_ref(), &limits, watch);
    drop(progress);
    match outcome {
        Ok(verified) => print(|out| verified.write(args.format.get(), out)).map(|()| Exit::Done),
        Err(rejection) => reject(rejection.fault, rejection.in_file(&args.certificate)),
    }
}

fn reject(fault: Fault, error: evpo::Error) -> Result<Exit> {
    match fault {
        Fault::Malformed => Err(error),
        Fault::Unproved => {
            notice(format_args!("rejected: {error}"));
            Ok(Exit::CheckFailed)
        }
        // `Exit::Stopped` would speak of enclosures, and there are none.
        Fault::TooLarge => {
            notice(format_args!("stopped: {}", error.with_help("--time-limit and --memory-limit set the limits")));
            std::process::exit(STOPPED)
        }
    }
}
