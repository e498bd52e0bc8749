//! Lower bounds: point-based policy iteration on a controller that has a belief for each node.

mod backup;
mod centroids;
mod episodes;
mod evaluation;
mod krylov;
mod renewal;

use std::sync::Arc;

pub use backup::Space;
pub use episodes::Start;
pub use evaluation::renumbered;
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::crew::{Crew, vectorised};
use super::shelf::Shelf;
use super::tuning::Tuning;
use crate::layout::Layout;
use crate::number::float::dot;
use crate::policy::Decision;

pub struct Controller<'m> {
    pub layout: Arc<Layout<'m>>,
    pub discount: f64,
    /// For each node: what it does, its α-vector, and the belief that it is kept good for.
    pub nodes: Vec<Decision>,
    pub vectors: Vec<Vec<f64>>,
    pub beliefs: Vec<Arc<[f64]>>,
    /// What an error at each step may be, to add up to the gap that remains.
    pub step_error: f64,
    /// For each domain: its α-vectors less the first, which single precision holds better; that first; and the largest
    /// difference.
    shelves: Vec<(Shelf, Vec<f64>, f64)>,

    /// The ticks that backing up every node last took.
    last_search: u64,
    /// How much each node was used when that was last worked out.
    occupancies: Vec<f64>,
    tuning: Tuning,
    random: ChaCha8Rng,
    /// What it holds of the memory.
    bytes: usize,
}

/// A small controller may still grow by so many nodes in a pass.
const LEAST_GROWTH: usize = 50;

impl<'m> Controller<'m> {
    /// Starts from the blind policies, each of which repeats one action.
    pub fn new(layout: Arc<Layout<'m>>, discount: f64, tuning: Tuning) -> Self {
        let acting = layout.domains.iter().positions(|domain| domain.sensor.is_none()).collect_vec();
        let (actions, mut nodes, mut beliefs) = (layout.everywhere.len(), Vec::new(), Vec::new());
        for domain in acting.iter().copied() {
            let length = layout.domains[domain].states.len();
            beliefs.extend(std::iter::repeat_n(vec![1.0 / length as f64; length].into(), actions));
            for (action, step) in layout.domains[domain].steps.iter().enumerate() {
                let repeat = |domain| (acting.partition_point(|other| *other < domain) * actions + action) as u32;
                let next = layout.domains[step.next].branches.iter().map(|branch| repeat(branch.domain)).collect();
                nodes.push(Decision { domain, action, next });
            }
        }
        let vectors = beliefs.iter().map(|belief: &Arc<[f64]>| vec![0.0; belief.len()]).collect();
        let (random, (shelves, step_error, bytes)) = (ChaCha8Rng::seed_from_u64(0), Default::default());
        Self {
            layout,
            discount,
            nodes,
            vectors,
            beliefs,
            step_error,
            shelves,
            tuning,
            random,
            bytes,
            last_search: 0,
            occupancies: Vec::new(),
        }
    }

    /// A copy that cannot be searched until it is shelved.
    pub fn unshelved(&self) -> Self {
        let (layout, random, shelves) = (self.layout.clone(), self.random.clone(), Vec::new());
        Self {
            layout,
            nodes: self.nodes.clone(),
            vectors: self.vectors.clone(),
            beliefs: self.beliefs.clone(),
            shelves,
            random,
            occupancies: Vec::new(),
            ..*self
        }
    }

    /// The same, with a second copy of so many of the busiest nodes, which nothing leads to.
    pub fn with_doubles(&self, count: usize) -> Self {
        let mut copy = self.unshelved();
        let used = |node: &usize| self.occupancies.get(*node).copied().unwrap_or(0.0);
        for node in (0..self.nodes.len()).sorted_by(|a, b| used(b).total_cmp(&used(a))).take(count) {
            copy.nodes.push(self.nodes[node].clone());
            copy.beliefs.push(self.beliefs[node].clone());
        }
        copy
    }

    /// About what a backup at one belief takes.
    pub fn backup_ticks(&self) -> f64 {
        1.0 + self.last_search as f64 / self.nodes.len() as f64
    }

    /// Backs up at each of `beliefs` in turn, a few at a time, and adds a node wherever that gains enough.
    fn extend(&mut self, beliefs: &[&(usize, Arc<[f64]>)], crew: Crew<'_>) {
        for batch in beliefs.chunks(8 * crew.threads() - 7) {
            let found = crew.map(batch, |(domain, belief), space, meter| {
                let (value, decision) = self.back_up(*domain, belief, space, meter)?;
                let known =
                    dot(belief, &self.vectors[vectorised!(self.layout, self.best(*domain, belief, space, meter))]);
                (value > known + self.tuning.tolerance * self.step_error)
                    .then(|| (self.vector_of(&decision, space, meter), decision, belief))
            });
            for (vector, decision, belief) in found.into_iter().flatten() {
                self.nodes.push(decision);
                self.vectors.push(vector);
                self.beliefs.push(belief.clone());
                self.put_on_shelf(self.nodes.len() - 1);
            }
        }
    }

    /// One pass: new nodes along episodes from the `starts`, then a backup of every node, and then their values.
    /// Each part takes about as long as the last such backups did, or `least_effort` ticks.
    pub fn improve(&mut self, starts: &[Start], corners: &[f64], least_effort: f64, crew: Crew<'_>) {
        let (before, count, effort) =
            (crew.budget.spent(), self.nodes.len(), least_effort.max(self.last_search as f64));
        let end = before + effort as u64;
        let most = count + LEAST_GROWTH + (self.tuning.node_growth * count as f64) as usize;
        while self.nodes.len() < most && crew.budget.spent() <= end && !crew.is_stopped() {
            let episodes = (0..crew.threads().pow(2))
                .map(|_| self.episode(starts, corners, &mut crew.budget.meter()))
                .collect_vec();
            let longest = episodes.iter().map(Vec::len).max().unwrap_or(0);
            let backward =
                (0..longest).rev().cartesian_product(&episodes).filter_map(|(step, episode)| episode.get(step));
            self.extend(&backward.collect_vec(), crew);
        }
        self.prune(crew);
        self.shelve(&mut crew.budget.meter());
        self.renew(starts, (effort / 2.0) as u64, crew);
        self.evaluate(2.0 * effort, crew);
    }
}
