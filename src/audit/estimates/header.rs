//! Finds a table's delimiter and its header.

use csv::{ReaderBuilder, StringRecord};
use itertools::Itertools;

use super::columns::{Column, Vocabulary, fold};
use crate::error::{Error, Result, excerpt};

/// How many rows of titles and notes may stand above the header.
const ROWS_ABOVE: usize = 30;
const EXAMPLE: &str =
    "head the columns as in `belief,steps_left,action,q`, or start from `evpo enumerate --format csv`";

/// Each record, with the line on which it starts.
pub(super) fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text in memory with rows of any length cannot fail to parse. A position points at the blank lines before a row.
    reader.into_records().flatten().filter_map(|record| {
        let position = record.position()?;
        let before = text.bytes().skip(position.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
        Some((position.line() as usize + before.filter(|byte| *byte == b'\n').count(), record))
    })
}

/// The cells without their padding, or the `'` that keeps a spreadsheet from evaluating them.
pub(super) fn cells<'r>(record: &'r StringRecord, vocabulary: &Vocabulary) -> Vec<&'r str> {
    let unguarded = |cell: &'r str| cell.strip_prefix('\'').unwrap_or(cell);
    let is_padded = |cell: &'r str| cell.trim().len() < cell.len() && !vocabulary.is_exact_name(unguarded(cell));
    record.iter().map(|cell| unguarded(if is_padded(cell) { cell.trim() } else { cell })).collect()
}

pub(super) struct Header {
    pub delimiter: u8,
    pub line: usize,
    pub headings: Vec<String>,
    pub columns: Vec<Column>,
    pub row_per_action: bool,
    /// The position of a solver's search depth, if nothing else gives the rows their horizons.
    pub depth: Option<usize>,
    pub notes: Vec<String>,
}

impl Header {
    /// The header is the row, under any usual delimiter, with the most headings that mean something.
    pub fn find(text: &str, vocabulary: &Vocabulary) -> Result<Self> {
        let rows = |delimiter| records(text, delimiter).take(ROWS_ABOVE + 1).map(move |row| (delimiter, row));
        let meaningful = |record: &StringRecord| {
            let columns = vocabulary.columns(&cells(record, vocabulary)).into_iter().flatten();
            columns.filter(|column| column.is_used()).unique().count()
        };
        let scored = b",;\t|".iter().copied().flat_map(rows).map(|row| (meaningful(&row.1.1), row));
        let best = scored.filter(|(score, _)| *score > 0).min_by_key(|(score, _)| std::cmp::Reverse(*score));
        let (_, (delimiter, (line, record))) =
            best.ok_or_else(|| Error::new("there is no header").with_help(EXAMPLE))?;
        Self::new(delimiter, line, &cells(&record, vocabulary), vocabulary).map_err(|error| error.at_line(line))
    }

    /// Rows that share one horizon must share one depth. `first` keeps the depth of the first row.
    pub fn check_depth(&self, cells: &[&str], first: &mut Option<String>) -> Result<()> {
        let found = self.depth.and_then(|at| Some((&self.headings[at], *cells.get(at)?)));
        match found.filter(|(_, depth)| !depth.is_empty()) {
            Some((heading, depth)) if first.get_or_insert_with(|| depth.to_owned()) != depth => {
                Err(Error::new(format!("`{}` differs between rows, so one horizon may not fit them", excerpt(heading)))
                    .with_help("solvers count depth in different ways, so add a `steps_left` column"))
            }
            _ => Ok(()),
        }
    }

    fn new(delimiter: u8, line: usize, headings: &[&str], vocabulary: &Vocabulary) -> Result<Self> {
        let mut columns: Vec<Column> = vocabulary.columns(headings).into_iter().try_collect()?;
        let rank = |column: &Column| if let Column::StepsLeft(rank) = column { Some(*rank) } else { None };
        let best_rank = columns.iter().filter_map(rank).min();
        columns.iter_mut().filter(|column| rank(column) > best_rank).for_each(|column| *column = Column::Unknown);
        let headed = |wanted: &dyn Fn(Column) -> bool| {
            let found =
                headings.iter().zip(&columns).filter(|(heading, column)| wanted(**column) && !heading.is_empty());
            found.map(|(heading, _)| format!("`{}`", excerpt(heading))).join(", ")
        };
        if let Some(twice) = columns.iter().filter(|column| column.is_used()).duplicates().next() {
            return Err(Error::new(format!("the columns {} mean the same", headed(&|column| column == *twice))));
        }
        let row_per_action = columns.iter().any(|column| column.is_for_the_rows_action());
        if row_per_action && !columns.contains(&Column::Action) {
            let needy = headed(&Column::is_for_the_rows_action);
            return Err(Error::new(format!("there is no `action` column to go with {needy}")).with_help(EXAMPLE));
        }
        let answers = |column: &Column| {
            matches!(column, Column::Estimate(..) | Column::Chance(_) | Column::Action | Column::Chosen)
        };
        if !columns.iter().any(answers) {
            return Err(Error::new("no column holds an estimate or a choice").with_help(EXAMPLE));
        }
        let has_horizon = best_rank.is_some() || columns.contains(&Column::History);
        let depth = headings.iter().zip(&columns).position(|(heading, column)| {
            !has_horizon && *column == Column::Unknown && fold(heading).ends_with("depth")
        });
        let mut notes = Vec::new();
        let unknown = headed(&|column| column == Column::Unknown);
        if !unknown.is_empty() {
            notes.push(format!("Columns that were ignored: {unknown}."));
        }
        let headings = headings.iter().map(|heading| (*heading).to_owned()).collect();
        Ok(Self { delimiter, line, headings, columns, row_per_action, depth, notes })
    }
}
