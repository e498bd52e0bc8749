//! What an agent has done and seen, and its text form.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Action, Belief, Model, Observation};
use crate::error::{Error, Result, excerpt};

/// Actions, each with the observation that followed it, oldest first.
///
/// Its text form is `down:x1y1,down:cue-right`. A name with a separator in it goes in double quotes, as in JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct History(pub Vec<(Action, Observation)>);

impl History {
    /// Reads the text form. Blank text is the empty history.
    pub fn parse(model: &Model, text: &str) -> Result<Self> {
        match Self::parse_open(model, text)? {
            (history, None) => Ok(history),
            (_, Some(last)) => Err(no_observation(model.actions().name(last))),
        }
    }

    /// As [`parse`](Self::parse), but the text may end in an action that has no observation.
    pub(crate) fn parse_open(model: &Model, text: &str) -> Result<(Self, Option<Action>)> {
        let mut pairs = split_pairs(text, ':')?;
        let last = pairs.pop_if(|(_, observation)| observation.as_deref().is_none_or(str::is_empty));
        let step = |(action, observation): (String, Option<String>)| {
            let observation = observation.ok_or_else(|| no_observation(&action))?;
            Ok((model.actions().find(&action)?, model.observations().find(&observation)?))
        };
        let steps = pairs.into_iter().map(step).collect::<Result<_>>()?;
        Ok((Self(steps), last.map(|(action, _)| model.actions().find(&action)).transpose()?))
    }

    /// The text form, which [`parse`](Self::parse) reads back.
    pub fn to_text(&self, model: &Model) -> String {
        self.names(model).map(|(action, observation)| format!("{}:{}", quote(action), quote(observation))).join(",")
    }

    /// The text form for a person to read. A long history loses its middle.
    pub(crate) fn abridged(&self, model: &Model) -> String {
        const MOST_STEPS: usize = 12;
        const KEPT: usize = 3;
        let length = self.0.len();
        if length <= MOST_STEPS {
            return self.to_text(model);
        }
        let [first, last] = [&self.0[..KEPT], &self.0[length - KEPT..]].map(|end| Self(end.into()).to_text(model));
        format!("{first},… {} more steps …,{last}", length - 2 * KEPT)
    }

    /// Each step as the names of its action and observation.
    pub fn names<'a>(&'a self, model: &'a Model) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> {
        self.0.iter().map(|(action, seen)| (model.actions().name(*action), model.observations().name(*seen)))
    }
}

impl Model {
    /// The belief that `history` leads to from `belief`.
    pub fn follow(&self, belief: &Belief, history: &History) -> Result<Belief> {
        self.follow_with(belief, history, |belief| belief)
    }

    /// Refuses a history that is impossible from `belief`. Only supports matter, so no number grows on the way.
    pub(crate) fn check_history(&self, belief: &Belief, history: &History) -> Result<()> {
        let flatten =
            |belief: Belief| Belief::uniform(belief.weights().iter().map(|(state, _)| *state)).unwrap_or(belief);
        self.follow_with(belief, history, flatten).map(drop)
    }

    fn follow_with(&self, belief: &Belief, history: &History, after_step: impl Fn(Belief) -> Belief) -> Result<Belief> {
        history.0.iter().zip(1..).try_fold(belief.clone(), |belief, ((action, observation), step)| {
            let next = self.update(&belief, action, observation);
            next.map(&after_step).map_err(|error| error.in_file(format!("history, step {step}")))
        })
    }
}

fn no_observation(action: &str) -> Error {
    Error::new(format!("the step `{}` has no observation", excerpt(action)))
        .with_help("write ACTION:OBSERVATION for each step, with commas between steps")
}

pub(super) fn quote(name: &str) -> Cow<'_, str> {
    if name.contains([',', ':', '=', '"']) || name.trim() != name {
        return serde_json::Value::from(name).to_string().into();
    }
    name.into()
}

/// Splits `a:b,c` at its commas, and each part at `separator` if it has one.
pub(super) fn split_pairs(text: &str, separator: char) -> Result<Vec<(String, Option<String>)>> {
    let (mut rest, mut pairs) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let first = take_name(&mut rest, &[',', separator])?;
        let mut second = None;
        if let Some(after) = rest.strip_prefix(separator) {
            rest = after;
            second = Some(take_name(&mut rest, &[','])?);
        }
        pairs.push((first, second));
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    Ok(pairs)
}

/// Takes a quoted name from the front of `rest`, or else everything before the first of `ends`.
fn take_name(rest: &mut &str, ends: &[char]) -> Result<String> {
    let text = rest.trim_start();
    if !text.starts_with('"') {
        let (name, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = after;
        return Ok(name.trim_end().to_owned());
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let name = strings.next().and_then(Result::ok);
    *rest = text[strings.byte_offset()..].trim_start();
    name.filter(|_| rest.is_empty() || rest.starts_with(ends))
        .ok_or_else(|| Error::new(format!("the quotes in `{}` do not enclose one whole name", excerpt(text))))
}
