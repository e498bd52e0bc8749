//! Grows the span W_m of the likelihood vectors of m observations, one m at a time.
//!
//! W_0 holds the constants. Where Z ignores the action, W_(m+1) is spanned by z ∘ (T_a w), for w in W_m and z a column
//! of Z. Otherwise it is spanned by T_a (z ∘ w), for z a column of Z_a. Both maps are linear in w and in z, and
//! W_m ⊆ W_(m+1). So it is enough to map the rows that the last step added, with any basis in place of the columns.

use std::collections::BTreeMap;

use dashu_int::UBig;

use super::field::Field;
use super::span::{Span, Sum, Vector, bytes};
use crate::information::Budget;
use crate::model::{Distribution, Index, State};
use crate::solver::{Solver, Stop};

/// A sparse matrix, as its columns.
type Columns<F> = Vec<Vector<F>>;

pub struct Likelihoods<F> {
    /// Indexed `[action][state reached]`.
    transitions: Vec<Columns<F>>,
    /// Indexed `[action][state]`: a basis of the columns of Z_a, each vector as a row. Just one if Z ignores the action.
    sensors: Vec<Columns<F>>,
    after_action: bool,
    span: Span<F>,
    /// With W_(m-1), these span W_m.
    frontier: Vec<Vector<F>>,
    sum: Sum<F>,
    /// The m that has been reached.
    pub steps: usize,
}

impl<F: Field> Likelihoods<F> {
    /// W_0. `None` if some probability has no value in the field.
    pub fn new(after_action: bool, solver: &Solver, budget: &mut Budget) -> Result<Option<Self>, Stop> {
        let model = solver.model();
        let states = model.states().count();
        let (mut transitions, mut sensors) = (Vec::new(), Vec::new());
        for action in model.actions().iter() {
            let Some(columns) = columns(states, |s| model.transition(s, action), solver, budget)? else {
                return Ok(None);
            };
            transitions.push(columns);
            if after_action || sensors.is_empty() {
                let observations = model.observations().count();
                let Some(columns) = self::columns(observations, |s| model.emission(action, s), solver, budget)? else {
                    return Ok(None);
                };
                sensors.push(basis(&columns, states, solver, budget)?);
            }
        }
        let frontier = vec![(0..states as u32).map(|state| (state, F::ONE)).collect()];
        let (span, sum) = (Span::new(states), Sum::new(states));
        Ok(Some(Self { transitions, sensors, after_action, span, frontier, sum, steps: 0 }))
    }

    /// Goes from W_m to W_(m+1), and returns its rank.
    pub fn step(&mut self, solver: &Solver, budget: &mut Budget) -> Result<usize, Stop> {
        let rank = self.span.rank();
        // T_a leaves a constant as it is, so for the first observation one action stands for all.
        let actions = if self.steps == 0 { self.sensors.len() } else { self.transitions.len() };
        for vector in std::mem::take(&mut self.frontier) {
            for action in 0..actions {
                if self.span.is_full() {
                    break;
                }
                let mut back = |vector: &Vector<F>, budget: &mut Budget| {
                    for (reached, value) in vector {
                        budget.spend(solver, self.sum.add(value, &self.transitions[action][*reached as usize]))?;
                    }
                    Ok(self.sum.take())
                };
                if self.after_action {
                    for part in products(&self.sensors[action], &vector) {
                        self.span.insert(&back(&part, budget)?, solver, budget)?;
                    }
                } else {
                    for part in products(&self.sensors[0], &back(&vector, budget)?) {
                        self.span.insert(&part, solver, budget)?;
                    }
                }
            }
        }
        self.frontier = self.span.rows_since(rank);
        self.steps += 1;
        Ok(self.span.rank())
    }
}

/// The `count` columns of the matrix that has a `row` for each state.
fn columns<'m, F: Field, I: Index + 'm>(
    count: usize,
    row: impl Fn(State) -> &'m Distribution<I>,
    solver: &Solver,
    budget: &mut Budget,
) -> Result<Option<Columns<F>>, Stop> {
    let mut columns = vec![Vector::new(); count];
    for state in solver.model().states().iter() {
        let row = row(state);
        let Some(unit) = F::ratio(&UBig::ONE, row.total()) else { return Ok(None) };
        for (item, weight) in row.weights() {
            let chance = F::ratio(weight, &UBig::ONE).map(|weight| weight.times(&unit)).filter(|p| !p.is_zero());
            columns[item.position()].extend(chance.map(|chance| (state.position() as u32, chance)));
        }
        budget.hold(solver, 2 * row.weights().len() * (size_of::<(u32, F)>() + 2 * unit.heap_bytes()))?;
        budget.spend(solver, row.weights().len())?;
    }
    budget.hold(solver, size_of_val(&columns[..]))?;
    Ok(Some(columns))
}

/// The matrix whose rows are a reduced basis of `vectors`. A noisy sensor's is often far sparser than its columns.
fn basis<F: Field>(
    vectors: &[Vector<F>],
    length: usize,
    solver: &Solver,
    budget: &mut Budget,
) -> Result<Columns<F>, Stop> {
    let mut span = Span::new(length);
    vectors.iter().try_for_each(|vector| span.insert(vector, solver, budget))?;
    let mut columns = vec![Vector::new(); length];
    for (row, vector) in span.rows_since(0).into_iter().enumerate() {
        budget.hold(solver, 2 * bytes(&vector))?;
        vector.into_iter().for_each(|(position, value)| columns[position as usize].push((row as u32, value)));
    }
    budget.release(span.bytes());
    budget.hold(solver, size_of_val(&columns[..]))?;
    Ok(columns)
}

/// z ∘ `vector`, for each row z of `sensor` where that is not zero.
fn products<F: Field>(sensor: &Columns<F>, vector: &Vector<F>) -> impl Iterator<Item = Vector<F>> + use<F> {
    let mut products: BTreeMap<u32, Vector<F>> = BTreeMap::new();
    for (state, value) in vector {
        for (row, factor) in &sensor[*state as usize] {
            products.entry(*row).or_default().push((*state, value.times(factor)));
        }
    }
    products.into_values()
}
