//! Reads a JSON model.

use super::{FORMAT, Node};
use crate::error::{Error, Result};
use crate::formats::extras::{Extras, parse_sense};
use crate::model::limits::{self, Size};
use crate::model::{
    Action, Belief, Distribution, Index, Model, Names, RowRule, Sense, SharedList, State, Tables, row_subject,
};
use crate::number::Exact;

const FIELDS: [&str; 10] = [
    "format",
    "values",
    "discount",
    "states",
    "actions",
    "observations",
    "start",
    "transitions",
    "emissions",
    "rewards",
];

pub(in crate::formats) fn read(text: &str, strict: bool) -> Result<Model> {
    let object = Node::parse(text, text)?;
    Extras::check_version(object)?;
    let (extras, fields) = object.fields(Extras::FIELDS, FIELDS)?;
    let [format, sense, discount, states, actions, observations, start, transitions, emissions, rewards] = fields;
    if let Some(format) = format.filter(|format| format.string().as_deref() != Ok(FORMAT)) {
        return Err(format.locate(Error::new(format!("the format is {}, not \"{FORMAT}\"", format.excerpt()))));
    }
    let sense = sense.map_or(Ok(Sense::Reward), |sense| parse_sense(&sense.string()?).map_err(|e| sense.locate(e)))?;
    let (states, actions, observations) = (read_names(states)?, read_names(actions)?, read_names(observations)?);
    limits::check_rows(states.count(), actions.count())?;

    let extras = Extras::read(extras)?;
    let mut reader = Reader { states: &states, actions: &actions, rule: RowRule::for_file(strict, extras.is_export) };
    reader.rule.reserve(states.count(), actions.count(), observations.count())?;
    let start = match start {
        Some(start) => reader.row(Some(start), &states, || "the start belief".to_owned())?,
        None => Belief::uniform(states.iter()).expect("a model has a state"),
    };
    let transitions = reader.table("transition", required(transitions, "transitions")?, &states)?;
    let emissions = reader.table("observation", required(emissions, "emissions")?, &observations)?;
    let gains = reader.gains(rewards, sense)?;
    let (rule, visible) = (reader.rule, Vec::new());
    let tables = Tables { states, actions, observations, transitions, emissions, gains, sense, start, visible };
    let model = extras.apply(tables, rule)?;
    let Some(discount) = discount else { return Ok(model.without_stated_discount()) };
    model.with_discount(discount.number()?).map_err(|error| discount.locate(error))
}

fn required<'a>(field: Option<Node<'a>>, name: &str) -> Result<Node<'a>> {
    field.ok_or_else(|| Error::new(format!("the field `{name}` is missing")))
}

/// An array of names, or a count.
fn read_names<I: Index>(field: Option<Node>) -> Result<Names<I>> {
    let field = required(field, &format!("{}s", I::KIND))?;
    let names = match field.excerpt().parse() {
        Ok(count) => Names::numbered(count),
        Err(_) => Names::new(field.strings(I::KIND)?),
    };
    names.map_err(|error| field.locate(error))
}

struct Reader<'m> {
    states: &'m Names<State>,
    actions: &'m Names<Action>,
    rule: RowRule,
}

impl Reader<'_> {
    /// The value at each (action, state) of `table`, in the model's order.
    fn cells<'a>(&self, table: Option<Node<'a>>) -> Result<Vec<Option<Node<'a>>>> {
        let states = self.states.count();
        let mut cells = vec![None; states * self.actions.count()];
        let Some(table) = table else { return Ok(cells) };
        table.each_of(self.actions, |action, rows| {
            rows.each_of(self.states, |state, cell| {
                cells[action.position() * states + state.position()] = Some(cell);
                Ok(())
            })
        })?;
        Ok(cells)
    }

    fn table<I: Index>(&mut self, name: &str, table: Node, columns: &Names<I>) -> Result<SharedList<Distribution<I>>> {
        let (states, actions, cells) = (self.states, self.actions, self.cells(Some(table))?);
        let read = |(at, row)| self.row(row, columns, || row_subject(name, states, actions, at));
        cells.into_iter().enumerate().map(read).collect::<Result<_>>().map_err(|error| table.locate(error))
    }

    fn row<I: Index>(
        &mut self,
        row: Option<Node>,
        columns: &Names<I>,
        subject: impl Fn() -> String,
    ) -> Result<Distribution<I>> {
        let Some(row) = row else { return self.rule.apply(&[], subject) };
        let (mut cells, mut size) = (Vec::new(), Size::default());
        row.each_of(columns, |column, number| {
            let number = number.number()?;
            size.add_literal(&number)?;
            cells.extend((!number.is_zero()).then_some((column.position() as u32, number)));
            Ok(())
        })?;
        self.rule.apply(&cells, subject).map_err(|error| row.locate(error))
    }

    fn gains(&mut self, table: Option<Node>, sense: Sense) -> Result<SharedList<Exact>> {
        let (mut gains, mut size) = (SharedList::new(), Size::default());
        for cell in self.cells(table)? {
            let value =
                cell.map_or(Ok(Exact::ZERO), |number| number.number().map(|number| self.rule.number(number).exact()))?;
            size.add_excess(&value)?;
            gains.push_shared(sense.gain(value));
        }
        Ok(gains)
    }
}
