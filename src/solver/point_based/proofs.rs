//! Has the kernel prove what the two sides have found, and keeps the best proof of each.

use std::sync::Arc;

use itertools::Itertools;

use super::crew::Crew;
use super::cycles::Cycle;
use super::lower::renumbered;
use super::upper::{Flow, Sites};
use super::{PointBased, Root};
use crate::budget::Meter;
use crate::kernel::Answer;
use crate::kernel::points::{LowerBound, Mixture, Mixtures, UpperBound, Values};
use crate::layout::FOREVER;
use crate::number::float::dot;
use crate::number::{Exact, Value};
use crate::policy::{Decision, StageKey};

#[derive(Default)]
pub struct Proofs {
    pub(super) is_recording: bool,
    pub(super) upper: Option<Half<UpperRecord>>,
    pub(super) lower: Option<Half<LowerRecord>>,
    /// The exact values, with the bounds that each group rests on.
    pub(super) cycles: Vec<(UpperRecord, Vec<Cycle>)>,
}

/// One side's bounds.
pub(super) struct Half<R> {
    /// For each root and within it each action.
    answers: Vec<Vec<Answer>>,
    score: Exact,
    /// Kept only for a certificate.
    pub record: Option<R>,
}

/// A mixture, and the position of its point.
pub(super) type Placed = (usize, Arc<Mixture>);

/// How a section of a certificate gets to its horizon: by a leap from a guess, or by steps with changes before each.
pub(super) enum Course<Guess, Change> {
    Leap(Guess),
    Steps(Vec<Vec<Change>>),
}

pub(super) struct UpperRecord {
    pub points: usize,
    pub mixtures: Vec<Placed>,
    /// A guess comes with the shift that it already has room for.
    pub course: Course<(Values, Exact), Placed>,
    /// For each root and within it each action.
    pub roots: Vec<Vec<Option<Arc<Mixture>>>>,
}

pub(super) struct LowerRecord {
    pub nodes: Vec<Decision>,
    pub ends: Vec<usize>,
    pub course: Course<Vec<Vec<f64>>, (usize, Decision)>,
    pub roots: Vec<Vec<Decision>>,
}

impl Proofs {
    pub fn new(is_recording: bool) -> Self {
        Self { is_recording, ..Self::default() }
    }
}

impl Sites {
    pub(super) fn placed(&self) -> Vec<Placed> {
        let each = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(at, site)| site.forks.iter().flat_map(|fork| &fork.edges).map(move |edge| (at, edge)));
        each.filter_map(|(at, edge)| Some((at, edge.mixture.clone()?))).collect()
    }
}

impl PointBased<'_> {
    /// What has been proved about each action at a stage that was asked about.
    pub fn answers(&self, stage: StageKey) -> Option<Vec<Answer>> {
        let (at, root) = self.roots.iter().find_position(|root| root.stage == stage)?;
        let halves = [
            self.proofs.upper.as_ref().map(|half| &half.answers),
            self.proofs.lower.as_ref().map(|half| &half.answers),
        ];
        let proved = |(action, exact): (usize, &Option<Answer>)| {
            halves.iter().flatten().map(|answers| &answers[at][action]).chain(exact).cloned().reduce(|a, b| a.meet(&b))
        };
        root.exact.iter().enumerate().map(proved).collect()
    }

    /// Adds up one end of the `answers`, with the best action's counted most.
    fn score(&self, answers: &[Vec<Answer>], end: impl Fn(&Value) -> &Exact) -> Exact {
        let of_root = |(root, answers): (&Root, &Vec<Answer>)| {
            let belief = self.mesh.set.points[root.point].belief();
            let ends = answers.iter().enumerate().map(|(action, answer)| end(answer.gain(belief, root.stage, action)));
            ends.clone().max().into_iter().fold(Exact::ZERO, |sum, best| sum + best * Exact::from(4 * answers.len()))
                + ends.fold(Exact::ZERO, |sum, end| sum + end)
        };
        self.roots.iter().zip(answers).map(of_root).fold(Exact::ZERO, |sum, own| sum + own)
    }

    pub(super) fn upper_record(
        &self,
        bound: &UpperBound,
        sites: &Sites,
        steps: Option<Vec<Vec<Placed>>>,
    ) -> UpperRecord {
        let shift = if self.horizon == FOREVER { bound.shift.clone() } else { Exact::ZERO };
        let mixtures =
            |root: &Root| sites.0[root.point].forks[0].edges.iter().map(|edge| edge.mixture.clone()).collect();
        UpperRecord {
            points: self.mesh.set.points.len(),
            mixtures: self.mesh.sites.placed(),
            course: steps.map_or_else(|| Course::Leap((bound.values.clone(), shift)), Course::Steps),
            roots: self.roots.iter().map(mixtures).collect(),
        }
    }

    /// Keeps what `bound` proves with the roots' mixtures in `sites`, if that is the best so far.
    pub(super) fn offer_upper(
        &self,
        bound: &UpperBound,
        sites: &Sites,
        steps: Option<Vec<Vec<Placed>>>,
    ) -> Option<Half<UpperRecord>> {
        let set = &self.mesh.set;
        let of_root = |root: &Root| {
            let answer = |action| bound.answer(set, &set.points[root.point], action, sites.get(root.point, 0, action));
            (0..root.exact.len()).map(answer).collect_vec()
        };
        let answers = self.roots.iter().map(of_root).collect_vec();
        let score = -self.score(&answers, |gain| &gain.upper);
        let is_best = self.proofs.upper.as_ref().is_none_or(|old| score > old.score);
        is_best.then(|| Half {
            answers,
            score,
            record: self.proofs.is_recording.then(|| self.upper_record(bound, sites, steps)),
        })
    }

    /// Keeps what `bound` proves with the first decisions in `record`, if that is the best so far.
    pub(super) fn offer_lower(&mut self, bound: &LowerBound, record: LowerRecord, meter: &mut Meter<'_>) -> Option<()> {
        let set = &self.mesh.set;
        let of_root = |(root, firsts): (&Root, &Vec<Decision>)| {
            firsts.iter().map(|first| bound.answer(set, &set.points[root.point], first, meter)).collect()
        };
        let answers: Vec<Vec<Answer>> = self.roots.iter().zip(&record.roots).map(of_root).collect::<Option<_>>()?;
        let score = self.score(&answers, |gain| &gain.lower);
        self.proofs.lower.as_ref().is_none_or(|old| score > old.score).then_some(())?;
        self.proofs.lower = Some(Half { answers, score, record: self.proofs.is_recording.then_some(record) });
        Some(())
    }

    /// The steps that are left after a root's action.
    pub(super) fn steps_after(&self) -> usize {
        if self.horizon == FOREVER { FOREVER } else { self.horizon - 1 }
    }

    /// Proves the upper side's values by a leap. That takes one backup, which even a limit allows.
    pub(super) fn prove_upper(&mut self, meter: &mut Meter<'_>) -> Option<UpperBound> {
        let mesh = &self.mesh;
        let bound = UpperBound::leap(&mesh.set, mesh.values.clone(), self.steps_after(), &mesh.sites, meter)?;
        meter.charge(mesh.table_ticks());
        self.proofs.upper = self.offer_upper(&bound, &mesh.sites, None).or(self.proofs.upper.take());
        Some(bound)
    }

    /// Proves by a leap what the nodes that the roots lead to are worth, in at most about so many `ticks`.
    pub(super) fn prove_lower(&mut self, ticks: f64, crew: Crew<'_>) -> Option<()> {
        let (mut used, firsts) = (self.controller.unshelved(), self.roots.iter().map(|root| &root.lowers));
        let numbers = used.keep(firsts.clone().flatten().flat_map(|(_, first)| first.next.iter().copied()));
        let roots = firsts
            .map(|firsts| firsts.iter().map(|(_, first)| renumbered(first, &numbers)).collect_vec())
            .collect_vec();
        let (set, aims, start) = (&self.mesh.set, self.aims().0, crew.budget.spent());
        let worth = |vectors: &[Vec<f64>]| {
            let (mut sums, mut vector) = Default::default();
            let mut of_aim = |aim: &Flow| {
                let first = &roots[aim.point - self.roots[0].point][aim.action];
                first.back_up((&set.layout, self.controller.discount), vectors, &mut sums, &mut vector);
                aim.weight * dot(&vector, &set.points[aim.point].weights)
            };
            aims.iter().map(&mut of_aim).sum::<f64>()
                / aims.iter().map(|aim| aim.weight).sum::<f64>().max(f64::MIN_POSITIVE)
        };
        let is_settled = used.settle(&self.floor, worth, ticks, crew);
        let taken = (crew.budget.spent() - start) as f64;
        (self.ledger.proof_credit, self.ledger.lower_proof) =
            (self.ledger.proof_credit - taken, if is_settled { taken } else { 2.0 * taken });
        let meter = &mut crew.budget.unlimited();
        let bound = LowerBound::leap(&self.mesh.set, &used.nodes, used.vectors.clone(), self.steps_after(), meter)?;
        let ends = vec![0; used.nodes.len()];
        self.offer_lower(
            &bound,
            LowerRecord { nodes: used.nodes, ends, course: Course::Leap(used.vectors), roots },
            meter,
        )
    }
}
