//! Backs up the chosen moves in whole numbers.
//!
//! With n steps left a node holds its value × the sum of its belief's weights × `unit` × `growth`^n. Those two are
//! common denominators of the rewards and of the edges, so no step divides.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use rayon::prelude::*;

use super::beliefs::Graph;
use super::choices::Choices;
use crate::model::{Action, Index, common_denominator};
use crate::number::{Exact, add_product, gcd_ticks, words};
use crate::solver::budget::{Allowance, Budget, Meter};
use crate::solver::digits::{Run, STEPS_APART};
use crate::solver::threads::{TICKS_BEFORE_THREADS, Threads};

/// A move's reward, and what each of its edges multiplies a value by.
type ExactMove = (Exact, Vec<Exact>);

/// The chosen moves over their common denominators.
struct Moves<'g> {
    graph: &'g Graph<'g>,
    budget: &'g Budget,
    wholes: Vec<(IBig, Vec<UBig>)>,
    growth: UBig,
}

/// The nodes' values with n steps left, and `growth`^n.
struct Level {
    values: Vec<IBig>,
    scale: UBig,
}

/// The gain of each action at the root. `None` when a limit is reached.
pub fn exact_gains(graph: &Graph<'_>, choices: &Choices, budget: &Budget, threads: &Threads) -> Option<Vec<Exact>> {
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
    let wholes = moves.iter().map(|exact| exact.as_ref().map_or_default(in_wholes)).collect();
    let last = Level { values: last_gains.iter().map(|gain| whole(gain, &unit)).collect(), scale: UBig::ONE };

    let (first, rest) = choices.split_first()?;
    let longest = choices.len() * growth.bit_len() / 64 + 1;
    let ticks = choices.iter().map(Vec::len).sum::<usize>() * move_ticks(longest / 2, &growth);
    let bytes = choices.iter().map(Vec::len).max()? * longest * 8 * 4;
    let moves = Moves { graph, budget, wholes, growth };
    threads.run(ticks as u64 >= 4 * TICKS_BEFORE_THREADS, |parallel| {
        let later = budget.while_holding(bytes, || moves.back_up_all(rest, last, parallel))?;
        let scale = later.scale * &moves.growth;
        let denominator = &scale * unit * graph.nodes[0].0.total();
        budget.reserve_for_reduction(first.len() * gcd_ticks(&denominator)).then_some(())?;
        let gain = |at: &u32| {
            (!budget.is_out_of_time())
                .then(|| Exact::from_parts(moves.back_up(*at, &scale, &later.values), denominator.clone()))
        };
        if parallel { first.par_iter().map(gain).collect() } else { first.iter().map(gain).collect() }
    })
}

impl Moves<'_> {
    fn back_up_all(&self, steps: &[Vec<u32>], mut level: Level, parallel: bool) -> Option<Level> {
        let mut threads = if parallel { rayon::current_num_threads() } else { 1 };
        for block in steps.rchunks(STEPS_APART) {
            let runs = Run::cut(&level.scale, threads);
            if runs.len() > 1 {
                if let Some(next) = self.back_up_apart(block, &level, &runs) {
                    level = next;
                    continue;
                }
                threads = 1;
            }
            level = self.back_up_block(block, level, |rivals| rivals.max())?;
        }
        Some(level)
    }

    /// A run of digits cannot tell which move is best. So this is `None` unless rivals are equal in every run.
    fn back_up_apart(&self, block: &[Vec<u32>], level: &Level, runs: &[Run]) -> Option<Level> {
        let back_up = |run: &Run| {
            let values = level.values.iter().map(|value| run.of(value)).collect();
            let part = Level { values, scale: run.of_scale(&level.scale) };
            self.back_up_block(block, part, |mut rivals| (&mut rivals).all_equal_value().ok())
        };
        let parts: Vec<Level> = runs.par_iter().map(back_up).collect::<Option<_>>()?;
        let mut values = vec![IBig::ZERO; level.values.len()];
        for node in block[0].iter().map(|at| self.node_of(*at)).dedup() {
            values[node] = runs.iter().zip(&parts).map(|(run, part)| run.worth(&part.values[node])).sum();
        }
        Some(Level { values, scale: &level.scale * self.growth.pow(block.len()) })
    }

    /// Takes the steps of `block`, last first. `choose` gives a node's value from those of its rival moves.
    fn back_up_block(
        &self,
        block: &[Vec<u32>],
        Level { values: mut later, mut scale }: Level,
        choose: impl Fn(&mut dyn Iterator<Item = IBig>) -> Option<IBig>,
    ) -> Option<Level> {
        let unlimited = Allowance::new(u64::MAX);
        let (mut meter, mut now) = (Meter::new(self.budget, &unlimited), vec![IBig::ZERO; later.len()]);
        for chosen in block.iter().rev() {
            scale *= &self.growth;
            for rivals in chosen.chunk_by(|a, b| self.node_of(*a) == self.node_of(*b)) {
                now[self.node_of(rivals[0])] = choose(&mut rivals.iter().map(|at| self.back_up(*at, &scale, &later)))?;
            }
            meter.charge(chosen.len() * move_ticks(words(&scale), &self.growth));
            if meter.exhausted() {
                return None;
            }
            std::mem::swap(&mut now, &mut later);
        }
        Some(Level { values: later, scale })
    }

    fn back_up(&self, at: u32, scale: &UBig, later: &[IBig]) -> IBig {
        let (reward, factors) = &self.wholes[at as usize];
        let edges = self.graph.edges(&self.graph.moves[at as usize]).iter().zip(factors);
        edges.fold(reward * scale, |sum, (edge, factor)| add_product(sum, &later[edge.node as usize], factor))
    }

    fn node_of(&self, at: u32) -> usize {
        at as usize / self.graph.actions()
    }
}

/// What a move costs on values of `length` words.
fn move_ticks(length: usize, growth: &UBig) -> usize {
    60 + 4 * length * words(growth)
}

fn exact_move(graph: &Graph<'_>, at: usize) -> ExactMove {
    let (node, action) = (at / graph.actions(), Action::new(at % graph.actions()));
    let (model, belief) = (graph.model, &graph.nodes[node].0);
    let outcomes = graph.outcomes(node, action).into_iter();
    let factors = outcomes.map(|(chance, (next, _))| model.exact_discount() * chance * belief.total() / next.total());
    (model.mean_gain(belief, action) * belief.total(), factors.collect())
}
