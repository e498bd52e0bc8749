//! The model: immutable, sparse and valid by construction.

mod belief;
mod builder;
mod distinct;
mod distribution;
mod grid;
mod hash;
mod history;
mod index;
mod integers;
pub(crate) mod limits;
mod mdp;
mod memory;
mod repairs;
mod rounding;
mod table;
mod update;
mod visible;

use std::ops::Neg;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use builder::ModelBuilder;
pub(crate) use builder::row_subject;
pub(crate) use distinct::Distinct;
pub(crate) use distribution::common_denominator;
pub use distribution::{Belief, Distribution};
pub(crate) use grid::{Cell, Grid};
pub(crate) use hash::hexadecimal;
pub use history::History;
pub use index::{Action, Index, Key, Names, Observation, State};
pub(crate) use integers::Integers;
pub(crate) use mdp::MdpValues;
pub use memory::within_memory;
pub(crate) use memory::{available_memory, check_memory};
pub use repairs::Repairs;
pub(crate) use rounding::{Row, RowRule, bounded_denominator};
pub(crate) use table::{SharedList, Tables};
pub use visible::StartCase;

use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, Number, Rational, spell, to_rational};

/// The note on a model whose file gives no discount.
const NO_DISCOUNT: &str = "The file gives no discount, so it is 1.";

/// Whether a model's numbers are to be maximised or minimised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sense {
    /// More is better.
    Reward,
    /// Less is better.
    Cost,
}

impl Sense {
    /// Turns a number in this sense into one to maximise, or back.
    pub(crate) fn gain<N: Neg<Output = N>>(self, number: N) -> N {
        if self == Self::Cost { -number } else { number }
    }

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Cost { "cost" } else { "reward" }
    }
}

/// A finite POMDP with rational entries. Make one with [`load`](crate::load) or a [`ModelBuilder`].
///
/// Clones share their tables. Two models are equal when they have the same [`hash`](Self::hash).
#[derive(Debug, Clone)]
pub struct Model {
    tables: Arc<Tables>,
    /// Indexed `[vector][state]`, and negated for costs. Empty when V_0 = 0.
    terminal_gains: Vec<Vec<Exact>>,
    discount: Exact,
    pub(crate) origin: Origin,
    hash: OnceLock<String>,
}

/// Where a model came from. None of this is part of its hash.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    pub name: String,
    pub parameters: Vec<(String, String)>,
    pub notes: Vec<String>,
    /// Has the repairs so far, and reads a discount or terminal values that are given later.
    pub rule: RowRule,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    pub default_horizon: Option<usize>,
    pub grid: Option<Arc<Grid>>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}

impl Eq for Model {}

impl Model {
    /// An undiscounted model without terminal values.
    pub(crate) fn new(tables: Tables, rule: RowRule) -> Self {
        Self {
            tables: Arc::new(tables),
            terminal_gains: Vec::new(),
            discount: Exact::ONE,
            origin: Origin { name: "model".to_owned(), rule, ..Origin::default() },
            hash: OnceLock::new(),
        }
    }

    /// The same model with another discount, in [0, 1].
    pub fn with_discount(mut self, discount: impl Number) -> Result<Self> {
        let discount = self.origin.rule.number(discount.literal()?).exact();
        if discount < Exact::ZERO || discount > Exact::ONE {
            return Err(Error::new(format!("the discount {} is not between 0 and 1", excerpt(&spell(&discount)))));
        }
        self.origin.notes.retain(|note| note != NO_DISCOUNT);
        Ok(Self { discount, hash: OnceLock::new(), ..self })
    }

    /// Notes that the file gives no discount.
    pub(crate) fn without_stated_discount(mut self) -> Self {
        self.origin.notes.push(NO_DISCOUNT.to_owned());
        self
    }

    /// The same model where V_0 is the best of `vectors`, indexed `[vector][state]`: the least, for a cost model.
    pub fn with_terminal_values<V>(mut self, vectors: impl IntoIterator<Item = V>) -> Result<Self>
    where
        V: IntoIterator<Item: Number>,
    {
        let (states, sense) = (self.states().count(), self.sense());
        let convert = |vector: V| {
            let gains =
                vector.into_iter().map(|value| Ok(sense.gain(self.origin.rule.number(value.literal()?).exact())));
            let gains = gains.collect::<Result<Vec<_>>>()?;
            if gains.len() == states {
                return Ok(gains);
            }
            Err(Error::new(format!("a terminal vector has {} values, but there are {states} states", gains.len())))
        };
        let terminal_gains = vectors.into_iter().map(convert).collect::<Result<_>>()?;
        Ok(Self { terminal_gains, hash: OnceLock::new(), ..self })
    }

    /// The same model under another name.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.origin.name = name.into();
        self
    }

    /// The same model, which also reports `repairs` that were made to its numbers beforehand.
    #[must_use]
    pub fn with_repairs(mut self, repairs: &Repairs) -> Self {
        self.origin.rule.repairs = self.origin.rule.repairs.and(repairs);
        self
    }

    /// The built-in's name, or the file's name without its folder.
    pub fn name(&self) -> &str {
        &self.origin.name
    }

    /// The parameters of a built-in model that were set, as (name, value).
    pub fn parameters(&self) -> &[(String, String)] {
        &self.origin.parameters
    }

    /// Sentences that belong beside every result, such as that the model is a quantisation.
    pub fn notes(&self) -> &[String] {
        &self.origin.notes
    }

    /// The rounded rows and the float noise that were repaired.
    pub fn repairs(&self) -> &Repairs {
        &self.origin.rule.repairs
    }

    /// The horizon to use when none is given. Only built-in models have one.
    pub fn default_horizon(&self) -> Option<usize> {
        self.origin.default_horizon
    }

    /// The terminal vectors in the model's own sense, indexed `[vector][state]`. Empty when V_0 = 0.
    pub fn terminal_values(&self) -> Vec<Vec<Rational>> {
        let value = |gain: &Exact| to_rational(&self.sense().gain(gain.clone()));
        self.terminal_gains.iter().map(|vector| vector.iter().map(value).collect()).collect()
    }

    /// The layout of a built-in grid world.
    pub(crate) fn grid(&self) -> Option<&Grid> {
        self.origin.grid.as_deref()
    }

    /// The states.
    pub fn states(&self) -> &Names<State> {
        &self.tables.states
    }

    /// The actions.
    pub fn actions(&self) -> &Names<Action> {
        &self.tables.actions
    }

    /// The observations.
    pub fn observations(&self) -> &Names<Observation> {
        &self.tables.observations
    }

    /// T(· | state, action).
    pub fn transition(&self, state: State, action: Action) -> &Distribution<State> {
        &self.tables.transitions[self.tables.cell(state, action)]
    }

    /// Z(· | action, reached).
    pub fn emission(&self, action: Action, reached: State) -> &Distribution<Observation> {
        &self.tables.emissions[self.tables.cell(reached, action)]
    }

    /// R(state, action) in the model's own sense: a cost, for a cost model.
    pub fn reward(&self, state: State, action: Action) -> Rational {
        to_rational(&self.sense().gain(self.gain(state, action).clone()))
    }

    /// The discount γ.
    pub fn discount(&self) -> Rational {
        to_rational(&self.discount)
    }

    /// Whether the model has rewards or costs.
    pub fn sense(&self) -> Sense {
        self.tables.sense
    }

    /// The start belief.
    pub fn start(&self) -> &Belief {
        &self.tables.start
    }

    pub(crate) fn gain(&self, state: State, action: Action) -> &Exact {
        &self.tables.gains[self.tables.cell(state, action)]
    }

    /// The mean gain of `action` at `belief`.
    pub(crate) fn mean_gain(&self, belief: &Belief, action: Action) -> Exact {
        belief.expectation(|state| self.gain(state, action))
    }

    /// V_0 as a gain.
    pub(crate) fn terminal_gain(&self, belief: &Belief) -> Exact {
        let each = self.terminal_gains.iter().map(|gains| belief.expectation(|state| &gains[state.position()]));
        each.max().unwrap_or_default()
    }

    /// Every (state, action), by action and within it by state.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (State, Action)> + Clone {
        self.actions().iter().flat_map(|action| self.states().iter().map(move |state| (state, action)))
    }

    /// How many probabilities in T are not zero.
    pub(crate) fn transition_entries(&self) -> usize {
        self.tables.transitions.iter().map(|row| row.weights().len()).sum()
    }

    pub(crate) fn terminal_gains(&self) -> &[Vec<Exact>] {
        &self.terminal_gains
    }

    pub(crate) fn exact_discount(&self) -> &Exact {
        &self.discount
    }
}
