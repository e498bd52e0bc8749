//! The model: immutable, sparse and valid by construction.

mod distribution;
mod index;
mod update;

pub(crate) use distribution::common_denominator;
pub use distribution::{Belief, Distribution};
pub use index::{Action, Index, Names, Observation, State};

use crate::number::{Exact, Rational, to_rational};

/// Whether a model's numbers are to be maximised or minimised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sense {
    /// More is better.
    Reward,
    /// Less is better.
    Cost,
}

/// A finite POMDP with rational entries.
#[derive(Debug, Clone)]
pub struct Model {
    states: Names<State>,
    actions: Names<Action>,
    observations: Names<Observation>,
    /// Indexed `[action × states + state]`, as are `emissions` (by the state reached) and `gains`.
    transitions: Vec<Distribution<State>>,
    emissions: Vec<Distribution<Observation>>,
    /// Rewards, or negated costs, so that everything downstream maximises.
    gains: Vec<Exact>,
    /// Indexed `[vector][state]`, and negated for costs too. Empty when V_0 = 0.
    terminal_gains: Vec<Vec<Exact>>,
    discount: Exact,
    sense: Sense,
    start: Belief,
}

impl Model {
    /// The states.
    pub fn states(&self) -> &Names<State> {
        &self.states
    }

    /// The actions.
    pub fn actions(&self) -> &Names<Action> {
        &self.actions
    }

    /// The observations.
    pub fn observations(&self) -> &Names<Observation> {
        &self.observations
    }

    /// T(· | state, action).
    pub fn transition(&self, state: State, action: Action) -> &Distribution<State> {
        &self.transitions[self.cell(state, action)]
    }

    /// Z(· | action, reached).
    pub fn emission(&self, action: Action, reached: State) -> &Distribution<Observation> {
        &self.emissions[self.cell(reached, action)]
    }

    /// R(state, action) in the model's own sense: a cost, for a cost model.
    pub fn reward(&self, state: State, action: Action) -> Rational {
        let gain = to_rational(self.gain(state, action));
        if self.sense == Sense::Cost { -gain } else { gain }
    }

    /// The discount γ.
    pub fn discount(&self) -> Rational {
        to_rational(&self.discount)
    }

    /// Whether the model has rewards or costs.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// The start belief.
    pub fn start(&self) -> &Belief {
        &self.start
    }

    pub(crate) fn gain(&self, state: State, action: Action) -> &Exact {
        &self.gains[self.cell(state, action)]
    }

    pub(crate) fn terminal_gains(&self) -> &[Vec<Exact>] {
        &self.terminal_gains
    }

    pub(crate) fn exact_discount(&self) -> &Exact {
        &self.discount
    }

    fn cell(&self, state: State, action: Action) -> usize {
        action.position() * self.states.count() + state.position()
    }
}
