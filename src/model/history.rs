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
        let step = |(action, observation): (String, Option<String>)| {
            let observation = observation.ok_or_else(|| {
                Error::new(format!("the step `{}` has no observation", excerpt(&action)))
                    .with_help("write ACTION:OBSERVATION for each step, with commas between steps")
            })?;
            Ok((model.actions().find(&action)?, model.observations().find(&observation)?))
        };
        split_pairs(text, ':')?.into_iter().map(step).collect::<Result<_>>().map(Self)
    }

    /// The text form, which [`parse`](Self::parse) reads back.
    pub fn to_text(&self, model: &Model) -> String {
        self.names(model).map(|(action, observation)| format!("{}:{}", quote(action), quote(observation))).join(",")
    }

    /// Each step as the names of its action and observation.
    pub fn names<'a>(&'a self, model: &'a Model) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> {
        self.0.iter().map(|(action, seen)| (model.actions().name(*action), model.observations().name(*seen)))
    }
}

impl Model {
    /// The belief that `history` leads to from `belief`.
    pub fn follow(&self, belief: &Belief, history: &History) -> Result<Belief> {
        history.0.iter().zip(1..).try_fold(belief.clone(), |belief, ((action, observation), step)| {
            self.update(&belief, action, observation).map_err(|error| error.in_file(format!("history, step {step}")))
        })
    }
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
        let second = match rest.strip_prefix(separator) {
            Some(after) => {
                rest = after;
                Some(take_name(&mut rest, &[','])?)
            }
            None => None,
        };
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
