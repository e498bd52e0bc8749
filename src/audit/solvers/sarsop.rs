//! Reads SARSOP's `.policy` files.

use std::path::Path;

use super::vectors::VectorSet;
use crate::error::{Error, Result, excerpt};
use crate::formats::read_bytes;
use crate::formats::xml::{self, Element};
use crate::model::limits::Size;
use crate::model::{Key, Model};
use crate::number::{Exact, parse_exact};

/// The vectors for each value of the model's fully observed variables.
pub(super) fn read(model: &Model, path: &Path) -> Result<Vec<VectorSet>> {
    let root = xml::parse(&read_bytes(path)?).map_err(|error| {
        error.with_help("give the XML file that SARSOP's pomdpsol writes; the older text form is not read")
    })?;
    let list = root.required_child("AlphaVector")?;
    let (length, blocks) = (model.hidden_count(), model.states().count() / model.hidden_count());
    let shape = (whole(list, "vectorLength")?, whole(list, "numObsValue")?);
    if shape != (length, blocks) {
        let (written_length, written_blocks) = shape;
        return Err(list
            .error(format!(
                "the policy is for {written_blocks} fully observed × {written_length} hidden states, \
                 but the model has {blocks} × {length}"
            ))
            .with_help("use the model file that SARSOP was given"));
    }
    let vectors = list.children_among(&["Vector", "SparseVector"])?;
    if list.attribute("numVectors").is_some() && whole(list, "numVectors")? != vectors.len() {
        return Err(list.error(format!("`numVectors` is not the {} vectors that follow", vectors.len())));
    }
    let mut size = Size::default();
    size.add(vectors.len().saturating_mul(length))?;
    let mut sets: Vec<_> = (0..blocks).map(|block| VectorSet::starting_at(block * length)).collect();
    for vector in vectors {
        let mut add = || {
            let block = whole(vector, "obsValue")?;
            let set = sets.get_mut(block).ok_or_else(|| Error::new(format!("`obsValue` {block} is out of range")))?;
            set.push(whole(vector, "action")?.resolve(model.actions())?, values(vector, length, &mut size)?);
            Ok(())
        };
        add().map_err(|error: Error| error.at_line(vector.line))?;
    }
    Ok(sets)
}

fn whole(element: &Element, attribute: &str) -> Result<usize> {
    let text = element.required_attribute(attribute)?;
    text.parse().map_err(|_| element.error(format!("`{attribute}` is `{}`, not a whole number", excerpt(text))))
}

fn values(vector: &Element, length: usize, size: &mut Size) -> Result<Vec<Exact>> {
    let mut number = |word: &str| parse_exact(word).and_then(|number| size.add_excess(&number).map(|()| number));
    if vector.is("Vector") {
        let count = vector.text.split_whitespace().count();
        if count != length {
            return Err(Error::new(format!("the vector has {count} values, not {length}")));
        }
        return vector.text.split_whitespace().map(number).collect();
    }
    let mut values = vec![Exact::ZERO; length];
    for entry in vector.children_among(&["Entry"])? {
        let parts = entry.text.split_once(char::is_whitespace);
        let (slot, value) =
            parts.and_then(|(index, value)| Some((values.get_mut(index.parse::<usize>().ok()?)?, value))).ok_or_else(
                || entry.error(format!("`{}` is not an index below {length} and a value", excerpt(&entry.text))),
            )?;
        *slot = number(value).map_err(|error| error.at_line(entry.line))?;
    }
    Ok(values)
}
