//! What to ask about the model: from which belief, how far ahead, and which Q^k.

use evpo::frontend::{Input, Interface, Query, Request, within_memory};
use evpo::{Blind, Error, Horizon, Result};

use super::{FormatArgs, LimitArgs, ModelArgs};
use crate::output::command_line;

/// The options of a command that asks about a model, with its `Own` and its `Output` ones where `--help` lists them.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct QueryArgs<Own: clap::Args, Output: clap::Args = FormatArgs> {
    #[command(flatten)]
    pub model: ModelArgs,
    /// The number of rewards to go; solve, audit and trace also take `inf` [default for a built-in model: 10]
    #[arg(short = 'H', long, value_name = "N", allow_negative_numbers = true)]
    horizon: Option<Horizon>,
    #[command(flatten)]
    pub own: Own,
    #[command(flatten)]
    pub start: StartArgs,
    #[command(flatten)]
    pub format: Output,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl<Own: clap::Args, Output: clap::Args> QueryArgs<Own, Output> {
    /// Loads the model, and puts the other options to it.
    pub fn uncited_query(&self, blind: Option<Vec<Blind>>) -> Result<Query> {
        let request = Request {
            interface: Interface::CommandLine,
            horizon: self.horizon,
            blind,
            belief: self.start.belief.clone().map(Input::Text),
            observe: self.start.observe.clone().map(Input::Text),
            history: self.start.history.clone().map(Input::Text),
            limits: self.limits.given(),
        };
        Query::new(within_memory(request.limits.memory, || self.model.load())?.into(), request)
    }
}

impl<Own: clap::Args> QueryArgs<Own> {
    /// The same, with the command in its provenance if the format cites that.
    pub fn query(&self, blind: Option<Vec<Blind>>) -> Result<Query> {
        let mut query = self.uncited_query(blind)?;
        query.provenance.command = self.format.cites_command().then(command_line);
        Ok(query)
    }
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct BlindArgs {
    /// Which Q^k to compute, where k observations are lost; `none` for Q alone
    #[arg(long, value_name = "K,...", default_value = "1,inf")]
    blind: String,
}

impl BlindArgs {
    pub fn blind(&self) -> Result<Vec<Blind>> {
        if self.blind.trim().eq_ignore_ascii_case("none") {
            return Ok(Vec::new());
        }
        self.blind.split(',').map(|k| k.parse().map_err(|error: Error| error.in_file("--blind"))).collect()
    }
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct StartArgs {
    /// Start from this belief instead, as in tiger-left=0.85,tiger-right=0.15
    #[arg(long, value_name = "STATE=P,...", help_heading = "Start belief")]
    belief: Option<String>,

    /// Condition the start on an observation made before the first action
    #[arg(long, value_name = "OBS", help_heading = "Start belief")]
    observe: Option<String>,

    /// Then condition it on these steps, as in down:x1y1,down:cue-right; the horizon is not reduced
    #[arg(long, value_name = "ACTION:OBS,...", help_heading = "Start belief")]
    pub history: Option<String>,
}
