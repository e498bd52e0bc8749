//! Grows the span W_m of the likelihood vectors of m observations, one m at a time, modulo a prime.
//!
//! W_0 holds the constants. Where Z ignores the action, W_(m+1) is spanned by z ∘ (T_a w), for w in W_m and z a column
//! of Z. Otherwise it is spanned by T_a (z ∘ w), for z a column of Z_a. Both maps are linear in w and in z, and
//! W_m ⊆ W_(m+1). So it is enough to map the rows that the last step added, with any basis in place of the columns.

use std::collections::BTreeMap;

use super::prime::Prime;
use super::span::{ENTRY_BYTES, Span, Sum, Vector};
use crate::budget::{Budget, Stop};
use crate::model::{Distribution, Index, Model, State};

/// A sparse matrix, as its columns.
type Columns = Vec<Vector>;

pub struct Likelihoods {
    prime: Prime,
    /// Indexed `[action][state reached]`.
    transitions: Vec<Columns>,
    /// Indexed `[action][state]`, with a row for each vector in a basis of Z_a's columns. One if Z ignores the action.
    sensors: Vec<Columns>,
    after_action: bool,
    span: Span,
    /// With W_(m-1), these span W_m.
    frontier: Vec<Vector>,
    sum: Sum,
}

impl Likelihoods {
    /// W_0, modulo a `prime` that divides no denominator of the model.
    pub fn new(prime: Prime, after_action: bool, model: &Model, budget: &Budget) -> Result<Self, Stop> {
        let (states, observations) = (model.states().count(), model.observations().count());
        let (mut transitions, mut sensors) = (Vec::new(), Vec::new());
        for action in model.actions().iter() {
            transitions.push(columns(prime, (states, states), |state| model.transition(state, action), budget)?);
            if after_action || sensors.is_empty() {
                let sensor = columns(prime, (states, observations), |state| model.emission(action, state), budget)?;
                sensors.push(basis(prime, states, &sensor, budget)?);
            }
        }
        let frontier = vec![(0..states as u32).map(|state| (state, 1)).collect()];
        let (span, sum) = (Span::new(prime, states), Sum::new(prime, states));
        Ok(Self { prime, transitions, sensors, after_action, span, frontier, sum })
    }

    /// Goes from W_m to W_(m+1).
    pub fn step(&mut self, budget: &Budget) -> Result<&Span, Stop> {
        let rank = self.span.rows().len();
        // T_a leaves a constant as it is, so for the first observation one action stands for all.
        let actions = if rank == 0 { self.sensors.len() } else { self.transitions.len() };
        for (vector, action) in itertools::iproduct!(&self.frontier, 0..actions) {
            if self.span.is_full() {
                break;
            }
            let mut back = |vector: &Vector, budget: &Budget| {
                let columns = &self.transitions[action];
                let work = vector.iter().map(|&(reached, value)| self.sum.add(value, &columns[reached as usize])).sum();
                budget.spend(work).map(|()| self.sum.take())
            };
            if self.after_action {
                for part in products(self.prime, &self.sensors[action], vector) {
                    self.span.insert(&back(&part, budget)?, budget)?;
                }
            } else {
                for part in products(self.prime, &self.sensors[0], &back(vector, budget)?) {
                    self.span.insert(&part, budget)?;
                }
            }
        }
        self.frontier = self.span.rows_since(rank);
        Ok(&self.span)
    }
}

/// The `count` columns of the matrix that has a `row` for each state.
fn columns<'m, I: Index + 'm>(
    prime: Prime,
    (states, count): (usize, usize),
    row: impl Fn(State) -> &'m Distribution<I>,
    budget: &Budget,
) -> Result<Columns, Stop> {
    budget.keep(count * ENTRY_BYTES)?;
    let mut columns = vec![Vector::new(); count];
    for state in (0..states).map(State::new) {
        let row = row(state);
        budget.keep((row.weights().len() + 1) * ENTRY_BYTES)?;
        budget.spend(row.weights().len())?;
        let unit = prime.inverse(prime.reduce(row.total()));
        for (item, weight) in row.weights() {
            columns[item.position()].push((state.position() as u32, prime.times(prime.reduce(weight), unit)));
        }
    }
    Ok(columns)
}

/// The matrix whose rows are a reduced basis of a sensor's `columns`, which is often far sparser than they are.
fn basis(prime: Prime, states: usize, columns: &Columns, budget: &Budget) -> Result<Columns, Stop> {
    let mut span = Span::new(prime, states);
    columns.iter().try_for_each(|column| span.insert(column, budget))?;
    let mut by_state = vec![Vector::new(); states];
    for (row, vector) in span.rows_since(0).into_iter().enumerate() {
        vector.into_iter().for_each(|(state, value)| by_state[state as usize].push((row as u32, value)));
    }
    Ok(by_state)
}

/// z ∘ `vector`, for each row z of `sensor` where that is not zero.
fn products(prime: Prime, sensor: &Columns, vector: &Vector) -> impl Iterator<Item = Vector> + use<> {
    let mut products: BTreeMap<u32, Vector> = BTreeMap::new();
    for &(state, value) in vector {
        for &(row, factor) in &sensor[state as usize] {
            products.entry(row).or_default().push((state, prime.times(value, factor)));
        }
    }
    products.into_values()
}
