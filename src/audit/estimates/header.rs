//! What a table's header says about its rows.

use itertools::Itertools;

use super::columns::{Column, Vocabulary, fold};
use crate::error::{Error, Result, excerpt};
use crate::formats::Delimited;

const EXAMPLE: &str =
    "head the columns as in `belief,steps_left,action,q`, or start from `evpo enumerate --format csv`";

pub(super) struct Header {
    pub headings: Vec<String>,
    pub columns: Vec<Column>,
    pub row_per_action: bool,
    /// The position of a solver's search depth, if nothing else gives the rows their horizons.
    pub depth: Option<usize>,
    pub notes: Vec<String>,
}

impl Header {
    /// The table in `text`, and its header.
    pub fn find<'t>(text: &'t str, vocabulary: &Vocabulary) -> Result<(Delimited<'t>, Self)> {
        let is_name = |cell: &str| vocabulary.is_exact_name(cell);
        let table = Delimited::find(text, |row| {
            let columns = vocabulary.columns(&row.cells(is_name)).into_iter().flatten();
            columns.filter(|column| column.is_used()).unique().count()
        });
        let table = table.ok_or_else(|| Error::new("there is no header").with_help(EXAMPLE))?;
        let header = Self::new(&table.header.cells(is_name), vocabulary).map_err(|e| e.at_line(table.header.line))?;
        Ok((table, header))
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

    fn new(headings: &[&str], vocabulary: &Vocabulary) -> Result<Self> {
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
        Ok(Self { headings, columns, row_per_action, depth, notes })
    }
}
