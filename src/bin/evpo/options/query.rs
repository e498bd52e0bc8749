//! What to ask about the model: from which belief, how far ahead, and which Q^k.

use evpo::{Belief, Blind, Error, History, Model, Provenance, Result};

use super::ModelArgs;

/// The most values of k in one run.
const MOST_BLIND: usize = 1000;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct HorizonArgs {
    /// The number of rewards to go [default for a built-in model: 10]
    #[arg(short = 'H', long, value_name = "N", allow_negative_numbers = true, value_parser = parse_horizon)]
    horizon: Option<usize>,
}

impl HorizonArgs {
    /// The horizon asked for.
    pub fn given(&self) -> Option<usize> {
        self.horizon
    }

    /// The horizon asked for, or else the model's own if it has one.
    pub fn optional(&self, model: &Model) -> Option<usize> {
        self.horizon.or(model.default_horizon())
    }

    pub fn horizon(&self, model: &Model) -> Result<usize> {
        self.optional(model).ok_or_else(|| {
            Error::new("a model file has no horizon of its own").with_help("give the number of rewards, as in `-H 5`")
        })
    }
}

fn parse_horizon(text: &str) -> Result<usize, String> {
    let horizon = text.trim().parse().ok().filter(|horizon| (1..=evpo::MAX_HORIZON).contains(horizon));
    horizon.ok_or_else(|| format!("a horizon counts rewards, from 1 to the limit of {}", evpo::MAX_HORIZON))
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
        let blind: Result<Vec<Blind>> = match self.blind.split(',').count() {
            ..=MOST_BLIND => self.blind.split(',').map(str::parse).collect(),
            count => Err(Error::new(format!("{count} values are past the limit of {MOST_BLIND}"))),
        };
        blind.map_err(|error| error.in_file("--blind"))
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
    history: Option<String>,
}

/// Where a run starts.
pub struct Start {
    pub history: History,
    /// The belief after `--belief`, `--observe` and `--history`.
    pub belief: Belief,
    /// The model's provenance, with any repair to `--belief`.
    pub provenance: Provenance,
}

impl StartArgs {
    pub fn resolve(&self, model: &Model, options: &ModelArgs) -> Result<Start> {
        let within = |option: &'static str| move |error: Error| error.in_file(option);
        let (mut belief, repairs) = match &self.belief {
            Some(text) => model.parse_belief(text, options.strict).map_err(within("--belief"))?,
            None => (model.start().clone(), evpo::Repairs::default()),
        };
        if let Some(observation) = &self.observe {
            belief = model.observe(&belief, observation).map_err(within("--observe"))?;
        }
        let history =
            History::parse(model, self.history.as_deref().unwrap_or_default()).map_err(within("--history"))?;
        let provenance = Provenance::of(model).with_repairs(&repairs);
        Ok(Start { belief: model.follow(&belief, &history)?, history, provenance })
    }
}
