//! A grid world's first decision at a glance: the path, and each action's value with and without observations.

use itertools::chain;
use plotters::prelude::{Color, PathElement, Rectangle};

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
    draw((WIDTH, HEIGHT + legends[0].height()), &[], |area| {
        let (panels, below) = area.split_vertically(HEIGHT);
        let (left, right) = panels.split_horizontally(LEFT);
        map.draw(&left)?;
        path.draw(&map, &left)?;
        let frame = Frame::draw(&right, &title, x, y)?;
        for (k, colour, offset, _) in series {
            for (at, value) in (0..).map(f64::from).zip(values(k)) {
                let height = Span::from(value).middle();
                let (base, top) = (frame.pixel((at + offset, 0.0)), frame.pixel((at + offset + BAR, height)));
                // A value of 0 still shows as a sliver.
                right
                    .draw(&Rectangle::new([base, (top.0, top.1 - 2 * i32::from(base.1 == top.1))], colour.filled()))?;
                let beyond = if height < 0.0 { 10 } else { -11 };
                Text::new(&brief(value)).draw_on_white(&right, ((base.0 + top.0) / 2, top.1 + beyond))?;
            }
        }
        right.draw(&PathElement::new([-0.5, actions.count() as f64 - 0.5].map(|x| frame.pixel((x, 0.0))), GREY))?;
        legends[0].draw(&below)?;
        legends[1].draw(&below.margin(0, 0, LEFT, 0))
    })
}
