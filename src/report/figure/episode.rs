//! The values along an episode.

use itertools::{Itertools, iproduct};

use super::{action_name, forever, notes, omitted_actions, ranges, shown_actions, value_name};
use crate::information::ActionSolution;
use crate::model::Action;
use crate::number::Value;
use crate::report::plot::{Axis, Curve, Drawing, HeatMap, Legend, Span, Tile, WIDTH, draw, plot_curves};
use crate::report::study::{Run, epistemic, pragmatic};
use crate::trace::Step;

const MOST_ROWS: usize = 10;

/// Entropy, EVPO, V^∞ and V against time, with a curve for each labelled run.
pub fn over_time(runs: &[(&str, &Run)]) -> Drawing {
    const HEIGHT: u32 = 270;
    let values = value_name(runs[0].1);
    let curves = |measure: fn(&Step) -> Span| {
        let points = |run: &Run| run.trace.steps.iter().map(measure).collect();
        runs.iter().map(|(label, run)| Curve { label: (*label).to_owned(), points: points(run) }).collect_vec()
    };
    let panels = [
        ("Belief entropy".to_owned(), "nats (approximate)", curves(|step| step.entropy().into())),
        (forever("EVPO"), "worth of observations", curves(|step| step.evpo().into())),
        (format!("{} (EV)", forever("V")), values, curves(|step| step.v_forever().into())),
        ("V (EV|PO)".to_owned(), values, curves(|step| (&step.solution.v).into())),
    ];
    let legend = Legend::of(if runs.len() > 1 { &panels[0].2 } else { &[] }, WIDTH);
    let runs = runs.iter().map(|(_, run)| *run).collect_vec();
    let steps = runs.iter().map(|run| run.trace.steps.len()).max().unwrap_or(1);
    let notes = notes(&[ranges(runs.iter().any(|run| run.trace.stop.is_some()))], &runs);
    draw((WIDTH, HEIGHT + legend.height()), &notes, |area| {
        for (area, (title, unit, curves)) in area.panels(4, HEIGHT).zip(&panels) {
            plot_curves(area, title, Axis::listing("step t", 0..steps), unit, curves);
        }
        legend.draw(area.below(HEIGHT));
    })
}

/// Heat maps of Q, Q^∞ and EQPO, by step and action. The first two share a scale.
pub fn action_maps(run: &Run) -> Drawing {
    type Pick = fn(&ActionSolution) -> &Value;
    let (actions, steps) = (shown_actions(run, &[]), &run.trace.steps[..run.trace.steps.len().min(MOST_ROWS)]);
    let q: Pick = |action| &action.q;
    let scale = |picks: &[Pick]| {
        let values = iproduct!(picks, steps, &actions).map(|(pick, step, action)| pick(step.solution.action(*action)));
        let (low, high) = values.map(|value| Span::from(value).middle()).minmax().into_option().unwrap_or_default();
        Span { low, high }
    };
    let map = |title: String, pick: Pick, scale: Span| {
        let tile = |step: &Step, action: Action| Tile {
            outlined: action == step.action,
            ..Tile::of(pick(step.solution.action(action)), scale)
        };
        HeatMap {
            title,
            columns: ("action", actions.iter().map(|action| action_name(run, *action)).collect()),
            rows: ("step t", (0..steps.len()).map(|t| t.to_string()).collect()),
            tiles: steps.iter().map(|step| actions.iter().map(|action| tile(step, *action)).collect()).collect(),
            tile_size: ((250 / actions.len() as u32).max(50), 35),
        }
    };
    let maps = [
        map("Q (EQ|PO)".to_owned(), q, scale(&[q, pragmatic])),
        map(format!("{} (EQ): pragmatic", forever("Q")), pragmatic, scale(&[q, pragmatic])),
        map(format!("{}: epistemic", forever("EQPO")), epistemic, scale(&[epistemic])),
    ];
    let marked = |mark| maps.iter().flat_map(|map| map.tiles.iter().flatten()).any(|tile| tile.text.starts_with(mark));
    let key = [
        Some("Darker is greater. The action taken is outlined."),
        marked('≈').then_some("≈ marks a rounded value."),
        marked('[').then_some("[a, b] is a true enclosure."),
        (steps.len() < run.trace.steps.len()).then_some("Later steps are in the tables."),
    ];
    let key = key.into_iter().flatten().join(" ");
    let notes = notes(&[&key, omitted_actions(run)], &[run]);
    if HeatMap::row_size(&maps).0 <= WIDTH + 20 && !maps[0].upright_labels() {
        return draw(HeatMap::row_size(&maps), &notes, |area| HeatMap::draw_row(&maps, area));
    }
    // Many or long names read better as rows, with the maps one above another.
    let maps = maps.map(|map| map.transposed(58));
    let (width, height) = maps[0].size();
    draw((width.max(WIDTH), height * 3), &notes, |area| {
        (0..).zip(maps).for_each(|(at, map)| HeatMap::draw_row(&[map], area.below(at * height)));
    })
}
