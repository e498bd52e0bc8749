//! What evpo's own files record beyond the tables: as fields of a JSON model, and in a comment of a `.pomdp` file.

use serde_json::{Map, Value, json};

use super::json::Node;
use crate::error::{Error, Result, excerpt_of};
use crate::model::limits::Size;
use crate::model::{Model, Names, RowRule, Sense, State, Tables};
use crate::number::{Exact, Literal, spell};

/// The version of both kinds of file.
const VERSION: u64 = 1;

const MAX_NOTES: usize = 100;
const MAX_NOTE_LENGTH: usize = 1000;

#[derive(Default)]
pub(super) struct Extras {
    /// Whether there is a `source`, which marks a file that evpo wrote.
    pub is_export: bool,
    notes: Vec<String>,
    fully_observed: Vec<String>,
    terminal_values: Vec<Vec<Literal>>,
}

impl Extras {
    pub const FIELDS: [&str; 5] = ["version", "source", "notes", "fully_observed", "terminal_values"];

    /// The fields that [`read`](Self::read) takes back, for a file whose values have this `sense`.
    pub fn write(model: &Model, sense: Sense) -> Map<String, Value> {
        let parameters: Map<_, _> =
            model.parameters().iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        let source = json!({
            "evpo": env!("CARGO_PKG_VERSION"),
            "model": model.name(),
            "parameters": parameters,
            "hash": model.hash(),
            "repairs": model.repairs(),
        });
        let value = |gain: &Exact| spell(&sense.gain(gain.clone()));
        let terminal: Vec<Vec<_>> =
            model.terminal_gains().iter().map(|gains| gains.iter().map(value).collect()).collect();
        let values = [json!(VERSION), source, json!(model.notes()), json!(model.visible_values()), json!(terminal)];
        Self::FIELDS.map(String::from).into_iter().zip(values).filter(|(_, value)| *value != json!([])).collect()
    }

    /// Refuses a file from a later release before its unknown fields can confuse the message.
    pub fn check_version(object: Node) -> Result<()> {
        object.each(|name, value| match name {
            Some("version") if value.number()?.exact() != Exact::from(VERSION) => {
                Err(Error::new(format!("this release reads version {VERSION} of the format, not {}", value.excerpt()))
                    .with_help("use a later release of evpo"))
            }
            _ => Ok(()),
        })
    }

    /// Reads the values of [`FIELDS`](Self::FIELDS).
    pub fn read([_, source, notes, fully_observed, terminal_values]: [Option<Node>; 5]) -> Result<Self> {
        let notes = notes.map_or(Ok(Vec::new()), |notes| notes.strings("note"))?;
        let notes = notes.iter().take(MAX_NOTES).map(|note| excerpt_of(note, MAX_NOTE_LENGTH)).collect();
        let fully_observed = fully_observed.map_or(Ok(Vec::new()), |names| names.strings("value"))?;
        let mut size = Size::default();
        let read_vector = |_, vector: Node| {
            size.add(1)?;
            vector.items(|_, value| value.number().and_then(|number| size.add_literal(&number).map(|()| number)))
        };
        let terminal_values = terminal_values.map_or(Ok(Vec::new()), |vectors| vectors.items(read_vector))?;
        Ok(Self { is_export: source.is_some(), notes, fully_observed, terminal_values })
    }

    /// The model of `tables` with these extras.
    pub fn apply(self, mut tables: Tables, rule: RowRule) -> Result<Model> {
        if !self.fully_observed.is_empty() {
            if !tables.states.count().is_multiple_of(self.fully_observed.len()) {
                return Err(Error::new("the states do not divide evenly among the values in `fully_observed`"));
            }
            tables.visible = Names::<State>::new(self.fully_observed)?.names().map(String::from).collect();
        }
        let mut model = Model::new(tables, rule).with_terminal_values(self.terminal_values)?;
        model.origin.notes = self.notes;
        Ok(model)
    }
}

pub(super) fn parse_sense(word: &str) -> Result<Sense> {
    match word.trim().to_ascii_lowercase().as_str() {
        "reward" | "rewards" => Ok(Sense::Reward),
        "cost" | "costs" => Ok(Sense::Cost),
        _ => Err(Error::unknown_name("kind of value", word, ["reward", "cost"])),
    }
}
