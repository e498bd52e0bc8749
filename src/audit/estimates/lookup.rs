//! A table as a policy: at each belief, the choice in the row for it.

use hashbrown::HashMap;
use itertools::Itertools;

use crate::audit::evaluation::Visit;
use crate::audit::{Answer, Policy, Question};
use crate::error::Result;
use crate::model::{Belief, Index};
use crate::number::to_float;
use crate::solver::Horizon;

pub(super) struct Lookup<'a> {
    rows: HashMap<(&'a Belief, Horizon), Vec<&'a Visit>>,
    /// Beliefs that were written out and may be rounded, as (steps left, [`projection`], belief), in that order.
    rounded: Vec<(Horizon, f64, &'a Belief)>,
    rounding: f64,
    by_history: bool,
    matched_by_rounding: usize,
    /// Why the table is not a policy.
    obstacle: Option<String>,
}

impl<'a> Lookup<'a> {
    pub fn new(visits: &'a [Visit], by_history: bool, rounding: Option<f64>) -> Self {
        let mut rows: HashMap<_, Vec<_>> = HashMap::new();
        for visit in visits {
            rows.entry((&visit.place.belief, visit.place.steps_left)).or_default().push(visit);
        }
        let written =
            visits.iter().map(|visit| &visit.place).filter(|place| place.trail.is_none() && rounding.is_some());
        let mut rounded =
            written.map(|place| (place.steps_left, projection(&place.belief), &place.belief)).collect_vec();
        rounded.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Self { rows, rounded, rounding: rounding.unwrap_or(0.0), by_history, matched_by_rounding: 0, obstacle: None }
    }

    /// The nearest written belief that `belief` may have been rounded to.
    fn nearest(&self, belief: &Belief, steps_left: Horizon) -> Option<&'a Belief> {
        let (centre, reach) = (projection(belief), self.rounding * belief.weights().len() as f64);
        let from = self.rounded.partition_point(|row| (row.0, row.1) < (steps_left, centre - reach));
        let window = self.rounded[from..].iter().take_while(|row| (row.0, row.1) <= (steps_left, centre + reach));
        let near = window.map(|row| (gap(row.2, belief), row.2)).filter(|(gap, _)| *gap <= self.rounding);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, written)| written)
    }
}

impl Policy for Lookup<'_> {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        if self.obstacle.is_some() {
            return Ok(Answer::default());
        }
        let (belief, steps_left) = (question.belief, question.horizon());
        let written = if self.rows.contains_key(&(belief, steps_left)) {
            belief
        } else {
            self.matched_by_rounding += 1;
            self.nearest(belief, steps_left).unwrap_or(belief)
        };
        let history = self.by_history.then(|| question.history());
        let applies = |row: &&&Visit| history.is_none() || row.place.trail.is_none() || row.place.history() == history;
        let rows = self.rows.get(&(written, steps_left)).into_iter().flatten().filter(applies);
        let mut choices = rows.filter_map(|row| row.answer.choice.as_ref()).dedup();
        let fault = match (choices.next(), choices.next()) {
            (Some(choice), None) => return Ok(Answer { choice: Some(choice.clone()), estimates: Vec::new() }),
            (None, _) => "makes no choice",
            (Some(_), Some(_)) => "has rows that choose differently",
        };
        let place = question.place.describe(question.model);
        self.obstacle = Some(format!("There is no regret to give, because the table {fault} {place}."));
        Ok(Answer::default())
    }

    fn notes(&mut self) -> Vec<String> {
        let count = self.matched_by_rounding;
        let rounded =
            || format!("For the regret, {count} of the beliefs reached were matched to rows that round them.");
        self.obstacle.take().or_else(|| (count > 0).then(rounded)).into_iter().collect()
    }
}

/// The greatest difference between two beliefs in any one state.
pub(super) fn gap(one: &Belief, other: &Belief) -> f64 {
    let differences = one.masses().merge_join_by(other.masses(), |a, b| a.0.cmp(&b.0)).map(|pair| {
        let (a, b) = pair.map_any(|(_, mass)| to_float(&mass), |(_, mass)| to_float(&mass)).or_default();
        (a - b).abs()
    });
    differences.fold(0.0, f64::max)
}

/// A belief's projection on a fixed direction with entries in [0, 1), so that near beliefs sort near each other.
fn projection(belief: &Belief) -> f64 {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    belief.masses().map(|(state, mass)| to_float(&mass) * (state.position() as f64 * GOLDEN_RATIO).fract()).sum()
}
