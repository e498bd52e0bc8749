//! m-step observability (Liu, Chung, Szepesvári and Jin, 2022): the exact rank of the likelihood vectors.
//!
//! A rank modulo a prime is never above the true one, and is cheap. It is the true one whenever it meets an upper bound:
//! the number of states, or the number of vectors that the step tried. That settles most models whose numbers are
//! long. Any other step is redone in fractions, which are short when the model has structure.

mod field;
mod likelihoods;
mod span;

use field::Modular;
use itertools::Itertools;
use likelihoods::Likelihoods;

use super::Budget;
use crate::model::{Action, Model};
use crate::number::Exact;
use crate::solver::{Solver, Stop};

/// How well m observations tell the states apart.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Observability {
    /// The exact rank of the vectors s ↦ P(o_1 … o_m | s, actions) for m = 1, 2, …, as long as it grows.
    pub ranks: Vec<usize>,
    /// The least m at which the rank is the number of states. `None` if there is none, or if a limit was reached first.
    pub revealing_steps: Option<usize>,
    /// Whether Z depends on the action, so that m counts action-observation pairs. Otherwise s itself emits o_1.
    pub counts_pairs: bool,
    /// The limit that was reached before the rank stopped growing.
    pub stop: Option<Stop>,
}

impl Solver<'_> {
    /// The model's m-step observability.
    pub fn observability(&self) -> Observability {
        let (counts_pairs, mut ranks) = (!self.model().emissions_ignore_action(), Vec::new());
        let stop = grow(self, counts_pairs, &mut ranks).err();
        let revealing_steps = (ranks.last() == Some(&self.model().states().count())).then_some(ranks.len());
        Observability { ranks, revealing_steps, counts_pairs, stop }
    }
}

fn grow(solver: &Solver, counts_pairs: bool, ranks: &mut Vec<usize>) -> Result<(), Stop> {
    let (model, budget) = (solver.model(), &mut Budget::default());
    let states = model.states().count();
    let emitted = model.actions().iter().map(|action| emitted(model, action)).collect_vec();
    let first_sensors = if counts_pairs { &emitted[..] } else { &emitted[..1] };
    // The constants are in the span of each sensor's columns.
    let mut most_added: usize = first_sensors.iter().map(|columns| columns - 1).sum();
    let mut rank = 1;
    let mut modular = Likelihoods::<Modular>::new(counts_pairs, solver, budget)?;
    let mut exact = None;
    loop {
        let most = states.min(most_added.saturating_add(rank));
        let least = modular.as_mut().map(|modular| modular.step(solver, budget)).transpose()?;
        let mut next = most;
        if least != Some(most) {
            if exact.is_none() {
                exact = Likelihoods::<Exact>::new(counts_pairs, solver, budget)?;
            }
            let exact = exact.as_mut().expect("every probability is a fraction");
            while exact.steps <= ranks.len() {
                next = exact.step(solver, budget)?;
            }
        }
        if next > rank || ranks.is_empty() {
            ranks.push(next);
        }
        if next == rank || next == states {
            return Ok(());
        }
        most_added = (next - rank).saturating_mul(emitted.iter().sum());
        rank = next;
    }
}

/// How many observations can follow `action`.
fn emitted(model: &Model, action: Action) -> usize {
    let rows = model.states().iter().map(|state| model.emission(action, state));
    rows.flat_map(|row| row.weights().iter().map(|(observation, _)| *observation)).unique().count()
}
