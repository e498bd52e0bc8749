//! The table of one solution.

use std::io::{self, Write};

use itertools::{Itertools, chain};

use super::{Cell, Table, TableFormat};
use crate::information::{ActionSolution, CaseSolutions, Provenance, Solution, Standing, Verdict};
use crate::model::{Belief, Model, Sense};
use crate::number::Value;
use crate::solver::Blind;

impl Solution {
    /// A row for each action, with the belief, V, EVPO and the verdicts as notes.
    pub fn table(&self, model: &Model) -> Table {
        let headings = chain!([Cell::from("action")], action_headings(&self.blind), ["verdict".into()]);
        let mut table = Table::new(headings).titled(title(model, self.horizon));
        for action in &self.actions {
            let verdict = match (action.standing, action.verdict) {
                (Standing::Suboptimal, _) => Cell::Empty,
                (Standing::PossiblyOptimal, _) => "possibly optimal".into(),
                (Standing::Optimal, None) => "optimal".into(),
                (Standing::Optimal, Some(verdict)) => format!("optimal: {verdict}").into(),
            };
            table.push(chain!([model.actions().name(action.action).into()], action_values(action), [verdict]));
        }
        table.note(Cell::Phrase(vec!["Belief: ".into(), self.belief.summary(model)]));
        table.note(equations(belief_headings(&self.blind), belief_values(self)));
        self.conclusions(model).into_iter().for_each(|sentence| table.note(sentence));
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
    pub fn write(
        &self,
        model: &Model,
        provenance: &Provenance,
        format: TableFormat,
        mut out: impl Write,
    ) -> io::Result<()> {
        let last = match (format, self.only()) {
            (TableFormat::Csv, _) => self.data(model),
            (_, Some(solution)) => solution.table(model),
            (_, None) => {
                for (case, solution) in &self.cases {
                    let case = format!(", having seen {}", case.name.as_deref().unwrap_or_default());
                    let title = Cell::Phrase(vec![title(model, solution.horizon), case.into()]);
                    solution.table(model).titled(title).write(format, &mut out)?;
                    writeln!(out)?;
                }
                self.means(model)
            }
        };
        last.with_provenance(provenance).write(format, out)
    }

    fn means(&self, model: &Model) -> Table {
        let Solution { horizon, blind, .. } = self.first();
        let mut table = Table::new(chain!(["case", "probability"].map(Cell::from), belief_headings(blind)))
            .titled(Cell::Phrase(vec![title(model, *horizon), ", over all cases".into()]));
        for (case, solution) in &self.cases {
            table.push(chain!(
                [case.name.clone().into(), Value::from(&case.probability).into()],
                belief_values(solution)
            ));
        }
        let means = chain!([self.v()], self.v_blind(), self.evpo()).map(Cell::from);
        table.note(Cell::Phrase(vec!["Weighted means: ".into(), equations(belief_headings(blind), means)]));
        table
    }

    /// Every number in a cell, since CSV has no notes.
    fn data(&self, model: &Model) -> Table {
        let blind = &self.first().blind;
        let case_columns = if self.only().is_some() { 0 } else { 2 };
        let mut table = Table::new(chain!(
            ["case", "probability"].map(Cell::from).into_iter().take(case_columns),
            ["action".into()],
            action_headings(blind),
            ["standing", "verdict", "horizon"].map(Cell::from),
            belief_headings(blind),
        ));
        for (case, solution) in &self.cases {
            for action in &solution.actions {
                table.push(chain!(
                    [case.name.clone().into(), Value::from(&case.probability).into()].into_iter().take(case_columns),
                    [model.actions().name(action.action).into()],
                    action_values(action),
                    [action.standing.name().into(), action.verdict.map(Verdict::name).into(), solution.horizon.into()],
                    belief_values(solution),
                ));
            }
        }
        table
    }
}

impl Belief {
    /// `state=probability` for the first few possible states.
    pub(crate) fn summary(&self, model: &Model) -> Cell {
        const SHOWN: usize = 6;
        let entry = |(state, mass)| {
            Cell::Phrase(vec![format!("{}=", model.states().name(state)).into(), Value::point(mass).into()])
        };
        let states = self.weights().len();
        let rest = (states > SHOWN).then(|| format!("… ({states} states)").into());
        Cell::joined(self.masses().take(if rest.is_some() { SHOWN / 2 } else { SHOWN }).map(entry).chain(rest), ", ")
    }
}

pub(crate) fn title(model: &Model, horizon: usize) -> Cell {
    let costs = if model.sense() == Sense::Cost { ", in costs (less is better)" } else { "" };
    let discount = Value::point(model.exact_discount().clone());
    Cell::Phrase(vec![format!("{}, horizon {horizon}, discount ", model.name()).into(), discount.into(), costs.into()])
}

/// `name = value`, for each pair.
fn equations(names: impl Iterator<Item = Cell>, values: impl Iterator<Item = Cell>) -> Cell {
    Cell::joined(names.zip(values).map(|(name, value)| Cell::Phrase(vec![name, " = ".into(), value])), ", ")
}

fn headings(value: &'static str, loss: &'static str, blind: &[Blind]) -> impl Iterator<Item = Cell> {
    let symbols = |name| blind.iter().map(move |k| Cell::symbol(name, *k));
    chain!([Cell::symbol(value, Blind::NEVER)], symbols(value), symbols(loss))
}

/// Q, each Q^k, and each EQPO^k.
pub(crate) fn action_headings(blind: &[Blind]) -> impl Iterator<Item = Cell> {
    headings("Q", "EQPO", blind)
}

pub(crate) fn action_values(action: &ActionSolution) -> impl Iterator<Item = Cell> {
    chain!([&action.q], &action.q_blind, &action.eqpo).map(Cell::from)
}

/// V, each V^k, and each EVPO^k.
pub(crate) fn belief_headings(blind: &[Blind]) -> impl Iterator<Item = Cell> {
    headings("V", "EVPO", blind)
}

pub(crate) fn belief_values(solution: &Solution) -> impl Iterator<Item = Cell> {
    chain!([&solution.v], &solution.v_blind, &solution.evpo).map(Cell::from)
}
