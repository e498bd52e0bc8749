//! Axes whose labels fit, and the frame that two of them make.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;

use super::style::{GREY, PALE};
use super::{Area, Drawn, Text};

/// Numbers beyond this are left out of a plot, since floats cannot place them.
const LARGEST: f64 = 1e300;

/// Whether a plot has a place for `number`.
pub(super) fn plottable(number: f64) -> bool {
    number.abs() <= LARGEST
}

/// A linear axis with its labelled ticks.
#[derive(Clone)]
pub struct Axis {
    name: String,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis with round ticks that holds zero and all of `numbers`.
    pub fn holding(name: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::around(name, numbers.into_iter().chain([0.0]), [0.07; 2])
    }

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
        self.ticks.iter().map(|(_, label)| Text::new(label).width()).max().unwrap_or(0)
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
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, number: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (number - self.range.start) / (self.range.end - self.range.start);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().filter(|_| !hint.weight().allow_light_points()).map(|(at, _)| *at).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, number: &f64) -> String {
        self.ticks.iter().find(|(at, _)| at == number).map_or_default(|(_, label)| label.clone())
    }
}

/// A titled pair of axes, drawn and ready for marks.
pub struct Frame<'a, 'b> {
    pub area: &'a Area<'b>,
    pub(super) chart: ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>,
}

impl<'a, 'b> Frame<'a, 'b> {
    pub fn draw(area: &'a Area<'b>, title: &str, x: Axis, y: Axis) -> Drawn<Self> {
        const RIGHT: u32 = 14;
        let (width, height) = area.dim_in_pixel();
        let left = y.widest_label().max(16) + 40;
        let middle = ((left + width - RIGHT) / 2) as i32;
        Text::title(title, width - left).draw(area, (middle, 18))?;
        Text::new(&x.name).fitted(width - left).draw(area, (middle, height as i32 - 12))?;
        Text::new(&y.name).fitted(height - 60).upright().draw(area, (16, height as i32 / 2 - 6))?;
        let mut chart = ChartBuilder::on(area)
            .margin_top(34)
            .margin_right(RIGHT)
            .x_label_area_size(46)
            .y_label_area_size(left)
            .build_cartesian_2d(x.thinned(width - left - RIGHT), y)?;
        let labels = Text::new("").style();
        chart.configure_mesh().disable_x_mesh().bold_line_style(PALE).axis_style(GREY).label_style(labels).draw()?;
        Ok(Self { area, chart })
    }

    /// Where `point` lies in the area.
    pub fn pixel(&self, point: (f64, f64)) -> (i32, i32) {
        let ((x, y), (left, top)) = (self.chart.backend_coord(&point), self.area.get_base_pixel());
        (x - left, y - top)
    }

    /// Draws the straight `line` dashed, as far as it is within the axes.
    pub fn dashed(&self, line: impl Fn(f64) -> f64) -> Drawn {
        const DASHES: f64 = 40.0;
        let (across, down) = (self.chart.x_range(), self.chart.y_range());
        let slope = (line(across.end) - line(across.start)) / (across.end - across.start);
        let [a, b] = [down.start, down.end].map(|y| across.start + (y - line(across.start)) / slope);
        let (from, to) = (a.min(b).max(across.start), a.max(b).min(across.end));
        let at = |dash: f64| from + (to - from) * dash / DASHES;
        let dashes = (0..DASHES as u8).step_by(2).map(f64::from).filter(|_| from < to && slope.is_finite());
        dashes
            .map(|dash| [at(dash), at(dash + 1.2)].map(|x| self.pixel((x, line(x)))))
            .try_for_each(|ends| self.area.draw(&PathElement::new(ends, GREY)))
    }

    /// The pixels within the axes, across and down.
    pub(super) fn inside(&self) -> (Range<i32>, Range<i32>) {
        let (x, y) = (self.chart.x_range(), self.chart.y_range());
        let ((left, top), (right, bottom)) = (self.pixel((x.start, y.end)), self.pixel((x.end, y.start)));
        (left..right, top..bottom)
    }
}
