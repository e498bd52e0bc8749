//! The span of sparse vectors, kept in reduced row echelon form (Gauss-Jordan elimination).
//!
//! That form depends on the span and its pivots alone, so long numbers in the vectors put in do not pile up in it, and
//! a span that is a sum of small blocks stays sparse. Its weak spot is a dense span over the rationals, whose entries
//! are ratios of large determinants.

use super::field::Field;
use crate::information::Budget;
use crate::solver::{Solver, Stop};

/// The entries that are not zero, as (position, value), in any order.
pub type Vector<F> = Vec<(u32, F)>;

pub fn bytes<F: Field>(vector: &Vector<F>) -> usize {
    size_of_val(&vector[..]) + vector.iter().map(|(_, value)| value.heap_bytes()).sum::<usize>()
}

/// Adds up multiples of sparse vectors, in time proportional to their entries.
pub struct Sum<F> {
    values: Vec<F>,
    /// Every position that may not be zero, perhaps more than once.
    touched: Vec<u32>,
}

impl<F: Field> Sum<F> {
    pub fn new(length: usize) -> Self {
        Self { values: vec![F::ZERO; length], touched: Vec::new() }
    }

    /// Adds `factor` × `vector`, and returns the work done.
    pub fn add(&mut self, factor: &F, vector: &[(u32, F)]) -> usize {
        let mut work = 0;
        for (position, value) in vector {
            let (sum, term) = (&mut self.values[*position as usize], value.times(factor));
            work += term.work();
            *sum = if sum.is_zero() {
                self.touched.push(*position);
                term
            } else {
                sum.plus(&term)
            };
        }
        work
    }

    /// The sum so far, which starts again from zero.
    pub fn take(&mut self) -> Vector<F> {
        let entry = |position: u32| (position, std::mem::replace(&mut self.values[position as usize], F::ZERO));
        self.touched.drain(..).map(entry).filter(|(_, value)| !value.is_zero()).collect()
    }
}

/// Invariant: each row is 1 at its pivot, which is not stored, and every other row is 0 there.
pub struct Span<F> {
    rows: Vec<(u32, Vector<F>)>,
    /// For each position, the row whose pivot it is.
    pivot_rows: Vec<Option<u32>>,
    /// For each position, at least the rows that have an entry there.
    holders: Vec<Vec<u32>>,
    sum: Sum<F>,
    marks: Vec<bool>,
}

impl<F: Field> Span<F> {
    pub fn new(length: usize) -> Self {
        let (pivot_rows, holders, marks) = (vec![None; length], vec![Vec::new(); length], vec![false; length]);
        Self { rows: Vec::new(), pivot_rows, holders, sum: Sum::new(length), marks }
    }

    pub fn rank(&self) -> usize {
        self.rows.len()
    }

    pub fn is_full(&self) -> bool {
        self.rank() == self.pivot_rows.len()
    }

    /// The rows that were added once the rank was `rank`. With the span of that time they give the present one.
    pub fn rows_since(&self, rank: usize) -> Vec<Vector<F>> {
        self.rows[rank..].iter().map(|(pivot, rest)| [&[(*pivot, F::ONE)], &rest[..]].concat()).collect()
    }

    /// The memory that [`insert`](Self::insert) has counted as held.
    pub fn bytes(&self) -> usize {
        self.rows.iter().map(|(_, rest)| held(rest)).sum()
    }

    /// Adds `vector` to the span. After a stop the span is unusable.
    pub fn insert(&mut self, vector: &Vector<F>, solver: &Solver, budget: &mut Budget) -> Result<(), Stop> {
        if self.is_full() {
            return Ok(());
        }
        for entry @ (position, value) in vector {
            let work = match self.pivot_rows[*position as usize] {
                Some(row) => self.sum.add(&value.negated(), &self.rows[row as usize].1),
                None => self.sum.add(&F::ONE, std::slice::from_ref(entry)),
            };
            budget.spend(solver, work + 1)?;
        }
        let mut rest = self.sum.take();
        // The pivot that the fewest rows have to be cleared of.
        let Some(at) = (0..rest.len()).min_by_key(|at| self.holders[rest[*at].0 as usize].len()) else { return Ok(()) };
        let (pivot, leading) = rest.swap_remove(at);
        let scale = leading.inverse();
        rest.iter_mut().for_each(|(_, value)| *value = value.times(&scale));
        for row in std::mem::take(&mut self.holders[pivot as usize]) {
            self.clear(row, pivot, &rest, solver, budget)?;
        }
        let row = self.rows.len() as u32;
        rest.iter().for_each(|(position, _)| self.holders[*position as usize].push(row));
        budget.hold(solver, held(&rest))?;
        self.pivot_rows[pivot as usize] = Some(row);
        self.rows.push((pivot, rest));
        Ok(())
    }

    /// Subtracts from `row` the multiple of (`pivot`, `rest`) that leaves it 0 at `pivot`.
    fn clear(
        &mut self,
        row: u32,
        pivot: u32,
        rest: &Vector<F>,
        solver: &Solver,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let entries = &mut self.rows[row as usize].1;
        let Some(at) = entries.iter().position(|(position, _)| *position == pivot) else { return Ok(()) };
        budget.release(held(entries));
        let (_, factor) = entries.swap_remove(at);
        entries.iter().for_each(|(position, _)| self.marks[*position as usize] = true);
        for (position, _) in rest.iter().filter(|(position, _)| !self.marks[*position as usize]) {
            self.holders[*position as usize].push(row);
        }
        let mut work = entries.len();
        for (position, value) in entries.drain(..) {
            self.marks[position as usize] = false;
            self.sum.touched.push(position);
            self.sum.values[position as usize] = value;
        }
        work += self.sum.add(&factor.negated(), rest);
        *entries = self.sum.take();
        budget.hold(solver, held(entries))?;
        budget.spend(solver, work)
    }
}

/// A row's bytes, with room for its spare capacity and its places among the holders.
fn held<F: Field>(rest: &Vector<F>) -> usize {
    2 * bytes(rest)
}
