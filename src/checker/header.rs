//! The model and the query, as the certificate states them.

use std::collections::HashSet;
use std::io::BufRead;

use dashu_int::IBig;
use dashu_ratio::RBig;
use num_bigint::BigInt;
use num_rational::BigRational;

use super::Fault::Malformed;
use super::text::{self, Fields, Lines};
use super::vector::{Vector, mass};
use super::{Result, Room};

/// A probability distribution: each probability is a weight over the sum of the weights.
#[derive(Debug, Clone)]
pub struct Weights(pub(super) Vector);

impl Weights {
    /// The positions with positive probability, and that probability, in order.
    pub fn probabilities(&self) -> impl Iterator<Item = (usize, BigRational)> {
        let total = mass(&self.0);
        self.0.iter().map(move |(at, weight)| (*at, public(&RBig::from_parts_signed(weight.clone(), total.clone()))))
    }
}

/// The model that a certificate is about.
#[derive(Debug, Clone)]
pub struct Model {
    /// Whether R, the terminal values and the claims are costs.
    pub costs: bool,
    /// The states' names.
    pub states: Vec<String>,
    /// The actions' names.
    pub actions: Vec<String>,
    /// The observations' names.
    pub observations: Vec<String>,
    /// T, indexed `[action][state]`.
    pub transitions: Vec<Vec<Weights>>,
    /// Z, indexed `[action][state reached]`.
    pub emissions: Vec<Vec<Weights>>,
    /// The model's start belief.
    pub start: Weights,
    pub(super) discount: RBig,
    pub(super) rewards: Vec<Vec<RBig>>,
    pub(super) terminal: Vec<Vec<RBig>>,
}

impl Model {
    /// The discount γ.
    pub fn discount(&self) -> BigRational {
        public(&self.discount)
    }

    /// R in the model's own sense, indexed `[action][state]`.
    pub fn rewards(&self) -> Vec<Vec<BigRational>> {
        self.rewards.iter().map(|row| row.iter().map(public).collect()).collect()
    }

    /// The terminal vectors in the model's own sense, indexed `[vector][state]`. Empty when V_0 = 0.
    pub fn terminal_values(&self) -> Vec<Vec<BigRational>> {
        self.terminal.iter().map(|row| row.iter().map(public).collect()).collect()
    }
}

/// What a certificate's claims are about.
#[derive(Debug, Clone)]
pub struct Query {
    /// The belief.
    pub belief: Weights,
    /// The rewards to go.
    pub horizon: usize,
    /// Each k of Q^k that is claimed, with `None` for ∞.
    pub blind: Vec<Option<usize>>,
}

pub(super) fn public(number: &RBig) -> BigRational {
    let convert = |whole: &IBig| BigInt::from_signed_bytes_le(&whole.to_le_bytes());
    BigRational::new_raw(convert(number.numerator()), convert(&number.denominator().clone().into()))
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
    let states = lines.many("state", 1, name)?;
    let actions = lines.many("action", 1, name)?;
    let observations = lines.many("observation", 1, name)?;

    let weights = |lines: &mut Lines<_>, keyword, limit, kind| {
        lines.one(keyword, |line, room| text::weights(line.rest()?, limit, kind, room).map(Weights))
    };
    let mut table = |keyword, limit, kind| -> Result<Vec<Vec<Weights>>> {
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
    let blind = lines.one("blind", |line, room| line.list(room, blind))?;
    Malformed.unless(blind.iter().collect::<HashSet<_>>().len() == blind.len(), "each k must be listed once")?;

    let model =
        Model { costs, states, actions, observations, transitions, emissions, start, discount, rewards, terminal };
    Ok((model, Query { belief, horizon, blind }))
}
