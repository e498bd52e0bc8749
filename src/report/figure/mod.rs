//! The figures of a report.

mod beliefs;
mod episode;
mod headline;
mod plane;
mod sweeps;

pub(super) use beliefs::beliefs;
pub(super) use episode::{action_maps, over_time};
pub(super) use headline::headline;
use itertools::{Itertools, chain};
pub(super) use plane::plane;
pub(super) use sweeps::{by_blindness, by_horizon};

use super::plot::{WIDTH, raised, shorten};
use super::study::Run;
use crate::model::{Action, Index, Sense};

/// As many as there are markers that differ without colour.
const MOST_ACTIONS: usize = 8;
/// The most bytes in a label that names several actions.
const LONGEST_GROUP: usize = 36;

fn forever(symbol: &str) -> String {
    raised(symbol, "∞")
}

/// The width of a figure with so many panels.
fn width_for(panels: usize) -> u32 {
    if panels == 1 { WIDTH * 3 / 4 } else { WIDTH }
}

fn value_name(run: &Run) -> &'static str {
    if run.model.sense() == Sense::Cost { "expected cost" } else { "expected reward" }
}

fn action_name(run: &Run, action: Action) -> String {
    shorten(run.model.actions().name(action), action.position())
}

/// Every action or, if they are too many, the `wanted` ones, those that the episode takes, and the best at its start.
fn shown_actions(run: &Run, wanted: &[Action]) -> Vec<Action> {
    let (sense, taken) = (run.model.sense(), run.trace.steps.iter().map(|step| step.action));
    let ranked = run.start().actions.iter().sorted_by_key(|action| -sense.gain(action.q.lower.clone()));
    let candidates = chain!(wanted.iter().copied(), taken, ranked.map(|action| action.action));
    candidates.unique().take(MOST_ACTIONS).sorted().collect()
}

/// The `actions` under one label for each distinct `key`, since equal marks would hide each other.
fn grouped<K: PartialEq>(run: &Run, actions: &[Action], key: impl Fn(Action) -> K) -> Vec<(String, K)> {
    let mut groups: Vec<(String, K)> = Vec::new();
    for &action in actions {
        let (name, key) = (action_name(run, action), key(action));
        match groups.iter_mut().find(|(label, known)| *known == key && label.len() + name.len() < LONGEST_GROUP) {
            Some((label, _)) => label.extend([", ", &name]),
            None => groups.push((name, key)),
        }
    }
    groups
}

/// The small print that a figure of `runs` needs, after its `own`.
fn notes<'a>(own: &[&'a str], runs: &[&Run]) -> Vec<&'a str> {
    let is_quantised = runs.iter().any(|run| run.model.grid().is_some() && !run.model.notes().is_empty());
    let quantised = is_quantised.then_some("The model quantises Gaussian noise: readings are rounded to cells.");
    own.iter().copied().filter(|note| !note.is_empty()).chain(quantised).collect()
}

/// Says so if some actions of `run` are not shown.
fn omitted_actions(run: &Run) -> &'static str {
    let omitted = run.model.actions().count() > MOST_ACTIONS;
    if omitted { "Only the leading actions are shown; the tables have all." } else { "" }
}

/// Explains bands and bars if a figure has them.
fn ranges(any: bool) -> &'static str {
    if any { "Bands and bars are true enclosures, and each marker is at the middle of one." } else { "" }
}
