//! The table that describes a model.

use std::io::{self, Write};

use super::{Cell, Format, Table, documents, phrase};
use crate::information::{Description, Observability};
use crate::number::Value;
use crate::query::Query;

impl Description {
    /// Writes a row for each figure, or the JSON. It must be the description of the query's start belief.
    pub fn write(&self, query: &Query, format: Format, out: impl Write) -> io::Result<()> {
        match format {
            Format::Table(format) => self.table(query).write(format, out),
            json => json.write_json(documents::description(self, &query.start, &query.model), query, out),
        }
    }

    fn table(&self, Query { model, start, provenance, .. }: &Query) -> Table {
        let mut table = Table::new(["quantity", "value", "meaning"]).titled(model.name()).citing(provenance.lines());
        let mut row = |name: &str, value: Cell, meaning: &str| table.push([name.into(), value, meaning.into()]);
        row("states", self.states.into(), "");
        row("actions", self.actions.into(), "");
        row("observations", self.observations.into(), "");
        row("transition entries", self.transition_entries.into(), "probabilities in T that are not zero");
        row("observation entries", self.observation_entries.into(), "probabilities in Z that are not zero");
        row("values", model.sense().name().into(), "");
        row("discount", Value::point(model.exact_discount().clone()).into(), "");
        row("repaired rows", provenance.repairs.rows().into(), "rounded rows that did not sum to exactly 1");
        let change = Value::point(provenance.repairs.largest_change.clone());
        row("largest repair", change.into(), "the most that a probability moved");

        let one_stage = &self.one_stage;
        let defined = |meaning| if one_stage.ev_po.is_some() { meaning } else { "undefined: Z depends on the action" };
        row("EV", (&one_stage.ev).into(), "one decision on the belief alone");
        row("EV|PI", (&one_stage.ev_pi).into(), "one decision, having seen the state");
        row("EVPI", (&one_stage.evpi).into(), "what seeing the state is worth");
        row("EV|PO", one_stage.ev_po.as_ref().into(), defined("one decision, having seen an observation"));
        row("one-stage EVPO", one_stage.evpo.as_ref().into(), defined("what that observation is worth"));
        if let Some((horizon, value)) = self.horizon.zip(self.ev_pi_over_horizon.as_ref()) {
            row(&format!("EV|PI at horizon {horizon}"), value.into(), "every decision, having seen the state");
        }

        let Observability { ranks, revealing_steps, counts_pairs, stop } = &self.observability;
        let unit = if *counts_pairs { "action-observation pair" } else { "observation" };
        for (rank, m) in ranks.iter().zip(1..) {
            let meaning = format!("of the likelihoods of {m} {unit}{}", if m == 1 { "" } else { "s" });
            row(&format!("rank at m = {m}"), (*rank).into(), &meaning);
        }
        let (least, meaning) = match (revealing_steps, stop) {
            (Some(m), _) => ((*m).into(), format!("the model is {m}-step weakly revealing")),
            (None, None) => ("none".into(), "the rank grows no further, so no m is weakly revealing".to_owned()),
            (None, Some(_)) => ("unknown".into(), "a limit was reached first".to_owned()),
        };
        row("least m of full rank", least, &meaning);
        table.note(phrase!("Belief: ", start.summary(model)));
        table
    }
}
