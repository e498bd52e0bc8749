//! Finds better mixtures for the edges that matter most.

use std::sync::Arc;

use itertools::Itertools;

use super::{Flow, Fork, Mesh, Sites};
use crate::budget::Meter;
use crate::kernel::points::{Leg, Mixture, Point, Role, Table};
use crate::solver::point_based::crew::{Crew, vectorised};
use crate::solver::point_based::packer::{Packer, Program};
use crate::solver::point_based::shelf::Block;

/// An edge that never had a mixture counts as so many rounds old.
const FIRST_AGE: f64 = 100.0;

#[derive(Default)]
pub struct Space {
    packer: Packer,
    belief: Vec<f64>,
}

/// What a linear program needs.
pub struct Fitter<'a> {
    mesh: &'a Mesh<'a>,
    table: &'a Table,
    /// The table's savings, for each domain as its shelf has them.
    arranged: Vec<Vec<Block>>,
}

/// A part of what follows an action, which one mixture must fit.
pub struct Target {
    pub branch: Option<usize>,
    pub domain: usize,
    pub mass: f64,
    /// They sum to 1.
    pub weights: Vec<f64>,
}

impl Fitter<'_> {
    /// The best mixture that a linear program finds for one edge, starting from an `earlier` one.
    #[inline(always)]
    fn solve(
        &self,
        at: (&Point, usize),
        action: usize,
        earlier: Option<&Mixture>,
        packer: &mut Packer,
        meter: &mut Meter<'_>,
    ) -> Mixture {
        let (Mesh { set, stocks, tuning, step_error, span, .. }, mut legs) = (self.mesh, Vec::<Leg>::new());
        let (tolerance, faintest) =
            ((tuning.tolerance * step_error).max(1e-15 * span), self.mesh.least_weight() / 16.0);
        for Target { branch, domain, mass, weights } in self.mesh.targets(at, action, meter) {
            let old = earlier.and_then(|old| {
                let leg = old.legs.iter().position(|(own, _)| *own == branch)?;
                let parts = leg.checked_sub(1).map_or(0, |before| old.legs[before].1)..old.legs[leg].1;
                Some(parts.map(|part| (old.points[part], old.shares[part] / mass)).collect_vec())
            });
            let (stock, points, savings) = (&stocks[domain], &set.points[..], &self.table.savings[..]);
            let program = Program {
                belief: &weights,
                stock,
                arranged: &self.arranged[domain],
                points,
                savings,
                tolerance,
                faintest,
            };
            let mut parts = packer.solve(&program, &old.unwrap_or_default(), meter);
            parts.iter_mut().for_each(|(_, share)| *share *= mass);
            parts.retain(|(_, share)| *share > 1e-18);
            meter.charge(parts.len() * (30 + weights.len() / 2));
            legs.push((branch, parts));
        }
        set.fit(at.0, at.1, action, &legs)
    }

    /// Gives an `action` a fresh mixture or, with none, the leading actions until the leader has had one.
    pub fn refit(
        &self,
        at: (&Point, usize),
        fork: &mut Fork,
        action: Option<usize>,
        space: &mut Space,
        meter: &mut Meter<'_>,
    ) -> Option<()> {
        let (layout, Space { packer, belief }) = (&self.mesh.set.layout, space);
        let onward = &layout.domains[at.0.domain].branches[at.1];
        vectorised!(layout, {
            layout.observe(onward, &at.0.weights, belief);
            loop {
                fork.back_up(self.table, at, (onward.domain, belief), meter);
                let action = action.unwrap_or(fork.leader);
                let edge = &mut fork.edges[action];
                if std::mem::replace(&mut edge.fitted, self.mesh.round) == self.mesh.round {
                    let saving = edge.mixture.as_ref().map(|mixture| self.table.saving(at.0, (at.1, action), mixture));
                    edge.bound = self.table.action((onward.domain, belief), action, saving);
                    return Some(());
                }
                meter.spend(0)?;
                let found = self.solve(at, action, edge.mixture.as_deref(), packer, meter);
                let saving = |mixture: &Mixture| self.table.saving(at.0, (at.1, action), mixture);
                if edge.mixture.as_ref().is_none_or(|old| saving(&found) > saving(old)) {
                    let before = edge.mixture.as_ref().map_or(0, |old| bytes(old));
                    meter.hold(bytes(&found).saturating_sub(before));
                    meter.budget.release(before.saturating_sub(bytes(&found)));
                    edge.mixture = Some(found.into());
                    edge.uncovered = if edge.twin.is_some() { edge.uncovered } else { 1.0 };
                }
            }
        })
    }

    /// Refits `flows` when their forks' old bounds say nothing about this table, and gives the new mixtures.
    pub fn refit_afresh(&self, sites: &mut Sites, flows: &[Flow], crew: Crew<'_>) -> Vec<(usize, Arc<Mixture>)> {
        let mut old = Vec::new();
        for flow in flows {
            for (action, edge) in sites.0[flow.point].forks[flow.branch].edges.iter_mut().enumerate() {
                (edge.bound, edge.fitted) = (f64::MAX, 0);
                old.push((Flow { action, ..*flow }, edge.mixture.clone()));
            }
        }
        self.refit_all(sites, flows, crew);
        let changed = |(flow, old): (Flow, Option<Arc<Mixture>>)| {
            let new = sites.0[flow.point].forks[flow.branch].edges[flow.action].mixture.clone()?;
            old.is_none_or(|old| !Arc::ptr_eq(&old, &new)).then_some((flow.point, new))
        };
        old.into_iter().filter_map(changed).collect()
    }

    /// Refits the forks of `flows`.
    fn refit_all(&self, sites: &mut Sites, flows: &[Flow], crew: Crew<'_>) {
        let by_fork = flows.iter().into_group_map_by(|flow| (flow.point, flow.branch));
        let places = flows.iter().map(|flow| (flow.point, flow.branch)).unique();
        let mut take =
            |(point, branch): (usize, usize)| std::mem::replace(&mut sites.0[point].forks[branch], Fork::new(0.0, 0));
        let forks = places.map(|place| (place, take(place))).collect_vec();
        let refitted = crew.for_ticks(20_000 * forks.len()).map(forks, |(place, mut fork), space, meter| {
            let point = &self.mesh.set.points[place.0];
            // At a root every action counts, and elsewhere only the best.
            let is_root = matches!(point.role, Role::Exact(_));
            for flow in &by_fork[&place] {
                self.refit((point, place.1), &mut fork, is_root.then_some(flow.action), space, meter);
            }
            (place, fork)
        });
        refitted.into_iter().for_each(|((point, branch), fork)| sites.0[point].forks[branch] = fork);
    }
}

pub(super) fn bytes(mixture: &Mixture) -> usize {
    160 + 12 * mixture.points.len() + 24 * mixture.legs.len()
}

/// The `count` flows with the greatest scores, best first, if those are positive.
pub(super) fn best(flows: &[Flow], count: usize, score: impl Fn(&Flow) -> f64) -> Vec<Flow> {
    let scored = flows.iter().map(|flow| (score(flow), flow)).filter(|(score, _)| *score > 0.0);
    scored.k_largest_relaxed_by(count, |a, b| a.0.total_cmp(&b.0)).map(|(_, flow)| *flow).collect()
}

impl Mesh<'_> {
    /// The parts of what follows `action` at one branch of a point.
    #[inline(always)]
    pub fn targets(&self, (point, branch): (&Point, usize), action: usize, meter: &mut Meter<'_>) -> Vec<Target> {
        let (layout, mut belief, mut predicted, mut targets) = (&self.set.layout, Vec::new(), Vec::new(), Vec::new());
        let from = &layout.domains[point.domain].branches[branch];
        let step = &layout.domains[from.domain].steps[action];
        layout.observe(from, &point.weights, &mut belief);
        layout.predict(step, &belief, &mut predicted);
        // The kernel goes the same way when it fits the mixture.
        meter.charge(2 * (100 + step.transitions.entries()));
        let mut add = |branch, domain, mut weights: Vec<f64>| {
            let mass: f64 = weights.iter().sum();
            meter.charge(100 + 6 * weights.len());
            weights.iter_mut().for_each(|weight| *weight /= mass);
            targets.extend((mass > 1e-15).then_some(Target { branch, domain, mass, weights }));
        };
        if self.mixes_early || layout.domains[step.next].sensor.is_none() {
            add(None, step.next, predicted);
        } else {
            for (outcome, onward) in layout.domains[step.next].branches.iter().enumerate() {
                layout.observe(onward, &predicted, &mut belief);
                add(Some(outcome), onward.domain, belief.clone());
            }
        }
        targets
    }

    /// A point drops the weights under this, which cost little and would keep it from fitting elsewhere.
    pub(super) fn least_weight(&self) -> f64 {
        (self.tuning.truncation * self.step_error / self.span / 8.0).clamp(1e-15, 1e-3)
    }

    pub fn fitter<'a>(&'a self, table: &'a Table) -> Fitter<'a> {
        Fitter { mesh: self, table, arranged: self.stocks.iter().map(|stock| stock.arrange(&table.savings)).collect() }
    }

    pub(super) fn refit(&mut self, flows: &[Flow], crew: Crew<'_>) {
        let mut sites = std::mem::take(&mut self.sites);
        self.fitter(&self.table).refit_all(&mut sites, flows, crew);
        self.sites = sites;
    }

    /// Refits so many of `flows`, and gives them all back with the leaders that their forks now have.
    pub(super) fn refit_most_promising(&mut self, mut flows: Vec<Flow>, count: usize, crew: Crew<'_>) -> Vec<Flow> {
        for flow in &flows {
            let (point, edge) =
                (&self.set.points[flow.point], &mut self.sites.0[flow.point].forks[flow.branch].edges[flow.action]);
            let saving = |mixture: &Mixture| self.table.saving(point, (flow.branch, flow.action), mixture);
            let old = edge.mixture.as_deref();
            let twin: Option<Arc<Mixture>> =
                edge.twin.take_if(|twin| old.is_none_or(|old| saving(twin) >= saving(old)));
            edge.mixture = twin.or(edge.mixture.take());
        }
        let age = |flow: &Flow| match self.edge(flow) {
            edge if edge.fitted == 0 => FIRST_AGE,
            edge => f64::from(self.round - edge.fitted),
        };
        crew.budget.meter().charge(200 * flows.len());
        self.refit(&best(&flows, count, |flow| flow.weight * self.error(flow) * age(flow)), crew);
        for flow in flows.iter_mut().filter(|flow| !matches!(self.set.points[flow.point].role, Role::Exact(_))) {
            flow.action = self.sites.0[flow.point].forks[flow.branch].leader;
        }
        flows
    }
}
