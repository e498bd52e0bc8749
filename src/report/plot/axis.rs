//! Axes whose labels fit, and the frame that two of them make.

use std::ops::Range;

use itertools::Itertools;

use super::canvas::{GREY, PALE, Pixel};
use super::text::widest;
use super::{Area, Text};

/// Numbers beyond this are left out of a plot, since floats cannot place them.
const LARGEST: f64 = 1e300;

/// Whether a plot has a place for `number`.
pub(super) fn plottable(number: f64) -> bool {
    number.abs() <= LARGEST
}

/// A linear axis with its labelled ticks.
pub struct Axis {
    name: String,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis with round ticks and this much room below and above `numbers`, as shares of their range.
    pub fn around(name: &str, numbers: impl IntoIterator<Item = f64>, [below, above]: [f64; 2]) -> Self {
        let numbers = numbers.into_iter().filter(|number| plottable(*number));
        let (low, high) = numbers.minmax().into_option().unwrap_or_default();
        // Ticks could not tell closer numbers apart in a few digits.
        let (low, high) = if high - low < high.abs() * 1e-4 { (low.min(0.0), high.max(0.0)) } else { (low, high) };
        let (low, high) = if high - low < 1.0 / LARGEST { (0.0, 1.0) } else { (low, high) };
        let power = libm::floor(libm::log10((high - low) / 6.0)) as i32;
        let unit = libm::exp10(f64::from(power));
        let multiple = [1, 2, 5].into_iter().find(|m| f64::from(*m) * unit * 6.0 >= high - low).unwrap_or(10);
        let step = f64::from(multiple) * unit;
        let range = low - below * (high - low)..high + above * (high - low);
        let label = |count: i32| match power {
            _ if count == 0 => "0".to_owned(),
            -3..4 => format!("{:.*}", (-power - multiple / 10).max(0) as usize, f64::from(count) * step),
            _ => format!("{}e{power}", count * multiple),
        };
        let counts = (range.start / step).ceil() as i32..=(range.end / step).floor() as i32;
        let ticks = counts.map(|count| (f64::from(count) * step, label(count).replace('-', "−"))).collect();
        Self { name: name.to_owned(), range, ticks }
    }

    /// An axis with `labels` at 0, 1, 2 and so on.
    pub fn listing(name: &str, labels: impl IntoIterator<Item = impl ToString>) -> Self {
        let ticks: Vec<_> = labels.into_iter().enumerate().map(|(at, label)| (at as f64, label.to_string())).collect();
        Self { name: name.to_owned(), range: -0.5..ticks.len() as f64 - 0.5, ticks }
    }

    fn widest_label(&self) -> u32 {
        widest(self.ticks.iter().map(|(_, label)| label))
    }

    /// Drops labels until the rest stand apart over `width` pixels.
    fn thinned(mut self, width: u32) -> Self {
        let Some((first, second)) = self.ticks.iter().next_tuple() else { return self };
        let apart = (second.0 - first.0) / (self.range.end - self.range.start) * f64::from(width);
        let needed = (f64::from(self.widest_label() + 6) / apart).ceil() as usize;
        let round = (0..6).flat_map(|power| [1, 2, 5].map(|m| m * 10usize.pow(power))).find(|every| *every >= needed);
        self.ticks = self.ticks.into_iter().step_by(round.unwrap_or(needed)).collect();
        self
    }

    /// Where `number` lies, if the axis runs between these pixels.
    fn place(&self, number: f64, from: i32, to: i32) -> i32 {
        let share = (number - self.range.start) / (self.range.end - self.range.start);
        from + (share * f64::from(to - from)).round() as i32
    }
}

/// A titled pair of axes, drawn and ready for marks.
pub struct Frame<'a> {
    pub area: Area<'a>,
    x: Axis,
    y: Axis,
    /// The pixels within the axes, across and down.
    pub(super) inside: (Range<i32>, Range<i32>),
}

impl<'a> Frame<'a> {
    pub fn draw(area: Area<'a>, title: &str, x: Axis, y: Axis) -> Self {
        let ((width, height), margin) = (area.size, y.widest_label().max(16) + 40);
        let (left, right, top, bottom) = (margin as i32, width as i32 - 14, 34i32, height as i32 - 46);
        let (x, middle) = (x.thinned((right - left) as u32), left.midpoint(right));
        Text::title(title, width - margin).draw(area, (middle, 18));
        Text::new(&x.name).fitted(width - margin).draw(area, (middle, height as i32 - 12));
        Text::new(&y.name).fitted(height - 60).upright().draw(area, (16, top.midpoint(bottom)));
        for (number, label) in &y.ticks {
            let at = y.place(*number, bottom, top);
            area.line([(left, at), (right, at)], PALE, 1);
            area.line([(left - 5, at), (left, at)], GREY, 1);
            Text::new(label).ending().draw(area, (left - 10, at));
        }
        for (number, label) in &x.ticks {
            let at = x.place(*number, left, right);
            area.line([(at, bottom), (at, bottom + 5)], GREY, 1);
            Text::new(label).draw(area, (at, bottom + 15));
        }
        area.line([(left, top), (left, bottom), (right, bottom)], GREY, 1);
        Self { area, x, y, inside: (left..right, top..bottom) }
    }

    /// Where a point lies in the area.
    pub fn pixel(&self, (x, y): (f64, f64)) -> Pixel {
        let (across, down) = &self.inside;
        (self.x.place(x, across.start, across.end), self.y.place(y, down.end, down.start))
    }

    /// Draws the straight `line` dashed, as far as it is within the axes.
    pub fn dashed(&self, line: impl Fn(f64) -> f64) {
        let (across, down) = (&self.x.range, &self.y.range);
        let slope = (line(across.end) - line(across.start)) / (across.end - across.start);
        let [a, b] = [down.start, down.end].map(|y| across.start + (y - line(across.start)) / slope);
        let (from, to) = (a.min(b).max(across.start), a.max(b).min(across.end));
        if from < to && slope.is_finite() {
            let ends = [from, to].map(|x| self.pixel((x, line(x))));
            self.area.through("polyline", ends, &format!(r#"stroke="{GREY}" stroke-dasharray="9 6""#));
        }
    }
}
