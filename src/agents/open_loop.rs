//! Open-loop replanning: take the first action of the best action sequence, observe, and plan again.
//!
//! It takes Q^∞ for Q, so it uses what it happens to observe but never acts in order to observe. The switching variant
//! acts on the true Q wherever EVPO exceeds a threshold. Both call the exact solver, so an audit measures the rule
//! itself and not some planner's error.

use crate::audit::{Answer, Policy, Question};
use crate::budget::Stop;
use crate::error::Result;
use crate::model::{Action, Index};
use crate::number::{Exact, Literal, Value};
use crate::solver::{Blind, Solver};

pub(super) struct OpenLoop<'m> {
    pub solver: Solver<'m>,
    pub threshold: Option<Exact>,
}

impl OpenLoop<'_> {
    /// The gain of each action under `blind`. An agent that acted on wide bounds would not be the one that is
    /// described, but at an infinite horizon there may be nothing better than narrow ones.
    fn gains(&mut self, question: &Question, blind: Blind) -> Result<Vec<Value>> {
        let values = self.solver.action_values(question.belief, question.horizon(), &[blind])?;
        let cut_short = values.stop.filter(|stop| !matches!(stop, Stop::Precision | Stop::RoundingLimit));
        cut_short.map_or(Ok(()), |stop| Err(question.give_up(stop)))?;
        Ok(values.q.into_iter().flatten().map(|q| question.model.sense().gain(q)).collect())
    }
}

impl Policy for OpenLoop<'_> {
    fn answer(&mut self, question: &Question) -> Result<Answer> {
        let mut gains = self.gains(question, Blind::Forever)?;
        if let Some(threshold) = self.threshold.clone() {
            let closed_loop = self.gains(question, Blind::NEVER)?;
            if Value::greatest(&closed_loop).minus(&Value::greatest(&gains)).lower > threshold {
                gains = closed_loop;
            }
        }
        // Actions that the bounds cannot tell apart count as equal, so the first is taken.
        let best = Value::greatest(&gains).lower;
        let first = Action::new(gains.iter().position(|gain| gain.upper >= best).unwrap_or_default());
        let estimates = gains.into_iter().map(|gain| Literal::from(question.model.sense().gain(gain.lower)));
        Answer::action(first).with_q(Blind::NEVER, question.model.actions().iter().zip(estimates))
    }
}
