//! Where the values at the roots stand, and so where the effort should go.

use itertools::Itertools;

use super::lower::Start;
use super::upper::Flow;
use super::{PointBased, Root};
use crate::budget::Meter;

impl PointBased<'_> {
    pub(super) fn read_controller(&mut self, meter: &mut Meter<'_>) {
        for root in &mut self.roots {
            let point = &self.mesh.set.points[root.point];
            let decide =
                |action| self.controller.decide(point.domain, &point.weights, action, &mut Default::default(), meter);
            root.lowers = (0..root.exact.len()).map(decide).collect();
        }
    }

    /// The engine's own estimates of the bounds on each action.
    pub(super) fn estimates(&self, root: &Root) -> Vec<(f64, f64)> {
        let uppers = self.mesh.bounds_at(root.point);
        root.lowers.iter().map(|(lower, _)| *lower).zip(uppers).collect()
    }

    /// The edges out of the roots, weighted by how much they matter. Also gives the gap of the first value that is
    /// open.
    ///
    /// V comes first. Any other value gets more as it falls further behind, and none gets any once it is narrow enough.
    pub(super) fn aims(&self) -> (Vec<Flow>, f64) {
        let (mut flows, mut first_gap) = (Vec::new(), None::<f64>);
        for root in self.roots.iter().filter(|root| root.is_wanted) {
            let estimates = self.estimates(root);
            let open = (0..estimates.len()).filter(|action| {
                root.exact[*action].is_none()
                    && (estimates[*action].1 - estimates[*action].0).abs() > self.precision / 4.0
            });
            let mut open = open.sorted_by(|a, b| estimates[*b].1.total_cmp(&estimates[*a].1)).peekable();
            let Some(&leader) = open.peek() else { continue };
            let best = open.clone().map(|action| estimates[action].0).fold(f64::MIN, f64::max);
            let gap = (estimates[leader].1 - best).abs().max(self.precision / 4.0);
            let weight = first_gap.map_or(1.0, |first| self.tuning.blind_weight * (first / gap).min(1.0));
            first_gap.get_or_insert(gap);
            for action in open {
                let behind = (estimates[action].1 - estimates[action].0) / gap;
                let share = if action == leader { 1.0 } else { (self.tuning.rival_weight * behind * behind).min(1.0) };
                flows.push(Flow { point: root.point, branch: 0, action, weight: weight * share });
            }
        }
        (flows, first_gap.unwrap_or(0.0))
    }

    /// The sums of the roots' lower estimates and negated upper ones, weighted by `aims`. Progress raises both.
    pub(super) fn totals(&self, aims: &[Flow]) -> [f64; 2] {
        let mut totals = [0.0; 2];
        for root in &self.roots {
            let estimates = self.estimates(root);
            for aim in aims.iter().filter(|aim| aim.point == root.point) {
                totals = [
                    totals[0] + aim.weight * estimates[aim.action].0,
                    totals[1] - aim.weight * estimates[aim.action].1,
                ];
            }
        }
        totals
    }

    /// The roots, and some beliefs that the upper side's policy comes to.
    pub(super) fn starts(&self, aims: &[Flow]) -> Vec<Start> {
        const MOST: usize = 200;
        let (set, flows) = (&self.mesh.set, self.mesh.greedy_edges(&[]));
        let fork = |flow: &Flow| &self.mesh.sites.0[flow.point].forks[flow.branch];
        let worth = |flow: &Flow| flow.weight * (self.mesh.edge(flow).bound - fork(flow).lower).max(0.0);
        let (total, aimed): (f64, f64) = (flows.iter().map(worth).sum(), aims.iter().map(|aim| aim.weight).sum());
        // Evenly spaced draws, from a place that moves on with the work.
        let mut left = total / MOST as f64 * (self.ledger.spent as u64 % 1009) as f64 / 1009.0;
        let drawn = flows.iter().filter_map(|flow| {
            left -= worth(flow);
            let draws = (-left * MOST as f64 / total).ceil().max(0.0);
            left += draws * total / MOST as f64;
            (draws > 0.0).then(|| Flow { weight: draws / MOST as f64 * aimed * self.tuning.from_points, ..*flow })
        });
        let start = |flow: Flow| {
            let (point, mut belief) = (&set.points[flow.point], Vec::new());
            let branch = &set.layout.domains[point.domain].branches[flow.branch];
            set.layout.observe(branch, &point.weights, &mut belief);
            let belief = belief.iter().map(|weight| weight / fork(&flow).mass).collect();
            Start {
                domain: branch.domain,
                belief,
                action: flow.action,
                weight: flow.weight,
                is_root: self.roots.iter().any(|root| root.point == flow.point),
            }
        };
        aims.iter().copied().chain(drawn).map(start).collect()
    }
}
