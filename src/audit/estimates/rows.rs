//! Finds a table's header, and reads the rows below it.

use csv::{ReaderBuilder, StringRecord};
use hashbrown::HashMap;
use itertools::Itertools;

use super::columns::{Column, Vocabulary, fold};
use super::numbers::Numbers;
use super::{Address, Entry, EstimateTable};
use crate::audit::answer::Estimate;
use crate::audit::{Answer, Quantity};
use crate::error::{Error, Result, excerpt};
use crate::model::{Action, Belief, Distribution, History, Model, State};
use crate::number::{Exact, Literal};
use crate::solver::check_horizon;

/// How many rows of titles and notes may stand above the header.
const ROWS_ABOVE: usize = 30;
const EXAMPLE: &str =
    "head the columns as in `belief,steps_left,action,q`, or start from `evpo enumerate --format csv`";

pub(super) fn read(model: &Model, file: &str, text: &str) -> Result<EstimateTable> {
    let vocabulary = Vocabulary::new(model);
    let text = if text.contains('\n') { text.into() } else { std::borrow::Cow::from(text.replace('\r', "\n")) };
    let header = Header::find(&text, &vocabulary)?;
    let mut reader =
        Rows { model, vocabulary, numbers: Numbers::default(), decimals: 0, blanks: 0, groups: Vec::new() };
    let mut known = HashMap::new();
    for (line, record) in records(&text, header.delimiter).skip_while(|(line, _)| *line <= header.line) {
        let cells = cells(&record);
        if cells.iter().any(|cell| !cell.is_empty()) && !cells[0].starts_with('#') && cells != header.headings {
            reader.row(&header, &cells, line, &mut known).map_err(|error| error.at_line(line))?;
        }
    }
    reader.numbers.finish(header.delimiter == b';')?;
    let entries: Vec<Entry> = reader.groups.into_iter().map(Group::finish).try_collect()?;
    if entries.is_empty() {
        return Err(Error::new("there are no rows below the header").at_line(header.line));
    }
    let mut notes = header.notes;
    if reader.blanks > 0 {
        notes.push(format!("Cells with no number, and so not audited: {}.", reader.blanks));
    }
    Ok(EstimateTable { file: file.to_owned(), entries, decimals: reader.decimals, notes })
}

/// Each record, with the line on which it starts.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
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
fn cells(record: &StringRecord) -> Vec<&str> {
    record.iter().map(str::trim).map(|cell| cell.strip_prefix('\'').unwrap_or(cell)).collect()
}

struct Header {
    delimiter: u8,
    line: usize,
    headings: Vec<String>,
    columns: Vec<Column>,
    row_per_action: bool,
    notes: Vec<String>,
}

impl Header {
    /// The header is the row, under any usual delimiter, with the most headings that mean something.
    fn find(text: &str, vocabulary: &Vocabulary) -> Result<Self> {
        let rows = |delimiter| records(text, delimiter).take(ROWS_ABOVE + 1).map(move |row| (delimiter, row));
        let meaningful = |record: &StringRecord| {
            let columns = vocabulary.columns(&cells(record)).into_iter().flatten();
            columns.filter(|column| column.is_used()).unique().count()
        };
        let scored = b",;\t|".iter().copied().flat_map(rows).map(|row| (meaningful(&row.1.1), row));
        let best = scored.filter(|(score, _)| *score > 0).min_by_key(|(score, _)| std::cmp::Reverse(*score));
        let (_, (delimiter, (line, record))) =
            best.ok_or_else(|| Error::new("there is no header").with_help(EXAMPLE))?;
        Self::new(delimiter, line, &cells(&record), vocabulary).map_err(|error| error.at_line(line))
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
        let mut notes = Vec::new();
        if best_rank.is_none() && headings.iter().any(|heading| fold(heading).ends_with("depth")) {
            notes.push(
                "Solvers count depth in different ways, so only a `steps_left` column sets a row's horizon.".into(),
            );
        }
        let unknown = headed(&|column| column == Column::Unknown);
        if !unknown.is_empty() {
            notes.push(format!("Columns that were ignored: {unknown}."));
        }
        let headings = headings.iter().map(|heading| (*heading).to_owned()).collect();
        Ok(Self { delimiter, line, headings, columns, row_per_action, notes })
    }
}

/// The rows that make one answer.
struct Group {
    entry: Entry,
    chances: Vec<(Action, Literal)>,
}

impl Group {
    fn choose(&mut self, action: Action) -> Result<()> {
        let choice = Distribution::certain(action);
        if self.entry.answer.choice.as_ref().is_some_and(|earlier| *earlier != choice) {
            return Err(Error::new(format!("a second action is chosen at the belief of line {}", self.entry.line)));
        }
        self.entry.answer.choice = Some(choice);
        Ok(())
    }

    fn finish(mut self) -> Result<Entry> {
        if !self.chances.is_empty() {
            let drawn = Answer::probabilities(self.chances).map_err(|error| error.at_line(self.entry.line))?;
            self.entry.answer.choice = drawn.choice;
        }
        Ok(self.entry)
    }
}

/// The groups at each address, and how many rows each action has had there.
type Known = HashMap<Address, (Vec<usize>, HashMap<Action, usize>)>;

struct Rows<'m> {
    model: &'m Model,
    vocabulary: Vocabulary<'m>,
    numbers: Numbers,
    decimals: usize,
    blanks: usize,
    groups: Vec<Group>,
}

impl Rows<'_> {
    fn row(&mut self, header: &Header, cells: &[&str], line: usize, known: &mut Known) -> Result<()> {
        let width = header.columns.len();
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(Error::new(format!("the row has {} cells, but the header has {width}", cells.len()))
                .with_help("put double quotes around a cell that holds a comma"));
        }
        let row = header.columns.iter().copied().zip(cells.iter().copied().chain(std::iter::repeat(""))).collect_vec();
        let address = self.address(&row, line)?;
        let named = row.iter().find(|(column, _)| *column == Column::Action && header.row_per_action);
        let action = named.map(|(_, cell)| self.vocabulary.actions.find(cell)).transpose()?;
        let group = self.group(address, action, line, known)?;
        for ((column, cell), heading) in row.iter().zip(&header.headings) {
            self.cell(group, action, *column, cell, line)
                .map_err(|error| Error::new(format!("in the column `{}`: {error}", excerpt(heading))))?;
        }
        Ok(())
    }

    /// An action's n-th row at an address joins the n-th answer there, so repeated runs stay apart.
    fn group(&mut self, address: Address, action: Option<Action>, line: usize, known: &mut Known) -> Result<usize> {
        let placed = address.belief.is_some() || address.history.is_some();
        if action.is_some() || !placed {
            let (groups, rows) = known.entry(address.clone()).or_default();
            if let Some(action) = action {
                let earlier = rows.entry(action).or_default();
                *earlier += 1;
                if let Some(group) = groups.get(*earlier - 1) {
                    return Ok(*group);
                }
            }
            if !placed && !groups.is_empty() {
                return Err(Error::new("there are several answers, but no column says at which belief")
                    .with_help("add `belief`, `history` (empty for the start), or `belief:STATE` for each state"));
            }
            groups.push(self.groups.len());
        }
        self.groups.push(Group { entry: Entry { line, address, answer: Answer::default() }, chances: Vec::new() });
        Ok(self.groups.len() - 1)
    }

    fn cell(&mut self, group: usize, own: Option<Action>, column: Column, cell: &str, line: usize) -> Result<()> {
        let group = &mut self.groups[group];
        // `enumerate` writes a value that a limit left unfinished in brackets.
        let absent = matches!(cell, "" | "NA" | "N/A" | "n/a" | "missing" | "None" | "null") || cell.starts_with('[');
        match (column, own) {
            (Column::Estimate(..), _) if absent => self.blanks += 1,
            (Column::Estimate(quantity, action), _) => {
                let action = action.or(own).filter(|_| quantity != Quantity::V);
                let number = self.numbers.read(cell, line)?;
                let estimates = &mut group.entry.answer.estimates;
                // V may stand again in each action's row.
                if action.is_some() || !estimates.iter().any(|known| known.action.is_none() && known.number == number) {
                    estimates.push(Estimate { quantity, action, number });
                }
            }
            (_, _) if cell.is_empty() => {}
            (Column::Chance(action), _) => {
                let chance = Literal::from(self.numbers.read(cell, line)?);
                group.chances.extend(action.or(own).map(|action| (action, chance)));
            }
            (Column::Chosen, Some(own)) => match fold(cell).as_str() {
                "1" | "1_0" | "true" | "yes" | "y" | "x" => group.choose(own)?,
                "0" | "0_0" | "false" | "no" | "n" => {}
                _ => group.choose(self.vocabulary.actions.find(cell)?)?,
            },
            (Column::Chosen | Column::Action, None) => group.choose(self.vocabulary.actions.find(cell)?)?,
            _ => {}
        }
        Ok(())
    }

    fn address(&mut self, row: &[(Column, &str)], line: usize) -> Result<Address> {
        let mut address = Address { steps_left: None, history: None, belief: None };
        let (mut written, mut by_state) = (None, Vec::new());
        for &(column, cell) in row {
            match column {
                Column::StepsLeft(_) => address.steps_left = Some(steps_left(cell)?),
                Column::History => address.history = Some(History::parse(self.model, cell)?),
                Column::Belief => written = Some(cell),
                Column::State(state) => by_state.push((state, cell)),
                _ => {}
            }
        }
        let texts = || written.into_iter().chain(by_state.iter().map(|(_, cell)| *cell));
        if texts().all(str::is_empty) && (address.history.is_some() || texts().next().is_none()) {
            return Ok(address);
        }
        let belief = match written {
            Some(text) => self.written_belief(text)?,
            None => self.belief_by_state(&by_state, line)?,
        };
        Ok(Address { belief: Some(belief), ..address })
    }

    /// A belief as for `--belief`, or a list as Python, NumPy, R or Julia print one.
    fn written_belief(&mut self, text: &str) -> Result<Belief> {
        self.note_decimals(text, &['.']);
        let list = text.strip_prefix(['[', '(']).and_then(|rest| rest.strip_suffix([']', ')'])).unwrap_or(text);
        let listed = || list.split([',', ';', ' ']).filter(|number| !number.is_empty()).join(",");
        let belief = self.model.parse_belief(text, false);
        belief.or_else(|error| self.model.parse_belief(&listed(), false).map_err(|_| error)).map(|(belief, _)| belief)
    }

    /// If just one state has no column, it has the rest of the mass.
    fn belief_by_state(&mut self, cells: &[(State, &str)], line: usize) -> Result<Belief> {
        let mut masses = Vec::new();
        for (state, cell) in cells.iter().filter(|(_, cell)| !cell.is_empty()) {
            self.note_decimals(cell, &['.', ',']);
            masses.push((*state, self.numbers.read(cell, line)?));
        }
        let states = self.model.states();
        if cells.len() + 1 == states.count() && !masses.is_empty() {
            let rest = masses.iter().fold(Exact::ONE, |rest, (_, mass)| rest - mass).max(Exact::ZERO);
            let unlisted = states.iter().find(|state| cells.iter().all(|(listed, _)| listed != state));
            masses.extend(unlisted.map(|state| (state, rest)));
        }
        self.model.belief(masses.into_iter().map(|(state, mass)| (state, Literal::from(mass))))
    }

    fn note_decimals(&mut self, text: &str, marks: &[char]) {
        let decimals = text.split(marks).skip(1).map(|rest| rest.bytes().take_while(u8::is_ascii_digit).count());
        self.decimals = decimals.fold(self.decimals, usize::max);
    }
}

fn steps_left(cell: &str) -> Result<usize> {
    let whole = cell.strip_suffix(".0").or(cell.strip_suffix(",0")).unwrap_or(cell);
    let steps = whole.parse().map_err(|_| Error::new(format!("`{}` is not a number of steps left", excerpt(cell))))?;
    check_horizon(steps).map(|()| steps)
}
