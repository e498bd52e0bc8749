//! Simulated episodes, whose beliefs are where the controller is improved.

use std::sync::Arc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Controller, Space};
use crate::budget::Meter;
use crate::layout::level_after;

/// Where an episode may begin, with its first action.
pub struct Start {
    pub domain: usize,
    pub belief: Arc<[f64]>,
    pub action: usize,
    pub weight: f64,
    pub is_root: bool,
}

const LONGEST_EPISODE: usize = 100;

/// A position, in proportion to its weight.
pub fn draw(weights: impl Iterator<Item = f64> + Clone, random: &mut ChaCha8Rng) -> Option<usize> {
    let mut left = weights.clone().sum::<f64>() * random.random::<f64>();
    weights.into_iter().position(|weight| {
        left -= weight;
        left < 0.0
    })
}

impl Controller<'_> {
    /// The beliefs along one episode, each with its domain.
    ///
    /// Most follow the controller. Some follow an agent that sees the state, whose values are the `corners`, since that
    /// finds distant rewards (Shani, Brafman and Shimony, 2007). Now and then an action is random.
    pub(super) fn episode(
        &mut self,
        starts: &[Start],
        corners: &[f64],
        meter: &mut Meter<'_>,
    ) -> Vec<(usize, Arc<[f64]>)> {
        let (mut random, mut beliefs) = (self.random.clone(), Vec::new());
        self.simulate(starts, corners, &mut random, &mut beliefs, meter);
        self.random = random;
        meter.charge(1000);
        beliefs
    }

    fn simulate(
        &self,
        starts: &[Start],
        corners: &[f64],
        random: &mut ChaCha8Rng,
        beliefs: &mut Vec<(usize, Arc<[f64]>)>,
        meter: &mut Meter<'_>,
    ) -> Option<()> {
        let (layout, [mut predicted, mut seen], space) = (&self.layout, Default::default(), &mut Space::default());
        let start = &starts[draw(starts.iter().map(|start| start.weight), random)?];
        let (mut domain, mut belief, mut action) = (start.domain, start.belief.clone(), start.action);
        let (mut state, is_guided) = (draw(belief.iter().copied(), random)?, random.random_bool(self.tuning.guided));
        beliefs.push((domain, belief.clone()));
        while beliefs.len() < LONGEST_EPISODE && random.random_bool(0.5 + 0.5 * self.discount) {
            let step = &layout.domains[domain].steps[action];
            let (row, reached) = (step.transitions.row(state), &layout.domains[step.next]);
            let at = row[draw(row.iter().map(|(_, chance)| *chance), random)?].0 as usize;
            let branch = &reached.branches[draw(reached.branches.iter().map(|branch| branch.likelihood(at)), random)?];
            layout.predict(step, &belief, &mut predicted);
            layout.observe(branch, &predicted, &mut seen);
            meter.spend(300 + step.transitions.entries() + 4 * seen.len() + 10 * reached.branches.len())?;
            let mass = Some(seen.iter().sum::<f64>()).filter(|mass| *mass > 1e-200)?;
            (domain, belief) = (branch.domain, seen.iter().map(|weight| weight / mass).collect());
            state = layout.domains[domain].states.binary_search(&reached.states[at]).ok()?;
            if beliefs.last().is_none_or(|last| (last.0, &last.1) != (domain, &belief)) {
                beliefs.push((domain, belief.clone()));
            }
            action = if random.random_bool(self.tuning.exploration) {
                random.random_range(0..layout.everywhere.len())
            } else if is_guided {
                let later = &corners[layout.offset(level_after(layout.domains[domain].level))..];
                let state = reached.states[at] as usize;
                let worth = |action: &usize| {
                    let step = &layout.everywhere[*action];
                    let each = step.transitions.row(state).iter().map(|(next, chance)| chance * later[*next as usize]);
                    step.rewards[state] + self.discount * each.sum::<f64>()
                };
                (0..layout.everywhere.len()).max_by(|a, b| worth(a).total_cmp(&worth(b)))?
            } else {
                self.nodes[self.best(domain, &belief, space, meter)].action
            };
        }
        Some(())
    }
}
