//! The tables of an episode.

use std::io::{self, Write};

use itertools::chain;

use super::solution::{action_record, action_record_headings, belief_headings, belief_values, title};
use super::{Cell, Format, Table, TableFormat, documents, phrase};
use crate::model::Model;
use crate::query::Query;
use crate::solver::Blind;
use crate::trace::{HorizonMode, Step, Trace};

impl Trace {
    /// A row for each step.
    pub fn table(&self, model: &Model) -> Table {
        let (counting, simulated) = (self.mode == HorizonMode::Countdown, self.seed.is_some());
        let headings = chain!(
            ["t".into()],
            counting.then(|| "horizon".into()),
            simulated.then(|| "state".into()),
            ["entropy".into(), Cell::Symbol("V", Blind::NEVER)],
            ["V", "EVPO"].map(|name| Cell::Symbol(name, Blind::Forever)),
            ["action", "label", "loss", "observation"].map(Cell::from),
        );
        let mut table = Table::new(headings);
        for (t, step) in self.steps.iter().enumerate() {
            table.push(chain!(
                [Cell::from(t)],
                counting.then(|| step.solution.horizon.into()),
                step.state.map(|state| model.states().name(state).into()),
                [Cell::Approximate(step.entropy()), (&step.solution.v).into(), step.v_forever().into()],
                [step.evpo().into(), model.actions().name(step.action).into(), step.label().to_string().into()],
                [(&step.loss).into(), step.seen(model).into()],
            ));
        }
        table.note("Entropy is in nats, and approximate. The loss is what the action gives up against the best one.");
        table
    }

    /// A row for each step and action, with every number in a cell.
    pub(crate) fn data(&self, model: &Model) -> Table {
        let blind = &self.steps[0].solution.blind;
        let mut table = Table::new(chain!(
            ["t", "horizon", "state", "belief", "entropy"].map(Cell::from),
            belief_headings(blind),
            ["taken", "label", "loss", "observation"].map(Cell::from),
            action_record_headings(blind),
        ));
        for (t, step) in self.steps.iter().enumerate() {
            let shared: Vec<Cell> = chain!(
                [t.into(), step.solution.horizon.into(), step.state.map(|state| model.states().name(state)).into()],
                [model.belief_text(&step.solution.belief).into(), Cell::Approximate(step.entropy())],
                belief_values(&step.solution),
                [model.actions().name(step.action).into(), step.label().name().into(), (&step.loss).into()],
                [step.seen(model).into()],
            )
            .collect();
            for action in &step.solution.actions {
                table.push(chain!(shared.iter().cloned(), action_record(model, action)));
            }
        }
        table
    }

    /// Writes a table for each step and then one of the whole episode or, as CSV, a row for each step and action.
    pub fn write(&self, query: &Query, format: Format, mut out: impl Write) -> io::Result<()> {
        let Query { model, provenance, .. } = query;
        let format = match format {
            Format::Table(csv @ TableFormat::Csv) => {
                return self.data(model).citing(provenance.lines()).write(csv, out);
            }
            Format::Table(format) => format,
            json => return json.write_json(documents::trace(self, model), query, out),
        };
        for (t, step) in self.steps.iter().enumerate() {
            let (action, seen) = (model.actions().name(step.action), step.seen(model));
            let seen = seen.map_or_default(|seen| format!(", then sees {seen}"));
            let (horizon, label) = (step.solution.horizon, step.label());
            let title = format!("t = {t}, horizon {horizon}: takes {action} ({label}){seen}");
            let mut table = step.solution.table(model).titled(title);
            table.note(phrase!("Entropy: ", Cell::Approximate(step.entropy()), " nats"));
            table.write(format, &mut out)?;
            writeln!(out, "\n")?;
        }
        let mode = if self.mode == HorizonMode::Countdown { "counting down" } else { "receding horizon" };
        let course = self.seed.map_or("recorded history".to_owned(), |seed| format!("seed {seed}"));
        let title = phrase!(title(model, self.steps[0].solution.horizon), format!(": {mode}, {course}"));
        self.table(model).titled(title).citing(provenance.lines()).write(format, out)
    }
}

impl Step {
    fn seen<'m>(&self, model: &'m Model) -> Option<&'m str> {
        self.observation.map(|observation| model.observations().name(observation))
    }
}
