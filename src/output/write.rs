//! Writes a table, or a JSON document.

use std::io::{self, Write};

use serde::Serialize;

use super::documents::document;
use super::layout::TableStream;
use super::{Format, Table, TableFormat};
use crate::query::Query;

impl Format {
    /// Writes the JSON document of a result, whose fields are `body`.
    pub(super) fn write_json(self, body: impl Serialize, query: &Query, out: impl Write) -> io::Result<()> {
        self.write_document(document(body, Some(&query.provenance)), out)
    }

    pub(super) fn write_document(self, document: impl Serialize, mut out: impl Write) -> io::Result<()> {
        if self == Self::CompactJson {
            return Ok(serde_json::to_writer(out, &document)?);
        }
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }
}

impl Table {
    /// Writes the whole table.
    pub fn write(&self, format: TableFormat, out: impl Write) -> io::Result<()> {
        TableStream::begin(self, format, out)?.finish([])
    }

    /// The whole table as a string.
    pub fn render(&self, format: TableFormat) -> String {
        let mut bytes = Vec::new();
        self.write(format, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("cells are text")
    }
}
