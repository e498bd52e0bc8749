//! The forms that output takes.

/// The ways to write a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// As tables.
    Table(TableFormat),
    /// As an indented JSON document, which ends its last line.
    Json,
    /// As a JSON document without white space.
    CompactJson,
}

/// The ways to write a [`Table`](super::Table).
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
