//! A grid world's first decision at a glance: the path, and each action's value with and without observations.

use itertools::chain;

use super::beliefs::Path;
use super::{action_name, forever, value_name};
use crate::error::{Error, Result};
use crate::report::plot::{
    Axis, BLUE, Drawing, Frame, GREY, Legend, Marker, ORANGE, Span, Text, Tile, WIDTH, brief, draw,
};
use crate::report::study::Run;
use crate::solver::Blind;

const LEFT: u32 = 340;
const HEIGHT: u32 = 330;
const BAR: f64 = 0.36;

/// For a simulated run on a small grid, whose values are exact.
pub fn headline(run: &Run) -> Result<Drawing> {
    let path = Path::of(run).ok_or_else(|| Error::new("the episode has no path to draw"))?;
    let (start, first, actions) = (run.start(), &run.trace.steps[0], run.model.actions());
    let map = path.map("The optimal agent's path", 249, |_| Tile::default());
    let series = [
        (Blind::NEVER, BLUE, -BAR, "Q: with observations".to_owned()),
        (Blind::Forever, ORANGE, 0.0, format!("{}: without any", forever("Q"))),
    ];
    let values = |k: Blind| actions.iter().filter_map(move |action| start.q_at(action, k));
    let heights = chain!(values(Blind::NEVER), values(Blind::Forever)).map(|value| Span::from(value).middle());
    let y = Axis::around(value_name(run), heights.chain([0.0]), [0.12; 2]);
    let x = Axis::listing("first action", actions.iter().map(|action| action_name(run, action)));
    let title = format!("The first move, {}, is {}", action_name(run, first.action), first.label());
    let entries = series.iter().map(|(_, colour, _, label)| (Marker::nth(1).coloured(*colour), label.clone()));
    let legends = [path.legend(LEFT), Legend::new(entries, WIDTH - LEFT)];
    Ok(draw((WIDTH, HEIGHT + legends[0].height()), &[], |area| {
        let right = area.sized(WIDTH, HEIGHT).right_of(LEFT);
        map.draw(area);
        path.draw(&map, area);
        let frame = Frame::draw(right, &title, x, y);
        for (k, colour, offset, _) in series {
            for (at, value) in (0..).map(f64::from).zip(values(k)) {
                let height = Span::from(value).middle();
                let (base, top) = (frame.pixel((at + offset, 0.0)), frame.pixel((at + offset + BAR, height)));
                // A value of 0 still shows as a sliver.
                right.rectangle(base, (top.0, top.1 - 2 * i32::from(base.1 == top.1)), colour);
                let beyond = if height < 0.0 { 10 } else { -11 };
                Text::new(&brief(value)).draw_on_white(right, ((base.0 + top.0) / 2, top.1 + beyond));
            }
        }
        right.line([-0.5, actions.count() as f64 - 0.5].map(|x| frame.pixel((x, 0.0))), GREY, 1);
        legends[0].draw(area.below(HEIGHT));
        legends[1].draw(area.below(HEIGHT).right_of(LEFT));
    }))
}
