//! The span of sparse vectors modulo a prime, kept in reduced row echelon form (Gauss-Jordan elimination).
//!
//! That form depends on the span and its pivots alone, and a span that is a sum of small blocks stays sparse in it.

use super::prime::Prime;
use crate::budget::{Budget, Stop};

/// The entries that are not zero, as (position, residue), in any order.
pub type Vector = Vec<(u32, u64)>;

/// What an entry costs in memory, with spare capacity and an index.
pub const ENTRY_BYTES: usize = 2 * size_of::<(u32, u64)>();

/// Adds up multiples of sparse vectors, in time proportional to their entries.
pub struct Sum {
    prime: Prime,
    values: Vec<u64>,
    /// Every position that may not be zero, perhaps more than once.
    touched: Vec<u32>,
}

impl Sum {
    pub fn new(prime: Prime, length: usize) -> Self {
        Self { prime, values: vec![0; length], touched: Vec::new() }
    }

    /// Adds `factor` × `vector`, and returns the units of work done.
    pub fn add(&mut self, factor: u64, vector: &[(u32, u64)]) -> usize {
        for &(position, value) in vector {
            let sum = &mut self.values[position as usize];
            if *sum == 0 {
                self.touched.push(position);
            }
            *sum = self.prime.plus(*sum, self.prime.times(value, factor));
        }
        1 + vector.len() / 8
    }

    /// The sum so far, which starts again from zero.
    pub fn take(&mut self) -> Vector {
        let entry = |position: u32| (position, std::mem::take(&mut self.values[position as usize]));
        self.touched.drain(..).map(entry).filter(|(_, value)| *value != 0).collect()
    }
}

/// Invariant: each row is 1 at its pivot, which is not stored among its entries, and every other row is 0 there.
pub struct Span {
    rows: Vec<(u32, Vector)>,
    /// For each position, the row whose pivot it is.
    pivot_rows: Vec<Option<u32>>,
    /// For each position, at least the rows that have an entry there.
    holders: Vec<Vec<u32>>,
    sum: Sum,
}

impl Span {
    pub fn new(prime: Prime, length: usize) -> Self {
        let (pivot_rows, holders) = (vec![None; length], vec![Vec::new(); length]);
        Self { rows: Vec::new(), pivot_rows, holders, sum: Sum::new(prime, length) }
    }

    /// Each row's pivot and other entries, oldest first.
    pub fn rows(&self) -> &[(u32, Vector)] {
        &self.rows
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() == self.pivot_rows.len()
    }

    /// The rows that were added once the rank was `rank`. With the span of that time they give the present one.
    pub fn rows_since(&self, rank: usize) -> Vec<Vector> {
        self.rows[rank..].iter().map(|(pivot, rest)| [&[(*pivot, 1)], &rest[..]].concat()).collect()
    }

    /// Adds `vector` to the span. After a stop the span is unusable.
    pub fn insert(&mut self, vector: &Vector, budget: &Budget) -> Result<(), Stop> {
        if self.is_full() {
            return Ok(());
        }
        let (prime, mut work) = (self.sum.prime, 0);
        for &(position, value) in vector {
            work += match self.pivot_rows[position as usize] {
                Some(row) => self.sum.add(prime.negated(value), &self.rows[row as usize].1),
                None => self.sum.add(1, &[(position, value)]),
            };
        }
        budget.spend(work)?;
        let mut rest = self.sum.take();
        // The pivot that the fewest rows have to be cleared of.
        let Some(at) = (0..rest.len()).min_by_key(|at| self.holders[rest[*at].0 as usize].len()) else { return Ok(()) };
        let (pivot, leading) = rest.swap_remove(at);
        let scale = prime.inverse(leading);
        rest.iter_mut().for_each(|(_, value)| *value = prime.times(*value, scale));
        for row in std::mem::take(&mut self.holders[pivot as usize]) {
            let before = self.rows[row as usize].1.len();
            budget.spend(self.clear(row, pivot, &rest))?;
            budget.release(before * ENTRY_BYTES);
            budget.keep(self.rows[row as usize].1.len() * ENTRY_BYTES)?;
        }
        let row = self.rows.len() as u32;
        rest.iter().for_each(|(position, _)| self.holders[*position as usize].push(row));
        budget.keep((rest.len() + 4) * ENTRY_BYTES)?;
        self.pivot_rows[pivot as usize] = Some(row);
        self.rows.push((pivot, rest));
        Ok(())
    }

    /// Subtracts from `row` the multiple of (`pivot`, `rest`) that leaves it 0 at `pivot`, and returns the work done.
    fn clear(&mut self, row: u32, pivot: u32, rest: &Vector) -> usize {
        let entries = &mut self.rows[row as usize].1;
        let Some(at) = entries.iter().position(|(position, _)| *position == pivot) else { return 1 };
        let (_, factor) = entries.swap_remove(at);
        let work = self.sum.add(1, entries) + self.sum.add(self.sum.prime.negated(factor), rest);
        self.sum.touched[entries.len()..].iter().for_each(|position| self.holders[*position as usize].push(row));
        *entries = self.sum.take();
        work
    }
}
