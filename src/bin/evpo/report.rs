//! `evpo report`.

use crate::output::Exit;

/// Write tables, figures and LaTeX for a write-up
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> evpo::Result<Exit> {
    Err(evpo::Error::new("`evpo report` is not available yet"))
}
