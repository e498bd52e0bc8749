//! Markers, which tell series apart by both colour and shape.

use super::canvas::{Area, BLUE, Colour, GREEN, GREY, INK, ORANGE, PURPLE, Pixel, SKY, VERMILION, WHITE};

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
    pub colour: Colour,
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

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn hollow(self) -> Self {
        Self { hollow: true, ..self }
    }

    pub fn draw(self, area: Area, at: Pixel, radius: i32) {
        self.fill(area, at, radius, self.colour);
        if self.hollow {
            self.fill(area, at, radius - 2, WHITE);
        }
    }

    fn fill(self, area: Area, (x, y): Pixel, r: i32, colour: Colour) {
        match self.shape {
            Shape::Circle => {
                let (x, y) = area.on_canvas((x, y));
                area.add(format!(r#"<circle cx="{x}" cy="{y}" r="{r}" fill="{colour}"/>"#));
            }
            Shape::Square => area.rectangle((x - r, y - r), (x + r, y + r), colour),
            Shape::Triangle => area.polygon([(x, y - r - 2), (x + r + 1, y + r), (x - r - 1, y + r)], colour),
            Shape::Diamond => area.polygon([(x, y - r - 2), (x + r + 2, y), (x, y + r + 2), (x - r - 2, y)], colour),
        }
    }
}
