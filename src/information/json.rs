//! The JSON form of solutions, which outside scripts rely on. Fields may be added without a new version.

use std::fmt::Display;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{ActionSolution, CaseSolutions, Provenance, Reached, Solution};
use crate::model::{Belief, Model};
use crate::number::Value;
use crate::solver::Blind;

/// The `format_version` of the JSON that the commands print.
pub const FORMAT_VERSION: u32 = 1;

#[derive(serde::Serialize)]
struct Document<'a, T> {
    format_version: u32,
    #[serde(flatten)]
    body: T,
    provenance: &'a Provenance,
}

impl Provenance {
    /// A result's JSON object, with the format version before its fields and the provenance after them.
    pub fn document<T: Serialize>(&self, body: T) -> impl Serialize {
        Document { format_version: FORMAT_VERSION, body, provenance: self }
    }
}

impl Solution {
    /// The JSON object, with the model's names. [`Provenance::document`] makes it a whole document.
    pub fn json<'a>(&'a self, model: &'a Model) -> impl Serialize {
        SolutionJson { solution: self, model }
    }
}

impl CaseSolutions {
    /// The only case's JSON object, or else an object with the means and a list of `cases`.
    pub fn json<'a>(&'a self, model: &'a Model) -> impl Serialize {
        CasesJson { solutions: self, model }
    }
}

impl Reached {
    /// The JSON object of the `solution` here, with the history, and the start case if there are several.
    pub fn json<'a>(&'a self, solution: &'a Solution, model: &'a Model) -> impl Serialize {
        #[derive(serde::Serialize)]
        struct Row<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            case: Option<&'a str>,
            history: Vec<(&'a str, &'a str)>,
            #[serde(flatten)]
            solution: SolutionJson<'a>,
        }
        let history = self.history.names(model).collect();
        Row { case: self.case.as_deref(), history, solution: SolutionJson { solution, model } }
    }
}

impl Belief {
    /// The JSON object from the name of each possible state to its probability, as a string.
    pub fn json<'a>(&'a self, model: &'a Model) -> impl Serialize {
        struct BeliefJson<'a>(&'a Belief, &'a Model);
        impl Serialize for BeliefJson<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.masses().map(|(state, mass)| (self.1.states().name(state), Text(mass))))
            }
        }
        BeliefJson(self, model)
    }
}

struct SolutionJson<'a> {
    solution: &'a Solution,
    model: &'a Model,
}

impl Serialize for SolutionJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { solution, model } = *self;
        let name = |action| model.actions().name(action);
        let actions = solution.actions.iter().map(|action| ActionJson { action, blind: &solution.blind, model });
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("horizon", &solution.horizon)?;
        fields.serialize_entry("belief", &solution.belief.json(model))?;
        fields.serialize_entry("v", &solution.v)?;
        fields.serialize_entry("v_blind", &by_blindness(&solution.blind, &solution.v_blind))?;
        fields.serialize_entry("evpo", &by_blindness(&solution.blind, &solution.evpo))?;
        fields.serialize_entry("optimal", &Array(solution.optimal().map(name)))?;
        fields.serialize_entry("possibly_optimal", &Array(solution.possibly_optimal().map(name)))?;
        fields.serialize_entry("actions", &Array(actions))?;
        fields.serialize_entry("stop", &solution.stop)?;
        fields.end()
    }
}

struct ActionJson<'a> {
    action: &'a ActionSolution,
    blind: &'a [Blind],
    model: &'a Model,
}

impl Serialize for ActionJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { action, blind, model } = *self;
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("name", model.actions().name(action.action))?;
        fields.serialize_entry("q", &action.q)?;
        fields.serialize_entry("q_blind", &by_blindness(blind, &action.q_blind))?;
        fields.serialize_entry("eqpo", &by_blindness(blind, &action.eqpo))?;
        fields.serialize_entry("verdict", &action.verdict)?;
        fields.end()
    }
}

struct CasesJson<'a> {
    solutions: &'a CaseSolutions,
    model: &'a Model,
}

impl Serialize for CasesJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Case<'a> {
            case: Option<&'a str>,
            probability: Value,
            #[serde(flatten)]
            solution: SolutionJson<'a>,
        }
        let Self { solutions, model } = *self;
        if let Some(solution) = solutions.only() {
            return SolutionJson { solution, model }.serialize(serializer);
        }
        let cases = solutions.cases.iter().map(|(case, solution)| Case {
            case: case.name.as_deref(),
            probability: Value::from(&case.probability),
            solution: SolutionJson { solution, model },
        });
        let Solution { horizon, blind, .. } = solutions.first();
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("horizon", horizon)?;
        fields.serialize_entry("belief", &solutions.belief.json(model))?;
        fields.serialize_entry("v", &solutions.v())?;
        fields.serialize_entry("v_blind", &by_blindness(blind, &solutions.v_blind()))?;
        fields.serialize_entry("evpo", &by_blindness(blind, &solutions.evpo()))?;
        fields.serialize_entry("cases", &Array(cases))?;
        fields.serialize_entry("stop", &solutions.stop())?;
        fields.end()
    }
}

fn by_blindness<'a>(blind: &'a [Blind], values: &'a [Value]) -> impl Serialize {
    Object(blind.iter().map(Text).zip(values))
}

/// Serialises as the string that it displays as.
struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

struct Array<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Serialises pairs as an object.
pub(crate) struct Object<I>(pub I);

impl<I: Iterator<Item = (K, V)> + Clone, K: Serialize, V: Serialize> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}
