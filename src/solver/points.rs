//! The point-based engine's part in a question. At an infinite horizon it has the whole of it.

use itertools::Itertools;

use super::engine::{Context, Finding};
use super::point_based::{Crew, PointBased};
use super::schedule::Question;
use super::stats::Activity;
use crate::budget::Stop;
use crate::kernel::Answer;

use crate::number::{Value, to_float};
use crate::policy::StageKey;

/// Each blind step has its own copy of the model, so the engine takes no more than these, short of all of them.
pub const MOST_LEVELS: usize = 1000;

/// The engine, which is kept for the next question, and what it holds of the memory.
#[derive(Default)]
pub struct Points<'m> {
    pub engine: Option<PointBased<'m>>,
    /// Whether it has been put to the present question.
    pub is_asked: bool,
    bytes: u64,
}

impl<'m> Points<'m> {
    pub fn asked(&self) -> Option<&PointBased<'m>> {
        self.engine.as_ref().filter(|_| self.is_asked)
    }

    /// Runs a job of the engine's, in the pool of threads once the question has shown itself worth that.
    pub fn work<R: Send>(
        &mut self,
        context: &mut Context,
        job: impl FnOnce(&mut Option<PointBased<'m>>, Crew<'_>) -> R + Send,
    ) -> R {
        let (budget, engine) = (&context.budget, &mut self.engine);
        let (ticks, bytes) = (budget.spent(), budget.memory_used());
        let result = context
            .threads
            .run(2 * ticks >= context.config.patience, |is_parallel| job(engine, Crew { budget, is_parallel }));
        self.bytes = (self.bytes + budget.memory_used()).saturating_sub(bytes);
        context.stats.add_ticks(Activity::PointBased, budget.spent() - ticks);
        result
    }

    fn forget(&mut self, context: &Context) {
        context.budget.release(std::mem::take(self).bytes as usize);
    }
}

impl<'m> Question<'_, 'm> {
    /// The width at which a value needs no more work. Half of it goes to each side of a difference.
    fn enough(&self) -> Option<f64> {
        self.precision.map(|precision| 0.499 * precision)
    }

    /// Puts these `stages` to the engine of the last question if that can take them, and otherwise to a new one.
    pub fn ask_points(&self, stages: &[StageKey], points: &mut Points<'m>, context: &mut Context) -> Result<(), Stop> {
        let (terms, tuning) = ((self.enough().unwrap_or(0.0), self.recording), context.config.point_based);
        let ask = |engine: &mut Option<PointBased<'m>>, crew: Crew<'_>| {
            engine.as_mut()?.ask(&self.belief, stages, terms, crew)
        };
        if points.work(context, ask).is_none() {
            // A second belief outside the domains suggests that more will come.
            let is_roomy = points.engine.as_ref().is_some_and(|old| old.serves(stages));
            points.forget(context);
            let (work, bytes) = (context.table_work[0], context.budget.memory_used());
            let (new, ticks) = context.budget.apart(work, |budget| {
                let (start, crew) = (budget.spent(), Crew { budget, is_parallel: false });
                (PointBased::new(self.model, &self.belief, stages, is_roomy, tuning, crew), budget.spent() - start)
            });
            context.stats.add_ticks(Activity::Tables, ticks);
            points.bytes = context.budget.memory_used().saturating_sub(bytes);
            points.engine = Some(new.inspect_err(|_| points.forget(context))?);
            points.work(context, ask).expect("the engine was made for this question");
        }
        points.is_asked = true;
        Ok(())
    }

    /// The range of the rewards, for each action.
    pub fn without_search(&self, stage: StageKey) -> Vec<Finding> {
        Answer::without_search(self.model, &self.belief, stage)
            .into_iter()
            .map(|answer| Finding { answer, reasons: None })
            .collect()
    }

    /// Narrows `findings` by what the engine has proved.
    pub fn with_points(&self, mut findings: Vec<Vec<Finding>>, points: &Points<'_>) -> Vec<Vec<Finding>> {
        for (stage, findings) in self.stages.iter().zip(&mut findings) {
            for (finding, answer) in
                findings.iter_mut().zip(points.asked().and_then(|engine| engine.answers(*stage)).into_iter().flatten())
            {
                finding.answer = finding.answer.meet(&answer).shortened();
            }
        }
        findings
    }

    /// Shows where V stands, given the `gains` at each stage. Says whether they are all narrow enough.
    pub fn report(&self, gains: &[Vec<Value>], context: &Context) -> bool {
        if self.stages[0].1 == 0 {
            context.budget.monitor.show_value(Some(self.model.sense().gain(Value::greatest(&gains[0])).approximate()));
        }
        gains
            .iter()
            .flatten()
            .all(|gain| gain.is_exact() || self.enough().is_some_and(|enough| to_float(&gain.width()) < enough))
    }

    /// For each stage and within it each action.
    pub fn gains(&self, findings: &[Vec<Finding>]) -> Vec<Vec<Value>> {
        let of_stage = |(stage, findings): (&StageKey, &Vec<Finding>)| {
            findings
                .iter()
                .enumerate()
                .map(|(action, finding)| finding.answer.gain(&self.belief, *stage, action).clone())
                .collect()
        };
        self.stages.iter().zip(findings).map(of_stage).collect_vec()
    }

    /// The findings for each stage and within it each action, and why the work ended.
    pub fn run_forever(&self, points: &mut Points<'m>, context: &mut Context) -> (Vec<Vec<Finding>>, Option<Stop>) {
        let (range, mut turn) =
            (self.stages.iter().map(|stage| self.without_search(*stage)).collect_vec(), context.config.first_turn);
        let mut stop = self.ask_points(self.stages, points, context).err();
        while stop.is_none() {
            let (is_finished, shortest) = points
                .work(context, |engine, crew| engine.as_mut().map_or_default(|engine| engine.take_turn(turn, crew)));
            let is_narrow = self.report(&self.gains(&self.with_points(range.clone(), points)), context);
            stop = if is_narrow {
                Some(Stop::Precision)
            } else {
                is_finished.then_some(Stop::RoundingLimit).or(context.budget.stop())
            };
            if is_narrow || is_finished {
                points.work(context, |engine, crew| engine.as_mut().map(|engine| engine.conclude(crew)));
            }
            turn = (turn * context.config.turn_growth).min(context.config.long_turn).max(shortest);
        }
        (self.with_points(range, points), stop)
    }
}
