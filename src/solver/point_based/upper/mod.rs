//! Upper bounds: an MDP whose states are points, and whose edges are cached mixtures of points.
//!
//! It follows GapMin (Poupart, Kim and Kim, 2011). Values only fall, and no backup would raise one. So an edge's old
//! bound stays true, and only the edges that may lead need to be looked at again.

mod growth;
mod occupancy;
mod refit;
mod sweep;

use std::sync::Arc;

use hashbrown::HashMap;
use itertools::Itertools;
pub use occupancy::Flow;
pub use sweep::mdp_bound;

use super::crew::{Crew, vectorised};
use super::lower::Controller;
use super::packer::Stock;
use super::tuning::Tuning;
use crate::budget::Meter;
use crate::kernel::points::{Mixture, Mixtures, Point, PointSet, Role, Table, Values};
use crate::layout::Layout;
use crate::number::float::dot;

pub struct Mesh<'m> {
    pub set: PointSet<'m>,
    pub sites: Sites,
    pub values: Values,
    pub table: Table,
    /// By domain.
    pub stocks: Vec<Stock>,
    pub tuning: Tuning,
    /// Whether mixtures are of beliefs before their observation, or after it. Moves that are left to chance draw the
    /// first kind together, which makes them far easier to mix.
    pub mixes_early: bool,
    /// What an error at each step may be, to add up to the gap that remains.
    pub step_error: f64,
    /// The points by a hash of their weights, and the corner points by their place among the corners.
    known: HashMap<(usize, u64), usize>,
    corners: HashMap<usize, usize>,
    corner_flows: Vec<f64>,
    /// For each state, whether some action's result there is left to chance.
    is_chancy: Vec<bool>,
    /// About how much a value can differ from one belief to another.
    span: f64,
    round: u32,
    /// The ticks that sweeps, and of those the table, may still take.
    credit: [f64; 2],
}

/// One for each point.
#[derive(Clone, Default)]
pub struct Sites(pub Vec<Site>);

#[derive(Clone)]
pub struct Site {
    /// One for each branch.
    pub forks: Vec<Fork>,
    /// How often, discounted, the greedy policy comes here.
    pub occupancy: f64,
    /// What the controller is worth here.
    pub lower: f64,
}

/// The belief after one observation, where an action is chosen. Its numbers carry its probability, `mass`.
#[derive(Clone)]
pub struct Fork {
    pub mass: f64,
    pub lower: f64,
    /// The action with the greatest bound.
    pub leader: usize,
    /// One for each action, unless the observation is impossible.
    pub edges: Box<[Edge]>,
}

#[derive(Clone)]
pub struct Edge {
    pub bound: f64,
    pub mixture: Option<Arc<Mixture>>,
    /// The points that were made for this very edge, while their bounds are not yet the better.
    pub twin: Option<Arc<Mixture>>,
    /// The round of its last linear program, or 0.
    pub fitted: u32,
    /// The part of its weight that its own points leave out, or 1 if it has none.
    pub uncovered: f32,
}

impl Mixtures for Sites {
    #[inline(always)]
    fn get(&self, point: usize, branch: usize, action: usize) -> Option<&Mixture> {
        self.0[point].forks[branch].edges.get(action)?.mixture.as_deref()
    }
}

impl Fork {
    pub fn new(mass: f64, actions: usize) -> Self {
        let edge = Edge { bound: f64::MAX, mixture: None, twin: None, fitted: 0, uncovered: 1.0 };
        Self { mass, lower: 0.0, leader: 0, edges: vec![edge; if mass > 0.0 { actions } else { 0 }].into() }
    }

    /// max_a Q(b, a) at the `belief` down a branch of `point`.
    #[inline(always)]
    pub fn back_up(
        &mut self,
        table: &Table,
        (point, branch): (&Point, usize),
        belief: (usize, &[f64]),
        meter: &mut Meter<'_>,
    ) -> f64 {
        let (first, mut best) = (self.leader, f64::MIN);
        for turn in 0..self.edges.len() {
            let action = if turn == 0 {
                first
            } else if turn == first {
                0
            } else {
                turn
            };
            let edge = &mut self.edges[action];
            if edge.bound > best {
                let saving = edge.mixture.as_ref().map(
                    #[inline(always)]
                    |mixture| table.saving(point, (branch, action), mixture),
                );
                edge.bound = table.action(belief, action, saving);
                meter.charge(
                    25 + belief.1.len() / 2 + edge.mixture.as_ref().map_or(0, |mixture| 15 + mixture.points.len()),
                );
                if edge.bound > best {
                    (best, self.leader) = (edge.bound, action);
                }
            }
        }
        best
    }
}

/// A point before the observation serves each of its outcomes, and one after it serves each sensor. Says whether the
/// first is the better bargain.
fn has_many_outcomes(layout: &Layout<'_>) -> bool {
    let (mut before, mut after, mut outcomes) = (0.0, 0.0, 0.0);
    for domain in layout.domains.iter().filter(|domain| domain.level == 0) {
        let size = domain.states.len() as f64;
        *if domain.sensor.is_some() { &mut before } else { &mut after } += size;
        outcomes += domain.sensor.map_or(0.0, |_| size * domain.branches.len() as f64);
    }
    outcomes / before > 2.0 * before / after
}

impl<'m> Mesh<'m> {
    pub fn new(layout: Arc<Layout<'m>>, discount: f64, tuning: Tuning, meter: &mut Meter<'_>) -> Self {
        let is_chancy = |state| layout.everywhere.iter().any(|step| step.transitions.row(state).len() > 1);
        let is_chancy = (0..layout.states()).map(is_chancy).collect_vec();
        let mixes_early =
            10 * is_chancy.iter().filter(|own| **own).count() > is_chancy.len() || has_many_outcomes(&layout);
        let corners = mdp_bound(&layout, (discount, 1.0), meter).repeat(layout.levels.len());
        let acting = layout.domains.iter().filter(|domain| domain.sensor.is_none()).map(|domain| domain.states.len());
        // The kernel makes a table of its own.
        meter.hold(2 * (24 * corners.len() + 16 * layout.everywhere.len() * acting.sum::<usize>()));
        let mut mesh = Self {
            is_chancy,
            span: 1.0 + corners.iter().copied().minmax().into_option().map_or(0.0, |(least, most)| most - least),
            stocks: layout.domains.iter().map(|_| Stock::default()).collect(),
            set: PointSet::new(layout),
            sites: Sites::default(),
            corner_flows: vec![0.0; corners.len()],
            values: Values { corners, points: Vec::new() },
            table: Table::new(discount),
            tuning,
            mixes_early,
            step_error: 0.0,
            known: HashMap::new(),
            corners: HashMap::new(),
            round: 1,
            credit: [0.0; 2],
        };
        mesh.refresh_table(meter);
        mesh
    }

    /// Adds a point, with the bound that the table gives it, and gives its position.
    pub fn add(&mut self, point: Point, meter: &mut Meter<'_>) -> usize {
        let (layout, position, mut belief) = (&self.set.layout, self.set.points.len(), Vec::new());
        let fork = |branch| {
            layout.observe(branch, &point.weights, &mut belief);
            meter.hold(size_of::<Fork>() + layout.everywhere.len() * size_of::<Edge>());
            Fork::new(belief.iter().sum(), layout.everywhere.len())
        };
        let mut site = Site {
            forks: layout.domains[point.domain].branches.iter().map(fork).collect(),
            occupancy: 0.0,
            lower: 0.0,
        };
        let value = site.back_up(layout, &self.table, &point, &mut belief, meter);
        if matches!(point.role, Role::Plain) {
            self.stocks[point.domain].add(position, &point);
        }
        meter.hold(250 + 16 * point.weights.len());
        self.table.savings.push(self.table.at_corners(&point) - value);
        self.values.points.push(value);
        self.sites.0.push(site);
        self.set.add(point);
        position
    }

    /// The bound on each action at a point that has one branch.
    pub fn bounds_at(&self, at: usize) -> impl Iterator<Item = f64> {
        let point = &self.set.points[at];
        (0..self.set.layout.everywhere.len()).map(move |action| {
            let saving = self.sites.get(at, 0, action).map(|mixture| self.table.saving(point, (0, action), mixture));
            self.table.action((point.domain, &point.weights), action, saving)
        })
    }

    /// One round: better mixtures and more points where the greedy policy goes from the `roots`, and then lower values.
    pub fn improve(&mut self, roots: &[Flow], controller: &Controller<'_>, crew: Crew<'_>) {
        let start = crew.budget.spent();
        self.round += 1;
        let flows = self.flows(roots, crew);
        let batch = ((self.tuning.growth * self.sites.0.iter().filter(|site| site.occupancy > 0.0).count() as f64)
            as usize)
            .max(4);
        let flows = self.refit_most_promising(flows, (self.tuning.refits * batch as f64) as usize, crew);
        self.grow(flows, batch, controller, crew);
        self.lower_values((crew.budget.spent() - start) as f64 * self.tuning.sweep_share, crew);
    }

    /// Works out what `controller` is worth at the points from the position `first` on.
    pub fn compare(&mut self, first: usize, controller: &Controller<'_>, crew: Crew<'_>) {
        let layout = &self.set.layout;
        let sites = self.sites.0.iter_mut().zip(&self.set.points).skip(first);
        crew.for_ticks(5000 * sites.len()).map(sites, |(site, point), (belief, space): &mut (Vec<f64>, _), meter| {
            meter.spend(0)?;
            let forks = site.forks.iter_mut().zip(&layout.domains[point.domain].branches);
            for (fork, branch) in forks.filter(|(fork, _)| fork.mass > 0.0) {
                fork.lower = vectorised!(layout, {
                    layout.observe(branch, &point.weights, belief);
                    dot(belief, &controller.vectors[controller.best(branch.domain, belief, space, meter)])
                });
            }
            site.lower = site.forks.iter().map(|fork| fork.lower).sum();
            Some(())
        });
    }
}

impl Site {
    /// W(p) = Σ_o max_a Q(p_o, a).
    #[inline(always)]
    fn back_up(
        &mut self,
        layout: &Layout<'_>,
        table: &Table,
        point: &Point,
        belief: &mut Vec<f64>,
        meter: &mut Meter<'_>,
    ) -> f64 {
        let mut sum = 0.0;
        for (branch, (fork, onward)) in self.forks.iter_mut().zip(&layout.domains[point.domain].branches).enumerate() {
            if fork.mass > 0.0 {
                layout.observe(onward, &point.weights, belief);
                sum += fork.back_up(table, (point, branch), (onward.domain, belief), meter);
            }
        }
        sum
    }
}
