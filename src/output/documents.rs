//! The JSON form of every result, which outside scripts rely on. Fields may be added without a new version.
#![expect(non_camel_case_types, reason = "`object!` names a type parameter after each field")]

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;
use serde_json::value::to_raw_value;

use super::Format;
use super::json::{Array, Map, Text, object};
use crate::audit::{Audit, Decision, Place, ValueError};
use crate::information::{CaseSolutions, Description, Provenance, Reached, Solution};
use crate::model::{Belief, Distribution, Index, Model, Names, Sense};
use crate::number::Rational;
use crate::query::Query;
use crate::solver::Blind;
use crate::trace::Trace;
use crate::verify::Verified;

const FORMAT_VERSION: u32 = 1;

impl Format {
    /// Writes the JSON document of a result, whose fields are `body`.
    pub(super) fn write_json(self, body: impl Serialize, query: &Query, out: impl Write) -> io::Result<()> {
        self.write_document(document(body, Some(&query.provenance)), out)
    }

    pub(super) fn write_document(self, document: impl Serialize, mut out: impl Write) -> io::Result<()> {
        if self == Self::CompactJson {
            return Ok(serde_json::to_writer(out, &document)?);
        }
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }
}

/// A result's fields, with the format version before them and the provenance after.
pub(super) fn document(body: impl Serialize, provenance: Option<&Provenance>) -> impl Serialize {
    object! { format_version: FORMAT_VERSION, #[serde(flatten)] body: body, provenance: provenance.map(origin) }
}

fn origin(Provenance { model, repairs, command }: &Provenance) -> impl Serialize {
    object! {
        evpo_version: Provenance::EVPO_VERSION,
        model: model.name(),
        parameters: Map(|| model.parameters().iter().cloned()),
        model_hash: model.hash(),
        values: model.sense().name(),
        discount: Text(model.exact_discount()),
        repairs: repairs,
        notes: model.notes(),
        #[serde(flatten)] cited: command.as_ref().map(|command| object! { command: command }),
    }
}

/// The probability of each possible item, by name.
fn chances<I: Index>(names: &Names<I>, distribution: &Distribution<I>) -> impl Serialize {
    Map(|| distribution.masses().map(|(item, mass)| (names.name(item), Text(mass))))
}

fn by_blindness<V: Serialize>(blind: &[Blind], values: impl IntoIterator<Item = V> + Clone) -> impl Serialize {
    Map(move || blind.iter().map(Text).zip(values.clone()))
}

pub(super) fn solution(solution: &Solution, model: &Model) -> impl Serialize {
    let (blind, name) = (&solution.blind, |action| model.actions().name(action));
    object! {
        horizon: solution.horizon,
        belief: chances(model.states(), &solution.belief),
        v: &solution.v,
        v_blind: by_blindness(blind, &solution.v_blind),
        evpo: by_blindness(blind, &solution.evpo),
        optimal: Array(move || solution.optimal().map(name)),
        possibly_optimal: Array(move || solution.possibly_optimal().map(name)),
        actions: Array(move || solution.actions.iter().map(move |action| object! {
            name: name(action.action),
            q: &action.q,
            q_blind: by_blindness(blind, &action.q_blind),
            eqpo: by_blindness(blind, &action.eqpo),
            verdict: action.verdict,
        })),
        stop: solution.stop,
    }
}

/// The means over several start cases, and each case.
pub(super) fn cases(solutions: &CaseSolutions, model: &Model) -> impl Serialize {
    let Solution { horizon, blind, .. } = solutions.first();
    object! {
        horizon: horizon,
        belief: chances(model.states(), &solutions.belief),
        v: solutions.v(),
        v_blind: by_blindness(blind, solutions.v_blind()),
        evpo: by_blindness(blind, solutions.evpo()),
        cases: Array(|| solutions.cases.iter().map(|(case, solved)| object! {
            case: &case.name,
            probability: Text(&case.probability),
            #[serde(flatten)] solution: solution(solved, model),
        })),
        stop: solutions.stop(),
    }
}

/// A row of an enumeration. It names its start case only if there are several.
pub(super) fn row<'a>(reached: &'a Reached, solved: &Solution, model: &'a Model) -> impl Serialize {
    object! {
        #[serde(flatten)] start: reached.case.as_ref().map(|case| object! { case: case }),
        history: Array(|| reached.history.names(model)),
        #[serde(flatten)] solution: solution(solved, model),
    }
}

pub(super) fn description(description: &Description, belief: &Belief, model: &Model) -> impl Serialize {
    object! { #[serde(flatten)] description: description, belief: chances(model.states(), belief) }
}

pub(super) fn trace(trace: &Trace, model: &Model) -> impl Serialize {
    object! {
        mode: trace.mode,
        seed: trace.seed.map(Text),
        steps: Array(|| trace.steps.iter().enumerate().map(|(t, step)| object! {
            t: t,
            state: step.state.map(|state| model.states().name(state)),
            action: model.actions().name(step.action),
            label: step.label().name(),
            loss: &step.loss,
            observation: step.observation.map(|seen| model.observations().name(seen)),
            entropy: object! { approximate: step.entropy() },
            #[serde(flatten)] solution: solution(&step.solution, model),
        })),
        stop: trace.stop,
    }
}

/// Whatever the solver does not define is left out.
pub(super) fn audit(audit: &Audit, tolerance: Option<&Rational>, decisions: bool, model: &Model) -> impl Serialize {
    // Written out beforehand, a decision takes one line even in an indented document.
    let each_decision = || {
        let all = audit.decision_loss.iter().flat_map(|loss| &loss.decisions);
        all.map(|one| to_raw_value(&decision(one, model)).ok())
    };
    object! {
        horizon: audit.horizon,
        optimal_value: &audit.optimal_value,
        #[serde(flatten)] policy: audit.regret.as_ref().map(|regret| object! {
            policy_value: &audit.policy_value,
            regret: regret,
        }),
        beliefs_answered: audit.beliefs_answered,
        beliefs_audited: audit.beliefs_audited,
        partial: audit.is_partial,
        #[serde(flatten)] choices: audit.decision_loss.as_ref().map(|loss| object! {
            decision_loss: object! {
                worst: &loss.worst,
                mean: &loss.mean,
                beliefs: loss.decisions.len(),
                suboptimal: loss.suboptimal,
                worst_at: decision(loss.worst_at(), model),
            },
        }),
        value_error: Map(|| audit.value_errors.iter().map(|error| (Text(error.quantity), value_error(error, model)))),
        #[serde(flatten)] side: audit.infinite_horizon.as_ref().map(|checked| object! { infinite_horizon: checked }),
        hints: Array(|| audit.hints.iter().map(|hint| object! { kind: hint, message: Text(hint) })),
        notes: &audit.notes,
        stop: audit.stop,
        #[serde(flatten)] check: tolerance.map(|most| object! { tolerance: Text(most), check: audit.check(most) }),
        #[serde(flatten)] list: decisions.then_some(object! { decisions: Array(each_decision) }),
    }
}

fn decision(decision: &Decision, model: &Model) -> impl Serialize {
    object! {
        #[serde(flatten)] place: place(&decision.place, model),
        chosen: chances(model.actions(), &decision.chosen),
        best: model.actions().name(decision.best),
        loss: &decision.loss,
    }
}

fn value_error(error: &ValueError, model: &Model) -> impl Serialize {
    let worst_at = object! {
        #[serde(flatten)] place: place(&error.worst_at.place, model),
        action: error.worst_at.action.map(|action| model.actions().name(action)),
        estimate: &error.worst_at.estimate,
        truth: &error.worst_at.truth,
    };
    object! { worst: &error.worst, mean: &error.mean, beliefs: error.beliefs, worst_at: worst_at }
}

fn place(place: &Place, model: &Model) -> impl Serialize {
    object! {
        belief: chances(model.states(), &place.belief),
        steps_left: place.steps_left,
        history: place.history().map(|history| json!(history.names(model).collect_vec())),
        line: place.line,
    }
}

/// A certificate's claims, under the field names of a solution.
pub(super) fn claims(verified: &Verified) -> impl Serialize {
    let model = &verified.proved.model;
    let columns = verified.blind().filter_map(|k| Some((k, verified.q(k)?))).collect_vec();
    let actions = model.actions.iter().enumerate().map(|(action, name)| {
        let mut q_blind = serde_json::Map::from_iter(columns.iter().map(|(k, q)| (k.to_string(), json!(q[action]))));
        object! { name: name, q: q_blind.shift_remove("0"), q_blind: q_blind }
    });
    object! {
        horizon: verified.horizon(),
        sense: if model.costs { Sense::Cost } else { Sense::Reward }.name(),
        discount: Text(&model.discount),
        belief: Map(|| verified.belief()),
        actions: actions.collect_vec(),
    }
}
