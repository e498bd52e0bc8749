//! Value iteration on the fully observed problem, in whole numbers.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::{Action, Belief, Index, Integers, Model, State};
use crate::number::Exact;

/// V^MDP of each state with so many steps left, over one denominator.
pub(crate) struct MdpValues {
    pub steps: usize,
    pub numerators: Vec<IBig>,
    pub denominator: UBig,
    /// The denominator, without that of the rewards.
    scale: UBig,
}

impl MdpValues {
    /// The values with one step more than `later`, or with none. At the end the choices are the terminal vectors.
    ///
    /// `visit` sees each state, the numerator of each choice there, their greatest and the denominator. It may stop
    /// the work.
    pub fn before<E>(
        later: Option<&Self>,
        (model, integers): (&Model, &Integers),
        mut visit: impl FnMut(State, &[IBig], &IBig, &UBig) -> Result<(), E>,
    ) -> Result<Self, E> {
        let scale = later.map_or(UBig::ONE, |later| &later.scale * integers.growth(model, false));
        let (denominator, mut choices) = (&scale * &integers.rewards, Vec::new());
        let best_in = |state: State| {
            choices.clear();
            if let Some(later) = later {
                let next = |reached: State| &later.numerators[reached.position()];
                let q = |action: Action| integers.backup(model, (state, action), (&scale, &integers.transitions), next);
                choices.extend(model.actions().iter().map(q));
            } else {
                choices.extend(model.terminal_gains().iter().map(|gains| integers.whole(&gains[state.position()])));
            }
            let best = choices.iter().position_max();
            visit(state, &choices, best.map_or(&IBig::ZERO, |best| &choices[best]), &denominator)?;
            Ok(best.map_or_default(|best| choices.swap_remove(best)))
        };
        let numerators = model.states().iter().map(best_in).collect::<Result<_, E>>()?;
        Ok(Self { steps: later.map_or(0, |later| later.steps + 1), numerators, denominator, scale })
    }

    /// Σ b(s) V(s), as a numerator and a denominator that are not reduced.
    pub fn weighed(&self, belief: &Belief) -> (IBig, UBig) {
        let sum = belief.weights().iter().map(|(state, weight)| &self.numerators[state.position()] * weight).sum();
        (sum, &self.denominator * belief.total())
    }

    pub fn mean(&self, belief: &Belief) -> Exact {
        let (numerator, denominator) = self.weighed(belief);
        Exact::from_parts(numerator, denominator)
    }
}
