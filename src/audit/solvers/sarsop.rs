//! Reads SARSOP's `.policy` files.

use std::path::Path;

use super::vectors::AlphaVectorSet;
use crate::error::{Error, Result, excerpt};
use crate::formats::read_bytes;
use crate::formats::xml::{self, Element};
use crate::model::limits::Size;
use crate::model::{Key, Model};
use crate::number::{Exact, parse_exact};

/// The vectors for each value of the model's fully observed variables.
pub(super) fn read(model: &Model, path: &Path) -> Result<Vec<AlphaVectorSet>> {
    let bytes = read_bytes(path)?;
    if memchr::memmem::find(&bytes, b"policyType =>").is_some() {
        return Err(Error::new("this is a policy in the text form of ZMDP and early SARSOP, which is not read")
            .with_help("give the XML file that SARSOP's pomdpsol writes, or the vectors as an .alpha file"));
    }
    let root = xml::parse(&bytes).map_err(|error| {
        if bytes.contains(&b'<') { error } else { error.with_help("give the XML file that SARSOP's pomdpsol writes") }
    })?;
    let list = root.required_child("AlphaVector")?;
    let (states, shape) = (model.states().count(), (whole(list, "vectorLength")?, whole(list, "numObsValue")?));
    // In a `.pomdp` file SARSOP sees no fully observed variables.
    let (length, blocks) =
        if shape == (states, 1) { shape } else { (model.hidden_count(), states / model.hidden_count()) };
    if shape != (length, blocks) {
        let (written_length, written_blocks) = shape;
        let message = format!(
            "the policy is for {written_blocks} fully observed × {written_length} hidden states, \
             but the model has {blocks} × {length}"
        );
        return Err(list.error(message).with_help("use the model file that SARSOP was given"));
    }
    let vectors = list.children_among(&["Vector", "SparseVector"])?;
    if list.attribute("numVectors").is_some() && whole(list, "numVectors")? != vectors.len() {
        return Err(list.error(format!("`numVectors` is not the {} vectors that follow", vectors.len())));
    }
    let mut size = Size::default();
    size.add(vectors.len().saturating_mul(length))?;
    let mut sets: Vec<_> = (0..blocks).map(|block| AlphaVectorSet::starting_at(block * length)).collect();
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
        let malformed =
            || entry.error(format!("`{}` is not an index below {length} and a value", excerpt(&entry.text)));
        let (index, value) = entry.text.split_once(char::is_whitespace).ok_or_else(malformed)?;
        let slot = index.parse().ok().and_then(|index: usize| values.get_mut(index)).ok_or_else(malformed)?;
        *slot = number(value).map_err(|error| error.at_line(entry.line))?;
    }
    Ok(values)
}
