//! `evpo enumerate`.

use std::io::{self, IsTerminal, Write};

use evpo::Result;

use crate::options::{BlindArgs, QueryArgs};
use crate::output::{Exit, notice, print};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo enumerate t-maze
  evpo enumerate tiger -H 6 --blind none --format csv > truth.csv";

/// Solve every reachable (belief, steps left), streaming a row for each
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    shared: QueryArgs<BlindArgs>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let query = args.shared.query(Some(args.shared.own.blind()?))?;
    let progress = Some(Progress::start("enumerating", &query.limits));
    let mut rows = query.solver().enumerate(&query.start, query.finite_horizon("`enumerate`")?, &query.blind)?;
    let shares_terminal = io::stdout().is_terminal();
    print(|out| rows.write(&query, args.shared.format.get(), Watched { out, progress, shares_terminal }))?;
    if rows.is_cut_short() {
        notice("the list is cut short: more beliefs may be reachable");
    }
    let stop = rows.stop();
    // The process is about to end, and freeing a large search takes time.
    std::mem::forget(rows);
    Ok(stop.into())
}

/// Output with a progress line, which gives way to the rows if both go to the terminal.
struct Watched<W> {
    out: W,
    progress: Option<Progress>,
    shares_terminal: bool,
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.shares_terminal {
            self.progress = None;
        }
        self.out.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
