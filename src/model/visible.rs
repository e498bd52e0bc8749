//! Fully observed variables, which the agent sees before its first action.

use dashu_int::UBig;

use super::{Belief, Index, Model, State};
use crate::number::{Exact, Rational, to_rational};

/// One thing that the agent may know before it first acts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StartCase {
    /// The value of the fully observed variables. `None` for a model that has none.
    pub name: Option<String>,
    /// The probability of that value.
    pub probability: Rational,
    /// The belief once it is seen.
    pub belief: Belief,
}

impl Model {
    /// Splits `belief` by the value of the fully observed variables. A model without any has one case.
    pub fn start_cases(&self, belief: &Belief) -> Vec<StartCase> {
        let visible = |state: State| self.visible_part(state);
        let case = |weights: &[(State, UBig)]| {
            let mass: UBig = weights.iter().map(|(_, weight)| weight).sum();
            Some(StartCase {
                name: self.visible_values().get(visible(weights[0].0)).cloned(),
                probability: to_rational(&Exact::from_parts(mass.into(), belief.total().clone())),
                belief: Belief::from_weights(weights.to_vec())?,
            })
        };
        belief.weights().chunk_by(|a, b| visible(a.0) == visible(b.0)).filter_map(case).collect()
    }

    /// The names of the values of the fully observed variables, taken together. Empty when there are none.
    pub(crate) fn visible_values(&self) -> &[String] {
        &self.tables.visible
    }

    /// How many states share each value of the fully observed variables: SARSOP's `vectorLength`.
    pub(crate) fn hidden_count(&self) -> usize {
        self.states().count() / self.visible_values().len().max(1)
    }

    /// The fully observed part of `state`: SARSOP's `obsValue`.
    pub(crate) fn visible_part(&self, state: State) -> usize {
        state.position() / self.hidden_count()
    }
}
