//! Heat maps that print their numbers.

use super::canvas::{Colour, INK, PALE, corners};
use super::text::{brief_beside, widest};
use super::{Area, Span, Text};
use crate::number::Value;

const TITLE_HEIGHT: u32 = 34;
const LIGHTEST: [f64; 3] = [247.0, 251.0, 255.0];
/// Black text still reads well on this.
const DARKEST: [f64; 3] = [66.0, 146.0, 204.0];

/// One square of a heat map.
#[derive(Default)]
pub struct Tile {
    /// From 0, the lightest, to 1.
    pub shade: f64,
    pub text: String,
    pub outlined: bool,
}

impl Tile {
    /// Shows `value`, shaded by where it lies in `scale`.
    pub fn of(value: &Value, scale: Span) -> Self {
        let shade = (Span::from(value).middle() - scale.low) / (scale.high - scale.low);
        let shade = if shade.is_nan() { 0.0 } else { shade.clamp(0.0, 1.0) };
        Self { shade, text: brief_beside(value, scale.low.abs().max(scale.high.abs())), outlined: false }
    }

    fn draw(&self, area: Area, (left, top): (i32, i32), (width, height): (u32, u32)) {
        let [red, green, blue] = [0, 1, 2].map(|c| (LIGHTEST[c] + (DARKEST[c] - LIGHTEST[c]) * self.shade) as u8);
        let (right, bottom) = (left + width as i32, top + height as i32);
        let paint = format!(r#"fill="{}" stroke="{PALE}""#, Colour(red, green, blue));
        area.through("polygon", corners((left, top), (right, bottom)), &paint);
        if self.outlined {
            let paint = format!(r#"fill="none" stroke="{INK}" stroke-width="2""#);
            area.through("polygon", corners((left + 2, top + 2), (right - 2, bottom - 2)), &paint);
        }
        // An enclosure takes two lines.
        let lines: Vec<&str> = self.text.split_inclusive(", ").collect();
        let size = if lines.len() > 1 { 11.0 } else { 13.0 };
        for (at, line) in (0..).zip(&lines) {
            let y = (top + bottom) / 2 + 12 * at - 6 * (lines.len() as i32 - 1);
            Text::new(line.trim_end()).size(size).fitted(width - 8).draw(area, ((left + right) / 2, y));
        }
    }
}

/// A titled grid of tiles with labelled rows and columns.
pub struct HeatMap {
    pub title: String,
    /// The name of the columns' axis, and their labels.
    pub columns: (&'static str, Vec<String>),
    /// The same for the rows, from the top.
    pub rows: (&'static str, Vec<String>),
    /// Indexed `[row][column]`.
    pub tiles: Vec<Vec<Tile>>,
    pub tile_size: (u32, u32),
}

impl HeatMap {
    /// The width and the height that it needs.
    pub fn size(&self) -> (u32, u32) {
        let (width, height) = self.grid_size();
        (self.left() + width + 10, TITLE_HEIGHT + height + self.column_label_height() + 24)
    }

    /// The middle of a tile.
    pub fn centre(&self, row: usize, column: usize) -> (i32, i32) {
        let (width, height) = self.tile_size;
        let corner = (self.left() + width * column as u32, TITLE_HEIGHT + height * row as u32);
        ((corner.0 + width / 2) as i32, (corner.1 + height / 2) as i32)
    }

    pub fn draw(&self, area: Area) {
        let ((width, height), (tile_width, tile_height)) = (self.grid_size(), self.tile_size);
        let (middle, bottom) = ((self.left() + width / 2) as i32, (TITLE_HEIGHT + height) as i32);
        Text::title(&self.title, width + 16).draw(area, (middle, 18));
        for (row, tiles) in self.tiles.iter().enumerate() {
            for (column, tile) in tiles.iter().enumerate() {
                let (x, y) = self.centre(row, column);
                tile.draw(area, (x - tile_width as i32 / 2, y - tile_height as i32 / 2), self.tile_size);
            }
        }
        for (row, label) in self.rows.1.iter().enumerate() {
            Text::new(label).ending().draw(area, (self.left() as i32 - 6, self.centre(row, 0).1));
        }
        let upright = self.upright_labels();
        for (column, label) in self.columns.1.iter().enumerate() {
            let (label, x) = (Text::new(label), self.centre(0, column).0);
            let (label, below) = if upright { (label.upright().ending(), 6) } else { (label, 12) };
            label.draw(area, (x, bottom + below));
        }
        Text::new(self.columns.0).draw(area, (middle, bottom + self.column_label_height() as i32 + 10));
        Text::new(self.rows.0).upright().draw(area, (14, bottom - height as i32 / 2));
    }

    /// Draws `maps` side by side.
    pub fn draw_row(maps: &[Self], area: Area) {
        let mut left = area.size.0.saturating_sub(Self::row_size(maps).0) / 2;
        for map in maps {
            map.draw(area.right_of(left));
            left += map.size().0;
        }
    }

    /// The size of `maps` side by side.
    pub fn row_size(maps: &[Self]) -> (u32, u32) {
        maps.iter().map(Self::size).fold((0, 0), |(width, height), size| (width + size.0, height.max(size.1)))
    }

    /// Whether the columns' labels are too wide to lie level.
    pub fn upright_labels(&self) -> bool {
        widest(&self.columns.1) + 4 > self.tile_size.0
    }

    /// The same map with its rows as columns, and tiles of this `width`.
    pub fn transposed(self, width: u32) -> Self {
        let mut rows: Vec<_> = self.tiles.into_iter().map(Vec::into_iter).collect();
        let tiles = self.columns.1.iter().map(|_| rows.iter_mut().flat_map(Iterator::next).collect()).collect();
        Self { columns: self.rows, rows: self.columns, tiles, tile_size: (width, self.tile_size.1), ..self }
    }

    fn grid_size(&self) -> (u32, u32) {
        let columns = self.tiles.first().map_or(0, Vec::len);
        (self.tile_size.0 * columns as u32, self.tile_size.1 * self.tiles.len() as u32)
    }

    fn left(&self) -> u32 {
        widest(&self.rows.1) + 32
    }

    fn column_label_height(&self) -> u32 {
        if self.upright_labels() { widest(&self.columns.1) + 8 } else { 20 }
    }
}
