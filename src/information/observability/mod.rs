//! m-step observability (Liu, Chung, Szepesvári and Jin, 2022): the exact rank of the likelihood vectors.
//!
//! Elimination in fractions drowns in long numbers, so ranks are taken modulo primes, where they are never too high.
//! One is proved not too low either when it is the number of states, or when every vector that its step tried was new,
//! or by a [`Lift`] over enough primes. The weak spot is a large dense span that falls short of both counts.

mod lift;
mod likelihoods;
mod prime;
mod span;

use dashu_base::BitTest;
use itertools::Itertools;
use lift::Lift;
use likelihoods::Likelihoods;
use prime::Prime;

use crate::budget::{Budget, Stop};
use crate::model::{Action, Integers, Model};
use crate::number::words;
use crate::solver::Solver;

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
        let (model, budget) = (self.model(), self.task_budget(1));
        let counts_pairs = !model.emissions_ignore_action();
        let mut ranking = Ranking { model, counts_pairs, budget, scale_bits: 0, levels: Vec::new() };
        let stop = ranking.run().err();
        let proved = ranking.levels.iter().take_while(|level| level.unproved.is_none());
        let ranks = proved.map(|level| level.rank).dedup().collect_vec();
        let revealing_steps = (ranks.last() == Some(&model.states().count())).then_some(ranks.len());
        Observability { ranks, revealing_steps, counts_pairs, stop }
    }
}

struct Ranking<'m> {
    model: &'m Model,
    counts_pairs: bool,
    budget: Budget,
    /// Some scale of at most 2^(m × this) makes the likelihoods of m observations integers.
    scale_bits: usize,
    /// For m = 1, 2, …, until the rank is full or repeats. A rank is proved once it and all before it have no lift left.
    levels: Vec<Level>,
}

struct Level {
    rank: usize,
    unproved: Option<Lift>,
}

impl Ranking<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        let integers = Integers::new(self.model, |common| self.budget.spend(words(common)))?;
        let scale = integers.transitions * integers.emissions;
        self.scale_bits = (&scale - 1u8).bit_len();
        for (count, prime) in Prime::all().filter(|prime| prime.reduce(&scale) != 0).enumerate() {
            // Trying for a proof costs more with each prime, so tries grow rarer.
            if count == 0 || !self.confirm(prime, count % (1 + count / 16) == 0)? {
                self.conjecture(prime)?;
            }
            if self.levels.iter().all(|level| level.unproved.is_none()) {
                return Ok(());
            }
        }
        Err(Stop::WorkLimit)
    }

    /// Starts afresh from the ranks modulo `prime`.
    fn conjecture(&mut self, prime: Prime) -> Result<(), Stop> {
        let model = self.model;
        let states = model.states().count();
        let emitted = model.actions().iter().map(|action| emitted(model, action)).collect_vec();
        let first_sensors = if self.counts_pairs { &emitted[..] } else { &emitted[..1] };
        // W_0 holds the constants, which are also in the span of each sensor's columns.
        let (mut previous, mut most_added) = (1, first_sensors.iter().map(|columns| columns - 1).sum::<usize>());
        self.levels.clear();
        let mut likelihoods = self.restart(prime)?;
        loop {
            let span = likelihoods.step(&self.budget)?;
            let rank = span.rows().len();
            let counted = rank == states || rank - previous == most_added;
            let unproved = (!counted).then(|| Lift::new(prime, span));
            self.budget.keep(unproved.as_ref().map_or(0, Lift::bytes))?;
            self.levels.push(Level { rank, unproved });
            self.try_proof(self.levels.len() - 1)?;
            if rank == states || rank == previous {
                return Ok(());
            }
            (previous, most_added) = (rank, (rank - previous).saturating_mul(emitted.iter().sum()));
        }
    }

    /// Adds `prime` to each lift. `false` if it disagrees with the earlier primes.
    fn confirm(&mut self, prime: Prime, tries_proof: bool) -> Result<bool, Stop> {
        let needed = self.levels.iter().rposition(|level| level.unproved.is_some()).map_or(0, |last| last + 1);
        let mut likelihoods = self.restart(prime)?;
        for at in 0..needed {
            let span = likelihoods.step(&self.budget)?;
            let Some(lift) = &mut self.levels[at].unproved else { continue };
            let more = Lift::new(prime, span);
            self.budget.keep(more.bytes())?;
            if !lift.absorb(more) {
                return Ok(false);
            }
            if tries_proof {
                self.try_proof(at)?;
            }
        }
        Ok(true)
    }

    /// W_0 modulo `prime`. Of what was held for other primes, only the lifts are left.
    fn restart(&mut self, prime: Prime) -> Result<Likelihoods, Stop> {
        self.budget.release(usize::MAX);
        self.budget.keep(self.levels.iter().flat_map(|level| &level.unproved).map(Lift::bytes).sum())?;
        Likelihoods::new(prime, self.counts_pairs, self.model, &self.budget)
    }

    /// Drops a level's lift if it is a proof.
    fn try_proof(&mut self, at: usize) -> Result<(), Stop> {
        let Some(lift) = &self.levels[at].unproved else { return Ok(()) };
        if lift.is_proof((at + 1) * self.scale_bits, &self.budget)? {
            self.budget.release(lift.bytes());
            self.levels[at].unproved = None;
        }
        Ok(())
    }
}

/// How many observations can follow `action`.
fn emitted(model: &Model, action: Action) -> usize {
    let rows = model.states().iter().map(|state| model.emission(action, state));
    rows.flat_map(|row| row.weights().iter().map(|(observation, _)| *observation)).unique().count()
}
