//! Tables of delimited text, as programs and spreadsheets save them.

use std::borrow::Cow;
use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows of titles and notes may stand above the header.
const ROWS_ABOVE: usize = 30;

/// A table whose header has been found.
pub(crate) struct Delimited<'t> {
    text: Cow<'t, str>,
    pub delimiter: u8,
    pub header: Record,
}

/// One row, and the line on which it starts.
pub(crate) struct Record {
    pub line: usize,
    fields: StringRecord,
}

impl<'t> Delimited<'t> {
    /// The header is the first row, under any usual delimiter, with the most `known` headings. It needs at least one.
    pub fn find(text: &'t str, known: impl Fn(&Record) -> usize) -> Option<Self> {
        // The reader counts only line feeds.
        let text = if text.contains('\n') { text.into() } else { Cow::from(text.replace('\r', "\n")) };
        let top = |delimiter| records(&text, delimiter).take(ROWS_ABOVE + 1).map(move |row| (delimiter, row));
        let best = DELIMITERS.into_iter().flat_map(top).min_by_key(|(_, row)| Reverse(known(row)));
        best.filter(|(_, row)| known(row) > 0).map(|(delimiter, header)| Self { text, delimiter, header })
    }

    /// The rows below the header, without blank ones, comments and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = Record> {
        records(&self.text, self.delimiter).filter(|row| {
            let cells = row.cells(|_| false);
            // `#N/A` and `#DIV/0!` are not comments.
            let comment = cells.first().is_some_and(|cell| cell.starts_with("# ") || cell.starts_with("```"));
            let skipped = comment || cells.iter().all(|cell| cell.is_empty()) || cells == self.header.cells(|_| false);
            row.line > self.header.line && !skipped
        })
    }
}

impl Record {
    /// The cells without the `'` that keeps a spreadsheet from evaluating them, and trimmed unless `is_name` as they are.
    pub fn cells<'r>(&'r self, is_name: impl Fn(&str) -> bool) -> Vec<&'r str> {
        let unguarded = |cell: &'r str| cell.strip_prefix('\'').unwrap_or(cell);
        let is_padded = |cell: &'r str| cell.trim().len() < cell.len() && !is_name(unguarded(cell));
        self.fields.iter().map(|cell| unguarded(if is_padded(cell) { cell.trim() } else { cell })).collect()
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text in memory with rows of any length cannot fail to parse. A position points at the blank lines before a row.
    reader.into_records().flatten().filter_map(|fields| {
        let position = fields.position()?;
        let before = text.bytes().skip(position.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
        Some(Record { line: position.line() as usize + before.filter(|byte| *byte == b'\n').count(), fields })
    })
}
