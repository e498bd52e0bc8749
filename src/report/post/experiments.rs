//! Runs the post's experiments.

use itertools::{Itertools, chain};
use rayon::prelude::*;

use crate::agents::{Agent, AgentSettings};
use crate::audit::{Audit, Auditor};
use crate::budget::{Limits, Stop};
use crate::error::{Error, Result};
use crate::formats::{LoadOptions, load};
use crate::model::Model;
use crate::report::ReportSettings;
use crate::report::study::{Run, Study, Workers, sweep_to};
use crate::solver::{Blind, Solver};
use crate::trace::{Course, Episode, HorizonMode, Simulation};

pub const HORIZON: usize = 10;
/// Far enough past the post's horizon to show the trend.
const LAST_HORIZON: usize = 13;
pub const SIGMAS: [&str; 4] = ["1/100", "1/2", "1", "3/2"];
/// The position in [`SIGMAS`] of the noise that the post's maps show.
pub const SHOWN_SIGMA: usize = 2;

/// Which of the post's experiments to redo.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PostScope {
    /// All three environments.
    Everything,
    /// The T-maze and the invisible goal, which take a moment and are always exact.
    WithoutNoisyGrid,
}

/// An episode that the post draws. Where optimal actions tie, its agent does not always take the first.
struct Script {
    model: &'static str,
    state: &'static str,
    actions: &'static [&'static str],
    steps: usize,
}

const T_MAZE: Script =
    Script { model: "t-maze", state: "x1y2-goal-x2y2", actions: &["down", "down", "right", "up", "up"], steps: 10 };

const INVISIBLE_GOAL: Script = Script {
    model: "invisible-goal",
    state: "x0y0-goal-x3y0",
    actions: &["up", "up", "up", "right", "right", "right", "down", "down", "down"],
    steps: 15,
};

pub struct Experiments {
    pub t_maze: Environment,
    pub invisible_goal: Environment,
    /// The invisible goal's episode again, with the horizon counting down.
    pub countdown: Run,
    /// An episode for each of [`SIGMAS`], unless they were left out.
    pub noisy_grid: Option<Vec<Run>>,
    /// The noisy grid at the shown σ, for one step: enough to cite the model.
    pub noisy_model: Run,
    /// The least m for which that model is m-step weakly revealing.
    pub noisy_revealing: Option<usize>,
}

/// What is known about the T-maze or the invisible goal. All of it is exact.
pub struct Environment {
    pub study: Study,
    /// The least m for which the model is m-step weakly revealing.
    pub revealing: Option<usize>,
    pub audits: Vec<(Agent, Audit)>,
}

impl Experiments {
    pub fn conduct(scope: PostScope, settings: &ReportSettings) -> Result<Self> {
        // These take a moment, so they have no limit and need no progress.
        let limits = Limits { threads: settings.limits.threads, ..Limits::none() };
        let workers = Workers::new(&ReportSettings { limits, progress: &|_, _| (), ..settings.clone() }, 4, 0)?;
        let (t_maze, invisible_goal) =
            workers.pool.join(|| T_MAZE.explore(&workers), || INVISIBLE_GOAL.explore(&workers));
        let (t_maze, invisible_goal) = (t_maze?, invisible_goal?);
        let model = &invisible_goal.study.run.model;
        let countdown = Episode { mode: HorizonMode::Countdown, ..INVISIBLE_GOAL.episode(model, HORIZON)? };
        let noisy = noisy_grid(SIGMAS[SHOWN_SIGMA])?;
        Ok(Self {
            countdown: workers.run(model, model.start(), &countdown)?,
            noisy_grid: (scope == PostScope::Everything).then(|| noisy_episodes(settings)).transpose()?,
            noisy_model: workers.run(&noisy, noisy.start(), &Episode::new(1))?,
            noisy_revealing: revealing(&noisy),
            t_maze,
            invisible_goal,
        })
    }

    pub fn stop(&self) -> Option<Stop> {
        let noisy = self.noisy_grid.iter().flatten().map(|run| run.trace.stop);
        Stop::gravest(chain!([self.t_maze.study.stop(), self.invisible_goal.study.stop()], noisy))
    }
}

impl Environment {
    pub fn run(&self) -> &Run {
        &self.study.run
    }
}

impl Script {
    /// The agent follows the post's path, and then stays.
    fn episode(&self, model: &Model, steps: usize) -> Result<Episode> {
        let names = self.actions.iter().copied().pad_using(steps, |_| "stay");
        let opening = names.map(|name| model.actions().find(name)).collect::<Result<_>>()?;
        let simulation =
            Simulation { steps: Some(steps), seed: 0, state: Some(model.states().find(self.state)?), opening };
        Ok(Episode { course: Course::Simulated(simulation), ..Episode::new(HORIZON) })
    }

    fn explore(&self, workers: &Workers) -> Result<Environment> {
        let model = load(self.model, &LoadOptions::default())?;
        let limits = Limits { threads: Some(1), ..Limits::none() };
        let audit = |agent: Agent| {
            let mut policy = agent.policy(&model, &AgentSettings::default(), &limits)?;
            Ok((agent, Auditor { limits: limits.clone(), ..Auditor::new(&model, HORIZON) }.policy(&mut *policy)?))
        };
        Ok(Environment {
            study: workers.study(&model, model.start(), &self.episode(&model, self.steps)?, &sweep_to(LAST_HORIZON))?,
            revealing: revealing(&model),
            audits: Agent::ALL.into_par_iter().map(audit).collect::<Result<_>>()?,
        })
    }
}

fn noisy_grid(sigma: &str) -> Result<Model> {
    load("noisy-grid", &LoadOptions { set: vec![("sigma".to_owned(), sigma.to_owned())], ..LoadOptions::default() })
}

fn revealing(model: &Model) -> Option<usize> {
    Solver::new(model, &Limits::none()).observability().revealing_steps
}

fn noisy_episodes(settings: &ReportSettings) -> Result<Vec<Run>> {
    let workers = Workers::new(settings, SIGMAS.len(), SIGMAS.len() * HORIZON)?;
    let episode = Episode { blind: vec![Blind::Forever], ..Episode::new(HORIZON) };
    let run = |(at, sigma): (usize, &str)| {
        let model = noisy_grid(sigma)?;
        Ok::<_, Error>((at, workers.run(&model, model.start(), &episode)?))
    };
    // The noisiest take longest, so they start first.
    let jobs = SIGMAS.into_iter().enumerate().rev();
    let runs: Vec<_> = workers.pool.install(|| jobs.par_bridge().map(run).collect::<Result<_>>())?;
    Ok(runs.into_iter().sorted_by_key(|(at, _)| *at).map(|(_, run)| run).collect())
}
