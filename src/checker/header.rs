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
    pub horizon: usize,
    /// Each k of Q^k that is claimed, with `None` for ∞.
    pub blind: Vec<Option<usize>>,
}

fn distinct<T: Eq + Hash>(items: Vec<T>, rule: &str) -> Result<Vec<T>> {
    Malformed.unless(items.iter().collect::<HashSet<_>>().len() == items.len(), rule).map(|()| items)
}

pub(super) fn blind(field: &str) -> Result<Option<usize>> {
    if field == "inf" { Ok(None) } else { text::count(field).map(Some) }
}

pub(super) fn read(lines: &mut Lines<impl BufRead>) -> Result<(Model, Query)> {
    lines.one("evpo-certificate", |line, _| Malformed.unless(line.next()? == "1", "the version must be 1"))?;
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
    let horizon = lines.one("horizon", |line, _| text::count(line.next()?))?;
    Malformed.unless(horizon >= 1, "the horizon must be at least 1")?;
    let blind = lines.one("blind", |line, room| distinct(line.list(room, blind)?, "a k is repeated"))?;

    let model =
        Model { costs, states, actions, observations, transitions, emissions, start, discount, rewards, terminal };
    Ok((model, Query { belief, horizon, blind }))
}
