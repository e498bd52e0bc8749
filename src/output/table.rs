//! The one table type.

use super::Cell;

/// A result laid out in rows, with a title, notes and provenance, for any [format](super::TableFormat).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub(super) title: Option<Cell>,
    pub(super) headings: Vec<Cell>,
    pub(super) rows: Vec<Vec<Cell>>,
    pub(super) notes: Vec<Cell>,
    pub(super) provenance: Vec<String>,
    pub(super) wrapping: Vec<Option<f64>>,
}

impl Table {
    pub(crate) fn new(headings: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { headings: headings.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    #[must_use]
    pub(crate) fn titled(mut self, title: impl Into<Cell>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Sets the lines that say where the numbers came from.
    #[must_use]
    pub(crate) fn citing(self, provenance: Vec<String>) -> Self {
        Self { provenance, ..self }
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
}
