//! The fast informed bound (Hauskrecht, 2000): a lower bound on loss, by telling the agent the state that it has left.
//!
//! A stage costs one pass over the products T × Z. Its weak spot is a model with certain moves, where the state left
//! gives away the state reached, and the bound is no better than that of the fully observed problem.

use crate::model::{Distribution, Index, Model};
use crate::solver::budget::Meter;
use crate::solver::float::{Rounding, TINY, raised, ratio, rounded};
use crate::solver::lanes::{Lanes, Vectors, WIDTH, add_scaled, least};

/// Sparse rows of probabilities, one for each action and within it each state.
struct Rows {
    starts: Vec<usize>,
    entries: Vec<(u32, f64)>,
}

impl Rows {
    fn new<'m, I: Index + 'm>(rows: impl Iterator<Item = &'m Distribution<I>>) -> Self {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(
                row.weights().iter().map(|(item, weight)| (item.position() as u32, ratio(weight, row.total()))),
            );
            starts.push(entries.len());
        }
        Self { starts, entries }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[(u32, f64)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

/// The model's probabilities as floats.
pub struct FloatModel {
    states: usize,
    observations: usize,
    transitions: Rows,
    emissions: Rows,
    pub discount: f64,
    /// Whether a probability had to be raised to `TINY`.
    pub faint: bool,
}

impl FloatModel {
    pub fn new(model: &Model) -> Self {
        let transitions = Rows::new(model.pairs().map(|(state, action)| model.transition(state, action)));
        let emissions = Rows::new(model.pairs().map(|(state, action)| model.emission(action, state)));
        let faint = transitions.entries.iter().chain(&emissions.entries).any(|(_, chance)| *chance <= TINY);
        let (states, observations) = (model.states().count(), model.observations().count());
        Self { states, observations, transitions, emissions, discount: rounded(model.exact_discount()), faint }
    }

    pub fn bytes(&self) -> usize {
        let bytes = |rows: &Rows| size_of_val(rows.starts.as_slice()) + size_of_val(rows.entries.as_slice());
        bytes(&self.transitions) + bytes(&self.emissions)
    }

    #[inline(always)]
    pub fn transition(&self, state: usize, action: usize) -> &[(u32, f64)] {
        self.transitions.row(action * self.states + state)
    }

    /// Raises `table` to the informed bound over `next`, and returns early when the meter runs out.
    #[inline(always)]
    pub fn raise_to_informed(
        &self,
        table: &mut Vectors,
        (losses, next): (&Vectors, &Vectors),
        blind: bool,
        rounding: Rounding,
        meter: &mut Meter<'_>,
    ) {
        const ONE_OUTCOME: &[(u32, f64)] = &[(0, 1.0)];
        let blocks = next.blocks();
        // Each observation seen from the current state has a slot, with one sum for each block of the next table.
        let mut slots = vec![usize::MAX; if blind { 1 } else { self.observations }];
        let (mut seen, mut sums) = (Vec::<usize>::new(), Vec::<Lanes>::new());
        for action in 0..table.count() {
            for state in 0..self.states {
                let mut products = 0;
                for &(reached, chance) in self.transition(state, action) {
                    let reached = reached as usize;
                    let emitted = if blind { ONE_OUTCOME } else { self.emissions.row(action * self.states + reached) };
                    for &(observation, likelihood) in emitted {
                        let slot = &mut slots[observation as usize];
                        if *slot == usize::MAX {
                            *slot = sums.len();
                            seen.push(observation as usize);
                            sums.resize(sums.len() + blocks, [0.0; WIDTH]);
                        }
                        for (block, sum) in sums[*slot..][..blocks].iter_mut().enumerate() {
                            add_scaled(sum, chance * likelihood, &next.block(block)[reached]);
                        }
                    }
                    products += emitted.len() * blocks;
                }
                let mut future = 0.0;
                for observation in seen.drain(..) {
                    let slot = std::mem::replace(&mut slots[observation], usize::MAX);
                    future += sums[slot..][..blocks].iter().map(least).fold(f64::INFINITY, f64::min);
                }
                sums.clear();
                let bound = rounding.entry_below(losses.get(action, state) + self.discount * future);
                table.set(action, state, bound.max(table.get(action, state)));
                meter.charge(10 + 2 * products);
                if meter.exhausted() {
                    return;
                }
            }
        }
    }

    /// The loss of taking each action again and again, given that loss one step later.
    pub fn repeat(&self, losses: &Vectors, next: impl Fn(usize, usize) -> f64) -> Vectors {
        let mut table = losses.clone();
        for action in 0..table.count() {
            for state in 0..self.states {
                let row = self.transition(state, action).iter();
                let future: f64 = row.map(|&(reached, chance)| chance * next(action, reached as usize)).sum();
                table.set(action, state, raised(losses.get(action, state) + self.discount * future));
            }
        }
        table
    }
}
