//! `evpo verify`.

use crate::output::Exit;

/// Check a certificate without the solver
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> evpo::Result<Exit> {
    Err(evpo::Error::new("`evpo verify` is not available yet"))
}
