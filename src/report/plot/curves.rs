//! Curves with bands for their enclosures, and legends.

use itertools::Itertools;

use super::axis::plottable;
use super::{Area, Axis, Frame, Marker, Text};
use crate::number::Value;

/// More points than this would blur into a thick line, so only some get a marker.
const MARKED: usize = 20;
const LEGEND_ROW: u32 = 20;

/// A number as a plot shows it: a point, or the range of an enclosure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub fn is_plottable(self) -> bool {
        plottable(self.low) && plottable(self.high)
    }
}

impl From<&Value> for Span {
    fn from(value: &Value) -> Self {
        let (low, high) = value.approximate();
        Self { low, high }
    }
}

impl From<f64> for Span {
    fn from(number: f64) -> Self {
        Self { low: number, high: number }
    }
}

/// A series with one point at each of 0, 1, 2 and so on. Its position among the curves gives its marker.
pub struct Curve {
    pub label: String,
    pub points: Vec<Span>,
}

/// Draws `curves` over the axis `x`.
pub fn plot_curves(area: Area, title: &str, x: Axis, y_name: &str, curves: &[Curve]) {
    let heights = curves.iter().flat_map(|curve| &curve.points).flat_map(|span| span.ends());
    let frame = Frame::draw(area, title, x, Axis::around(y_name, heights.chain([0.0]), [0.07; 2]));
    let opacity = 0.9 / curves.len().max(3) as f64;
    for (at, curve) in curves.iter().enumerate() {
        let (marker, later) = (Marker::nth(at), (curves.len() - 1 - at) as i32);
        let points = (0..).map(f64::from).zip(curve.points.iter().copied());
        let points: Vec<(f64, Span)> = points.filter(|(_, span)| span.is_plottable()).collect();
        let colour = marker.colour;
        let pixels =
            |height: fn(Span) -> f64| points.iter().map(|(x, span)| frame.pixel((*x, height(*span)))).collect_vec();
        if points.iter().any(|(_, span)| span.low < span.high) {
            let (above, below) = (pixels(|span| span.high), pixels(|span| span.low));
            let band = above.iter().chain(below.iter().rev()).copied();
            area.through("polygon", band, &format!(r#"fill="{colour}" opacity="{opacity:.3}""#));
            above.into_iter().zip(below).for_each(|(high, low)| area.line([low, high], colour, 1));
        }
        area.line(pixels(Span::middle), colour, 2);
        for point in pixels(Span::middle).into_iter().step_by(points.len().div_ceil(MARKED).max(1)) {
            // Earlier markers are larger, so that they still show where curves meet.
            marker.draw(area, point, 3 + later.min(2) + i32::from(curves.len() > 4));
        }
    }
}

/// Markers with their meanings, in as many centred rows as the width needs.
pub struct Legend {
    rows: Vec<Vec<(Marker, String)>>,
    width: u32,
}

impl Legend {
    pub fn new(entries: impl IntoIterator<Item = (Marker, String)>, width: u32) -> Self {
        let mut legend = Self { rows: Vec::new(), width };
        for entry in entries {
            let joined = legend.rows.last().map_or(0, |row| legend.row_width(row)) + legend.entry_width(&entry.1);
            match legend.rows.last_mut() {
                Some(row) if joined <= width => row.push(entry),
                _ => legend.rows.push(vec![entry]),
            }
        }
        legend
    }

    pub fn of(curves: &[Curve], width: u32) -> Self {
        Self::new(curves.iter().enumerate().map(|(at, curve)| (Marker::nth(at), curve.label.clone())), width)
    }

    pub fn height(&self) -> u32 {
        LEGEND_ROW * self.rows.len() as u32 + 4
    }

    pub fn draw(&self, area: Area) {
        for (line, row) in (0..).zip(&self.rows) {
            let (mut x, y) = (self.width.saturating_sub(self.row_width(row)) as i32 / 2, LEGEND_ROW as i32 * line + 12);
            for (marker, label) in row {
                marker.draw(area, (x + 14, y), 5);
                self.text(label).draw(area, (x + 25, y));
                x += self.entry_width(label) as i32;
            }
        }
    }

    fn text<'t>(&self, label: &'t str) -> Text<'t> {
        Text::new(label).starting().fitted(self.width - 36)
    }

    fn entry_width(&self, label: &str) -> u32 {
        self.text(label).width() + 32
    }

    fn row_width(&self, row: &[(Marker, String)]) -> u32 {
        row.iter().map(|(_, label)| self.entry_width(label)).sum()
    }
}
