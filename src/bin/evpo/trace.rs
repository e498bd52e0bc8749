//! `evpo trace`.

use evpo::frontend::Query;
use evpo::trace::{Course, Episode, HorizonMode, Simulation};
use evpo::{Error, Result};

use crate::options::{BlindArgs, QueryArgs};
use crate::output::{Exit, notice, print};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  evpo trace t-maze --state x1y2-goal-x2y2
  evpo trace tiger -H 6 --countdown --seed 3
  evpo trace tiger -H inf --steps 8
  evpo trace t-maze --replay stay:x1y2,down:x1y1,down:cue-left --format csv";

/// Follow one episode, and label each action as epistemic, pragmatic, mixed or suboptimal
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    shared: QueryArgs<EpisodeArgs>,
    #[command(flatten)]
    blind: BlindArgs,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct EpisodeArgs {
    /// Label this recorded history, instead of simulating the optimal agent; its last observation may be left out
    #[arg(long, value_name = "ACTION:OBS,...", help_heading = "Episode")]
    #[arg(conflicts_with_all = ["steps", "seed", "state", "actions"])]
    replay: Option<String>,

    /// Count the horizon down at each step, instead of letting it recede
    #[arg(long, help_heading = "Episode")]
    countdown: bool,

    /// How many actions the agent takes [default: the horizon, or 20 if that is infinite]
    #[arg(long, value_name = "N", help_heading = "Episode")]
    steps: Option<usize>,

    /// Seeds the draws of states and observations
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Episode")]
    seed: u64,

    /// The hidden state at the start [default: drawn from the belief]
    #[arg(long, value_name = "STATE", help_heading = "Episode")]
    state: Option<String>,

    /// Take these actions first, optimal or not
    #[arg(long, value_name = "ACTION,...", value_delimiter = ',', help_heading = "Episode")]
    actions: Vec<String>,
}

impl EpisodeArgs {
    /// The episode asked for. Unless told otherwise, a simulation lasts for a finite horizon, up to `most_steps`, or
    /// for as many steps as it has actions.
    pub fn episode(&self, query: &Query, most_steps: usize) -> Result<Episode> {
        let (model, horizon) = (&query.model, query.horizon()?);
        let within = |option: &'static str| move |error: Error| error.in_file(option);
        let course = match &self.replay {
            Some(text) => Course::parse(model, text).map_err(within("--replay"))?,
            None => {
                let state = self.state.as_ref().map(|name| model.states().find(name));
                let opening = self.actions.iter().map(|name| model.actions().find(name));
                Course::Simulated(Simulation {
                    steps: self.steps.or(horizon.steps().map(|steps| steps.min(most_steps).max(self.actions.len()))),
                    seed: self.seed,
                    state: state.transpose().map_err(within("--state"))?,
                    opening: opening.collect::<Result<_>>().map_err(within("--actions"))?,
                })
            }
        };
        let mode = if self.countdown { HorizonMode::Countdown } else { HorizonMode::Receding };
        Ok(Episode { horizon, mode, blind: query.blind.clone(), course })
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let QueryArgs { own, start, .. } = &args.shared;
    let query = args.shared.query(Some(args.blind.blind()?))?;
    let episode = own.episode(&query, usize::MAX)?;
    let length = episode.length()?;
    if start.history.as_ref().is_some_and(|text| !text.trim().is_empty()) && own.replay.is_none() {
        notice("note: the episode starts where --history ends; to label a history's own actions, give it to --replay");
    }

    let (progress, mut done) = (Progress::start(&format!("0 of {length} steps"), &query.limits), 0);
    let mut solver = query.solver();
    let trace = solver.trace_with(&query.start, &episode, |_| {
        done += 1;
        progress.set(format!("{done} of {length} steps"));
    })?;
    drop(progress);

    print(|out| trace.write(&query, args.shared.format.get(), out))?;
    if done < length {
        notice(format_args!("the episode ends after {done} of its {length} steps"));
    }
    // The process is about to end, and freeing a large search takes time.
    std::mem::forget(solver);
    Ok(trace.stop.into())
}
