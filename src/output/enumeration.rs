//! Writes an enumeration as it is computed, a row for each (belief, steps left).

use std::io::{self, Write};
use std::time::{Duration, Instant};

use itertools::{Itertools, chain};

use super::layout::TableStream;
use super::solution::{action_headings, action_values, belief_headings, belief_values, title};
use super::{Cell, Format, Table, TableFormat, documents};
use crate::information::{Enumeration, Reached, Solution, Standing, Verdict};
use crate::model::{Action, Model};
use crate::query::Query;
use crate::solver::Blind;

/// Aligned columns are sized to so many first rows, which are the only ones held.
const SIZING_ROWS: usize = 500;

/// Slow rows are sent on at least this often.
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);

impl Enumeration<'_> {
    /// Computes and writes the remaining rows: in either form of JSON as a document on each line, and otherwise as a
    /// table. CSV has a column for each value, and the other tables a list over the actions in each cell.
    pub fn write(&mut self, query: &Query, format: Format, mut out: impl Write) -> io::Result<()> {
        if let Format::Table(format) = format {
            return self.write_table(query, format, out);
        }
        let mut flushed = Instant::now();
        for row in self {
            let (reached, solution) = row.map_err(io::Error::other)?;
            Format::CompactJson.write_json(documents::row(&reached, &solution, &query.model), query, &mut out)?;
            writeln!(out)?;
            if is_due(&mut flushed) {
                out.flush()?;
            }
        }
        Ok(())
    }

    fn write_table(&mut self, query: &Query, format: TableFormat, out: impl Write) -> io::Result<()> {
        let (model, is_csv, mut flushed) = (self.solver.model(), format == TableFormat::Csv, Instant::now());
        let case = self.has_cases().then(|| Cell::from("case"));
        let headings = if is_csv { data_headings(model, &self.blind) } else { reading_headings(&self.blind) };
        let mut table = Table::new(chain!(case, headings))
            .titled(title(model, self.horizon.into()))
            .citing(query.provenance.lines());
        table.note(format!("Lists follow the order of the actions: {}.", model.actions().names().join(", ")));
        table.note("h is the number of steps left. The history is a shortest one that reaches the belief.");

        let mut rows = self.by_ref().map(|row| -> io::Result<Vec<Cell>> {
            let (reached, solution) = row.map_err(io::Error::other)?;
            let mut cells = if is_csv { data_row } else { reading_row }(model, &reached, &solution);
            cells.splice(..0, reached.case.map(Cell::from));
            Ok(cells)
        });
        for row in rows.by_ref().take(if is_csv { 0 } else { SIZING_ROWS }) {
            table.push(row?);
        }
        let mut stream = TableStream::begin(&table, format, out)?;
        for row in rows {
            stream.row(&row?)?;
            if is_due(&mut flushed) {
                stream.flush()?;
            }
        }
        stream.finish(self.is_cut_short().then(|| "A limit cut this list short: more beliefs may be reachable.".into()))
    }
}

fn is_due(flushed: &mut Instant) -> bool {
    let due = flushed.elapsed() >= FLUSH_INTERVAL;
    if due {
        *flushed = Instant::now();
    }
    due
}

fn data_headings(model: &Model, blind: &[Blind]) -> Vec<Cell> {
    let of_action = |name: &str| {
        let name = Cell::from(format!(":{name}"));
        chain!(action_headings(blind), ["verdict".into()]).map(move |value| Cell::Phrase(vec![value, name.clone()]))
    };
    chain!(
        ["horizon", "history", "belief"].map(Cell::from),
        belief_headings(blind),
        ["optimal", "possibly_optimal"].map(Cell::from),
        model.actions().names().flat_map(of_action),
    )
    .collect()
}

fn data_row(model: &Model, reached: &Reached, solution: &Solution) -> Vec<Cell> {
    let of_action = |action| chain!(action_values(action), [action.verdict.map(Verdict::name).into()]);
    chain!(
        [solution.horizon.into(), reached.history.to_text(model).into(), model.belief_text(&reached.belief).into()],
        belief_values(solution),
        [names(model, solution.optimal(), ",").into(), names(model, solution.possibly_optimal(), ",").into()],
        solution.actions.iter().flat_map(of_action),
    )
    .collect()
}

fn reading_headings(blind: &[Blind]) -> Vec<Cell> {
    let words = ["optimal", "history", "belief"].map(Cell::from);
    chain!(["h".into()], action_headings(blind), belief_headings(blind), words).collect()
}

fn reading_row(model: &Model, reached: &Reached, solution: &Solution) -> Vec<Cell> {
    let mut by_action = solution.actions.iter().map(action_values).collect_vec();
    let list = || by_action.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>().map(|q| Cell::joined(q, ", "));
    chain!(
        [solution.horizon.into()],
        std::iter::from_fn(list),
        belief_values(solution),
        [optimal_actions(model, solution), reached.history.abridged(model)].map(Cell::from),
        [reached.belief.summary(model)],
    )
    .collect()
}

/// Such as `up, right: mixed; down: purely epistemic`.
fn optimal_actions(model: &Model, solution: &Solution) -> String {
    let kinds = solution.actions.iter().map(|action| (action.standing, action.verdict)).unique();
    let group = |kind| {
        let alike = solution.actions.iter().filter(|action| (action.standing, action.verdict) == kind);
        let names = names(model, alike.map(|action| action.action), ", ");
        match kind {
            (Standing::Suboptimal, _) => None,
            (Standing::PossiblyOptimal, _) => Some(format!("{names}: possibly")),
            (Standing::Optimal, Some(Verdict::Indifferent)) => Some(format!("all: {}", Verdict::Indifferent)),
            (Standing::Optimal, Some(verdict)) => Some(format!("{names}: {verdict}")),
            (Standing::Optimal, None) => Some(names),
        }
    };
    kinds.filter_map(group).join("; ")
}

fn names(model: &Model, actions: impl Iterator<Item = Action>, separator: &str) -> String {
    actions.map(|action| model.actions().name(action)).join(separator)
}
