//! Labels. The reader's browser picks the font, so widths are estimates that suit the widest common ones.

use unicode_width::UnicodeWidthChar;

use super::canvas::{Area, Colour, INK, Pixel, WHITE};
use crate::number::{Exact, Value, power_of_ten, to_float};
use crate::output::{Cell, TableFormat};

/// These enclose a superscript. No name holds them, since they are control characters.
const RAISE: char = '\u{1}';
const LOWER: char = '\u{2}';

/// `base` with a superscript.
pub fn raised(base: &str, superscript: &str) -> String {
    format!("{base}{RAISE}{superscript}{LOWER}")
}

/// `text` as the content of an element.
pub(super) fn escape(text: &str) -> String {
    Cell::from(legal(text)).render(TableFormat::Html)
}

/// `text` without the characters that XML forbids.
fn legal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// A user's name, short enough for a figure. A longer one is cut, and gains its `position` to tell it from the others.
pub fn shorten(name: &str, position: usize) -> String {
    const LONGEST: usize = 44;
    let name = legal(name);
    if name.chars().count() <= LONGEST {
        return name;
    }
    format!("{}… (#{position})", name.chars().take(LONGEST - 8).collect::<String>())
}

/// A value in few characters, marked if it is rounded or enclosed.
pub fn brief(value: &Value) -> String {
    spelt(&Cell::Brief(value.clone()))
}

/// As [`brief`], but a tiny value beside `largest` gets only the decimal places that this needs, and at least 3.
pub(super) fn brief_beside(value: &Value, largest: f64) -> String {
    let (usual, (low, high)) = (brief(value), value.approximate());
    let small = low.abs().max(high.abs()) < largest.min(1.0) / 10.0 && largest > 1e-3;
    if !small || !usual.starts_with(['≈', '[']) {
        return usual;
    }
    let places = (3.0 - libm::ceil(libm::log10(largest))).max(3.0) as usize;
    if !value.is_exact() {
        return brief(&value.rounded_outward(places));
    }
    let scale = power_of_ten(places);
    spelt(&Cell::Approximate(to_float(&Exact::from_parts((&value.lower * &scale).round(), scale))))
}

fn spelt(number: &Cell) -> String {
    number.render(TableFormat::Text).replace('-', "−")
}

pub(super) fn widest<'t>(labels: impl IntoIterator<Item = &'t String>) -> u32 {
    labels.into_iter().map(|label| Text::new(label).width()).max().unwrap_or(0)
}

/// One line of text, centred on its position unless told otherwise.
#[derive(Clone, Copy)]
pub struct Text<'t> {
    text: &'t str,
    size: f64,
    colour: Colour,
    bold: bool,
    /// The value of `text-anchor`.
    anchor: &'static str,
    upright: bool,
}

impl<'t> Text<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, size: 12.0, colour: INK, bold: false, anchor: "middle", upright: false }
    }

    /// The title of a panel that is `width` wide.
    pub fn title(text: &'t str, width: u32) -> Self {
        Self { size: 14.0, bold: true, ..Self::new(text) }.fitted(width)
    }

    pub fn size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn starting(self) -> Self {
        Self { anchor: "start", ..self }
    }

    pub fn ending(self) -> Self {
        Self { anchor: "end", ..self }
    }

    /// Reading from bottom to top.
    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }

    /// Shrunk, if need be, to `width`.
    pub fn fitted(self, width: u32) -> Self {
        let fitting = (2.0 * f64::from(width) / self.ems()).floor() / 2.0;
        self.size(self.size.min(fitting))
    }

    pub fn width(self) -> u32 {
        (self.ems() * self.size).ceil() as u32
    }

    fn ems(self) -> f64 {
        let em = |c: char| match c {
            RAISE | LOWER => 0.0,
            ' ' | '.' | ',' | ':' | '/' | '|' | '(' | ')' | '[' | ']' | '-' | 'i' | 'l' | 't' | 'f' | 'r' | 'j' => 0.38,
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
            'a'..='z' | '0'..='9' | '_' => 0.64,
            _ if c.width() == Some(2) => 1.0,
            _ => 0.82,
        };
        self.text.chars().map(em).sum::<f64>() * if self.bold { 1.1 } else { 1.0 }
    }

    /// Draws level text, and hides any line that runs behind it.
    pub fn draw_on_white(self, area: Area, (x, y): Pixel) {
        let (width, half_height) = (self.width() as i32, self.size as i32 / 2);
        let left = match self.anchor {
            "start" => x,
            "end" => x - width,
            _ => x - width / 2,
        };
        area.rectangle((left, y - half_height), (left + width, y + half_height), WHITE);
        self.draw(area, (x, y));
    }

    pub fn draw(self, area: Area, at: Pixel) {
        let (Self { size, colour, anchor, .. }, (x, y)) = (self, area.on_canvas(at));
        let weight = if self.bold { r#" font-weight="bold""# } else { "" };
        let turn = if self.upright { format!(r#" transform="rotate(270 {x} {y})""#) } else { String::new() };
        // Every other part is a superscript, after which a space of no width goes back to the baseline.
        let parts = self.text.split([RAISE, LOWER]).map(escape).enumerate().map(|(at, part)| match at % 2 {
            0 => part,
            _ => format!(r#"<tspan dy="-5" font-size="85%">{part}</tspan><tspan dy="5">&#8203;</tspan>"#),
        });
        let style = format!(r#"text-anchor="{anchor}" font-size="{size}" fill="{colour}"{weight}{turn}"#);
        area.add(format!(r#"<text x="{x}" y="{y}" dy="0.5ex" {style}>{}</text>"#, parts.collect::<String>()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_value_loses_places_but_never_its_mark() {
        let millionths = |count: i32| Exact::from_parts(count.into(), 1_000_000u32.into());
        let shown = |lower, upper| brief_beside(&Value::between(millionths(lower), millionths(upper)), 0.3);
        assert_eq!([shown(762, 762), shown(-3, -3), shown(0, 0)], ["≈0.001", "≈0", "0"]);
        assert_eq!([shown(3720, 6380), shown(-1, 1)], ["[0.003, 0.007]", "[−0.001, 0.001]"]);
        assert_eq!(shown(94_567, 94_567), "≈0.0946");
    }
}
