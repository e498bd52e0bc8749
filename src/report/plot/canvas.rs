//! Writes one SVG picture.

use std::cell::RefCell;

use itertools::Itertools;

use super::style::{Colour, GREY};
use super::text::{Text, escape};
use crate::output::{Cell, TableFormat};

/// The usual width of a figure in pixels, so that text has one size throughout a page.
pub const WIDTH: u32 = 900;
const NOTE_HEIGHT: u32 = 17;

/// A position across and down from the corner of an area.
pub type Pixel = (i32, i32);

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

/// A part of the canvas. Later marks lie on top.
#[derive(Clone, Copy)]
pub struct Area<'a> {
    elements: &'a RefCell<Vec<String>>,
    corner: (u32, u32),
    pub size: (u32, u32),
}

impl Area<'_> {
    pub fn right_of(self, x: u32) -> Self {
        Self { corner: (self.corner.0 + x, self.corner.1), size: (self.size.0.saturating_sub(x), self.size.1), ..self }
    }

    pub fn below(self, y: u32) -> Self {
        Self { corner: (self.corner.0, self.corner.1 + y), size: (self.size.0, self.size.1.saturating_sub(y)), ..self }
    }

    /// The part of this size in the top left corner.
    pub fn sized(self, width: u32, height: u32) -> Self {
        Self { size: (width, height), ..self }
    }

    /// So many equal panels side by side.
    pub fn panels(self, count: usize, height: u32) -> impl Iterator<Item = Self> {
        let width = self.size.0 / count as u32;
        (0..count as u32).map(move |at| self.right_of(at * width).sized(width, height))
    }

    pub fn line(self, points: impl IntoIterator<Item = Pixel>, colour: Colour, width: u32) {
        self.through("polyline", points, &format!(r#"fill="none" stroke="{colour}" stroke-width="{width}""#));
    }

    pub fn polygon(self, corners: impl IntoIterator<Item = Pixel>, colour: Colour) {
        self.through("polygon", corners, &format!(r#"fill="{colour}""#));
    }

    pub fn rectangle(self, from: Pixel, to: Pixel, colour: Colour) {
        self.polygon(corners(from, to), colour);
    }

    /// A `polyline` or a `polygon` with any `attributes`.
    pub(super) fn through(self, tag: &str, points: impl IntoIterator<Item = Pixel>, attributes: &str) {
        let points = points.into_iter().map(|point| self.on_canvas(point)).map(|(x, y)| format!("{x},{y}")).join(" ");
        self.add(format!(r#"<{tag} points="{points}" {attributes}/>"#));
    }

    pub(super) fn on_canvas(self, (x, y): Pixel) -> Pixel {
        (self.corner.0 as i32 + x, self.corner.1 as i32 + y)
    }

    pub(super) fn add(self, element: String) {
        self.elements.borrow_mut().push(element);
    }
}

pub(super) fn corners((left, top): Pixel, (right, bottom): Pixel) -> [Pixel; 4] {
    [(left, top), (right, top), (right, bottom), (left, bottom)]
}
