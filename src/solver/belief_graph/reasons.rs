//! Spells out a closed graph as the plans and lemmas that a certificate needs.
//!
//! A lemma for every belief at every stage would be far too many. So each says how high a cost it must prove: all of it
//! along the moves that may be best, and elsewhere only enough to rule a move out. Most then need only the table.

use std::cell::OnceCell;

use itertools::Itertools;

use crate::budget::Meter;
use crate::kernel::Graph;
use crate::model::Index;

use crate::number::lanes::{WIDTH, add_scaled};
use crate::policy::{PlanId, StageKey};
use crate::proof::{Point, Reference, Term};
use crate::solver::engine::Context;
use crate::solver::store::Store;

/// A plan and a term for each action at the root.
pub fn spell_out(graph: &Graph<'_>, store: &Store<'_>, context: &Context) -> Vec<(PlanId, Term)> {
    let meter = &mut context.budget.unlimited();
    plans(graph, store, meter).into_iter().zip(terms(graph, store, meter)).collect()
}

fn stage(graph: &Graph<'_>, steps: usize) -> StageKey {
    let (horizon, blind) = graph.root.stage;
    (steps, blind.saturating_sub(horizon - steps))
}

/// Follows the best move of each node.
fn plans(graph: &Graph<'_>, store: &Store<'_>, meter: &mut Meter<'_>) -> Vec<PlanId> {
    let (beliefs, plans, dynamics) = (&graph.beliefs, &store.kernel.plans, store.kernel.dynamics());
    let (mut supports, mut later) = (Vec::new(), Vec::new());
    for belief in (0..beliefs.nodes.len()).map(|node| beliefs.belief(node)) {
        let states = belief.weights().iter().map(|(state, _)| state.position() as u32).collect_vec();
        let gains =
            beliefs.model.terminal_gains().iter().map(|gains| belief.expectation(|state| &gains[state.position()]));
        supports.push(dynamics.support_id(&states, meter));
        later.push(plans.add((0, 0), supports[later.len()], gains.position_max().unwrap_or(0), &[], meter));
    }
    let (mut now, node_of) = (later.clone(), |of: &u32| beliefs.parts_of(*of as usize).0);
    let mut plan = |of: &u32, steps: usize, later: &[PlanId]| {
        let ((node, action), stage) = (beliefs.parts_of(*of as usize), stage(graph, steps));
        // Observations that share an outcome lead to the same node.
        let outcome_of = dynamics.outcomes(supports[node], action, stage.1 == 0, meter).2;
        let edges = beliefs.edges[*of as usize].iter().zip(outcome_of).unique_by(|(_, outcome)| **outcome);
        plans.add(
            stage,
            supports[node],
            action,
            &edges.map(|((next, _), _)| later[*next as usize]).collect_vec(),
            meter,
        )
    };
    for (steps, chosen) in (1..).zip(graph.choices[1..].iter().rev()) {
        chosen
            .iter()
            .dedup_by(|a, b| node_of(a) == node_of(b))
            .for_each(|of| now[node_of(of)] = plan(of, steps, &later));
        std::mem::swap(&mut now, &mut later);
    }
    graph.choices[0].iter().map(|of| plan(of, graph.root.stage.0, &later)).collect()
}

fn terms(graph: &Graph<'_>, store: &Store<'_>, meter: &mut Meter<'_>) -> Vec<Term> {
    let (beliefs, recorder) = (&graph.beliefs, &store.kernel.recorder);
    let (nodes, actions) = (beliefs.nodes.len(), beliefs.model.actions().count());
    let (mut later, mut now) = (vec![Term::TABLE; nodes], vec![Term::TABLE; nodes]);
    // The lemmas at one belief share it.
    let points = vec![OnceCell::new(); nodes];
    let observations = Vec::from_iter(0..beliefs.model.observations().count() as u32);
    let term_of = |of: u32, later: &[Term]| {
        let edges = &beliefs.edges[of as usize];
        recorder.outcomes(&observations[..edges.len()], |edge| &later[edges[edge].0 as usize])
    };
    for (steps, moves) in (1..).zip(needed_moves(graph, store, meter).into_iter().rev()) {
        now.fill(Term::TABLE);
        let mut terms = vec![Term::TABLE; actions];
        for moves in moves.chunk_by(|a, b| *a as usize / actions == *b as usize / actions) {
            let node = moves[0] as usize / actions;
            terms.fill(Term::TABLE);
            moves.iter().for_each(|of| terms[*of as usize % actions] = term_of(*of, &later));
            let point = || Point::Exact(points[node].get_or_init(|| beliefs.belief(node)).clone());
            let lemma = recorder.lemma(stage(graph, steps), point, recorder.actions(&terms), meter.budget);
            now[node] = recorder.reference(Reference::Own(lemma));
        }
        std::mem::swap(&mut now, &mut later);
    }
    (0..actions as u32).map(|of| term_of(of, &later)).collect()
}

/// For each step from the second, the moves that the table does not bound well enough. A node's are together.
fn needed_moves(graph: &Graph<'_>, store: &Store<'_>, meter: &mut Meter<'_>) -> Vec<Vec<u32>> {
    let (beliefs, rounding, (horizon, _)) = (&graph.beliefs, graph.rounding, graph.root.stage);
    let (nodes, actions) = (beliefs.nodes.len(), beliefs.model.actions().count());
    // The graph's costs are flat, so it takes tables of its own.
    let mut tables = Store::bare(beliefs.model, horizon, &store.config, false, meter).kernel;
    (1..horizon).for_each(|steps| tables.open(stage(graph, steps), meter));
    // What each node must be proved to cost. Infinity stands for exactly what it does cost.
    let (mut needs, mut next_needs, mut all) = (vec![0.0; nodes], vec![0.0; nodes], Vec::new());
    let mut known_floats = vec![None; nodes];
    let pass_on = |of: u32, steps: usize, need: f64, next_needs: &mut [f64]| {
        let edges = &beliefs.edges[of as usize];
        let spare =
            (rounding.below(graph.cost(of, steps)) - need) / edges.iter().map(|(_, weight)| weight).sum::<f64>();
        for next in edges.iter().map(|(next, _)| *next as usize) {
            let least = graph.least[(steps - 1) * nodes + next];
            let need = if spare > 0.0 { rounding.above(least) - spare } else { f64::INFINITY };
            next_needs[next] = need.max(next_needs[next]);
        }
    };
    (0..actions as u32).for_each(|of| pass_on(of, horizon, f64::INFINITY, &mut next_needs));
    for steps in (1..horizon).rev() {
        std::mem::swap(&mut needs, &mut next_needs);
        next_needs.fill(0.0);
        let (table, mut moves) = (&tables.stages[steps].table, Vec::new());
        for node in (0..beliefs.edges.len() / actions).filter(|node| needs[*node] > 0.0) {
            let need = needs[node].min(rounding.above(graph.least[steps * nodes + node]));
            let floats = known_floats[node].get_or_insert_with(|| beliefs.floats(node).collect_vec());
            let products = (0..table.blocks()).flat_map(|block| {
                let (mut sum, lanes) = ([0.0; WIDTH], table.block(block));
                floats.iter().for_each(|(state, weight)| add_scaled(&mut sum, *weight, &lanes[*state]));
                sum
            });
            for (_, of) in products
                .zip((node * actions) as u32..)
                .take(actions)
                .filter(|(product, _)| rounding.below(*product) < need)
            {
                pass_on(of, steps, need, &mut next_needs);
                moves.push(of);
            }
        }
        all.push(moves);
    }
    all
}
