//! The report on one model, and the parts of it that the post's report shares.

use std::path::Path;

use super::document::Document;
use super::macros::Macros;
use super::prose::prose;
use super::study::{Run, Workers, sweep_to};
use super::{Report, ReportSettings, figure, tables};
use crate::error::Result;
use crate::information::Provenance;
use crate::model::{Belief, Model, Sense};
use crate::number::Value;
use crate::output::{Cell, phrase};
use crate::trace::{Episode, HorizonMode, Trace};

impl Report {
    /// The report on `episode` from `start`, and on how its first step changes with k and with the horizon.
    pub fn of_model(
        model: &Model,
        start: &Belief,
        episode: &Episode,
        provenance: &Provenance,
        settings: &ReportSettings,
    ) -> Result<Self> {
        let (steps, horizons) = (episode.length()?, sweep_to(episode.horizon.finite_for("a report")?));
        let mut study =
            Workers::new(settings, 3, steps + horizons.len() + 1)?.study(model, start, episode, &horizons)?;
        study.run.provenance = provenance.clone();
        let (run, runs) = (&study.run, &[&study.run]);

        let mut document =
            Document::new(format!("What observations are worth in {}", provenance.subject()), &settings.command);
        document.paragraph(summary(run));
        model.notes().iter().for_each(|note| document.paragraph(note.as_str()));
        document.table("start", runs, tables::start(run), "Each action at the first step");
        document.heading("How to read this");
        explain_terms(&mut document);

        document.heading("One episode");
        document.paragraph(describe_episode(&run.trace));
        document.figure("beliefs", runs, &figure::beliefs(run), "What the agent believes as the episode goes on.");
        document.figure("time", runs, &figure::over_time(&[("", run)]), over_time_caption());
        document.figure("actions", runs, &figure::action_maps(run), action_maps_caption());
        episode_tables(&mut document, "", "The episode", run);

        document.heading("More on the first step");
        document.figure("plane", runs, &figure::plane(&[("Pragmatic and epistemic value", run)]), PLANE_CAPTION);
        let drawing = figure::by_blindness(&[("The cost of lost observations", &study)]);
        document.figure("blind-steps", runs, &drawing, BLINDNESS_CAPTION);
        let caption = "Epistemic value by observations lost";
        document.folded_table("blind-steps", runs, tables::by_blindness(&study), caption);
        document.figure("horizon", runs, &figure::by_horizon(&study), HORIZON_CAPTION);
        document.folded_table("horizon", runs, tables::by_horizon(&study), "Q by horizon");

        let mut macros = Macros::default();
        macros.add_start(&Path::new(model.name()).file_stem().unwrap_or_default().to_string_lossy(), run);
        Ok(document.finish(&macros, runs, study.stop()))
    }
}

fn summary(run: &Run) -> Cell {
    let (model, first) = (&run.model, &run.trace.steps[0]);
    let (noun, gain) = if model.sense() == Sense::Cost { ("cost", "save") } else { ("reward", "add") };
    let (horizon, discount) = (first.solution.horizon.to_string(), Value::point(model.exact_discount().clone()));
    let (action, label) = (model.actions().name(first.action), first.label().to_string());
    phrase![
        prose!("With horizon {} and discount {}, ", horizon, discount),
        prose!("the best expected {} (V) is {}. ", noun, &first.solution.v),
        prose!("Without any observations (V^∞) it would be {}, ", first.v_forever()),
        prose!("so observations {} {}. ", gain, first.evpo()),
        prose!("The episode's first action is {}, labelled {}.", action, label),
    ]
}

fn describe_episode(trace: &Trace) -> String {
    let agent = match trace.seed {
        Some(seed) => format!("The episode is simulated with seed {seed}"),
        None => "The episode is a recorded history".to_owned(),
    };
    match trace.mode {
        HorizonMode::Receding => format!("{agent}. The horizon recedes: it is the same at every step."),
        HorizonMode::Countdown => format!("{agent}. The horizon counts down by one at each step."),
    }
}

pub(super) fn explain_terms(document: &mut Document) {
    document.paragraph(prose!(
        "The agent cannot see the true state, so it keeps a belief: a probability for each state. The horizon is the \
         number of rewards that it counts. Q is what an action is worth to an agent that goes on observing and acting \
         at its best. Q^∞, the pragmatic value, is its worth to an agent that never observes again. The difference \
         EQPO^∞ is the epistemic value: what later observations are worth. A finite superscript k means that only the \
         next k observations are lost. V and V^∞ are the best Q and the best Q^∞, and EVPO^∞ is their difference."
    ));
    document.paragraph(
        "A label says where an optimal action's lead over the others comes from. It is purely epistemic if the action \
         would have no lead without observations, purely pragmatic if observations add nothing to the lead, and mixed \
         in between. It is indifferent where every action is optimal. Entropy measures how uncertain the belief is.",
    );
    document.paragraph(
        "A fraction is exact, and a number marked ≈ is rounded or approximate. [a, b] is an enclosure: a limit stopped \
         the work, and the value is proved to lie between a and b.",
    );
}

pub(super) fn over_time_caption() -> Cell {
    prose!(
        "The agent's uncertainty, the worth of all later observations (EVPO^∞), and the best value without them (V^∞) \
         and with them (V), at each step."
    )
}

pub(super) fn action_maps_caption() -> Cell {
    prose!("Each action at each step: its value Q, its pragmatic value Q^∞ and its epistemic value EQPO^∞.")
}

pub(super) const PLANE_CAPTION: &str = "Each action at the first step, by its pragmatic and its epistemic value. \
    Actions on the dashed line have the best Q.";
pub(super) const BLINDNESS_CAPTION: &str =
    "What each action at the first step loses if the next k observations are lost.";
pub(super) const HORIZON_CAPTION: &str = "How the first decision depends on the horizon.";

/// The table of the steps, and a CSV file of every action at every step.
pub(super) fn episode_tables(document: &mut Document, prefix: &str, caption: &str, run: &Run) {
    let caption = format!("{caption}, step by step");
    document.folded_table(&format!("{prefix}episode"), &[run], run.trace.table(&run.model), caption);
    document.data(&format!("{prefix}episode-actions"), run, run.trace.data(&run.model));
}
