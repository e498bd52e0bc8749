//! The model and the query, as the certificate states them.

use std::collections::HashSet;
use std::hash::Hash;
use std::io::BufRead;

use dashu_ratio::RBig;

use super::Fault::Malformed;
use super::text::{self, Fields, Lines};
use super::vector::Vector;
use super::{Result, Room};

/// The model as written. A row of T or Z, or a belief, is weights in proportion to its probabilities.
#[derive(Debug, Clone)]
pub(crate) struct Model {
    /// Whether R, the terminal values and the claims are costs.
    pub costs: bool,
    pub discount: RBig,
    pub states: Vec<String>,
    pub actions: Vec<String>,
    pub observations: Vec<String>,
    /// Indexed `[action][state]`, as are the emissions and the rewards.
    pub transitions: Vec<Vec<Vector>>,
    pub emissions: Vec<Vec<Vector>>,
    pub rewards: Vec<Vec<RBig>>,
    /// Indexed `[vector][state]`. Empty when V_0 = 0.
    pub terminal: Vec<Vec<RBig>>,
    pub start: Vector,
}

/// What the claims are about.
#[derive(Debug, Clone)]
pub(crate) struct Query {
    pub belief: Vector,
    /// `usize::MAX` if it is infinite.
    pub horizon: usize,
    pub is_infinite: bool,
    /// Each k of Q^k that is claimed, with `None` for ∞.
    pub blind: Vec<Option<usize>>,
}

impl Query {
    /// The level of Q^k, with `None` for `inf`: a k that covers the horizon loses every observation.
    pub(super) fn level(&self, k: Option<usize>) -> Option<usize> {
        k.filter(|k| self.is_infinite || *k < self.horizon)
    }
}

fn distinct<T: Eq + Hash>(items: Vec<T>, rule: &str) -> Result<Vec<T>> {
    Malformed.unless(items.iter().collect::<HashSet<_>>().len() == items.len(), rule).map(|()| items)
}

/// A whole number, or `None` for `inf`.
pub(super) fn count_or_inf(field: &str) -> Result<Option<usize>> {
    if field == "inf" { Ok(None) } else { text::count(field).map(Some) }
}

/// Gives the format's version first.
pub(super) fn read(lines: &mut Lines<impl BufRead>) -> Result<(u8, Model, Query)> {
    let version = lines.one("evpo-certificate", |line, _| match line.next()? {
        "1" => Ok(1),
        "2" => Ok(2),
        _ => Err(Malformed.because("the version must be 1 or 2")),
    })?;
    let costs = lines.one("sense", |line, _| match line.next()? {
        sense @ ("reward" | "cost") => Ok(sense == "cost"),
        _ => Err(Malformed.because("the sense must be `reward` or `cost`")),
    })?;
    let discount = lines.one("discount", |line, _| text::fraction(line.next()?))?;
    Malformed.unless(RBig::ZERO <= discount && discount <= RBig::ONE, "the discount must be from 0 to 1")?;

    let name = |line: &mut Fields, room: &mut Room| {
        let quoted = line.rest()?;
        room.spend(1, quoted.len())?;
        serde_json::from_str::<String>(quoted).map_err(|_| Malformed.because("a name must be a JSON string"))
    };
    let mut names = |keyword| distinct(lines.many(keyword, 1, name)?, "a name above this line is repeated");
    let (states, actions, observations) = (names("state")?, names("action")?, names("observation")?);

    let weights = |lines: &mut Lines<_>, keyword, limit, kind| {
        lines.one(keyword, |line, room| text::weights(line.rest()?, limit, kind, room))
    };
    let mut table = |keyword, limit, kind| -> Result<Vec<Vec<Vector>>> {
        actions.iter().map(|_| states.iter().map(|_| weights(lines, keyword, limit, kind)).collect()).collect()
    };
    let transitions = table("T", states.len(), "state")?;
    let emissions = table("Z", observations.len(), "observation")?;
    let vector = |line: &mut Fields, room: &mut Room| {
        let values = line.list(room, text::fraction)?;
        Malformed.unless(values.len() == states.len(), "a vector needs one value for each state").map(|()| values)
    };
    let rewards = actions.iter().map(|_| lines.one("R", vector)).collect::<Result<_>>()?;
    let terminal = lines.many("terminal", 0, vector)?;
    let start = weights(lines, "start", states.len(), "state")?;

    let belief = weights(lines, "belief", states.len(), "state")?;
    let horizon = lines.one("horizon", |line, _| count_or_inf(line.next()?))?;
    let (horizon, is_infinite) = (horizon.unwrap_or(usize::MAX), horizon.is_none());
    Malformed.unless(horizon >= 1, "the horizon must be at least 1")?;
    Malformed.unless(!is_infinite || version >= 2, "an infinite horizon needs version 2")?;
    Malformed.unless(!is_infinite || discount < RBig::ONE, "an infinite horizon needs a discount below 1")?;
    let blind = lines.one("blind", |line, room| distinct(line.list(room, count_or_inf)?, "a k is repeated"))?;

    let model =
        Model { costs, states, actions, observations, transitions, emissions, start, discount, rewards, terminal };
    Ok((version, model, Query { belief, horizon, is_infinite, blind }))
}
