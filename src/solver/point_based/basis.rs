//! The basis of a packing program: max Σ λ_j·saving_j, where Σ λ_j·point_j ≤ 1 in every row.
//!
//! Most rows of a long belief have room to spare, so only the inverse's columns for the *tight* rows are kept. A pivot
//! then costs the rows times the points in use. Invariant: a row that is not tight holds its own slack.

#[derive(Default)]
pub struct Basis {
    rows: usize,
    /// The point that each row holds, if it is tight, and the amount of that or of its slack.
    pub points: Vec<Option<u32>>,
    pub amounts: Vec<f64>,
    /// Each tight row with its dual, and in the same order their columns of the inverse.
    pub tight: Vec<(usize, f64)>,
    inverse: Vec<f64>,
    /// What is about to enter, in terms of the basis.
    pub entering: Vec<f64>,
}

/// Smaller pivots would magnify rounding.
const LEAST_PIVOT: f64 = 1e-9;
/// Each row is loosened by about this much, so that degenerate pivots do not cycle.
const JITTER: f64 = 1e-14;

impl Basis {
    pub fn reset(&mut self, rows: usize) {
        self.rows = rows;
        self.points.clear();
        self.points.resize(rows, None);
        self.amounts.clear();
        self.amounts.extend((0..rows).map(|row| 1.0 + JITTER * (row * 37 % 61) as f64 / 61.0));
        self.tight.clear();
        self.inverse.clear();
    }

    /// Gets a point's column ready to enter, and gives the price of that column.
    #[inline(always)]
    pub fn prepare(&mut self, column: &[f64]) -> f64 {
        self.entering.clear();
        self.entering.extend_from_slice(column);
        self.tight.iter().for_each(|(row, _)| self.entering[*row] = 0.0);
        let mut price = 0.0;
        for ((row, dual), inverse) in self.tight.iter().zip(self.inverse.chunks_exact(self.rows)) {
            let entry = column[*row];
            if entry != 0.0 {
                price += entry * dual;
                self.entering.iter_mut().zip(inverse).for_each(|(sum, inverse)| *sum += entry * inverse);
            }
        }
        price
    }

    /// The row that runs out first and, of those that all but tie, has the largest pivot.
    #[inline(always)]
    pub fn leaving(&self) -> Option<usize> {
        let (mut leaving, mut pivot, mut held) = (None, 0.0, 1.0);
        for (row, (entry, amount)) in self.entering.iter().zip(&self.amounts).enumerate() {
            // Ratios are compared by multiplying across.
            let amount = if *amount > 0.0 { amount + JITTER / 16.0 } else { JITTER / 16.0 };
            if entry * held > pivot * amount && *entry > LEAST_PIVOT {
                (leaving, pivot, held) = (Some(row), *entry, amount);
            }
        }
        leaving
    }

    /// Brings the prepared column in at `row`. Each unit of it adds `gain` to the objective.
    #[inline(always)]
    pub fn pivot(&mut self, row: usize, point: Option<u32>, gain: f64) {
        if std::mem::replace(&mut self.points[row], point).is_none() {
            self.inverse.resize(self.inverse.len() + self.rows, 0.0);
            self.inverse[self.tight.len() * self.rows + row] = 1.0;
            self.tight.push((row, 0.0));
        }
        let (reciprocal, mut objective) = (1.0 / self.entering[row], 0.0);
        let duals = self.tight.iter_mut().map(|(_, dual)| dual);
        let columns = self.inverse.chunks_exact_mut(self.rows).zip(duals);
        for (column, dual) in columns.chain([(&mut self.amounts[..], &mut objective)]) {
            let factor = column[row] * reciprocal;
            if factor != 0.0 {
                column.iter_mut().zip(&self.entering).for_each(|(entry, entering)| *entry -= factor * entering);
                column[row] = factor;
                *dual += gain * factor;
            }
        }
    }

    /// Lets the tight row at this position in the list have slack again. `None` if no row can leave for it.
    #[inline(always)]
    pub fn release(&mut self, position: usize) -> Option<()> {
        let (own, dual) = self.tight[position];
        self.entering.clear();
        self.entering.extend_from_slice(&self.inverse[position * self.rows..][..self.rows]);
        let row = self.leaving()?;
        self.pivot(row, None, -dual);
        self.tight.swap_remove(position);
        self.inverse.copy_within(self.tight.len() * self.rows.., position * self.rows);
        self.inverse.truncate(self.tight.len() * self.rows);
        self.points.swap(row, own);
        self.inverse
            .chunks_exact_mut(self.rows)
            .chain([&mut self.amounts[..]])
            .for_each(|column| column.swap(row, own));
        Some(())
    }
}
