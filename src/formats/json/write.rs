//! Writes a model as JSON, one row to a line.

use std::io::{self, BufWriter, Write};

use itertools::Itertools;
use serde_json::Value;

use super::FORMAT;
use crate::error::Result;
use crate::formats::extras::Extras;
use crate::model::{Action, Distribution, Index, Model, Names, State};

impl Model {
    /// Writes a JSON file that loads as this same model. Numbers are strings in lowest terms.
    pub fn write_json(&self, out: impl Write) -> Result<()> {
        let out = &mut BufWriter::new(out);
        let (states, actions, observations) =
            (quoted(self.states()), quoted(self.actions()), quoted(self.observations()));
        write!(out, "{{\n  \"format\": \"{FORMAT}\"")?;
        for (field, value) in Extras::write(self, self.sense()) {
            write!(out, ",\n  \"{field}\": {value}")?;
        }
        write!(out, ",\n  \"values\": \"{}\",\n  \"discount\": \"{}\"", self.sense().name(), self.exact_discount())?;
        for (field, names) in [("states", &states), ("actions", &actions), ("observations", &observations)] {
            write!(out, ",\n  \"{field}\": [{}]", names.iter().format(", "))?;
        }
        write!(out, ",\n  \"start\": {}", row(self.start(), &states))?;
        let mut table =
            |field, cell: &dyn Fn(State, Action) -> String| write_table(out, field, &actions, &states, cell);
        table("transitions", &|state, action| row(self.transition(state, action), &states))?;
        table("emissions", &|state, action| row(self.emission(action, state), &observations))?;
        table("rewards", &|state, action| format!("\"{}\"", self.sense().gain(self.gain(state, action).clone())))?;
        writeln!(out, "\n}}")?;
        Ok(out.flush()?)
    }
}

fn quoted<I: Index>(names: &Names<I>) -> Vec<String> {
    names.names().map(|name| Value::from(name).to_string()).collect()
}

fn row<I: Index>(row: &Distribution<I>, names: &[String]) -> String {
    let cells =
        row.masses().format_with(", ", |(item, mass), f| f(&format_args!("{}: \"{mass}\"", names[item.position()])));
    format!("{{{cells}}}")
}

fn write_table(
    out: &mut impl Write,
    field: &str,
    actions: &[String],
    states: &[String],
    cell: &dyn Fn(State, Action) -> String,
) -> io::Result<()> {
    let comma = |position: usize| if position == 0 { "" } else { "," };
    write!(out, ",\n  \"{field}\": {{")?;
    for (action, name) in actions.iter().enumerate() {
        write!(out, "{}\n    {name}: {{", comma(action))?;
        for (state, name) in states.iter().enumerate() {
            write!(out, "{}\n      {name}: {}", comma(state), cell(State::new(state), Action::new(action)))?;
        }
        write!(out, "\n    }}")?;
    }
    write!(out, "\n  }}")
}
