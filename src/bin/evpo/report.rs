//! `evpo report`.

use std::io::{IsTerminal, Write, stderr};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use clap::Arg;
use clap::builder::ArgPredicate;
use evpo::frontend::{PostScope, Report, ReportSettings};
use evpo::{Result, Stop};

use crate::options::QueryArgs;
use crate::output::{Exit, command_line, notice, print};
use crate::progress::Progress;
use crate::trace::EpisodeArgs;

const EXAMPLES: &str = "\
Examples:
  evpo report --out results                    redo the post's experiments; takes about a minute
  evpo report --out results --skip-noisy-grid  the exact part alone; takes a moment
  evpo report tiger.pomdp -H 8 --out paper/evpo
  evpo report tiger.pomdp -H 8 --out paper/evpo --check";

/// A longer episode costs more, and does not fit the figures.
const USUAL_STEPS: usize = 10;
/// The default `--work-limit` with a MODEL and without.
static WORK: LazyLock<[String; 2]> =
    LazyLock::new(|| [Report::MODEL_WORK, Report::POST_WORK].map(|n| format!("{n:e}")));
/// Away from a terminal, progress is logged once a run has taken this long.
const QUIET: Duration = Duration::from_secs(5);

/// Write tables, figures, LaTeX and a web page: for a model or, without one, for the post's experiments
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = adapt)]
pub struct Args {
    /// The folder to write into; other files in it are left alone
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,

    /// Write nothing, and exit with 1 if the folder's files differ from what the rest of this command gives
    #[arg(long)]
    check: bool,

    /// Leave out the post's noisy grid, which takes nearly all the time
    #[arg(long, conflicts_with = "model")]
    skip_noisy_grid: bool,

    #[command(flatten)]
    shared: QueryArgs<EpisodeArgs, ()>,
}

/// Fits the shared options to this command, which needs no MODEL and no clock.
fn adapt(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "model" => arg.required(false),
        "work_limit" => arg
            .help(format!("Search work for each question [default: {} with a MODEL, else {}]", WORK[0], WORK[1]))
            .default_value_if("model", ArgPredicate::IsPresent, WORK[0].as_str())
            .default_value(WORK[1].as_str())
            .hide_default_value(true),
        "time_limit" => arg.help("Stop after this long; the results then may not repeat [default: none]"),
        "steps" => arg
            .help(format!("How many actions the agent takes [default: {USUAL_STEPS}, or the horizon if less]"))
            .requires("model"),
        "out" | "check" | "skip_noisy_grid" | "memory_limit" | "threads" => arg,
        _ => arg.requires("model"),
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    if !args.check {
        Report::admits(&args.out)?;
    }
    let report = make(args)?;
    if report.stop() == Some(Stop::Interrupted) {
        notice("nothing was written or checked");
        return Ok(report.stop().into());
    }
    if args.check {
        return check(args, &report);
    }
    report.write(&args.out)?.iter().for_each(|note| notice(format_args!("note: {note}")));
    print(|out| writeln!(out, "{}", args.out.join("index.html").display()))?;
    // The post's noisy grid is meant to end at the work limit.
    Ok(report.stop().filter(|stop| args.shared.model.model.is_some() || *stop != Stop::WorkLimit).into())
}

fn make(args: &Args) -> Result<Report> {
    let QueryArgs { model, own: episode, limits, .. } = &args.shared;
    let query = model.model.as_ref().map(|_| args.shared.uncited_query(None)).transpose()?;
    query.as_ref().map(|query| query.finite_horizon("a report")).transpose()?;
    let episode = query.as_ref().map(|query| episode.episode(query, USUAL_STEPS)).transpose()?;
    let limits = limits.given().resolve()?;
    let (line, started) = (Progress::start("solving", &limits), Instant::now());
    let progress = |done: usize, all: usize| {
        let status = format!("{done} of {all} questions solved");
        if !stderr().is_terminal() && started.elapsed() > QUIET && done.is_multiple_of(all.div_ceil(10)) {
            notice(&status);
        }
        line.set(status);
    };
    let settings = ReportSettings { limits, command: format!("{} --out DIR", command_line()), progress: &progress };
    match query.zip(episode) {
        Some((query, episode)) => Report::of_model(&query.model, &query.start, &episode, &query.provenance, &settings),
        None if args.skip_noisy_grid => Report::of_post(PostScope::WithoutNoisyGrid, &settings),
        None => Report::of_post(PostScope::Everything, &settings),
    }
}

fn check(args: &Args, report: &Report) -> Result<Exit> {
    let (mismatches, folder) = (report.check(&args.out)?, args.out.display());
    if mismatches.is_empty() {
        print(|out| writeln!(out, "all {} files in {folder} are up to date", report.files().count()))?;
        return Ok(Exit::Done);
    }
    print(|out| mismatches.iter().try_for_each(|mismatch| writeln!(out, "{mismatch}")))?;
    if matches!(report.stop(), Some(Stop::TimeLimit | Stop::MemoryLimit)) {
        notice("note: a limit on time or memory stopped this run, so its enclosures may differ for that reason alone");
    }
    notice(format_args!("{folder} is out of date\nhelp: repeat this command without --check"));
    Ok(Exit::CheckFailed)
}
