//! What each column of a table means, from its heading.

use hashbrown::HashMap;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use crate::audit::Quantity;
use crate::error::{Error, Result, excerpt};
use crate::model::{Action, Index, Model, Names, State};

/// Headings for the steps left. Where a table has several, the earliest here is used.
const STEPS_LEFT: [&str; 4] = ["steps_left", "steps_to_go", "horizon", "h"];
/// How the columns of `enumerate` that hold no estimate begin.
const NOT_ESTIMATES: [&str; 7] = ["optimal", "possibly_optimal", "verdict", "provenance", "evpo", "v_", "case"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Column {
    /// With its rank in [`STEPS_LEFT`].
    StepsLeft(usize),
    History,
    Belief,
    /// One state's probability.
    State(State),
    /// The action that the row is about or, in a table with a row for each belief, the one chosen.
    Action,
    /// Marks the row of the chosen action, or names that action.
    Chosen,
    /// Without an action, it is for the row's action.
    Estimate(Quantity, Option<Action>),
    /// The chance that the policy takes an action. Without one, the row's action.
    Chance(Option<Action>),
    /// Written by `enumerate`, and of no use here.
    Spare,
    Unknown,
}

impl Column {
    pub fn is_used(self) -> bool {
        !matches!(self, Self::Spare | Self::Unknown)
    }

    pub fn is_for_the_rows_action(self) -> bool {
        matches!(self, Self::Chance(None)) || matches!(self, Self::Estimate(quantity, None) if quantity != Quantity::V)
    }
}

/// `text` in lower case, with each run of punctuation or spaces as one `_`: `Q (Open-Left)` is `q_open_left`.
pub(super) fn fold(text: &str) -> String {
    let lower = text.replace('∞', "_inf").nfc().collect::<String>().to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join("_")
}

/// Finds names whatever their case and punctuation, where that leaves no doubt.
pub(super) struct LooseNames<'m, I> {
    names: &'m Names<I>,
    folded: HashMap<String, Option<I>>,
}

impl<'m, I: Index> LooseNames<'m, I> {
    fn new(names: &'m Names<I>) -> Self {
        let mut folded = HashMap::new();
        for item in names.iter() {
            folded.entry(fold(names.name(item))).and_modify(|known| *known = None).or_insert(Some(item));
        }
        folded.remove("");
        Self { names, folded }
    }

    fn get(&self, text: &str) -> Option<I> {
        self.names.named(self.names.unpadded(text)).or_else(|| *self.folded.get(&fold(text))?)
    }

    pub fn find(&self, text: &str) -> Result<I> {
        // A sign or a decimal point in a number is not punctuation.
        let loose = self.get(text).filter(|_| text.trim().parse::<f64>().is_err());
        loose.map_or_else(|| self.names.find(text), Ok)
    }
}

pub(super) struct Vocabulary<'m> {
    states: LooseNames<'m, State>,
    pub actions: LooseNames<'m, Action>,
}

impl<'m> Vocabulary<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { states: LooseNames::new(model.states()), actions: LooseNames::new(model.actions()) }
    }

    /// Whether a cell, or its part after a colon, is a name to the letter. Any spaces around it then belong to it.
    pub fn is_exact_name(&self, cell: &str) -> bool {
        let is_name = |text| self.actions.names.named(text).is_some() || self.states.names.named(text).is_some();
        is_name(cell) || cell.split_once(':').is_some_and(|(_, name)| is_name(name))
    }

    /// The meaning of each heading.
    pub fn columns(&self, headings: &[&str]) -> Vec<Result<Column>> {
        let has =
            |wanted: fn(Column) -> bool| headings.iter().filter_map(|heading| keyword(&fold(heading))).any(wanted);
        // Where actions are numbered, `q_1` is Q^1 beside a plain `q`, and otherwise the Q of action 1.
        let row_per_action =
            has(|column| column == Column::Action) && has(|column| column == Column::Estimate(Quantity::PLAIN_Q, None));
        headings.iter().map(|heading| self.column(heading, row_per_action)).collect()
    }

    fn column(&self, heading: &str, row_per_action: bool) -> Result<Column> {
        let folded = fold(heading);
        let plain = keyword(&folded);
        if let Some(column) = plain.filter(|column| row_per_action || !column.is_for_the_rows_action()) {
            return Ok(column);
        }
        if let Some(column) = self.qualified(heading)?.or(plain) {
            return Ok(column);
        }
        match (self.states.get(heading), self.actions.get(heading)) {
            (Some(_), Some(_)) => {
                Err(Error::new(format!("the column `{}` names a state and an action", excerpt(heading)))
                    .with_help("head it `belief:NAME` or `q:NAME`"))
            }
            (Some(state), None) => Ok(Column::State(state)),
            (None, Some(action)) => Ok(Column::Estimate(Quantity::PLAIN_Q, Some(action))),
            (None, None) if NOT_ESTIMATES.iter().any(|start| folded.starts_with(start)) => Ok(Column::Spare),
            (None, None) => Ok(Column::Unknown),
        }
    }

    /// A heading such as `q:listen`, `Q(listen)` or `belief_tiger_left`.
    fn qualified(&self, heading: &str) -> Result<Option<Column>> {
        let column = |kind: &str, name: &str| match (kind, keyword(kind)) {
            ("belief" | "b" | "p", _) => Some(self.states.find(name).map(Column::State)),
            (_, Some(Column::Chance(_))) => Some(match self.states.get(name) {
                Some(state) if self.actions.get(name).is_none() => Ok(Column::State(state)),
                _ => self.actions.find(name).map(|action| Column::Chance(Some(action))),
            }),
            (_, Some(Column::Estimate(quantity, _))) if quantity != Quantity::V => {
                Some(self.actions.find(name).map(|action| Column::Estimate(quantity, Some(action))))
            }
            _ => None,
        };
        // After a colon, or in brackets, a name that the model lacks is a mistake and not some other column.
        let bracketed = || heading.strip_suffix([')', ']'])?.split_once(['(', '[']);
        let explicit = heading.split_once(':').or_else(bracketed);
        if let Some(column) = explicit.and_then(|(kind, name)| column(&fold(kind), name)) {
            return column.map(Some);
        }
        let folded = fold(heading);
        let splits = folded.match_indices('_').take(2).map(|(at, _)| (&folded[..at], &folded[at + 1..]));
        // `find` also takes a position, which would turn `q_1` into an action that has a name of its own.
        let named = |name: &str| self.states.get(name).is_some() || self.actions.get(name).is_some();
        Ok(splits.filter(|(_, name)| named(name)).find_map(|(kind, name)| column(kind, name)?.ok()))
    }
}

fn keyword(folded: &str) -> Option<Column> {
    Some(match folded {
        "history" => Column::History,
        "belief" => Column::Belief,
        "action" => Column::Action,
        "chosen" | "choice" | "chosen_action" => Column::Chosen,
        "probability" | "prob" => Column::Chance(None),
        "q_value" | "qvalue" | "q_estimate" | "estimate" | "value" => Column::Estimate(Quantity::PLAIN_Q, None),
        _ => match STEPS_LEFT.iter().position(|name| *name == folded) {
            Some(rank) => Column::StepsLeft(rank),
            None => Column::Estimate(Quantity::named(folded)?, None),
        },
    })
}
