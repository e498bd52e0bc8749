//! Provenance as lines of text.

use super::{Cell, TableFormat};
use crate::information::Provenance;
use crate::number::Value;

impl Provenance {
    /// The model's notes, then evpo's version with the model's hash and repairs, then the command.
    pub(crate) fn lines(&self) -> Vec<String> {
        let change = || Cell::from(Value::point(self.repairs.largest_change.clone())).render(TableFormat::Text);
        let repairs = match self.repairs.rows() {
            0 => "no rows repaired".to_owned(),
            1 => format!("1 row repaired, largest change {}", change()),
            rows => format!("{rows} rows repaired, largest change {}", change()),
        };
        let origin =
            format!("evpo {}, {}, model hash {}, {repairs}", self.evpo_version, self.subject(), self.model_hash);
        self.notes.iter().cloned().chain([origin]).chain(self.command.clone()).collect()
    }
}
