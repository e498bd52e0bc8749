//! `evpo enumerate`.

use std::io::{self, IsTerminal, Write};

use evpo::{Result, Solver};

use crate::options::{BlindArgs, FormatArgs, HorizonArgs, LimitArgs, ModelArgs, StartArgs};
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
    model: ModelArgs,
    #[command(flatten)]
    horizon: HorizonArgs,
    #[command(flatten)]
    blind: BlindArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let model = args.limits.reading(|| args.model.load())?;
    let (horizon, blind) = (args.horizon.horizon(&model)?, args.blind.blind()?);
    let start = args.start.resolve(&model, &args.model)?;
    let limits = args.limits.limits();

    let mut rows = Solver::new(&model, &limits).enumerate(&start.belief, horizon, &blind)?;
    let provenance = args.format.cite(start.provenance);
    print(|out| {
        let progress = Some(Progress::start("enumerating", &limits));
        let out = Watched { out, progress, shares_terminal: io::stdout().is_terminal() };
        match args.format.table_format() {
            Some(format) => rows.write(&provenance, format, out),
            None => rows.write_json_lines(&provenance, out),
        }
    })?;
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
