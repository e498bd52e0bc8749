//! Joins the checker to the rest of the crate: files, limits and loaded models. The checker cannot import these.

mod watched;

use std::path::Path;

use watched::{check_within, of_file};

use crate::budget::Limits;
use crate::checker::{Fault, Proved, Rejection, Vector, mass};
use crate::error::{Error, excerpt};
use crate::information::Provenance;
use crate::model::{Distribution, Index, Model, Sense};
use crate::number::{Exact, Value};
use crate::solver::{Blind, Horizon};

/// What an accepted certificate proves.
#[derive(Debug, Clone)]
pub struct Verified {
    pub(crate) proved: Proved,
    /// Of the model that the certificate was confirmed to be about.
    pub(crate) provenance: Option<Provenance>,
}

/// Checks the certificate in a file, or for `-` on standard input, and that it is about `model` if one is given.
///
/// The limits on time and memory apply, as does an interrupt. Reaching one is a [`Fault::TooLarge`].
///
/// ```
/// let model = evpo::load("t-maze", &Default::default())?;
/// let verified = evpo::verify("proofs/certificates/t-maze.cert", Some(&model), &Default::default())?;
/// assert_eq!(verified.q(evpo::Blind::NEVER).unwrap()[2].to_string(), "5");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify(path: impl AsRef<Path>, model: Option<&Model>, limits: &Limits) -> Result<Verified, Rejection> {
    verify_with(path, model, limits, |_| ())
}

/// As [`verify`], but now and then tells `watch` how many bytes have been checked.
pub fn verify_with(
    path: impl AsRef<Path>,
    model: Option<&Model>,
    limits: &Limits,
    watch: impl FnMut(u64),
) -> Result<Verified, Rejection> {
    let proved = check_within(path.as_ref(), limits, watch)?;
    match model.and_then(|model| proved.difference_from(model)) {
        Some(part) => Err(of_file(Fault::Unproved, format!("its claims hold, but for a model that differs in {part}"))),
        None => Ok(Verified { proved, provenance: model.map(Provenance::of) }),
    }
}

impl Rejection {
    /// The same message as an [`Error`] that names the certificate's file.
    pub fn in_file(&self, path: impl AsRef<Path>) -> Error {
        let error = Error::new(&self.rule).in_file(path.as_ref().display());
        self.line.into_iter().fold(error, Error::at_line)
    }
}

impl Proved {
    /// The first part of the certificate's model that is not exactly as in `model`, if there is one.
    fn difference_from(&self, model: &Model) -> Option<String> {
        fn same<I: Index>(read: &Vector, row: &Distribution<I>) -> bool {
            probabilities(read).eq(row.masses().map(|(item, probability)| (item.position(), probability)))
        }
        let read = &self.model;
        let same_gain = |(read, gain): (&Exact, &Exact)| model.sense().gain(read.clone()) == *gain;
        let terminal = model.terminal_gains();
        let wholes = [
            ("its states", model.states().names().eq(&read.states)),
            ("its actions", model.actions().names().eq(&read.actions)),
            ("its observations", model.observations().names().eq(&read.observations)),
            ("its sense", read.costs == (model.sense() == Sense::Cost)),
            ("its discount", read.discount == *model.exact_discount()),
            ("its start belief", same(&read.start, model.start())),
            ("its number of terminal vectors", read.terminal.len() == terminal.len()),
            ("its terminal values", read.terminal.iter().flatten().zip(terminal.iter().flatten()).all(same_gain)),
        ];
        if let Some((part, _)) = wholes.into_iter().find(|(_, same)| !same) {
            return Some(part.to_owned());
        }
        model.pairs().find_map(|(state, action)| {
            let (a, s) = (action.position(), state.position());
            let entries = [
                ("T", same(&read.transitions[a][s], model.transition(state, action))),
                ("Z", same(&read.emissions[a][s], model.emission(action, state))),
                ("R", same_gain((&read.rewards[a][s], model.gain(state, action)))),
            ];
            let (table, _) = entries.into_iter().find(|(_, same)| !same)?;
            Some(format!("{table} for action `{}` and state `{}`", excerpt(&read.actions[a]), excerpt(&read.states[s])))
        })
    }
}

impl Verified {
    /// The rewards to go.
    pub fn horizon(&self) -> Horizon {
        match self.proved.query.horizon {
            usize::MAX => Horizon::Infinite,
            steps => Horizon::Steps(steps),
        }
    }

    /// The actions' names, in order.
    pub fn actions(&self) -> &[String] {
        &self.proved.model.actions
    }

    /// Each k of Q^k that is claimed.
    pub fn blind(&self) -> impl Iterator<Item = Blind> {
        self.proved.query.blind.iter().map(|k| k.map_or(Blind::Forever, Blind::Steps))
    }

    /// Q^k of every action, if that k is claimed.
    pub fn q(&self, blind: Blind) -> Option<Vec<Value>> {
        let claims =
            self.proved.claims.chunks(self.proved.model.actions.len()).nth(self.blind().position(|k| k == blind)?)?;
        claims.iter().map(|claim| Value::new(&claim.lower, &claim.upper)).collect()
    }

    /// The belief as (name, probability).
    pub fn belief(&self) -> impl Iterator<Item = (&str, Value)> {
        probabilities(&self.proved.query.belief)
            .map(|(state, chance)| (self.proved.model.states[state].as_str(), Value::point(chance)))
    }

    /// Whether the belief is the start of the certificate's model.
    pub(crate) fn is_at_start(&self) -> bool {
        probabilities(&self.proved.query.belief).eq(probabilities(&self.proved.model.start))
    }
}

fn probabilities(weights: &Vector) -> impl Iterator<Item = (usize, Exact)> {
    let total = mass(weights);
    weights.iter().map(move |(position, weight)| (*position, Exact::from_parts_signed(weight.clone(), total.clone())))
}
