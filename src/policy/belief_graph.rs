//! The beliefs that can be reached, each once, and the moves between them.
//!
//! A graph applies Bayes' rule to the same few supports very many times, and mostly to short numbers. So those are
//! kept as machine integers, and the model's rows are put over one denominator once for each support.

use std::sync::Arc;

use dashu_base::Gcd;
use dashu_int::UBig;
use hashbrown::HashMap;
use indexmap::IndexSet;
use itertools::{Either, Itertools};
use rustc_hash::FxBuildHasher;

use super::StageKey;
use crate::budget::Meter;
use crate::model::{Action, Belief, Distribution, Index, Model, State, common_denominator};
use crate::number::float::{ratio, rounded};
use crate::number::{Exact, words};

/// A belief in lowest terms. It is short whenever its total fits, so equal beliefs are equal as data.
#[derive(PartialEq, Eq, Hash)]
pub enum Weights {
    /// The position of a support, and a weight for each of its states.
    Short(usize, Box<[u128]>),
    Long(Arc<Belief>),
}

/// A belief, and how many of the coming observations it will miss.
type Node = (Weights, usize);

const FOREVER: usize = usize::MAX;

/// A chance, as a numerator and a denominator that are not reduced, and the belief that follows.
type Outcome = (UBig, UBig, Weights);

/// A *move* is an action at a node, numbered `node × actions + action`. Nodes that lack a move are the frontier.
pub struct BeliefGraph<'m> {
    pub model: &'m Model,
    /// In breadth-first order from the root.
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// For each move and within it each possible observation: the next node, and γ × its chance.
    pub edges: Vec<Box<[(u32, f64)]>>,
    /// About how much memory the nodes and edges take.
    pub bytes: usize,
    supports: Supports,
    /// `None` where the numbers are too long.
    steps: HashMap<StepKey, Option<ShortStep>, FxBuildHasher>,
}

/// A support, an action, and whether the observation is seen.
type StepKey = (usize, Action, bool);

type Supports = IndexSet<Box<[State]>, FxBuildHasher>;

impl<'m> BeliefGraph<'m> {
    pub fn new(model: &'m Model, root: Arc<Belief>, (steps, blind): StageKey) -> Self {
        let mut supports = Supports::default();
        let root = (Weights::new(root, &mut supports), if blind == steps { FOREVER } else { blind });
        let (nodes, steps) = (IndexSet::from_iter([root]), HashMap::default());
        Self { model, nodes, edges: Vec::new(), bytes: 0, supports, steps }
    }

    pub fn belief(&self, node: usize) -> Arc<Belief> {
        match &self.nodes[node].0 {
            Weights::Short(support, weights) => {
                let weights = self.supports[*support].iter().copied().zip(weights.iter().copied().map(UBig::from));
                Belief::from_weights(weights.collect()).expect("a belief has mass").into()
            }
            Weights::Long(belief) => belief.clone(),
        }
    }

    /// A node's states, and their probabilities as floats.
    pub fn floats(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        match &self.nodes[node].0 {
            Weights::Short(support, weights) => {
                let (states, total) = (self.supports[*support].iter(), weights.iter().sum::<u128>() as f64);
                Either::Left(states.zip(weights).map(move |(state, weight)| (state.position(), *weight as f64 / total)))
            }
            Weights::Long(belief) => Either::Right(
                belief.weights().iter().map(|(state, weight)| (state.position(), ratio(weight, belief.total()))),
            ),
        }
    }

    /// What one stage of value iteration in floats takes.
    pub fn ticks_per_stage(&self) -> usize {
        4 * self.nodes.len() + self.edges.iter().map(|edges| 1 + edges.len()).sum::<usize>()
    }

    /// A move's node and action.
    pub fn parts_of(&self, of: usize) -> (usize, usize) {
        (of / self.model.actions().count(), of % self.model.actions().count())
    }

    /// Works out the next move.
    pub fn grow(&mut self, meter: &mut Meter<'_>) {
        let (node, action) = self.parts_of(self.edges.len());
        let (blind, discount) = (self.nodes[node].1, rounded(self.model.exact_discount()));
        let later = if blind == FOREVER { FOREVER } else { blind.saturating_sub(1) };
        let action = Action::new(action);
        if let Some((key, _)) = self.step_key(node, action) {
            self.steps.entry(key).or_insert_with(|| ShortStep::new(self.model, key, &mut self.supports, meter));
        }
        let outcomes = self.short_outcomes(node, action, meter).unwrap_or_else(|| {
            let outcomes = self.exact_outcomes(node, action, meter).into_iter();
            let outcome = |(chance, next): (Exact, Belief)| {
                let (numerator, denominator) = chance.into_parts();
                (numerator.into_parts().1, denominator, Weights::new(next.into(), &mut self.supports))
            };
            outcomes.map(outcome).collect()
        });
        let edge = |(mass, whole, next): Outcome| {
            let (bytes, (node, is_new)) = (next.bytes(), self.nodes.insert_full((next, later)));
            let added = 48 + if is_new { bytes } else { 0 };
            meter.hold(added);
            self.bytes += added;
            (node as u32, discount * ratio(&mass, &whole))
        };
        let edges = outcomes.into_iter().map(edge).collect();
        self.edges.push(edges);
    }

    /// The key of a move's step, and the weights that it applies to, if those are short.
    fn step_key(&self, node: usize, action: Action) -> Option<(StepKey, &[u128])> {
        let (Weights::Short(support, weights), blind) = &self.nodes[node] else { return None };
        Some(((*support, action, *blind == 0), weights))
    }

    /// A move's outcomes, if machine integers can hold them.
    fn short_outcomes(&self, node: usize, action: Action, meter: &mut Meter<'_>) -> Option<Vec<Outcome>> {
        let (key, weights) = self.step_key(node, action)?;
        self.steps[&key].as_ref()?.outcomes(weights, meter)
    }

    /// The same in numbers of any length.
    fn exact_outcomes(&self, node: usize, action: Action, meter: &mut Meter<'_>) -> Vec<(Exact, Belief)> {
        let belief = self.belief(node);
        let outcomes = if self.nodes[node].1 > 0 {
            vec![(Exact::ONE, self.model.predict(&belief, action))]
        } else {
            self.model.successors(&belief, action).into_iter().map(|(_, chance, next)| (chance, next)).collect()
        };
        let ticks = |next: &Belief| 400 + 100 * next.weights().len() * words(next.total()) + next.reduction_ticks();
        meter.charge(outcomes.iter().map(|(_, next)| ticks(next)).sum());
        outcomes
    }

    /// A move's reward, and what it multiplies the value of each next node by, where a value carries its node's mass.
    pub(super) fn exact_move(&self, of: usize, meter: &mut Meter<'_>) -> (Exact, Vec<(usize, Exact)>) {
        let (node, action) = self.parts_of(of);
        let (belief, action) = (self.belief(node), Action::new(action));
        meter.charge(50 * belief.weights().len() * words(belief.total()));
        let chance = |(mass, whole, _): Outcome| Exact::from_parts(mass.into(), whole);
        let chances = match self.short_outcomes(node, action, meter) {
            Some(outcomes) => outcomes.into_iter().map(chance).collect_vec(),
            None => self.exact_outcomes(node, action, meter).into_iter().map(|(chance, _)| chance).collect(),
        };
        let nexts = self.edges[of].iter().map(|(next, _)| *next as usize);
        let factors = nexts.zip_eq(chances).map(|(next, chance)| {
            (next, self.model.exact_discount() * chance * belief.total() / self.nodes[next].0.total())
        });
        let reward = self.model.mean_gain(&belief, action) * belief.total();
        (reward, factors.into_grouping_map().sum().into_iter().collect())
    }

    /// A node's terminal gain, which carries its mass.
    pub(super) fn exact_end(&self, node: usize) -> Exact {
        let belief = (!self.model.terminal_gains().is_empty()).then(|| self.belief(node));
        belief.map_or_default(|belief| self.model.terminal_gain(&belief) * belief.total())
    }
}

impl Weights {
    fn new(belief: Arc<Belief>, supports: &mut Supports) -> Self {
        if u128::try_from(belief.total()).is_err() {
            return Self::Long(belief);
        }
        let weights = belief.weights().iter().map(|(_, weight)| u128::try_from(weight).expect("the total fits"));
        let (support, _) = supports.insert_full(belief.weights().iter().map(|(state, _)| *state).collect());
        Self::Short(support, weights.collect())
    }

    fn total(&self) -> UBig {
        match self {
            Self::Short(_, weights) => weights.iter().sum::<u128>().into(),
            Self::Long(belief) => belief.total().clone(),
        }
    }

    fn bytes(&self) -> usize {
        64 + match self {
            Self::Short(_, weights) => size_of_val(&**weights),
            Self::Long(belief) => belief.bytes(),
        }
    }
}

/// What one action does from one support, in weights whose products are over `common`.
struct ShortStep {
    common: u128,
    /// For each state reached, the positions in the support that lead there.
    arrivals: Vec<Column>,
    /// For each possible observation, the next support and its positions among the states reached.
    observations: Vec<(usize, Column)>,
}

/// Positions of rows, each with its weight.
type Column = Box<[(usize, u64)]>;

impl ShortStep {
    fn new(
        model: &Model,
        (support, action, is_seen): StepKey,
        supports: &mut Supports,
        meter: &mut Meter<'_>,
    ) -> Option<Self> {
        let (moving, reached, arrivals) = columns(supports[support].iter().map(|s| model.transition(*s, action)))?;
        let (seeing, _, observations) = if is_seen {
            columns(reached.iter().map(|state| model.emission(action, *state)))?
        } else {
            (1, Vec::new(), vec![(0..reached.len()).map(|at| (at, 1)).collect()])
        };
        meter.hold(arrivals.iter().chain(&observations).map(|column| 64 + 2 * size_of_val(&**column)).sum());
        let with_support =
            |column: Column| (supports.insert_full(column.iter().map(|(at, _)| reached[*at]).collect()).0, column);
        let observations = observations.into_iter().map(with_support).collect();
        Some(Self { common: u128::from(moving) * u128::from(seeing), arrivals, observations })
    }

    /// Bayes' rule. `None` if the numbers may not fit.
    fn outcomes(&self, weights: &[u128], meter: &mut Meter<'_>) -> Option<Vec<Outcome>> {
        // Every sum and product below is a part of this, so none can overflow.
        let whole = weights.iter().sum::<u128>().checked_mul(self.common)?;
        let arrive = |column: &Column| column.iter().map(|(at, weight)| weights[*at] * u128::from(*weight)).sum();
        let reached: Vec<u128> = self.arrivals.iter().map(arrive).collect();
        meter.charge(self.arrivals.iter().map(|column| 2 + 2 * column.len()).sum());
        let outcome = |(support, column): &(usize, Column)| {
            meter.charge(400 + 6 * column.len());
            let mut next: Box<[_]> = column.iter().map(|(at, weight)| reached[*at] * u128::from(*weight)).collect();
            let mass: u128 = next.iter().sum();
            let divisor = next.iter().try_fold(mass, |divisor, weight| Some(divisor.gcd(*weight)).filter(|d| *d > 1));
            divisor.inspect(|divisor| next.iter_mut().for_each(|weight| *weight /= divisor));
            (mass.into(), whole.into(), Weights::Short(*support, next))
        };
        Some(self.observations.iter().map(outcome).collect())
    }
}

/// The least common denominator of `rows`, the items in any of them, and each item's column over that denominator.
/// `None` if it is past one word.
fn columns<'m, I: Index + 'm>(
    rows: impl Iterator<Item = &'m Distribution<I>> + Clone,
) -> Option<(u64, Vec<I>, Vec<Column>)> {
    let word = |number: &UBig| u64::try_from(number).ok();
    let common =
        rows.clone().try_fold(1, |common, row| word(&common_denominator([&UBig::from(common), row.total()])))?;
    let mut entries = Vec::new();
    for (at, row) in rows.enumerate() {
        for (item, weight) in row.weights() {
            entries.push((*item, at, word(weight)? * (common / word(row.total())?)));
        }
    }
    entries.sort_by_key(|(item, ..)| *item);
    let column = |entries: &[(I, usize, u64)]| (entries[0].0, entries.iter().map(|(_, at, w)| (*at, *w)).collect());
    let (items, columns) = entries.chunk_by(|a, b| a.0 == b.0).map(column).unzip();
    Some((common, items, columns))
}
