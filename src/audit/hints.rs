//! Tests whether a solver's numbers answer a slightly different question from the one asked.
//!
//! A hint only suggests, so it uses floats, a sample of the beliefs and a bounded share of the work.

use itertools::Itertools;

use super::answer::{Estimate, Quantity};
use super::evaluation::Visit;
use super::findings::Hint;
use super::place::Place;
use crate::budget::Limits;
use crate::error::Result;
use crate::model::{Index, Model};
use crate::number::{Value, to_float};
use crate::solver::{Blind, Horizon, MAX_HORIZON, Solver};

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
pub(super) fn hints(samples: &[Sample], asked: &mut Solver, spare: &Limits) -> Result<Vec<Hint>> {
    let numbers = || samples.iter().flat_map(|(_, estimates)| estimates).map(|estimate| &estimate.number);
    // Some reading fits a single number by chance.
    if numbers().all_equal() {
        return Ok(Vec::new());
    }
    let mut total = 0.0;
    for sample in samples {
        let Some((least, _)) = error(sample, None, asked)? else { return Ok(Vec::new()) };
        total += least;
    }
    if total <= ROUNDING * numbers().map(|number| to_float(number).abs()).sum::<f64>() {
        return Ok(Vec::new());
    }
    let (mut spare, mut fitting) = (Solver::new(asked.model(), spare), Vec::new());
    'readings: for hint in [Hint::Negated, Hint::OneStepFewer, Hint::OpenLoop, Hint::OneStepMore] {
        let (solver, mut sum) = (if hint == Hint::Negated { &mut *asked } else { &mut spare }, 0.0);
        for sample in samples {
            match error(sample, Some(hint), solver)? {
                Some((_, most)) if (sum + most) * FAR_BETTER < total => sum += most,
                _ => continue 'readings,
            }
        }
        fitting.push(hint);
    }
    Ok(fitting)
}

/// The least and the most that the sample's errors can add up to under a reading. `None` past a limit.
fn error((place, estimates): &Sample, reading: Option<Hint>, solver: &mut Solver) -> Result<Option<(f64, f64)>> {
    let model: &Model = solver.model();
    let steps = match (reading, place.steps_left) {
        (Some(Hint::OneStepMore | Hint::OneStepFewer), Horizon::Infinite) => return Ok(None),
        (Some(Hint::OneStepMore), Horizon::Steps(steps)) => Horizon::Steps(steps + 1),
        (Some(Hint::OneStepFewer), Horizon::Steps(steps)) => Horizon::Steps(steps - 1),
        (_, steps) => steps,
    };
    let q = if steps == 0 {
        vec![Value::point(model.sense().gain(model.terminal_gain(&place.belief))); model.actions().count()]
    } else if steps == MAX_HORIZON + 1 || solver.expired().is_some() {
        return Ok(None);
    } else {
        let blind = if reading == Some(Hint::OpenLoop) { Blind::Forever } else { Blind::NEVER };
        solver.action_values(&place.belief, steps, &[blind])?.q.remove(0)
    };
    let v = model.sense().gain(Value::greatest(&q.iter().map(|q| model.sense().gain(q.clone())).collect::<Vec<_>>()));
    Ok(Some(estimates.iter().fold((0.0, 0.0), |(least, most), estimate| {
        let number = to_float(&estimate.number) * if reading == Some(Hint::Negated) { -1.0 } else { 1.0 };
        let (lower, upper) = estimate.action.map_or(&v, |action| &q[action.position()]).approximate();
        (least + (lower - number).max(number - upper).max(0.0), most + (number - lower).max(upper - number))
    })))
}
