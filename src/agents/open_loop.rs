//! Open-loop replanning: take the first action of the best action sequence, observe, and plan again.
//!
//! It takes Q^∞ for Q, so it uses what it happens to observe but never acts in order to observe. The switching variant
//! acts on the true Q wherever EVPO exceeds a threshold. Both call the exact solver, so an audit measures the rule
//! itself and not some planner's error.

use crate::audit::{Answer, Policy, Question};
use crate::error::Result;
use crate::model::Index;
use crate::number::{Exact, Literal};
use crate::solver::{Blind, Solver};

pub(super) struct OpenLoop<'m> {
    pub solver: Solver<'m>,
    pub threshold: Option<Exact>,
}

impl OpenLoop<'_> {
    /// The gain of each action under `blind`. An agent that acted on bounds would not be the one that is described.
    fn gains(&mut self, question: &Question, blind: Blind) -> Result<Vec<Exact>> {
        let values = self.solver.action_values(question.belief, question.steps_left, &[blind])?;
        values.stop.map_or(Ok(()), |stop| Err(question.give_up(stop)))?;
        Ok(values.q.into_iter().flatten().map(|q| question.model.sense().gain(q).lower).collect())
    }
}

impl Policy for OpenLoop<'_> {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let best = |gains: &[Exact]| gains.iter().max().cloned().unwrap_or_default();
        let mut gains = self.gains(question, Blind::Forever)?;
        if let Some(threshold) = self.threshold.clone() {
            let closed_loop = self.gains(question, Blind::NEVER)?;
            if best(&closed_loop) - best(&gains) > threshold {
                gains = closed_loop;
            }
        }
        let sense = question.model.sense();
        Answer::q(gains.into_iter().enumerate().map(|(at, gain)| (Index::new(at), Literal::from(sense.gain(gain)))))
    }
}
