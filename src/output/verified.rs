//! The table of what a certificate proves.

use std::io::{self, Write};

use itertools::{Itertools, chain};

use super::documents::{claims, document};
use super::{Cell, Format, Table, phrase};
use crate::checker;
use crate::number::Value;
use crate::verify::Verified;

impl Verified {
    /// Writes its [`table`](Self::table), or its JSON, whose `provenance` is null unless a model was confirmed.
    pub fn write(&self, format: Format, out: impl Write) -> io::Result<()> {
        match format {
            Format::Table(format) => self.table().write(format, out),
            json => json.write_document(document(claims(self), self.provenance.as_ref()), out),
        }
    }

    /// A row of claims for each action, with what they are about in the title and the notes.
    pub fn table(&self) -> Table {
        let checker::Model { states, actions, observations, discount, costs, .. } = &self.proved.model;
        let headings = chain!([Cell::from("action")], self.blind().map(|k| Cell::Symbol("Q", k)));
        let title = phrase!(format!("Proved at horizon {}, discount ", self.horizon()), Value::point(discount.clone()));
        let mut table = Table::new(headings).titled(phrase!(title, costs.then_some(", in costs (less is better)")));
        let columns = self.blind().filter_map(|k| self.q(k)).collect_vec();
        for (action, name) in actions.iter().enumerate() {
            table.push(chain!([Cell::from(name.as_str())], columns.iter().map(|column| Cell::from(&column[action]))));
        }
        let entries = self.belief().map(|(state, chance)| phrase!(format!("{state}="), chance));
        let belief = if self.is_at_start() { "the model's start".into() } else { Cell::joined(entries, ", ") };
        table.note(phrase!("Belief: ", belief));
        if let Some(provenance) = &self.provenance {
            table.note("The certificate is about exactly the model given.");
            return table.citing(provenance.lines());
        }
        let sizes = format!("|S| = {}, |A| = {}, |O| = {}", states.len(), actions.len(), observations.len());
        table.note(format!("Model: as the certificate states it ({sizes})"));
        table
    }
}
