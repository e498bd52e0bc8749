//! What a solver says at one belief: a choice, estimates, or both.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde_json::value::RawValue;

use crate::error::{Error, Result, excerpt};
use crate::model::{Action, Distribution, Index, Key, Model, RowRule, Sense};
use crate::number::{Exact, Number};
use crate::solver::Blind;

/// Something that a solver may estimate. It displays as `v`, `q`, `q_1`, `q_inf`, `eqpo_inf` and so on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantity {
    /// The value of a belief.
    V,
    /// Q^k of an action.
    Q(Blind),
    /// EQPO^k of an action.
    Eqpo(Blind),
}

impl Quantity {
    /// Q itself, with no observation lost.
    pub const PLAIN_Q: Self = Self::Q(Blind::NEVER);

    /// The inverse of its display. `eqpo` alone is EQPO^∞.
    pub(super) fn named(name: &str) -> Option<Self> {
        let blind = |steps: &str| steps.parse().ok().filter(|blind| *blind != Blind::NEVER);
        match name {
            "v" => Some(Self::V),
            "q" => Some(Self::PLAIN_Q),
            "eqpo" => Some(Self::Eqpo(Blind::Forever)),
            "qinf" => Some(Self::Q(Blind::Forever)),
            _ => match name.split_once('_')? {
                ("q", steps) => blind(steps).map(Self::Q),
                ("eqpo", steps) => blind(steps).map(Self::Eqpo),
                _ => None,
            },
        }
    }

    pub(super) fn blind(self) -> Blind {
        match self {
            Self::V => Blind::NEVER,
            Self::Q(blind) | Self::Eqpo(blind) => blind,
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::V => f.write_str("v"),
            Self::Q(Blind::NEVER) => f.write_str("q"),
            Self::Q(blind) => write!(f, "q_{blind}"),
            Self::Eqpo(blind) => write!(f, "eqpo_{blind}"),
        }
    }
}

/// One number from the solver, in the model's own sense. Only V has no action.
#[derive(Debug, Clone)]
pub(super) struct Estimate {
    pub quantity: Quantity,
    pub action: Option<Action>,
    pub number: Exact,
}

/// A solver's answer to one [`Question`](super::Question). Numbers are in the model's own sense.
///
/// With Q estimates and no choice, the solver is taken to choose its best estimate, and the first among equals.
#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub(super) choice: Option<Distribution<Action>>,
    pub(super) estimates: Vec<Estimate>,
}

impl Answer {
    /// Takes `action`.
    pub fn action(action: Action) -> Self {
        Self { choice: Some(Distribution::certain(action)), estimates: Vec::new() }
    }

    /// Draws an action with these probabilities. Rounding is repaired as in a model's rows.
    pub fn probabilities(chances: impl IntoIterator<Item = (Action, impl Number)>) -> Result<Self> {
        let mut row = BTreeMap::new();
        for (action, chance) in chances {
            if row.insert(action.position() as u32, chance.literal()?).is_some() {
                return Err(Error::new("the action probabilities give one action twice"));
            }
        }
        let subject = || "the row of action probabilities".to_owned();
        let choice = RowRule::new(false).apply(&row.into_iter().collect_vec(), subject)?;
        Ok(Self { choice: Some(choice), estimates: Vec::new() })
    }

    /// Estimates Q, for all the actions or some.
    pub fn q(estimates: impl IntoIterator<Item = (Action, impl Number)>) -> Result<Self> {
        Self::default().with_q(Blind::NEVER, estimates)
    }

    /// Also estimates Q^k.
    pub fn with_q(self, blind: Blind, estimates: impl IntoIterator<Item = (Action, impl Number)>) -> Result<Self> {
        self.with(Quantity::Q(blind), estimates)
    }

    /// Also estimates EQPO^k, for k ≥ 1.
    pub fn with_eqpo(self, blind: Blind, estimates: impl IntoIterator<Item = (Action, impl Number)>) -> Result<Self> {
        if blind == Blind::NEVER {
            return Err(Error::new("EQPO needs at least one blind step"));
        }
        self.with(Quantity::Eqpo(blind), estimates)
    }

    /// Also estimates V.
    pub fn with_v(self, estimate: impl Number) -> Result<Self> {
        Ok(self.with_exact_v(estimate.literal()?.exact()))
    }

    pub(super) fn with_exact_v(mut self, number: Exact) -> Self {
        self.estimates.push(Estimate { quantity: Quantity::V, action: None, number });
        self
    }

    fn with(mut self, quantity: Quantity, estimates: impl IntoIterator<Item = (Action, impl Number)>) -> Result<Self> {
        for (action, number) in estimates {
            self.estimates.push(Estimate { quantity, action: Some(action), number: number.literal()?.exact() });
        }
        Ok(self)
    }

    /// Reads a JSON object with any of `action`, `probabilities`, `v`, `q`, `q_inf` and `eqpo_inf`, or `q_1` and so on.
    ///
    /// Numbers for actions come by name in an object, or in the model's order in an array. Other fields are ignored.
    pub fn from_json(model: &Model, text: &str) -> Result<Self> {
        let nonsense = |fault: &str| {
            Error::new(format!("the answer `{}` {fault}", excerpt(text.trim())))
                .with_help(r#"answer {"action": NAME}, {"q": {NAME: 2.1, …}} or {"probabilities": {NAME: 0.9, …}}"#)
        };
        let fields: BTreeMap<String, Option<&RawValue>> = serde_json::from_str(text).map_err(|_| {
            let unbounded = text.contains("NaN") || text.contains("Infinity");
            nonsense(if unbounded { "has a number that is not finite" } else { "is not a JSON object" })
        })?;
        let mut answer = Self::default();
        for (name, field) in fields.iter().filter_map(|(name, field)| Some((name.as_str(), (*field)?))) {
            match (name, Quantity::named(name)) {
                ("action" | "probabilities", _) if answer.choice.is_some() => {
                    return Err(nonsense("has both an action and probabilities"));
                }
                ("action", _) => answer.choice = Some(Distribution::certain(json_action(model, field)?)),
                ("probabilities", _) => answer.choice = Self::probabilities(by_action(model, name, field)?)?.choice,
                (_, Some(Quantity::V)) => answer = answer.with_v(json_number(field))?,
                (_, Some(quantity)) => answer = answer.with(quantity, by_action(model, name, field)?)?,
                (_, None) => {}
            }
        }
        if answer.choice.is_none() && answer.estimates.is_empty() {
            return Err(nonsense("has no action and no estimate"));
        }
        Ok(answer)
    }

    /// Checks the answer against `model`, sorts its estimates, and fills in the greedy choice.
    pub(super) fn settled(mut self, model: &Model) -> Result<Self> {
        let chosen = self.choice.iter().flat_map(|choice| choice.weights()).map(|(action, _)| *action);
        for action in chosen.chain(self.estimates.iter().filter_map(|estimate| estimate.action)) {
            action.position().resolve(model.actions())?;
        }
        let key = |estimate: &Estimate| (estimate.quantity, estimate.action);
        self.estimates.sort_by_key(key);
        if let Some((twice, _)) = self.estimates.iter().tuple_windows().find(|(one, other)| key(one) == key(other)) {
            return Err(Error::new(format!("the answer gives one value of `{}` twice", twice.quantity)));
        }
        if self.choice.is_none() {
            self.choice = self.best_q(model).and_then(|best| best.action).map(Distribution::certain);
        }
        Ok(self)
    }

    /// The solver's value for the belief: its V, or else its best Q.
    pub(super) fn value(&self, model: &Model) -> Option<&Exact> {
        let v = self.estimates.iter().find(|estimate| estimate.quantity == Quantity::V);
        v.or_else(|| self.best_q(model)).map(|estimate| &estimate.number)
    }

    fn best_q(&self, model: &Model) -> Option<&Estimate> {
        self.estimates.iter().filter(|estimate| estimate.quantity == Quantity::PLAIN_Q).min_by(|one, other| {
            if model.sense() == Sense::Cost { one.number.cmp(&other.number) } else { other.number.cmp(&one.number) }
        })
    }
}

fn json_action(model: &Model, field: &RawValue) -> Result<Action> {
    match (serde_json::from_str::<String>(field.get()), field.get().parse::<usize>()) {
        (Ok(name), _) => model.actions().find(&name),
        (_, Ok(position)) => position.resolve(model.actions()),
        _ => Err(Error::new(format!("the action `{}` is neither a name nor a position", excerpt(field.get())))),
    }
}

/// A number's own digits, so that none is lost to a float. It may be quoted, as a fraction must be.
fn json_number(field: &RawValue) -> String {
    serde_json::from_str(field.get()).unwrap_or_else(|_| field.get().to_owned())
}

/// The numbers in an object keyed by action, or in an array. A `null` is left out.
fn by_action(model: &Model, name: &str, field: &RawValue) -> Result<Vec<(Action, String)>> {
    let actions = model.actions();
    if let Ok(named) = serde_json::from_str::<BTreeMap<String, Option<&RawValue>>>(field.get()) {
        let given = named.iter().filter_map(|(action, number)| Some((action, (*number)?)));
        return given.map(|(action, number)| Ok((actions.find(action)?, json_number(number)))).collect();
    }
    let listed = serde_json::from_str::<Vec<Option<&RawValue>>>(field.get()).ok();
    let listed = listed.filter(|listed| listed.len() == actions.count()).ok_or_else(|| {
        Error::new(format!("`{name}` is `{}`", excerpt(field.get())))
            .with_help(format!("give numbers by action name, or a list of {} in the model's order", actions.count()))
    })?;
    Ok(actions.iter().zip(listed).filter_map(|(action, number)| Some((action, json_number(number?)))).collect())
}
