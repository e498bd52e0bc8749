//! Beliefs that users give.

use itertools::Itertools;

use super::history::{quote, split_pairs};
use super::{Belief, Index, Key, Model, Repairs, RowRule, State};
use crate::error::{Error, Result, excerpt};
use crate::number::{Literal, Number};

impl Model {
    /// The belief with these (state, probability) pairs, and zero elsewhere. Rounding is repaired as in a model's rows.
    pub fn belief(&self, entries: impl IntoIterator<Item = (impl Key<State>, impl Number)>) -> Result<Belief> {
        self.checked_belief(entries, false).map(|(belief, _)| belief)
    }

    /// As [`belief`](Self::belief), but says what was repaired or, if `strict`, refuses to repair.
    pub fn checked_belief(
        &self,
        entries: impl IntoIterator<Item = (impl Key<State>, impl Number)>,
        strict: bool,
    ) -> Result<(Belief, Repairs)> {
        let mut row = Vec::new();
        for (state, probability) in entries {
            row.push((state.resolve(self.states())?.position() as u32, probability.literal()?));
        }
        row.sort_by_key(|(state, _)| *state);
        if let Some(((state, _), _)) = row.iter().tuple_windows().find(|(a, b)| a.0 == b.0) {
            let name = excerpt(self.states().name(State::new(*state as usize)));
            return Err(Error::new(format!("the belief gives state `{name}` twice")));
        }
        let mut rule = RowRule::new(strict);
        Ok((rule.apply(&row, || "the belief".to_owned())?, rule.repairs))
    }

    /// Refuses a belief that gives weight to a state that this model lacks.
    pub(crate) fn check_belief(&self, belief: &Belief) -> Result<()> {
        if belief.weights().last().is_some_and(|(state, _)| state.position() >= self.states().count()) {
            return Err(Error::new("the belief is over the states of another model"));
        }
        Ok(())
    }

    /// `belief` as text that [`parse_belief`](Self::parse_belief) reads back.
    pub fn belief_text(&self, belief: &Belief) -> String {
        belief.masses().map(|(state, mass)| format!("{}={mass}", quote(self.states().name(state)))).join(",")
    }

    /// Reads `tiger-left=0.85,tiger-right=0.15`, one state's name, `uniform`, or every probability in order.
    pub fn parse_belief(&self, text: &str, strict: bool) -> Result<(Belief, Repairs)> {
        let (entries, states) = (split_pairs(text, '=')?, self.states().count());
        let pairs: Option<Vec<_>> = entries.iter().map(|(name, value)| Some((name, value.as_ref()?))).collect();
        if let Some(pairs) = pairs {
            return self.checked_belief(pairs, strict);
        }
        let bare = entries.iter().all(|(_, value)| value.is_none());
        match &entries[..] {
            [(word, None)] if word == "uniform" && self.states().named(word).is_none() => {
                self.checked_belief((0..states).map(|state| (state, Literal::share(states))), strict)
            }
            [(name, None)] if states > 1 || name.literal().is_err() => self.checked_belief([(name, 1)], strict),
            _ if bare && entries.len() == states => {
                self.checked_belief(entries.iter().map(|(probability, _)| probability).enumerate(), strict)
            }
            _ => Err(Error::new(format!("`{}` is not a belief", excerpt(text))).with_help(format!(
                "write STATE=PROBABILITY pairs between commas, or all {states} probabilities, with decimal points"
            ))),
        }
    }
}
