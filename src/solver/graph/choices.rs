//! Finds, in floats, the moves that an optimal policy may make.

use super::beliefs::{Graph, Move};
use crate::solver::budget::{Budget, Meter};
use crate::solver::float::raised;

/// For each step from the first, positions in `Graph::moves`. Those of one node stand together.
pub type Choices = Vec<Vec<u32>>;

/// L(b, a) = loss(b, a) + γ Σ_o P(o|b, a) L(b^{a,o}).
#[inline(always)]
fn loss_of(graph: &Graph<'_>, of: &Move, later: &[f64]) -> f64 {
    graph.edges(of).iter().fold(of.loss, |sum, edge| sum + edge.weight * later[edge.node as usize])
}

/// The least loss, indexed `[steps left × nodes + node]`, below `horizon`. `None` when a limit stops that.
pub fn least_losses(graph: &Graph<'_>, horizon: usize, budget: &Budget, meter: &mut Meter<'_>) -> Option<Vec<f64>> {
    let nodes = graph.nodes.len();
    if !budget.fits((horizon * nodes * size_of::<f64>()) as u64) {
        return None;
    }
    let mut losses = Vec::with_capacity(horizon * nodes);
    losses.extend(&graph.last_losses);
    for steps in 1..horizon {
        meter.charge(4 * nodes + graph.moves.len() + graph.edge_count());
        if meter.exhausted() {
            return None;
        }
        losses.resize((steps + 1) * nodes, 0.0);
        let (later, now) = losses[(steps - 1) * nodes..].split_at_mut(nodes);
        for (least, moves) in now.iter_mut().zip(graph.moves.chunks_exact(graph.actions())) {
            let each = moves.iter().map(|of| loss_of(graph, of, later));
            *least = raised(each.fold(f64::INFINITY, |least, loss| if loss < least { loss } else { least }));
        }
    }
    Some(losses)
}

/// Every move at the root, and after that each that rounding cannot rule out. `None` if they reach the frontier,
/// or the meter runs out.
pub fn may_be_best(graph: &Graph<'_>, losses: &[f64], meter: &mut Meter<'_>) -> Option<Choices> {
    let (nodes, actions, rounding) = (graph.nodes.len(), graph.actions(), graph.rounding);
    let (mut choices, mut reached_at) = (vec![Vec::from_iter(0..actions as u32)], vec![0; nodes]);
    for steps in (1..losses.len() / nodes).rev() {
        let (later, now) = losses[(steps - 1) * nodes..].split_at(nodes);
        let mut chosen = Vec::new();
        for edge in choices.last()?.iter().flat_map(|at| graph.edges(&graph.moves[*at as usize])) {
            let node = edge.node as usize;
            if std::mem::replace(&mut reached_at[node], steps) != steps {
                let moves = (edge.node * actions as u32..).zip(graph.moves.get(node * actions..(node + 1) * actions)?);
                let most = rounding.above(now[node]);
                chosen.extend(
                    moves.filter(|(_, of)| rounding.below(loss_of(graph, of, later)) <= most).map(|(at, _)| at),
                );
            }
        }
        meter.charge(10 * chosen.len());
        meter.borrow(size_of::<Vec<u32>>() + size_of_val(chosen.as_slice()));
        if meter.exhausted() {
            return None;
        }
        choices.push(chosen);
    }
    Some(choices)
}

/// Bounds on the loss of each action at the root, which hold once [`may_be_best`] has kept away from the frontier.
pub fn root_losses<'a>(graph: &'a Graph<'_>, losses: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    let later = &losses[losses.len() - graph.nodes.len()..];
    let each = graph.moves[..graph.actions()].iter().map(|of| loss_of(graph, of, later));
    each.map(|loss| (graph.rounding.below(loss), graph.rounding.above(loss)))
}
