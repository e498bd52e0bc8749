//! The command line. It translates options and prints results; the library does the work.

mod allocator;
mod audit;
mod describe;
mod enumerate;
mod export;
mod options;
mod output;
mod progress;
mod report;
mod signals;
mod solve;
mod trace;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::output::Exit;

const AFTER_HELP: &str = "\
Examples:
  evpo solve t-maze
  evpo solve tiger.pomdp -H 8 --format json
  evpo help solve

Exit codes: 0 done; 1 a check failed; 2 bad input; 3 a limit stopped the work; 4 an internal error.";

/// An exact reference solver for POMDPs
#[derive(Parser)]
#[command(name = "evpo", version, after_help = AFTER_HELP, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
    Enumerate(enumerate::Args),
    Describe(describe::Args),
    Export(export::Args),
    Verify(verify::Args),
    Audit(Box<audit::Args>),
    Trace(trace::Args),
    Report(report::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  evpo completions bash > ~/.local/share/bash-completion/completions/evpo")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    output::treat_panics_as_internal_errors();
    let outcome = match Cli::parse().command {
        Command::Solve(args) => solve::run(&args),
        Command::Enumerate(args) => enumerate::run(&args),
        Command::Describe(args) => describe::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Completions { shell } => print_completions(shell),
    };
    output::conclude(outcome)
}

fn print_completions(shell: clap_complete::Shell) -> evpo::Result<Exit> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "evpo", &mut script);
    output::print(|out| std::io::Write::write_all(out, &script))?;
    Ok(Exit::Done)
}
