//! The exact value of the best policy among some moves of a graph of beliefs, by value iteration in whole numbers.
//!
//! With n steps left a node holds its value × the sum of its belief's weights × `unit` × `growth`^n. Those two are
//! common denominators of the rewards and of the edges, so no step divides.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::belief_graph::BeliefGraph;
use crate::budget::Meter;
use crate::model::common_denominator;
use crate::number::{Exact, add_product, gcd_ticks, words};

/// It can be stopped after any stage, and go on later.
pub struct Valuation {
    moves: Vec<(IBig, Vec<(usize, UBig)>)>,
    actions: usize,
    unit: UBig,
    growth: UBig,
    steps: usize,
    level: Level,
    /// Those of the actions at the root that are finished, in order.
    pub gains: Vec<Exact>,
}

/// The nodes' values with n steps left, and `growth`^n.
#[derive(Default)]
struct Level {
    values: Vec<IBig>,
    scale: IBig,
}

impl Valuation {
    /// `choices` lists the moves allowed at each step from the first, with those of one node together. It must have a
    /// move for every node that an allowed move leads to, until the last step. `None` when the meter runs out.
    pub fn new(graph: &BeliefGraph<'_>, choices: &[Vec<u32>], meter: &mut Meter<'_>) -> Option<Self> {
        let mut exact = vec![None; graph.edges.len()];
        for of in choices.iter().flatten().map(|of| *of as usize) {
            exact[of].get_or_insert_with(|| graph.exact_move(of, meter));
            meter.spend(0)?;
        }
        let last = (0..graph.nodes.len()).map(|node| graph.exact_end(node)).collect_vec();
        let rewards = exact.iter().flatten().map(|(reward, _)| reward);
        let unit = common_denominator(rewards.chain(&last).map(Exact::denominator));
        let factors = exact.iter().flatten().flat_map(|(_, edges)| edges);
        let growth = common_denominator(factors.map(|(_, factor)| factor.denominator()));
        let whole = |fraction: &Exact, common: &UBig| fraction.numerator() * (common / fraction.denominator());
        let moves = exact.into_iter().map(Option::unwrap_or_default).map(|(reward, edges)| {
            let edges = edges.iter().map(|(next, factor)| (*next, whole(factor, &growth).into_parts().1));
            (whole(&reward, &unit), edges.collect())
        });
        let (moves, values) = (moves.collect(), last.iter().map(|gain| whole(gain, &unit)).collect());
        Some(Self {
            moves,
            actions: graph.model.actions().count(),
            unit,
            growth,
            steps: 0,
            level: Level { scale: IBig::ONE, values },
            gains: Vec::new(),
        })
    }

    /// Goes on until the meter runs out, and puts the best move of each node first among its `choices`.
    pub fn advance(&mut self, graph: &BeliefGraph<'_>, choices: &mut [Vec<u32>], meter: &mut Meter<'_>) -> Option<()> {
        let (first, later) = choices.split_first_mut()?;
        while self.steps < later.len() {
            // A block's own numbers should be short beside the values, yet long enough to multiply quickly.
            let (left, length) = (later.len() - self.steps, self.steps.isqrt() + 1);
            let block = &mut later[left.saturating_sub(length)..left];
            let mut level = std::mem::take(&mut self.level);
            self.steps += if let Some(composed) = self.compose(block, &level, meter) {
                level = composed;
                block.len()
            } else {
                self.back_up_all(block, &mut level, meter)
            };
            self.level = level;
            meter.spend(0)?;
        }
        let scale = &self.level.scale * &self.growth;
        let denominator = (&scale * &self.unit * graph.belief(0).total()).into_parts().1;
        for of in &first[self.gains.len()..] {
            meter.spend(gcd_ticks(&denominator))?;
            meter.budget.reserve_for_reduction(gcd_ticks(&denominator)).then_some(())?;
            self.gains.push(Exact::from_parts(self.back_up(*of, &scale, &self.level.values), denominator.clone()));
        }
        Some(())
    }

    fn back_up(&self, of: u32, scale: &IBig, later: &[IBig]) -> IBig {
        let (reward, edges) = &self.moves[of as usize];
        edges.iter().fold(reward * scale, |sum, (next, factor)| add_product(sum, &later[*next], factor))
    }

    fn node_of(&self, of: &u32) -> usize {
        *of as usize / self.actions
    }

    /// Takes the steps of `block`, last first, and gives how many it had time for.
    fn back_up_all(&self, block: &mut [Vec<u32>], level: &mut Level, meter: &mut Meter<'_>) -> usize {
        let mut now = vec![IBig::ZERO; level.values.len()];
        let step = |chosen: &mut Vec<u32>| {
            let length = level.scale.as_sign_words().1.len();
            meter.work_in(4 * 8 * length * chosen.len());
            meter.spend(chosen.len() * (60 + 4 * length * words(&self.growth)))?;
            level.scale *= &self.growth;
            for rivals in chosen.chunk_by_mut(|a, b| self.node_of(a) == self.node_of(b)) {
                let (gain, best) =
                    rivals.iter().map(|of| self.back_up(*of, &level.scale, &level.values)).zip(0..).max()?;
                now[self.node_of(&rivals[0])] = gain;
                rivals.swap(0, best);
            }
            std::mem::swap(&mut now, &mut level.values);
            Some(())
        };
        block.iter_mut().rev().map_while(step).count()
    }

    /// Takes a whole block at once. Where no move has a rival it is a linear map, and a step's factors fill only part
    /// of a word. So its matrix, found in short numbers, takes far fewer products with long ones.
    ///
    /// `None` if that does not pay, or the meter runs out.
    fn compose(&self, block: &mut [Vec<u32>], level: &Level, meter: &mut Meter<'_>) -> Option<Level> {
        let edges = block.last()?.iter().flat_map(|of| &self.moves[*of as usize].1);
        let (inputs, length) =
            (edges.map(|(next, _)| *next).unique().collect_vec(), level.scale.as_sign_words().1.len());
        let pays = (inputs.len() + 1) * self.growth.bit_len() <= 64 && length > 32 * (inputs.len() + 1);
        (pays && block.iter().all(|chosen| chosen.iter().map(|of| self.node_of(of)).all_unique())).then_some(())?;
        let zeros = || vec![IBig::ZERO; level.values.len()];
        let mut result = Level { values: zeros(), scale: &level.scale * self.growth.pow(block.len()) };
        for input in inputs.into_iter().map(Some).chain([None]) {
            let mut column = Level { values: zeros(), scale: IBig::ZERO };
            *input.map_or(&mut column.scale, |node| &mut column.values[node]) = IBig::ONE;
            (self.back_up_all(block, &mut column, meter) == block.len()).then_some(())?;
            for node in block[0].iter().map(|of| self.node_of(of)) {
                meter.charge(length * column.values[node].as_sign_words().1.len());
                result.values[node] += &column.values[node] * input.map_or(&level.scale, |node| &level.values[node]);
            }
        }
        Some(result)
    }
}
