//! Tests whether a solver's numbers answer a slightly different question from the one asked.
//!
//! A hint only suggests, so it uses floats, a sample of the beliefs and a bounded share of the work.

use super::answer::{Estimate, Quantity};
use super::findings::Hint;
use super::place::Place;
use super::walk::Visit;
use crate::model::{Index, Model};
use crate::number::{Value, to_float};
use crate::solver::{Blind, Limits, Solver};

const SAMPLE: usize = 64;
/// How many times smaller the error must be under the other reading.
const FAR_BETTER: f64 = 5.0;
/// An error below this share of the values is rounding, and needs no explanation.
const ROUNDING: f64 = 1e-6;

/// Estimates of Q or V at one place.
pub(super) type Sample = (Place, Vec<Estimate>);

/// An even sample of the visits that estimate Q or, if none does, V.
///
/// The cheapest comes first, since it often rules a reading out. The rest are in the order that suits the solver.
pub(super) fn sample(visits: &[Visit]) -> Vec<Sample> {
    let any_q = visits.iter().flat_map(|visit| &visit.answer.estimates).any(|e| e.quantity == Quantity::PLAIN_Q);
    let plain = |estimate: &&Estimate| estimate.quantity == if any_q { Quantity::PLAIN_Q } else { Quantity::V };
    let estimating: Vec<_> = visits.iter().filter(|visit| visit.answer.estimates.iter().any(|e| plain(&e))).collect();
    let chosen = estimating.iter().step_by(estimating.len().div_ceil(SAMPLE).max(1));
    let mut samples: Vec<Sample> = chosen
        .map(|visit| (visit.place.clone(), visit.answer.estimates.iter().filter(plain).cloned().collect()))
        .collect();
    samples.sort_by_key(|(place, _)| std::cmp::Reverse(place.steps_left));
    let cheapest = samples.len().min(1);
    samples.rotate_right(cheapest);
    samples
}

/// The readings that fit far better. `asked` has already solved the samples; other readings get the `spare` limits.
pub(super) fn hints(samples: &[Sample], asked: &mut Solver, spare: &Limits) -> Vec<Hint> {
    let errors = samples.iter().map(|sample| error(sample, None, asked).map(|(least, _)| least));
    let Some(total) = errors.sum::<Option<f64>>() else { return Vec::new() };
    let size: f64 = samples.iter().flat_map(|(_, estimates)| estimates).map(|e| to_float(&e.number).abs()).sum();
    if total <= ROUNDING * size {
        return Vec::new();
    }
    let mut spare = Solver::new(asked.model(), spare);
    let mut fits = |hint: Hint| {
        let solver = if hint == Hint::Negated { &mut *asked } else { &mut spare };
        let within =
            |sum: f64, sample| Some(sum + error(sample, Some(hint), solver)?.1).filter(|sum| sum * FAR_BETTER < total);
        samples.iter().try_fold(0.0, within).is_some()
    };
    let readings = [Hint::Negated, Hint::OneStepFewer, Hint::OpenLoop, Hint::OneStepMore];
    readings.into_iter().filter(|hint| fits(*hint)).collect()
}

/// The least and the most that the sample's errors can add up to under a reading. `None` once time is up.
fn error((place, estimates): &Sample, reading: Option<Hint>, solver: &mut Solver) -> Option<(f64, f64)> {
    let model: &Model = solver.model();
    let steps = match reading {
        Some(Hint::OneStepMore) => place.steps_left + 1,
        Some(Hint::OneStepFewer) => place.steps_left - 1,
        _ => place.steps_left,
    };
    let q = if steps == 0 {
        vec![Value::point(model.sense().gain(model.terminal_gain(&place.belief))); model.actions().count()]
    } else {
        let blind = if reading == Some(Hint::OpenLoop) { Blind::Forever } else { Blind::NEVER };
        solver.expired().is_none().then(|| solver.action_values(&place.belief, steps, &[blind]))?.ok()?.q.pop()?
    };
    let v = model.sense().gain(Value::greatest(&q.iter().map(|q| model.sense().gain(q.clone())).collect::<Vec<_>>()));
    Some(estimates.iter().fold((0.0, 0.0), |(least, most), estimate| {
        let number = to_float(&estimate.number) * if reading == Some(Hint::Negated) { -1.0 } else { 1.0 };
        let (lower, upper) = estimate.action.map_or(&v, |action| &q[action.position()]).approximate();
        (least + (lower - number).max(number - upper).max(0.0), most + (number - lower).max(upper - number))
    }))
}
