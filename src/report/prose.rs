//! Sentences with symbols and values in them.

use itertools::Itertools;

use crate::output::{Cell, phrase};
use crate::solver::Blind;

/// A sentence in which each `{}` stands for the next cell, and capitals before `^∞` are a symbol, as in `EQPO^∞`.
macro_rules! prose {
    ($sentence:literal $(, $part:expr)* $(,)?) => {
        $crate::report::prose::fill($sentence, vec![$($crate::output::Cell::from($part)),*])
    };
}
pub(super) use prose;

pub(super) fn fill(sentence: &'static str, parts: Vec<Cell>) -> Cell {
    assert_eq!(sentence.matches("{}").count(), parts.len(), "a sentence needs one cell for each gap");
    Cell::Phrase(sentence.split("{}").map(with_symbols).interleave(parts).collect())
}

fn with_symbols(text: &'static str) -> Cell {
    let Some((before, after)) = text.split_once("^∞") else { return text.into() };
    let words = before.trim_end_matches(|c: char| c.is_ascii_uppercase());
    phrase![words, Cell::Symbol(&before[words.len()..], Blind::Forever), with_symbols(after)]
}
