//! The text of the post's report. Its numbers and verdicts come from the experiments.

use itertools::{Itertools, chain};

use super::experiments::{Environment, Experiments, HORIZON, PostScope, SHOWN_SIGMA, SIGMAS};
use super::logic::Claim;
use super::published::{self, Printed};
use super::{claims, noisy_claims};
use crate::error::Result;
use crate::number::Value;
use crate::output::{Cell, Table};
use crate::report::document::Document;
use crate::report::macros::Macros;
use crate::report::one_model::{
    BLINDNESS_CAPTION, HORIZON_CAPTION, PLANE_CAPTION, action_maps_caption, episode_tables, explain_terms,
    over_time_caption,
};
use crate::report::prose::prose;
use crate::report::study::{Run, Study, epistemic, pragmatic, steps};
use crate::report::{Report, ReportSettings, figure, tables};

const POST: &str = "Ran Wei's post “On the Exploration-Exploitation Tradeoff and Identifying Epistemic Actions in \
    POMDPs” (2023)";
const PATH_CAPTION: &str = "The agent's path, and what it believes along the way.";

impl Report {
    /// The report on the post's experiments and claims. The limits apply to the noisy grid alone.
    pub fn of_post(scope: PostScope, settings: &ReportSettings) -> Result<Self> {
        let experiments = &Experiments::conduct(scope, settings)?;
        let (t_maze, invisible) = (&experiments.t_maze, &experiments.invisible_goal);
        let noisy = experiments.noisy_grid.iter().flatten();
        let exact = [t_maze.run(), invisible.run()];
        let runs = chain!(exact, noisy, [&experiments.noisy_model]).collect_vec();
        let mut document = Document::new("Which actions are taken only to learn?".to_owned(), &settings.command);
        lead(&mut document, t_maze.run())?;
        document.heading("What this report is");
        document.paragraph(format!(
            "{POST} proposes a way to tell actions that seek information from actions that seek reward, and tries it \
             in three grid worlds with an approximate solver. This report redoes its experiments with evpo, an exact \
             solver. As in the post, nothing is discounted, and the agent looks {HORIZON} rewards ahead at every \
             step: a receding horizon."
        ));
        explain_terms(&mut document);
        document.paragraph(prose!(
            "The post's figures have other names for these: EV and EV|PO are the best values without and with \
             observations, EQ is Q^∞, and EQ|PO is Q."
        ));
        let mut claims = claims::claims(experiments)?;
        claims.extend(experiments.noisy_grid.iter().flat_map(|noisy| noisy_claims::claims(noisy, exact)));
        judge(&mut document, &claims, &runs);
        t_maze_section(&mut document, t_maze.run())?;
        invisible_goal_section(&mut document, experiments)?;
        noisy_grid_section(&mut document, experiments.noisy_grid.as_deref())?;
        beyond(&mut document, &t_maze.study, &invisible.study)?;
        regret(&mut document, [t_maze, invisible]);
        Ok(document.finish(&macros(experiments), &runs, experiments.stop()))
    }
}

fn lead(document: &mut Document, run: &Run) -> Result<()> {
    let first = &run.trace.steps[0];
    let (taken, name) = (first.solution.action(first.action), run.model.actions().name(first.action));
    let others = || first.solution.actions.iter().filter(|other| other.action != first.action);
    document.paragraph(prose!(
        "An agent in a T-maze stands between two corners. One pays and the other punishes, and only a cue at the far \
         end tells which is which. Moving {}, towards the cue, is worth exactly {}, against {} for the best of the \
         other moves. If the agent could never observe anything, it would be worth {}, against {} for the best of the \
         others. So the move is {}.",
        name,
        &taken.q,
        Value::greatest(others().map(|other| &other.q)),
        pragmatic(taken),
        Value::greatest(others().map(pragmatic)),
        first.label().to_string(),
    ));
    let caption = "The T-maze: the path to the goal by way of the cue, and what each first move is worth with \
                   observations and without.";
    document.figure("t-maze", &[run], &figure::headline(run)?, caption);
    document.table("t-maze-start", &[run], tables::start(run), "The T-maze: each first move");
    Ok(())
}

fn judge(document: &mut Document, claims: &[Claim], runs: &[&Run]) {
    let counts = claims.iter().map(Claim::outcome).sorted().dedup_with_count();
    document.heading("The post's claims");
    document.paragraph(
        "Each claim is put as a test of the computed values. It is confirmed if the test passes, corrected if only a \
         weaker form does, refuted if neither does, and undecided if an enclosure is too wide to tell.",
    );
    let counts = counts.map(|(count, outcome)| format!("{count} {outcome}")).join(", ");
    document.paragraph(format!("Of {} claims: {counts}.", claims.len()));
    document.table("claims", runs, claims::table(claims), "The post's claims, tested");
}

/// The post's three figures for one environment, with `curves` over time, and its printed values.
fn episode(
    document: &mut Document,
    title: &str,
    run: &Run,
    curves: &[(&str, &Run)],
    printed: &[Printed],
) -> Result<()> {
    let (name, runs) = (run.model.name(), curves.iter().map(|(_, run)| *run).collect_vec());
    let titled = |caption: Cell| prose!("{}. {}", title, caption);
    document.figure(&format!("{name}-path"), &[run], &figure::beliefs(run), titled(PATH_CAPTION.into()));
    document.figure(&format!("{name}-time"), &runs, &figure::over_time(curves), over_time_caption());
    document.figure(&format!("{name}-actions"), &[run], &figure::action_maps(run), titled(action_maps_caption()));
    let worst = published::worst_error(printed, run);
    document.paragraph(prose!("{}: the values that the post prints differ from these by up to {}.", title, worst));
    let caption = format!("{title}: the post's values beside the true ones");
    document.table(&format!("{name}-published"), &[run], published::table(printed, run), caption);
    Ok(())
}

fn t_maze_section(document: &mut Document, run: &Run) -> Result<()> {
    document.heading("The T-maze");
    document.paragraph(
        "Each step on the goal pays 1, and each step on the other top corner costs 10. Either corner is as likely to \
         be the goal. The agent always knows its cell, and at the cue it learns the goal. This is the post's episode, \
         with the goal on the right.",
    );
    episode(document, "The T-maze", run, &[("", run)], &published::T_MAZE)?;
    episode_tables(document, "t-maze-", "The T-maze", run);
    Ok(())
}

fn invisible_goal_section(document: &mut Document, experiments: &Experiments) -> Result<()> {
    let (run, countdown) = (experiments.invisible_goal.run(), &experiments.countdown);
    document.heading("The invisible goal");
    document.paragraph(prose!(
        "The goal is in one of three corners, and shows only when the agent stands on it. Each step there pays 1. In \
         the post's episode it is in the last corner that the agent tries. The post leaves two spikes in EVPO^∞ \
         unexplained, so the curves also show the same path with a horizon that counts down. Under a receding \
         horizon, each step towards a corner leaves one more reward to be won with what the corner reveals."
    ));
    let curves = [("receding horizon", run), ("horizon counting down", countdown)];
    episode(document, "The invisible goal", run, &curves, &published::INVISIBLE_GOAL)?;
    document.folded_table("invisible-goal-start", &[run], tables::start(run), "The invisible goal: each first move");
    episode_tables(document, "invisible-goal-", "The invisible goal", run);
    episode_tables(document, "invisible-goal-countdown-", "The invisible goal counting down", countdown);
    Ok(())
}

fn noisy_grid_section(document: &mut Document, runs: Option<&[Run]>) -> Result<()> {
    document.heading("The noisy grid");
    let Some(runs) = runs else {
        document.paragraph("The noisy grid's episodes, and the claims that need them, were left out of this report.");
        return Ok(());
    };
    let (shown, labels) = (&runs[SHOWN_SIGMA], SIGMAS.map(|sigma| format!("σ = {sigma}")));
    let actions = runs.iter().flat_map(|run| &run.trace.steps).flat_map(|step| &step.solution.actions);
    let widths = actions.flat_map(|a| [&a.q, pragmatic(a), epistemic(a)]).map(|value| &value.upper - &value.lower);
    document.paragraph(prose!(
        "The goal is the top right cell, and each step there pays 1. The agent reads its own cell through Gaussian \
         noise of standard deviation σ. Exact arithmetic needs rational probabilities, so the model is a quantisation \
         of the post's: readings are rounded to cells. There is one simulated episode for each σ. The post does not \
         give its readings, so its values compare only loosely. Values that a limit left unfinished are true \
         enclosures, and the widest spans {}.",
        Cell::Brief(Value::point(widths.max().unwrap_or_default())),
    ));
    let curves = labels.iter().map(String::as_str).zip(runs).collect_vec();
    episode(document, &format!("The noisy grid with {}", labels[SHOWN_SIGMA]), shown, &curves, &published::NOISY_GRID)?;
    let noisiest = &curves[SHOWN_SIGMA..];
    let planes = noisiest.iter().map(|(_, run)| *run).collect_vec();
    document.figure("noisy-grid-plane", &planes, &figure::plane(noisiest), PLANE_CAPTION);
    for (sigma, (label, run)) in SIGMAS.iter().zip(curves) {
        let prefix = format!("noisy-grid-sigma-{}-", sigma.replace('/', "-over-"));
        episode_tables(document, &prefix, &format!("The noisy grid with {label}"), run);
    }
    Ok(())
}

/// The least horizon from which the episode's first move is the only optimal one, as far as the study goes.
fn turning_horizon(study: &Study) -> Option<usize> {
    let first = study.run.trace.steps[0].action;
    study.by_horizon.iter().rev().take_while(|at| at.optimal().eq([first])).last().map(steps)
}

fn beyond(document: &mut Document, t_maze: &Study, invisible: &Study) -> Result<()> {
    let (runs, panels) = ([&t_maze.run, &invisible.run], [("T-maze", t_maze), ("Invisible goal", invisible)]);
    document.heading("Beyond the post");
    document.paragraph(prose!(
        "The post measures only EQPO^∞, the loss of every observation. Losing just the next few shows when information \
         starts to matter: nothing is lost until the agent would have reached a cell that tells it something."
    ));
    document.figure("blind-steps", &runs, &figure::by_blindness(&panels), BLINDNESS_CAPTION);
    for (title, study) in panels {
        let (name, caption) = (study.run.model.name(), format!("{title}: epistemic value by observations lost"));
        document.folded_table(&format!("{name}-blind-steps"), &[&study.run], tables::by_blindness(study), caption);
    }
    document.paragraph(
        "Pragmatic and epistemic value are two dimensions, and Q is their sum. An optimal action that leads in \
         epistemic value alone is purely epistemic. One that leads in both is mixed.",
    );
    document.figure("plane", &runs, &figure::plane(&panels.map(|(title, study)| (title, &study.run))), PLANE_CAPTION);
    document.paragraph(prose!(
        "A detour to the cue pays only if there is time to use it. In the T-maze, down is the only optimal first move \
         from horizon {} up to {}, the longest tried here.",
        turning_horizon(t_maze),
        t_maze.by_horizon.last().map(steps),
    ));
    let caption = format!("The T-maze. {HORIZON_CAPTION}");
    document.figure("t-maze-horizon", &runs[..1], &figure::by_horizon(t_maze), caption);
    document.folded_table("t-maze-horizon", &runs[..1], tables::by_horizon(t_maze), "The T-maze: Q by horizon");
    Ok(())
}

fn regret(document: &mut Document, environments: [&Environment; 2]) {
    document.heading("How approximate agents do");
    let [t_maze, invisible] = environments.map(|environment| &environment.run().start().v);
    document.paragraph(prose!(
        "An agent's regret is the reward that it can expect to miss over {} steps. The optimum is {} in the T-maze and \
         {} for the invisible goal. These agents are evpo's own versions of standard methods, the post's among them, \
         with their default settings. They may use floats, but their regret is exact.",
        HORIZON.to_string(),
        t_maze,
        invisible,
    ));
    let headings = environments.map(|environment| format!("regret in {}", environment.run().model.name()));
    let mut table = Table::new(chain!(["agent", "method"].map(str::to_owned), headings));
    for ((agent, first), (_, second)) in environments[0].audits.iter().zip(&environments[1].audits) {
        let regrets = [first, second].map(|audit| Cell::from(audit.regret.as_ref()));
        table.push(chain!([agent.name(), agent.description()].map(Cell::from), regrets));
    }
    document.table("regret", &environments.map(Environment::run), table, "The exact regret of each built-in agent");
}

fn macros(experiments: &Experiments) -> Macros {
    let mut macros = Macros::default();
    for environment in [&experiments.t_maze, &experiments.invisible_goal] {
        let name = environment.run().model.name();
        macros.add_start(name, environment.run());
        macros.add(&format!("{name} revealing"), environment.revealing, format!("the least revealing m of {name}"));
        for (agent, audit) in &environment.audits {
            let meaning = format!("the regret of {} in {name}", agent.name());
            macros.add(&format!("{name} {} regret", agent.name()), audit.regret.as_ref(), meaning);
        }
    }
    let meaning = "the horizon from which down alone is optimal in t-maze";
    macros.add("t-maze turning horizon", turning_horizon(&experiments.t_maze.study), meaning);
    for (sigma, run) in SIGMAS.iter().zip(experiments.noisy_grid.iter().flatten()) {
        macros.add_start(&format!("noisy-grid sigma {}", sigma.replace('/', " over ")), run);
    }
    macros
}
