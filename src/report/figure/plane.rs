//! Actions on the plane of pragmatic and epistemic value.

use itertools::Itertools;

use super::{forever, grouped, notes, omitted_actions, ranges, shown_actions, width_for};
use crate::information::Standing;
use crate::model::Sense;
use crate::report::plot::{Area, Axis, Drawing, Frame, GREY, Legend, Marker, Point, Span, draw, plot_points};
use crate::report::study::{Run, epistemic, pragmatic};

const HEIGHT: u32 = 340;

/// A titled panel for the first step of each run.
pub fn plane(panels: &[(&str, &Run)]) -> Drawing {
    let (width, runs) = (width_for(panels.len()), panels.iter().map(|(_, run)| *run).collect_vec());
    let standings = runs.iter().flat_map(|run| &run.start().actions).map(|action| action.standing);
    let standings = standings.unique().sorted_by_key(|standing| *standing as u8);
    let legend = Legend::new(standings.map(|standing| (marker(standing), standing.name().replace('-', " "))), width);
    let two_lines =
        if runs.iter().all(|run| run.start().v.is_exact()) { "" } else { "The best Q lies between the lines." };
    let own = [ranges(runs.iter().any(|run| run.start().stop.is_some())), two_lines, omitted_actions(runs[0])];
    draw((width, HEIGHT + legend.height()), &notes(&own, &runs), |area| {
        for (area, (title, run)) in area.panels(panels.len(), HEIGHT).zip(panels) {
            panel(area, title, run);
        }
        legend.draw(area.below(HEIGHT));
    })
}

fn marker(standing: Standing) -> Marker {
    match standing {
        Standing::Optimal => Marker::nth(0),
        Standing::PossiblyOptimal => Marker::nth(2),
        Standing::Suboptimal => Marker::nth(1).coloured(GREY).hollow(),
    }
}

fn panel(area: Area, title: &str, run: &Run) {
    let start = run.start();
    let key =
        |action| (pragmatic(start.action(action)), epistemic(start.action(action)), start.action(action).standing);
    let groups = grouped(run, &shown_actions(run, &[]), key).into_iter();
    let points =
        groups.map(|(label, (x, y, standing))| Point { label, marker: marker(standing), x: x.into(), y: y.into() });
    // The optimal ones come last, so that nothing hides them.
    let points = points.sorted_by_key(|point| point.marker == marker(Standing::Optimal)).collect_vec();
    let (xs, ys) = (points.iter().flat_map(|point| point.x.ends()), points.iter().flat_map(|point| point.y.ends()));
    let x = Axis::around(&format!("pragmatic value {}", forever("Q")), xs, [0.2, 0.35]);
    let y = Axis::around(&format!("epistemic value {}", forever("EQPO")), ys, [0.2; 2]);
    let frame = Frame::draw(area, title, x, y);
    // Q = Q^∞ + EQPO for rewards, and Q^∞ − EQPO for costs.
    let slope = if run.model.sense() == Sense::Cost { 1.0 } else { -1.0 };
    for v in Span::from(&start.v).ends().into_iter().dedup() {
        frame.dashed(|x| slope * (x - v));
    }
    plot_points(&frame, &points);
}
