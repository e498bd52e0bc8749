//! A trace as tables and as JSON.

use std::io::{self, Write};

use itertools::chain;
use serde::Serialize;

use super::{HorizonMode, Step, Trace};
use crate::information::{Provenance, Verdict};
use crate::model::Model;
use crate::number::Value;
use crate::output::{Cell, Table, TableFormat, action_headings, action_values, belief_headings, belief_values, title};
use crate::solver::{Blind, Stop};

impl Trace {
    /// A row for each step.
    pub fn table(&self, model: &Model) -> Table {
        let (counting, simulated) = (self.mode == HorizonMode::Countdown, self.seed.is_some());
        let headings = chain!(
            ["t".into()],
            counting.then(|| "horizon".into()),
            simulated.then(|| "state".into()),
            ["entropy".into(), Cell::symbol("V", Blind::NEVER)],
            ["V", "EVPO"].map(|name| Cell::symbol(name, Blind::Forever)),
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
            ["taken", "label", "loss", "observation", "action"].map(Cell::from),
            action_headings(blind),
            ["standing", "verdict"].map(Cell::from),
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
                table.push(chain!(
                    shared.iter().cloned(),
                    [model.actions().name(action.action).into()],
                    action_values(action),
                    [action.standing.name().into(), action.verdict.map(Verdict::name).into()],
                ));
            }
        }
        table
    }

    /// Writes a table for each step and then one of the whole episode or, as CSV, a row for each step and action.
    pub fn write(
        &self,
        model: &Model,
        provenance: &Provenance,
        format: TableFormat,
        mut out: impl Write,
    ) -> io::Result<()> {
        if format == TableFormat::Csv {
            return self.data(model).with_provenance(provenance).write(format, out);
        }
        for (t, step) in self.steps.iter().enumerate() {
            let (action, seen) = (model.actions().name(step.action), step.seen(model));
            let seen = seen.map_or_default(|seen| format!(", then sees {seen}"));
            let (horizon, label) = (step.solution.horizon, step.label());
            let title = format!("t = {t}, horizon {horizon}: takes {action} ({label}){seen}");
            let mut table = step.solution.table(model).titled(title);
            table.note(Cell::Phrase(vec!["Entropy: ".into(), Cell::Approximate(step.entropy()), " nats".into()]));
            table.write(format, &mut out)?;
            writeln!(out, "\n")?;
        }
        let mode = if self.mode == HorizonMode::Countdown { "counting down" } else { "receding horizon" };
        let course = self.seed.map_or("recorded history".to_owned(), |seed| format!("seed {seed}"));
        let title =
            Cell::Phrase(vec![title(model, self.steps[0].solution.horizon), format!(": {mode}, {course}").into()]);
        self.table(model).titled(title).with_provenance(provenance).write(format, out)
    }

    /// The JSON object, with the model's names. [`Provenance::document`] makes it a whole document.
    pub fn json<'a>(&'a self, model: &'a Model) -> impl Serialize {
        #[derive(Serialize)]
        struct TraceJson<S> {
            mode: HorizonMode,
            seed: Option<String>,
            steps: Vec<S>,
            stop: Option<Stop>,
        }
        let steps = self.steps.iter().enumerate().map(|(t, step)| step.json(t, model)).collect();
        TraceJson { mode: self.mode, seed: self.seed.map(|seed| seed.to_string()), steps, stop: self.stop }
    }
}

impl Step {
    fn seen<'m>(&self, model: &'m Model) -> Option<&'m str> {
        self.observation.map(|observation| model.observations().name(observation))
    }

    fn json<'a>(&'a self, t: usize, model: &'a Model) -> impl Serialize {
        #[derive(Serialize)]
        struct Approximate {
            approximate: f64,
        }
        #[derive(Serialize)]
        struct StepJson<'a, S> {
            t: usize,
            state: Option<&'a str>,
            action: &'a str,
            label: &'static str,
            loss: &'a Value,
            observation: Option<&'a str>,
            entropy: Approximate,
            #[serde(flatten)]
            solution: S,
        }
        StepJson {
            t,
            state: self.state.map(|state| model.states().name(state)),
            action: model.actions().name(self.action),
            label: self.label().name(),
            loss: &self.loss,
            observation: self.seen(model),
            entropy: Approximate { approximate: self.entropy() },
            solution: self.solution.json(model),
        }
    }
}
