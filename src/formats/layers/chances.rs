//! A table of probability rows, written in layers.

use std::cmp::Reverse;
use std::ops::Range;

use super::memo::{Memo, part};
use super::patterns::Patterns;
use super::{Axis, Ledger, Point};
use crate::error::Result;
use crate::model::{Distinct, Distribution, Index, Row, SharedList};
use crate::number::Literal;

enum Content {
    /// One cell. The statement `below`, with the same pattern, still shows in the others.
    Cell { column: u32, below: u32, number: Literal },
    /// The same number in every cell.
    Fill(Literal),
    /// A whole row, whose non-zero cells are this part of `cells`.
    Row(Range<u32>),
    /// 1 in the column that is the row's value on this axis, and 0 in the others.
    Identity(Axis),
}

struct Statement {
    content: Content,
    /// The latest whole-row statement with this pattern, up to this one.
    base: u32,
    /// Where it stands in the file.
    place: u32,
}

/// Probability rows of `width` cells, one for each point of some axes.
pub(in crate::formats) struct ChanceLayers<I> {
    width: u32,
    patterns: Patterns,
    /// Number 0 is the row of zeros beneath all that the file says.
    statements: Vec<Statement>,
    cells: Vec<(u32, Literal)>,
    /// The least run of an axis that an identity follows.
    identity_run: u32,
    /// Rows with the same key are equal, so each is resolved once: to its slot, and whether it was repaired.
    resolved: Memo<(u32, bool)>,
    rows: Distinct<Distribution<I>>,
    /// The latest statement of each pattern that shows in the current row.
    showing: Vec<u32>,
    /// All that the current row depends on.
    key: Vec<u32>,
}

impl<I: Index> ChanceLayers<I> {
    pub fn new(axes: Vec<Axis>, width: usize) -> Result<Self> {
        Ok(Self {
            width: width as u32,
            patterns: Patterns::new(axes)?,
            statements: vec![Statement { content: Content::Row(0..0), base: 0, place: 0 }],
            cells: Vec::new(),
            identity_run: u32::MAX,
            resolved: Memo::default(),
            rows: Distinct::new(),
            showing: Vec::new(),
            key: Vec::new(),
        })
    }

    /// Sets one column of the rows that `pattern` covers, or every column.
    pub fn set(
        &mut self,
        pattern: &[Option<u32>],
        column: Option<u32>,
        number: Literal,
        place: usize,
        ledger: &mut Ledger,
    ) -> Result<()> {
        ledger.written.add_literal(&number)?;
        let Some(column) = column else {
            self.cover(pattern, Content::Fill(number), place);
            return Ok(());
        };
        let below = self.patterns.insert(pattern, self.statements.len() as u32);
        let base = self.statements[below as usize].base;
        self.statements.push(Statement { content: Content::Cell { column, below, number }, base, place: place as u32 });
        Ok(())
    }

    /// Replaces the rows that `pattern` covers by one whose non-zero cells are `row`, in order.
    pub fn set_row(&mut self, pattern: &[Option<u32>], row: &Row, place: usize, ledger: &mut Ledger) -> Result<()> {
        ledger.written.add(usize::from(row.is_empty()))?;
        row.iter().try_for_each(|(_, number)| ledger.written.add_literal(number))?;
        let first = self.cells.len() as u32;
        self.cells.extend_from_slice(row);
        self.cover(pattern, Content::Row(first..self.cells.len() as u32), place);
        Ok(())
    }

    /// Makes each row that `pattern` covers certain of its own value on `axis`.
    pub fn set_identity(
        &mut self,
        pattern: &[Option<u32>],
        axis: Axis,
        place: usize,
        ledger: &mut Ledger,
    ) -> Result<()> {
        self.identity_run = self.identity_run.min(axis.run());
        self.cover(pattern, Content::Identity(axis), place);
        ledger.written.add(1)
    }

    fn cover(&mut self, pattern: &[Option<u32>], content: Content, place: usize) {
        let this = self.statements.len() as u32;
        self.patterns.insert(pattern, this);
        self.statements.push(Statement { content, base: this, place: place as u32 });
    }

    /// As [`Patterns::run`], for states that have the same row.
    pub fn run(&self, action: u32) -> u32 {
        self.patterns.run(action).min(self.identity_run)
    }

    /// The slot of the row at `point`. `subject` names the row, and `line` turns a place into a line.
    pub fn resolve(
        &mut self,
        point: Point,
        ledger: &mut Ledger,
        subject: impl Fn() -> String,
        line: impl Fn(usize) -> usize,
    ) -> Result<u32> {
        self.patterns.charge(ledger)?;
        self.showing.clear();
        self.showing.extend(self.patterns.covering(point, |_| true));
        let base = self.showing.iter().map(|top| self.statements[*top as usize].base).max().unwrap_or(0);
        self.showing.retain(|top| *top >= base);
        self.key.clone_from(&self.showing);
        if let Content::Identity(axis) = self.statements[base as usize].content {
            // Inverted, a value cannot be taken for a statement's number.
            self.key.push(!axis.value(point));
        }
        if let Some((slot, repaired)) = self.resolved.get(&self.key) {
            ledger.rule.repairs.rows += usize::from(repaired);
            return Ok(slot);
        }
        let repaired_before = ledger.rule.repairs.rows;
        let row = self
            .flatten(base, point, ledger, subject)
            .map_err(|error| if self.showing.is_empty() { error } else { error.at_line(line(self.last_place())) })?;
        let slot = self.rows.insert(row).0;
        self.resolved.insert(&self.key, (slot, ledger.rule.repairs.rows > repaired_before));
        Ok(slot)
    }

    /// The whole-row statement `base` with the later cells laid over it.
    fn flatten(
        &self,
        base: u32,
        point: Point,
        ledger: &mut Ledger,
        subject: impl Fn() -> String,
    ) -> Result<Distribution<I>> {
        let one = Literal::ONE;
        let mut cells: Vec<(u32, Reverse<u32>, &Literal)> = Vec::new();
        for &top in &self.showing {
            let mut at = top;
            while let (true, Content::Cell { column, below, number }) =
                (at > base, &self.statements[at as usize].content)
            {
                cells.push((*column, Reverse(at), number));
                at = *below;
            }
        }
        match &self.statements[base as usize].content {
            Content::Row(range) => {
                let row = part(&self.cells, range);
                if cells.is_empty() {
                    return ledger.rule.apply(row, subject);
                }
                cells.extend(row.iter().map(|(column, number)| (*column, Reverse(base), number)));
            }
            Content::Identity(axis) => cells.push((axis.value(point), Reverse(base), &one)),
            Content::Fill(number) if !number.is_zero() => {
                cells.extend((0..self.width).map(|column| (column, Reverse(base), number)));
            }
            _ => {}
        }
        ledger.spend(cells.len())?;
        cells.sort_by_key(|(column, age, _)| (*column, *age));
        cells.dedup_by_key(|(column, ..)| *column);
        let row: Vec<_> = cells.into_iter().map(|(column, _, number)| (column, number.clone())).collect();
        ledger.rule.apply(&row, subject)
    }

    /// The place of the latest statement in the row last resolved.
    pub fn last_place(&self) -> usize {
        self.statements[self.showing.iter().max().map_or(0, |latest| *latest as usize)].place as usize
    }

    pub fn row(&self, slot: u32) -> &Distribution<I> {
        self.rows.get(slot)
    }

    /// The table whose rows are in these `slots`.
    pub fn into_table(self, slots: Vec<u32>) -> SharedList<Distribution<I>> {
        self.rows.into_list(slots)
    }
}
