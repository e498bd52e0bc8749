//! How the first step changes with the number of lost observations, and with the horizon.

use itertools::{Itertools, chain};

use super::{action_name, grouped, notes, omitted_actions, ranges, shown_actions, value_name, width_for};
use crate::information::{Solution, Standing};
use crate::model::Action;
use crate::number::Value;
use crate::report::plot::{Axis, Curve, Drawing, HeatMap, Legend, Span, Tile, WIDTH, draw, plot_curves, raised};
use crate::report::study::{Run, Study, steps, sweep_to};
use crate::solver::Blind;

const HEIGHT: u32 = 300;

/// A curve for each group of actions that have the same `values`.
fn curves(run: &Run, actions: &[Action], values: impl Fn(Action) -> Vec<Value>) -> Vec<Curve> {
    let curve = |(label, values): (_, Vec<Value>)| Curve { label, points: values.iter().map(Span::from).collect() };
    grouped(run, actions, values).into_iter().map(curve).collect()
}

/// The name of an axis that lists the sweep to `last`.
fn sweep_axis_name(name: &str, last: usize) -> String {
    if sweep_to(last).len() == last { name.to_owned() } else { format!("{name} (not to scale)") }
}

/// EQPO^k against k, with a titled panel for each study.
pub fn by_blindness(panels: &[(&str, &Study)]) -> Drawing {
    let (width, studies) = (width_for(panels.len()), panels.iter().map(|(_, study)| *study));
    let curves_of = |study: &Study| {
        let losses = |action| chain!([Value::ZERO], study.by_blindness.action(action).eqpo.clone()).collect();
        curves(&study.run, &shown_actions(&study.run, &[]), losses)
    };
    let curves = studies.clone().map(curves_of).collect_vec();
    let legends = curves.iter().map(|curves| Legend::of(curves, width / panels.len() as u32)).collect_vec();
    let runs = studies.clone().map(|study| &study.run).collect_vec();
    let own = [ranges(studies.clone().any(|study| study.by_blindness.stop.is_some())), omitted_actions(runs[0])];
    let height = HEIGHT + legends.iter().map(Legend::height).max().unwrap_or(0);
    draw((width, height), &notes(&own, &runs), |area| {
        for (at, area) in area.panels(panels.len(), HEIGHT).enumerate() {
            let (title, study) = panels[at];
            let label = |k: &Blind| if *k == Blind::Forever { "∞".to_owned() } else { k.to_string() };
            let name = sweep_axis_name("observations lost, k", steps(&study.by_blindness) - 1);
            let x = Axis::listing(&name, chain!(&[Blind::NEVER], &study.by_blindness.blind).map(label));
            plot_curves(area, title, x, &format!("epistemic value {}", raised("EQPO", "k")), &curves[at]);
            legends[at].draw(area.below(HEIGHT));
        }
    })
}

/// Q against the horizon, above a map of the optimal actions.
pub fn by_horizon(study: &Study) -> Drawing {
    let (run, solutions) = (&study.run, &study.by_horizon);
    let actions = shown_actions(run, &solutions.iter().rev().map(Solution::choice).collect_vec());
    let curves =
        curves(run, &actions, |action| solutions.iter().map(|solution| solution.action(action).q.clone()).collect());
    let horizons = solutions.iter().map(|solution| solution.horizon.to_string()).collect_vec();
    let map = HeatMap {
        title: "Optimal first actions".to_owned(),
        columns: ("horizon", horizons.clone()),
        rows: ("action", actions.iter().map(|action| action_name(run, *action)).collect()),
        tiles: actions.iter().map(|action| solutions.iter().map(|at| standing(at, *action)).collect()).collect(),
        tile_size: ((340 / solutions.len() as u32).clamp(24, 170), (220 / actions.len() as u32).min(60)),
    };
    let left = WIDTH.saturating_sub(map.size().0 + 10).max(WIDTH / 2);
    let legend = Legend::of(&curves, left);
    let open = solutions.iter().any(|solution| solution.possibly_optimal().next().is_some());
    let ties = if open { "perhaps in a tie. ?: possibly optimal." } else { "in a tie." };
    let key = format!("●: the only optimal action. ○: optimal, {ties}");
    let own = [&key, ranges(solutions.iter().any(|solution| solution.stop.is_some())), omitted_actions(run)];
    let size = (left + map.size().0 + 10, map.size().1.max(HEIGHT + legend.height()));
    draw(size, &notes(&own, &[run]), |area| {
        let x = Axis::listing(&sweep_axis_name("horizon", steps(&solutions[solutions.len() - 1])), &horizons);
        plot_curves(area.sized(left, HEIGHT), "Q of each first action", x, value_name(run), &curves);
        legend.draw(area.below(HEIGHT));
        HeatMap::draw_row(&[map], area.right_of(left));
    })
}

fn standing(solution: &Solution, action: Action) -> Tile {
    let alone = solution.optimal().chain(solution.possibly_optimal()).count() == 1;
    let (shade, text) = match solution.action(action).standing {
        Standing::Optimal if alone => (1.0, "●"),
        Standing::Optimal => (0.3, "○"),
        Standing::PossiblyOptimal => (0.15, "?"),
        Standing::Suboptimal => (0.0, ""),
    };
    Tile { shade, text: text.to_owned(), outlined: false }
}
