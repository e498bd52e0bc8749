//! The rules of the point-based engine: points and a controller that serve every stage.
//!
//! Values here are gains of either sign, in the layout's unit, so rounding is allowed for in absolute terms.

mod cycle;
mod lower;
mod mixture;
mod table;
mod upper;

pub use cycle::{Vertex, optimal_on_cycle, successors};
pub use lower::LowerBound;
pub use mixture::{GRID_BITS, Leg, Mixture, Point, PointSet, Role};
pub use table::{Mixtures, Table, Values};
pub use upper::UpperBound;

use super::*;
use crate::layout::{FOREVER, Layout, level_after};

/// Exceeds the rounding in one backup of these `values`, through mixtures of so many `parts`, for each unit of mass.
fn allowance<'v>(layout: &Layout<'_>, parts: usize, values: impl Iterator<Item = &'v f64>) -> f64 {
    // The bits of floats without their signs are in order of magnitude, with NaN last.
    let greatest = f64::from_bits(values.map(|value| value.abs().to_bits()).max().unwrap_or(0));
    require(greatest < 1e30, "a value is out of range");
    3.0 * (layout.terms + parts + 16) as f64 * f64::EPSILON * (greatest + 1.0)
}

/// The greatest of the differences.
fn excess(left: &[f64], right: &[f64]) -> f64 {
    require(left.len() == right.len(), "a guess has the wrong length");
    left.iter().zip(right).map(|(left, right)| left - right).fold(f64::MIN, f64::max)
}

/// How far a guess must move outward to hold with `steps` left, if a backup moves it outward by at most `drift`, and it
/// is at most `start` inside the values at the end. Lean: `upperLeap_sound`, `lowerLeap_sound`.
fn leap(model: &Model, drift: f64, start: f64, steps: usize) -> Exact {
    if steps == FOREVER {
        return exact_float(drift) / (Exact::ONE - model.exact_discount());
    }
    range::discounted(model, &exact_float(drift), &exact_float(start), steps).upper
}

/// A gain in the layout's unit, as a gain in the model's.
fn in_model_units(layout: &Layout<'_>, gain: Exact) -> Exact {
    gain * Exact::from(UBig::ONE << layout.unit.unsigned_abs()).pow(layout.unit.signum())
}

/// The answer at a `root` that has `steps` left after its action: the range of the rewards, as `narrow` changes it.
fn answer(
    set: &PointSet<'_>,
    root: &Point,
    (steps, action): (usize, usize),
    narrow: impl FnOnce(&mut Value),
) -> Answer {
    let (horizon, model) = (steps.saturating_add(1), set.layout.model);
    let mut gain = set.range.of_any_policy(model, horizon);
    narrow(&mut gain);
    require(gain.lower <= gain.upper, "a lower bound is above its upper bound");
    Sealed((root.belief().clone(), (horizon, set.layout.domains[root.domain].level.min(horizon)), action, gain))
}
