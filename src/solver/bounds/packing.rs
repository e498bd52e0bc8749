//! The best way to fill a belief with known points: max Σ λ_i·value_i + base·rest, where Σ λ_i·point_i + rest = belief.
//!
//! A revised simplex method in floats, with each row divided by the belief so that small weights keep their precision.
//! A pivot costs one pass over the points. Its answer is only a proposal, which the kernel then checks.

use crate::budget::Meter;
use crate::number::float::dot;
use crate::number::lanes::{Lanes, Vectors, least_of};

/// Relative to the objective, a gain that rounding could explain.
const NEGLIGIBLE: f64 = 1e-15;

pub struct Problem<'a> {
    pub belief: &'a [f64],
    pub points: &'a Vectors,
    pub values: &'a [Lanes],
    /// The value of a unit of each state that is left over.
    pub base: &'a [f64],
    /// The search gives up once the objective cannot reach this.
    pub at_least: f64,
    /// The search ends once the objective reaches this.
    pub enough: f64,
}

/// Working space, kept between problems.
#[derive(Default)]
pub struct Packing {
    /// The inverse of the basis, by columns.
    inverse: Vec<f64>,
    /// The point in each row of the basis, or `None` for left-over weight, and its amount.
    basis: Vec<Option<usize>>,
    amounts: Vec<f64>,
    duals: Vec<f64>,
    prices: Vec<f64>,
    column: Vec<f64>,
}

impl Packing {
    /// The points in the last answer, and how much of each.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.basis.iter().zip(&self.amounts).filter_map(|(point, amount)| Some(((*point)?, *amount)))
    }

    /// Returns the objective reached.
    #[inline(always)]
    pub fn solve(&mut self, problem: &Problem<'_>, meter: &mut Meter<'_>) -> f64 {
        let Problem { belief, points, values, base, at_least, enough } = *problem;
        let (rows, blocks) = (belief.len(), points.blocks());
        self.reset(rows);
        let mut objective = dot(base, belief);
        for _ in 0..4 * rows + 8 {
            if objective >= enough || meter.exhausted() {
                break;
            }
            let negligible = objective * NEGLIGIBLE;
            meter.charge(40 + 4 * rows + rows * rows / 3);
            let (row, dual) =
                self.duals.iter().copied().enumerate().fold((0, 0.0), |a, b| if b.1 < a.1 { b } else { a });
            let (entering, gain) = if -dual > negligible {
                self.column.copy_from_slice(&self.inverse[row * rows..][..rows]);
                (None, -dual)
            } else {
                for (state, price) in self.prices.iter_mut().enumerate() {
                    *price = base[state] + self.duals[state].max(0.0) / belief[state];
                }
                meter.charge(blocks * (rows + 4) / 2);
                let prices = &self.prices;
                let (shortfall, point) = least_of(
                    blocks,
                    #[inline(always)]
                    |block| {
                        let costs = points.products(block, prices, |at| at);
                        std::array::from_fn(|lane| costs[lane] - values[block][lane])
                    },
                );
                // The shares sum to at most 1, so no answer gains more than the best point does at these prices.
                if -shortfall <= negligible || objective - shortfall < at_least {
                    break;
                }
                self.column.fill(0.0);
                for (state, inverse) in self.inverse.chunks_exact(rows).enumerate() {
                    let entry = points.get(point, state) / belief[state];
                    self.column.iter_mut().zip(inverse).for_each(|(sum, inverse)| *sum += entry * inverse);
                }
                (Some(point), -shortfall)
            };
            let Some(amount) = self.pivot(entering, gain) else { break };
            objective += amount * gain;
        }
        objective
    }

    fn reset(&mut self, rows: usize) {
        for (vector, length, value) in [
            (&mut self.inverse, rows * rows, 0.0),
            (&mut self.amounts, rows, 1.0),
            (&mut self.duals, rows, 0.0),
            (&mut self.prices, rows, 0.0),
            (&mut self.column, rows, 0.0),
        ] {
            vector.clear();
            vector.resize(length, value);
        }
        self.inverse.iter_mut().step_by(rows + 1).for_each(|diagonal| *diagonal = 1.0);
        self.basis.clear();
        self.basis.resize(rows, None);
    }

    /// Brings `column` into the basis, and returns its amount.
    #[inline(always)]
    fn pivot(&mut self, entering: Option<usize>, gain: f64) -> Option<f64> {
        let Self { inverse, basis, amounts, duals, column, .. } = self;
        let mut leaving = None;
        let mut amount = f64::INFINITY;
        for (row, (entry, held)) in column.iter().zip(&*amounts).enumerate() {
            if *entry > 0.0 && *held < amount * entry {
                (leaving, amount) = (Some(row), held / entry);
            }
        }
        let leaving = leaving?;
        let reciprocal = 1.0 / column[leaving];
        amounts.iter_mut().zip(&*column).for_each(|(held, entry)| *held = (*held - amount * entry).max(0.0));
        (basis[leaving], amounts[leaving]) = (entering, amount);
        for (inverse, dual) in inverse.chunks_exact_mut(column.len()).zip(duals) {
            let factor = inverse[leaving] * reciprocal;
            if factor != 0.0 {
                inverse.iter_mut().zip(&*column).for_each(|(inverse, entry)| *inverse -= factor * entry);
                inverse[leaving] = factor;
                *dual += gain * factor;
            }
        }
        Some(amount)
    }
}
