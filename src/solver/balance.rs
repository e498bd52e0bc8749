//! Shares a finite horizon's time between the search and the point-based engine.
//!
//! Most questions are exact before the engine starts. After that, whichever has got further for its work gets most.

use itertools::Itertools;

use super::config::Technique;
use super::engine::{Context, Finding};
use super::point_based::level;
use super::points::{MOST_LEVELS, Points};
use super::schedule::Question;
use crate::layout::FOREVER;
use crate::number::{Value, to_float};

#[derive(Default)]
pub struct Balance {
    /// The engine's ticks for each of the search's.
    ratio: f64,
    /// The ticks that the engine is owed.
    due: f64,
    /// The search's ticks, and its first gap.
    searched: f64,
    first_gap: Option<f64>,
    has_started: bool,
}

impl Balance {
    /// The search's next turn at each of so many `open` values. It must end before the engine's last proof begins.
    pub fn search_turn(&self, turn: f64, open: usize, points: &Points<'_>, context: &Context) -> f64 {
        let spare = points.asked().map_or(f64::MAX, |engine| engine.ticks_to_last_call(&context.budget));
        (turn / self.ratio.max(1.0)).min((spare / (4 * open.max(1)) as f64).max(context.config.first_turn))
    }

    /// Gives the engine its due, after a round of so many `ticks` has left the search with these `findings`.
    pub fn follow<'m>(
        &mut self,
        question: &Question<'_, 'm>,
        (findings, ticks): (&[Vec<Finding>], f64),
        points: &mut Points<'m>,
        context: &mut Context,
    ) {
        let (config, gains) = (context.config.clone(), question.gains(findings));
        let is_open =
            |at: &usize| gains[*at].iter().any(|gain| to_float(&gain.width()) > 1e-9 * to_float(&gain.upper).abs());
        let open = (0..gains.len()).filter(is_open).collect_vec();
        let Some(&first) = open.first() else { return self.ratio = 0.0 };
        let gap = to_float(&Value::greatest(&gains[first]).width());
        let first_gap = *self.first_gap.get_or_insert(gap);
        self.searched += ticks;
        let is_taken = question.stages.iter().all(|stage| level(*stage) <= MOST_LEVELS || level(*stage) == FOREVER);
        if self.searched < config.point_based.start_ticks || !is_taken || !config.uses(Technique::PointBased) {
            return;
        }
        let start = context.budget.spent();
        if !std::mem::replace(&mut self.has_started, true) {
            _ = question.ask_points(question.stages, points, context);
        }
        let Some(engine) = points.asked().filter(|engine| !engine.is_finished) else { return self.ratio = 0.0 };
        // A gap shrinks with about the fourth root of the work, so this compares the two at equal work.
        let prospect = engine.prospect(question.stages[first], &context.budget);
        let lead = gap / prospect * (self.searched / engine.ledger.spent).sqrt().sqrt();
        // Where a gap has all but closed, the search may be about to find the exact value. With no limit, it will.
        let (least, most) = (config.point_based.least_ratio, config.point_based.most_ratio);
        let is_exact_wanted = question.precision.is_none() && context.budget.is_endless();
        let narrowest = gap.min(prospect) / first_gap;
        let most = if is_exact_wanted || narrowest <= config.point_based.settled {
            least
        } else if narrowest <= config.nearly_closed {
            1.0
        } else {
            most
        };
        self.ratio = if engine.ledger.spent == 0.0 { 0.5 } else { lead * lead }.max(least).min(most);
        // One step of the engine may be far longer than its due, and it then waits until that is made up.
        self.due += self.ratio * ticks;
        if let Some(engine) =
            points.engine.as_mut().filter(|engine| self.due > 0.0 || engine.ticks_to_last_call(&context.budget) <= 0.0)
        {
            engine.focus(&open.iter().map(|at| question.stages[*at]).collect_vec());
            points.work(context, |engine, crew| engine.as_mut().map(|engine| engine.take_turn(self.due, crew)));
        }
        self.due -= (context.budget.spent() - start) as f64;
    }
}
