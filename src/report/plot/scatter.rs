//! Points with their labels beside them, and bars for their enclosures.

use std::ops::Range;

use itertools::iproduct;

use super::{Frame, GREY, Marker, Span, Text};

const LINE: i32 = 15;

pub struct Point {
    pub label: String,
    pub marker: Marker,
    pub x: Span,
    pub y: Span,
}

/// The pixels that a marker or a label takes, across and down.
type Patch = (Range<i32>, Range<i32>);

/// Draws `points`, and gives each label the nearest place that is free. Later points choose first and lie on top.
pub fn plot_points(frame: &Frame, points: &[Point]) {
    let points = points.iter().filter(|point| point.x.is_plottable() && point.y.is_plottable());
    let centre = |point: &Point| frame.pixel((point.x.middle(), point.y.middle()));
    let mut taken: Vec<Patch> = points.clone().map(centre).map(|(x, y)| (x - 7..x + 7, y - 7..y + 7)).collect();
    let inside = &frame.inside;
    let mut labels = Vec::new();
    for point in points.clone().rev() {
        let (x, y) = centre(point);
        let across = point.x.ends().map(|end| frame.pixel((end, point.y.middle())));
        let down = point.y.ends().map(|end| frame.pixel((point.x.middle(), end)));
        for bar in [across, down].into_iter().filter(|[from, to]| from != to) {
            frame.area.line(bar, point.marker.colour, 2);
        }
        let label = Text::new(&point.label).starting().fitted(inside.0.len() as u32 / 2 - 12);
        let width = label.width() as i32;
        let rows = (0..20).map(|n| if n % 2 == 0 { n / 2 } else { -(n + 1) / 2 });
        let mut places = iproduct!(rows, [true, false]).map(|(row, right)| {
            let (left, middle) = (if right { x + 10 } else { x - 10 - width }, y + row * LINE);
            (row, right, (left..left + width, middle - LINE / 2..middle + LINE / 2))
        });
        let beside = places.clone().next();
        let free = places.find(|(.., patch)| within(patch, inside) && !taken.iter().any(|t| overlap(patch, t)));
        if let Some((row, right, patch)) = free.or(beside) {
            let near = (if right { patch.0.start } else { patch.0.end }, y + row * LINE);
            if row != 0 {
                frame.area.line([(x, y), near], GREY, 1);
            }
            labels.push((if right { label } else { label.ending() }, near));
            taken.push(patch);
        }
    }
    labels.into_iter().for_each(|(label, at)| label.draw_on_white(frame.area, at));
    points.into_iter().for_each(|point| point.marker.draw(frame.area, centre(point), 6));
}

fn within(patch: &Patch, whole: &Patch) -> bool {
    [(&patch.0, &whole.0), (&patch.1, &whole.1)].iter().all(|(a, b)| b.start <= a.start && a.end <= b.end)
}

fn overlap(first: &Patch, second: &Patch) -> bool {
    [(&first.0, &second.0), (&first.1, &second.1)].iter().all(|(a, b)| a.start < b.end && b.start < a.end)
}
