//! The exact value of a discounted chain: the x with x = r + Px.

use std::collections::BTreeMap;

use crate::budget::Meter;
use crate::number::{Exact, gcd_ticks};

/// One unknown, as a constant plus so much of each unknown. Those amounts are positive, and add up to less than 1.
pub type Equation = (Exact, BTreeMap<usize, Exact>);

/// Eliminates from the last unknown back, which keeps rows short if they are in the order of a walk from the start.
/// `None` when the meter runs out.
pub fn solve_chain(mut equations: Vec<Equation>, meter: &mut Meter<'_>) -> Option<Vec<Exact>> {
    let mut add_product = |sum: &mut Exact, factor: &Exact, term: &Exact| {
        *sum += factor * term;
        meter.spend(300 + 4 * gcd_ticks(sum.denominator()))
    };
    for own in (0..equations.len()).rev() {
        let (mut constant, mut row) = std::mem::take(&mut equations[own]);
        while let Some((later, factor)) =
            row.last_entry().filter(|last| *last.key() > own).map(|last| last.remove_entry())
        {
            add_product(&mut constant, &factor, &equations[later].0)?;
            for (earlier, amount) in &equations[later].1 {
                add_product(row.entry(*earlier).or_default(), &factor, amount)?;
            }
        }
        if let Some(rest) = row.remove(&own).map(|stay| Exact::ONE - stay) {
            row.values_mut().chain([&mut constant]).for_each(|amount| *amount /= &rest);
        }
        equations[own] = (constant, row);
    }
    let mut values: Vec<Exact> = Vec::new();
    for (mut value, row) in equations {
        row.iter().try_for_each(|(earlier, amount)| add_product(&mut value, amount, &values[*earlier]))?;
        values.push(value);
    }
    Some(values)
}
