//! Why a bound holds, in the form that a certificate needs. The search records this only when one is wanted.

use std::sync::Arc;

use dashu_int::UBig;

use super::store::view::ViewId;
use crate::model::Belief;

/// A term of docs/certificates.md, as text in which references to records are still binary. Empty stands for `.`.
#[derive(Debug, Clone, Default)]
pub struct Term(Vec<u8>);

/// A reference from a term to a record.
#[derive(Debug, Clone, Copy)]
pub enum Reference {
    /// The lemma that was made at this very belief, whose term could stand here instead.
    Own(u32),
    /// A cover by one lemma.
    Like(u32),
    /// A cover by several.
    Cover(u32),
}

/// A term is text with references between.
pub enum Piece<'t> {
    Text(&'t [u8]),
    Reference(Reference),
}

const OWN: u8 = 0;
const LIKE: u8 = 1;
const COVER: u8 = 2;

impl Term {
    pub const TABLE: Self = Self(Vec::new());

    pub fn is_table(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity()
    }

    pub fn reference(reference: Reference) -> Self {
        let (tag, index) = match reference {
            Reference::Own(index) => (OWN, index),
            Reference::Like(index) => (LIKE, index),
            Reference::Cover(index) => (COVER, index),
        };
        Self([tag].into_iter().chain(index.to_le_bytes()).collect())
    }

    /// The greatest over the actions.
    pub fn of_actions(terms: &[Self]) -> Self {
        Self::list(*b"()", terms.iter().map(|term| term.0.as_slice()))
    }

    /// The sum over the observations, where the i-th leads to the outcome `outcome_of[i]`, which has `term(outcome)`.
    pub fn of_outcomes<'t>(outcome_of: &[u32], term: impl Fn(usize) -> &'t Self) -> Self {
        let mut firsts = Vec::new();
        let each = outcome_of.iter().enumerate().map(|(position, outcome)| {
            let term = term(*outcome as usize);
            // Outcomes are numbered in the order of their first observations.
            match firsts.get(*outcome as usize) {
                Some(first) if !term.is_table() => format!("^{first};").into_bytes().into(),
                Some(_) => std::borrow::Cow::Borrowed(&[][..]),
                None => {
                    firsts.push(position);
                    term.0.as_slice().into()
                }
            }
        });
        Self::list(*b"[]", each)
    }

    fn list([open, close]: [u8; 2], items: impl Iterator<Item = impl AsRef<[u8]>>) -> Self {
        let (mut text, mut owed_dots) = (vec![open], 0);
        for item in items {
            if item.as_ref().is_empty() {
                owed_dots += 1;
            } else {
                text.extend(std::iter::repeat_n(b'.', std::mem::take(&mut owed_dots)));
                text.extend_from_slice(item.as_ref());
            }
        }
        text.push(close);
        Self(text)
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut rest: &[u8] = if self.is_table() { b"." } else { &self.0 };
        std::iter::from_fn(move || match *rest {
            [] => None,
            [tag @ (OWN | LIKE | COVER), a, b, c, d, ..] => {
                rest = &rest[5..];
                let kinds = [Reference::Own, Reference::Like, Reference::Cover];
                Some(Piece::Reference(kinds[tag as usize](u32::from_le_bytes([a, b, c, d]))))
            }
            _ => {
                let text;
                (text, rest) = rest.split_at(rest.iter().position(|byte| *byte <= COVER).unwrap_or(rest.len()));
                Some(Piece::Text(text))
            }
        })
    }
}

/// A bound at one point, for other terms to use.
pub struct Lemma {
    pub view: ViewId,
    pub point: Point,
    pub term: Term,
}

pub enum Point {
    Exact(Arc<Belief>),
    /// The floats themselves, as fractions. A bound that allows for rounding holds there too.
    Rounded(Box<[f64]>),
}

impl Point {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Exact(belief) => belief.bytes(),
            Self::Rounded(floats) => size_of_val(&**floats) + 16,
        }
    }
}

/// How much of a lemma a cover takes.
pub enum Multiplier {
    /// Of its point's weights as written.
    Whole(UBig),
    /// Of its point scaled to sum to 1.
    Share(f64),
}

/// Everything that terms refer to.
#[derive(Default)]
pub struct Records {
    pub lemmas: boxcar::Vec<Lemma>,
    pub covers: boxcar::Vec<Box<[(u32, Multiplier)]>>,
}
