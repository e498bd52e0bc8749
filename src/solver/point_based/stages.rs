//! A finite horizon, a stage at a time from the end.
//!
//! The points, mixtures and nodes that were found for a discounted problem are a good start at every stage. The time
//! that the kernel's backups leave goes to fitting them to each stage in turn.

use std::sync::Arc;

use itertools::Itertools;

use super::crew::Crew;
use super::proofs::{Course, Half, LowerRecord, UpperRecord};
use super::upper::Flow;
use super::{PointBased, Root};
use crate::kernel::points::{LowerBound, Role, UpperBound};
use crate::policy::Decision;

/// Shares out time among the stages. It reads the budget's countdown, which is the clock if there is a time limit.
struct Pace<'a> {
    crew: Crew<'a>,
    /// The countdown at which all should be over, and at which the present stage's fitting should be.
    end: f64,
    stage_end: f64,
    /// What the kernel takes for a stage.
    backup: f64,
}

impl<'a> Pace<'a> {
    fn new(crew: Crew<'a>, time: f64, backup: f64) -> Self {
        Self { crew, end: crew.budget.countdown() - time, stage_end: 0.0, backup }
    }

    /// The time for fitting each of so many stages that are `left`.
    fn spare(&self, left: usize) -> f64 {
        (self.crew.budget.countdown() - self.end) / left as f64 - self.backup
    }

    fn begin_stage(&mut self, left: usize) {
        self.stage_end = self.crew.budget.countdown() - self.spare(left);
    }

    fn has_time(&self) -> bool {
        self.crew.budget.countdown() > self.stage_end && !self.crew.is_stopped()
    }

    fn time_backup<R>(&mut self, backup: impl FnOnce() -> R) -> R {
        let (before, result) = (self.crew.budget.countdown(), backup());
        self.backup = 0.5 * (self.backup + before - self.crew.budget.countdown());
        result
    }
}

impl PointBased<'_> {
    /// What the kernel's backups take over all the stages: those of the lower side, and those of the upper.
    pub(super) fn staged_ticks(&self) -> [f64; 2] {
        let nodes: usize = self.controller.nodes.iter().map(|node| node.ticks(&self.controller.layout) + 100).sum();
        [nodes as f64, self.ledger.upper_proof].map(|ticks| ticks * self.steps_after() as f64)
    }

    /// Proves both sides stage by stage, in about so much `time`.
    pub(super) fn prove_by_stages(&mut self, time: f64, crew: Crew<'_>) {
        let ([lower, upper], steps) =
            (self.staged_ticks().map(|ticks| ticks * self.ledger.pace()), self.steps_after().max(1) as f64);
        let (end, spare) = (crew.budget.countdown() - time, (time - lower - upper).max(0.0));
        let by_stages = |lower_time: f64| self.lower_by_stages(Pace::new(crew, lower_time, lower / steps));
        let rest = || self.upper_by_stages(Pace::new(crew, crew.budget.countdown() - end, upper / steps));
        // The kernel's backups take one thread each, so with more the two sides go together.
        let (below, above) = if crew.is_parallel {
            rayon::join(|| by_stages(time), rest)
        } else {
            (by_stages(lower + self.tuning.staged_lower * spare), rest())
        };
        self.proofs.upper = above.or(self.proofs.upper.take());
        if let Some((bound, record)) = below {
            self.offer_lower(&bound, record, &mut crew.budget.unlimited());
        }
    }

    fn lower_by_stages(&self, mut pace: Pace<'_>) -> Option<(LowerBound, LowerRecord)> {
        let (crew, set, steps) = (pace.crew, &self.mesh.set, self.steps_after());
        // The controller stays as it is, for the rare beliefs. Its busiest nodes have doubles, which are fitted to each
        // stage.
        let affordable = pace.spare(steps) / (self.ledger.pace() * self.controller.backup_ticks());
        let mut controller = self.controller.with_doubles(affordable as usize);
        let (doubles, first_nodes) = (self.controller.nodes.len()..controller.nodes.len(), controller.nodes.clone());
        controller.discount = set.layout.discount;
        let end = |(node, belief): (&Decision, &Arc<[f64]>)| {
            let states = &set.layout.domains[node.domain].states;
            let value = |gains: &Vec<f64>| {
                states.iter().zip(&**belief).map(|(state, weight)| weight * gains[*state as usize]).sum::<f64>()
            };
            set.layout.terminal.iter().map(value).position_max_by(f64::total_cmp).unwrap_or(0)
        };
        let ends = controller.nodes.iter().zip(&controller.beliefs).map(end).collect_vec();
        let mut bound = LowerBound::at_the_end(set, &controller.nodes, &ends);
        let mut changes = Vec::new();
        for left in (1..=steps).rev() {
            pace.begin_stage(left);
            let mut searched = Vec::new();
            while pace.has_time() && searched.len() < doubles.len() {
                if searched.is_empty() {
                    controller.vectors.clone_from(&bound.vectors);
                    controller.shelve(&mut crew.budget.meter());
                }
                searched.extend(crew.map(
                    doubles.clone().skip(searched.len()).take(8 * crew.threads()),
                    |node, space, meter| {
                        Some((
                            node,
                            controller
                                .back_up(controller.nodes[node].domain, &controller.beliefs[node], space, meter)?
                                .1,
                        ))
                    },
                ));
            }
            let changed = searched
                .into_iter()
                .flatten()
                .filter(|(node, decision)| controller.nodes[*node] != *decision)
                .collect_vec();
            changed.iter().for_each(|(node, decision)| controller.nodes[*node] = decision.clone());
            changes.extend(self.proofs.is_recording.then_some(changed));
            bound = pace.time_backup(|| bound.step(set, &controller.nodes, &mut crew.budget.meter()))?;
        }
        let meter = &mut crew.budget.unlimited();
        controller.vectors.clone_from(&bound.vectors);
        controller.shelve(meter);
        let firsts = |root: &Root| {
            let point = &set.points[root.point];
            let decide =
                |action| controller.decide(point.domain, &point.weights, action, &mut Default::default(), meter).1;
            (0..root.exact.len()).map(decide).collect()
        };
        let roots = self.roots.iter().map(firsts).collect();
        let record = LowerRecord { nodes: first_nodes, ends, course: Course::Steps(changes), roots };
        Some((bound, record))
    }

    /// `None` if a limit comes first, or an earlier proof is better.
    fn upper_by_stages(&self, mut pace: Pace<'_>) -> Option<Half<UpperRecord>> {
        let (crew, steps, mut sites, mut changes) =
            (pace.crew, self.steps_after(), self.mesh.sites.clone(), Vec::new());
        let mut bound = UpperBound::at_the_end(&self.mesh.set, &sites);
        let mut flows = self.mesh.greedy_edges(&[]);
        // The corners' mixtures are in the kernel's table before a stage's fitting begins, so they stay as they are.
        flows.retain(|flow| matches!(self.mesh.set.points[flow.point].role, Role::Plain));
        // Each flow has its urgency, and the stage at which it was last fitted.
        let urgency = |flow: &Flow| (flow.weight * self.mesh.doubt(flow)).sqrt();
        let mut flows = flows.into_iter().map(|flow| (urgency(&flow), 0, flow)).collect_vec();
        for stage in 1..=steps {
            pace.begin_stage(steps + 1 - stage);
            let mut changed = Vec::new();
            let fitter = self.mesh.fitter(&bound.table);
            if pace.has_time() {
                let score = |(urgency, fitted, _): &(f64, usize, Flow)| urgency * (stage - fitted) as f64;
                flows.sort_unstable_by(|a, b| score(b).total_cmp(&score(a)));
                crew.budget.meter().charge(50 * flows.len());
            }
            for batch in flows.chunks_mut(16 * crew.threads()).take_while(|_| pace.has_time()) {
                batch.iter_mut().for_each(|(_, fitted, _)| *fitted = stage);
                let batch = batch.iter().map(|(.., flow)| *flow).collect_vec();
                let found = fitter.refit_afresh(&mut sites, &batch, crew);
                changed.extend(found.into_iter().filter(|_| self.proofs.is_recording));
            }
            changes.extend(self.proofs.is_recording.then_some(changed));
            bound = pace.time_backup(|| bound.step(&self.mesh.set, &sites, &mut crew.budget.meter()))?;
        }
        let edges = |root: &Root| {
            (0..root.exact.len()).map(|action| Flow { point: root.point, branch: 0, action, weight: 1.0 }).collect_vec()
        };

        self.mesh.fitter(&bound.table).refit_afresh(&mut sites, &self.roots.iter().flat_map(edges).collect_vec(), crew);
        self.offer_upper(&bound, &sites, Some(changes))
    }
}
