//! Colours, and the areas of a picture on which shapes are drawn.

use std::cell::RefCell;
use std::fmt;

use itertools::Itertools;

/// A position across and down from the corner of an area.
pub type Pixel = (i32, i32);

/// Red, green and blue.
#[derive(Clone, Copy, PartialEq)]
pub struct Colour(pub u8, pub u8, pub u8);

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:02X}{:02X}{:02X}", self.0, self.1, self.2)
    }
}

pub const WHITE: Colour = Colour(255, 255, 255);
pub const INK: Colour = Colour(26, 26, 26);
pub const GREY: Colour = Colour(95, 95, 95);
pub const PALE: Colour = Colour(222, 222, 222);
// These hues are Okabe and Ito's, which colour-blind readers can tell apart.
pub const BLUE: Colour = Colour(0, 114, 178);
pub const ORANGE: Colour = Colour(230, 159, 0);
pub const GREEN: Colour = Colour(0, 158, 115);
pub const VERMILION: Colour = Colour(213, 94, 0);
pub const PURPLE: Colour = Colour(204, 121, 167);
pub const SKY: Colour = Colour(86, 180, 233);

/// A part of the canvas. Later marks lie on top.
#[derive(Clone, Copy)]
pub struct Area<'a> {
    pub(super) elements: &'a RefCell<Vec<String>>,
    pub(super) corner: (u32, u32),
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
