//! One SVG picture.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::style::GREY;
use super::text::{Text, finish_raised};
use crate::error::{Error, Result};
use crate::output::{Cell, TableFormat};

/// The usual width of a figure in pixels, so that text has one size throughout a page.
pub const WIDTH: u32 = 900;
const NOTE_HEIGHT: u32 = 17;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// A finished picture.
pub struct Drawing(String);

/// Lets `paint` fill a white canvas of `size`, and writes `notes` in small print below it.
pub fn draw(size: (u32, u32), notes: &[&str], paint: impl FnOnce(&Area) -> Drawn) -> Result<Drawing> {
    let mut svg = String::new();
    let height = size.1 + NOTE_HEIGHT * notes.len() as u32 + 6;
    let fill = |root: Area| {
        root.fill(&WHITE)?;
        let (picture, footer) = root.split_vertically(size.1);
        paint(&picture)?;
        for (line, note) in (0..).zip(notes) {
            let note = Text::new(note).size(11.0).fitted(size.0 - 24).colour(GREY).starting();
            note.draw(&footer, (12, NOTE_HEIGHT as i32 * line + 9))?;
        }
        root.present()
    };
    fill(SVGBackend::with_string(&mut svg, (size.0, height)).into_drawing_area())
        .map_err(|error| Error::new(format!("cannot draw a figure: {error}")))?;
    Ok(Drawing(finish_raised(&svg)))
}

impl Drawing {
    /// The SVG document, with a description for screen readers and the provenance as metadata.
    pub fn svg(&self, description: &Cell, provenance: &[String]) -> String {
        let escape = |text: String| super::text::legal(&Cell::from(text).render(TableFormat::Html));
        let (description, provenance) = (escape(description.render(TableFormat::Text)), escape(provenance.join("; ")));
        let head = format!(" role=\"img\">\n<desc>{description}</desc>\n<metadata>{provenance}</metadata>\n");
        self.0.replacen(">\n", &head, 1)
    }
}
