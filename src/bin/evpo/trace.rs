//! `evpo trace`.

use crate::output::Exit;

/// Follow one episode, step by step
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> evpo::Result<Exit> {
    Err(evpo::Error::new("`evpo trace` is not available yet"))
}
