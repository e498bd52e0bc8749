//! Backs up the chosen moves in whole numbers.
//!
//! With n steps left a node holds its value × the sum of its belief's weights × `unit` × `growth`^n. Those two are
//! common denominators of the rewards and of the edges, so no step divides.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::beliefs::Graph;
use super::choices::Choices;
use crate::model::{Action, Index, common_denominator};
use crate::number::Exact;
use crate::number::{add_product, words};
use crate::solver::budget::Meter;

/// A move's reward, and what each of its edges multiplies a value by.
type ExactMove = (Exact, Vec<Exact>);

/// The gain of each action at the root. `None` when the meter runs out.
pub fn exact_gains(graph: &Graph<'_>, choices: &Choices, meter: &mut Meter<'_>) -> Option<Vec<Exact>> {
    let mut moves: Vec<Option<ExactMove>> = vec![None; graph.moves.len()];
    for at in choices.iter().flatten().map(|at| *at as usize) {
        moves[at].get_or_insert_with(|| exact_move(graph, at));
    }
    let last_gains =
        graph.nodes.iter().map(|(belief, _)| graph.model.terminal_gain(belief) * belief.total()).collect_vec();
    let rewards = moves.iter().flatten().map(|(reward, _)| reward);
    let unit = common_denominator(rewards.chain(&last_gains).map(Exact::denominator));
    let growth = common_denominator(moves.iter().flatten().flat_map(|(_, factors)| factors).map(Exact::denominator));
    let whole = |fraction: &Exact, common: &UBig| fraction.numerator() * (common / fraction.denominator());
    let in_wholes = |(reward, factors): &ExactMove| -> (IBig, Vec<UBig>) {
        (whole(reward, &unit), factors.iter().map(|factor| whole(factor, &growth).into_parts().1).collect())
    };
    let moves = moves.iter().map(|exact| exact.as_ref().map(in_wholes).unwrap_or_default()).collect_vec();
    let back_up = |at: &u32, scale: &UBig, later: &[IBig]| {
        let (reward, factors) = &moves[*at as usize];
        let edges = graph.edges(&graph.moves[*at as usize]).iter().zip(factors);
        edges.fold(reward * scale, |sum, (edge, factor)| add_product(sum, &later[edge.node as usize], factor))
    };

    let mut later = last_gains.iter().map(|gain| whole(gain, &unit)).collect_vec();
    let (mut now, mut scale) = (vec![IBig::ZERO; later.len()], growth.clone());
    let (node_of, (first, rest)) = (|at: &u32| *at as usize / graph.actions(), choices.split_first()?);
    meter.borrow(choices.iter().map(Vec::len).max()? * choices.len() * words(&growth) * 8);
    for chosen in rest.iter().rev() {
        for rivals in chosen.chunk_by(|a, b| node_of(a) == node_of(b)) {
            now[node_of(&rivals[0])] = rivals.iter().map(|at| back_up(at, &scale, &later)).max()?;
        }
        meter.charge(chosen.len() * (60 + 4 * words(&scale)));
        if meter.exhausted() {
            return None;
        }
        std::mem::swap(&mut now, &mut later);
        scale *= &growth;
    }
    let denominator = &scale * unit * graph.nodes[0].0.total();
    Some(first.iter().map(|at| Exact::from_parts(back_up(at, &scale, &later), denominator.clone())).collect())
}

fn exact_move(graph: &Graph<'_>, at: usize) -> ExactMove {
    let (node, action) = (at / graph.actions(), Action::new(at % graph.actions()));
    let (model, belief) = (graph.model, &graph.nodes[node].0);
    let outcomes = graph.outcomes(node, action).into_iter();
    let factors = outcomes.map(|(chance, (next, _))| model.exact_discount() * chance * belief.total() / next.total());
    (model.mean_gain(belief, action) * belief.total(), factors.collect())
}
