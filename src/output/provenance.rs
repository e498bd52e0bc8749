//! Provenance as lines of text.

use itertools::Itertools;

use crate::information::Provenance;
use crate::number::Value;

impl Provenance {
    /// The model's notes, then evpo's version with the model's hash and repairs, then the command.
    pub(crate) fn lines(&self) -> Vec<String> {
        let change = || Value::point(self.repairs.largest_change.clone()).short_text();
        let counts = [(self.repairs.rows(), "row"), (self.repairs.numbers(), "number")].into_iter();
        let counted = |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let repairs = match counts.filter(|(count, _)| *count > 0).map(counted).join(" and ") {
            nothing if nothing.is_empty() => "no rows repaired".to_owned(),
            repaired => format!("{repaired} repaired, largest change {}", change()),
        };
        let origin =
            format!("evpo {}, {}, model hash {}, {repairs}", Self::EVPO_VERSION, self.subject(), self.model.hash());
        self.model.notes().iter().cloned().chain([origin]).chain(self.command.clone()).collect()
    }
}
