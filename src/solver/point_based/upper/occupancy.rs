//! Where the greedy policy goes, and how much of the gap at the roots each of its edges is to blame for.

use std::collections::BTreeMap;

use super::{Edge, Mesh};
use crate::kernel::points::{Mixture, Role};
use crate::solver::point_based::crew::{Crew, vectorised};

/// An edge, and how much it matters.
#[derive(Debug, Clone, Copy)]
pub struct Flow {
    pub point: usize,
    pub branch: usize,
    pub action: usize,
    pub weight: f64,
}

/// Occupancy is carried over from round to round, so each needs only a few steps.
const STEPS: usize = 4;
const NEGLIGIBLE: f64 = 1e-12;

impl Edge {
    /// The mixture that the policy is taken to follow.
    pub(super) fn course(&self) -> Option<&Mixture> {
        self.twin.as_deref().or(self.mixture.as_deref())
    }
}

impl Mesh<'_> {
    pub fn edge(&self, flow: &Flow) -> &Edge {
        &self.sites.0[flow.point].forks[flow.branch].edges[flow.action]
    }

    /// The roots' edges, and the leading edge of each fork that they lead to, with its point's occupancy.
    pub fn greedy_edges(&self, roots: &[Flow]) -> Vec<Flow> {
        let mut flows = roots.to_vec();
        for (point, site) in self.sites.0.iter().enumerate().filter(|(_, site)| site.occupancy > NEGLIGIBLE) {
            let forks = site.forks.iter().enumerate().filter(|(_, fork)| fork.mass > 0.0);
            flows.extend(forks.map(|(branch, fork)| Flow {
                point,
                branch,
                action: fork.leader,
                weight: site.occupancy,
            }));
        }
        flows
    }

    /// Updates the occupancies, and gives the greedy edges.
    pub(super) fn flows(&mut self, roots: &[Flow], crew: Crew<'_>) -> Vec<Flow> {
        let (discount, meter) = (self.table.discount.min(self.tuning.occupancy_discount), &mut crew.budget.meter());
        for step in 0..STEPS {
            let (flows, mut inflows) = (self.greedy_edges(roots), vec![0.0; self.sites.0.len()]);
            for (flow, mixture) in flows.iter().filter_map(|flow| Some((flow, self.edge(flow).course()?))) {
                let parts = mixture.points.iter().zip(&mixture.shares);
                parts.for_each(|(point, share)| inflows[*point as usize] += discount * flow.weight * share);
                meter.charge(30 + mixture.points.len());
            }
            if step == 0 {
                let layout = self.set.layout.clone();
                meter.charge(vectorised!(layout, self.find_corner_flows(&flows, &inflows, discount)));
            }
            self.corners.iter().for_each(|(corner, point)| inflows[*point] = self.corner_flows[*corner]);
            // Mixing in the old occupancy damps the swings of a periodic chain.
            for (site, inflow) in self.sites.0.iter_mut().zip(inflows) {
                site.occupancy = 0.25 * site.occupancy + 0.75 * inflow;
            }
        }
        self.greedy_edges(roots)
    }

    /// The corners take what is predicted and does not go to points. Gives the ticks that this took.
    #[inline(always)]
    fn find_corner_flows(&mut self, flows: &[Flow], inflows: &[f64], discount: f64) -> usize {
        let (layout, mut belief, mut predicted, mut ticks) = (&self.set.layout, Vec::new(), Vec::new(), 0);
        let mut sums = BTreeMap::<(usize, usize), Vec<f64>>::new();
        for flow in flows {
            let point = &self.set.points[flow.point];
            let branch = &layout.domains[point.domain].branches[flow.branch];
            layout.observe(branch, &point.weights, &mut belief);
            let sum = sums.entry((branch.domain, flow.action)).or_insert_with(|| vec![0.0; belief.len()]);
            sum.iter_mut().zip(&belief).for_each(|(sum, weight)| *sum += flow.weight * weight);
            ticks += 40 + belief.len() / 2;
        }
        self.corner_flows.fill(0.0);
        let mut add = |domain: usize, weights: &[f64], times: f64| {
            let (domain, flows) =
                (&layout.domains[domain], &mut self.corner_flows[layout.offset(layout.domains[domain].level)..]);
            domain.states.iter().zip(weights).for_each(|(state, weight)| flows[*state as usize] += times * weight);
            ticks += 20 + 2 * weights.len();
        };
        for ((domain, action), sum) in sums {
            let step = &layout.domains[domain].steps[action];
            layout.predict(step, &sum, &mut predicted);
            add(step.next, &predicted, discount);
        }
        for (point, inflow) in self.set.points.iter().zip(inflows) {
            if *inflow > 0.0 && matches!(point.role, Role::Plain) {
                add(point.domain, &point.weights, -inflow);
            }
        }
        ticks + self.corner_flows.len() / 4
    }

    /// How much an edge's fork may gain from new mixtures at another stage, where another action may lead.
    pub fn doubt(&self, flow: &Flow) -> f64 {
        self.error(flow) + self.step_error / 3.0 * self.sites.0[flow.point].forks[flow.branch].mass
    }

    /// About how much an edge's mixture adds to the gap, beyond the gaps of its points.
    pub(super) fn error(&self, flow: &Flow) -> f64 {
        let (fork, edge) = (&self.sites.0[flow.point].forks[flow.branch], self.edge(flow));
        // A root's rival is aimed at for its own gap, which the best action's lower bound says nothing about.
        let is_root = matches!(self.set.points[flow.point].role, Role::Exact(_));
        let gap = if is_root { self.span } else { (edge.bound - fork.lower).max(0.0) };
        let Some(mixture) = edge.course() else { return gap };
        let (mut inherited, mut covered, mut start) = (0.0, 0.0, 0);
        for (point, share) in mixture.points.iter().zip(&mixture.shares) {
            inherited += share * (self.values.points[*point as usize] - self.sites.0[*point as usize].lower);
        }
        for (_, end) in &mixture.legs {
            covered += mixture.shares[std::mem::replace(&mut start, *end)..*end].iter().copied().fold(0.0, f64::max);
        }
        let uncovered = (1.0 - covered / fork.mass).clamp(0.0, edge.uncovered.into());
        // The controller's own errors blur the difference, so what no single point covers counts too.
        let error = (gap - self.table.discount * inherited).max(0.0) + self.tuning.doubt * gap * uncovered;
        error.min(uncovered * fork.mass * self.span)
    }
}
