//! `evpo audit`.

use crate::output::Exit;

/// Measure how wrong an approximate solver is
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> evpo::Result<Exit> {
    Err(evpo::Error::new("`evpo audit` is not available yet"))
}
