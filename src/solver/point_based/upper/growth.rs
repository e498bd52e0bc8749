//! Adds points: the beliefs that the worst mixtures stand in for, and the corners that take most of what is left over.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::refit::{Target, best, bytes};
use super::{Flow, Mesh};
use crate::budget::Meter;
use crate::layout::Domain;
use crate::solver::point_based::crew::Crew;
use crate::solver::point_based::lower::Controller;

impl Mesh<'_> {
    /// Adds points for about `count` of the `flows`.
    pub(super) fn grow(&mut self, flows: Vec<Flow>, count: usize, controller: &Controller<'_>, crew: Crew<'_>) {
        let (first, mut meter) = (self.set.points.len(), crew.budget.meter());
        meter.charge(200 * flows.len());
        let is_fitted = |flow: &Flow| f64::from(self.edge(flow).mixture.is_some());
        let score = |flow: &Flow| flow.weight * self.error(flow) * is_fitted(flow);
        let mut chosen = best(&flows, count, score);
        chosen.extend(self.add_corners(count, &mut meter));
        for flow in chosen {
            if !meter.exhausted() {
                self.add_twins(flow, &mut meter);
            }
        }
        drop(meter);
        self.compare(first, controller, crew);

        let mut fresh = Vec::new();
        for (point, site) in self.sites.0.iter().enumerate().skip(first).filter(|(_, site)| site.occupancy > 0.0) {
            let forks = site.forks.iter().enumerate().filter(|(_, fork)| fork.mass > self.tuning.rare);
            fresh.extend(forks.map(|(branch, fork)| Flow { point, branch, action: fork.leader, weight: 0.0 }));
        }
        self.refit(&fresh, crew);
    }

    /// Gives an edge a point of its own for each of its targets.
    fn add_twins(&mut self, flow: Flow, meter: &mut Meter<'_>) {
        let (least, mut legs, mut dropped) = (self.least_weight(), Vec::new(), 0.0);
        let targets = self.targets((&self.set.points[flow.point], flow.branch), flow.action, meter);
        for Target { branch, domain, mass, mut weights } in targets {
            let largest = weights.iter().copied().fold(0.0, f64::max);
            weights
                .iter_mut()
                .filter(|weight| **weight < least * largest)
                .for_each(|weight| dropped += mass * std::mem::take(weight));
            // A corner has its bound already.
            if weights.iter().filter(|weight| **weight > 0.0).count() > 1 {
                let point = self.set.plain(domain, &weights);
                let key = (
                    domain,
                    FxBuildHasher.hash_one(
                        point.weights.iter().map(|weight| (weight.to_bits() + (1 << 11)) >> 12).collect_vec(),
                    ),
                );
                let position = self.known.get(&key).copied().unwrap_or_else(|| self.add(point, meter));
                self.known.insert(key, position);
                self.sites.0[position].occupancy += flow.weight * mass;
                legs.push((branch, vec![(position as u32, mass)]));
            }
        }
        let twin = self.set.fit(&self.set.points[flow.point], flow.branch, flow.action, &legs);
        meter.hold(bytes(&twin));
        let fork = &mut self.sites.0[flow.point].forks[flow.branch];
        let edge = &mut fork.edges[flow.action];
        edge.uncovered = (dropped / fork.mass) as f32;
        *if edge.mixture.is_some() { &mut edge.twin } else { &mut edge.mixture } = Some(twin.into());
    }

    /// Makes points of up to `count` corners, and gives their leading edges. Where no action's result is left to
    /// chance, the MDP's backup loses nothing, so such a corner needs none.
    fn add_corners(&mut self, count: usize, meter: &mut Meter<'_>) -> Vec<Flow> {
        let layout = self.set.layout.clone();
        let is_new = |(corner, flow): &(usize, &f64)| {
            **flow > 1e-12 && self.is_chancy[corner % layout.states()] && !self.corners.contains_key(corner)
        };
        let busiest =
            self.corner_flows.iter().enumerate().filter(is_new).k_largest_by(count, |a, b| a.1.total_cmp(b.1));
        meter.charge(self.corner_flows.len());
        let mut flows = Vec::new();
        for (corner, weight) in busiest.map(|(corner, flow)| (corner, *flow)).collect_vec() {
            let (level, state) = (layout.levels[corner / layout.states()], corner % layout.states());
            let holds = |domain: &Domain| {
                (domain.level, domain.sensor) == (level, None) && domain.states.binary_search(&(state as u32)).is_ok()
            };
            meter.charge(10 * layout.domains.len());
            let Some(domain) = layout.domains.iter().positions(holds).min_by_key(|id| layout.domains[*id].states.len())
            else {
                continue;
            };
            let point = self.add(self.set.corner(domain, state), meter);
            self.corners.insert(corner, point);
            self.sites.0[point].occupancy = weight;
            flows.push(Flow { point, branch: 0, action: self.sites.0[point].forks[0].leader, weight });
        }
        flows
    }
}
