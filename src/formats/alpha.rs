//! pomdp-solve's `.alpha` files: for each vector, a line with its action and a line with its value in each state.

use std::path::Path;

use super::text::{content_lines, read_text, source_file, source_name};
use crate::error::{Error, Result};
use crate::model::limits::Size;
use crate::model::{Action, Model};
use crate::number::{Literal, parse_literal};

/// The vectors of an `.alpha` file for `model`, exactly as written and with their actions. There is at least one.
pub(crate) fn parse_alpha(
    model: &Model,
    text: &str,
    action_of: impl Fn(&str) -> Result<Action>,
) -> Result<Vec<(Action, Vec<Literal>)>> {
    const LAYOUT: &str = "each vector is a line with its action, then a line with one value for each state";
    let mut lines = content_lines(text);
    let (states, mut size, mut vectors) = (model.states().count(), Size::default(), Vec::new());
    while let Some((first, action)) = lines.next() {
        let action = action_of(action).map_err(|error| {
            if action.contains(char::is_whitespace) { error.with_help(LAYOUT) } else { error }.at_line(first)
        })?;
        let (second, numbers) = lines.next().unwrap_or((first, ""));
        let count = numbers.split_whitespace().count();
        if count != states {
            let message = format!("the vector has {count} values, but the model has {states} states");
            return Err(Error::new(message).with_help(LAYOUT).at_line(second));
        }
        let value = |word| parse_literal(word).and_then(|number| size.add_literal(&number).map(|()| number));
        let values = numbers.split_whitespace().map(value).collect::<Result<_>>();
        vectors.push((action, values.map_err(|error| error.at_line(second))?));
    }
    if vectors.is_empty() {
        return Err(Error::new("the file has no vectors").with_help(LAYOUT));
    }
    Ok(vectors)
}

/// `model` with the vectors of an `.alpha` file as its terminal values. For a cost model they are costs.
pub fn read_terminal_values(model: &Model, path: impl AsRef<Path>) -> Result<Model> {
    let path = path.as_ref();
    let mut model =
        parse_terminal_values(model, &read_text(path)?).map_err(|error| error.in_file(source_name(path)))?;
    model.origin.files.extend(source_file(path));
    Ok(model)
}

/// As [`read_terminal_values`], from the file's text.
pub fn parse_terminal_values(model: &Model, text: &str) -> Result<Model> {
    // The actions play no part, so either reading of a number will do.
    let action_of = |word: &str| model.actions().at_or_named(word).or_else(|_| model.actions().find(word));
    model.clone().with_terminal_values(parse_alpha(model, text, action_of)?.into_iter().map(|(_, values)| values))
}
