//! What a table's cell holds, and how each format spells it.

use std::fmt::Write;

use super::TableFormat;
use super::decimal::{self, Room, Shown};
use super::escape::push_text;
use crate::number::{Exact, Value};
use crate::solver::{Blind, Horizon};

/// The content of a table's cell, heading, title or note.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Empty,
    /// Plain text, whatever characters it has.
    Text(String),
    /// CSV has it in full. Elsewhere a long fraction is rounded and marked ≈, and an enclosure is rounded outward.
    Value(Value),
    /// As [`Value`](Self::Value), but with three digits, for figures and prose.
    Brief(Value),
    /// A float, always marked ≈.
    Approximate(f64),
    /// A quantity such as Q^∞, which CSV spells `q_inf`. [`Blind::NEVER`] is not shown.
    Symbol(&'static str, Blind),
    /// CSV has the first text, and the other formats the second.
    Abridged(Box<[String; 2]>),
    /// Cells run together.
    Phrase(Vec<Cell>),
}

/// Runs cells, or things that become cells, together.
macro_rules! phrase {
    ($($part:expr),* $(,)?) => { $crate::output::Cell::Phrase(vec![$($crate::output::Cell::from($part)),*]) };
}
pub(crate) use phrase;

impl Cell {
    /// `cells` with `separator` between them.
    pub fn joined(cells: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        Self::Phrase(itertools::intersperse(cells.into_iter().map(Into::into), separator.into()).collect())
    }

    /// The cell as `format` spells it. CSV text is not yet quoted.
    pub fn render(&self, format: TableFormat) -> String {
        let mut out = String::new();
        self.push_to(&mut out, format);
        out
    }

    pub(super) fn push_to(&self, out: &mut String, format: TableFormat) {
        // Writing to a string cannot fail.
        let _ = match (self, format) {
            (Self::Empty, _) => Ok(()),
            (Self::Text(text), _) => return push_text(out, text, format),
            (Self::Abridged(texts), _) => {
                return push_text(out, &texts[usize::from(format != TableFormat::Csv)], format);
            }
            (Self::Phrase(cells), _) => return cells.iter().for_each(|cell| cell.push_to(out, format)),
            (Self::Value(value) | Self::Brief(value), TableFormat::Csv) => write!(out, "{value}"),
            (Self::Value(value), _) => write_number(out, &Shown::of(value, Room::TABLE), format),
            (Self::Brief(value), _) => write_number(out, &Shown::of(value, Room::BRIEF), format),
            (Self::Approximate(number), _) => write_number(out, &Shown::Rounded(decimal::float(*number)), format),
            (Self::Symbol(name, blind), _) => write_symbol(out, name, *blind, format),
        };
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Brief(_) | Self::Approximate(_))
    }

    /// Whether any value in the cell passes `test`.
    pub(super) fn any_value(&self, test: fn(&Value, Room) -> bool) -> bool {
        match self {
            Self::Value(value) => test(value, Room::TABLE),
            Self::Brief(value) => test(value, Room::BRIEF),
            Self::Phrase(cells) => cells.iter().any(|cell| cell.any_value(test)),
            _ => false,
        }
    }
}

impl Value {
    /// The value as a text table shows it: a long fraction is rounded and marked ≈, and an enclosure rounded outward.
    pub fn short_text(&self) -> String {
        Cell::from(self).render(TableFormat::Text)
    }
}

fn write_number(out: &mut String, shown: &Shown, format: TableFormat) -> std::fmt::Result {
    let math = |decimal: &str| match decimal.split_once('e') {
        Some((figures, power)) => format!("{figures} \\times 10^{{{power}}}"),
        None => decimal.to_owned(),
    };
    match (shown, format) {
        (Shown::Full(fraction), TableFormat::Latex) => write!(out, "\\ensuremath{{{fraction}}}"),
        (Shown::Rounded(decimal), TableFormat::Latex) => {
            write!(out, "\\ensuremath{{{{\\approx}}{{{}}}}}", math(decimal))
        }
        (Shown::Enclosed(lower, upper), TableFormat::Latex) => {
            write!(out, "\\ensuremath{{[{}, {}]}}", math(lower), math(upper))
        }
        (Shown::Full(fraction), _) => out.write_str(fraction),
        (Shown::Rounded(decimal), _) => write!(out, "≈{decimal}"),
        (Shown::Enclosed(lower, upper), _) => write!(out, "[{lower}, {upper}]"),
    }
}

fn write_symbol(out: &mut String, name: &str, blind: Blind, format: TableFormat) -> std::fmt::Result {
    let raised = match (blind, format) {
        (Blind::NEVER, _) => None,
        (Blind::Forever, TableFormat::Latex) => Some("\\infty".to_owned()),
        (Blind::Forever, TableFormat::Text | TableFormat::Markdown | TableFormat::Html) => Some("∞".to_owned()),
        _ => Some(blind.to_string()),
    };
    if format == TableFormat::Csv {
        out.push_str(&name.to_lowercase());
    } else {
        push_text(out, name, format);
    }
    raised.map_or(Ok(()), |raised| match format {
        TableFormat::Csv => write!(out, "_{raised}"),
        TableFormat::Text | TableFormat::Markdown => write!(out, "^{raised}"),
        TableFormat::Latex => write!(out, "\\ensuremath{{^{{{raised}}}}}"),
        TableFormat::Html => write!(out, "<sup>{raised}</sup>"),
    })
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<&Value> for Cell {
    fn from(value: &Value) -> Self {
        Self::Value(value.clone())
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Value(Value::point(Exact::from(count)))
    }
}

impl From<Horizon> for Cell {
    fn from(horizon: Horizon) -> Self {
        horizon.steps().map_or_else(|| horizon.to_string().into(), Self::from)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(content: Option<T>) -> Self {
        content.map_or(Self::Empty, Into::into)
    }
}
