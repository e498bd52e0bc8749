//! The improvement step of policy iteration: every node is backed up at its belief, against the same old α-vectors.
//!
//! A new node may be worse than the old one for some of those that lead to it. Where that would cost most, the old node
//! stays too, for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Controller, Start};
use crate::budget::Meter;
use crate::number::float::dot;
use crate::policy::Decision;
use crate::solver::point_based::crew::{Crew, vectorised};
use crate::solver::point_based::shelf::sum;

/// What replacing one node would cost those that are better off with it.
#[derive(Default)]
struct Harm {
    loss: f64,
    /// The beliefs that they bring, added up, and each one's node and branch.
    weights: Vec<f64>,
    edges: Vec<(usize, usize)>,
}

const MOST_CHECKS: usize = 3;

impl Controller<'_> {
    /// Finding the nodes' beliefs may take so many `ticks` each time. No node changes if a limit comes first.
    pub(super) fn renew(&mut self, starts: &[Start], ticks: u64, crew: Crew<'_>) -> Option<()> {
        let firsts = crew.map(starts, |start, space, meter| {
            (start, self.decide(start.domain, &start.belief, start.action, space, meter).1)
        });
        self.centre(&firsts, ticks, &mut crew.budget.meter());
        let searching = crew.budget.spent();
        let found = crew.map(self.nodes.iter().zip(&self.beliefs), |(node, belief), space, meter| {
            let decision = self.back_up(node.domain, belief, space, meter)?.1;
            Some((self.vector_of(&decision, space, meter), decision))
        });
        let (vectors, nodes): (Vec<_>, Vec<_>) = found.into_iter().collect::<Option<_>>()?;
        self.last_search = crew.budget.spent() - searching;
        let old = (std::mem::replace(&mut self.nodes, nodes), std::mem::replace(&mut self.vectors, vectors));
        let (mut copies, mut room) = (BTreeMap::new(), (self.tuning.node_growth * old.0.len() as f64) as usize + 16);
        // New loops bring new beliefs, and so harms that the old beliefs do not show.
        let gap = self.step_error / (1.0 - self.occupancy_discount());
        let mut spare =
            |controller: &mut Self| controller.spare(&old, (&mut copies, &mut room), gap, &mut crew.budget.meter());
        spare(self)?;
        for _ in 0..MOST_CHECKS {
            self.centre(&firsts, ticks, &mut crew.budget.meter());
            if spare(self)? < gap {
                break;
            }
        }
        Some(())
    }

    /// Sends the edges that new nodes harm most, beside the `gap`, to `copies` of the old ones. There is `room` for so
    /// many more copies. Gives the harm that this undoes.
    fn spare(
        &mut self,
        (old_nodes, old_vectors): &(Vec<Decision>, Vec<Vec<f64>>),
        (copies, room): (&mut BTreeMap<usize, u32>, &mut usize),
        gap: f64,
        meter: &mut Meter<'_>,
    ) -> Option<f64> {
        let least = gap / 10.0 / old_nodes.len() as f64;
        let (mut harms, mut users, mut undone) = (BTreeMap::new(), 0..self.nodes.len(), 0.0);
        *room += 8;
        // An old node that stays has successors of its own to be spared.
        while !users.is_empty() {
            users.for_each(|user| self.note_harms((user, self.occupancies[user]), old_vectors, &mut harms, meter));
            users = self.nodes.len()..self.nodes.len();
            let grave = harms.iter().filter(|(node, harm)| harm.loss > least || copies.contains_key(*node));
            let gravest = grave.k_largest_by(room.div_ceil(2), |a, b| a.1.loss.total_cmp(&b.1.loss));
            for node in gravest.map(|(node, _)| *node).collect_vec() {
                let Harm { loss, weights, edges } = harms.remove(&node)?;
                undone += loss;
                let copy = *copies.entry(node).or_insert_with(|| {
                    let mass = *self.occupancies.push_mut(sum(&weights));
                    self.beliefs.push(weights.iter().map(|weight| weight / mass).collect());
                    self.vectors.push(old_vectors[node].clone());
                    self.nodes.push(old_nodes[node].clone());
                    (users.end, *room) = (self.nodes.len(), *room - 1);
                    self.nodes.len() as u32 - 1
                });
                edges.into_iter().for_each(|(user, branch)| Arc::make_mut(&mut self.nodes[user].next)[branch] = copy);
            }
        }
        Some(undone)
    }

    fn note_harms(
        &self,
        (user, occupancy): (usize, f64),
        old: &[Vec<f64>],
        harms: &mut BTreeMap<usize, Harm>,
        meter: &mut Meter<'_>,
    ) {
        let (layout, decision, [mut predicted, mut seen]) = (&self.layout, &self.nodes[user], Default::default());
        let step = &layout.domains[decision.domain].steps[decision.action];
        meter.charge(3 * decision.ticks(layout));
        vectorised!(layout, {
            layout.predict(step, &self.beliefs[user], &mut predicted);
            for (at, (branch, next)) in layout.domains[step.next].branches.iter().zip(&*decision.next).enumerate() {
                let Some(old) = old.get(*next as usize) else { continue };
                layout.observe(branch, &predicted, &mut seen);
                let loss = occupancy * (dot(&seen, old) - dot(&seen, &self.vectors[*next as usize]));
                if loss > 0.0 {
                    let harm = harms.entry(*next as usize).or_default();
                    harm.weights.resize(seen.len(), 0.0);
                    harm.weights.iter_mut().zip(&seen).for_each(|(sum, weight)| *sum += occupancy * weight);
                    harm.edges.push((user, at));
                    harm.loss += loss;
                }
            }
        });
    }
}
