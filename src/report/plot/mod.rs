//! Drawing in SVG: a canvas, axes, curves, heat maps and labelled points. Nothing here knows about POMDPs.
//!
//! Colour never carries a meaning alone: series also differ in their markers, and heat maps have one hue and print
//! their numbers. So figures read in grey and for colour-blind readers.

mod axis;
mod canvas;
mod curves;
mod heat;
mod marker;
mod scatter;
mod text;

use std::cell::RefCell;

pub(super) use axis::{Axis, Frame};
pub(super) use canvas::{Area, BLUE, GREEN, GREY, INK, ORANGE, VERMILION};
pub(super) use curves::{Curve, Legend, Span, plot_curves};
pub(super) use heat::{HeatMap, Tile};
pub(super) use marker::Marker;
pub(super) use scatter::{Point, plot_points};
use text::escape;
pub(super) use text::{Text, brief, raised, shorten};

use crate::output::{Cell, TableFormat};

/// The usual width of a figure in pixels, so that text has one size throughout a page.
pub const WIDTH: u32 = 900;
const NOTE_HEIGHT: u32 = 17;

/// A finished picture.
pub struct Drawing {
    size: (u32, u32),
    elements: Vec<String>,
}

/// Lets `paint` fill a white canvas of `size`, and writes `notes` in small print below it.
pub fn draw(size: (u32, u32), notes: &[&str], paint: impl FnOnce(Area)) -> Drawing {
    let elements = RefCell::default();
    let area = Area { elements: &elements, corner: (0, 0), size };
    paint(area);
    for (line, note) in (0..).zip(notes) {
        let note = Text::new(note).size(11.0).fitted(size.0 - 24).colour(GREY).starting();
        note.draw(area.below(size.1), (12, NOTE_HEIGHT as i32 * line + 9));
    }
    Drawing { size: (size.0, size.1 + NOTE_HEIGHT * notes.len() as u32 + 6), elements: elements.into_inner() }
}

impl Drawing {
    /// The SVG document, with a description for screen readers and the provenance as metadata.
    pub fn svg(&self, description: &Cell, provenance: &[String]) -> String {
        let (description, provenance) =
            (escape(&description.render(TableFormat::Text)), escape(&provenance.join("; ")));
        let ((width, height), elements) = (self.size, self.elements.join("\n"));
        format!(
            r#"<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" role="img" font-family="Helvetica, Arial, sans-serif">
<desc>{description}</desc>
<metadata>{provenance}</metadata>
<rect width="{width}" height="{height}" fill="white"/>
{elements}
</svg>
"#
        )
    }
}
