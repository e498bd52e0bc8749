//! What happens around the agent: draws from the model, or a record.

use dashu_int::UBig;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Course, Simulation};
use crate::error::{Error, Result, excerpt};
use crate::model::{Action, Belief, Distribution, History, Index, Key, Model, Observation, State};

pub(crate) enum Environment<'a> {
    Simulated {
        model: &'a Model,
        opening: &'a [Action],
        state: State,
        random: Box<ChaCha8Rng>,
    },
    /// With any last action that has no observation.
    Recorded(&'a History, Option<Action>),
}

impl<'a> Environment<'a> {
    /// The environment at t = 0, and the belief once any fully observed variables are seen. Bad input is refused here,
    /// before any solving.
    pub fn begin(model: &'a Model, start: &Belief, course: &'a Course) -> Result<(Self, Belief)> {
        model.check_belief(start)?;
        let cases = model.start_cases(start);
        match course {
            Course::Recorded(..) if cases.len() > 1 => Err(Error::new(
                "the agent sees the fully observed variables first, but the start leaves them uncertain",
            )
            .with_help("give the belief that the agent had once it had seen them")),
            Course::Recorded(history, last) => {
                let last = last.map(|action| action.resolve(model.actions())).transpose()?;
                model.check_history(start, history).map(|()| (Self::Recorded(history, last), start.clone()))
            }
            Course::Simulated(Simulation { seed, state, opening, .. }) => {
                opening.iter().try_for_each(|action| action.resolve(model.actions()).map(drop))?;
                let mut random = Box::new(ChaCha8Rng::seed_from_u64(*seed));
                // Drawn even if given, so that naming the state that a seed gives changes nothing.
                let drawn = draw(&true_start(model, start), &mut random);
                let state = state.unwrap_or(drawn).resolve(model.states())?;
                let case = cases.into_iter().find(|case| !case.belief.mass(state).is_zero()).ok_or_else(|| {
                    let name = |state| excerpt(model.states().name(state));
                    Error::new(format!("the start belief rules out state `{}`", name(state)))
                        .with_help(format!("give a state that it allows, such as `{}`", name(drawn)))
                })?;
                Ok((Self::Simulated { model, opening, state, random }, case.belief))
            }
        }
    }

    pub fn state(&self) -> Option<State> {
        match self {
            Self::Simulated { state, .. } => Some(*state),
            Self::Recorded(..) => None,
        }
    }

    /// The action at step `t`, where the optimal agent would take `choice`, and what is seen after it.
    pub fn step(&mut self, t: usize, choice: Action) -> (Action, Option<Observation>) {
        match self {
            Self::Simulated { model, opening, state, random } => {
                let action = opening.get(t).copied().unwrap_or(choice);
                *state = draw(model.transition(*state, action), random);
                (action, Some(draw(model.emission(action, *state), random)))
            }
            Self::Recorded(history, last) => match history.0.get(t) {
                Some(&(action, observation)) => (action, Some(observation)),
                None => (last.expect("the episode has as many steps as the record"), None),
            },
        }
    }
}

/// A grid world's agent starts in a fixed cell, even if it does not know which.
fn true_start(model: &Model, start: &Belief) -> Belief {
    let grid = model.grid().filter(|_| start == model.start());
    let there = start.weights().iter().filter(|(state, _)| grid.is_none_or(|g| g.cells[state.position()] == g.start));
    Belief::from_weights(there.cloned().collect()).unwrap_or_else(|| start.clone())
}

/// Integers alone decide the draw, so a seed gives the same episode everywhere.
fn draw<I: Index>(distribution: &Distribution<I>, random: &mut ChaCha8Rng) -> I {
    let point = (distribution.total() * random.next_u64()) >> 64;
    let mut below = UBig::ZERO;
    let found = distribution.weights().iter().find(|(_, weight)| {
        below += weight;
        point < below
    });
    found.expect("the weights sum to the total").0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_weights() {
        let weights = [1u8, 6, 3].into_iter().enumerate().map(|(at, weight)| (State::new(at), weight.into()));
        let (belief, mut random) = (Belief::from_weights(weights.collect()).unwrap(), ChaCha8Rng::seed_from_u64(0));
        let mut counts = [0i32; 3];
        (0..10_000).for_each(|_| counts[draw(&belief, &mut random).position()] += 1);
        assert!(counts.iter().zip([1000, 6000, 3000]).all(|(count, mean)| (count - mean).abs() < 200), "{counts:?}");
    }
}
