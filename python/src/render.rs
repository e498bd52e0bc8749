//! A result as text, in a format that is given by name.

use std::io;

use evpo::frontend::Format::{self, CompactJson, Table};
use evpo::{Error, TableFormat};
use pyo3::prelude::*;

use crate::errors::OrRaise;

const FORMATS: [(&str, Format); 6] = [
    ("table", Table(TableFormat::Text)),
    ("json", CompactJson),
    ("csv", Table(TableFormat::Csv)),
    ("markdown", Table(TableFormat::Markdown)),
    ("latex", Table(TableFormat::Latex)),
    ("html", Table(TableFormat::Html)),
];

pub fn render(format: &str, write: impl FnOnce(Format, &mut Vec<u8>) -> io::Result<()>) -> PyResult<String> {
    let unknown = || Error::unknown_name("format", format, FORMATS.map(|(name, _)| name));
    let (_, format) = FORMATS.into_iter().find(|(name, _)| *name == format).ok_or_else(unknown).or_raise()?;
    let mut text = Vec::new();
    write(format, &mut text)?;
    String::from_utf8(text).or_raise()
}
