//! Looks for exact values at an infinite horizon: a finite set of beliefs that no action which may be best leaves.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::crew::Crew;
use super::upper::Fork;
use super::{PointBased, level};
use crate::budget::Meter;
use crate::kernel::Answer;
use crate::kernel::points::{UpperBound, Vertex, optimal_on_cycle, successors};
use crate::layout::level_after;
use crate::model::{Action, Belief, Index, Model, Observation, State};
use crate::number::Exact;
use crate::number::float::dot;
use crate::policy::{Equation, solve_chain};

/// Why one action's value is exact.
pub(super) struct Cycle {
    /// The root's position, and its action.
    pub root: usize,
    pub first: Move,
    pub vertices: Vec<Vertex>,
    /// For each vertex, the moves that may be best. The policy takes the first.
    pub moves: Vec<Vec<Move>>,
    /// For each vertex, what the policy gains in each state of its belief, and the mean of that.
    pub vectors: Vec<Vec<Exact>>,
    pub values: Vec<Exact>,
}

pub(super) struct Move {
    pub action: usize,
    /// Each possible observation unless it is lost, with its chance and the next vertex.
    pub outcomes: Vec<(Option<Observation>, Exact, usize)>,
}

/// The beliefs that have been reached, with their levels, and a domain for each.
#[derive(Default)]
struct Reached(IndexSet<(Arc<Belief>, usize)>, Vec<usize>);

impl PointBased<'_> {
    /// Tries each value that is not exact yet for about so many `ticks`, and keeps what it proves.
    pub(super) fn find_cycles(&mut self, bound: &UpperBound, ticks: f64, crew: Crew<'_>) {
        let (mut cycles, actions) = (Vec::new(), self.mesh.set.layout.everywhere.len());

        for (root, action) in (0..self.roots.len()).cartesian_product(0..actions) {
            if self.roots[root].exact[action].is_none()
                && let Some((answer, cycle)) =
                    self.find_cycle(bound, (root, action), &mut crew.budget.turn(ticks as u64))
            {
                self.roots[root].exact[action] = Some(answer);
                cycles.extend(self.proofs.is_recording.then_some(cycle));
            }
        }

        if !cycles.is_empty() {
            self.proofs.cycles.push((self.upper_record(bound, &self.mesh.sites, None), cycles));
        }
    }

    fn find_cycle(
        &self,
        bound: &UpperBound,
        (root, action): (usize, usize),
        meter: &mut Meter<'_>,
    ) -> Option<(Answer, Cycle)> {
        let (set, mut reached, mut vertices, mut moves) = (&self.mesh.set, Reached::default(), Vec::new(), Vec::new());
        let (start, actions) = (&set.points[self.roots[root].point], set.layout.everywhere.len());
        let first =
            self.follow((start.belief(), level(self.roots[root].stage), start.domain), action, &mut reached, meter)?;
        let (fitter, mut spaces) = (self.mesh.fitter(&bound.table), <(_, _)>::default());
        while let Some((belief, level)) = reached.0.get_index(vertices.len()).cloned() {
            let (point, mut fork) = (set.exact(reached.1[vertices.len()], belief.clone()), Fork::new(1.0, actions));
            let (value, best) = self.controller.back_up(point.domain, &point.weights, &mut spaces.0, meter)?;
            let known =
                &self.controller.vectors[self.controller.best(point.domain, &point.weights, &mut spaces.0, meter)];
            // The controller's value is itself a little off, and the kernel's bounds allow for rounding.
            let least = value - 4.0 * (value - dot(&point.weights, known)).abs() - self.rounding_floor();
            let shift = set.layout.discount * bound.shift.to_f64().value();
            let mut open = vec![best.action];
            for rival in (0..actions).filter(|rival| *rival != best.action) {
                if bound.table.action((point.domain, &point.weights), rival, None) + shift >= least {
                    fitter.refit((&point, 0), &mut fork, Some(rival), &mut spaces.1, meter)?;
                    open.extend((fork.edges[rival].bound + shift >= least).then_some(rival));
                }
            }
            let follow = |action| self.follow((&belief, level, point.domain), action, &mut reached, meter);
            moves.push(open.into_iter().map(follow).collect::<Option<Vec<_>>>()?);
            vertices.push(Vertex { point, mixtures: fork.edges.into_iter().map(|edge| edge.mixture).collect() });
        }
        let vectors = policy_vectors(set.layout.model, &vertices, &moves, meter)?;
        let mean = |(vertex, vector): (&Vertex, &Vec<Exact>)| {
            vertex.point.belief().masses().zip(vector).fold(Exact::ZERO, |sum, ((_, mass), gain)| sum + mass * gain)
        };
        let values = vertices.iter().zip(&vectors).map(mean).collect_vec();
        let answer = optimal_on_cycle((set, bound), (&vertices, &values), (start, action), meter)?;
        Some((answer, Cycle { root, first, vertices, moves, vectors, values }))
    }

    /// Takes `action` at a belief with its level and domain, and notes the beliefs that follow.
    fn follow(
        &self,
        (belief, level, domain): (&Belief, usize, usize),
        action: usize,
        reached: &mut Reached,
        meter: &mut Meter<'_>,
    ) -> Option<Move> {
        let layout = &self.mesh.set.layout;
        let branches = &layout.domains[layout.domains[domain].steps[action].next].branches;
        meter.spend(20 * layout.domains[domain].steps[action].transitions.entries())?;
        let outcome = |(seen, chance, next): (Option<Observation>, Exact, Belief)| {
            meter.spend(1000 + 4 * next.bytes() + next.reduction_ticks())?;
            let (vertex, is_new) = reached.0.insert_full((next.into(), level_after(level)));
            let branch = seen.map_or(0, |seen| branches.partition_point(|branch| branch.observation < seen.position()));
            reached.1.extend(is_new.then_some(branches[branch].domain));
            Some((seen, chance, vertex))
        };
        Some(Move {
            action,
            outcomes: successors(layout.model, (belief, level), action)
                .into_iter()
                .map(outcome)
                .collect::<Option<_>>()?,
        })
    }
}

/// What the policy that takes each vertex's first move gains there, in each state.
fn policy_vectors(
    model: &Model,
    vertices: &[Vertex],
    moves: &[Vec<Move>],
    meter: &mut Meter<'_>,
) -> Option<Vec<Vec<Exact>>> {
    let states = |vertex: usize| vertices[vertex].point.belief().weights().iter().map(|(state, _)| *state);
    let unknowns: IndexSet<(usize, State)> =
        (0..vertices.len()).flat_map(|vertex| states(vertex).map(move |state| (vertex, state))).collect();
    let equation = |(vertex, state): &(usize, State)| -> Option<Equation> {
        let (Move { action, outcomes }, mut row) = (&moves[*vertex][0], BTreeMap::<usize, Exact>::new());
        let action = Action::new(*action);
        for ((next, chance), (seen, _, onward)) in
            model.transition(*state, action).masses().collect_vec().into_iter().cartesian_product(outcomes)
        {
            if let Some(unknown) = unknowns.get_index_of(&(*onward, next)) {
                let likelihood = seen.map_or(Exact::ONE, |seen| model.emission(action, next).mass(seen));
                *row.entry(unknown).or_default() += model.exact_discount() * chance * likelihood;
            }
            meter.spend(300)?;
        }
        Some((model.gain(*state, action).clone(), row))
    };
    let mut gains = solve_chain(unknowns.iter().map(equation).collect::<Option<_>>()?, meter)?.into_iter();
    Some((0..vertices.len()).map(|vertex| gains.by_ref().take(states(vertex).len()).collect()).collect())
}
