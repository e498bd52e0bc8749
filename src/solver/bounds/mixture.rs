//! Writes one belief as a mixture of others, in whole numbers.

use dashu_base::{Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::model::Belief;

/// Multipliers, none negative, under which `corners` add up to a positive multiple of `belief`.
///
/// Fraction-free elimination (Bareiss, 1968): every division is exact. `None` also when the corners are dependent.
pub fn mixture(corners: &[&Belief], belief: &Belief) -> Option<Vec<UBig>> {
    let row = |state: usize| {
        corners.iter().chain([&belief]).map(|column| IBig::from(column.weights()[state].1.clone())).collect()
    };
    let mut rows: Vec<Vec<IBig>> = (0..belief.weights().len()).map(row).collect();
    let (count, mut previous) = (corners.len(), IBig::ONE);
    for column in 0..count {
        let found = (column..rows.len()).find(|row| !rows[*row][column].is_zero())?;
        rows.swap(column, found);
        let (done, rest) = rows.split_at_mut(column + 1);
        let pivot = &done[column];
        for row in rest {
            for at in column + 1..=count {
                row[at] = (&row[at] * &pivot[column] - &row[column] * &pivot[at]) / &previous;
            }
        }
        previous = pivot[column].clone();
    }
    if rows[count..].iter().any(|row| !row[count].is_zero()) {
        return None;
    }
    // Each unknown times the determinant is a whole number.
    let mut scaled = vec![IBig::ZERO; count];
    for (column, row) in rows[..count].iter().enumerate().rev() {
        let known: IBig = (column + 1..count).map(|at| &row[at] * &scaled[at]).sum();
        scaled[column] = (&row[count] * &previous - known) / &row[column];
    }
    let agrees = |sign: Sign| sign == previous.sign();
    scaled
        .into_iter()
        .map(|amount| (amount.is_zero() || agrees(amount.sign())).then(|| amount.unsigned_abs()))
        .collect()
}
