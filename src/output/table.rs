//! The one table type.

use std::io::{self, Write};

use super::Cell;
use super::layout::TableStream;
use crate::information::Provenance;

/// The ways to write a [`Table`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// Aligned columns, for a terminal.
    Text,
    /// Data alone, with every value in full. The provenance is a last column, filled in the first row.
    Csv,
    /// A pipe table.
    Markdown,
    /// A `tabular` for the booktabs package. The title and the provenance are comments.
    Latex,
    /// A `table` element, then paragraphs of class `note` and `provenance`. Numbers have the class `number`.
    Html,
}

/// A result laid out in rows, with a title, notes and provenance, to be written in any [`TableFormat`].
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    pub(super) title: Option<Cell>,
    pub(super) headings: Vec<Cell>,
    pub(super) rows: Vec<Vec<Cell>>,
    pub(super) notes: Vec<Cell>,
    pub(super) provenance: Vec<String>,
    pub(super) wrapping: Vec<Option<f64>>,
}

impl Table {
    /// A table with these column headings and no rows.
    pub(crate) fn new(headings: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let headings = headings.into_iter().map(Into::into).collect();
        Self {
            title: None,
            headings,
            rows: Vec::new(),
            notes: Vec::new(),
            provenance: Vec::new(),
            wrapping: Vec::new(),
        }
    }

    /// Sets the title.
    #[must_use]
    pub(crate) fn titled(mut self, title: impl Into<Cell>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Adds the lines that say where the numbers came from. A table about several models takes each one's.
    #[must_use]
    pub fn with_provenance(mut self, provenance: &Provenance) -> Self {
        self.provenance.extend(provenance.lines());
        self
    }

    /// Has LaTeX wrap each column that is given a share of the line's width, for tables of sentences.
    #[must_use]
    pub(crate) fn with_wrapping(mut self, shares: impl IntoIterator<Item = Option<f64>>) -> Self {
        self.wrapping = shares.into_iter().collect();
        self
    }

    /// Adds a row. Cells that it lacks at the end are empty.
    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(row.into_iter().map(Into::into).collect());
    }

    /// Adds a line below the table.
    pub(crate) fn note(&mut self, note: impl Into<Cell>) {
        self.notes.push(note.into());
    }

    /// Adds a line of plain text below the table.
    #[must_use]
    pub fn with_note(mut self, text: &str) -> Self {
        self.note(text);
        self
    }

    /// Writes the rows so far, which also size the columns, and takes further rows without holding them.
    pub(super) fn stream<W: Write>(&self, format: TableFormat, out: W) -> io::Result<TableStream<'_, W>> {
        TableStream::begin(self, format, out)
    }

    /// Writes the whole table.
    pub fn write(&self, format: TableFormat, out: impl Write) -> io::Result<()> {
        self.stream(format, out)?.finish([])
    }

    /// The whole table as a string.
    pub fn render(&self, format: TableFormat) -> String {
        let mut bytes = Vec::new();
        self.write(format, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("cells are text")
    }
}
