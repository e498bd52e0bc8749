//! A table of estimates, and how its rows are read into answers.

use std::path::Path;

use hashbrown::HashMap;
use itertools::Itertools;

use super::columns::{Column, Vocabulary, fold};
use super::header::Header;
use super::numbers::Numbers;
use crate::audit::answer::Estimate;
use crate::audit::{Answer, Quantity};
use crate::error::{Error, Result, excerpt};
use crate::formats::read_text;
use crate::model::limits::Size;
use crate::model::{Action, Belief, Distribution, History, Model, State};
use crate::number::{Exact, Literal};
use crate::solver::{Horizon, check_horizon};

/// What a row counts towards the size limit, beside its cells.
const ROW_SIZE: usize = 8;

/// A solver's estimates at some beliefs. Columns are matched by name; `docs/audit.md` lists them.
#[derive(Debug, Clone)]
pub struct EstimateTable {
    pub(super) file: String,
    pub(super) entries: Vec<Entry>,
    /// The most decimal places in any written probability.
    pub(super) decimals: usize,
    pub(super) notes: Vec<String>,
}

/// Where a row says that it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub steps_left: Option<Horizon>,
    pub history: Option<History>,
    pub belief: Option<Belief>,
}

/// One answer: a row, or a row for each action.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub line: usize,
    pub address: Address,
    pub answer: Answer,
}

impl EstimateTable {
    /// The most steps left in any row, if the table has such a column.
    pub fn horizon(&self) -> Option<Horizon> {
        self.entries.iter().filter_map(|entry| entry.address.steps_left).max()
    }

    /// How far a written probability may be from the true one. Single precision sets the floor.
    pub(super) fn rounding(&self) -> f64 {
        if self.decimals == 0 { 0.0 } else { 0.1f64.powi(self.decimals.min(6) as i32) }
    }

    /// Reads a CSV file. `-` is standard input.
    pub fn read(model: &Model, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(model, &path.display().to_string(), &read_text(path)?)
    }

    /// Reads CSV `text`, which messages call `file`.
    pub fn parse(model: &Model, file: &str, text: &str) -> Result<Self> {
        read(model, file, text).map_err(|error| error.in_file(file))
    }
}

fn read(model: &Model, file: &str, text: &str) -> Result<EstimateTable> {
    let vocabulary = Vocabulary::new(model);
    let (table, header) = Header::find(text, &vocabulary)?;
    let mut reader = Rows {
        model,
        vocabulary,
        numbers: Numbers::default(),
        decimals: 0,
        blanks: 0,
        size: Size::default(),
        groups: Vec::new(),
        known: HashMap::new(),
    };
    let mut depth = None;
    for row in table.rows() {
        let cells = row.cells(|cell| reader.vocabulary.is_exact_name(cell));
        header.check_depth(&cells, &mut depth).map_err(|error| error.at_line(row.line))?;
        reader.row(&header, &cells, row.line).map_err(|error| error.at_line(row.line))?;
    }
    reader.numbers.finish(table.delimiter == b';')?;
    let entries: Vec<Entry> = reader.groups.into_iter().map(Group::finish).try_collect()?;
    if entries.is_empty() {
        return Err(Error::new("there are no rows below the header").at_line(table.header.line));
    }
    let mut notes = header.notes;
    if reader.blanks > 0 {
        notes.push(format!("Cells with no number, and so not audited: {}.", reader.blanks));
    }
    Ok(EstimateTable { file: file.to_owned(), entries, decimals: reader.decimals, notes })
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

struct Rows<'m> {
    model: &'m Model,
    vocabulary: Vocabulary<'m>,
    numbers: Numbers,
    decimals: usize,
    blanks: usize,
    size: Size,
    groups: Vec<Group>,
    /// The groups at each address, and how many rows each action has had there.
    known: HashMap<Address, (Vec<usize>, HashMap<Action, usize>)>,
}

impl Rows<'_> {
    fn row(&mut self, header: &Header, cells: &[&str], line: usize) -> Result<()> {
        let width = header.columns.len();
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(Error::new(format!("the row has {} cells, but the header has {width}", cells.len()))
                .with_help("put double quotes around a cell that holds a comma"));
        }
        let row = header.columns.iter().copied().zip(cells.iter().copied().chain(std::iter::repeat(""))).collect_vec();
        let address = self.address(&row, line)?;
        self.size.add(ROW_SIZE + width + address.history.as_ref().map_or(0, |history| history.0.len()) / 4)?;
        address.belief.iter().try_for_each(|belief| self.size.add_row(belief))?;
        let named = row.iter().find(|(column, _)| *column == Column::Action && header.row_per_action);
        let action = named.map(|(_, cell)| self.vocabulary.actions.find(cell)).transpose()?;
        let group = self.group(address, action, line)?;
        for ((column, cell), heading) in row.iter().zip(&header.headings) {
            self.cell(group, action, *column, cell, line)
                .map_err(|error| Error::new(format!("in the column `{}`: {error}", excerpt(heading))))?;
        }
        Ok(())
    }

    /// An action's n-th row at an address joins the n-th answer there, so repeated runs stay apart.
    fn group(&mut self, address: Address, action: Option<Action>, line: usize) -> Result<usize> {
        let placed = address.belief.is_some() || address.history.is_some();
        if action.is_some() || !placed {
            let (groups, rows) = self.known.entry(address.clone()).or_default();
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
        let absent = matches!(cell, "" | "NA" | "N/A" | "n/a" | "missing" | "None" | "null")
            || (cell.starts_with('[') && cell.contains(','));
        match (column, own) {
            (Column::Estimate(..), _) if absent => self.blanks += 1,
            (Column::Estimate(quantity, action), _) => {
                let action = action.or(own).filter(|_| quantity != Quantity::V);
                let number = self.numbers.read(cell, line)?.exact();
                self.size.add_excess(&number)?;
                let estimates = &mut group.entry.answer.estimates;
                // V may stand again in each action's row.
                if action.is_some() || !estimates.iter().any(|known| known.action.is_none() && known.number == number) {
                    estimates.push(Estimate { quantity, action, number });
                }
            }
            (_, _) if cell.is_empty() => {}
            (Column::Chance(action), _) => {
                let chance = self.numbers.read(cell, line)?;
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
        let mut address = Address::default();
        let (mut written, mut by_state) = (None, Vec::new());
        for &(column, cell) in row {
            match column {
                Column::StepsLeft(_) => address.steps_left = Some(self.steps_left(cell, line)?),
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
        let list = text.strip_circumfix(['[', '('], [']', ')']).unwrap_or(text);
        let listed = || list.split([',', ';', ' ']).filter(|number| !number.is_empty()).join(",");
        let belief = self.model.parse_belief(text, false);
        belief.or_else(|error| self.model.parse_belief(&listed(), false).map_err(|_| error)).map(|(belief, _)| belief)
    }

    /// If just one state has no column, it has the rest of the mass.
    fn belief_by_state(&mut self, cells: &[(State, &str)], line: usize) -> Result<Belief> {
        let mut masses = Vec::new();
        for (state, cell) in cells.iter().filter(|(_, cell)| !cell.is_empty()) {
            self.note_decimals(cell, &['.', ',']);
            let mass = self.numbers.read(cell, line)?;
            masses.push((*state, mass.without_noise().unwrap_or(mass).exact()));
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

    fn steps_left(&mut self, cell: &str, line: usize) -> Result<Horizon> {
        if cell.parse() == Ok(Horizon::Infinite) {
            return Ok(Horizon::Infinite);
        }
        let whole = self.numbers.read(cell, line).ok().map(|number| number.exact()).filter(Exact::is_int);
        let steps = whole.and_then(|whole| usize::try_from(whole.numerator()).ok());
        let steps = steps.ok_or_else(|| Error::new(format!("`{}` is not a number of steps left", excerpt(cell))))?;
        check_horizon(steps).map(|()| steps.into())
    }
}
