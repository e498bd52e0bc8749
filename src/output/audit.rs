//! The tables of an audit.

use std::io::{self, Write};

use itertools::chain;

use super::solution::title;
use super::{Cell, Format, Table, TableFormat, documents, phrase};
use crate::audit::{Audit, Check, Decision, DecisionLoss, Place, Quantity, ValueError};
use crate::budget::Stop;
use crate::model::{History, Model};
use crate::number::{Rational, Value};
use crate::query::Query;
use crate::solver::Blind;

/// An audit, and what to say about it.
pub struct AuditOutput<'a> {
    /// The audit.
    pub audit: &'a Audit,
    /// Adds whether the audit is within this.
    pub tolerance: Option<&'a Rational>,
    /// Lists every decision: in a table, in place of the figures.
    pub decisions: bool,
}

impl AuditOutput<'_> {
    /// Writes the table or the JSON.
    pub fn write(&self, query: &Query, format: Format, out: impl Write) -> io::Result<()> {
        let (&Self { audit, tolerance, decisions }, model) = (self, &*query.model);
        let Format::Table(format) = format else {
            return format.write_json(documents::audit(audit, tolerance, decisions, model), query, out);
        };
        let mut table = if decisions { audit.decision_table(model) } else { audit.table(model) };
        if let Some(outcome) = self.outcome().filter(|_| !decisions) {
            table.note(outcome);
        }
        table.citing(query.provenance.lines()).write(format, out)
    }

    /// The sentences that `format` has no place for.
    pub fn remarks_left_out(&self, format: Format) -> impl Iterator<Item = String> {
        let left_out = matches!(format, Format::Table(table) if table == TableFormat::Csv || self.decisions);
        self.audit.remarks().chain(self.outcome()).filter(move |_| left_out)
    }

    fn outcome(&self) -> Option<String> {
        let tolerance = self.tolerance?;
        Some(match self.audit.check(tolerance) {
            Check::Pass => format!("PASS: nothing exceeds the tolerance of {tolerance}."),
            Check::Fail => format!("FAIL: the tolerance of {tolerance} is exceeded."),
            Check::Undecided => {
                let cause = if self.audit.stop == Some(Stop::Precision) { "the precision" } else { "a limit" };
                format!("UNDECIDED: {cause} left open whether the tolerance of {tolerance} is exceeded.")
            }
        })
    }
}

impl Audit {
    /// A row for each figure, with the worst cases, the hints and the notes below.
    pub fn table(&self, model: &Model) -> Table {
        let mut table = Table::new(["measure", "value"]).titled(phrase!("Audit on ", title(model, self.horizon)));
        let mut row = |measure: Cell, value: Option<&Value>| {
            value.into_iter().for_each(|value| table.push([measure.clone(), value.into()]));
        };
        row("optimal value".into(), Some(&self.optimal_value));
        row("policy value".into(), self.policy_value.as_ref());
        row("regret".into(), self.regret.as_ref());
        let at_least = self.is_partial.then_some(" (at least)");
        row(phrase!("worst decision loss", at_least), self.decision_loss.as_ref().map(|loss| &loss.worst));
        row("mean decision loss".into(), self.decision_loss.as_ref().map(|loss| &loss.mean));
        for error in &self.value_errors {
            row(phrase!("worst ", symbol(error.quantity), " error", at_least), Some(&error.worst));
            row(phrase!("mean ", symbol(error.quantity), " error"), Some(&error.mean));
        }
        if let Some(infinite) = &self.infinite_horizon {
            row("infinite-horizon optimum".into(), Some(&infinite.optimal_value));
            row("infinite-horizon estimate".into(), Some(&infinite.estimate));
            row("infinite-horizon error".into(), Some(&infinite.error));
        }
        table.push([Cell::from("beliefs audited"), self.beliefs_audited.into()]);
        if self.beliefs_answered > self.beliefs_audited {
            table.push([Cell::from("beliefs not audited"), (self.beliefs_answered - self.beliefs_audited).into()]);
        }
        self.decision_loss.iter().for_each(|loss| table.note(worst_decision(loss, self.is_partial, model)));
        let inexact = self.value_errors.iter().filter(|error| !error.worst.lower.is_zero());
        inexact.for_each(|error| table.note(worst_estimate(error, model)));
        self.remarks().for_each(|remark| table.note(remark));
        table
    }

    /// Whether the audit is partial, then the hints and the notes, as sentences.
    fn remarks(&self) -> impl Iterator<Item = String> {
        let partial = self.is_partial.then(|| {
            let beliefs = if self.beliefs_audited == 1 { "belief was" } else { "beliefs were" };
            format!(
                "Only {} {beliefs} audited before a limit. The worst figures are at least those shown, and the means \
                 cover those beliefs alone.",
                self.beliefs_audited
            )
        });
        chain!(partial, self.hints.iter().map(ToString::to_string), self.notes.iter().cloned())
    }

    /// A row for each decision.
    fn decision_table(&self, model: &Model) -> Table {
        let mut table = Table::new(["steps_left", "history", "belief", "chosen", "best", "loss"])
            .titled(phrase!("Decisions on ", title(model, self.horizon)));
        let abridged = |history: History| Cell::Abridged([history.to_text(model), history.abridged(model)].into());
        for decision @ Decision { place, .. } in self.decision_loss.iter().flat_map(|loss| &loss.decisions) {
            table.push([
                place.steps_left.into(),
                place.history().map(abridged).into(),
                model.belief_text(&place.belief).into(),
                chosen(decision, model),
                model.actions().name(decision.best).into(),
                Cell::from(&decision.loss),
            ]);
        }
        table
    }
}

fn symbol(quantity: Quantity) -> Cell {
    match quantity {
        Quantity::V => Cell::Symbol("V", Blind::NEVER),
        Quantity::Q(blind) => Cell::Symbol("Q", blind),
        Quantity::Eqpo(blind) => Cell::Symbol("EQPO", blind),
    }
}

fn chosen(decision: &Decision, model: &Model) -> Cell {
    let name = |action| model.actions().name(action);
    match decision.chosen.weights() {
        [(action, _)] => name(*action).into(),
        _ => Cell::joined(decision.chosen.masses().map(|(a, p)| phrase!(name(a), "=", Value::point(p))), ", "),
    }
}

fn whereabouts(place: &Place, model: &Model) -> Cell {
    match place.history() {
        Some(history) if !history.0.is_empty() => phrase!(place.describe(model), ", at ", place.belief.summary(model)),
        _ => place.describe(model).into(),
    }
}

fn worst_decision(loss: &DecisionLoss, is_partial: bool, model: &Model) -> Cell {
    if loss.suboptimal == 0 {
        let is_proved = loss.worst.is_exact() && !is_partial;
        return if is_proved { "Every choice is optimal." } else { "No choice is proved wrong." }.into();
    }
    let worst = loss.worst_at();
    phrase!(
        format!("Choices that lose value: {} of {}. The worst is ", loss.suboptimal, loss.decisions.len()),
        chosen(worst, model),
        format!(" instead of {}, ", model.actions().name(worst.best)),
        whereabouts(&worst.place, model),
        "."
    )
}

fn worst_estimate(error: &ValueError, model: &Model) -> Cell {
    let at = &error.worst_at;
    let action = at.action.map(|action| format!("({})", model.actions().name(action)));
    let (quantity, place) = (symbol(error.quantity), whereabouts(&at.place, model));
    phrase!("The worst estimate of ", quantity, action, " is ", &at.estimate, " for ", &at.truth, ", ", place, ".")
}
