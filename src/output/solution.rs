//! The tables of one solution, and of several start cases.

use std::io::{self, Write};

use itertools::{Itertools, chain};

use super::{Cell, Format, Table, TableFormat, documents, phrase};
use crate::information::{ActionSolution, CaseSolutions, Solution, Standing, Verdict};
use crate::model::{Belief, Model, Sense, StartCase};
use crate::number::Value;
use crate::query::Query;
use crate::solver::{Blind, Horizon};

impl Solution {
    /// Writes its [`table`](Self::table), or its JSON.
    pub fn write(&self, query: &Query, format: Format, out: impl Write) -> io::Result<()> {
        match format {
            Format::Table(format) => self.table(&query.model).citing(query.provenance.lines()).write(format, out),
            json => json.write_json(documents::solution(self, &query.model), query, out),
        }
    }

    /// A row for each action, with the belief, V, EVPO and the verdicts as notes.
    pub fn table(&self, model: &Model) -> Table {
        let verdict = |action: &ActionSolution| match (action.standing, action.verdict) {
            (Standing::Suboptimal, _) => String::new(),
            (Standing::PossiblyOptimal, _) => "possibly optimal".into(),
            (Standing::Optimal, None) => "optimal".into(),
            (Standing::Optimal, Some(verdict)) => format!("optimal: {verdict}"),
        };
        let mut table = self.action_table(model, "verdict", verdict).titled(title(model, self.horizon));
        table.note(equations(belief_headings(&self.blind), belief_values(self)));
        self.conclusions(model).into_iter().for_each(|sentence| table.note(sentence));
        table
    }

    /// Each action's values and then a `remark` under `heading`, with the belief as a note.
    pub(crate) fn action_table(&self, model: &Model, heading: &str, remark: fn(&ActionSolution) -> String) -> Table {
        let mut table = Table::new(chain!(["action".into()], action_headings(&self.blind), [heading.into()]));
        for action in &self.actions {
            let name = model.actions().name(action.action);
            table.push(chain!([name.into()], action_values(action), [remark(action).into()]));
        }
        table.note(phrase!("Belief: ", self.belief.summary(model)));
        table
    }

    /// A sentence for each verdict that some optimal action has.
    fn conclusions(&self, model: &Model) -> Vec<String> {
        let sentence = |verdict: Option<Verdict>| {
            let actions = self.optimal().filter(|action| self.action(*action).verdict == verdict);
            let names = actions.map(|action| model.actions().name(action)).collect_vec();
            let (subject, it, its) = match names.split_last()? {
                (last, []) => (format!("{last} is"), "it", "its"),
                (last, others) => (format!("{} and {last} are", others.join(", ")), "they", "their"),
            };
            Some(match verdict? {
                Verdict::PurelyEpistemic => {
                    format!("{subject} purely epistemic: without observations {it} would have no lead.")
                }
                Verdict::PurelyPragmatic => {
                    format!("{subject} purely pragmatic: observations add nothing to {its} lead.")
                }
                Verdict::Mixed => format!("{subject} mixed: observations give part of {its} lead."),
                Verdict::Indifferent => "Every action is optimal.".to_owned(),
                Verdict::Undecided => format!("{subject} optimal; the enclosures are too wide to say why."),
            })
        };
        self.optimal().map(|action| self.action(action).verdict).unique().filter_map(sentence).collect()
    }
}

impl CaseSolutions {
    /// Writes a table for each case and then one of their means or, as CSV, a row for each case and action.
    pub fn write(&self, query: &Query, format: Format, mut out: impl Write) -> io::Result<()> {
        let Query { model, provenance, .. } = query;
        match (format, self.only()) {
            (Format::Table(csv @ TableFormat::Csv), _) => self.data(model).citing(provenance.lines()).write(csv, out),
            (_, Some(solution)) => solution.write(query, format, out),
            (Format::Table(format), None) => {
                for (case, solution) in &self.cases {
                    let title = phrase!(title(model, solution.horizon), ", having seen ", case.name.as_deref());
                    solution.table(model).titled(title).write(format, &mut out)?;
                    writeln!(out)?;
                }
                self.means(model).citing(provenance.lines()).write(format, out)
            }
            (json, None) => json.write_json(documents::cases(self, model), query, out),
        }
    }

    fn means(&self, model: &Model) -> Table {
        let Solution { horizon, blind, .. } = self.first();
        let mut table = Table::new(chain!(["case", "probability"].map(Cell::from), belief_headings(blind)))
            .titled(phrase!(title(model, *horizon), ", over all cases"));
        for (case, solution) in &self.cases {
            table.push(chain!(case_values(case), belief_values(solution)));
        }
        let means = chain!([self.v()], self.v_blind(), self.evpo()).map(Cell::from);
        table.note(phrase!("Weighted means: ", equations(belief_headings(blind), means)));
        table
    }

    /// Every number in a cell, since CSV has no notes.
    fn data(&self, model: &Model) -> Table {
        let blind = &self.first().blind;
        let case_columns = if self.only().is_some() { 0 } else { 2 };
        let mut table = Table::new(chain!(
            ["case", "probability"].map(Cell::from).into_iter().take(case_columns),
            action_record_headings(blind),
            ["horizon".into()],
            belief_headings(blind),
        ));
        for (case, solution) in &self.cases {
            for action in &solution.actions {
                table.push(chain!(
                    case_values(case).take(case_columns),
                    action_record(model, action),
                    [solution.horizon.into()],
                    belief_values(solution),
                ));
            }
        }
        table
    }
}

impl Belief {
    /// `state=probability` for the first few possible states.
    pub(super) fn summary(&self, model: &Model) -> Cell {
        const SHOWN: usize = 6;
        let entry = |(state, mass)| phrase!(format!("{}=", model.states().name(state)), Value::point(mass));
        let states = self.weights().len();
        let rest = (states > SHOWN).then(|| format!("… ({states} states)").into());
        Cell::joined(self.masses().take(if rest.is_some() { SHOWN / 2 } else { SHOWN }).map(entry).chain(rest), ", ")
    }
}

pub(super) fn title(model: &Model, horizon: Horizon) -> Cell {
    let costs = if model.sense() == Sense::Cost { ", in costs (less is better)" } else { "" };
    let discount = Value::point(model.exact_discount().clone());
    phrase!(format!("{}, horizon {horizon}, discount ", model.name()), discount, costs)
}

fn case_values(case: &StartCase) -> impl Iterator<Item = Cell> {
    [case.name.clone().into(), Value::from(&case.probability).into()].into_iter()
}

/// `name = value`, for each pair.
fn equations(names: impl Iterator<Item = Cell>, values: impl Iterator<Item = Cell>) -> Cell {
    Cell::joined(names.zip(values).map(|(name, value)| phrase!(name, " = ", value)), ", ")
}

fn headings(value: &'static str, loss: &'static str, blind: &[Blind]) -> impl Iterator<Item = Cell> {
    let symbols = |name| blind.iter().map(move |k| Cell::Symbol(name, *k));
    chain!([Cell::Symbol(value, Blind::NEVER)], symbols(value), symbols(loss))
}

/// Q, each Q^k, and each EQPO^k.
pub(super) fn action_headings(blind: &[Blind]) -> impl Iterator<Item = Cell> {
    headings("Q", "EQPO", blind)
}

pub(super) fn action_values(action: &ActionSolution) -> impl Iterator<Item = Cell> {
    chain!([&action.q], &action.q_blind, &action.eqpo).map(Cell::from)
}

/// The CSV columns that say everything about one action.
pub(super) fn action_record_headings(blind: &[Blind]) -> impl Iterator<Item = Cell> {
    chain!(["action".into()], action_headings(blind), ["standing", "verdict"].map(Cell::from))
}

pub(super) fn action_record(model: &Model, action: &ActionSolution) -> impl Iterator<Item = Cell> {
    let judged = [action.standing.name().into(), action.verdict.map(Verdict::name).into()];
    chain!([model.actions().name(action.action).into()], action_values(action), judged)
}

/// V, each V^k, and each EVPO^k.
pub(super) fn belief_headings(blind: &[Blind]) -> impl Iterator<Item = Cell> {
    headings("V", "EVPO", blind)
}

pub(super) fn belief_values(solution: &Solution) -> impl Iterator<Item = Cell> {
    chain!([&solution.v], &solution.v_blind, &solution.evpo).map(Cell::from)
}
