//! Colours and markers. The hues are Okabe and Ito's, which colour-blind readers can tell apart.

use plotters::prelude::{Circle, Color, Polygon, RGBColor, WHITE};

use super::{Area, Drawn};

pub const INK: RGBColor = RGBColor(26, 26, 26);
pub const GREY: RGBColor = RGBColor(95, 95, 95);
pub const PALE: RGBColor = RGBColor(222, 222, 222);
pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const ORANGE: RGBColor = RGBColor(230, 159, 0);
pub const GREEN: RGBColor = RGBColor(0, 158, 115);
pub const VERMILION: RGBColor = RGBColor(213, 94, 0);
const PURPLE: RGBColor = RGBColor(204, 121, 167);
const SKY: RGBColor = RGBColor(86, 180, 233);

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Circle,
    Square,
    Triangle,
    Diamond,
}

/// The look of one series.
#[derive(Clone, Copy, PartialEq)]
pub struct Marker {
    pub colour: RGBColor,
    shape: Shape,
    hollow: bool,
}

impl Marker {
    /// The look of the series at `position`. The first eight differ even without colour.
    pub fn nth(position: usize) -> Self {
        let colours = [BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, INK, GREY];
        let shapes = [Shape::Circle, Shape::Square, Shape::Triangle, Shape::Diamond];
        Self { colour: colours[position % 8], shape: shapes[position % 4], hollow: position % 8 >= 4 }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    pub fn hollow(self) -> Self {
        Self { hollow: true, ..self }
    }

    pub fn draw(self, area: &Area, at: (i32, i32), radius: i32) -> Drawn {
        self.fill(area, at, radius, self.colour)?;
        if self.hollow { self.fill(area, at, radius - 2, WHITE) } else { Ok(()) }
    }

    fn fill(self, area: &Area, (x, y): (i32, i32), r: i32, colour: RGBColor) -> Drawn {
        let corners = match self.shape {
            Shape::Circle => return area.draw(&Circle::new((x, y), r, colour.filled())),
            Shape::Square => vec![(x - r, y - r), (x + r, y - r), (x + r, y + r), (x - r, y + r)],
            Shape::Triangle => vec![(x, y - r - 2), (x + r + 1, y + r), (x - r - 1, y + r)],
            Shape::Diamond => vec![(x, y - r - 2), (x + r + 2, y), (x, y + r + 2), (x - r - 2, y)],
        };
        area.draw(&Polygon::new(corners, colour.filled()))
    }
}
